//! Reads values from the wire. Anything unknown, repeated or out of range is an error, and no error quotes the text.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{RECIPE, TAGS};
use crate::json::{Kind, Node, decode_string};
use crate::value::standard::{self, parse_integer, too_deep, too_large};
use crate::value::{ExceptionClass, Float, MAX_DEPTH, MAX_SIZE, Object, State, Text, Value, keys};

/// One level of a value takes up to four of JSON. The steps around it and a time's zone within it take a few more.
const MAX_JSON_DEPTH: usize = 4 * MAX_DEPTH + 16;

pub(super) type Result<T> = std::result::Result<T, String>;

impl Value {
    /// Reads a value that an answer may hold.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        let (reader, root) = Reader::new(json, Dialect::Answer)?;
        reader.value(&root, MAX_DEPTH)
    }

    /// Reads ordinary JSON, in which nothing is a tag.
    pub fn from_plain_json(json: &[u8]) -> Result<Self> {
        let (reader, root) = Reader::new(json, Dialect::Plain)?;
        reader.value(&root, MAX_DEPTH)
    }
}

/// Which tags a text may hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Plain,
    Call,
    Answer,
}

/// Its methods take `room`, the number of containers that may still be opened.
pub(super) struct Reader<'t> {
    pub text: &'t str,
    pub dialect: Dialect,
    /// The names that earlier steps have bound. With `None`, any name may be used.
    pub bound: Option<HashSet<String>>,
}

/// The room that is left inside one more container.
fn inside(room: usize) -> Result<usize> {
    room.checked_sub(1).ok_or_else(too_deep)
}

pub(super) fn array(node: &Node) -> Result<&[Node]> {
    match &node.kind {
        Kind::Array(items) => Ok(items),
        _ => Err("expected an array".to_owned()),
    }
}

pub(super) fn array_of<const N: usize>(node: &Node) -> Result<&[Node; N]> {
    array(node)?.try_into().map_err(|_| format!("expected an array of {N} items"))
}

pub(super) fn finite_float(number: &str) -> Option<Float> {
    number.parse().ok().filter(|float: &f64| float.is_finite()).map(Float)
}

impl<'t> Reader<'t> {
    pub fn new(json: &'t [u8], dialect: Dialect) -> Result<(Self, Node)> {
        if json.len() > MAX_SIZE {
            return Err(too_large());
        }
        let text = str::from_utf8(json).map_err(|_| "it is not UTF-8")?;
        let root = Node::parse_to_depth(text, MAX_JSON_DEPTH).map_err(|error| {
            let is_valid = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
            if is_valid {
                too_deep()
            } else {
                format!("it is not JSON: {} at byte {}", error.message, error.offset)
            }
        })?;
        Ok((Self { text, dialect, bound: Some(HashSet::new()) }, root))
    }

    pub fn value(&self, node: &Node, room: usize) -> Result<Value> {
        match (&node.kind, self.tag(node)) {
            (_, Some((tag, content))) => self.tagged(tag, content, room),
            (Kind::Array(_), _) => self.values(node, inside(room)?).map(Value::List),
            (Kind::Object(entries), _) => {
                self.dict(entries.iter().map(|(key, value)| Ok([key, value])), room)
            }
            _ => self.scalar(node),
        }
    }

    pub fn values(&self, node: &Node, room: usize) -> Result<Vec<Value>> {
        let nodes = array(node)?;
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            values.push(self.value(node, room)?);
        }
        Ok(values)
    }

    /// `[[name, value], ...]`
    pub fn pairs(&self, node: &Node, room: usize) -> Result<Vec<(String, Value)>> {
        let mut pairs = Vec::new();
        for pair in array(node)? {
            let [name, value] = array_of(pair)?;
            pairs.push((self.string(name)?.into_owned(), self.value(value, room)?));
        }
        Ok(pairs)
    }

    /// The same, where no name may come twice.
    pub fn named(&self, node: &Node, room: usize) -> Result<Vec<(String, Value)>> {
        let pairs = self.pairs(node, room)?;
        if keys::has_repeated_name(&pairs) { Err("a name is given twice".to_owned()) } else { Ok(pairs) }
    }

    /// The values of an object that has no other keys than these.
    pub fn keys<'n, const N: usize>(
        &self,
        node: &'n Node,
        names: [&str; N],
    ) -> Result<[Option<&'n Node>; N]> {
        let expected = || format!("expected an object with keys from among: {}", names.join(", "));
        let Kind::Object(entries) = &node.kind else { return Err(expected()) };
        let mut found = [None; N];
        for (key, value) in entries {
            let key = self.string(key)?;
            let index = names.iter().position(|name| *name == key).ok_or_else(expected)?;
            if found[index].replace(value).is_some() {
                return Err(format!("the key `{}` is repeated", names[index]));
            }
        }
        Ok(found)
    }

    /// The key and the value of an object that has exactly one.
    pub fn sole_entry<'n>(&self, node: &'n Node) -> Option<(Cow<'t, str>, &'n Node)> {
        let Kind::Object(entries) = &node.kind else { return None };
        let [(key, content)] = entries.as_slice() else { return None };
        Some((self.string(key).ok()?, content))
    }

    pub fn tag<'n>(&self, node: &'n Node) -> Option<(&'static str, &'n Node)> {
        let (key, content) = self.sole_entry(node).filter(|_| self.dialect != Dialect::Plain)?;
        let recipe = (self.dialect == Dialect::Call).then_some(RECIPE);
        TAGS.into_iter().chain(recipe).find(|tag| *tag == key).map(|tag| (tag, content))
    }

    pub fn string(&self, node: &Node) -> Result<Cow<'t, str>> {
        let raw = node.raw(self.text);
        match node.kind {
            Kind::String if !raw.contains('\\') => Ok(Cow::Borrowed(&raw[1..raw.len() - 1])),
            Kind::String => String::from_utf8(decode_string(raw))
                .map(Cow::Owned)
                .map_err(|_| "a name holds a surrogate".to_owned()),
            _ => Err("expected a string".to_owned()),
        }
    }

    /// `[class, bases...]`, which is empty for an error with no class.
    pub fn exception(&self, node: &Node) -> Result<Option<ExceptionClass>> {
        let mut names = array(node)?.iter().map(|name| self.string(name).map(Cow::into_owned));
        let Some(name) = names.next() else { return Ok(None) };
        Ok(Some(ExceptionClass::new(name?, names.collect::<Result<_>>()?)))
    }

    pub fn scalar(&self, node: &Node) -> Result<Value> {
        Ok(match (&node.kind, node.raw(self.text)) {
            (Kind::String, raw) => Value::Str(match self.string(node) {
                Ok(text) => Text::Unicode(text.into_owned()),
                Err(_) => Text::from_wtf8(decode_string(raw)),
            }),
            (Kind::Number, raw) if raw.contains(['.', 'e', 'E']) => {
                Value::Float(finite_float(raw).ok_or("a number is too large for a float")?)
            }
            (Kind::Number, raw) => Value::Int(parse_integer(raw, 10)?),
            (_, "null") => Value::None,
            (_, raw) => Value::Bool(raw == "true"),
        })
    }

    fn dict<'n>(&self, nodes: impl Iterator<Item = Result<[&'n Node; 2]>>, room: usize) -> Result<Value> {
        let room = inside(room)?;
        let mut entries = Vec::new();
        for entry in nodes {
            let [key, value] = entry?;
            entries.push((self.value(key, room)?, self.value(value, room)?));
        }
        keys::dict(entries).map_err(|bad| bad.message)
    }

    fn set_items(&self, node: &Node, room: usize) -> Result<Vec<Value>> {
        keys::set_items(self.values(node, inside(room)?)?).map_err(|bad| bad.message)
    }

    fn tagged(&self, tag: &str, content: &Node, room: usize) -> Result<Value> {
        match (tag, self.dialect) {
            ("$tuple", _) => self.values(content, inside(room)?).map(Value::Tuple),
            ("$set", _) => self.set_items(content, room).map(Value::Set),
            ("$frozenset", _) => self.set_items(content, room).map(Value::FrozenSet),
            ("$dict", _) => {
                self.dict(array(content)?.iter().map(|entry| Ok(array_of(entry)?.each_ref())), room)
            }
            ("$object", Dialect::Answer) => self.object(content, inside(room)?),
            ("$iterator", Dialect::Answer) => self.iterator(content, inside(room)?),
            ("$operation", Dialect::Call) => self.inner_operation(content, inside(room)?),
            (RECIPE, _) => self.recipe(content, inside(room)?),
            _ => self.tagged_scalar(tag, content).map_err(|cause| format!("in `{tag}`: {cause}")),
        }
    }

    fn object(&self, node: &Node, room: usize) -> Result<Value> {
        let [class, state @ ..] =
            self.keys(node, ["class", "fields", "member", "base", "repr", "attributes"])?;
        let class = self.string(class.ok_or("`$object` needs a `class`")?)?.into_owned();
        let state = match state {
            [Some(fields), None, None, None, None] => self.named(fields, room).map(State::Fields),
            [None, Some(member), None, None, None] => self.member(member, room),
            [None, None, Some(base), None, None] => self.value(base, room).map(State::Base),
            [None, None, None, Some(repr), None] => match self.value(repr, room) {
                Ok(Value::Str(text)) => Ok(State::Repr(text)),
                _ => Err("an object's `repr` must be a string".to_owned()),
            },
            [None, None, None, None, Some(attributes)] => {
                self.named(attributes, room).map(State::from_attributes)
            }
            _ => Err("`$object` needs one of `fields`, `member`, `base`, `repr` and `attributes`".to_owned()),
        };
        state.map(|state| Value::Object(Box::new(Object { class, state })))
    }

    fn member(&self, node: &Node, room: usize) -> Result<State> {
        let [name, value] = array_of(node)?;
        Ok(State::Member(self.string(name)?.into_owned(), self.value(value, room)?))
    }

    fn iterator(&self, node: &Node, room: usize) -> Result<Value> {
        let [items, raised] = self.keys(node, ["items", "raised"])?;
        let raised = match raised {
            Some(raised) => Some(self.exception(raised)?.ok_or("an iterator's `raised` needs a class")?),
            None => None,
        };
        standard::iterator(self.values(items.ok_or("`$iterator` needs `items`")?, room)?, raised)
    }
}
