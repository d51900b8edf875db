//! Reads the notation by recursive descent. This file has the parser's state and the steps of a case.

mod answers;
mod arguments;
mod atoms;
mod calendar;
mod constructors;
mod expressions;
mod numbers;
mod recipes;
mod strings;
mod tokens;

use std::collections::HashSet;

use super::error::{Mistake, Result, SyntaxError};
use super::names::{check_binding, is_keyword, normalized};
use crate::value::standard::too_deep;
use crate::value::{Calls, MAX_DEPTH, MAX_SIZE, Operation, Operator, Reply, Step, Value};
use tokens::{Token, tokenize};

impl Calls {
    /// Reads a case's steps.
    ///
    /// `own_name` is the suite's function or class, if it is one. It wins over a standard name such as `Fraction`,
    /// which can still be written with its module. Without one, a word such as `hash` or `io` is taken for one of
    /// the module's names.
    pub fn parse(text: &str, own_name: Option<&str>) -> std::result::Result<Self, SyntaxError> {
        Self::parse_with(text, own_name, &|_| own_name.is_none())
    }

    /// The same, where `is_own` says whether the implementation has a name that the table of standard names has too.
    pub fn parse_with(
        text: &str,
        own_name: Option<&str>,
        is_own: &dyn Fn(&str) -> bool,
    ) -> std::result::Result<Self, SyntaxError> {
        read(text, Dialect::Call, own_name, is_own, |parser| parser.steps(Parser::step).map(Self))
    }
}

impl Reply {
    /// Reads an answer.
    pub fn parse(text: &str) -> std::result::Result<Self, SyntaxError> {
        read(text, Dialect::Answer, None, &|_| false, |parser| parser.steps(Parser::step_result).map(Self))
    }
}

impl Value {
    /// Reads one value that an answer may hold.
    pub fn parse(text: &str) -> std::result::Result<Self, SyntaxError> {
        read(text, Dialect::Answer, None, &|_| false, |parser| {
            let value = parser.expression_list()?.value;
            parser.eat_token(&Token::LineBreak);
            if parser.eat_token(&Token::End) { Ok(*value) } else { Err(parser.expected("the end")) }
        })
    }
}

fn read<T>(
    text: &str,
    dialect: Dialect,
    own_name: Option<&str>,
    is_own: &dyn Fn(&str) -> bool,
    rule: impl FnOnce(&mut Parser<'_>) -> Result<T>,
) -> std::result::Result<T, SyntaxError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut tokens = tokenize(text, dialect).map_err(|mistake| mistake.locate(text))?;
    let names = if dialect == Dialect::Call { normalized_names(&tokens) } else { Vec::new() };
    for (index, name) in &names {
        tokens[*index].1 = Token::Word(name);
    }
    tokens.reverse();
    let mut parser = Parser {
        tokens,
        dialect,
        own_name,
        is_own,
        bound: HashSet::new(),
        nesting: 0,
        open_calls: 0,
        spare_bytes: MAX_SIZE,
    };
    rule(&mut parser).map_err(|mistake| mistake.locate(text))
}

/// The index of each word that Python reads as another name, and that name. No other spelling makes a keyword.
fn normalized_names(tokens: &[(usize, Token<'_>)]) -> Vec<(usize, String)> {
    let name = |(index, (_, token)): (usize, &(usize, Token<'_>))| match token {
        Token::Word(word) => Some((index, normalized(word).filter(|name| !is_keyword(name))?)),
        _ => None,
    };
    tokens.iter().enumerate().filter_map(name).collect()
}

/// A call has names and operations. An answer has objects and iterators instead.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Call,
    Answer,
}

struct Parser<'t> {
    /// The tokens that are left, with the next one last. [`Token::End`] is never taken.
    tokens: Vec<(usize, Token<'t>)>,
    dialect: Dialect,
    own_name: Option<&'t str>,
    is_own: &'t dyn Fn(&str) -> bool,
    /// The names that earlier steps have bound, and the parameters of the lambdas that are being read.
    bound: HashSet<&'t str>,
    /// How many expressions are being read at once.
    nesting: usize,
    /// How many lists of arguments are being read at once.
    open_calls: usize,
    /// How many more bytes `bytes(n)` may make.
    spare_bytes: usize,
}

/// A value with what the parser must know of it.
struct Expression {
    /// It is boxed to keep the parser's stack frames small.
    value: Box<Value>,
    /// The byte at which it starts.
    offset: usize,
    /// How many containers and operations are open at its deepest point.
    depth: usize,
    /// A sign before it is part of a number only if it is not in parentheses.
    is_in_parentheses: bool,
}

impl Expression {
    fn scalar(offset: usize, value: Value) -> Self {
        Self { value: Box::new(value), offset, depth: 0, is_in_parentheses: false }
    }

    /// A container or an operation whose deepest part has the depth `inner`.
    fn around(offset: usize, inner: usize, value: Value) -> Result<Self> {
        // An operation may turn out to be a whole step. If it does not, whatever holds it is refused.
        if inner + 1 > MAX_DEPTH + usize::from(matches!(value, Value::Operation(_))) {
            return Err(Mistake::at(offset, too_deep()));
        }
        Ok(Self { depth: inner + 1, ..Self::scalar(offset, value) })
    }

    fn apply(offset: usize, operator: Operator, operands: Vec<Self>) -> Result<Self> {
        Self::around(offset, deepest(&operands), Operation::Apply(operator, values(operands).into()).into())
    }
}

fn deepest(expressions: &[Expression]) -> usize {
    expressions.iter().map(|expression| expression.depth).max().unwrap_or(0)
}

fn values(expressions: Vec<Expression>) -> Vec<Value> {
    expressions.into_iter().map(|expression| *expression.value).collect()
}

impl<'t> Parser<'t> {
    fn peek(&self, ahead: usize) -> &Token<'t> {
        &self.tokens[self.tokens.len().saturating_sub(ahead + 1)].1
    }

    /// The text of a token, if it is a word or a symbol, and otherwise nothing.
    fn spelling(&self, ahead: usize) -> &'t str {
        match self.peek(ahead) {
            Token::Word(text) | Token::Symbol(text) => text,
            _ => "",
        }
    }

    fn offset(&self) -> usize {
        self.tokens[self.tokens.len() - 1].0
    }

    fn take(&mut self) -> Token<'t> {
        self.tokens.pop_if(|(_, token)| *token != Token::End).map_or(Token::End, |(_, token)| token)
    }

    fn skip(&mut self, count: usize) {
        self.tokens.truncate(self.tokens.len().saturating_sub(count).max(1));
    }

    fn eat_token(&mut self, token: &Token<'_>) -> bool {
        let is_next = self.peek(0) == token;
        self.skip(is_next.into());
        is_next
    }

    fn eat(&mut self, spelling: &str) -> bool {
        let is_next = self.spelling(0) == spelling;
        self.skip(is_next.into());
        is_next
    }

    fn expect(&mut self, spelling: &str) -> Result<()> {
        if self.eat(spelling) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    fn mistake(&self, message: &str) -> Mistake {
        Mistake::at(self.offset(), message)
    }

    /// The next token is not `what`. If it starts a part of Python that the notation leaves out, that is the cause.
    fn expected(&self, what: &str) -> Mistake {
        self.mistake(match (self.spelling(0), self.spelling(1)) {
            ("lambda", _) if self.dialect == Dialect::Call => "a lambda needs parentheses here",
            ("for" | "async", _) => {
                "a comprehension or a loop is code, and a case is data; write the items out"
            }
            ("if" | "and" | "or", _) => "a case has no `if`, `and` or `or`; give each part a step of its own",
            ("with", _) if self.dialect == Dialect::Call => {
                "a case has no `with`; write `s = contextlib.ExitStack(); s.enter_context(x); s.close()`"
            }
            ("import" | "from", _) => {
                "a case imports nothing; use the implementation's names and the standard ones directly"
            }
            (":", "=") => "a case has no `:=`; bind the name in a step of its own",
            _ if self.dialect == Dialect::Answer && self.infix().is_some() => {
                "an answer holds only values, and no operators"
            }
            ("*" | "**", _) => "a case has no `*` or `**` to unpack with; write the items out",
            (".", ".") => "`...` is not a value that a case can hold",
            _ => return self.mistake(&format!("expected {what}")),
        })
    }

    /// `steps: step ((';' | LINE_BREAK) step)* [';']`
    fn steps<T>(&mut self, step: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if *self.peek(0) == Token::End {
            return Err(self.mistake("it is empty"));
        }
        let mut steps = Vec::new();
        loop {
            steps.push(step(self)?);
            let is_parted = self.eat(";") | self.eat_token(&Token::LineBreak);
            match self.peek(0) {
                Token::End => return Ok(steps),
                _ if is_parted => {}
                _ => return Err(self.expected("`;` or the end")),
            }
        }
    }

    /// `step: NAME '=' expression_list | 'del' target | target '=' expression_list | expression_list`
    fn step(&mut self) -> Result<Step> {
        let binds = match (self.peek(0), self.spelling(1)) {
            (&Token::Word(name), "=") => {
                check_binding(name).map_err(|cause| self.mistake(cause))?;
                self.skip(2);
                Some(name)
            }
            _ => None,
        };
        let expression = match binds {
            Some(_) => self.expression_list()?,
            None if self.eat("del") => deletion(self.expression_list()?)?,
            None => match self.expression_list()? {
                target if self.eat("=") => assignment(target, self.expression_list()?)?,
                expression => expression,
            },
        };
        if self.spelling(0) == "=" {
            return Err(self.mistake("a step can have only one `=`"));
        }
        self.bound.extend(binds);
        Ok(Step { binds: binds.map(str::to_owned), value: *expression.value })
    }
}

fn into_operation(value: Value) -> Option<Operation> {
    match value {
        Value::Operation(operation) => Some(*operation),
        _ => None,
    }
}

fn assignment(target: Expression, assigned: Expression) -> Result<Expression> {
    let (operator, mut operands) = match into_operation(*target.value) {
        Some(Operation::Apply(Operator::GetItem, arguments)) => (Operator::SetItem, arguments.positional),
        Some(Operation::Get { on: Some(object), name }) => {
            (Operator::SetAttr, vec![object, name.as_str().into()])
        }
        _ => {
            return Err(Mistake::at(
                target.offset,
                "a step can assign only to one name, one item or one attribute",
            ));
        }
    };
    operands.push(*assigned.value);
    Expression::around(
        target.offset,
        assigned.depth.max(target.depth - 1),
        Operation::Apply(operator, operands.into()).into(),
    )
}

fn deletion(target: Expression) -> Result<Expression> {
    match into_operation(*target.value) {
        Some(Operation::Apply(Operator::GetItem, arguments)) => Expression::around(
            target.offset,
            target.depth - 1,
            Operation::Apply(Operator::DelItem, arguments).into(),
        ),
        _ => Err(Mistake::at(target.offset, "`del` takes one item, as in `del x[k]`")),
    }
}
