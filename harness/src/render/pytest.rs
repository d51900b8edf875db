//! Adds to a report the text of each failure, so that the pytest plugin has nothing to lay out.

use super::{failure, field, message, plain};
use crate::report::{CaseStatus, Report, Row};
use crate::util::Error;

/// Fills in each `message`. A known failure has one too, which `pytest --runxfail` shows.
pub fn add_messages(report: &mut Report) {
    for suite in &mut report.suites {
        let problems = Vec::from_iter(suite.problems().iter().map(|(_, text)| message(text)));
        suite.message = (!problems.is_empty()).then(|| problems.join("\n"));
        let mut texts = Vec::from_iter(suite.rows().map(text)).into_iter();
        for case in &mut suite.cases {
            let mismatch = Error::check_lock(&suite.name, case.lock_problems.clone()).err();
            case.message = mismatch.map(|error| message(&error.to_string()));
            case.results.iter_mut().zip(&mut texts).for_each(|(result, text)| result.message = text);
        }
    }
}

fn text(row: Row<'_>) -> Option<String> {
    (row.result.status != CaseStatus::Passed).then(|| {
        let whose = (row.suite.candidates.len() > 1).then(|| field("judging", &row.candidate.name));
        plain(&(whose.unwrap_or_default() + &failure(row.case, row.result))).trim_end().to_owned()
    })
}
