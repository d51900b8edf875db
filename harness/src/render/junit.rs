//! JUnit XML: a test case for each case and candidate, and one for each problem with a suite.

use std::io::{self, Write};

use askama::Template;

use crate::report::{CaseStatus, Report, Row, SuiteReport};

#[derive(Template)]
#[template(path = "junit.xml")]
struct Document<'a> {
    report: &'a Report,
}

impl Document<'_> {
    /// The attributes that count tests. A known failure is a skipped one.
    fn counts(&self, suites: &[SuiteReport]) -> String {
        let problems: usize = suites.iter().map(|suite| suite.problems().len()).sum();
        let count = |is_counted: fn(&Row<'_>) -> bool| {
            suites.iter().flat_map(SuiteReport::rows).filter(is_counted).count()
        };
        let (tests, failures) = (count(|_| true) + problems, count(|row| row.result.is_failure()) + problems);
        let skipped = count(|row| row.result.status == CaseStatus::KnownFailure);
        format!(r#"tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}""#)
    }

    fn explanation(&self, row: &Row<'_>) -> String {
        super::plain(&super::failure(row.case, row.result))
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    Document { report }.write_into(out)
}
