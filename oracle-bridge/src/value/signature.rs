//! Puts a call's keywords in the oracle's order and fills in its defaults, for ports that have no keywords.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::binding::{Binding, Source};
use super::walk::top_level_name;
use super::{Arguments, Calls, Operation, Operator, Reply, Step, Value};

/// What starts a request that has signatures on its first line.
const ATTACHED: &[u8] = b"signatures ";

/// The parameters of the oracle's functions, constructors and methods, by names such as `f`, `Stack` and
/// `Stack.push`. None of them has `self`. A dot comes first in the name of a method that a case reaches only through
/// an object, as in `._Node.get`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Signatures(BTreeMap<String, Vec<Parameter>>);

/// One parameter of a Python function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// How it is given.
    pub kind: ParameterKind,
    /// Whether every call must give it.
    pub is_required: bool,
    /// Its default, if that is a standard value. It is reported as a string of wire JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "write_default", deserialize_with = "read_default")]
    pub default: Option<Value>,
}

/// How an argument is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ParameterKind {
    /// By position only.
    Positional,
    /// By position or by keyword.
    Either,
    /// `*args`
    Rest,
    /// By keyword only.
    Keyword,
    /// `**kwargs`
    Keywords,
}

fn write_default<S: Serializer>(default: &Option<Value>, serializer: S) -> Result<S::Ok, S::Error> {
    default.as_ref().map(|value| String::from_utf8_lossy(&value.to_json()).into_owned()).serialize(serializer)
}

fn read_default<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    let json = Option::<String>::deserialize(deserializer)?;
    json.map(|json| Value::from_json(json.as_bytes()).map_err(serde::de::Error::custom)).transpose()
}

/// What is known of the class of a method's object.
#[derive(Clone, Copy)]
enum Owner<'s> {
    Class(&'s str),
    /// It is a literal, so its methods are Python's own.
    Standard,
    Unknown,
}

type Bindings<'s> = HashMap<String, Owner<'s>>;

impl Signatures {
    /// Rewrites each call so that its arguments are given by position, in the oracle's order, with defaults
    /// filled in. [`Arguments::defaults`] says how many at the end the case did not set.
    ///
    /// A call stays as it is written if it has no signature, if Python would refuse it, or if the new order
    /// would change the order of the operations in it. A keyword stays one if it goes to `**kwargs`, or comes
    /// after `*args` or after a default that is not known.
    ///
    /// Pass the reply through [`restore_labels`](Self::restore_labels).
    pub fn arrange(&self, calls: &mut Calls) {
        self.rewrite(calls, true);
    }

    /// The same for a port that has defaults of its own. Only those before a given argument are filled in.
    pub fn arrange_given(&self, calls: &mut Calls) {
        self.rewrite(calls, false);
    }

    /// The signatures with which a keyword-only parameter is still given by its keyword.
    pub fn keeping_keyword_only(mut self) -> Self {
        let parameters = self.0.values_mut().flatten();
        for parameter in parameters.filter(|parameter| parameter.kind == ParameterKind::Keyword) {
            parameter.kind = ParameterKind::Keywords;
        }
        self
    }

    /// The request for a port that [binds arguments itself](crate::protocol::Abilities::takes_signatures), if
    /// [`arrange`](Self::arrange) cannot be sure to bind them all. It has the calls as they are written, after a
    /// line with the signatures that they may need.
    pub fn attach_to(&self, calls: &Calls) -> Option<Vec<u8>> {
        let (mut bindings, mut needed, mut is_unsure) = (Bindings::new(), BTreeMap::new(), false);
        for step in &calls.0 {
            for operation in step.value.walk().filter_map(Value::as_operation) {
                let (owner, name, arguments) = match operation {
                    Operation::Call { on, name, arguments } => {
                        (on.as_ref().map(|on| self.owner(on, &bindings)), name.as_str(), arguments)
                    }
                    Operation::Apply(Operator::Call, arguments) => {
                        (Some(Owner::Unknown), "__call__", arguments)
                    }
                    _ => continue,
                };
                for (key, parameters) in self.candidates(owner, name) {
                    let is_movable = |binding: Binding<'_>| binding.is_movable(arguments);
                    is_unsure |= matches!(owner, Some(Owner::Unknown))
                        || !Binding::of_call(parameters, arguments).is_some_and(is_movable);
                    needed.insert(key, parameters);
                }
            }
            self.note_binding(step, &mut bindings);
        }
        let line = serde_json::to_vec(is_unsure.then_some(&needed)?).expect("they are plain data");
        Some([ATTACHED, &line, b"\n", &calls.to_json()].concat())
    }

    /// The signatures that are [attached](Self::attach_to) to a request, and the rest of it.
    pub(crate) fn detach(request: &[u8]) -> Result<(Self, &[u8]), serde_json::Error> {
        let Some(rest) = request.strip_prefix(ATTACHED) else { return Ok((Self::default(), request)) };
        let (line, calls) = rest.split_at(memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1));
        Ok((serde_json::from_slice(line)?, calls))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&[Parameter]> {
        self.0.get(name).map(Vec::as_slice)
    }

    /// The parameters of the method with this name, whatever the class, if they are the same in every class.
    /// Classes that a case can name come before any others.
    pub(crate) fn of_any_class(&self, method: &str) -> Option<&[Parameter]> {
        let mut all = self.candidates(Some(Owner::Unknown), method);
        let is_named = |(key, _): &(&str, _)| !key.starts_with('.');
        if all.iter().any(is_named) {
            all.retain(is_named);
        }
        all.first().map(|(_, first)| *first).filter(|first| all.iter().all(|(_, other)| other == first))
    }

    fn rewrite(&self, calls: &mut Calls, fills_the_end: bool) {
        self.each_call(calls, |_, _, arguments, mut sources| {
            while !fills_the_end && let [given @ .., Source::Default(_)] = sources {
                sources = given;
            }
            let mut keywords: Vec<_> =
                std::mem::take(&mut arguments.keywords).into_iter().map(Some).collect();
            arguments.defaults +=
                sources.iter().rev().take_while(|it| matches!(it, Source::Default(_))).count();
            arguments.positional.extend(sources.iter().filter_map(|source| match *source {
                Source::Keyword(index) => keywords[index].take().map(|(_, value)| value),
                Source::Default(value) => Some(value.clone()),
                Source::Unknown => None,
            }));
            arguments.keywords.extend(keywords.into_iter().flatten());
        });
    }

    /// Gives the changed arguments in a reply to arranged calls the labels and the order that they have in
    /// `written`, the calls before they were arranged. A change to a default is no part of the answer.
    pub fn restore_labels(&self, written: &Calls, reply: &mut Reply) {
        if reply.0.iter().all(|result| result.changed.is_empty()) {
            return;
        }
        // For each step, in the order of the answer: a label as it is sent, and as it is written.
        let mut labels = vec![Vec::new(); written.0.len()];
        self.each_call(&mut written.clone(), |step, callee, arguments, sources| {
            let prefix = callee.map(|name| format!("{name}.")).unwrap_or_default();
            let by_position = |index: usize| format!("{prefix}arg{}", index + 1);
            let (labels, count) = (&mut labels[step], arguments.positional.len());
            labels.extend((0..count).map(|index| (by_position(index), Some(by_position(index)))));
            for (index, (keyword, _)) in arguments.keywords.iter().enumerate() {
                let moved = sources.iter().position(|it| matches!(it, Source::Keyword(it) if *it == index));
                let label = format!("{prefix}{keyword}");
                labels.push((moved.map_or_else(|| label.clone(), |it| by_position(count + it)), Some(label)));
            }
            let defaults = sources.iter().enumerate().filter(|(_, it)| matches!(it, Source::Default(_)));
            labels.extend(defaults.map(|(index, _)| (by_position(count + index), None)));
        });
        for (result, mut labels) in reply.0.iter_mut().zip(labels) {
            // Two inner calls may share a name, and a real change must not be dropped for the other's default.
            labels.sort_by_key(|(_, written)| written.is_none());
            let rank = |label: &str| labels.iter().position(|(sent, _)| sent == label);
            result.changed.sort_by_cached_key(|(label, _)| rank(label).unwrap_or(usize::MAX));
            result.changed.retain_mut(|(label, _)| match rank(label).map(|rank| &labels[rank].1) {
                Some(Some(written)) => {
                    label.clone_from(written);
                    true
                }
                Some(None) => false,
                None => true,
            });
        }
    }

    /// Visits each call, inner ones first. It gives the step's index, the callee unless the call is the whole
    /// step, the arguments, and what to add to the positional ones.
    fn each_call(
        &self,
        calls: &mut Calls,
        mut visit: impl FnMut(usize, Option<&str>, &mut Arguments, &[Source<'_>]),
    ) {
        let mut bindings = Bindings::new();
        for (index, step) in calls.0.iter_mut().enumerate() {
            self.walk(&mut step.value, false, &bindings, &mut |callee, arguments, sources| {
                visit(index, callee, arguments, sources);
            });
            self.note_binding(step, &mut bindings);
        }
    }

    fn note_binding<'s>(&'s self, step: &Step, bindings: &mut Bindings<'s>) {
        if let Some(name) = &step.binds {
            bindings.insert(name.clone(), self.owner(&step.value, bindings));
        }
    }

    fn walk(
        &self,
        value: &mut Value,
        is_inner: bool,
        bindings: &Bindings<'_>,
        visit: &mut impl FnMut(Option<&str>, &mut Arguments, &[Source<'_>]),
    ) {
        let starts_last = matches!(value.as_operation(), Some(Operation::Apply(operator, _)) if operator.starts_with_last_operand());
        let mut children = value.children_mut();
        children.rotate_right(usize::from(starts_last));
        for child in children {
            self.walk(child, true, bindings, visit);
        }
        if let Value::Operation(operation) = value
            && let Operation::Call { on, name, arguments } = &mut **operation
        {
            let parameters = match on.as_ref().map(|on| self.owner(on, bindings)) {
                Some(Owner::Unknown) => self.of_any_class(name),
                owner => self.candidates(owner, name).pop().map(|(_, parameters)| parameters),
            };
            let binding = parameters.and_then(|own| Binding::of_call(own, arguments)).unwrap_or_default();
            let sources = binding.movable(arguments);
            visit(is_inner.then_some(name), arguments, sources);
        }
    }

    /// Each signature that a call may have, with its name. A top-level name has no owner.
    fn candidates(&self, owner: Option<Owner<'_>>, name: &str) -> Vec<(&str, &[Parameter])> {
        let found = match owner {
            None => Vec::from_iter(self.0.get_key_value(name)),
            Some(Owner::Class(class)) => Vec::from_iter(self.0.get_key_value(&format!("{class}.{name}"))),
            Some(Owner::Standard) => Vec::new(),
            Some(Owner::Unknown) => {
                let is_method = |key: &str| key.rsplit_once('.').is_some_and(|(_, method)| method == name);
                self.0.iter().filter(|(key, _)| is_method(key)).collect()
            }
        };
        found.into_iter().map(|(key, parameters)| (key.as_str(), parameters.as_slice())).collect()
    }

    fn owner<'s>(&'s self, value: &Value, bindings: &Bindings<'s>) -> Owner<'s> {
        match value {
            Value::Variable(name) => bindings.get(name).copied().unwrap_or(Owner::Unknown),
            _ if let Some(name) = top_level_name(value) => {
                let mut classes = self.0.keys().filter_map(|key| Some(key.split_once('.')?.0));
                classes.find(|class| *class == name).map_or(Owner::Unknown, Owner::Class)
            }
            Value::Operation(_) => Owner::Unknown,
            // A copy of an object has that object's methods.
            Value::Recipe(_)
                if value.walk().any(|part| matches!(part, Value::Variable(_) | Value::Operation(_))) =>
            {
                Owner::Unknown
            }
            _ => Owner::Standard,
        }
    }
}
