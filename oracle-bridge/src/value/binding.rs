//! Matches the arguments of one call with the oracle's parameters, as Python does.

use super::{Arguments, Parameter, ParameterKind, Value};

/// Where the argument comes from for a parameter that the call does not give by position.
#[derive(Clone, Copy)]
pub(crate) enum Source<'s> {
    /// The keyword with this index, as the call is written.
    Keyword(usize),
    Default(&'s Value),
    /// A default that is no plain value.
    Unknown,
}

/// The sources for all the named parameters that a call does not give by position.
#[derive(Default)]
pub(crate) struct Binding<'s> {
    /// For those before `*args`, or for all if there is none.
    pub before_rest: Vec<Source<'s>>,
    pub after_rest: Vec<Source<'s>>,
}

impl<'s> Binding<'s> {
    /// The binding for a call with `count` positional arguments and these keywords. `None` if Python would refuse it.
    pub fn of(parameters: &'s [Parameter], count: usize, keywords: &[&str]) -> Option<Self> {
        use ParameterKind::{Either, Keyword, Keywords, Positional, Rest};
        let has = |kind| parameters.iter().any(|parameter| parameter.kind == kind);
        let room = parameters.iter().take_while(|own| matches!(own.kind, Positional | Either)).count();
        let (filled, open) = parameters.split_at(count.min(room));
        let keyword_for = |parameter: &Parameter| {
            let takes_keyword = matches!(parameter.kind, Either | Keyword);
            keywords.iter().position(|name| takes_keyword && *name == parameter.name)
        };
        let is_repeated = filled.iter().any(|parameter| keyword_for(parameter).is_some());
        let has_others = open.iter().filter_map(keyword_for).count() < keywords.len();
        if is_repeated || (count > room && !has(Rest)) || (has_others && !has(Keywords)) {
            return None;
        }
        let (mut binding, mut is_after_rest) = (Self::default(), false);
        for parameter in open {
            is_after_rest |= matches!(parameter.kind, Rest | Keywords);
            let source = match (keyword_for(parameter), &parameter.default) {
                _ if matches!(parameter.kind, Rest | Keywords) => continue,
                (Some(index), _) => Source::Keyword(index),
                _ if parameter.is_required => return None,
                (None, default) => default.as_ref().map_or(Source::Unknown, Source::Default),
            };
            (if is_after_rest { &mut binding.after_rest } else { &mut binding.before_rest }).push(source);
        }
        Some(binding)
    }

    pub fn of_call(parameters: &'s [Parameter], arguments: &Arguments) -> Option<Self> {
        let keywords = Vec::from_iter(arguments.keywords.iter().map(|(name, _)| name.as_str()));
        Self::of(parameters, arguments.positional.len(), &keywords)
    }

    /// The sources of what can be added to the positional arguments before the call is worked out.
    pub fn movable(&self, arguments: &Arguments) -> &[Source<'s>] {
        let known = self.before_rest.iter().take_while(|source| !matches!(source, Source::Unknown)).count();
        Some(&self.before_rest[..known]).filter(|moved| keeps_order(moved, arguments)).unwrap_or_default()
    }

    /// Whether that is all of them.
    pub fn is_movable(&self, arguments: &Arguments) -> bool {
        self.movable(arguments).len() == self.before_rest.len() + self.after_rest.len()
    }
}

/// An operation may change what a later one sees, as in `f(b=s.pop(), a=s.pop())`.
fn keeps_order(sources: &[Source<'_>], arguments: &Arguments) -> bool {
    let keyword = |source: &Source<'_>| if let Source::Keyword(index) = source { Some(*index) } else { None };
    let moved = || sources.iter().filter_map(keyword);
    let left = (0..arguments.keywords.len()).filter(|index| !moved().any(|other| other == *index));
    let operates = |index: &usize| {
        arguments.keywords[*index].1.walk().any(|part| matches!(part, Value::Operation(_) | Value::Recipe(_)))
    };
    moved().chain(left).filter(operates).is_sorted()
}
