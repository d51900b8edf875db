//! Joins the reports of shards, or of different suites, into the report of one whole run.

use super::{Comparison, Digests, FORMAT, Problem, Progress, Report, Shard, SuiteReport, group_by};
use crate::util::{Digest, Result, refuse};

const WHOLE: Shard = Shard { index: 1, count: 1 };

/// What `report` returns.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct MergedReport {
    /// The saved reports as one.
    pub report: Report,
    /// What changed since the baseline, if one was given.
    pub comparison: Option<Comparison>,
    /// Says which shard is missing, if the report is that of a lone shard.
    pub problems: Vec<Problem>,
}

impl Report {
    /// Every suite must be there in full: each of its shards once, all from the same lock and selection.
    pub fn merge(reports: Vec<Self>) -> Result<Self> {
        let parts = reports.into_iter().flat_map(|report| {
            let shard = report.shard.unwrap_or(WHOLE);
            report.suites.into_iter().map(move |suite| (shard, suite))
        });
        let suites = group_by(parts, |(_, suite)| suite.name.clone())
            .into_iter()
            .map(|(name, parts)| merge_suite(&name, parts));
        Ok(Self { format: FORMAT, shard: None, recorded: Vec::new(), suites: suites.collect::<Result<_>>()? })
    }
}

fn merge_suite(name: &str, mut parts: Vec<(Shard, SuiteReport)>) -> Result<SuiteReport> {
    parts.sort_by_key(|(shard, _)| shard.index);
    if let Some(difference) = parts.iter().find_map(|(_, part)| difference(&parts[0].1, part)) {
        refuse!("the reports of {name} cannot be merged: they are of different {difference}");
    }
    require_each_once(name, &parts.iter().map(|(shard, _)| *shard).collect::<Vec<_>>())?;
    let mut whole = parts.into_iter().map(|(_, part)| part).reduce(absorb).expect("a group has a member");
    let ids = Digest::of_set(whole.cases.iter().map(|case| case.id.as_str()));
    if (whole.cases.len(), ids) != (whole.selected, whole.digests.selection) {
        refuse!("the reports of {name} do not hold the {} cases that were selected", whole.selected);
    }
    whole.sort_cases();
    Ok(whole)
}

fn difference(a: &SuiteReport, b: &SuiteReport) -> Option<&'static str> {
    let contents = |it: &SuiteReport| Digests { selection: a.digests.selection, ..it.digests.clone() };
    let candidates = |it: &SuiteReport| it.candidates.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    let differences = [
        (a.digests.lock != b.digests.lock, "locks"),
        (contents(a) != contents(b), "settings, SPECs or oracles"),
        (a.digests.selection != b.digests.selection, "selections of cases"),
        (candidates(a) != candidates(b), "candidates"),
        (a.oracle.is_some() != b.oracle.is_some(), "runs, with the oracle and without"),
    ];
    differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
}

/// `shards` is in order of index.
fn require_each_once(name: &str, shards: &[Shard]) -> Result<()> {
    let count = shards[0].count;
    if let Some(other) = shards.iter().find(|shard| shard.count != count) {
        refuse!("the reports of {name} are of different splits: {} and {other}", shards[0]);
    } else if let Some(pair) = shards.windows(2).find(|pair| pair[0] == pair[1]) {
        let hint = if count == 1 { "; to compare two runs, give the earlier one as --baseline" } else { "" };
        refuse!("shard {} of {name} is repeated{hint}", pair[0]);
    } else if let Some(index) =
        (1..=count).find(|index| shards.get(*index as usize - 1).is_none_or(|it| it.index != *index))
    {
        refuse!("shard {index}/{count} of {name} is missing");
    }
    Ok(())
}

fn absorb(mut whole: SuiteReport, part: SuiteReport) -> SuiteReport {
    fn unite(list: &mut Vec<String>, more: Vec<String>) {
        let known: std::collections::HashSet<_> = list.iter().cloned().collect();
        list.extend(more.into_iter().filter(|line| !known.contains(line)));
    }
    whole.cases.extend(part.cases);
    unite(&mut whole.lock_problems, part.lock_problems);
    let ours = whole.oracle.iter_mut().chain(&mut whole.candidates);
    for (ours, theirs) in ours.zip(part.oracle.into_iter().chain(part.candidates)) {
        ours.absorb_environment(&theirs);
        for (ours, theirs) in ours.rules.iter_mut().zip(&theirs.rules) {
            ours.excused = ours.excused.saturating_add(theirs.excused);
        }
        let mut progress = Progress::default();
        progress.add_rows(std::mem::take(&mut ours.names).into_iter().chain(theirs.names));
        ours.names = progress.into_rows();
        unite(&mut ours.unmatched_known_failures, theirs.unmatched_known_failures);
    }
    // Counts from only some of the shards would mislead.
    let both = whole.controls.take().zip(part.controls);
    let both =
        both.filter(|(ours, theirs)| ours.iter().map(|it| &it.name).eq(theirs.iter().map(|it| &it.name)));
    whole.controls = both.map(|(mut controls, more)| {
        for (ours, theirs) in controls.iter_mut().zip(more) {
            let add = |sum: &mut usize, more| *sum = sum.saturating_add(more);
            add(&mut ours.passed, theirs.passed);
            add(&mut ours.caught_by_hidden, theirs.caught_by_hidden);
            for (manifest, more) in theirs.caught_by {
                add(ours.caught_by.entry(manifest).or_default(), more);
            }
        }
        controls
    });
    if whole.controls.is_none() {
        whole.cases.iter_mut().for_each(|case| case.catches.clear());
    }
    whole
}
