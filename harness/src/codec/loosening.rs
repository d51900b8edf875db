//! The `[compare]` table: the differences between two answers that a suite accepts.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tribunal_bridge::{Encoding, Lineage, PythonTarget};

/// The tolerances that are suggested, the strictest first. The last is about the precision of an `f32`.
const USUAL_TOLERANCES: [f64; 3] = [1e-12, 1e-9, 1e-6];

/// By default nothing is accepted.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Loosening {
    pub floats: Option<Tolerance>,
    pub ignore: BTreeSet<Ignore>,
    /// The oracle's class for each of the candidate's, by bare name.
    pub exceptions: BTreeMap<String, String>,
    /// A Python function that every answer goes through.
    pub normalize: Option<PythonTarget>,
}

/// How far apart two finite floats may be, as in Python's `math.isclose`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerance {
    pub rel: f64,
    pub abs: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ignore {
    KeyOrder,
    SequenceType,
    NumberType,
    ClassName,
    ExceptionClass,
    ParameterNames,
    ExceptionDetails,
    Printed,
    Warnings,
    Sharing,
    Subclasses,
}

/// A setting that would accept one difference.
#[derive(Clone, Debug)]
pub enum Remedy {
    Floats(Tolerance),
    Ignore(Ignore),
    Exception { candidate: String, oracle: String },
}

impl Remedy {
    /// The one for an exception of another class. None is suggested for a mistake, which is to be mended.
    pub fn for_exception(expected: Option<Lineage<'_>>, actual: Lineage<'_>) -> Option<Self> {
        let oracle = expected.filter(|_| actual.mistakes_beyond(expected).next().is_none())?;
        Some(Self::Exception { candidate: actual.class.to_owned(), oracle: oracle.class.to_owned() })
    }
}

impl Tolerance {
    pub(super) fn accepts(self, a: f64, b: f64) -> bool {
        a.is_finite() && b.is_finite() && (a - b).abs() <= (self.rel * a.abs().max(b.abs())).max(self.abs)
    }

    /// The strictest usual one that accepts these.
    pub(super) fn suggested_for(a: f64, b: f64) -> Option<Self> {
        USUAL_TOLERANCES
            .into_iter()
            .map(|rel| Self { rel, abs: 0.0 })
            .find(|tolerance| tolerance.accepts(a, b))
    }
}

impl Loosening {
    /// The words that `ignore` takes, in the order of [`Ignore`].
    pub const IGNORABLE: [&str; 11] = [
        "key-order",
        "sequence-type",
        "number-type",
        "class-name",
        "exception-class",
        "parameter-names",
        "exception-details",
        "printed",
        "warnings",
        "sharing",
        "subclasses",
    ];

    /// Whether a port need not treat an instance of a subclass of a built-in type as the oracle does.
    pub fn ignores_subclasses(&self) -> bool {
        self.ignores(Ignore::Subclasses)
    }

    /// Whether a port may call its parameters what it likes.
    pub fn ignores_parameter_names(&self) -> bool {
        self.ignores(Ignore::ParameterNames)
    }

    pub fn is_exact(&self) -> bool {
        *self == Self::default()
    }

    /// Refuses a setting that could have no effect on this kind of output, or that would accept anything.
    pub fn validate(&self, output: Encoding) -> Result<(), String> {
        let is_structured = matches!(output, Encoding::Json | Encoding::Values);
        let is_plain_name =
            |name: &String| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_sane = |it: Tolerance| (0.0..1.0).contains(&it.rel) && (0.0..f64::INFINITY).contains(&it.abs);
        if !is_structured
            && (self.floats.is_some() || self.ignore.iter().any(|it| *it != Ignore::ExceptionClass))
        {
            Err("text and bytes have no numbers, keys or types to compare; set the output in `io` to \"json\" or \
                 \"values\", or use `normalize`".to_owned())
        } else if output != Encoding::Values
            && self.ignore.iter().any(|what| *what >= Ignore::ExceptionDetails)
        {
            Err("subclasses, and what a call does besides returning, are compared only where the output in `io` is \"values\""
                .to_owned())
        } else if !self.floats.is_none_or(is_sane) {
            Err("in `floats`, `rel` is from 0 to below 1, and `abs` is a finite number from 0".to_owned())
        } else if !self.exceptions.iter().all(|(from, to)| is_plain_name(from) && is_plain_name(to)) {
            Err("`exceptions` maps the candidate's class to the oracle's, each named without its module"
                .to_owned())
        } else if self.normalize.as_ref().is_some_and(|target| target.function.is_none()) {
            Err("`normalize` names a function, as FILE:FUNCTION".to_owned())
        } else {
            Ok(())
        }
    }

    pub(super) fn ignores(&self, what: Ignore) -> bool {
        self.ignore.contains(&what)
    }

    /// Whether the exception `actual` will do for `expected`, which is `None` for a rejection that names no
    /// class. A mistake does only for the same one, or for the class that `exceptions` gives it by name.
    pub fn accepts_exception(&self, expected: Option<Lineage<'_>>, actual: Lineage<'_>) -> bool {
        let is_mapped = |name: &str| {
            self.exceptions.get(name).zip(expected).is_some_and(|(class, expected)| class == expected.class)
        };
        let is_of_class = |expected: Lineage<'_>| {
            self.ignores(Ignore::ExceptionClass) || self.counts_as(actual, expected.class)
        };
        actual.mistakes_beyond(expected).all(is_mapped) && expected.is_none_or(is_of_class)
    }

    /// Whether the candidate's exception is of this class, or of one that `exceptions` maps to it.
    pub(super) fn counts_as(&self, actual: Lineage<'_>, class: &str) -> bool {
        actual.is_a(class) || self.exceptions.iter().any(|(own, mapped)| mapped == class && actual.is_a(own))
    }

    /// Takes in a remedy. False if that would undo another setting.
    pub fn adopt(&mut self, remedy: Remedy) -> bool {
        match remedy {
            Remedy::Floats(Tolerance { rel, .. }) => {
                let floats = self.floats.get_or_insert_default();
                std::mem::replace(&mut floats.rel, rel) < rel
            }
            Remedy::Ignore(what) => self.ignore.insert(what),
            // A class that stands for two of the oracle's cannot be mapped.
            Remedy::Exception { candidate, .. } if self.exceptions.contains_key(&candidate) => {
                self.ignore.insert(Ignore::ExceptionClass)
            }
            Remedy::Exception { candidate, oracle } => self.exceptions.insert(candidate, oracle).is_none(),
        }
    }

    /// The flags of `compare` that accept as much. It has none for one class of exception, so all are accepted.
    pub fn flags(&self) -> Vec<String> {
        let mut ignored = self.ignore.clone();
        ignored.extend((!self.exceptions.is_empty()).then_some(Ignore::ExceptionClass));
        if ignored.contains(&Ignore::ExceptionClass) {
            ignored.remove(&Ignore::ExceptionDetails);
        }
        let ignored = ignored.into_iter().map(|it| format!("--ignore {}", Self::IGNORABLE[it as usize]));
        ignored.chain(self.floats.map(|it| format!("--floats {:e}", it.rel))).collect()
    }

    /// The settings that this has and `stricter` lacks.
    pub fn settings_beyond(&self, stricter: &Self) -> Vec<String> {
        let present = stricter.settings();
        self.settings().into_iter().filter(|setting| !present.contains(setting)).collect()
    }

    /// Each setting, as `suite.toml` spells it.
    pub fn settings(&self) -> Vec<String> {
        let floats = self.floats.map(|Tolerance { rel, abs }| {
            let abs = if abs > 0.0 { format!(", abs = {abs:?}") } else { String::new() };
            format!("floats = {{ rel = {rel:?}{abs} }}")
        });
        let setting =
            |key: &str, value: Result<toml::Value, _>| value.ok().map(|value| format!("{key} = {value}"));
        let ignore =
            setting("ignore", toml::Value::try_from(&self.ignore)).filter(|_| !self.ignore.is_empty());
        let exceptions = setting("exceptions", toml::Value::try_from(&self.exceptions))
            .filter(|_| !self.exceptions.is_empty());
        let normalize =
            self.normalize.as_ref().and_then(|target| setting("normalize", toml::Value::try_from(target)));
        [floats, ignore, exceptions, normalize].into_iter().flatten().collect()
    }
}
