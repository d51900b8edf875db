//! Learns from the two sides all that a comparison needs before it searches. Each question loads a module in a
//! process of its own, which may be slow, so they are all asked at once.

use std::thread::{self, ScopedJoinHandle};

use tribunal_bridge::Offers;

use super::CompareOptions;
use super::calls::GivenCalls;
use super::row::Row;
use crate::ops::search::Setup;
use crate::suite::Suite;
use crate::target::{Candidate, offers};
use crate::util::{Progress, Result, refuse};

pub struct Start {
    /// One for each name that is to be compared.
    pub rows: Vec<Row>,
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
        let (mut rows, submodules) = match result(oracle).transpose()?.zip(result(port).transpose()?) {
            Some((oracle, port)) => pair_names(oracle, &port)?,
            None => (
                Vec::from_iter(suite.codec.own_name.iter().map(|name| Row::new(name.clone(), true))),
                Vec::new(),
            ),
        };
        rows.retain(|row| suite.scope.has(&row.name));
        if rows.is_empty() {
            refuse!("--skip leaves nothing to compare");
        }
        let calls = GivenCalls::new(suite, &setup, result(examples)?, &result(doctests)?)?;
        Ok((setup, Start { rows, submodules, calls }))
    })
}

/// A row for each name, and the oracle's submodules.
fn pair_names(oracle: Offers, port: &Offers) -> Result<(Vec<Row>, Vec<String>)> {
    let Offers { own: mut names, submodules, .. } = oracle;
    if names.is_empty() {
        refuse!(
            "the oracle has no public function or class of its own; name one as MODULE:NAME, or a module that defines some"
        );
    }
    names.sort();
    Ok((
        names.into_iter().map(|name| Row::new(name.clone(), port.public.contains(&name))).collect(),
        submodules,
    ))
}
