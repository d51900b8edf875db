//! Lets a caller give up on requests that are under way.

use std::cell::RefCell;

use crate::{Fault, FaultKind};

type Condition = Box<dyn Fn() -> bool>;

thread_local! {
    static CONDITION: RefCell<Option<Condition>> = const { RefCell::new(None) };
}

/// Does `work`, and has the workers and commands that it runs on this thread give up once `is_over` holds.
///
/// The process in use is killed, and each request still unanswered gets a [`FaultKind::NotRun`] fault.
/// A worker that is given up on while it starts is an [`Error::Start`](crate::Error::Start).
/// `is_over` must stay true once it is. Code that runs in this process is not interrupted.
pub fn until<T>(is_over: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> T {
    let outer = CONDITION.replace(Some(Box::new(is_over)));
    let result = work();
    CONDITION.set(outer);
    result
}

/// The fault for a request, if the caller has given up.
pub(crate) fn check() -> Result<(), Fault> {
    if CONDITION.with_borrow(|condition| condition.as_ref().is_some_and(|is_over| is_over())) {
        return Err(Fault::new(FaultKind::NotRun, "the run was ended first"));
    }
    Ok(())
}
