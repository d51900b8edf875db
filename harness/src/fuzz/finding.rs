//! A disagreement, with what is known of its cause.

use tribunal_bridge::{Answer, Request};

use super::answers::is_hang;
use super::cause::Cause;
use super::plan::Pair;
use crate::judge::Who;
use crate::report::Attributed;

/// A request on which the oracle and the candidate differ, or one of them faults.
#[derive(Clone)]
pub struct Finding {
    pub request: Request,
    pub answers: Pair<Answer>,
    /// How many inputs had been tried when the first one showed it.
    pub found_at: u64,
    /// False if shrinking was cut short: by the time, by a cancellation, or because it took too many tries.
    pub is_shrunk: bool,
    /// Whether it shows again when it is asked alone. If not, earlier inputs or chance play a part.
    pub is_repeatable: bool,
    pub(super) cause: Cause,
}

impl Finding {
    /// The oracle's answer, and the other as that of `who`.
    pub fn sides(&self, who: Who) -> [Attributed<'_>; 2] {
        self.answers.attributed(who)
    }

    /// Whether neither side faults or abstains.
    pub fn is_wrong_answer(&self) -> bool {
        self.answers.both().iter().all(|answer| answer.outcome.is_answer())
    }

    /// Whether the two seem to come of one mistake, though they are from different searches.
    pub fn is_like(&self, other: &Self) -> bool {
        self.request == other.request || self.cause.is_same(&other.cause)
    }

    pub fn hangs(&self) -> bool {
        is_hang(&self.answers.candidate)
    }

    /// Wrong values come first, then faults, and last inputs that the two refuse differently.
    pub fn rank(&self) -> u8 {
        let is_value = self.answers.both().iter().all(|answer| answer.outcome.output().is_some());
        if is_value { 0 } else { 1 + u8::from(self.is_wrong_answer()) }
    }
}

impl Pair<Answer> {
    pub fn attributed(&self, who: Who) -> [Attributed<'_>; 2] {
        [Attributed::answer(Who::Oracle, &self.oracle), Attributed::answer(who, &self.candidate)]
    }
}
