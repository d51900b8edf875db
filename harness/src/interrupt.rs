//! Ctrl-C and SIGTERM: finish a write that is under way, kill every child, and exit.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::exit::INTERRUPTED;

static BUSY: Mutex<()> = Mutex::new(());

/// Children are in process groups of their own, so the terminal's signal does not reach them.
pub fn install() {
    // A program that has a handler already keeps it.
    let _ = ctrlc::try_set_handler(|| {
        let _writes_are_over = postpone();
        tribunal_bridge::kill_all();
        std::process::exit(INTERRUPTED);
    });
}

/// An interruption waits until the guard is dropped.
pub fn postpone() -> MutexGuard<'static, ()> {
    BUSY.lock().unwrap_or_else(PoisonError::into_inner)
}
