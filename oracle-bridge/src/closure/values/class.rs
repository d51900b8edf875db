//! The builder with which a port makes a Rust type into a Python class.

use std::any::{Any, TypeId};
use std::marker::PhantomData;

use serde::Serialize;

use super::function::{AnyFunction, Function};
use super::names::{Members, Names, insert};
use super::routes::{AllClasses, ClassRoutes, Makes, NoClasses};
use super::to_value::to_value;

/// A port of a Python class, whose objects are of the Rust type `T`.
///
/// Its methods may take and return `T`, a reference to one, or an `Option`, a `Vec` or a slice of them.
/// Inside any other type, such as a tuple, write [`Object<T>`](super::Object): a bare `T` there is plain data.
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
    /// What is reached through the name of the class.
    names: Names,
    pub(super) members: Members,
    /// Whether a shallow copy is a clone, provided that no method changes an object.
    pub(super) is_cloneable: bool,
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
        class.names.functions.insert(name.to_owned(), AnyFunction::new(constructor));
        class
    }

    /// A class with no constructor yet.
    pub fn named(name: &str) -> Class<T, impl ClassRoutes<T> + use<T>> {
        let members = Members { class: name.to_owned(), paths: vec![name.to_owned()], ..Members::default() };
        Class::<T, AllClasses> { names: Names::default(), members, is_cloneable: false, classes: PhantomData }
    }
}

impl<T: Any, K> Class<T, K> {
    /// Adds the constructor, for one that takes objects.
    #[track_caller]
    pub fn constructor<Ways>(mut self, constructor: impl Function<Ways, K, Makes<T>>) -> Self {
        insert(&mut self.names.functions, &self.members.class, AnyFunction::new(constructor));
        self
    }

    /// Adds a method. It takes `&T`, `&mut T` or a clone of `T` first.
    #[track_caller]
    pub fn method<Ways>(mut self, name: &str, method: impl Function<Ways, K>) -> Self {
        insert(&mut self.members.methods, name, AnyFunction::new(method));
        self
    }

    /// Adds a method that returns its own object, as one with `return self` does. What `method` returns is dropped,
    /// unless it is an error.
    #[track_caller]
    pub fn chained<Ways>(mut self, name: &str, method: impl Function<Ways, K>) -> Self {
        insert(&mut self.members.methods, name, AnyFunction::new(method).returning_its_object());
        self
    }

    /// Adds a static method or a class method, which cases call on the class or on an object.
    #[track_caller]
    pub fn static_method<Ways>(mut self, name: &str, function: impl Function<Ways, K>) -> Self {
        insert(
            &mut self.names.functions,
            &format!("{}.{name}", self.members.class),
            AnyFunction::new(function),
        );
        self
    }

    /// Adds an attribute or a property, given a function of `&T` that reads it.
    #[track_caller]
    pub fn attribute<Ways>(mut self, name: &str, getter: impl Function<Ways, K>) -> Self {
        self.add_attribute(name, AnyFunction::new(getter));
        self
    }

    #[track_caller]
    pub(super) fn add_attribute(&mut self, name: &str, getter: AnyFunction) {
        assert!(self.members.attribute(name).is_none(), "`{name}` is registered twice");
        self.members.attributes.push((name.to_owned(), getter));
    }

    /// Adds a plain constant of the class, which cases read on the class or on an object.
    #[track_caller]
    pub fn constant(mut self, name: &str, value: impl Serialize) -> Self {
        let constant = AnyFunction::constant(to_value(&value));
        self.add_constant(name, constant.clone());
        self.members.constants.push((name.to_owned(), constant));
        self
    }

    /// Adds a constant that a function of no arguments makes each time that it is read, such as an object.
    #[track_caller]
    pub fn constant_with<Ways>(mut self, name: &str, make: impl Function<Ways, K>) -> Self {
        self.add_constant(name, AnyFunction::new(make));
        self
    }

    #[track_caller]
    pub(super) fn add_constant(&mut self, name: &str, constant: AnyFunction) {
        insert(&mut self.names.constants, &format!("{}.{name}", self.members.class), constant);
    }

    /// Gives a second name to a method, an attribute or a constant that has been added.
    #[track_caller]
    pub fn alias(mut self, alias: &str, name: &str) -> Self {
        let class = &self.members.class;
        let mut is_found = self.names.alias(&format!("{class}.{alias}"), &format!("{class}.{name}"));
        for map in [&mut self.members.methods, &mut self.members.setters] {
            if let Some(function) = map.get(name).cloned() {
                insert(map, alias, function);
                is_found = true;
            }
        }
        let constants = &mut self.members.constants;
        let constant = constants.iter().find(|(own, _)| own == name).cloned();
        constants.extend(constant.map(|(_, constant)| (alias.to_owned(), constant)));
        match self.members.attribute(name).cloned() {
            Some(getter) => self.add_attribute(alias, getter),
            None => assert!(is_found, "`{name}` must be registered before its alias `{alias}`"),
        }
        self
    }

    /// Lets the comparisons take another type on either side, given a function that makes an object of that.
    pub fn compared_with<Ways>(mut self, convert: impl Function<Ways, K, Makes<T>>) -> Self {
        self.members.conversion = Some(AnyFunction::new(convert));
        self
    }

    /// Lets cases assign to an attribute, given a function of `&mut T` and the new value.
    #[track_caller]
    pub fn setter<Ways>(mut self, name: &str, setter: impl Function<Ways, K>) -> Self {
        insert(&mut self.members.setters, name, AnyFunction::new(setter));
        self
    }

    /// Shows its objects as a dataclass's are, with the attributes as fields in the order of their adding.
    pub fn dataclass(mut self) -> Self {
        self.members.is_dataclass = true;
        self
    }

    /// Lets the methods that follow, until the next `using`, also take and return objects of another class.
    pub fn using<U: Any>(self) -> Class<T, impl ClassRoutes<T> + ClassRoutes<U>> {
        self.with_all_classes()
    }

    /// The same for two other classes.
    pub fn using_both<U: Any, V: Any>(
        self,
    ) -> Class<T, impl ClassRoutes<T> + ClassRoutes<U> + ClassRoutes<V>> {
        self.with_all_classes()
    }

    fn with_all_classes(self) -> Class<T, AllClasses> {
        Class {
            names: self.names,
            members: self.members,
            is_cloneable: self.is_cloneable,
            classes: PhantomData,
        }
    }

    pub(super) fn into_names(self) -> Names {
        let Self { mut names, mut members, is_cloneable, .. } = self;
        // Python's shallow copy shares what the object holds, which shows as soon as one of the two is changed.
        let parameters =
            members.methods.values().chain(members.setters.values()).filter_map(AnyFunction::parameters);
        let is_mutable = parameters.flatten().any(|slot| slot.changes_object);
        if let Some(clone) =
            members.methods.get("__deepcopy__").filter(|_| is_cloneable && !is_mutable).cloned()
        {
            members.methods.entry("__copy__".to_owned()).or_insert(clone);
        }
        names.classes.insert(TypeId::of::<T>(), members);
        names
    }
}
