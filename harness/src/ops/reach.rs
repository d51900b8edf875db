//! Runs inputs through the oracle's probes, to see what each of them reaches.

use std::sync::Arc;

use foldhash::HashSet;
use tribunal_bridge::probe::{Function, Survey};
use tribunal_bridge::{Answer, FaultKind, Request};

use crate::fuzz::{Mark, Marker, functions_that_count};
use crate::report::Branches;
use crate::suite::{Case, Suite};
use crate::target::Target;
use crate::util::{Result, parallel};

/// A Python oracle with probes.
pub struct Probed<'a> {
    target: &'a Target,
    pub survey: Arc<Survey>,
    pub marker: Marker,
    jobs: usize,
}

/// All that some cases reach.
#[derive(Default)]
pub struct Reached {
    pub marks: HashSet<Mark>,
    /// How many of them ran too long under the probes, and so may reach more.
    pub cut_short: usize,
}

impl<'a> Probed<'a> {
    /// Starts the first of the oracle's probed copies. `None` if it has none, as it is not a Python function.
    pub fn start(suite: &Suite, copies: &'a [Target]) -> Result<Option<Self>> {
        let Some(target) = copies.first() else { return Ok(None) };
        target.start()?;
        let survey = target.facts().survey.unwrap_or_default();
        Ok(Some(Self { marker: Marker::new(&survey), survey, target, jobs: suite.context.jobs }))
    }

    pub fn reached_by(&self, cases: &[&Case]) -> Result<Reached> {
        let reached = std::sync::Mutex::new(Reached::default());
        self.target.run_cases(cases, self.jobs, |_, answer| {
            let (marks, mut reached) = (self.marker.marks(&answer), reached.lock().unwrap());
            reached.marks.extend(marks);
            reached.cut_short += usize::from(answer.outcome.fault_kind() == Some(FaultKind::Timeout));
        })?;
        Ok(reached.into_inner().unwrap())
    }

    /// The marks of each request. One that the oracle does not answer has none.
    pub fn marks(&self, requests: &[Request]) -> Result<Vec<Vec<Mark>>> {
        let marks =
            |answer: Answer| if answer.outcome.is_answer() { self.marker.marks(&answer) } else { Vec::new() };
        let batches = Vec::from_iter(requests.chunks(parallel::batch_size(requests.len(), self.jobs)));
        let lists = parallel::map(&batches, self.jobs, |batch| {
            Ok(Vec::from_iter(self.target.run_all(batch)?.into_iter().map(marks)))
        })?;
        Ok(lists.into_iter().flatten().collect())
    }

    pub fn branches(&self, reached: &HashSet<Mark>) -> Branches {
        let is_reached = |probe| reached.contains(&Mark::Branch(probe));
        super::branches::count(&functions_that_count(&self.survey, true, is_reached), is_reached)
    }

    /// The function that a mark is in, if it is about a branch, and that branch's line.
    pub fn location_of(&self, mark: Mark) -> Option<(&Function, usize)> {
        let (Mark::Branch(probe) | Mark::Repeat(probe, _) | Mark::Sequence(_, probe)) = mark else {
            return None;
        };
        self.survey.functions.iter().find_map(|function| {
            Some((function, function.ways[function.branches.iter().position(|it| *it == probe)?].0))
        })
    }
}
