//! Keeps a run with many failing cases readable: a few of each cause in full, the rest in a line, and a summary.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use crate::render::causes::{self, IN_FULL, PER_CAUSE};
use crate::render::{self, count};
use crate::report::{CaseReport, CaseResult, Progress, RuleReport};
use crate::suite::known_failures::KnownFailures;
use crate::suite::{Case, CaseId, Suite};

/// Failures come one at a time, so room is kept for causes that may yet come. Once this many have been shown in full,
/// only the first failure of a cause is.
const ROOM_FOR_REPEATS: usize = 2 * IN_FULL;
/// No more than this many are shown in full.
const ROOM: usize = 4 * IN_FULL;

/// The cases that have failed so far, in all suites.
pub struct Failures {
    abridges: bool,
    seen: Mutex<Seen>,
    /// How many cases each rule has excused, by the name of its suite.
    rules: Mutex<BTreeMap<String, Vec<RuleReport>>>,
    /// How far along each name is, in the same way.
    progress: Mutex<BTreeMap<String, Progress>>,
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
        Self { abridges, seen: Mutex::default(), rules: Mutex::default(), progress: Mutex::default() }
    }

    /// Counts a case for its names, and for each rule that excuses it.
    pub fn count(&self, suite: &Suite, case: &Case, known: &KnownFailures, result: &CaseResult) {
        if !case.names.is_empty() {
            self.progress
                .lock()
                .unwrap()
                .entry(suite.name.clone())
                .or_default()
                .add_case(suite, case, result);
        }
        if !known.rules.is_empty() {
            let mut by_suite = self.rules.lock().unwrap();
            let rules = by_suite.entry(suite.name.clone()).or_insert_with(|| RuleReport::all(known, |_| 0));
            result.rules.iter().for_each(|index| rules[*index].excused += 1);
        }
    }

    /// The failures by cause, the names that are not done, and a line for each rule of each suite of which a case has
    /// run. It is empty if a program reads the output.
    pub fn summary(&self) -> String {
        if !self.abridges {
            return String::new();
        }
        let mut out = self.by_cause();
        for (suite, progress) in std::mem::take(&mut *self.progress.lock().unwrap()) {
            out += &render::progress::table(&suite, &progress.into_rows());
        }
        for (suite, rules) in self.rules.lock().unwrap().iter() {
            out.extend(render::rules(rules, "case").lines().map(|line| format!("{suite}: {line}\n")));
        }
        out
    }

    /// Counts a failure, and gives its test's message. `is_alone` says that no other case of its suite runs.
    pub fn add(&self, suite: &str, case: &CaseReport, result: &CaseResult, is_alone: bool) -> String {
        let (cause, seen) = (result.cause(), &mut *self.seen.lock().unwrap());
        if result.is_not_ported() && self.abridges && !is_alone {
            return result.at_fault.iter().map(|at| format!("  not ported: {}", at.name)).collect();
        }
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
    fn by_cause(&self) -> String {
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
