//! The recipes that reach a Rust port: the values that it can be given, and the standard functions that call its
//! objects' special methods. Any other is not ported.

use super::evaluate::Case;
use super::operands::Operands;
use super::{File, Raise, made, objects};
use crate::value::{Arguments, MAX_ITEMS, Object, Operator, Recipe, State, Text, Value};

/// The standard names that make a value.
const MAKERS: [&str; 20] = [
    "bytes",
    "collections.OrderedDict",
    "collections.defaultdict",
    "collections.deque",
    "dict",
    "frozenset",
    "hash",
    "io.BytesIO",
    "io.StringIO",
    "iter",
    "list",
    "pathlib.Path",
    "pathlib.PosixPath",
    "pathlib.PurePath",
    "pathlib.PurePosixPath",
    "range",
    "set",
    "tuple",
    "type",
    "types.MappingProxyType",
];

/// The standard functions that only call the special method of the same name, as `abs` calls `__abs__`.
const CALLERS: [&str; 16] = [
    "abs",
    "bytes",
    "complex",
    "copy.copy",
    "copy.deepcopy",
    "divmod",
    "float",
    "format",
    "int",
    "math.ceil",
    "math.floor",
    "math.trunc",
    "next",
    "operator.index",
    "os.fspath",
    "round",
];

/// Those that change their left operand if it has a method for that, each with the operator that is used otherwise.
const IN_PLACE: [(&str, Operator); 13] = [
    ("operator.iadd", Operator::Add),
    ("operator.iand", Operator::And),
    ("operator.ifloordiv", Operator::FloorDiv),
    ("operator.ilshift", Operator::LShift),
    ("operator.imatmul", Operator::MatMul),
    ("operator.imod", Operator::Mod),
    ("operator.imul", Operator::Mul),
    ("operator.ior", Operator::Or),
    ("operator.ipow", Operator::Pow),
    ("operator.irshift", Operator::RShift),
    ("operator.isub", Operator::Sub),
    ("operator.itruediv", Operator::TrueDiv),
    ("operator.ixor", Operator::Xor),
];

/// The class of what `type('Sub', (str,), {})` gives.
const SUBCLASS: &str = "builtins.type";

/// Every standard name that a port may be sent.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    MAKERS.into_iter().chain(CALLERS).chain(IN_PLACE.map(|(name, _)| name)).chain(["reversed"])
}

/// What `hash` gives. It can be held against another, and its number is no part of an answer.
pub(super) struct HashNumber(pub Value);

fn beyond(name: &str) -> Raise {
    Raise::out_of_reach(format!("this use of `{name}` cannot reach a Rust port"))
}

impl Case<'_> {
    pub(super) fn make(&mut self, recipe: Recipe) -> Result<Value, Raise> {
        self.has_recipe = true;
        let (name, mut arguments) = match recipe {
            Recipe::Call(name, arguments) if arguments.keywords.is_empty() => (name, arguments.positional),
            other => return Err(beyond(other.name().unwrap_or("lambda"))),
        };
        match (name, &arguments[..]) {
            ("type", [class, Value::Tuple(bases), _]) => return Ok(subclass(class, &bases[0])),
            // Its factory is lost, as any subclass's own behaviour is.
            ("collections.defaultdict", [Value::Recipe(_) | Value::None, ..]) => _ = arguments.remove(0),
            ("next", [Value::Variable(variable)]) if let Some(item) = self.next_of(variable) => return item,
            _ => {}
        }
        let operands = self.operands(None, Arguments::from(arguments), false, false)?;
        if operands.values.first().is_some_and(objects::is_handle) {
            return self.use_object(name, operands);
        } else if let ("divmod", [left, right]) = (name, &operands.values[..]) {
            let members = self.members_for(right, "__rdivmod__")?;
            return self.send(members.method("__rdivmod__")?, "__rdivmod__", &[right.clone(), left.clone()]);
        }
        let mut value = make_value(name, &operands.values).ok_or_else(|| beyond(name))?;
        self.merge_keys(&mut value).map(|()| value)
    }

    /// Applies a standard function to one of the port's objects.
    fn use_object(&mut self, name: &str, operands: Operands) -> Result<Value, Raise> {
        let values = &operands.values;
        let members = self.members_for(&values[0], name)?;
        let method = format!("__{}__", name.rsplit('.').next().unwrap_or(name));
        let in_place = IN_PLACE.iter().find(|(known, _)| *known == name).filter(|_| values.len() == 2);
        match (name, in_place) {
            (_, Some((_, operator))) if !members.methods.contains_key(&method) => {
                self.apply(*operator, operands)
            }
            ("hash", _) => {
                Ok(objects::add(HashNumber(self.send(members.method(&method)?, &method, values)?)))
            }
            // Python gives the method an empty text if there is none.
            ("format", _) if values.len() == 1 => {
                self.send(members.method(&method)?, &method, &[values[0].clone(), "".into()])
            }
            ("next", _) if values.len() > 1 => Err(beyond(name)),
            ("reversed", _) => match self.send(members.method(&method)?, &method, values)? {
                Value::List(items) => Ok(Value::Iterator(items, None)),
                other => Ok(other),
            },
            ("iter" | "tuple" | "set" | "frozenset" | "collections.deque", _) if values.len() == 1 => {
                let items = self.apply(Operator::List, operands)?;
                let mut value = make_value(name, &[items]).ok_or_else(|| beyond(name))?;
                self.merge_keys(&mut value).map(|()| value)
            }
            _ if in_place.is_some() || CALLERS.contains(&name) => {
                self.send(members.method(&method)?, &method, values)
            }
            _ => Err(beyond(name)),
        }
    }
}

fn subclass(class: &Value, base: &Value) -> Value {
    let attributes = vec![("name".to_owned(), class.clone()), ("base".to_owned(), base.type_name().into())];
    Value::Object(Box::new(Object { class: SUBCLASS.to_owned(), state: State::Attributes(attributes) }))
}

/// The instance that a call makes, if its operands are such a subclass and a value of its base.
pub(super) fn instance_of_subclass(operands: &[Value]) -> Option<Value> {
    let [Value::Object(class), plain] = operands else { return None };
    let State::Attributes(attributes) = &class.state else { return None };
    let [(_, name), (_, base)] = &attributes[..] else { return None };
    let is_of_base = class.class == SUBCLASS && base.as_str() == Some(plain.type_name());
    name.as_str().filter(|_| is_of_base).map(|name| made::wrap(name, plain.clone()))
}

/// The value that a standard name makes of plain arguments, where that is simple.
fn make_value(name: &str, arguments: &[Value]) -> Option<Value> {
    let class = name.strip_prefix("collections.").unwrap_or(name);
    let file = |contents: &[u8]| objects::add(File::new(contents.to_vec(), name == "io.StringIO"));
    Some(match (name, arguments) {
        ("io.BytesIO" | "io.StringIO", []) => file(b""),
        ("io.BytesIO", [Value::Bytes(bytes) | Value::ByteArray(bytes)]) => file(bytes),
        ("io.StringIO", [text]) => file(text.as_str()?.as_bytes()),
        ("pathlib.Path" | "pathlib.PosixPath" | "pathlib.PurePath" | "pathlib.PurePosixPath", parts) => {
            let texts = parts.iter().map(|part| made::text_of_path(part).unwrap_or(part).as_str());
            made::path(&texts.collect::<Option<Vec<_>>>()?)
        }
        ("os.fspath", [path]) => made::text_of_path(path)?.clone(),
        ("range", numbers) => made::wrap("builtins.range", Value::List(range(numbers)?)),
        ("collections.deque", []) => made::wrap(class, Value::List(Vec::new())),
        ("collections.deque", [iterable]) => made::wrap(class, Value::List(items(iterable)?)),
        ("collections.OrderedDict" | "collections.defaultdict", []) => {
            made::wrap(class, Value::Dict(Vec::new()))
        }
        ("collections.OrderedDict" | "collections.defaultdict" | "types.MappingProxyType", [mapping]) => {
            made::wrap(class, Value::Dict(entries(mapping)?))
        }
        ("dict", [mapping]) => Value::Dict(entries(mapping)?),
        ("iter", [iterable]) => Value::Iterator(items(iterable)?, None),
        ("reversed", [Value::List(items) | Value::Tuple(items)]) => {
            Value::Iterator(items.iter().rev().cloned().collect(), None)
        }
        ("tuple", [iterable]) => Value::Tuple(items(iterable)?),
        ("set", [iterable]) => Value::Set(items(iterable)?),
        ("frozenset", [iterable]) => Value::FrozenSet(items(iterable)?),
        _ => return None,
    })
}

/// What iterating gives. A set is left out, since only Python knows its order.
pub(super) fn items(iterable: &Value) -> Option<Vec<Value>> {
    Some(match made::plain(iterable) {
        Value::List(items) | Value::Tuple(items) | Value::Iterator(items, None) => items.clone(),
        Value::Dict(entries) => entries.iter().map(|(key, _)| key.clone()).collect(),
        Value::Bytes(bytes) | Value::ByteArray(bytes) => {
            bytes.iter().map(|&byte| Value::Int(byte.into())).collect()
        }
        Value::Str(Text::Unicode(text)) => text.chars().map(super::to_value::string).collect(),
        _ => return None,
    })
}

fn entries(mapping: &Value) -> Option<Vec<(Value, Value)>> {
    let pair = |item: Value| <[Value; 2]>::try_from(items(&item)?).ok().map(Into::into);
    match made::plain(mapping) {
        Value::Dict(entries) => Some(entries.clone()),
        pairs => items(pairs)?.into_iter().map(pair).collect(),
    }
}

fn range(numbers: &[Value]) -> Option<Vec<Value>> {
    let read = |number: &Value| if let Value::Int(int) = number { i64::try_from(int).ok() } else { None };
    let (start, stop, step) = match numbers.iter().map(read).collect::<Option<Vec<_>>>()?[..] {
        [stop] => (0, stop, 1),
        [start, stop] => (start, stop, 1),
        [start, stop, step] if step != 0 => (start, stop, step),
        _ => return None,
    };
    let all = std::iter::successors(Some(start), |number| number.checked_add(step));
    let inside = all.take_while(|number| if step > 0 { *number < stop } else { *number > stop });
    let items = Vec::from_iter(inside.take(MAX_ITEMS + 1).map(|number| Value::Int(number.into())));
    (items.len() <= MAX_ITEMS).then_some(items)
}
