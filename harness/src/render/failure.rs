//! One failure, as a block that can be understood from a CI log alone.

use unicode_width::UnicodeWidthStr;

use super::differences::{self, marked};
use super::{BAD, FAINT, STRONG, count, put};
use crate::report::{AtFault, CaseReport, CaseResult, CaseStatus, Detail, INPUT, Side};
use crate::util::escape;

const LABEL_WIDTH: usize = 10;

/// One labelled line, with its line break.
pub fn field(label: &str, text: impl std::fmt::Display) -> String {
    format!("  {FAINT}{label:LABEL_WIDTH$}{FAINT:#} {text}\n")
}

/// The verdict, and what may be said of the case whether or not it is hidden.
pub fn heading(case: &CaseReport, verdict: &str) -> String {
    block(verdict, case_facts(case))
}

fn block(verdict: &str, facts: Vec<(&str, String)>) -> String {
    let facts = String::from_iter(facts.into_iter().map(|(label, text)| field(label, text)));
    field("verdict", format_args!("{STRONG}{verdict}{STRONG:#}")) + &facts
}

fn case_facts(case: &CaseReport) -> Vec<(&'static str, String)> {
    let covers = (!case.covers.is_empty()).then(|| ("covers", case.covers.join(", ")));
    let location = match &case.location {
        Some(location) => format!("{}:{}", location.file, location.line),
        None => "hidden; --reveal or TRIBUNAL_REVEAL=1 shows it".to_owned(),
    };
    covers.into_iter().chain([("case", location)]).collect()
}

/// The labelled lines between a failure's verdict and its details.
pub fn failure_facts(case: &CaseReport, result: &CaseResult) -> Vec<(&'static str, String)> {
    let mut facts = case_facts(case);
    if let Some(AtFault { name, step: Some(step), .. }) = &result.at_fault {
        facts.push(("at fault", format!("{name}, in step {step}")));
    }
    if result.order_dependent {
        let text = "alone in a fresh process it ends otherwise, so earlier cases or chance play a part";
        facts.push(("order", text.to_owned()));
    }
    if let Some(reason) = &result.known_reason {
        let remark =
            if result.status == CaseStatus::Failed { " (which does not excuse this failure)" } else { "" };
        facts.push(("listed as", format!("{reason}{remark}")));
    }
    facts
}

/// All but the line with the case's id.
pub fn failure(case: &CaseReport, result: &CaseResult) -> String {
    let mut out = block(&result.headline(), failure_facts(case, result));
    out.extend(result.detail.as_deref().map(detail));
    out.extend(result.rerun.as_ref().map(|command| field("rerun", command)));
    out
}

/// The settings with which a suite would accept the difference, if there are any.
pub fn to_accept(detail: &Detail) -> Option<String> {
    let settings = Some(detail.accepted_by.join(" and ")).filter(|it| !it.is_empty());
    settings.map(|it| format!("under [compare] in suite.toml, set {it}"))
}

/// The request, the outcomes aligned at their first difference, and the logs.
pub fn detail(detail: &Detail) -> String {
    let mut out = String::new();
    out.extend(detail.name.as_ref().map(|name| field("name", name)));
    out.extend(detail.note.as_ref().map(|note| field("note", note)));
    out += &input(detail);
    if !detail.options.is_empty() {
        out += &field("options", detail.options.join(" "));
    }
    out += &outcomes(detail, Sizes::Shown, to_accept(detail));
    let labels = std::iter::once("in a rule").chain(std::iter::repeat(""));
    out + &String::from_iter(labels.zip(&detail.rule).map(|(label, line)| field(label, line)))
}

/// On one line, unless it is long, has several, and was asked for in full.
fn input(detail: &Detail) -> String {
    let (text, size) = (&detail.input, size(detail.input_length, ""));
    let is_long_and_whole = detail.input_length > INPUT.0 + INPUT.1 && detail.whole_input.is_none();
    let pieces = Vec::from_iter(escape::split(text).map(|(piece, _)| piece).filter(|_| is_long_and_whole));
    let lines = Vec::from_iter(pieces.split_inclusive(|piece| *piece == "\\n").map(<[_]>::concat));
    if lines.len() < 2 {
        return field("input", format_args!("{text}{size}"));
    }
    let width = lines.len().to_string().len();
    let line = |(number, line)| field("", format_args!("{FAINT}{number:>width$} |{FAINT:#} {line}"));
    field("input", size.trim_start()) + &String::from_iter((1..).zip(&lines).map(line))
}

/// Whether the length of each output is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Sizes {
    Shown,
    LeftOut,
}

/// All of that but the request. `to_accept` says how the difference could be accepted.
pub fn outcomes(detail: &Detail, sizes: Sizes, to_accept: Option<String>) -> String {
    let imports = (!detail.imports.is_empty()).then(|| field("imports", detail.imports.join("; ")));
    let mut out =
        String::from_iter(imports.into_iter().chain(detail.at_issue.as_ref().map(differences::at_issue)));
    if let Some(offset) = detail.offset {
        let path = detail.path.as_ref().map(|path| format!(", in {path}")).unwrap_or_default();
        out += &field("differs", format_args!("at byte {offset}{path}"));
    } else {
        out.extend(detail.diffs.iter().map(|diff| differences::mismatches(detail, diff)));
    }
    out.extend(detail.effects.iter().map(differences::effect));
    if detail.is_normalized {
        out += &field("shown", "as `normalize` leaves them");
    }
    if let Some(steps) = detail.steps_shown {
        out +=
            &field("shown", format_args!("up to step {steps}, as the candidate gives no answer to the next"));
    }
    let sides = Vec::from_iter(detail.sides.iter().filter(|side| !detail.shows_by_line(side.who)));
    // The caret stands under the last output.
    let pointed_at = detail.offset.and(sides.iter().rposition(|side| side.output.is_some()));
    for (index, side) in sides.iter().enumerate() {
        out += &match detail.repeated_by(side) {
            Some(twin) => field(&side.who.to_string(), format_args!("{FAINT}the same as {twin}{FAINT:#}")),
            None => outcome(side, detail.offset, sizes),
        };
        if let Some(excerpt) = side.output.as_ref().filter(|_| Some(index) == pointed_at) {
            out += &field("", format_args!("{}{BAD}^{BAD:#}", " ".repeat(excerpt.before.width())));
        }
    }
    for diff in &detail.diffs {
        out += &differences::lines(detail, diff);
        if detail.offset.is_some() {
            out += &differences::mismatches(detail, diff);
        }
        out.extend(diff.code_points.iter().map(|pair| field("unicode", pair)));
    }
    out.extend(to_accept.map(|it| field("to accept", it)));
    for side in detail.sides.iter().filter(|side| !side.log.is_empty()) {
        out += &field("stderr", format_args!("of the {}:", side.who));
        quote(&mut out, &side.log);
    }
    out
}

fn outcome(side: &Side, offset: Option<usize>, sizes: Sizes) -> String {
    if let Some(it) = &side.output {
        let size = size(it.length, if Some(it.length) == offset { ", ends here" } else { "" });
        let size = if sizes == Sizes::Shown { &size } else { "" };
        return field(&side.who.to_string(), format_args!("{}{size}", marked(&it.marked(), BAD)));
    }
    let kind = format!("{STRONG}<{}>{STRONG:#}", side.outcome);
    if !side.message.contains('\n') {
        return field(&side.who.to_string(), format!("{kind} {}", side.message).trim_end());
    }
    let mut out = field(&side.who.to_string(), kind);
    quote(&mut out, &side.message);
    out
}

fn size(length: usize, remark: &str) -> String {
    format!("  {FAINT}({}{remark}){FAINT:#}", count(length, "byte"))
}

fn quote(out: &mut String, text: &str) {
    for line in text.lines() {
        put!(out, "  {:LABEL_WIDTH$} {FAINT}|{FAINT:#} {line}", "");
    }
}
