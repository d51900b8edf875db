//! `fuzz`: searches beyond the cases for inputs on which a candidate and the oracle disagree.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::curate::{NewCase, save_found};
use super::replay::replay;
use super::seeds::{self, OracleWords};
use crate::fuzz::{Finding, Goal, Hooks, Plan, SearchResult, search};
use crate::judge::Who;
use crate::report::{Addition, Detail, Ending, Extent, FindingReport, FuzzReport, Problem, Tally};
use crate::suite::Suite;
use crate::suite::lock::Corpus;
use crate::target::{Candidate, Target};
use crate::util::{Error, Progress, Result, Status, refuse};

const USUAL_TIME: Duration = Duration::from_secs(30);
/// The published manifest that findings are added to.
const MANIFEST: &str = "fuzz";

/// What to search for, and for how long. The default is 30 seconds on the suite's first candidate.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FuzzOptions {
    /// The candidate to compare with the oracle.
    pub candidate: Candidate,
    /// How long to search. With `runs` alone, there is no limit.
    pub time: Option<Duration>,
    /// How many inputs to try.
    pub runs: Option<u64>,
    /// With `runs`, a seed gives the same result every time. The default is a random one.
    pub seed: Option<u64>,
    /// A manifest or a folder of them to start from, in place of the published cases. They need no answers.
    pub cases: Option<PathBuf>,
    /// Stop at the first finding.
    pub first: bool,
    /// Add the findings to `cases/published/fuzz.json`.
    pub save: bool,
}

/// Searches for inputs on which the candidate and the oracle disagree, and shrinks them.
///
/// ```no_run
/// use tribunal::ops::{FuzzOptions, fuzz};
///
/// let mut options = FuzzOptions::default();
/// options.runs = Some(100_000);
/// for finding in fuzz(&tribunal::Suite::open("suite")?, &options)?.findings {
///     println!("{}: {}", finding.detail.input, finding.detail.symptom);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fuzz(suite: &Suite, options: &FuzzOptions) -> Result<FuzzReport> {
    let suite = &suite.ready()?;
    let (context, outside) = (&suite.context, options.cases.as_deref());
    let corpus = Corpus::load(suite, outside)?.require_cases(suite, outside)?;
    let words = OracleWords::read(suite)?;
    let seeds = words.corpus(suite, seeds::of_cases(&corpus.cases))?;
    let (oracle, candidate) = (Target::oracle(suite)?, Target::candidate(suite, &options.candidate)?);
    corpus.lock.require(suite)?;
    if options.save && outside.is_some() {
        // It is better refused now than after the search.
        Corpus::load(suite, None)?.lock.require(suite)?;
    }
    let plan = Plan {
        seed: options.seed.unwrap_or_else(|| fastrand::u32(..).into()),
        runs: options.runs,
        time: options.time.or(options.runs.is_none().then_some(USUAL_TIME)),
        jobs: context.jobs,
        goal: if options.first { Goal::First } else { Goal::All },
        timeout: suite.deadlines().request,
        cancel: context.cancel.clone(),
    };
    context.announce(Progress::KeepsResults);
    context.announce(Progress::Fuzzing { suite: &suite.name, candidate: &candidate.name, seed: plan.seed });
    let (start, hooks) = (Instant::now(), Hooks { on_progress: &|it| context.announce(it), ..Hooks::NONE });
    let SearchResult { findings, tally, ending, failure } =
        search(&seeds, &oracle, Some(&candidate), &plan, &hooks);
    let elapsed = start.elapsed();
    context.announce(Progress::Ended);
    if let Some(error @ Error::Implementation { cause: tribunal_bridge::Error::RanOracle, .. }) = failure {
        // Such a candidate's answers mean nothing, and nor do the findings.
        return Err(error);
    }

    let is_trusted = failure.as_ref().is_none_or(|error| error.status() != Status::Untrusted);
    let saved = (options.save && is_trusted).then(|| save(suite, &findings)).transpose();
    let (saved, unsaved) = saved.map_or_else(|error| (None, Some(error)), |saved| (saved, None));
    let failure =
        failure.or_else(|| require_comparison(&tally).err().filter(|_| ending != Ending::Interrupted));
    Ok(FuzzReport {
        suite: suite.name.clone(),
        candidate: candidate.name.clone(),
        seed: plan.seed,
        loosening: suite.loosening(),
        findings: findings.iter().map(|finding| describe(suite, &candidate, finding)).collect(),
        tally,
        elapsed,
        ending,
        was_to_save: options.save,
        saved,
        problems: unsaved.into_iter().chain(failure).map(Problem::from).collect(),
    })
}

impl FuzzReport {
    /// A difference is a finding. A search that compared nothing, or was cancelled, is no success.
    pub fn status(&self) -> Status {
        let statuses = [
            Problem::worst(&self.problems),
            self.saved.as_ref().map_or(Status::Success, Addition::status),
            Status::Finding.when(self.tally.different > 0),
            Status::Interrupted.when(self.ending == Ending::Interrupted),
        ];
        statuses.into_iter().fold(Status::Success, Status::max)
    }
}

fn require_comparison(tally: &Tally) -> Result<()> {
    match (tally.same + tally.different, tally.passed_over) {
        (0, 0) => refuse!("no comparison was made before the time ran out"),
        (0, _) => {
            refuse!("no comparison was made: the oracle abstained on every input, or could not decode it")
        }
        _ => Ok(()),
    }
}

fn describe(suite: &Suite, candidate: &Target, finding: &Finding) -> FindingReport {
    let oracle = &finding.answers.oracle.outcome;
    FindingReport {
        detail: Detail::new(suite, &finding.request, &finding.sides(Who::Candidate), Extent::Excerpt),
        is_wrong_answer: finding.is_wrong_answer(),
        oracle_answers: oracle.is_answer(),
        oracle_faults: oracle.fault_kind().is_some(),
        is_shrunk: finding.is_shrunk,
        is_repeatable: finding.is_repeatable,
        replay: replay(suite, candidate, &finding.request),
    }
}

fn save(suite: &Suite, findings: &[Finding]) -> Result<Addition> {
    let answered = findings.iter().filter(|finding| finding.answers.oracle.outcome.is_answer());
    let cases: Vec<_> = answered
        .map(|it| NewCase::found("fuzz", &it.request, "Found by `tribunal fuzz`.".to_owned()))
        .collect();
    if cases.is_empty() { Ok(Addition::default()) } else { save_found(suite, cases, MANIFEST) }
}
