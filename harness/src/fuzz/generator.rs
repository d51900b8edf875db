//! Makes the inputs of a round: seeds not yet tried, the user's own, and edits that are new and worth their size.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fastrand::Rng;
use foldhash::HashMap;
use tribunal_bridge::value::Calls;
use tribunal_bridge::{Answer, Request};

use super::api::Api;
use super::api::items::Item;
use super::budget::Budget;
use super::contract::{Contract, Seed};
use super::dictionary::Dictionary;
use super::edit::{Edited, Editor, Sources};
use super::endless::Endless;
use super::executor::Executor;
use super::generated::generate;
use super::input::{Body, Input};
use super::ladder::{Ladder, Rung};
use super::queue::{Entry, Queue};
use super::random::{hash_request, mix};
use super::sweep::Sweep;
use super::travel::{self, Travel, Traveller};

/// Of more seeds than this, an even sample is taken.
const MAX_SEEDS: usize = 4096;
/// How many inputs are remembered, so as not to be made again.
const MEMORY: usize = 1 << 20;
/// How many inputs are made from one, each time that it is chosen.
const CHILDREN: usize = 4;
/// After this many edits that will not do, one is taken that has been made before. After twice as many, none is.
const TRIES: usize = 12;
/// A round ends short once its inputs hold this much.
const ROUND_BYTES: usize = 16 << 20;
/// A longer input is not studied.
const MAX_STUDIED: usize = 16 << 10;
/// One input in this many comes from the user's generator, if there is one.
const GENERATED: usize = 4;
/// How many inputs in a hundred are aimed at an open item: while many have hardly been tried, as a rule, and once each
/// has been missed often.
const AIMED: (u8, u8, u8) = (75, 25, 3);
const MANY_AIMS: usize = 12;
const FEW_MISSES: u32 = 4;
const MISSES: u32 = 64;
/// Vast numbers are left out while more than one input in this many is too much for the oracle.
const COSTLY: u64 = 500;
/// What the port has said that it does not take is still tried now and then, until the oracle accepts such an input
/// and so shows a gap: this many times, and once more for every so many inputs.
const FIRST_UNFIT: u64 = 16;
const INPUTS_PER_UNFIT: u64 = 40;
/// One in so many of the turns of a large size goes to another name's value, if there is one of that size.
const RECEIVED: u8 = 3;

/// An input on its way to the executor.
pub struct Trial<'a> {
    pub request: Request,
    /// What it would be in the queue. A seed that cannot be edited has nothing.
    pub entry: Option<Entry>,
    pub seed: Option<Seed<'a>>,
    /// Whether the request reads only the first items of what the entry's call gives.
    pub is_cut: bool,
    pub rung: Option<Rung>,
    /// If it holds a value that has travelled, the index of that value's source.
    pub source: Option<usize>,
}

pub struct Generator<'a> {
    pub contract: Contract<'a>,
    pub api: Api,
    pub dictionary: Dictionary,
    pub queue: Queue,
    pub endless: Endless,
    pub sweep: Sweep,
    pub travel: Travel,
    /// Those still to try, the next one last.
    seeds: Vec<Seed<'a>>,
    /// How many of those are inputs of earlier searches.
    pub earlier_left: u64,
    /// Inputs that were made up elsewhere, which come before all others.
    pub pending: Vec<Request>,
    rng: Rng,
    budget: Budget,
    ladder: Ladder,
    /// Parts of the hashes of the inputs that were made. One part chooses the place, so later ones displace earlier.
    recent: HashMap<u32, u32>,
    /// Tells this search's studies from those of others that use the same processes.
    number: u64,
    made: u64,
    /// How many of those the port has said that it does not take.
    unfit: u64,
    /// How often each item has been aimed at.
    aimed: HashMap<Item, u32>,
    /// How many inputs were too much for the oracle.
    pub costly: u64,
}

impl<'a> Generator<'a> {
    pub fn new(contract: Contract<'a>, api: Api, seed: u64) -> Self {
        static SEARCHES: AtomicU64 = AtomicU64::new(0);
        let mut seeds: Vec<_> =
            contract.seeds.iter().copied().step_by(contract.seeds.len().div_ceil(MAX_SEEDS).max(1)).collect();
        let read = |seed: &Seed<'_>| Input::read(&contract, seed.request, api.json.is_some());
        let inputs = Vec::from_iter(seeds.iter().filter_map(read));
        let mut sizes: Vec<_> = inputs.iter().map(Input::size).collect();
        sizes.sort_unstable();
        let usual = sizes.get(sizes.len() / 2).copied().unwrap_or(0) + 16;
        seeds.reverse();
        Self {
            dictionary: Dictionary::new(&contract, inputs.iter().flat_map(Input::texts)),
            contract,
            api,
            queue: Queue::new(usual),
            endless: Endless::default(),
            sweep: Sweep::default(),
            travel: Travel::default(),
            seeds,
            earlier_left: 0,
            pending: Vec::new(),
            rng: Rng::with_seed(mix(0, seed)),
            budget: Budget::new(usual.max(64)),
            ladder: Ladder::new(),
            recent: HashMap::default(),
            number: SEARCHES.fetch_add(1, Relaxed),
            made: 0,
            unfit: 0,
            aimed: HashMap::default(),
            costly: 0,
        }
    }

    /// Has the inputs of earlier searches tried before any new one: after the seeds, or after the first `runs` of those.
    pub fn go_on_from(&mut self, earlier: Vec<Seed<'a>>, runs: u64) {
        let position = (self.seeds.len() as u64).saturating_sub(runs) as usize;
        self.earlier_left += earlier.len() as u64;
        self.seeds.splice(position..position, earlier.into_iter().rev());
    }

    /// Up to `size` inputs. Once there is something to edit, seeds fill half a round at most, so that a slow or
    /// short run does more than repeat them. An earlier queue is taken over whole first. Some new inputs use the `aims`.
    pub fn round(&mut self, size: usize, aims: &[Item], executor: &Executor<'_>) -> Vec<Trial<'a>> {
        if !self.pending.is_empty() {
            let pending = self.pending.split_off(self.pending.len().saturating_sub(size));
            return pending.into_iter().filter_map(|request| self.given(request, None)).collect();
        }
        let mut trials = Vec::with_capacity(size);
        let takes_only_seeds = self.queue.is_empty() || self.earlier_left > 0;
        let room = if takes_only_seeds { size } else { size.div_ceil(2) };
        while trials.len() < room
            && let Some(seed) = self.seeds.pop()
        {
            self.earlier_left -= u64::from(seed.is_made_up);
            self.is_new(seed.request);
            trials.extend(self.given(seed.request.clone(), Some(seed)));
        }
        if takes_only_seeds && !trials.is_empty() {
            return trials;
        }
        let numbers: Vec<_> =
            (0..(size - trials.len()).div_ceil(GENERATED)).map(|_| self.rng.u32(..)).collect();
        match executor.sides.generator.map(|generator| generate(&self.contract, generator, &numbers)) {
            Some(Ok(mut requests)) => {
                requests.retain(|request| self.contract.is_about(request));
                trials.extend(requests.into_iter().filter_map(|request| self.given(request, None)))
            }
            Some(Err(error)) => executor.client.stop.fail(error),
            None => {}
        }
        let wanted = size - trials.len();
        let parents = self.queue.choose(wanted.div_ceil(CHILDREN), &mut self.rng);
        self.study(&parents, executor);
        let mut bytes = 0;
        for number in 0..wanted {
            // A share starts from nothing, for the functions and types that no kept input has.
            let is_fresh = self.contract.codec.io.takes_calls() && self.rng.u8(..32) == 0;
            let parent = parents.get(number / CHILDREN).filter(|_| !is_fresh).copied();
            let trial = self.aim(aims).or_else(|| self.swept()).or_else(|| self.grow());
            let trial = trial.or_else(|| self.travelled()).or_else(|| self.edit(parent));
            let Some(trial) = trial.or_else(|| self.edit(parents.first().copied())) else {
                continue;
            };
            bytes += trial.request.input.len();
            trials.push(trial);
            if bytes > ROUND_BYTES {
                break;
            }
        }
        trials
    }

    /// Takes back a seed that there was no time for.
    pub fn put_back(&mut self, seed: Seed<'a>) {
        self.earlier_left += u64::from(seed.is_made_up);
        self.seeds.push(seed);
    }

    /// The seeds that it has not come to.
    pub fn untried(&self) -> &[Seed<'a>] {
        &self.seeds
    }

    /// `None` if it uses what is avoided, and cannot be written so that it does not.
    fn given(&self, mut request: Request, mut seed: Option<Seed<'a>>) -> Option<Trial<'a>> {
        let (mut input, is_seed) = (
            Input::read(&self.contract, &request, self.api.json.is_some()),
            seed.is_some_and(|seed| !seed.is_made_up),
        );
        let (port, calls) = (&self.contract.port, input.as_ref().and_then(Input::calls));
        if calls.is_some_and(|calls| port.refused_recipe(calls).is_some())
            && seed.is_none_or(|seed| seed.frozen.is_none())
        {
            return None;
        }
        if let Some(input) = &mut input
            && let Body::Calls(calls) = &mut input.body
            && self.api.uses_avoided(calls)
        {
            self.api.drop_avoided_keywords(calls);
            if self.api.uses_avoided(calls) {
                return None;
            }
            (request, seed) = (input.request(&self.contract)?, None);
        }
        let entry = input.map(|input| Entry::new(input, request.clone(), None, is_seed));
        Some(Trial { request, entry, seed, is_cut: false, rung: None, source: None })
    }

    /// Has the oracle say what it compares each of these with, if it has not yet.
    fn study(&mut self, parents: &[usize], executor: &Executor<'_>) {
        let is_due = |entry: &Entry| entry.study.is_none() && entry.request.input.len() <= MAX_STUDIED;
        let mut due: Vec<_> =
            parents.iter().copied().filter(|index| is_due(self.queue.get(*index))).collect();
        due.sort_unstable();
        due.dedup();
        let requests = Vec::from_iter(due.iter().map(|index| self.queue.get(*index).request.clone()));
        for (index, mut study) in due.into_iter().zip(executor.study(self.number, &requests)) {
            self.dictionary.learn(&mut study);
            study.comparisons.sort_by_key(|comparison| comparison.site);
            self.queue.get_mut(index).study = Some(study);
        }
    }

    /// Now and then, an input that uses one of the items which have been aimed at least.
    fn aim(&mut self, aims: &[Item]) -> Option<Trial<'a>> {
        let counts = Vec::from_iter(aims.iter().map(|item| self.times_aimed(item)));
        let least = *counts.iter().min()?;
        let share = match counts.iter().filter(|count| **count < FEW_MISSES).count() {
            MANY_AIMS.. => AIMED.0,
            _ if least < MISSES => AIMED.1,
            _ => AIMED.2,
        };
        if self.rng.u8(..100) >= share {
            return None;
        }
        // One input often closes the neighbours of its item too, so they are not taken in order.
        let (item, _) =
            self.rng.choice(Vec::from_iter(aims.iter().zip(counts).filter(|(_, count)| *count == least)))?;
        *self.aimed.entry(item.clone()).or_default() += 1;
        let parent = self.queue.any_accepted(&mut self.rng);
        self.make(parent, None, &|editor| editor.aim(item))
    }

    fn edit(&mut self, parent: Option<usize>) -> Option<Trial<'a>> {
        self.make(parent, None, &|editor| editor.edit())
    }

    /// When some size has its turn, an input of that size.
    fn grow(&mut self) -> Option<Trial<'a>> {
        let power = self.ladder.next(self.made)?;
        if power >= travel::LONG
            && self.travel.has_takers(&self.api)
            && self.rng.u8(..RECEIVED) == 0
            && let Some(traveller) = self.travel.choose(power..=power, &self.api, &mut self.rng)
            && let Some(trial) = self.receive(traveller, Some(power))
        {
            return Some(trial);
        }
        let parent = self.queue.any_accepted(&mut self.rng)?;
        self.make(Some(parent), Some(power), &|editor| editor.grow(power))
    }

    /// When the sweep has its turn, its next input.
    fn swept(&mut self) -> Option<Trial<'a>> {
        loop {
            let input = self.sweep.next(self.made, self.allows_vast_numbers())?;
            if self.api.allows(&input.body)
                && let Some(trial) = self.admit(Edited { input, focus: None, is_aimed: true }, None, false)
            {
                self.sweep.note_taken(self.made);
                return Some(trial);
            }
        }
    }

    /// Now and then, an input that holds a value of another name.
    fn travelled(&mut self) -> Option<Trial<'a>> {
        let traveller = self.travel.short_value(&self.api, &mut self.rng)?;
        self.receive(traveller, None)
    }

    fn receive(
        &mut self,
        Traveller { source, key, value }: Traveller,
        power: Option<usize>,
    ) -> Option<Trial<'a>> {
        let parent = self.queue.any_accepted(&mut self.rng);
        let edited = self.editor(parent, self.allows_vast_numbers()).receive(&key, &value)?;
        Some(Trial { source: Some(source), ..self.admit(edited, power, false)? })
    }

    /// Passes on the values of an input, and of the oracle's answer to it.
    pub fn pass_on(&self, request: &Request, oracle: &Answer, is_finding: bool) {
        if self.travel.has_takers(&self.api)
            && let Some(calls) = self.contract.calls_in(request)
        {
            let reply = oracle.outcome.output().and_then(|output| self.contract.codec.io.structure(output));
            self.travel.note(&self.api, &calls, reply.as_ref(), is_finding);
        }
    }

    /// Takes in what an input has cost the oracle, and whether that has accepted it.
    pub fn charge(&mut self, trial: &Trial<'_>, oracle: &Answer) {
        self.ladder.charge(self.made, trial.rung, &trial.request, oracle);
        if let Some(source) = trial.source.filter(|_| oracle.outcome.output().is_some()) {
            self.travel.note_accepted(source);
        }
    }

    fn make(
        &mut self,
        parent: Option<usize>,
        power: Option<usize>,
        edit: &dyn Fn(Editor<'_>) -> Option<Edited>,
    ) -> Option<Trial<'a>> {
        (0..2 * TRIES).find_map(|tries| {
            let edited = edit(self.editor(parent, self.allows_vast_numbers()))?;
            self.admit(edited, power, tries >= TRIES)
        })
    }

    /// `None` unless the input is new and worth its size. The ladder has paid for one that has a `power`, and the budget
    /// must pay for any other.
    fn admit(&mut self, edited: Edited, power: Option<usize>, may_repeat: bool) -> Option<Trial<'a>> {
        let is_unfit = edited.input.calls().is_some_and(|calls| !self.api.unfit(calls).is_empty());
        if is_unfit && self.unfit > FIRST_UNFIT + self.made / INPUTS_PER_UNFIT {
            return None;
        }
        let request =
            edited.input.request(&self.contract).filter(|request| self.is_new(request) || may_repeat)?;
        if power.is_none() && !self.budget.spend(edited.input.size(), edited.is_aimed) {
            return None;
        }
        self.made += 1;
        self.budget.earn();
        self.unfit += u64::from(is_unfit);
        let rung = power.map(|power| Rung { power, values: edited.input.values().count() });
        let cut =
            edited.input.calls().and_then(|calls| self.endless.cut(calls, &self.api.recipes, &mut self.rng));
        let entry = Some(Entry::new(edited.input, request.clone(), edited.focus, false));
        let request = cut.as_ref().map_or(request, |cut| self.contract.request_for(cut));
        Some(Trial { request, entry, seed: None, is_cut: cut.is_some(), rung, source: None })
    }

    fn allows_vast_numbers(&self) -> bool {
        self.costly * COSTLY <= self.made
    }

    /// A call of `writer` between two equal ones of `reader`.
    pub fn around(&mut self, writer: &str, reader: &str) -> Option<Calls> {
        let parent = self.queue.any_accepted(&mut self.rng);
        self.editor(parent, false).around(writer, reader)
    }

    fn editor(&mut self, parent: Option<usize>, allows_vast_numbers: bool) -> Editor<'_> {
        let Self { contract, api, dictionary, queue, budget, rng, .. } = self;
        let sources = Sources { contract, api, dictionary, queue, budget, allows_vast_numbers };
        Editor::new(sources, parent.map(|index| queue.get(index)), rng)
    }

    /// How often an input has been aimed at the item.
    pub fn times_aimed(&self, item: &Item) -> u32 {
        self.aimed.get(item).copied().unwrap_or(0)
    }

    pub fn is_often_missed(&self, item: &Item) -> bool {
        self.times_aimed(item) >= MISSES
    }

    fn is_new(&mut self, request: &Request) -> bool {
        let sum = hash_request(request);
        let tag = (sum >> 32) as u32;
        self.recent.insert((sum as usize % MEMORY) as u32, tag) != Some(tag)
    }
}
