//! Finds out what a parameter's Rust type takes, by giving it a marker and noting what it asks for.
//!
//! It goes through the code that reads real arguments, so no user's type is compiled twice.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::call::{Arity, Call, Layout, Slot};
use super::objects::Scope;
use crate::protocol::PortType;
use crate::value::{Float, Value};

/// No handle has this name.
const MARKER: &str = "?";
/// A type may hold itself, so the look at one parameter ends at this depth, or after so many tries.
const MAX_DEPTH: usize = 4;
const MAX_TRIES: usize = 200;

/// What a type has asked of the marker.
pub(super) enum Asked {
    /// A value that has no parts.
    Whole(PortType),
    List,
    Tuple(usize),
    Dict,
    Record(&'static [&'static str]),
}

thread_local! {
    static ASKED: RefCell<Vec<Asked>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn is_marker(value: &Value) -> bool {
    matches!(value, Value::Variable(name) if name == MARKER)
}

/// Says what is wanted of a value that is being read.
pub(super) fn note(value: &Value, asked: Asked) {
    if is_marker(value) {
        ASKED.with_borrow_mut(|all| all.push(asked));
    }
}

/// The type of one parameter.
pub(super) fn port_type(slot: &Slot) -> PortType {
    let found = Prober { slot, tries: 0 }.find(&|value| value, 0);
    match slot.arity {
        Arity::One => found,
        Arity::Rest => PortType::Rest(Box::new(found)),
        Arity::Keywords => PortType::Keywords(Box::new(found)),
    }
}

struct Prober<'s> {
    slot: &'s Slot,
    tries: usize,
}

/// Makes a whole argument from what is to stand at one place in it.
type Around<'a> = &'a dyn Fn(Value) -> Value;

impl Prober<'_> {
    /// The type at one place in the argument.
    fn find(&mut self, around: Around<'_>, depth: usize) -> PortType {
        self.tries += 1;
        if depth > MAX_DEPTH || self.tries > MAX_TRIES {
            return PortType::Unknown;
        }
        let mut members = Vec::new();
        for asked in self.ask(around(Value::Variable(MARKER.to_owned()))) {
            let member = self.complete(asked, around, depth + 1);
            members.extend((!members.contains(&member)).then_some(member));
        }
        match members.len() {
            // Every `Option` asks for `None`, so that alone says nothing of the rest.
            0 => PortType::Unknown,
            _ if members.contains(&PortType::Unknown) || members == [PortType::None] => PortType::Unknown,
            1 => members.remove(0),
            _ => PortType::Union(members),
        }
    }

    fn ask(&self, argument: Value) -> Vec<Asked> {
        let (_scope, layout) = (Scope::open(), Layout::of(1));
        let mut call = Call::new("", std::slice::from_ref(&argument), false, &layout);
        // A user's own `Deserialize` may panic on a sample, which must not keep the worker from starting.
        let _ = catch_unwind(AssertUnwindSafe(|| (self.slot.probe)(&mut call)));
        ASKED.take()
    }

    fn complete(&mut self, asked: Asked, around: Around<'_>, depth: usize) -> PortType {
        let mut inside = |make: &dyn Fn(Value) -> Value| self.find(&|value| around(make(value)), depth);
        match asked {
            Asked::Whole(found) => found,
            Asked::List => PortType::List(Box::new(inside(&|item| Value::List(vec![item])))),
            Asked::Tuple(length) => {
                let mut types = Vec::new();
                for _ in 0..length {
                    let next = inside(&|item| Value::Tuple(types.iter().map(sample).chain([item]).collect()));
                    types.push(next);
                }
                PortType::Tuple(types)
            }
            Asked::Dict => {
                let key = inside(&|key| Value::Dict(vec![(key, Value::None)]));
                let item = inside(&|item| Value::Dict(vec![(sample(&key), item)]));
                PortType::Dict(Box::new(key), Box::new(item))
            }
            Asked::Record(fields) => {
                let field =
                    |&name: &&str| (name.to_owned(), inside(&|item| Value::Dict(vec![(name.into(), item)])));
                PortType::Record(fields.iter().map(field).collect())
            }
        }
    }
}

/// A value that is likely to fit, so that reading gets as far as what comes after it.
fn sample(wanted: &PortType) -> Value {
    match wanted {
        PortType::Bool => Value::Bool(true),
        PortType::Int | PortType::Signed(_) | PortType::Unsigned(_) => Value::Int(1.into()),
        PortType::Float => Value::Float(Float(1.0)),
        PortType::Unicode | PortType::Str => "a".into(),
        PortType::Bytes => Value::Bytes(Vec::new()),
        PortType::List(_) => Value::List(Vec::new()),
        PortType::Tuple(types) => Value::Tuple(types.iter().map(sample).collect()),
        PortType::Dict(..) | PortType::Record(_) => Value::Dict(Vec::new()),
        PortType::Union(members) => sample(&members[0]),
        _ => Value::None,
    }
}
