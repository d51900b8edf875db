//! The one trait that every kind of implementation has, and the limits that they share.

use std::sync::Arc;
use std::time::Duration;

use crate::protocol::{Abilities, Wishes};
use crate::{Answer, Error, Facts, Fault, Request};

/// The most bytes that one request may produce, as output or as log text.
pub const MAX_OUTPUT: usize = 64 << 20;

/// How many bytes of log text are kept for one request: the last ones.
pub const MAX_LOG: usize = 16 << 10;

/// How long an implementation may take.
#[derive(Clone, Copy, Debug)]
pub struct Deadlines {
    /// For one request, writing it included.
    pub request: Duration,
    /// For a worker to become ready.
    pub startup: Duration,
}

impl Default for Deadlines {
    fn default() -> Self {
        Self { request: Duration::from_secs(10), startup: Duration::from_secs(20) }
    }
}

/// Something that answers requests. Several threads may call it at once.
pub trait Implementation: Send + Sync {
    /// Calls `each` exactly once for every request, with its index, in any order.
    ///
    /// Processes start on first use, so an empty slice checks that the implementation starts.
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error>;

    /// [`run`](Self::run), for a caller that would like to be told more beside each answer.
    fn run_with(
        &self,
        _wishes: Wishes,
        requests: &[Request],
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<(), Error> {
        self.run(requests, each)
    }

    /// Answers one request in a process that has seen no other, or gives `None` if this kind keeps no
    /// such process apart from the usual ones.
    fn run_alone(&self, _request: &Request) -> Result<Option<Answer>, Error> {
        Ok(None)
    }

    /// Tells its idle processes to exit, and does not wait for them. It is for a caller that is about to drop several.
    fn hang_up(&self) {}

    /// Answers the requests in a confined process that has seen no other, and then lets that finish and exit. Also gives
    /// the fault for any side effect that comes only after the answers, as from a timer or from a file's buffer.
    fn run_to_the_end(&self, requests: &[Request]) -> Result<(Vec<Answer>, Option<Fault>), Error> {
        Ok((self.run_all(requests)?, None))
    }

    /// The name and version of the runtime, once it has started and if it says.
    fn runtime(&self) -> Option<String> {
        None
    }

    /// What it can be sent, and which names and types it has. It may have to start to say.
    fn abilities(&self) -> Result<Arc<Abilities>, Error> {
        Ok(Arc::default())
    }

    /// Calls `read` with what its Python processes have reported so far, if it can have such processes.
    fn with_facts(&self, _read: &mut dyn FnMut(&Facts)) {}

    /// The answers to `requests`, in their order.
    fn run_all(&self, requests: &[Request]) -> Result<Vec<Answer>, Error> {
        let mut answers = vec![None; requests.len()];
        self.run(requests, &mut |index, answer| answers[index] = Some(answer))?;
        Ok(answers.into_iter().map(|answer| answer.expect("`run` answers every request")).collect())
    }

    /// The answer to one request.
    fn run_one(&self, request: &Request) -> Result<Answer, Error> {
        Ok(self.run_all(std::slice::from_ref(request))?.remove(0))
    }
}
