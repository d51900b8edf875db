//! Calls a plain Rust function with a case's arguments.

use super::Raise;
use super::objects::Objects;
use super::parameter::Parameter;
use super::returned::Returned;
use super::routes::{NoClasses, Route};
use crate::value::Value;

/// One call in progress.
pub struct Call<'a> {
    /// The function's name, for messages.
    pub(super) name: &'a str,
    /// A method's first argument is its object.
    pub(super) arguments: &'a [Value],
    pub(super) is_method: bool,
    /// How many of the arguments the case itself gives. The others are the oracle's defaults.
    pub(super) given: usize,
    pub(super) objects: &'a mut Objects,
    /// Each plain argument that the function changed: its index, and its value now.
    pub(super) changed: Vec<(usize, Value)>,
}

impl Call<'_> {
    /// An argument, as `reader` makes it. One that is missing is `None`.
    pub(super) fn read<T>(
        &mut self,
        index: usize,
        reader: impl FnOnce(&mut Objects, &Value) -> Result<T, String>,
    ) -> Result<T, Raise> {
        reader(self.objects, self.arguments.get(index).unwrap_or(&Value::None))
            .map_err(|why| self.misfit(index, &why))
    }

    fn misfit(&self, index: usize, why: &str) -> Raise {
        let (name, number) = (self.name, index + 1 - usize::from(self.is_method));
        Raise::undecodable(match number {
            0 => format!("the object of `{name}` does not fit its Rust type: {why}"),
            _ if index < self.arguments.len() => {
                format!("argument {number} of `{name}` does not fit its Rust type: {why}")
            }
            _ => format!("argument {number} of `{name}` is missing, and its Rust type is no `Option`"),
        })
    }

    /// Makes sure that the function will see every argument that the case sets. For each of its parameters,
    /// `is_rest` says whether it takes all the remaining arguments.
    fn check_count(&self, is_rest: &[bool]) -> Result<(), Raise> {
        let name = self.name;
        match is_rest.iter().position(|&is_rest| is_rest) {
            Some(index) if index + 1 < is_rest.len() => {
                Err(Raise::undecodable(format!("`Rest` must be the last parameter of `{name}`")))
            }
            None if self.given > is_rest.len() => {
                let number = self.given - usize::from(self.is_method);
                Err(Raise::not_ported(format!(
                    "the case sets argument {number} of `{name}`, which takes fewer"
                )))
            }
            _ => Ok(()),
        }
    }
}

/// A Rust function that can stand for a Python one. The [module's documentation](super) lists what it may
/// take and return.
///
/// The compiler works out `Ways`. `In` and `Out` list the registered classes that it may take and return.
#[diagnostic::on_unimplemented(
    message = "this cannot stand for a Python function",
    label = "not a function of up to 12 arguments that Tribunal can convert",
    note = "it must be `Fn + Send + Sync + 'static`, and a closure must name its parameters' types",
    note = "it may take serde types, references to them, `&str`, `&[T]`, `Option<&str>` and `&mut Vec<T>`",
    note = "it may return a type with `Serialize`, or a `Result` of one whose error has `Error` or `Serialize`",
    note = "to take or return another registered class, name it first with `.using::<TheClass>()`"
)]
pub trait Function<Ways, In = NoClasses, Out = In>: Send + Sync + 'static {
    #[doc(hidden)]
    fn answer(&self, call: &mut Call<'_>) -> Result<Value, Raise>;
}

pub(super) type AnyFunction = Box<dyn Fn(&mut Call<'_>) -> Result<Value, Raise> + Send + Sync>;

pub(super) fn erase<Ways, In, Out>(function: impl Function<Ways, In, Out>) -> AnyFunction {
    Box::new(move |call| function.answer(call))
}

/// A function that takes these arguments. Its result's type is left unnamed, so that it may borrow from them.
pub trait Takes<Arguments, Way, Out> {
    /// Calls it.
    fn take(&self, arguments: Arguments, objects: &mut Objects) -> Result<Value, Raise>;
}

/// Implements the traits for functions of these parameters, and of each shorter list.
macro_rules! functions {
    ([$($done:tt)*]) => { functions!(@ $($done)*); };
    ([$($done:tt)*] $next:tt $($rest:tt)*) => {
        functions!(@ $($done)*);
        functions!([$($done)* $next] $($rest)*);
    };
    (@ $(($index:tt $P:ident $Way:ident))*) => {
        impl<F, R, Way, Out, $($P),*> Takes<($($P,)*), Way, Out> for F
        where
            F: Fn($($P),*) -> R,
            R: Returned<Way, Out>,
        {
            fn take(&self, _arguments: ($($P,)*), objects: &mut Objects) -> Result<Value, Raise> {
                self($(_arguments.$index),*).into_value(objects)
            }
        }

        impl<F, In, Out, R, Way, $($P, $Way),*> Function<(R, Way, $(($P, $Way)),*), In, Out> for F
        where
            // This bound tells the compiler the types, and the last one lets them borrow for only the call.
            F: Fn($($P),*) -> R + Send + Sync + 'static,
            $(In: Route<$P, $Way>, $P: Parameter<$Way>,)*
            Out: Route<R, Way>,
            R: Returned<Way, Out>,
            F: for<'a> Takes<($($P::Lent<'a>,)*), Way, Out>,
        {
            fn answer(&self, call: &mut Call<'_>) -> Result<Value, Raise> {
                call.check_count(&[$($P::IS_REST),*])?;
                let mut _held = ($($P::hold(call, $index)?,)*);
                let result = self.take(($($P::lend(&mut _held.$index, &mut Vec::new()),)*), call.objects);
                $($P::release(_held.$index, call, $index)?;)*
                result
            }
        }

    };
}

// There are thirteen, so that a method has twelve beside its object.
functions!([] (0 P0 W0) (1 P1 W1) (2 P2 W2) (3 P3 W3) (4 P4 W4) (5 P5 W5) (6 P6 W6) (7 P7 W7) (8 P8 W8)
    (9 P9 W9) (10 P10 W10) (11 P11 W11) (12 P12 W12));
