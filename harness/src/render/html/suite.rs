//! One suite's part of a page: its candidates, cases, requirements and controls, and the tags that lead to its cases.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Tone;
use super::filter::{Tags, filtered, tag};
use crate::report::{CaseReport, CaseResult, CaseStatus, ControlReport, Row, SuiteReport, TargetReport};
use crate::suite::CaseId;

/// How many cases show before "Show more".
pub const CASES_SHOWN: usize = 25;
/// What stands for the manifest of a hidden case.
const HIDDEN: &str = "(hidden)";

pub struct SuiteView<'a> {
    pub suite: &'a SuiteReport,
    is_one_of_several: bool,
    pub partial_run: Option<String>,
    /// Those that some candidate does not pass come first.
    pub cases: Vec<CaseRow<'a>>,
    by_id: HashMap<&'a CaseId, &'a CaseReport>,
}

pub struct CaseRow<'a> {
    pub case: &'a CaseReport,
    pub tags: String,
}

/// How many passed, failed, and failed as listed.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub known: usize,
}

impl Tally {
    fn add(&mut self, results: &[CaseResult]) {
        match results.iter().map(|result| result.status).find(|status| *status != CaseStatus::Passed) {
            None => self.passed += 1,
            Some(_) if results.iter().any(CaseResult::is_failure) => self.failed += 1,
            Some(_) => self.known += 1,
        }
    }

    pub fn total(&self) -> usize {
        self.passed + self.failed + self.known
    }
}

pub fn tone_of(result: &CaseResult) -> Tone {
    match result.status {
        CaseStatus::Passed => Tone::Good,
        CaseStatus::KnownFailure => Tone::Warning,
        CaseStatus::Failed | CaseStatus::NewPass => Tone::Bad,
    }
}

/// What a case's row is called in the page's addresses.
pub fn case_name(case: &CaseReport) -> String {
    tag("case", &case.id)
}

/// The tags of a case, which its failures have too. `changes` has those that come from a baseline.
pub fn case_tags(
    suite: &SuiteReport,
    case: &CaseReport,
    changes: &HashMap<&CaseId, Vec<String>>,
) -> Vec<String> {
    let controls = suite.controls.as_deref().unwrap_or_default();
    let mut tags = vec![tag("suite", &suite.name), tag("manifest", case.id.manifest().unwrap_or(HIDDEN))];
    tags.extend(case.covers.iter().map(|id| tag("covers", id)));
    tags.extend(case.catches.iter().map(|index| tag("control", &controls[*index].name)));
    tags.extend(changes.get(&case.id).into_iter().flatten().cloned());
    tags
}

pub fn result_tags(row: &Row<'_>) -> Vec<String> {
    let kind = match tone_of(row.result) {
        Tone::Good => "passes",
        Tone::Warning => "known",
        _ => "fails",
    };
    let only = is_lone_failure(row.case, row.column).then_some("only");
    [kind].into_iter().chain(only).map(|kind| tag(kind, &row.candidate.name)).collect()
}

/// Whether this candidate gets the case wrong, and there are others, which all get it right.
fn is_lone_failure(case: &CaseReport, column: usize) -> bool {
    let is_as_wanted = |(index, result): (usize, &CaseResult)| result.passes() != (index == column);
    case.results.len() > 1 && case.results.iter().enumerate().all(is_as_wanted)
}

impl<'a> SuiteView<'a> {
    pub fn new(
        suite: &'a SuiteReport,
        is_one_of_several: bool,
        changes: &HashMap<&CaseId, Vec<String>>,
        tags: &mut Tags,
    ) -> Self {
        // These two are known to the filter even where no case has them, so that they are never taken for plain text.
        tags.of(suite.requirements.iter().map(|id| tag("covers", id)));
        tags.of(suite.controls.iter().flatten().map(|control| tag("control", &control.name)));
        let row = |case: &'a CaseReport| {
            let results = suite.rows_of(case).flat_map(|row| result_tags(&row));
            CaseRow { case, tags: tags.of(case_tags(suite, case, changes).into_iter().chain(results)) }
        };
        let mut cases = Vec::from_iter(suite.cases.iter().map(row));
        cases.sort_by_key(|it| it.case.results.iter().all(|result| result.status == CaseStatus::Passed));
        let by_id = suite.cases.iter().map(|case| (&case.id, case)).collect();
        Self { suite, is_one_of_several, partial_run: suite.partial_run(), cases, by_id }
    }

    pub fn find(&self, id: &CaseId) -> Option<&'a CaseReport> {
        self.by_id.get(id).copied()
    }

    /// The address of this suite's cases that have these tags.
    pub fn address(&self, tags: &[(&str, &str)]) -> String {
        let own = self.is_one_of_several.then(|| tag("suite", &self.suite.name));
        filtered(own.into_iter().chain(tags.iter().map(|(kind, value)| tag(kind, value))))
    }

    /// Each candidate with its results, and how many cases it alone gets wrong.
    pub fn candidates(&self) -> Vec<(&'a TargetReport, Tally, usize)> {
        let describe = |(column, candidate)| {
            let (mut tally, cases) = (Tally::default(), &self.suite.cases);
            cases.iter().for_each(|case| tally.add(&case.results[column..=column]));
            (candidate, tally, cases.iter().filter(|case| is_lone_failure(case, column)).count())
        };
        self.suite.candidates.iter().enumerate().map(describe).collect()
    }

    /// The oracle and the candidates whose file or packages are known, each with its role.
    pub fn located(&self) -> Vec<(&'static str, &'a TargetReport)> {
        let oracle = self.suite.oracle.iter().map(|it| ("oracle", it));
        let all = oracle.chain(self.suite.candidates.iter().map(|it| ("candidate", it)));
        all.filter(|(_, it)| it.file.is_some() || !it.packages.is_empty()).collect()
    }

    /// A case counts as failed if any candidate fails it.
    pub fn requirements(&self) -> BTreeMap<&'a str, Tally> {
        let mut tallies: BTreeMap<_, _> =
            self.suite.requirements.iter().map(|id| (id.as_str(), Tally::default())).collect();
        for case in &self.suite.cases {
            for id in BTreeSet::from_iter(&case.covers) {
                tallies.get_mut(id.as_str()).into_iter().for_each(|tally| tally.add(&case.results));
            }
        }
        tallies
    }

    /// What to say of a requirement. That it has no case means nothing if only some cases ran.
    pub fn describe_requirement(&self, tally: &Tally) -> (String, Tone) {
        let passing = format!("{} of {} pass", tally.passed, tally.total());
        match tally {
            Tally { failed: 1.., .. } => (passing, Tone::Bad),
            Tally { known: 1.., .. } => (passing, Tone::Warning),
            Tally { passed: 1.., .. } => (passing, Tone::Good),
            _ if self.partial_run.is_some() => ("no case ran".to_owned(), Tone::Plain),
            _ => ("no case".to_owned(), Tone::Bad),
        }
    }

    /// The same for a control. The cases that did not run might catch it, or might be those that it passes.
    pub fn describe_control(&self, control: &ControlReport) -> (&'static str, Tone) {
        match (control.catches() > 0, self.partial_run.is_some()) {
            (true, is_partial) if is_partial || control.is_caught() => ("caught", Tone::Good),
            (true, _) => ("passes no case", Tone::Bad),
            (false, true) => ("not by these cases", Tone::Plain),
            (false, false) => ("not caught", Tone::Bad),
        }
    }

    /// The columns of the table of controls.
    pub fn manifests(&self) -> Vec<&'a str> {
        let published = BTreeSet::from_iter(self.suite.cases.iter().filter_map(|case| case.id.manifest()));
        published.into_iter().chain([HIDDEN]).collect()
    }

    /// How many of a manifest's cases catch the control, and a shade from 0 to 3.
    pub fn catches(&self, control: &ControlReport, manifest: &str) -> (usize, usize) {
        let hidden = if manifest == HIDDEN { control.caught_by_hidden } else { 0 };
        let count = control.caught_by.get(manifest).copied().unwrap_or(hidden);
        (count, [1, 3, 10].iter().filter(|least| count >= **least).count())
    }

    /// Whether the report says which cases catch each control. One from version 0.1.0 has only their numbers.
    pub fn knows_catches(&self) -> bool {
        self.suite.cases.iter().any(|case| !case.catches.is_empty())
    }
}
