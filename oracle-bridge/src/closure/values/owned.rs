//! Tells the serde types that own their data from those that borrow it, such as `&str`.
//!
//! `DeserializeOwned` should do that alone. But when rustc 1.95 chooses between two `impl`s it ignores
//! lifetimes, so it takes `&str` for both sorts and calls every function of a `&str` ambiguous. What a `dyn`
//! type's supertraits say does win over a blanket `impl`, so the borrowing types are listed as supertraits.
//!
//! The compiler's next trait solver needs no such list. Once that is the oldest that we support, [`Owned`]
//! can become `DeserializeOwned`. Nothing here runs: the worst that it can do is to refuse to compile.

use std::path::Path;

use serde::de::DeserializeOwned;

/// A serde type that borrows nothing.
pub trait Owned: DeserializeOwned + 'static {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + 'static> Owned for T where dyn Borrowers: Sort<T, Is = Owner> {}

pub trait Sort<T> {
    type Is;
}

pub enum Owner {}
pub enum Borrower {}

impl<List: ?Sized, T> Sort<T> for List {
    type Is = Owner;
}

pub trait Borrowers:
    for<'a> Sort<&'a str, Is = Borrower>
    + for<'a> Sort<&'a [u8], Is = Borrower>
    + for<'a> Sort<&'a Path, Is = Borrower>
    + for<'a> Sort<Option<&'a str>, Is = Borrower>
    + for<'a> Sort<Option<&'a [u8]>, Is = Borrower>
    + for<'a> Sort<Vec<&'a str>, Is = Borrower>
{
}
