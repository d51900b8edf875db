//! Ctrl-C, SIGTERM and SIGHUP: finish a write that is under way, kill every child, and exit.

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
        let hang_up = (!is_hang_up_ignored()).then_some(SIGHUP);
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

/// Whether we were started with SIGHUP ignored, as under `nohup`. It must then stay ignored.
fn is_hang_up_ignored() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    match mask {
        Some(mask) => mask & (1 << (SIGHUP - 1)) != 0,
        // Only Linux tells safe code. Elsewhere the sign of `nohup` is that no stream is on the terminal.
        None => !stdout().is_terminal() && !stderr().is_terminal(),
    }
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
