//! Looks for an input that tells each surviving mutant from the oracle, in stages from the cheapest on.

use std::collections::{BTreeMap, HashSet};

use tribunal_bridge::Request;

use super::experiment::Catch;
use super::stop::Stop;
use super::witnesses::{Survivor, Witness, WitnessSearch, Witnesses};
use super::{groups, nearby, shares};

/// On how many of the notable inputs a mutant is tried by itself.
const TRIED_ALONE: usize = 96;
/// How many inputs that caught a survivor's neighbours are searched from.
const NEAR: usize = 6;

impl WitnessSearch<'_> {
    /// `caught` are the published cases that caught other mutants, by the index of each mutant. Also says whether
    /// there was time to try each.
    pub fn run(
        &self,
        survivors: &[Survivor],
        caught: &BTreeMap<usize, Request>,
        stop: &Stop,
    ) -> (Witnesses, bool) {
        let (mut found, has_tried_each) = self.try_alone(survivors, &stop.after_share(shares::ALONE));
        let left = |found: &Witnesses| {
            Vec::from_iter(
                survivors.iter().copied().filter(|it| !it.has_crashed && !found.contains_key(&it.mutant)),
            )
        };
        let with_near_inputs = |found: &Witnesses| {
            let mut caught: BTreeMap<_, _> =
                caught.iter().map(|(index, request)| (*index, request)).collect();
            caught.extend(found.iter().map(|(index, witness)| (*index, &witness.request)));
            Vec::from_iter(left(found).into_iter().map(|it| (it, self.near_inputs(it.mutant, &caught))))
        };
        found.extend(nearby::sweep_all(self, &with_near_inputs(&found), &stop.after_share(shares::SWEEPING)));
        found.extend(groups::find_witnesses(self, &left(&found), &stop.after_share(shares::GROUPS)));
        found.extend(nearby::search_all(self, &with_near_inputs(&found), stop));
        (found, has_tried_each)
    }

    fn try_alone(&self, survivors: &[Survivor], stop: &Stop) -> (Witnesses, bool) {
        let runs: BTreeMap<_, _> = survivors.iter().map(|it| (it.mutant, it.runs.min(TRIED_ALONE))).collect();
        let choose = |mutant| {
            self.notable.order(self.experiment.mutant(mutant)).into_iter().take(runs[&mutant]).collect()
        };
        let mutants = Vec::from_iter(survivors.iter().map(|it| it.mutant));
        let trials =
            self.experiment.try_each(&mutants, &self.notable.allowance, (stop, "survivors fuzzed"), choose);
        let witness = |(survivor, trial): (&Survivor, Option<Option<Catch<'_>>>)| {
            let catch = trial.flatten().filter(|it| !survivor.has_crashed || it.given.is_answer())?;
            Some((survivor.mutant, Witness::new(catch, 0)))
        };
        let has_tried_each =
            survivors.iter().zip(&trials).all(|(it, trial)| it.has_crashed || trial.is_some());
        (survivors.iter().zip(trials).filter_map(witness).collect(), has_tried_each)
    }

    /// The inputs that caught its nearest neighbours in the source. There are none if no input is known to run it.
    fn near_inputs(&self, index: usize, caught: &BTreeMap<usize, &Request>) -> Vec<Request> {
        let mutant = self.experiment.mutant(index);
        if self.notable.meeting(mutant).next().is_none() {
            return Vec::new();
        }
        let neighbours =
            caught.range(..index).rev().take(4 * NEAR).chain(caught.range(index..).take(4 * NEAR));
        let mut neighbours =
            Vec::from_iter(neighbours.filter(|(it, _)| self.experiment.mutant(**it).file == mutant.file));
        neighbours
            .sort_by_key(|(it, _)| (self.experiment.mutant(**it).line != mutant.line, it.abs_diff(index)));
        let mut seen = HashSet::new();
        neighbours
            .into_iter()
            .map(|(_, request)| *request)
            .filter(|it| seen.insert(*it))
            .take(NEAR)
            .cloned()
            .collect()
    }
}
