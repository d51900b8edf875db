//! `tribunal completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::console::output::print;
use crate::util::{Result, Status};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tribunal completions bash > ~/.local/share/bash-completion/completions/tribunal")]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::Cli::command(), "tribunal", &mut script);
    print(&String::from_utf8_lossy(&script));
    Ok(Status::Success)
}
