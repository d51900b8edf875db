//! The words in which a judgement is given.

use std::fmt;

use serde::{Deserialize, Serialize};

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
    /// The first of the oracle's answers to one request, or the first candidate where there is no oracle.
    First,
    /// A later one.
    Again,
}

impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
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
    /// The oracle gives the frozen answer, though its list of known failures has the case.
    OracleListed,
}

impl Verdict {
    /// Whether `who` is the odd one out, or one of several.
    pub fn blames(self, who: Who) -> bool {
        match self {
            Self::Pass | Self::Unfrozen | Self::OracleListed => false,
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
            Self::OracleListed => {
                "the oracle is right, but known-failures/oracle.toml lists the case; remove it there"
            }
        }
    }
}
