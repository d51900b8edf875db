//! What every page lists: entries that unfold to show an input and its outcomes, in groups.

use askama::Template;

use super::filter::showing;
use super::{Tone, text};
use crate::judge::Who;
use crate::render::count;
use crate::render::differences::names;
use crate::report::{Detail, DiffLine, Marked, MismatchReport, OutputDiff, WHOLE};

/// Once the bodies on a page take this many bytes, later ones leave out their whole input and outputs.
const ROOM_FOR_WHOLE_TEXTS: usize = 6 << 20;
/// Once they take this many, later ones leave out their excerpts and diffs too.
const ROOM_FOR_DETAILS: usize = 16 << 20;

/// How many groups, and how many entries of each, show before "Show more". So a page of any size is laid out at once.
pub const GROUPS_SHOWN: usize = 30;
pub const ENTRIES_SHOWN: usize = 5;

/// Entries under one heading.
pub struct Group {
    pub title: String,
    pub tone: Tone,
    /// The address at which the page shows this group alone.
    pub address: String,
    pub entries: Vec<Entry>,
}

/// One failure, finding or mutant.
#[derive(Default)]
pub struct Entry {
    /// What it is called in the page's addresses. No other entry has the same.
    pub name: String,
    pub title: String,
    pub remark: String,
    pub tags: String,
    /// The index of its row in the page's tables of cases.
    pub case: Option<usize>,
    /// HTML.
    pub body: String,
}

/// What an entry shows when it is unfolded.
#[derive(Default)]
pub struct Body<'a> {
    /// Labelled lines of text, each perhaps with an address to lead to.
    pub facts: Vec<(&'static str, String, Option<String>)>,
    /// The lines that a mutant changes, and what it makes of them.
    pub edit: Option<[&'a [String]; 2]>,
    pub detail: Option<&'a Detail>,
    /// The sides that are known to be wrong.
    pub wrong: Vec<Who>,
    /// How the difference could be accepted.
    pub to_accept: Option<String>,
    /// Labelled text that is meant to be copied.
    pub command: Option<(&'static str, &'a str)>,
}

impl<'a> Body<'a> {
    /// The body of a comparison in a suite, in which `wrong` is to blame.
    pub fn of(detail: Option<&'a Detail>, wrong: impl IntoIterator<Item = Who>) -> Self {
        let to_accept = detail.and_then(crate::render::to_accept);
        Self { detail, wrong: wrong.into_iter().collect(), to_accept, ..Self::default() }
    }

    pub fn fact(&mut self, label: &'static str, text: impl ToString) {
        self.facts.push((label, text.to_string(), None));
    }
}

/// How many bytes the bodies on a page have taken so far.
#[derive(Default)]
pub struct Budget(usize);

impl Budget {
    /// As much of a body as the page has room for.
    pub fn render(&mut self, name: &str, body: &Body<'_>) -> String {
        let detail = body.detail.filter(|_| self.0 < ROOM_FOR_DETAILS);
        let view = BodyView { name, body, detail, has_room_for_whole: self.0 < ROOM_FOR_WHOLE_TEXTS };
        let html = view.render().expect("it only writes to a string");
        self.0 += html.len();
        html
    }
}

#[derive(Template)]
#[template(path = "body.html", whitespace = "suppress")]
struct BodyView<'a> {
    name: &'a str,
    body: &'a Body<'a>,
    detail: Option<&'a Detail>,
    has_room_for_whole: bool,
}

impl BodyView<'_> {
    /// No side is green: one that is not known to be wrong is not thereby known to be right.
    fn tone(&self, sides: &[Who]) -> Tone {
        if sides.iter().any(|who| self.body.wrong.contains(who)) { Tone::Bad } else { Tone::Plain }
    }

    fn tone_of(&self, who: Who) -> Tone {
        self.tone(&[who])
    }

    /// The texts that the excerpts show only a part of, each with whose it is, its tone and its length.
    fn whole_texts<'d>(&self, detail: &'d Detail) -> Vec<(String, Tone, &'d Marked, usize)> {
        let input = detail.whole_input.as_ref();
        let input = input.map(|text| ("input".to_owned(), Tone::Plain, text, detail.input_length));
        let outputs = detail.sides.iter().filter_map(|side| {
            let twins = detail.sides.iter().filter(|it| it.who == side.who || it.same_as == Some(side.who));
            let twins = Vec::from_iter(twins.map(|it| it.who));
            Some((names(&twins), self.tone(&twins), side.whole.as_ref()?, side.output.as_ref()?.length))
        });
        input.into_iter().chain(outputs).collect()
    }

    /// Whether the places say more than the outputs beside them do.
    fn lists_places(&self, detail: &Detail, diff: &OutputDiff) -> bool {
        let is_cut = detail.sides.iter().any(|side| side.whole.is_some());
        let has_place = |it: &MismatchReport| it.step.is_some() || it.lines.is_some() || !it.path.is_empty();
        diff.mismatches.len() > 1 || diff.mismatches.iter().any(|it| is_cut || has_place(it))
    }

    fn size(&self, length: usize) -> String {
        match length > WHOLE {
            true => format!("the first {} KiB of {}", WHOLE >> 10, count(length, "byte")),
            false => count(length, "byte"),
        }
    }

    /// The sign of a line, and its class. `tones` are those of the expected side and the actual one.
    fn sign(&self, line: &DiffLine, tones: &[Tone; 2]) -> (char, String) {
        match (line.expected, line.actual) {
            (_, None) => ('−', tones[0].to_string()),
            (None, _) => ('+', tones[1].to_string()),
            _ => (' ', "same".to_owned()),
        }
    }
}
