//! What every verb that makes up or replays calls says of their confinement.

use tribunal_bridge::Enforcer;

use super::{WARNING, count, put};
use crate::report::Withheld;

/// The calls whose results confinement has left in doubt.
pub struct Doubts<'a> {
    pub stopped: u64,
    pub first_stop: Option<&'a str>,
    pub over_limit: u64,
    pub other_files: u64,
}

impl Doubts<'_> {
    /// A line for each sort, after the `label`. `unit` is what a call is called.
    pub fn lines(&self, label: &str, unit: &str) -> String {
        let (mut out, counted) = (String::new(), |number| count(number as usize, unit));
        if self.stopped > 0 {
            let first =
                self.first_stop.map(|reason| format!(" (the first time, {reason})")).unwrap_or_default();
            let calls = counted(self.stopped);
            put!(
                out,
                "{label} {calls} had to be stopped before a side effect{first}; --side-effects allows that"
            );
        }
        if self.over_limit > 0 {
            let calls = counted(self.over_limit);
            put!(out, "{label} on {calls}, the candidate passed the limit on memory, threads or disk");
        }
        if self.other_files > 0 {
            let calls = counted(self.other_files);
            put!(
                out,
                "{label} on {calls}, the answers agree but the two left different files in their folders"
            );
        }
        out
    }
}

/// A warning if the kernel has not done the confining.
pub fn enforcer(enforcer: Option<Enforcer>) -> String {
    match enforcer {
        Some(Enforcer::AuditHook) => format!(
            "{WARNING}confined only by Python's audit hook{WARNING:#}, since this system has no seccomp listener to \
             offer: native code and other programs were not watched\n"
        ),
        _ => String::new(),
    }
}

pub fn withheld(calls: &[Withheld]) -> String {
    let Some(Withheld { who, reason, .. }) = calls.first() else { return String::new() };
    format!(
        "{WARNING}not saved:{WARNING:#} {}, since a case runs without confinement (the first time, in the {who}, {reason}); \
         --side-effects allows that\n",
        count(calls.len(), "call")
    )
}
