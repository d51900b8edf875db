//! How each operator is spelled, and how tightly it binds.

use crate::value::Operator;

/// Python's order of precedence, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Lambda,
    Not,
    Comparison,
    Or,
    Xor,
    And,
    Shift,
    Sum,
    Product,
    Sign,
    Power,
    Primary,
}

impl Precedence {
    /// The loosest that an operator's left operand can be without parentheses.
    pub fn left(self) -> Self {
        match self {
            Self::Comparison => Self::Or,
            Self::Power => Self::Primary,
            other => other,
        }
    }

    /// The same for its right operand, or its only one.
    pub fn right(self) -> Self {
        match self {
            Self::Comparison => Self::Or,
            Self::Or => Self::Xor,
            Self::Xor => Self::And,
            Self::And => Self::Shift,
            Self::Shift => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product | Self::Power => Self::Sign,
            other => other,
        }
    }
}

/// The operators that stand between their operands.
pub const INFIX: [(&str, Operator, Precedence); 21] = [
    ("<", Operator::Lt, Precedence::Comparison),
    ("<=", Operator::Le, Precedence::Comparison),
    ("==", Operator::Eq, Precedence::Comparison),
    ("!=", Operator::Ne, Precedence::Comparison),
    (">", Operator::Gt, Precedence::Comparison),
    (">=", Operator::Ge, Precedence::Comparison),
    ("is", Operator::Is, Precedence::Comparison),
    ("in", Operator::Contains, Precedence::Comparison),
    ("|", Operator::Or, Precedence::Or),
    ("^", Operator::Xor, Precedence::Xor),
    ("&", Operator::And, Precedence::And),
    ("<<", Operator::LShift, Precedence::Shift),
    (">>", Operator::RShift, Precedence::Shift),
    ("+", Operator::Add, Precedence::Sum),
    ("-", Operator::Sub, Precedence::Sum),
    ("*", Operator::Mul, Precedence::Product),
    ("@", Operator::MatMul, Precedence::Product),
    ("/", Operator::TrueDiv, Precedence::Product),
    ("//", Operator::FloorDiv, Precedence::Product),
    ("%", Operator::Mod, Precedence::Product),
    ("**", Operator::Pow, Precedence::Power),
];

/// The operators that stand before their operand.
pub const PREFIX: [(&str, Operator, Precedence); 4] = [
    ("not", Operator::Not, Precedence::Not),
    ("-", Operator::Neg, Precedence::Sign),
    ("+", Operator::Pos, Precedence::Sign),
    ("~", Operator::Invert, Precedence::Sign),
];

/// The built-in functions that the implementation works out.
pub const FUNCTIONS: [(&str, Operator); 5] = [
    ("len", Operator::Len),
    ("str", Operator::Str),
    ("repr", Operator::Repr),
    ("bool", Operator::Bool),
    ("list", Operator::List),
];
