//! Picks cases by a glob or a name.

use std::collections::HashSet;

use globset::{Glob, GlobMatcher};

use super::Case;
use crate::util::{Result, refuse};

/// Each filter matches a case's id, or an ending of it such as `manifest::name`, as a glob or letter for letter.
/// A filter that is the whole id of a case selects that case alone.
pub struct Filters<'a> {
    texts: &'a [String],
    /// A name may hold `[` or `*`, so every filter is among these.
    literals: HashSet<&'a str>,
    globs: Vec<(&'a str, GlobMatcher)>,
    /// Whether a hidden case's own name can match too.
    reveal: bool,
}

impl<'a> Filters<'a> {
    pub fn new(texts: &'a [String], reveal: bool) -> Self {
        let literals: HashSet<_> = texts.iter().map(String::as_str).collect();
        let wild = literals.iter().filter(|text| text.contains(['*', '?', '[', '{']));
        let globs = wild.filter_map(|text| Some((*text, Glob::new(text).ok()?.compile_matcher()))).collect();
        Self { texts, literals, globs, reveal }
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// Whether any filter matches, for each of one suite's cases.
    pub fn matches(&self, cases: &[Case]) -> Vec<bool> {
        if self.is_empty() {
            return vec![false; cases.len()];
        }
        let whole_ids: HashSet<_> =
            cases.iter().filter_map(|case| self.literals.get(case.id.as_str())).collect();
        let is_match = |case: &Case| {
            self.matching(case).any(|text| text == case.id.as_str() || !whole_ids.contains(&text))
        };
        cases.iter().map(is_match).collect()
    }

    /// A filter that matches nothing is most likely mistyped, and must not pass for a success.
    pub fn require_each_used<'c>(&self, cases: impl Iterator<Item = &'c Case>) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let used: HashSet<_> = cases.flat_map(|case| self.matching(case)).collect();
        match self.texts.iter().find(|text| !used.contains(text.as_str())) {
            Some(text) if text.contains('*') => refuse!("the filter `{text}` matches no case"),
            Some(text) => refuse!("the filter `{text}` matches no case; for part of a name, try '*{text}*'"),
            None => Ok(()),
        }
    }

    fn matching<'s>(&'s self, case: &'s Case) -> impl Iterator<Item = &'s str> {
        case.id.endings().chain(self.reveal.then_some(case.name.as_str())).flat_map(move |name| {
            let globs = self.globs.iter().filter(move |(_, glob)| glob.is_match(name)).map(|(text, _)| *text);
            self.literals.get(name).copied().into_iter().chain(globs)
        })
    }
}

/// The one case that `name` stands for: an id, an ending of one, or, with `reveal`, a hidden case's name.
pub fn one<'c>(cases: &'c [Case], name: &str, reveal: bool) -> Result<&'c Case> {
    if let Some(case) = cases.iter().find(|case| case.id.as_str() == name) {
        return Ok(case);
    }
    let is_meant =
        |case: &&Case| case.id.endings().any(|ending| ending == name) || (reveal && case.name == name);
    match cases.iter().filter(is_meant).take(10).collect::<Vec<_>>()[..] {
        [case] => Ok(case),
        [] => refuse!("no case has that id or name; to try an input of your own, pipe it to `--input -`"),
        ref several => {
            let ids: Vec<_> = several.iter().map(|case| case.id.as_str()).collect();
            refuse!("several cases have that name; give one of these ids:\n{}", ids.join("\n"))
        }
    }
}
