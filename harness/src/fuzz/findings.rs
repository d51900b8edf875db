//! One disagreement, and the rules for which disagreements are of one kind.

use tribunal_bridge::{Answer, FaultKind, Request};

use super::behaviour::ingredients;
use super::shrink::size;
use super::{Stock, hash};
use crate::compare::testimony;
use crate::report::{Detail, Extent};
use crate::suite::Suite;

/// A request on which the oracle and the candidate differ, or one of them faults.
#[derive(Clone)]
pub struct Finding {
    pub request: Request,
    /// The oracle's and the candidate's.
    pub answers: [Answer; 2],
    /// False if time ran out, or Ctrl-C came, before shrinking ended.
    pub is_shrunk: bool,
    /// Whether it shows again when it is asked alone. If not, earlier inputs or chance play a part.
    pub is_repeatable: bool,
    pub(super) symptom: u64,
    pub(super) gists: [u64; 2],
}

impl Finding {
    pub(super) fn new(stock: &Stock<'_>, request: Request, answers: [Answer; 2]) -> Self {
        let gists = answers.each_ref().map(|it| stock.vocabulary.behaviour(&request, &it.outcome).gist);
        let mut finding = Self { request, answers, is_shrunk: false, is_repeatable: true, symptom: 0, gists };
        if finding.is_wrong_answer() {
            finding.symptom = hash(finding.detail(stock.suite).symptom);
        } else {
            // A fault is one mistake, whatever the other side says. A timeout's message holds its length.
            let symptom = (!finding.hangs()).then(|| finding.detail(stock.suite).symptom);
            (finding.symptom, finding.gists) = (hash(symptom), [0; 2]);
        }
        finding
    }

    pub fn detail(&self, suite: &Suite) -> Detail {
        let sides = [testimony("oracle", &self.answers[0]), testimony("candidate", &self.answers[1])];
        Detail::new(suite, &self.request, &sides, Extent::Window)
    }

    /// Whether neither side faults.
    pub fn is_wrong_answer(&self) -> bool {
        self.answers.iter().all(|answer| answer.outcome.is_answer())
    }

    pub fn hangs(&self) -> bool {
        self.answers.iter().any(super::arena::is_hang)
    }

    /// Whether it costs a process.
    pub(super) fn kills(&self) -> bool {
        let mut kinds = self.answers.iter().filter_map(|answer| answer.outcome.fault_kind());
        kinds
            .any(|kind| !matches!(kind, FaultKind::Exception | FaultKind::BadOutput | FaultKind::Undecodable))
    }

    /// How it looks from the answers: where they differ, and the gist of each.
    pub(super) fn look(&self) -> u64 {
        hash((self.symptom, self.gists))
    }

    /// Whether this, which was shrunk from `larger` without regard to its look, is likely the same mistake.
    /// Shrinking can also stumble on another one, as when it cuts a character in two.
    pub(super) fn explains(&self, larger: &Self) -> bool {
        let is_akin =
            self.symptom == larger.symptom || (0..2).any(|side| self.gists[side] == larger.gists[side]);
        is_akin && ingredients(&self.request.input) & !ingredients(&larger.request.input) == 0
    }

    /// Shrunk findings are of one kind if they look alike and need the same sorts of character.
    fn kind(&self) -> (u64, u64) {
        (self.look(), if self.is_wrong_answer() { ingredients(&self.request.input) } else { 0 })
    }
}

/// Adds a shrunk finding to the list, where only the least of each kind stays.
pub fn file(stock: &Stock<'_>, list: &mut Vec<Finding>, finding: Finding) {
    let is_familiar = list.iter().any(|known| known.symptom == finding.symptom);
    match list.iter_mut().find(|known| known.kind() == finding.kind()) {
        Some(known) if size(stock, &finding.request) < size(stock, &known.request) => *known = finding,
        Some(_) => {}
        // One that is half shrunk cannot be told from those that are known.
        None if !finding.is_shrunk && is_familiar => {}
        None => list.push(finding),
    }
    list.sort_by_key(|finding| size(stock, &finding.request));
}
