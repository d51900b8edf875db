//! What calls can name in an implementation, and the types that its hints, stubs and defaults give.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use crate::value::{Operator, Parameter, Value};
use crate::{Deadlines, Error, PythonFunction};

impl PythonFunction {
    /// Loads the implementation in a worker of its own, and reads its types.
    pub fn interface(&self, deadlines: Deadlines) -> Result<Interface, Error> {
        self.analyze("interface", deadlines)
    }
}

/// An implementation's public functions, classes and methods.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Interface {
    /// By names such as `f`, `Stack` and `Stack.push`. A class stands for its constructor.
    pub callables: BTreeMap<String, Callable>,
    /// The public properties and attributes of each class. Every class is listed, even if it has none.
    pub attributes: BTreeMap<String, Vec<String>>,
    /// The operators and built-in functions that each class defines for itself.
    pub operators: BTreeMap<String, Vec<Operator>>,
    /// The other special methods that each class defines for its callers, such as `__enter__`.
    pub special_methods: BTreeMap<String, Vec<String>>,
    /// The other classes of the implementation's code, whose objects a call may return.
    pub other_classes: BTreeMap<String, Members>,
    /// The public names that are not among the `callables`, such as exceptions and constants.
    pub other_names: Vec<String>,
    /// For a whole module, every name by which a call could mean something of it.
    pub public_names: Vec<String>,
    /// The name that calls know each class by, under the name that it has in an answer.
    pub class_names: BTreeMap<String, String>,
    /// Each function that may leave something in the module, with each other one that may look at that.
    pub shared_state: Vec<(String, String)>,
    /// The first word of the module's name.
    pub package: String,
    /// Whether loading it has loaded numpy.
    pub has_numpy: bool,
}

/// What a caller can use of an object.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Members {
    /// Its public methods, and those of its operators.
    pub methods: BTreeMap<String, Callable>,
    /// Its public properties.
    pub attributes: Vec<String>,
    /// The operators and built-in functions that it defines for itself.
    pub operators: Vec<Operator>,
    /// Its other special methods.
    pub special_methods: Vec<String>,
}

/// A function, a constructor or a method.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Callable {
    /// Without `self`. `None` if neither it nor a stub says.
    pub parameters: Option<Vec<ParameterHint>>,
    /// What it returns.
    pub returns: Option<Hint>,
}

/// One parameter, with its type.
#[derive(Clone, Debug, Deserialize)]
pub struct ParameterHint {
    /// All but its type.
    #[serde(flatten)]
    pub parameter: Parameter,
    /// Its type, if anything says. For `*args` and `**kwargs` it is that of each.
    pub hint: Option<Hint>,
    /// For each constrained type variable in that type, such as `AnyStr`: what the type is under each constraint.
    #[serde(default)]
    pub choices: BTreeMap<String, Vec<Hint>>,
}

/// A type, as far as a value of it can be written in a call.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Hint {
    /// Any value at all: `Any`, `object`, a free type variable, or a container's items where nothing is said.
    Any,
    /// No value of it can be written, as with a socket or a private class.
    Opaque,
    None,
    Bool,
    Int,
    Float,
    Complex,
    Str,
    Bytes,
    ByteArray,
    Decimal,
    Fraction,
    Date,
    Time,
    DateTime,
    TimeDelta,
    /// Also for `Sequence`, `Iterable` and the like.
    List(Box<Hint>),
    /// `tuple[T, ...]`
    TupleOf(Box<Hint>),
    Tuple(Vec<Hint>),
    Set(Box<Hint>),
    FrozenSet(Box<Hint>),
    /// Also for `Mapping`.
    Dict(Box<Hint>, Box<Hint>),
    /// A `TypedDict`: each key, its type, and whether it is required.
    Record(Vec<(String, Hint, bool)>),
    Union(Vec<Hint>),
    /// One of these values.
    Literal(#[serde(deserialize_with = "values")] Vec<Value>),
    /// An instance of the implementation's own class of this name.
    Object(String),
    /// What a call of this standard name gives, such as `io.BytesIO` or `iter`, and the type of what that is made
    /// from, if it is known. For `numpy.array` that is the dtype.
    Made(String, Option<Box<Hint>>),
    /// The standard type or function of this name itself.
    Name(String),
    /// A function: the types of its parameters, unless it must take any, and that of its result.
    Function(Option<Vec<Hint>>, Box<Hint>),
}

/// Values are sent as strings of their wire JSON.
fn values<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Value>, D::Error> {
    let read = |json: String| Value::from_json(json.as_bytes()).map_err(serde::de::Error::custom);
    Vec::<String>::deserialize(deserializer)?.into_iter().map(read).collect()
}
