//! Ctrl-C, SIGTERM and SIGHUP: finish a write that is under way, kill every child, and exit.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::util::{Cancel, Status, platform};

static KEEPS_RESULTS: AtomicBool = AtomicBool::new(false);

/// Handles the signals from now on, and gives the token that they cancel. Children are in process groups of
/// their own, so the terminal's signal does not reach them.
pub fn install() -> Cancel {
    static CANCEL: LazyLock<Cancel> = LazyLock::new(|| {
        let hang_up = (!platform::is_hang_up_ignored()).then_some(SIGHUP);
        if let Ok(signals) = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up)) {
            std::thread::spawn(move || handle(signals, &CANCEL));
        }
        Cancel::default()
    });
    CANCEL.clone()
}

/// From now on the first signal only cancels the verb, which has results to give before it ends. A second one
/// ends the program.
pub fn keep_results() {
    KEEPS_RESULTS.store(true, SeqCst);
}

fn handle(mut signals: Signals, cancel: &Cancel) {
    for _ in signals.forever() {
        if !KEEPS_RESULTS.load(SeqCst) || cancel.is_requested() {
            let _writes_are_over = cancel.lock_writing();
            tribunal_bridge::kill_all();
            std::process::exit(Status::Interrupted.code().into());
        }
        cancel.request();
    }
}
