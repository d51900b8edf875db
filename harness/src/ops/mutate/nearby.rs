//! Searches for one mutant's witness near given inputs: those that caught its neighbours, or a witness to shrink.

use std::time::Duration;

use tribunal_bridge::{FaultKind, Request};

use super::schedule::Sample;
use super::stop::Stop;
use super::witnesses::{Survivor, Witness, WitnessSearch, Witnesses};
use crate::codec::Names;
use crate::fuzz::{Finding, Goal, Hooks, Plan, Search, Seed, Sides};
use crate::ops::seeds;
use crate::util::Result;

/// The longest search, which only a slow oracle meets.
const MAX_TIME: Duration = Duration::from_secs(30);
/// The most inputs for one mutant in a sweep, and in a search.
const MAX_SWEEP: usize = 2000;
const MAX_SEARCH: usize = 1000;
/// The longest input in which a character is tried at every index.
const SWEPT: usize = 512;

/// A survivor, and the inputs to start from.
pub type Lead = (Survivor, Vec<Request>);

pub fn sweep_all(searcher: &WitnessSearch<'_>, leads: &[Lead], stop: &Stop) -> Witnesses {
    let leads = leads.iter().filter(|(it, _)| !searcher.experiment.mutant(it.mutant).characters.is_empty());
    follow(searcher, leads, stop, |survivor, near| sweep(searcher, survivor, near, stop))
}

/// Few of the explored inputs come from those that matter to any one mutant, so each gets a short search of its own.
pub fn search_all(searcher: &WitnessSearch<'_>, leads: &[Lead], stop: &Stop) -> Witnesses {
    follow(searcher, leads.iter(), stop, |survivor, near| {
        search_from(searcher, survivor.mutant, near, survivor.runs.div_ceil(5).min(MAX_SEARCH), stop)
    })
}

/// Replaces the witnesses of these mutants with the least that can be reached from them.
pub fn shrink_all(searcher: &WitnessSearch<'_>, witnesses: &mut Witnesses, mutants: &[usize], stop: &Stop) {
    let lead = |&mutant: &usize| {
        (Survivor { mutant, runs: 1, has_crashed: false }, vec![witnesses[&mutant].request.clone()])
    };
    let leads = Vec::from_iter(mutants.iter().map(lead));
    let shrunk = follow(searcher, leads.iter(), stop, |survivor, near| {
        search_from(searcher, survivor.mutant, near, 1, stop)
    });
    for (mutant, shrunk) in shrunk {
        witnesses.entry(mutant).and_modify(|old| *old = Witness { tries: old.tries, ..shrunk });
    }
}

fn follow<'l>(
    searcher: &WitnessSearch<'_>,
    leads: impl Iterator<Item = &'l Lead>,
    stop: &Stop,
    find: impl Fn(Survivor, &[Request]) -> Result<Option<Witness>> + Sync,
) -> Witnesses {
    let (context, leads) =
        (&searcher.experiment.suite.context, Vec::from_iter(leads.filter(|(_, near)| !near.is_empty())));
    let stage = context.stage(leads.len(), "survivors fuzzed closely");
    let found = stop
        .map(&leads, context.jobs, |(survivor, near)| find(*survivor, near).inspect(|_| stage.advance(1)));
    leads.iter().zip(found).filter_map(|((survivor, _), witness)| Some((survivor.mutant, witness?))).collect()
}

/// Tries each character that the edit concerns at each position in each input. Chance would seldom do so.
fn sweep(
    searcher: &WitnessSearch<'_>,
    survivor: Survivor,
    near: &[Request],
    stop: &Stop,
) -> Result<Option<Witness>> {
    let (experiment, allowance) = (searcher.experiment, &searcher.notable.allowance);
    // A call must not come to name something else, which might have side effects.
    let codec = &experiment.suite.codec;
    let names = Names::of(
        near.iter().filter(|_| codec.takes_calls()).filter_map(|it| codec.read_calls(&it.input).ok()),
    );
    let is_safe = |input: &Vec<u8>| {
        !codec.takes_calls() || codec.read_calls(input).is_ok_and(|calls| names.cover(&calls))
    };
    let mut pieces = Vec::new();
    for &code in &experiment.mutant(survivor.mutant).characters {
        if codec.takes_calls() && !u8::try_from(code).is_ok_and(|byte| byte.is_ascii_alphanumeric()) {
            pieces.push(
                if code < 0x100 { format!("\\x{code:02x}") } else { format!("\\U{code:08x}") }.into_bytes(),
            );
        } else {
            pieces.extend(char::from_u32(code).map(|it| it.to_string().into_bytes()));
            pieces.extend(u8::try_from(code).ok().filter(|byte| !byte.is_ascii()).map(|byte| vec![byte]));
        }
    }
    let mut left = survivor.runs.min(MAX_SWEEP);
    for Request { input, options } in near.iter().filter(|it| it.input.len() <= SWEPT) {
        let cuts = (0..=input.len()).flat_map(|at| [(at, at), (at, input.len().min(at + 1))]);
        let edited = cuts.flat_map(|(start, end)| {
            pieces.iter().map(move |piece| [&input[..start], piece, &input[end..]].concat())
        });
        let canonical = edited.filter(is_safe).filter_map(|input| codec.read_input(input).ok());
        let requests =
            Vec::from_iter(canonical.take(left).map(|input| Request::new(input.canonical, options.clone())));
        left -= requests.len();
        let answers = experiment.target(&[], allowance).run_all(&requests)?;
        let answered = requests.iter().zip(&answers).filter(|(_, answer)| answer.outcome.is_answer());
        let samples =
            Vec::from_iter(answered.map(|(request, it)| Sample { request, answer: &it.outcome, case: None }));
        let catch = experiment.run(survivor.mutant, &samples, allowance, stop)?.flatten();
        if let Some(catch) = catch.filter(|it| it.given.fault_kind() != Some(FaultKind::Timeout)) {
            return Ok(Some(Witness::new(catch, MAX_SWEEP)));
        }
    }
    Ok(None)
}

/// A wrong answer is preferred to a fault. What is found is shrunk.
fn search_from(
    searcher: &WitnessSearch<'_>,
    mutant: usize,
    near: &[Request],
    runs: usize,
    stop: &Stop,
) -> Result<Option<Witness>> {
    let (experiment, suite, allowance) =
        (searcher.experiment, searcher.experiment.suite, &searcher.notable.allowance);
    let starts = Vec::from_iter(near.iter().map(|request| Seed { request, frozen: None }));
    for goal in [Goal::FirstWrongAnswer, Goal::First] {
        let plan = Plan {
            seed: searcher.seed,
            runs: Some(runs as u64),
            time: stop.time_left().into_iter().chain([MAX_TIME]).min(),
            jobs: 1,
            goal,
            timeout: suite.deadlines().request,
            cancel: suite.context.cancel.clone(),
        };
        let candidate = experiment.target(&[mutant], allowance);
        let sides = Sides {
            oracle: searcher.oracle,
            probed: &[],
            candidate: Some(&candidate),
            as_written: None,
            generator: None,
        };
        let mut search = Search::new(seeds::contract(suite, searcher.words, starts.clone()), sides, &plan);
        search.run(&Hooks::NONE);
        search.take_failure().map_or(Ok(()), Err)?;
        // A mutant is allowed less time than the suite allows, so a timeout may be mere slowness.
        let is_telling = |it: &Finding| {
            it.answers.oracle.outcome.is_answer()
                && it.is_repeatable
                && !it.hangs()
                && it.answers.candidate.outcome.imposed_fault().is_none()
        };
        if let Some(Finding { request, answers, .. }) = search.findings().0.into_iter().find(is_telling) {
            return Ok(Some(Witness {
                request,
                answer: answers.oracle.outcome,
                given: answers.candidate.outcome,
                tries: usize::MAX,
            }));
        } else if search.tally.different == 0 {
            break;
        }
    }
    Ok(None)
}
