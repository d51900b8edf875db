//! One call of a Rust function: which argument each of its parameters gets.

use std::any::Any;

use super::{Raise, objects};
use crate::value::Value;

/// The order of a call's arguments: first the positional ones, then those of the keyword-only parameters that follow
/// `*args`, and last those for `**kwargs`.
#[derive(Default)]
pub(super) struct Layout {
    /// How many of the positional ones the case itself gives. The others are the oracle's defaults.
    pub given: usize,
    pub after_rest: usize,
    pub given_after_rest: usize,
    pub keywords: Vec<String>,
}

impl Layout {
    /// So many positional arguments, and no others.
    pub fn of(given: usize) -> Self {
        Self { given, ..Self::default() }
    }
}

/// How many arguments a parameter takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Arity {
    One,
    Rest,
    Keywords,
}

/// What is known of one parameter of a Rust function.
#[derive(Clone, Copy)]
pub struct Slot {
    pub(super) arity: Arity,
    /// Whether it is `&mut` of a registered class.
    pub(super) changes_object: bool,
    /// Reads the first argument of a call as this parameter would, and drops the result.
    pub(super) probe: fn(&mut Call<'_>),
}

impl Slot {
    /// A parameter of the type `&T`, for a registered class.
    pub(super) fn object<T: Any>() -> Self {
        Self { arity: Arity::One, changes_object: false, probe: |call| _ = call.read(0, objects::share::<T>) }
    }
}

/// One call in progress.
pub struct Call<'a> {
    /// The function's name, for messages.
    name: &'a str,
    /// A method's first argument is its object.
    pub(super) arguments: &'a [Value],
    is_method: bool,
    pub(super) layout: &'a Layout,
    /// The index of the function's `Rest`, if it has one.
    rest: Option<usize>,
    /// Each plain argument that the function changed: its index, and its value now.
    pub(super) changed: Vec<(usize, Value)>,
}

impl<'a> Call<'a> {
    pub(super) fn new(name: &'a str, arguments: &'a [Value], is_method: bool, layout: &'a Layout) -> Self {
        Self { name, arguments, is_method, layout, rest: None, changed: Vec::new() }
    }

    pub(super) fn positional_count(&self) -> usize {
        self.arguments.len() - self.layout.keywords.len() - self.layout.after_rest
    }

    /// The index of the argument for the parameter with this index. It is past them all if there is none.
    pub(super) fn position(&self, parameter: usize) -> usize {
        let count = self.positional_count();
        match self.rest.and_then(|rest| parameter.checked_sub(rest + 1)) {
            Some(later) if later < self.layout.after_rest => count + later,
            None if parameter < count => parameter,
            _ => parameter.max(self.arguments.len()),
        }
    }

    /// An argument, as `reader` makes it. One that is missing is `None`.
    pub(super) fn read<T>(
        &self,
        index: usize,
        reader: impl FnOnce(&Value) -> Result<T, String>,
    ) -> Result<T, Raise> {
        reader(self.arguments.get(index).unwrap_or(&Value::None)).map_err(|why| self.misfit(index, &why))
    }

    fn misfit(&self, index: usize, why: &str) -> Raise {
        let (name, number) = (self.name, index + 1 - usize::from(self.is_method));
        Raise::misfit(match number {
            0 => format!("the object of `{name}` does not fit its Rust type: {why}"),
            _ if index < self.arguments.len() => {
                format!("argument {number} of `{name}` does not fit its Rust type: {why}")
            }
            _ => format!("argument {number} of `{name}` is missing, and its Rust type is no `Option`"),
        })
    }

    pub(super) fn misfit_of_keywords(&self, why: &str) -> Raise {
        Raise::misfit(format!("`**kwargs` of `{}` does not fit its Rust type: {why}", self.name))
    }

    /// Makes sure that a function with these parameters will see every argument that the case sets.
    pub(super) fn fit_to(&mut self, parameters: &[Slot]) -> Result<(), Raise> {
        let (name, layout) = (self.name, self.layout);
        let takes_keywords = parameters.last().is_some_and(|last| last.arity == Arity::Keywords);
        let named = &parameters[..parameters.len() - usize::from(takes_keywords)];
        self.rest = named.iter().position(|slot| slot.arity == Arity::Rest);
        let after_rest = self.rest.map_or(0, |rest| named.len() - rest - 1);
        let too_many = |count: usize| {
            let number = count - usize::from(self.is_method);
            Raise::not_ported(format!("the case sets argument {number} of `{name}`, which takes fewer"))
        };
        Err(match layout.keywords.first() {
            Some(keyword) if !takes_keywords => Raise::no_position(keyword, name),
            _ if named.iter().any(|slot| slot.arity == Arity::Keywords) => {
                Raise::undecodable(format!("`Keywords` must be the last parameter of `{name}`"))
            }
            _ if after_rest > layout.after_rest => Raise::undecodable(format!(
                "`Rest` must be the last parameter of `{name}`, but for those that follow the oracle's `*args`"
            )),
            _ if self.rest.is_none() && layout.given > named.len() => too_many(layout.given),
            _ if layout.given_after_rest > after_rest => {
                too_many(self.positional_count() + layout.given_after_rest)
            }
            _ => return Ok(()),
        })
    }
}
