//! Sees a value without its class or its type, as the settings under `[compare]` need to.

use std::borrow::Cow;

use tribunal_bridge::value::{Object, State, Text, Time, Value, Zone};

pub fn all(items: &[Value]) -> Vec<&Value> {
    items.iter().collect()
}

pub fn names(named: &[(String, Value)]) -> Value {
    Value::List(named.iter().map(|(name, _)| Value::Str(Text::Unicode(name.clone()))).collect())
}

/// Whether two times read the same and have one offset from UTC, in zones of two classes.
pub fn is_in_zone_of_another_class(expected: &Value, actual: &Value) -> bool {
    let (ours, theirs) = match (expected, actual) {
        (Value::Time(ours), Value::Time(theirs)) => (ours, theirs),
        (Value::DateTime(date, ours), Value::DateTime(other, theirs)) if date == other => (ours, theirs),
        _ => return false,
    };
    let (Some(zone), Some(other)) = (&ours.zone, &theirs.zone) else { return false };
    let class = |zone: &Zone| if let Zone::Other(zone) = zone { Some(zone.class.clone()) } else { None };
    class(zone) != class(other)
        && zone.offset().is_some_and(|offset| other.offset() == Some(offset))
        && *ours == Time { zone: ours.zone.clone(), ..theirs.clone() }
}

pub fn as_entries(named: &[(String, Value)]) -> Vec<(Value, Value)> {
    named.iter().map(|(name, value)| (Value::Str(Text::Unicode(name.clone())), value.clone())).collect()
}

/// The items of what `sequence-type` takes for a sequence. A named tuple is one.
pub fn items_of(value: &Value) -> Option<Vec<&Value>> {
    match value {
        Value::List(items) | Value::Tuple(items) | Value::Iterator(items, None) => Some(all(items)),
        Value::Object(object) => match &object.state {
            State::Fields(fields) => Some(fields.iter().map(|(_, value)| value).collect()),
            State::Base(base) => items_of(base),
            _ => None,
        },
        _ => None,
    }
}

/// What is left of a value without its class: the standard value in a subclass, or a dict of an object's fields.
pub fn contents_of(value: &Value) -> Option<Cow<'_, Value>> {
    let Value::Object(object) = value else { return Some(Cow::Borrowed(value)) };
    match &object.state {
        State::Base(base) => Some(Cow::Borrowed(base)),
        State::Fields(named) | State::Attributes(named) => Some(Cow::Owned(Value::Dict(as_entries(named)))),
        State::Member(..) | State::Repr(_) => None,
    }
}

/// Whether both are functions, of which at least one is written as `<function>`. A built-in function of the oracle's
/// is known by its name, so no other will do.
pub fn are_opaque_functions(expected: &Object, actual: &Object) -> bool {
    let is_opaque =
        |object: &Object| object.class == "function" && object.state == State::Attributes(Vec::new());
    let is_function = matches!(
        &*actual.class,
        "function" | "method" | "builtin_function_or_method" | "method_descriptor" | "partial"
    );
    (is_opaque(expected) && is_function) || (expected.class == "method" && is_opaque(actual))
}

/// The `repr` that a port's object has beside its attributes.
pub fn repr_among(attributes: &[(String, Value)]) -> Option<&Text> {
    attributes.iter().find_map(|(name, value)| match value {
        Value::Str(text) if name == "_repr" => Some(text),
        _ => None,
    })
}

pub fn is_one_kind(a: &Value, b: &Value) -> bool {
    std::mem::discriminant(a) == std::mem::discriminant(b)
}

/// What is left of a text, a number or a collection of them when its type is set aside: `b'1'`, `'1'`, `1.0` and `True`
/// are alike, and so are a set and a list of its items. `None` for any other value.
pub(super) fn untyped(value: &Value) -> Option<Vec<Vec<u8>>> {
    let text = |text: String| Some(vec![text.into_bytes()]);
    match value {
        Value::Bytes(bytes) | Value::ByteArray(bytes) => Some(vec![bytes.clone()]),
        Value::Str(_) => text(value.as_str()?.to_owned()),
        Value::Bool(flag) => text(u8::from(*flag).to_string()),
        Value::Int(number) => text(number.to_string()),
        Value::Float(number) => text(number.0.to_string()),
        Value::List(items) | Value::Tuple(items) | Value::Set(items) | Value::FrozenSet(items) => {
            let mut all = items.iter().map(untyped).collect::<Option<Vec<_>>>()?.concat();
            all.sort();
            Some(all)
        }
        _ => None,
    }
}
