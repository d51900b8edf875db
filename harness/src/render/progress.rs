//! The table of the names that a port has not yet got right.

use super::table::lay_out;
use super::{FAINT, STRONG, WARNING, count, put, some_of};
use crate::report::NameProgress;
use crate::report::progress::{HIDDEN_CASES, unfinished, unused};

const COLUMNS: [&str; 5] = ["name", "passed", "failed", "excused", "not ported"];
/// So many rows, and the summary after them, fit in the last 40 lines of a run.
const LAST_ROWS: usize = 28;
/// How many names without a case are given.
const UNUSED: usize = 8;

/// A row's text for each of the [`COLUMNS`].
fn cells(row: &NameProgress) -> [String; 5] {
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
    let with_example = |row: &NameProgress| {
        let example = row
            .example
            .as_ref()
            .map(|example| format!("{FAINT}{}: {}{FAINT:#}", example.case, example.symptom));
        Vec::from_iter(cells(row).into_iter().chain([example.unwrap_or_default()]))
    };
    lay_out(&[&COLUMNS[..], &["shortest case"]].concat(), 1..COLUMNS.len(), rows.iter().map(with_example))
        + "\n"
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
