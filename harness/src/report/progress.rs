//! How far along a port is: for each name in a suite of calls, how its cases fare.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{CaseResult, CaseStatus};
use crate::codec::uses::{is_of_a_result, member};
use crate::judge::Verdict;
use crate::suite::{Case, CaseId, Suite};
use crate::util::escape;

/// The row of the cases whose names may not be shown.
pub const HIDDEN_CASES: &str = "(hidden cases)";

/// Where a case first goes wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AtFault {
    /// The function, class, method or attribute.
    pub name: String,
    /// Its step, from 1, if the case has several and it is known which.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// Whether the candidate lacks the name, or abstains on it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_not_ported: bool,
}

/// One name before one candidate. A case that passes counts for each name that it uses, and any other case only for
/// the name at fault.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NameProgress {
    /// The function, class, method or attribute.
    pub name: String,
    /// How many cases use it.
    pub cases: usize,
    /// How many of those pass.
    pub passed: usize,
    /// How many get a wrong answer or a fault from it.
    pub failed: usize,
    /// How many fail as the list of known failures says.
    pub excused: usize,
    /// How many it abstains on, or is missing for.
    pub not_ported: usize,
    /// The shortest of its failing cases, or else of those that are not ported, or else of those excused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<ExampleFailure>,
}

/// A case to start mending a name with. The least in this order is the best.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExampleFailure {
    /// Whether the list of known failures excuses it.
    pub is_excused: bool,
    /// Whether the candidate abstains on it.
    pub is_not_ported: bool,
    /// The length of its input, which is 0 for a hidden case.
    pub input_length: usize,
    /// Its id.
    pub case: CaseId,
    /// How it fails, in a line.
    pub symptom: String,
}

impl NameProgress {
    /// How many of its cases fail the run.
    pub(crate) fn failing(&self) -> usize {
        self.failed.saturating_add(self.not_ported)
    }

    fn absorb(&mut self, other: Self) {
        let sums =
            [&mut self.cases, &mut self.passed, &mut self.failed, &mut self.excused, &mut self.not_ported];
        let more = [other.cases, other.passed, other.failed, other.excused, other.not_ported];
        sums.into_iter().zip(more).for_each(|(sum, more)| *sum = sum.saturating_add(more));
        self.example = self.example.take().into_iter().chain(other.example).min();
    }
}

/// The rows of one candidate, as they are added up. It is empty unless the suite is one of calls.
#[derive(Default)]
pub struct Progress(foldhash::HashMap<String, NameProgress>);

impl Progress {
    pub fn add_case(&mut self, suite: &Suite, case: &Case, result: &CaseResult) {
        let is_shown = case.names.is_empty() || suite.shows(case);
        let hidden = [HIDDEN_CASES];
        let names = case.names.iter().map(String::as_str).filter(|_| is_shown);
        for name in names.chain(hidden.into_iter().filter(|_| !is_shown)) {
            let row = match self.0.get_mut(name) {
                Some(row) => row,
                None => self.row(name),
            };
            row.cases += 1;
            row.passed += usize::from(result.passes());
        }
        let at_fault =
            if is_shown { result.at_fault.as_ref().map(|at| &at.name[..]) } else { Some(HIDDEN_CASES) };
        let Some(name) = at_fault.filter(|_| !result.passes()) else { return };
        let example = ExampleFailure {
            is_excused: result.status == CaseStatus::KnownFailure,
            is_not_ported: result.is_not_ported()
                || (!is_shown && result.verdict == Verdict::CandidateAbstained),
            input_length: if is_shown { case.request.input.len() } else { 0 },
            case: case.id.clone(),
            symptom: match &result.detail {
                // A class in Python lacks a name without saying so.
                _ if result.is_not_ported() && result.verdict == Verdict::CandidateWrong => {
                    format!("the candidate has no `{}`", member(name))
                }
                Some(detail) if !result.verdict.blames_suite() => detail.symptom.clone(),
                _ => result.headline(),
            },
        };
        let mut one = NameProgress::default();
        *match example {
            ExampleFailure { is_excused: true, .. } => &mut one.excused,
            ExampleFailure { is_not_ported: true, .. } => &mut one.not_ported,
            _ => &mut one.failed,
        } = 1;
        self.row(name).absorb(NameProgress { example: Some(example), ..one });
    }

    /// Gives each of the oracle's names a row, even if no case uses it.
    pub fn add_names<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        names.filter(|name| !name.contains(':')).for_each(|name| _ = self.row(&escape::prose(name)));
    }

    pub fn add_rows(&mut self, rows: impl IntoIterator<Item = NameProgress>) {
        rows.into_iter().for_each(|row| self.row(&row.name).absorb(row));
    }

    fn row(&mut self, name: &str) -> &mut NameProgress {
        self.0
            .entry(name.to_owned())
            .or_insert_with_key(|name| NameProgress { name: name.clone(), ..NameProgress::default() })
    }

    /// By name.
    pub fn into_rows(self) -> Vec<NameProgress> {
        BTreeMap::from_iter(self.0).into_values().collect()
    }
}

/// The names that are not done, those that fail the most cases first. A member that the port lacks is one row, however
/// the cases come by its object.
pub fn unfinished(rows: &[NameProgress]) -> Vec<NameProgress> {
    let mut rows = Vec::from_iter(rows.iter().filter(|row| row.example.is_some()).cloned());
    rows.sort_by_key(|row| (is_of_a_result(&row.name), row.name.len()));
    let mut joined: Vec<NameProgress> = Vec::new();
    let mut lacking = BTreeMap::new();
    for row in rows {
        let example = row.example.as_ref().filter(|example| example.is_not_ported);
        let lack = example.map(|example| (member(&row.name).to_owned(), example.symptom.clone()));
        let first = lack.map_or(joined.len(), |lack| *lacking.entry(lack).or_insert(joined.len()));
        match joined.get_mut(first).filter(|_| is_of_a_result(&row.name)) {
            Some(same) => same.absorb(row),
            None => joined.push(row),
        }
    }
    joined.sort_by(|a, b| (b.failing(), b.excused, &a.name).cmp(&(a.failing(), a.excused, &b.name)));
    joined
}

/// The names that no case uses. A member of a result may be that of any class.
pub fn unused(rows: &[NameProgress]) -> Vec<&str> {
    let of_results = rows.iter().filter(|row| is_of_a_result(&row.name)).map(|row| member(&row.name));
    let of_results = std::collections::HashSet::<_>::from_iter(of_results);
    let is_unused = |row: &&NameProgress| {
        row.cases == 0 && !(row.name.contains('.') && of_results.contains(member(&row.name)))
    };
    rows.iter().filter(is_unused).map(|row| row.name.as_str()).collect()
}
