//! The page of `mutate`.

use std::io::{self, Write};

use askama::Template;

use super::entry::{self, Body, Budget, Entry, Group};
use super::filter::{Tags, filtered, showing, tag};
use super::source::{Note, Source, line_name};
use super::{Header, Tone, plot};
use crate::judge::Who;
use crate::render::mutation::{self, is_finding};
use crate::render::plain;
use crate::report::{Extent, Fate, MutantReport, MutationReport, Score};
use crate::suite::equivalents::FILE as EQUIVALENTS;

/// How many characters of the changed line an entry's title has.
const TITLE: usize = 100;

#[derive(Template)]
#[template(path = "mutation.html")]
struct Page<'a> {
    header: Header,
    tags: Tags,
    report: &'a MutationReport,
    /// Each with the address of its entries, if it has any.
    functions: Vec<(String, Option<String>, Score)>,
    groups: Vec<Group>,
    source: Source<'a>,
}

pub fn write(report: &MutationReport, out: &mut dyn Write) -> io::Result<()> {
    let (mut tags, mut budget) = (Tags::default(), Budget::default());
    let mut source = Source::new(report.coverage.as_ref(), "the cases", &report.sources);
    let (mut functions, mut groups, mut numbers) = (Vec::new(), Vec::new(), 1..);
    for (title, mut mutants, score) in mutation::functions(report) {
        // A mutant that a case kills needs no one's attention. The JSON report has those too.
        mutants.retain(|it| it.fate != Fate::Killed || it.is_wrongly_listed());
        mutants.sort_by_key(|it| (!is_finding(it), it.witness.is_none()));
        let (own, mut entries) = (tag("in", &title), Vec::new());
        for (number, mutant) in numbers.by_ref().take(mutants.len()).zip(&mutants) {
            let (name, fate) = (format!("mutant-{number}"), mutation::fate(mutant).0.to_lowercase());
            let remark = format!("{fate}: {}", mutant.kind);
            if is_finding(mutant) {
                let (text, address) = (remark.clone(), Some(showing(&name)));
                source.add(&mutant.file, mutant.line, Note { text, tone: Tone::Bad, address });
            }
            entries.push(Entry {
                title: format!("{}: {}", mutant.line, mutation::changed_line(mutant, TITLE).trim()),
                tags: tags.of([own.clone(), tag("is", fate.replace(' ', "-"))]),
                body: budget.render(&name, &body(mutant)),
                name,
                remark,
                case: None,
            });
        }
        let address = filtered([own]);
        functions.push((title.clone(), (!entries.is_empty()).then(|| address.clone()), score));
        if let Some(first) = mutants.first() {
            groups.push(Group { title, tone: Tone::of_style(mutation::fate(first).1), address, entries });
        }
    }
    let header = Header {
        subject: format!("mutate {}", report.suite),
        status: report.status(),
        totals: mutation::totals(report),
        is_partial: report.mutants.len() < report.total,
        remarks: plain(&mutation::remarks(report, Extent::Whole)),
        problems: report.problems.clone(),
        placeholder: "Filter the mutants",
    };
    Page { header, tags, report, functions, groups, source }.write_into(out)
}

fn address_of_survivors() -> String {
    filtered([tag("is", "survived")])
}

fn body(mutant: &MutantReport) -> Body<'_> {
    let mut body = Body {
        edit: Some([&mutant.before, &mutant.after]),
        ..Body::of(mutant.witness.as_ref(), [Who::Mutant])
    };
    let line = line_name(&mutant.file, mutant.line);
    body.facts.push(("source", line.clone(), Some(showing(&line))));
    mutant.listed_as.iter().for_each(|listing| body.fact("listed as", listing));
    mutant.caught_by.iter().for_each(|id| body.fact("caught by", id));
    if mutant.is_survivor() && mutant.witness.is_none() {
        body.fact("advice", format!("{} the entry below in {EQUIVALENTS}", mutation::advice(mutant)));
        body.command = Some(("entry", &mutant.entry));
    }
    // Accepting the difference would only hide the mutant.
    Body { to_accept: None, ..body }
}
