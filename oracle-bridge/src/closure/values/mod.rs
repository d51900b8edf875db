//! Rust functions and types as ports of Python ones, for `io = "values"`.
//!
//! [`Closure::values`] takes one function. A [`Module`] takes several, and [`Class`]es.
//!
//! # Values
//!
//! | Rust | as a result | as an argument, it also takes |
//! |---|---|---|
//! | `bool`, integers, `String`, `char` | `bool`, `int`, `str` | |
//! | `f64`, `f32` | `float` | an `int`; both are rounded to the nearest |
//! | `()`, `None` | `None` | for an `Option`, a missing last argument |
//! | a tuple, an array, a tuple struct | `tuple` | a `list` of that length |
//! | `Vec`, a slice, a set, any other sequence | `list`, even of `u8` | `tuple`, `set`, `frozenset`, `bytes`, an iterator, `range`, `deque` |
//! | a map | `dict`, in the map's own order | `OrderedDict`, `defaultdict`, `MappingProxyType` |
//! | `PathBuf` | `str` | a `pathlib` path |
//! | a struct | an object with fields, as a dataclass is | a `dict` with no other keys |
//! | a newtype struct, `Some`, `Box` | what it holds | |
//! | a unit variant | its name, as a `str` | |
//! | a struct variant | an object of the variant's name | `{'Variant': {...}}` |
//! | any other variant | `{'Variant': contents}` | |
//! | [`Value`](crate::value::Value) | itself | |
//!
//! Serde's attributes, such as `rename_all` and `untagged`, apply. For what serde cannot say there are
//! [`Bytes`], [`ByteArray`], [`Tuple`], [`Set`], [`FrozenSet`], [`Dict`], [`Iter`], [`Int`], [`Complex`],
//! [`Decimal`], [`Fraction`], [`DateTime`], [`Date`], [`Time`], [`TimeDelta`], [`Text`], [`PosixPath`], [`File`],
//! [`Object`] and [`Either`]. An instance of a subclass of a built-in type arrives as its base.
//!
//! An argument that does not fit its type is a fault. A case passes even so if the oracle rejects that step too,
//! and there are other steps, which are right.
//!
//! # Functions
//!
//! A function takes up to 12 arguments. Each is a type from the table, or `&T`, `&[T]`, `&str`, `&Path`,
//! `&[&str]`, `Vec<&str>`, `Option<&T>`, `Option<&[T]>` or `Option<&str>`, or a [`Rest`] or [`Keywords`].
//! It may also be `&mut T` or `&mut [T]`, and then a change to it is part of the answer.
//!
//! It returns a type from the table, which may borrow from its arguments, or a `Result` of one. An `Err`
//! agrees with any exception, unless it is a [`Raise`] that names a class.
//!
//! Keywords arrive in the oracle's order, with its defaults filled in. A default that is no plain value arrives as
//! `None`. A function may leave out the oracle's last parameters. It then abstains from any case that sets one.
//!
//! # As a worker or a command
//!
//! ```no_run
//! fn main() -> std::io::Result<()> {
//!     tribunal_bridge::Closure::values(str::repeat).serve(std::io::stdin())
//! }
//! ```
//!
//! A module has [`Module::serve`] for a worker, and [`Module::command`] for a command.
//!
//! # Limits
//!
//! - Plain values are copied, where Python would share them. After `b = a`, a change to `a` is not one to `b`.
//!   An object that a function returns is always a new one, unless the method is [`chained`](Class::chained).
//! - The compiler cannot choose a way for an error type that has both `Error` and `Serialize`, and asks for
//!   type annotations. Add `.map_err(Raise::from)`.
//! - A closure cannot return a part of its argument, though a `fn` can. That is a rule of Rust's.
//! - On plain values there are only `len`, `bool`, `not`, `list`, indexing, `in`, `is None`, `str` of a `str` or an
//!   `int`, comparisons of two scalars of one type, `+`, `-`, `*`, `**` and `<<` of integers, and `*` of a text. Other
//!   operators, and their methods, abstain.
//! - So does a case that passes a function or a type, pickles or enters an object, or uses an iterator after it has
//!   been passed on.
//! - A [command](Module::command) is sent no path, file or other recipe, and no signature. It gets no argument for a
//!   parameter that follows `*args`.

mod call;
mod calling;
mod class;
mod evaluate;
mod file;
mod from_value;
mod function;
mod holders;
mod keys;
mod made;
mod module;
mod names;
mod objects;
mod operands;
mod operators;
mod owned;
mod parameter;
mod plain;
mod probe;
mod raise;
mod recipes;
mod returned;
mod routes;
mod show;
mod to_value;
mod traits;
mod wrappers;

use std::io::{self, Read, Write};
use std::sync::Arc;

use serde::Serialize;

pub use class::Class;
pub use file::File;
pub use function::Function;
pub use holders::{Either, Object};
pub use made::PosixPath;
pub use module::Module;
pub use parameter::{Keywords, Rest};
pub use raise::Raise;
pub use wrappers::{
    ByteArray, Bytes, Complex, DateTime, Decimal, Dict, Fraction, FrozenSet, Int, Iter, Set, Tuple,
};

pub use crate::value::{Date, Text, Time, TimeDelta};
use crate::value::{Ending, Reply};
use crate::{Answer, Closure, Fault, FaultKind, IntoOutcome, Outcome};
use function::AnyFunction;
use names::Names;
use raise::Cause;

/// A result to be written as a Python value, for `io = { input = "text", output = "values" }`.
///
/// ```
/// use tribunal_bridge::{Closure, Values};
///
/// let port = Closure::text(|text| text.parse::<f64>().map(|number| Values((number, number.is_nan()))));
/// ```
pub struct Values<T>(pub T);

impl<T: Serialize> IntoOutcome for Values<T> {
    fn into_outcome(self) -> Outcome {
        to_value::to_value(&self.0).map(|value| value.to_json()).into_outcome()
    }
}

impl Closure {
    /// A plain function as the port of one Python function. [`port`](crate::port) lists what it may take and
    /// return.
    ///
    /// It answers to whatever name a case calls. If the oracle is a whole module, use a [`Module`].
    ///
    /// ```
    /// use tribunal_bridge::Closure;
    ///
    /// fn field<'a>(line: &'a str, index: usize, separator: Option<&str>) -> Result<&'a str, String> {
    ///     line.split(separator.unwrap_or(",")).nth(index).ok_or(format!("there is no field {index}"))
    /// }
    /// let port = Closure::values(field);
    /// let sort = Closure::values(|items: &mut Vec<i64>| items.sort());
    /// ```
    ///
    /// A type that cannot be converted is refused as the port is compiled.
    ///
    /// ```compile_fail,E0277
    /// tribunal_bridge::Closure::values(|file: std::fs::File| 1);
    /// ```
    pub fn values<Ways>(function: impl Function<Ways>) -> Self {
        Names { unnamed: Some(AnyFunction::new(function)), ..Names::default() }.into_closure()
    }
}

impl Names {
    fn into_closure(self) -> Closure {
        let names = Arc::new(self);
        let abilities = Arc::new({
            let names = names.clone();
            move || names.abilities()
        });
        Closure { abilities, ..Closure::answering(move |request| names.answer(&request.input)) }
    }

    fn answer(&self, request: &[u8]) -> Answer {
        let (mut misfit, mut is_out_of_reach) = (None, false);
        let outcome = super::catch_panic(|| {
            let reply = evaluate::answer(self, request, &mut misfit);
            is_out_of_reach = reply.as_ref().is_err_and(|raise| matches!(*raise.0, Cause::OutOfReach(_)));
            reply.map(|reply| reply.to_json()).into_outcome()
        });
        // Whatever goes wrong after a step that was left out may be due to that, unless it cannot reach Rust at all.
        let Some(why) = misfit.filter(|_| !is_out_of_reach) else {
            return Answer { is_out_of_reach, ..outcome.into() };
        };
        let if_refused = outcome.output().is_some().then(|| Box::new(outcome));
        Outcome::Fault(Fault { if_refused, ..Fault::new(FaultKind::Undecodable, why) }).into()
    }
}

impl<K> From<Module<K>> for Closure {
    fn from(module: Module<K>) -> Self {
        module.names.into_closure()
    }
}

impl<K> Module<K> {
    /// Makes this process a worker, which answers on stdin and stdout until stdin ends.
    ///
    /// ```no_run
    /// fn main() -> std::io::Result<()> {
    ///     tribunal_bridge::port::Module::new().function("repeat", str::repeat).serve()
    /// }
    /// ```
    pub fn serve(self) -> io::Result<()> {
        Closure::from(self).serve(io::stdin())
    }

    /// Makes this process a command, which answers the one case on stdin.
    ///
    /// An exception is an answer on stdout. A command cannot abstain, so a case that is not ported is an `Err`,
    /// as a fault is. Return it from `main`.
    pub fn command(self) -> io::Result<()> {
        let mut request = Vec::new();
        io::stdin().read_to_end(&mut request)?;
        let mut misfit = None;
        let answer = evaluate::answer(&self.names, &request, &mut misfit);
        let reply = misfit.map_or(answer, |why| Err(Raise::misfit(why))).or_else(|raise| match *raise.0 {
            Cause::Error(class, _) => Ok(Reply(vec![Ending::Raised(class).into()])),
            Cause::Misfit(why) | Cause::Abstained(why) | Cause::OutOfReach(why) | Cause::Fault(_, why) => {
                Err(io::Error::other(why))
            }
        })?;
        io::stdout().write_all(&reply.to_json())?;
        io::stdout().flush()
    }
}
