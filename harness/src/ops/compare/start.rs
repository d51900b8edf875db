//! Learns from the two sides all that a comparison needs before it searches. Each question loads a module in a
//! process of its own, which may be slow, so they are all asked at once.

use std::thread::{self, ScopedJoinHandle};

use tribunal_bridge::Offers;

use super::CompareOptions;
use super::calls::GivenCalls;
use crate::ops::names::{Names, Row};
use crate::ops::search::Setup;
use crate::suite::Suite;
use crate::target::{Candidate, offers};
use crate::util::{Progress, Result, refuse};

pub struct Start {
    pub names: Names,
    /// Those of an oracle that is a package.
    pub submodules: Vec<String>,
    pub calls: GivenCalls,
}

pub fn load<'a>(suite: &'a Suite, options: &CompareOptions) -> Result<(Setup<'a>, Start)> {
    fn result<T>(thread: ScopedJoinHandle<'_, T>) -> T {
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
    suite.context.announce(Progress::Waiting("loading the oracle"));
    let (config, is_module) = (&suite.config, suite.codec.own_name.is_none());
    thread::scope(|scope| {
        let names_of =
            |definition, who| scope.spawn(move || is_module.then(|| offers(suite, definition, who)));
        let (oracle, port) =
            (names_of(&config.oracle, "the oracle"), names_of(&config.candidates[0].1, "the candidate"));
        let examples = scope.spawn(|| GivenCalls::examples(suite, &options.examples));
        let doctests = scope.spawn(|| GivenCalls::doctests(suite));
        let setup = Setup::new(suite, Some(&Candidate::default()), &[])?;
        let (mut names, submodules) = match result(oracle).transpose()?.zip(result(port).transpose()?) {
            Some((oracle, port)) => (pair_names(suite, &oracle, &port)?, oracle.submodules),
            None => (Names::of_function(suite), Vec::new()),
        };
        names.keep_to_scope(suite)?;
        let calls = GivenCalls::new(suite, &setup, result(examples)?, &result(doctests)?)?;
        Ok((setup, Start { names, submodules, calls }))
    })
}

/// A row for each name. The functions and classes that the port lacks need no search.
fn pair_names(suite: &Suite, oracle: &Offers, port: &Offers) -> Result<Names> {
    let mut names = Names::of_module(suite, Some(oracle), Some(&suite.config.candidates[0].1));
    if oracle.own.is_empty() && oracle.listed_constants.is_empty() {
        let submodules = oracle.submodules.iter().map(crate::util::escape::prose);
        let hint =
            String::from_iter(submodules.take(1).map(|name| format!(", such as its submodule {name}")));
        refuse!(
            "the oracle has no public function or class of its own; name one as MODULE:NAME, or a module that defines some{hint}"
        );
    }
    for row in names.rows.iter_mut().filter(|row| oracle.own.contains(&row.name)) {
        *row = Row::new(row.name.clone(), port.public.contains(&row.name));
    }
    Ok(names)
}
