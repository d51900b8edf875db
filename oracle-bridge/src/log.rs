//! Keeps the end of what a process prints, in bounded memory.

use crate::{MAX_LOG, MAX_OUTPUT};

#[derive(Default)]
pub(crate) struct Log {
    tail: Vec<u8>,
    total: usize,
}

impl Log {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len();
        self.tail.extend_from_slice(&bytes[bytes.len().saturating_sub(MAX_LOG)..]);
        self.tail.drain(..self.tail.len().saturating_sub(MAX_LOG));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.total == 0
    }

    pub(crate) fn is_flooded(&self) -> bool {
        self.total > MAX_OUTPUT
    }

    /// Gives the text kept so far and starts afresh.
    pub(crate) fn take(&mut self) -> Vec<u8> {
        std::mem::take(self).tail
    }
}
