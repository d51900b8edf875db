//! Confinement as Linux enforces it, for every thread and child of a process.
//!
//! seccomp holds up each system call that could be a side effect until the [`Listener`] has answered. That is how we
//! learn of one even if the program ignores the error. Landlock stands behind it: it denies the same changes to files,
//! connections and signals by itself, and cannot be misled by a path that changes while we look at it.

mod filter;
mod listener;
mod syscall;
mod syscalls;

use std::os::fd::AsFd;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use landlock::{
    ABI, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
pub use listener::Listener;

use super::action::{Action, Verdict};
use super::policy::{SHARED_MEMORY, SINKS};
use crate::platform::Pipes;

/// Whether a system call can be held up, read and let through. That takes Linux 5.5 and `/proc`, and no other
/// listener, such as a container's, may be above us.
pub fn is_available() -> bool {
    let (sender, receiver) = mpsc::channel();
    let trial = std::thread::Builder::new().spawn(move || {
        sender.send(Listener::for_thread().ok()?).ok()?;
        std::fs::create_dir("/").err().map(|error| error.kind())
    });
    let (Ok(trial), Ok(mut listener)) = (trial, receiver.recv()) else { return false };
    let mut was_read = false;
    let questions = Pipes { questions: Some(listener.as_fd()), ..Pipes::default() };
    while !questions.wait(Duration::from_millis(10)) && !trial.is_finished() {}
    listener.answer(|_, action| {
        was_read = matches!(action, Action::MakeFolder(_));
        Verdict::Allow
    });
    drop(listener);
    was_read && matches!(trial.join(), Ok(Some(std::io::ErrorKind::AlreadyExists)))
}

/// Lets this thread and all that it starts change files only in `folders`, as far as this kernel has Landlock.
pub fn restrict_thread(folders: &[PathBuf]) {
    let restrict = || -> Result<_, RulesetError> {
        let writing = AccessFs::from_write(ABI::V3);
        Ruleset::default()
            // Without this right, Landlock would deny every move from one scratch folder to another.
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::Refer)?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(writing)?
            .handle_access(AccessNet::ConnectTcp)?
            .scope(Scope::Signal)?
            .create()?
            .add_rules(path_beneath_rules(folders, writing))?
            .add_rules(path_beneath_rules(SINKS.iter().chain([&SHARED_MEMORY]), writing))?
            .restrict_self()
    };
    let _ = restrict();
}
