//! Keeps the end of what a process prints, in bounded memory.

use crate::{MAX_LOG, MAX_OUTPUT};

/// The part of some log text that is kept.
pub(crate) fn tail(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.len().saturating_sub(MAX_LOG)..]
}

#[derive(Default)]
pub(crate) struct Log {
    tail: Vec<u8>,
    total: usize,
}

impl Log {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len();
        self.tail.extend_from_slice(tail(bytes));
        self.tail.drain(..self.tail.len().saturating_sub(MAX_LOG));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tail.is_empty()
    }

    pub(crate) fn is_flooded(&self) -> bool {
        self.total > MAX_OUTPUT
    }

    /// Keeps the text, but counts none of it towards a flood.
    pub(crate) fn restart_count(&mut self) {
        self.total = 0;
    }

    /// Gives the text kept so far and starts afresh.
    pub(crate) fn take(&mut self) -> Vec<u8> {
        std::mem::take(self).tail
    }
}
