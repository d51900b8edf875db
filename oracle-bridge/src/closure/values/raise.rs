//! The ways in which a port ends without a value.

use crate::value::{ExceptionClass, State, Value};
use crate::{Exception, FaultKind, IntoOutcome, Outcome};

/// An error that names a Python exception, or says that a case is not ported.
///
/// Any other `Err` has no class, and so agrees with whatever the oracle raises. `?` turns any error into such
/// a `Raise`. It is not itself an [`Error`](std::error::Error), because a box would hide what it says.
///
/// ```
/// use tribunal_bridge::{Closure, port::Raise};
///
/// fn parse(text: &str, base: u32) -> Result<u32, Raise> {
///     match base {
///         0 => Err(Raise::not_ported("guessing the base")),
///         2..=36 => Ok(u32::from_str_radix(text, base)?),
///         _ => Err(Raise::new("ValueError", "no such base")),
///     }
/// }
/// let port = Closure::values(parse);
/// ```
#[derive(Clone, Debug)]
pub struct Raise(pub(super) Box<Cause>);

#[derive(Clone, Debug)]
pub(super) enum Cause {
    /// The step raised, which is an answer. The text is the message.
    Error(Option<ExceptionClass>, String),
    /// An argument does not fit its Rust type. That is a fault, unless the oracle rejects the step too.
    Misfit(String),
    /// The whole case is not ported.
    Abstained(String),
    /// The same, where it is we who have no way to put it before any Rust port.
    OutOfReach(String),
    /// The whole case is a fault.
    Fault(FaultKind, String),
}

impl Raise {
    /// An exception of this class. The message is shown and never compared.
    pub fn new(class: &str, message: impl ToString) -> Self {
        Self::subclass(class, &[], message)
    }

    /// An exception of a class that derives from `bases`, nearest first. It agrees with any of them.
    pub fn subclass(class: &str, bases: &[&str], message: impl ToString) -> Self {
        // A reply parts the names by spaces, so "Value Error" would be read as a subclass of `Error`.
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if let Some(name) = [class].iter().chain(bases).find(|name| !is_name(name)) {
            return Self::unencodable(format!("{name:?} is not the bare name of a class"));
        }
        if class == "NotImplementedError" || bases.contains(&"NotImplementedError") {
            return Self::not_ported(message);
        }
        let bases = bases.iter().map(|&base| base.to_owned()).collect();
        let class = ExceptionClass::new(class.to_owned(), bases);
        Self(Box::new(Cause::Error(Some(class), message.to_string())))
    }

    /// The port does not do this yet. The whole case abstains, and never counts as agreeing.
    pub fn not_ported(what: impl ToString) -> Self {
        Self(Box::new(Cause::Abstained(format!("not ported: {}", what.to_string()))))
    }

    pub(super) fn out_of_reach(what: impl ToString) -> Self {
        Self(Box::new(Cause::OutOfReach(format!("not ported: {}", what.to_string()))))
    }

    /// For something that is done with values of no registered class. If one is a struct of the port's, then the
    /// port could register it.
    pub(super) fn unanswered(operands: &[Value], what: String) -> Self {
        let is_struct = |value: &Value| matches!(value, Value::Object(object) if matches!(object.state, State::Fields(_)));
        if operands.iter().any(is_struct) { Self::not_ported(what) } else { Self::out_of_reach(what) }
    }

    pub(super) fn classless(message: impl ToString) -> Self {
        Self(Box::new(Cause::Error(None, message.to_string())))
    }

    pub(super) fn misfit(why: impl ToString) -> Self {
        Self(Box::new(Cause::Misfit(why.to_string())))
    }

    pub(super) fn no_position(keyword: &str, function: &str) -> Self {
        Self::not_ported(format!(
            "Rust has no keywords, and the oracle's signature gives `{keyword}` no position in this call; if it goes to \
             `**kwargs`, give `{function}` a last parameter of the type `Keywords`"
        ))
    }

    pub(super) fn undecodable(why: impl ToString) -> Self {
        Self(Box::new(Cause::Fault(FaultKind::Undecodable, why.to_string())))
    }

    pub(super) fn unencodable(why: impl ToString) -> Self {
        let message = format!("the result is not a Python value: {}", why.to_string());
        Self(Box::new(Cause::Fault(FaultKind::BadOutput, message)))
    }

    pub(super) fn stops_the_case(&self) -> bool {
        !matches!(*self.0, Cause::Error(..))
    }
}

impl<E: std::error::Error> From<E> for Raise {
    fn from(error: E) -> Self {
        Self::classless(error)
    }
}

impl IntoOutcome for Raise {
    fn into_outcome(self) -> Outcome {
        match *self.0 {
            Cause::Error(Some(ExceptionClass { name, bases }), message) => {
                Outcome::Raised(Exception { class: name, bases, message })
            }
            Cause::Error(None, message) => Outcome::Rejected(message),
            Cause::Misfit(why) => Outcome::fault(FaultKind::Undecodable, why),
            Cause::Abstained(why) | Cause::OutOfReach(why) => Outcome::Abstained(why),
            Cause::Fault(kind, why) => Outcome::fault(kind, why),
        }
    }
}

impl<T: IntoOutcome> IntoOutcome for Result<T, Raise> {
    fn into_outcome(self) -> Outcome {
        self.map_or_else(Raise::into_outcome, T::into_outcome)
    }
}
