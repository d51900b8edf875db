//! What a search needs to know of how one call ended.

use tribunal_bridge::{Answer, FaultKind, Outcome};

use crate::util::Digest;

/// Of a longer output only this much is held, with a digest of the rest.
const HELD: usize = 128 << 10;

pub fn has_crashed(answer: &Answer) -> bool {
    answer.outcome.fault_kind() == Some(FaultKind::Crash)
}

/// Whether we ended the call, at a side effect or at a limit.
pub fn is_imposed(answer: &Answer) -> bool {
    answer.outcome.imposed_fault().is_some()
}

pub fn is_stopped(answer: &Answer) -> bool {
    answer.outcome.fault_kind() == Some(FaultKind::Stopped)
}

pub fn is_timeout(answer: &Answer) -> bool {
    answer.outcome.fault_kind() == Some(FaultKind::Timeout)
}

/// Whether it cost a whole timeout. The probes cut a call short much sooner, and lose no process.
pub fn is_hang(answer: &Answer) -> bool {
    is_timeout(answer) && answer.is_process_lost
}

/// Whether it cost a process that we did not choose to end.
pub fn kills(answer: &Answer) -> bool {
    answer.is_process_lost && !is_imposed(answer)
}

/// Each probe that fired, in order.
pub fn trace_of(answer: &Answer) -> &[u32] {
    answer.observation.as_ref().map_or(&[], |observation| &observation.trace)
}

/// Whether it may be only the start of an output, with a digest of the rest.
pub fn is_abridged(answer: &Answer) -> bool {
    answer.outcome.output().is_some_and(|output| output.len() > HELD)
}

/// Outputs are equal afterwards only if they were before.
pub fn abridge(outcome: &mut Outcome) {
    if let Outcome::Output(bytes) = outcome
        && bytes.len() > HELD
    {
        *bytes = [&bytes[..HELD], Digest::of([&bytes[HELD..]]).to_string().as_bytes()].concat();
    }
}
