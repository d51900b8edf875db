//! Finds an oracle's mutants, and tries them on inputs whose answers are known.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use tribunal_bridge::mutation::{Allowance, Mutant, Mutants, Survey};
use tribunal_bridge::protocol::Wishes;
use tribunal_bridge::{Confinement, FaultKind, Outcome, Request};

use super::schedule::{Profile, Sample, Schedule};
use crate::judge::fault_stray_exit;
use crate::ops::narrowing::Narrowing;
use crate::report::Fate;
use crate::suite::equivalents::{Equivalents, Key, Listing};
use crate::suite::{Case, CaseId, Suite};
use crate::target::{Target, oracle_code};
use crate::util::{Error, Result, Stop, escape, refuse};

/// A mutant meets its inputs in batches that grow from the first size to the second.
const BATCH: (usize, usize) = (2, 256);
/// After this many faults, a mutant is no longer expected to give a wrong answer.
const MAX_FAULTS: usize = 32;
/// How many inputs are traced at once.
const TRACED: usize = 256;

/// An input on which a mutant does not give the oracle's answer.
#[derive(Clone)]
pub struct Catch<'a> {
    pub sample: Sample<'a>,
    pub given: Outcome,
    /// How many inputs came before it.
    pub position: usize,
}

/// What came of trying a mutant on some inputs: the first wrong answer, or else the first fault.
pub type Trial<'a> = Option<Catch<'a>>;

pub fn fate_of(given: Option<&Outcome>) -> Fate {
    match given {
        None => Fate::Survived,
        Some(given) if given.is_answer() => Fate::Killed,
        Some(given) if given.fault_kind() == Some(FaultKind::Stopped) => Fate::Stopped,
        Some(_) => Fate::CrashOnly,
    }
}

/// The cases that mutants can be given, and the ids of the others, on which the oracle itself would be stopped.
pub fn usable_cases<'c>(suite: &Suite, cases: Vec<&'c Case>) -> Result<(Vec<&'c Case>, Vec<CaseId>)> {
    let faults = Target::oracle(suite)?
        .run_cases(&cases, suite.context.jobs, |_, answer| answer.outcome.imposed_fault().cloned())?;
    let (usable, unused): (Vec<_>, Vec<_>) =
        cases.into_iter().zip(faults).partition(|(_, fault)| fault.is_none());
    if usable.is_empty() && !unused.is_empty() {
        let shown = unused
            .iter()
            .find_map(|(case, fault)| Some((&case.id, fault.as_ref().filter(|_| !case.is_hidden())?)));
        let example = shown.map(|(id, fault)| format!("; on {id}, {}", escape::prose(fault.reason())));
        refuse!(
            "the oracle of {} cannot be mutated: confinement stops it on every case{}\n{}",
            suite.name,
            example.unwrap_or_default(),
            Confinement::ADVICE
        );
    }
    Ok((
        usable.into_iter().map(|(case, _)| case).collect(),
        unused.iter().map(|(case, _)| case.id.clone()).collect(),
    ))
}

/// An oracle's mutants, and how they can be run.
pub struct Experiment<'a> {
    pub suite: &'a Suite,
    pub narrowing: Narrowing,
    mutants: Mutants,
    /// Each mutant's key, and its entry in the list of equivalent mutants, by its index.
    pub keys: Vec<Key>,
    pub listings: Vec<Option<&'a Listing>>,
    reloads: bool,
    /// The oracle with the probes that `coverage` counts. It runs nothing but the profiles.
    probed: Target,
    /// The probes that have fired in only one of two equal calls. Other calls may use what their code has left behind.
    run_once: Mutex<BTreeSet<u32>>,
}

impl<'a> Experiment<'a> {
    /// The oracle must be known to give every frozen answer. Also gives the schedule of the cases.
    pub fn prepare(
        suite: &'a Suite,
        narrowing: Narrowing,
        equivalents: &'a Equivalents,
        cases: &[&'a Case],
        stop: &Stop,
    ) -> Result<(Self, Schedule<'a>)> {
        let Some(function) = oracle_code(suite, cases.iter().map(|case| &case.request))? else {
            refuse!(
                "the oracle of {} cannot be mutated: it is not given as python = \"FILE:FUNCTION\"",
                suite.name
            );
        };
        let mutants = Mutants::of_part(&function, &narrowing.kept, &narrowing.left_out, suite.deadlines())
            .map_err(blame(suite))?;
        if mutants.survey.is_too_large {
            refuse!(
                "the oracle {} has over 50,000 mutants, or they change over 32 MiB of lines; \
                 name a part of it with `code` under [oracle], or move its large tables to data files",
                function.target
            );
        } else if mutants.survey.files.is_empty() {
            refuse!(
                "the oracle {} cannot be mutated: its module is native code, with no Python source to change; name a pure Python version as the oracle",
                function.target
            );
        }
        let probed = Target::probed_oracles(suite, cases.iter().map(|case| &case.request))?.pop();
        let probed = probed.expect("the oracle is a Python function");
        let listed = HashMap::<_, _>::from_iter(equivalents.0.iter().map(|listing| (&listing.key, listing)));
        let keys = Key::of_all(&mutants.survey);
        let listings = keys.iter().map(|key| listed.get(key).copied()).collect();
        let run_once = Mutex::default();
        let mut this = Self { suite, narrowing, mutants, keys, listings, reloads: true, probed, run_once };
        let samples = Vec::from_iter(cases.iter().filter_map(|case| Sample::of_case(case)));
        let schedule = this.schedule(&samples, stop);
        // Otherwise every mutant would look killed.
        let mut passes = |reloads| {
            this.reloads = reloads;
            let trial = this.first_difference(&[], &schedule.all(), &schedule.allowance, stop)?;
            stop.take_error()
                .map_or_else(|| suite.context.cancel.check(), Err)
                .map(|()| matches!(trial, Some(None)))
        };
        if !passes(true)? {
            refuse!(
                "the oracle of {} cannot be mutated: unchanged, it fails a case when it runs as mutants do, \
                 in a forked process{} and with the cases in another order",
                suite.name,
                if suite.is_confined() { ", in a scratch folder" } else { "" }
            );
        }
        this.reloads = !passes(false)?;
        Ok((this, schedule))
    }

    pub fn survey(&self) -> &Survey {
        &self.mutants.survey
    }

    pub fn mutant(&self, index: usize) -> &Mutant {
        &self.mutants.survey.mutants[index]
    }

    /// Traces the oracle on the samples. Those that `stop` cuts off are left out.
    pub fn schedule<'s>(&self, samples: &[Sample<'s>], stop: &Stop) -> Schedule<'s> {
        let (context, timeout) = (&self.suite.context, self.suite.deadlines().request);
        let (stage, mut samples) = (context.stage(samples.len(), "inputs traced"), samples.to_vec());
        // What is paid once, such as a late import, then falls on the shortest input that needs it.
        samples.sort_by_key(|sample| sample.request.input.len());
        let traced = stop.map(&Vec::from_iter(samples.chunks(TRACED)), context.jobs, |samples| {
            let requests = Vec::from_iter(samples.iter().map(|sample| sample.request.clone()));
            let profiles = self.profile(&requests)?;
            stage.advance(samples.len());
            Ok(Some(Vec::from_iter(samples.iter().copied().zip(profiles))))
        });
        let run_once = self.run_once.lock().unwrap().clone();
        Schedule::new(traced.into_iter().flatten().flatten().collect(), run_once, timeout)
    }

    /// Times each request in the unchanged oracle. Then it is made twice under the probes, to see what leaves its
    /// result for later.
    fn profile(&self, requests: &[Request]) -> Result<Vec<Profile>> {
        let mut profiles = vec![Profile::default(); requests.len()];
        let (wishes, timeout) = (Wishes { time: true, ..Wishes::default() }, self.suite.deadlines().request);
        let mut has_forked = false;
        self.target(&[], &[(usize::MAX, timeout)]).run(wishes, requests, &mut |index, answer| {
            let observation = answer.observation.unwrap_or_default();
            profiles[index].time = observation.time;
            has_forked |= observation.has_forked;
        })?;
        // The probes that fire in a child are not seen, so any of these requests may meet any edit.
        if has_forked {
            return Ok(profiles);
        }
        let twice = Vec::from_iter(requests.iter().flat_map(|request| [request.clone(), request.clone()]));
        let mut fired = vec![None; twice.len()];
        self.probed.run(Wishes::default(), &twice, &mut |index, answer| {
            let observation = answer.observation.filter(|_| answer.outcome.is_answer());
            fired[index] = observation.map(|observation| BTreeSet::from_iter(observation.trace));
        })?;
        for (profile, fired) in profiles.iter_mut().zip(fired.chunks(2)) {
            if let [Some(first), Some(second)] = fired {
                self.run_once.lock().unwrap().extend(first.symmetric_difference(second));
                profile.probes = Some(Vec::from_iter(second.iter().copied()));
            }
        }
        Ok(profiles)
    }

    /// Tries each mutant on the samples that `choose` gives it. Those that `stop` cuts off have no trial.
    pub fn try_each<'s>(
        &self,
        mutants: &[usize],
        allowance: &Allowance,
        (stop, unit): (&Stop, &'static str),
        choose: impl Fn(usize) -> Vec<Sample<'s>> + Sync,
    ) -> Vec<Option<Trial<'s>>> {
        let stage = self.suite.context.stage(mutants.len(), unit);
        stop.map(mutants, self.suite.context.jobs, |&mutant| {
            self.run(mutant, &choose(mutant), allowance, stop).inspect(|_| stage.advance(1))
        })
    }

    /// Goes on after a fault, in the hope of a wrong answer. Gives `None` if the stop comes first.
    pub fn run<'s>(
        &self,
        mutant: usize,
        samples: &[Sample<'s>],
        allowance: &Allowance,
        stop: &Stop,
    ) -> Result<Option<Trial<'s>>> {
        let (mut best, mut faults) = (None, 0);
        let is_through = self.compare(&[mutant], samples, allowance, stop, |catch| {
            let (is_wrong, is_given_up) =
                (catch.given.is_answer(), catch.given.fault_kind() == Some(FaultKind::NotRun));
            if is_wrong || best.is_none() {
                best = Some(catch);
            }
            faults += 1;
            !is_wrong && !is_given_up && faults < MAX_FAULTS
        })?;
        Ok(is_through.then_some(best))
    }

    /// The first sample on which the oracle with all these edits does not give its answer.
    pub fn first_difference<'s>(
        &self,
        mutants: &[usize],
        samples: &[Sample<'s>],
        allowance: &Allowance,
        stop: &Stop,
    ) -> Result<Option<Trial<'s>>> {
        let mut first = None;
        let is_through =
            self.compare(mutants, samples, allowance, stop, |catch| first.replace(catch).is_some())?;
        Ok(is_through.then_some(first))
    }

    /// Tells `goes_on` of each difference, for as long as it says yes. Gives false if the stop comes first.
    pub fn compare<'s>(
        &self,
        mutants: &[usize],
        samples: &[Sample<'s>],
        allowance: &Allowance,
        stop: &Stop,
        mut goes_on: impl FnMut(Catch<'s>) -> bool,
    ) -> Result<bool> {
        let (target, mut done, mut size) = (self.target(mutants, allowance), 0, BATCH.0);
        while done < samples.len() {
            if stop.has_come() {
                return Ok(false);
            }
            let batch = &samples[done..samples.len().min(done + size)];
            // Hidden cases share this process with published ones, since nothing that it says is shown.
            let requests: Vec<_> = batch.iter().map(|sample| sample.request.clone()).collect();
            for ((&sample, mut answer), position) in batch.iter().zip(target.run_all(&requests)?).zip(done..)
            {
                fault_stray_exit(sample.answer, &mut answer);
                let is_right = self.suite.judge.upholds(sample.answer, &answer.outcome);
                if !is_right && !goes_on(Catch { sample, given: answer.outcome, position }) {
                    return Ok(true);
                }
            }
            (done, size) = (done + batch.len(), BATCH.1.min(size * 2));
        }
        Ok(true)
    }

    /// The oracle with all these edits, in a process that has seen nothing yet. A mutant that is listed as
    /// equivalent has all the time that the suite allows, since being slower than the oracle does not refute that.
    pub fn target(&self, mutants: &[usize], allowance: &Allowance) -> Target {
        let patient = [(usize::MAX, self.suite.deadlines().request)];
        let is_listed = matches!(mutants, [mutant] if self.listings[*mutant].is_some());
        let allowance = if is_listed { &patient } else { allowance };
        let instance = Arc::new(self.mutants.instance(mutants, allowance, self.reloads));
        Target::shared(self.suite, "mutant", format!("a mutant of {}", self.suite.name), instance)
    }
}

fn blame(suite: &Suite) -> impl FnOnce(tribunal_bridge::Error) -> Error {
    Error::running(format!("mutating the oracle of {}", suite.name))
}
