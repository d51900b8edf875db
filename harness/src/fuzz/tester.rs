//! Tells the shrinker which of its requests still show the one difference that a finding is about.

use tribunal_bridge::Request;

use super::answers::kills;
use super::cause::Cause;
use super::finding::Finding;
use super::input::Input;
use super::parts::Parts;
use super::shrink::Verdict;
use super::watch::Limits;

/// The most tries to shrink one finding, and the most bytes in them all.
const MAX_TRIES: usize = 8000;
const MAX_BYTES: usize = 96 << 20;

/// Says whether shrinking may go on to a finding with this cause.
pub type Bounds<'a> = &'a dyn Fn(&Cause) -> bool;

/// It keeps the last request that shows the difference.
pub struct Tester<'a> {
    parts: Parts<'a>,
    limits: Limits,
    best: Finding,
    pub tries: usize,
    bytes: usize,
    has_unanswered_try: bool,
}

impl<'a> Tester<'a> {
    pub fn new(parts: Parts<'a>, limits: Limits, found: &Finding) -> Self {
        Self { parts, limits, best: found.clone(), tries: 0, bytes: 0, has_unanswered_try: false }
    }

    pub fn into_best(self) -> Finding {
        let is_shrunk = !self.must_stop() && (self.best.hangs() || !self.has_unanswered_try);
        Finding { is_shrunk, ..self.best }
    }

    /// Whether each input shows the difference too. It is `None` where that cannot be told, as when the
    /// oracle refuses the input and did not refuse the finding's.
    pub fn try_each(&mut self, inputs: Vec<Input>) -> Vec<Option<bool>> {
        let requests = Vec::from_iter(inputs.iter().map(|input| input.request(self.parts.contract)));
        let valid = Vec::from_iter(requests.iter().flatten().cloned());
        self.tries += valid.len();
        let mut executions = self.parts.executor.execute(&valid, &self.limits).into_iter();
        let has_output = self.best.answers.oracle.outcome.output().is_some();
        let shows = |request: Option<Request>| {
            let (request, execution) = (request?, executions.next()??);
            let is_valid = !has_output || execution.oracle.outcome.output().is_some();
            let found =
                execution.into_difference().and_then(|answers| self.parts.finding(request, answers, 0).0);
            is_valid.then(|| found.and_then(|found| found.following(&self.best)).is_some())
        };
        requests.into_iter().map(shows).collect()
    }

    fn must_stop(&self) -> bool {
        self.tries >= MAX_TRIES || self.bytes >= MAX_BYTES || self.limits.stop.has_come()
    }

    pub fn test(&mut self, requests: &[Request], bounds: Bounds<'_>) -> Vec<Verdict> {
        // A try that ends in a dead process is dear, and the first of them makes the others needless.
        let size = if self.best.answers.both().into_iter().any(kills) { 1 } else { requests.len() };
        let mut verdicts = Vec::new();
        for batch in requests.chunks(size) {
            if self.must_stop() {
                break;
            }
            self.tries += batch.len();
            self.bytes += batch.iter().map(|request| request.input.len()).sum::<usize>();
            for (request, execution) in batch.iter().zip(self.parts.executor.execute(batch, &self.limits)) {
                let Some(execution) = execution else {
                    self.has_unanswered_try = true;
                    verdicts.push(Verdict::Unknown);
                    continue;
                };
                let finding = |answers| self.parts.finding(request.clone(), answers, self.best.found_at).0;
                if let Some(better) = execution
                    .into_difference()
                    .and_then(finding)
                    .and_then(|new| new.following(&self.best))
                    .filter(|new| bounds(&new.cause))
                {
                    self.best = better;
                    verdicts.push(Verdict::Fails);
                    return verdicts;
                }
                verdicts.push(Verdict::Passes);
            }
        }
        verdicts
    }
}
