//! Lets ordinary Rust functions of bytes, text or serde types be closures.

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::finite::Finite;
use crate::protocol::cost::timed;
use crate::{Closure, FaultKind, Outcome};

/// What a closure may return: bytes, a string, [`Json`], an [`Outcome`], or a `Result` of one of those,
/// whose `Err` is a rejection.
pub trait IntoOutcome {
    /// The outcome that this value stands for.
    fn into_outcome(self) -> Outcome;
}

/// A value to be written as JSON. NaN and the infinities are faults.
pub struct Json<T>(pub T);

impl IntoOutcome for Outcome {
    fn into_outcome(self) -> Outcome {
        self
    }
}

impl IntoOutcome for Vec<u8> {
    fn into_outcome(self) -> Outcome {
        Outcome::Output(self)
    }
}

impl IntoOutcome for String {
    fn into_outcome(self) -> Outcome {
        Outcome::Output(self.into_bytes())
    }
}

impl<T: Serialize> IntoOutcome for Json<T> {
    fn into_outcome(self) -> Outcome {
        match self.0.serialize(Finite).and_then(|()| serde_json::to_vec(&self.0)) {
            Ok(bytes) => Outcome::Output(bytes),
            Err(error) => Outcome::fault(FaultKind::BadOutput, format!("the result is not JSON: {error}")),
        }
    }
}

impl<T: IntoOutcome, E: Display> IntoOutcome for Result<T, E> {
    fn into_outcome(self) -> Outcome {
        self.map_or_else(|error| Outcome::Rejected(error.to_string()), T::into_outcome)
    }
}

impl Closure {
    /// A function of the input's bytes.
    pub fn bytes<R: IntoOutcome>(function: impl Fn(&[u8]) -> R + Send + Sync + 'static) -> Self {
        Self::new(move |request| function(&request.input))
    }

    /// A function of the input as text. Input that is not UTF-8 is a fault, never a rejection.
    pub fn text<R: IntoOutcome>(function: impl Fn(&str) -> R + Send + Sync + 'static) -> Self {
        Self::untimed(move |request| match str::from_utf8(&request.input) {
            Ok(text) => timed(|| function(text)).into_outcome(),
            Err(error) => Outcome::fault(FaultKind::Undecodable, format!("the input is not UTF-8: {error}")),
        })
    }

    /// A function from one serde type to another, both as JSON. `Err` is a rejection. Input that does not
    /// fit `T` is a fault, never a rejection.
    pub fn json<T: DeserializeOwned, U: Serialize, E: Display>(
        function: impl Fn(T) -> Result<U, E> + Send + Sync + 'static,
    ) -> Self {
        Self::untimed(move |request| match serde_json::from_slice(&request.input) {
            Ok(value) => timed(|| function(value)).map(Json).into_outcome(),
            Err(error) => {
                Outcome::fault(FaultKind::Undecodable, format!("the input does not fit the type: {error}"))
            }
        })
    }
}
