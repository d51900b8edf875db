//! Reads what an expression starts with: a literal, a container, a name or a standard type.

use super::arguments::Given;
use super::constructors::construct;
use super::expressions::tuple;
use super::recipes::name_or_call;
use super::tokens::{Token, into_text};
use super::{Dialect, Expression, Parser, deepest, values};
use crate::value::notation::error::{Mistake, Result};
use crate::value::notation::names::{is_keyword, is_literal_type, module_of};
use crate::value::notation::operators::FUNCTIONS;
use crate::value::{Float, Operation, Recipe, Value, keys};

impl<'t> Parser<'t> {
    pub(super) fn atom(&mut self) -> Result<Expression> {
        if let Some((name, length)) = self.standard_name() {
            return self.standard(name, length);
        }
        match (self.peek(0), self.dialect) {
            _ if self.is_at_recipe() => self.recipe(),
            (Token::Symbol("("), _) => self.parentheses(),
            (Token::Symbol("["), _) => self.list(),
            (Token::Symbol("{"), _) => self.braces(),
            (Token::Symbol("<"), Dialect::Answer) => self.object_in_angle_brackets(),
            (Token::Word(word), _) if is_keyword(word) => self.literal(),
            (Token::Word(word), Dialect::Call) if !self.bound.contains(word) => self.named_operation(None),
            (Token::Word(_) | Token::QuotedName(_), Dialect::Answer) => self.object_or_iterator(),
            _ => self.literal(),
        }
    }

    /// A value of one token.
    fn literal(&mut self) -> Result<Expression> {
        let offset = self.offset();
        let value = match self.take() {
            Token::Word("None") => Value::None,
            Token::Word("True") => Value::Bool(true),
            Token::Word("False") => Value::Bool(false),
            Token::Word(name) if self.bound.contains(name) => Value::Variable(name.to_owned()),
            Token::Int(integer) => Value::Int(integer),
            Token::Float(float) => Value::Float(Float(float)),
            Token::Imaginary(imaginary) => Value::Complex(Float(0.0), Float(imaginary)),
            Token::Str(points) => Value::Str(into_text(points)),
            Token::Bytes(bytes) => Value::Bytes(bytes),
            token => {
                self.tokens.push((offset, token));
                return Err(self.expected("a value"));
            }
        };
        Ok(Expression::scalar(offset, value))
    }

    /// Takes what follows an item, and says whether another item comes before `closer`.
    pub(super) fn has_more(&mut self, closer: &str) -> Result<bool> {
        let has_comma = self.eat(",");
        match self.eat(closer) {
            true => Ok(false),
            false if has_comma => Ok(true),
            false => Err(self.expected(&format!("`,` or `{closer}`"))),
        }
    }

    /// `'(' [expression_list] ')'`
    fn parentheses(&mut self) -> Result<Expression> {
        let offset = self.offset();
        self.skip(1);
        let inner = if self.spelling(0) == ")" { tuple(offset, Vec::new()) } else { self.expression_list() }?;
        self.has_more(")")?;
        Ok(Expression { offset, is_in_parentheses: true, ..inner })
    }

    /// `'[' [expression (',' expression)* [',']] ']'`
    fn list(&mut self) -> Result<Expression> {
        let offset = self.offset();
        self.skip(1);
        let mut items = Vec::new();
        let mut has_more = !self.eat("]");
        while has_more {
            items.push(self.expression()?);
            has_more = self.has_more("]")?;
        }
        Expression::around(offset, deepest(&items), Value::List(values(items)))
    }

    /// A set, or a dict if it is empty or its first item is followed by `:`.
    fn braces(&mut self) -> Result<Expression> {
        let offset = self.offset();
        self.skip(1);
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        let mut has_more = !self.eat("}");
        while has_more {
            keys.push(self.expression()?);
            if !values.is_empty() || (keys.len() == 1 && self.spelling(0) == ":") {
                self.expect(":")?;
                values.push(self.expression()?);
            }
            has_more = self.has_more("}")?;
        }
        set_or_dict(offset, keys, values)
    }

    /// The standard name that comes next, and the number of its tokens. Its module, if given, leaves no doubt.
    pub(super) fn standard_name(&self) -> Option<(&'t str, usize)> {
        let &Token::Word(word) = self.peek(0) else { return None };
        if self.spelling(1) == "." && module_of(self.spelling(2)) == Some(word) {
            return Some((self.spelling(2), 3));
        }
        let is_standard =
            module_of(word).is_some() && self.own_name != Some(word) && !self.bound.contains(word);
        is_standard.then_some((word, 1))
    }

    fn standard(&mut self, name: &str, length: usize) -> Result<Expression> {
        let offset = self.offset();
        self.skip(length);
        if let Some(constant) = self.constant(offset, name) {
            return constant;
        }
        let given = self.arguments(matches!(name, "time" | "datetime"))?;
        self.call_standard(offset, name, given)
    }

    /// What a standard name comes to if it is not one to be called here.
    fn constant(&self, offset: usize, name: &str) -> Option<Result<Expression>> {
        let refuse = |message| Some(Err(Mistake::at(offset, message)));
        let value = match name {
            "inf" => Value::Float(Float(f64::INFINITY)),
            "nan" => Value::Float(Float(f64::NAN)),
            "infj" => Value::Complex(Float(0.0), Float(f64::INFINITY)),
            "nanj" => Value::Complex(Float(0.0), Float(f64::NAN)),
            "timezone" | "UTC" | "ZoneInfo" => {
                return refuse(
                    "this is the standard library's name for a time zone, which can only be the `tzinfo` of a time \
                     or a datetime",
                );
            }
            _ if self.spelling(0) == "(" => return None,
            _ if self.dialect == Dialect::Answer => {
                return refuse("in an answer, a standard type can only be called");
            }
            // Some of theirs read the clock.
            _ if self.spelling(0) == "." && module_of(name) != Some("builtins") => {
                return refuse("this standard type can be called or passed, and has no attributes here");
            }
            _ => return Some(name_or_call(offset, full_name(name), None)),
        };
        Some(Ok(Expression::scalar(offset, value)))
    }

    fn call_standard(&mut self, offset: usize, name: &str, given: Given) -> Result<Expression> {
        if let Some(&(_, operator)) = FUNCTIONS.iter().find(|entry| entry.0 == name) {
            let depth = given.depth;
            let arguments = given.into_arguments();
            return match self.dialect {
                Dialect::Answer => Err(Mistake::at(offset, "an answer holds only values, and no calls")),
                _ if operator.takes(&arguments) => {
                    Expression::around(offset, depth, Operation::Apply(operator, arguments).into())
                }
                _ => Err(Mistake::at(offset, "this function takes exactly one argument here, by position")),
            };
        }
        if self.dialect == Dialect::Call && is_literal_type(name) && given.has_computed_positional() {
            return name_or_call(offset, full_name(name), Some(given));
        }
        let value =
            construct(name, given, &mut self.spare_bytes).map_err(|cause| Mistake::at(offset, cause))?;
        match depth_of(&value) {
            0 => Ok(Expression::scalar(offset, value)),
            depth => Expression::around(offset, depth - 1, value),
        }
    }
}

/// The name in the table of a standard type that can be written without its module.
fn full_name(name: &str) -> &'static str {
    let with_module = || Recipe::standard_name(&format!("{}.{name}", module_of(name)?));
    Recipe::standard_name(name).or_else(with_module).expect("the table has every standard type")
}

fn depth_of(value: &Value) -> usize {
    let is_container = matches!(
        value,
        Value::List(_)
            | Value::Tuple(_)
            | Value::Set(_)
            | Value::FrozenSet(_)
            | Value::Dict(_)
            | Value::Object(_)
            | Value::Iterator(..)
            | Value::Operation(_)
            | Value::Recipe(_)
    );
    usize::from(is_container) + value.children().into_iter().map(depth_of).max().unwrap_or(0)
}

fn set_or_dict(offset: usize, keys: Vec<Expression>, entries: Vec<Expression>) -> Result<Expression> {
    let depth = deepest(&keys).max(deepest(&entries));
    let offsets: Vec<_> = keys.iter().map(|key| key.offset).collect();
    let built = match keys.len() == entries.len() {
        true => keys::dict(values(keys).into_iter().zip(values(entries)).collect()),
        false => keys::set_items(values(keys)).map(Value::Set),
    };
    Expression::around(offset, depth, built.map_err(|bad| Mistake::at(offsets[bad.index], bad.message))?)
}
