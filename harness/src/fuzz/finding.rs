//! A disagreement, with what is known of its cause.

use std::sync::Arc;

use tribunal_bridge::{Answer, Request};

use super::answers::is_hang;
use super::cause::Cause;
use super::plan::Pair;
use crate::codec::{Aspect, Habit};
use crate::judge::Who;
use crate::report::{AnswerDifference, Attributed, Gap, Place, SymptomKind};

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
    /// What the port lacks, if it stands for all the inputs that use that.
    pub gap: Option<Gap>,
    /// Whether a finding of another name is shown for it.
    pub is_repeat: bool,
    /// The other names whose findings it is shown for.
    pub also_in: Vec<String>,
    /// The implementation's functions and classes that its input calls.
    pub(super) calls: Vec<String>,
    /// That of the one difference that it is about.
    pub(super) cause: Cause,
    /// Each difference in the answers that no rule excuses, once.
    pub(super) differences: Arc<[(SymptomKind, Place)]>,
}

impl Finding {
    /// The oracle's answer, and the other as that of `who`.
    pub fn sides(&self, who: Who) -> [Attributed<'_>; 2] {
        self.answers.attributed(who)
    }

    /// The index, among the differences in its answers, of the one that it is about.
    pub fn position_in(&self, differences: &[AnswerDifference]) -> Option<usize> {
        let Cause { symptom, place, .. } = &self.cause;
        differences.iter().position(|other| {
            other.kind == *symptom
                && other.place.path == place.path
                && other.place.names == place.names
                && (place.edit.is_none() || other.place.edit == place.edit)
        })
    }

    /// Makes it about the difference with this index.
    pub(super) fn turn_to(&mut self, index: usize) {
        (self.cause.symptom, self.cause.place) = self.differences[index].clone();
    }

    /// Makes it about what the difference of `earlier`, a finding on a similar input, has become. `None` if
    /// that is gone, even though another that was beside it is left.
    pub(super) fn following(mut self, earlier: &Self) -> Option<Self> {
        let Cause { symptom, place, .. } = &earlier.cause;
        let is_successor = |(_, difference): &(usize, &(SymptomKind, Place))| {
            (&difference.0, &difference.1.habit) == (symptom, &place.habit)
                && (difference.1 == *place || !earlier.differences.contains(difference))
        };
        let likeness = |other: &Place| {
            let ends = other.path.bytes().rev().zip(place.path.bytes().rev());
            let is_same_change = other.edit == place.edit && other.is_too_great == place.is_too_great;
            (other.names == place.names, is_same_change, ends.take_while(|(a, b)| a == b).count())
        };
        let successors = self.differences.iter().enumerate().filter(is_successor);
        let (index, _) = successors.min_by_key(|(_, (_, other))| std::cmp::Reverse(likeness(other)))?;
        self.turn_to(index);
        Some(self)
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

    /// Whether it is about a class of exception, a type, the names of fields or the layout of a `repr`.
    pub fn is_of_interface(&self) -> bool {
        self.cause.place.habit.is_some()
    }

    /// Whether it is about what a call does besides returning.
    pub fn is_of_effects(&self) -> bool {
        self.cause.place.aspect.is_some_and(Aspect::is_of_effects)
    }

    /// Those of all the differences in its answers.
    pub(super) fn habits(&self) -> impl Iterator<Item = &Habit> {
        self.differences.iter().filter_map(|(_, place)| place.habit.as_ref())
    }

    /// Wrong values come first, then faults, then calls that only one side refuses, and last differences of
    /// interface.
    pub fn rank(&self) -> u8 {
        match () {
            _ if self.is_of_interface() => 3,
            _ if !self.is_wrong_answer() => 1,
            _ if self.is_refusal() => 2,
            _ => 0,
        }
    }

    /// Whether it is about a call that only one side refuses.
    pub(super) fn is_refusal(&self) -> bool {
        let [oracle, candidate] = self.answers.both().map(|answer| answer.outcome.is_rejection());
        (self.is_wrong_answer() && oracle != candidate)
            || self.cause.place.aspect == Some(Aspect::WhichRaises)
    }
}

impl Pair<Answer> {
    pub fn attributed(&self, who: Who) -> [Attributed<'_>; 2] {
        [Attributed::answer(Who::Oracle, &self.oracle), Attributed::answer(who, &self.candidate)]
    }
}
