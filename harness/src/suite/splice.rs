//! Edits a manifest's text in its own style, leaving every other byte as it was.

use std::fmt::Write;
use std::ops::Range;

use tribunal_bridge::Outcome;

use super::{Case, Suite};
use crate::codec::json::{Kind, Node};
use crate::suite::manifest::{Manifest, is_answer_key, key_names};
use crate::util::escape;

/// A key and its value, as JSON.
type Member = (String, String);

/// A manifest and the replacements to make in it.
pub struct Splice<'m> {
    manifest: &'m Manifest,
    edits: Vec<(Range<usize>, String)>,
}

/// The blanks and punctuation around the members of a case.
struct Style {
    open: String,
    colon: String,
    comma: String,
    close: String,
}

impl Style {
    /// That of a case, which has two members at least.
    fn of(text: &str, case: &Node) -> Self {
        let members = members(case);
        let between = |from: usize, to: usize| text[from..to].to_owned();
        Self {
            open: between(case.span.start, members[0].0.span.start),
            colon: between(members[0].0.span.end, members[0].1.span.start),
            comma: between(members[0].1.span.end, members[1].0.span.start),
            close: between(members[members.len() - 1].1.span.end, case.span.end),
        }
    }

    fn member(&self, (key, value): &Member) -> String {
        format!("\"{key}\"{}{value}", self.colon)
    }
}

fn members(case: &Node) -> &[(Node, Node)] {
    if let Kind::Object(members) = &case.kind { members } else { &[] }
}

impl<'m> Splice<'m> {
    /// The manifest's cases must have been read without error.
    pub fn new(manifest: &'m Manifest) -> Self {
        Self { manifest, edits: Vec::new() }
    }

    /// Gives the case at `index` this answer, in place of any that it has.
    pub fn set_answer(&mut self, index: usize, answer: &Outcome) {
        let (source, case) = (&self.manifest.source, &self.manifest.items()[index]);
        let (style, members) = (Style::of(&source.text, case), members(case));
        let new = answer_member(answer);
        let names = key_names(source, members).expect("the case was read");
        // `"expected_reject": false` is no answer, and gives way only to a member of its own name.
        let is_replaced = |index: &usize| {
            names[*index] == new.0
                || (is_answer_key(&names[*index]) && members[*index].1.raw(&source.text) != "false")
        };
        let mut replaced = (0..members.len()).filter(is_replaced);
        let span = |index: usize| members[index].0.span.start..members[index].1.span.end;
        let end = span(members.len() - 1).end;
        self.edits.push(match replaced.next() {
            Some(index) => (span(index), style.member(&new)),
            None => (end..end, style.comma.clone() + &style.member(&new)),
        });
        self.edits.extend(replaced.map(|index| (span(index - 1).end..span(index).end, String::new())));
    }

    /// Adds cases after the last.
    pub fn append(&mut self, suite: &Suite, cases: &[Case]) {
        let usual = || {
            let (open, comma) = (format!("{{{}", self.new_line(3)), format!(",{}", self.new_line(3)));
            Style { open, colon: ": ".to_owned(), comma, close: self.new_line(2) + "}" }
        };
        let last = self.manifest.items().last();
        let style = last.map_or_else(usual, |last| Style::of(&self.manifest.source.text, last));
        let write = |case| {
            let members = Vec::from_iter(case_members(suite, case).iter().map(|it| style.member(it)));
            format!("{}{}{}", style.open, members.join(&style.comma), style.close)
        };
        self.append_texts(cases.iter().map(write).collect());
    }

    /// The same for cases that are JSON already.
    pub fn append_texts(&mut self, items: Vec<String>) {
        let Some(last) = self.manifest.items().last() else {
            let items = items.join(&format!(",{}", self.new_line(2)));
            let list = format!("[{}{items}{}]", self.new_line(2), self.new_line(1));
            return self.edits.push((self.manifest.list.span.clone(), list));
        };
        let before_last = &self.manifest.source.text[..last.span.start];
        let gap = &before_last[before_last.trim_ascii_end().len()..];
        self.edits.push((
            last.span.end..last.span.end,
            items.into_iter().map(|item| format!(",{gap}{item}")).collect(),
        ));
    }

    /// The manifest's kind of line end, and the indentation of this depth.
    fn new_line(&self, depth: usize) -> String {
        let end = if self.manifest.source.text.contains("\r\n") { "\r\n" } else { "\n" };
        format!("{end}{}", "  ".repeat(depth))
    }

    /// The edited file.
    pub fn finish(mut self) -> Vec<u8> {
        let source = &self.manifest.source;
        let (mut out, mut copied) = (source.mark.to_owned(), 0);
        self.edits.sort_by_key(|(span, _)| span.start);
        for (span, replacement) in &self.edits {
            out += &source.text[copied..span.start];
            out += replacement;
            copied = span.end;
        }
        (out + &source.text[copied..]).into_bytes()
    }
}

fn case_members(suite: &Suite, case: &Case) -> Vec<Member> {
    let mut members = vec![("name".to_owned(), quote(&case.name))];
    members.extend(case.note.as_deref().map(|note| ("note".to_owned(), quote(note))));
    if !case.covers.is_empty() {
        let ids: Vec<_> = case.covers.iter().map(|id| quote(id)).collect();
        members.push(("covers".to_owned(), format!("[{}]", ids.join(", "))));
    }
    members.extend(case.pinned.then(|| ("pinned".to_owned(), "true".to_owned())));
    let chosen = case.request.options.differing_from(&suite.config.options);
    members.extend(chosen.map(|(name, value)| (name.clone(), serde_json::json!(value).to_string())));
    members.push(bytes_member("input", &case.request.input));
    members.extend(case.frozen.as_ref().map(answer_member));
    members
}

fn answer_member(answer: &Outcome) -> Member {
    match answer {
        Outcome::Output(bytes) => bytes_member("expected_output", bytes),
        Outcome::Rejected(_) => ("expected_reject".to_owned(), "true".to_owned()),
        Outcome::Raised(exception) => ("expected_reject".to_owned(), quote(&exception.lineage().to_string())),
        Outcome::Abstained(_) | Outcome::Fault(_) => unreachable!("only an answer is frozen"),
    }
}

fn bytes_member(key: &str, bytes: &[u8]) -> Member {
    match str::from_utf8(bytes) {
        Ok(text) => (key.to_owned(), quote(text)),
        Err(_) => (format!("{key}_hex"), quote(&hex::encode(bytes))),
    }
}

/// A JSON string in which a reviewer can see every character.
fn quote(text: &str) -> String {
    let mut quoted = String::new();
    for c in serde_json::json!(text).to_string().chars() {
        if escape::is_invisible(c) {
            c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(quoted, "\\u{unit:04x}"));
        } else {
            quoted.push(c);
        }
    }
    quoted
}
