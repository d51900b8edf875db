//! Ends the work early, when it is cancelled or at an error, without losing what is done.

use std::sync::OnceLock;

use crate::util::{Cancel, Error, Result, parallel};

pub struct Stop {
    cancel: Cancel,
    error: OnceLock<Error>,
}

impl Stop {
    pub fn new(cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), error: OnceLock::new() }
    }

    pub fn has_come(&self) -> bool {
        self.cancel.is_requested() || self.error.get().is_some()
    }

    /// Keeps the first error. One that follows a cancellation only comes of giving up.
    pub fn fail(&self, error: Error) {
        if !self.cancel.is_requested() {
            let _ = self.error.set(error);
        }
    }

    /// Does `work` unless the stop has come. If it is cancelled, its requests are answered with faults.
    pub fn attempt<T>(&self, work: impl FnOnce() -> Result<T>) -> Option<T> {
        if self.has_come() {
            return None;
        }
        self.cancel.interrupting(work).map_err(|error| self.fail(error)).ok()
    }

    /// [`attempt`](Self::attempt) for each item, on up to `jobs` threads.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        jobs: usize,
        work: impl Fn(&T) -> Result<Option<R>> + Sync,
    ) -> Vec<Option<R>> {
        parallel::map(items, jobs, |item| Ok(self.attempt(|| work(item)).flatten()))
            .expect("an attempt keeps its error")
    }

    pub fn into_error(self) -> Option<Error> {
        self.error.into_inner()
    }
}
