//! Finds the symptom of a disagreement: what failures with one likely cause have in common.

use std::borrow::Cow;

use tribunal_bridge::Outcome;

use super::Attributed;
use super::excerpt::ellipsis;
use super::mismatch::{Notation, general_path};
use super::nature::{Edit, Respect, first_change, only_difference};
use super::output_diff::Pair;
use crate::codec::edits::Texts;
use crate::codec::{Aspect, Mismatch, class_in_words};
use crate::judge::{Judge, Who};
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
        Outcome::Raised(exception) if exception.message.is_empty() => exception.lineage().to_string(),
        Outcome::Raised(exception) => format!("{}: {}", exception.lineage(), exception.message),
        Outcome::Fault(fault) => fault.message.clone(),
    }
}

/// How some outcomes differ. It holds no input and no offset, and its text is escaped. `wording.rs` puts it in words.
#[derive(Clone, Debug, PartialEq)]
pub enum Symptom {
    Agreement,
    /// One side has a fault or abstains, with this gist of its message.
    NoAnswer(Who, String),
    /// Only these sides reject the input. `reason` is the last one's class and first words, as far as it has them.
    RejectedOnlyBy {
        sides: Vec<Who>,
        reason: Vec<String>,
    },
    OtherException {
        expected: String,
        actual: String,
    },
    /// Outputs that have parts differ first at this path, which has no indices. Unless they are compared as values,
    /// they are JSON that is compared byte for byte.
    Part {
        path: String,
        aspect: Aspect,
        is_of_values: bool,
        particulars: Option<Particulars>,
    },
    EmptyOutput,
    /// For white space, it may have the first edit.
    OnlyIn(Respect, Option<Edit>),
    StopsShort,
    /// `None` for another word or number.
    FirstEdit(Option<Edit>),
    /// It stands for the differences that come after the last that can be listed.
    TooMany,
}

/// What more can be said of two parts that differ.
#[derive(Clone, Debug, PartialEq)]
pub enum Particulars {
    Types { expected: String, actual: String },
    EmptyString,
    OnlyIn(Respect),
    FirstEdit(Edit),
}

/// A symptom without what may change while the mistake stays: how two outputs differ, and where in the input.
#[derive(Clone, Debug, PartialEq)]
pub enum SymptomKind {
    Timeout(Who),
    /// The two do not both have an output.
    Ending(Symptom),
    /// `fields` lead to the difference, apart from any that come from the input. The aspect is kept only where it is
    /// more than a wrong value.
    Output {
        aspect: Option<Aspect>,
        fields: Vec<String>,
    },
}

impl Symptom {
    /// For sides that are normalized and whose outputs have been set against each other.
    pub(super) fn of_pairs(
        judge: &Judge,
        sides: &[Attributed<'_>],
        pairs: &[Pair<'_>],
        input: &[u8],
    ) -> Self {
        let of_outputs = || pairs.first().map_or(Self::Agreement, |pair| symptom_of_outputs(pair, input));
        symptom_of_endings(judge, sides).unwrap_or_else(of_outputs)
    }

    /// That of one place, with no edit. It says "only" of two strings just where the outputs differ nowhere
    /// else.
    pub(super) fn of_part(mismatch: &Mismatch, notation: Notation, is_only_mismatch: bool) -> Self {
        let types = mismatch.types.as_ref().map(|names| names.each_ref().map(escape::prose));
        let of_strings = || match mismatch.texts.as_ref()? {
            [old, new] if old.is_empty() || new.is_empty() => Some(Particulars::EmptyString),
            [old, new] => only_difference(Texts { old, new })
                .filter(|respect| is_only_mismatch && *respect != Respect::WhiteSpace)
                .map(Particulars::OnlyIn),
        };
        Self::Part {
            path: general_path(notation, &mismatch.path),
            aspect: mismatch.aspect,
            is_of_values: notation != Notation::Bytes,
            particulars: types
                .map(|[expected, actual]| Particulars::Types { expected, actual })
                .or_else(of_strings),
        }
    }

    /// That of two outputs that have no parts, with no edit.
    pub(super) fn of_text(texts @ Texts { old, new }: Texts<'_>) -> Self {
        match only_difference(texts) {
            _ if old.is_empty() || new.is_empty() => Self::EmptyOutput,
            Some(respect) => Self::OnlyIn(respect, None),
            None if old.starts_with(new) || new.starts_with(old) => Self::StopsShort,
            None => Self::FirstEdit(None),
        }
    }

    /// Whether a symptom that has no edit yet is of one change in a text, and not of the whole text.
    pub(super) fn names_an_edit(&self) -> bool {
        matches!(
            self,
            Self::OnlyIn(Respect::WhiteSpace, _) | Self::FirstEdit(_) | Self::Part { particulars: None, .. }
        )
    }

    pub(super) fn with_edit(mut self, edit: Option<Edit>) -> Self {
        match &mut self {
            Self::OnlyIn(Respect::WhiteSpace, slot) | Self::FirstEdit(slot) => *slot = edit,
            Self::Part { particulars: slot @ None, .. } => *slot = edit.map(Particulars::FirstEdit),
            _ => {}
        }
        self
    }

    /// The symptom that the same two texts would have if they differed only in this respect, if it has words.
    pub(super) fn only_in(&self, respect: Respect, edit: Option<Edit>) -> Option<Self> {
        let mut symptom = self.clone();
        match &mut symptom {
            Self::Part { .. } if respect == Respect::WhiteSpace => return None,
            Self::Part { particulars, .. } => *particulars = Some(Particulars::OnlyIn(respect)),
            _ => symptom = Self::OnlyIn(respect, None).with_edit(edit),
        }
        Some(symptom)
    }
}

impl SymptomKind {
    pub(super) fn of_ending(symptom: &Symptom) -> Self {
        let mut symptom = symptom.clone();
        if let Symptom::RejectedOnlyBy { reason, .. } = &mut symptom {
            reason.clear();
        }
        Self::Ending(symptom)
    }

    pub(super) fn of_output(aspect: Option<Aspect>, path: &str, input: &[u8]) -> Self {
        let is_field = |name: &&str| {
            name.starts_with(char::is_alphabetic) && memchr::memmem::find(input, name.as_bytes()).is_none()
        };
        let fields = path.split('.').skip(1).filter_map(|step| step.split('[').next()).filter(is_field);
        Self::Output { aspect, fields: fields.map(str::to_owned).collect() }
    }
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
pub(super) fn symptom_of_endings(judge: &Judge, sides: &[Attributed<'_>]) -> Option<Symptom> {
    let faulty = sides.iter().find(|side| side.outcome.fault_kind().is_some());
    if let Some(side) = faulty.or(sides.iter().find(|side| !side.outcome.is_answer())) {
        let gist = gist(&message_of(side.outcome)).unwrap_or(kind_of(side.outcome).to_owned());
        return Some(Symptom::NoAnswer(side.who, gist));
    }
    let rejecting = Vec::from_iter(sides.iter().filter(|side| side.outcome.is_rejection()));
    if let Some(last) = rejecting.last().filter(|_| rejecting.len() < sides.len()) {
        let sides = rejecting.iter().map(|side| side.who).collect();
        return Some(Symptom::RejectedOnlyBy { sides, reason: reason_for_rejection(last.outcome) });
    }
    let class = |outcome: &Outcome| escape::prose(class_in_words(outcome.lineage()));
    let differs = |(expected, actual): &(&Outcome, &Outcome)| !judge.agrees(expected, actual);
    let raised = || rejecting.iter().map(|side| side.outcome).filter(|outcome| outcome.lineage().is_some());
    // A mistake also differs from a rejection that has no class.
    let outermost =
        rejecting.first().zip(rejecting.last()).map(|(first, last)| (first.outcome, last.outcome));
    let (expected, actual) = raised().zip(raised().skip(1)).chain(outermost).find(differs)?;
    Some(Symptom::OtherException { expected: class(expected), actual: class(actual) })
}

/// Its class, and the first words of its message, up to any that may be the input's.
fn reason_for_rejection(outcome: &Outcome) -> Vec<String> {
    let (class, message) = match outcome {
        Outcome::Raised(exception) => (escape::prose(&exception.class), exception.message.clone()),
        other => (String::new(), message_of(other)),
    };
    let words = message.split([':', ',', '\n']).next().unwrap_or_default().split(' ');
    let words = words.take_while(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic()));
    let words = Vec::from_iter(words.take(REASON_WORDS)).join(" ");
    [class, words.trim().to_owned()].into_iter().filter(|part| !part.is_empty()).collect()
}

/// That of their first difference.
fn symptom_of_outputs(pair: &Pair<'_>, input: &[u8]) -> Symptom {
    let Some(first) = pair.mismatches.first() else {
        let edit = pair.lines.first().and_then(|lines| first_change(pair.texts, lines, input));
        return Symptom::of_text(pair.texts).with_edit(edit);
    };
    let strings = first.texts.as_ref().map(|[old, new]| Texts { old, new });
    let edit = strings.and_then(|texts| first_change(texts, texts.changed_lines().first()?, input));
    Symptom::of_part(first, pair.notation, pair.mismatches.len() == 1).with_edit(edit)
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
    Some(escape::prose(start.trim_end_matches(':')) + ellipsis(!rest.is_empty()))
}
