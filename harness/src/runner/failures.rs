//! Keeps a run with many failing cases readable: a few of each cause in full, the rest in a line, and a summary.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::render::causes::{self, IN_FULL, PER_CAUSE};
use crate::render::{self, count};
use crate::report::{CaseReport, CaseResult};
use crate::suite::CaseId;

/// Failures come one at a time, so room is kept for causes that may yet come. Once this many have been shown in full,
/// only the first failure of a cause is.
const ROOM_FOR_REPEATS: usize = 2 * IN_FULL;
/// No more than this many are shown in full.
const ROOM: usize = 4 * IN_FULL;

/// The cases that have failed so far, in all suites.
pub struct Failures {
    abridges: bool,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    by_cause: HashMap<String, Vec<CaseId>>,
    total: usize,
    in_full: usize,
}

impl Failures {
    /// Unless it `abridges`, every failure is given in full.
    pub fn new(abridges: bool) -> Self {
        Self { abridges, seen: Mutex::default() }
    }

    /// Counts a failure, and gives its test's message.
    pub fn add(&self, suite: &str, case: &CaseReport, result: &CaseResult) -> String {
        let (cause, seen) = (result.cause(), &mut *self.seen.lock().unwrap());
        let alike = seen.by_cause.entry(format!("{suite}: {cause}")).or_default();
        let has_room = match alike.len() {
            _ if seen.total < IN_FULL || !self.abridges => true,
            0 => seen.in_full < ROOM,
            rank => rank < PER_CAUSE && seen.in_full < ROOM_FOR_REPEATS,
        };
        alike.push(case.id.clone());
        (seen.total, seen.in_full) = (seen.total + 1, seen.in_full + usize::from(has_room));
        if has_room { render::plain(&render::failure(case, result)) } else { format!("  {cause}") }
    }

    /// The failures by cause, unless every one was given in full.
    pub fn summary(&self) -> String {
        let Seen { by_cause, total, in_full } = &*self.seen.lock().unwrap();
        if in_full == total {
            return String::new();
        }
        let mut causes =
            Vec::from_iter(by_cause.iter().map(|(title, ids)| (title.as_str(), Vec::from_iter(ids))));
        causes.sort_unstable();
        let (cases, summary) = (count(*total, "failing case"), causes::summary(causes));
        format!(
            "By likely cause (`--exact NAME` shows any in full):\n{summary}{cases}, {in_full} shown in full\n"
        )
    }
}
