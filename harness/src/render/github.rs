//! GitHub Actions: annotations on manifest lines, and a Markdown summary of the step.

use std::path::Path;

use super::causes::{by_cause, spread};
use super::{failure, field, plain, put, terminal};
use crate::report::{CaseStatus, Comparison, Location, Report, SuiteReport};

/// GitHub keeps no more than this of one type for a step.
const MAX_ANNOTATIONS: usize = 10;
/// GitHub drops a summary of over 1 MiB.
const MAX_DETAILS: usize = 400 << 10;

/// A workflow command for each of the first failures, which are spread over their causes. Paths are given from `repository`, as GitHub wants them.
pub fn annotations(report: &Report, comparison: Option<&Comparison>, repository: &Path) -> String {
    let problems = report.suites.iter().flat_map(SuiteReport::problems);
    let problems = problems.map(|(title, text)| command("", &title, &text));
    let causes = by_cause(report.rows().filter(|row| row.result.is_failure()), comparison);
    let failures = spread(&causes).into_iter().map(|example| {
        let (rows, row) = (&causes[example.cause].rows, causes[example.cause].rows[example.rank]);
        let place = row.case.location.as_ref().map(|at| place(at, repository)).unwrap_or_default();
        let mut text = failure(row.case, row.result);
        if rows.len() > 1 {
            text += &field("cause", format_args!("{} ({} cases)", row.result.cause(), rows.len()));
        }
        command(&place, &row.name(), &plain(&text))
    });
    problems.chain(failures).take(MAX_ANNOTATIONS).collect()
}

fn place(at: &Location, repository: &Path) -> String {
    let real = Path::new(&at.file).canonicalize().ok().zip(repository.canonicalize().ok());
    let inside = real.as_ref().and_then(|(file, repository)| file.strip_prefix(repository).ok()?.to_str());
    format!("file={},line={},", property(&crate::util::escape::prose(inside.unwrap_or(&at.file))), at.line)
}

fn command(place: &str, title: &str, text: &str) -> String {
    format!("::error {place}title={}::{}\n", property(title), data(text.trim_end()))
}

/// A report holds no carriage return, the third character that GitHub wants encoded.
fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn summary(report: &Report, comparison: Option<&Comparison>) -> String {
    let mark = if report.is_success() { '✅' } else { '❌' };
    let shard = report.shard.map(|shard| format!(" (shard {shard})")).unwrap_or_default();
    let mut out =
        format!("### {mark} Tribunal{shard}: {}\n\n{}\n\n", report.status().headline(), report.totals());
    for partial in report.suites.iter().filter_map(|suite| suite.partial_run()) {
        put!(out, "A partial run: {}\n", cell(&partial));
    }
    out.extend(comparison.map(|comparison| block(&terminal::comparison(comparison))));
    out += "| suite | candidate | passed | failed | known failures | oracle |\n|---|---|--:|--:|--:|---|\n";
    for suite in &report.suites {
        let oracle =
            suite.oracle.as_ref().map_or("not run", |oracle| oracle.runtime.as_deref().unwrap_or("run"));
        for (column, candidate) in suite.candidates.iter().enumerate() {
            let [passed, failed, new, known] = CaseStatus::ALL.map(|status| suite.count(column, status));
            let [suite, candidate, oracle] = [&suite.name, &candidate.name, oracle].map(cell);
            put!(out, "| {suite} | {candidate} | {passed} | {} | {known} | {oracle} |", failed + new);
        }
    }
    out.push('\n');
    for suite in report.suites.iter().filter(|suite| !suite.loosening.is_empty()) {
        let loosened: usize = (0..suite.candidates.len()).map(|column| suite.loosened(column)).sum();
        let [name, settings] = [&suite.name, &suite.loosening.join(", ")].map(|text| cell(text));
        put!(out, "{name} is compared with {settings}; {loosened} passed only through that.\n");
    }
    out.extend((!report.is_success()).then(|| block(&terminal::report(report, comparison))));
    out
}

/// Text in which Markdown, HTML and GitHub's own links find nothing to act on.
fn cell(text: &str) -> String {
    let inert =
        |c: char| if c.is_ascii_punctuation() { format!("&#{};", u32::from(c)) } else { c.to_string() };
    format!("<code>{}</code>", text.chars().map(inert).collect::<String>())
}

/// A code block whose fence is longer than any run of backticks in it.
fn block(text: &str) -> String {
    let text = plain(text);
    let text = text[..text.floor_char_boundary(MAX_DETAILS)].trim_end();
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}\n\n")
}
