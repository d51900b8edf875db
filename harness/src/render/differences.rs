//! How two outputs differ, for a terminal: their lines, and their paths.

use anstyle::{AnsiColor, Style};

use super::{BAD, FAINT, count, field};
use crate::judge::Who;
use crate::report::{Detail, LineDiff, Marked, MismatchReport, OutputDiff};

/// Either side of a diff may be the wrong one, so neither is green.
const EXPECTED: Style = AnsiColor::Cyan.on_default();
const ACTUAL: Style = AnsiColor::Red.on_default();

/// The text, with the parts that differ in `style`.
pub fn marked(text: &Marked, style: Style) -> String {
    let piece = |(piece, differs): (&str, bool)| {
        if differs && !piece.is_empty() { format!("{style}{piece}{style:#}") } else { piece.to_owned() }
    };
    text.pieces().map(piece).collect()
}

/// "frozen", or "frozen and oracle".
pub fn names(sides: &[Who]) -> String {
    Vec::from_iter(sides.iter().map(Who::to_string)).join(" and ")
}

/// The line diff of two outputs, if they have one.
pub fn lines(detail: &Detail, diff: &OutputDiff) -> String {
    let Some(lines) = &diff.lines else { return String::new() };
    let legend = |sign: char, style: Style, sides: &[Who]| {
        let side = detail.sides.iter().find(|side| sides.contains(&side.who));
        let length = side.and_then(|side| side.output.as_ref()).map_or(0, |output| output.length);
        format!("{style}{sign} {}{style:#} {FAINT}({}){FAINT:#}", names(sides), count(length, "byte"))
    };
    let (expected, actual) = (legend('-', EXPECTED, &diff.expected), legend('+', ACTUAL, &diff.actual));
    field("lines", format_args!("{expected}  {actual}")) + &line_diff(lines)
}

/// Each line starts with its numbers, and so never with the user's text.
fn line_diff(diff: &LineDiff) -> String {
    let last = diff.lines.iter().filter_map(|line| line.expected.max(line.actual)).max();
    let width = last.unwrap_or_default().to_string().len();
    let number =
        |number: Option<usize>| format!("{:>width$}", number.map(|it| it.to_string()).unwrap_or_default());
    let mut out = String::new();
    for (line, follows_gap) in diff.with_gaps() {
        if follows_gap {
            out += &field("", format_args!("{FAINT}{:>width$}{FAINT:#}", "…"));
        }
        let (sign, style) = match (line.expected, line.actual) {
            (_, None) => ('-', EXPECTED),
            (None, _) => ('+', ACTUAL),
            _ => ('|', FAINT),
        };
        let (expected, actual) = (number(line.expected), number(line.actual));
        let text = marked(&line.text, style.bold());
        let remark =
            if line.lacks_newline { format!("  {FAINT}(no final newline){FAINT:#}") } else { String::new() };
        let row = format!("{FAINT}{expected} {actual}{FAINT:#} {style}{sign}{style:#} {text}{remark}");
        out += &field("", row.trim_end());
    }
    if diff.more > 0 {
        out += &field("", format_args!("{FAINT}and {} more that differ{FAINT:#}", count(diff.more, "line")));
    }
    out
}

/// The line for the one difference that a failure is about.
pub fn at_issue(mismatch: &MismatchReport) -> String {
    let (expected, actual) = (marked(&mismatch.expected, BAD), marked(&mismatch.actual, BAD));
    field("at issue", format_args!("{}: {actual} in place of {expected}", mismatch.place()))
}

/// A line for each place at which two outputs differ.
pub fn mismatches(detail: &Detail, diff: &OutputDiff) -> String {
    let whose =
        if detail.diffs.len() > 1 { format!("for the {}, ", names(&diff.actual)) } else { String::new() };
    let line = |mismatch| place(mismatch, [&diff.expected, &diff.actual], &whose);
    let more = diff.has_more.then(|| field("", format_args!("{FAINT}and in more places{FAINT:#}")));
    diff.mismatches.iter().map(line).chain(more).collect()
}

/// The same for one difference in what the oracle and the candidate do besides returning.
pub fn effect(mismatch: &MismatchReport) -> String {
    place(mismatch, [&[Who::Oracle], &[Who::Candidate]], "")
}

fn place(mismatch: &MismatchReport, sides: [&[Who]; 2], whose: &str) -> String {
    match &mismatch.lines {
        Some(lines) => {
            let [expected, actual] = sides.map(names);
            let legend = format!("{EXPECTED}- {expected}{EXPECTED:#}  {ACTUAL}+ {actual}{ACTUAL:#}");
            field("differs", format_args!("{}, by line: {legend}", mismatch.place())) + &line_diff(lines)
        }
        None => {
            let (expected, actual) = (marked(&mismatch.expected, BAD), marked(&mismatch.actual, BAD));
            field("differs", format_args!("{whose}{}: {actual} in place of {expected}", mismatch.place()))
        }
    }
}
