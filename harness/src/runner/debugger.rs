//! `--debug-closure`: calls a closure in the test program itself, where a debugger's breakpoints are.
//!
//! These calls are for the debugger alone. Their answers are dropped, and the copies give the verdict.

use std::sync::Arc;
use std::time::Duration;

use tribunal_bridge::Closure;

use crate::suite::{Case, Suite};
use crate::target::{CLOSURE, Target};
use crate::util::{Result, platform, refuse};

/// A closure in this process could end it with a success, so the flag is refused where nobody is watching.
/// Only Linux says whether somebody is.
pub fn require_attached() -> Result<()> {
    if platform::is_debugged() == Some(false) {
        refuse!("--debug-closure needs a debugger; try `gdb --args TEST-PROGRAM --debug-closure FILTER`");
    }
    Ok(())
}

/// Calls the closure on each case that may be shown, with no deadline.
pub fn call_here(closure: &Closure, suite: &Suite, cases: &[&Case]) -> Result<()> {
    let shown = Vec::from_iter(cases.iter().copied().filter(|case| suite.shows(case)));
    let closure = Arc::new(closure.clone().with_timeout(Duration::MAX));
    Target::closure(suite, CLOSURE, move || closure.clone()).run_cases(&shown, 1, |_, _| ()).map(drop)
}
