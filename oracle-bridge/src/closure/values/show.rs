//! Shows a Rust object in an answer, as the Python side shows one of its own.

use super::evaluate::Case;
use super::module::Members;
use super::raise::{Cause, Raise};
use crate::value::standard::too_deep;
use crate::value::{MAX_DEPTH, Object, State, Value};

impl Case<'_> {
    /// Replaces each handle in `value` with what can be seen of its object.
    pub(super) fn show(&mut self, value: &mut Value, depth: usize) -> Result<(), Raise> {
        if self.objects.is_empty() {
            return Ok(());
        } else if depth > MAX_DEPTH {
            return Err(Raise::unencodable(too_deep()));
        }
        if let Some(members) = self.members(value)? {
            // The step itself did not raise, so an error here must not pass for its answer.
            let state = self.state(members, value).map_err(|raise| match &*raise.0 {
                Cause::Error(_, why) => {
                    Raise::unencodable(format!("showing a {} failed: {why}", members.class))
                }
                _ => raise,
            })?;
            *value = Value::Object(Box::new(Object { class: members.class.clone(), state }));
        }
        value.children_mut().into_iter().try_for_each(|child| self.show(child, depth + 1))
    }

    fn state(&mut self, members: &Members, handle: &Value) -> Result<State, Raise> {
        let object = std::slice::from_ref(handle);
        if let Some(repr) = members.methods.get("__repr__").filter(|_| !members.is_dataclass) {
            return match self.send(repr, "__repr__", object)? {
                Value::Str(text) => Ok(State::Repr(text)),
                _ => Err(Raise::classless("its `__repr__` must return a string")),
            };
        }
        let mut named = Vec::new();
        for (name, getter) in &members.attributes {
            named.push((name.clone(), self.send(getter, name, object)?));
        }
        if members.is_dataclass {
            Ok(State::Fields(named))
        } else if named.is_empty() {
            Err(Raise::classless("it has neither a `__repr__` nor an attribute"))
        } else {
            Ok(State::from_attributes(named))
        }
    }
}
