//! Decides which of the oracle's names get a row.

use tribunal_bridge::protocol::Abilities;
use tribunal_bridge::value::Calls;
use tribunal_bridge::{Offers, Request};

use super::row::Row;
use crate::codec::Ignore;
use crate::fuzz::Seed;
use crate::suite::{Definition, Suite};
use crate::util::{Result, refuse};

/// What is to be compared.
pub struct Names {
    /// In order of name.
    pub rows: Vec<Row>,
    pub exports: Vec<Export>,
}

/// An exception or a constant. It is read once, and not called.
pub struct Export {
    pub name: String,
    /// Its name, as an input.
    pub request: Request,
    /// If false, the port need not have it.
    pub is_required: bool,
}

impl Names {
    /// The one row of an oracle that is no whole module. It has no name unless the inputs are calls.
    pub fn of_function(suite: &Suite) -> Self {
        let name = suite.codec.own_name.clone().unwrap_or_default();
        Self { rows: vec![Row::new(name, true)], exports: Vec::new() }
    }

    /// `oracle` is `None` if it is not Python, and so is `port`.
    pub fn of_module(suite: &Suite, oracle: Option<&Offers>, port: Option<&Definition>) -> Self {
        let mut names = Self { rows: Vec::new(), exports: Vec::new() };
        let Some(oracle) = oracle else { return names };
        oracle.own.iter().for_each(|name| names.add(name));
        let Some(port) = port else { return names };
        let loosening = &suite.config.compare;
        // A port that has `rejects` of its own, or a class in the place of the oracle's, needs no such class.
        let needs_class = |name: &&String| {
            port.rejects.is_none()
                && !loosening.ignore.contains(&Ignore::ExceptionClass)
                && !loosening.exceptions.values().any(|class| class == *name)
        };
        for name in oracle.exceptions.iter().filter(needs_class).chain(&oracle.listed_constants) {
            names.add_export(suite, name, true);
        }
        for name in &oracle.other_constants {
            names.add_export(suite, name, suite.scope.only.contains(name));
        }
        names
    }

    /// Adds the constants and the exceptions, for a port that is not Python and has listed its names. It may raise a
    /// class that it does not export.
    pub fn add_exports_of(&mut self, suite: &Suite, oracle: &Offers, port: &Abilities) {
        oracle.listed_constants.iter().for_each(|name| self.add_export(suite, name, true));
        for name in oracle.exceptions.iter().chain(&oracle.other_constants).filter(|name| port.has(name)) {
            self.add_export(suite, name, true);
        }
    }

    /// Adds the names that these inputs need a row for. Where an input is just a name, that is read.
    pub fn add_used(&mut self, suite: &Suite, seeds: &[Seed<'_>]) {
        for calls in seeds.iter().filter_map(|seed| suite.codec.calls_in(&seed.request.input)) {
            match bare_name(&calls) {
                Some(name) if self.is_only_called(name) => {}
                Some(name) => self.add_export(suite, name, true),
                None => calls.called_names().into_iter().for_each(|name| self.add(name)),
            }
            let names = calls.names();
            if !names.iter().any(|name| self.has(name)) {
                self.add(names[0]);
            }
        }
    }

    /// Leaves out the names that are not in the suite's scope.
    pub fn keep_to_scope(&mut self, suite: &Suite) -> Result<()> {
        let had_rows = !self.rows.is_empty();
        self.rows.retain(|row| suite.scope.has(&row.name));
        self.exports.retain(|export| suite.scope.has(&export.name));
        if had_rows && self.rows.is_empty() {
            refuse!("--only or --skip leaves nothing to compare");
        }
        Ok(())
    }

    pub fn add(&mut self, name: &str) {
        if let Err(index) = self.rows.binary_search_by_key(&name, |row| &row.name) {
            self.rows.insert(index, Row::new(name.to_owned(), true));
        }
    }

    fn has(&self, name: &str) -> bool {
        self.rows.iter().any(|row| row.name == name)
    }

    fn is_only_called(&self, name: &str) -> bool {
        self.has(name) && self.exports.iter().all(|export| export.name != name)
    }

    fn add_export(&mut self, suite: &Suite, name: &str, is_required: bool) {
        let request = Request::new(name.as_bytes(), suite.options().clone());
        if let Some(export) = self.exports.iter_mut().find(|export| export.name == name) {
            export.is_required |= is_required;
        } else if suite.codec.calls_in(&request.input).is_some() {
            self.add(name);
            self.exports.push(Export { name: name.to_owned(), request, is_required });
        }
    }
}

/// The name, if the calls do nothing but read one.
pub fn bare_name(calls: &Calls) -> Option<&str> {
    calls.names().first().copied().filter(|name| calls.to_string() == *name)
}
