//! One disagreement, and the rules for which disagreements are of one kind.

use tribunal_bridge::{Answer, Request};

use super::behaviour::{Gist, ingredients};
use super::shrink::size;
use super::{Pair, SeedCorpus, hash};
use crate::judge::Who;
use crate::report::{Attributed, symptom};

/// A request on which the oracle and the candidate differ, or one of them faults.
#[derive(Clone)]
pub struct Finding {
    pub request: Request,
    pub answers: Pair<Answer>,
    /// False if shrinking was cut short: by the time, by Ctrl-C, or because it took too many tries.
    pub is_shrunk: bool,
    /// Whether it shows again when it is asked alone. If not, earlier inputs or chance play a part.
    pub is_repeatable: bool,
    pub(super) look: Look,
}

/// How a disagreement looks from the answers: where they differ, and the gist of each.
#[derive(Clone, Copy, Default)]
pub struct Look {
    symptom: u64,
    gists: [Gist; 2],
}

impl Look {
    pub fn resembles(&self, other: &Self) -> bool {
        self.symptom == other.symptom && self.sides_like(other) == 2
    }

    fn sides_like(&self, other: &Self) -> usize {
        self.gists.iter().zip(&other.gists).filter(|(ours, theirs)| ours.resembles(theirs)).count()
    }
}

impl Finding {
    pub(super) fn new(corpus: &SeedCorpus<'_>, request: Request, answers: Pair<Answer>) -> Self {
        let mut finding =
            Self { request, answers, is_shrunk: false, is_repeatable: true, look: Look::default() };
        // A timeout's message holds its length, which is not the same while shrinking.
        finding.look.symptom =
            hash((!finding.hangs()).then(|| symptom(&corpus.judge, &finding.sides(Who::Candidate))));
        // A fault is one mistake, whatever the other side says.
        if finding.is_wrong_answer() {
            let gist = |answer: &Answer| corpus.vocabulary.behaviour(&finding.request, &answer.outcome).gist;
            finding.look.gists = finding.answers.both().map(gist);
        }
        finding
    }

    /// The oracle's answer, and the other as that of `who`.
    pub fn sides(&self, who: Who) -> [Attributed<'_>; 2] {
        [
            Attributed::answer(Who::Oracle, &self.answers.oracle),
            Attributed::answer(who, &self.answers.candidate),
        ]
    }

    /// Whether neither side faults.
    pub fn is_wrong_answer(&self) -> bool {
        self.answers.both().into_iter().all(|answer| answer.outcome.is_answer())
    }

    pub fn hangs(&self) -> bool {
        self.answers.both().into_iter().any(super::executor::is_hang)
    }

    /// Whether this, which was shrunk from `larger` without regard to its look, is likely the same mistake.
    /// Shrinking can also stumble on another one, as when it cuts a character in two.
    pub(super) fn explains(&self, larger: &Self, corpus: &SeedCorpus<'_>) -> bool {
        let is_akin = corpus.vocabulary.is_guessed()
            || self.look.symptom == larger.look.symptom
            || self.look.sides_like(&larger.look) > 0;
        is_akin && ingredients(&self.request.input) & !ingredients(&larger.request.input) == 0
    }

    /// Shrunk findings are of one kind if they look alike and need the same sorts of character.
    fn is_of_a_kind_with(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|finding| ingredients(&finding.request.input));
        self.look.resembles(&other.look) && (ours == theirs || !self.is_wrong_answer())
    }
}

/// Adds a shrunk finding to the list, where only the least of each kind stays.
pub fn file(corpus: &SeedCorpus<'_>, list: &mut Vec<Finding>, finding: Finding) {
    let is_familiar = list.iter().any(|known| known.look.symptom == finding.look.symptom);
    match list.iter_mut().find(|known| known.is_of_a_kind_with(&finding)) {
        Some(known) if size(corpus, &finding.request) < size(corpus, &known.request) => *known = finding,
        Some(_) => {}
        // One that is half shrunk cannot be told from those that are known.
        None if !finding.is_shrunk && is_familiar => {}
        None => list.push(finding),
    }
    list.sort_by_key(|finding| size(corpus, &finding.request));
}
