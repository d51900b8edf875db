//! Turns what an input did into features. An input that is the first or the shortest with some feature is kept.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use tribunal_bridge::probe::{Function, Survey};
use tribunal_bridge::{Answer, Outcome};

use super::answers::trace_of;
use super::cause::Traits;
use super::dictionary::{Dictionary, tokens};
use super::executor::Execution;
use super::input::Input;
use super::marks::Marker;
use super::random::{hash, mix};
use crate::report::{Branches, SearchCurve, Tally};

/// How much of an answer is searched for words, and how far into a trace pairs of branches count.
const MAX_ANSWER: usize = 2048;
const MAX_PAIRS: usize = 4096;
/// A word in an answer is taken for the implementation's own once this many inputs that lack it have led to it.
const SIGHTINGS: u8 = 3;
const MAX_OWN_WORDS: usize = 512;
const MAX_SIGHTED: usize = 1 << 16;
/// After so many inputs with nothing new in the port, it is taken to have little more to show.
const DULL_INPUTS: u64 = 4096;

/// Each kind of feature starts its hash with another number.
#[derive(Clone, Copy)]
enum Kind {
    Branch,
    Pair,
    Probe,
    Ending,
    Word,
    Trait,
    Port,
}

#[derive(Default)]
pub struct Features {
    /// In order, each once.
    pub all: Vec<u64>,
    /// Whether the input took a branch that no input with features had taken before.
    pub has_new_branch: bool,
}

/// The number of the input that first took each branch, by the branch's probe.
#[derive(Clone, Default)]
pub struct BranchLog(HashMap<u32, u64>);

impl BranchLog {
    pub fn has(&self, probe: u32) -> bool {
        self.0.contains_key(&probe)
    }

    /// The number of the last input that took a new branch.
    pub fn latest(&self) -> u64 {
        self.0.values().copied().max().unwrap_or(0)
    }

    /// `None` if no branch counts.
    fn among(&self, survey: &Survey, takes_entries: bool) -> Option<Branches> {
        let functions = functions_that_count(survey, takes_entries, |probe| self.has(probe));
        let total = functions.iter().map(|function| function.branches.len()).sum();
        (total > 0).then_some(Branches { reached: self.0.len(), total })
    }

    /// `None` if the search had no branches to count.
    pub fn curve(&self, tally: &Tally) -> Option<SearchCurve> {
        let (inputs, branches) = (tally.inputs(), tally.branches?.total);
        let mut reached_at = Vec::from_iter(self.0.values().map(|input| inputs.min(*input)));
        reached_at.sort_unstable();
        Some(SearchCurve { inputs, reached_at, branches })
    }
}

#[derive(Default)]
pub struct Feedback {
    pub survey: Arc<Survey>,
    /// False for a search of only one of the oracle's names.
    takes_entries: bool,
    pub marker: Marker,
    pub reached: BranchLog,
    /// The branches that are among the features of some input.
    featured: HashSet<u32>,
    /// Where the port's probes are, and those of them that are branches.
    port_survey: Arc<Survey>,
    port_branches: HashSet<u32>,
    pub reached_in_port: BranchLog,
    featured_in_port: HashSet<u32>,
    /// How many inputs have had features since one fired a new probe in the port.
    dull_in_port: u64,
    sightings: HashMap<u64, u8>,
    own_words: usize,
}

impl Feedback {
    pub fn new(survey: Arc<Survey>, port_survey: Arc<Survey>, takes_entries: bool) -> Self {
        let port_branches =
            port_survey.functions.iter().flat_map(|function| &function.branches).copied().collect();
        Self {
            marker: Marker::new(&survey),
            survey,
            port_survey,
            port_branches,
            takes_entries,
            ..Self::default()
        }
    }

    /// Counts the branches that an input took, however the call ended. `number` is that of the input in its search,
    /// from 1.
    pub fn note_branches(&mut self, number: u64, execution: &Execution) {
        for probe in trace_of(&execution.oracle).iter().filter(|probe| self.marker.is_branch(**probe)) {
            self.reached.0.entry(*probe).or_insert(number);
        }
        for probe in
            execution.candidate.iter().flat_map(trace_of).filter(|probe| self.port_branches.contains(probe))
        {
            self.reached_in_port.0.entry(*probe).or_insert(number);
        }
    }

    pub fn features(
        &mut self,
        dictionary: &Dictionary,
        input: &Input,
        oracle: &Answer,
        candidate: Option<&Answer>,
    ) -> Features {
        let is_accepted = oracle.outcome.output().is_some();
        let feature = |kind: Kind, first: u64, second: u64| {
            mix(mix(mix(kind as u64, is_accepted.into()), first), second)
        };
        let mut features = Features::default();
        let (mut counts, mut last) = (HashMap::<u32, u32>::default(), 0);
        for (position, probe) in trace_of(oracle).iter().enumerate() {
            *counts.entry(*probe).or_default() += 1;
            if position < MAX_PAIRS && self.marker.is_branch(*probe) {
                features.all.push(feature(Kind::Pair, last, (*probe).into()));
                last = (*probe).into();
            }
        }
        // With few branches to go by, as in a wrapper of native code, the answers must say more.
        let is_blind = counts.len() <= 2;
        for (probe, count) in counts {
            if self.marker.is_branch(probe) {
                features.has_new_branch |= self.featured.insert(probe);
                features.all.push(feature(Kind::Branch, probe.into(), bucket(count as usize)));
            } else {
                features.all.push(feature(Kind::Probe, probe.into(), 0));
            }
        }
        self.dull_in_port += 1;
        let mut counts = HashMap::<u32, usize>::default();
        candidate.into_iter().flat_map(trace_of).for_each(|probe| *counts.entry(*probe).or_default() += 1);
        for (probe, count) in counts {
            let is_branch = self.port_branches.contains(&probe);
            if self.featured_in_port.insert(probe) {
                features.has_new_branch |= is_branch;
                self.dull_in_port = 0;
            }
            features.all.push(feature(Kind::Port, probe.into(), if is_branch { bucket(count) } else { 0 }));
        }
        let starts = input.texts().take_while(|_| is_blind).map(|text| &text[..text.len().min(MAX_ANSWER)]);
        let lowered = Vec::from_iter(starts).join(&b' ').to_ascii_lowercase();
        for (side, answer) in (0..).zip([Some(oracle), candidate.filter(|_| is_blind)].into_iter().flatten())
        {
            let (ending, text) = describe(&answer.outcome);
            let size = if is_blind { bucket(text.len()) } else { 0 };
            features.all.push(feature(Kind::Ending, mix(side, ending), size));
            for word in tokens(&text[..text.len().min(MAX_ANSWER)]) {
                if (word.len() > 1 && dictionary.knows(word))
                    || (is_blind && self.is_own_word(word, &lowered))
                {
                    features.all.push(feature(Kind::Word, side, hash(word)));
                }
            }
        }
        if is_blind {
            features.all.extend(Traits::of(input).each().map(|bit| feature(Kind::Trait, bit.into(), 0)));
        }
        features.all.sort_unstable();
        features.all.dedup();
        features
    }

    /// Whether a word in an answer is likely to be the implementation's own, and not made from the input, which is
    /// given in lower case.
    fn is_own_word(&mut self, word: &[u8], input: &[u8]) -> bool {
        let is_echo = || memchr::memmem::find(input, &word.to_ascii_lowercase()).is_some();
        if word.len() < 3 || !word[0].is_ascii_alphabetic() || is_echo() {
            return false;
        }
        let has_room = self.own_words < MAX_OWN_WORDS && self.sightings.len() < MAX_SIGHTED;
        let count = match self.sightings.get_mut(&hash(word)) {
            Some(count) => count,
            None if has_room => self.sightings.entry(hash(word)).or_default(),
            None => return false,
        };
        if *count < SIGHTINGS && has_room {
            *count += 1;
            self.own_words += usize::from(*count == SIGHTINGS);
        }
        *count == SIGHTINGS
    }

    /// How many of the oracle's branches were reached, of those that count.
    pub fn branches(&self) -> Option<Branches> {
        self.reached.among(&self.survey, self.takes_entries)
    }

    /// The same for the port. Nothing says which functions of a program stand for the oracle's, so only those that
    /// were entered count, and those that they name.
    pub fn port_branches(&self) -> Option<Branches> {
        self.reached_in_port.among(&self.port_survey, false)
    }

    /// Whether the port has no branch left to reach, and has long shown nothing else that is new.
    pub fn is_port_explored(&self) -> bool {
        self.dull_in_port >= DULL_INPUTS && self.port_branches().is_some_and(|all| all.reached == all.total)
    }
}

/// The functions whose branches count: those that were entered, those that a case could call if `takes_entries`, and
/// all that these name.
pub fn functions_that_count(
    survey: &Survey,
    takes_entries: bool,
    is_reached: impl Fn(u32) -> bool,
) -> Vec<&Function> {
    survey.functions_from(|it| {
        (takes_entries && it.is_entry) || it.branches.iter().any(|probe| is_reached(*probe))
    })
}

/// Counts up to 3 stand for themselves, and greater ones for their power of two.
fn bucket(count: usize) -> u64 {
    if count <= 3 { count as u64 } else { u64::from(count.min(256).ilog2()) + 2 }
}

/// A number for the way in which it ended, and its text.
fn describe(outcome: &Outcome) -> (u64, &[u8]) {
    match outcome {
        Outcome::Output(bytes) => (0, bytes),
        Outcome::Rejected(message) => (1, message.as_bytes()),
        Outcome::Raised(exception) => (hash(exception.class.as_bytes()), exception.message.as_bytes()),
        Outcome::Abstained(_) => (2, b""),
        Outcome::Fault(_) => (3, b""),
    }
}
