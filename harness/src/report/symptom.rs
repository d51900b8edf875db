//! Puts a disagreement into a few words, which failures with one likely cause have in common.

use tribunal_bridge::{Encoding, FaultKind, Outcome};

use super::Attributed;
use super::excerpt::Difference;
use super::mismatch::general_path;
use crate::codec::Mismatch;
use crate::judge::Judge;
use crate::util::escape;

pub fn kind_of(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Output(_) => "output",
        Outcome::Rejected(_) | Outcome::Raised(_) => "rejected",
        Outcome::Abstained(_) => "abstained",
        Outcome::Fault(fault) => fault.kind.describe(),
    }
}

pub fn message_of(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Output(_) => String::new(),
        Outcome::Rejected(message) | Outcome::Abstained(message) => message.clone(),
        Outcome::Raised(exception) if exception.message.is_empty() => exception.class.clone(),
        Outcome::Raised(exception) => format!("{}: {}", exception.class, exception.message),
        Outcome::Fault(fault) => fault.message.clone(),
    }
}

/// How the outcomes differ, in words that hold no input and no offset.
pub fn symptom(judge: &Judge, sides: &[Attributed<'_>]) -> String {
    Analysis::of(judge, sides).symptom(judge, sides)
}

/// The symptom without what may change while the mistake stays: how two outputs differ, and where in the input.
/// The names of the fields that lead to the difference are kept, unless they come from `input`.
pub fn kind_of_symptom(judge: &Judge, sides: &[Attributed<'_>], input: &[u8]) -> String {
    // A timeout's message holds its length.
    if let Some(side) = sides.iter().find(|side| side.outcome.fault_kind() == Some(FaultKind::Timeout)) {
        return format!("{}: timeout", side.who);
    }
    symptom_of_kinds(judge, sides).unwrap_or_else(|| {
        let Analysis { bytes, values } = Analysis::of(judge, sides);
        let path = values
            .as_ref()
            .map(|it| general_path(judge.io, &it.path))
            .or(bytes.and_then(|it| it.path))
            .unwrap_or_default();
        let is_field = |name: &&str| {
            name.starts_with(char::is_alphabetic) && memchr::memmem::find(input, name.as_bytes()).is_none()
        };
        let fields = path.split('.').skip(1).filter_map(|step| step.split('[').next()).filter(is_field);
        let what = values
            .filter(|it| it.remedy.is_some() || it.is_of_raising())
            .map_or("a wrong value", |it| it.what);
        [what].into_iter().chain(fields).collect::<Vec<_>>().join(".")
    })
}

/// The first two outcomes that do not agree, the one that should be right first.
pub fn first_disagreement<'a>(judge: &Judge, sides: &[Attributed<'a>]) -> Option<(&'a Outcome, &'a Outcome)> {
    let mut pairs = (0..sides.len())
        .flat_map(|first| sides[first + 1..].iter().map(move |later| (sides[first].outcome, later.outcome)));
    pairs.find(|(expected, actual)| !judge.agrees(expected, actual))
}

/// Where outputs differ. At most one of the two is known.
pub struct Analysis {
    pub bytes: Option<Difference>,
    pub values: Option<Mismatch>,
}

impl Analysis {
    pub fn of(judge: &Judge, sides: &[Attributed<'_>]) -> Self {
        if judge.is_bytewise() {
            return Self { bytes: Difference::of(sides), values: None };
        }
        // The first byte that differs may be one that does not matter.
        let pair = first_disagreement(judge, sides);
        let values = pair.and_then(|(expected, actual)| judge.first_mismatch(expected, actual));
        let is_of_bytes = pair.is_some() && values.is_none() && judge.io.output != Encoding::Values;
        Self { bytes: is_of_bytes.then(|| Difference::of(sides)).flatten(), values }
    }

    pub fn symptom(&self, judge: &Judge, sides: &[Attributed<'_>]) -> String {
        symptom_of_kinds(judge, sides).unwrap_or_else(|| match (&self.values, &self.bytes) {
            (Some(mismatch), _) => match general_path(judge.io, &mismatch.path) {
                path if path.is_empty() => format!("they differ in {}", mismatch.what),
                path => format!("they differ in {}, at {path}", mismatch.what),
            },
            (None, Some(difference)) => symptom_of_bytes(sides, difference),
            (None, None) => "they agree".to_owned(),
        })
    }
}

/// The symptom, unless every side has an output or they all reject alike.
fn symptom_of_kinds(judge: &Judge, sides: &[Attributed<'_>]) -> Option<String> {
    let faulty = sides.iter().find(|side| side.outcome.fault_kind().is_some());
    if let Some(Attributed { who, outcome, .. }) =
        faulty.or(sides.iter().find(|side| !side.outcome.is_answer()))
    {
        return Some(format!("{who}: {}", gist(&message_of(outcome)).unwrap_or(kind_of(outcome).to_owned())));
    }
    let outputs: Vec<_> = sides.iter().filter_map(|side| side.outcome.output()).collect();
    if !outputs.is_empty() && outputs.len() < sides.len() {
        let rejecting =
            sides.iter().filter(|side| side.outcome.is_rejection()).map(|side| side.who.to_string());
        return Some(format!("rejected only by: {}", rejecting.collect::<Vec<_>>().join(", ")));
    }
    let raised =
        || sides.iter().map(|side| side.outcome).filter(|outcome| matches!(outcome, Outcome::Raised(_)));
    if let Some((Outcome::Raised(wanted), Outcome::Raised(given))) =
        raised().zip(raised().skip(1)).find(|(wanted, given)| !judge.agrees(wanted, given))
    {
        return Some(escape::prose(format!("{} is raised in place of {}", given.class, wanted.class)));
    }
    None
}

fn symptom_of_bytes(sides: &[Attributed<'_>], &Difference { offset, ref path, .. }: &Difference) -> String {
    let outputs: Vec<_> = sides.iter().filter_map(|side| side.outcome.output()).collect();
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
    let is_number = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_variable =
        |word: &str| is_number(word.trim_matches(['`', ',', '-'])) && !line.contains("ended with");
    let words = line.split(' ').map(|word| if is_variable(word) { "N" } else { word });
    let line = words.collect::<Vec<_>>().join(" ");
    let (start, rest) = line.split_at(line.floor_char_boundary(100));
    Some(escape::prose(start.trim_end_matches(':')) + if rest.is_empty() { "" } else { "…" })
}
