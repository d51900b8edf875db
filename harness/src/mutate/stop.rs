//! Ends the work early, at Ctrl-C or at an error, without losing what is done.

use std::sync::OnceLock;

use crate::{Error, Result, interrupt, parallel};

#[derive(Default)]
pub struct Stop {
    error: OnceLock<Error>,
}

impl Stop {
    pub fn has_come(&self) -> bool {
        interrupt::is_requested() || self.error.get().is_some()
    }

    /// Keeps the first error. One that follows Ctrl-C only comes of giving up.
    pub fn fail(&self, error: Error) {
        if !interrupt::is_requested() {
            let _ = self.error.set(error);
        }
    }

    /// Does `work` unless the stop has come. At Ctrl-C, its requests are answered with faults.
    pub fn attempt<T>(&self, work: impl FnOnce() -> Result<T>) -> Option<T> {
        if self.has_come() {
            return None;
        }
        tribunal_bridge::until(interrupt::is_requested, work).map_err(|error| self.fail(error)).ok()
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
