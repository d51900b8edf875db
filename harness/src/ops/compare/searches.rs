//! Keeps a search for each name of a comparison, and gives one of them a turn at a time.

use std::time::Duration;

use tribunal_bridge::Request;

use super::row::Row;
use crate::codec::Codec;
use crate::fuzz::{Contract, Finding, Hooks, Mark, Search, Seed, cover, mark_repeats};
use crate::ops::branches;
use crate::ops::curate::NewCase;
use crate::ops::reach::Probed;
use crate::ops::search::Setup;
use crate::report::BranchCoverage;
use crate::suite::Suite;
use crate::util::{Progress, Result, Stop, escape};

/// How many inputs are made up for a name that is not ported, so that a saved suite has cases for it.
const UNPORTED_RUNS: u64 = 2000;
/// How many inputs that reach something of their own are saved for each name, at least and at most.
const SAVED: (usize, usize) = (8, 100);

pub struct Searches<'a> {
    suite: &'a Suite,
    setup: &'a Setup<'a>,
    probed: Probed<'a>,
    pub rows: Vec<Row>,
    /// For each row, the calls that use its name.
    seeds: Vec<Vec<Seed<'a>>>,
    /// For each row that has had a turn, its search.
    searches: Vec<Option<Search<'a>>>,
    random_seed: u64,
    stops_at_first: bool,
}

impl<'a> Searches<'a> {
    pub fn new(
        suite: &'a Suite,
        setup: &'a Setup<'a>,
        seeds: Vec<Seed<'a>>,
        rows: Vec<Row>,
        (random_seed, stops_at_first): (u64, bool),
    ) -> Result<Self> {
        let probed = Probed::start(suite, &setup.probed)?.expect("the oracle is Python");
        let mut by_row = vec![Vec::new(); rows.len()];
        for seed in seeds {
            let used = rows_in(&suite.codec, &rows, seed.request);
            // It would fail for the name that is not ported, whatever else it shows.
            let lacking = used.iter().find(|index| !rows[**index].is_ported);
            for index in lacking.map_or(&used[..], std::slice::from_ref) {
                by_row[*index].push(seed);
            }
        }
        let searches = rows.iter().map(|_| None).collect();
        Ok(Self { suite, setup, probed, rows, seeds: by_row, searches, random_seed, stops_at_first })
    }

    /// Whether no name is to have another turn.
    pub fn is_over(&self) -> bool {
        let has_met_goal = self.stops_at_first && self.rows.iter().any(|row| !row.findings.is_empty());
        has_met_goal || self.suite.context.cancel.is_requested()
    }

    /// One turn.
    pub fn search(&mut self, index: usize, stop: &Stop) -> Result<()> {
        let (suite, (candidate, as_written)) =
            (self.suite, self.setup.compared.as_ref().expect("it compares"));
        suite.context.announce(Progress::Comparing(&escape::prose(&self.rows[index].name)));
        if self.searches[index].is_none() {
            let contract = self.contract(index);
            self.searches[index] =
                Some(self.setup.search(contract, self.random_seed, self.stops_at_first, stop));
        }
        let search = self.searches[index].as_mut().expect("it has just been made");
        let row = &mut self.rows[index];
        let runs = row.runs.map(|runs| runs.saturating_sub(search.tally.inputs()));
        let on_progress = |progress: Progress<'_>| suite.context.announce(progress);
        let ending = search.run(runs, stop, &Hooks { on_progress: &on_progress, ..Hooks::NONE });
        match stop.take_error() {
            Some(error) if error.is_self_comparison() => {
                row.update(search, ending);
                row.distrust();
            }
            Some(error) => return Err(error),
            None => row.update(search, ending),
        }
        // A candidate that has often died is given up on, and one that has run the oracle is not trusted again.
        if row.runs_oracle || row.has_crashed() {
            candidate.reset();
            as_written.candidate.reset();
        }
        Ok(())
    }

    /// Hands each finding to the name that it calls, where shrinking has left only another that the input used.
    pub fn reassign_findings(&mut self) {
        for index in 0..self.rows.len() {
            for finding in std::mem::take(&mut self.rows[index].findings) {
                let used = rows_in(&self.suite.codec, &self.rows, &finding.request);
                let owner = used.first().copied().filter(|_| !used.contains(&index)).unwrap_or(index);
                let is_like = |other: &Finding| other.gap == finding.gap && other.is_like(&finding);
                if !self.rows[owner].findings.iter().any(is_like) {
                    self.rows[owner].findings.push(finding);
                }
            }
        }
        mark_repeats(self.rows.iter_mut().map(|row| (row.name.as_str(), &mut row.findings)));
    }

    /// What all the names have reached between them.
    pub fn coverage(&self) -> Option<BranchCoverage> {
        let is_reached = |probe| self.searches.iter().flatten().any(|search| search.reached().has(probe));
        branches::describe(&self.probed.survey, is_reached)
    }

    /// What the search of one name is told.
    fn contract(&self, index: usize) -> Contract<'a> {
        let only = self.suite.codec.own_name.is_none().then(|| self.rows[index].name.clone());
        Contract { only, ..self.setup.contract(self.seeds[index].clone()) }
    }

    /// The inputs that stand for all that a name's search has reached.
    fn queue(&self, index: usize) -> Vec<Request> {
        if self.rows[index].is_ported && !self.rows[index].runs_oracle {
            return self.searches[index].iter().flat_map(Search::queue).cloned().collect();
        }
        let stop = &Stop::new(&self.suite.context.cancel, Some(Duration::from_secs(1)));
        let mut search = self.setup.explore(self.contract(index), self.random_seed, stop);
        search.run(Some(UNPORTED_RUNS), stop, &Hooks::NONE);
        search.queue().cloned().collect()
    }

    /// The cases to save: the differences, and for each name some inputs that between them reach all that was reached.
    pub fn cases(&self) -> Result<Vec<NewCase>> {
        let mut cases = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let case = |request: &Request, note: &str| NewCase::found(&row.name, request, note.to_owned());
            let answered = row.findings.iter().filter(|it| it.answers.oracle.outcome.is_answer());
            cases.extend(answered.map(|it| case(&it.request, "A difference that `tribunal compare` found.")));
            let queue = self.queue(index);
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
        // An input may have been picked for several reasons.
        let mut requests = std::collections::HashSet::new();
        cases.retain(|case| requests.insert(case.request.clone()));
        Ok(cases)
    }
}

/// The rows whose names a request uses.
fn rows_in(codec: &Codec, rows: &[Row], request: &Request) -> Vec<usize> {
    let Ok(calls) = codec.read_calls(&request.input) else { return Vec::new() };
    calls.names().into_iter().filter_map(|name| rows.iter().position(|row| row.name == name)).collect()
}
