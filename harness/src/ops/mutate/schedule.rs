//! Decides in which order a mutant meets the cases and how long it gets, from one traced run of the oracle.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use memchr::memmem;
use tribunal_bridge::mutation::{Allowance, Mutant, Profile};
use tribunal_bridge::{Outcome, Request};

use crate::fuzz::Explored;
use crate::suite::Case;

/// A mutant hangs if it uses this many times the oracle's processor time, and this much besides.
const SLOWDOWN: u32 = 10;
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

pub struct Schedule<'a> {
    /// Each with the lines that it runs in each file, if it could be traced. Short ones that take a path of their own
    /// come first.
    samples: Vec<(Sample<'a>, Option<Vec<Vec<usize>>>)>,
    /// The files and lines whose results are kept from one call for the next.
    cached: BTreeSet<(usize, usize)>,
    pub allowance: Allowance,
}

impl<'a> Schedule<'a> {
    /// `traced` is in order of length.
    pub fn new(traced: Vec<(Sample<'a>, Option<Profile>)>, timeout: Duration) -> Self {
        let (mut slowest, mut costs, mut cached) = (Duration::ZERO, Vec::new(), BTreeSet::new());
        let (mut paths, mut ranked) = (HashMap::new(), Vec::new());
        for (sample, profile) in traced {
            slowest = slowest.max(profile.as_ref().map_or(timeout, |it| Duration::from_secs_f64(it.seconds)));
            costs.push((sample.request.input.len(), slowest));
            for (file, lines) in profile.iter().flat_map(|it| it.lines_run_once.iter().enumerate()) {
                cached.extend(lines.iter().map(|line| (file, *line)));
            }
            let lines = profile.map(|it| it.lines);
            let alike = paths.entry(lines.clone()).and_modify(|count| *count += 1).or_insert(1);
            ranked.push((*alike * (sample.request.input.len() + OVERHEAD), (sample, lines)));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let allowance = Arc::new(move |request: &Request| {
            let longer = costs.partition_point(|(length, _)| *length <= request.input.len());
            let cost = costs.get(longer).map_or(slowest, |(_, cost)| *cost);
            cost.saturating_mul(SLOWDOWN).saturating_add(MARGIN).min(timeout)
        });
        Self { samples: ranked.into_iter().map(|(_, sample)| sample).collect(), cached, allowance }
    }

    pub fn all(&self) -> Vec<Sample<'a>> {
        self.samples.iter().map(|(sample, _)| *sample).collect()
    }

    /// The samples that can meet the edit. Any can if it is made as the module loads, or its result is kept.
    pub fn meeting(&self, mutant: &Mutant) -> impl Iterator<Item = Sample<'a>> {
        let is_cached = |[first, last]: &[usize; 2]| {
            self.cached.range((mutant.file, *first)..=(mutant.file, *last)).next().is_some()
        };
        let (file, run_at) = (mutant.file, mutant.run_at.filter(|it| !is_cached(it)));
        let meets = move |lines: &Option<Vec<Vec<usize>>>| {
            let (Some([first, last]), Some(lines)) = (run_at, lines.as_ref().map(|it| &it[file])) else {
                return true;
            };
            lines.get(lines.partition_point(|line| *line < first)).is_some_and(|line| *line <= last)
        };
        self.samples.iter().filter(move |(_, lines)| meets(lines)).map(|(sample, _)| *sample)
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
