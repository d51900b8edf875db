//! The page of `compare`.

use std::io::{self, Write};

use askama::Template;

use super::entry::{self, Body, Budget, Entry, Group};
use super::filter::{Tags, tag};
use super::names::{Table, address};
use super::source::Source;
use super::{Header, Tone};
use crate::judge::Who;
use crate::render::{compare, fuzz, plain};
use crate::report::{CompareReport, Difference, Extent, NameReport};

#[derive(Template)]
#[template(path = "compare.html")]
struct Page<'a> {
    header: Header,
    tags: Tags,
    table: Table<'a>,
    groups: Vec<Group>,
    source: Source<'a>,
    port_source: Source<'a>,
}

pub fn write(report: &CompareReport, out: &mut dyn Write) -> io::Result<()> {
    let (mut tags, mut budget) = (Tags::default(), Budget::default());
    let group = |it: &NameReport| {
        let tags = tags.of([tag("name", &it.name)]);
        let entry = |(number, difference): (usize, &Difference)| {
            let (name, tags) = (format!("{}-{number}", it.name), tags.clone());
            let (title, remark) = (difference.call.clone(), difference.detail.symptom.clone());
            Entry { body: budget.render(&name, &body(difference)), name, title, remark, tags, case: None }
        };
        let entries = (1..).zip(&it.differences).map(entry).collect();
        Group { title: it.name.clone(), tone: Tone::Bad, address: address(&it.name), entries }
    };
    let differing = || report.names.iter().filter(|it| !it.differences.is_empty());
    let groups = differing().map(group).collect();
    let linked = differing().map(|name| name.name.as_str()).collect();
    let table = Table { rows: &report.names, linked, coverage: report.coverage.as_ref() };
    let header = Header {
        subject: format!("compare {} with {}, seed {}", report.oracle, report.candidate, report.seed),
        status: report.status(),
        totals: compare::totals(report),
        is_partial: false,
        remarks: plain(&compare::remarks(report, Extent::Whole)),
        problems: report.problems.clone(),
        placeholder: "Filter the differences",
    };
    let source = Source::new(report.coverage.as_ref(), "the search", &[]);
    let port_source = Source::of_port(report.port_coverage.branches.as_ref());
    Page { header, tags, table, groups, source, port_source }.write_into(out)
}

fn body(difference: &Difference) -> Body<'_> {
    let mut body = Body {
        to_accept: compare::to_accept(difference),
        command: Some(("call", &difference.call)),
        ..Body::of(Some(&difference.detail), [Who::Candidate])
    };
    if !difference.also_in.is_empty() {
        body.fact("also in", difference.also_in.join(", "));
    }
    if !difference.is_repeatable {
        body.fact("note", fuzz::NOT_REPEATABLE);
    }
    body
}
