//! The builder with which a port gives its functions and classes their Python names.

use std::any::Any;
use std::marker::PhantomData;

use serde::Serialize;

use super::Class;
use super::calling::class_value;
use super::function::{AnyFunction, Function};
use super::names::{Names, insert};
use super::routes::{AllClasses, ClassRoutes, NoClasses};
use super::to_value::to_value;
use crate::value::ExceptionClass;

/// A port of a Python module, or of one class: Rust functions and types under the oracle's names.
///
/// A case that uses any other name abstains, as not ported. Registering a name twice panics.
///
/// ```
/// use tribunal_bridge::Closure;
/// use tribunal_bridge::port::{Class, Module, Raise};
///
/// #[derive(Default)]
/// struct Stack(Vec<i64>);
///
/// impl Stack {
///     fn push(&mut self, item: i64) {
///         self.0.push(item);
///     }
///
///     fn pop(&mut self) -> Result<i64, Raise> {
///         self.0.pop().ok_or_else(|| Raise::new("IndexError", "the stack is empty"))
///     }
/// }
///
/// let stack = Class::new("Stack", Stack::default)
///     .method("push", Stack::push)
///     .method("pop", Stack::pop)
///     .method("__len__", |stack: &Stack| stack.0.len());
/// let port: Closure = Module::new().function("twice", |n: i64| 2 * n).class(stack).into();
/// ```
pub struct Module<K = NoClasses> {
    pub(super) names: Names,
    classes: PhantomData<fn(K)>,
}

impl Module {
    /// A module with no names yet.
    pub fn new() -> Self {
        Self { names: Names::default(), classes: PhantomData }
    }
}

impl Default for Module {
    fn default() -> Self {
        Self::new()
    }
}

impl<K> Module<K> {
    /// Adds a function.
    #[track_caller]
    pub fn function<Ways>(mut self, name: &str, function: impl Function<Ways, K>) -> Self {
        insert(&mut self.names.functions, name, AnyFunction::new(function));
        self
    }

    /// Adds a value. The name may have dots, as in `Color.RED`.
    #[track_caller]
    pub fn constant(mut self, name: &str, value: impl Serialize) -> Self {
        insert(&mut self.names.constants, name, AnyFunction::constant(to_value(&value)));
        self
    }

    /// Adds a constant that a function of no arguments makes each time that it is read, such as an object.
    #[track_caller]
    pub fn constant_with<Ways>(mut self, name: &str, make: impl Function<Ways, K>) -> Self {
        insert(&mut self.names.constants, name, AnyFunction::new(make));
        self
    }

    /// Adds a class. One Rust type can stand for only one.
    #[track_caller]
    pub fn class<T: Any, L>(mut self, class: Class<T, L>) -> Self {
        self.names.merge("", class.into_names());
        self
    }

    /// Adds an exception class with all its bases, nearest first. [`Raise::new`](super::Raise::new) then needs only
    /// its name.
    #[track_caller]
    pub fn exception(mut self, name: &str, bases: &[&str]) -> Self {
        insert(&mut self.names.constants, name, AnyFunction::constant(Ok(class_value(name))));
        let class = ExceptionClass::new(name.to_owned(), bases.iter().map(|&base| base.to_owned()).collect());
        self.names.exceptions.insert(class.name, class.bases);
        self
    }

    /// Adds a submodule, whose names cases write as `name.function`.
    #[track_caller]
    pub fn module<L>(mut self, name: &str, module: Module<L>) -> Self {
        self.names.merge(&format!("{name}."), module.names);
        self
    }

    /// Gives a second name to a function, a constant, a class or a submodule that has been added. `name` may have
    /// dots, as in `alias("parse", "Version.parse")`.
    #[track_caller]
    pub fn alias(mut self, alias: &str, name: &str) -> Self {
        assert!(self.names.alias(alias, name), "`{name}` must be registered before its alias `{alias}`");
        self
    }

    /// Lets the functions that follow, until the next `using`, take and return objects of the class `U`.
    pub fn using<U: Any>(self) -> Module<impl ClassRoutes<U>> {
        Module::<AllClasses> { names: self.names, classes: PhantomData }
    }

    /// The same for two different classes.
    pub fn using_both<U: Any, V: Any>(self) -> Module<impl ClassRoutes<U> + ClassRoutes<V>> {
        Module::<AllClasses> { names: self.names, classes: PhantomData }
    }
}
