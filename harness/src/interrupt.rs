//! Ctrl-C and SIGTERM: finish a write that is under way, kill every child, and exit.

use std::io::{IsTerminal, stderr, stdout};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::exit::INTERRUPTED;

static BUSY: Mutex<()> = Mutex::new(());
static IS_HEEDED: AtomicBool = AtomicBool::new(false);
static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// Children are in process groups of their own, so the terminal's signal does not reach them.
pub fn install() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // `nohup` leaves no stream on the terminal, and a hang-up must then stay ignored.
        let hang_up = (stdout().is_terminal() || stderr().is_terminal()).then_some(SIGHUP);
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up)) else { return };
        std::thread::spawn(move || {
            for _ in signals.forever() {
                if !IS_HEEDED.load(SeqCst) || IS_REQUESTED.swap(true, SeqCst) {
                    exit();
                }
            }
        });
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
