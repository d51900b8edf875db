//! The types that a ported function may take, and how each is made from an argument.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Serialize;

use super::Raise;
use super::from_value::{from_value, mismatch};
use super::function::Call;
use super::objects::Objects;
use super::owned::Owned;
use super::routes::{Data, Instance, InstanceRef, Instances};
use super::to_value::to_value;
use crate::value::Value;

/// A last parameter that takes all the remaining arguments, as `*args` does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rest<T>(pub Vec<T>);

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
    /// Whether it takes all the remaining arguments.
    const IS_REST: bool = false;

    /// Makes the argument at `index`.
    fn hold(call: &mut Call<'_>, index: usize) -> Result<Self::Held, Raise>;

    /// What the function gets. It is asked for once. `words` is an empty place for `&[&str]` to point to.
    fn lend<'a, 'h>(held: &'h mut Self::Held, words: &'a mut Vec<&'h str>) -> Self::Lent<'a>;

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
        call.read(index, plain).map(Some)
    }

    fn lend<'a, 'h>(held: &'h mut Option<T>, _: &'a mut Vec<&'h str>) -> Self::Lent<'a> {
        held.take().expect("an argument is lent once")
    }
}

impl<T: Owned> Parameter<Data<Moved>> for Rest<T> {
    type Held = Vec<T>;
    type Lent<'a> = Self;
    const IS_REST: bool = true;

    fn hold(call: &mut Call<'_>, index: usize) -> Result<Vec<T>, Raise> {
        (index..call.arguments.len()).map(|index| call.read(index, plain)).collect()
    }

    fn lend<'a, 'h>(held: &'h mut Vec<T>, _: &'a mut Vec<&'h str>) -> Self::Lent<'a> {
        Rest(std::mem::take(held))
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

fn plain<T: Owned>(_: &mut Objects, value: &Value) -> Result<T, String> {
    from_value(value)
}

parameters! {
    Data<Shared>, [Owned] for &T as &'a T, plain, |held: T| held;
    Data<Shared>, [Owned] for &[T] as &'a [T], plain, |held: Vec<T>| held;
    Data<Shared>, [Owned] for Option<&T> as Option<&'a T>, plain, |held: Option<T>| held.as_ref();
    Data<Shared>, [Owned] for Option<&[T]> as Option<&'a [T]>, plain, |held: Option<Vec<T>>| held.as_deref();
    Data<Borrowed>, for &str as &'a str, plain, |held: String| held;
    Data<Borrowed>, for &Path as &'a Path, plain, |held: PathBuf| held;
    Data<Borrowed>, for Option<&str> as Option<&'a str>, plain, |held: Option<String>| held.as_deref();
    Data<Borrowed>, for Vec<&str> as Vec<&'a str>, plain,
        |held: Vec<String>| held.iter().map(String::as_str).collect();
}

impl Parameter<Data<Borrowed>> for &[&str] {
    type Held = Vec<String>;
    type Lent<'a> = &'a [&'a str];

    fn hold(call: &mut Call<'_>, index: usize) -> Result<Vec<String>, Raise> {
        call.read(index, plain)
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
        let now = call.read(index, plain)?;
        // The argument itself will not do, since an int may have become a float, or a dict a struct.
        Ok(Self { before: to_value(&now)?, now })
    }

    fn report(self, call: &mut Call<'_>, index: usize) -> Result<(), Raise> {
        let after = to_value(&self.now)?;
        if let Some(given) = call.arguments.get(index).filter(|_| after != self.before) {
            // A change leaves a Python object of the type that it was, which serde cannot know.
            let after = match (given, after) {
                (Value::Set(_), Value::List(items)) => Value::Set(items),
                (Value::ByteArray(_), list) if let Ok(bytes) = from_value(&list) => Value::ByteArray(bytes),
                (Value::Dict(_), Value::Object(_)) => to_value(&super::Dict(&self.now))?,
                (_, after) => after,
            };
            call.changed.push((index, after));
        }
        Ok(())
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
    type Held = T;
    type Lent<'a> = &'a mut T;

    fn hold(call: &mut Call<'_>, index: usize) -> Result<T, Raise> {
        call.read(index, Objects::take)
    }

    fn lend<'a, 'h>(held: &'h mut T, _: &'a mut Vec<&'h str>) -> Self::Lent<'a> {
        held
    }

    fn release(held: T, call: &mut Call<'_>, index: usize) -> Result<(), Raise> {
        call.objects.put_back(&call.arguments[index], held);
        Ok(())
    }
}

fn copy<T: Any + Clone>(objects: &mut Objects, handle: &Value) -> Result<T, String> {
    objects.share(handle).map(Rc::unwrap_or_clone)
}

fn copies<T: Any + Clone>(objects: &mut Objects, list: &Value) -> Result<Vec<T>, String> {
    match list {
        Value::List(items) | Value::Tuple(items) => items.iter().map(|item| copy(objects, item)).collect(),
        other => Err(mismatch(other, &"a list of objects").to_string()),
    }
}

fn optional<T: Any>(objects: &mut Objects, value: &Value) -> Result<Option<Rc<T>>, String> {
    (*value != Value::None).then(|| objects.share(value)).transpose()
}

parameters! {
    InstanceRef, [Any] for &T as &'a T, Objects::share, |held: Rc<T>| held;
    InstanceRef, [Any] for Option<&T> as Option<&'a T>, optional, |held: Option<Rc<T>>| held.as_deref();
    Instance, [Clone] for T as T, Objects::share, |held: Rc<T>| T::clone(held);
    Instances, [Clone] for Option<T> as Option<T>, optional, |held: Option<Rc<T>>| held.as_deref().cloned();
    Instances, [Clone] for Vec<T> as Vec<T>, copies, |held: Vec<T>| std::mem::take(held);
    Instances, [Clone] for &[T] as &'a [T], copies, |held: Vec<T>| held;
}
