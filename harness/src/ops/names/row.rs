//! What a search knows of one name, and the result that follows from it.

use std::collections::HashMap;

use tribunal_bridge::FaultKind;

use crate::fuzz::{Finding, Reading, Search};
use crate::judge::Who;
use crate::report::{
    Cost, Detail, Difference, Doubt, Doubts, Ending, Extent, Gap, Lack, NameReport, NameStatus, OpenItem,
    OpenReason, SearchCurve, Shortage, Tally, loosening_that_accepts,
};
use crate::suite::Suite;
use crate::util::escape;

/// A difference that takes a longer call than this is shown after all the others.
const LONG_CALL: usize = 160;

/// Fewer valid calls than this say little.
const FEW: u64 = 100;
/// If so many inputs have not held enough of those, then it is not more inputs that are wanted.
const MANY: u64 = 5 * FEW;

/// What is known of one name.
#[derive(Default)]
pub struct Row {
    pub name: String,
    pub is_ported: bool,
    pub runs_oracle: bool,
    /// Whether it is only read, as a constant is, and has no search.
    pub is_only_read: bool,
    /// Whether the user's generator makes calls of it.
    pub is_generated: bool,
    /// Whether it is left alone, since no case shows that it is safe to call.
    pub lacks_case: bool,
    /// Whether the port fails a case that uses no other name.
    pub fails_case: bool,
    /// Whether the whole run ended early, so that it is not more time that this name wants.
    pub was_cut_short: bool,
    /// How its last turn ended, if it has had one.
    pub ending: Option<Ending>,
    /// How many inputs it gets in all, if they are limited.
    pub runs: Option<u64>,
    open: Vec<OpenItem>,
    /// Whether more inputs may close some of those.
    pub has_aims: bool,
    /// Whether they are likely to.
    pub has_fresh_aims: bool,
    pub tally: Tally,
    pub doubts: Doubts,
    pub curve: Option<SearchCurve>,
    pub cost: Option<Cost>,
    pub findings: Vec<Finding>,
    /// How many more findings there are that are much like those.
    pub more_findings: usize,
    /// How many of its inputs each rule has excused, by the rule's index.
    pub excused: Vec<u64>,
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

    /// Whether the port has answered well enough for its cost to be of interest.
    pub fn is_worth_measuring(&self) -> bool {
        let is_broken = self.has_crashed() || matches!(self.ending, Some(Ending::Hang | Ending::Plenty));
        self.tally.same > 0 && !is_broken && !self.runs_oracle && !self.is_found_lacking()
    }

    /// Why it has had too few valid calls to be called the same, if it has.
    pub fn shortage(&self) -> Option<Shortage> {
        let Tally { valid, too_slow, .. } = self.tally;
        let is_enough = if self.is_only_read { self.tally.inputs() > 0 } else { valid >= FEW };
        let is_uncallable =
            |item: &OpenItem| item.name == self.name && matches!(item.reason, OpenReason::LacksArgument(_));
        if is_enough
            || self.open.iter().any(is_uncallable)
            || !self.findings.is_empty()
            || !self.is_ported
            || self.runs_oracle
        {
            return None;
        }
        let is_exhausted = self.ending == Some(Ending::Exhausted);
        Some(match () {
            _ if self.lacks_case => Shortage::Cases,
            _ if too_slow > 0 && self.tally.inputs() < MANY => Shortage::SlowCalls,
            _ if self.tally.inputs() >= MANY || is_exhausted => Shortage::ValidInputs,
            _ if self.runs.is_some_and(|runs| self.tally.inputs() >= runs) => Shortage::Runs,
            _ => Shortage::Time,
        })
    }

    /// Whether the port has turned out not to have the name.
    pub fn is_found_lacking(&self) -> bool {
        let mut gaps = self.findings.iter().filter_map(|finding| finding.gap.as_ref());
        gaps.any(|gap| gap.lack == Lack::Name && gap.name == self.name)
    }

    fn status(&self) -> NameStatus {
        let shortage = self.shortage();
        match () {
            _ if !self.is_ported || self.is_found_lacking() => NameStatus::NotPorted,
            _ if self.has_crashed() => NameStatus::Crashes,
            _ if !self.findings.is_empty() || self.fails_case => NameStatus::Differs,
            _ if self.runs_oracle => NameStatus::RunsTheOracle,
            _ if self.ending.is_none() => NameStatus::NotTried,
            _ if self.tally.known > 0 => NameStatus::KnownToDiffer,
            _ if self.doubts.rule_out_sameness() => NameStatus::PartlyCompared,
            _ if self.tally.valid == 0
                && shortage == Some(Shortage::ValidInputs)
                && self.doubts.is_empty() =>
            {
                NameStatus::NoValidCall
            }
            _ if shortage.is_some() || !self.open.is_empty() || self.tally.same == 0 => {
                NameStatus::PartlyCompared
            }
            _ => NameStatus::Same,
        }
    }

    pub fn describe(&self, suite: &Suite) -> NameReport {
        let difference = |finding: &Finding| {
            let sides = finding.sides(Who::Candidate);
            let looser =
                loosening_that_accepts(&suite.judge.for_input(&finding.request.input), &sides, &sides);
            let mut accepted_by = looser.map(|looser| looser.flags()).unwrap_or_default();
            accepted_by.retain(|flag| !suite.config.compare.flags().contains(flag));
            Difference {
                call: escape::python(&finding.request.input),
                detail: Detail::new(suite, &finding.request, &sides, Extent::Excerpt),
                accepted_by,
                is_repeatable: finding.is_repeatable,
                gap: finding.gap.clone(),
                is_of_interface: finding.is_of_interface(),
                also_in: finding.also_in.iter().map(escape::prose).collect(),
            }
        };
        let mut findings = Vec::from_iter(self.findings.iter().filter(|it| !it.is_repeat));
        findings.sort_by_key(|it| (it.gap.is_some(), !is_crash(it), it.rank(), it.request.input.len()));
        let (mut differences, mut seen) =
            (Vec::from_iter(findings.into_iter().map(difference)), HashMap::new());
        differences.sort_by_cached_key(|it| {
            let turn = seen.entry(it.detail.symptom.clone()).and_modify(|count| *count += 1).or_insert(0);
            (it.gap.is_some(), it.is_of_interface, it.call.len() > LONG_CALL, *turn)
        });
        let untried = self.open.iter().filter(|item| item.reason == OpenReason::NeverReturned);
        let untried_methods = untried.filter_map(|item| Some(item.name.split_once('.')?.1));
        NameReport {
            name: escape::prose(&self.name),
            status: self.status(),
            compared: self.tally.compared(),
            branches: self.tally.branches.filter(|_| self.is_ported),
            port_branches: self.tally.port_branches,
            curve: self.curve.clone(),
            cost: self.cost.clone(),
            valid: self.tally.valid,
            inputs: self.tally.inputs(),
            shortage: self.shortage().filter(|shortage| !self.was_cut_short || *shortage != Shortage::Time),
            too_slow: (self.shortage() == Some(Shortage::SlowCalls)).then_some(self.tally.too_slow),
            stopped: self.tally.stopped,
            doubts: self.doubts.clone(),
            untried_methods: untried_methods.map(escape::prose).collect(),
            open: self
                .open
                .iter()
                .map(|it| OpenItem { name: escape::prose(&it.name), ..it.clone() })
                .collect(),
            differences,
        }
    }

    /// Takes in how its search stands after a turn.
    pub fn update(&mut self, search: &Search<'_>, ending: Ending, extent: Extent) {
        let reached = |tally: &Tally| {
            tally.branches.iter().chain(&tally.port_branches).map(|branches| branches.reached).sum::<usize>()
        };
        let queue_length = search.queue().count();
        // Where the oracle has few branches or none to go by, a queue that grows says as much.
        self.is_growing = reached(&search.tally) > reached(&self.tally)
            || queue_length > self.queue_length + self.queue_length / 8;
        self.is_over |= matches!(ending, Ending::Hang | Ending::Plenty | Ending::Exhausted)
            || self.runs.is_some_and(|runs| search.runs() >= runs);
        (self.tally, self.doubts, self.excused) =
            (search.tally, search.doubts.clone(), search.excused.clone());
        (self.findings, self.more_findings) = search.findings(extent);
        (self.open, self.has_aims, self.has_fresh_aims) =
            (search.open_items(), search.has_aims(), search.has_fresh_aims());
        (self.curve, self.queue_length, self.ending) =
            (search.reached().curve(&search.tally), queue_length, Some(ending));
    }

    /// Takes in what came of reading the name. Only one that is the same on both sides goes on to a search.
    pub fn take_reading(&mut self, reading: Reading) {
        match reading {
            Reading::Same { .. } if !self.is_only_read => return,
            Reading::Same { is_loosened } => (self.tally.same, self.tally.loosened) = (1, is_loosened.into()),
            Reading::Known(rules) => {
                self.tally.known = 1;
                let count = rules.iter().max().map_or(0, |last| last + 1);
                self.excused = (0..count).map(|rule| rules.contains(&rule).into()).collect();
            }
            Reading::Differs(finding) => self.findings.push(*finding),
            Reading::Lacking(mut finding) => {
                finding.gap = Some(Gap { name: self.name.clone(), lack: Lack::Name });
                self.findings.push(*finding);
            }
            Reading::Unsteady | Reading::Unwritable => {
                self.tally.passed_over = 1;
                self.doubts.unwritable =
                    Some(Doubt { count: 1, first: escape::prose(&self.name), reason: None });
            }
        }
        self.tally.different = self.findings.len() as u64;
        (self.tally.valid, self.tally.returned) = (self.tally.compared(), self.tally.compared());
        (self.is_only_read, self.is_over, self.ending) = (true, true, Some(Ending::AsPlanned));
    }

    /// Says that the candidate has run the oracle's code, so that what agreed counts for nothing.
    pub fn distrust(&mut self) {
        (self.runs_oracle, self.is_over, self.tally, self.curve) = (true, true, Tally::default(), None);
        // The refusal itself shows as a fault. A wrong answer is the port's own.
        self.findings.retain(|finding| finding.answers.candidate.outcome.is_answer());
    }
}

fn is_crash(finding: &Finding) -> bool {
    // An answer that cannot be written is our limit, and an input that the port cannot take is a gap.
    let is_grave = |kind: FaultKind| {
        !kind.is_imposed() && !matches!(kind, FaultKind::BadOutput | FaultKind::Undecodable)
    };
    finding.answers.candidate.outcome.fault_kind().is_some_and(is_grave)
        && finding.answers.oracle.outcome.fault_kind().is_none()
}
