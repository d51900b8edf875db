//! What is known of each mutant so far, and whether it counts in the score.

use std::collections::HashSet;

use tribunal_bridge::mutation::Role;

use super::experiment::{Experiment, fate_of};
use super::schedule::Schedule;
use super::witnesses::Witness;
use crate::judge::Who;
use crate::report::{Attributed, Detail, Extent, Fate, MutantReport};
use crate::suite::CaseId;
use crate::suite::equivalents::Listing;
use crate::util::escape;

pub struct Entry<'a> {
    pub listing: Option<&'a Listing>,
    pub is_scored: bool,
    /// `None` until it has been tried.
    pub fate: Option<Fate>,
    pub caught_by: Option<CaseId>,
    /// An input that shows it and is no case.
    pub witness: Option<Witness>,
}

/// An entry for each mutant, by its index.
pub struct MutantTable<'a> {
    experiment: &'a Experiment<'a>,
    pub entries: Vec<Entry<'a>>,
    pub was_fuzzed: bool,
    is_timed: bool,
}

impl<'a> MutantTable<'a> {
    pub fn new(experiment: &'a Experiment<'a>, cases: &Schedule<'_>, is_timed: bool) -> Self {
        let entry =
            |&listing| Entry { listing, is_scored: false, fate: None, caught_by: None, witness: None };
        let entries = experiment.listings.iter().map(entry).collect();
        let mut this = Self { experiment, entries, was_fuzzed: false, is_timed };
        this.score_what_is_run(cases);
        this
    }

    /// A listed mutant is always scored, so that the list is checked whole.
    pub fn score_what_is_run(&mut self, cases: &Schedule<'_>) {
        let requests = cases.all().into_iter().map(|sample| sample.request);
        let in_scope =
            HashSet::<_>::from_iter(requests.filter(|request| self.experiment.narrowing.has(request)));
        for index in self.indices(|_| true) {
            let (mutant, entry) = (self.experiment.mutant(index), &mut self.entries[index]);
            let is_run =
                || mutant.guard.is_some() && cases.meeting(mutant).any(|it| in_scope.contains(it.request));
            entry.is_scored |= entry.listing.is_some()
                || mutant.role == Role::Scored
                || (mutant.role == Role::ScoredIfRun && is_run());
        }
    }

    /// Whether a file's mutants are left out. A wrong version of a library that changes files could do real harm.
    pub fn spares(&self, file: usize) -> bool {
        !self.experiment.suite.is_confined() && self.experiment.survey().files[file].is_wrapped
    }

    /// The mutants that pass `test`, the scored ones first. Where time may run out they are shuffled, so that
    /// any first part is a fair sample.
    pub fn indices(&self, test: impl Fn(&Entry<'_>) -> bool) -> Vec<usize> {
        let is_taken = |index: &usize| {
            let (entry, mutant) = (&self.entries[*index], self.experiment.mutant(*index));
            test(entry)
                && !self.spares(mutant.file)
                && (mutant.role != Role::LeftAlone || entry.listing.is_some())
        };
        let mut indices = Vec::from_iter((0..self.entries.len()).filter(is_taken));
        if self.is_timed {
            fastrand::Rng::with_seed(0).shuffle(&mut indices);
        }
        indices.sort_by_key(|index| !self.entries[*index].is_scored);
        indices
    }

    /// Notes a case that catches a mutant, unless it had a better one.
    pub fn note_catch(&mut self, index: usize, given: &tribunal_bridge::Outcome, case: &CaseId) {
        let entry = &mut self.entries[index];
        if given.is_answer() || entry.fate != Some(Fate::Killed) {
            (entry.fate, entry.caught_by, entry.witness) =
                (Some(fate_of(Some(given))), Some(case.clone()), None);
        }
    }

    /// The scored mutants that were tried, in the order of the source.
    pub fn describe(&self) -> Vec<MutantReport> {
        (0..self.entries.len()).filter_map(|index| self.describe_one(index)).collect()
    }

    fn describe_one(&self, index: usize) -> Option<MutantReport> {
        let (mutant, key, entry) =
            (self.experiment.mutant(index), &self.experiment.keys[index], &self.entries[index]);
        let fate = entry.fate.filter(|_| entry.is_scored)?;
        let [before, after] = mutant.text.each_ref().map(|lines| lines.iter().map(escape::prose).collect());
        let listed_as = |Listing { reason, location, .. }: &Listing| {
            escape::prose(format!("{} ({location})", reason.split_whitespace().collect::<Vec<_>>().join(" ")))
        };
        let detail = |it: &Witness| {
            let sides =
                [Attributed::outcome(Who::Oracle, &it.answer), Attributed::outcome(Who::Mutant, &it.given)];
            Detail::new(self.experiment.suite, &it.request, &sides, Extent::Excerpt)
        };
        Some(MutantReport {
            file: escape::prose(&key.file),
            line: mutant.line,
            scope: escape::prose(&key.within),
            kind: escape::prose(&mutant.kind),
            before,
            after,
            fate,
            caught_by: entry.caught_by.clone(),
            listed_as: entry.listing.map(listed_as),
            was_fuzzed: self.was_fuzzed,
            witness: entry.witness.as_ref().filter(|_| fate == Fate::Survived).map(detail),
            entry: key.entry(),
        })
    }
}
