//! The types that a ported function may take, and how each is made from an argument.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Serialize;

use super::call::{Arity, Call};
use super::from_value::{from_value, mismatch};
use super::objects::{self, Taken};
use super::owned::Owned;
use super::probe::{self, Asked};
use super::routes::{Data, Instance, InstanceRef, Instances};
use super::to_value::to_value;
use super::{Dict, Raise, made};
use crate::protocol::PortType;
use crate::value::Value;

/// A parameter that takes all the remaining positional arguments, as `*args` does. The oracle's keyword-only
/// parameters may follow it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rest<T>(pub Vec<T>);

/// A last parameter that takes the other keywords, as `**kwargs` does. `T` is a struct, a map, or a `Vec<(String, V)>`
/// to keep their order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keywords<T>(pub T);

/// A type that a ported function may take.
#[diagnostic::on_unimplemented(
    message = "a ported function cannot take `{Self}`",
    note = "it may take a type with `Deserialize`, a reference to one, `&str`, `&[T]` or `Option<&str>`",
    note = "if this is a registered class, name it first with `.using::<TheClass>()`"
)]
pub trait Parameter<Way> {
    /// What owns the argument during the call.
    type Held: 'static;
    /// `Self`, borrowing from what is held.
    type Lent<'a>;
    /// How many arguments it takes.
    const ARITY: Arity = Arity::One;
    /// Whether it is `&mut` of a registered class.
    const CHANGES_OBJECT: bool = false;

    /// Makes the argument at `index`.
    fn hold(call: &mut Call<'_>, index: usize) -> Result<Self::Held, Raise>;

    /// What the function gets. It is asked for once. `words` is an empty place for `&[&str]` to point to.
    fn lend<'a, 'h>(held: &'h mut Self::Held, words: &'a mut Vec<&'h str>) -> Self::Lent<'a>;

    /// Reads the first argument, so that what its type asks for is noted.
    fn probe(call: &mut Call<'_>) {
        let _ = Self::hold(call, 0);
    }

    /// Notes what the function did to the argument.
    fn release(_held: Self::Held, _call: &mut Call<'_>, _index: usize) -> Result<(), Raise> {
        Ok(())
    }
}

pub struct Moved;
pub struct Borrowed;
pub struct Shared;
pub struct Unique;

impl<T: Owned> Parameter<Data<Moved>> for T {
    type Held = Option<T>;
    type Lent<'a> = T;

    fn hold(call: &mut Call<'_>, index: usize) -> Result<Option<T>, Raise> {
        call.read(index, from_value).map(Some)
    }

    fn lend<'a, 'h>(held: &'h mut Option<T>, _: &'a mut Vec<&'h str>) -> Self::Lent<'a> {
        held.take().expect("an argument is lent once")
    }
}

impl<T: Owned> Parameter<Data<Moved>> for Rest<T> {
    type Held = Vec<T>;
    type Lent<'a> = Self;
    const ARITY: Arity = Arity::Rest;

    fn hold(call: &mut Call<'_>, index: usize) -> Result<Vec<T>, Raise> {
        (index..call.positional_count()).map(|index| call.read(index, from_value)).collect()
    }

    fn lend<'a, 'h>(held: &'h mut Vec<T>, _: &'a mut Vec<&'h str>) -> Self::Lent<'a> {
        Rest(std::mem::take(held))
    }
}

impl<T: Owned> Parameter<Data<Moved>> for Keywords<T> {
    type Held = Option<T>;
    type Lent<'a> = Self;
    const ARITY: Arity = Arity::Keywords;

    fn hold(call: &mut Call<'_>, _: usize) -> Result<Option<T>, Raise> {
        let names = call.layout.keywords.iter().map(|name| Value::from(name.as_str()));
        let values = &call.arguments[call.arguments.len() - names.len()..];
        let all = from_value::<Dict<T>>(&Value::Dict(names.zip(values.iter().cloned()).collect()));
        all.map(|all| Some(all.0)).map_err(|why| call.misfit_of_keywords(&why))
    }

    fn lend<'a, 'h>(held: &'h mut Option<T>, _: &'a mut Vec<&'h str>) -> Self::Lent<'a> {
        Keywords(held.take().expect("an argument is lent once"))
    }

    fn probe(call: &mut Call<'_>) {
        let _ = from_value::<Dict<T>>(&call.arguments[0]);
    }
}

/// Each row gives a way, what `T` must be, a parameter's type, that type as it is lent, its reader, and how to lend it.
macro_rules! parameters {
    ($(
        $way:ty, $([$bound:ident])? for $type:ty as $lent:ty, $read:expr, |$held:ident: $owner:ty| $lend:expr;
    )*) => {$(
        impl<$(T: $bound + 'static)?> Parameter<$way> for $type {
            type Held = $owner;
            type Lent<'a> = $lent;

            fn hold(call: &mut Call<'_>, index: usize) -> Result<$owner, Raise> {
                call.read(index, $read)
            }

            fn lend<'a, 'h>($held: &'h mut $owner, _: &'a mut Vec<&'h str>) -> Self::Lent<'a> {
                $lend
            }
        }
    )*};
}

parameters! {
    Data<Shared>, [Owned] for &T as &'a T, from_value, |held: T| held;
    Data<Shared>, [Owned] for &[T] as &'a [T], from_value, |held: Vec<T>| held;
    Data<Shared>, [Owned] for Option<&T> as Option<&'a T>, from_value, |held: Option<T>| held.as_ref();
    Data<Shared>, [Owned] for Option<&[T]> as Option<&'a [T]>, from_value, |held: Option<Vec<T>>| held.as_deref();
    Data<Borrowed>, for &str as &'a str, from_value, |held: String| held;
    Data<Borrowed>, for &Path as &'a Path, from_value, |held: PathBuf| held;
    Data<Borrowed>, for Option<&str> as Option<&'a str>, from_value, |held: Option<String>| held.as_deref();
    Data<Borrowed>, for Vec<&str> as Vec<&'a str>, from_value,
        |held: Vec<String>| held.iter().map(String::as_str).collect();
}

impl Parameter<Data<Borrowed>> for &[&str] {
    type Held = Vec<String>;
    type Lent<'a> = &'a [&'a str];

    fn hold(call: &mut Call<'_>, index: usize) -> Result<Vec<String>, Raise> {
        call.read(index, from_value)
    }

    fn lend<'a, 'h>(held: &'h mut Vec<String>, words: &'a mut Vec<&'h str>) -> Self::Lent<'a> {
        words.extend(held.iter().map(String::as_str));
        words
    }
}

/// An argument that the function may change, and its value before.
pub struct Watched<T> {
    now: T,
    before: Value,
}

impl<T: Serialize + Owned> Watched<T> {
    fn new(call: &mut Call<'_>, index: usize) -> Result<Self, Raise> {
        let now = call.read(index, from_value)?;
        // The argument itself will not do, since an int may have become a float, or a dict a struct.
        Ok(Self { before: to_value(&now)?, now })
    }

    fn report(self, call: &mut Call<'_>, index: usize) -> Result<(), Raise> {
        let after = to_value(&self.now)?;
        if let Some(given) = call.arguments.get(index).filter(|_| after != self.before) {
            let after = match (made::plain(given), after) {
                (Value::Dict(_), Value::Object(_)) => to_value(&Dict(&self.now))?,
                (_, after) => after,
            };
            call.changed.push((index, of_the_same_type(given, after)));
        }
        Ok(())
    }
}

/// A change leaves a Python object of the type that it was, which serde cannot know.
fn of_the_same_type(given: &Value, after: Value) -> Value {
    match (given, after) {
        (Value::Set(_), Value::List(items)) => Value::Set(items),
        (Value::ByteArray(_), list) if let Ok(bytes) = from_value(&list) => Value::ByteArray(bytes),
        (Value::Object(object), after) if made::plain(given) != given => {
            made::wrap(&object.class, of_the_same_type(made::plain(given), after))
        }
        (_, after) => after,
    }
}

macro_rules! unique {
    ($($target:ty, $owner:ty;)*) => {$(
        impl<T: Serialize + Owned> Parameter<Data<Unique>> for &mut $target {
            type Held = Watched<$owner>;
            type Lent<'a> = &'a mut $target;

            fn hold(call: &mut Call<'_>, index: usize) -> Result<Self::Held, Raise> {
                Watched::new(call, index)
            }

            fn lend<'a, 'h>(held: &'h mut Self::Held, _: &'a mut Vec<&'h str>) -> Self::Lent<'a> {
                &mut held.now
            }

            fn release(held: Self::Held, call: &mut Call<'_>, index: usize) -> Result<(), Raise> {
                held.report(call, index)
            }
        }
    )*};
}

unique! {
    T, T;
    [T], Vec<T>;
}

impl<T: Any> Parameter<InstanceRef> for &mut T {
    type Held = Taken;
    type Lent<'a> = &'a mut T;
    const CHANGES_OBJECT: bool = true;

    fn hold(call: &mut Call<'_>, index: usize) -> Result<Taken, Raise> {
        // If the call has this object twice, the later place is the one that does not fit.
        let is_twin = |other: &Value| objects::is_handle(other) && Some(other) == call.arguments.get(index);
        call.read(call.arguments.iter().rposition(is_twin).unwrap_or(index), Taken::new::<T>)
    }

    fn lend<'a, 'h>(held: &'h mut Taken, _: &'a mut Vec<&'h str>) -> Self::Lent<'a> {
        held.get()
    }
}

fn copies<T: Any + Clone>(iterable: &Value) -> Result<Vec<T>, String> {
    probe::note(iterable, Asked::List);
    match made::plain(iterable) {
        Value::List(items)
        | Value::Tuple(items)
        | Value::Set(items)
        | Value::FrozenSet(items)
        | Value::Iterator(items, None) => {
            items.iter().map(|item| objects::share(item).map(Rc::unwrap_or_clone)).collect()
        }
        other => Err(mismatch(other, &"a list of objects").to_string()),
    }
}

fn optional<T: Any>(value: &Value) -> Result<Option<Rc<T>>, String> {
    probe::note(value, Asked::Whole(PortType::None));
    (*value != Value::None).then(|| objects::share(value)).transpose()
}

parameters! {
    InstanceRef, [Any] for &T as &'a T, objects::share, |held: Rc<T>| held;
    InstanceRef, [Any] for Option<&T> as Option<&'a T>, optional, |held: Option<Rc<T>>| held.as_deref();
    Instance, [Clone] for T as T, objects::share, |held: Rc<T>| T::clone(held);
    Instances, [Clone] for Option<T> as Option<T>, optional, |held: Option<Rc<T>>| held.as_deref().cloned();
    Instances, [Clone] for Vec<T> as Vec<T>, copies, |held: Vec<T>| std::mem::take(held);
    Instances, [Clone] for &[T] as &'a [T], copies, |held: Vec<T>| held;
}
