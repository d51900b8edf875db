//! Chooses the new cases: enough to catch each mutant that has a witness and to take each branch, and a few more.

use std::cmp::Reverse;
use std::collections::HashMap;

use foldhash::HashSet;
use tribunal_bridge::mutation::Role;
use tribunal_bridge::{Outcome, Request};

use super::experiment::Experiment;
use super::schedule::Sample;
use super::witnesses::{Witness, WitnessSearch, Witnesses};
use crate::fuzz::{Mark, cover};
use crate::ops::NewCase;
use crate::ops::reach::Probed;
use crate::suite::equivalents::Key;
use crate::util::Stop;

/// No more cases than this are added at once, unless the scored mutants and the branches need more.
const ENOUGH: usize = 250;
/// A witness that came after this many other inputs is one of few, and so is likely to be needed.
const RARE: usize = 8;

/// A case to add.
pub struct Choice {
    pub case: NewCase,
    pub answer: Outcome,
    pub marks: Vec<Mark>,
}

impl Choice {
    pub fn sample(&self) -> Sample<'_> {
        Sample { request: &self.case.request, answer: &self.answer, case: None }
    }
}

/// Gives each mutant the first input that catches it of all the witnesses, with the rarest first. Most mutants are
/// caught by many inputs, so most witnesses then turn out to be needless.
pub fn share_witnesses(experiment: &Experiment<'_>, witnesses: &mut Witnesses, stop: &Stop) {
    let mut ranks = HashMap::<&Request, (usize, usize, &Witness)>::new();
    for witness in witnesses.values() {
        let (tries, count, _) = ranks.entry(&witness.request).or_insert((0, 0, witness));
        (*tries, *count) = (witness.tries.max(*tries), *count + 1);
    }
    let rank = |request: &Request| {
        let (tries, count, _) = ranks[request];
        let (input, options) = (request.input.clone(), request.options.json().to_owned());
        (Reverse(tries / RARE), Reverse(count), input.len(), input, options)
    };
    let mut samples = Vec::from_iter(ranks.values().map(|(.., witness)| witness.sample()));
    samples.sort_by_cached_key(|sample| rank(sample.request));
    let positions: HashMap<_, _> =
        samples.iter().enumerate().map(|(index, it)| (it.request, index)).collect();
    let (schedule, mutants) =
        (experiment.schedule(&samples, stop), Vec::from_iter(witnesses.keys().copied()));
    let choose = |mutant| {
        let own = positions[&witnesses[&mutant].request];
        let mut earlier = Vec::from_iter(
            schedule.meeting(experiment.mutant(mutant)).filter(|it| positions[it.request] < own),
        );
        earlier.sort_by_key(|sample| positions[sample.request]);
        earlier
    };
    let trials = experiment.try_each(&mutants, &schedule.allowance, (stop, "new cases weighed"), choose);
    let better = mutants.iter().zip(trials).filter_map(|(mutant, trial)| {
        let catch =
            trial.flatten().filter(|it| it.given.is_answer() || !witnesses[mutant].given.is_answer())?;
        Some((*mutant, Witness::new(catch, 0)))
    });
    let better = Vec::from_iter(better);
    witnesses.extend(better);
}

/// The inputs that can become cases, and what is known of the mutants.
pub struct Chooser<'a> {
    pub searcher: &'a WitnessSearch<'a>,
    pub probed: &'a Probed<'a>,
    pub witnesses: &'a Witnesses,
    /// For each mutant.
    pub keys: &'a [Key],
}

impl Chooser<'_> {
    /// `covered` is what the suite's cases reach. If the run has been cut short, only the witnesses are taken.
    pub fn choose(&self, covered: &HashSet<Mark>, stop: &Stop) -> Vec<Choice> {
        let (mut seen, role) =
            (HashSet::default(), |mutant: usize| self.searcher.experiment.mutant(mutant).role);
        let mut witnesses = Vec::from_iter(self.witnesses);
        let urgency = |mutant| match role(mutant) {
            Role::Pitfall => 1,
            Role::Unsampled => 2,
            _ => 0,
        };
        witnesses.sort_by_key(|(mutant, _)| urgency(**mutant));
        witnesses.retain(|(_, witness)| seen.insert(&witness.request));
        let needed = witnesses.partition_point(|(mutant, _)| urgency(**mutant) == 0);
        let mut samples = Vec::from_iter(witnesses.iter().map(|(_, witness)| witness.sample()));
        samples.extend(self.searcher.notable.all().into_iter().filter(|it| !seen.contains(it.request)));

        let requests = Vec::from_iter(samples.iter().map(|it| it.request.clone()));
        let marks = stop
            .without_deadline()
            .attempt(|| self.probed.marks(&requests))
            .unwrap_or_else(|| vec![Vec::new(); requests.len()]);
        let inputs =
            Vec::from_iter(requests.iter().zip(&marks).map(|(it, marks)| (it.input.len(), &marks[..])));
        let (mut covered, mut picked) =
            (covered.clone(), Vec::from_iter((0..needed).map(|index| (index, None))));
        covered.extend(marks[..needed].iter().flatten());
        let cover = |covered: &mut HashSet<Mark>, is_wanted: fn(&Mark) -> bool| {
            cover(&inputs, covered, is_wanted).into_iter().map(|(index, mark)| (index, Some(mark)))
        };
        picked.extend(cover(&mut covered, |it| matches!(it, Mark::Branch(_))));
        let room = ENOUGH.max(picked.len());
        for (index, own_marks) in marks.iter().enumerate().take(witnesses.len()).skip(needed) {
            picked.extend(picked.iter().all(|(other, _)| *other != index).then_some((index, None)));
            covered.extend(own_marks);
        }
        picked.extend(cover(&mut covered, |it| !matches!(it, Mark::Sequence(..))));
        picked.extend(cover(&mut covered, |_| true));
        picked.truncate(room);

        let choice = |(index, mark): (usize, Option<Mark>)| {
            let (scope, note) = mark
                .map_or_else(|| self.describe_mutant(*witnesses[index].0), |mark| self.describe_mark(mark));
            Choice {
                case: NewCase::found(scope, &requests[index], note),
                answer: samples[index].answer.clone(),
                marks: marks[index].clone(),
            }
        };
        let mut choices = Vec::from_iter(picked.into_iter().map(choice));
        choices.sort_by(|a, b| a.case.name.cmp(&b.case.name));
        choices
    }

    /// The function that a case is about, and its note.
    fn describe_mutant(&self, index: usize) -> (&str, String) {
        let (mutant, Key { within, original, mutant: changed, .. }) =
            (self.searcher.experiment.mutant(index), &self.keys[index]);
        match mutant.role {
            Role::Pitfall => {
                (within, format!("Catches a port in which {}, at `{}`.", mutant.kind, brief(original)))
            }
            _ if changed.is_empty() => (within, format!("Catches a port that lacks `{}`.", brief(original))),
            _ => (within, format!("Tells `{}` from `{}`.", brief(original), brief(changed))),
        }
    }

    fn describe_mark(&self, mark: Mark) -> (&str, String) {
        let deed = match mark {
            Mark::Branch(_) => "Takes a branch",
            Mark::Ending(_) => "Ends in another class of exception",
            Mark::Edge(..) => "Stands at the edge of a comparison, or is matched or trimmed in another way",
            Mark::Repeat(_, false) => "Repeats a branch",
            Mark::Repeat(_, true) => "Repeats a branch hundreds of times",
            Mark::Sequence(..) => "Comes to a branch by another way",
        };
        match self.probed.location_of(mark) {
            Some((function, line)) => (
                &function.name,
                format!("{deed}, at {}:{line}.", self.probed.survey.files[function.file].label),
            ),
            None => ("", format!("{deed}.")),
        }
    }
}

/// The start of some code, which may be a whole table.
fn brief(code: &str) -> String {
    const LONGEST: usize = 160;
    code.char_indices().nth(LONGEST).map_or(code.to_owned(), |(end, _)| format!("{}...", &code[..end]))
}
