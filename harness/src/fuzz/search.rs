//! The search: round after round of inputs, until a limit is reached or there is enough to report.

use std::time::{Duration, Instant};

use tribunal_bridge::Outcome;

use super::Stock;
use super::arena::{Arena, Bout, Limits, is_abridged};
use super::findings::{self, Finding, Look};
use super::generator::{Generator, Round};
use super::pool::Pool;
use super::shrink::Shrinker;
use crate::party::{self, Party};
use crate::{Error, interrupt};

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
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Its runs or its time were used up, or its goal was met.
    AsPlanned,
    Interrupted,
    /// An error stopped it.
    Failed,
    /// Each further hang would cost a whole timeout.
    Hang,
    /// There are findings enough, or most inputs differ.
    Plenty,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub same: u64,
    pub different: u64,
    pub passed_over: u64,
    pub behaviours: usize,
    pub findings: usize,
    pub is_shrinking: bool,
}

impl Tally {
    pub fn runs(&self) -> u64 {
        self.same + self.different + self.passed_over
    }

    fn is_wrong_everywhere(&self) -> bool {
        self.different >= 16 + self.same * 8 || self.different >= 256 + self.same
    }
}

#[must_use]
pub struct Harvest {
    /// One of each kind, the shortest first.
    pub findings: Vec<Finding>,
    pub tally: Tally,
    pub ending: Ending,
    /// The error that stopped the search, if one did. The findings before it still hold.
    pub failure: Option<Error>,
}

struct Search<'a> {
    stock: &'a Stock<'a>,
    plan: &'a Plan,
    arena: Arena<'a>,
    progress: &'a dyn Fn(&Tally),
    deadline: Option<Instant>,
    /// When shrinking must end. It is set by the first shrinking that would otherwise have too little time.
    last_call: Option<Instant>,
    tally: Tally,
    findings: Vec<Finding>,
    /// How often each look has been met.
    looks: Vec<(Look, u64)>,
    shrinking_tries: u64,
}

/// Compares the second party with the first, which is the oracle. `progress` is called after each round.
pub fn search(stock: &Stock<'_>, parties: [&Party; 2], plan: &Plan, progress: &dyn Fn(&Tally)) -> Harvest {
    let mut search = Search {
        stock,
        plan,
        arena: Arena::new(parties, plan.jobs, party::deadlines(stock.suite).request),
        progress,
        deadline: plan.time.and_then(|time| Instant::now().checked_add(time)),
        last_call: None,
        tally: Tally::default(),
        findings: Vec::new(),
        looks: Vec::new(),
        shrinking_tries: 0,
    };
    let ending = search.run();
    Harvest { findings: search.findings, tally: search.tally, ending, failure: search.arena.into_failure() }
}

impl Search<'_> {
    fn run(&mut self) -> Ending {
        let (stock, runs) = (self.stock, self.plan.runs.unwrap_or(u64::MAX));
        let (mut pool, mut generator, mut made) = (Pool::default(), Generator::new(stock, self.plan.seed), 0);
        let mut generate = |pool: &Pool| {
            let size = (made / 4).clamp(ROUND.0, ROUND.1).min(runs - made);
            let round = generator.round(size as usize, pool);
            made += round.requests.len() as u64;
            round
        };
        let mut round = generate(&pool);
        while !round.requests.is_empty() {
            let observe = |place, outcome: &Outcome| {
                (
                    stock.vocabulary.behaviour(&round.requests[place], outcome),
                    drift(stock, &round, place, outcome),
                )
            };
            // The next round is made meanwhile, from what was known before this one.
            let (next, bouts) = std::thread::scope(|scope| {
                let next = scope.spawn(|| generate(&pool));
                let bouts = self.arena.hold(&round.requests, self.limits(), observe);
                (next.join().expect("making inputs does not panic"), bouts)
            });
            let is_cut_short = bouts.iter().any(Option::is_none);
            let mut differing = Vec::new();
            for (request, bout) in round.requests.into_iter().zip(bouts) {
                let Some((bout, (behaviour, drift))) = bout else { continue };
                if let Some(error) = drift {
                    self.arena.fail(error);
                    break;
                }
                match bout {
                    Bout::Same => {
                        self.tally.same += 1;
                        pool.offer(&request, &behaviour);
                    }
                    Bout::PassedOver => self.tally.passed_over += 1,
                    Bout::Differs(answers) => differing.push(Finding::new(stock, request, *answers)),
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

    /// The suite's timeout comes first, but the replay that would follow it is not waited for.
    fn limits(&self) -> Limits {
        let [answer, start_up] = self.arena.slowest();
        let patience = self.arena.timeout.saturating_add(Duration::from_secs(1) + 2 * start_up);
        let late_patience = GRACE + 10 * answer + 2 * start_up;
        Limits { deadline: self.deadline, patience, late_patience, is_whole: false }
    }

    /// Shrinks those of a round's findings that may be news, and says whether the search is over.
    fn examine(&mut self, mut differing: Vec<Finding>, is_cut_short: bool) -> Option<Ending> {
        let has_hung = differing.iter().any(Finding::hangs);
        let most = match self.plan.goal {
            Goal::All if self.tally.is_wrong_everywhere() => FEW_FINDINGS,
            Goal::All => MAX_FINDINGS,
            Goal::First | Goal::FirstWrongAnswer => 1,
        };
        differing.retain(|finding| self.plan.goal != Goal::FirstWrongAnswer || finding.is_wrong_answer());
        differing.sort_by_key(|finding| (!finding.hangs(), finding.request.input.len()));
        for finding in differing {
            if (self.findings.len() < most || finding.hangs()) && self.is_worth_shrinking(&finding) {
                (self.progress)(&Tally { is_shrinking: true, ..self.tally });
                self.take_up(finding);
            }
        }
        self.findings.truncate(if most == 1 { 1 } else { usize::MAX });
        self.tally.findings = self.findings.len();
        (self.progress)(&self.tally);
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        match self.plan.goal {
            _ if self.arena.has_failed() => Some(Ending::Failed),
            _ if interrupt::is_requested() => Some(Ending::Interrupted),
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
        let is_affordable = self.shrinking_tries < 4000 + self.tally.runs() / 2;
        if !is_affordable && !finding.hangs() {
            return false;
        }
        let Some((_, count)) = self.looks.iter_mut().find(|(look, _)| look.resembles(&finding.look)) else {
            let has_room = self.looks.len() < MAX_LOOKS;
            self.looks.extend(has_room.then_some((finding.look, 1)));
            return has_room || finding.hangs();
        };
        *count += 1;
        finding.is_wrong_answer() && count.is_power_of_two() && !self.tally.is_wrong_everywhere()
    }

    fn take_up(&mut self, found: Finding) {
        let now = Instant::now();
        if self.deadline.is_some_and(|deadline| now > deadline) {
            self.last_call.get_or_insert(now + GRACE);
        }
        let deadline = self.last_call.or(self.deadline.and_then(|deadline| deadline.checked_add(GRACE)));
        let full = Limits { deadline, ..self.limits() };
        // A hang is shrunk by what is much slower than any answer so far, or each step would take a timeout.
        let [answer, start_up] = self.arena.slowest();
        let least =
            if found.hangs() { Duration::from_millis(100) } else { Duration::from_secs(3) + 3 * start_up };
        let brief = Limits { patience: full.patience.min(least + 3 * answer), ..full };
        let mut shrinker = Shrinker::new(self.stock, &self.arena, brief);
        let alike = shrinker.shrink(found.clone(), &|it| it.look.resembles(&found.look));
        let mut shrunk = vec![alike.clone()];
        if found.is_wrong_answer() && alike.is_shrunk {
            let least = shrinker.shrink(alike.clone(), &Finding::is_wrong_answer);
            shrunk.retain(|alike| !least.explains(alike, self.stock));
            shrunk.push(least);
        }
        self.shrinking_tries += shrinker.tries as u64;
        for finding in shrunk {
            let finding = self.confirm(finding, &found, full);
            findings::file(self.stock, &mut self.findings, finding);
        }
    }

    /// Asks once more, under the suite's own timeout and for whole outputs, if there is time.
    fn confirm(&self, finding: Finding, found: &Finding, limits: Limits) -> Finding {
        let is_needless = finding.hangs() && finding.request == found.request;
        let cost = if finding.hangs() { self.arena.timeout } else { Duration::ZERO };
        let is_late = limits.deadline.is_some_and(|it| it.saturating_duration_since(Instant::now()) < cost);
        if is_needless || is_late {
            return finding;
        }
        let deadline = limits.deadline.filter(|_| !finding.answers.iter().any(is_abridged));
        let limits = Limits { deadline, is_whole: true, ..limits };
        match self.arena.hold(std::slice::from_ref(&finding.request), limits, |_, _| ()).pop().flatten() {
            Some((Bout::Differs(answers), ())) => Finding { answers: *answers, ..finding },
            Some(_) if finding.hangs() => Finding { is_shrunk: false, ..found.clone() },
            Some(_) => Finding { is_repeatable: false, ..finding },
            None => finding,
        }
    }
}

/// The error if the request at `place` is a seed, and the oracle does not give its frozen answer.
fn drift(stock: &Stock<'_>, round: &Round, place: usize, outcome: &Outcome) -> Option<Error> {
    let case = stock.seeds[round.seeds.clone()].get(place)?;
    (case.frozen.is_some() && !case.agrees_with(outcome)).then(|| crate::controls::drifted(case))
}
