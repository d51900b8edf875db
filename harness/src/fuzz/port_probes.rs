//! Asks the copies of the port that have probes which way an input takes, and what it is compared with.
//!
//! The port itself answers every input, and only its answers are judged. So probes can hide no difference, and make none.

use std::time::Duration;

use foldhash::HashSet;
use tribunal_bridge::probe::{Comparison, Study};
use tribunal_bridge::protocol::{Observation, Wishes};
use tribunal_bridge::{Answer, Request};

use super::answers::{abridge, is_imposed};
use super::client::Client;
use super::watch::{Batch, Limits};
use crate::target::ProbedPort;

/// The sites of the port's comparisons are numbered from here, and the oracle's stay below.
pub const PORT_SITES: u32 = 1 << 31;
/// A call that probes have made this slow is given up on.
const SILENCE: Duration = Duration::from_secs(2);

/// Puts the port's trace beside each answer of the port's that has cost no process.
pub fn add_traces<'a>(
    port: &ProbedPort,
    copy: usize,
    requests: &[Request],
    answers: impl Iterator<Item = Option<&'a mut Answer>>,
    limits: &Limits,
) {
    let is_harmless = |answer: &&mut Answer| !answer.is_process_lost && !is_imposed(answer);
    let (asked, answers): (Vec<_>, Vec<_>) = (requests.iter().zip(answers))
        .filter_map(|(request, answer)| Some((request.clone(), answer.filter(is_harmless)?)))
        .unzip();
    for (answer, seen) in answers.into_iter().zip(observe(port, copy, &asked, Wishes::default(), limits)) {
        answer.observation.get_or_insert_default().trace.extend(seen.trace);
    }
}

/// Adds to each of the oracle's studies what only the port compares that request with.
pub fn add_studies(
    port: &ProbedPort,
    wishes: Wishes,
    requests: &[Request],
    studies: &mut [Study],
    limits: &Limits,
) {
    let seen = observe(port, 0, requests, wishes, limits).map(|seen| seen.study.unwrap_or_default());
    for (study, Study { comparisons, matches, patterns, constants, families }) in studies.iter_mut().zip(seen)
    {
        let operands = |comparison: &Comparison| format!("{:?} {:?}", comparison.left, comparison.right);
        let known = HashSet::from_iter(study.comparisons.iter().map(operands));
        let own = comparisons.into_iter().filter(|comparison| !known.contains(&operands(comparison)));
        study.comparisons.extend(own.map(|own| Comparison { site: own.site | PORT_SITES, ..own }));
        let shared = HashSet::from_iter(study.matches.iter().map(|matched| matched.pattern));
        study.matches.extend(matches.into_iter().filter(|matched| !shared.contains(&matched.pattern)));
        study.patterns.extend(patterns);
        let own =
            Vec::from_iter(constants.into_iter().filter(|constant| !study.constants.contains(constant)));
        study.constants.extend(own);
        study.families.extend(families);
    }
}

/// What the probes see of each request, as far as they get. Their failure ends no search.
fn observe(
    port: &ProbedPort,
    copy: usize,
    requests: &[Request],
    wishes: Wishes,
    limits: &Limits,
) -> impl Iterator<Item = Observation> + use<> {
    let requests = if port.failure.get().is_none() && !limits.stop.is_cut_short() { requests } else { &[] };
    let limits =
        Limits { stop: limits.stop.with_own_error(), silence: SILENCE, late_silence: Duration::ZERO };
    let batch = Batch { wishes, ..Batch::new(&limits) };
    let answers = Client::new(SILENCE, &limits.stop).ask(&port.copies[copy], requests, &batch, abridge);
    if let Some(error) = limits.stop.take_error().filter(|_| !limits.stop.has_come()) {
        port.failure.get_or_init(|| error.to_string());
    }
    answers.into_iter().map(|answer| answer.observation.map(|seen| *seen).unwrap_or_default())
}
