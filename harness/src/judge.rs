//! Every decision that two or three outcomes agree. All of it is pure.

use std::fmt;

use serde::{Deserialize, Serialize};
use tribunal_bridge::{FaultKind, Outcome};

/// Compares outcomes by the rules of one suite.
#[derive(Clone, Debug, Default)]
pub struct Judge {}

impl Judge {
    /// Whether `actual` is right, given that `expected` is. A fault or an abstention agrees with nothing.
    pub fn agrees(&self, expected: &Outcome, actual: &Outcome) -> bool {
        expected.agrees_with(actual)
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
            _ if !is_valid_input(oracle) => Agreement::PassedOver,
            Outcome::Abstained(_) if !candidate_breaks => Agreement::PassedOver,
            _ if self.agrees(oracle, candidate) => Agreement::Same,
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
        let meets_frozen = self.agrees(frozen, candidate);
        // The oracle can name an exception's class where the frozen answer does not, so both must be met.
        let meets_oracle = oracle.is_none_or(|oracle| self.agrees(oracle, candidate));
        match oracle.filter(|oracle| !self.agrees(frozen, oracle)) {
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

/// How a candidate's outcome relates to the oracle's, on an input that has no frozen answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Agreement {
    /// The candidate gives the oracle's answer.
    Same,
    /// It gives another answer or none, or either side breaks.
    Different,
    /// The input is outside the oracle's domain, and the candidate does not break on it.
    PassedOver,
}

/// Where an outcome in a comparison comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Who {
    /// A case's frozen answer.
    Frozen,
    /// The live oracle.
    Oracle,
    /// The candidate.
    Candidate,
    /// A mutant of the oracle.
    Mutant,
    /// An answer that was worked out from the specification.
    Pinned,
    /// A frozen answer that `freeze` would replace.
    Stored,
    /// The answer that a new case gets.
    Answer,
    /// The first of the oracle's answers to one request.
    First,
    /// A later one.
    Again,
}

impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Whether the input that led to this outcome was of the form that the suite's `io` asks for. If the oracle
/// says that it was not, the candidate owes nothing, and need not be asked.
pub fn is_valid_input(outcome: &Outcome) -> bool {
    outcome.fault_kind() != Some(FaultKind::Undecodable)
}

/// Who, if anyone, is the odd one out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// All agree.
    Pass,
    /// The oracle and the frozen answer agree, and the candidate answers otherwise.
    CandidateWrong,
    /// The oracle and the frozen answer agree, and the candidate broke.
    CandidateFault,
    /// The oracle and the frozen answer agree, and the candidate abstained.
    CandidateAbstained,
    /// The candidate and the frozen answer agree, and the oracle answers otherwise.
    OracleDrifted,
    /// The oracle and the candidate agree, and the frozen answer differs.
    FrozenStale,
    /// No two agree.
    AllDisagree,
    /// The oracle broke or abstained.
    OracleFault,
    /// The case has no frozen answer.
    Unfrozen,
}

impl Verdict {
    /// Whether `who` is the odd one out, or one of several.
    pub fn blames(self, who: Who) -> bool {
        match self {
            Self::Pass | Self::Unfrozen => false,
            Self::CandidateWrong | Self::CandidateFault | Self::CandidateAbstained => who == Who::Candidate,
            Self::OracleDrifted | Self::OracleFault => who == Who::Oracle,
            Self::FrozenStale => who == Who::Frozen,
            Self::AllDisagree => true,
        }
    }

    /// Whether the trouble is in the suite, so that it says nothing sure about the candidate.
    pub fn blames_suite(self) -> bool {
        !matches!(self, Self::Pass | Self::CandidateWrong | Self::CandidateFault | Self::CandidateAbstained)
    }

    /// The verdict in words.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Pass => "all agree",
            Self::CandidateWrong => "the candidate is wrong",
            Self::CandidateFault => "the candidate faults",
            Self::CandidateAbstained => "the candidate abstains",
            Self::OracleDrifted => "the oracle has drifted",
            Self::FrozenStale => "the frozen answer is stale or was edited",
            Self::AllDisagree => "all three disagree",
            Self::OracleFault => "the oracle faults or abstains",
            Self::Unfrozen => "the case has no frozen answer; run `tribunal freeze`",
        }
    }
}

#[cfg(test)]
mod tests {
    use tribunal_bridge::Exception;

    use super::Verdict::*;
    use super::*;

    fn raised(class: &str, bases: &[&str]) -> Outcome {
        let bases = bases.iter().map(|base| base.to_string()).collect();
        Outcome::Raised(Exception { class: class.to_owned(), bases, message: String::new() })
    }

    fn outcome(letter: char) -> Outcome {
        match letter {
            'L' => raised("LookupError", &[]),
            'K' => raised("KeyError", &["LookupError"]),
            'V' => raised("ValueError", &[]),
            '#' => Outcome::fault(FaultKind::Undecodable, ""),
            'R' | 'r' => Outcome::Rejected(letter.to_string()),
            '?' => Outcome::Abstained(String::new()),
            '!' => Outcome::fault(FaultKind::Crash, ""),
            '_' => Outcome::Output(Vec::new()),
            _ => Outcome::Output(vec![letter as u8]),
        }
    }

    #[test]
    fn each_row_of_oracle_and_candidate() {
        let rows = [
            (Agreement::Same, &["aa", "Rr", "LK", "KR", "RK"][..]),
            (Agreement::Different, &["ab", "aR", "KL", "a?", "a#", "a!", "?!", "!?", "!a", "!!"]),
            (Agreement::PassedOver, &["?a", "??", "?#", "#a", "##", "#!"]),
        ];
        for (expected, row) in
            rows.iter().flat_map(|(expected, rows)| rows.iter().map(move |row| (expected, row)))
        {
            let sides: Vec<_> = row.chars().map(outcome).collect();
            assert_eq!(Judge::default().agreement(&sides[0], &sides[1]), *expected, "{row}");
        }
    }

    #[test]
    fn each_row_of_frozen_oracle_and_candidate() {
        let rows = [
            ("aaa", Pass),
            ("RrR", Pass),
            ("a-a", Pass),
            ("LLK", Pass),
            ("KKR", Pass),
            ("KKL", CandidateWrong),
            ("K-V", CandidateWrong),
            ("RKV", CandidateWrong),
            ("KVK", OracleDrifted),
            ("aab", CandidateWrong),
            ("a-b", CandidateWrong),
            ("__R", CandidateWrong),
            ("RR_", CandidateWrong),
            ("RR!", CandidateFault),
            ("aa?", CandidateAbstained),
            ("aba", OracleDrifted),
            ("abb", FrozenStale),
            ("abc", AllDisagree),
            ("ab!", AllDisagree),
            ("a!a", OracleFault),
            ("a!!", OracleFault),
            ("a??", OracleFault),
            ("-aa", Unfrozen),
        ];
        for (row, expected) in rows {
            let sides: Vec<_> = row.chars().map(|letter| (letter != '-').then(|| outcome(letter))).collect();
            let verdict =
                Judge::default().verdict(sides[0].as_ref(), sides[1].as_ref(), sides[2].as_ref().unwrap());
            assert_eq!(verdict, expected, "{row}");
            let oracle_is_sound = sides[0]
                .as_ref()
                .is_some_and(|frozen| sides[1].as_ref().is_none_or(|oracle| frozen.agrees_with(oracle)));
            assert_eq!(verdict.blames_suite(), !oracle_is_sound, "{row}");
        }
    }
}
