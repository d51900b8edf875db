//! Tries stubborn survivors on the whole pool, many at a time.
//!
//! A survivor gives the right answer to nearly every input. So an oracle with the edits of many still does, and one
//! run of it tests them all. Where it differs, halving the group finds the edit that is to blame.

use std::collections::HashMap;

use tribunal_bridge::FaultKind;

use super::experiment::Catch;
use super::schedule::Sample;
use super::witnesses::{Survivor, Witness, WitnessSearch, Witnesses};
use crate::util::{Result, Stop};

const MAX_MEMBERS: usize = 24;
/// How many inputs each mutant is tried on in the first round. Each round doubles that.
const FIRST_ROUND: usize = 128;

#[derive(Clone)]
struct Member {
    survivor: Survivor,
    /// The branches that every input was seen to take that runs its edit.
    needed: Vec<u32>,
    /// How far into the pool inputs have been chosen for it, and how many.
    cursor: usize,
    tries: usize,
}

/// Mutants whose edits can be made at once.
#[derive(Clone)]
struct Group {
    members: Vec<Member>,
    /// For each input of the pool.
    is_tried: Vec<bool>,
}

pub fn find_witnesses(searcher: &WitnessSearch<'_>, survivors: &[Survivor], stop: &Stop) -> Witnesses {
    let context = &searcher.experiment.suite.context;
    let (mut groups, mut found, mut quota) = (form(searcher, survivors), Witnesses::new(), FIRST_ROUND);
    while !groups.is_empty() && !stop.has_come() {
        let stage = context.stage(groups.len(), "groups of survivors fuzzed");
        let results = stop.map(&groups, context.jobs, |group| {
            group.clone().run(searcher, quota, stop).map(Some).inspect(|_| stage.advance(1))
        });
        let (rest, witnesses): (Vec<_>, Vec<_>) = results.into_iter().flatten().unzip();
        found.extend(witnesses.into_iter().flatten());
        groups = rest.into_iter().flatten().collect();
        for group in &mut groups {
            group.members.retain(|it| it.tries < it.survivor.runs && it.cursor < searcher.pool.inputs.len());
        }
        groups.retain(|group| !group.members.is_empty());
        quota = quota.saturating_mul(2);
    }
    found
}

/// Neighbours in the source are put together, since the same inputs run them.
fn form(searcher: &WitnessSearch<'_>, survivors: &[Survivor]) -> Vec<Group> {
    let paths: HashMap<_, _> =
        searcher.pool.inputs[..searcher.pool.notable].iter().map(|it| (&it.request, &it.path)).collect();
    let mut groups: Vec<Group> = Vec::new();
    let mut survivors = survivors.to_vec();
    survivors.sort_by_key(|it| it.mutant);
    for survivor in survivors {
        let mutant = searcher.experiment.mutant(survivor.mutant);
        let mut paths = searcher.notable.meeting(mutant).map(|sample| paths[sample.request]);
        let Some(mut needed) = paths.next().map(|path| path.to_vec()) else { continue };
        paths.for_each(|path| needed.retain(|branch| path.binary_search(branch).is_ok()));
        let member = Member { survivor, needed, cursor: 0, tries: 0 };
        let overlaps = |other: &Member| searcher.experiment.mutant(other.survivor.mutant).overlaps(mutant);
        let fits =
            |group: &&mut Group| group.members.len() < MAX_MEMBERS && !group.members.iter().any(overlaps);
        match groups.iter_mut().find(fits) {
            Some(group) => group.members.push(member),
            None => groups
                .push(Group { members: vec![member], is_tried: vec![false; searcher.pool.inputs.len()] }),
        }
    }
    groups
}

impl Group {
    /// One round. Gives the groups that are left of it, and the witnesses that it found.
    fn run(
        mut self,
        searcher: &WitnessSearch<'_>,
        quota: usize,
        stop: &Stop,
    ) -> Result<(Vec<Self>, Witnesses)> {
        let samples = self.choose_inputs(searcher, quota);
        let (mut pending, mut rest, mut found) = (vec![(self, &samples[..])], Vec::new(), Witnesses::new());
        while let Some((mut group, samples)) = pending.pop() {
            let mutants = Vec::from_iter(group.members.iter().map(|it| it.survivor.mutant));
            let Some(Some(catch)) =
                searcher.experiment.first_difference(&mutants, samples, &searcher.notable.allowance, stop)?
            else {
                rest.push(group);
                continue;
            };
            let later = &samples[catch.position + 1..];
            // The oracle itself may not keep to its answer, or may be slow on this input.
            if differs(searcher, &[], catch.sample, stop)?.is_some() {
                pending.push((group, later));
                continue;
            }
            let culprits = find_culprits(searcher, &mutants, catch.sample, stop)?;
            if culprits.is_empty() && mutants.len() > 1 {
                // It takes several edits together, as when each of two checks makes the other needless.
                for first in [0, 1] {
                    let members = group.members.iter().skip(first).step_by(2).cloned().collect();
                    pending.push((Self { members, ..group.clone() }, later));
                }
                continue;
            }
            found.extend(culprits.into_iter().map(|(mutant, catch)| (mutant, Witness::new(catch, quota))));
            group.members.retain(|it| !found.contains_key(&it.survivor.mutant));
            pending.extend((!group.members.is_empty()).then_some((group, later)));
        }
        Ok((rest, found))
    }

    /// For each member, its next inputs that may run its edit. They stay in the pool's order.
    fn choose_inputs<'p>(&mut self, searcher: &WitnessSearch<'p>, quota: usize) -> Vec<Sample<'p>> {
        let (inputs, mut chosen) = (&searcher.pool.inputs, Vec::new());
        for member in &mut self.members {
            let most = member.survivor.runs.min(member.tries.saturating_add(quota));
            while let Some(input) = inputs.get(member.cursor).filter(|_| member.tries < most) {
                if member.needed.iter().all(|branch| input.path.binary_search(branch).is_ok()) {
                    member.tries += 1;
                    if !std::mem::replace(&mut self.is_tried[member.cursor], true) {
                        chosen.push(member.cursor);
                    }
                }
                member.cursor += 1;
            }
        }
        chosen.sort_unstable();
        chosen.into_iter().map(|index| Sample::of_explored(&inputs[index])).collect()
    }
}

/// Those of the mutants that the sample tells from the oracle by themselves.
fn find_culprits<'s>(
    searcher: &WitnessSearch<'_>,
    mutants: &[usize],
    sample: Sample<'s>,
    stop: &Stop,
) -> Result<Vec<(usize, Catch<'s>)>> {
    let Some(catch) = differs(searcher, mutants, sample, stop)? else { return Ok(Vec::new()) };
    if let [mutant] = mutants {
        if catch.given.fault_kind() != Some(FaultKind::Timeout) {
            return Ok(vec![(*mutant, catch)]);
        }
        // The time allowed was a guess from other inputs, so it may be mere slowness.
        let allowance = searcher.experiment.schedule(&[sample], stop).allowance;
        let again = searcher.experiment.first_difference(mutants, &[sample], &allowance, stop)?.flatten();
        return Ok(Vec::from_iter(again.map(|catch| (*mutant, catch))));
    }
    let (first, second) = mutants.split_at(mutants.len() / 2);
    Ok([find_culprits(searcher, first, sample, stop)?, find_culprits(searcher, second, sample, stop)?]
        .concat())
}

fn differs<'s>(
    searcher: &WitnessSearch<'_>,
    mutants: &[usize],
    sample: Sample<'s>,
    stop: &Stop,
) -> Result<Option<Catch<'s>>> {
    Ok(searcher.experiment.first_difference(mutants, &[sample], &searcher.notable.allowance, stop)?.flatten())
}
