//! What a person needs to understand one comparison: a window on each outcome, at the first difference.

use serde::{Deserialize, Serialize};
use tribunal_bridge::{Outcome, Request};

use crate::suite::{Case, Suite};
use crate::{escape, json};

/// Bytes of output shown before the first difference, and from it on.
const BEFORE: usize = 32;
const AFTER: usize = 48;
/// Bytes shown of an input: from its start, and from its end.
const INPUT: (usize, usize) = (320, 80);
/// The same for a message, and for a log, whose end says most.
const MESSAGE: (usize, usize) = (300, 1500);
const LOG: (usize, usize) = (0, 1500);

/// How much of each input, output and log to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Window,
    Whole,
}

/// A request and its outcomes. All text is escaped: only `message` and `log` hold line breaks, and nothing
/// holds another control character.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    /// How the outcomes differ, in words that hold no input and no offset.
    pub symptom: String,
    /// Frozen, oracle and candidate, or those of them that there are.
    pub sides: Vec<Side>,
}

/// One judge's outcome.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    /// "frozen", "oracle" or "candidate".
    pub who: String,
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

/// A window on an output. `before` is the same on every side; `…` stands for what is left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// Up to the first difference.
    pub before: String,
    /// From there to where all the outputs end alike.
    pub differing: String,
    /// What follows.
    pub after: String,
    /// The whole output's length in bytes.
    pub length: usize,
}

/// Who answered, the outcome, and the log.
pub type Testimony<'a> = (&'static str, &'a Outcome, &'a [u8]);

impl Detail {
    /// The only way from a case to its details, and so the one place that keeps hidden cases hidden.
    pub(crate) fn of_case(
        suite: &Suite,
        case: &Case,
        sides: &[Testimony<'_>],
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
    pub(crate) fn new(suite: &Suite, request: &Request, sides: &[Testimony<'_>], extent: Extent) -> Self {
        let outputs: Vec<&[u8]> = sides.iter().filter_map(|(_, outcome, _)| outcome.output()).collect();
        let difference = Difference::of(&outputs);
        let offset = difference.map(|difference| difference.offset);
        let path = offset.and_then(|offset| outputs.iter().find_map(|output| json::path_at(output, offset)));
        let side = |(who, outcome, log): &Testimony<'_>| Side {
            who: (*who).to_owned(),
            outcome: kind_of(outcome).to_owned(),
            output: outcome.output().map(|output| Excerpt::new(output, difference, extent)),
            message: abridge(message_of(outcome).as_bytes(), MESSAGE, extent, |text| escape::lines(text)),
            log: abridge(log, LOG, extent, |text| escape::lines(text)),
        };
        let option = |(name, value): (&String, _)| escape::data(format!("{name}={value}").as_bytes());
        Self {
            name: None,
            note: None,
            input: show_final_space(abridge(&request.input, INPUT, extent, escape::data)),
            input_length: request.input.len(),
            options: suite.config.chosen(&request.options).map(option).collect(),
            symptom: symptom(sides, &outputs, offset, path.as_deref()),
            offset,
            path,
            sides: sides.iter().map(side).collect(),
        }
    }
}

#[derive(Clone, Copy)]
struct Difference {
    offset: usize,
    /// The start of the character that holds that byte.
    start: usize,
    /// How many bytes after that all the outputs end with.
    common_end: usize,
}

impl Difference {
    fn of(outputs: &[&[u8]]) -> Option<Self> {
        let (first, others) = outputs.split_first()?;
        let differing = || others.iter().filter(|other| *other != first);
        let offset =
            differing().map(|other| first.iter().zip(*other).take_while(|(a, b)| a == b).count()).min()?;
        let start = outputs.iter().map(|output| boundary(output, offset)).min()?;
        let ends_alike = |other: &&[u8]| {
            first[offset..].iter().rev().zip(other[offset..].iter().rev()).take_while(|(a, b)| a == b).count()
        };
        let mut common_end = differing().map(ends_alike).min()?;
        while common_end > 0 && is_continuation(first[first.len() - common_end]) {
            common_end -= 1;
        }
        Some(Self { offset, start, common_end })
    }
}

impl Excerpt {
    fn new(output: &[u8], difference: Option<Difference>, extent: Extent) -> Self {
        let length = output.len();
        let Some(Difference { start, common_end, .. }) = difference else {
            let before = show_final_space(abridge(output, INPUT, extent, escape::data));
            return Self { before, differing: String::new(), after: String::new(), length };
        };
        let (from, to) = match extent {
            Extent::Window => {
                (boundary(output, start.saturating_sub(BEFORE)), boundary(output, start + AFTER))
            }
            Extent::Whole => (0, length),
        };
        let end = to.min(length - common_end);
        let after = escape::data(&output[end..to]);
        let [before, differing, after] = escape::join([
            &(if from > 0 { "…" } else { "" }.to_owned() + &escape::data(&output[from..start])),
            &show_final_space(escape::data(&output[start..end])),
            &if to < length { after + "…" } else { show_final_space(after) },
        ]);
        Self { before, differing, after, length }
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// The start of the character at `at`, so that a window never cuts one in two.
fn boundary(bytes: &[u8], at: usize) -> usize {
    let at = at.min(bytes.len());
    let starts_here = |at: &usize| bytes.get(*at).is_none_or(|byte| !is_continuation(*byte));
    (at.saturating_sub(3)..=at).rev().find(starts_here).unwrap_or(at)
}

fn abridge(
    bytes: &[u8],
    (head, tail): (usize, usize),
    extent: Extent,
    show: impl Fn(&[u8]) -> String,
) -> String {
    if extent == Extent::Whole || bytes.len() <= head + tail {
        return show(bytes);
    }
    format!(
        "{}…{}",
        show(&bytes[..boundary(bytes, head)]),
        show(&bytes[boundary(bytes, bytes.len() - tail)..])
    )
}

fn show_final_space(text: String) -> String {
    text.strip_suffix(' ').map_or(text.clone(), |rest| format!("{rest}\\x20"))
}

fn kind_of(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Output(_) => "output",
        Outcome::Rejected(_) | Outcome::Raised(_) => "rejected",
        Outcome::Abstained(_) => "abstained",
        Outcome::Fault(fault) => fault.kind.describe(),
    }
}

fn message_of(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Output(_) => String::new(),
        Outcome::Rejected(message) | Outcome::Abstained(message) => message.clone(),
        Outcome::Raised(exception) if exception.message.is_empty() => exception.class.clone(),
        Outcome::Raised(exception) => format!("{}: {}", exception.class, exception.message),
        Outcome::Fault(fault) => fault.message.clone(),
    }
}

fn symptom(sides: &[Testimony<'_>], outputs: &[&[u8]], offset: Option<usize>, path: Option<&str>) -> String {
    let unanswered = || sides.iter().filter(|(_, outcome, _)| !outcome.is_answer());
    if let Some((who, outcome, _)) =
        unanswered().find(|(_, outcome, _)| outcome.fault_kind().is_some()).or(unanswered().next())
    {
        return format!("{who}: {}", gist(&message_of(outcome)).unwrap_or(kind_of(outcome).to_owned()));
    }
    if !outputs.is_empty() && outputs.len() < sides.len() {
        let rejecting =
            sides.iter().filter(|(_, outcome, _)| outcome.output().is_none()).map(|(who, ..)| *who);
        return format!("rejected only by: {}", rejecting.collect::<Vec<_>>().join(", "));
    }
    let raised = || sides.iter().filter(|(_, outcome, _)| matches!(outcome, Outcome::Raised(_)));
    let mut pairs = raised().zip(raised().skip(1));
    if let Some(((_, Outcome::Raised(wanted), _), (_, Outcome::Raised(given), _))) =
        pairs.find(|((_, wanted, _), (_, given, _))| !wanted.agrees_with(given))
    {
        return escape::prose(format!("{} is raised in place of {}", given.class, wanted.class));
    }
    let Some(offset) = offset else { return "they agree".to_owned() };
    match path {
        _ if outputs.iter().any(|output| output.is_empty()) => "an output is empty".to_owned(),
        _ if outputs.iter().all(|output| matches!(output[offset..], [] | [b'\n'] | [b'\r', b'\n'])) => {
            "they differ only in the final newline".to_owned()
        }
        Some(path) => {
            let step = |step: &str| step.trim_start_matches(|c: char| c.is_ascii_digit()).to_owned();
            format!("they differ at {}", path.split('[').map(step).collect::<Vec<_>>().join("["))
        }
        None if outputs.iter().any(|output| output.len() == offset) => "one output stops short".to_owned(),
        None => "the bytes differ".to_owned(),
    }
}

/// The part of a message that names its kind: an exception's class, a panic's place, or its first words.
fn gist(message: &str) -> Option<String> {
    let line = if message.starts_with("Traceback") {
        message.lines().rfind(|line| line.starts_with(char::is_alphabetic))?.split(':').next()?
    } else {
        message.lines().next()?
    };
    let is_variable = |word: &str| word.parse::<u64>().is_ok() && !line.contains("ended with");
    let words = line.split(' ').map(|word| if is_variable(word) { "N" } else { word });
    let line = words.collect::<Vec<_>>().join(" ");
    Some(escape::prose(&line[..line.floor_char_boundary(100)]))
}
