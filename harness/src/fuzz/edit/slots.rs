//! The arguments of an input and their parts, as places that can take another value of their kind.

use tribunal_bridge::value::{Operation, Operator, Value};

/// The way from one of an input's outermost values down to a place: that value's index, and then each child's.
pub type Slot = Vec<usize>;

/// No more items of one container are places.
const MAX_ITEMS: usize = 8;

/// Each plain value that is an argument, or is in a list, a tuple or the values of a dict. Outer ones come first.
pub fn slots<'v>(roots: impl IntoIterator<Item = &'v Value>) -> Vec<(Slot, &'v Value)> {
    let mut found = Vec::new();
    roots.into_iter().enumerate().for_each(|(index, root)| collect(root, vec![index], &mut found));
    found
}

fn collect<'v>(value: &'v Value, slot: Slot, found: &mut Vec<(Slot, &'v Value)>) {
    let is_open = |index: usize| match value {
        Value::List(_) | Value::Tuple(_) => index < MAX_ITEMS,
        Value::Dict(_) => index % 2 == 1 && index < 2 * MAX_ITEMS,
        Value::Operation(_) => attribute_name(value) != Some(index),
        _ => false,
    };
    // What holds an object may not do where a plain value of the same type does.
    if !matches!(value, Value::None | Value::Bool(_)) && !value.walk().any(Value::is_computed) {
        found.push((slot.clone(), value));
    }
    for (index, child) in value.children().into_iter().enumerate().filter(|(index, _)| is_open(*index)) {
        collect(child, [&slot[..], &[index]].concat(), found);
    }
}

/// For `object.name = value`, the index of the child that is the name. It is spelled as a string, but is no argument.
pub fn attribute_name(value: &Value) -> Option<usize> {
    matches!(value.as_operation(), Some(Operation::Apply(Operator::SetAttr, _))).then_some(1)
}

pub fn at<'v>(roots: Vec<&'v mut Value>, slot: &[usize]) -> Option<&'v mut Value> {
    let (first, rest) = slot.split_first()?;
    let root = roots.into_iter().nth(*first)?;
    rest.iter().try_fold(root, |value, index| value.children_mut().into_iter().nth(*index))
}

/// Whether one could stand where the other does, as far as their outermost types tell.
pub fn is_alike(first: &Value, second: &Value) -> bool {
    std::mem::discriminant(first) == std::mem::discriminant(second)
}

#[cfg(test)]
mod tests {
    use tribunal_bridge::value::Calls;

    #[test]
    fn only_plain_arguments_are_places() {
        let calls =
            Calls::parse_with("x = C([1], {'k': 'v'}); x.size = 2; x in {x}; x.f([x, 3])", None, &|_| false)
                .unwrap();
        let slots = super::slots(calls.0.iter().map(|step| &step.value));
        let values = Vec::from_iter(slots.iter().map(|(_, value)| value.to_string()));
        assert_eq!(values, ["[1]", "1", "{'k': 'v'}", "'v'", "2", "3"]);
    }
}
