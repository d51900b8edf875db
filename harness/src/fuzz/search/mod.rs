//! The search: round after round of inputs, until a limit is reached. It can then be given more and run again.

mod reading;
mod review;

use std::sync::Arc;
use std::time::Duration;

pub use reading::Reading;
use review::Review;
use tribunal_bridge::probe::{Study, Survey};
use tribunal_bridge::value::{Calls, Value};
use tribunal_bridge::{Answer, Fault, FaultKind, Outcome, Request};

use crate::fuzz::answers::{has_crashed, is_abridged, is_hang, is_imposed, is_stopped, is_timeout, kills};
use crate::fuzz::api::Api;
use crate::fuzz::api::items::Item;
use crate::fuzz::checklist::Checklist;
use crate::fuzz::checklist::gaps::Gaps;
use crate::fuzz::contract::Contract;
use crate::fuzz::executor::{Execution, Executor};
use crate::fuzz::feedback::{BranchLog, Feedback};
use crate::fuzz::finding::Finding;
use crate::fuzz::generator::{Generator, Trial};
use crate::fuzz::groups::Triaged;
use crate::fuzz::learn::{learn_from, learn_types};
use crate::fuzz::parts::Parts;
use crate::fuzz::pipeline::{BATCH, Pipeline};
use crate::fuzz::plan::{Hooks, Plan, Sides};
use crate::fuzz::triage::Triage;
use crate::fuzz::watch::Limits;
use crate::judge::{Agreement, Judge};
use crate::report::{Doubt, Doubts, Ending, Extent, Tally, shown_input};
use crate::util::{Error, Progress, Stop, escape};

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
/// After this many inputs, and each time that there are four times as many, the queue is used to learn types.
const FIRST_LESSON: u64 = 48;
/// After this many rounds in a row with no input, there is nothing more to try.
const IDLE_ROUNDS: u32 = 16;

/// Compares a candidate with the oracle, and keeps all that it learns.
pub struct Search<'a> {
    pub tally: Tally,
    pub doubts: Doubts,
    /// How many inputs each rule has excused, by its index.
    pub excused: Vec<u64>,
    /// The inputs of earlier searches that it has tried. Those that are still of use are in its queue.
    pub retried: Vec<&'a Request>,
    stops_at_first: bool,
    /// The number of inputs at which it stops.
    last_input: u64,
    /// Other threads share it during a run.
    executor: Arc<Executor<'a>>,
    generator: Generator<'a>,
    feedback: Feedback,
    triage: Triage,
    checklist: Checklist,
    gaps: Gaps,
    /// The finding that stands for each gap.
    gap_findings: Vec<(Item, Finding)>,
    /// The number of inputs at which the types that are still not known are looked for again.
    next_lesson: u64,
    /// False until there has been time to find the types that the oracle accepts.
    knows_types: bool,
    has_hung: bool,
    /// How many inputs killed the candidate's process, up to the number that alone would end the search.
    deaths: u64,
    /// How many inputs differed only in ways of the interface that were reported already.
    repeats: u64,
    slow_tries: u64,
    slow_failures: u64,
}

/// Says where the probes are. An oracle so slow that they cut its ordinary inputs short goes without.
fn start_probes(executor: &mut Executor<'_>, contract: &Contract<'_>) -> Arc<Survey> {
    let Some(probed) = executor.sides.probed.first() else { return Arc::default() };
    executor.client.start(probed);
    let seeds: Vec<_> = contract.seeds.iter().take(SAMPLED_SEEDS).map(|seed| seed.request.clone()).collect();
    let answers = executor.ask(probed, &seeds, &executor.client.limits());
    let survey = probed.facts().survey.unwrap_or_default();
    if answers.is_empty() || !answers.iter().all(is_timeout) {
        return survey;
    }
    executor.sides.probed = &[];
    Arc::new(Survey { interface: survey.interface.clone(), ..Survey::default() })
}

impl<'a> Search<'a> {
    pub fn new(mut contract: Contract<'a>, sides: Sides<'a>, plan: &Plan, stop: &Stop) -> Self {
        let earlier = Vec::from_iter(contract.seeds.extract_if(.., |seed| seed.is_made_up));
        let mut executor = Executor::new(sides, contract.judge, plan, stop);
        let survey = start_probes(&mut executor, &contract);
        let api = Api::new(&contract, &survey.interface);
        Self {
            tally: Tally::default(),
            doubts: Doubts::default(),
            excused: Vec::new(),
            retried: Vec::new(),
            stops_at_first: plan.stops_at_first,
            last_input: 0,
            executor: Arc::new(executor),
            feedback: Feedback::new(survey, contract.only.is_none()),
            generator: Generator::new(contract, api, plan.seed).going_on_from(earlier),
            triage: Triage::default(),
            checklist: Checklist::default(),
            gaps: Gaps::default(),
            gap_findings: Vec::new(),
            next_lesson: FIRST_LESSON,
            knows_types: false,
            has_hung: false,
            deaths: 0,
            repeats: 0,
            slow_tries: 0,
            slow_failures: 0,
        }
    }

    /// Tries so many more inputs, the seeds among them and shrinking aside, unless the stop comes first or there is a
    /// reason to end early. An error is left with the stop, and the findings before it still hold.
    pub fn run(&mut self, runs: Option<u64>, stop: &Stop, hooks: &Hooks<'_>) -> Ending {
        self.last_input = self.tally.inputs().saturating_add(runs.unwrap_or(u64::MAX));
        Arc::get_mut(&mut self.executor).expect("no run is under way").client.stop = stop.clone();
        self.triage.resume();
        if !self.knows_types {
            let Generator { contract, api, .. } = &mut self.generator;
            learn_types(api, contract, &|requests| self.executor.ask_oracle(requests));
            self.checklist.draw_up(api, contract);
            self.knows_types = !stop.is_late();
        }
        self.learn_listed_causes(hooks);
        let executor = self.executor.clone();
        std::thread::scope(|scope| self.run_rounds(Pipeline::new(scope, &executor), hooks))
    }

    /// One for each cause, the gravest and shortest first, and last one for each gap. Also gives how many
    /// more there are that are much like those.
    pub fn findings(&self, extent: Extent) -> (Vec<Finding>, usize) {
        let (mut findings, more) = self.triage.groups.selection(extent);
        findings.extend(self.gap_findings.iter().map(|(_, finding)| finding.clone()));
        (findings, more)
    }

    /// The inputs that are being edited: the shortest for each thing that the oracle did.
    pub fn queue(&self) -> impl Iterator<Item = &Request> {
        self.generator.queue.requests()
    }

    pub fn reached(&self) -> &BranchLog {
        &self.feedback.reached
    }

    fn judge(&self) -> &'a Judge {
        self.generator.contract.judge
    }

    /// Only the first run has anything to do here.
    fn learn_listed_causes(&mut self, hooks: &Hooks<'_>) {
        let requests = Vec::from_iter(self.generator.contract.known.drain(..).cloned());
        if requests.is_empty() {
            return;
        }
        let (parts, triage) = self.for_triage(hooks);
        let execute = |batch| parts.executor.execute(batch, &parts.executor.client.limits());
        let executions = requests.iter().zip(requests.chunks(BATCH).flat_map(execute));
        let listed = executions
            .filter_map(|(request, execution)| Some((request.clone(), execution?.into_difference()?)))
            .filter(|(request, answers)| parts.is_listed(request, answers))
            .flat_map(|(request, answers)| {
                [parts.earlier_steps(&request, &answers), Some((request, answers))]
            })
            .flatten()
            .filter_map(|(request, answers)| parts.finding(request, answers, 0).0);
        triage.learn_listed(parts, listed);
    }

    fn for_triage<'s>(&'s mut self, hooks: &Hooks<'s>) -> (Parts<'s>, &'s mut Triage) {
        let stops_at_first = self.stops_at_first;
        let Self { executor, generator, feedback, triage, tally, .. } = self;
        let Generator { contract, api, dictionary, .. } = generator;
        let (excuses, has_passed_over_stops) = (hooks.excuses, tally.stopped > 0);
        (
            Parts {
                contract,
                api,
                dictionary,
                executor,
                feedback,
                excuses,
                stops_at_first,
                has_passed_over_stops,
            },
            triage,
        )
    }

    /// Once there is a reason to end, the rounds that are under way are still taken in.
    fn run_rounds(&mut self, mut pipeline: Pipeline<'_, '_, 'a>, hooks: &Hooks<'_>) -> Ending {
        let (mut ending, mut idle_rounds) = (None, 0);
        loop {
            let done = self.tally.inputs();
            let stale = done.saturating_sub(self.feedback.reached.latest());
            if done >= self.next_lesson && ending.is_none() {
                self.next_lesson = 4 * done;
                self.learn_from_queue();
            }
            let aims = self.aims();
            while let Some(size) = pipeline.room(done, self.last_input, stale).filter(|_| ending.is_none()) {
                pipeline.push(self.generator.round(size, &aims, &self.executor), done);
            }
            let Some(round) = pipeline.pop() else { return ending.unwrap_or(Ending::AsPlanned) };
            self.take_in_round(round, hooks);
            idle_rounds = if self.tally.inputs() == done { idle_rounds + 1 } else { 0 };
            ending = self.ending(idle_rounds >= IDLE_ROUNDS).or(ending);
        }
    }

    fn learn_from_queue(&mut self) {
        let Generator { contract, api, queue, .. } = &mut self.generator;
        let inputs =
            Vec::from_iter(queue.accepted().rev().filter_map(|index| queue.get(index).input.calls()));
        learn_from(api, contract, &inputs, &|requests| self.executor.ask_oracle(requests));
    }

    fn take_in_round(&mut self, round: Vec<(Trial<'a>, Option<Execution>)>, hooks: &Hooks<'_>) {
        let mut answers = round.iter().filter_map(|(_, execution)| execution.as_ref()?.candidate.as_ref());
        let has_stop = answers.any(is_stopped);
        for (trial, execution) in round {
            match (execution, trial.seed) {
                (Some(execution), _) if !self.has_met_goal() => self.take_in(trial, execution, hooks),
                (None, Some(seed)) => self.generator.put_back(seed),
                _ => {}
            }
        }
        // Where earlier inputs lead to a side effect, the process that has seen them may be stopped on every call.
        let is_stateful =
            |finding: &Finding| !finding.is_repeatable && is_stopped(&finding.answers.candidate);
        if has_stop && self.triage.groups.findings().any(is_stateful) {
            self.executor.sides.candidate.inspect(|candidate| candidate.reset());
        }
        self.tally.branches = self.feedback.branches();
        (hooks.on_progress)(Progress::Fuzzed {
            inputs: self.tally.inputs(),
            branches: self.tally.branches.map(|branches| (branches.reached, branches.total)),
            findings: self.triage.groups.findings().count() + self.gap_findings.len(),
        });
    }

    /// Why the search ends now, if it does. `is_idle` says that many rounds have had no input.
    fn ending(&self, is_idle: bool) -> Option<Ending> {
        let (stop, Tally { same, known, different, .. }) = (&self.executor.client.stop, self.tally);
        let is_used_up = self.tally.inputs() >= self.last_input || stop.is_late();
        let is_hopeless = different + DEATH_WEIGHT * self.deaths
            >= MAX_DIFFERENCES + AGREEMENT_WEIGHT * (same + known + self.repeats);
        Some(match () {
            _ if stop.failure_status().is_some() => Ending::Failed,
            _ if stop.is_cancelled() => Ending::Interrupted,
            _ if self.has_hung => Ending::Hang,
            _ if self.has_met_goal() || is_used_up => Ending::AsPlanned,
            // A candidate that dies on every input is not started for ever.
            _ if is_idle && self.deaths > 0 => Ending::Plenty,
            _ if is_idle => Ending::Exhausted,
            _ if is_hopeless => Ending::Plenty,
            _ => return None,
        })
    }

    fn has_met_goal(&self) -> bool {
        self.stops_at_first
            && (self.triage.groups.findings().next().is_some() || !self.gap_findings.is_empty())
    }

    fn take_in(&mut self, mut trial: Trial<'a>, mut execution: Execution, hooks: &Hooks<'_>) {
        if let Some(seed) = trial.seed.take_if(|seed| seed.is_made_up) {
            self.retried.push(seed.request);
        }
        self.feedback.note_branches(self.tally.inputs() + 1, &execution.oracle);
        if trial.seed.is_some_and(|seed| seed.frozen.is_some())
            && [Some(&execution.oracle), execution.candidate.as_ref()].into_iter().flatten().any(is_imposed)
            && let Some(as_written) = self.executor.execute_as_written(&trial.request)
        {
            self.tally.as_written += u64::from(as_written.oracle.outcome.output().is_some());
            execution = as_written;
        }
        let (outcome, io) = (&execution.oracle.outcome, self.generator.contract.codec.io);
        if let Some((case, frozen)) = trial.seed.and_then(|seed| seed.frozen)
            && !is_imposed(&execution.oracle)
            && !self.gives(&trial.request, frozen, outcome)
        {
            return self.executor.client.stop.fail(Error::OracleDrifted { case: case.to_owned() });
        }
        self.tally.returned += u64::from(outcome.output().is_some());
        self.tally.too_slow += u64::from(is_timeout(&execution.oracle));
        let is_costly = matches!(outcome, Outcome::Fault(fault) if fault.is_exhaustion());
        let has_cost_a_process = is_imposed(&execution.oracle) && execution.oracle.is_process_lost;
        self.generator.costly += u64::from(is_costly) * if has_cost_a_process { DEATH_WEIGHT } else { 1 };
        let calls = trial.entry.as_ref().and_then(|entry| entry.input.calls());
        let review = calls.map(|calls| self.review(calls, &execution)).unwrap_or_default();
        let is_ill_typed = calls.is_some_and(|calls| self.is_ill_typed(calls, &review, &execution));
        let is_valid = calls.map_or(outcome.output().is_some(), |_| review.is_valid());
        if outcome.fault_kind() == Some(FaultKind::BadOutput) && calls.is_some_and(is_modest) {
            let fault = if let Outcome::Fault(fault) = outcome { Some(fault) } else { None };
            note(&mut self.doubts.unwritable, &self.generator.contract, &trial.request, fault);
        }
        let is_grave = |answer: &Answer| has_crashed(answer) || is_hang(answer) || is_stopped(answer);
        let is_fatal = execution.candidate.as_ref().is_some_and(is_grave);
        if is_ill_typed && trial.seed.is_none() && !is_fatal {
            execution.agreement = Agreement::PassedOver;
        } else if is_timeout(&execution.oracle) {
            self.try_slow_input(&trial.request, &mut execution);
            let review = calls.map(|calls| self.review(calls, &execution)).unwrap_or_default();
            return self.count(trial.request, execution, &review, hooks);
        }
        let is_repeat = self.is_repeat(&trial.request, &execution);
        self.repeats += u64::from(is_repeat);
        if let Some(mut entry) = trial.entry.filter(|_| {
            (execution.oracle.outcome.is_answer() && !is_ill_typed) || (trial.seed.is_some() && !is_costly)
        }) {
            // An oracle that reports nothing beside its answers has no study to give.
            entry.study = execution.oracle.observation.is_none().then(Study::default);
            let features = self.feedback.features(
                &self.generator.dictionary,
                &entry.input,
                &execution.oracle,
                execution.candidate.as_ref(),
            );
            // What differs would mostly lead to more of the same.
            if execution.agreement != Agreement::Different
                || is_repeat
                || trial.seed.is_some()
                || features.has_new_branch
            {
                let is_kept = self.generator.queue.offer(entry, &features, is_valid);
                let output = execution.oracle.outcome.output().filter(|_| is_kept && io.takes_calls());
                if let Some(reply) = output.and_then(|output| io.structure(output)) {
                    self.checklist.note_results(&reply, &self.feedback.survey.interface);
                }
                if execution.agreement == Agreement::Same && !is_abridged(&execution.oracle) {
                    (hooks.on_input)(&trial.request, &execution.oracle, is_kept);
                }
            }
        }
        self.count(trial.request, execution, &review, hooks);
    }

    /// Whether the oracle gives a seed's frozen answer. If it does not, it is asked without probes and confinement.
    fn gives(&self, request: &Request, frozen: &Outcome, outcome: &Outcome) -> bool {
        let (executor, is_right) =
            (&self.executor, |outcome: &Outcome| self.judge().upholds(frozen, outcome));
        let oracle = executor.sides.as_written.map_or(executor.sides.oracle, |sides| sides.oracle);
        let again = || executor.ask_one(oracle, request, &executor.client.limits());
        is_right(outcome) || again().is_none_or(|answer| is_right(&answer.outcome))
    }

    /// Probes make the oracle slow, so it may be quick without them. If not, the candidate may still crash.
    fn try_slow_input(&mut self, request: &Request, execution: &mut Execution) {
        let (executor, sides) = (&self.executor, self.executor.sides_for(request));
        let Some(candidate) = sides.candidate else { return };
        if self.slow_failures >= MAX_SLOW_FAILURES
            || self.slow_tries >= SLOW_TRIES + self.tally.inputs() / INPUTS_PER_SLOW_TRY
        {
            return;
        }
        self.slow_tries += 1;
        let silence = Duration::from_millis(300) + 3 * executor.client.slowest_answer();
        let (usual, brief) = (&executor.client.limits(), &Limits { silence, ..executor.client.limits() });
        let was_cut_short = !is_hang(&execution.oracle);
        let wanted = was_cut_short.then(|| executor.ask_one(sides.oracle, request, brief));
        let wanted = wanted.flatten().filter(|answer| answer.outcome.is_answer());
        self.slow_failures += u64::from(wanted.is_none());
        let Some(given) = executor.ask_one(candidate, request, if wanted.is_some() { usual } else { brief })
        else {
            return;
        };
        let oracle = wanted.unwrap_or_else(|| execution.oracle.clone());
        *execution = Execution::judged(self.judge(), request, oracle, Some(given));
    }

    /// Counts an input that was not compared, and says so if confinement is why.
    fn pass_over(&mut self, request: &Request, oracle: &Answer, candidate: Option<&Answer>) {
        self.tally.passed_over += 1;
        match (oracle.outcome.imposed_fault(), candidate.and_then(|answer| answer.outcome.imposed_fault())) {
            (Some(fault), _) | (None, Some(fault)) if fault.kind == FaultKind::Stopped => {
                self.tally.stopped += 1;
                note(&mut self.doubts.stopped, &self.generator.contract, request, Some(fault));
            }
            // What is too much for the oracle is outside the contract, as a hang of the oracle is.
            (None, Some(fault)) if oracle.outcome.is_answer() => {
                note(&mut self.doubts.over_limit, &self.generator.contract, request, Some(fault))
            }
            _ => {}
        }
    }

    fn count(&mut self, request: Request, execution: Execution, review: &Review, hooks: &Hooks<'_>) {
        match (execution.agreement, &execution.candidate) {
            (Agreement::Same, candidate) => {
                let is_loosened =
                    |it: &Answer| self.judge().is_loosened(&execution.oracle.outcome, &it.outcome);
                self.tally.loosened += u64::from(candidate.as_ref().is_some_and(is_loosened));
                if candidate.as_ref().is_some_and(|answer| answer.files_left != execution.oracle.files_left) {
                    note(&mut self.doubts.other_files, &self.generator.contract, &request, None);
                }
                self.tick_off(review);
                return self.tally.same += 1;
            }
            (Agreement::PassedOver, _) | (_, None) => {
                return self.pass_over(&request, &execution.oracle, execution.candidate.as_ref());
            }
            (Agreement::Different, Some(_)) if self.falls_into_gap(review) => {
                return self.tally.different += 1;
            }
            (Agreement::Different, Some(_)) => {}
        }
        let answers = execution.into_difference().expect("they differ");
        let (hangs, number) = (is_hang(&answers.candidate), self.tally.inputs() + 1);
        self.deaths =
            (self.deaths + u64::from(kills(&answers.candidate))).min(MAX_DIFFERENCES / DEATH_WEIGHT);
        let (parts, triage) = self.for_triage(hooks);
        match triage.rule_on(parts, &request, &answers, number) {
            Triaged::Finding => {
                self.tally.different += 1;
                self.has_hung |= hangs;
                self.tick_off(review);
                self.note_refusals(review, (request, answers), hooks);
            }
            Triaged::Unconfirmed if is_stopped(&answers.candidate) => {
                self.pass_over(&request, &answers.oracle, Some(&answers.candidate))
            }
            Triaged::Unconfirmed => self.tally.passed_over += 1,
            Triaged::Known(rules) => {
                self.tally.known += 1;
                self.tick_off(review);
                for index in rules {
                    self.excused.resize(self.excused.len().max(index + 1), 0);
                    self.excused[index] += 1;
                }
            }
        }
    }
}

/// Whether the calls ask for nothing vast, so that it is not its size that keeps an answer from being written.
fn is_modest(calls: &Calls) -> bool {
    const MOST_BITS: u64 = 6;
    let is_small = |value: &Value| !matches!(value, Value::Int(number) if number.bits() > MOST_BITS);
    let values = || calls.0.iter().flat_map(|step| step.value.walk());
    values().count() >> MOST_BITS == 0 && values().all(is_small)
}

fn note(doubt: &mut Option<Doubt>, contract: &Contract<'_>, request: &Request, fault: Option<&Fault>) {
    let first = || Doubt {
        count: 0,
        first: shown_input(contract.codec.io, request),
        reason: fault.map(|fault| escape::prose(fault.reason())),
    };
    doubt.get_or_insert_with(first).count += 1;
}
