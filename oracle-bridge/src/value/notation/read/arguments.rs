//! Reads the arguments in a pair of parentheses, and matches them to a standard type's parameters.

use std::collections::HashSet;

use super::calendar::{named_zone, other_zone, timezone};
use super::{Dialect, Expression, Parser};
use crate::value::notation::error::{Mistake, Result};
use crate::value::notation::names::check_name;
use crate::value::standard::too_deep;
use crate::value::{Arguments, MAX_DEPTH, TimeDelta, Value, Zone};

/// Arguments take the most stack, so they have a limit of their own. It leaves room for a step's own call around
/// the deepest value, and for a time with a zone within it.
const MAX_OPEN_CALLS: usize = MAX_DEPTH + 8;

/// The keywords that a list of arguments or attributes has had so far.
pub type Keywords = HashSet<String>;

/// A zone is not a value of its own, and only `time` and `datetime` take one.
pub enum Argument {
    Value(Box<Value>),
    Zone(Box<Zone>),
}

/// The arguments of one call.
#[derive(Default)]
pub struct Given {
    /// Each with its keyword, if it has one. Those without come first.
    arguments: Vec<(Option<String>, Argument)>,
    /// The depth of the deepest.
    pub depth: usize,
}

impl Argument {
    pub fn into_value(self) -> Value {
        match self {
            Self::Value(value) => *value,
            Self::Zone(_) => unreachable!("a zone is read only for `time` and `datetime`"),
        }
    }
}

impl Given {
    pub fn into_arguments(self) -> Arguments {
        let mut arguments = Arguments::default();
        for (keyword, argument) in self.arguments {
            match keyword {
                Some(keyword) => arguments.keywords.push((keyword, argument.into_value())),
                None => arguments.positional.push(argument.into_value()),
            }
        }
        arguments
    }

    /// Whether an argument that is given by position is yet to be worked out.
    pub fn has_computed_positional(&self) -> bool {
        self.arguments
            .iter()
            .any(|given| matches!(given, (None, Argument::Value(value)) if value.is_computed()))
    }

    /// The argument for each of these parameters, of which the first `by_position` can be given by position.
    pub fn bind<const N: usize>(
        self,
        names: [&str; N],
        by_position: usize,
    ) -> std::result::Result<[Option<Argument>; N], String> {
        let mut bound = [const { None }; N];
        for (position, (keyword, argument)) in self.arguments.into_iter().enumerate() {
            let index = match keyword {
                None if position < by_position => position,
                None => return Err(format!("it takes at most {by_position} arguments by position")),
                Some(keyword) => names
                    .iter()
                    .position(|name| *name == keyword)
                    .ok_or_else(|| format!("a keyword is not one of: {}", names.join(", ")))?,
            };
            if bound[index].replace(argument).is_some() {
                return Err(format!("`{}` is given twice", names[index]));
            }
        }
        Ok(bound)
    }

    /// The same, for a type that takes no zone and can be given everything by position.
    pub fn bind_values<const N: usize>(
        self,
        names: [&str; N],
    ) -> std::result::Result<[Option<Value>; N], String> {
        Ok(self.bind(names, N)?.map(|argument| argument.map(Argument::into_value)))
    }

    fn push(&mut self, keyword: Option<String>, expression: Expression) {
        self.depth = self.depth.max(expression.depth);
        self.arguments.push((keyword, Argument::Value(expression.value)));
    }
}

impl Parser<'_> {
    /// `arguments: '(' [argument (',' argument)* [',']] ')'`, where `argument: [NAME '='] (zone | expression)`
    pub(super) fn arguments(&mut self, takes_zone: bool) -> Result<Given> {
        self.open_call()?;
        let (mut given, mut keywords) = (Given::default(), Keywords::new());
        let mut has_more = !self.eat(")");
        while has_more {
            let keyword = self.keyword(&mut keywords)?;
            if takes_zone && self.is_at_zone() {
                self.zone(keyword, &mut given)?;
            } else {
                given.push(keyword, self.expression()?);
            }
            has_more = self.has_more(")")?;
        }
        self.open_calls -= 1;
        Ok(given)
    }

    fn open_call(&mut self) -> Result<()> {
        if self.open_calls == MAX_OPEN_CALLS {
            return Err(self.mistake(&too_deep()));
        }
        self.open_calls += 1;
        self.expect("(")
    }

    /// `[NAME '=']`. It is added to the `earlier` ones.
    pub(super) fn keyword(&mut self, earlier: &mut Keywords) -> Result<Option<String>> {
        let offset = self.offset();
        if self.spelling(1) != "=" || !self.is_at_name() {
            let can_be_positional = earlier.is_empty() || matches!(self.spelling(0), "*" | "**");
            return if can_be_positional {
                Ok(None)
            } else {
                Err(self.expected("a keyword, since one came before"))
            };
        }
        let keyword = self.any_name()?;
        self.skip(1);
        if self.dialect == Dialect::Call {
            check_name(&keyword).map_err(|cause| Mistake::at(offset, cause))?;
        }
        if !earlier.insert(keyword.clone()) {
            return Err(Mistake::at(offset, "this keyword is given twice"));
        }
        Ok(Some(keyword))
    }

    fn is_at_zone(&self) -> bool {
        matches!(self.standard_name(), Some(("timezone" | "UTC" | "ZoneInfo", _)))
            || (self.dialect == Dialect::Answer && self.spelling(0) == "<")
    }

    /// `zone: 'UTC' | 'timezone' '.' 'utc' | ('timezone' | 'ZoneInfo') arguments | object`
    fn zone(&mut self, keyword: Option<String>, given: &mut Given) -> Result<()> {
        let offset = self.offset();
        let (name, length) = self.standard_name().unwrap_or_default();
        self.skip(length);
        let is_utc =
            name == "UTC" || (name == "timezone" && self.eat(".") && self.expect("utc").map(|()| true)?);
        let zone = match name {
            _ if is_utc => Ok(Zone::Fixed(TimeDelta { days: 0, seconds: 0, microseconds: 0 }, None)),
            "timezone" => timezone(self.arguments(false)?),
            "ZoneInfo" => named_zone(self.arguments(false)?),
            _ => other_zone(&self.expression()?.value),
        };
        given
            .arguments
            .push((keyword, Argument::Zone(Box::new(zone.map_err(|cause| Mistake::at(offset, cause))?))));
        Ok(())
    }
}
