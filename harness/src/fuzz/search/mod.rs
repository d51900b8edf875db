//! The search: round after round of inputs, until a limit is reached. It can then be given more and run again.

mod intake;
mod reading;
mod refusals;
mod replay;
mod review;
mod state;

use std::collections::HashSet;
use std::sync::Arc;

pub use reading::Reading;
pub use state::ComparedPairs;
use tribunal_bridge::Request;
use tribunal_bridge::probe::Survey;

use crate::fuzz::answers::{is_stopped, is_timeout};
use crate::fuzz::api::Api;
use crate::fuzz::api::items::Item;
use crate::fuzz::checklist::Checklist;
use crate::fuzz::checklist::gaps::Gaps;
use crate::fuzz::contract::{Contract, Seed};
use crate::fuzz::cost::Subject;
use crate::fuzz::executor::{Execution, Executor};
use crate::fuzz::feedback::{BranchLog, Feedback};
use crate::fuzz::finding::Finding;
use crate::fuzz::generator::{Generator, Trial};
use crate::fuzz::learn::{learn_from, learn_types};
use crate::fuzz::parts::Parts;
use crate::fuzz::pipeline::{BATCH, Pipeline};
use crate::fuzz::plan::{Hooks, Pair, Plan, Sides};
use crate::fuzz::travel::Stock;
use crate::fuzz::triage::Triage;
use crate::judge::Judge;
use crate::report::{Doubts, Ending, Extent, Tally};
use crate::util::{Progress, Stop};

/// How many seeds show whether the probes leave the oracle time enough.
const SAMPLED_SEEDS: usize = 3;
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
    /// The inputs of earlier searches that have shown no difference. Those that are still of use are in its queue.
    pub retried: HashSet<&'a Request>,
    /// The inputs of earlier searches, until the first run hands them to the generator, and how many there were.
    earlier: (Vec<Seed<'a>>, u64),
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
    state: state::SharedState,
    replays: replay::Replays,
    /// The finding that stands for each gap.
    gap_findings: Vec<(Item, Finding)>,
    /// The number of inputs at which the types that are still not known are looked for again.
    next_lesson: u64,
    /// False until there has been time to find the types that the oracle accepts.
    knows_types: bool,
    /// The findings whose values have been passed on to other names, each by its `found_at`.
    passed_on: HashSet<u64>,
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
        let port_survey = sides.probed_port.map(|port| port.survey.clone()).unwrap_or_default();
        let api = Api::new(&contract, &survey.interface);
        Self {
            tally: Tally::default(),
            doubts: Doubts::default(),
            excused: Vec::new(),
            retried: HashSet::new(),
            earlier: (earlier, 0),
            stops_at_first: plan.stops_at_first,
            last_input: 0,
            executor: Arc::new(executor),
            feedback: Feedback::new(survey, port_survey, contract.only.is_none()),
            generator: Generator::new(contract, api, plan.seed),
            triage: Triage::default(),
            checklist: Checklist::default(),
            gaps: Gaps::default(),
            state: state::SharedState::default(),
            replays: replay::Replays::default(),
            gap_findings: Vec::new(),
            next_lesson: FIRST_LESSON,
            knows_types: false,
            passed_on: HashSet::new(),
            has_hung: false,
            deaths: 0,
            repeats: 0,
            slow_tries: 0,
            slow_failures: 0,
        }
    }

    /// Tries so many more inputs, unless the stop comes first or there is a reason to end early. The seeds count, but
    /// not the inputs of earlier searches or the tries for shrinking. An error is left with the stop, and the findings
    /// before it still hold.
    pub fn run(&mut self, runs: Option<u64>, stop: &Stop, hooks: &Hooks<'_>) -> Ending {
        let runs = runs.unwrap_or(u64::MAX);
        self.earlier.1 += self.earlier.0.len() as u64;
        self.generator.go_on_from(std::mem::take(&mut self.earlier.0), runs);
        self.last_input = runs.saturating_add(self.tally.inputs() + self.generator.earlier_left);
        Arc::get_mut(&mut self.executor).expect("no run is under way").client.stop = stop.clone();
        self.triage.resume();
        if !self.knows_types {
            let Generator { contract, api, .. } = &mut self.generator;
            learn_types(api, contract, &|requests| self.executor.ask_oracle(requests));
            self.checklist.draw_up(api, contract);
            self.knows_types = !stop.is_late();
        }
        self.try_shared_state(hooks);
        self.learn_listed_causes(hooks);
        let executor = self.executor.clone();
        std::thread::scope(|scope| self.run_rounds(Pipeline::new(scope, &executor), hooks))
    }

    /// Has its next run start with these inputs.
    pub fn try_next(&mut self, requests: Vec<Request>) {
        self.generator.pending = requests;
    }

    /// Has it try the values that other searches put in the stock, and put its own there.
    pub fn trading(mut self, stock: &Stock) -> Self {
        self.generator.travel.stock = stock.clone();
        self
    }

    /// How many of its inputs have counted as runs.
    pub fn runs(&self) -> u64 {
        self.tally.inputs().saturating_sub(self.earlier.1 - self.generator.earlier_left)
    }

    /// The seeds and the inputs of earlier searches that its runs have not come to.
    pub fn untried(&self) -> &[Seed<'a>] {
        self.generator.untried()
    }

    /// One for each cause, the gravest and shortest first, and last one for each gap. Also gives how many
    /// more there are that are much like those.
    pub fn findings(&self, extent: Extent) -> (Vec<Finding>, usize) {
        let (mut findings, more) = self.triage.groups.selection(extent);
        findings.extend(self.state.findings.iter().cloned());
        findings.extend(self.replays.finding.clone());
        findings.extend(self.gap_findings.iter().map(|(_, finding)| finding.clone()));
        (findings, more)
    }

    /// The inputs that are being edited: the shortest for each thing that the oracle did.
    pub fn queue(&self) -> impl Iterator<Item = &Request> {
        self.generator.queue.requests()
    }

    /// What there is to measure the port's cost on. `None` if there is no candidate.
    pub fn subject(&self) -> Option<Subject<'_>> {
        let Sides { oracle, candidate, .. } = self.executor.sides;
        Some(Subject::new(&self.generator, Pair { oracle, candidate: candidate? }))
    }

    pub fn reached(&self) -> &BranchLog {
        &self.feedback.reached
    }

    pub fn reached_in_port(&self) -> &BranchLog {
        &self.feedback.reached_in_port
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
            let stale = done.saturating_sub(self.reached().latest().max(self.reached_in_port().latest()));
            if done >= self.next_lesson && ending.is_none() {
                self.next_lesson = 4 * done;
                self.learn_from_queue();
            }
            let aims = self.aims();
            pipeline.is_port_explored = self.feedback.is_port_explored();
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
        for finding in self.triage.groups.findings().filter(|finding| self.passed_on.insert(finding.found_at))
        {
            self.generator.pass_on(&finding.request, &finding.answers.oracle, true);
        }
        self.tally.branches = self.feedback.branches();
        self.tally.port_branches = self.feedback.port_branches();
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
}
