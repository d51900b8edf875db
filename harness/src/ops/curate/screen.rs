//! Keeps back the found calls that could do harm once they are cases, which run without confinement.

use std::time::Duration;

use tribunal_bridge::Fault;

use super::NewCase;
use crate::judge::Who;
use crate::report::Withheld;
use crate::suite::Suite;
use crate::target::{Candidate, Target};
use crate::util::{Result, escape};

/// An unfinished port may hang on many calls, and all that is wanted of it here is its side effects.
const CANDIDATE_TIMEOUT: Duration = Duration::from_secs(1);

/// Parts the harmless calls from the others. Each runs where a case would, in the oracle, in the suite's candidates
/// and in the `searched` one. A candidate that cannot be run has no say.
pub fn screen(
    suite: &Suite,
    mut cases: Vec<NewCase>,
    searched: Option<&Candidate>,
) -> Result<(Vec<NewCase>, Vec<Withheld>)> {
    if cases.is_empty() || !suite.is_confined() {
        return Ok((cases, Vec::new()));
    }
    let mut suite = suite.in_place();
    let harm = find_harm(&suite, &Target::oracle(&suite)?, &cases)?;
    let mut withheld = withhold(&mut cases, harm, Who::Oracle);

    suite.context.timeout = Some(CANDIDATE_TIMEOUT.min(suite.deadlines().request));
    let searched_name = searched.and_then(|candidate| candidate.entry(&suite)).map(|(name, _)| name);
    let others =
        suite.config.candidates.iter().map(|(name, _)| name).filter(|name| Some(*name) != searched_name);
    for candidate in others.map(Candidate::named).chain(searched.cloned()) {
        let harm =
            Target::candidate(&suite, &candidate).and_then(|target| find_harm(&suite, &target, &cases));
        suite.context.cancel.check()?;
        if let Ok(harm) = harm {
            withheld.extend(withhold(&mut cases, harm, Who::Candidate));
        }
    }
    Ok((cases, withheld))
}

/// Takes the cases that do `harm` out of `cases`.
fn withhold(cases: &mut Vec<NewCase>, harm: Vec<Option<Fault>>, who: Who) -> Vec<Withheld> {
    let mut withheld = Vec::new();
    for (case, harm) in std::mem::take(cases).into_iter().zip(harm) {
        match harm {
            Some(fault) => withheld.push(Withheld {
                name: escape::prose(&case.name),
                who,
                reason: escape::prose(fault.reason()),
            }),
            None => cases.push(case),
        }
    }
    withheld
}

/// For each case, what the target was stopped from doing because of it.
///
/// A group of cases is cleared only by a run in which nothing is stopped. A stop may leave the process in a state in
/// which later calls do less than they would have, and one that comes after the last answer names no call.
fn find_harm(suite: &Suite, target: &Target, cases: &[NewCase]) -> Result<Vec<Option<Fault>>> {
    let mut harm = vec![None; cases.len()];
    let (mut groups, mut is_exit_harmless) = (vec![Vec::from_iter(0..cases.len())], false);
    while let Some(mut group) = groups.pop() {
        if group.is_empty() {
            continue;
        }
        suite.context.cancel.check()?;
        let requests = Vec::from_iter(group.iter().map(|index| cases[*index].request.clone()));
        let (answers, late) = target.run_to_the_end(&requests)?;
        if late.is_some() && !is_exit_harmless {
            // What a program does at each exit, such as saving its state, may depend on any call.
            if let (_, Some(fault)) = target.run_to_the_end(&[])? {
                return Ok(vec![Some(fault); cases.len()]);
            }
            is_exit_harmless = true;
        }
        for (index, answer) in group.iter().zip(&answers) {
            harm[*index] = answer.outcome.imposed_fault().cloned();
        }
        if let [only] = group[..] {
            harm[only] = harm[only].take().or(late);
        } else if late.is_some() || group.iter().any(|index| harm[*index].is_some()) {
            group.retain(|index| harm[*index].is_none());
            groups.extend([group.split_off(group.len() / 2), group]);
        }
    }
    Ok(harm)
}
