//! Puts cases before the oracle and the candidates, and turns their answers into redacted results.

use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use tribunal_bridge::{Answer, Facts, FaultKind, MAX_OUTPUT, Outcome, installed_packages, split_installed};

use super::known::{KnownFailures, wrong_answer_digest};
use crate::party::{Choice, Party, batches};
use crate::report::{CaseResult, Detail, Extent, Participant, Standing};
use crate::suite::{Case, Suite};
use crate::{Result, Verdict, escape, parallel};

/// How many failures of a run are replayed in a fresh process, to get their own stderr and to see whether
/// they depend on earlier cases. Each costs a start-up, so one that does not is dearer than one that does.
const REPLAY_BUDGET: isize = 200;
const COST_IF_IT_RECURS: isize = 20;

/// How many bytes of wrong outputs one batch holds back for those replays.
const REPLAY_BYTES: usize = MAX_OUTPUT / 4;

/// How many bytes of the oracle's differing outputs one batch holds while the candidates answer.
const DISSENT_BUDGET: usize = 2 * MAX_OUTPUT;

/// Gives the command that runs a case again before a candidate.
pub type Rerun = Box<dyn Fn(&Case, &Party) -> String + Send + Sync>;

/// The oracle and the candidates of one suite, kept running between calls.
pub struct Panel {
    oracle: Option<Party>,
    candidates: Vec<(Party, KnownFailures)>,
    rerun: Rerun,
    replay_budget: AtomicIsize,
}

impl Panel {
    pub fn new(suite: &Suite, choices: &[Choice], has_oracle: bool, rerun: Rerun) -> Result<Self> {
        let seat = |choice: &Choice| {
            let party = Party::candidate(suite, choice)?;
            KnownFailures::load(suite, choice.list_name(suite)).map(|known| (party, known))
        };
        Ok(Self {
            oracle: has_oracle.then(|| Party::unlocked_oracle(suite)).transpose()?,
            candidates: choices.iter().map(seat).collect::<Result<_>>()?,
            rerun,
            replay_budget: REPLAY_BUDGET.into(),
        })
    }

    /// Sets the candidates' lists of known failures aside.
    pub fn excuse_nothing(&mut self) {
        self.candidates.iter_mut().for_each(|(_, known)| *known = KnownFailures::default());
    }

    pub fn replace_oracle(&mut self, oracle: Party) {
        self.oracle = Some(oracle);
    }

    /// What the oracle has loaded so far.
    pub fn oracle_facts(&self) -> Facts {
        self.oracle.as_ref().map(Party::facts).unwrap_or_default()
    }

    /// Gives each case a result for each candidate. `progress` hears how many more are done.
    pub fn judge(
        &self,
        suite: &Suite,
        cases: &[&Case],
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Vec<CaseResult>>> {
        let jobs = suite.settings.jobs;
        let lists =
            parallel::map(&batches(cases, jobs), jobs, |batch| self.judge_batch(suite, batch, progress))?;
        let mut results = Vec::with_capacity(cases.len());
        results.extend(lists.into_iter().flatten());
        Ok(results)
    }

    fn judge_batch(
        &self,
        suite: &Suite,
        batch: &[&Case],
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Vec<CaseResult>>> {
        // An output that is the frozen one is dropped at once, so memory does not grow with outputs.
        let (mut dissents, mut room) = (vec![None; batch.len()], DISSENT_BUDGET);
        if let Some(oracle) = &self.oracle {
            let is_right = |index: usize, outcome: &Outcome| batch[index].agrees_with(outcome);
            self.hear(oracle, batch, is_right, |index, answer| {
                // An exception is kept for its class, which the frozen answer may not name.
                if answer.outcome.output().is_none() || !is_right(index, &answer.outcome) {
                    dissents[index] = Some(within(&mut room, answer));
                }
            })?;
        }
        let mut results: Vec<_> = batch.iter().map(|_| Vec::with_capacity(self.candidates.len())).collect();
        for (column, (candidate, known)) in self.candidates.iter().enumerate() {
            let is_right = |index: usize, outcome: &Outcome| {
                let oracle = dissents[index].as_ref().map(|dissent: &Answer| &dissent.outcome);
                batch[index].agrees_with(outcome)
                    && Verdict::of(batch[index].frozen.as_ref(), oracle, outcome) != Verdict::CandidateWrong
            };
            self.hear(candidate, batch, is_right, |index, answer| {
                let mut result = self.result(suite, batch[index], dissents[index].as_ref(), &answer);
                known.apply(suite, batch[index], &mut result);
                if result.standing != Standing::Passed {
                    result.rerun = Some((self.rerun)(batch[index], candidate));
                }
                results[index].push(result);
                progress(usize::from(column + 1 == self.candidates.len()));
            })?;
        }
        assert!(results.iter().all(|row| row.len() == self.candidates.len()), "a case was skipped");
        Ok(results)
    }

    /// Runs a batch, and then replays its first wrong answers alone. A replay in mid-batch would stop the clock
    /// for the requests in flight.
    fn hear(
        &self,
        party: &Party,
        batch: &[&Case],
        is_right: impl Fn(usize, &Outcome) -> bool,
        mut each: impl FnMut(usize, Answer),
    ) -> Result<()> {
        use FaultKind::{BadOutput, Exception, Undecodable};
        let (mut waiting, mut room) = (Vec::new(), REPLAY_BYTES);
        party.run_batch(batch, &mut |index, answer| {
            // A fault that broke the worker has been replayed by the bridge.
            let worker_survived =
                matches!(answer.outcome.fault_kind(), None | Some(BadOutput | Exception | Undecodable));
            let is_wrong = batch[index].frozen.is_some() && !is_right(index, &answer.outcome);
            if is_wrong && worker_survived && room > 0 && self.replay_budget.load(Relaxed) > 0 {
                room = room.saturating_sub(answer.outcome.output().map_or(0, <[u8]>::len));
                waiting.push((index, answer));
            } else {
                each(index, answer);
            }
        })?;
        for (index, mut answer) in waiting {
            self.replay(party, batch[index], &mut answer)?;
            each(index, answer);
        }
        Ok(())
    }

    fn replay(&self, party: &Party, case: &Case, answer: &mut Answer) -> Result<()> {
        if self.replay_budget.fetch_sub(1, Relaxed) <= 0 {
            return Ok(());
        }
        let Some(alone) = party.run_alone(case)? else { return Ok(()) };
        let recurs = crate::judge::is_repeat(&answer.outcome, &alone.outcome);
        if recurs {
            self.replay_budget.fetch_sub(COST_IF_IT_RECURS, Relaxed);
            answer.log = alone.log;
        }
        answer.order_dependent = !recurs;
        Ok(())
    }

    /// `dissent` is the oracle's answer, unless that is an output and the frozen one.
    fn result(&self, suite: &Suite, case: &Case, dissent: Option<&Answer>, answer: &Answer) -> CaseResult {
        let frozen = case.frozen.as_ref();
        let oracle = dissent.map(|dissent| &dissent.outcome).or(frozen).filter(|_| self.oracle.is_some());
        let verdict = Verdict::of(frozen, oracle, &answer.outcome);
        let culprit = dissent.filter(|dissent| !case.agrees_with(&dissent.outcome)).unwrap_or(answer);
        let detail = || {
            let frozen = frozen.map(|frozen| ("frozen", frozen, &[][..]));
            let oracle =
                oracle.map(|oracle| ("oracle", oracle, dissent.map_or(&[][..], |dissent| &dissent.log)));
            let sides: Vec<_> = frozen
                .into_iter()
                .chain(oracle)
                .chain([("candidate", &answer.outcome, &answer.log[..])])
                .collect();
            Detail::of_case(suite, case, &sides, Extent::Window)
        };
        CaseResult {
            verdict,
            // Until the list of known failures has had its say.
            standing: Standing::Failed,
            fault: culprit.outcome.fault_kind(),
            order_dependent: culprit.order_dependent,
            known_reason: None,
            wrong_answer: (verdict != Verdict::Pass)
                .then(|| wrong_answer_digest(case, &answer.outcome))
                .flatten(),
            rerun: None,
            detail: (verdict != Verdict::Pass).then(detail).flatten().map(Box::new),
        }
    }

    pub fn oracle_participant(&self, suite: &Suite) -> Option<Participant> {
        self.oracle.as_ref().map(|oracle| participant(suite, oracle, Vec::new()))
    }

    /// `all_cases` is the whole suite, against which the lists of known failures are checked.
    pub fn candidate_participants(&self, suite: &Suite, all_cases: &[Case]) -> Vec<Participant> {
        self.candidates
            .iter()
            .map(|(party, known)| participant(suite, party, known.unmatched(all_cases)))
            .collect()
    }
}

/// A dissent that can be held in what `room` is left. One that cannot still fails its case, as a fault.
fn within(room: &mut usize, mut dissent: Answer) -> Answer {
    match room.checked_sub(dissent.outcome.output().map_or(0, <[u8]>::len)) {
        Some(left) => *room = left,
        None => {
            let message = "it differs from the frozen answer, and too many large outputs do to keep them all";
            dissent.outcome = Outcome::fault(FaultKind::TooMuchOutput, message);
        }
    }
    dissent
}

fn participant(suite: &Suite, party: &Party, unmatched_known_failures: Vec<String>) -> Participant {
    let facts = party.facts();
    let file = facts.function.as_ref().and_then(|function| function.file.as_ref()).or(party.program.as_ref());
    let files = facts.loaded.iter().filter_map(|loaded| loaded.path.as_deref());
    let packages = installed_packages(files).into_iter();
    Participant {
        name: party.name.clone(),
        runtime: party.runtime(),
        file: file.map(|file| escape::prose(portable_path(suite, file).as_os_str().as_encoded_bytes())),
        packages: packages.map(|(name, version)| (escape::prose(name), escape::prose(version))).collect(),
        unmatched_known_failures,
    }
}

/// A path that stays the same when the project or its virtualenv is somewhere else, as it is in another CI run.
fn portable_path(suite: &Suite, file: &std::path::Path) -> std::path::PathBuf {
    if let Some((folder, _)) = split_installed(file) {
        return file.strip_prefix(folder.parent().unwrap_or(folder)).unwrap_or(file).to_owned();
    }
    // It has more than the root in common with the suite.
    let is_near = file.components().take(2).eq(suite.root.components().take(2));
    let real = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
    real()
        .filter(|_| is_near)
        .and_then(|real| pathdiff::diff_paths(real, &suite.root))
        .unwrap_or(file.to_owned())
}
