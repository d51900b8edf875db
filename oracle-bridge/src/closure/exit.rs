//! Keeps a function that calls `process::exit(0)` from ending a test run as a success.

use std::cell::Cell;
use std::io::Write;

struct Sentry {
    is_calling: Cell<bool>,
}

thread_local! {
    // C's `exit` unwinds nothing, but it does drop the thread-locals of the thread that calls it.
    static SENTRY: Sentry = const { Sentry { is_calling: Cell::new(false) } };
}

impl Drop for Sentry {
    fn drop(&mut self) {
        if self.is_calling.get() {
            let _ = writeln!(std::io::stderr(), "error: the function on trial ended the process in mid-run");
            std::process::abort();
        }
    }
}

/// Makes the call, and aborts if it exits.
pub(super) fn forbid_exit<T>(call: impl FnOnce() -> T) -> T {
    SENTRY.with(|sentry| {
        sentry.is_calling.set(true);
        let result = call();
        sentry.is_calling.set(false);
        result
    })
}
