//! Keeps the shortest input for each behaviour seen, and chooses which input to edit next.

use fastrand::Rng;
use foldhash::{HashMap, HashSet};
use tribunal_bridge::Request;

use super::behaviour::{Behaviour, Gist, MARK_SETS};
use super::{SeedCorpus, pick};

// These bound its memory, however long a search runs.
const MAX_FAMILIES: usize = 1024;
const MAX_GISTS: usize = 1 << 16;
const MAX_BYTES: usize = 32 << 20;

/// The inputs that have one gist.
struct Family {
    gist: Gist,
    /// For each mark, 0 or one more than its holder's place.
    places: [u16; MARK_SETS * 64],
    holders: Vec<Request>,
}

#[derive(Default)]
pub struct Pool {
    families: Vec<Family>,
    by_gist: HashMap<u64, usize>,
    /// Each family's place with each of its marks, in the order in which they were first seen.
    tickets: Vec<(u16, u16)>,
    /// Those whose mark was new to all families of that depth, such as a key that is accepted at last.
    firsts: Vec<(u16, u16)>,
    seen: HashSet<((bool, u32), usize)>,
    bytes: usize,
}

impl Pool {
    /// Keeps the request for each mark that no shorter input has.
    pub fn offer(&mut self, request: &Request, behaviour: &Behaviour) {
        let length = request.input.len();
        let place = self.family_of(&behaviour.gist);
        let family = &mut self.families[place];
        for (set, mut marks) in behaviour.marks.into_iter().enumerate() {
            while marks != 0 {
                let mark = set * 64 + marks.trailing_zeros() as usize;
                marks &= marks - 1;
                match usize::from(family.places[mark]).checked_sub(1).map(|it| &mut family.holders[it]) {
                    Some(holder) if length < holder.input.len() => {
                        self.bytes -= holder.input.len() - length;
                        *holder = request.clone();
                    }
                    None if self.bytes + length <= MAX_BYTES => {
                        self.bytes += length;
                        family.holders.push(request.clone());
                        family.places[mark] = family.holders.len() as u16;
                        let ticket = (place as u16, mark as u16);
                        self.tickets.push(ticket);
                        let is_first =
                            !behaviour.is_echo(mark) && self.seen.insert((family.gist.depth(), mark));
                        self.firsts.extend(is_first.then_some(ticket));
                    }
                    _ => {}
                }
            }
        }
    }

    fn family_of(&mut self, gist: &Gist) -> usize {
        let key = gist.key();
        if let Some(place) = self.by_gist.get(&key) {
            return *place;
        } else if self.families.len() == MAX_FAMILIES || self.by_gist.len() == MAX_GISTS {
            return key as usize % self.families.len();
        }
        let place =
            self.families.iter().position(|family| family.gist.resembles(gist)).unwrap_or_else(|| {
                self.families.push(Family { gist: *gist, places: [0; _], holders: Vec::new() });
                self.families.len() - 1
            });
        self.by_gist.insert(key, place);
        place
    }

    /// How many behaviours have been seen.
    pub fn len(&self) -> usize {
        self.tickets.len()
    }

    /// A seed or a kept input, and the place in it that it was kept for. A large one is chosen less often,
    /// in proportion to what it costs.
    pub fn choose<'a>(&'a self, corpus: &'a SeedCorpus<'_>, rng: &mut Rng) -> (&'a Request, Option<usize>) {
        loop {
            let (request, mark) = if self.tickets.is_empty() || rng.u8(..4) == 0 {
                (pick(rng, &corpus.seeds).request, None)
            } else {
                let (family, mark) = self.draw(rng);
                (&family.holders[usize::from(family.places[mark]) - 1], Some(mark))
            };
            if rng.usize(..=request.input.len()) <= 2 * corpus.usual_length {
                return (request, mark.and_then(|mark| corpus.vocabulary.locate(mark, &request.input)));
            }
        }
    }

    /// An input of any family, each as likely as another.
    pub fn of_any_family(&self, rng: &mut Rng) -> Option<&Request> {
        let family = rng.choice(&self.families)?;
        rng.choice(&family.holders)
    }

    /// Favours deep families, and the latest marks: they were the hardest to reach, and are the least tried.
    fn draw(&self, rng: &mut Rng) -> (&Family, usize) {
        let list = if rng.u8(..3) == 0 { &self.tickets } else { &self.firsts };
        let (latest, draws) = (list.len().div_ceil(*pick(rng, &[1, 1, 4, 16])), *pick(rng, &[1, 2, 6]));
        let tickets = (0..draws).map(|_| *pick(rng, &list[list.len() - latest..]));
        let drawn = tickets.map(|(family, mark)| (&self.families[usize::from(family)], usize::from(mark)));
        drawn.max_by_key(|(family, _)| family.gist.depth()).expect("at least one is drawn")
    }
}
