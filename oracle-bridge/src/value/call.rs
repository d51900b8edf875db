//! What a case asks of an implementation: one or more steps.

use super::Value;

/// The steps of one case. There is at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct Calls(pub Vec<Step>);

/// `value`, or `name = value`.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The name that later steps know the result by. A step that binds one answers only that it did not raise.
    pub binds: Option<String>,
    /// What to work out.
    pub value: Value,
}

/// Something that the implementation works out. Its operands are worked out first, in Python's order: from left to
/// right, unless [`Operator::starts_with_last_operand`].
#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    /// `name(...)` or `on.name(...)`
    Call {
        /// The object whose method it is. With `None`, it is one of the implementation's own names.
        on: Option<Value>,
        /// The function, class or method.
        name: String,
        /// What it is given.
        arguments: Arguments,
    },
    /// `name` or `on.name`
    Get {
        /// The object whose attribute it is. With `None`, it is one of the implementation's own names.
        on: Option<Value>,
        /// The attribute.
        name: String,
    },
    /// An operator, or one of the built-in functions that a case may use. Only [`Operator::Call`] has keywords.
    Apply(Operator, Arguments),
}

/// The arguments of a call, as they are written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments {
    /// Those given by position.
    pub positional: Vec<Value>,
    /// Those given by keyword.
    pub keywords: Vec<(String, Value)>,
    /// How many of the last positional ones the case does not set. They are the oracle's defaults, which
    /// [`Signatures::arrange`](super::Signatures::arrange) has filled in.
    pub defaults: usize,
}

/// On the wire each is its name in lower case, which is also its name in Python's `operator` module or among the
/// built-in functions, less any final `_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Operator {
    Lt,
    Le,
    Eq,
    Ne,
    Gt,
    Ge,
    Is,
    /// `item in container`. The operands are the container and then the item.
    Contains,
    Add,
    Sub,
    Mul,
    MatMul,
    TrueDiv,
    FloorDiv,
    Mod,
    Pow,
    And,
    Or,
    Xor,
    LShift,
    RShift,
    Neg,
    Pos,
    Invert,
    Not,
    /// `container[key]`
    GetItem,
    /// `container[start:stop:step]`, with `None` for each part that is left out.
    GetSlice,
    /// `container[key] = value`, which is a whole step.
    SetItem,
    /// `del container[key]`, which is a whole step.
    DelItem,
    /// `object.name = value`, which is a whole step. The name is the second operand, as a string.
    SetAttr,
    /// `object(...)`. The object is the first operand.
    Call,
    Len,
    Str,
    Repr,
    Bool,
    List,
}

impl Operator {
    /// Whether it can only be a whole step, as `x[k] = v` is.
    pub fn is_statement(self) -> bool {
        matches!(self, Self::SetItem | Self::DelItem | Self::SetAttr)
    }

    /// Whether its last operand is worked out before the others, as Python does with the `item` of `item in container`
    /// and with a value that is assigned.
    pub fn starts_with_last_operand(self) -> bool {
        matches!(self, Self::Contains | Self::SetItem | Self::SetAttr)
    }

    /// Whether it can be applied to these operands.
    pub(super) fn takes(self, arguments: &Arguments) -> bool {
        let count = match self {
            Self::Call => return !arguments.positional.is_empty(),
            Self::Neg | Self::Pos | Self::Invert | Self::Not => 1,
            Self::Len | Self::Str | Self::Repr | Self::Bool | Self::List => 1,
            Self::SetItem | Self::SetAttr => 3,
            Self::GetSlice => 4,
            _ => 2,
        };
        arguments.positional.len() == count && arguments.keywords.is_empty()
    }
}

impl Value {
    /// The operation that it is the result of, if it is one.
    pub fn as_operation(&self) -> Option<&Operation> {
        if let Self::Operation(operation) = self { Some(operation) } else { None }
    }
}

impl From<Vec<Value>> for Arguments {
    fn from(positional: Vec<Value>) -> Self {
        Self { positional, ..Self::default() }
    }
}

impl From<Operation> for Value {
    fn from(operation: Operation) -> Self {
        Self::Operation(Box::new(operation))
    }
}
