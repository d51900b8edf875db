//! Reads the names in the table of standard names, and lambdas.

use super::arguments::Given;
use super::tokens::Token;
use super::{Dialect, Expression, Parser};
use crate::value::Recipe;
use crate::value::notation::error::{Mistake, Result};

impl<'t> Parser<'t> {
    /// Whether the next word starts a name of the table. A variable or an own name of that spelling wins.
    pub(super) fn is_at_recipe(&self) -> bool {
        let &Token::Word(word) = self.peek(0) else { return false };
        self.dialect == Dialect::Call
            && self.own_name != Some(word)
            && Recipe::is_standard_word(word)
            && !self.bound.contains(word)
            && !(self.is_own)(word)
    }

    /// `recipe: NAME ['.' NAME] [arguments]`
    pub(super) fn recipe(&mut self) -> Result<Expression> {
        let (offset, word) = (self.offset(), self.spelling(0));
        let dotted = || Recipe::standard_name(&format!("{word}.{}", self.spelling(2)));
        let (name, length) = match Recipe::standard_name(word) {
            Some(name) => (name, 1),
            None => match dotted().filter(|_| self.spelling(1) == ".") {
                Some(name) => (name, 3),
                None => {
                    return Err(
                        self.mistake("a case may use only some names of this module, and not this one")
                    );
                }
            },
        };
        self.skip(length);
        let given = if self.spelling(0) == "(" { Some(self.arguments(false)?) } else { None };
        name_or_call(offset, name, given)
    }

    /// `lambda: 'lambda' [parameter (',' parameter)*] ':' expression`
    ///
    /// `parameter: NAME ['=' 'None'] | '*' [NAME] | '**' NAME`
    pub(super) fn lambda(&mut self) -> Result<Expression> {
        let offset = self.offset();
        self.skip(1);
        let (mut parameters, mut added) = (Vec::new(), Vec::new());
        let mut has_more = !self.eat(":");
        while has_more {
            let star = ["**", "*"].into_iter().find(|star| self.eat(star)).unwrap_or_default();
            if star == "*" && self.eat(",") {
                parameters.push(star.to_owned());
                continue;
            }
            let &Token::Word(name) = self.peek(0) else { return Err(self.expected("a parameter's name")) };
            self.skip(1);
            let has_default = star.is_empty() && self.eat("=");
            if has_default && !self.eat("None") {
                return Err(self.mistake("the only default that a lambda's parameter can have here is None"));
            }
            parameters.push(format!("{star}{name}{}", if has_default { "=None" } else { "" }));
            if self.bound.insert(name) {
                added.push(name);
            }
            has_more = self.has_more(":")?;
        }
        let body = self.expression()?;
        for name in added {
            self.bound.remove(name);
        }
        checked(offset, body.depth, Recipe::Lambda { parameters, body: *body.value })
    }
}

pub(super) fn name_or_call(offset: usize, name: &'static str, given: Option<Given>) -> Result<Expression> {
    match given {
        Some(given) => checked(offset, given.depth, Recipe::Call(name, given.into_arguments())),
        None => checked(offset, 0, Recipe::Name(name)),
    }
}

fn checked(offset: usize, depth: usize, recipe: Recipe) -> Result<Expression> {
    recipe.check().map_err(|cause| Mistake::at(offset, cause))?;
    Expression::around(offset, depth, recipe.into())
}
