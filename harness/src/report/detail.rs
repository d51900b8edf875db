//! What a person needs to understand one comparison: a window on each outcome, at the first difference.

use serde::{Deserialize, Serialize};
use tribunal_bridge::{Answer, Encoding, Outcome, Request};

use super::ValueMismatch;
use super::excerpt::{Excerpt, Extent, INPUT, abridge, show_final_space};
use super::symptom::{Analysis, first_disagreement, kind_of, message_of};
use crate::judge::Who;
use crate::suite::{Case, Suite};
use crate::util::escape;

/// Bytes shown of a message, from its start and from its end, and of a log, whose end says most.
const MESSAGE: (usize, usize) = (300, 1500);
const LOG: (usize, usize) = (0, 1500);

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
    /// The input's length in bytes.
    pub input_length: usize,
    /// `name=value` for each option that is not at its default.
    pub options: Vec<String>,
    /// The offset of the first byte at which two outputs differ.
    pub offset: Option<usize>,
    /// The JSON path there, if the outputs are JSON.
    pub path: Option<String>,
    /// Where outputs that are made of values first differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<ValueMismatch>,
    /// The settings under `[compare]` with which they would agree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted_by: Vec<String>,
    /// Whether the outputs are shown as `normalize` leaves them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_normalized: bool,
    /// How the outcomes differ, in words that hold no input and no offset.
    pub symptom: String,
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
}

impl<'a> Attributed<'a> {
    pub fn answer(who: Who, answer: &'a Answer) -> Self {
        Self { who, outcome: &answer.outcome, log: &answer.log }
    }

    pub fn outcome(who: Who, outcome: &'a Outcome) -> Self {
        Self { who, outcome, log: &[] }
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
        suite.shows(case).then(|| Self {
            name: case.is_hidden().then(|| escape::prose(&case.name)),
            note: case
                .note
                .as_ref()
                .map(|note| abridge(note.as_bytes(), INPUT, extent, |note| escape::prose(note))),
            ..Self::new(suite, &case.request, sides, extent)
        })
    }

    /// For an input that is no case.
    pub(crate) fn new(suite: &Suite, request: &Request, sides: &[Attributed<'_>], extent: Extent) -> Self {
        let (judge, io) = (&suite.judge, suite.config.io);
        let normalized: Vec<_> = sides.iter().map(|side| judge.normalized(side.outcome)).collect();
        let is_normalized = judge.normalizer.is_some() && first_disagreement(judge, sides).is_some();
        let sides = &Vec::from_iter(sides.iter().zip(&normalized).map(|(side, outcome)| Attributed {
            outcome: if is_normalized { outcome } else { side.outcome },
            ..*side
        }));
        let analysis = Analysis::of(judge, sides);
        let show =
            |kind| if kind == Encoding::Values { |bytes: &[u8]| escape::python(bytes) } else { escape::data };
        let difference = &analysis.bytes;
        let side = |Attributed { who, outcome, log }: &Attributed<'_>| Side {
            who: *who,
            outcome: kind_of(outcome).to_owned(),
            output: outcome
                .output()
                .map(|output| Excerpt::new(output, difference.as_ref(), extent, show(io.output))),
            message: abridge(message_of(outcome).as_bytes(), MESSAGE, extent, |text| escape::lines(text)),
            log: abridge(log, LOG, extent, |text| escape::lines(text)),
        };
        let option = |(name, value): (&String, _)| escape::data(format!("{name}={value}").as_bytes());
        Self {
            name: None,
            note: None,
            input: show_final_space(abridge(&request.input, INPUT, extent, show(io.input))),
            input_length: request.input.len(),
            options: request.options.differing_from(&suite.config.options).map(option).collect(),
            symptom: analysis.symptom(judge, sides),
            mismatch: analysis
                .values
                .as_ref()
                .map(|it| ValueMismatch::new(&suite.codec, request, it, extent)),
            accepted_by: first_disagreement(judge, sides)
                .and_then(|(a, b)| judge.settings_that_accept(a, b))
                .into_iter()
                .flatten()
                .map(escape::prose)
                .collect(),
            is_normalized,
            offset: difference.as_ref().map(|difference| difference.offset),
            path: difference.as_ref().and_then(|difference| difference.path.clone()),
            sides: sides.iter().map(side).collect(),
        }
    }
}
