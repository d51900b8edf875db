//! Ctrl-C and SIGTERM: finish a write that is under way, kill every child, and exit.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::exit::INTERRUPTED;

static BUSY: Mutex<()> = Mutex::new(());
static IS_HEEDED: AtomicBool = AtomicBool::new(false);
static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// Children are in process groups of their own, so the terminal's signal does not reach them.
pub fn install() {
    // A program that has a handler already keeps it.
    let _ = ctrlc::try_set_handler(|| {
        if !IS_HEEDED.load(SeqCst) || IS_REQUESTED.swap(true, SeqCst) {
            exit();
        }
    });
}

/// Ends the program as an interruption does.
pub fn exit() -> ! {
    let _writes_are_over = postpone();
    tribunal_bridge::kill_all();
    std::process::exit(INTERRUPTED)
}

/// An interruption waits until the guard is dropped.
pub fn postpone() -> MutexGuard<'static, ()> {
    BUSY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on the first interruption only sets [`is_requested`], for a verb that has results to give
/// before it ends. A second one ends the program.
pub fn heed() {
    IS_HEEDED.store(true, SeqCst);
}

pub fn is_requested() -> bool {
    IS_REQUESTED.load(SeqCst)
}
