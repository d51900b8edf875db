//! The page of `fuzz`.

use std::io::{self, Write};

use askama::Template;

use super::entry::{self, Body, Budget, Entry, Group};
use super::filter::{Tags, filtered, tag};
use super::names::Table;
use super::source::Source;
use super::{Header, Tone, plot};
use crate::judge::Who;
use crate::render::{fuzz, plain};
use crate::report::{Extent, FailingCase, FindingReport, FuzzReport};

#[derive(Template)]
#[template(path = "fuzz.html")]
struct Page<'a> {
    header: Header,
    tags: Tags,
    report: &'a FuzzReport,
    table: Table<'a>,
    groups: Vec<Group>,
    source: Source<'a>,
    port_source: Source<'a>,
}

pub fn write(report: &FuzzReport, out: &mut dyn Write) -> io::Result<()> {
    let (mut tags, mut budget, mut groups) = (Tags::default(), Budget::default(), Vec::new());
    let findings =
        Vec::from_iter((1..).zip(&report.findings).map(|(number, it)| finding(number, it, &mut budget)));
    let cases = Vec::from_iter(report.failing_cases.iter().map(|it| failing_case(it, &mut budget)));
    for (title, kind, mut entries) in [("Cases that fail", "case", cases), ("Findings", "finding", findings)]
    {
        for (index, entry) in entries.iter_mut().enumerate() {
            let name =
                report.findings.get(index).filter(|_| kind == "finding").and_then(|it| it.name.as_ref());
            entry.tags = tags.of([tag("is", kind)].into_iter().chain(name.map(|name| tag("name", name))));
        }
        let (title, address) = (title.to_owned(), filtered([tag("is", kind)]));
        groups.extend((!entries.is_empty()).then_some(Group { title, tone: Tone::Bad, address, entries }));
    }
    let header = Header {
        subject: format!("fuzz {} against {}, seed {}", report.suite, report.candidate, report.seed),
        status: report.status(),
        totals: fuzz::totals(report),
        is_partial: false,
        remarks: plain(&fuzz::remarks(report, Extent::Whole)),
        problems: report.problems.clone(),
        placeholder: "Filter the findings",
    };
    let source = Source::new(report.coverage.as_ref(), "the search", &[]);
    let port_source = Source::of_port(report.port_coverage.branches.as_ref());
    let linked = report.findings.iter().filter_map(|finding| finding.name.as_deref()).collect();
    let table = Table { rows: &report.names, linked, coverage: report.coverage.as_ref() };
    Page { header, tags, report, table, groups, source, port_source }.write_into(out)
}

fn finding(number: usize, finding: &FindingReport, budget: &mut Budget) -> Entry {
    let (name, wrong) =
        (format!("finding-{number}"), if finding.oracle_faults { Who::Oracle } else { Who::Candidate });
    let mut body = Body {
        command: (!finding.replay.is_empty()).then_some(("replay", &finding.replay)),
        ..Body::of(Some(&finding.detail), [wrong])
    };
    fuzz::notes(finding).into_iter().for_each(|note| body.fact("note", note));
    let (title, remark) =
        (format!("{number}. {}", finding.detail.symptom), format!("at input {}", finding.found_at));
    Entry { body: budget.render(&name, &body), name, title, remark, ..Entry::default() }
}

fn failing_case(case: &FailingCase, budget: &mut Budget) -> Entry {
    let name = case.id.to_string();
    let body = budget.render(&name, &Body::of(case.detail.as_ref(), [Who::Candidate]));
    let remark = case.detail.as_ref().map(|it| it.symptom.clone()).unwrap_or_default();
    Entry { title: name.clone(), name, remark, body, ..Entry::default() }
}
