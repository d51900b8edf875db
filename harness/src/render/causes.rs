//! Sorts failures by likely cause, and chooses which of them to show where there is room for only a few.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::{FAINT, count, put, some_of};
use crate::report::{CaseStatus, Comparison, Row, group_by};
use crate::suite::CaseId;

/// Up to this many failures are all shown in full. With more, only so many of one cause are.
pub const IN_FULL: usize = 10;
pub const PER_CAUSE: usize = 3;
/// How many causes a summary names.
const LISTED: usize = 30;

/// Results that have one likely cause.
pub struct Cause<'a> {
    pub title: String,
    /// Whether they newly fail since a baseline.
    is_new: bool,
    pub rows: Vec<Row<'a>>,
}

/// The commonest cause first. Those of hidden cases, which show nothing, and the known failures come last. What newly
/// fails since a baseline is set apart, and comes before all else.
pub fn by_cause<'a>(
    rows: impl IntoIterator<Item = Row<'a>>,
    comparison: Option<&Comparison>,
) -> Vec<Cause<'a>> {
    let changes = comparison.iter().flat_map(|it| &it.newly_failing);
    let new: HashSet<_> = changes.filter_map(|it| it.case.as_ref().zip(it.candidate)).collect();
    let is_new = |row: &Row<'_>| new.contains(&(&row.case.id, row.column));
    let title = |row: &Row<'_>| if is_new(row) { format!("new in {}", row.cause()) } else { row.cause() };
    let cause = |(title, rows): (_, Vec<_>)| Cause { title, is_new: is_new(&rows[0]), rows };
    let mut causes = Vec::from_iter(group_by(rows, title).into_iter().map(cause));
    causes.sort_by_key(|Cause { rows, is_new, .. }| {
        let result = rows[0].result;
        (!is_new, result.status == CaseStatus::KnownFailure, result.detail.is_none(), Reverse(rows.len()))
    });
    causes
}

/// One of the results of a cause.
#[derive(Clone, Copy)]
pub struct Example {
    /// The index of the cause.
    pub cause: usize,
    /// Its index among the cause's results.
    pub rank: usize,
}

/// Every result, in the order in which they are worth showing: each cause has its first before any has a second.
/// Those of hidden cases are all alike, so only their first comes early. A few of each new cause come before all others.
pub fn spread(causes: &[Cause<'_>]) -> Vec<Example> {
    let examples =
        |(cause, it): (usize, &Cause<'_>)| (0..it.rows.len()).map(move |rank| Example { cause, rank });
    let mut examples = Vec::from_iter(causes.iter().enumerate().flat_map(examples));
    examples.sort_by_key(|it| {
        (
            !causes[it.cause].is_new || it.rank >= PER_CAUSE,
            it.rank > 0 && causes[it.cause].rows[0].result.detail.is_none(),
            it.rank,
            it.cause,
        )
    });
    examples
}

/// Two lines for each cause: how many cases have it, and the first of them.
pub fn summary(mut causes: Vec<(&str, Vec<&CaseId>)>) -> String {
    let mut out = String::new();
    causes.sort_by_key(|(_, ids)| Reverse(ids.len()));
    for (title, ids) in causes.iter().take(LISTED) {
        put!(out, "  {:>5}  {title}\n         {FAINT}{}{FAINT:#}", ids.len(), some_of(ids.iter(), 2));
    }
    if let Some(others @ [_, ..]) = causes.get(LISTED..) {
        let cases: usize = others.iter().map(|(_, ids)| ids.len()).sum();
        put!(out, "  {cases:>5}  with {}", count(others.len(), "other cause"));
    }
    out
}
