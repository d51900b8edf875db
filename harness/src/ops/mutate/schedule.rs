//! Decides in which order a mutant meets the cases and how long it gets, from one traced run of the oracle.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use memchr::memmem;
use tribunal_bridge::mutation::{Allowance, Mutant};
use tribunal_bridge::{Outcome, Request};

use crate::fuzz::Explored;
use crate::suite::Case;

/// A mutant hangs if it uses this many times the oracle's processor time, and this much besides.
const SLOWDOWN: u32 = 30;
const MARGIN: Duration = Duration::from_millis(25);
/// What any case costs, counted as bytes of input.
const OVERHEAD: usize = 1024;
/// How far into an input a mutant's words are looked for.
const GLANCE: usize = 2048;

/// A request, and the oracle's answer to it.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub request: &'a Request,
    pub answer: &'a Outcome,
    /// The case that it is, unless the fuzzer made it.
    pub case: Option<&'a Case>,
}

impl<'a> Sample<'a> {
    pub fn of_case(case: &'a Case) -> Option<Self> {
        Some(Self { request: &case.request, answer: case.frozen.as_ref()?, case: Some(case) })
    }

    pub fn of_explored(input: &'a Explored) -> Self {
        Self { request: &input.request, answer: &input.answer, case: None }
    }
}

/// What one call of the oracle did, as far as could be seen in time.
#[derive(Clone, Default)]
pub struct Profile {
    pub time: Option<Duration>,
    /// Those that fired, in order of number.
    pub probes: Option<Vec<u32>>,
}

pub struct Schedule<'a> {
    /// Each with its probes. Short ones that take a path of their own come first.
    samples: Vec<(Sample<'a>, Option<Vec<u32>>)>,
    /// The probes of code whose results are kept from one call for the next.
    cached: BTreeSet<u32>,
    pub allowance: Box<Allowance>,
}

impl<'a> Schedule<'a> {
    /// `traced` is in order of length.
    pub fn new(traced: Vec<(Sample<'a>, Profile)>, cached: BTreeSet<u32>, timeout: Duration) -> Self {
        let allowed = |cost: Duration| cost.saturating_mul(SLOWDOWN).saturating_add(MARGIN).min(timeout);
        let (mut slowest, mut allowance) = (Duration::ZERO, Vec::new());
        let (mut paths, mut ranked, mut shorter) = (HashMap::new(), Vec::new(), 0);
        for (sample, Profile { time, probes }) in traced {
            // An input gets the time of all samples up to the first that is longer than it.
            if time.unwrap_or(timeout) > slowest {
                allowance.push((shorter, allowed(slowest)));
                slowest = time.unwrap_or(timeout);
            }
            shorter = sample.request.input.len();
            let alike = paths.entry(probes.clone()).and_modify(|count| *count += 1).or_insert(1);
            ranked.push((*alike * (shorter + OVERHEAD), (sample, probes)));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        allowance.push((usize::MAX, allowed(slowest)));
        let samples = ranked.into_iter().map(|(_, sample)| sample).collect();
        Self { samples, cached, allowance: allowance.into() }
    }

    pub fn all(&self) -> Vec<Sample<'a>> {
        self.samples.iter().map(|(sample, _)| *sample).collect()
    }

    /// The samples that can meet the edit. Any can if it is made as the module loads, or its result is kept.
    pub fn meeting(&self, mutant: &Mutant) -> impl Iterator<Item = Sample<'a>> {
        let guard = mutant.guard.filter(|probe| !self.cached.contains(probe));
        let meets = move |probes: &Option<Vec<u32>>| {
            guard.zip(probes.as_ref()).is_none_or(|(guard, probes)| probes.binary_search(&guard).is_ok())
        };
        self.samples.iter().filter(move |(_, probes)| meets(probes)).map(|(sample, _)| *sample)
    }

    /// The same, with those that are likely to show the edit first.
    pub fn order(&self, mutant: &Mutant) -> Vec<Sample<'a>> {
        let (mut samples, words) = (
            Vec::from_iter(self.meeting(mutant)),
            Vec::from_iter(mutant.words.iter().map(memmem::Finder::new)),
        );
        samples.sort_by_cached_key(|sample| {
            let input = &sample.request.input;
            let has = |word: &memmem::Finder<'_>| word.find(&input[..input.len().min(GLANCE)]).is_some();
            (input.len() < mutant.size, !words.iter().any(has), sample.case.is_some_and(Case::is_hidden))
        });
        samples
    }
}
