//! Sets two outputs that disagree against each other: by path, by line, or change by change.

use serde::{Deserialize, Serialize};
use tribunal_bridge::Outcome;
use tribunal_bridge::value::Calls;

use super::excerpt::{Difference, Extent};
use super::line_diff::{LineDiff, has_lines};
use super::mismatch::Notation;
use super::{Attributed, MismatchReport};
use crate::codec::edits::{Change, Texts};
use crate::codec::{MAX_MISMATCHES, Mismatch, json};
use crate::judge::{Judge, Who};
use crate::util::escape;

/// How many differences are listed unless all are asked for, and how many pairs of code points.
pub const MISMATCHES: usize = 10;
const CODE_POINTS: usize = 3;
/// How many changes are marked in an output unless all are asked for.
const MARKS: usize = 2000;

/// How one output differs from the first of those that were compared.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutputDiff {
    /// The sides that have the first output.
    pub expected: Vec<Who>,
    /// Those that have this one.
    pub actual: Vec<Who>,
    /// The lines that differ, if the outputs are text of several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<LineDiff>,
    /// Each path at which they differ. Where outputs are compared byte for byte, a lone one that their excerpts show is
    /// left out. For other text of one line, these are the changes that the excerpts do not reach.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mismatches: Vec<MismatchReport>,
    /// Whether there are more of those.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_more: bool,
    /// The code points of the first characters that stand in each other's place and may look alike.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub code_points: Vec<String>,
}

/// Two outputs that disagree, and where.
pub struct Pair<'a> {
    pub texts: Texts<'a>,
    pub expected: Vec<Who>,
    pub actual: Vec<Who>,
    pub notation: Notation,
    /// Empty unless both are JSON or values.
    pub mismatches: Vec<Mismatch>,
    /// The changes, by the line and by the character.
    pub lines: Vec<Change>,
    pub changes: Vec<Change>,
}

impl<'a> Pair<'a> {
    /// The first output with each other one that disagrees with it. Within a tolerance, two outputs can disagree though
    /// both agree with the first, and then those two are the pair.
    pub fn all(judge: &Judge, sides: &[Attributed<'a>], extent: Extent) -> Vec<Self> {
        let mut lists = (0..sides.len()).map(|start| Self::with_first(judge, &sides[start..], extent));
        lists.find(|pairs| !pairs.is_empty()).unwrap_or_default()
    }

    fn with_first(judge: &Judge, sides: &[Attributed<'a>], extent: Extent) -> Vec<Self> {
        let mut outputs = sides.iter().filter_map(|side| Some((side, side.outcome.output()?)));
        let Some((first, old)) = outputs.next() else { return Vec::new() };
        let (mut expected, mut pairs) = (vec![first.who], Vec::<Self>::new());
        for (side, new) in outputs {
            if judge.agrees(first.outcome, side.outcome) {
                expected.push(side.who);
            } else if let Some(twin) = pairs.iter_mut().find(|pair| pair.texts.new == new) {
                twin.actual.push(side.who);
            } else {
                pairs.push(Self::new(judge, first.outcome, side, Texts { old, new }, extent));
            }
        }
        pairs.iter_mut().for_each(|pair| pair.expected.clone_from(&expected));
        pairs
    }

    fn new(judge: &Judge, first: &Outcome, side: &Attributed<'_>, texts: Texts<'a>, extent: Extent) -> Self {
        let (notation, mut mismatches) = mismatches_between(judge, first, side.outcome, extent);
        mismatches.retain(|mismatch| !mismatch.is_out_of_step);
        mismatches.truncate(extent.limit(MISMATCHES).saturating_add(1));
        // Some of the bytes in which loosened values differ may not count, so none of them is marked.
        let lines = if notation == Notation::Bytes || judge.loosening.is_exact() {
            texts.changed_lines()
        } else {
            Vec::new()
        };
        let changes =
            lines.iter().flat_map(|it| texts.changed_characters(it)).take(extent.limit(MARKS)).collect();
        Self { texts, expected: Vec::new(), actual: vec![side.who], notation, mismatches, lines, changes }
    }

    /// Whether the two were compared as values, so that the bytes in which they differ may not matter.
    pub fn is_of_values(&self) -> bool {
        self.notation != Notation::Bytes
    }
}

/// Each place at which two outputs differ, and how its parts are written. There is none unless both have
/// parts.
pub fn mismatches_between(
    judge: &Judge,
    expected: &Outcome,
    actual: &Outcome,
    extent: Extent,
) -> (Notation, Vec<Mismatch>) {
    let limit = extent.limit(MAX_MISMATCHES);
    let [old, new] = [expected, actual].map(|outcome| outcome.output().unwrap_or_default());
    match (!judge.is_bytewise()).then(|| judge.compare_values(expected, actual, limit)).flatten() {
        Some(values) if judge.io.gives_values() => (Notation::Python, values),
        Some(values) => (Notation::JsonValues, values),
        None => (Notation::Bytes, json::mismatches(old, new, limit)),
    }
}

impl OutputDiff {
    /// `first` is the difference that the excerpts are around. `calls` are the input's steps, if it has several.
    pub(super) fn new(
        pair: &Pair<'_>,
        first: Option<&Difference>,
        calls: Option<&Calls>,
        extent: Extent,
    ) -> Self {
        let (texts, limit) = (pair.texts, extent.limit(MISMATCHES));
        let lines =
            (!pair.is_of_values() && has_lines(texts)).then(|| LineDiff::new(texts, &pair.lines, extent));
        let is_shown = |change: &Change| {
            lines.is_some() || first.is_some_and(|it| change.old.start <= it.window(texts.old, extent).end)
        };
        let is_plain =
            |it: &Mismatch| !it.texts.as_ref().is_some_and(|[old, new]| has_lines(Texts { old, new }));
        let mut mismatches: Vec<_> = match &pair.mismatches[..] {
            [] => {
                let unseen = pair.changes.iter().filter(|change| !is_shown(change));
                unseen
                    .take(limit.saturating_add(1))
                    .map(|it| MismatchReport::at_byte(texts, it, extent))
                    .collect()
            }
            [only] if !pair.is_of_values() && is_plain(only) && pair.changes.iter().all(is_shown) => {
                Vec::new()
            }
            all => all.iter().map(|it| MismatchReport::new(it, pair.notation, calls, extent)).collect(),
        };
        let has_more = mismatches.len() > limit;
        mismatches.truncate(limit);
        mismatches.shrink_to_fit();
        let (expected, actual) = (pair.expected.clone(), pair.actual.clone());
        Self { expected, actual, lines, mismatches, has_more, code_points: code_points(pair) }
    }
}

/// Which characters look alike depends on the font. So wherever characters are replaced one for one, every pair that
/// is not all ASCII is given. An invisible character is spelled out already.
fn code_points(pair: &Pair<'_>) -> Vec<String> {
    let (mut found, mut changes) =
        (Vec::new(), Vec::from_iter(pair.changes.iter().map(|it| (pair.texts, it.clone()))));
    for it in pair.mismatches.iter().filter(|_| pair.changes.is_empty()) {
        let texts = Texts { old: it.expected.as_bytes(), new: it.actual.as_bytes() };
        changes.extend(texts.changes().map(|change| (texts, change)));
    }
    for (texts, change) in changes {
        let old = str::from_utf8(&texts.old[change.old.clone()]).unwrap_or_default();
        let new = str::from_utf8(&texts.new[change.new.clone()]).unwrap_or_default();
        if old.chars().count() != new.chars().count() {
            continue;
        }
        for pair in old.chars().zip(new.chars()).map(<[char; 2]>::from) {
            let may_look_alike = pair[0] != pair[1]
                && !pair.iter().all(char::is_ascii)
                && !pair.into_iter().any(escape::is_invisible);
            if may_look_alike && found.len() < CODE_POINTS && !found.contains(&pair) {
                found.push(pair);
            }
        }
    }
    let spell = |c: char| format!("{c} (U+{:04X})", u32::from(c));
    found.into_iter().map(|[old, new]| format!("{} in place of {}", spell(new), spell(old))).collect()
}
