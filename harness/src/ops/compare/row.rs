//! What a comparison knows of one name, and the result that follows from it.

use std::collections::{BTreeSet, HashMap};

use crate::fuzz::{Finding, Search};
use crate::judge::Who;
use crate::report::{Detail, Difference, Doubts, Ending, Extent, NameReport, NameStatus, SearchCurve, Tally};
use crate::suite::Suite;
use crate::util::escape;

/// A difference that takes a longer call than this is shown after all the others.
const LONG_CALL: usize = 160;

/// Fewer inputs than this say little.
const FEW: u64 = 500;

/// What is known of one function or class.
#[derive(Default)]
pub struct Row {
    pub name: String,
    pub is_ported: bool,
    pub runs_oracle: bool,
    was_tried: bool,
    /// How many inputs it gets in all, if they are limited.
    pub runs: Option<u64>,
    /// The public methods of a class of which no call has returned yet.
    pub untried_methods: BTreeSet<String>,
    pub tally: Tally,
    doubts: Doubts,
    curve: Option<SearchCurve>,
    pub findings: Vec<Finding>,
    queue_length: usize,
    /// Whether its last turn reached new code.
    pub is_growing: bool,
    /// Whether another turn would be of no use.
    pub is_over: bool,
}

impl Row {
    pub fn new(name: String, is_ported: bool) -> Self {
        Self { name, is_ported, is_growing: true, is_over: !is_ported, ..Self::default() }
    }

    pub fn has_crashed(&self) -> bool {
        self.findings.iter().any(is_crash)
    }

    /// Whether calls on which the oracle hangs have left time for too few others.
    pub fn is_starved(&self) -> bool {
        self.tally.too_slow > 0 && self.tally.compared() < FEW && self.findings.is_empty()
    }

    fn has_few_runs(&self) -> bool {
        self.runs.is_some_and(|runs| runs < FEW) && self.findings.is_empty()
    }

    fn status(&self) -> NameStatus {
        match () {
            _ if !self.is_ported => NameStatus::NotPorted,
            _ if self.has_crashed() => NameStatus::Crashes,
            _ if !self.findings.is_empty() => NameStatus::Differs,
            _ if self.runs_oracle => NameStatus::RunsTheOracle,
            _ if !self.was_tried => NameStatus::NotTried,
            _ if !self.doubts.is_empty() => NameStatus::PartlyCompared,
            _ if self.tally.same == 0 || self.tally.returned == 0 => NameStatus::NoValidCall,
            _ if self.is_starved() || self.has_few_runs() || !self.untried_methods.is_empty() => {
                NameStatus::PartlyCompared
            }
            _ => NameStatus::Same,
        }
    }

    pub fn describe(&self, suite: &Suite) -> NameReport {
        let difference = |finding: &Finding| {
            let [oracle, candidate] = finding.answers.both().map(|answer| &answer.outcome);
            let looser = suite.judge.loosening_that_accepts(oracle, candidate);
            let mut accepted_by = looser.map(|looser| looser.flags()).unwrap_or_default();
            accepted_by.retain(|flag| !suite.config.compare.flags().contains(flag));
            Difference {
                call: escape::python(&finding.request.input),
                detail: Detail::new(suite, &finding.request, &finding.sides(Who::Candidate), Extent::Excerpt),
                accepted_by,
                is_repeatable: finding.is_repeatable,
            }
        };
        let mut findings = Vec::from_iter(&self.findings);
        findings.sort_by_key(|it| (!is_crash(it), it.rank(), it.request.input.len()));
        let (mut differences, mut seen) =
            (Vec::from_iter(findings.into_iter().map(difference)), HashMap::new());
        differences.sort_by_cached_key(|it| {
            let turn = seen.entry(it.detail.symptom.clone()).and_modify(|count| *count += 1).or_insert(0);
            *turn + usize::from(it.call.len() > LONG_CALL) * self.findings.len()
        });
        NameReport {
            name: escape::prose(&self.name),
            status: self.status(),
            compared: self.tally.compared(),
            branches: self.tally.branches.filter(|_| self.is_ported),
            curve: self.curve.clone(),
            too_slow: self.is_starved().then_some(self.tally.too_slow),
            has_few_runs: self.has_few_runs(),
            stopped: self.tally.stopped,
            doubts: self.doubts.clone(),
            untried_methods: self.untried_methods.iter().map(escape::prose).collect(),
            differences,
        }
    }

    /// Takes in how its search stands after a turn.
    pub fn update(&mut self, search: &Search<'_>, ending: Ending) {
        let reached = |tally: &Tally| tally.branches.map_or(0, |branches| branches.reached);
        let queue_length = search.queue().count();
        // Where the oracle has few branches or none to go by, a queue that grows says as much.
        self.is_growing = reached(&search.tally) > reached(&self.tally)
            || queue_length > self.queue_length + self.queue_length / 8;
        self.is_over |= matches!(ending, Ending::Hang | Ending::Plenty | Ending::Exhausted)
            || self.runs.is_some_and(|runs| search.tally.inputs() >= runs);
        (self.tally, self.doubts, self.findings) =
            (search.tally, search.doubts.clone(), search.findings(Extent::Excerpt).0);
        (self.curve, self.queue_length, self.was_tried) =
            (search.reached().curve(&search.tally), queue_length, true);
    }

    /// Says that the candidate has run the oracle's code, so that what agreed counts for nothing.
    pub fn distrust(&mut self) {
        (self.runs_oracle, self.is_over, self.tally, self.curve) = (true, true, Tally::default(), None);
        // The refusal itself shows as a fault. A wrong answer is the port's own.
        self.findings.retain(|finding| finding.answers.candidate.outcome.is_answer());
    }
}

fn is_crash(finding: &Finding) -> bool {
    finding.answers.candidate.outcome.fault_kind().is_some_and(|kind| !kind.is_imposed())
        && finding.answers.oracle.outcome.fault_kind().is_none()
}
