//! Decides in which order a mutant meets the cases and how long it gets, from one traced run of the oracle.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use memchr::memmem;
use tribunal_bridge::mutation::{Allowance, Mutant, Mutants};
use tribunal_bridge::{Error, Outcome, Request};

use crate::codec::Codec;
use crate::suite::Case;
use crate::target::Outgoing;
use crate::util::Result;

/// A mutant hangs if it uses this many times the oracle's processor time, and this much besides.
const SLOWDOWN: u32 = 10;
const MARGIN: Duration = Duration::from_millis(50);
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
}

pub struct Schedule<'a> {
    /// Each with the lines that it runs in each file. Short cases that take a path of their own come first.
    samples: Vec<(Sample<'a>, Vec<Vec<usize>>)>,
    pub allowance: Allowance,
}

impl<'a> Schedule<'a> {
    pub fn measure(
        codec: &Codec,
        mutants: &Mutants,
        mut samples: Vec<Sample<'a>>,
        timeout: Duration,
    ) -> Result<Self, Error> {
        samples.sort_by_key(|sample| sample.request.input.len());
        let mut outgoing = Outgoing::new(codec, None);
        samples.iter().for_each(|sample| outgoing.push(sample.request));
        // The oracle has answered each of them, so each can be sent.
        let requests = outgoing.requests;
        let profiles = mutants.instance(None, Arc::new(move |_| timeout)).profile(&requests)?;

        let (mut slowest, mut costs) = (Duration::ZERO, Vec::new());
        let (mut paths, mut ranked) = (HashMap::new(), Vec::new());
        for (sample, profile) in samples.into_iter().zip(profiles) {
            let (cost, lines) =
                profile.map_or((timeout, Vec::new()), |it| (Duration::from_secs_f64(it.seconds), it.lines));
            // What is paid once, such as a late import, falls on the shortest case that needs it.
            slowest = slowest.max(cost);
            costs.push((sample.request.input.len(), slowest));
            let alike = paths.entry(lines.clone()).and_modify(|count| *count += 1).or_insert(1);
            ranked.push((*alike * (sample.request.input.len() + OVERHEAD), (sample, lines)));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let allowance = Arc::new(move |request: &Request| {
            let longer = costs.partition_point(|(length, _)| *length <= request.input.len());
            let cost = costs.get(longer).map_or(slowest, |(_, cost)| *cost);
            cost.saturating_mul(SLOWDOWN).saturating_add(MARGIN).min(timeout)
        });
        Ok(Self { samples: ranked.into_iter().map(|(_, sample)| sample).collect(), allowance })
    }

    /// The cases that run the edit, likely killers first, and then all the others.
    pub fn order(&self, mutant: Option<&Mutant>) -> [Vec<Sample<'a>>; 2] {
        let mut groups = [Vec::new(), Vec::new()];
        for (sample, lines) in &self.samples {
            groups[usize::from(!mutant.is_some_and(|mutant| runs(mutant, lines)))].push(*sample);
        }
        if let Some(mutant) = mutant {
            let words: Vec<_> = mutant.words.iter().map(memmem::Finder::new).collect();
            groups[0].sort_by_cached_key(|sample| {
                let input = &sample.request.input;
                let has = |word: &memmem::Finder<'_>| word.find(&input[..input.len().min(GLANCE)]).is_some();
                (input.len() < mutant.size, !words.iter().any(has), sample.case.is_some_and(Case::is_hidden))
            });
        }
        groups
    }
}

/// Any case may meet an edit that is made as the module loads.
fn runs(mutant: &Mutant, lines: &[Vec<usize>]) -> bool {
    let (Some([first, last]), Some(lines)) = (mutant.run_at, lines.get(mutant.file)) else { return true };
    lines.get(lines.partition_point(|line| *line < first)).is_some_and(|line| *line <= last)
}
