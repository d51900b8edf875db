//! Lists every difference between two answers, so that each can be judged by itself.

use std::sync::Arc;

use tribunal_bridge::value::Calls;
use tribunal_bridge::{FaultKind, Outcome};

use super::effects::effect_mismatches;
use super::mismatch::{Notation, exact_path, general_path, own_path};
use super::nature::{Edit, MAX_EDITS, Respect, each_edit, only_difference, respect_of};
use super::output_diff::mismatches_between;
use super::symptom::{Symptom, SymptomKind, normalized, symptom_of_endings, with_outcomes};
use super::{Attributed, Extent};
use crate::codec::edits::{Change, Texts};
use crate::codec::{Aspect, Codec, Habit, MAX_MISMATCHES, Member, Mismatch, json, steps};
use crate::judge::{Judge, Who};

/// One of the ways in which an answer is not the right one.
#[derive(Clone, Debug)]
pub struct AnswerDifference {
    /// Its words among the other differences.
    pub symptom: Symptom,
    /// The words that it would have if it were the only one, where they are others.
    pub symptom_alone: Option<Symptom>,
    pub kind: SymptomKind,
    pub place: Place,
    /// The index of its step, unless it is of the whole input.
    pub step: Option<usize>,
    pub(super) site: Site,
}

/// What tells a difference from the others in its answer, and finds it again in the answer to a similar
/// input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// The functions, methods and attributes that its step uses.
    pub names: Vec<String>,
    /// The way to it, with every index and key.
    pub path: String,
    /// How many items the containers on that way hold in all.
    pub breadth: usize,
    pub aspect: Option<Aspect>,
    /// For a change in a text, what should be there and what is.
    pub edit: Option<[Vec<u8>; 2]>,
    /// For two numbers or truth values, whether the wrong one is the greater.
    pub is_too_great: Option<bool>,
    /// For a difference in form alone, such as a list for a tuple: the way to it without its indices, and the
    /// same without the keys that are found in the input.
    pub form_at: Option<[String; 2]>,
    /// What it is, if it is a difference of interface.
    pub habit: Option<Habit>,
    /// The part of the innermost object that it lies in.
    pub member: Option<Member>,
}

/// What is needed to show a difference.
#[derive(Clone, Debug)]
pub(super) enum Site {
    WholeAnswer,
    Part(Arc<Mismatch>, Notation),
    Text(Arc<[Vec<u8>; 2]>, Change),
}

/// How finely differences are told apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Grain {
    /// A text or a string that differs is one difference, whose symptom names no edit. This needs no diff.
    Texts,
    /// Each change in a text or a string is one.
    Edits,
}

impl AnswerDifference {
    /// Those of the last side, which must be wrong, from the others. They are in order, and there is at least
    /// one.
    pub fn all(
        judge: &Judge,
        codec: &Codec,
        sides: &[Attributed<'_>],
        input: &[u8],
        grain: Grain,
    ) -> Vec<Self> {
        let judge = &*judge.for_input(input);
        let mut list =
            List { judge, codec, input: judge.io.without_line_end(input), grain, found: Vec::new() };
        let normalized = normalized(judge, sides);
        list.add_outcomes(&with_outcomes(sides, normalized.as_deref()));
        list.add_effects(effect_mismatches(judge, sides));
        if list.found.is_empty() {
            list.add_whole(Symptom::Agreement);
        }
        list.found
    }

    fn of_whole(symptom: Symptom, kind: SymptomKind) -> Self {
        Self {
            symptom,
            symptom_alone: None,
            kind,
            place: Place::default(),
            step: None,
            site: Site::WholeAnswer,
        }
    }
}

impl Place {
    /// Whether the two are one difference in form, in the same part of what the same calls give.
    pub fn has_form_of(&self, other: &Self) -> bool {
        let paths = self.form_at.as_ref().zip(other.form_at.as_ref());
        paths.is_some_and(|(ours, theirs)| ours[0] == theirs[0] || ours[1] == theirs[1])
            && (&self.names, self.aspect) == (&other.names, other.aspect)
    }
}

struct List<'a> {
    judge: &'a Judge,
    codec: &'a Codec,
    input: &'a [u8],
    grain: Grain,
    found: Vec<AnswerDifference>,
}

impl List<'_> {
    fn add_outcomes(&mut self, sides: &[Attributed<'_>]) {
        let judge = self.judge;
        if let Some(symptom) = symptom_of_endings(judge, sides) {
            // A timeout's message holds its length.
            let late = sides.iter().find(|side| side.outcome.fault_kind() == Some(FaultKind::Timeout));
            let kind =
                late.map_or_else(|| SymptomKind::of_ending(&symptom), |it| SymptomKind::Timeout(it.who));
            let [expected, actual] = [0, sides.len() - 1].map(|side| sides[side].outcome.lineage());
            let is_unwritable = judge.io.gives_values()
                && sides[sides.len() - 1].outcome.fault_kind() == Some(FaultKind::BadOutput);
            let habit = match &symptom {
                Symptom::OtherException { .. } => Some(Habit::of_exceptions(expected, actual)),
                Symptom::NoAnswer(Who::Candidate, gist) if is_unwritable => {
                    Some(Habit::Unwritable(gist.clone()))
                }
                _ => None,
            };
            let place = Place { habit, ..Place::default() };
            return self.found.push(AnswerDifference { place, ..AnswerDifference::of_whole(symptom, kind) });
        }
        let (actual, others) = sides.split_last().expect("there are sides to compare");
        let mut expected = Vec::from_iter(others.iter().map(|side| side.outcome));
        expected.dedup_by_key(|outcome| outcome.output());
        for expected in expected.into_iter().filter(|expected| !judge.agrees(expected, actual.outcome)) {
            self.add_outputs(expected, actual.outcome);
        }
    }

    fn add_effects(&mut self, mismatches: Vec<Mismatch>) {
        let calls = mismatches.first().and_then(|_| self.codec.calls_in(self.input));
        for mut mismatch in mismatches {
            let names = names_in_step(calls.as_ref(), mismatch.step);
            // What one function prints or shares says nothing of another.
            if let Some(Habit::Effect(Aspect::Printed | Aspect::Sharing, words)) = &mut mismatch.habit {
                words.extend(names.first().cloned());
            }
            self.add_part(mismatch, Notation::Python, names, true);
        }
    }

    fn add_whole(&mut self, symptom: Symptom) {
        self.found.push(AnswerDifference::of_whole(symptom, SymptomKind::of_output(None, "", self.input)));
    }

    fn add_outputs(&mut self, expected: &Outcome, actual: &Outcome) {
        let Some((old, new)) = expected.output().zip(actual.output()) else { return };
        let (notation, mismatches) = mismatches_between(self.judge, expected, actual, Extent::Excerpt);
        if mismatches.is_empty() {
            return self.add_text(Texts { old, new });
        }
        // Where a container is not as it should be, its punctuation cannot be told from its layout.
        let is_in_a_token = |mismatch: &Mismatch| {
            matches!(mismatch.aspect, Aspect::Value | Aspect::Escapes | Aspect::NumberSpelling)
        };
        let has_other_layout = notation == Notation::Bytes
            && mismatches.iter().all(is_in_a_token)
            && !json::layout(old).eq(json::layout(new));
        let (count, calls) = (mismatches.len(), self.codec.calls_in(self.input));
        for mismatch in mismatches {
            let names = names_in_step(calls.as_ref(), mismatch.step);
            self.add_part(mismatch, notation, names, count == 1);
        }
        if has_other_layout {
            self.add_whole(Symptom::OnlyIn(Respect::WhiteSpace, None));
        } else if count >= MAX_MISMATCHES {
            self.add_whole(Symptom::TooMany);
        }
    }

    fn add_part(&mut self, mismatch: Mismatch, notation: Notation, names: Vec<String>, is_only_one: bool) {
        let Mismatch { aspect, breadth, step, ref path, .. } = mismatch;
        let is_telling = mismatch.remedy.is_some()
            || aspect.is_of_form()
            || aspect.is_of_effects()
            || aspect == Aspect::WhichRaises;
        let kind =
            SymptomKind::of_output(is_telling.then_some(aspect), &general_path(notation, path), self.input);
        let form_at =
            aspect.is_of_form().then(|| [b"", self.input].map(|input| own_path(notation, path, input)));
        let is_too_great =
            (aspect == Aspect::Value).then(|| is_greater(&mismatch.actual, &mismatch.expected)).flatten();
        // Keys have no type that would say which orders are of one mistake.
        let is_order = aspect == Aspect::KeyOrder && notation == Notation::Python;
        let habit = if is_order { Some(Habit::KeyOrder(names.clone())) } else { mismatch.habit.clone() };
        let place = Place {
            habit,
            member: mismatch.member.clone(),
            names,
            path: exact_path(notation, path),
            breadth,
            aspect: Some(aspect),
            edit: None,
            is_too_great,
            form_at,
        };
        let symptom = Symptom::of_part(&mismatch, notation, is_only_one);
        let symptom_alone =
            Some(Symptom::of_part(&mismatch, notation, true)).filter(|alone| *alone != symptom);
        let mismatch = Arc::new(mismatch);
        let site = Site::Part(mismatch.clone(), notation);
        let whole = AnswerDifference { symptom, symptom_alone, kind, place, step: Some(step), site };
        match &mismatch.texts {
            Some([old, new]) => self.add_edits(whole, Texts { old, new }, None),
            None => self.found.push(whole),
        }
    }

    fn add_text(&mut self, texts @ Texts { old, new }: Texts<'_>) {
        let offset = old.iter().zip(new).take_while(|(ours, theirs)| ours == theirs).count();
        let path = [old, new].iter().find_map(|output| json::path_at(output, offset)).unwrap_or_default();
        let kind = SymptomKind::of_output(None, &path, self.input);
        let outputs = (self.grain == Grain::Edits).then(|| Arc::new([old, new].map(<[u8]>::to_vec)));
        self.add_edits(AnswerDifference::of_whole(Symptom::of_text(texts), kind), texts, outputs);
    }

    /// Adds the changes that `whole` is made of. `outputs` are the texts, unless those are strings in an
    /// answer.
    fn add_edits(&mut self, whole: AnswerDifference, texts: Texts<'_>, outputs: Option<Arc<[Vec<u8>; 2]>>) {
        if self.grain == Grain::Texts {
            return self.found.push(whole);
        }
        let room = MAX_EDITS.min(MAX_MISMATCHES.saturating_sub(self.found.len())).max(1);
        let (edits, is_all) = each_edit(texts, self.input, room);
        let is_only_edit = edits.len() == 1;
        let difference = |(change, edit): (Change, Option<Edit>)| {
            let respect = respect_of(texts, &change).filter(|_| !is_only_edit);
            let alone = respect.and_then(|respect| whole.symptom.only_in(respect, edit.clone()));
            let sides = [&texts.old[change.old.clone()], &texts.new[change.new.clone()]];
            AnswerDifference {
                symptom: whole.symptom.clone().with_edit(edit),
                symptom_alone: whole.symptom_alone.clone().or(alone),
                place: Place { edit: Some(sides.map(<[u8]>::to_vec)), ..whole.place.clone() },
                site: outputs.clone().map_or(whole.site.clone(), |outputs| Site::Text(outputs, change)),
                ..whole.clone()
            }
        };
        self.found.extend(edits.into_iter().map(difference));
        if !is_all {
            // What is true of the whole text is true of the changes that were not listed.
            let is_described = only_difference(texts).is_some() || !whole.symptom.names_an_edit();
            self.found.push(if is_described {
                whole
            } else {
                AnswerDifference { symptom: Symptom::TooMany, ..whole }
            });
        }
    }
}

fn names_in_step(calls: Option<&Calls>, index: usize) -> Vec<String> {
    let step = calls.and_then(|calls| calls.0.get(index));
    step.into_iter().flat_map(steps::names_in).map(str::to_owned).collect()
}

/// Compares two numbers or truth values, in Python's notation or as JSON.
fn is_greater(first: &str, second: &str) -> Option<bool> {
    let number = |text: &str| match text {
        "True" | "true" => Some(1.0),
        "False" | "false" => Some(0.0),
        _ => text.parse::<f64>().ok(),
    };
    let (a, b) = (number(first)?, number(second)?);
    // Integers that round to one float are told apart by their digits.
    Some(if a == b { ((first.len(), first) > (second.len(), second)) == (a > 0.0) } else { a > b })
}

#[cfg(test)]
mod tests;
