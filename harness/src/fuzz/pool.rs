//! Keeps the shortest input for each behaviour seen, and chooses which input to edit next.

use fastrand::Rng;
use foldhash::HashMap;
use tribunal_bridge::Request;

use super::behaviour::{Behaviour, Gist, MARK_SETS};
use super::{Stock, pick};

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
    /// How many marks its answers have shown. Accepted inputs show far more than errors do.
    variety: usize,
}

#[derive(Default)]
pub struct Pool {
    families: Vec<Family>,
    by_gist: HashMap<u64, usize>,
    /// A family's place, once for each of the marks that make its variety.
    tickets: Vec<u16>,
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
                        if set > 0 {
                            family.variety += 1;
                            self.tickets.push(place as u16);
                        }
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
                self.families.push(Family { gist: *gist, places: [0; _], holders: Vec::new(), variety: 0 });
                self.families.len() - 1
            });
        self.by_gist.insert(key, place);
        place
    }

    /// How many behaviours have been seen.
    pub fn len(&self) -> usize {
        self.tickets.len()
    }

    /// A seed or a kept input. A large one is chosen less often, in proportion to what it costs.
    pub fn choose<'a>(&'a self, stock: &'a Stock<'_>, rng: &mut Rng) -> &'a Request {
        loop {
            let request = if self.tickets.is_empty() || rng.u8(..3) == 0 {
                &pick(rng, &stock.seeds).request
            } else {
                // Of two families, the more varied.
                let [a, b] = [(); 2].map(|()| &self.families[usize::from(*pick(rng, &self.tickets))]);
                pick(rng, &if a.variety > b.variety { a } else { b }.holders)
            };
            if rng.usize(..=request.input.len()) <= 2 * stock.usual_length {
                return request;
            }
        }
    }
}
