//! Puts a disagreement into a few words, which failures with one likely cause have in common.

use std::borrow::Cow;

use tribunal_bridge::{Encoding, FaultKind, Outcome};

use super::Attributed;
use super::excerpt::{Difference, Extent};
use super::mismatch::{Notation, general_path};
use super::nature::{WHITE_SPACE, first_change, only_difference};
use super::output_diff::Pair;
use crate::codec::edits::Texts;
use crate::judge::Judge;
use crate::util::escape;

/// How many words of a rejection's message tell it from others.
const REASON_WORDS: usize = 8;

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
pub fn symptom(judge: &Judge, sides: &[Attributed<'_>], input: &[u8]) -> String {
    let normalized = normalized(judge, sides);
    let sides = with_outcomes(sides, normalized.as_deref());
    symptom_of_pairs(judge, &sides, &Pair::all(judge, &sides, Extent::Excerpt), input)
}

/// The symptom of sides that are normalized and whose outputs have been set against each other.
pub fn symptom_of_pairs(judge: &Judge, sides: &[Attributed<'_>], pairs: &[Pair<'_>], input: &[u8]) -> String {
    match (symptom_of_kinds(judge, sides), pairs.first()) {
        (Some(symptom), _) => symptom + &reason_for_rejection(sides).unwrap_or_default(),
        (None, Some(pair)) => symptom_of_outputs(pair, input),
        (None, None) => "they agree".to_owned(),
    }
}

/// The symptom without what may change while the mistake stays: how two outputs differ, and where in the input.
/// The names of the fields that lead to the difference are kept, unless they come from `input`.
pub fn kind_of_symptom(judge: &Judge, sides: &[Attributed<'_>], input: &[u8]) -> String {
    // A timeout's message holds its length.
    if let Some(side) = sides.iter().find(|side| side.outcome.fault_kind() == Some(FaultKind::Timeout)) {
        return format!("{}: timeout", side.who);
    }
    symptom_of_kinds(judge, sides).unwrap_or_else(|| {
        let pair = (!judge.is_bytewise()).then(|| first_disagreement(judge, sides)).flatten();
        let values = pair.and_then(|(expected, actual)| judge.first_mismatch(expected, actual));
        let path = match &values {
            Some(it) => general_path(Notation::of_values(judge), &it.path),
            None if judge.io.output == Encoding::Values => String::new(),
            None => Difference::of(sides).and_then(|it| it.path).unwrap_or_default(),
        };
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

/// What `normalize` makes of the outcomes, if the suite has it and they disagree even so.
pub fn normalized<'a>(judge: &Judge, sides: &[Attributed<'a>]) -> Option<Vec<Cow<'a, Outcome>>> {
    (judge.normalizer.is_some() && first_disagreement(judge, sides).is_some())
        .then(|| sides.iter().map(|side| judge.normalized(side.outcome)).collect())
}

/// The sides with those outcomes, if there are any, in place of their own.
pub fn with_outcomes<'a>(
    sides: &[Attributed<'a>],
    outcomes: Option<&'a [Cow<'_, Outcome>]>,
) -> Vec<Attributed<'a>> {
    let side = |(index, side): (usize, &Attributed<'a>)| Attributed {
        outcome: outcomes.map_or(side.outcome, |outcomes| &outcomes[index]),
        ..*side
    };
    sides.iter().enumerate().map(side).collect()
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

/// Where only some sides reject the input: the first words of the last one's message, up to any that may be the input's.
fn reason_for_rejection(sides: &[Attributed<'_>]) -> Option<String> {
    let is_split =
        sides.iter().all(|it| it.outcome.is_answer()) && sides.iter().any(|it| it.outcome.output().is_some());
    let outcome = sides.iter().map(|side| side.outcome).rfind(|it| is_split && it.is_rejection())?;
    let (class, message) = match outcome {
        Outcome::Raised(exception) => (escape::prose(&exception.class), exception.message.as_str()),
        Outcome::Rejected(message) => (String::new(), message.as_str()),
        _ => return None,
    };
    let words = message.split([':', ',', '\n']).next()?.split(' ');
    let words = words.take_while(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic()));
    let words = Vec::from_iter(words.take(REASON_WORDS)).join(" ");
    let parts = Vec::from_iter([class.as_str(), words.trim()].into_iter().filter(|part| !part.is_empty()));
    (!parts.is_empty()).then(|| format!(" ({})", parts.join(": ")))
}

fn symptom_of_outputs(pair: &Pair<'_>, input: &[u8]) -> String {
    let (texts @ Texts { old, new }, mismatches) = (pair.texts, &pair.mismatches);
    if let Some(first) = mismatches.first() {
        let place = match general_path(pair.notation, &first.path) {
            path if !pair.is_of_values() && first.is_of_value() => format!("at {path}"),
            path if !pair.is_of_values() => format!("at {path}, in {}", first.what),
            path if path.is_empty() => format!("in {}", first.what),
            path => format!("in {}, at {path}", first.what),
        };
        let types =
            first.types.as_ref().map(|[old, new]| escape::prose(format!(": {new} in place of {old}")));
        let strings = first.texts.as_ref().map(|[old, new]| Texts { old, new });
        let more = types.or_else(|| nature_of_strings(strings?, mismatches.len() == 1, input));
        return format!("they differ {place}{}", more.unwrap_or_default());
    }
    let first_change = || first_change(texts, pair.lines.first()?, input);
    match only_difference(texts) {
        _ if old.is_empty() || new.is_empty() => "an output is empty".to_owned(),
        Some(WHITE_SPACE) => {
            format!(
                "they differ only in {WHITE_SPACE}{}",
                first_change().map(|it| format!(": {it}")).unwrap_or_default()
            )
        }
        Some(respect) => format!("they differ only in {respect}"),
        None if old.starts_with(new) || new.starts_with(old) => "one output stops short".to_owned(),
        None => {
            format!("the first difference: {}", first_change().as_deref().unwrap_or("another word or number"))
        }
    }
}

/// What can be added about two strings inside the outputs. A rule may excuse a failure by these words, so they say
/// "only" just where the outputs have no other mismatch.
fn nature_of_strings(texts: Texts<'_>, is_only_mismatch: bool, input: &[u8]) -> Option<String> {
    match only_difference(texts).filter(|_| is_only_mismatch) {
        _ if texts.old.is_empty() || texts.new.is_empty() => Some(": a string is empty".to_owned()),
        Some(respect) if respect != WHITE_SPACE => Some(format!(", only in {respect}")),
        _ => first_change(texts, texts.changed_lines().first()?, input).map(|change| format!(": {change}")),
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
