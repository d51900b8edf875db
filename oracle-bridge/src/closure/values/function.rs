//! Calls a plain Rust function with a case's arguments.

use std::sync::Arc;

use super::Raise;
use super::call::{Call, Layout, Slot};
use super::parameter::Parameter;
use super::returned::Returned;
use super::routes::{NoClasses, Route};
use crate::protocol::cost::timed;
use crate::value::Value;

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

    #[doc(hidden)]
    fn parameters(&self) -> Vec<Slot>;
}

type Body = dyn Fn(&mut Call<'_>) -> Result<Value, Raise> + Send + Sync;

/// A function of any type.
#[derive(Clone)]
pub(super) struct AnyFunction {
    body: Arc<Body>,
    /// `None` for one of our own, which reads the call for itself.
    parameters: Option<Vec<Slot>>,
}

impl AnyFunction {
    pub fn new<Ways, In, Out>(function: impl Function<Ways, In, Out>) -> Self {
        Self { parameters: Some(function.parameters()), body: Arc::new(move |call| function.answer(call)) }
    }

    pub fn raw(body: impl Fn(&mut Call<'_>) -> Result<Value, Raise> + Send + Sync + 'static) -> Self {
        Self { body: Arc::new(move |call| timed(|| body(call))), parameters: None }
    }

    /// One of our own, for which it is known what it takes.
    pub fn taking(self, parameters: &[Slot]) -> Self {
        Self { parameters: Some(parameters.to_vec()), ..self }
    }

    pub fn constant(value: Result<Value, Raise>) -> Self {
        Self::raw(move |_| value.clone())
    }

    /// The same function, but that it gives its first argument back.
    pub fn returning_its_object(self) -> Self {
        let body = self.body;
        Self { body: Arc::new(move |call| body(call).map(|_| call.arguments[0].clone())), ..self }
    }

    pub fn parameters(&self) -> Option<&[Slot]> {
        self.parameters.as_deref()
    }

    pub fn call(&self, call: &mut Call<'_>) -> Result<Value, Raise> {
        self.parameters().map_or(Ok(()), |parameters| call.fit_to(parameters))?;
        (self.body)(call)
    }

    /// What it gives for no arguments.
    pub fn value(&self, name: &str) -> Result<Value, Raise> {
        self.call(&mut Call::new(name, &[], false, &Layout::of(0)))
    }
}

/// A function that takes these arguments. Its result's type is left unnamed, so that it may borrow from them.
pub trait Takes<Arguments, Way, Out> {
    /// Calls it.
    fn take(&self, arguments: Arguments) -> Result<Value, Raise>;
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
            fn take(&self, _arguments: ($($P,)*)) -> Result<Value, Raise> {
                timed(|| self($(_arguments.$index),*)).into_value()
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
            fn parameters(&self) -> Vec<Slot> {
                vec![$(Slot { arity: $P::ARITY, changes_object: $P::CHANGES_OBJECT, probe: $P::probe }),*]
            }

            fn answer(&self, _call: &mut Call<'_>) -> Result<Value, Raise> {
                // An object is taken as `&mut` last, so that another parameter can have a clone of it.
                let _early = ($((!$P::CHANGES_OBJECT).then(|| $P::hold(_call, _call.position($index))).transpose()?,)*);
                let mut _held = ($(_early.$index.map_or_else(|| $P::hold(_call, _call.position($index)), Ok)?,)*);
                let result = self.take(($($P::lend(&mut _held.$index, &mut Vec::new()),)*));
                $($P::release(_held.$index, _call, _call.position($index))?;)*
                result
            }
        }

    };
}

// There are thirteen, so that a method has twelve beside its object.
functions!([] (0 P0 W0) (1 P1 W1) (2 P2 W2) (3 P3 W3) (4 P4 W4) (5 P5 W5) (6 P6 W6) (7 P7 W7) (8 P8 W8)
    (9 P9 W9) (10 P10 W10) (11 P11 W11) (12 P12 W12));
