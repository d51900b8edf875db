//! Judges one case: a pure function of three outcomes.

use serde::{Deserialize, Serialize};
use tribunal_bridge::Outcome;

/// Who, if anyone, is the odd one out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
    /// Judges a candidate. `oracle` is `None` when it was not asked.
    pub fn of(frozen: Option<&Outcome>, oracle: Option<&Outcome>, candidate: &Outcome) -> Self {
        let Some(frozen) = frozen else { return Self::Unfrozen };
        match oracle.filter(|oracle| !oracle.agrees_with(frozen)) {
            None if candidate.agrees_with(frozen) => Self::Pass,
            None if candidate.is_answer() => Self::CandidateWrong,
            None if candidate.fault_kind().is_some() => Self::CandidateFault,
            None => Self::CandidateAbstained,
            Some(oracle) if !oracle.is_answer() => Self::OracleFault,
            Some(_) if candidate.agrees_with(frozen) => Self::OracleDrifted,
            Some(oracle) if candidate.agrees_with(oracle) => Self::FrozenStale,
            Some(_) => Self::AllDisagree,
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
    use tribunal_bridge::FaultKind;

    use super::Verdict::*;
    use super::*;

    fn outcome(letter: char) -> Outcome {
        match letter {
            'R' | 'r' => Outcome::Rejected(letter.to_string()),
            '?' => Outcome::Abstained(String::new()),
            '!' => Outcome::fault(FaultKind::Crash, ""),
            '_' => Outcome::Output(Vec::new()),
            _ => Outcome::Output(vec![letter as u8]),
        }
    }

    #[test]
    fn each_row_of_frozen_oracle_and_candidate() {
        let rows = [
            ("aaa", Pass),
            ("RrR", Pass),
            ("a-a", Pass),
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
            let verdict = Verdict::of(sides[0].as_ref(), sides[1].as_ref(), sides[2].as_ref().unwrap());
            assert_eq!(verdict, expected, "{row}");
            let oracle_is_sound = sides[0]
                .as_ref()
                .is_some_and(|frozen| sides[1].as_ref().is_none_or(|oracle| oracle.agrees_with(frozen)));
            assert_eq!(verdict.blames_suite(), !oracle_is_sound, "{row}");
        }
    }
}
