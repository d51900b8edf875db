//! The table of the names that a port has not yet got right.

use unicode_width::UnicodeWidthStr;

use super::{FAINT, STRONG, WARNING, count, put, some_of};
use crate::report::NameProgress;
use crate::report::progress::{HIDDEN_CASES, unfinished, unused};

pub const COLUMNS: [&str; 5] = ["name", "passed", "failed", "excused", "not ported"];
/// So many rows, and the summary after them, fit in the last 40 lines of a run.
const LAST_ROWS: usize = 28;
/// How many names without a case are given.
const UNUSED: usize = 8;

/// A row's text for each of the [`COLUMNS`].
pub fn cells(row: &NameProgress) -> [String; 5] {
    let [passed, failed, excused, not_ported] =
        [row.passed, row.failed, row.excused, row.not_ported].map(|number| number.to_string());
    [row.name.clone(), passed, failed, excused, not_ported]
}

/// It is empty if every name that has cases is done. `whose` names the suite and the candidate.
pub fn table(whose: &str, rows: &[NameProgress]) -> String {
    let (mut out, unfinished) = (String::new(), unfinished(rows));
    if unfinished.is_empty() {
        return out;
    }
    let done = rows.iter().filter(|row| row.passed > 0 && row.example.is_none()).count();
    let (worst, others) = unfinished.split_at(unfinished.len().min(LAST_ROWS));
    // The worst come last, since a long output is read from its end.
    if !others.is_empty() {
        put!(
            out,
            "{STRONG}{whose}{STRONG:#}: {} with fewer failures than those below",
            count(others.len(), "name")
        );
        out += &lines(others);
    }
    put!(
        out,
        "{STRONG}{whose}{STRONG:#}: {} not done, {done} with only passes",
        count(unfinished.len(), "name")
    );
    out + &lines(worst)
}

fn lines(rows: &[NameProgress]) -> String {
    let example = |row: &NameProgress| {
        row.example
            .as_ref()
            .map(|example| format!("{}: {}", example.case, example.symptom))
            .unwrap_or_default()
    };
    let head = (COLUMNS.map(str::to_owned), "shortest case".to_owned());
    let rows = Vec::from_iter([head].into_iter().chain(rows.iter().map(|row| (cells(row), example(row)))));
    let widths: [usize; 5] =
        std::array::from_fn(|column| rows.iter().map(|(row, _)| row[column].width()).max().unwrap_or(0));
    let mut out = String::new();
    for (row, example) in &rows {
        let numbers =
            String::from_iter((1..row.len()).map(|column| format!("  {:>1$}", row[column], widths[column])));
        put!(out, "{}{}{numbers}  {FAINT}{example}{FAINT:#}", row[0], " ".repeat(widths[0] - row[0].width()));
    }
    out + "\n"
}

/// The line that names what nothing has compared. The rows must be of all the suite's cases.
pub fn without_cases(rows: &[NameProgress]) -> String {
    let names = unused(rows);
    let cases = if rows.iter().any(|row| row.name == HIDDEN_CASES) { "published case" } else { "case" };
    if names.is_empty() {
        return String::new();
    }
    format!("{WARNING}no {cases} uses{WARNING:#} {}\n", some_of(names.into_iter(), UNUSED))
}
