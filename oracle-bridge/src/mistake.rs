//! Which exceptions show a mistake in the code that raised them, and not in its input.

use std::fmt;

use crate::Exception;
use crate::value::ExceptionClass;

/// The classes that a typo, a missing module or a crash raises, in Python and then in JavaScript, Java and
/// Ruby. A subclass that a library defines is raised on purpose, so it is none of these. `calls.py` has
/// Python's too.
const MISTAKES: [&str; 12] = [
    "NameError",
    "UnboundLocalError",
    "AttributeError",
    "ImportError",
    "ModuleNotFoundError",
    "RecursionError",
    "MemoryError",
    "SystemError",
    "PanicException",
    "ReferenceError",
    "NullPointerException",
    "NoMethodError",
];

/// A group of exceptions names each mistake in it among its bases, after this.
const HOLDS: &str = "holds_";

/// The names of an exception's class and of its bases, wherever in an answer it is.
#[derive(Clone, Copy, Debug)]
pub struct Lineage<'a> {
    /// The name of its own class.
    pub class: &'a str,
    /// The names of the classes that it derives from.
    pub bases: &'a [String],
}

impl<'a> Lineage<'a> {
    /// Whether it is of the class with this name, or of a subclass.
    pub fn is_a(self, class: &str) -> bool {
        self.class == class || self.bases.iter().any(|base| base == class)
    }

    /// Its own class if that shows a mistake, and each such class that it holds as a group.
    pub fn mistakes(self) -> impl Iterator<Item = &'a str> {
        Some(self.class).filter(|class| MISTAKES.contains(class)).into_iter().chain(self.held())
    }

    /// Those of its mistakes that the `expected` exception does not have. One with no class has none.
    pub fn mistakes_beyond(self, expected: Option<Lineage<'_>>) -> impl Iterator<Item = &'a str> {
        self.mistakes()
            .filter(move |own| !expected.is_some_and(|other| other.mistakes().any(|its| its == *own)))
    }

    fn held(self) -> impl Iterator<Item = &'a str> {
        self.bases.iter().filter_map(|base| base.strip_prefix(HOLDS))
    }
}

/// Its class, with the mistakes that it holds, as in `ExceptionGroup[NameError]`.
impl fmt::Display for Lineage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Vec::from_iter(self.held()).join(",") {
            held if held.is_empty() => f.write_str(self.class),
            held => write!(f, "{}[{held}]", self.class),
        }
    }
}

impl Exception {
    /// The exception whose [`Lineage`] is written so. It has no message, and its base classes are not known.
    pub fn from_name(name: &str) -> Self {
        let (class, held) =
            name.strip_suffix(']').and_then(|name| name.split_once('[')).unwrap_or((name, ""));
        let bases = held.split_terminator(',').map(|mistake| format!("{HOLDS}{mistake}")).collect();
        Self { class: class.to_owned(), bases, message: String::new() }
    }

    /// Its class and its bases.
    pub fn lineage(&self) -> Lineage<'_> {
        Lineage { class: &self.class, bases: &self.bases }
    }
}

impl ExceptionClass {
    /// Its name and its bases.
    pub fn lineage(&self) -> Lineage<'_> {
        Lineage { class: &self.name, bases: &self.bases }
    }
}
