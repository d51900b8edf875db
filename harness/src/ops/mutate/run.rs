//! The stages of one run, each with its share of the time: the cases, the search, and the new cases.

use std::collections::HashMap;

use super::experiment::{Experiment, fate_of};
use super::explorer::Explorer;
use super::growth::{Choice, Chooser, share_witnesses};
use super::options::{LISTED_RUNS, MutateOptions};
use super::schedule::Schedule;
use super::table::MutantTable;
use super::witnesses::{Survivor, WitnessSearch, Witnesses};
use super::{groups, shares, shrinking};
use crate::ops::curate::{OnObjection, save_found};
use crate::ops::search::Setup;
use crate::report::{CorpusReport, Fate, Growth, Score, SearchCurve};
use crate::suite::Case;
use crate::util::{Result, Status, Stop, escape};

/// The published manifest that new cases go to.
const MANIFEST: &str = "mutants";
/// How many of the first survivors have their witnesses shrunk, to be shown.
const SHRUNK: usize = 16;
/// A witness that is longer than this is shrunk before it becomes a case. Others are short enough as they are.
const LONG: usize = 256;

pub struct Run<'a> {
    experiment: &'a Experiment<'a>,
    pub table: MutantTable<'a>,
    cases: &'a [&'a Case],
    options: &'a MutateOptions,
    pub growth: Option<Growth>,
    pub curve: Option<SearchCurve>,
    pub corpus: Option<CorpusReport>,
}

impl<'a> Run<'a> {
    pub fn new(
        experiment: &'a Experiment<'a>,
        table: MutantTable<'a>,
        cases: &'a [&'a Case],
        options: &'a MutateOptions,
    ) -> Self {
        Self { experiment, table, cases, options, growth: None, curve: None, corpus: None }
    }

    /// Runs the cases against each mutant, until one gets a wrong answer.
    pub fn try_cases(&mut self, schedule: &Schedule<'_>, stop: &Stop) {
        let (experiment, mutants) =
            (self.experiment, self.table.indices(|it| it.is_scored || self.options.save));
        let choose = |mutant| schedule.order(experiment.mutant(mutant));
        let trials = experiment.try_each(&mutants, &schedule.allowance, (stop, "mutants"), choose);
        for (index, trial) in
            mutants.into_iter().zip(trials).filter_map(|(index, trial)| Some((index, trial?)))
        {
            let (entry, case) =
                (&mut self.table.entries[index], trial.as_ref().and_then(|it| it.sample.case));
            (entry.fate, entry.caught_by) =
                (Some(fate_of(trial.as_ref().map(|it| &it.given))), case.map(|it| it.id.clone()));
        }
    }

    /// Looks for the survivors' witnesses, and adds cases if it is to. Gives how the adding went, if it came to that.
    pub fn search(&mut self, stop: &Stop) -> Option<Result<()>> {
        let (experiment, options, survivors) = (self.experiment, self.options, self.survivors());
        let has_seed = self.cases.iter().any(|case| !case.is_hidden());
        if options.runs == Some(0) || !has_seed || (survivors.is_empty() && !options.save) {
            return None;
        }
        let exploring = stop.after_share(shares::EXPLORING);
        let setup = stop.attempt(|| Setup::new(experiment.suite, None, self.cases))?;
        let explorer = stop.attempt(|| Explorer::run(experiment, &setup, self.cases, options, &exploring))?;
        self.curve.clone_from(&explorer.curve);
        self.corpus.clone_from(&explorer.corpus);
        let tracing = stop.after_share(shares::TRACING);
        let searcher = stop.attempt(|| WitnessSearch::new(experiment, &explorer, &tracing))?;
        let searching = stop.after_share(shares::WITNESSES[usize::from(!options.save)]);
        let (mut witnesses, has_tried_each) =
            searcher.try_alone(&survivors, &searching.after_share(shares::ALONE));
        let is_left =
            |survivor: &Survivor| !survivor.has_crashed && !witnesses.contains_key(&survivor.mutant);
        let left = Vec::from_iter(survivors.into_iter().filter(is_left));
        witnesses.extend(groups::find_witnesses(&searcher, &left, &searching));
        self.table.was_fuzzed = has_tried_each && explorer.has_seen_enough && !stop.is_cut_short();
        if options.save {
            share_witnesses(experiment, &mut witnesses, &stop.after_share(shares::SHARING));
        }
        let is_worth_shrinking =
            |mutant: &usize| !options.save || witnesses[mutant].request.input.len() > LONG;
        let shrunk = Vec::from_iter(witnesses.keys().copied().filter(is_worth_shrinking).take(SHRUNK));
        let shrinking = stop.after_share(shares::SHRINKING[usize::from(!options.save)]);
        shrinking::shrink_all(&searcher, &mut witnesses, &shrunk, &shrinking);
        for (mutant, witness) in &witnesses {
            self.table.entries[*mutant].witness = Some(witness.clone());
        }
        options.save.then(|| self.grow(&searcher, &explorer, &witnesses, stop))
    }

    /// The survivors, and for new cases also the mutants that have only crashed.
    fn survivors(&self) -> Vec<Survivor> {
        let runs = self.options.runs().map_or(usize::MAX, |runs| runs as usize);
        let survivor = |mutant: usize| {
            let entry = &self.table.entries[mutant];
            let runs =
                if entry.listing.is_some() { runs.div_ceil(10).min(LISTED_RUNS as usize) } else { runs };
            Survivor { mutant, runs, has_crashed: entry.fate == Some(Fate::CrashOnly) }
        };
        let is_sought = |fate| fate == Fate::Survived || (fate == Fate::CrashOnly && self.options.save);
        let mut survivors =
            Vec::from_iter(self.table.indices(|it| it.fate.is_some_and(is_sought)).into_iter().map(survivor));
        survivors.sort_by_key(|it| it.has_crashed);
        survivors
    }

    fn grow(
        &mut self,
        searcher: &WitnessSearch<'_>,
        explorer: &Explorer<'_>,
        witnesses: &Witnesses,
        stop: &Stop,
    ) -> Result<()> {
        let (experiment, probed) = (self.experiment, &explorer.probed);
        let before = stop.without_deadline().attempt(|| probed.reached_by(self.cases)).map(|it| it.marks);
        let mut reached = before.clone().unwrap_or_default();
        let choices = Chooser { searcher, probed, witnesses, keys: &experiment.keys }.choose(&reached, stop);
        if stop.failure_status() == Some(Status::Untrusted) {
            return Ok(());
        }

        // A new case may happen to catch a mutant for which no witness was found.
        let rescoring = stop.after_share(shares::RESCORING);
        let schedule = experiment.schedule(&Vec::from_iter(choices.iter().map(Choice::sample)), &rescoring);
        let score_before = Score::of(&self.table.describe());
        self.table.score_what_is_run(&schedule);
        let is_open = |fate| fate == Some(Fate::Survived);
        let open = self.table.indices(|it| it.is_scored && is_open(it.fate) && it.witness.is_none());
        let choose = |mutant| schedule.order(experiment.mutant(mutant));
        let trials =
            experiment.try_each(&open, &schedule.allowance, (&rescoring, "survivors tried again"), choose);

        let found = Vec::from_iter(choices.iter().map(|it| it.case.clone()));
        let addition = save_found(experiment.suite, found, MANIFEST, OnObjection::LeaveOut, None)?;
        let ids: HashMap<_, _> =
            addition.added.iter().filter_map(|id| Some((id.endings().last()?, id))).collect();
        let mut added = HashMap::new();
        for choice in &choices {
            if let Some(id) = ids.get(escape::name(&choice.case.name).as_str()) {
                added.insert(&choice.case.request, *id);
                reached.extend(&choice.marks);
            }
        }
        let trials = open.into_iter().zip(&trials);
        let catches = trials.filter_map(|(index, trial)| Some((index, trial.as_ref()?.as_ref()?)));
        let catches = catches.map(|(index, it)| (index, it.sample.request, &it.given));
        for (index, request, given) in
            catches.chain(witnesses.iter().map(|(index, it)| (*index, &it.request, &it.given)))
        {
            added.get(request).inspect(|id| self.table.note_catch(index, given, id));
        }
        let branches = before.map(|before| [&before, &reached].map(|it| probed.branches(it)));
        self.growth = Some(Growth {
            score_before,
            branches_before: branches.map(|it| it[0]),
            branches: branches.map(|it| it[1]),
            addition,
        });
        Ok(())
    }
}
