//! Works out what `--only` and `--skip` leave of an oracle, for the verbs that do more than search.

use std::collections::BTreeSet;

use tribunal_bridge::Request;
use tribunal_bridge::probe::{Hint, Interface};
use tribunal_bridge::protocol::Abilities;

use super::scope::{names, require_known};
use crate::codec::Scope;
use crate::fuzz::{Contract, Sieve, Words};
use crate::report::ChosenNames;
use crate::suite::Suite;
use crate::target::oracle_function;
use crate::util::{Error, Result, escape};

/// A suite's scope, held against its Python oracle. The default leaves nothing out.
#[derive(Default)]
pub struct Narrowing {
    pub sieve: Option<Sieve>,
    /// The names that calls may use, and those that they may not.
    pub kept: Vec<String>,
    pub left_out: Vec<String>,
}

impl Narrowing {
    /// The oracle is loaded only if some name is chosen or skipped. One that it lacks is an error.
    pub fn of(suite: &Suite) -> Result<Self> {
        require_known(suite, None)?;
        let oracle = oracle_function(suite)?.filter(|_| !is_whole(&suite.scope));
        let Some(oracle) = oracle else { return Ok(Self::default()) };
        let interface = oracle.interface(suite.deadlines()).map_err(Error::running("the oracle"))?;
        require_known(suite, Some(&interface))?;
        Ok(Self::new(suite, &interface))
    }

    /// The same where the oracle has been asked already.
    pub fn new(suite: &Suite, interface: &Interface) -> Self {
        let scope = &suite.scope;
        if is_whole(scope) {
            return Self::default();
        }
        let contract = Contract {
            codec: &suite.codec,
            json_input: None,
            defaults: suite.options(),
            judge: &suite.judge,
            words: &Words::default(),
            seeds: Vec::new(),
            known: Vec::new(),
            only: None,
            scope,
            calls_unused_names: true,
            port: Abilities::of_python().into(),
        };
        let skips = Scope { only: Vec::new(), skip: as_skips(scope, interface) };
        // A class that is not public is reached only through what returns it.
        let is_kept = |name: &String| !skips.skips(name) && !is_other_class(name, interface);
        let kept = names(interface).into_iter().filter(is_kept).collect();
        Self { sieve: Some(Sieve::new(&contract, interface)), kept, left_out: skips.skip }
    }

    pub fn has(&self, request: &Request) -> bool {
        self.sieve.as_ref().is_none_or(|sieve| sieve.is_in_scope(request))
    }
}

/// The scope, as reports name it.
pub fn describe(scope: &Scope) -> ChosenNames {
    let shown = |names: &[String]| Vec::from_iter(BTreeSet::from_iter(names).into_iter().map(escape::prose));
    ChosenNames { only: shown(&scope.only), skip: shown(&scope.skip) }
}

/// The fewest names to skip that leave what the scope does. A class stays if an argument may need it.
pub fn as_skips(scope: &Scope, interface: &Interface) -> Vec<String> {
    let mut pending = Vec::from_iter(interface.callables.keys().filter(|name| scope.has(name)));
    let mut needed = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if needed.insert(name) {
            let parameters = interface.callables.get(name).and_then(|callable| callable.parameters.as_ref());
            let hints = parameters.into_iter().flatten().filter_map(|parameter| parameter.hint.as_ref());
            pending.extend(hints.flat_map(classes_in));
        }
    }
    let mut skips = Scope::default();
    // A name comes before its parts.
    for name in names(interface).into_iter().chain(scope.skip.iter().cloned()) {
        let is_public = !is_other_class(name.split('.').next().unwrap_or(&name), interface);
        let is_left_out = scope.skips(&name) || (is_public && !scope.has(&name) && !needed.contains(&name));
        if is_left_out && !skips.skips(&name) {
            skips.skip.push(name);
        }
    }
    skips.skip
}

fn is_whole(scope: &Scope) -> bool {
    scope.only.is_empty() && scope.skip.is_empty()
}

fn is_other_class(name: &str, interface: &Interface) -> bool {
    interface.other_classes.contains_key(name) && !interface.callables.contains_key(name)
}

fn classes_in(hint: &Hint) -> Vec<&String> {
    match hint {
        Hint::Object(class) => vec![class],
        Hint::List(item) | Hint::TupleOf(item) | Hint::Set(item) | Hint::FrozenSet(item) => classes_in(item),
        Hint::Dict(key, value) => [classes_in(key), classes_in(value)].concat(),
        Hint::Tuple(hints) | Hint::Union(hints) => hints.iter().flat_map(classes_in).collect(),
        Hint::Record(fields) => fields.iter().flat_map(|(_, hint, _)| classes_in(hint)).collect(),
        _ => Vec::new(),
    }
}
