//! Writes to the terminal. A closed pipe changes neither the run nor its exit code.

use std::io::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Error;
use crate::exit::Status;
use crate::render::{self, BAD};

/// Prints text that is already escaped, with its colours if they are wanted.
pub fn print(text: &str) {
    let _ = anstream::stdout().write_all(text.as_bytes());
}

/// Prints one line of text that is already escaped.
macro_rules! say {
    ($($text:tt)*) => { $crate::cli::output::print(&(format!($($text)*) + "\n")) };
}
pub(crate) use say;

/// Reports what stopped the run, and gives the status to exit with.
pub fn complain(error: &Error) -> Status {
    let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {}", render::message(&error.to_string()));
    error.status()
}

/// A bar on stderr, if that is a terminal. It clears itself when dropped.
pub fn progress_bar(total: usize, noun: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}, {elapsed}").expect("the template is valid");
    ProgressBar::new(total as u64).with_style(style).with_message(noun).with_finish(ProgressFinish::AndClear)
}
