//! Tells the compiler whether an argument or a result is plain data or an object of a registered class.
//!
//! A class's type may have serde's traits too, so the type alone cannot say. Each builder therefore carries a
//! list of classes as an `impl ClassRoutes<T>`. The compiler prefers the bounds of an `impl Trait` to any blanket
//! `impl`, so a listed type is an object, and every other type goes through serde.

use std::marker::PhantomData;

/// With this list of classes, a value of type `T` takes the way `Way`.
pub trait Route<T, Way> {}

/// The ordinary way: through serde. The type itself decides `How`.
pub struct Data<How>(PhantomData<How>);
/// The way of one object of a registered class.
pub struct Instance;
/// The way of a reference to such an object.
pub struct InstanceRef;
/// The way of an `Option`, a `Vec` or a slice of such objects.
pub struct Instances;
/// The way of a `Result` of such an object.
pub struct TriedInstance;

/// A list of the registered classes that a function may take and return.
pub trait Classes {}

impl<List: Classes, T, How> Route<T, Data<How>> for List {}

/// The empty list of classes.
pub struct NoClasses;

impl Classes for NoClasses {}

/// A list of classes that has `T`.
pub trait ClassRoutes<T: 'static>:
    Classes
    + Route<T, Instance>
    + for<'a> Route<&'a T, InstanceRef>
    + for<'a> Route<&'a mut T, InstanceRef>
    + for<'a> Route<Option<&'a T>, InstanceRef>
    + Route<Option<T>, Instances>
    + Route<Vec<T>, Instances>
    + for<'a> Route<&'a [T], Instances>
    + Route<Result<T, String>, TriedInstance>
    + for<'a> Route<Result<T, &'a str>, TriedInstance>
{
}

/// The type behind every `impl ClassRoutes`. Only the bounds that it is given can be seen.
pub(super) struct AllClasses;

impl Classes for AllClasses {}
impl<T: 'static> ClassRoutes<T> for AllClasses {}
impl<T> Route<T, Instance> for AllClasses {}
impl<T> Route<T, InstanceRef> for AllClasses {}
impl<T> Route<T, Instances> for AllClasses {}
impl<T> Route<T, TriedInstance> for AllClasses {}

/// The ways of a constructor's result, which must be a `T` or a `Result` of one.
pub struct Makes<T>(PhantomData<T>);

impl<T> Route<T, Instance> for Makes<T> {}
impl<T, E> Route<Result<T, E>, TriedInstance> for Makes<T> {}
