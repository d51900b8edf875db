//! What a verb says while it works.

/// One piece of news from a verb that is under way. Its text is safe to show.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A stage with a known number of steps has begun.
    Began {
        /// The number of steps.
        total: usize,
        /// What a step is, such as "cases".
        unit: &'static str,
    },
    /// A stage that may be slow has begun, such as "loading the oracle". The next news ends it.
    Waiting(&'static str),
    /// This many more steps are done.
    Advanced(usize),
    /// The stage or the search is over.
    Ended,
    /// From here on, a cancelled verb still returns its report.
    KeepsResults,
    /// The fuzzer's search has begun.
    Fuzzing {
        /// The suite's name.
        suite: &'a str,
        /// The candidate's name.
        candidate: &'a str,
        /// The seed that repeats the search.
        seed: u64,
    },
    /// Inputs are now being made up.
    Exploring,
    /// `compare` has begun a search of the function or class of this name.
    Comparing(&'a str),
    /// How far the search has come.
    Fuzzed {
        /// How many inputs were tried.
        inputs: u64,
        /// How many of the oracle's branches were reached, and of how many, if it has Python source.
        branches: Option<(usize, usize)>,
        /// How many findings there are.
        findings: usize,
    },
}
