//! The sweep: puts what Rust and Python treat differently into each place of an accepted input, and into pairs of places.
//!
//! Nothing in it is random. Its inputs come between those of the random search, the most telling changes first.

mod changes;
mod places;

use std::collections::BTreeSet;

use changes::Change;
use foldhash::HashMap;
use places::{Place, places};

use super::api::Api;
use super::input::Input;

/// One input in so many is the sweep's, so that mistakes of other kinds are found hardly later for it.
const SPACING: u64 = 12;
/// So many of the first accepted inputs are looked at for new places. After them, only notable ones are.
const FIRST_OFFERS: usize = 32;
/// How often one place is swept, if notable inputs have it.
const TIMES: u8 = 2;
/// How many places are swept in all.
const MAX_PLACES: usize = 256;
/// Pairs are made in so many inputs, of so many places in each.
const PAIRED: (usize, usize) = (8, 6);
/// The first pairs wait until each place has had this many changes by itself.
const BEFORE_PAIRS: usize = 20;

/// One input to make. The least comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    rank: usize,
    /// The index of the input that it is made from.
    input: usize,
    /// For one place or two, its index and that of its change.
    changes: Vec<(usize, usize)>,
}

#[derive(Default)]
pub struct Sweep {
    inputs: Vec<(Input, Vec<Place>)>,
    /// Those without a vast number, and those with one.
    tasks: [BTreeSet<Task>; 2],
    /// How often the place of each name has been taken up.
    times: HashMap<u64, u8>,
    offers: usize,
    /// How many inputs the search must have made before the next.
    due: u64,
}

impl Sweep {
    /// Takes up the places of an accepted input that no other has had. It `is_notable` if it is a seed, or was the first
    /// to take some branch.
    pub fn offer(&mut self, api: &Api, input: &Input, is_notable: bool) {
        self.offers += 1;
        let room = MAX_PLACES.saturating_sub(self.times.len());
        if room == 0 || (!is_notable && self.offers > FIRST_OFFERS) {
            return;
        }
        let is_due = |place: &Place| {
            let times = self.times.entry(place.name).or_default();
            let is_due = *times < if is_notable { TIMES } else { 1 };
            *times += u8::from(is_due);
            is_due
        };
        let places = Vec::from_iter(places(api, input).into_iter().filter(is_due).take(room));
        let number = self.inputs.len();
        let mut add = |rank, changes: Vec<(usize, usize)>| {
            let is_vast = changes.iter().any(|(place, change)| places[*place].changes[*change].is_vast());
            self.tasks[usize::from(is_vast)].insert(Task { rank, input: number, changes });
        };
        for (index, place) in places.iter().enumerate() {
            (0..place.changes.len()).for_each(|change| add(change, vec![(index, change)]));
            let is_paired = number < PAIRED.0 && index < PAIRED.1;
            for (other, partner) in places[..index].iter().enumerate().filter(|_| is_paired) {
                for ours in 0..Change::count_for_pairs(place.changes) {
                    for theirs in 0..Change::count_for_pairs(partner.changes) {
                        add(BEFORE_PAIRS + 2 * (ours + theirs), vec![(index, ours), (other, theirs)]);
                    }
                }
            }
        }
        if !places.is_empty() {
            self.inputs.push((input.clone(), places));
        }
    }

    /// Its next input, if it has its turn once the search has `made` so many. Until one is taken, the turn lasts.
    pub fn next(&mut self, made: u64, allows_vast_numbers: bool) -> Option<Input> {
        while made >= self.due {
            let allowed = self.tasks.iter_mut().take(1 + usize::from(allows_vast_numbers));
            let task = allowed
                .filter(|tasks| !tasks.is_empty())
                .min_by(|a, b| a.first().cmp(&b.first()))?
                .pop_first()?;
            let (input, places) = &self.inputs[task.input];
            let changes = task
                .changes
                .iter()
                .map(|(place, change)| (&places[*place], &places[*place].changes[*change]));
            if let Some(changed) = places::changed(input, changes) {
                return Some(changed);
            }
        }
        None
    }

    /// Ends its turn.
    pub fn note_taken(&mut self, made: u64) {
        self.due = made + SPACING - 1;
    }
}

#[cfg(test)]
mod tests {
    use tribunal_bridge::Options;
    use tribunal_bridge::value::{Calls, Value};

    use super::*;
    use crate::fuzz::input::Body;

    fn swept(bodies: &[Body], allows_vast_numbers: bool) -> Vec<String> {
        let mut sweep = Sweep::default();
        for body in bodies {
            sweep.offer(&Api::default(), &Input { body: body.clone(), options: Options::default() }, false);
        }
        let show = |input: Input| match input.body {
            Body::Raw(bytes) => String::from_utf8(bytes).unwrap(),
            Body::Json(value) => value.to_string(),
            Body::Calls(calls) => calls.to_string(),
        };
        std::iter::from_fn(|| sweep.next(0, allows_vast_numbers)).map(show).collect()
    }

    fn calls(text: &str) -> Body {
        Body::Calls(Calls::parse_with(text, None, &|_| false).unwrap())
    }

    #[test]
    fn each_place_of_each_kind_of_input_is_swept_alone_and_in_pairs() {
        let raw = |text: &str| Body::Raw(text.into());
        let rows: [(Body, &[&str]); 4] = [
            (
                raw("w12 h-3"),
                &["", "w+12 h-3", "w١٢ h-3", "w256 h-3", "w12 h-129", "w+12 h-3\n", "w4294967295 h-0"],
            ),
            (raw(r#"{"a":"v1","b":[7]}"#), &[r#"{"a":"v1\n","b":[7]}"#, r#"{"a":"","b":[-2147483648]}"#]),
            (
                Body::Json(Value::parse("{'n': 1, 'x': 0.5}").unwrap()),
                &["{'n': 65536, 'x': 0.5}", "{'n': 0, 'x': -1.0}"],
            ),
            (
                calls("x = C(5); x.f([b'8'])"),
                &["x = C(18446744073709551616); x.f([b'8'])", "x = C(-9223372036854775808); x.f([b'+8'])"],
            ),
        ];
        for (body, wanted) in rows {
            let all = swept(&[body], true);
            let positions =
                Vec::from_iter(wanted.iter().map(|wanted| all.iter().position(|made| made == wanted)));
            assert!(positions.iter().all(Option::is_some), "{wanted:?}: {positions:?}");
        }
    }

    #[test]
    fn it_is_short_and_keeps_vast_numbers_from_an_oracle_that_they_are_too_much_for() {
        let alone = swept(&[calls("f(5)")], true);
        assert!(alone.len() < 60 && alone == swept(&[calls("f(5)"), calls("f(6)")], true));
        assert!(swept(&[calls("f(5)")], false).iter().all(|call| call.len() <= "f(-129)".len()));
    }
}
