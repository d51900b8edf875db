//! One place at which two answers differ, and how such places are gathered.

use std::fmt;

use tribunal_bridge::value::Value;

use super::habit::{Habit, Member};
use super::loosening::Remedy;

/// No more places than this are told apart in one answer.
pub const MAX_MISMATCHES: usize = 100_000;

/// Where two answers differ, and how.
#[derive(Debug)]
pub struct Mismatch {
    /// The step's index.
    pub step: usize,
    /// The way from the step's result to the difference.
    pub path: Vec<Route>,
    /// How many items the containers on that way hold in all.
    pub breadth: usize,
    /// Whether it may only follow from an earlier item that was added or lost.
    pub is_out_of_step: bool,
    /// What each side has there, in Python's notation or as JSON.
    pub expected: String,
    pub actual: String,
    /// What the two strings hold, if both are strings.
    pub texts: Option<[Vec<u8>; 2]>,
    /// The names of the two types, if they are what differs.
    pub types: Option<[String; 2]>,
    pub aspect: Aspect,
    pub remedy: Option<Remedy>,
    /// What it is, if it is a difference of interface.
    pub habit: Option<Habit>,
    /// The part of the innermost object that it lies in.
    pub member: Option<Member>,
}

impl Mismatch {
    /// One in the whole result of the first step.
    pub(super) fn new(aspect: Aspect, expected: String, actual: String, remedy: Option<Remedy>) -> Self {
        Self {
            step: 0,
            path: Vec::new(),
            breadth: 0,
            is_out_of_step: false,
            expected,
            actual,
            texts: None,
            types: None,
            aspect,
            remedy,
            habit: None,
            member: None,
        }
    }
}

/// What it is that differs at one place. `report/wording.rs` has the words for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// The two are of one type, and differ in nothing more particular than their contents.
    Value,
    Type,
    Length,
    Keys,
    KeyOrder,
    SetItems,
    Fields,
    Class,
    ZoneClass,
    SequenceType,
    NumberType,
    SignOfZero,
    LastDigits,
    /// Two strings of JSON hold the same, and are written differently.
    Escapes,
    NumberSpelling,
    StepCount,
    /// One side raises where the other does not.
    WhichRaises,
    ExceptionClass,
    ChangedArguments,
    Printed,
    Warnings,
    ExceptionBases,
    ExceptionAttribute,
    ExitStatus,
    Sharing,
}

impl Aspect {
    /// Whether it is in what a call does besides returning.
    pub fn is_of_effects(self) -> bool {
        use Aspect::{ExceptionAttribute, ExceptionBases, ExitStatus, Printed, Sharing, Warnings};
        matches!(self, Printed | Warnings | ExceptionBases | ExceptionAttribute | ExitStatus | Sharing)
    }

    /// Whether it is only in how something is held or written. What is held is compared apart from that.
    pub fn is_of_form(self) -> bool {
        use Aspect::{Class, Escapes, KeyOrder, NumberSpelling, NumberType, SequenceType, ZoneClass};
        matches!(self, KeyOrder | Class | ZoneClass | SequenceType | NumberType | Escapes | NumberSpelling)
    }
}

/// One move into a value.
#[derive(Debug, PartialEq)]
pub enum Route {
    Index(usize),
    Key(Value),
    /// To the member of a JSON object that has this key, which is given as it is written.
    Member(String),
    Field(String),
    /// To the argument with this label, as the call has left it.
    Argument(String),
}

/// An error holds at least one mismatch.
pub type Comparison = Result<(), Vec<Mismatch>>;

pub fn differ(
    aspect: Aspect,
    expected: impl fmt::Display,
    actual: impl fmt::Display,
    remedy: Option<Remedy>,
) -> Comparison {
    Err(vec![Mismatch::new(aspect, expected.to_string(), actual.to_string(), remedy)])
}

/// A mismatch between values of two types, which have these names.
pub fn differ_in_type(
    expected: impl fmt::Display,
    actual: impl fmt::Display,
    types: [&str; 2],
) -> Comparison {
    amend(differ(Aspect::Type, expected, actual, None), |mismatch| {
        mismatch.types = Some(types.map(str::to_owned))
    })
}

/// The same comparison, with `edit` applied to each of its mismatches.
pub fn amend(mut comparison: Comparison, edit: impl FnMut(&mut Mismatch)) -> Comparison {
    if let Err(mismatches) = &mut comparison {
        mismatches.iter_mut().for_each(edit);
    }
    comparison
}

/// The same comparison, whose mismatches are known to be of this habit.
pub fn of_habit(habit: impl Fn() -> Habit, comparison: Comparison) -> Comparison {
    amend(comparison, |mismatch| mismatch.habit = Some(habit()))
}

pub fn at(route: impl Fn() -> Route, comparison: Comparison) -> Comparison {
    amend(comparison, |mismatch| mismatch.path.insert(0, route()))
}

/// The same for one of so many `items` of a container.
pub fn at_one_of(items: usize, route: impl Fn() -> Route, comparison: Comparison) -> Comparison {
    amend(at(route, comparison), |mismatch| mismatch.breadth += items)
}

/// Makes the comparisons in turn, until they have given `limit` mismatches.
pub fn gather(limit: usize, comparisons: impl IntoIterator<Item = Comparison>) -> Comparison {
    let found = Vec::from_iter(comparisons.into_iter().filter_map(Result::err).flatten().take(limit.max(1)));
    if found.is_empty() { Ok(()) } else { Err(found) }
}

/// Compares two sequences item by item. If their lengths differ, an item has most likely been added or lost,
/// which moves all that follow. So after the first pair that differs comes the first item with no partner,
/// and the rest are marked as out of step.
pub fn sequences<T>(
    limit: usize,
    [expected, actual]: [&[T]; 2],
    compare: impl Fn(&T, &T) -> Comparison,
    [show_expected, show_actual]: [&dyn Fn(&T) -> String; 2],
) -> Comparison {
    let pairs = expected.iter().zip(actual).enumerate();
    let mut items = pairs.map(|(index, (ours, theirs))| {
        at_one_of(expected.len(), || Route::Index(index), compare(ours, theirs))
    });
    if expected.len() == actual.len() {
        return gather(limit, items);
    }
    let end = expected.len().min(actual.len());
    let length = || {
        let (expected, actual) = (expected.get(end).map(show_expected), actual.get(end).map(show_actual));
        at(|| Route::Index(end), differ(Aspect::Length, or_nothing(expected), or_nothing(actual), None))
    };
    let first = items.find(Result::is_err);
    let rest = items.map(|comparison| amend(comparison, |mismatch| mismatch.is_out_of_step = true));
    gather(limit, first.into_iter().chain(std::iter::once_with(length)).chain(rest))
}

/// What a side has, where it may have no item, key or step.
pub fn or_nothing(it: Option<impl fmt::Display>) -> String {
    it.map_or("nothing".to_owned(), |it| it.to_string())
}
