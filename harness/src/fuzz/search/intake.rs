//! Takes in how one input has fared: it may join the queue, and it is counted, passed over or triaged.

use super::review::Review;
use super::{DEATH_WEIGHT, MAX_DIFFERENCES, Search};
use crate::fuzz::answers::{has_crashed, is_abridged, is_hang, is_imposed, is_stopped, is_timeout, kills};
use crate::fuzz::chance::has_address;
use crate::fuzz::contract::Contract;
use crate::fuzz::executor::Execution;
use crate::fuzz::generator::{Generator, Trial};
use crate::fuzz::groups::Triaged;
use crate::fuzz::input::{Body, Input};
use crate::fuzz::learn::learn_methods;
use crate::fuzz::plan::Hooks;
use crate::fuzz::queue::Entry;
use crate::fuzz::watch::Limits;
use crate::judge::Agreement;
use crate::report::{Doubt, shown_input};
use crate::util::{Error, escape};
use std::time::Duration;
use tribunal_bridge::probe::Study;
use tribunal_bridge::value::{Calls, Value};
use tribunal_bridge::{Answer, Fault, FaultKind, Outcome, Request};

/// How many inputs that the probes cut short are tried without them: this many, and one more now and then.
const SLOW_TRIES: u64 = 16;
const INPUTS_PER_SLOW_TRY: u64 = 200;
/// That ends once this many have taken too long even so. Each costs as much as many inputs, which must come between.
const MAX_SLOW_FAILURES: u64 = 3;
const INPUTS_PER_SLOW_FAILURE: u64 = 2000;
/// Besides those that join the queue, one answer in this many is searched for objects of a new class.
const INPUTS_PER_LOOK: u64 = 8;

impl<'a> Search<'a> {
    pub(super) fn take_in(&mut self, mut trial: Trial<'a>, mut execution: Execution, hooks: &Hooks<'_>) {
        if let Some(seed) = trial.seed.take_if(|seed| seed.is_made_up)
            && execution.agreement != Agreement::Different
        {
            self.retried.insert(seed.request);
        }
        self.generator.charge(&trial, &execution.oracle);
        self.feedback.note_branches(self.tally.inputs() + 1, &execution);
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
        self.tally.too_slow += u64::from(is_timeout(&execution.oracle));
        let is_costly = matches!(outcome, Outcome::Fault(fault) if fault.is_exhaustion());
        let has_cost_a_process = is_imposed(&execution.oracle) && execution.oracle.is_process_lost;
        self.generator.costly += u64::from(is_costly) * if has_cost_a_process { DEATH_WEIGHT } else { 1 };
        let calls = trial.entry.as_ref().and_then(|entry| entry.input.calls());
        if let Some((calls, output)) = calls.zip(outcome.output()).filter(|_| !trial.is_cut) {
            self.generator.endless.note(calls, output);
        }
        let mut review = calls.map(|calls| self.review(calls, &execution)).unwrap_or_default();
        let is_ill_typed = calls.is_some_and(|calls| self.is_ill_typed(calls, &review, &execution));
        let is_valid = calls.map_or(outcome.output().is_some(), |_| review.is_valid());
        if outcome.fault_kind() == Some(FaultKind::BadOutput) && calls.is_some_and(is_modest) {
            let fault = if let Outcome::Fault(fault) = outcome { Some(fault) } else { None };
            note(&mut self.doubts.unwritable, &self.generator.contract, &trial.request, fault);
        }
        let is_grave = |answer: &Answer| has_crashed(answer) || is_hang(answer) || is_stopped(answer);
        let is_fatal = execution.candidate.as_ref().is_some_and(is_grave);
        let may_be_excused = trial.seed.is_none() && !is_fatal;
        let differing = calls.filter(|_| execution.agreement == Agreement::Different && may_be_excused);
        if let Some(rest) = differing.and_then(|calls| review.without_forbidden_steps(calls)) {
            return self.take_in_instead(rest, hooks);
        }
        self.tally.returned += u64::from(outcome.output().is_some());
        if is_ill_typed && may_be_excused {
            execution.agreement = Agreement::PassedOver;
        } else if is_timeout(&execution.oracle) {
            self.try_slow_input(&trial.request, &mut execution);
            let review = calls.map(|calls| self.review(calls, &execution)).unwrap_or_default();
            return self.count(trial.request, execution, &review, hooks);
        }
        let differing = calls.filter(|_| execution.agreement == Agreement::Different && trial.seed.is_none());
        if let Some((request, plain, plain_review)) =
            differing.and_then(|calls| self.without_subclasses(calls))
        {
            if plain.agreement == Agreement::Different {
                return self.count(request, plain, &plain_review, hooks);
            }
            review.needs_subclass = plain.agreement == Agreement::Same;
        }
        let is_repeat = self.is_repeat(&trial.request, &execution);
        self.repeats += u64::from(is_repeat);
        if let Some(mut entry) = trial.entry.filter(|_| {
            (execution.oracle.outcome.is_answer() && !is_ill_typed) || (trial.seed.is_some() && !is_costly)
        }) {
            // An oracle that reports nothing beside its answers has no study to give.
            let is_mute = execution.oracle.observation.is_none() && self.executor.sides.probed_port.is_none();
            entry.study = is_mute.then(Study::default);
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
                let is_usable =
                    execution.agreement == Agreement::Same && self.generator.queue.is_small(&entry);
                if let Some(calls) = entry.input.calls().filter(|_| is_usable) {
                    self.note_accepted(calls, &review, features.has_new_branch);
                }
                let Generator { sweep, api, queue, .. } = &mut self.generator;
                if is_valid && (execution.agreement == Agreement::Same || is_repeat) && queue.is_small(&entry)
                {
                    sweep.offer(api, &entry.input, trial.seed.is_some() || features.has_new_branch);
                }
                let is_kept = queue.offer(entry, &features, is_valid);
                let is_looked_into = is_kept || self.tally.inputs().is_multiple_of(INPUTS_PER_LOOK);
                if let Some(output) =
                    execution.oracle.outcome.output().filter(|_| is_looked_into && io.takes_calls())
                {
                    self.note_results(&trial.request, output);
                }
                if execution.agreement == Agreement::Same && !is_abridged(&execution.oracle) {
                    (hooks.on_input)(&trial.request, &execution.oracle, is_kept);
                    if is_valid && (is_looked_into || trial.rung.is_some()) {
                        self.generator.pass_on(&trial.request, &execution.oracle, false);
                    }
                }
            }
        }
        self.count(trial.request, execution, &review, hooks);
    }

    /// Takes in what is left of an input in its place.
    fn take_in_instead(&mut self, rest: Calls, hooks: &Hooks<'_>) {
        let tried = Some(&rest).filter(|rest| !rest.names().is_empty()).and_then(|rest| self.try_calls(rest));
        let Some((request, execution, _)) = tried else { return self.tally.passed_over += 1 };
        let input = Input { body: Body::Calls(rest), options: request.options.clone() };
        let entry = Some(Entry::new(input, request.clone(), None, false));
        self.take_in(
            Trial { request, entry, seed: None, is_cut: false, rung: None, source: None },
            execution,
            hooks,
        );
    }

    /// Takes in the objects in one of the oracle's answers, so that they are used further.
    fn note_results(&mut self, request: &Request, output: &[u8]) {
        let Generator { contract, api, .. } = &mut self.generator;
        let Some((calls, reply)) = contract.calls_in(request).zip(contract.codec.io.structure(output)) else {
            return;
        };
        for class in api.learn_results(&calls, &reply, &self.feedback.survey.interface) {
            api.avoid_skipped(&class, contract);
            if let Some(example) = api.examples.get(&class).cloned() {
                learn_methods(api, contract, &example, &|requests| self.executor.ask_oracle(requests));
            }
            self.checklist.add_class(class, api, contract);
        }
    }

    /// Whether the oracle gives a seed's frozen answer. If it does not, it is asked without probes and confinement.
    pub(super) fn gives(&self, request: &Request, frozen: &Outcome, outcome: &Outcome) -> bool {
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
        if self.slow_failures >= MAX_SLOW_FAILURES.min(1 + self.tally.inputs() / INPUTS_PER_SLOW_FAILURE)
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

    pub(super) fn count(
        &mut self,
        request: Request,
        execution: Execution,
        review: &Review,
        hooks: &Hooks<'_>,
    ) {
        match (execution.agreement, &execution.candidate) {
            (Agreement::Same, candidate) => {
                let is_loosened =
                    |answer: &Answer| self.judge().is_loosened_in_full(&execution.oracle, answer);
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
            Triaged::Unconfirmed => {
                self.tally.passed_over += 1;
                if let Some(first) = &self.triage.chance.first {
                    note(&mut self.doubts.chance, &self.generator.contract, first, None);
                } else if review.is_valid()
                    && answers.candidate.outcome.is_answer()
                    && !has_address(&answers.oracle)
                {
                    self.replay_later(request, hooks);
                }
            }
            Triaged::Unsteady => {
                self.tally.passed_over += 1;
                note(&mut self.doubts.unsteady_effects, &self.generator.contract, &request, None);
            }
            Triaged::Known(rules) => {
                self.tally.known += 1;
                self.note_excused(review);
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

pub(super) fn note(
    doubt: &mut Option<Doubt>,
    contract: &Contract<'_>,
    request: &Request,
    fault: Option<&Fault>,
) {
    let first = || Doubt {
        count: 0,
        first: shown_input(contract.codec.io, request),
        reason: fault.map(|fault| escape::prose(fault.reason())),
    };
    doubt.get_or_insert_with(first).count += 1;
}
