//! The builders with which a port gives its functions and classes their Python names.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::marker::PhantomData;

use serde::Serialize;

use super::Raise;
use super::function::{AnyFunction, Call, Function, erase};
use super::objects::Objects;
use super::routes::{AllClasses, ClassRoutes, Makes, NoClasses};
use super::to_value::{string, to_value};
use crate::value::Value;

/// All that a port has registered.
#[derive(Default)]
pub(super) struct Names {
    /// Functions and constructors, and static methods as `Class.name`.
    pub functions: BTreeMap<String, AnyFunction>,
    pub constants: BTreeMap<String, Result<Value, Raise>>,
    pub classes: BTreeMap<TypeId, Members>,
    /// The function of a port that is only one, and does not know the oracle's name for it.
    pub unnamed: Option<AnyFunction>,
}

/// What the objects of one class have.
#[derive(Default)]
pub(super) struct Members {
    pub class: String,
    pub methods: BTreeMap<String, AnyFunction>,
    /// They are in the order in which they were registered.
    pub attributes: Vec<(String, AnyFunction)>,
    pub setters: BTreeMap<String, AnyFunction>,
    pub is_dataclass: bool,
}

#[track_caller]
fn insert<T>(map: &mut BTreeMap<String, T>, name: &str, item: T) {
    assert!(map.insert(name.to_owned(), item).is_none(), "`{name}` is registered twice");
}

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
        insert(&mut self.names.functions, name, erase(function));
        self
    }

    /// Adds a value. The name may have dots, as in `Color.RED`.
    #[track_caller]
    pub fn constant(mut self, name: &str, value: impl Serialize) -> Self {
        insert(&mut self.names.constants, name, to_value(&value));
        self
    }

    /// Adds a class. One Rust type can stand for only one.
    #[track_caller]
    pub fn class<T: Any, L>(mut self, class: Class<T, L>) -> Self {
        for (name, function) in class.functions {
            insert(&mut self.names.functions, &name, function);
        }
        if let Some(earlier) = self.names.classes.insert(TypeId::of::<T>(), class.members) {
            panic!("the Rust type of `{}` is registered twice", earlier.class);
        }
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

/// A port of a Python class, whose objects are of the Rust type `T`.
///
/// Its methods may take and return `T`, a reference to one, or an `Option`, a `Vec` or a slice of them.
/// Inside any other type, such as a tuple, a `T` goes through serde as plain data.
/// Operators and built-in functions are methods with Python's names, such as `__add__` and `__len__`.
///
/// `K` lists the classes that its methods may use. A function that returns a class writes `impl Sized` for it.
///
/// An object in an answer is shown as its `__repr__`, or failing that as its attributes.
///
/// ```
/// use std::net::Ipv4Addr;
/// use tribunal_bridge::port::{Class, Module};
///
/// struct Range(Ipv4Addr, Ipv4Addr);
///
/// let address = Class::<Ipv4Addr>::new("IPv4Address", str::parse::<Ipv4Addr>)
///     .attribute("is_loopback", Ipv4Addr::is_loopback)
///     .method("__add__", |it: Ipv4Addr, n: u32| Ipv4Addr::from(u32::from(it) + n))
///     .method("__repr__", |it: &Ipv4Addr| format!("IPv4Address('{it}')"))
///     .ordered()
///     .displayed();
/// let range = Class::<Range>::named("Range")
///     .using::<Ipv4Addr>()
///     .constructor(Range)
///     .method("__contains__", |range: &Range, it: Ipv4Addr| (range.0..=range.1).contains(&it));
/// let port = Module::new().class(address).class(range);
/// ```
pub struct Class<T, K = NoClasses> {
    functions: BTreeMap<String, AnyFunction>,
    members: Members,
    classes: PhantomData<fn(T, K)>,
}

impl<T: Any> Class<T> {
    /// A class with this constructor, which takes plain values.
    ///
    /// If it returns a `Result`, the compiler needs to be told the type: `Class::<Version>::new`.
    pub fn new<Ways, F: Function<Ways, NoClasses, Makes<T>>>(
        name: &str,
        constructor: F,
    ) -> Class<T, impl ClassRoutes<T> + use<T, Ways, F>> {
        let mut class = Self::named(name);
        class.functions.insert(name.to_owned(), erase(constructor));
        class
    }

    /// A class with no constructor yet.
    pub fn named(name: &str) -> Class<T, impl ClassRoutes<T> + use<T>> {
        let members = Members { class: name.to_owned(), ..Members::default() };
        Class::<T, AllClasses> { functions: BTreeMap::new(), members, classes: PhantomData }
    }
}

impl<T: Any, K> Class<T, K> {
    /// Adds the constructor, for one that takes objects.
    #[track_caller]
    pub fn constructor<Ways>(mut self, constructor: impl Function<Ways, K, Makes<T>>) -> Self {
        insert(&mut self.functions, &self.members.class, erase(constructor));
        self
    }

    /// Adds a method. It takes `&T`, `&mut T` or a clone of `T` first.
    #[track_caller]
    pub fn method<Ways>(mut self, name: &str, method: impl Function<Ways, K>) -> Self {
        insert(&mut self.members.methods, name, erase(method));
        self
    }

    /// Adds a static method or a class method, which cases call as `Class.name(...)`.
    #[track_caller]
    pub fn static_method<Ways>(mut self, name: &str, function: impl Function<Ways, K>) -> Self {
        insert(&mut self.functions, &format!("{}.{name}", self.members.class), erase(function));
        self
    }

    /// Adds an attribute or a property, given a function of `&T` that reads it.
    #[track_caller]
    pub fn attribute<Ways>(mut self, name: &str, getter: impl Function<Ways, K>) -> Self {
        assert!(self.members.attributes.iter().all(|(it, _)| it != name), "`{name}` is registered twice");
        self.members.attributes.push((name.to_owned(), erase(getter)));
        self
    }

    /// Lets cases assign to an attribute, given a function of `&mut T` and the new value.
    #[track_caller]
    pub fn setter<Ways>(mut self, name: &str, setter: impl Function<Ways, K>) -> Self {
        insert(&mut self.members.setters, name, erase(setter));
        self
    }

    /// Shows its objects as a dataclass's are, with the attributes as fields in the order of their adding.
    pub fn dataclass(mut self) -> Self {
        self.members.is_dataclass = true;
        self
    }

    /// Lets the methods that follow, until the next `using`, also take and return objects of another class.
    pub fn using<U: Any>(self) -> Class<T, impl ClassRoutes<T> + ClassRoutes<U>> {
        Class::<T, AllClasses> { functions: self.functions, members: self.members, classes: PhantomData }
    }

    /// The same for two other classes.
    pub fn using_both<U: Any, V: Any>(
        self,
    ) -> Class<T, impl ClassRoutes<T> + ClassRoutes<U> + ClassRoutes<V>> {
        Class::<T, AllClasses> { functions: self.functions, members: self.members, classes: PhantomData }
    }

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
    pub fn displayed(mut self) -> Self
    where
        T: Display,
    {
        let show = |call: &mut Call<'_>| Ok(string(call.read(0, Objects::share::<T>)?.to_string()));
        insert(&mut self.members.methods, "__str__", Box::new(show));
        self
    }

    #[track_caller]
    fn comparison(mut self, name: &str, compare: fn(&T, &T) -> bool) -> Self {
        let method = move |call: &mut Call<'_>| {
            let (left, right) = (call.read(0, Objects::share)?, call.read(1, Objects::share)?);
            Ok(Value::Bool(compare(&left, &right)))
        };
        insert(&mut self.members.methods, name, Box::new(method));
        self
    }
}
