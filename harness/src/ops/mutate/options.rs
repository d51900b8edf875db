//! What a caller can ask of `mutate`.

use std::path::PathBuf;
use std::time::Duration;

const USUAL_RUNS: u64 = 5000;
/// The most inputs for a mutant that is listed as equivalent. A search that is out of time before so many has checked nothing.
pub const LISTED_RUNS: u64 = USUAL_RUNS / 10;

/// How long to search beyond the cases, and what to do with what is found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MutateOptions {
    /// How many inputs to try each survivor on; one that is listed as equivalent gets a tenth. The default is 5,000,
    /// or no limit if there is a `time`.
    pub runs: Option<u64>,
    /// How long the whole run may take.
    pub time: Option<Duration>,
    /// The fuzzer's seed.
    pub seed: u64,
    /// The names to keep to, such as `f` or `Class.method`. The default is all.
    pub only: Vec<String>,
    /// Those to leave out, beside the ones that `skip` under `[fuzz]` names.
    pub skips: Vec<String>,
    /// A folder that keeps a queue of inputs, as for `fuzz`. The search starts from it, and only adds to it.
    pub corpus: Option<PathBuf>,
    /// Add published cases for the oracle's branches and for the survivors.
    pub save: bool,
    /// Also find the branches that no case reaches, for the report. That takes one more run of the cases.
    pub find_branches: bool,
    /// Let the mutants and the inputs have side effects, as `side_effects = true` under `[fuzz]` does.
    pub side_effects: bool,
}

impl Default for MutateOptions {
    fn default() -> Self {
        Self {
            runs: None,
            time: None,
            seed: 1,
            only: Vec::new(),
            skips: Vec::new(),
            corpus: None,
            save: false,
            find_branches: false,
            side_effects: false,
        }
    }
}

impl MutateOptions {
    pub(super) fn runs(&self) -> Option<u64> {
        self.runs.or(self.time.is_none().then_some(USUAL_RUNS))
    }
}
