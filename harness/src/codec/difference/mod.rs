//! Finds the differences between two answers that are made of values, and what would accept them.

mod objects;

use std::fmt::Display;
use std::iter::once_with;

use objects::lay_to;
use tribunal_bridge::value::{Ending, ExceptionClass, Reply, StepResult, Text, Value};

use super::class_in_words;
use super::habit::Habit;
use super::loosening::{Ignore, Loosening, Remedy, Tolerance};
use super::mismatch::{
    Aspect, Comparison, Mismatch, Route, amend, at, at_one_of, differ, differ_in_type, gather, of_habit,
    or_nothing, sequences,
};
use super::pairing::{pair_twins, pair_up};
use super::reprs::{ReprSteps, Reprs};
use super::shapes::{
    all, are_opaque_functions, contents_of, is_in_zone_of_another_class, is_one_kind, items_of, untyped,
};

impl Loosening {
    /// The first `limit` differences. There is none if `actual` is right, given that `expected` is.
    pub fn mismatches(
        &self,
        expected: &Reply,
        actual: &Reply,
        steps: &ReprSteps,
        limit: usize,
    ) -> Vec<Mismatch> {
        let (comparer, shared) = (Comparer { loosening: self, limit }, expected.0.len().min(actual.0.len()));
        // A step that raises in place of binding a name is the last, and that is one difference.
        let is_bound = |reply: &Reply| shared > 0 && reply.0[shared - 1].ending == Ending::Bound;
        let is_cut_short =
            |shorter: &Reply, longer| shorter.0.len() == shared && is_bound(longer) && !is_bound(shorter);
        let compare = |step: usize| {
            let comparison = match (expected.0.get(step), actual.0.get(step)) {
                (Some(expected), Some(actual)) => {
                    comparer.steps(expected, actual, |texts| steps.reprs(step, texts))
                }
                (None, None) => Ok(()),
                _ if is_cut_short(expected, actual) || is_cut_short(actual, expected) => Ok(()),
                (expected, actual) => {
                    differ(Aspect::StepCount, or_nothing(expected), or_nothing(actual), None)
                }
            };
            amend(comparison, |mismatch| mismatch.step = step)
        };
        gather(limit, (0..=shared).map(compare)).err().unwrap_or_default()
    }
}

struct Comparer<'a> {
    loosening: &'a Loosening,
    /// How many mismatches are wanted.
    limit: usize,
}

impl Comparer<'_> {
    /// `as_reprs` says whether two strings that the step has returned show an object.
    fn steps<'t>(
        &self,
        expected: &'t StepResult,
        actual: &'t StepResult,
        as_reprs: impl Fn([&'t str; 2]) -> Option<Reprs<'t>>,
    ) -> Comparison {
        let ending = match (&expected.ending, &actual.ending) {
            (Ending::Returned(expected), Ending::Returned(actual)) => {
                let texts = expected.as_str().zip(actual.as_str()).filter(|(ours, theirs)| ours != theirs);
                self.of_reprs(texts.and_then(|texts| as_reprs(texts.into())), self.values(expected, actual))
            }
            (Ending::Raised(expected), Ending::Raised(Some(actual))) => {
                self.exceptions(expected.as_ref(), actual)
            }
            (Ending::Raised(_), Ending::Raised(_)) | (Ending::Bound, Ending::Bound) => Ok(()),
            _ => return differ(Aspect::WhichRaises, expected, actual, None),
        };
        self.both(ending, || self.changed_arguments(expected, actual))
    }

    fn changed_arguments(&self, expected: &StepResult, actual: &StepResult) -> Comparison {
        let (ours, theirs) = (&expected.changed, &actual.changed);
        let (partners, extra) = pair_twins(ours, theirs, |(label, _)| label.clone());
        let is_in_order = partners.iter().flatten().is_sorted();
        let of_expected = ours.iter().zip(partners).map(|((label, value), partner)| match partner {
            Some(index) if is_in_order => (label, self.values(value, &theirs[index].1)),
            _ => (label, differ(Aspect::ChangedArguments, value, "no change", None)),
        });
        let of_actual = extra.into_iter().map(|index| &theirs[index]);
        let of_actual = of_actual
            .map(|(label, value)| (label, differ(Aspect::ChangedArguments, "no change", value, None)));
        let located = |(label, comparison): (&String, _)| at(|| Route::Argument(label.clone()), comparison);
        gather(self.limit, of_expected.chain(of_actual).map(located))
    }

    /// A difference in one respect does not end the comparison of the rest.
    fn both(&self, first: Comparison, second: impl FnOnce() -> Comparison) -> Comparison {
        gather(self.limit, [first].into_iter().chain(once_with(second)))
    }

    fn exceptions(&self, expected: Option<&ExceptionClass>, actual: &ExceptionClass) -> Comparison {
        let (expected, actual) = (expected.map(ExceptionClass::lineage), actual.lineage());
        if self.loosening.accepts_exception(expected, actual) {
            return Ok(());
        }
        let remedy = Remedy::for_exception(expected, actual);
        of_habit(
            || Habit::of_exceptions(expected, Some(actual)),
            differ(Aspect::ExceptionClass, class_in_words(expected), actual, remedy),
        )
    }

    /// What is left of the comparison of two texts, and what more is known of it, if they show an object.
    fn of_reprs(&self, reprs: Option<Reprs<'_>>, comparison: Comparison) -> Comparison {
        let Some(reprs) = reprs.filter(|_| comparison.is_err()) else { return comparison };
        let is_renamed = reprs.differ_only_in_class();
        if is_renamed && self.loosening.ignores(Ignore::ClassName) {
            return Ok(());
        }
        amend(comparison, |mismatch| {
            mismatch.remedy = is_renamed.then_some(Remedy::Ignore(Ignore::ClassName));
            mismatch.habit = reprs.habit();
            mismatch.member = Some(reprs.member());
        })
    }

    /// A difference, unless the setting `ignore` is on.
    fn unless(&self, ignore: Ignore, aspect: Aspect, ours: impl Display, theirs: impl Display) -> Comparison {
        if self.loosening.ignores(ignore) {
            return Ok(());
        }
        differ(aspect, ours, theirs, Some(Remedy::Ignore(ignore)))
    }

    fn values(&self, expected: &Value, actual: &Value) -> Comparison {
        let types = || Habit::Type([expected, actual].map(|value| value.type_name().to_owned()));
        let unless = |ignore, aspect| of_habit(types, self.unless(ignore, aspect, expected, actual));
        let sequence_type = || unless(Ignore::SequenceType, Aspect::SequenceType);
        let class_name = || unless(Ignore::ClassName, Aspect::Class);
        match (expected, actual) {
            (Value::List(ours), Value::List(theirs)) | (Value::Tuple(ours), Value::Tuple(theirs)) => {
                self.items(&all(ours), &all(theirs))
            }
            (Value::Iterator(ours, our_end), Value::Iterator(theirs, their_end)) => {
                let ending = |end: &Option<ExceptionClass>| {
                    end.as_ref().map_or("the end".to_owned(), |it| format!("raises {}", it.name))
                };
                let ends = match (our_end, their_end) {
                    (Some(ours), Some(theirs)) => self.exceptions(Some(ours), theirs),
                    (None, None) => Ok(()),
                    _ => differ(Aspect::WhichRaises, ending(our_end), ending(their_end), None),
                };
                self.both(self.items(&all(ours), &all(theirs)), || at(|| Route::Index(ours.len()), ends))
            }
            (Value::Set(ours), Value::Set(theirs)) | (Value::FrozenSet(ours), Value::FrozenSet(theirs)) => {
                self.sets(ours, theirs)
            }
            (Value::Set(ours) | Value::FrozenSet(ours), Value::Set(theirs) | Value::FrozenSet(theirs)) => {
                self.both(sequence_type(), || self.sets(ours, theirs))
            }
            (Value::Bytes(ours), Value::ByteArray(theirs))
            | (Value::ByteArray(ours), Value::Bytes(theirs))
                if ours == theirs =>
            {
                sequence_type()
            }
            (Value::Dict(ours), Value::Dict(theirs)) => self.entries(
                ours,
                theirs,
                |key| Route::Key(key.clone()),
                |_, ours, theirs| self.values(ours, theirs),
            ),
            (Value::Object(ours), Value::Object(theirs)) if are_opaque_functions(ours, theirs) => Ok(()),
            (Value::Object(ours), Value::Object(theirs)) => {
                let class = if ours.class == theirs.class { Ok(()) } else { class_name() };
                let whole = || differ(Aspect::Value, expected, actual, None);
                let contents = || self.objects(ours, theirs, whole);
                self.both(class, || amend(contents(), |mismatch| lay_to(ours, mismatch)))
            }
            (Value::Float(ours), Value::Float(theirs)) if ours != theirs => {
                self.floats(ours.0, theirs.0, expected, actual)
            }
            (Value::Complex(a, b), Value::Complex(c, d)) => {
                let [real, imaginary] = [(a, c), (b, d)].map(|(ours, theirs)| match ours == theirs {
                    true => Ok(()),
                    false => self.floats(ours.0, theirs.0, expected, actual),
                });
                let aspect = |part: &Comparison| part.as_ref().err().map(|mismatches| mismatches[0].aspect);
                if aspect(&real) == aspect(&imaginary) { real } else { self.both(real, || imaginary) }
            }
            _ if expected == actual => Ok(()),
            (Value::Str(Text::Unicode(ours)), Value::Str(Text::Unicode(theirs))) => {
                let texts = || Some([ours, theirs].map(|text| text.clone().into_bytes()));
                amend(differ(Aspect::Value, expected, actual, None), |mismatch| mismatch.texts = texts())
            }
            _ if is_in_zone_of_another_class(expected, actual) => {
                unless(Ignore::ClassName, Aspect::ZoneClass)
            }
            _ if is_one_kind(expected, actual) => differ(Aspect::Value, expected, actual, None),
            _ if self.is_number_of_another_type(expected, actual) => {
                unless(Ignore::NumberType, Aspect::NumberType)
            }
            _ => match (
                items_of(expected).zip(items_of(actual)),
                contents_of(expected).zip(contents_of(actual)),
            ) {
                (_, Some((ours, theirs))) if is_one_kind(&ours, &theirs) => {
                    self.both(class_name(), || self.values(&ours, &theirs))
                }
                (Some((ours, theirs)), _) => self.both(sequence_type(), || self.items(&ours, &theirs)),
                _ => {
                    let sides = [expected, actual];
                    let comparison = differ_in_type(expected, actual, sides.map(Value::type_name));
                    // `None` or `False` in place of an object is a wrong result, and not another way to hold
                    // it.
                    let is_other_class = sides.iter().any(|side| matches!(side, Value::Object(_)))
                        && !sides.iter().any(|side| matches!(side, Value::None | Value::Bool(_)));
                    let comparison = if is_other_class { of_habit(types, comparison) } else { comparison };
                    // What excuses the type must not excuse another value in it.
                    let [ours, theirs] = sides.map(untyped);
                    let is_other_value = ours.zip(theirs).is_some_and(|(ours, theirs)| ours != theirs);
                    let value = || {
                        if is_other_value { differ(Aspect::Value, expected, actual, None) } else { Ok(()) }
                    };
                    self.both(comparison, value)
                }
            },
        }
    }

    fn floats(&self, ours: f64, theirs: f64, expected: &Value, actual: &Value) -> Comparison {
        if self.loosening.floats.is_some_and(|tolerance| tolerance.accepts(ours, theirs)) {
            return Ok(());
        }
        let remedy = Tolerance::suggested_for(ours, theirs).map(Remedy::Floats);
        let aspect = match remedy {
            None => Aspect::Value,
            Some(_) if ours == theirs => Aspect::SignOfZero,
            Some(_) => Aspect::LastDigits,
        };
        differ(aspect, expected, actual, remedy)
    }

    /// A whole float may come back as the shortest digits that read as it, as JavaScript prints it. An integer is
    /// never rounded to agree with a float.
    fn is_number_of_another_type(&self, expected: &Value, actual: &Value) -> bool {
        let is_near = |a: f64, b: f64| self.loosening.floats.is_some_and(|tolerance| tolerance.accepts(a, b));
        let rounded = |integer: &tribunal_bridge::value::BigInt| {
            Some(integer)
                .filter(|it| it.bits() <= f64::MAX_EXP as u64)
                .and_then(|it| it.to_string().parse::<f64>().ok())
        };
        expected.is_same_number(actual)
            || match (expected, actual) {
                (Value::Float(float), Value::Int(integer)) => rounded(integer)
                    .is_some_and(|it| it.is_finite() && (it == float.0 || is_near(it, float.0))),
                _ => false,
            }
    }

    fn items(&self, expected: &[&Value], actual: &[&Value]) -> Comparison {
        let show = |item: &&Value| item.to_string();
        sequences(self.limit, [expected, actual], |ours, theirs| self.values(ours, theirs), [&show, &show])
    }

    fn sets(&self, expected: &[Value], actual: &[Value]) -> Comparison {
        self.partners(&all(expected), &all(actual), Aspect::SetItems).1
    }

    /// The index of the partner of each of `expected`, and a mismatch for the items on either side that have none.
    fn partners(
        &self,
        expected: &[&Value],
        actual: &[&Value],
        aspect: Aspect,
    ) -> (Vec<Option<usize>>, Comparison) {
        let quick = Self { limit: 1, ..*self };
        let (partners, extra) =
            pair_up(expected, actual, self.limit, |ours, theirs| quick.values(ours, theirs).is_ok());
        let mut missing =
            expected.iter().zip(&partners).filter(|(_, partner)| partner.is_none()).map(|it| *it.0);
        let mut extra = extra.into_iter().map(|index| actual[index]);
        let lonely = std::iter::from_fn(|| {
            let (missing, extra) = (missing.next(), extra.next());
            let remedy = missing
                .zip(extra)
                .and_then(|(ours, theirs)| quick.values(ours, theirs).err()?.remove(0).remedy);
            missing.or(extra).map(|_| differ(aspect, or_nothing(missing), or_nothing(extra), remedy))
        });
        let comparison = gather(self.limit, lonely);
        (partners, comparison)
    }

    /// `compare` is given a key, and the two values that it has.
    fn entries(
        &self,
        expected: &[(Value, Value)],
        actual: &[(Value, Value)],
        route: fn(&Value) -> Route,
        compare: impl Fn(&Value, &Value, &Value) -> Comparison,
    ) -> Comparison {
        let (our_keys, their_keys): (Vec<_>, Vec<_>) =
            (expected.iter().map(|it| &it.0).collect(), actual.iter().map(|it| &it.0).collect());
        let (partners, keys) = if our_keys == their_keys {
            (Vec::from_iter((0..our_keys.len()).map(Some)), Ok(()))
        } else {
            self.partners(&our_keys, &their_keys, Aspect::Keys)
        };
        let values = expected.iter().zip(&partners).filter_map(|((key, value), partner)| {
            Some(at_one_of(expected.len(), || route(key), compare(key, value, &actual[(*partner)?].1)))
        });
        let order = || {
            if partners.iter().flatten().is_sorted() || self.loosening.ignores(Ignore::KeyOrder) {
                return Ok(());
            }
            let list = |keys: &[&Value]| Value::List(keys.iter().copied().cloned().collect());
            differ(
                Aspect::KeyOrder,
                list(&our_keys),
                list(&their_keys),
                Some(Remedy::Ignore(Ignore::KeyOrder)),
            )
        };
        gather(self.limit, [keys].into_iter().chain(values).chain(once_with(order)))
    }
}
