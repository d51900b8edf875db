//! Says which implementation is to be compared with the oracle.

use tribunal_bridge::{Program, PythonTarget};

use crate::suite::known_failures::KnownFailures;
use crate::suite::{Definition, Suite};

/// What a Rust function is called, unless `suite.toml` has a name for it.
pub const CLOSURE: &str = "closure";

/// Which implementation to compare with the oracle. The default is the first candidate in `suite.toml`.
///
/// Paths are relative to the current folder.
#[derive(Clone, Debug, Default)]
pub struct Candidate(pub(super) Kind);

#[derive(Clone, Debug, Default)]
pub(super) enum Kind {
    #[default]
    First,
    All,
    Named(String),
    Control(String),
    Given(Box<Definition>),
    /// One of this test program's: the worker that serves it, and which test target this is, as far as is known.
    Closure(Box<Program>, Box<Definition>),
}

impl Candidate {
    /// The one of this name in `suite.toml`.
    pub fn named(name: impl Into<String>) -> Self {
        Self(Kind::Named(name.into()))
    }

    /// Every one in `suite.toml`, for a verb that takes several.
    pub fn all() -> Self {
        Self(Kind::All)
    }

    /// One of the suite's negative controls.
    pub fn control(name: impl Into<String>) -> Self {
        Self(Kind::Control(name.into()))
    }

    /// A Python function, class or module, such as `"port.py:slugify".parse()?`.
    pub fn python(function: PythonTarget) -> Self {
        Self::given(Definition { python: Some(function), ..Definition::default() })
    }

    /// A program and its arguments. It is run once for each input, from stdin to stdout.
    pub fn command(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::given(Definition {
            command: Some(words.into_iter().map(Into::into).collect()),
            ..Definition::default()
        })
    }

    /// A program that speaks the worker protocol, and its arguments.
    pub fn worker(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::given(Definition {
            worker: Some(words.into_iter().map(Into::into).collect()),
            ..Definition::default()
        })
    }

    /// The closure that the test target of this name gives for the suite. The target is built first.
    pub fn test(name: impl Into<String>) -> Self {
        Self::given(Definition { test: Some(name.into()), ..Definition::default() })
    }

    /// Lets a function, command or worker call the oracle's own function.
    #[must_use]
    pub fn calling_oracle(mut self) -> Self {
        if let Kind::Given(definition) = &mut self.0 {
            definition.calls_oracle = true;
        }
        self
    }

    /// Gives a Python function a Python of its own, by name or by path.
    #[must_use]
    pub fn with_interpreter(mut self, interpreter: impl Into<String>) -> Self {
        if let Kind::Given(definition) = &mut self.0 {
            definition.interpreter = Some(interpreter.into());
        }
        self
    }

    /// Names the cargo package that is the source of a Python function's extension module. A search builds that
    /// with probes, and leaves the installed module alone.
    #[must_use]
    pub fn with_extension(mut self, package: impl Into<String>) -> Self {
        if let Kind::Given(definition) = &mut self.0 {
            definition.cargo = Some(package.into());
        }
        self
    }

    fn given(definition: Definition) -> Self {
        Self(Kind::Given(Box::new(definition)))
    }

    pub(crate) fn closure(worker: Program, test: Option<String>, cargo: Option<String>) -> Self {
        Self(Kind::Closure(Box::new(worker), Box::new(Definition { test, cargo, ..Definition::default() })))
    }

    /// Its definition, unless that is in a suite or it has none.
    pub(crate) fn definition(&self) -> Option<&Definition> {
        if let Kind::Given(definition) = &self.0 { Some(definition) } else { None }
    }

    /// Its definition, if it is Python and no control.
    pub(crate) fn python_definition<'a>(&'a self, suite: &'a Suite) -> Option<&'a Definition> {
        let definition = self.definition().or(self.entry(suite).map(|(_, definition)| definition));
        definition.filter(|definition| definition.python.is_some())
    }

    pub(crate) fn control_name(&self) -> Option<&str> {
        if let Kind::Control(name) = &self.0 { Some(name) } else { None }
    }

    /// Its name and definition in `suite.toml`. A closure has those of the candidate that names its test target.
    pub(crate) fn entry<'a>(&self, suite: &'a Suite) -> Option<&'a (String, Definition)> {
        let mut entries = suite.config.candidates.iter();
        match &self.0 {
            Kind::First => entries.next(),
            Kind::Named(wanted) => entries.find(|(name, _)| name == wanted),
            Kind::Given(own) | Kind::Closure(_, own) => entries.find(|(_, entry)| entry.is_same_test(own)),
            Kind::All | Kind::Control(_) => None,
        }
    }

    /// The name that its list of known failures is filed under, if it can have one.
    pub(crate) fn list_name<'a>(&self, suite: &'a Suite) -> Option<&'a str> {
        let has_list = |name: &str| KnownFailures::path(suite, name).exists();
        match (self.entry(suite), &self.0) {
            // A closure keeps the list that it had before `suite.toml` named it.
            (Some((name, entry)), _) if entry.test.is_some() && !has_list(name) && has_list(CLOSURE) => {
                Some(CLOSURE)
            }
            (Some((name, _)), _) => Some(name),
            (None, Kind::Closure(..)) => Some(CLOSURE),
            (None, _) => self.definition()?.test.is_some().then_some(CLOSURE),
        }
    }

    /// `candidates`, with the suite's own in place of [`Candidate::all`]. If it has none, the default says so.
    pub(crate) fn spelled_out(candidates: &[Self], suite: &Suite) -> Vec<Self> {
        let own = Vec::from_iter(suite.config.candidates.iter().map(|(name, _)| Self::named(name)));
        let spell = |candidate: &Self| match candidate.0 {
            Kind::All if own.is_empty() => vec![Self::default()],
            Kind::All => own.clone(),
            _ => vec![candidate.clone()],
        };
        candidates.iter().flat_map(spell).collect()
    }

    /// The same, or the default if there are none.
    pub(crate) fn chosen(candidates: &[Self], suite: &Suite) -> Vec<Self> {
        if candidates.is_empty() { vec![Self::default()] } else { Self::spelled_out(candidates, suite) }
    }
}
