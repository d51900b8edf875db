//! Every decision that two or three outcomes agree. All of it is pure.

use serde::{Deserialize, Serialize};
use tribunal_bridge::{FaultKind, Outcome};

/// How a candidate's outcome relates to the oracle's, on an input that has no frozen answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    /// The candidate gives the oracle's answer.
    Same,
    /// It gives another answer or none, or either side breaks.
    Different,
    /// The input is outside the oracle's domain, and the candidate does not break on it.
    PassedOver,
}

impl Agreement {
    pub fn of(oracle: &Outcome, candidate: &Outcome) -> Self {
        let candidate_breaks = candidate.fault_kind().is_some() && is_valid_input(candidate);
        match oracle {
            _ if !is_valid_input(oracle) => Self::PassedOver,
            Outcome::Abstained(_) if !candidate_breaks => Self::PassedOver,
            _ if oracle.agrees_with(candidate) => Self::Same,
            _ => Self::Different,
        }
    }
}

/// Whether an implementation ended in the same way when it was asked again.
pub fn is_repeat(first: &Outcome, second: &Outcome) -> bool {
    match (first, second) {
        (Outcome::Abstained(_), Outcome::Abstained(_)) | (Outcome::Fault(_), Outcome::Fault(_)) => true,
        _ => first.agrees_with(second) && second.agrees_with(first),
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
        // The oracle can name an exception's class where the frozen answer does not, so both must be met.
        let meets_oracle = oracle.is_none_or(|oracle| oracle.agrees_with(candidate));
        match oracle.filter(|oracle| !frozen.agrees_with(oracle)) {
            None if frozen.agrees_with(candidate) && meets_oracle => Self::Pass,
            None if candidate.is_answer() => Self::CandidateWrong,
            None if candidate.fault_kind().is_some() => Self::CandidateFault,
            None => Self::CandidateAbstained,
            Some(oracle) if !oracle.is_answer() => Self::OracleFault,
            Some(_) if frozen.agrees_with(candidate) => Self::OracleDrifted,
            Some(_) if meets_oracle => Self::FrozenStale,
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
            assert_eq!(Agreement::of(&sides[0], &sides[1]), *expected, "{row}");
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
            let verdict = Verdict::of(sides[0].as_ref(), sides[1].as_ref(), sides[2].as_ref().unwrap());
            assert_eq!(verdict, expected, "{row}");
            let oracle_is_sound = sides[0]
                .as_ref()
                .is_some_and(|frozen| sides[1].as_ref().is_none_or(|oracle| frozen.agrees_with(oracle)));
            assert_eq!(verdict.blames_suite(), !oracle_is_sound, "{row}");
        }
    }
}
