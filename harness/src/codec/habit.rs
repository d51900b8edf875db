//! Differences of interface, which can be recognized in any answer, whatever call has given it.

use tribunal_bridge::Lineage;

use super::Aspect;

/// A way in which a port differs wherever the matter comes up. Two differences with one habit have one cause.
/// Each pair has the oracle's side first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Habit {
    /// It raises another class of exception.
    Exception([String; 2]),
    /// It holds the same in another type or class, such as a list for a tuple.
    Type([String; 2]),
    /// It gives an object that cannot be written, for this reason.
    Unwritable(String),
    /// It has keys in another order, in what these functions give.
    KeyOrder(Vec<String>),
    /// Its objects of this class have fields of other names.
    Fields { class: String, names: [String; 2] },
    /// Its `repr` of this class holds the same and is laid out otherwise, with the marks that only one side
    /// has.
    Repr { class: String, marks: [String; 2] },
    /// It does something else besides returning. These words tell that from other differences in its aspect.
    Effect(Aspect, Vec<String>),
}

impl Habit {
    /// That of two rejections, which need not have a class.
    pub fn of_exceptions(expected: Option<Lineage<'_>>, actual: Option<Lineage<'_>>) -> Self {
        Self::Exception([expected, actual].map(|side| side.map_or("", |lineage| lineage.class).to_owned()))
    }
}

/// The part of an object in which a difference lies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// The oracle's class.
    pub class: String,
    /// `None` where a `repr` does not say.
    pub field: Option<String>,
    /// Whether it is seen only through what the object's `repr` or `str` gives.
    pub is_in_repr: bool,
}
