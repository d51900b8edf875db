//! What an implementation answers to a case's steps.

use super::Value;

/// The result of each step. It ends early at a step that was to bind a name and raised.
#[derive(Clone, Debug, PartialEq)]
pub struct Reply(pub Vec<StepResult>);

/// What one step did.
#[derive(Clone, Debug, PartialEq)]
pub struct StepResult {
    /// How it ended.
    pub ending: Ending,
    /// Each argument that a call changed, with its value afterwards. It is named by its keyword, or as `arg1`,
    /// `arg2` and so on. For a call inside another, the callee's name and a dot come first.
    pub changed: Vec<(String, Value)>,
}

/// How a step ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// With this value.
    Returned(Value),
    /// It bound a name.
    Bound,
    /// With an exception, or with an error that has no class, such as a Rust `Err`.
    Raised(Option<ExceptionClass>),
}

/// An exception's class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExceptionClass {
    /// Its name, without its module.
    pub name: String,
    /// The classes that it derives from, nearest first. `Exception` and `BaseException` go without saying.
    pub bases: Vec<String>,
}

impl ExceptionClass {
    /// The class with this name and these bases, less those that go without saying.
    pub fn new(name: String, mut bases: Vec<String>) -> Self {
        bases.retain(|base| !matches!(base.as_str(), "Exception" | "BaseException" | "object"));
        Self { name, bases }
    }
}

impl From<Ending> for StepResult {
    fn from(ending: Ending) -> Self {
        Self { ending, changed: Vec::new() }
    }
}
