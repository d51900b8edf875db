//! Picks cases by a glob or a name.

use globset::{Glob, GlobMatcher};

use crate::Result;
use crate::error::refuse;
use crate::suite::Case;

/// Matches a case's id, or an ending of it such as `manifest::name`, as a glob or letter for letter.
#[derive(Clone, Debug)]
pub struct Filter {
    pub text: String,
    glob: Option<GlobMatcher>,
    /// Whether a hidden case's own name can match too.
    reveal: bool,
}

impl Filter {
    pub fn new(text: &str, reveal: bool) -> Self {
        // A name may hold `[` or `*`, and the command that reruns a case gives its id as it is.
        let has_wildcard = text.contains(['*', '?', '[', '{']);
        let glob = has_wildcard.then(|| Glob::new(text).ok()).flatten();
        Self { text: text.to_owned(), glob: glob.map(|glob| glob.compile_matcher()), reveal }
    }

    pub fn matches(&self, case: &Case) -> bool {
        let is_match = |ending: &str| {
            ending == self.text || self.glob.as_ref().is_some_and(|glob| glob.is_match(ending))
        };
        case.id.endings().chain(self.reveal.then_some(case.name.as_str())).any(is_match)
    }
}

/// The one case that `name` stands for: an id, an ending of one, or, with `reveal`, a hidden case's name.
pub fn one<'c>(cases: &'c [Case], name: &str, reveal: bool) -> Result<&'c Case> {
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
