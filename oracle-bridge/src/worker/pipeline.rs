//! Decides how many requests a worker may have in flight, and how often to look for replies.

use std::time::{Duration, Instant};

const MAX_IN_FLIGHT: usize = 256;
/// After log text, requests go singly until this many replies have come without any. Only then can
/// stderr be laid at the door of one request.
const QUIET_REPLIES: usize = 8;
const SHORTEST_NAP: Duration = Duration::from_micros(50);
const LONGEST_NAP: Duration = Duration::from_millis(1);

pub(super) struct Pipeline {
    /// Requests sent and not yet answered.
    pub in_flight: usize,
    /// Whether each request waits for the reply before it, whatever else is seen.
    pub is_single: bool,
    quiet_replies: usize,
    batch_start: Instant,
    batch_replies: u32,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self {
            in_flight: 0,
            is_single: false,
            quiet_replies: QUIET_REPLIES,
            batch_start: Instant::now(),
            batch_replies: 0,
        }
    }
}

impl Pipeline {
    pub fn size(&self) -> usize {
        let most = if self.is_single { 1 } else { MAX_IN_FLIGHT };
        (self.quiet_replies.saturating_sub(QUIET_REPLIES) * 2).clamp(1, most)
    }

    /// Goes straight to the full size.
    pub fn widen(&mut self) {
        self.quiet_replies = QUIET_REPLIES + MAX_IN_FLIGHT;
    }

    pub fn start_batch(&mut self) {
        (self.batch_start, self.batch_replies) = (Instant::now(), 0);
    }

    pub fn replied(&mut self, quietly: bool) {
        self.quiet_replies = if quietly { self.quiet_replies + 1 } else { 0 };
        self.batch_replies = self.batch_replies.saturating_add(1);
    }

    /// How long to sleep, if the worker has plenty to do. Waking this thread for every reply would cost the worker
    /// more than a small request does.
    pub fn nap(&self) -> Option<Duration> {
        let pace = self.batch_start.elapsed().checked_div(self.batch_replies)?;
        let nap = pace * (self.in_flight / 4) as u32;
        (nap >= SHORTEST_NAP).then(|| nap.min(LONGEST_NAP))
    }
}
