//! Says which implementation is to be compared with the oracle.

use std::fmt;
use std::sync::Arc;

use tribunal_bridge::{Confinement, Deadlines, Implementation, PythonTarget};

use crate::suite::{Definition, Suite};

/// What a Rust function is called in reports, and the name of its list of known failures.
pub(super) const CLOSURE: &str = "closure";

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
    Closure(Launcher),
}

/// Gives a fresh implementation that keeps to these deadlines and this confinement.
#[derive(Clone)]
pub(super) struct Launcher(pub Arc<dyn Fn(Deadlines, Confinement) -> Arc<dyn Implementation> + Send + Sync>);

impl fmt::Debug for Launcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Launcher")
    }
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

    fn given(definition: Definition) -> Self {
        Self(Kind::Given(Box::new(definition)))
    }

    /// A Rust function, as what starts it.
    pub(crate) fn launched_by(
        launch: impl Fn(Deadlines, Confinement) -> Arc<dyn Implementation> + Send + Sync + 'static,
    ) -> Self {
        Self(Kind::Closure(Launcher(Arc::new(launch))))
    }

    /// Its definition, unless that is in a suite or it has none.
    pub(crate) fn definition(&self) -> Option<&Definition> {
        if let Kind::Given(definition) = &self.0 { Some(definition) } else { None }
    }

    /// Its definition, if it is Python and no control.
    pub(crate) fn python_definition<'a>(&'a self, suite: &'a Suite) -> Option<&'a Definition> {
        let mut candidates = suite.config.candidates.iter();
        let listed = candidates.find(|(name, _)| self.is_of_suite() && self.list_name(suite) == Some(name));
        let definition = self.definition().or(listed.map(|(_, definition)| definition));
        definition.filter(|definition| definition.python.is_some())
    }

    /// Whether it is one of those in `suite.toml`.
    pub(crate) fn is_of_suite(&self) -> bool {
        matches!(self.0, Kind::First | Kind::All | Kind::Named(_))
    }

    pub(crate) fn control_name(&self) -> Option<&str> {
        if let Kind::Control(name) = &self.0 { Some(name) } else { None }
    }

    /// The name that its list of known failures is filed under, if it can have one.
    pub(crate) fn list_name<'a>(&'a self, suite: &'a Suite) -> Option<&'a str> {
        match &self.0 {
            Kind::First => suite.config.candidates.first().map(|(name, _)| name.as_str()),
            Kind::Named(name) => Some(name),
            Kind::Closure(_) => Some(CLOSURE),
            Kind::All | Kind::Control(_) | Kind::Given(_) => None,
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
