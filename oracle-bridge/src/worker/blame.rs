//! Finds the request to blame when a worker breaks, by replaying requests in fresh ones.
//!
//! The suspect is the first request that got no reply. A fault that comes only now and then is a fault too,
//! so a suspect that passes its replay is not cleared by that. Something else must explain what happened.

use super::Worker;
use super::connection::{Breakdown, Connection};
use super::history::History;
use crate::{Answer, Error, FaultKind, Outcome, Request, cancel, load};

pub(super) enum Cause {
    /// The request at this index broke the worker, with this fault.
    Request(usize, Answer),
    /// Nothing was wrong but the load, or what earlier requests had used up, and this is the suspect's answer.
    Load(Answer),
}

impl Worker {
    /// `history` is what the broken worker replied to before the suspect. If the breakdown may be due to
    /// load, this thread must be running alone.
    pub(super) fn investigate(
        &self,
        requests: &[&Request],
        breakdown: &Breakdown,
        history: &History,
    ) -> Result<Cause, Error> {
        let (suspect, timeout) = (breakdown.suspect, self.deadlines.request);
        let kind = breakdown.answer.outcome.fault_kind();
        if breakdown.may_be_load {
            // Many threads may have waited to confirm a timeout, and the first few have settled it.
            if let Some(fault) = self.restart_limit.exhausted() {
                return Ok(Cause::Request(suspect, fault.into()));
            }
        } else if breakdown.is_certain
            || history.is_empty()
            || kind == Some(FaultKind::Stopped)
            || cancel::check().is_err()
        {
            return Ok(Cause::Request(suspect, breakdown.answer.clone()));
        }
        let (fresh, answer) = match self.replay(requests[suspect])? {
            Ok(passed) => passed,
            Err(again) => return Ok(Cause::Request(suspect, again.answer)),
        };
        if kind == Some(FaultKind::OverLimit) {
            return Ok(Cause::Load(answer));
        } else if breakdown.may_be_load {
            if history.is_empty() {
                return Ok(Cause::Load(answer));
            }
            // The hang may need the state that the earlier requests left.
            let all: Vec<_> = history.requests().chain([requests[suspect]]).collect();
            if let Ok(answer) = self.open()?.last_answer(&all, timeout) {
                return Ok(Cause::Load(answer));
            }
        }
        Ok(match self.other_culprit(requests, breakdown, history, fresh)? {
            Some((other, fault)) => Cause::Request(other, fault),
            None => Cause::Request(suspect, Answer { order_dependent: true, ..breakdown.answer.clone() }),
        })
    }

    /// A worker may die just after a reply, or with replies that it never flushed. Looks for a neighbour of
    /// the suspect that breaks a worker in one of those ways, and with the very fault that was seen.
    fn other_culprit(
        &self,
        requests: &[&Request],
        breakdown: &Breakdown,
        history: &History,
        mut fresh: Connection,
    ) -> Result<Option<(usize, Answer)>, Error> {
        let (suspect, timeout) = (breakdown.suspect, self.deadlines.request);
        let before = breakdown.previous.as_ref().map(|_| suspect - 1);
        let mut others = before.into_iter().chain(suspect + 1..breakdown.sent);
        let Some(other) = others.find(|other| fresh.last_answer(&[requests[*other]], timeout).is_err())
        else {
            return Ok(None);
        };
        drop(fresh);
        let alone = match self.replay(requests[other])? {
            Err(alone) if is_same_fault(&alone.answer, &breakdown.answer) => alone,
            _ => return Ok(None),
        };
        let explains = if other < suspect {
            alone.had_replied
        } else {
            // The suspect cannot be the witness, since it may break the worker again by itself.
            let neutral = history.requests().rfind(|earlier| *earlier != requests[suspect]);
            neutral.map_or(Ok(false), |neutral| self.loses_reply(neutral, requests[other], breakdown))?
        };
        Ok(explains.then_some((other, alone.answer)))
    }

    /// Whether `deadly` takes with it the reply to a harmless request that was sent just before.
    fn loses_reply(&self, neutral: &Request, deadly: &Request, seen: &Breakdown) -> Result<bool, Error> {
        let mut fresh = self.open()?;
        fresh.send_all_at_once();
        let result = fresh.last_answer(&[neutral, deadly], self.deadlines.request);
        Ok(result.is_err_and(|it| it.suspect == 0 && is_same_fault(&it.answer, &seen.answer)))
    }

    /// Sends one request to a fresh worker. Gives that worker and its answer, or how it broke.
    pub(super) fn replay(&self, request: &Request) -> Result<Replay, Error> {
        let attempt = || {
            let mut fresh = self.open()?;
            Ok(fresh.last_answer(&[request], self.deadlines.request).map(|answer| (fresh, answer)))
        };
        load::retry_alone(attempt, |result| matches!(result, Ok(Err(breakdown)) if breakdown.may_be_load))
    }
}

type Replay = Result<(Connection, Answer), Box<Breakdown>>;

/// The message holds the exit status or the signal.
fn is_same_fault(one: &Answer, other: &Answer) -> bool {
    matches!((&one.outcome, &other.outcome), (Outcome::Fault(one), Outcome::Fault(other))
        if one.kind == other.kind && one.message == other.message)
}
