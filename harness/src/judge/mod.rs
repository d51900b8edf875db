//! Every decision that two or three outcomes agree. It depends on nothing but them, their input and the
//! suite's settings.

mod effects;
mod verdict;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

pub use effects::{Process, SecondLook, fault_stray_exit};
use tribunal_bridge::{Facts, Fault, FaultKind, Outcome};
pub use verdict::{Agreement, Verdict, Who};

use crate::codec::{Io, Loosening, Mismatch, Remedy, ReprSteps};

/// How many settings are tried together, at most, to make a failure pass.
const MAX_REMEDIES: usize = 8;

/// The function that `normalize` names, once it runs.
pub trait Normalizer: Send + Sync + fmt::Debug {
    /// What it makes of an output. If it fails, that is a fault.
    fn normalize(&self, output: &[u8]) -> Outcome;

    /// Why it must not be used, if it would let any answer pass for this output.
    fn objection(&self, output: &[u8]) -> Option<String>;

    /// What it has loaded.
    fn facts(&self) -> Facts;
}

/// Compares outcomes by the rules of one suite.
#[derive(Clone, Debug, Default)]
pub struct Judge {
    pub io: Io,
    pub loosening: Loosening,
    /// Until it is set, `normalize` has no effect, which can only fail a case.
    pub normalizer: Option<Arc<dyn Normalizer>>,
    /// What calls name the oracle by, if it is one function or class.
    own_name: Option<String>,
    /// Until it is set by [`Self::for_input`], a `repr` is a string like any other, which can only fail a
    /// case.
    repr_steps: ReprSteps,
}

impl Judge {
    pub fn new(io: Io, loosening: Loosening) -> Self {
        Self { io, loosening, ..Self::default() }
    }

    /// The same, for an oracle that calls know by this name.
    pub fn of_oracle(self, own_name: Option<String>) -> Self {
        Self { own_name, ..self }
    }

    /// The judge of the answers to this input.
    pub fn for_input(&self, input: &[u8]) -> Cow<'_, Self> {
        match self.io.takes_calls().then(|| ReprSteps::of(input, self.own_name.as_deref())).flatten() {
            Some(repr_steps) => Cow::Owned(Self { repr_steps, ..self.clone() }),
            None => Cow::Borrowed(self),
        }
    }

    /// Whether two outcomes that agree would not without `[compare]`.
    pub fn is_loosened(&self, expected: &Outcome, actual: &Outcome) -> bool {
        !self.loosening.is_exact() && !Self::new(self.io, Loosening::default()).agrees(expected, actual)
    }

    /// Whether a candidate that passes a case would not without `[compare]`.
    pub fn needs_loosening(&self, frozen: &Outcome, oracle: Option<&Outcome>, candidate: &Outcome) -> bool {
        let is_loosened = |expected: &Outcome| self.is_loosened(expected, candidate);
        let upheld = || oracle.and_then(|oracle| self.upheld(frozen, oracle));
        oracle.is_some_and(is_loosened)
            || (is_loosened(frozen) && upheld().is_none_or(|upheld| is_loosened(&upheld)))
    }

    /// Whether two outputs agree only if they are the same bytes.
    pub fn is_bytewise(&self) -> bool {
        !self.io.gives_values() && self.loosening.is_exact()
    }

    /// Whether `actual` is right, given that `expected` is. A fault or an abstention agrees with nothing, but
    /// a typed port may turn down a step that the oracle rejects too.
    pub fn agrees(&self, expected: &Outcome, actual: &Outcome) -> bool {
        let actual = actual.if_refused().unwrap_or(actual);
        let can_be_normalized =
            || self.normalizer.is_some() && expected.output().and(actual.output()).is_some();
        self.agrees_as_given(expected, actual)
            || (can_be_normalized()
                && self.agrees_as_given(&self.normalized(expected), &self.normalized(actual)))
    }

    /// Whether the oracle, or something that is made from it, gives the `frozen` answer.
    pub fn upholds(&self, frozen: &Outcome, oracle: &Outcome) -> bool {
        self.upheld(frozen, oracle).is_some()
    }

    /// What a candidate is held to, if the oracle gives the `frozen` answer. That answer may only say
    /// "rejected" where the oracle raises what would be a mistake in a candidate. The oracle's exception then
    /// takes its place.
    pub fn upheld<'o>(&self, frozen: &'o Outcome, oracle: &Outcome) -> Option<Cow<'o, Outcome>> {
        if self.agrees(frozen, oracle) {
            return Some(Cow::Borrowed(frozen));
        }
        let completed = self.io.with_exceptions_of(frozen, oracle)?;
        self.agrees(&completed, oracle).then_some(Cow::Owned(completed))
    }

    fn agrees_as_given(&self, expected: &Outcome, actual: &Outcome) -> bool {
        match (expected, actual) {
            (_, Outcome::Raised(given)) if expected.is_rejection() => {
                self.loosening.accepts_exception(expected.lineage(), given.lineage())
            }
            _ if expected.agrees_with(actual) => true,
            _ => {
                !self.is_bytewise()
                    && self.compare_values(expected, actual, 1).is_some_and(|it| it.is_empty())
            }
        }
    }

    /// The outcome as it is compared if it does not agree as given.
    pub fn normalized<'o>(&self, outcome: &'o Outcome) -> Cow<'o, Outcome> {
        match self.normalizer.as_ref().zip(outcome.output()) {
            Some((normalizer, output)) => Cow::Owned(normalizer.normalize(output)),
            None => Cow::Borrowed(outcome),
        }
    }

    /// Where two outputs that are made of values first differ.
    pub fn first_mismatch(&self, expected: &Outcome, actual: &Outcome) -> Option<Mismatch> {
        self.compare_values(expected, actual, 1)?.pop()
    }

    /// The first `limit` places at which two outputs differ as values. `None` unless both are made of values.
    pub fn compare_values(
        &self,
        expected: &Outcome,
        actual: &Outcome,
        limit: usize,
    ) -> Option<Vec<Mismatch>> {
        let (expected, actual) =
            (self.io.structure(expected.output()?)?, self.io.structure(actual.output()?)?);
        Some(self.loosening.mismatches(&expected, &actual, &self.repr_steps, limit))
    }

    /// This judge's loosening with the settings added that would make these two agree, if there are any.
    pub fn loosening_that_accepts(&self, expected: &Outcome, actual: &Outcome) -> Option<Loosening> {
        let mut looser = Self { normalizer: None, ..self.clone() };
        for _ in 0..MAX_REMEDIES {
            let remedy = match (expected, actual) {
                (Outcome::Raised(wanted), Outcome::Raised(given)) => {
                    Remedy::for_exception(Some(wanted.lineage()), given.lineage())?
                }
                _ => looser.first_mismatch(expected, actual)?.remedy?,
            };
            if !looser.loosening.adopt(remedy) {
                return None;
            } else if looser.agrees(expected, actual) {
                return Some(looser.loosening);
            }
        }
        None
    }

    /// Whether an implementation ended in the same way when it was asked again.
    pub fn is_repeat(&self, first: &Outcome, second: &Outcome) -> bool {
        match (first, second) {
            (Outcome::Abstained(_), Outcome::Abstained(_)) | (Outcome::Fault(_), Outcome::Fault(_)) => true,
            _ => self.agrees(first, second) && self.agrees(second, first),
        }
    }

    /// Judges a candidate on an input that has no frozen answer.
    pub fn agreement(&self, oracle: &Outcome, candidate: &Outcome) -> Agreement {
        let candidate_breaks = candidate.fault_kind().is_some() && is_valid_input(candidate);
        match oracle {
            _ if !is_valid_input(oracle) || oracle.imposed_fault().is_some() => Agreement::PassedOver,
            // A limit of ours is no difference. A side effect that only the candidate has is one.
            _ if candidate.fault_kind() == Some(FaultKind::OverLimit) => Agreement::PassedOver,
            Outcome::Fault(fault) if is_beyond_limits(fault, candidate.fault_kind()) => Agreement::PassedOver,
            // Neither side has an answer to compare.
            Outcome::Fault(Fault { kind: FaultKind::BadOutput, .. })
                if !candidate.is_answer() && !candidate_breaks =>
            {
                Agreement::PassedOver
            }
            // The same exception on both sides is no answer, and no difference either.
            Outcome::Fault(fault) if matches!(candidate, Outcome::Fault(same) if same.class.is_some() && same.class == fault.class) => {
                Agreement::PassedOver
            }
            Outcome::Abstained(_) if !candidate_breaks => Agreement::PassedOver,
            // A typed port cannot even be given most of the calls that the oracle refuses.
            _ if self.io.takes_calls() && oracle.is_rejection() && !is_valid_input(candidate) => {
                Agreement::PassedOver
            }
            _ if self.agrees(oracle, candidate) => Agreement::Same,
            _ if !is_valid_input(candidate) && self.io.rejects_every_step(oracle) => Agreement::PassedOver,
            _ => Agreement::Different,
        }
    }

    /// Judges a candidate on a case. `oracle` is `None` when it was not asked.
    pub fn verdict(
        &self,
        frozen: Option<&Outcome>,
        oracle: Option<&Outcome>,
        candidate: &Outcome,
    ) -> Verdict {
        let Some(frozen) = frozen else { return Verdict::Unfrozen };
        let upheld = oracle.and_then(|oracle| self.upheld(frozen, oracle));
        let meets_frozen = self.agrees(upheld.as_deref().unwrap_or(frozen), candidate);
        // The oracle can name an exception's class where the frozen answer does not, so both must be met.
        let meets_oracle = oracle.is_none_or(|oracle| self.agrees(oracle, candidate));
        match oracle.filter(|_| upheld.is_none()) {
            None if meets_frozen && meets_oracle => Verdict::Pass,
            None if candidate.is_answer() => Verdict::CandidateWrong,
            None if candidate.fault_kind().is_some() => Verdict::CandidateFault,
            None => Verdict::CandidateAbstained,
            Some(oracle) if !oracle.is_answer() => Verdict::OracleFault,
            Some(_) if meets_frozen => Verdict::OracleDrifted,
            Some(_) if meets_oracle => Verdict::FrozenStale,
            Some(_) => Verdict::AllDisagree,
        }
    }
}

/// Whether the input is too much for the oracle and the candidate lives, or neither answer can be written.
fn is_beyond_limits(oracle: &Fault, candidate: Option<FaultKind>) -> bool {
    let is_unwritable = matches!(oracle.kind, FaultKind::BadOutput | FaultKind::TooMuchOutput);
    (oracle.is_exhaustion() && candidate != Some(FaultKind::Crash))
        || (is_unwritable && candidate == Some(oracle.kind))
}

/// Whether the input that led to this outcome was of the form that the suite's `io` asks for. If the oracle
/// says that it was not, the candidate owes nothing, and need not be asked.
pub fn is_valid_input(outcome: &Outcome) -> bool {
    outcome.fault_kind() != Some(FaultKind::Undecodable)
}

#[cfg(test)]
mod tests;
