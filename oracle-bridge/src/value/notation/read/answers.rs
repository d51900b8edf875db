//! Reads what only an answer holds: how each step ended, objects and iterators.

use super::arguments::{Given, Keywords};
use super::tokens::{Token, into_text};
use super::{Expression, Parser};
use crate::value::notation::error::{Mistake, Result};
use crate::value::{Arguments, Ending, ExceptionClass, Object, State, StepResult, Value, standard};

impl Parser<'_> {
    /// `step_result: ('bound' | 'raises' [exception] | expression_list) ('with' label '=' expression)*`
    pub(super) fn step_result(&mut self) -> Result<StepResult> {
        let ending = if self.eat("bound") {
            Ending::Bound
        } else if self.eat("raises") {
            let has_class = self.is_at_name() && self.spelling(0) != "with";
            Ending::Raised(has_class.then(|| self.exception()).transpose()?)
        } else {
            Ending::Returned(*self.expression_list()?.value)
        };
        let mut changed = Vec::new();
        while self.eat("with") {
            changed.push((self.label()?, *self.expression()?.value));
        }
        Ok(StepResult { ending, changed })
    }

    /// `NAME ('.' NAME)* '='`
    fn label(&mut self) -> Result<String> {
        let mut parts = vec![self.any_name()?];
        while self.eat(".") {
            parts.push(self.any_name()?);
        }
        self.expect("=")?;
        Ok(parts.join("."))
    }

    /// `exception: NAME ['(' NAME (',' NAME)* ')']`
    fn exception(&mut self) -> Result<ExceptionClass> {
        let name = self.any_name()?;
        let mut bases = Vec::new();
        let mut has_more = self.eat("(") && !self.eat(")");
        while has_more {
            if !self.is_at_name() {
                return Err(self
                    .expected("the name of a base class; an exception's message is not part of an answer"));
            }
            bases.push(self.any_name()?);
            has_more = self.has_more(")")?;
        }
        Ok(ExceptionClass::new(name, bases))
    }

    pub(super) fn is_at_name(&self) -> bool {
        matches!(self.peek(0), Token::Word(_) | Token::QuotedName(_))
    }

    /// Any word, even a keyword or a private name, or a name in backticks.
    pub(super) fn any_name(&mut self) -> Result<String> {
        let name = match self.peek(0) {
            Token::Word(word) => (*word).to_owned(),
            Token::QuotedName(name) => name.clone(),
            _ => return Err(self.expected("a name")),
        };
        self.skip(1);
        Ok(name)
    }

    /// `iterator | NAME arguments`
    pub(super) fn object_or_iterator(&mut self) -> Result<Expression> {
        let offset = self.offset();
        if self.spelling(1) != "(" {
            return Err(
                self.expected("a value; a string needs quotes, and the constants are None, True and False")
            );
        }
        if self.spelling(0) == "iter" {
            return self.iterator();
        }
        let class = self.any_name()?;
        self.arguments(false).and_then(|given| constructed_object(offset, class, given))
    }

    /// `iterator: 'iter' '(' list [',' 'raises' '=' exception] ')'`
    fn iterator(&mut self) -> Result<Expression> {
        let offset = self.offset();
        self.skip(2);
        let list = self.expression()?;
        self.end_iterator(offset, list)
    }

    fn end_iterator(&mut self, offset: usize, list: Expression) -> Result<Expression> {
        let Value::List(items) = *list.value else {
            return Err(Mistake::at(list.offset, "`iter` takes a list"));
        };
        let mut raised = None;
        if self.has_more(")")? {
            self.expect("raises")?;
            self.expect("=")?;
            raised = Some(self.exception()?);
            self.eat(",");
            self.expect(")")?;
        }
        let iterator = standard::iterator(items, raised).map_err(|cause| Mistake::at(offset, cause))?;
        Expression::around(offset, list.depth - 1, iterator)
    }

    /// `'<' NAME ('.' NAME ':' expression | STRING | (NAME '=' expression)*) '>'`
    pub(super) fn object_in_angle_brackets(&mut self) -> Result<Expression> {
        let offset = self.offset();
        self.skip(1);
        let class = self.any_name()?;
        match self.peek(0) {
            Token::Symbol(".") => self.member(offset, class),
            Token::Str(_) => self.repr(offset, class),
            _ => self.attributes(offset, class),
        }
    }

    fn member(&mut self, offset: usize, class: String) -> Result<Expression> {
        self.skip(1);
        let name = self.any_name()?;
        self.expect(":")?;
        let value = self.expression()?;
        self.expect(">")?;
        object(offset, value.depth, class, State::Member(name, *value.value))
    }

    fn repr(&mut self, offset: usize, class: String) -> Result<Expression> {
        let Token::Str(points) = self.take() else { return Err(self.expected("a string")) };
        self.expect(">")?;
        object(offset, 0, class, State::Repr(into_text(points)))
    }

    fn attributes(&mut self, offset: usize, class: String) -> Result<Expression> {
        let (mut attributes, mut names, mut depth) = (Vec::new(), Keywords::new(), 0);
        while !self.eat(">") {
            let Some(name) = self.keyword(&mut names)? else {
                return Err(self.expected("`name=value`, or the object's own repr in quotes"));
            };
            let value = self.expression()?;
            depth = depth.max(value.depth);
            attributes.push((name, *value.value));
        }
        object(offset, depth, class, State::from_attributes(attributes))
    }
}

fn object(offset: usize, inner_depth: usize, class: String, state: State) -> Result<Expression> {
    Expression::around(offset, inner_depth, Value::Object(Box::new(Object { class, state })))
}

fn constructed_object(offset: usize, class: String, given: Given) -> Result<Expression> {
    let depth = given.depth;
    let Arguments { mut positional, keywords, .. } = given.into_arguments();
    let state = match positional.pop() {
        None => State::Fields(keywords),
        Some(base) if positional.is_empty() && keywords.is_empty() => State::Base(base),
        Some(_) => {
            return Err(Mistake::at(offset, "an object's fields need their names, as in `Point(x=1, y=2)`"));
        }
    };
    object(offset, depth, class, state)
}
