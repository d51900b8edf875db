//! Types that take an argument as the case has made it, objects and all, and not as plain data.

use std::any::Any;
use std::cell::Cell;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use serde::de::{DeserializeOwned, Error as _, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::from_value::from_value;
use super::objects;
use crate::value::Value;

/// The name of a newtype struct that asks for the argument itself.
pub(super) const AS_IT_IS: &str = "$argument";
/// The name of one that holds the name in a handle.
pub(super) const HANDLE: &str = "$handle";

thread_local! {
    /// The argument on its way past serde, which has no word for it.
    pub(super) static PASSING: Cell<Option<Value>> = const { Cell::new(None) };
}

pub(super) fn as_it_is<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    struct Receiver;
    impl Visitor<'_> for Receiver {
        type Value = Value;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(
                "an argument outside any untagged enum or flattened struct; `Either` can stand for one",
            )
        }

        fn visit_unit<E: serde::de::Error>(self) -> Result<Value, E> {
            PASSING.take().ok_or_else(|| E::custom("only a case's argument can be read so"))
        }
    }
    deserializer.deserialize_newtype_struct(AS_IT_IS, Receiver)
}

pub(super) fn serialize_handle<S: Serializer>(handle: &Value, serializer: S) -> Result<S::Ok, S::Error> {
    let Value::Variable(name) = handle else { unreachable!("a handle is a variable") };
    serializer.serialize_newtype_struct(HANDLE, name)
}

/// A clone of an object of a registered class, anywhere inside an argument or a result.
///
/// It needs no `using`. `Set<Vec<Object<Version>>>` is a set of versions, and `(Object<Version>, u32)` a tuple with one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Object<T>(pub T);

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Object<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Any + Clone> Serialize for Object<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !objects::have_scope() {
            return Err(ser::Error::custom(
                "an object can be made only while a case runs; use `constant_with`",
            ));
        }
        serialize_handle(&objects::add(self.0.clone()), serializer)
    }
}

impl<'de, T: Any + Clone> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let object = objects::share(&as_it_is(deserializer)?).map_err(D::Error::custom)?;
        Ok(Self(Rc::unwrap_or_clone(object)))
    }
}

/// A union of two types. An argument is the first of them that it fits. Put one in another for more.
///
/// ```
/// use std::net::Ipv4Addr;
/// use tribunal_bridge::port::{Either, Module, Object};
///
/// let is_local = |address: Either<Object<Ipv4Addr>, String>| match address {
///     Either::Left(address) => address.is_loopback(),
///     Either::Right(text) => text == "localhost",
/// };
/// let port = Module::new().function("is_local", is_local);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub enum Either<A, B> {
    /// The first type.
    Left(A),
    /// The second.
    Right(B),
}

impl<'de, A: DeserializeOwned, B: DeserializeOwned> Deserialize<'de> for Either<A, B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = as_it_is(deserializer)?;
        from_value(&value).map(Self::Left).or_else(|first| {
            from_value(&value)
                .map(Self::Right)
                .map_err(|second| D::Error::custom(format!("{first}; or {second}")))
        })
    }
}
