//! Compares the oracle with a candidate on inputs that have no frozen answer, or on one case in full.

use tribunal_bridge::{Answer, Request};

use crate::judge::Agreement;
use crate::party::Party;
use crate::report::{Detail, Extent, Testimony};
use crate::suite::{Case, Suite};
use crate::{Result, Verdict, parallel};

pub fn testimony<'a>(who: &'static str, answer: &'a Answer) -> Testimony<'a> {
    (who, &answer.outcome, &answer.log)
}

/// Asks both about each request. `detail_of_all` keeps the details of those that agree too.
pub fn inputs(
    suite: &Suite,
    [oracle, candidate]: [&Party; 2],
    requests: &[Request],
    extent: Extent,
    detail_of_all: bool,
) -> Result<Vec<(Agreement, Option<Detail>)>> {
    /// Few, because two answers for each are held at once.
    const BATCH: usize = 32;
    let jobs = suite.settings.jobs;
    let batches: Vec<_> = requests.chunks(parallel::batch_size(requests.len(), jobs).min(BATCH)).collect();
    let lists = parallel::map(&batches, jobs, |batch| {
        let answers = oracle.run_all(false, batch)?.into_iter().zip(candidate.run_all(false, batch)?);
        let compare = |(request, (wanted, given)): (&Request, (Answer, Answer))| {
            let agreement = Agreement::of(&wanted.outcome, &given.outcome);
            let sides = [testimony("oracle", &wanted), testimony("candidate", &given)];
            let is_shown = detail_of_all || agreement == Agreement::Different;
            (agreement, is_shown.then(|| Detail::new(suite, request, &sides, extent)))
        };
        Ok(batch.iter().zip(answers).map(compare).collect::<Vec<_>>())
    })?;
    Ok(lists.into_iter().flatten().collect())
}

/// Judges one case, and gives its details whatever the verdict, unless it is hidden.
pub fn case(
    suite: &Suite,
    parties: [&Party; 2],
    case: &Case,
    extent: Extent,
) -> Result<(Verdict, Option<Detail>)> {
    let [oracle, candidate] = parties.map(|party| party.answer(&[case], 1, |_, answer| answer));
    let (oracle, candidate) = (oracle?.remove(0), candidate?.remove(0));
    let frozen = case.frozen.iter().map(|frozen| ("frozen", frozen, &[][..]));
    let sides: Vec<_> =
        frozen.chain([testimony("oracle", &oracle), testimony("candidate", &candidate)]).collect();
    let verdict = Verdict::of(case.frozen.as_ref(), Some(&oracle.outcome), &candidate.outcome);
    Ok((verdict, Detail::of_case(suite, case, &sides, extent)))
}
