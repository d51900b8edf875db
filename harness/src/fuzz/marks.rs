//! Says what an input does that a corpus should have a case for, and picks few inputs that do it all.
//!
//! These are coarser than the search's features, since a case is kept for good and is read by people.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use tribunal_bridge::probe::Survey;
use tribunal_bridge::{Answer, Outcome};

use super::answers::trace_of;
use super::random::hash;

/// A branch that is taken this often has outrun a count of one byte, and most fixed buffers.
const MANY: usize = 256;
/// An input of this many bytes costs twice as much as an empty one.
const USUAL_LENGTH: usize = 200;

/// The most telling sorts come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mark {
    Branch(u32),
    /// The class of the exception that it ends in, by its hash.
    Ending(u64),
    /// Two numbers that are compared are as near as can be, or a text is changed or matched in a new way. The flag
    /// says whether the oracle returned.
    Edge(u32, bool),
    /// A branch is taken more than once, or very many times.
    Repeat(u32, bool),
    /// One branch follows another.
    Sequence(u32, u32),
}

#[derive(Clone, Copy, PartialEq)]
enum Probe {
    Branch,
    Edge,
    FarDistance,
}

/// Reads the traces of one oracle.
#[derive(Default)]
pub struct Marker {
    /// By number. Any beyond these is an edge.
    probes: Vec<Probe>,
}

impl Marker {
    pub fn new(survey: &Survey) -> Self {
        let branches =
            survey.functions.iter().flat_map(|it| &it.branches).map(|probe| (*probe, Probe::Branch));
        let far = survey.far_distances.iter().flat_map(|(start, end)| *start..*end);
        let mut probes = Vec::new();
        for (probe, sort) in branches.chain(far.map(|probe| (probe, Probe::FarDistance))) {
            probes.resize(probes.len().max(probe as usize + 1), Probe::Edge);
            probes[probe as usize] = sort;
        }
        Self { probes }
    }

    fn sort_of(&self, probe: u32) -> Probe {
        self.probes.get(probe as usize).copied().unwrap_or(Probe::Edge)
    }

    pub fn is_branch(&self, probe: u32) -> bool {
        self.sort_of(probe) == Probe::Branch
    }

    /// The branches that the oracle took, in order of number.
    pub fn path(&self, answer: &Answer) -> Vec<u32> {
        let branches = trace_of(answer).iter().copied().filter(|probe| self.is_branch(*probe));
        let mut path = Vec::from_iter(HashSet::from_iter(branches));
        path.sort_unstable();
        path
    }

    /// In order, each once. What an input does before it is refused seldom shows, so that has fewer marks.
    pub fn marks(&self, answer: &Answer) -> Vec<Mark> {
        let has_returned = answer.outcome.output().is_some();
        let (mut marks, mut counts, mut last) = (HashSet::default(), HashMap::<u32, usize>::default(), None);
        for &probe in trace_of(answer) {
            match self.sort_of(probe) {
                Probe::Branch => {
                    *counts.entry(probe).or_default() += 1;
                    marks.extend(
                        last.replace(probe).filter(|_| has_returned).map(|last| Mark::Sequence(last, probe)),
                    );
                }
                Probe::Edge => _ = marks.insert(Mark::Edge(probe, has_returned)),
                Probe::FarDistance => {}
            }
        }
        for (probe, count) in counts {
            marks.insert(Mark::Branch(probe));
            marks.extend((has_returned && count > 1).then_some(Mark::Repeat(probe, count >= MANY)));
        }
        if let Outcome::Raised(exception) = &answer.outcome {
            marks.insert(Mark::Ending(hash(exception.class.as_bytes())));
        }
        let mut marks = Vec::from_iter(marks);
        marks.sort_unstable();
        marks
    }
}

/// Picks inputs until they have every mark that `is_wanted` and is not yet `covered`. Each input is given as its length
/// and its marks. The result is the index of each that is picked, with the first mark that it adds, best first.
pub fn cover(
    inputs: &[(usize, &[Mark])],
    covered: &mut HashSet<Mark>,
    is_wanted: impl Fn(&Mark) -> bool,
) -> Vec<(usize, Mark)> {
    let worth = |index: usize, covered: &HashSet<Mark>| {
        let (length, marks) = inputs[index];
        let gain = marks.iter().filter(|mark| is_wanted(mark) && !covered.contains(mark)).count();
        ((gain << 32) / (USUAL_LENGTH + length), Reverse(index))
    };
    // An input's worth only falls, so it is worked out again only for the one that seems best.
    let (mut waiting, mut picked) =
        (BinaryHeap::from_iter((0..inputs.len()).map(|index| worth(index, covered))), Vec::new());
    while let Some(best @ (1.., Reverse(index))) = waiting.pop() {
        let now = worth(index, covered);
        if now < best {
            waiting.push(now);
            continue;
        }
        let marks = inputs[index].1;
        picked.extend(
            marks.iter().find(|mark| is_wanted(mark) && !covered.contains(mark)).map(|mark| (index, *mark)),
        );
        covered.extend(marks);
    }
    picked
}
