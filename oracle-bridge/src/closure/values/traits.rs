//! The special methods that a class gets from the traits of its Rust type.

use std::any::Any;
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde::Serialize;

use super::call::{Call, Slot};
use super::function::AnyFunction;
use super::names::insert;
use super::to_value::{string, to_value};
use super::{Class, Raise, objects};
use crate::value::Value;

impl<T: Any, K> Class<T, K> {
    /// Adds `==` and `!=`.
    #[track_caller]
    pub fn equatable(self) -> Self
    where
        T: PartialEq,
    {
        self.comparison("__eq__", T::eq).comparison("__ne__", T::ne)
    }

    /// Adds all six comparisons.
    #[track_caller]
    pub fn ordered(self) -> Self
    where
        T: PartialOrd,
    {
        let class = self.equatable().comparison("__lt__", T::lt).comparison("__le__", T::le);
        class.comparison("__gt__", T::gt).comparison("__ge__", T::ge)
    }

    /// Adds `str`.
    #[track_caller]
    pub fn displayed(self) -> Self
    where
        T: Display,
    {
        self.unary("__str__", |object| string(object.to_string()))
    }

    /// Adds `hash`. Equal objects that hash differently are then two items of a set, as they would be in Python.
    #[track_caller]
    pub fn hashable(self) -> Self
    where
        T: Hash,
    {
        self.unary("__hash__", |object| {
            let mut hasher = DefaultHasher::new();
            object.hash(&mut hasher);
            Value::Int(hasher.finish().into())
        })
    }

    /// Makes hashing raise `TypeError`, as it does for a class that has `__eq__` and no `__hash__`.
    #[track_caller]
    pub fn unhashable(self) -> Self {
        self.special("__hash__", AnyFunction::constant(Err(Raise::new("TypeError", "it is unhashable"))))
    }

    /// Adds the `==` and `hash` of a class that defines neither: an object equals only itself.
    #[track_caller]
    pub fn by_identity(self) -> Self {
        let is_itself = |call: &mut Call<'_>| Ok(Value::Bool(call.arguments[0] == call.arguments[1]));
        self.special("__eq__", AnyFunction::raw(is_itself))
            .special("__hash__", AnyFunction::raw(number_of_handle))
    }

    /// Adds `copy.deepcopy`, and also `copy.copy` if no method takes `&mut T`.
    ///
    /// A shallow copy of an object that can change shares its parts with the original, which a clone does not. If
    /// the oracle's does not either, add `.method("__copy__", T::clone)`.
    #[track_caller]
    pub fn cloneable(mut self) -> Self
    where
        T: Clone,
    {
        self.is_cloneable = true;
        self.unary("__deepcopy__", |object| objects::add(object.clone()))
    }

    /// Makes it an `Enum` with these members, each with its name and its value. That adds the constants, the
    /// attributes `name` and `value`, `==`, `hash` and copying.
    ///
    /// ```
    /// use tribunal_bridge::port::{Class, Module};
    ///
    /// #[derive(Clone, PartialEq)]
    /// enum Color {
    ///     Red,
    ///     Green,
    /// }
    /// let color = Class::<Color>::named("Color").enumeration([("RED", Color::Red, 1), ("GREEN", Color::Green, 2)]);
    /// let port = Module::new().class(color).using::<Color>().function("is_red", |color: Color| color == Color::Red);
    /// ```
    #[track_caller]
    pub fn enumeration<V: Serialize>(
        mut self,
        members: impl IntoIterator<Item = (&'static str, T, V)>,
    ) -> Self
    where
        T: Clone + PartialEq + Send + Sync,
    {
        let members = members.into_iter().map(|(name, member, value)| (name, member, to_value(&value)));
        let members = Arc::new(Vec::from_iter(members));
        for (name, member, _) in members.iter().cloned() {
            self.add_constant(name, AnyFunction::raw(move |_| Ok(objects::add(member.clone()))));
        }
        let [name, value] = [true, false].map(|wants_name| {
            let members = members.clone();
            AnyFunction::raw(move |call| {
                let object = call.read(0, objects::share::<T>)?;
                let listed = members.iter().find(|(_, member, _)| *member == *object);
                let (name, _, value) =
                    listed.ok_or_else(|| Raise::unencodable("its `enumeration` lacks it"))?;
                if wants_name { Ok((*name).into()) } else { value.clone() }
            })
        });
        self.add_attribute("name", name.clone());
        self.add_attribute("value", value);
        self.members.is_enum = true;
        self.special("__hash__", name).equatable().cloneable()
    }

    #[track_caller]
    fn unary(self, name: &str, work: fn(&T) -> Value) -> Self {
        self.special(name, AnyFunction::raw(move |call| Ok(work(&*call.read(0, objects::share)?))))
    }

    #[track_caller]
    fn comparison(self, name: &str, compare: fn(&T, &T) -> bool) -> Self {
        let method = move |call: &mut Call<'_>| {
            let (left, right) = (call.read(0, objects::share)?, call.read(1, objects::share)?);
            Ok(Value::Bool(compare(&left, &right)))
        };
        self.special(name, AnyFunction::raw(method).taking(&[Slot::object::<T>(); 2]))
    }

    #[track_caller]
    fn special(mut self, name: &str, method: AnyFunction) -> Self {
        insert(&mut self.members.methods, name, method);
        self
    }
}

fn number_of_handle(call: &mut Call<'_>) -> Result<Value, Raise> {
    let Value::Variable(name) = &call.arguments[0] else { unreachable!("a method's object is a handle") };
    Ok(Value::Int(name.parse().expect("a handle's name is an index")))
}
