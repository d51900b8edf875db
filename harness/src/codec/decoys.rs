//! Makes up values to find out whether a `normalize` function looks at what it is given.

use tribunal_bridge::value::{Float, Text, Value};

/// The key under which an object, once it is a dict, has the name of its class.
pub const CLASS_KEY: &str = "__class__";

/// Whether a function that made `result` of `value` makes the same of values that have nothing in common with
/// it but their type and size. `apply` calls it, and gives `None` if it fails.
pub fn is_blind(value: &Value, result: &Value, apply: impl Fn(&Value) -> Option<Value>) -> bool {
    let is_forgotten = *result == Value::None;
    if is_forgotten && !matches!(value, Value::Dict(_)) && !value.children().is_empty() {
        return true;
    }
    let mut decoys = Vec::from([true, false].map(|keeps_form| Maker { keeps_form, count: 0 }.decoy(value)));
    decoys.retain(|decoy| decoy != value);
    // A function may well reduce `{'error': text}` to a mark, and still tell it from a dict with other keys.
    // Where it has left no content and no mark, that is not enough.
    if is_hollow(value, result) {
        decoys.truncate(1);
    }
    !decoys.is_empty() && decoys.iter().all(|decoy| apply(decoy).map_or(is_forgotten, |made| made == *result))
}

/// Whether nothing is left of a value but `None`s, or but the keys of a dict.
fn is_hollow(value: &Value, result: &Value) -> bool {
    match (value, result) {
        (_, Value::None) => true,
        (Value::Dict(old), Value::List(items) | Value::Tuple(items) | Value::Set(items)) => {
            let is_key = |item: &Value| old.iter().any(|(key, _)| key == item);
            let is_hollow_entry = |item: &Value| is_key(item) || is_hollow(value, item);
            !items.is_empty() && items.iter().all(is_hollow_entry)
        }
        (_, Value::List(items) | Value::Tuple(items)) => {
            !items.is_empty() && items.iter().all(|item| is_hollow(&Value::None, item))
        }
        (_, Value::Dict(entries)) => {
            !entries.is_empty() && entries.iter().all(|(_, item)| is_hollow(&Value::None, item))
        }
        _ => false,
    }
}

struct Maker {
    /// Whether keys, classes and punctuation stay, so that a function which expects them still works.
    keeps_form: bool,
    /// How many parts have been made. It keeps the items of a set, and the keys of a dict, apart.
    count: i64,
}

impl Maker {
    fn decoy(&mut self, value: &Value) -> Value {
        self.count += 1;
        let number = if self.keeps_form { 7918 + self.count } else { 1 - self.count };
        match value {
            Value::Bool(flag) => Value::Bool(!flag),
            Value::Int(_) => Value::Int(number.into()),
            Value::Float(_) => Value::Float(Float(number as f64)),
            Value::Str(Text::Unicode(text)) => Value::from(&*self.text(text)),
            Value::Bytes(bytes) => Value::Bytes(self.text(&String::from_utf8_lossy(bytes)).into()),
            Value::ByteArray(bytes) => Value::ByteArray(self.text(&String::from_utf8_lossy(bytes)).into()),
            Value::List(items) => Value::List(self.items(items)),
            Value::Tuple(items) => Value::Tuple(self.items(items)),
            Value::Set(items) => Value::Set(self.members(items)),
            Value::FrozenSet(items) => Value::FrozenSet(self.members(items)),
            Value::Dict(entries) if entries.is_empty() => Value::Dict(vec![(self.word(), self.word())]),
            Value::Dict(entries) => Value::Dict(entries.iter().map(|entry| self.entry(entry)).collect()),
            _ => self.word(),
        }
    }

    fn word(&mut self) -> Value {
        self.count += 1;
        Value::from(&*format!("decoy{}", self.count))
    }

    fn items(&mut self, items: &[Value]) -> Vec<Value> {
        if items.is_empty() { vec![self.word()] } else { items.iter().map(|item| self.decoy(item)).collect() }
    }

    /// The decoys of two strings can be the same, so the items of a set that are no integers become words.
    fn members(&mut self, items: &[Value]) -> Vec<Value> {
        if items.iter().all(|item| matches!(item, Value::Int(_))) {
            return self.items(items);
        }
        items.iter().map(|_| self.word()).collect()
    }

    fn entry(&mut self, (key, item): &(Value, Value)) -> (Value, Value) {
        match self.keeps_form {
            true if key.as_str() == Some(CLASS_KEY) => (key.clone(), item.clone()),
            true => (key.clone(), self.decoy(item)),
            false => (self.word(), self.decoy(item)),
        }
    }

    fn text(&self, text: &str) -> String {
        let other = |(old, filler): (char, char)| match old {
            '\n' => old,
            _ if !self.keeps_form => filler,
            // No digit becomes 0, with which a number may not start.
            '9' => '1',
            'z' => 'a',
            'Z' => 'A',
            _ if old.is_ascii_alphanumeric() => char::from(old as u8 + 1),
            _ if old.is_alphanumeric() => 'q',
            _ => old,
        };
        if text.trim_matches('\n').is_empty() {
            return format!("decoy{text}");
        }
        text.chars().zip("~Z7q".chars().cycle()).map(other).collect()
    }
}

#[cfg(test)]
mod tests {
    use tribunal_bridge::value::{Ending, Reply};

    use super::*;

    fn value(text: &str) -> Value {
        let Ending::Returned(value) = Reply::parse(text).unwrap().0.remove(0).ending else {
            panic!("{text}")
        };
        value
    }

    fn map_dict(dict: &Value, each: impl Fn(&(Value, Value)) -> Value) -> Option<Value> {
        let Value::Dict(entries) = dict else { return None };
        Some(Value::List(entries.iter().map(each).collect()))
    }

    #[test]
    fn a_function_is_blind_only_if_no_content_changes_its_result() {
        type Function = fn(&Value) -> Option<Value>;
        let rows: [(&str, Function, bool); 9] = [
            ("'text'", |_| Some(value("''")), true),
            ("0", |given| Some(given.type_name().into()), true),
            ("[]", |_| Some(Value::None), true),
            ("{'a': [2, 1]}", |given| map_dict(given, |(key, _)| key.clone()), true),
            ("{'a': 1}", |given| map_dict(given, |_| Value::None), true),
            (
                "{'error': 'no'}",
                |given| map_dict(given, |(key, _)| Value::Bool(*key == "error".into())),
                false,
            ),
            ("5", |given| Some(Value::Bool(*given != value("0"))), false),
            ("''", |given| Some(if *given == "".into() { Value::None } else { given.clone() }), false),
            ("'12:00'", |given| Some((&*given.as_str()?.replace(char::is_numeric, "N")).into()), false),
        ];
        for (text, function, expected) in rows {
            let given = value(text);
            assert_eq!(is_blind(&given, &function(&given).unwrap(), function), expected, "{text}");
        }
    }
}
