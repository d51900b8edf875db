//! Stands in for `kernel` on the systems that have neither Landlock nor seccomp.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;

use super::action::{Action, Verdict};

pub fn is_available() -> bool {
    false
}

pub fn restrict_thread(_folders: &[PathBuf]) {}

/// There never is one.
pub enum Listener {}

impl Listener {
    pub fn for_thread() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn prefer_quick_handover(&self) {}

    pub fn is_deserted(&self) -> bool {
        match *self {}
    }

    pub fn answer(&mut self, _decide: impl FnOnce(u32, Action) -> Verdict) -> Option<String> {
        match *self {}
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match *self {}
    }
}
