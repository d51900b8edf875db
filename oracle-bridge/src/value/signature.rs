//! Puts a call's keywords in the oracle's order and fills in its defaults, for ports that have no keywords.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::walk::top_level_name;
use super::{Arguments, Calls, Operation, Reply, Value};

/// The parameters of the oracle's functions, constructors and methods, by names such as `f`, `Stack` and
/// `Stack.push`. None of them has `self`.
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

/// Where an argument that is added after the positional ones comes from.
enum Source<'s> {
    /// The keyword with this index, as the call is written.
    Keyword(usize),
    Default(&'s Value),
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
            if let Some(name) = &step.binds {
                bindings.insert(name.clone(), self.owner(&step.value, &bindings));
            }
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
            let parameters = self.parameters(on.as_ref(), name, bindings);
            let sources = parameters.and_then(|parameters| bind(parameters, arguments)).unwrap_or_default();
            visit(is_inner.then_some(name), arguments, &sources);
        }
    }

    fn parameters(&self, on: Option<&Value>, name: &str, bindings: &Bindings<'_>) -> Option<&[Parameter]> {
        let found = match on.map(|on| self.owner(on, bindings)) {
            None => self.0.get(name),
            Some(Owner::Class(class)) => self.0.get(&format!("{class}.{name}")),
            Some(Owner::Standard) => None,
            Some(Owner::Unknown) => {
                let is_method = |key: &str| key.split_once('.').is_some_and(|(_, method)| method == name);
                let mut methods = self.0.iter().filter(|(key, _)| is_method(key));
                methods.next().filter(|_| methods.next().is_none()).map(|(_, parameters)| parameters)
            }
        };
        found.map(Vec::as_slice)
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
            Value::Recipe(_) if value.walk().any(|part| matches!(part, Value::Variable(_))) => Owner::Unknown,
            _ => Owner::Standard,
        }
    }
}

/// What to add after a call's positional arguments, or `None` if the call must stay as it is written.
fn bind<'s>(parameters: &'s [Parameter], arguments: &Arguments) -> Option<Vec<Source<'s>>> {
    let has = |kind| parameters.iter().any(|it| it.kind == kind);
    let room = parameters
        .iter()
        .take_while(|it| matches!(it.kind, ParameterKind::Positional | ParameterKind::Either))
        .count();
    if arguments.positional.len() > room && !has(ParameterKind::Rest) {
        return None;
    }
    let (filled, open) = parameters.split_at(arguments.positional.len().min(room));
    let keyword_for = |parameter: &Parameter| {
        let takes_keyword = matches!(parameter.kind, ParameterKind::Either | ParameterKind::Keyword);
        arguments.keywords.iter().position(|(name, _)| takes_keyword && *name == parameter.name)
    };
    let is_variadic =
        |parameter: &Parameter| matches!(parameter.kind, ParameterKind::Rest | ParameterKind::Keywords);
    let is_repeated = filled.iter().any(|it| keyword_for(it).is_some());
    let is_missing = open.iter().any(|it| it.is_required && !is_variadic(it) && keyword_for(it).is_none());
    let is_unknown = open.iter().filter_map(keyword_for).count() < arguments.keywords.len();
    if is_repeated || is_missing || (is_unknown && !has(ParameterKind::Keywords)) {
        return None;
    }
    let source = |parameter: &'s Parameter| match keyword_for(parameter) {
        Some(index) => Some(Source::Keyword(index)),
        None => parameter.default.as_ref().map(Source::Default),
    };
    let sources: Vec<_> = open.iter().take_while(|it| !is_variadic(it)).map_while(source).collect();
    keeps_order_of_operations(&sources, arguments).then_some(sources)
}

/// An operation may change what a later one sees, as in `f(b=s.pop(), a=s.pop())`.
fn keeps_order_of_operations(sources: &[Source<'_>], arguments: &Arguments) -> bool {
    let moved =
        || sources.iter().filter_map(|it| if let Source::Keyword(index) = it { Some(*index) } else { None });
    let left = (0..arguments.keywords.len()).filter(|index| !moved().any(|it| it == *index));
    let operates = |index: &usize| {
        arguments.keywords[*index].1.walk().any(|it| matches!(it, Value::Operation(_) | Value::Recipe(_)))
    };
    moved().chain(left).filter(operates).is_sorted()
}
