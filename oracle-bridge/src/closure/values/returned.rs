//! The types that a ported function may return, and how each becomes a value.

use std::any::Any;
use std::error::Error;
use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::Serialize;

use super::routes::{Data, Instance, InstanceRef, Instances, Route, TriedInstance};
use super::to_value::to_value;
use super::{Raise, objects};
use crate::value::Value;

/// A type that a ported function may return, where `K` lists the registered classes.
#[diagnostic::on_unimplemented(
    message = "a ported function cannot return `{Self}`",
    note = "it may return a type with `Serialize`, or a `Result` of one; collect an iterator first",
    note = "an error must have `Error` or `Serialize`, or be boxed, or be a `port::Raise`",
    note = "if this is a registered class, name it first with `.using::<TheClass>()`"
)]
pub trait Returned<Way, K> {
    /// The value that this stands for.
    fn into_value(self) -> Result<Value, Raise>;
}

pub struct Serialized;
pub struct Tried<OkWay, Sort>(PhantomData<(OkWay, Sort)>);

impl<T, E, OkWay, Sort, K> Returned<Data<Tried<OkWay, Sort>>, K> for Result<T, E>
where
    K: Route<T, OkWay>,
    T: Returned<OkWay, K>,
    E: Opaque<Sort>,
{
    fn into_value(self) -> Result<Value, Raise> {
        self.map_err(E::into_raise)?.into_value()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Serialize, K> Returned<Data<Serialized>, K> for T {
    fn into_value(self) -> Result<Value, Raise> {
        to_value(&self)
    }
}

impl<T: Any, K> Returned<Instance, K> for T {
    fn into_value(self) -> Result<Value, Raise> {
        Ok(objects::add(self))
    }
}

impl<T: Any + Clone, K> Returned<InstanceRef, K> for &T {
    fn into_value(self) -> Result<Value, Raise> {
        Ok(objects::add(self.clone()))
    }
}

impl<T: Any + Clone, K> Returned<InstanceRef, K> for Option<&T> {
    fn into_value(self) -> Result<Value, Raise> {
        Ok(self.map_or(Value::None, |object| objects::add(object.clone())))
    }
}

impl<T: Any, K> Returned<Instances, K> for Option<T> {
    fn into_value(self) -> Result<Value, Raise> {
        Ok(self.map_or(Value::None, objects::add))
    }
}

impl<T: Any, K> Returned<Instances, K> for Vec<T> {
    fn into_value(self) -> Result<Value, Raise> {
        Ok(Value::List(self.into_iter().map(objects::add).collect()))
    }
}

impl<T: Any + Clone, K> Returned<Instances, K> for &[T] {
    fn into_value(self) -> Result<Value, Raise> {
        Ok(Value::List(self.iter().map(|object| objects::add(object.clone())).collect()))
    }
}

impl<T: Any, E: Failure, K> Returned<TriedInstance, K> for Result<T, E> {
    fn into_value(self) -> Result<Value, Raise> {
        self.map(objects::add).map_err(E::into_raise)
    }
}

/// The error of a ported function's `Result`.
pub trait Failure {
    /// The exception that this stands for.
    fn into_raise(self) -> Raise;
}

impl<E: Display> Failure for E {
    fn into_raise(self) -> Raise {
        Raise::classless(self)
    }
}

impl Failure for Raise {
    fn into_raise(self) -> Raise {
        self
    }
}

/// The sorts of error that are not serde types. A `Result` with any other, such as `String`, is a serde type
/// as a whole, and the two ways must not overlap.
pub trait Opaque<Sort>: Failure {}

pub struct Standard;
pub struct Boxed;
pub struct Other;

impl<E: Error> Opaque<Standard> for E {}
/// This covers `anyhow` and `eyre` too.
impl<E: Deref<Target = dyn Error + Send + Sync> + Display> Opaque<Boxed> for E {}
impl Opaque<Other> for Box<dyn Error> {}
impl Opaque<Other> for Raise {}
