//! What a caller gives a search besides the contract: the implementations, and what to look for.

use std::collections::BTreeSet;
use std::time::Duration;

use tribunal_bridge::{Answer, Implementation, Request};

use crate::report::AnswerDifference;
use crate::target::{ProbedPort, Target};
use crate::util::Progress;

/// The oracle's and the candidate's of something.
#[derive(Clone, Copy)]
pub struct Pair<T> {
    pub oracle: T,
    pub candidate: T,
}

impl<T> Pair<T> {
    pub fn both(&self) -> [&T; 2] {
        [&self.oracle, &self.candidate]
    }
}

/// The implementations in a search.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    /// The oracle without probes.
    pub oracle: &'a Target,
    /// Copies of it that have probes, if it is Python. What a process has cached changes the branches that it
    /// takes, so each of these gets the same requests in the same order at any number of jobs.
    pub probed: &'a [Target],
    /// With none, only the oracle is explored.
    pub candidate: Option<&'a Target>,
    /// Copies of the candidate that have probes.
    pub probed_port: Option<&'a ProbedPort>,
    /// The two without confinement, for the seeds that are cases. With none, those are confined like any input.
    pub as_written: Option<Pair<&'a Target>>,
    /// The user's function that makes inputs.
    pub generator: Option<&'a dyn Implementation>,
}

impl<'a> Sides<'a> {
    /// The probed oracle with this number if there is one, and else the plain one.
    pub fn copy(&self, number: usize) -> &'a Target {
        self.probed.get(number).unwrap_or(self.oracle)
    }
}

#[derive(Clone, Copy)]
pub struct Plan {
    pub seed: u64,
    pub jobs: usize,
    pub stops_at_first: bool,
    /// The deadline for one request.
    pub timeout: Duration,
}

/// What is known of the candidate's failures.
pub trait Excuses {
    /// Whether this is a listed case, and fails as it is listed.
    fn is_listed(&self, request: &Request, answers: &Pair<Answer>) -> bool;

    /// Takes out each difference that a rule excuses, and gives the indices of the rules that it took.
    fn apply_rules(
        &self,
        request: &Request,
        answers: &Pair<Answer>,
        differences: &mut Vec<AnswerDifference>,
    ) -> BTreeSet<usize>;
}

/// What a search tells its caller, and asks of it.
pub struct Hooks<'a> {
    /// Called after each round.
    pub on_progress: &'a dyn Fn(Progress<'_>),
    /// Called with each input on which the two agree, the oracle's answer, and whether the queue has taken it.
    pub on_input: &'a dyn Fn(&Request, &Answer, bool),
    pub excuses: Option<&'a dyn Excuses>,
}

impl Hooks<'_> {
    pub const NONE: Hooks<'static> = Hooks { on_progress: &|_| (), on_input: &|_, _, _| (), excuses: None };
}
