//! Compares two objects, by their fields, their attributes or their `repr`.

use tribunal_bridge::value::{Object, State, Text, Value};

use super::Comparer;
use crate::codec::habit::{Habit, Member};
use crate::codec::loosening::Ignore;
use crate::codec::mismatch::{Aspect, Comparison, Mismatch, Route, at, differ, gather, of_habit};
use crate::codec::reprs::Reprs;
use crate::codec::shapes::{as_entries, names, repr_among};

/// The attributes that hold what an object's `repr` and `str` give, where those alone do not stand for it.
const SHOWN: [&str; 2] = ["_repr", "_str"];

impl Comparer<'_> {
    /// Compares all but their classes. `whole` gives a difference that has no parts.
    pub(super) fn objects(
        &self,
        expected: &Object,
        actual: &Object,
        whole: impl Fn() -> Comparison,
    ) -> Comparison {
        let classes = [&*expected.class, &*actual.class];
        let compare = |key: &Value, ours: &Value, theirs: &Value| {
            let is_shown = key.as_str().is_some_and(|key| SHOWN.contains(&key));
            let texts = ours.as_str().zip(theirs.as_str()).filter(|_| is_shown);
            self.of_reprs(
                texts.map(|texts| Reprs { texts: texts.into(), classes }),
                self.values(ours, theirs),
            )
        };
        let field = |key: &Value| match key {
            Value::Str(Text::Unicode(name)) => Route::Field(name.clone()),
            _ => Route::Field(key.to_string()),
        };
        match (&expected.state, &actual.state) {
            // A named tuple is also read by position, so no setting accepts fields in another order.
            (State::Fields(ours), State::Fields(theirs)) if names(ours) != names(theirs) => {
                let shared = ours.iter().filter_map(|(name, value)| {
                    let (_, other) = theirs.iter().find(|(other, _)| other == name)?;
                    Some(at(|| Route::Field(name.clone()), self.values(value, other)))
                });
                let fields = differ(Aspect::Fields, names(ours), names(theirs), None);
                self.both(fields, || gather(self.limit, shared))
            }
            (State::Fields(ours), State::Fields(theirs))
            | (State::Attributes(ours), State::Attributes(theirs)) => {
                self.entries(&as_entries(ours), &as_entries(theirs), field, compare)
            }
            // An object that has all the fields of the oracle's record is that record, whatever else it has.
            (State::Fields(ours), State::Attributes(theirs))
                if !ours.is_empty()
                    && ours.iter().all(|(name, _)| theirs.iter().any(|(other, _)| other == name)) =>
            {
                let same_fields =
                    ours.iter().filter_map(|(name, _)| theirs.iter().find(|(other, _)| other == name));
                self.entries(
                    &as_entries(ours),
                    &as_entries(&Vec::from_iter(same_fields.cloned())),
                    field,
                    compare,
                )
            }
            // The port's object might have stood for a record, and so was written with its fields too.
            (State::Repr(_), State::Attributes(theirs)) if repr_among(theirs).is_some() => {
                let state = repr_among(theirs).cloned().map(State::Repr).expect("it has one");
                self.objects(expected, &Object { class: actual.class.clone(), state }, whole)
            }
            // Attributes are listed by name, so their order says nothing.
            (
                State::Fields(ours) | State::Attributes(ours),
                State::Fields(theirs) | State::Attributes(theirs),
            ) => {
                let class =
                    self.unless(Ignore::ClassName, Aspect::Class, "a record", "another kind of object");
                let class = of_habit(|| Habit::Type(classes.map(str::to_owned)), class);
                let sorted = |named: &[(String, Value)]| {
                    let mut named = named.to_vec();
                    named.sort_by(|a, b| a.0.cmp(&b.0));
                    as_entries(&named)
                };
                self.both(class, || self.entries(&sorted(ours), &sorted(theirs), field, compare))
            }
            (State::Member(name, ours), State::Member(other, theirs)) if name == other => {
                at(|| Route::Field("value".to_owned()), self.values(ours, theirs))
            }
            (State::Base(ours), State::Base(theirs)) => self.values(ours, theirs),
            // A `repr` most often starts with its class's name.
            (State::Repr(ours), State::Repr(theirs)) => {
                let renamed = theirs.as_str().map(|text| text.replacen(&actual.class, &expected.class, 1));
                if ours == theirs || renamed.is_some_and(|it| ours.as_str() == Some(&it)) {
                    return Ok(());
                }
                let texts = ours.as_str().zip(theirs.as_str());
                self.of_reprs(texts.map(|texts| Reprs { texts: texts.into(), classes }), whole())
            }
            _ => whole(),
        }
    }
}

/// Says which part of an object a difference lies in, unless it lies in another object within that.
pub(super) fn lay_to(object: &Object, mismatch: &mut Mismatch) {
    let (State::Fields(_) | State::Attributes(_)) = object.state else { return };
    let class = object.class.clone();
    match (mismatch.path.first(), mismatch.aspect) {
        (Some(Route::Field(field)), _) if mismatch.member.is_none() => {
            mismatch.member = Some(Member { class, field: Some(field.clone()), is_in_repr: false });
        }
        (None, Aspect::Fields | Aspect::Keys) => {
            let names = [mismatch.expected.clone(), mismatch.actual.clone()];
            mismatch.habit = Some(Habit::Fields { class, names });
        }
        _ => {}
    }
}
