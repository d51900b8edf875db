//! Fuzzes one name of a comparison at a time, each turn going on from where the last one stopped.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use tribunal_bridge::Request;

use crate::fuzz::{
    Contract, Finding, Goal, Hooks, Mark, Plan, SearchResult, Seed, Sides, Words, cover, search,
};
use crate::judge::Who;
use crate::ops::curate::{NewCase, OnObjection, save_found};
use crate::ops::reach::Probed;
use crate::ops::seeds;
use crate::report::{Addition, Detail, Difference, Ending, Extent, NameReport, NameStatus, Tally};
use crate::suite::{Case, Suite};
use crate::target::{Candidate, Target};
use crate::util::{Error, Progress, Result, escape};

/// How many inputs are made up for a name that is not ported, so that a saved suite has cases for it.
const UNPORTED_RUNS: u64 = 2000;
/// How many inputs that reach something of their own are saved for each name, at least and at most.
const SAVED: (usize, usize) = (8, 100);

/// A difference that takes a longer call than this is shown after all the others.
const LONG_CALL: usize = 160;

/// What is known of one function or class.
pub struct Row {
    name: String,
    is_ported: bool,
    runs_oracle: bool,
    turns: u64,
    /// The sum over its turns, with the most branches that any reached.
    pub tally: Tally,
    pub findings: Vec<Finding>,
    /// What its next turn starts from, besides the cases.
    queue: Vec<Request>,
    /// Whether its last turn reached new code.
    pub is_growing: bool,
    /// Whether another turn would be of no use.
    pub is_over: bool,
}

impl Row {
    pub fn new(name: String, is_ported: bool) -> Self {
        let (tally, findings, queue) = Default::default();
        Self {
            name,
            is_ported,
            runs_oracle: false,
            turns: 0,
            tally,
            findings,
            queue,
            is_growing: true,
            is_over: !is_ported,
        }
    }

    pub fn has_crashed(&self) -> bool {
        self.findings.iter().any(is_crash)
    }

    fn status(&self) -> NameStatus {
        match () {
            _ if !self.is_ported => NameStatus::NotPorted,
            _ if self.runs_oracle => NameStatus::RunsTheOracle,
            _ if self.has_crashed() => NameStatus::Crashes,
            _ if !self.findings.is_empty() => NameStatus::Differs,
            _ if self.turns == 0 => NameStatus::NotTried,
            _ if self.tally.same == 0 || self.tally.returned == 0 => NameStatus::NoValidCall,
            _ => NameStatus::Same,
        }
    }

    pub fn describe(&self, suite: &Suite) -> NameReport {
        let difference = |it: &Finding| Difference {
            call: escape::python(&it.request.input),
            detail: Detail::new(suite, &it.request, &it.sides(Who::Candidate), Extent::Excerpt),
            accepted_by: suite
                .judge
                .loosening_that_accepts(&it.answers.oracle.outcome, &it.answers.candidate.outcome)
                .map(|it| it.flags())
                .unwrap_or_default(),
            is_repeatable: it.is_repeatable,
        };
        let mut findings = Vec::from_iter(&self.findings);
        findings.sort_by_key(|it| (!is_crash(it), it.rank(), it.request.input.len()));
        let (mut differences, mut seen) =
            (Vec::from_iter(findings.into_iter().map(difference)), HashMap::new());
        differences.sort_by_cached_key(|it| {
            let turn = seen.entry(it.detail.symptom.clone()).and_modify(|count| *count += 1).or_insert(0);
            *turn + usize::from(it.call.len() > LONG_CALL) * self.findings.len()
        });
        NameReport {
            name: escape::prose(&self.name),
            status: self.status(),
            compared: self.tally.compared(),
            branches: self.tally.branches.filter(|_| self.is_ported),
            differences,
        }
    }

    fn take_in(&mut self, result: &SearchResult) {
        let (old, new) = (&mut self.tally, &result.tally);
        let reached = |tally: &Tally| tally.branches.map_or(0, |it| it.reached);
        // Where the oracle has few branches or none to go by, a queue that grows says as much.
        self.is_growing =
            reached(new) > reached(old) || result.queue.len() > self.queue.len() + self.queue.len() / 8;
        old.branches = if reached(new) >= reached(old) { new.branches } else { old.branches };
        (old.same, old.different, old.loosened) =
            (old.same + new.same, old.different + new.different, old.loosened + new.loosened);
        (old.returned, self.turns) = (old.returned + new.returned, self.turns + 1);
        self.is_over |= matches!(result.ending, Ending::Hang | Ending::Plenty | Ending::Exhausted);
        if result.queue.len() > self.queue.len() / 2 {
            self.queue.clone_from(&result.queue);
        }
    }
}

fn is_crash(finding: &Finding) -> bool {
    finding.answers.candidate.outcome.fault_kind().is_some()
        && finding.answers.oracle.outcome.fault_kind().is_none()
}

pub struct Searches<'a> {
    suite: &'a Suite,
    pub rows: Vec<Row>,
    /// The cases that use each row's name.
    cases: Vec<Vec<&'a Case>>,
    oracle: Target,
    probed: Probed,
    candidate: Target,
    words: Words,
    seed: u64,
}

impl<'a> Searches<'a> {
    pub fn new(suite: &'a Suite, cases: &'a [Case], rows: Vec<Row>, seed: u64) -> Result<Self> {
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
        let probed =
            Probed::start(suite, cases.iter().map(|case| &case.request))?.expect("the oracle is Python");
        let (oracle, candidate) = (Target::oracle(suite)?, Target::candidate(suite, &Candidate::default())?);
        Ok(Self {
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
        let mut result = self.run(index, Some(time), None);
        let row = &mut self.rows[index];
        match started.err().or(result.failure.take()) {
            Some(Error::Implementation { cause: tribunal_bridge::Error::RanOracle, .. }) => {
                (row.runs_oracle, row.is_over, row.tally) = (true, true, Tally::default());
                row.findings.clear();
                result.findings.clear();
            }
            Some(error) => return Err(error),
            None => row.take_in(&result),
        }
        // A candidate that has often died is given up on, and one that has run the oracle is not trusted again.
        if row.runs_oracle || result.findings.iter().any(is_crash) {
            self.candidate = Target::candidate(self.suite, &Candidate::default())?;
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

    fn run(&self, index: usize, time: Option<Duration>, runs: Option<u64>) -> SearchResult {
        let (suite, row, context) = (self.suite, &self.rows[index], &self.suite.context);
        let mut seeds = seeds::of_cases(self.cases[index].iter().copied());
        let known = HashSet::<&Request>::from_iter(seeds.iter().map(|seed| seed.request));
        seeds.extend(
            row.queue.iter().filter(|it| !known.contains(it)).map(|request| Seed { request, frozen: None }),
        );
        let only = Some(row.name.as_str()).filter(|_| suite.codec.own_name.is_none());
        let contract = Contract { only, ..seeds::contract(suite, &self.words, seeds) };
        let candidate = Some(&self.candidate).filter(|_| row.is_ported);
        let sides = Sides { oracle: &self.oracle, probed: &self.probed.copies, candidate, generator: None };
        let (seed, timeout, cancel) =
            (self.seed.wrapping_add(row.turns), suite.deadlines().request, context.cancel.clone());
        let plan = Plan { seed, runs, time, jobs: context.jobs, goal: Goal::All, timeout, cancel };
        search(&contract, sides, &plan, &Hooks { on_progress: &|it| context.announce(it), ..Hooks::NONE })
    }

    /// Adds the differences as cases, and for each name some inputs that between them reach all that was reached.
    pub fn save(&self) -> Result<Addition> {
        let mut cases = Vec::new();
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| !row.runs_oracle) {
            let case = |request: &Request, note: &str| NewCase::found(&row.name, request, note.to_owned());
            let answered = row.findings.iter().filter(|it| it.answers.oracle.outcome.is_answer());
            cases.extend(answered.map(|it| case(&it.request, "A difference that `tribunal compare` found.")));
            let explore = || self.run(index, Some(Duration::from_secs(1)), Some(UNPORTED_RUNS)).queue;
            let queue = if row.is_ported { row.queue.clone() } else { explore() };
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
        if cases.is_empty() {
            Ok(Addition::default())
        } else {
            save_found(self.suite, cases, "compare", OnObjection::LeaveOut)
        }
    }
}
