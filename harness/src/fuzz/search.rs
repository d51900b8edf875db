//! The search: round after round of inputs, until a limit is reached or there is enough to report.

use std::time::{Duration, Instant};

use tribunal_bridge::{Outcome, Request};

use super::SeedCorpus;
use super::executor::{Execution, Executor, Limits, is_abridged};
use super::findings::{self, Finding, Look};
use super::generator::{Generator, Round};
use super::pool::Pool;
use super::shrink::Shrinker;
use crate::report::{Ending, Tally};
use crate::target::Target;
use crate::util::{Cancel, Error, Progress};

/// A round is a quarter of all the inputs before it, within these bounds.
const ROUND: (u64, u64) = (16, 4096);
const MAX_FINDINGS: usize = 10;
/// How many findings are shrunk once the candidate is plainly wrong everywhere.
const FEW_FINDINGS: usize = 3;
const MAX_LOOKS: usize = 512;
/// How long a request that is under way, and then shrinking, may go on after the time is up.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Every kind of finding.
    All,
    /// The first finding.
    First,
    /// The first on which both sides answer. Faults are counted as differing, but are no findings.
    FirstWrongAnswer,
}

pub struct Plan {
    pub seed: u64,
    /// How many inputs to try, the seeds among them and shrinking aside.
    pub runs: Option<u64>,
    pub time: Option<Duration>,
    pub jobs: usize,
    pub goal: Goal,
    /// The deadline for one request.
    pub timeout: Duration,
    pub cancel: Cancel,
}

/// What a search tells its caller as it goes.
pub struct Hooks<'a> {
    /// Called after each round, and before each shrinking.
    pub on_progress: &'a dyn Fn(Progress<'_>),
    /// Called from any thread with each input that the search makes, and the oracle's outcome for it.
    pub on_input: &'a (dyn Fn(&Request, &Outcome) + Sync),
}

impl Hooks<'_> {
    pub const NONE: Hooks<'static> = Hooks { on_progress: &|_| (), on_input: &|_, _| () };
}

#[must_use]
pub struct SearchResult {
    /// One of each kind, the shortest first.
    pub findings: Vec<Finding>,
    pub tally: Tally,
    pub ending: Ending,
    /// The error that stopped the search, if one did. The findings before it still hold.
    pub failure: Option<Error>,
}

struct Search<'a> {
    corpus: &'a SeedCorpus<'a>,
    plan: &'a Plan,
    executor: Executor<'a>,
    hooks: &'a Hooks<'a>,
    deadline: Option<Instant>,
    /// When shrinking must end. It is set by the first shrinking that would otherwise have too little time.
    last_call: Option<Instant>,
    tally: Tally,
    findings: Vec<Finding>,
    /// How often each look has been met.
    looks: Vec<(Look, u64)>,
    shrinking_tries: u64,
}

/// Compares `candidate` with `oracle`. With no candidate it only explores the oracle, whose faults are still findings.
pub fn search(
    corpus: &SeedCorpus<'_>,
    oracle: &Target,
    candidate: Option<&Target>,
    plan: &Plan,
    hooks: &Hooks<'_>,
) -> SearchResult {
    let mut search = Search {
        corpus,
        plan,
        executor: Executor::new(oracle, candidate, &corpus.judge, plan),
        hooks,
        deadline: plan.time.and_then(|time| Instant::now().checked_add(time)),
        last_call: None,
        tally: Tally::default(),
        findings: Vec::new(),
        looks: Vec::new(),
        shrinking_tries: 0,
    };
    let ending = search.run();
    SearchResult {
        findings: search.findings,
        tally: search.tally,
        ending,
        failure: search.executor.into_failure(),
    }
}

impl Search<'_> {
    fn run(&mut self) -> Ending {
        let (corpus, runs) = (self.corpus, self.plan.runs.unwrap_or(u64::MAX));
        let (mut pool, mut generator, mut made) =
            (Pool::default(), Generator::new(corpus, self.plan.seed), 0);
        let mut generate = |pool: &Pool| {
            let size = (made / 4).clamp(ROUND.0, ROUND.1).min(runs - made);
            let round = generator.round(size as usize, pool);
            made += round.requests.len() as u64;
            round
        };
        let mut round = generate(&pool);
        while !round.requests.is_empty() {
            let on_input = self.hooks.on_input;
            let observe = |index, outcome: &Outcome| {
                on_input(&round.requests[index], outcome);
                (
                    corpus.vocabulary.behaviour(&round.requests[index], outcome),
                    drift(corpus, &round, index, outcome),
                )
            };
            // The next round is made meanwhile, from what was known before this one.
            let (next, executions) = std::thread::scope(|scope| {
                let next = scope.spawn(|| generate(&pool));
                let executions = self.executor.execute(&round.requests, self.limits(), observe);
                (next.join().expect("making inputs does not panic"), executions)
            });
            let is_cut_short = executions.iter().any(Option::is_none);
            let mut differing = Vec::new();
            for (request, execution) in round.requests.into_iter().zip(executions) {
                let Some((execution, (behaviour, drift))) = execution else { continue };
                if let Some(error) = drift {
                    self.executor.fail(error);
                    break;
                }
                match execution {
                    Execution::Same | Execution::Loosened => {
                        self.tally.loosened += u64::from(matches!(execution, Execution::Loosened));
                        self.tally.same += 1;
                        pool.offer(&request, &behaviour);
                    }
                    Execution::PassedOver => self.tally.passed_over += 1,
                    Execution::Differs(answers) => differing.push(Finding::new(corpus, request, *answers)),
                }
            }
            self.tally.different += differing.len() as u64;
            self.tally.behaviours = pool.len();
            if let Some(ending) = self.examine(differing, is_cut_short) {
                return ending;
            }
            round = next;
        }
        Ending::AsPlanned
    }

    fn is_wrong_everywhere(&self) -> bool {
        let Tally { same, different, .. } = self.tally;
        different >= 16 + same * 8 || different >= 256 + same
    }

    fn progress(&self, is_shrinking: bool) -> Progress<'static> {
        let (inputs, behaviours) = (self.tally.inputs(), self.tally.behaviours);
        Progress::Fuzzed { inputs, behaviours, findings: self.findings.len(), is_shrinking }
    }

    /// The suite's timeout comes first, but the replay that would follow it is not waited for.
    fn limits(&self) -> Limits {
        let (answer, start_up) = (self.executor.slowest_answer(), self.executor.slowest_start());
        let silence = self.plan.timeout.saturating_add(Duration::from_secs(1) + 2 * start_up);
        let late_silence = GRACE + 10 * answer + 2 * start_up;
        Limits { deadline: self.deadline, silence, late_silence, is_whole: false }
    }

    /// Shrinks those of a round's findings that may be news, and says whether the search is over.
    fn examine(&mut self, mut differing: Vec<Finding>, is_cut_short: bool) -> Option<Ending> {
        let has_hung = differing.iter().any(Finding::hangs);
        let most = match self.plan.goal {
            Goal::All if self.is_wrong_everywhere() => FEW_FINDINGS,
            Goal::All => MAX_FINDINGS,
            Goal::First | Goal::FirstWrongAnswer => 1,
        };
        differing.retain(|finding| self.plan.goal != Goal::FirstWrongAnswer || finding.is_wrong_answer());
        differing.sort_by_key(|finding| (!finding.hangs(), finding.request.input.len()));
        for finding in differing {
            if (self.findings.len() < most || finding.hangs()) && self.is_worth_shrinking(&finding) {
                (self.hooks.on_progress)(self.progress(true));
                self.take_up(finding);
            }
        }
        self.findings.truncate(if most == 1 { 1 } else { usize::MAX });
        (self.hooks.on_progress)(self.progress(false));
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        match self.plan.goal {
            _ if self.executor.has_failed() => Some(Ending::Failed),
            _ if self.plan.cancel.is_requested() => Some(Ending::Interrupted),
            _ if has_hung => Some(Ending::Hang),
            Goal::First | Goal::FirstWrongAnswer if !self.findings.is_empty() => Some(Ending::AsPlanned),
            _ if is_late => Some(Ending::AsPlanned),
            Goal::All if most == FEW_FINDINGS || self.findings.len() >= most => Some(Ending::Plenty),
            // A side that has never answered anything is given up on.
            _ => is_cut_short.then_some(Ending::Plenty),
        }
    }

    /// The first of each look is, and ever fewer of the later ones, which may hide another mistake. They
    /// never take most of the search's effort.
    fn is_worth_shrinking(&mut self, finding: &Finding) -> bool {
        let is_affordable = self.shrinking_tries < 4000 + self.tally.inputs() / 2;
        if !is_affordable && !finding.hangs() {
            return false;
        }
        let Some((_, count)) = self.looks.iter_mut().find(|(look, _)| look.resembles(&finding.look)) else {
            let has_room = self.looks.len() < MAX_LOOKS;
            self.looks.extend(has_room.then_some((finding.look, 1)));
            return has_room || finding.hangs();
        };
        *count += 1;
        finding.is_wrong_answer() && count.is_power_of_two() && !self.is_wrong_everywhere()
    }

    fn take_up(&mut self, found: Finding) {
        let now = Instant::now();
        if self.deadline.is_some_and(|deadline| now > deadline) {
            self.last_call.get_or_insert(now + GRACE);
        }
        let deadline = self.last_call.or(self.deadline.and_then(|deadline| deadline.checked_add(GRACE)));
        let full = Limits { deadline, ..self.limits() };
        // A hang is shrunk by what is much slower than any answer so far, or each step would take a timeout.
        let (answer, start_up) = (self.executor.slowest_answer(), self.executor.slowest_start());
        let least =
            if found.hangs() { Duration::from_millis(100) } else { Duration::from_secs(3) + 3 * start_up };
        let brief = Limits { silence: full.silence.min(least + 3 * answer), ..full };
        let mut shrinker = Shrinker::new(self.corpus, &self.executor, brief);
        let alike = shrinker.shrink(found.clone(), &|it| it.look.resembles(&found.look));
        let mut shrunk = vec![alike.clone()];
        if found.is_wrong_answer() && alike.is_shrunk {
            let least = shrinker.shrink(alike.clone(), &Finding::is_wrong_answer);
            shrunk.retain(|alike| !least.explains(alike, self.corpus));
            shrunk.push(least);
        }
        self.shrinking_tries += shrinker.tries as u64;
        for finding in shrunk {
            let finding = self.confirm(finding, &found, full);
            findings::file(self.corpus, &mut self.findings, finding);
        }
    }

    /// Asks once more, under the suite's own timeout and for whole outputs, if there is time.
    fn confirm(&self, finding: Finding, found: &Finding, limits: Limits) -> Finding {
        let is_needless = finding.hangs() && finding.request == found.request;
        let cost = if finding.hangs() { self.plan.timeout } else { Duration::ZERO };
        let is_late = limits.deadline.is_some_and(|it| it.saturating_duration_since(Instant::now()) < cost);
        if is_needless || is_late {
            return finding;
        }
        let deadline = limits.deadline.filter(|_| !finding.answers.both().into_iter().any(is_abridged));
        let limits = Limits { deadline, is_whole: true, ..limits };
        match self.executor.execute(std::slice::from_ref(&finding.request), limits, |_, _| ()).pop().flatten()
        {
            Some((Execution::Differs(answers), ())) => Finding { answers: *answers, ..finding },
            Some(_) if finding.hangs() => Finding { is_shrunk: false, ..found.clone() },
            Some(_) => Finding { is_repeatable: false, ..finding },
            None => finding,
        }
    }
}

/// The error if the request at `index` is a seed, and the oracle does not give its frozen answer.
fn drift(corpus: &SeedCorpus<'_>, round: &Round, index: usize, outcome: &Outcome) -> Option<Error> {
    let (case, frozen) = corpus.seeds[round.seeds.clone()].get(index)?.frozen?;
    (!corpus.judge.agrees(frozen, outcome)).then(|| Error::OracleDrifted { case: case.to_owned() })
}
