//! Keeps the shortest input for each feature, and chooses which inputs to edit next.

use fastrand::Rng;
use foldhash::HashMap;
use tribunal_bridge::Request;
use tribunal_bridge::probe::Study;

use super::feedback::Features;
use super::input::Input;

// These bound its memory, however long a search runs.
const MAX_FEATURES: usize = 1 << 18;
const MAX_BYTES: usize = 32 << 20;
/// How many extra turns an input gets for being the first to take a branch.
const BURST: usize = 16;
/// How much likelier an input is chosen if the oracle accepts it.
const ACCEPTED: f64 = 3.0;

pub struct Entry {
    pub input: Input,
    pub request: Request,
    /// Where in a text the edit was that made it.
    pub focus: Option<usize>,
    /// What the oracle compares it with, once that has been asked.
    pub study: Option<Study>,
    size: usize,
    is_accepted: bool,
    /// A seed stays, even if it holds no feature.
    is_seed: bool,
    /// The features that it was the shortest for when it came.
    features: Vec<u64>,
    picks: u32,
}

impl Entry {
    pub fn new(input: Input, request: Request, focus: Option<usize>, is_seed: bool) -> Self {
        let (size, features) = (input.size(), Vec::new());
        Self { input, request, focus, study: None, size, is_accepted: false, is_seed, features, picks: 0 }
    }
}

struct Holder {
    id: usize,
    size: usize,
    /// How many inputs have had the feature.
    sightings: u32,
}

#[derive(Default)]
pub struct Queue {
    /// Each with an id, which rises.
    entries: Vec<(usize, Entry)>,
    next_id: usize,
    holders: HashMap<u64, Holder>,
    /// The ids that have extra turns left, the latest last.
    bursts: Vec<usize>,
    bytes: usize,
    /// The size of an ordinary input, against which others count as large.
    usual_size: usize,
}

impl Queue {
    pub fn new(usual_size: usize) -> Self {
        Self { usual_size, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Keeps the input if it has a feature that no input as short has, and says whether it did.
    pub fn offer(&mut self, mut entry: Entry, features: &Features, is_accepted: bool) -> bool {
        let (id, size, has_room) = (self.next_id, entry.size, self.bytes + entry.size <= MAX_BYTES);
        for feature in &features.all {
            let may_add = has_room && self.holders.len() < MAX_FEATURES;
            match self.holders.get_mut(feature) {
                Some(holder) => {
                    holder.sightings = holder.sightings.saturating_add(1);
                    if size < holder.size && has_room {
                        (holder.id, holder.size) = (id, size);
                        entry.features.push(*feature);
                    }
                }
                None if may_add => {
                    self.holders.insert(*feature, Holder { id, size, sightings: 1 });
                    entry.features.push(*feature);
                }
                None => {}
            }
        }
        let is_kept = entry.is_seed || !entry.features.is_empty();
        if is_kept {
            self.bursts.extend(std::iter::repeat_n(id, if features.has_new_branch { BURST } else { 0 }));
            (self.next_id, self.bytes) = (id + 1, self.bytes + size);
            self.entries.push((id, Entry { is_accepted, ..entry }));
        }
        is_kept
    }

    /// The inputs that are still the shortest for some feature, oldest first.
    pub fn requests(&self) -> impl Iterator<Item = &Request> {
        let holds = |id: &usize, entry: &Entry| entry.features.iter().any(|it| self.holders[it].id == *id);
        self.entries.iter().filter(move |(id, entry)| holds(id, entry)).map(|(_, entry)| &entry.request)
    }

    /// The indices of `count` inputs to edit, or none if it is empty. They hold until the next call.
    pub fn choose(&mut self, count: usize, rng: &mut Rng) -> Vec<usize> {
        if self.is_empty() {
            return Vec::new();
        }
        for (id, entry) in &mut self.entries {
            entry.features.retain(|feature| self.holders[feature].id == *id);
        }
        self.entries.retain(|(_, entry)| entry.is_seed || !entry.features.is_empty());
        self.bytes = self.entries.iter().map(|(_, entry)| entry.size).sum();
        let mut total = 0.0;
        let mut add_up = |weight: f64| {
            total += weight;
            total
        };
        let sums: Vec<_> = self.entries.iter().map(|(_, entry)| add_up(self.weight(entry))).collect();
        let mut choose_one = || {
            let burst = rng.bool().then(|| self.bursts.pop()).flatten();
            let burst = burst.and_then(|id| self.entries.binary_search_by_key(&id, |(id, _)| *id).ok());
            let index = burst.unwrap_or_else(|| {
                let draw = rng.f64() * total;
                sums.partition_point(|sum| *sum < draw).min(sums.len() - 1)
            });
            self.entries[index].1.picks += 1;
            index
        };
        (0..count).map(|_| choose_one()).collect()
    }

    /// Favours an input that has a rare feature, is accepted, is small, and has not been edited much.
    fn weight(&self, entry: &Entry) -> f64 {
        let sightings = entry.features.iter().map(|feature| self.holders[feature].sightings).min();
        // A seed is as good as a fairly common feature, however many others share its own.
        let sightings = sightings.into_iter().chain(entry.is_seed.then_some(32)).min().unwrap_or(u32::MAX);
        let rarity = 1.0 / f64::from(sightings / 8 + 1);
        let bulk = entry.size as f64 / self.usual_size as f64;
        (rarity / f64::from(entry.picks + 1)).sqrt() * if entry.is_accepted { ACCEPTED } else { 1.0 }
            / (1.0 + bulk * bulk)
    }

    pub fn get(&self, index: usize) -> &Entry {
        &self.entries[index].1
    }

    pub fn get_mut(&mut self, index: usize) -> &mut Entry {
        &mut self.entries[index].1
    }

    pub fn is_small(&self, entry: &Entry) -> bool {
        entry.size <= 8 * self.usual_size
    }

    /// The indices of the inputs that the oracle accepts and that are not large, oldest first.
    pub fn accepted(&self) -> impl DoubleEndedIterator<Item = usize> {
        let is_usable = |entry: &Entry| entry.is_accepted && self.is_small(entry);
        (0..self.entries.len()).filter(move |index| is_usable(self.get(*index)))
    }

    /// The inputs that the oracle does not accept.
    pub fn rejected(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().map(|(_, entry)| entry).filter(|entry| !entry.is_accepted)
    }

    pub fn any_accepted(&self, rng: &mut Rng) -> Option<usize> {
        rng.choice(Vec::from_iter(self.accepted()))
    }

    /// Any input that is not large, to take parts from.
    pub fn donor(&self, rng: &mut Rng) -> Option<&Entry> {
        let mut draws = (0..4).filter_map(|_| rng.choice(&self.entries));
        draws.find(|(_, entry)| self.is_small(entry)).map(|(_, entry)| entry)
    }
}
