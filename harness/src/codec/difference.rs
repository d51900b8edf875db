//! Finds the first difference between two answers that are made of values, and what would accept it.

use std::borrow::Cow;
use std::fmt;

use tribunal_bridge::value::{
    Ending, ExceptionClass, Object, Reply, State, StepResult, Text, Time, Value, Zone,
};

use super::loosening::{Ignore, Loosening, Remedy, Tolerance};
use super::pairing::pair_up;

/// Where two answers first differ, and how.
#[derive(Debug)]
pub struct Mismatch {
    /// The step's index.
    pub step: usize,
    /// The way from the step's result to the difference.
    pub path: Vec<Route>,
    /// What each side has there, in Python's notation.
    pub expected: String,
    pub actual: String,
    /// What differs, in words that quote neither side.
    pub what: &'static str,
    pub remedy: Option<Remedy>,
}

impl Mismatch {
    /// Whether one side raises where the other does not.
    pub fn is_of_raising(&self) -> bool {
        self.what == WHICH_RAISES
    }
}

const WHICH_RAISES: &str = "which side raises";

/// One move into a value.
#[derive(Debug)]
pub enum Route {
    Index(usize),
    Key(Value),
    Field(String),
    /// To the argument with this label, as the call has left it.
    Argument(String),
}

type Comparison = Result<(), Box<Mismatch>>;

/// What a side has where it has no item, key or step.
const NOTHING: &str = "nothing";

fn differ(
    what: &'static str,
    expected: impl fmt::Display,
    actual: impl fmt::Display,
    remedy: Option<Remedy>,
) -> Comparison {
    Err(Box::new(Mismatch {
        step: 0,
        path: Vec::new(),
        expected: expected.to_string(),
        actual: actual.to_string(),
        what,
        remedy,
    }))
}

fn at(route: impl FnOnce() -> Route, comparison: Comparison) -> Comparison {
    comparison.map_err(|mut mismatch| {
        mismatch.path.insert(0, route());
        mismatch
    })
}

impl Loosening {
    /// `None` if `actual` is right, given that `expected` is.
    pub fn first_mismatch(&self, expected: &Reply, actual: &Reply) -> Option<Mismatch> {
        (0..expected.0.len().max(actual.0.len())).find_map(|step| {
            let comparison = match (expected.0.get(step), actual.0.get(step)) {
                (Some(expected), Some(actual)) => self.steps(expected, actual),
                (expected, actual) => {
                    differ("the number of steps", or_nothing(expected), or_nothing(actual), None)
                }
            };
            comparison.err().map(|mismatch| Mismatch { step, ..*mismatch })
        })
    }

    fn steps(&self, expected: &StepResult, actual: &StepResult) -> Comparison {
        match (&expected.ending, &actual.ending) {
            (Ending::Returned(expected), Ending::Returned(actual)) => self.values(expected, actual)?,
            (Ending::Raised(Some(expected)), Ending::Raised(Some(actual))) => {
                self.exceptions(expected, actual)?
            }
            (Ending::Raised(_), Ending::Raised(_)) | (Ending::Bound, Ending::Bound) => {}
            _ => differ(WHICH_RAISES, expected, actual, None)?,
        }
        for index in 0..expected.changed.len().max(actual.changed.len()) {
            let (label, comparison) = match (expected.changed.get(index), actual.changed.get(index)) {
                (Some((label, expected)), Some((other, actual))) if label == other => {
                    (label, self.values(expected, actual))
                }
                (Some((label, value)), _) if !actual.changed.iter().any(|(other, _)| other == label) => {
                    (label, differ("which arguments change", value, "no change", None))
                }
                (_, Some((label, value))) => {
                    (label, differ("which arguments change", "no change", value, None))
                }
                (Some((label, value)), None) => {
                    (label, differ("which arguments change", value, "no change", None))
                }
                (None, None) => unreachable!("the index is within one list"),
            };
            at(|| Route::Argument(label.clone()), comparison)?;
        }
        Ok(())
    }

    fn exceptions(&self, expected: &ExceptionClass, actual: &ExceptionClass) -> Comparison {
        if self.accepts_exception(&expected.name, &actual.name, &actual.bases) {
            return Ok(());
        }
        let remedy = Remedy::Exception { candidate: actual.name.clone(), oracle: expected.name.clone() };
        differ("the exception's class", &expected.name, &actual.name, Some(remedy))
    }

    fn values(&self, expected: &Value, actual: &Value) -> Comparison {
        // Each of these ends the comparison, unless the setting that it names is on.
        let unless = |ignore, what| {
            if self.ignores(ignore) {
                Ok(())
            } else {
                differ(what, expected, actual, Some(Remedy::Ignore(ignore)))
            }
        };
        let sequence_type = || unless(Ignore::SequenceType, "the type of sequence");
        let class_name = || unless(Ignore::ClassName, "the class");
        match (expected, actual) {
            (Value::List(ours), Value::List(theirs)) | (Value::Tuple(ours), Value::Tuple(theirs)) => {
                self.items(&all(ours), &all(theirs))
            }
            (Value::Iterator(ours, our_end), Value::Iterator(theirs, their_end)) => {
                self.items(&all(ours), &all(theirs))?;
                let ending = |end: &Option<ExceptionClass>| {
                    end.as_ref().map_or("the end".to_owned(), |it| format!("raises {}", it.name))
                };
                at(
                    || Route::Index(ours.len()),
                    match (our_end, their_end) {
                        (Some(ours), Some(theirs)) => self.exceptions(ours, theirs),
                        (None, None) => Ok(()),
                        _ => differ(WHICH_RAISES, ending(our_end), ending(their_end), None),
                    },
                )
            }
            (Value::Set(ours), Value::Set(theirs)) | (Value::FrozenSet(ours), Value::FrozenSet(theirs)) => {
                self.sets(ours, theirs)
            }
            (Value::Set(ours) | Value::FrozenSet(ours), Value::Set(theirs) | Value::FrozenSet(theirs)) => {
                sequence_type().and_then(|()| self.sets(ours, theirs))
            }
            (Value::Bytes(ours), Value::ByteArray(theirs))
            | (Value::ByteArray(ours), Value::Bytes(theirs))
                if ours == theirs =>
            {
                sequence_type()
            }
            (Value::Dict(ours), Value::Dict(theirs)) => {
                self.entries(ours, theirs, |key| Route::Key(key.clone()))
            }
            (Value::Object(ours), Value::Object(theirs)) => {
                if ours.class != theirs.class {
                    class_name()?;
                }
                self.objects(ours, theirs).unwrap_or_else(|| differ("the value", expected, actual, None))
            }
            (Value::Float(ours), Value::Float(theirs)) if ours != theirs => {
                self.floats(ours.0, theirs.0, expected, actual)
            }
            (Value::Complex(a, b), Value::Complex(c, d)) => [(a, c), (b, d)]
                .iter()
                .filter(|(ours, theirs)| ours != theirs)
                .try_for_each(|(ours, theirs)| self.floats(ours.0, theirs.0, expected, actual)),
            _ if expected == actual => Ok(()),
            _ if is_in_zone_of_another_class(expected, actual) => {
                unless(Ignore::ClassName, "the class of the zone")
            }
            _ if is_one_kind(expected, actual) => differ("the value", expected, actual, None),
            _ if self.is_number_of_another_type(expected, actual) => {
                unless(Ignore::NumberType, "the type of number")
            }
            _ => match (
                items_of(expected).zip(items_of(actual)),
                contents_of(expected).zip(contents_of(actual)),
            ) {
                (_, Some((ours, theirs))) if is_one_kind(&ours, &theirs) => {
                    class_name().and_then(|()| self.values(&ours, &theirs))
                }
                (Some((ours, theirs)), _) => sequence_type().and_then(|()| self.items(&ours, &theirs)),
                _ => differ("the type", expected, actual, None),
            },
        }
    }

    fn floats(&self, ours: f64, theirs: f64, expected: &Value, actual: &Value) -> Comparison {
        if self.floats.is_some_and(|tolerance| tolerance.accepts(ours, theirs)) {
            return Ok(());
        }
        let remedy = Tolerance::suggested_for(ours, theirs).map(Remedy::Floats);
        let what = match remedy {
            None => "the value",
            Some(_) if ours == theirs => "the sign of zero",
            Some(_) => "the last digits of a float",
        };
        differ(what, expected, actual, remedy)
    }

    /// A whole float may come back as the shortest digits that read as it, as JavaScript prints it. An integer is
    /// never rounded to agree with a float.
    fn is_number_of_another_type(&self, expected: &Value, actual: &Value) -> bool {
        let is_near = |a: f64, b: f64| self.floats.is_some_and(|tolerance| tolerance.accepts(a, b));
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
        (0..expected.len().max(actual.len())).try_for_each(|index| {
            at(
                || Route::Index(index),
                match (expected.get(index), actual.get(index)) {
                    (Some(expected), Some(actual)) => self.values(expected, actual),
                    (expected, actual) => {
                        differ("the length", or_nothing(expected), or_nothing(actual), None)
                    }
                },
            )
        })
    }

    fn sets(&self, expected: &[Value], actual: &[Value]) -> Comparison {
        self.partners(&all(expected), &all(actual), "the items of a set").map(drop)
    }

    /// The index of the partner of each of `expected`, if every item on both sides has one.
    fn partners(
        &self,
        expected: &[&Value],
        actual: &[&Value],
        what: &'static str,
    ) -> Result<Vec<usize>, Box<Mismatch>> {
        let partners = pair_up(expected, actual, |ours, theirs| self.values(ours, theirs).is_ok());
        let missing = partners.iter().position(Option::is_none).map(|index| expected[index]);
        let mut is_taken = vec![false; actual.len()];
        partners.iter().flatten().for_each(|index| is_taken[*index] = true);
        let extra = is_taken.iter().position(|is_taken| !is_taken).map(|index| actual[index]);
        if missing.is_some() || extra.is_some() {
            let remedy =
                missing.zip(extra).and_then(|(ours, theirs)| self.values(ours, theirs).err()?.remedy);
            differ(what, or_nothing(missing), or_nothing(extra), remedy)?;
        }
        Ok(partners.into_iter().flatten().collect())
    }

    fn entries(
        &self,
        expected: &[(Value, Value)],
        actual: &[(Value, Value)],
        route: fn(&Value) -> Route,
    ) -> Comparison {
        let (our_keys, their_keys): (Vec<_>, Vec<_>) =
            (expected.iter().map(|it| &it.0).collect(), actual.iter().map(|it| &it.0).collect());
        let partners = if our_keys == their_keys {
            Vec::from_iter(0..our_keys.len())
        } else {
            self.partners(&our_keys, &their_keys, "the keys")?
        };
        for ((key, value), partner) in expected.iter().zip(&partners) {
            at(|| route(key), self.values(value, &actual[*partner].1))?;
        }
        if partners.is_sorted() || self.ignores(Ignore::KeyOrder) {
            return Ok(());
        }
        let list = |keys: Vec<&Value>| Value::List(keys.into_iter().cloned().collect());
        differ(
            "the order of the keys",
            list(our_keys),
            list(their_keys),
            Some(Remedy::Ignore(Ignore::KeyOrder)),
        )
    }

    /// Compares all but their classes. `None` if they differ in a way that has no parts.
    fn objects(&self, expected: &Object, actual: &Object) -> Option<Comparison> {
        let field = |key: &Value| {
            Route::Field(if let Value::Str(Text::Unicode(name)) = key {
                name.clone()
            } else {
                key.to_string()
            })
        };
        match (&expected.state, &actual.state) {
            // A named tuple is also read by position, so no setting accepts fields in another order.
            (State::Fields(ours), State::Fields(theirs)) if names(ours) != names(theirs) => {
                Some(differ("the fields", names(ours), names(theirs), None))
            }
            (State::Fields(ours), State::Fields(theirs))
            | (State::Attributes(ours), State::Attributes(theirs)) => {
                Some(self.entries(&as_entries(ours), &as_entries(theirs), field))
            }
            // Attributes are listed by name, so their order says nothing.
            (
                State::Fields(ours) | State::Attributes(ours),
                State::Fields(theirs) | State::Attributes(theirs),
            ) => {
                if !self.ignores(Ignore::ClassName) {
                    return Some(differ(
                        "the class",
                        "a record",
                        "another kind of object",
                        Some(Remedy::Ignore(Ignore::ClassName)),
                    ));
                }
                let sorted = |named: &[(String, Value)]| {
                    let mut named = named.to_vec();
                    named.sort_by(|a, b| a.0.cmp(&b.0));
                    as_entries(&named)
                };
                Some(self.entries(&sorted(ours), &sorted(theirs), field))
            }
            (State::Member(name, ours), State::Member(other, theirs)) if name == other => {
                Some(at(|| Route::Field("value".to_owned()), self.values(ours, theirs)))
            }
            (State::Base(ours), State::Base(theirs)) => Some(self.values(ours, theirs)),
            // A `repr` most often starts with its class's name.
            (State::Repr(ours), State::Repr(theirs)) => {
                let renamed = theirs.as_str().map(|text| text.replacen(&actual.class, &expected.class, 1));
                (ours == theirs || renamed.is_some_and(|it| ours.as_str() == Some(&it))).then_some(Ok(()))
            }
            _ => None,
        }
    }
}

fn all(items: &[Value]) -> Vec<&Value> {
    items.iter().collect()
}

fn or_nothing(it: Option<impl fmt::Display>) -> String {
    it.map_or(NOTHING.to_owned(), |it| it.to_string())
}

fn names(named: &[(String, Value)]) -> Value {
    Value::List(named.iter().map(|(name, _)| Value::Str(Text::Unicode(name.clone()))).collect())
}

/// Whether two times read the same and have one offset from UTC, in zones of two classes.
fn is_in_zone_of_another_class(expected: &Value, actual: &Value) -> bool {
    let (ours, theirs) = match (expected, actual) {
        (Value::Time(ours), Value::Time(theirs)) => (ours, theirs),
        (Value::DateTime(date, ours), Value::DateTime(other, theirs)) if date == other => (ours, theirs),
        _ => return false,
    };
    let (Some(zone), Some(other)) = (&ours.zone, &theirs.zone) else { return false };
    let class = |zone: &Zone| if let Zone::Other(zone) = zone { Some(zone.class.clone()) } else { None };
    class(zone) != class(other)
        && zone.offset().is_some_and(|offset| other.offset() == Some(offset))
        && *ours == Time { zone: ours.zone.clone(), ..theirs.clone() }
}

fn as_entries(named: &[(String, Value)]) -> Vec<(Value, Value)> {
    named.iter().map(|(name, value)| (Value::Str(Text::Unicode(name.clone())), value.clone())).collect()
}

/// The items of what `sequence-type` takes for a sequence. A named tuple is one.
fn items_of(value: &Value) -> Option<Vec<&Value>> {
    match value {
        Value::List(items) | Value::Tuple(items) | Value::Iterator(items, None) => Some(all(items)),
        Value::Object(object) => match &object.state {
            State::Fields(fields) => Some(fields.iter().map(|(_, value)| value).collect()),
            State::Base(base) => items_of(base),
            _ => None,
        },
        _ => None,
    }
}

/// What is left of a value without its class: the standard value in a subclass, or a dict of an object's fields.
fn contents_of(value: &Value) -> Option<Cow<'_, Value>> {
    let Value::Object(object) = value else { return Some(Cow::Borrowed(value)) };
    match &object.state {
        State::Base(base) => Some(Cow::Borrowed(base)),
        State::Fields(named) | State::Attributes(named) => Some(Cow::Owned(Value::Dict(as_entries(named)))),
        State::Member(..) | State::Repr(_) => None,
    }
}

fn is_one_kind(a: &Value, b: &Value) -> bool {
    std::mem::discriminant(a) == std::mem::discriminant(b)
}
