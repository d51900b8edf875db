//! What a search has left open of all that a caller can do, and what it has found the port to lack.

use serde::Serialize;

/// Something that a caller can do with the oracle, and that was never compared.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OpenItem {
    /// The function, method, attribute or parameter, as `--skip` takes it.
    pub name: String,
    /// What has not been done with it.
    pub reason: OpenReason,
}

/// Why an item is open.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OpenReason {
    /// No call or reading of it has returned from the oracle.
    NeverReturned,
    /// It was never called, since no value can be made for the parameter with this name.
    LacksArgument(String),
    /// It is a special method for which Tribunal makes up no call.
    NotCallable,
    /// It is a special method that the port cannot be asked for, as with pickling for one in Rust.
    CannotReachPort,
    /// It belongs to an object that a call returns, and that object could not be used further.
    OfResult,
    /// It is another function, and one of the two may leave something in the module for the other.
    SharesState,
    /// The parameter was never given.
    NeverGiven,
    /// It was never given a value other than its default.
    OnlyDefault,
    /// It was never given a value of this member of its union. `None` is a type of which no value can be made.
    NeverOfType(Option<String>),
    /// It was never given by position.
    NeverByPosition,
    /// It was never given by keyword.
    NeverByKeyword,
    /// It was never left out.
    NeverLeftOut,
}

/// A part of the oracle's interface that the candidate has refused every time. The search then went around it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// The function, method, attribute or parameter, as `--skip` takes it.
    pub name: String,
    /// What the candidate lacks of it.
    pub lack: Lack,
}

/// What a candidate lacks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Lack {
    /// The function, method or attribute.
    Name,
    /// The parameter, however it is given.
    Parameter,
    /// The parameter's name. It takes the argument by position.
    Keyword,
    /// The parameter's position. It takes the argument by keyword.
    Position,
    /// A default for the parameter.
    Default,
    /// Any value for it but the default.
    OtherValues,
    /// Values of this type.
    Type(String),
    /// The oracle's answer for an instance of a subclass, where the two agree on the plain value.
    Subclasses,
    /// Integers that need more bits than this, their sign aside.
    Bits(u64),
    /// Negative integers.
    Negatives,
    /// Text with a lone surrogate.
    Surrogates,
    /// Some other values, which its declared type has no room for.
    SomeValues,
}
