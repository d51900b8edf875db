//! What a person needs to understand one comparison: a window on each outcome, and how the outputs differ.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tribunal_bridge::protocol::Effect;
use tribunal_bridge::{Answer, FaultKind, Outcome, Request};

use super::MismatchReport;
use super::differences::{AnswerDifference, Grain, Site};
use super::effects::{effect_mismatches, loosening_that_accepts};
use super::excerpt::{Difference, Excerpt, Extent, INPUT, abridge, is_abridged};
use super::line_diff::has_lines;
use super::marked::{Marked, Spelling};
use super::mismatch::Notation;
use super::output_diff::{MISMATCHES, OutputDiff, Pair};
use super::symptom::{Symptom, kind_of, message_of, normalized, with_outcomes};
use crate::codec::edits::Texts;
use crate::codec::{Conduct, Io};
use crate::judge::Who;
use crate::suite::known_failures::Rule;
use crate::suite::{Case, Suite};
use crate::util::escape;

/// Bytes shown of a message, from its start and from its end, and of a log, whose end says most.
const MESSAGE: (usize, usize) = (300, 1500);
const LOG: (usize, usize) = (0, 1500);
/// An output of more bytes than this is unlikely to fit on a line.
const LINE: usize = 100;
/// How many bytes of an input or an output are kept beside its excerpt.
pub const WHOLE: usize = 32 << 10;

/// A request and its outcomes. All text is escaped: only `message` and `log` hold line breaks, and nothing
/// holds another control character.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Detail {
    /// A revealed hidden case's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The case's note.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The input, with `…` for the middle of a long one.
    pub input: String,
    /// The input up to 32 KiB, if `input` is not all of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole_input: Option<Marked>,
    /// The statements that a call needs before it, to run in Python.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<String>,
    /// The input's length in bytes.
    pub input_length: usize,
    /// `name=value` for each option that is not at its default.
    pub options: Vec<String>,
    /// The offset of the first byte at which two outputs differ.
    pub offset: Option<usize>,
    /// The JSON path there, if the outputs are JSON.
    pub path: Option<String>,
    /// How each output that disagrees with the first differs from it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diffs: Vec<OutputDiff>,
    /// The first differences between the oracle and the candidate in what they do besides returning.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<MismatchReport>,
    /// The settings under `[compare]` with which they would agree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted_by: Vec<String>,
    /// Whether the outputs are shown as `normalize` leaves them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_normalized: bool,
    /// How the outcomes differ, in words that hold no input and no offset.
    pub symptom: String,
    /// The difference that has the symptom, where others are excused or are reported apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_issue: Option<MismatchReport>,
    /// The lines of a rule that matches that difference, in TOML.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rule: Vec<String>,
    /// How many steps the outputs are of, if the candidate gives no answer to the next.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steps_shown: Option<usize>,
    /// Frozen, oracle and candidate, or those of them that there are.
    pub sides: Vec<Side>,
}

/// One outcome of those that were compared.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Side {
    /// Where it comes from.
    pub who: Who,
    /// "output", "rejected", "abstained", or the sort of fault.
    pub outcome: String,
    /// The output, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<Excerpt>,
    /// The output up to 32 KiB, unless `output` shows all of it or an earlier side has the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole: Option<Marked>,
    /// The first side that has the same output, if it is an earlier one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_as: Option<Who>,
    /// What came with a rejection, an abstention or a fault.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// The end of what it printed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log: String,
}

/// An outcome, with where it comes from and what was printed meanwhile.
#[derive(Clone, Copy)]
pub struct Attributed<'a> {
    pub who: Who,
    pub outcome: &'a Outcome,
    pub log: &'a [u8],
    /// What else it has done, if it can tell.
    pub effects: Option<&'a [Effect]>,
}

impl<'a> Attributed<'a> {
    pub fn answer(who: Who, answer: &'a Answer) -> Self {
        Self { who, outcome: &answer.outcome, log: &answer.log, effects: answer.effects.as_deref() }
    }

    pub fn outcome(who: Who, outcome: &'a Outcome) -> Self {
        Self { who, outcome, log: &[], effects: None }
    }

    pub fn conduct(&self) -> Conduct<'a> {
        Conduct { outcome: self.outcome, effects: self.effects }
    }
}

impl Detail {
    /// The only way from a case to its details, and so the one place that keeps hidden cases hidden.
    pub(crate) fn of_case(
        suite: &Suite,
        case: &Case,
        sides: &[Attributed<'_>],
        extent: Extent,
    ) -> Option<Self> {
        let abridged = |note: &String| abridge(note.as_bytes(), INPUT, extent, |part| escape::prose(part));
        suite.shows(case).then(|| Self {
            name: case.is_hidden().then(|| escape::prose(&case.name)),
            note: case.note.as_ref().map(abridged),
            ..Self::new(suite, &case.request, sides, extent)
        })
    }

    /// For an input that is no case.
    pub(crate) fn new(suite: &Suite, request: &Request, sides: &[Attributed<'_>], extent: Extent) -> Self {
        let (judge, io, codec) = (&*suite.judge.for_input(&request.input), suite.config.io, &suite.codec);
        let (normalized, effects, given) = (normalized(judge, sides), effect_mismatches(judge, sides), sides);
        let sides = &with_outcomes(sides, normalized.as_deref());
        let pairs = Pair::all(judge, sides, extent);
        // Among values, the first byte that differs may be one that does not matter.
        let difference =
            pairs.first().filter(|pair| !pair.is_of_values()).and_then(|_| Difference::of(sides));
        let has_places = !pairs.is_empty() || !effects.is_empty();
        let calls =
            has_places.then(|| codec.calls_in(&request.input)).flatten().filter(|calls| calls.0.len() > 1);
        let context = SideContext {
            sides,
            pairs: &pairs,
            difference: difference.as_ref(),
            extent,
            spelling: spelling(io.gives_values()),
        };
        let option = |(name, value): (&String, _)| escape::data(format!("{name}={value}").as_bytes());
        let (input, input_spelling) = (io.without_line_end(&request.input), spelling(io.takes_calls()));
        let looser = loosening_that_accepts(judge, sides, given);
        let settings = looser.map(|looser| looser.settings_beyond(&judge.loosening));
        let symptom = match Symptom::of_pairs(judge, sides, &pairs, input) {
            Symptom::Agreement if !effects.is_empty() => {
                AnswerDifference::all(judge, codec, given, &request.input, Grain::Edits)
                    .swap_remove(0)
                    .symptom
            }
            symptom => symptom,
        };
        let effect = |mismatch| MismatchReport::new(mismatch, Notation::Python, calls.as_ref(), extent);
        let diff = |pair| OutputDiff::new(pair, difference.as_ref(), calls.as_ref(), extent);
        Self {
            name: None,
            note: None,
            input: input_spelling.abridge(input, INPUT, extent),
            whole_input: is_abridged(input, extent)
                .then(|| Marked::start_of(input, Vec::new(), input_spelling)),
            imports: codec.calls_in(&request.input).map(|calls| calls.imports()).unwrap_or_default(),
            input_length: request.input.len(),
            options: request.options.differing_from(&suite.config.options).map(option).collect(),
            symptom: symptom.to_string(),
            effects: effects.iter().take(extent.limit(MISMATCHES)).map(effect).collect(),
            at_issue: None,
            rule: Vec::new(),
            steps_shown: None,
            accepted_by: settings.into_iter().flatten().map(escape::prose).collect(),
            is_normalized: normalized.is_some(),
            offset: difference.as_ref().map(|difference| difference.offset),
            path: difference.as_ref().and_then(|difference| difference.path.clone()),
            sides: (0..sides.len()).map(|index| context.side(index)).collect(),
            diffs: pairs.iter().map(diff).collect(),
        }
    }

    /// Makes this one of its differences the one that it is about.
    pub(crate) fn point_at(&mut self, suite: &Suite, request: &Request, difference: &AnswerDifference) {
        let calls = suite.codec.calls_in(&request.input).filter(|calls| calls.0.len() > 1);
        self.symptom = difference.symptom.to_string();
        // The other differences may have no remedy, and need none if rules excuse them.
        if let Site::Part(mismatch, _) = &difference.site
            && let Some(remedy) = mismatch.remedy.clone().filter(|_| mismatch.aspect.is_of_effects())
        {
            let mut looser = suite.judge.loosening.clone();
            looser.adopt(remedy);
            self.accepted_by = looser.settings_beyond(&suite.judge.loosening);
        }
        self.at_issue = match &difference.site {
            Site::WholeAnswer => None,
            Site::Part(mismatch, notation) => {
                Some(MismatchReport::new(mismatch, *notation, calls.as_ref(), Extent::Excerpt))
            }
            Site::Text(texts, change) => Some(MismatchReport::at_byte(
                Texts { old: &texts[0], new: &texts[1] },
                change,
                Extent::Excerpt,
            )),
        };
    }

    /// `fault` is the candidate's, if it has one.
    pub(crate) fn offer_rule(&mut self, difference: &AnswerDifference, fault: Option<FaultKind>) {
        // These words stay the same when the other differences are mended.
        let symptom = difference.symptom_alone.as_ref().unwrap_or(&difference.symptom);
        self.rule = Rule::lines(&symptom.pattern(), fault);
    }

    /// The earlier side that has `side`'s output, if that is too long to be worth showing twice. Windows are always
    /// shown, since they are read in columns.
    pub(crate) fn repeated_by(&self, side: &Side) -> Option<Who> {
        let is_long = side.output.as_ref().is_some_and(|output| output.length > LINE);
        side.same_as.filter(|_| is_long && self.offset.is_none())
    }

    /// Whether `who`'s output is shown by a line diff, in place of its excerpt.
    pub(crate) fn shows_by_line(&self, who: Who) -> bool {
        let has = |diff: &OutputDiff| diff.expected.contains(&who) || diff.actual.contains(&who);
        self.diffs.iter().any(has) && self.diffs.iter().all(|diff| diff.lines.is_some())
    }
}

/// A request's input on one line, escaped and abridged.
pub fn shown_input(io: Io, request: &Request) -> String {
    spelling(io.takes_calls()).abridge(io.without_line_end(&request.input), INPUT, Extent::Excerpt)
}

fn spelling(is_notation: bool) -> Spelling {
    if is_notation { Spelling::Python } else { Spelling::Data }
}

/// All that one side is shown beside.
struct SideContext<'a> {
    sides: &'a [Attributed<'a>],
    pairs: &'a [Pair<'a>],
    difference: Option<&'a Difference>,
    extent: Extent,
    spelling: Spelling,
}

impl SideContext<'_> {
    fn side(&self, index: usize) -> Side {
        let Self { sides, difference, extent, spelling, .. } = *self;
        let Attributed { who, outcome, log, .. } = sides[index];
        let (output, marks) = (outcome.output(), self.marks(&sides[index]));
        let twin = sides[..index].iter().find(|it| output.is_some() && it.outcome.output() == output);
        let is_cut = |output: &&[u8]| match difference {
            Some(difference) => difference.window(output, extent).len() < output.len(),
            None => is_abridged(output, extent),
        };
        let is_by_line = self.pairs.iter().any(|pair| extent == Extent::Excerpt && has_lines(pair.texts));
        let whole = output.filter(|it| twin.is_none() && (is_by_line || is_cut(it)));
        Side {
            who,
            outcome: kind_of(outcome).to_owned(),
            output: output.map(|output| Excerpt::new(output, difference, &marks, extent, spelling)),
            whole: whole.map(|output| Marked::start_of(output, marks, spelling)),
            same_as: twin.map(|twin| twin.who),
            message: abridge(message_of(outcome).as_bytes(), MESSAGE, extent, |text| escape::lines(text)),
            log: abridge(log, LOG, extent, |text| escape::lines(text)),
        }
    }

    /// The parts of a side's output that differ from the first output or, if it is that, from any other.
    fn marks(&self, side: &Attributed<'_>) -> Vec<Range<usize>> {
        let (output, mut marks) = (side.outcome.output(), Vec::new());
        for Pair { texts, changes, .. } in self.pairs {
            if output == Some(texts.new) {
                marks.extend(changes.iter().map(|it| it.new.clone()));
            } else if output == Some(texts.old) {
                marks.extend(changes.iter().map(|it| it.old.clone()));
            }
        }
        marks.sort_by_key(|mark| mark.start);
        marks.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
            overlaps
        });
        marks
    }
}
