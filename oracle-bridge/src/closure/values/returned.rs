//! The types that a ported function may return, and how each becomes a value.

use std::any::Any;
use std::fmt::Display;

use serde::Serialize;

use super::Raise;
use super::objects::Objects;
use super::routes::{Data, Fallible, Instance, InstanceRef, Instances};
use super::to_value::to_value;
use crate::value::Value;

/// A type that a ported function may return, alone or in a `Result`.
#[diagnostic::on_unimplemented(
    message = "a ported function cannot return `{Self}`",
    note = "it may return a type with `Serialize`, or a `Result` of one; collect an iterator first",
    note = "if this is a registered class, name it first with `.using::<TheClass>()`"
)]
pub trait Returned<Way> {
    /// The value that this stands for.
    fn into_value(self, objects: &mut Objects) -> Result<Value, Raise>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Returned<Data<()>> for T {
    fn into_value(self, _: &mut Objects) -> Result<Value, Raise> {
        to_value(&self)
    }
}

impl<T: Any> Returned<Instance> for T {
    fn into_value(self, objects: &mut Objects) -> Result<Value, Raise> {
        Ok(objects.add(self))
    }
}

impl<T: Any + Clone> Returned<InstanceRef> for &T {
    fn into_value(self, objects: &mut Objects) -> Result<Value, Raise> {
        Ok(objects.add(self.clone()))
    }
}

impl<T: Any + Clone> Returned<InstanceRef> for Option<&T> {
    fn into_value(self, objects: &mut Objects) -> Result<Value, Raise> {
        Ok(self.map_or(Value::None, |object| objects.add(object.clone())))
    }
}

impl<T: Any> Returned<Instances> for Option<T> {
    fn into_value(self, objects: &mut Objects) -> Result<Value, Raise> {
        Ok(self.map_or(Value::None, |object| objects.add(object)))
    }
}

impl<T: Any> Returned<Instances> for Vec<T> {
    fn into_value(self, objects: &mut Objects) -> Result<Value, Raise> {
        Ok(Value::List(self.into_iter().map(|object| objects.add(object)).collect()))
    }
}

impl<T: Any + Clone> Returned<Instances> for &[T] {
    fn into_value(self, objects: &mut Objects) -> Result<Value, Raise> {
        Ok(Value::List(self.iter().map(|object| objects.add(object.clone())).collect()))
    }
}

/// The error of a ported function's `Result`.
#[diagnostic::on_unimplemented(
    message = "a ported function cannot fail with `{Self}`",
    note = "its error must have `Display`, or be `()` or a `port::Raise`"
)]
pub trait Failure<Way> {
    /// The exception that this stands for.
    fn into_raise(self) -> Raise;
}

pub struct Displayed;
pub struct Special;

impl<E: Display> Failure<Displayed> for E {
    fn into_raise(self) -> Raise {
        Raise::classless(self)
    }
}

impl Failure<Special> for Raise {
    fn into_raise(self) -> Raise {
        self
    }
}

impl Failure<Special> for () {
    fn into_raise(self) -> Raise {
        Raise::classless("Err(())")
    }
}

/// Names the two halves `T` and `E` of a result for the compiler. A type that is no `Result` is all `T`.
pub trait Halves<Way, T, E> {}

impl<T> Halves<Data<()>, T, Raise> for T {}
impl<T, E> Halves<Fallible, T, E> for Result<T, E> {}

/// The whole of what a function returns. Unlike [`Halves`] it names no lifetime, so the result may borrow.
pub trait Finish<Way, OkWay, ErrWay> {
    /// The value, or the exception.
    fn finish(self, objects: &mut Objects) -> Result<Value, Raise>;
}

impl<T: Returned<OkWay>, OkWay, ErrWay> Finish<Data<()>, OkWay, ErrWay> for T {
    fn finish(self, objects: &mut Objects) -> Result<Value, Raise> {
        self.into_value(objects)
    }
}

impl<T: Returned<OkWay>, E: Failure<ErrWay>, OkWay, ErrWay> Finish<Fallible, OkWay, ErrWay> for Result<T, E> {
    fn finish(self, objects: &mut Objects) -> Result<Value, Raise> {
        self.map_err(E::into_raise)?.into_value(objects)
    }
}
