//! `fuzz`: searches beyond the cases for inputs on which a candidate and the oracle disagree.

mod known;
mod names;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tribunal_bridge::Confinement;

use super::curate::{NewCase, OnObjection, save_found};
use super::kept_queue::KeptQueue;
use super::names::{Names, Row, Searches, Settings, rows_in};
use super::replay::replay;
use super::search::{USUAL_TIME, random_seed};
use super::seeds;
use known::{Failing, Known};

use crate::fuzz::{Excuses, Finding};
use crate::judge::Who;
use crate::report::{
    Addition, AnswerDifference, Detail, Doubts, Ending, Extent, FindingReport, FuzzReport, Grain, Problem,
    RuleReport, Tally,
};
use crate::suite::Suite;
use crate::suite::lock::Corpus;
use crate::target::{Candidate, Target};
use crate::util::{Progress, Result, Status, Stop, escape, refuse};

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
    /// The functions, classes, methods and parameters to keep to, such as `f` or `Class.method`. The default is all.
    pub only: Vec<String>,
    /// Those to leave out, beside the ones that `skip` under `[fuzz]` names.
    pub skips: Vec<String>,
    /// A folder that keeps the queue of inputs from one run for the next.
    pub corpus: Option<PathBuf>,
    /// Stop at the first finding.
    pub first: bool,
    /// Report every finding and whole outputs, and not only a few of those that are alike.
    pub full: bool,
    /// Add the findings to `cases/published/fuzz.json`.
    pub save: bool,
    /// Let the inputs have side effects, as `side_effects = true` under `[fuzz]` does.
    pub side_effects: bool,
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
    suite.require_oracle("to say what is right on new inputs. One of its candidates can serve")?;
    let suite =
        suite.for_made_up_calls(options.side_effects).narrowed(&options.only, &options.skips).ready()?;
    let (suite, context, outside) = (&suite, &suite.context, options.cases.as_deref());
    let corpus = Corpus::load(suite, outside)?;
    let corpus = if outside.is_some() { corpus.require_cases(suite, outside)? } else { corpus };
    let mut published: Vec<_> = corpus.cases.iter().filter(|case| !case.is_hidden()).collect();
    if published.is_empty() && outside.is_some() {
        refuse!("there is no published case to start from, and hidden cases are never used");
    }
    let mut known = Known::load(suite, options.candidate.list_name(suite), &published)?;
    corpus.lock.require(suite)?;
    if options.save && outside.is_some() {
        // It is better refused now than after the search.
        Corpus::load(suite, None)?.lock.require(suite)?;
    }
    let seed = options.seed.unwrap_or_else(random_seed);
    let time = options.time.or(options.runs.is_none().then_some(USUAL_TIME));
    context.announce(Progress::Waiting("loading the oracle"));
    let (setup, Names { rows, exports }) = names::load(suite, &options.candidate, &published)?;
    let (candidate, as_written) = setup.compared.as_ref().expect("it was given a candidate");
    setup.start_candidate(&published)?;
    context.announce(Progress::KeepsResults);
    context.announce(Progress::Fuzzing { suite: &suite.name, candidate: &candidate.name, seed });
    let (start, stop) = (Instant::now(), Stop::of_search(&context.cancel, time));
    context.announce(Progress::Waiting("running the cases"));
    let extent = Extent::whole_if(options.full);
    let failing = Failing::find(suite, as_written, &mut known, &published, &stop, extent);
    as_written.candidate.hang_up();
    published.sort_by_key(|case| !failing.has(&case.request));
    let mut seeds = seeds::of_cases(published.iter().copied());
    let settings = Settings {
        seed,
        runs: options.runs,
        stops_at_first: options.first,
        extent,
        listed: known.requests(),
        excuses: known.excuses(),
        calls_unused_names: setup.contract(seeds.clone()).calls_unused_names,
        outlasts_self_comparison: false,
    };
    let load = |dir| KeptQueue::load(dir, &suite.name, suite, &setup, &seeds);
    let kept = options.corpus.as_deref().map(load).transpose()?;
    seeds.extend(kept.iter().flat_map(KeptQueue::seeds));
    let mut searches = Searches::new(suite, &setup, seeds, (rows, &exports), settings)?;
    // However long the cases took, the search gets half of the time.
    let left = stop.time_left().max(time.map(|time| time / 2));
    let stop = left.map_or(stop.clone(), |left| stop.without_deadline().within(left));
    context.announce(Progress::Exploring);
    let mut failure = searches.run(&stop).err();
    for case in published.iter().filter(|case| failing.has(&case.request)) {
        if let [index] = rows_in(&suite.codec, &searches.rows, &case.request)[..] {
            searches.rows[index].fails_case = true;
        }
    }
    let rows = &searches.rows;
    let mut findings =
        Vec::from_iter(rows.iter().flat_map(|row| row.findings.iter().map(move |it| (row, it))));
    findings.retain(|(_, finding)| !finding.is_repeat && !failing.has(&finding.request));
    findings.sort_by_key(|(_, finding)| (finding.gap.is_some(), finding.rank()));
    let ending = match () {
        _ if failure.is_some() => Ending::Failed,
        _ if context.cancel.is_requested() => Ending::Interrupted,
        _ => names::ending(rows),
    };
    let elapsed = start.elapsed();
    context.announce(Progress::Ended);
    if let Some(error) = failure.take_if(|error| error.is_self_comparison()) {
        // Such a candidate's answers mean nothing, and nor do the findings.
        return Err(error);
    }

    let stored = kept.as_ref().map(|kept| kept.store(&searches.handover())).transpose();
    let is_trusted = failure.as_ref().is_none_or(|error| error.status() != Status::Untrusted);
    let saved = (options.save && is_trusted).then(|| save(suite, &options.candidate, &findings)).transpose();
    let (saved, unsaved) = saved.map_or_else(|error| (None, Some(error)), |saved| (saved, None));
    let doubts = rows.iter().map(|row| row.doubts.clone()).fold(Doubts::default(), Doubts::plus);
    let failure = failure.or_else(|| {
        let tally = names::tally_of_calls(rows);
        require_comparison(&tally, &doubts, &failing).err().filter(|_| ending != Ending::Interrupted)
    });
    let is_timed = options.runs.is_none() && !options.first;
    let coverage = searches.coverage().filter(|_| rows.iter().any(|row| row.tally.branches.is_some()));
    let (tally, curve) = match &rows[..] {
        [row] => (row.tally, row.curve.clone()),
        _ => (Tally { branches: coverage.as_ref().map(|it| it.total), ..names::tally(rows) }, None),
    };
    let excused = |rule: usize| rows.iter().filter_map(|row| row.excused.get(rule)).sum();
    let mut names = searches.describe();
    names.iter_mut().for_each(|name| name.differences.clear());
    let cost = rows.first().filter(|_| names.is_empty()).and_then(|row| row.cost.clone());
    Ok(FuzzReport {
        suite: suite.name.clone(),
        candidate: candidate.name.clone(),
        seed,
        loosening: suite.loosening(),
        names,
        omissions: searches.omissions.clone(),
        failing_cases: failing.cases,
        more_findings: rows.iter().map(|row| row.more_findings).sum(),
        rules: RuleReport::all(&known.list, excused),
        findings: findings
            .iter()
            .map(|finding| describe(suite, candidate, &known, *finding, extent))
            .collect(),
        tally,
        enforcer: suite.confinement.enforcer(),
        coverage,
        port_coverage: searches.port_coverage(),
        curve,
        cost,
        doubts,
        untried_seeds: if is_timed { searches.untried_seeds() } else { 0 },
        elapsed,
        ending,
        was_to_save: options.save,
        saved,
        corpus: stored.as_ref().ok().cloned().flatten(),
        problems: unsaved.into_iter().chain(stored.err()).chain(failure).map(Problem::from).collect(),
    })
}

impl FuzzReport {
    /// Whether the candidate differs on some input or case.
    pub(crate) fn has_finding(&self) -> bool {
        self.tally.different > 0 || !self.failing_cases.is_empty()
    }

    /// A difference is a finding. A search that compared nothing, or was cancelled, is no success.
    pub fn status(&self) -> Status {
        let statuses = [
            Problem::worst(&self.problems),
            self.saved.as_ref().map_or(Status::Success, Addition::status),
            Status::Finding.when(self.has_finding()),
            Status::Interrupted.when(self.ending == Ending::Interrupted),
        ];
        statuses.into_iter().fold(Status::Success, Status::max)
    }
}

/// A search that found nothing must have had the chance to.
fn require_comparison(tally: &Tally, doubts: &Doubts, failing: &Failing) -> Result<()> {
    match (tally.compared(), tally.passed_over) {
        _ if tally.different > 0 || !failing.cases.is_empty() => Ok(()),
        _ if tally.stopped > 0 && tally.returned == tally.as_written => refuse!(
            "no new input was compared: each one that the oracle accepts was stopped before a side effect\n{}",
            Confinement::ADVICE
        ),
        _ if doubts.over_limit.is_some() && tally.same <= tally.as_written => {
            refuse!("no comparison was made: the candidate passed a limit on every input")
        }
        (0, 0) => refuse!(
            "no comparison was made: the time ran out, or no input could be made; add a case to start from"
        ),
        (0, _) => {
            refuse!("no comparison was made: the oracle abstained on every input, or could not decode it")
        }
        _ if failing.not_run > 0 => {
            refuse!(
                "the time ran out before the candidate had answered {} of the cases; give it more",
                failing.not_run
            )
        }
        _ if tally.same == 0 => refuse!("the two agreed on no input: the known failures excuse every one"),
        _ if tally.returned == 0 => {
            refuse!(
                "no call of the oracle ever returned, so only refusals were compared; add a case that it accepts"
            )
        }
        _ => Ok(()),
    }
}

fn describe(
    suite: &Suite,
    candidate: &Target,
    known: &Known<'_>,
    (row, finding): (&Row, &Finding),
    extent: Extent,
) -> FindingReport {
    let (Finding { request, answers, .. }, sides) = (finding, finding.sides(Who::Candidate));
    let mut detail = Detail::new(suite, request, &sides, extent);
    let mut differences =
        AnswerDifference::all(&suite.judge, &suite.codec, &sides, &request.input, Grain::Edits);
    let rules = known.apply_rules(request, answers, &mut differences);
    let position = finding.position_in(&differences).unwrap_or(0);
    if let Some(difference) = differences.get(position) {
        if position > 0 || !rules.is_empty() {
            detail.point_at(suite, request, difference);
        }
        if known.can_have_list && known::can_be_excused(&answers.oracle) {
            detail.offer_rule(difference, answers.candidate.outcome.fault_kind());
        }
    }
    let oracle = &finding.answers.oracle.outcome;
    FindingReport {
        name: suite.codec.io.takes_calls().then(|| escape::prose(&row.name)),
        detail,
        found_at: finding.found_at,
        is_wrong_answer: finding.is_wrong_answer(),
        oracle_answers: oracle.is_answer(),
        oracle_faults: oracle.fault_kind().is_some(),
        is_shrunk: finding.is_shrunk,
        is_repeatable: finding.is_repeatable,
        gap: finding.gap.clone(),
        also_in: finding.also_in.iter().map(escape::prose).collect(),
        replay: match finding.answers.candidate.outcome.imposed_fault() {
            Some(_) => String::new(),
            None => replay(suite, candidate, &finding.request),
        },
    }
}

fn save(suite: &Suite, candidate: &Candidate, findings: &[(&Row, &Finding)]) -> Result<Addition> {
    let answered = findings
        .iter()
        .map(|(_, finding)| finding)
        .filter(|finding| finding.answers.oracle.outcome.is_answer());
    let cases: Vec<_> = answered
        .map(|it| NewCase::found("fuzz", &it.request, "Found by `tribunal fuzz`.".to_owned()))
        .collect();
    save_found(suite, cases, MANIFEST, OnObjection::WriteNothing, Some(candidate))
}
