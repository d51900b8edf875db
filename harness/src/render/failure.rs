//! One failure, as a block that can be understood from a CI log alone.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::{BAD, FAINT, STRONG, count};
use crate::report::{CaseReport, CaseResult, CaseStatus, Detail, Side};

const LABEL_WIDTH: usize = 10;

/// One labelled line, with its line break.
pub fn field(label: &str, text: impl std::fmt::Display) -> String {
    format!("  {FAINT}{label:LABEL_WIDTH$}{FAINT:#} {text}\n")
}

/// The verdict, and what may be said of the case whether or not it is hidden.
pub fn heading(case: &CaseReport, verdict: &str) -> String {
    let mut out = field("verdict", format_args!("{STRONG}{verdict}{STRONG:#}"));
    if !case.covers.is_empty() {
        out += &field("covers", case.covers.join(", "));
    }
    out + &match &case.location {
        Some(location) => field("case", format_args!("{}:{}", location.file, location.line)),
        None => field("case", "hidden; --reveal or TRIBUNAL_REVEAL=1 shows it"),
    }
}

/// All but the line with the case's id.
pub fn failure(case: &CaseReport, result: &CaseResult) -> String {
    let mut out = heading(case, &result.headline());
    if result.order_dependent {
        out += &field(
            "order",
            "alone in a fresh process it ends otherwise, so earlier cases or chance play a part",
        );
    }
    if let Some(reason) = &result.known_reason {
        let remark =
            if result.status == CaseStatus::Failed { " (which does not excuse this failure)" } else { "" };
        out += &field("listed as", format_args!("{reason}{remark}"));
    }
    out.extend(result.detail.as_deref().map(detail));
    out.extend(result.rerun.as_ref().map(|command| field("rerun", command)));
    out
}

/// The request, the outcomes aligned at their first difference, and the logs.
pub fn detail(detail: &Detail) -> String {
    let mut out = String::new();
    out.extend(detail.name.as_ref().map(|name| field("name", name)));
    out.extend(detail.note.as_ref().map(|note| field("note", note)));
    out += &field("input", format_args!("{}{}", detail.input, size(detail.input_length, "")));
    if !detail.options.is_empty() {
        out += &field("options", detail.options.join(" "));
    }
    let settings = Some(detail.accepted_by.join(" and ")).filter(|it| !it.is_empty());
    out + &outcomes(
        detail,
        Sizes::Shown,
        settings.map(|it| format!("under [compare] in suite.toml, set {it}")),
    )
}

/// Whether the length of each output is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Sizes {
    Shown,
    LeftOut,
}

/// All of that but the request. `to_accept` says how the difference could be accepted.
pub fn outcomes(detail: &Detail, sizes: Sizes, to_accept: Option<String>) -> String {
    let mut out = String::new();
    if let Some(offset) = detail.offset {
        let path = detail.path.as_ref().map(|path| format!(", in {path}")).unwrap_or_default();
        out += &field("differs", format_args!("at byte {offset}{path}"));
    }
    out.extend(detail.mismatch.as_ref().map(|mismatch| field("differs", mismatch.describe())));
    if detail.is_normalized {
        out += &field("shown", "as `normalize` leaves them");
    }
    let last_output = detail.sides.iter().rposition(|side| side.output.is_some());
    for (index, side) in detail.sides.iter().enumerate() {
        out += &outcome(side, detail.offset, sizes);
        if let Some(excerpt) =
            side.output.as_ref().filter(|_| detail.offset.is_some() && Some(index) == last_output)
        {
            out += &field("", format_args!("{}{BAD}^{BAD:#}", " ".repeat(excerpt.before.width())));
        }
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
        return field(
            &side.who.to_string(),
            format_args!("{}{BAD}{}{BAD:#}{}{size}", it.before, it.differing, it.after),
        );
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
        let _ = writeln!(out, "  {:LABEL_WIDTH$} {FAINT}|{FAINT:#} {line}", "");
    }
}
