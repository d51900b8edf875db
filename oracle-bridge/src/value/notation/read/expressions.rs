//! Reads operators, and the attributes, calls and subscripts that follow a value.

use super::arguments::Given;
use super::constructors::to_float;
use super::tokens::Token;
use super::{Dialect, Expression, Parser, deepest, values};
use crate::value::notation::error::{Mistake, Result};
use crate::value::notation::names::check_name;
use crate::value::notation::operators::{INFIX, PREFIX, Precedence};
use crate::value::standard::too_deep;
use crate::value::{Float, MAX_DEPTH, Operation, Operator, Value};

/// One level of a value can take two of text, as in `frozenset({` or `- (`, and a time with a zone takes a few more.
const MAX_NESTING: usize = 2 * MAX_DEPTH + 16;

/// An operator between two operands.
#[derive(Clone, Copy)]
pub struct Infix {
    operator: Operator,
    precedence: Precedence,
    /// It is `not in` or `is not`.
    is_negated: bool,
}

impl Parser<'_> {
    /// `expression_list: expression (',' expression)* [',']`, which is a tuple if it has a comma.
    pub(super) fn expression_list(&mut self) -> Result<Expression> {
        let first = self.expression()?;
        self.tuple_from(first)
    }

    /// The rest of an `expression_list`.
    pub(super) fn tuple_from(&mut self, first: Expression) -> Result<Expression> {
        if self.spelling(0) != "," {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") && !self.is_at_end_of_list() {
            items.push(self.expression()?);
        }
        tuple(items[0].offset, items)
    }

    fn is_at_end_of_list(&self) -> bool {
        matches!(
            self.peek(0),
            Token::End | Token::LineBreak | Token::Symbol(")" | "]" | ";" | "=") | Token::Word("with")
        )
    }

    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.operand(Precedence::Lambda)
    }

    /// `expression: lambda | (PREFIX expression | primary) (INFIX expression)*`, with no operator looser than `loosest`.
    ///
    /// Every cycle in the grammar passes through here, so the stack is guarded here.
    fn operand(&mut self, loosest: Precedence) -> Result<Expression> {
        if self.nesting == MAX_NESTING {
            return Err(self.mistake(&too_deep()));
        }
        self.nesting += 1;
        let may_be_lambda = loosest == Precedence::Lambda && self.dialect == Dialect::Call;
        let first = match self.prefix(loosest) {
            None if may_be_lambda && self.spelling(0) == "lambda" => self.lambda(),
            Some((operator, precedence)) => self.prefixed(operator, precedence),
            None => self.atom(),
        };
        let whole = self.operators_after(first, loosest);
        self.nesting -= 1;
        whole
    }

    fn prefix(&self, loosest: Precedence) -> Option<(Operator, Precedence)> {
        let Token::Symbol(next) = self.peek(0) else {
            return (self.spelling(0) == "not" && loosest <= Precedence::Not)
                .then_some((Operator::Not, Precedence::Not));
        };
        PREFIX.iter().find(|entry| entry.0 == *next).map(|&(_, operator, precedence)| (operator, precedence))
    }

    fn prefixed(&mut self, operator: Operator, precedence: Precedence) -> Result<Expression> {
        let offset = self.offset();
        self.skip(1);
        let operand = self.operand(precedence.right())?;
        match signed(operator, operand) {
            Ok(number) => Ok(Expression { offset, ..number }),
            Err(_) if self.dialect == Dialect::Answer => {
                Err(Mistake::at(offset, "an answer holds only values, and no operators"))
            }
            Err(operand) => Expression::apply(offset, operator, vec![operand]),
        }
    }

    pub(super) fn infix(&self) -> Option<Infix> {
        let (spelling, is_negated) = match (self.spelling(0), self.spelling(1)) {
            ("" | "," | ")" | "]" | "}", _) => return None,
            ("not", spelling @ "in") | (spelling @ "is", "not") => (spelling, true),
            (spelling, _) => (spelling, false),
        };
        INFIX.iter().find(|entry| entry.0 == spelling).map(|&(_, operator, precedence)| Infix {
            operator,
            precedence,
            is_negated,
        })
    }

    fn operators_after(&mut self, first: Result<Expression>, loosest: Precedence) -> Result<Expression> {
        let mut left = first?;
        while self.dialect == Dialect::Call && matches!(self.peek(0), Token::Symbol("." | "(" | "[")) {
            left = self.trailer(left)?;
        }
        while let Some(infix) = self.infix().filter(|infix| infix.precedence >= loosest) {
            let is_complex = self.is_complex_literal(&left, infix);
            if self.dialect == Dialect::Answer && !is_complex {
                break;
            }
            left = self.binary(left, infix, is_complex)?;
        }
        Ok(left)
    }

    /// Whether `left` is the `1` of `1+2j`.
    fn is_complex_literal(&self, left: &Expression, infix: Infix) -> bool {
        matches!(infix.operator, Operator::Add | Operator::Sub)
            && matches!(*left.value, Value::Int(_) | Value::Float(_))
            && matches!(self.peek(1), Token::Imaginary(_) | Token::Word("infj" | "nanj"))
    }

    fn binary(&mut self, left: Expression, infix: Infix, is_complex: bool) -> Result<Expression> {
        if self.spelling(1) == "=" {
            return Err(self.mistake("a case has no operators such as `+=`; write `x = x + y`"));
        }
        self.skip(1 + usize::from(infix.is_negated));
        let right = self.operand(infix.precedence.right())?;
        self.combine(left, infix, right, is_complex)
    }

    fn combine(
        &self,
        left: Expression,
        infix: Infix,
        right: Expression,
        is_complex: bool,
    ) -> Result<Expression> {
        let Infix { operator, precedence, is_negated } = infix;
        let offset = left.offset;
        if is_complex && let Value::Complex(zero, imaginary) = *right.value {
            let real = to_float(&left.value).map_err(|cause| Mistake::at(offset, cause))?;
            let sign = if operator == Operator::Sub { -1.0 } else { 1.0 };
            // Arithmetic on a NaN would leave its sign to the processor.
            let imaginary = if imaginary.0.is_nan() { imaginary.0 } else { 0.0 + sign * imaginary.0 };
            let sum = Value::Complex(Float(real + sign * zero.0), Float(imaginary));
            return Ok(Expression::scalar(offset, sum));
        }
        if precedence == Precedence::Comparison
            && self.infix().is_some_and(|next| next.precedence == precedence)
        {
            return Err(self.mistake("comparisons cannot be chained; give each a step of its own"));
        }
        let operands = if operator == Operator::Contains { vec![right, left] } else { vec![left, right] };
        let applied = Expression::apply(offset, operator, operands)?;
        if is_negated { Expression::apply(offset, Operator::Not, vec![applied]) } else { Ok(applied) }
    }

    /// `trailer: '.' NAME [arguments] | arguments | '[' subscript ']'`
    fn trailer(&mut self, on: Expression) -> Result<Expression> {
        match self.spelling(0) {
            "[" => self.subscript(on),
            "(" => self.arguments(false).and_then(|given| call_of_value(on, given)),
            _ => {
                self.skip(1);
                self.named_operation(Some(on))
            }
        }
    }

    /// `NAME [arguments]`: an attribute or a method of `on`, or else one of the implementation's own names.
    pub(super) fn named_operation(&mut self, on: Option<Expression>) -> Result<Expression> {
        let (offset, name) = (self.offset(), self.spelling(0));
        check_name(name).map_err(|cause| Mistake::at(offset, cause))?;
        self.skip(1);
        let given = if self.spelling(0) == "(" { Some(self.arguments(false)?) } else { None };
        get_or_call(offset, on, name, given)
    }

    /// `subscript: expression_list | [expression] ':' [expression] [':' [expression]]`
    fn subscript(&mut self, container: Expression) -> Result<Expression> {
        self.skip(1);
        let mut operands = vec![container];
        loop {
            let is_left_out = self.spelling(0) == ":" || (self.spelling(0) == "]" && operands.len() > 1);
            operands.push(if is_left_out { self.none() } else { self.expression()? });
            if operands.len() == 4 || !self.eat(":") {
                return self.end_subscript(operands);
            }
        }
    }

    fn end_subscript(&mut self, mut operands: Vec<Expression>) -> Result<Expression> {
        let operator = if operands.len() == 2 { Operator::GetItem } else { Operator::GetSlice };
        if operator == Operator::GetItem {
            let key = self.tuple_from(operands.remove(1))?;
            operands.push(key);
        } else {
            operands.resize_with(4, || self.none());
        }
        self.expect("]")?;
        Expression::apply(operands[0].offset, operator, operands)
    }

    fn none(&self) -> Expression {
        Expression::scalar(self.offset(), Value::None)
    }
}

pub fn tuple(offset: usize, items: Vec<Expression>) -> Result<Expression> {
    Expression::around(offset, deepest(&items), Value::Tuple(values(items)))
}

/// The number with its sign, or the operand back if the two do not make a number.
fn signed(operator: Operator, mut operand: Expression) -> std::result::Result<Expression, Expression> {
    match (operator, &mut *operand.value) {
        _ if operand.is_in_parentheses => return Err(operand),
        (Operator::Pos, Value::Int(_) | Value::Float(_) | Value::Complex(..)) => {}
        (Operator::Neg, Value::Int(integer)) => *integer = -std::mem::take(integer),
        (Operator::Neg, Value::Float(float)) => float.0 = -float.0,
        (Operator::Neg, Value::Complex(real, imaginary)) => (real.0, imaginary.0) = (-real.0, -imaginary.0),
        _ => return Err(operand),
    }
    Ok(operand)
}

fn call_of_value(callee: Expression, given: Given) -> Result<Expression> {
    let depth = given.depth.max(callee.depth);
    let mut arguments = given.into_arguments();
    arguments.positional.insert(0, *callee.value);
    Expression::around(callee.offset, depth, Operation::Apply(Operator::Call, arguments).into())
}

fn get_or_call(
    offset: usize,
    on: Option<Expression>,
    name: &str,
    given: Option<Given>,
) -> Result<Expression> {
    let (offset, depth) = on.as_ref().map_or((offset, 0), |on| (on.offset, on.depth));
    let (on, name) = (on.map(|on| *on.value), name.to_owned());
    match given {
        Some(given) => Expression::around(
            offset,
            depth.max(given.depth),
            Operation::Call { on, name, arguments: given.into_arguments() }.into(),
        ),
        None => Expression::around(offset, depth, Operation::Get { on, name }.into()),
    }
}
