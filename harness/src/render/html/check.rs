//! The page of `check` and `report`.

use std::collections::HashMap;
use std::io::{self, Write};

use askama::Template;

use super::entry::{self, Body, Budget, Entry, Group};
use super::filter::{Tags, filtered, showing, tag};
use super::suite::{self, SuiteView, tone_of};
use super::{Header, Tone};
use crate::render::causes::{Cause, by_cause, spread};
use crate::render::{count, failure_facts};
use crate::report::{CaseStatus, Change, Comparison, Report, Row, ellipsis};
use crate::suite::CaseId;

/// How many entries of a baseline's list are links. The list's heading leads to all of them.
const LINKED_CHANGES: usize = 200;

/// How many bytes of its input a folded failure shows.
const PREVIEW: usize = 60;

#[derive(Template)]
#[template(path = "check.html")]
struct Page<'a> {
    header: Header,
    tags: Tags,
    comparison: Option<&'a Comparison>,
    suites: Vec<SuiteView<'a>>,
    groups: Vec<Group>,
}

pub fn write(report: &Report, comparison: Option<&Comparison>, out: &mut dyn Write) -> io::Result<()> {
    let (mut tags, mut changes) = (Tags::default(), HashMap::<_, Vec<_>>::new());
    for (title, list) in comparison.iter().flat_map(|it| it.sections()) {
        list.iter()
            .flat_map(|it| &it.case)
            .for_each(|id| changes.entry(id).or_default().push(change_tag(title)));
    }
    let is_one_of_several = report.suites.len() > 1;
    let suites =
        report.suites.iter().map(|suite| SuiteView::new(suite, is_one_of_several, &changes, &mut tags));
    let suites = Vec::from_iter(suites);
    let causes = by_cause(report.rows().filter(|row| row.result.status != CaseStatus::Passed), comparison);
    let groups = groups(&causes, &suites, &changes, &mut tags);
    let shard = report.shard.map(|shard| format!(", shard {shard}")).unwrap_or_default();
    let names = Vec::from_iter(report.suites.iter().map(|suite| suite.name.as_str()));
    let header = Header {
        subject: format!("check {}{shard}", names.join(", ")),
        status: report.status(),
        totals: report.totals(),
        is_partial: suites.iter().any(|it| it.partial_run.is_some()),
        remarks: String::new(),
        problems: Vec::new(),
        placeholder: "Filter by text, requirement or control",
    };
    Page { header, tags, comparison, suites, groups }.write_into(out)
}

fn change_tag(title: &str) -> String {
    tag("baseline", title.to_lowercase().replace(' ', "-"))
}

fn groups(
    causes: &[Cause<'_>],
    suites: &[SuiteView<'_>],
    changes: &HashMap<&CaseId, Vec<String>>,
    tags: &mut Tags,
) -> Vec<Group> {
    let group = |(number, cause): (usize, &Cause<'_>)| Group {
        title: cause.title.clone(),
        tone: tone_of(cause.rows[0].result),
        address: filtered([tag("cause", number)]),
        entries: Vec::with_capacity(cause.rows.len()),
    };
    let (mut groups, mut budget) = (Vec::from_iter((1..).zip(causes).map(group)), Budget::default());
    let cases: HashMap<_, _> =
        suites.iter().flat_map(|it| &it.cases).map(|it| &it.case.id).zip(0..).collect();
    // If the page runs out of room, that costs each cause its last failures, and no cause its first.
    for example in spread(causes) {
        let row = &causes[example.cause].rows[example.rank];
        let own = suite::result_tags(row).into_iter().chain([tag("cause", example.cause + 1)]);
        groups[example.cause].entries.push(Entry {
            name: row.name(),
            title: row.case.id.to_string(),
            remark: remark(row),
            tags: tags.of(suite::case_tags(row.suite, row.case, changes).into_iter().chain(own)),
            case: cases.get(&row.case.id).copied(),
            body: budget.render(&row.name(), &body(row)),
        });
    }
    groups
}

/// What a folded failure shows beside its id: its requirements, and the start of its input.
fn remark(row: &Row<'_>) -> String {
    let input = row.result.detail.as_ref().map_or("", |detail| &detail.input);
    let start = &input[..input.floor_char_boundary(PREVIEW)];
    format!("{} {start}{}", row.case.covers.join(" "), ellipsis(start.len() < input.len()))
}

fn body<'a>(row @ Row { case, result, .. }: &Row<'a>) -> Body<'a> {
    let sides = result.detail.iter().flat_map(|detail| &detail.sides);
    let wrong = sides.map(|side| side.who).filter(|who| result.verdict.blames(*who));
    let mut body = Body::of(result.detail.as_deref(), wrong);
    body.fact("verdict", result.headline());
    failure_facts(case, result).into_iter().for_each(|(label, text)| body.fact(label, text));
    let twins =
        row.suite.rows_of(case).filter(|it| it.column != row.column && it.result.has_output_of(result));
    twins.for_each(|it| body.fact("same as", &it.candidate.name));
    Body { command: result.rerun.as_deref().map(|command| ("rerun", command)), ..body }
}

fn address_of_list(title: &str) -> String {
    filtered([change_tag(title)])
}

fn has_case(changes: &[Change]) -> bool {
    changes.iter().any(|change| change.case.is_some())
}

impl Page<'_> {
    fn has_several_candidates(&self) -> bool {
        self.suites.iter().any(|it| it.suite.candidates.len() > 1)
    }

    /// The failure that a change is about, or else its case.
    fn address_of(&self, change: &Change) -> Option<String> {
        let id = change.case.as_ref()?;
        let (suite, case) = self.suites.iter().find_map(|it| Some((it.suite, it.find(id)?)))?;
        let is_meant = |row: &Row<'_>| change.candidate.is_none_or(|column| column == row.column);
        let failure =
            suite.rows_of(case).filter(is_meant).find(|row| row.result.status != CaseStatus::Passed);
        Some(showing(&failure.map_or_else(|| suite::case_name(case), |row| row.name())))
    }
}
