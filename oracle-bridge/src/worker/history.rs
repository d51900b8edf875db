//! Remembers what a worker was asked, so that a fresh one can be brought into the same state.

use std::collections::VecDeque;

use crate::Request;

/// The most bytes that are kept for one worker. The oldest requests go first, and the latest always stays.
const KEPT: usize = 4 << 20;

#[derive(Default)]
pub(super) struct History {
    requests: VecDeque<Request>,
    bytes: usize,
}

impl History {
    pub fn extend(&mut self, requests: &[&Request]) {
        let size = |request: &Request| size_of::<Request>() + request.input.len();
        for &request in requests {
            self.bytes += size(request);
            while self.bytes > KEPT
                && let Some(oldest) = self.requests.pop_front()
            {
                self.bytes -= size(&oldest);
            }
            self.requests.push_back(request.clone());
        }
    }

    /// The oldest comes first.
    pub fn requests(&self) -> impl DoubleEndedIterator<Item = &Request> {
        self.requests.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }
}
