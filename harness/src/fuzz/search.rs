//! The search: round after round of inputs, until a limit is reached.

use std::time::Duration;

use tribunal_bridge::probe::Survey;
use tribunal_bridge::{Answer, Fault, FaultKind, Outcome, Request};

use super::Contract;
use super::api::Api;
use super::executor::{
    Execution, Executor, LANE, Pair, Sides, is_abridged, is_hang, is_imposed, is_stopped, is_timeout, kills,
};
use super::feedback::Feedback;
use super::generator::{Generator, Trial};
use super::input::Body;
use super::learn::{is_type_error, learn_types};
use super::triage::{Finding, Ruling, Triage, Workbench};
use super::watch::Limits;
use crate::judge::{Agreement, Excuse};
use crate::report::{Doubt, Doubts, Ending, Tally, shown_input};
use crate::util::{Cancel, Error, Progress, escape};

/// A round is an eighth of all the inputs before it, within these bounds. Small rounds learn sooner.
const ROUND: (u64, u64) = (8, 2 * LANE as u64);
/// A long search has less to learn, and takes a share as large as this, for the sake of more processes.
const LATE_SHARE: u64 = 256;
/// How many seeds show whether the probes leave the oracle time enough.
const SAMPLED_SEEDS: usize = 3;
/// How many inputs that the probes cut short are tried without them: this many, and one more now and then.
const SLOW_TRIES: u64 = 16;
const INPUTS_PER_SLOW_TRY: u64 = 200;
/// That ends once this many have taken too long even so.
const MAX_SLOW_FAILURES: u64 = 3;
/// A search ends once this many inputs differ and hardly any agree. One that kills a process counts as several.
const MAX_DIFFERENCES: u64 = 2000;
const DEATH_WEIGHT: u64 = 31;
const AGREEMENT_WEIGHT: u64 = 32;
/// After this many rounds in a row with no input, there is nothing more to try.
const IDLE_ROUNDS: u32 = 16;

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

/// Says why a disagreement is already known, if it is.
type Excuser<'a> = &'a dyn Fn(&Request, &Pair<Answer>) -> Option<Excuse>;

/// What a search tells its caller, and asks of it.
pub struct Hooks<'a> {
    /// Called after each round.
    pub on_progress: &'a dyn Fn(Progress<'_>),
    /// Called with each input on which the two agree, the oracle's answer, and whether the queue has taken it.
    pub on_input: &'a dyn Fn(&Request, &Answer, bool),
    /// Called when a branch is first taken, with its probe and the number of the input, from 1.
    pub on_branch: &'a dyn Fn(u32, u64),
    pub excuse: Excuser<'a>,
}

impl Hooks<'_> {
    pub const NONE: Hooks<'static> =
        Hooks { on_progress: &|_| (), on_input: &|_, _, _| (), on_branch: &|_, _| (), excuse: &|_, _| None };
}

#[must_use]
pub struct SearchResult {
    /// One for each cause, the gravest and shortest first.
    pub findings: Vec<Finding>,
    /// How many more were told apart, and are much like those.
    pub more: usize,
    pub tally: Tally,
    pub doubts: Doubts,
    /// How many inputs each rule excused, by its index.
    pub excused: Vec<u64>,
    /// The inputs that were being edited at the end: the shortest for each thing that the oracle did.
    pub queue: Vec<Request>,
    pub ending: Ending,
    /// The error that stopped the search, if one did. The findings before it still hold.
    pub failure: Option<Error>,
}

struct Search<'a> {
    contract: &'a Contract<'a>,
    api: &'a Api,
    executor: &'a Executor<'a>,
    hooks: &'a Hooks<'a>,
    generator: Generator<'a>,
    feedback: Feedback<'a>,
    triage: Triage,
    tally: Tally,
    doubts: Doubts,
    excused: Vec<u64>,
    has_hung: bool,
    /// How many inputs killed the candidate's process, up to the number that alone would end the search.
    deaths: u64,
    slow_tries: u64,
    slow_failures: u64,
}

/// Compares the candidate with the oracle.
pub fn search(contract: &Contract<'_>, sides: Sides<'_>, plan: &Plan, hooks: &Hooks<'_>) -> SearchResult {
    let mut executor = Executor::new(sides, contract.judge, plan);
    let survey = start_probes(&mut executor, contract);
    let mut api = Api::new(contract, &survey.interface);
    learn_types(&mut api, contract, &|requests| executor.ask_oracle(requests));
    let mut search = Search {
        contract,
        api: &api,
        executor: &executor,
        hooks,
        generator: Generator::new(contract, &api, plan.seed),
        feedback: Feedback::new(&survey, contract.only.is_none()),
        triage: Triage::default(),
        tally: Tally::default(),
        doubts: Doubts::default(),
        excused: Vec::new(),
        has_hung: false,
        deaths: 0,
        slow_tries: 0,
        slow_failures: 0,
    };
    search.learn_listed_causes();
    let ending = search.run();
    let (findings, more) = search.triage.into_findings();
    SearchResult {
        findings,
        more,
        tally: search.tally,
        doubts: search.doubts,
        excused: search.excused,
        queue: search.generator.queue.requests(),
        ending,
        failure: executor.take_failure(),
    }
}

/// Says where the probes are. An oracle so slow that they cut its ordinary inputs short goes without.
fn start_probes(executor: &mut Executor<'_>, contract: &Contract<'_>) -> Survey {
    let Some(probed) = executor.sides.probed.first() else { return Survey::default() };
    if let Err(error) = executor.plan.cancel.interrupting(|| probed.start())
        && !executor.plan.cancel.is_requested()
    {
        executor.fail(error);
    }
    let seeds: Vec<_> = contract.seeds.iter().take(SAMPLED_SEEDS).map(|seed| seed.request.clone()).collect();
    let answers = executor.ask(probed, &seeds, executor.limits());
    let survey = probed.facts().survey.unwrap_or_default();
    if answers.is_empty() || !answers.iter().all(is_timeout) {
        return survey;
    }
    executor.sides.probed = &[];
    Survey { interface: survey.interface, ..Survey::default() }
}

impl Search<'_> {
    fn learn_listed_causes(&mut self) {
        let (bench, triage) = self.for_triage();
        for batch in bench.contract.known.chunks(LANE) {
            let requests: Vec<_> = batch.iter().map(|request| (*request).clone()).collect();
            for (request, execution) in
                requests.iter().zip(bench.executor.execute(&requests, bench.executor.limits()))
            {
                let is_listed = |answers: &_| (bench.hooks.excuse)(request, answers) == Some(Excuse::Listed);
                if let Some(answers) = execution.and_then(Execution::into_difference).filter(is_listed) {
                    triage.learn_listed(bench, bench.finding(request.clone(), answers, 0));
                }
            }
        }
        triage.begin_search();
    }

    fn for_triage(&mut self) -> (Workbench<'_>, &mut Triage) {
        let Self { contract, api, executor, hooks, generator, feedback, triage, .. } = self;
        (Workbench { contract, api, dictionary: &generator.dictionary, executor, feedback, hooks }, triage)
    }

    fn run(&mut self) -> Ending {
        let (runs, mut idle_rounds) = (self.executor.plan.runs.unwrap_or(u64::MAX), 0);
        let most = (self.executor.sides.probed.len() * LANE) as u64;
        loop {
            let done = self.tally.inputs();
            let size = (done / 8)
                .clamp(ROUND.0, ROUND.1)
                .max((done / LATE_SHARE).min(most.max(ROUND.1)))
                .min(runs - done);
            let trials = self.generator.round(size as usize, self.executor);
            let requests: Vec<_> = trials.iter().map(|trial| trial.request.clone()).collect();
            for (trial, execution) in
                trials.into_iter().zip(self.executor.execute(&requests, self.executor.limits()))
            {
                if let Some(execution) = execution.filter(|_| !self.has_met_goal()) {
                    self.take_in(trial, execution);
                }
            }
            self.tally.branches = self.feedback.branches();
            (self.hooks.on_progress)(Progress::Fuzzed {
                inputs: self.tally.inputs(),
                branches: self.tally.branches.map(|it| (it.reached, it.total)),
                findings: self.triage.findings().count(),
            });
            idle_rounds = if self.tally.inputs() == done { idle_rounds + 1 } else { 0 };
            return match self.tally {
                _ if self.executor.has_failed() => Ending::Failed,
                _ if self.executor.plan.cancel.is_requested() => Ending::Interrupted,
                _ if self.has_hung => Ending::Hang,
                _ if self.has_met_goal()
                    || self.tally.inputs() >= runs
                    || self.executor.limits().is_late() =>
                {
                    Ending::AsPlanned
                }
                // A candidate that dies on every input is not started for ever.
                _ if idle_rounds == IDLE_ROUNDS && self.deaths > 0 => Ending::Plenty,
                _ if idle_rounds == IDLE_ROUNDS => Ending::Exhausted,
                Tally { same, known, different, .. }
                    if different + DEATH_WEIGHT * self.deaths
                        >= MAX_DIFFERENCES + AGREEMENT_WEIGHT * (same + known) =>
                {
                    Ending::Plenty
                }
                _ => continue,
            };
        }
    }

    fn has_met_goal(&self) -> bool {
        self.executor.plan.goal != Goal::All && self.triage.findings().next().is_some()
    }

    fn take_in(&mut self, trial: Trial<'_>, mut execution: Execution) {
        if trial.seed.is_some_and(|seed| seed.frozen.is_some())
            && [Some(&execution.oracle), execution.candidate.as_ref()].into_iter().flatten().any(is_imposed)
            && let Some(as_written) = self.executor.execute_as_written(&trial.request)
        {
            self.tally.as_written += u64::from(as_written.oracle.outcome.output().is_some());
            execution = as_written;
        }
        let outcome = &execution.oracle.outcome;
        if let Some((case, frozen)) = trial.seed.and_then(|seed| seed.frozen)
            && !is_imposed(&execution.oracle)
            && !self.gives(&trial.request, frozen, outcome)
        {
            return self.executor.fail(Error::OracleDrifted { case: case.to_owned() });
        }
        self.tally.returned += u64::from(outcome.output().is_some());
        self.tally.too_slow += u64::from(is_timeout(&execution.oracle));
        let is_costly = matches!(outcome, Outcome::Fault(fault) if fault.is_exhaustion());
        let has_cost_a_process = is_imposed(&execution.oracle) && execution.oracle.observation.is_none();
        self.generator.costly += u64::from(is_costly) * if has_cost_a_process { DEATH_WEIGHT } else { 1 };
        // Where the types are a guess, this is how the oracle says that the guess was wrong.
        let is_guess = || {
            let body = trial.entry.as_ref().map(|entry| &entry.input.body);
            matches!(body, Some(Body::Calls(calls)) if self.api.has_guessed_type(calls))
        };
        let is_ill_typed = is_type_error(outcome) && is_guess();
        let is_fatal =
            execution.candidate.as_ref().is_some_and(|it| has_crashed(it) || is_hang(it) || is_stopped(it));
        if is_ill_typed && trial.seed.is_none() && !is_fatal {
            execution.agreement = Agreement::PassedOver;
        } else if is_timeout(&execution.oracle) {
            self.try_slow_input(&trial.request, &mut execution);
            return self.count(trial.request, execution);
        }
        if let Some(entry) = trial.entry.filter(|_| {
            (execution.oracle.outcome.is_answer() && !is_ill_typed) || (trial.seed.is_some() && !is_costly)
        }) {
            let features = self.feedback.features(
                &self.generator.dictionary,
                &entry.input,
                &execution.oracle,
                execution.candidate.as_ref(),
            );
            features.new_branches.iter().for_each(|it| (self.hooks.on_branch)(*it, self.tally.inputs() + 1));
            // What differs would mostly lead to more of the same.
            if execution.agreement != Agreement::Different
                || trial.seed.is_some()
                || features.has_new_branch()
            {
                let is_kept =
                    self.generator.queue.offer(entry, &features, execution.oracle.outcome.output().is_some());
                if execution.agreement == Agreement::Same && !is_abridged(&execution.oracle) {
                    (self.hooks.on_input)(&trial.request, &execution.oracle, is_kept);
                }
            }
        }
        self.count(trial.request, execution);
    }

    /// Whether the oracle gives a seed's frozen answer. If it does not, it is asked without probes and confinement.
    fn gives(&self, request: &Request, frozen: &Outcome, outcome: &Outcome) -> bool {
        let (executor, is_right) =
            (self.executor, |outcome: &Outcome| self.contract.judge.agrees(frozen, outcome));
        let oracle = executor.sides.as_written.map_or(executor.sides.oracle, |sides| sides.oracle);
        is_right(outcome)
            || executor
                .ask(oracle, std::slice::from_ref(request), executor.limits())
                .iter()
                .all(|it| is_right(&it.outcome))
    }

    /// Probes make the oracle slow, so it may be quick without them. If not, the candidate may still crash.
    fn try_slow_input(&mut self, request: &Request, execution: &mut Execution) {
        let (executor, Some(candidate)) = (self.executor, self.executor.sides.candidate) else { return };
        if self.slow_failures >= MAX_SLOW_FAILURES
            || self.slow_tries >= SLOW_TRIES + self.tally.inputs() / INPUTS_PER_SLOW_TRY
        {
            return;
        }
        self.slow_tries += 1;
        let silence = Duration::from_millis(300) + 3 * executor.slowest_answer();
        let ask = |target, limits| executor.ask(target, std::slice::from_ref(request), limits).pop();
        let brief = Limits { silence, ..executor.limits() };
        let was_cut_short = !is_hang(&execution.oracle);
        let wanted = was_cut_short
            .then(|| ask(executor.sides.oracle, brief))
            .flatten()
            .filter(|it| it.outcome.is_answer());
        self.slow_failures += u64::from(wanted.is_none());
        let Some(given) = ask(candidate, if wanted.is_some() { executor.limits() } else { brief }) else {
            return;
        };
        let oracle = wanted.unwrap_or_else(|| execution.oracle.clone());
        let agreement = self.contract.judge.agreement(&oracle.outcome, &given.outcome);
        *execution = Execution { oracle, candidate: Some(given), agreement };
    }

    /// Counts an input that was not compared, and says so if confinement is why.
    fn pass_over(&mut self, request: &Request, oracle: &Answer, candidate: Option<&Answer>) {
        self.tally.passed_over += 1;
        match (oracle.outcome.imposed_fault(), candidate.and_then(|answer| answer.outcome.imposed_fault())) {
            (Some(fault), _) | (None, Some(fault)) if fault.kind == FaultKind::Stopped => {
                self.tally.stopped += 1;
                note(&mut self.doubts.stopped, self.contract, request, Some(fault));
            }
            // What is too much for the oracle is outside the contract, as a hang of the oracle is.
            (None, Some(fault)) if oracle.outcome.is_answer() => {
                note(&mut self.doubts.over_limit, self.contract, request, Some(fault))
            }
            _ => {}
        }
    }

    fn count(&mut self, request: Request, execution: Execution) {
        match (execution.agreement, &execution.candidate) {
            (Agreement::Same, candidate) => {
                let is_loosened =
                    |it: &Answer| self.contract.judge.is_loosened(&execution.oracle.outcome, &it.outcome);
                self.tally.loosened += u64::from(candidate.as_ref().is_some_and(is_loosened));
                if candidate.as_ref().is_some_and(|answer| answer.files_left != execution.oracle.files_left) {
                    note(&mut self.doubts.other_files, self.contract, &request, None);
                }
                return self.tally.same += 1;
            }
            (Agreement::PassedOver, _) | (_, None) => {
                return self.pass_over(&request, &execution.oracle, execution.candidate.as_ref());
            }
            (Agreement::Different, Some(_)) => {}
        }
        let answers = execution.into_difference().expect("they differ");
        let (hangs, number) = (is_hang(&answers.candidate), self.tally.inputs() + 1);
        self.deaths =
            (self.deaths + u64::from(kills(&answers.candidate))).min(MAX_DIFFERENCES / DEATH_WEIGHT);
        let stopped = is_stopped(&answers.candidate).then(|| (request.clone(), answers.clone()));
        let (bench, triage) = self.for_triage();
        let found = bench.finding(request, answers, number);
        let is_sought = bench.executor.plan.goal != Goal::FirstWrongAnswer || found.is_wrong_answer();
        match if is_sought { triage.rule_on(bench, found) } else { Ruling::Finding } {
            Ruling::Finding => {
                self.tally.different += 1;
                self.has_hung |= hangs;
            }
            Ruling::Unconfirmed => match stopped {
                Some((request, answers)) => {
                    self.pass_over(&request, &answers.oracle, Some(&answers.candidate))
                }
                None => self.tally.passed_over += 1,
            },
            Ruling::Known(excuse) => {
                self.tally.known += 1;
                if let Excuse::Rule(index) = excuse {
                    self.excused.resize(self.excused.len().max(index + 1), 0);
                    self.excused[index] += 1;
                }
            }
        }
    }
}

fn note(doubt: &mut Option<Doubt>, contract: &Contract<'_>, request: &Request, fault: Option<&Fault>) {
    let first = || Doubt {
        count: 0,
        first: shown_input(contract.codec.io.input, request),
        reason: fault.map(|fault| escape::prose(fault.reason())),
    };
    doubt.get_or_insert_with(first).count += 1;
}

fn has_crashed(answer: &Answer) -> bool {
    answer.outcome.fault_kind() == Some(FaultKind::Crash)
}
