//! Refuses a name after `--only` or `--skip` that the oracle lacks, since a mistyped one would change nothing.

use std::collections::BTreeSet;

use tribunal_bridge::probe::{Callable, Interface};

use crate::fuzz::INHERITED_METHODS;
use crate::suite::Suite;
use crate::util::{Result, escape, near, refuse};

/// `interface` is `None` for an oracle that is not Python. Nothing says which names that has.
pub fn require_known(suite: &Suite, interface: Option<&Interface>) -> Result<()> {
    let given = || suite.scope.only.iter().chain(&suite.scope.skip);
    if let Some(name) = given().next().filter(|_| !suite.codec.io.takes_calls()) {
        refuse!("`{}` cannot be chosen or skipped: only a suite of calls has names", escape::prose(name));
    }
    let Some(known) = interface.filter(|_| given().next().is_some()).map(names) else { return Ok(()) };
    // A function that a call returns goes by the name of that call.
    let is_known = |name: &str| known.contains(name) || name.ends_with(".__call__");
    let Some(name) = given().find(|name| !is_known(name)) else { return Ok(()) };
    let close =
        Vec::from_iter(near::names(name, &known).into_iter().map(|it| format!("`{}`", escape::prose(it))));
    let hint = if close.is_empty() {
        "name a public function, class, method or parameter, as f, Class.method or f.parameter".to_owned()
    } else {
        format!("did you mean {}?", close.join(" or "))
    };
    refuse!("the oracle has no `{}` to choose or skip; {hint}", escape::prose(name))
}

pub fn names(interface: &Interface) -> BTreeSet<String> {
    let mut names = BTreeSet::from_iter(interface.other_names.iter().cloned());
    let mut add = |outer: &String, inner: &mut dyn Iterator<Item = &String>| {
        names.insert(outer.clone());
        names.extend(inner.map(|name| format!("{outer}.{name}")));
    };
    for (name, callable) in &interface.callables {
        add(name, &mut parameters(callable));
    }
    for (class, members) in interface.attributes.iter().chain(&interface.special_methods) {
        add(class, &mut members.iter());
    }
    let inherited = INHERITED_METHODS.map(str::to_owned);
    for class in interface.attributes.keys().chain(interface.other_classes.keys()) {
        add(class, &mut inherited.iter());
    }
    for (class, members) in &interface.other_classes {
        add(class, &mut members.attributes.iter().chain(&members.special_methods));
        for (name, method) in &members.methods {
            add(&format!("{class}.{name}"), &mut parameters(method));
        }
    }
    names
}

fn parameters(callable: &Callable) -> impl Iterator<Item = &String> {
    callable.parameters.iter().flatten().map(|hinted| &hinted.parameter.name)
}
