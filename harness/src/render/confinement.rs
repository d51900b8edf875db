//! What every verb that makes up or replays calls says of their confinement.

use tribunal_bridge::Enforcer;

use super::{WARNING, count, put};
use crate::report::{Doubt, Doubts, Withheld};

const LIFTING: &str = "With --side-effects, such calls would really be made";

/// A line for each sort of doubt, after the `label`. `unit` is what a call is called.
pub fn doubts(doubts: &Doubts, label: &str, unit: &str) -> String {
    let describe = |doubt: &Doubt| {
        let reason = doubt.reason.as_ref().map(|reason| format!(", where {reason}")).unwrap_or_default();
        (count(doubt.count as usize, unit), format!("the first was `{}`{reason}", doubt.first))
    };
    let mut out = String::new();
    if let Some((calls, first)) = doubts.stopped.as_ref().map(describe) {
        put!(out, "{label} {calls} had to be stopped before a side effect; {first}. {LIFTING}");
    }
    if let Some((calls, first)) = doubts.over_limit.as_ref().map(describe) {
        put!(out, "{label} on {calls}, the candidate passed the limit on memory, threads or disk; {first}");
    }
    if let Some((calls, first)) = doubts.other_files.as_ref().map(describe) {
        put!(out, "{label} on {calls}, the answers agree but the two left different files; {first}");
    }
    if let Some((calls, first)) = doubts.unwritable.as_ref().map(describe) {
        put!(out, "{label} on {calls}, the result is of a kind that Tribunal cannot compare; {first}");
    }
    if let Some((calls, first)) = doubts.chance.as_ref().map(describe) {
        put!(
            out,
            "{label} {calls} cannot be compared, as the oracle's own answer changes from run to run; {first}"
        );
    }
    if let Some((calls, first)) = doubts.unsteady_effects.as_ref().map(describe) {
        put!(
            out,
            "{label} {calls} counted for nothing, as what is printed, warned or shared changes from call to call; \
             {first}. To compare the rest, ignore that"
        );
    }
    out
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
        "{WARNING}not saved:{WARNING:#} {}, since a case runs without confinement (the first time, in the {who}, {reason}). \
         {LIFTING}\n",
        count(calls.len(), "call")
    )
}
