//! What the bytes of an input and of an answer mean: how they are spelled, compared and pointed into.
//!
//! Whatever depends on the kind of `io` is decided here.

mod calls;
pub mod decoys;
mod difference;
pub mod edits;
pub mod effects;
mod former_faults;
mod habit;
mod io;
pub mod json;
mod loosening;
mod mismatch;
mod own_names;
mod pairing;
mod reprs;
mod scope;
mod shapes;
pub mod steps;
pub mod uses;

pub use calls::{Codec, dotted_name};
pub use effects::Conduct;
pub use habit::{Habit, Member};
pub use io::Io;
pub(crate) use io::outcome_of;
pub use loosening::{Ignore, Loosening, Remedy};
pub use mismatch::{Aspect, MAX_MISMATCHES, Mismatch, Route};
pub use own_names::{LockedNames, NameSource, OwnNames};
pub use reprs::ReprSteps;
pub use scope::Scope;
use tribunal_bridge::{Lineage, Outcome};

/// What a report calls the class of a rejection, which need not have one.
pub fn class_in_words(class: Option<Lineage<'_>>) -> String {
    class.map_or("a rejection".to_owned(), |class| class.to_string())
}

/// What identifies an outcome in a lock or a list of known failures: its kind and its content. A fault has
/// nothing that stays the same.
pub fn identity(outcome: &Outcome) -> Option<[&[u8]; 2]> {
    match outcome {
        Outcome::Output(bytes) => Some([b"output", bytes]),
        Outcome::Rejected(_) => Some([b"rejected", b""]),
        Outcome::Raised(exception) => Some([b"rejected", exception.class.as_bytes()]),
        Outcome::Abstained(_) => Some([b"abstained", b""]),
        Outcome::Fault(_) => None,
    }
}
