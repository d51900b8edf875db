//! What each verb returns. A report is already redacted and escaped, so renderers only lay it out.

mod baseline;
mod check;
mod checklist;
mod compare;
mod controls;
mod corpus;
mod cost;
mod coverage;
mod curation;
mod detail;
mod diff;
mod differences;
mod effects;
mod environment;
mod excerpt;
mod excuses;
mod fuzz;
mod line_diff;
mod listing;
mod marked;
mod mask;
mod merge;
mod mismatch;
mod mutation;
mod nature;
mod output_diff;
pub mod progress;
mod record;
mod results;
mod saved;
mod shard;
mod symptom;
mod wording;

use std::collections::HashMap;

pub use baseline::{Change, Comparison};
pub use check::{
    CaseReport, CaseResult, CaseStatus, ControlReport, Digests, FORMAT, Location, Report, RuleReport,
    SuiteReport, TargetReport,
};
pub use checklist::{Gap, Lack, OpenItem, OpenReason};
pub use compare::{CompareReport, Difference, NameReport, NameStatus, Omissions, Shortage};
pub use controls::{ControlResult, ControlsReport};
pub use corpus::CorpusReport;
pub use cost::{Cost, Leak, Scaling, SizeUnit, Slowdown};
pub use coverage::{
    BranchCoverage, CoverageReport, FunctionCoverage, MissedBranch, PortCoverage, Requirement, SearchCurve,
    SourceFile,
};
pub use curation::{
    AddReport, Addition, CandidateResult, ContractChange, ControlsCaught, FreezeReport, InitReport,
    Objection, Repeat, Withheld,
};
pub use detail::{Attributed, Detail, Side, WHOLE, shown_input};
pub use diff::{CandidateDiff, CaseDiff, DiffReport, InputDiff};
pub use differences::{AnswerDifference, Grain, Place};
pub use effects::{loosening_that_accepts, only_effect_mismatches};
pub use excerpt::{Excerpt, Extent, INPUT, ellipsis};
pub use excuses::apply_rules;
pub use fuzz::{Branches, Doubt, Doubts, Ending, FailingCase, FindingReport, FuzzReport, Tally};
pub use line_diff::{DiffLine, LineDiff};
pub use listing::Listing;
pub use marked::Marked;
pub use merge::MergedReport;
pub use mismatch::MismatchReport;
pub use mutation::{Fate, Growth, MutantReport, MutationReport, Score};
pub use output_diff::OutputDiff;
pub use progress::{AtFault, ExampleFailure, NameProgress, Progress};
pub use record::{ChosenNames, RecordReport};
pub use results::Row;
use serde::Serialize;
pub use shard::Shard;
pub use symptom::{SymptomKind, message_of};

use crate::util::{Error, Status, escape};

/// An error that came when there was already something to report.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// What went wrong, in one or more lines.
    pub message: String,
    /// What it means for the exit code.
    pub status: Status,
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self { message: escape::lines(error.to_string()), status: error.status() }
    }
}

impl Problem {
    /// The gravest of their statuses.
    pub(crate) fn worst(problems: &[Self]) -> Status {
        problems.iter().map(|problem| problem.status).max().unwrap_or(Status::Success)
    }
}

/// For serde, which leaves out a count of none.
fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// Items that share a key, the groups in order of their first item.
pub fn group_by<T>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> String) -> Vec<(String, Vec<T>)> {
    let (mut indices, mut groups) = (HashMap::new(), Vec::<(String, Vec<T>)>::new());
    for item in items {
        let index = *indices.entry(key(&item)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[index].1.push(item);
    }
    groups
}
