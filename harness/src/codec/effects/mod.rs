//! Finds the differences in what two calls do besides returning, and what would accept them.

mod sharing;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::Regex;
use tribunal_bridge::protocol::{Effect, EffectKind};
use tribunal_bridge::value::{Ending, ExceptionClass, Reply, StepResult, Value};
use tribunal_bridge::{Answer, Outcome};

use super::habit::Habit;
use super::loosening::{Ignore, Loosening, Remedy};
use super::mismatch::{Aspect, Mismatch, Route, or_nothing};
use super::{ReprSteps, steps};

/// An outcome, and what else the call has done. The effects are `None` where they cannot be told.
#[derive(Clone, Copy)]
pub struct Conduct<'a> {
    pub outcome: &'a Outcome,
    pub effects: Option<&'a [Effect]>,
}

impl<'a> From<&'a Answer> for Conduct<'a> {
    fn from(answer: &'a Answer) -> Self {
        Self { outcome: &answer.outcome, effects: answer.effects.as_deref() }
    }
}

impl Loosening {
    /// There is none unless both sides have an answer and can tell their effects.
    pub fn effect_mismatches(&self, expected: Conduct<'_>, actual: Conduct<'_>) -> Vec<Mismatch> {
        let Some((ours, theirs)) = expected.effects.zip(actual.effects) else { return Vec::new() };
        if ours == theirs {
            return Vec::new();
        }
        let Some((wanted, given)) = steps::results(expected.outcome).zip(steps::results(actual.outcome))
        else {
            return Vec::new();
        };
        let is_whole = |effect: &Effect| effect.kind == EffectKind::PrintedInAll;
        let joined = ours.iter().chain(theirs).any(is_whole).then(|| [ours, theirs].map(with_one_print));
        let [ours, theirs] = joined.as_ref().map_or([ours, theirs], |[ours, theirs]| [ours, theirs]);
        let mut found = Vec::new();
        for (index, results) in wanted.0.iter().zip(&given.0).enumerate() {
            let effects =
                [ours, theirs].map(|all| Vec::from_iter(all.iter().filter(|one| one.step == index)));
            if effects[0] != effects[1] {
                let step = Step { loosening: self, results: results.into(), effects };
                found.extend(step.mismatches().into_iter().map(|found| Mismatch { step: index, ..found }));
            }
        }
        let is_ignored =
            |found: &Mismatch| matches!(found.remedy, Some(Remedy::Ignore(what)) if self.ignores(what));
        found.retain(|found| !is_ignored(found));
        found
    }
}

/// One step on both sides, the oracle's first.
struct Step<'a> {
    loosening: &'a Loosening,
    results: [&'a StepResult; 2],
    effects: [Vec<&'a Effect>; 2],
}

impl Step<'_> {
    fn mismatches(&self) -> Vec<Mismatch> {
        let of_ending = match self.results.map(|result| &result.ending) {
            [Ending::Raised(Some(ours)), Ending::Raised(Some(theirs))] => self.exceptions(ours, theirs),
            [Ending::Raised(_), Ending::Raised(_)] => Vec::new(),
            // That only one side raises is the difference, and all else follows from it.
            [Ending::Raised(_), _] | [_, Ending::Raised(_)] => return Vec::new(),
            _ => self.sharing(),
        };
        self.printed().into_iter().chain(self.warnings()).chain(of_ending).collect()
    }

    fn of_kind(&self, side: usize, kind: EffectKind) -> impl Iterator<Item = &Effect> {
        self.effects[side].iter().copied().filter(move |effect| effect.kind == kind)
    }

    /// What this side says of the same matter.
    fn counterpart(&self, side: usize, effect: &Effect) -> Option<&Value> {
        self.effects[side].iter().find(|other| other.is_about_same(effect)).map(|other| &other.value)
    }

    fn printed(&self) -> Option<Mismatch> {
        let texts = [0, 1].map(|side| {
            let text = self.of_kind(side, EffectKind::Printed).find_map(|effect| effect.value.as_str());
            text.map(without_addresses)
        });
        if texts[0] == texts[1] {
            return None;
        }
        let shown = texts.each_ref().map(|text| or_nothing(text.as_deref().map(Value::from)));
        let mismatch = mismatch(Aspect::Printed, shown, Some(Ignore::Printed));
        Some(match texts {
            [Some(ours), Some(theirs)] => {
                Mismatch { texts: Some([ours, theirs].map(|text| text.as_bytes().to_vec())), ..mismatch }
            }
            texts => of_sorts(mismatch, texts.map(|text| or_nothing(text.map(|_| "text")))),
        })
    }

    fn warnings(&self) -> Vec<Mismatch> {
        let lonely = |side: usize| {
            let warnings = self.of_kind(side, EffectKind::Warning);
            warnings.filter(move |warning| self.counterpart(1 - side, warning).is_none()).map(name_of)
        };
        let (mut missing, mut extra) = (lonely(0), lonely(1));
        let next = || {
            let categories = Some([missing.next(), extra.next()]).filter(|pair| *pair != [None, None])?;
            let categories = categories.map(or_nothing);
            Some(of_sorts(mismatch(Aspect::Warnings, categories.clone(), Some(Ignore::Warnings)), categories))
        };
        std::iter::from_fn(next).collect()
    }

    /// As a subclass will do for a class, the candidate's exception may have more bases and more attributes.
    fn exceptions(&self, ours: &ExceptionClass, theirs: &ExceptionClass) -> Vec<Mismatch> {
        let (loosening, lineage) = (self.loosening, theirs.lineage());
        let exit = self.of_kind(0, EffectKind::Exit).filter_map(|exit| {
            let status = self.counterpart(1, exit).filter(|status| **status != exit.value)?;
            Some(mismatch(Aspect::ExitStatus, [&exit.value, status].map(Value::to_string), None))
        });
        // Another class is a difference by itself, and is bound to have other details.
        if loosening.ignores(Ignore::ExceptionClass)
            || !loosening.accepts_exception(Some(ours.lineage()), lineage)
        {
            return exit.collect();
        }
        let remedy = Some(Ignore::ExceptionDetails);
        let bases = self.of_kind(0, EffectKind::Base).map(name_of);
        let bases = bases.filter(|base| !loosening.counts_as(lineage, base)).take(1).map(|base| {
            let sides = [base, "nothing"].map(str::to_owned);
            of_sorts(mismatch(Aspect::ExceptionBases, sides.clone(), remedy), sides)
        });
        let attributes = self.of_kind(0, EffectKind::Attribute).filter_map(|attribute| {
            let (name, value) = (name_of(attribute), self.counterpart(1, attribute));
            // Of an object in an attribute only what it stores is told, so a side may have more than it tells.
            if value.map_or(name.contains('.'), |value| self.is_same(&attribute.value, value)) {
                return None;
            }
            let sides = [attribute.value.to_string(), or_nothing(value)];
            Some(Mismatch {
                path: vec![Route::Field(name.to_owned())],
                habit: Some(Habit::Effect(Aspect::ExceptionAttribute, vec![ours.name.clone()])),
                ..mismatch(Aspect::ExceptionAttribute, sides, remedy)
            })
        });
        exit.chain(bases).chain(attributes).collect()
    }

    fn is_same(&self, expected: &Value, actual: &Value) -> bool {
        let [expected, actual] =
            [expected, actual].map(|value| Reply(vec![Ending::Returned(value.clone()).into()]));
        self.loosening.mismatches(&expected, &actual, &ReprSteps::default(), 1).is_empty()
    }
}

/// The effects, with all that was printed laid to the first step.
fn with_one_print(effects: &[Effect]) -> Vec<Effect> {
    let is_print = |effect: &Effect| matches!(effect.kind, EffectKind::Printed | EffectKind::PrintedInAll);
    let (prints, mut others): (Vec<_>, Vec<_>) = effects.iter().cloned().partition(is_print);
    let text = String::from_iter(prints.iter().filter_map(|print| print.value.as_str()));
    let print =
        Effect { step: 0, kind: EffectKind::Printed, subject: Value::None, value: text.as_str().into() };
    others.extend((!text.is_empty()).then_some(print));
    others
}

fn name_of(effect: &Effect) -> &str {
    effect.subject.as_str().unwrap_or_default()
}

fn mismatch(aspect: Aspect, [expected, actual]: [String; 2], remedy: Option<Ignore>) -> Mismatch {
    Mismatch::new(aspect, expected, actual, remedy.map(Remedy::Ignore))
}

/// The same, where each side has a sort of thing that its symptom can name. All such have one cause.
fn of_sorts(mismatch: Mismatch, sorts: [String; 2]) -> Mismatch {
    Mismatch { habit: Some(Habit::Effect(mismatch.aspect, sorts.to_vec())), types: Some(sorts), ..mismatch }
}

/// The `repr` that an object or a class inherits has its module and its address, which no port could repeat.
fn without_addresses(text: &str) -> Cow<'_, str> {
    static INHERITED: LazyLock<Regex> = LazyLock::new(|| {
        let object = r"(<)(?:[\w.]|<locals>)+\.(\w+ object) at 0x[0-9a-fA-F]{6,}(>)";
        let class = r"(<class ')(?:[\w.]|<locals>)+\.(\w+'>)";
        Regex::new(&format!("{object}|{class}| at 0x[0-9a-fA-F]{{6,}}([>,;])")).expect("it is valid")
    });
    if text.contains('<') { INHERITED.replace_all(text, "$1$2$3$4$5$6") } else { text.into() }
}

/// Whether the candidate exits in a step in which the `expected` answer does not.
pub fn exits_alone(expected: &Outcome, actual: &[Effect]) -> bool {
    let is_expected = |step: usize| {
        let ending = steps::results(expected).and_then(|reply| Some(reply.0.get(step)?.ending.clone()));
        matches!(ending, Some(Ending::Raised(Some(class))) if class.lineage().is_a(SYSTEM_EXIT))
    };
    actual.iter().any(|effect| effect.kind == EffectKind::Exit && !is_expected(effect.step))
}

pub const SYSTEM_EXIT: &str = "SystemExit";
