//! Decides when to stop restarting an implementation that keeps dying.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::{FaultKind, Outcome};

// Both must be spent. Quick deaths cost little, so many are tried; hangs cost much, so few are.
const DEATHS: usize = 4;
const WASTED: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(crate) struct RestartLimit {
    has_answered: AtomicBool,
    spent: Mutex<(usize, Duration)>,
    /// How often it may die in all, even if it has answered.
    max_deaths: Option<usize>,
}

impl RestartLimit {
    pub(crate) fn at_most(deaths: usize) -> Self {
        Self { max_deaths: Some(deaths), ..Self::default() }
    }

    pub(crate) fn answered(&self) {
        self.has_answered.store(true, Relaxed);
    }

    pub(crate) fn died(&self, after: Duration) {
        let mut spent = self.spent.lock().unwrap();
        *spent = (spent.0 + 1, spent.1 + after);
    }

    /// While there has been no answer, brings a distant request to the front. Neighbours tend to be alike,
    /// and a few deadly ones at the start must not pass for all.
    pub(crate) fn try_elsewhere(&self, pending: &mut VecDeque<usize>) {
        if !self.has_answered.load(Relaxed) {
            pending.rotate_left(pending.len() * 3 / 8);
        }
    }

    /// The fault that the remaining requests get, once it is time to give up.
    pub(crate) fn exhausted(&self) -> Option<Outcome> {
        if let Err(fault) = crate::cancel::check() {
            return Some(Outcome::Fault(fault));
        }
        let (deaths, wasted) = *self.spent.lock().unwrap();
        if self.max_deaths.is_some_and(|most| deaths >= most) {
            return Some(Outcome::fault(FaultKind::NotRun, "it died or hung too often"));
        } else if self.has_answered.load(Relaxed) {
            return None;
        }
        (deaths >= DEATHS && wasted >= WASTED).then(|| {
            Outcome::fault(FaultKind::NotRun, "it died or hung on every case so far, and answered none")
        })
    }
}
