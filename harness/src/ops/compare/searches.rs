//! Fuzzes one name of a comparison at a time, each turn going on from where the last one stopped.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use tribunal_bridge::value::{Ending, Operation, Value};
use tribunal_bridge::{Answer, Request};

use super::row::{Row, is_crash};
use crate::fuzz::{
    Contract, Goal, Hooks, Mark, Pair, Plan, SearchResult, Seed, Sides, Words, cover, functions_that_count,
    search,
};
use crate::ops::branches::{self, BranchLog};
use crate::ops::curate::{NewCase, OnObjection, save_found};
use crate::ops::reach::Probed;
use crate::ops::seeds;
use crate::report::{Addition, BranchCoverage, Branches, Tally};
use crate::suite::{Case, Suite};
use crate::target::{Candidate, Target};
use crate::util::{Error, Progress, Result, escape};

/// How many inputs are made up for a name that is not ported, so that a saved suite has cases for it.
const UNPORTED_RUNS: u64 = 2000;
/// How many inputs that reach something of their own are saved for each name, at least and at most.
const SAVED: (usize, usize) = (8, 100);

pub struct Searches<'a> {
    suite: &'a Suite,
    pub rows: Vec<Row>,
    /// The cases that use each row's name.
    cases: Vec<Vec<&'a Case>>,
    oracle: Target,
    probed: Probed,
    candidate: Target,
    /// The two without confinement, for the examples.
    as_written: Pair<Target>,
    words: Words,
    seed: u64,
}

impl<'a> Searches<'a> {
    /// The searches start from the `cases`, and from the `other_seeds`, which stay confined.
    pub fn new(
        suite: &'a Suite,
        cases: &'a [Case],
        other_seeds: Vec<Request>,
        mut rows: Vec<Row>,
        seed: u64,
    ) -> Result<Self> {
        let mut by_row = vec![Vec::new(); rows.len()];
        for case in cases {
            let used = Self::rows_in(suite, &rows, &case.request);
            // It would fail for the name that is not ported, whatever else it shows.
            let lacking = used.iter().find(|index| !rows[**index].is_ported);
            lacking
                .map_or(&used[..], std::slice::from_ref)
                .iter()
                .for_each(|index| by_row[*index].push(case));
        }
        for request in other_seeds {
            let used = Self::rows_in(suite, &rows, &request);
            if used.iter().all(|index| rows[*index].is_ported) {
                used.iter().for_each(|index| rows[*index].queue.push(request.clone()));
            }
        }
        let probed =
            Probed::start(suite, cases.iter().map(|case| &case.request))?.expect("the oracle is Python");
        for (class, method) in probed.survey.interface.callables.keys().filter_map(|it| it.split_once('.')) {
            let row = rows.iter_mut().find(|row| row.name == class && !method.starts_with('_'));
            row.into_iter().for_each(|row| _ = row.untried_methods.insert(method.to_owned()));
        }
        let (oracle, candidate) = (Target::oracle(suite)?, Target::candidate(suite, &Candidate::default())?);
        let as_written = suite.as_written();
        let as_written = Pair {
            oracle: Target::oracle(&as_written)?,
            candidate: Target::candidate(&as_written, &Candidate::default())?,
        };
        Ok(Self {
            as_written,
            suite,
            rows,
            cases: by_row,
            oracle,
            probed,
            candidate,
            words: seeds::words(suite, false)?,
            seed,
        })
    }

    /// The rows whose names a request uses.
    fn rows_in(suite: &Suite, rows: &[Row], request: &Request) -> Vec<usize> {
        let Ok(calls) = suite.codec.read_calls(&request.input) else { return Vec::new() };
        calls.names().into_iter().filter_map(|name| rows.iter().position(|row| row.name == name)).collect()
    }

    pub fn is_cancelled(&self) -> bool {
        self.suite.context.cancel.is_requested()
    }

    /// One turn.
    pub fn search(&mut self, index: usize, time: Duration) -> Result<()> {
        self.suite.context.announce(Progress::Comparing(&escape::prose(&self.rows[index].name)));
        let started = self.candidate.start();
        let untried = RefCell::new(std::mem::take(&mut self.rows[index].untried_methods));
        let on_input = |request: &Request, answer: &Answer, _| {
            self.cross_off(&mut untried.borrow_mut(), request, answer)
        };
        let (log, earlier) = (&self.rows[index].log, self.rows[index].tally.inputs());
        let on_branch = |probe, input| log.note(probe, earlier + input);
        let mut result = self.run(
            index,
            Some(time),
            None,
            Hooks { on_input: &on_input, on_branch: &on_branch, ..Hooks::NONE },
        );
        let branches = self.branches(log).filter(|_| log.count() > 0 || result.tally.branches.is_some());
        let row = &mut self.rows[index];
        row.untried_methods = untried.into_inner();
        match started.err().or(result.failure.take()) {
            Some(Error::Implementation { cause: tribunal_bridge::Error::RanOracle, .. }) => {
                (row.runs_oracle, row.is_over, row.tally) = (true, true, Tally::default());
                // The refusal itself shows as a fault. A wrong answer is the port's own.
                result.findings.retain(|it| it.answers.candidate.outcome.is_answer());
            }
            Some(error) => return Err(error),
            None => row.take_in(&result, branches),
        }
        // A candidate that has often died is given up on, and one that has run the oracle is not trusted again.
        if row.runs_oracle || result.findings.iter().any(is_crash) {
            self.candidate = Target::candidate(self.suite, &Candidate::default())?;
            self.as_written.candidate = Target::candidate(&self.suite.as_written(), &Candidate::default())?;
        }
        for finding in result.findings {
            // Shrinking may have left only another name that the input used.
            let used = Self::rows_in(self.suite, &self.rows, &finding.request);
            let row =
                &mut self.rows[used.first().copied().filter(|_| !used.contains(&index)).unwrap_or(index)];
            if !row.findings.iter().any(|it| it.is_like(&finding)) {
                row.findings.push(finding);
            }
        }
        Ok(())
    }

    /// What one name has reached of the code that it runs.
    fn branches(&self, log: &BranchLog) -> Option<Branches> {
        let (is_alone, is_reached) = (self.suite.codec.own_name.is_some(), |probe| log.has(probe));
        let functions = functions_that_count(&self.probed.survey, is_alone, is_reached);
        Some(branches::count(&functions, is_reached)).filter(|it| it.total > 0)
    }

    /// What all the names have reached between them.
    pub fn coverage(&self) -> Option<BranchCoverage> {
        branches::describe(&self.probed.survey, |probe| self.rows.iter().any(|row| row.log.has(probe)))
    }

    /// Removes the methods that returned in these calls.
    fn cross_off(&self, methods: &mut BTreeSet<String>, request: &Request, answer: &Answer) {
        let Some(output) = answer.outcome.output().filter(|_| !methods.is_empty()) else { return };
        let codec = &self.suite.codec;
        let (Ok(calls), Some(reply)) = (codec.read_calls(&request.input), codec.io.structure(output)) else {
            return;
        };
        let returned =
            calls.0.iter().zip(reply.0).filter(|(_, result)| !matches!(result.ending, Ending::Raised(_)));
        for value in returned.flat_map(|(step, _)| step.value.walk()) {
            if let Value::Operation(operation) = value
                && let Operation::Call { on: Some(_), name, .. } = &**operation
            {
                methods.remove(name);
            }
        }
    }

    fn run(&self, index: usize, time: Option<Duration>, runs: Option<u64>, hooks: Hooks<'_>) -> SearchResult {
        let (suite, row, context) = (self.suite, &self.rows[index], &self.suite.context);
        let mut seeds = seeds::of_cases(self.cases[index].iter().copied());
        let known = HashSet::<&Request>::from_iter(seeds.iter().map(|seed| seed.request));
        seeds.extend(
            row.queue.iter().filter(|it| !known.contains(it)).map(|request| Seed { request, frozen: None }),
        );
        let only = Some(row.name.as_str()).filter(|_| suite.codec.own_name.is_none());
        let contract = Contract { only, ..seeds::contract(suite, &self.words, seeds) };
        let candidate = Some(&self.candidate).filter(|_| row.is_ported);
        let as_written = candidate
            .map(|_| Pair { oracle: &self.as_written.oracle, candidate: &self.as_written.candidate });
        let sides = Sides {
            oracle: &self.oracle,
            probed: &self.probed.copies,
            candidate,
            as_written,
            generator: None,
        };
        let (seed, timeout, cancel) =
            (self.seed.wrapping_add(row.turns), suite.deadlines().request, context.cancel.clone());
        let plan = Plan { seed, runs, time, jobs: context.jobs, goal: Goal::All, timeout, cancel };
        search(&contract, sides, &plan, &Hooks { on_progress: &|it| context.announce(it), ..hooks })
    }

    /// Adds the differences as cases, and for each name some inputs that between them reach all that was reached.
    pub fn save(&self) -> Result<Addition> {
        let mut cases = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let case = |request: &Request, note: &str| NewCase::found(&row.name, request, note.to_owned());
            let answered = row.findings.iter().filter(|it| it.answers.oracle.outcome.is_answer());
            cases.extend(answered.map(|it| case(&it.request, "A difference that `tribunal compare` found.")));
            let explore =
                || self.run(index, Some(Duration::from_secs(1)), Some(UNPORTED_RUNS), Hooks::NONE).queue;
            let queue = if row.is_ported && !row.runs_oracle { row.queue.clone() } else { explore() };
            let marks = self.probed.marks(&queue)?;
            let inputs =
                Vec::from_iter(queue.iter().zip(&marks).map(|(it, marks)| (it.input.len(), &marks[..])));
            let mut covered = Default::default();
            let mut picked = cover(&inputs, &mut covered, |it| matches!(it, Mark::Branch(_)));
            picked.extend(cover(&inputs, &mut covered, |it| !matches!(it, Mark::Sequence(..))));
            let picked =
                picked.into_iter().map(|(index, _)| index).take(SAVED.1).chain(0..queue.len().min(SAVED.0));
            cases.extend(picked.map(|index| case(&queue[index], "Made up by `tribunal compare`.")));
        }
        save_found(self.suite, cases, "compare", OnObjection::LeaveOut, None)
    }
}
