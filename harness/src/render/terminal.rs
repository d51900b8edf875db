//! A whole report for a terminal or a CI log: the first failures in full, the rest by cause, and totals.

use std::fmt::Display;

use super::causes::{self, Cause, IN_FULL, PER_CAUSE, by_cause, spread};
use super::{BAD, GOOD, NO_ORACLE, STRONG, WARNING, count, failure, loosening, message, progress, put};
use crate::report::{CaseResult, CaseStatus, Comparison, Report, SuiteReport, TargetReport, group_by};

/// The most lines in any list.
const LISTED: usize = 30;

/// With a `comparison`, what newly fails is shown first.
pub fn report(report: &Report, comparison: Option<&Comparison>) -> String {
    let mut out = String::new();
    let mut failed = Vec::from_iter(report.rows().filter(|row| row.result.status == CaseStatus::Failed));
    if failed.len() > 1 {
        failed.retain(|row| !row.result.is_not_ported());
    }
    failures(&mut out, &by_cause(failed, comparison));
    for suite in &report.suites {
        stale_entries(&mut out, suite);
        matrix(&mut out, suite);
    }
    for suite in &report.suites {
        for candidate in &suite.candidates {
            out += &progress::table(&format!("{}, {}", suite.name, candidate.name), &candidate.names);
        }
    }
    for suite in &report.suites {
        summary(&mut out, suite);
    }
    if let Some(shard) = report.shard {
        let (ran, selected) =
            report.suites.iter().fold((0, 0), |sum, it| (sum.0 + it.cases.len(), sum.1 + it.selected));
        put!(out, "shard {shard}: {ran} of {}", count(selected, "case"));
    }
    for mismatch in report.suites.iter().filter_map(|suite| suite.check_lock().err()) {
        put!(out, "{BAD}UNTRUSTED{BAD:#} {}", message(&mismatch.to_string()));
    }
    let style = if report.is_success() { GOOD } else { BAD };
    out + &format!("{style}{}{style:#}\n", report.totals())
}

fn failures(out: &mut String, causes: &[Cause<'_>]) {
    let total: usize = causes.iter().map(|cause| cause.rows.len()).sum();
    // How many of each cause's failures are shown in full.
    let mut shown = vec![0; causes.len()];
    let examples = spread(causes).into_iter().filter(|it| total <= IN_FULL || it.rank < PER_CAUSE);
    examples.take(IN_FULL).for_each(|it| shown[it.cause] += 1);
    let mut rest = Vec::new();
    for (cause, shown) in causes.iter().zip(&shown) {
        let (in_full, others) = cause.rows.split_at(*shown);
        for row in in_full {
            put!(out, "{BAD}FAIL{BAD:#} {STRONG}{}{STRONG:#}{}", row.case.id, row.whose());
            put!(out, "{}", failure(row.case, row.result));
        }
        if !others.is_empty() {
            rest.push((cause.title.as_str(), others.iter().map(|row| &row.case.id).collect()));
        }
    }
    if !rest.is_empty() {
        let more = total - shown.iter().sum::<usize>();
        put!(out, "{BAD}FAIL{BAD:#} {more} more, by likely cause (--filter shows any in full):");
        put!(out, "{}", causes::summary(rest));
    }
}

fn list(out: &mut String, title: &str, lines: &[impl Display]) {
    if lines.is_empty() {
        return;
    }
    put!(out, "{title}");
    lines.iter().take(LISTED).for_each(|line| put!(out, "  - {line}"));
    if lines.len() > LISTED {
        put!(out, "  and {} more", lines.len() - LISTED);
    }
    out.push('\n');
}

/// What a list of known failures says that is no longer so.
fn stale_entries(out: &mut String, suite: &SuiteReport) {
    let advice = "remove them, or run again with --record-failures REASON";
    let passes = suite.rows().filter(|row| row.result.status == CaseStatus::NewPass);
    let title =
        format!("{WARNING}NEW PASS{WARNING:#} these are listed as known failures, but pass; {advice}:");
    list(out, &title, &Vec::from_iter(passes.map(|row| row.name())));
    let oracle = suite.oracle.iter().map(|it| (it, "remove them"));
    for (candidate, advice) in oracle.chain(suite.candidates.iter().map(|it| (it, advice))) {
        let title = format!(
            "{WARNING}STALE{WARNING:#} these known failures of {} match no case; {advice}:",
            candidate.name
        );
        list(out, &title, &candidate.unmatched_known_failures);
    }
}

/// Cases by candidates, for the cases that some candidate does not pass.
fn matrix(out: &mut String, suite: &SuiteReport) {
    if suite.candidates.len() < 2 {
        return;
    }
    let line = |cells: Vec<(&str, anstyle::Style)>, last: &str| {
        let cell = |((text, style), candidate): (&(&str, anstyle::Style), &TargetReport)| {
            format!("{style}{text:width$}{style:#}  ", width = candidate.name.chars().count().max(5))
        };
        cells.iter().zip(&suite.candidates).map(cell).collect::<String>() + last
    };
    let mark = |result: &CaseResult| match result.status {
        CaseStatus::Passed => (result.word(), GOOD),
        CaseStatus::KnownFailure | CaseStatus::NewPass => (result.word(), WARNING),
        CaseStatus::Failed => (result.word(), BAD),
    };
    let notable =
        suite.cases.iter().filter(|case| case.results.iter().any(|it| it.status != CaseStatus::Passed));
    // Where there is no room for all, each pattern of results gets its first row before any gets a second.
    let patterns = group_by(notable, |case| case.results.iter().map(CaseResult::word).collect());
    let mut notable =
        Vec::from_iter(patterns.into_iter().flat_map(|(_, cases)| cases.into_iter().enumerate()));
    if notable.len() > LISTED {
        notable.sort_by_key(|(rank, _)| *rank);
    }
    let title = line(suite.candidates.iter().map(|it| (it.name.as_str(), STRONG)).collect(), "case");
    let rows =
        notable.iter().map(|(_, case)| line(case.results.iter().map(mark).collect(), case.id.as_str()));
    list(out, &format!("  - {title}"), &Vec::from_iter(rows));
}

fn summary(out: &mut String, suite: &SuiteReport) {
    let version = suite.version.map(|version| format!(" v{version}")).unwrap_or_default();
    let oracle = match &suite.oracle {
        Some(oracle) => {
            oracle.runtime.as_ref().map(|runtime| format!(" (oracle: {runtime})")).unwrap_or_default()
        }
        None => format!(" ({NO_ORACLE})"),
    };
    let is_matrix = suite.candidates.len() > 1;
    for (column, candidate) in suite.candidates.iter().enumerate() {
        let with = |status| suite.count(column, status);
        let has_list = with(CaseStatus::KnownFailure) + with(CaseStatus::NewPass) > 0;
        let counts = [
            (with(CaseStatus::Failed), if has_list { "newly failing" } else { "failing" }),
            (with(CaseStatus::NewPass), "newly passing"),
            (with(CaseStatus::KnownFailure), "known to fail"),
            (candidate.unmatched_known_failures.len(), "listed but missing"),
            (if is_matrix { suite.loosened(column) } else { 0 }, "ok only through [compare]"),
        ];
        let others: String =
            counts.iter().filter(|it| it.0 > 0).map(|(n, what)| format!(", {n} {what}")).collect();
        let (name, ok, ran) = (&suite.name, with(CaseStatus::Passed), suite.cases.len());
        put!(out, "{STRONG}{name}{STRONG:#}{version}, {}: {ok} of {ran} ok{others}{oracle}", candidate.name);
        *out += &super::rules(&candidate.rules, "case");
    }
    *out +=
        &loosening(&suite.loosening, (suite.candidates.len() == 1).then(|| count(suite.loosened(0), "case")));
    if suite.partial_run().is_none() {
        *out += &progress::without_cases(&suite.candidates[0].names);
    }
    let excused =
        suite.cases.iter().filter(|case| case.results.iter().any(|it| it.oracle_is_excused)).count();
    if excused > 0 {
        put!(out, "the oracle is known to be wrong on {}", count(excused, "pinned case"));
    }
}

/// Says which lists of known failures were written.
pub fn recorded(report: &Report) -> String {
    report.recorded.iter().map(|path| format!("wrote {path}\n")).collect()
}

/// What a reviewer asks first, whether the contract moved, and then which results did.
pub fn comparison(comparison: &Comparison) -> String {
    let mut out =
        String::from_iter(comparison.partial_runs.iter().map(|it| format!("{WARNING}{it}{WARNING:#}\n")));
    if comparison.contract.is_empty() {
        put!(out, "{GOOD}{}{GOOD:#}\n", Comparison::SAME_CONTRACT);
    }
    list(&mut out, &format!("{WARNING}{}:{WARNING:#}", Comparison::CHANGED_CONTRACT), &comparison.contract);
    for (title, lines) in comparison.sections() {
        list(&mut out, &format!("{STRONG}{title}: {}{STRONG:#}", lines.len()), lines);
    }
    if comparison.has_same_results() {
        put!(out, "{}\n", Comparison::SAME_RESULTS);
    }
    let title = format!("{WARNING}{}:{WARNING:#}", Comparison::CHANGED_ENVIRONMENT);
    list(&mut out, &title, &comparison.environment);
    out
}
