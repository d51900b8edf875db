//! The table of names on the pages of `fuzz` and `compare`.

use askama::Template;

use super::filter::{filtered, showing, tag};
use super::source::line_name;
use super::{Tone, plot};
use crate::render::names;
use crate::report::{BranchCoverage, NameReport};

#[derive(Template)]
#[template(path = "names.html")]
pub struct Table<'a> {
    pub rows: &'a [NameReport],
    /// The names that have entries on the page.
    pub linked: Vec<&'a str>,
    pub coverage: Option<&'a BranchCoverage>,
}

/// Where the page shows the differences of one name.
pub fn address(name: &str) -> String {
    filtered([tag("name", name)])
}

impl Table<'_> {
    fn link(&self, row: &NameReport) -> Option<String> {
        self.linked.contains(&row.name.as_str()).then(|| address(&row.name))
    }

    /// Where the page shows the source of a name's first branch that nothing reached, if it has one.
    fn first_missed(&self, row: &NameReport) -> Option<String> {
        let functions = self.coverage.iter().flat_map(|coverage| &coverage.functions);
        let mut own = functions.filter(|function| function.name.split('.').next() == Some(&row.name));
        own.find_map(|function| Some(showing(&line_name(&function.file, function.missed.first()?.line))))
    }
}
