//! Shrinks witnesses, as a search shrinks its findings.

use std::time::Duration;

use super::witnesses::{Witness, WitnessSearch, Witnesses};
use crate::fuzz::{Finding, Hooks, Plan, Search, Seed, Sides};
use crate::report::Extent;
use crate::util::Stop;

/// The longest time for one witness, which only a slow oracle meets.
const MAX_TIME: Duration = Duration::from_secs(30);

/// Replaces the witnesses of these mutants with the least that can be reached from them.
pub fn shrink_all(searcher: &WitnessSearch<'_>, witnesses: &mut Witnesses, mutants: &[usize], stop: &Stop) {
    let context = &searcher.experiment.suite.context;
    let stage = context.stage(mutants.len(), "inputs shrunk");
    let shrunk = stop.map(mutants, context.jobs, |mutant| {
        let least = shrink(searcher, *mutant, &witnesses[mutant], &stop.within(MAX_TIME));
        stage.advance(1);
        Ok(least)
    });
    witnesses.extend(mutants.iter().zip(shrunk).filter_map(|(mutant, least)| Some((*mutant, least?))));
}

/// It is a search of the mutant that tries this one input.
fn shrink(searcher: &WitnessSearch<'_>, mutant: usize, witness: &Witness, stop: &Stop) -> Option<Witness> {
    let WitnessSearch { experiment, setup, notable, .. } = searcher;
    let plan = Plan { jobs: 1, stops_at_first: true, ..setup.plan(0) };
    let candidate = &experiment.target(&[mutant], &notable.allowance);
    let sides = Sides { probed: &[], candidate: Some(candidate), generator: None, ..setup.oracle_alone() };
    let contract = setup.contract(vec![Seed::new(&witness.request)]);
    let mut search = Search::new(contract, sides, &plan, stop);
    search.run(Some(1), stop, &Hooks::NONE);
    // A mutant is allowed less time than the suite allows, so a timeout may be mere slowness.
    let is_telling = |finding: &Finding| {
        finding.answers.oracle.outcome.is_answer()
            && finding.is_repeatable
            && !finding.hangs()
            && !finding.is_of_effects()
            && finding.answers.candidate.outcome.imposed_fault().is_none()
    };
    let Finding { request, answers, .. } = search.findings(Extent::Excerpt).0.into_iter().find(is_telling)?;
    Some(Witness {
        request,
        answer: answers.oracle.outcome,
        given: answers.candidate.outcome,
        ..witness.clone()
    })
}
