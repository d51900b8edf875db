//! The Rust objects that one case has made.
//!
//! While a case runs, a handle stands for each inside a [`Value`]. A handle is a `Value::Variable` whose name
//! is an index here. The case's own variables are replaced as they are met, so the two never mix.

use std::any::{Any, TypeId, type_name};
use std::rc::Rc;

use super::from_value::mismatch;
use crate::value::Value;

/// The objects of one case.
#[derive(Default)]
pub struct Objects(Vec<Slot>);

struct Slot {
    type_id: TypeId,
    type_name: &'static str,
    /// It is `None` while a function has the object as `&mut`.
    object: Option<Rc<dyn Any>>,
}

const ALIASED: &str = "the call has one object twice, and Rust takes it as `&mut`";

fn index(value: &Value) -> Option<usize> {
    if let Value::Variable(index) = value { index.parse().ok() } else { None }
}

pub(super) fn holds_handle(value: &Value) -> bool {
    matches!(value, Value::Variable(_) | Value::Operation(_))
        || value.children().into_iter().any(holds_handle)
}

impl Objects {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Keeps the object, and gives its handle.
    pub(super) fn add<T: Any>(&mut self, object: T) -> Value {
        let object: Rc<dyn Any> = Rc::new(object);
        self.0.push(Slot { type_id: TypeId::of::<T>(), type_name: type_name::<T>(), object: Some(object) });
        Value::Variable((self.0.len() - 1).to_string())
    }

    /// The Rust type that `value` is a handle to, and that type's name.
    pub(super) fn type_of(&self, value: &Value) -> Option<(TypeId, &'static str)> {
        self.0.get(index(value)?).map(|slot| (slot.type_id, slot.type_name))
    }

    pub(super) fn share<T: Any>(&mut self, handle: &Value) -> Result<Rc<T>, String> {
        let object = self.slot::<T>(handle)?.clone();
        object.and_then(|object| object.downcast().ok()).ok_or_else(|| ALIASED.to_owned())
    }

    /// Takes the object out until it is [put back](Self::put_back).
    pub(super) fn take<T: Any>(&mut self, handle: &Value) -> Result<T, String> {
        let object = self.slot::<T>(handle)?.take();
        object.and_then(|object| Rc::into_inner(object.downcast().ok()?)).ok_or_else(|| ALIASED.to_owned())
    }

    pub(super) fn put_back<T: Any>(&mut self, handle: &Value, object: T) {
        *self.slot::<T>(handle).expect("it was taken from this slot") = Some(Rc::new(object));
    }

    fn slot<T: Any>(&mut self, handle: &Value) -> Result<&mut Option<Rc<dyn Any>>, String> {
        match index(handle).and_then(|index| self.0.get_mut(index)) {
            Some(slot) if slot.type_id == TypeId::of::<T>() => Ok(&mut slot.object),
            Some(slot) => Err(format!("expected {}, found {}", type_name::<T>(), slot.type_name)),
            None => Err(mismatch(handle, &type_name::<T>()).to_string()),
        }
    }
}
