//! Python's values, the calls that take them, and the answers that hold them.
//!
//! They have two spellings. People and manifests use Python's own notation. Implementations get and give JSON,
//! in which a plain JSON value stands for itself.

pub(crate) mod binding;
mod call;
mod keys;
mod notation;
mod recipe;
mod reply;
mod signature;
pub(crate) mod standard;
mod text;
mod walk;
mod wire;

pub use call::{Arguments, Calls, Operation, Operator, Step};
pub use notation::{SyntaxError, is_literal_type};
pub use num_bigint::BigInt;
pub use recipe::{MAX_PARAMETERS, Recipe};
pub use reply::{Ending, ExceptionClass, Reply, StepResult};
pub use signature::{Parameter, ParameterKind, Signatures};

/// The most containers that may be open at once in a value. An operation counts as one, unless it is a whole step.
pub const MAX_DEPTH: usize = 256;

/// The most items that an iterator may give.
pub const MAX_ITEMS: usize = 100_000;

/// The most bytes that a call or a reply may take on the wire.
pub const MAX_SIZE: usize = 64 << 20;

/// The most decimal digits that an integer may have.
pub const MAX_DIGITS: usize = 1_000_000;

/// A Python value.
///
/// Two values are `==` only if nothing tells them apart: `0.0` is not `-0.0`, and NaN is NaN.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `None`
    None,
    /// `bool`
    Bool(bool),
    /// `int`, of any size.
    Int(BigInt),
    /// `float`
    Float(Float),
    /// `complex`: the real part and the imaginary one.
    Complex(Float, Float),
    /// `str`
    Str(Text),
    /// `bytes`
    Bytes(Vec<u8>),
    /// `bytearray`
    ByteArray(Vec<u8>),
    /// `list`
    List(Vec<Value>),
    /// `tuple`
    Tuple(Vec<Value>),
    /// `set`. The readers sort the items by their notation, and so does the writer, unless several of them operate on
    /// variables.
    Set(Vec<Value>),
    /// `frozenset`, in the same order.
    FrozenSet(Vec<Value>),
    /// `dict`, in its own order.
    Dict(Vec<(Value, Value)>),
    /// `decimal.Decimal`, as `str` gives it.
    Decimal(String),
    /// `fractions.Fraction`, in its lowest terms: the numerator and the denominator.
    Fraction(BigInt, BigInt),
    /// `datetime.date`
    Date(Date),
    /// `datetime.time`
    Time(Time),
    /// `datetime.datetime`
    DateTime(Date, Time),
    /// `datetime.timedelta`
    TimeDelta(TimeDelta),
    /// Only in an answer: an instance of any other class.
    Object(Box<Object>),
    /// Only in an answer: an iterator's items, and the exception that ended it, if one did.
    Iterator(Vec<Value>, Option<ExceptionClass>),
    /// Only in a call: what an earlier step bound to this name.
    Variable(String),
    /// Only in a call: the result of an operation.
    Operation(Box<Operation>),
    /// Only in a call: a value that Python builds, such as a file in memory or a lambda.
    Recipe(Box<Recipe>),
}

/// A float that is equal to another only if Python prints them alike.
///
/// A call keeps the sign of a NaN. An answer does not, because the sign that arithmetic gives one depends on the processor.
#[derive(Clone, Copy, Debug)]
pub struct Float(pub f64);

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits() || (self.0.is_nan() && other.0.is_nan())
    }
}

/// The text of a `str`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Text {
    /// Text with no surrogate in it.
    Unicode(String),
    /// Code points, of which at least one is a surrogate.
    CodePoints(Vec<u32>),
}

/// A day in the Gregorian calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Date {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

/// A time of day.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Time {
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
    pub microsecond: u32,
    pub fold: bool,
    pub zone: Option<Zone>,
}

/// A `tzinfo`.
#[derive(Clone, Debug, PartialEq)]
pub enum Zone {
    /// `datetime.timezone`: its offset from UTC, and its name if it was given one.
    Fixed(TimeDelta, Option<String>),
    /// `zoneinfo.ZoneInfo`, by its key.
    Named(String),
    /// Only in an answer: one of any other class.
    Other(Box<OtherZone>),
}

/// A `tzinfo` of a library's own class, by what it says of one time.
#[derive(Clone, Debug, PartialEq)]
pub struct OtherZone {
    /// The name of its class, without its module.
    pub class: String,
    /// What `utcoffset` gives.
    pub offset: Option<TimeDelta>,
    /// What `dst` gives.
    pub dst: Option<TimeDelta>,
    /// What `tzname` gives.
    pub name: Option<String>,
}

impl Zone {
    /// How far it is ahead of UTC, if that is known without a table of zones.
    pub fn offset(&self) -> Option<TimeDelta> {
        match self {
            Self::Fixed(offset, _) => Some(*offset),
            Self::Named(_) => None,
            Self::Other(zone) => zone.offset,
        }
    }
}

impl OtherZone {
    /// The zone as an object with attributes.
    pub fn to_object(&self) -> Value {
        let attributes = [
            ("dst", self.dst.map(Value::TimeDelta)),
            ("name", self.name.clone().map(|name| Value::Str(Text::Unicode(name)))),
            ("offset", Some(self.offset.map_or(Value::None, Value::TimeDelta))),
        ];
        let present = attributes.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
        Value::Object(Box::new(Object {
            class: self.class.clone(),
            state: State::Attributes(present.collect()),
        }))
    }
}

/// A length of time, normalized as Python does it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct TimeDelta {
    pub days: i32,
    pub seconds: u32,
    pub microseconds: u32,
}

/// An instance of a class that has no notation of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// The name of its class, without its module.
    pub class: String,
    /// What can be seen of it.
    pub state: State,
}

/// What stands for an [`Object`]'s contents.
#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// The fields of a dataclass or a named tuple, in their order.
    Fields(Vec<(String, Value)>),
    /// An enum's member: its name and its value.
    Member(String, Value),
    /// For a subclass of a standard type, such as `OrderedDict`: the plain value that it holds.
    Base(Value),
    /// What its own `repr` gives.
    Repr(Text),
    /// Its public attributes, in order of name.
    Attributes(Vec<(String, Value)>),
}

impl Value {
    /// The name of the value's Python type.
    pub fn type_name(&self) -> &str {
        match self {
            Self::None => "None",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Complex(..) => "complex",
            Self::Str(Text::Unicode(_)) => "str",
            Self::Str(Text::CodePoints(_)) => "str with a lone surrogate",
            Self::Bytes(_) => "bytes",
            Self::ByteArray(_) => "bytearray",
            Self::List(_) => "list",
            Self::Tuple(_) => "tuple",
            Self::Set(_) => "set",
            Self::FrozenSet(_) => "frozenset",
            Self::Dict(_) => "dict",
            Self::Decimal(_) => "Decimal",
            Self::Fraction(..) => "Fraction",
            Self::Date(_) => "date",
            Self::Time(_) => "time",
            Self::DateTime(..) => "datetime",
            Self::TimeDelta(_) => "timedelta",
            Self::Object(object) => &object.class,
            Self::Iterator(..) => "iterator",
            Self::Variable(_) | Self::Operation(_) => "object of a registered class",
            Self::Recipe(recipe) => recipe.name().unwrap_or("function"),
        }
    }
}
