//! The table of names that `fuzz` and `compare` start with, and the lines that say what it leaves open.

use tribunal_bridge::value::is_literal_type;
use unicode_width::UnicodeWidthStr;

use super::{BAD, GOOD, WARNING, checklist, count, put, some_of, thousands};
use crate::report::{Extent, NameReport, NameStatus, Omissions, Shortage};

pub const COLUMNS: [&str; 5] = ["name", "result", "inputs", "valid", "branches"];
/// How many names a line lists, unless all are asked for.
pub const NAMES: usize = 10;

/// A name's text for each of the [`COLUMNS`].
pub fn cells(name: &NameReport) -> [String; 5] {
    let (inputs, valid) = match (name.inputs, 100 * name.valid / name.inputs.max(1)) {
        (0, _) => Default::default(),
        (inputs, 0) if name.valid > 0 => (thousands(inputs), "<1%".to_owned()),
        (inputs, percent) => (thousands(inputs), format!("{percent}%")),
    };
    let branches = name.branches.map(|branches| format!("{}/{}", branches.reached, branches.total));
    [name.name.clone(), name.status.describe().to_owned(), inputs, valid, branches.unwrap_or_default()]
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
    let head = (!names.is_empty()).then(|| (COLUMNS.map(str::to_owned), anstyle::Style::new()));
    let rows = Vec::from_iter(head.into_iter().chain(names.iter().map(|name| (cells(name), style(name)))));
    let widths: [usize; 5] =
        std::array::from_fn(|column| rows.iter().map(|(row, _)| row[column].width()).max().unwrap_or(0));
    let mut out = String::new();
    for (row, style) in &rows {
        let gap = |column: usize| " ".repeat(widths[column] - row[column].width());
        let numbers =
            String::from_iter((2..row.len()).map(|column| format!("  {}{}", gap(column), row[column])));
        put!(out, "{}{}  {style}{}{style:#}{}", row[0], gap(0), row[1], (gap(1) + &numbers).trim_end());
    }
    out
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
