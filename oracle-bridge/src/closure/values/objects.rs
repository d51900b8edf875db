//! The Rust objects that one case has made.
//!
//! While a case runs, a handle stands for each inside a [`Value`]. A handle is a `Value::Variable` whose name
//! is an index here. The case's own variables are replaced as they are met, so the two never mix.
//!
//! The table belongs to the thread, since serde has no way to pass it to the types that need it.

use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::rc::Rc;

use super::from_value::mismatch;
use super::probe::{self, Asked};
use crate::protocol::PortType;
use crate::value::Value;

thread_local! {
    static SLOTS: RefCell<Option<Vec<Slot>>> = const { RefCell::new(None) };
}

struct Slot {
    type_id: TypeId,
    type_name: &'static str,
    /// It is `None` while a function has the object as `&mut`.
    object: Option<Rc<dyn Any>>,
}

const ALIASED: &str = "the call has one object twice, and Rust takes it as `&mut`";

/// The life of one case's objects.
pub(super) struct Scope(Option<Vec<Slot>>);

impl Scope {
    pub fn open() -> Self {
        Self(SLOTS.replace(Some(Vec::new())))
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        SLOTS.replace(self.0.take());
    }
}

pub(super) fn is_handle(value: &Value) -> bool {
    matches!(value, Value::Variable(_))
}

pub(super) fn holds_handle(value: &Value) -> bool {
    matches!(value, Value::Variable(_) | Value::Operation(_))
        || value.children().into_iter().any(holds_handle)
}

pub(super) fn are_none() -> bool {
    SLOTS.with_borrow(|slots| slots.as_ref().is_none_or(Vec::is_empty))
}

/// Whether a case is running on this thread.
pub(super) fn have_scope() -> bool {
    SLOTS.with_borrow(Option::is_some)
}

/// Keeps the object, and gives its handle.
pub(super) fn add<T: Any>(object: T) -> Value {
    add_slot(Slot { type_id: TypeId::of::<T>(), type_name: type_name::<T>(), object: Some(Rc::new(object)) })
}

fn add_slot(slot: Slot) -> Value {
    SLOTS.with_borrow_mut(|slots| {
        let slots = slots.as_mut().expect("a case is running");
        slots.push(slot);
        Value::Variable((slots.len() - 1).to_string())
    })
}

fn with_slot<R>(handle: &Value, work: impl FnOnce(&mut Slot) -> R) -> Option<R> {
    let Value::Variable(index) = handle else { return None };
    SLOTS.with_borrow_mut(|slots| slots.as_mut()?.get_mut(index.parse::<usize>().ok()?).map(work))
}

/// The Rust type that `value` is a handle to, and that type's name.
pub(super) fn type_of(value: &Value) -> Option<(TypeId, &'static str)> {
    with_slot(value, |slot| (slot.type_id, slot.type_name))
}

pub(super) fn share<T: Any>(handle: &Value) -> Result<Rc<T>, String> {
    let object = share_any(handle, TypeId::of::<T>(), type_name::<T>())?;
    Ok(object.downcast().expect("its type was checked"))
}

fn share_any(handle: &Value, wanted: TypeId, name: &str) -> Result<Rc<dyn Any>, String> {
    probe::note(handle, Asked::Whole(PortType::Object));
    let found = with_slot(handle, |slot| match slot.type_id == wanted {
        true => slot.object.clone().ok_or_else(|| ALIASED.to_owned()),
        false => Err(format!("expected {name}, found {}", slot.type_name)),
    });
    found.unwrap_or_else(|| Err(mismatch(handle, &name).to_string()))
}

/// An object that is out of its slot until this is dropped, so that a call which is never made loses nothing.
pub struct Taken {
    handle: Value,
    object: Rc<dyn Any>,
}

impl Taken {
    pub(super) fn new<T: Any>(handle: &Value) -> Result<Self, String> {
        let taken = Self { handle: handle.clone(), object: share::<T>(handle)? };
        with_slot(handle, |slot| slot.object = None);
        if Rc::strong_count(&taken.object) == 1 { Ok(taken) } else { Err(ALIASED.to_owned()) }
    }

    pub(super) fn get<T: Any>(&mut self) -> &mut T {
        Rc::get_mut(&mut self.object).and_then(<dyn Any>::downcast_mut).expect("it was taken as this type")
    }
}

impl Drop for Taken {
    fn drop(&mut self) {
        with_slot(&self.handle, |slot| slot.object = Some(self.object.clone()));
    }
}
