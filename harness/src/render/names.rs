//! The table of names that `fuzz` and `compare` start with, and the lines that say what it leaves open.

use tribunal_bridge::value::is_literal_type;

use super::table::lay_out;
use super::{BAD, GOOD, WARNING, checklist, cost, count, put, some_of, thousands};
use crate::report::{Branches, Extent, NameReport, NameStatus, Omissions, PortCoverage, Shortage};

const COLUMNS: [&str; 7] = ["name", "result", "inputs", "valid", "branches", "port's", "speed"];
/// The columns from this one on are left out if they are empty.
const OPTIONAL: usize = 5;
/// How many names a line lists, unless all are asked for.
pub const NAMES: usize = 10;

/// A name's text for each of the [`COLUMNS`].
pub fn cells(name: &NameReport) -> [String; COLUMNS.len()] {
    let (inputs, valid) = match (name.inputs, 100 * name.valid / name.inputs.max(1)) {
        (0, _) => Default::default(),
        (inputs, 0) if name.valid > 0 => (thousands(inputs), "<1%".to_owned()),
        (inputs, percent) => (thousands(inputs), format!("{percent}%")),
    };
    let [oracles, ports] = [name.branches, name.port_branches].map(|branches| {
        branches.map(|Branches { reached, total }| format!("{reached}/{total}")).unwrap_or_default()
    });
    let speed = name.cost.as_ref().map(cost::speed).unwrap_or_default();
    [name.name.clone(), name.status.describe().to_owned(), inputs, valid, oracles, ports, speed]
}

/// Whether a table of these names has the column of this index.
pub fn has_column(names: &[NameReport], column: usize) -> bool {
    column < OPTIONAL || names.iter().any(|name| !cells(name)[column].is_empty())
}

pub fn style(name: &NameReport) -> anstyle::Style {
    match name.status {
        NameStatus::Same => GOOD,
        status if status.is_finding() => BAD,
        _ => WARNING,
    }
}

/// It is empty if there are no names.
pub fn table(names: &[NameReport]) -> String {
    let shown = Vec::from_iter((0..COLUMNS.len()).filter(|column| has_column(names, *column)));
    let row = |name: &NameReport| {
        let (mut cells, style) = (cells(name), style(name));
        cells[1] = format!("{style}{}{style:#}", cells[1]);
        Vec::from_iter(shown.iter().map(|column| cells[*column].clone()))
    };
    let heads = Vec::from_iter(shown.iter().map(|column| COLUMNS[*column]));
    if names.is_empty() { String::new() } else { lay_out(&heads, 2..shown.len(), names.iter().map(row)) }
}

/// Why the search had only the oracle's branches to go by, if it should have had the port's too.
pub fn port_probes(coverage: &PortCoverage) -> String {
    let why = coverage.problem.iter().map(|why| why.trim_end().replace('\n', "\n  "));
    why.map(|why| format!("{WARNING}searched without the port's branches:{WARNING:#} {why}\n")).collect()
}

pub fn list<T: ToString>(names: &[T], extent: Extent) -> String {
    some_of(names.iter().map(T::to_string), extent.limit(NAMES))
}

/// Why each name that has no finding is not the same, apart from its doubts. `example` tells how to give a valid call.
pub fn open(names: &[NameReport], example: &str, extent: Extent) -> String {
    let mut out = String::new();
    // The oracle has accepted calls that do not count, so neither an example nor more time would help.
    let is_unsteady = |row: &&NameReport| {
        row.doubts.chance.is_some() || (row.doubts.unsteady_effects.is_some() && row.valid == 0)
    };
    let names = Vec::from_iter(names.iter().filter(|row| !is_unsteady(row)));
    for row in names.iter().filter(|row| !row.status.is_finding()) {
        let name = &row.name;
        if let Some(calls) = row.too_slow.map(|calls| count(calls as usize, "call")) {
            put!(
                out,
                "{name}: the oracle was too slow on {calls}, which left time for few others; give more --time"
            );
        }
        if row.inputs == 0 && is_literal_type(name) {
            put!(
                out,
                "{name}: in a whole module this word is the standard type; make MODULE:{name} alone the oracle"
            );
        } else if row.shortage == Some(Shortage::ValidInputs) {
            let valid = if row.valid == 0 { "none".to_owned() } else { format!("only {}", row.valid) };
            put!(
                out,
                "{name}: the oracle accepted {valid} of {}; {example}",
                count(row.inputs as usize, "input")
            );
        }
        // With too few inputs, all is open.
        if row.valid > 0 && !matches!(row.shortage, Some(Shortage::Time | Shortage::Runs)) {
            out += &checklist::open_items(name, &row.open, example, extent);
        } else if row.shortage.is_none() {
            // It could not be called at all, and its first item says why.
            out += &checklist::open_items(name, &row.open[..row.open.len().min(1)], example, extent);
        }
    }
    let short_of = |shortage, status: fn(NameStatus) -> bool| {
        let rows = names.iter().filter(|row| row.shortage == Some(shortage) && status(row.status));
        Some(list(&Vec::from_iter(rows.map(|row| &row.name)), extent)).filter(|names| !names.is_empty())
    };
    if let Some(names) = short_of(Shortage::Time, |status| status == NameStatus::NotTried) {
        put!(out, "the time ran out before {names} had a turn; give more --time");
    }
    if let Some(names) = short_of(Shortage::Time, |status| status == NameStatus::PartlyCompared) {
        put!(out, "too few inputs were tried to call {names} the same; give more --time");
    }
    if let Some(names) = short_of(Shortage::Runs, |status| !status.is_finding()) {
        put!(out, "too few inputs were tried to call {names} the same; give more --runs");
    }
    if let Some(names) = short_of(Shortage::Cases, |status| !status.is_finding()) {
        put!(out, "no case uses {names}, and with side effects allowed no other name is called; {example}");
    }
    out
}

/// A line for each sort of name that has no row.
pub fn omissions(omissions: &Omissions, extent: Extent) -> String {
    let lines = [
        (
            "not compared, as the port lacks them and the oracle has no __all__: the constants",
            &omissions.lacking,
        ),
        ("not compared, as they change from run to run:", &omissions.unsteady),
        ("skipped: all but", &omissions.only),
        ("skipped:", &omissions.skipped),
    ];
    let lines = lines.into_iter().filter(|(_, names)| !names.is_empty());
    lines.map(|(words, names)| format!("{words} {}\n", list(names, extent))).collect()
}
