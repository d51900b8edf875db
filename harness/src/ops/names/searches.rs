//! Keeps a search for each name of the oracle, and gives one of them a turn at a time.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use tribunal_bridge::Request;
use tribunal_bridge::value::Calls;

use super::listing::{Export, bare_name};
use super::row::Row;
use super::turns;
use crate::codec::Codec;
use crate::fuzz::{
    ComparedPairs, Contract, Excuses, Finding, Hooks, Mark, Reading, Search, Seed, Stock, cost, cover,
    mark_repeats,
};
use crate::ops::branches;
use crate::ops::curate::NewCase;
use crate::ops::kept_queue::Handover;
use crate::ops::reach::Probed;
use crate::ops::search::Setup;
use crate::report::{BranchCoverage, Extent, NameReport, Omissions, PortCoverage};
use crate::suite::Suite;
use crate::util::{Progress, Result, Stop, escape};

/// How many inputs are made up for a name that is not ported, so that a saved suite has cases for it.
const UNPORTED_RUNS: u64 = 2000;
/// How many inputs that reach something of their own are saved for each name, at least and at most.
const SAVED: (usize, usize) = (8, 100);

/// How long the searches get for the differences that measuring has met.
const SECOND_LOOK: Duration = Duration::from_secs(2);

/// How every name is searched.
#[derive(Default)]
pub struct Settings<'a> {
    pub seed: u64,
    /// How many inputs the names share, if they are limited.
    pub runs: Option<u64>,
    pub stops_at_first: bool,
    /// How many findings that are alike are kept.
    pub extent: Extent,
    /// The requests of the cases that the candidate is known to fail.
    pub listed: Vec<&'a Request>,
    pub excuses: Option<&'a dyn Excuses>,
    /// Whether a name that no seed uses is called.
    pub calls_unused_names: bool,
    /// Whether the other names go on when the candidate runs the oracle's code for one. If not, that is an error.
    pub outlasts_self_comparison: bool,
}

pub struct Searches<'a> {
    suite: &'a Suite,
    setup: &'a Setup<'a>,
    /// `None` if the oracle is not Python.
    probed: Option<Probed<'a>>,
    pub rows: Vec<Row>,
    pub omissions: Omissions,
    exports: &'a [Export],
    /// For each row, the calls that use its name.
    seeds: Vec<Vec<Seed<'a>>>,
    /// For each row that has had a turn, its search.
    searches: Vec<Option<Search<'a>>>,
    compared_pairs: ComparedPairs,
    stock: Stock,
    settings: Settings<'a>,
}

impl<'a> Searches<'a> {
    pub fn new(
        suite: &'a Suite,
        setup: &'a Setup<'a>,
        seeds: Vec<Seed<'a>>,
        (mut rows, exports): (Vec<Row>, &'a [Export]),
        settings: Settings<'a>,
    ) -> Result<Self> {
        let probed = Probed::start(suite, &setup.probed)?;
        let is_export = |row: &Row| exports.iter().any(|export| export.name == row.name);
        let mut by_row = vec![Vec::new(); rows.len()];
        for seed in seeds {
            let mut used =
                if suite.codec.is_module() { rows_in(&suite.codec, &rows, seed.request) } else { vec![0] };
            if used.iter().any(|index| !is_export(&rows[*index])) {
                used.retain(|index| !is_export(&rows[*index]));
            }
            // It would fail for the name that is not ported, whatever else it shows.
            let lacking = used.iter().find(|index| !rows[**index].is_ported);
            for index in lacking.map_or(&used[..], std::slice::from_ref) {
                by_row[*index].push(seed);
            }
        }
        let is_bare = |seed: &Seed<'_>| {
            suite.codec.calls_in(&seed.request.input).is_some_and(|calls| bare_name(&calls).is_some())
        };
        for (row, seeds) in rows.iter_mut().zip(&by_row) {
            row.is_only_read = is_export(row) && seeds.iter().all(is_bare);
            row.lacks_case =
                !row.is_only_read && !row.is_generated && seeds.is_empty() && !settings.calls_unused_names;
            row.is_over |= row.is_only_read || row.lacks_case;
        }
        let shown = |names: &[String]| names.iter().map(escape::prose).collect();
        let (skipped, only) = (shown(&suite.scope.skip), shown(&suite.scope.only));
        let omissions = Omissions { skipped, only, ..Omissions::default() };
        let searches = rows.iter().map(|_| None).collect();
        Ok(Self {
            suite,
            setup,
            probed,
            rows,
            omissions,
            exports,
            seeds: by_row,
            searches,
            compared_pairs: ComparedPairs::default(),
            stock: Stock::default(),
            settings,
        })
    }

    /// Compares every name, and then measures it. After an error, what was found before it still holds.
    pub fn run(&mut self, stop: &Stop) -> Result<()> {
        let measuring = cost::time_to_measure(stop.time_left(), self.settings.runs);
        let measuring = measuring.filter(|_| self.setup.can_measure());
        let start = Instant::now();
        let mut result = self.compare(&stop.earlier_by(measuring.unwrap_or_default()));
        let was_cut_short = self.is_over() || result.is_err();
        if let Some(kept) = measuring.filter(|_| !was_cut_short) {
            // A search that has ended early is not followed by a long wait for this.
            result = self.measure(&stop.without_deadline().within(kept.min(start.elapsed() / 4)));
        }
        self.rows.iter_mut().for_each(|row| row.was_cut_short = was_cut_short);
        self.sort_out_findings();
        result.and(stop.take_error().map_or(Ok(()), Err))
    }

    /// Measures what the port costs. That makes up some inputs of its own, and those on which the two sides differ
    /// get one more turn of their search.
    fn measure(&mut self, stop: &Stop) -> Result<()> {
        self.suite.context.announce(Progress::Waiting("measuring what the port costs"));
        let worthy = (0..self.rows.len()).filter(|index| self.rows[*index].is_worth_measuring());
        let (indices, subjects): (Vec<_>, Vec<_>) =
            worthy.filter_map(|index| Some((index, self.searches[index].as_ref()?.subject()?))).unzip();
        let costs = cost::measure(&subjects, stop);
        let differing = Vec::from_iter(subjects.into_iter().map(|subject| subject.differing.take()));
        // Measuring has left the processes with whatever they leak.
        self.setup.reset();
        let stop = stop.without_deadline().within(SECOND_LOOK);
        for ((index, cost), requests) in indices.into_iter().zip(costs).zip(differing) {
            self.rows[index].cost = Some(cost);
            if !requests.is_empty() && !self.is_over() {
                let runs = requests.len() as u64;
                self.searches[index].as_mut().expect("it had a subject").try_next(requests);
                self.run_search(index, Some(runs), &stop)?;
            }
        }
        Ok(())
    }

    fn compare(&mut self, stop: &Stop) -> Result<()> {
        self.read_exports(stop)?;
        if let Some(runs) = self.settings.runs {
            turns::share_runs(&mut self.rows, runs);
        }
        if self.suite.codec.is_module() { turns::take_turns(self, stop) } else { self.search(0, 1.0, stop) }
    }

    /// Leaves each finding with one name.
    fn sort_out_findings(&mut self) {
        if self.suite.codec.is_module() {
            self.reassign_findings();
        }
        mark_repeats(self.rows.iter_mut().map(|row| (row.name.as_str(), &mut row.findings)));
        // Every other finding of a name that the port lacks says only that again.
        for row in self.rows.iter_mut().filter(|row| row.is_found_lacking()) {
            row.findings.retain(|finding| finding.gap.is_some());
        }
    }

    /// Reads the exceptions and constants, before any call can have changed them.
    fn read_exports(&mut self, stop: &Stop) -> Result<()> {
        if self.exports.is_empty() {
            return Ok(());
        }
        let seed = |export: &'a Export| {
            let case = self.seeds.iter().flatten().find(|seed| *seed.request == export.request);
            case.copied().unwrap_or(Seed::new(&export.request))
        };
        let (seeds, stop) = (Vec::from_iter(self.exports.iter().map(seed)), &stop.without_deadline());
        let mut search = self.setup.search(self.setup.contract(Vec::new()), self.settings.seed, false, stop);
        let readings = search.read(&seeds, &Hooks { excuses: self.settings.excuses, ..Hooks::NONE });
        for (export, reading) in self.exports.iter().zip(readings) {
            let index = self.rows.iter().position(|row| row.name == export.name).expect("it has a row");
            let omitted = match reading {
                Reading::Lacking(_) if !export.is_required => &mut self.omissions.lacking,
                Reading::Unsteady => &mut self.omissions.unsteady,
                _ => {
                    self.rows[index].take_reading(reading);
                    continue;
                }
            };
            omitted.push(escape::prose(&export.name));
            self.rows.remove(index);
            self.seeds.remove(index);
            self.searches.remove(index);
        }
        stop.take_error().map_or(Ok(()), Err)
    }

    /// The table. It is empty unless the inputs are calls.
    pub fn describe(&self) -> Vec<NameReport> {
        let named = self.rows.iter().filter(|_| self.suite.codec.io.takes_calls());
        named.map(|row| row.describe(self.suite)).collect()
    }

    /// What the searches leave for the next run.
    pub fn handover(&self) -> Handover {
        let mut handover = Handover::default();
        for ((row, search), seeds) in self.rows.iter().zip(&self.searches).zip(&self.seeds) {
            let waiting = if row.is_over { &[] } else { &seeds[..] };
            let untried = search.as_ref().map_or(waiting, Search::untried).iter();
            handover.untried.extend(untried.filter(|seed| seed.is_made_up).map(|seed| seed.request.clone()));
            handover.retried.extend(search.iter().flat_map(|search| search.retried.iter().copied().cloned()));
            handover.inputs.extend(row.findings.iter().map(|finding| finding.request.clone()));
            handover.inputs.extend(search.iter().flat_map(Search::queue).cloned());
        }
        handover
    }

    /// How many seeds there were too few inputs for.
    pub fn untried_seeds(&self) -> usize {
        let rows = self.rows.iter().zip(&self.seeds).filter(|(row, _)| !row.is_over);
        rows.map(|(row, seeds)| {
            seeds.iter().filter(|seed| !seed.is_made_up).count().saturating_sub(row.tally.inputs() as usize)
        })
        .sum()
    }

    pub(super) fn stops_at_first(&self) -> bool {
        self.settings.stops_at_first
    }

    /// Whether no name is to have another turn.
    pub(super) fn is_over(&self) -> bool {
        let has_met_goal =
            self.settings.stops_at_first && self.rows.iter().any(|row| !row.findings.is_empty());
        has_met_goal || self.suite.context.cancel.is_requested()
    }

    /// One turn. If the name's inputs are limited, it ends once this `share` of them has been tried.
    pub(super) fn search(&mut self, index: usize, share: f64, stop: &Stop) -> Result<()> {
        let done = self.searches[index].as_ref().map_or(0, Search::runs);
        let runs =
            self.rows[index].runs.map(|runs| ((runs as f64 * share).ceil() as u64).saturating_sub(done));
        self.run_search(index, runs, stop)
    }

    fn run_search(&mut self, index: usize, runs: Option<u64>, stop: &Stop) -> Result<()> {
        let (suite, (candidate, as_written)) =
            (self.suite, self.setup.compared.as_ref().expect("it compares"));
        if suite.codec.io.takes_calls() {
            suite.context.announce(Progress::Comparing(&escape::prose(&self.rows[index].name)));
        }
        let Settings { seed, stops_at_first, extent, excuses, .. } = self.settings;
        if self.searches[index].is_none() {
            let contract = self.contract(index);
            let search = self.setup.search(contract, seed, stops_at_first, stop);
            let search = if self.rows.len() > 1 { search.trading(&self.stock) } else { search };
            self.searches[index] = Some(search.sharing(&self.compared_pairs));
        }
        let search = self.searches[index].as_mut().expect("it has just been made");
        let row = &mut self.rows[index];
        let on_progress = |progress: Progress<'_>| suite.context.announce(progress);
        let ending = search.run(runs, stop, &Hooks { on_progress: &on_progress, excuses, ..Hooks::NONE });
        row.update(search, ending, extent);
        if search.leaves_state() {
            self.setup.reset();
        }
        match stop.take_error() {
            Some(error) if error.is_self_comparison() && self.settings.outlasts_self_comparison => {
                row.distrust()
            }
            Some(error) => return Err(error),
            None => {}
        }
        // A candidate that has often died is given up on, and one that has run the oracle is not trusted again.
        if row.runs_oracle || row.has_crashed() {
            candidate.reset();
            as_written.candidate.reset();
        }
        Ok(())
    }

    /// Hands each finding to the name that it calls, where shrinking has left only another that the input used.
    fn reassign_findings(&mut self) {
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
    }

    /// What all the names have reached between them.
    pub fn coverage(&self) -> Option<BranchCoverage> {
        let is_reached = |probe| self.searches.iter().flatten().any(|search| search.reached().has(probe));
        branches::describe(&self.probed.as_ref()?.survey, is_reached)
    }

    /// The same for the port's, and why any are missing.
    pub fn port_coverage(&self) -> PortCoverage {
        let is_reached =
            |probe| self.searches.iter().flatten().any(|search| search.reached_in_port().has(probe));
        let port = self.setup.probed_port().filter(|port| port.has_own_files);
        let branches = port.and_then(|port| branches::describe(&port.survey, is_reached));
        PortCoverage { branches, problem: self.setup.why_port_lacks_probes() }
    }

    /// What the search of one name is told.
    fn contract(&self, index: usize) -> Contract<'a> {
        let (codec, seeds) = (&self.suite.codec, &self.seeds[index]);
        let contract = self.setup.contract(seeds.clone());
        if !codec.is_module() {
            return Contract { known: self.settings.listed.clone(), ..contract };
        }
        // Each listed case costs some shrinking, so a search learns only those whose names it may come to use.
        let name = &self.rows[index].name;
        let names_in = |request: &Request| {
            let calls = codec.calls_in(&request.input);
            Vec::from_iter(calls.iter().flat_map(Calls::names).map(str::to_owned))
        };
        let mut used = HashSet::from([name.clone()]);
        used.extend(seeds.iter().flat_map(|seed| names_in(seed.request)));
        used.extend(self.probed.iter().flat_map(|probed| probed.survey.interface.attributes.keys().cloned()));
        let listed = self.settings.listed.iter().copied();
        let known =
            listed.filter(|request| names_in(request).iter().any(|name| used.contains(name))).collect();
        Contract { only: Some(name.clone()), known, ..contract }
    }

    /// The inputs that stand for all that a name's search has reached.
    fn queue(&self, index: usize) -> Vec<Request> {
        if self.rows[index].is_ported && !self.rows[index].runs_oracle {
            let read = self.exports.iter().filter(|export| export.name == self.rows[index].name);
            let found = self.searches[index].iter().flat_map(Search::queue);
            return read.map(|export| &export.request).chain(found).cloned().collect();
        }
        let stop = &Stop::new(&self.suite.context.cancel, Some(Duration::from_secs(1)));
        let mut search = self.setup.explore(self.contract(index), self.settings.seed, stop);
        search.run(Some(UNPORTED_RUNS), stop, &Hooks::NONE);
        search.queue().cloned().collect()
    }

    /// The cases to save: the differences, and for each name some inputs that between them reach all that was reached.
    pub fn cases(&self) -> Result<Vec<NewCase>> {
        let (mut cases, probed) = (Vec::new(), self.probed.as_ref().expect("the oracle is Python"));
        for (index, row) in self.rows.iter().enumerate() {
            let case = |request: &Request, note: &str| NewCase::found(&row.name, request, note.to_owned());
            let answered = row.findings.iter().filter(|it| it.answers.oracle.outcome.is_answer());
            cases.extend(answered.map(|it| case(&it.request, "A difference that `tribunal compare` found.")));
            let queue = self.queue(index);
            let marks = probed.marks(&queue)?;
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
        let mut requests = HashSet::new();
        cases.retain(|case| requests.insert(case.request.clone()));
        Ok(cases)
    }
}

/// The rows whose names a request uses.
pub fn rows_in(codec: &Codec, rows: &[Row], request: &Request) -> Vec<usize> {
    let Ok(calls) = codec.read_calls(&request.input) else { return Vec::new() };
    calls.names().into_iter().filter_map(|name| rows.iter().position(|row| row.name == name)).collect()
}
