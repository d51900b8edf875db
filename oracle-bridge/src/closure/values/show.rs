//! Shows a Rust object in an answer, as the Python side shows one of its own.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::call::Call;
use super::evaluate::Case;
use super::function::AnyFunction;
use super::names::Members;
use super::raise::{Cause, Raise};
use super::recipes::HashNumber;
use super::{File, made, objects};
use crate::value::standard::too_deep;
use crate::value::{MAX_DEPTH, Object, State, Value};

/// The class of an object that no port registers, since a recipe makes it.
pub(super) fn own_class(type_id: TypeId) -> Option<&'static Members> {
    static CLASSES: LazyLock<BTreeMap<TypeId, Members>> = LazyLock::new(|| {
        let number = |call: &Call<'_>, index| {
            call.read(index, objects::share::<HashNumber>).map(|hash| hash.0.clone())
        };
        let methods = [
            ("__eq__", AnyFunction::raw(move |call| Ok(Value::Bool(number(call, 0)? == number(call, 1)?)))),
            ("__repr__", AnyFunction::constant(Ok("some number".into()))),
        ];
        let methods = methods.into_iter().map(|(name, method)| (name.to_owned(), method)).collect();
        BTreeMap::from([
            (TypeId::of::<HashNumber>(), Members { class: "Hash".to_owned(), methods, ..Members::default() }),
            (TypeId::of::<File>(), Members { class: "file".to_owned(), ..Members::default() }),
        ])
    });
    CLASSES.get(&type_id)
}

impl Case<'_> {
    /// Replaces each handle in `value` with what can be seen of its object.
    pub(super) fn show(&mut self, value: &mut Value, depth: usize) -> Result<(), Raise> {
        if objects::are_none() && !self.has_recipe {
            return Ok(());
        } else if depth > MAX_DEPTH {
            return Err(Raise::unencodable(too_deep()));
        } else if made::is_opaque(value) {
            return Err(Raise::out_of_reach(format!("a Rust port cannot show a {}", value.type_name())));
        }
        if let Some(file) = File::at(value) {
            *value = file.show()?;
        } else if let Some(members) = self.members(value)? {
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
        if let (true, Some(name), Some(value)) =
            (members.is_enum, members.attribute("name"), members.attribute("value"))
        {
            let name = self.send(name, "name", object)?.as_str().unwrap_or_default().to_owned();
            return Ok(State::Member(name, self.send(value, "value", object)?));
        }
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
        } else {
            for (name, constant) in &members.constants {
                named.push((name.clone(), constant.value(name)?));
            }
            Ok(State::from_attributes(named))
        }
    }
}
