//! Explores the oracle alone, and keeps the inputs with its answers, the most unusual first.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use tribunal_bridge::{Answer, Outcome, Request};

use super::marks::Marker;
use super::plan::Hooks;
use super::search::Search;
use crate::util::{Progress, Stop};

/// These bound its memory. What the search itself keeps is taken even beyond the first two.
const MAX_PER_PATH: usize = 1 << 13;
const MAX_BYTES: usize = 96 << 20;
const MAX_BYTES_IN_ALL: usize = 2 * MAX_BYTES;
/// What an input costs besides its own bytes and its answer's.
const OVERHEAD: usize = 256;

/// An input that the oracle has answered.
pub struct Explored {
    pub request: Request,
    pub answer: Outcome,
    /// The branches that it took, in order of number.
    pub path: Arc<[u32]>,
}

pub struct Pool {
    /// First the shortest input for each thing that the oracle did, and then the rest, each path taking its turn.
    pub inputs: Vec<Explored>,
    /// How many are of the first sort.
    pub notable: usize,
}

#[derive(Default)]
struct Collector {
    inputs: Vec<Explored>,
    /// How many inputs have each path.
    paths: HashMap<Arc<[u32]>, usize>,
    bytes: usize,
}

impl Pool {
    /// Runs a search that has no candidate.
    pub fn explore(
        search: &mut Search<'_>,
        marker: &Marker,
        (runs, stop): (Option<u64>, &Stop),
        on_progress: &dyn Fn(Progress<'_>),
    ) -> Self {
        let collector = RefCell::new(Collector::default());
        let on_input = |request: &Request, answer: &Answer, is_kept| {
            collector.borrow_mut().take(request, &answer.outcome, marker.path(answer), is_kept);
        };
        search.run(runs, stop, &Hooks { on_progress, on_input: &on_input, ..Hooks::NONE });

        let (mut inputs, mut queue) = (collector.into_inner().inputs, HashSet::from_iter(search.queue()));
        inputs.sort_by_key(|it| it.request.input.len());
        let (mut turns, mut notable) = (HashMap::<Arc<[u32]>, usize>::default(), 0);
        let rank = |it: Explored| {
            let turn = turns.entry(it.path.clone()).or_default();
            let is_notable = queue.remove(&it.request);
            (*turn, notable) = (*turn + 1, notable + usize::from(is_notable));
            ((!is_notable, *turn), it)
        };
        let mut ranked: Vec<_> = inputs.into_iter().map(rank).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        Self { inputs: ranked.into_iter().map(|(_, it)| it).collect(), notable }
    }
}

impl Collector {
    fn take(&mut self, request: &Request, answer: &Outcome, path: Vec<u32>, is_kept: bool) {
        let known = self.paths.get_key_value(&path[..]).map(|(path, count)| (path.clone(), *count));
        let has_room =
            self.bytes < MAX_BYTES && known.as_ref().is_none_or(|(_, count)| *count < MAX_PER_PATH);
        if !(has_room || (is_kept && self.bytes < MAX_BYTES_IN_ALL)) {
            return;
        }
        self.bytes += OVERHEAD + request.input.len() + answer.output().map_or(0, <[u8]>::len);
        self.bytes += if known.is_none() { size_of_val(&path[..]) } else { 0 };
        let path = known.map_or_else(|| path.into(), |(path, _)| path);
        *self.paths.entry(path.clone()).or_default() += 1;
        self.inputs.push(Explored { request: request.clone(), answer: answer.clone(), path });
    }
}
