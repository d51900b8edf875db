//! Finds the cargo command that this process runs under. Cargo tells a test nothing of the features that it
//! was asked for, so its command line is the only record of them.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::command::capture;
use crate::{Deadlines, platform};

/// A running process.
pub(super) struct Ancestor {
    /// Its program and arguments.
    pub words: Vec<String>,
    /// Whether an argument with a space in it has come apart into several words.
    pub is_split_at_spaces: bool,
    /// Its current folder.
    pub dir: PathBuf,
    parent: u32,
}

/// The nearest ancestor that is cargo or nextest. A wrapper, such as a target's runner, may stand between.
pub(super) fn cargo_command() -> Option<Ancestor> {
    let read =
        if platform::process_entry(std::process::id(), "cmdline").exists() { from_proc } else { from_ps };
    let is_cargo = |word: &String| ["cargo", "cargo-nextest"].iter().any(|it| Path::new(word).ends_with(it));
    std::iter::successors(read(platform::parent_id()), |child| read(child.parent))
        .find(|ancestor| ancestor.words.first().is_some_and(is_cargo))
}

fn from_proc(id: u32) -> Option<Ancestor> {
    let read = |name| {
        Some(String::from_utf8_lossy(&std::fs::read(platform::process_entry(id, name)).ok()?).into_owned())
    };
    Some(Ancestor {
        words: read("cmdline")?.split_terminator('\0').map(str::to_owned).collect(),
        is_split_at_spaces: false,
        dir: std::fs::read_link(platform::process_entry(id, "cwd")).ok()?,
        parent: read("status")?.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()?,
    })
}

fn from_ps(id: u32) -> Option<Ancestor> {
    let mut ps = Command::new("ps");
    ps.args(["-ww", "-o", "ppid=", "-o", "args=", "-p", &id.to_string()]);
    let line = String::from_utf8(capture(&mut ps, Deadlines::default().startup).ok()?).ok()?;
    let mut words = line.split_whitespace();
    Some(Ancestor {
        parent: words.next()?.parse().ok().filter(|parent| *parent != id)?,
        words: words.map(str::to_owned).collect(),
        is_split_at_spaces: true,
        // Cargo moves a test to its package's folder, but leaves this variable as the shell set it.
        dir: std::env::var_os("PWD")?.into(),
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs ps"]
    fn ps_and_proc_describe_a_process_alike() {
        let [proc, ps] = [from_proc, from_ps].map(|read| read(std::process::id()).unwrap());
        assert_eq!((proc.parent, proc.words.join(" ")), (ps.parent, ps.words.join(" ")));
    }
}
