//! Turns a panic into a fault, without letting its message reach stderr.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::{FaultKind, Outcome};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static MESSAGE: RefCell<String> = const { RefCell::new(String::new()) };
}

/// The usual hook would print the message, which may quote a hidden input.
pub(crate) fn catch_panic(call: impl FnOnce() -> Outcome) -> Outcome {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if IS_CATCHING.get() { MESSAGE.set(info.to_string()) } else { usual(info) }
        }));
    });
    IS_CATCHING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    IS_CATCHING.set(false);
    result.unwrap_or_else(|_| {
        let message = Some(MESSAGE.take()).filter(|message| !message.is_empty());
        Outcome::fault(FaultKind::Exception, message.unwrap_or_else(|| "panicked".to_owned()))
    })
}
