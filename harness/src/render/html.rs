//! One self-contained HTML page. The template escapes all text; its script only filters and pages.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use askama::Template;

use crate::judge::Verdict;
use crate::report::{
    CaseReport, CaseResult, CaseStatus, Comparison, ControlReport, Report, Row, SuiteReport, TargetReport,
    group_by,
};
use crate::util::Status;

/// How many rows of each list show before "show more", so that a page of any size is laid out at once.
const FAILURES_SHOWN: usize = 5;
const CASES_SHOWN: usize = 25;
/// How many causes start with their first failure open.
const CAUSES_OPEN: usize = 2;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    comparison: Option<&'a Comparison>,
    /// The commonest cause first, and known failures last.
    causes: Vec<(String, Vec<Row<'a>>)>,
}

/// How many passed, failed, and failed as listed.
#[derive(Clone, Copy, Default)]
struct Tally {
    passed: usize,
    failed: usize,
    known: usize,
}

impl Tally {
    fn add(&mut self, results: &[CaseResult]) {
        match results.iter().map(|result| result.status).find(|status| *status != CaseStatus::Passed) {
            None => self.passed += 1,
            Some(_) if results.iter().any(CaseResult::is_failure) => self.failed += 1,
            Some(_) => self.known += 1,
        }
    }

    fn total(&self) -> usize {
        self.passed + self.failed + self.known
    }

    fn tone(&self) -> &'static str {
        match self {
            Self { failed: 1.., .. } => "bad",
            Self { known: 1.., .. } => "warn",
            Self { passed: 1.., .. } => "good",
            _ => "none",
        }
    }
}

impl Page<'_> {
    fn tone(&self) -> &'static str {
        if self.report.status() == Status::Success { "good" } else { "bad" }
    }

    fn candidates<'s>(&self, suite: &'s SuiteReport) -> Vec<(&'s TargetReport, Tally)> {
        let tally = |column: usize| {
            let mut tally = Tally::default();
            suite.cases.iter().for_each(|case| tally.add(&case.results[column..=column]));
            tally
        };
        suite.candidates.iter().enumerate().map(|(column, candidate)| (candidate, tally(column))).collect()
    }

    /// The oracle and the candidates whose file or packages are known, each with its role.
    fn located<'s>(&self, suite: &'s SuiteReport) -> Vec<(&'static str, &'s TargetReport)> {
        let oracle = suite.oracle.iter().map(|it| ("oracle", it));
        let all = oracle.chain(suite.candidates.iter().map(|it| ("candidate", it)));
        all.filter(|(_, it)| it.file.is_some() || !it.packages.is_empty()).collect()
    }

    /// A case counts as failed if any candidate fails it.
    fn coverage<'s>(&self, suite: &'s SuiteReport) -> BTreeMap<&'s str, Tally> {
        let mut tallies: BTreeMap<_, _> =
            suite.requirements.iter().map(|id| (id.as_str(), Tally::default())).collect();
        for case in &suite.cases {
            for id in &case.covers {
                tallies.get_mut(id.as_str()).into_iter().for_each(|tally| tally.add(&case.results));
            }
        }
        tallies
    }

    /// Those that some candidate does not pass come first.
    fn cases<'s>(&self, suite: &'s SuiteReport) -> Vec<&'s CaseReport> {
        let mut cases: Vec<_> = suite.cases.iter().collect();
        cases.sort_by_key(|case| case.results.iter().all(|result| result.status == CaseStatus::Passed));
        cases
    }

    /// The columns of the control matrix, apart from the hidden cases' one.
    fn manifests<'s>(&self, suite: &'s SuiteReport) -> Vec<&'s str> {
        BTreeSet::from_iter(suite.cases.iter().filter_map(|case| case.id.manifest())).into_iter().collect()
    }

    /// For each column, how many cases catch the control, and a shade from 0 to 3.
    fn catches(&self, control: &ControlReport, manifests: &[&str]) -> Vec<(usize, usize)> {
        let counts = manifests.iter().map(|name| control.caught_by.get(*name).copied().unwrap_or(0));
        let shade = |count: usize| [1, 3, 10].iter().filter(|least| count >= **least).count();
        counts.chain([control.caught_by_hidden]).map(|count| (count, shade(count))).collect()
    }

    /// A result as a word and a tone.
    fn mark(&self, result: &CaseResult) -> (&'static str, &'static str) {
        match (result.status, result.verdict) {
            (CaseStatus::Passed, _) => ("pass", "good"),
            (CaseStatus::KnownFailure, _) => ("known", "warn"),
            (CaseStatus::NewPass, _) => ("new pass", "bad"),
            (CaseStatus::Failed, Verdict::CandidateFault) => ("fault", "bad"),
            (CaseStatus::Failed, _) => ("fail", "bad"),
        }
    }

    /// Escaped text in pieces, with true for each piece that spells out an invisible byte or character.
    fn pieces<'t>(&self, text: &'t str) -> Vec<(&'t str, bool)> {
        let (mut pieces, mut rest) = (Vec::new(), text);
        while let Some(start) = rest.find('\\') {
            let length = match rest.as_bytes().get(start + 1) {
                Some(b'u') if rest[start + 2..].starts_with('{') => {
                    rest[start..].find('}').map_or(2, |end| end + 1)
                }
                Some(b'u') => 6,
                Some(b'U') => 10,
                Some(b'x') => 4,
                _ => 2,
            };
            let end = rest.ceil_char_boundary(start + length);
            pieces.extend([(&rest[..start], false), (&rest[start..end], &rest[start..end] != "\\\\")]);
            rest = &rest[end..];
        }
        pieces.push((rest, false));
        pieces
    }
}

pub fn write(report: &Report, comparison: Option<&Comparison>, out: &mut dyn Write) -> io::Result<()> {
    let is_known = |row: &Row<'_>| row.result.status == CaseStatus::KnownFailure;
    let notable = report.rows().filter(|row| row.result.status != CaseStatus::Passed);
    let mut causes = group_by(notable, |row| {
        let cause = if is_known(row) { "known failures".to_owned() } else { row.result.cause() };
        format!("{}{}: {cause}", row.suite.name, row.whose())
    });
    causes.sort_by_key(|(_, rows)| {
        (is_known(&rows[0]), rows[0].result.detail.is_none(), std::cmp::Reverse(rows.len()))
    });
    Page { report, comparison, causes }.write_into(out)
}

#[derive(Template)]
#[template(path = "text.html")]
struct TextPage<'a> {
    verb: &'a str,
    /// Paragraphs, each with its first line apart.
    blocks: Vec<(&'a str, &'a str)>,
}

/// A page with what a verb prints, the summary first.
pub fn write_text(verb: &str, text: &str, out: &mut dyn Write) -> io::Result<()> {
    let text = super::plain(text);
    let paragraphs =
        text.split("\n\n").map(|block| block.trim_matches('\n')).filter(|block| !block.is_empty());
    let mut blocks: Vec<_> = paragraphs
        .map(|block| {
            block.split_once("\n ").map_or(("", block), |(first, _)| (first, &block[first.len() + 1..]))
        })
        .collect();
    let last = usize::from(!blocks.is_empty());
    blocks.rotate_right(last);
    TextPage { verb, blocks }.write_into(out)
}
