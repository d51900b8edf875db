//! Asks the oracle again under other conditions, so that no answer is frozen by chance.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tribunal_bridge::{Answer, Outcome};

use crate::suite::{Case, Suite, Zone};
use crate::target::{Conditions, Target};
use crate::util::{Result, Stop, parallel};

/// How many other hash seeds are tried. A set of two strings keeps its order under all of them once in 256 times.
const SEEDS: u32 = 8;
/// How many of a suite's other cases are answered before the new ones, at most.
const MAX_OLD: usize = 2048;
/// How many cases are asked about between two looks at the clock.
const CHUNK: usize = 32;

/// A zone far to the east and one far to the west, so that a date differs in one of them at any hour. Each has its name,
/// which some libraries need, and its offset, for a machine that has no database of zones.
const TIME_ZONES: [[&str; 2]; 2] = [["Pacific/Chatham", "<+1345>-13:45"], ["Etc/GMT+12", "<-12>12"]];

/// An answer that was not given again.
pub struct Unstable {
    /// Which of the cases.
    pub index: usize,
    /// The conditions under which it differed, in words.
    pub when: &'static str,
    pub answer: Answer,
}

/// Those of the `new` answers that depend on the hash seed, on the time zone, on other cases, on the folder or on chance. It stops at the first
/// kind of repetition that finds any. `old` are the suite's other cases.
pub fn find_unstable(suite: &Suite, new: &[(&Case, &Outcome)], old: &[&Case]) -> Result<Vec<Unstable>> {
    let search = Search { suite, new };
    let in_another_order = || match search.backwards()? {
        unstable if unstable.is_empty() => search.alone(),
        unstable => Ok(unstable),
    };
    let repetitions: [&(dyn Fn() -> Result<Vec<Unstable>> + Sync); 4] =
        [&in_another_order, &|| search.after(old), &|| search.under_other_seeds(), &|| search.elsewhere()];
    let is_settled = AtomicBool::new(new.is_empty());
    // `after` can use only one process, so the others run beside it.
    let results = parallel::map(&repetitions, suite.context.jobs.min(2), |repeat| {
        let result =
            (!is_settled.load(Relaxed)).then(repeat).filter(|it| !it.as_ref().is_ok_and(Vec::is_empty));
        is_settled.fetch_or(result.is_some(), Relaxed);
        Ok(result)
    })?;
    results.into_iter().flatten().next().unwrap_or(Ok(Vec::new()))
}

struct Search<'a> {
    suite: &'a Suite,
    new: &'a [(&'a Case, &'a Outcome)],
}

impl Search<'_> {
    fn backwards(&self) -> Result<Vec<Unstable>> {
        let indices: Vec<_> = (0..self.new.len()).rev().collect();
        let when = "under another hash seed and in another order";
        self.under_seed(1, &self.stop(), |oracle, _| {
            self.ask(oracle, &indices, self.suite.context.jobs, when)
        })
    }

    /// What `find` gives under this hash seed. The time zone changes with it, which saves starting more processes.
    fn under_seed(
        &self,
        hash_seed: u32,
        stop: &Stop,
        find: impl Fn(&Target, &Stop) -> Result<Vec<Unstable>>,
    ) -> Result<Vec<Unstable>> {
        let [name, offset] = TIME_ZONES[hash_seed as usize % TIME_ZONES.len()];
        let zone = if Path::new("/usr/share/zoneinfo").join(name).exists() { name } else { offset };
        let start =
            |time_zone| Target::oracle_under(self.suite, Conditions { hash_seed, time_zone, forks_for: &[] });
        let mut found = find(&start(Some(zone))?, stop)?;
        if !found.is_empty() {
            // An answer that comes back in the usual zone was changed by the other one.
            let differs_anyway =
                BTreeSet::from_iter(find(&start(None)?, &self.stop())?.iter().map(|it| it.index));
            for unstable in found.iter_mut().filter(|it| !differs_anyway.contains(&it.index)) {
                unstable.when = "in another time zone";
            }
        }
        Ok(found)
    }

    /// A made-up call may well return the path of its folder or of a temporary file, or list what is there.
    fn elsewhere(&self) -> Result<Vec<Unstable>> {
        if !self.suite.is_confined() {
            return Ok(Vec::new());
        }
        let oracle = Target::oracle_under(&self.suite.for_made_up_calls(false), Conditions::default())?;
        self.ask(&oracle, &Vec::from_iter(0..self.new.len()), 1, "in another folder")
    }

    /// Each case in a process that has seen no other. A fork is the quick way to one.
    fn alone(&self) -> Result<Vec<Unstable>> {
        if self.new.len() == 1 || self.suite.config.oracle.command.is_some() {
            return Ok(Vec::new());
        }
        let mut suspects = self.shuffled();
        if self.suite.config.oracle.python.is_some() {
            let forks_for = &Vec::from_iter(self.new.iter().map(|(case, _)| &case.request));
            // Not every library survives a fork, so this only says which cases to look at.
            let found = self.ask_each_alone(Conditions { forks_for, ..Conditions::default() }, &suspects)?;
            suspects = found.iter().map(|unstable| unstable.index).collect();
        }
        self.ask_each_alone(Conditions::default(), &suspects)
    }

    fn ask_each_alone(&self, conditions: Conditions<'_>, indices: &[usize]) -> Result<Vec<Unstable>> {
        let (oracle, stop) = (Target::oracle_under(self.suite, conditions)?, self.stop());
        self.in_time(indices, self.suite.context.jobs, &stop, |&index| {
            let answer = oracle.run_alone(self.new[index].0)?;
            Ok(Vec::from_iter(
                answer.and_then(|answer| self.compare(index, answer, "alone in a fresh process")),
            ))
        })
    }

    /// In one process that has answered the suite's other cases first, as it may have in a check.
    fn after(&self, old: &[&Case]) -> Result<Vec<Unstable>> {
        let has_new = Zone::ALL.map(|zone| self.new.iter().any(|(case, _)| case.zone() == zone));
        let old: Vec<_> = old.iter().copied().filter(|case| has_new[case.zone() as usize]).collect();
        if old.is_empty() || self.suite.config.oracle.command.is_some() {
            return Ok(Vec::new());
        }
        let (oracle, stop) = (Target::oracle_under(self.suite, Conditions::default())?, self.stop());
        for chunk in old.rchunks(CHUNK).take(MAX_OLD / CHUNK).take_while(|_| !stop.is_late()) {
            oracle.run_cases(chunk, 1, |_, _| ())?;
        }
        self.ask_in_time(&oracle, "after the suite's other cases", &self.stop())
    }

    fn under_other_seeds(&self) -> Result<Vec<Unstable>> {
        let stop = self.stop();
        let found = parallel::map(&Vec::from_iter(2..=SEEDS), self.suite.context.jobs, |&hash_seed| {
            self.under_seed(hash_seed, &stop, |oracle, stop| {
                self.ask_in_time(oracle, "under another hash seed", stop)
            })
        })?;
        Ok(found.into_iter().find(|unstable| !unstable.is_empty()).unwrap_or_default())
    }

    /// The stop for one kind of repetition that begins now.
    fn stop(&self) -> Stop {
        Stop::new(&self.suite.context.cancel, Some(self.suite.context.repetition_time))
    }

    /// The indices of the new cases, of which any first part is a fair sample.
    fn shuffled(&self) -> Vec<usize> {
        let mut indices = Vec::from_iter(0..self.new.len());
        fastrand::Rng::with_seed(0).shuffle(&mut indices);
        indices
    }

    /// Asks one process about the cases, until the time is up.
    fn ask_in_time(&self, oracle: &Target, when: &'static str, stop: &Stop) -> Result<Vec<Unstable>> {
        let indices = self.shuffled();
        self.in_time(&Vec::from_iter(indices.chunks(CHUNK)), 1, stop, |chunk| {
            self.ask(oracle, chunk, 1, when)
        })
    }

    /// What `find` gives for the items that there is time to begin.
    fn in_time<T: Sync>(
        &self,
        items: &[T],
        jobs: usize,
        stop: &Stop,
        find: impl Fn(&T) -> Result<Vec<Unstable>> + Sync,
    ) -> Result<Vec<Unstable>> {
        let found = parallel::map(items, jobs, |item| {
            self.suite.context.cancel.check()?;
            if stop.is_late() { Ok(Vec::new()) } else { find(item) }
        })?;
        let mut found = Vec::from_iter(found.into_iter().flatten());
        found.sort_by_key(|unstable| unstable.index);
        Ok(found)
    }

    fn ask(
        &self,
        oracle: &Target,
        indices: &[usize],
        jobs: usize,
        when: &'static str,
    ) -> Result<Vec<Unstable>> {
        let cases: Vec<_> = indices.iter().map(|index| self.new[*index].0).collect();
        let answers = oracle.run_cases(&cases, jobs, |_, answer| answer)?;
        Ok(indices
            .iter()
            .zip(answers)
            .filter_map(|(index, answer)| self.compare(*index, answer, when))
            .collect())
    }

    fn compare(&self, index: usize, answer: Answer, when: &'static str) -> Option<Unstable> {
        (!self.suite.judge.is_repeat(self.new[index].1, &answer.outcome)).then_some(Unstable {
            index,
            when,
            answer,
        })
    }
}
