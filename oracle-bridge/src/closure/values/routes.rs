//! Tells the compiler which way each argument and result takes, where more than one would do.
//!
//! `&str` is both a reference and a serde type. So is `Result<u8, String>` both a result and a serde type, and
//! a registered class may be one too. With only marker types, the compiler would call each of those ambiguous.
//! But it prefers what a `dyn` type's own supertraits say over any `impl`. So the traits here list the special
//! types as supertraits, and a blanket `impl` sends every other type the ordinary way.
//!
//! All of this only steers inference. The worst that it can do is to refuse to compile.

use std::marker::PhantomData;
use std::path::Path;

/// A value of type `T` takes the way `Way`.
pub trait Route<T, Way> {}

impl<Table: ?Sized, T, How> Route<T, Data<How>> for Table {}

/// The ordinary way: through serde. The type itself decides `How`.
pub struct Data<How>(PhantomData<How>);
/// The way of a serde type that borrows.
pub struct Borrowed;
/// The way of one object of a registered class.
pub struct Instance;
/// The way of a reference to such an object.
pub struct InstanceRef;
/// The way of an `Option`, a `Vec` or a slice of such objects.
pub struct Instances;
/// The way of a `Result`.
pub struct Fallible;

/// The special types of arguments, where `A`, `B` and `C` are registered classes.
pub trait ArgumentRoutes<A: 'static, B: 'static, C: 'static>:
    Route<&'static str, Borrowed>
    + Route<&'static [u8], Borrowed>
    + Route<&'static Path, Borrowed>
    + Route<Option<&'static str>, Borrowed>
    + Route<Option<&'static [u8]>, Borrowed>
    + Route<Vec<&'static str>, Borrowed>
    + Route<&'static [&'static str], Borrowed>
    + ClassRoutes<A>
    + ClassRoutes<B>
    + ClassRoutes<C>
{
}

/// The special types of results.
pub trait ResultRoutes<A: 'static, B: 'static, C: 'static>: ClassRoutes<A> + ClassRoutes<B> + ClassRoutes<C> {}

/// The types that stand for objects of the class `T`.
pub trait ClassRoutes<T: 'static>:
    Route<T, Instance>
    + Route<&'static T, InstanceRef>
    + Route<&'static mut T, InstanceRef>
    + Route<Option<T>, Instances>
    + Route<Option<&'static T>, InstanceRef>
    + Route<Vec<T>, Instances>
    + Route<&'static [T], Instances>
{
}

/// Picks out a `Result`. The second row makes the compiler wait until it knows the type.
pub trait FallibleRoutes<T, E>: Route<Result<T, E>, Fallible> + Route<NoClass<0>, Fallible> {}

/// Fills a place in a list of classes. Each place has its own, as a type that is listed twice is ambiguous.
pub enum NoClass<const PLACE: u8> {}
