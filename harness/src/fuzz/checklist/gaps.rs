//! Finds what the port lacks: an item that it has refused many times, and has never accepted.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Checklist;
use crate::fuzz::api::Api;
use crate::fuzz::api::items::{Item, Way};
use crate::fuzz::hints::type_name;
use crate::report::{Gap, Lack};

/// After so many refusals an item is taken to be lacking. It takes more while its parameter has not been tried in
/// every way, since a narrower item may yet turn out to be the cause.
const REFUSALS: u32 = 8;
const EARLY_REFUSALS: u32 = 32;

#[derive(Default)]
pub struct Gaps {
    accepted: HashSet<Item>,
    /// How often each item that was never accepted has been refused, since the last gap was found.
    suspects: BTreeMap<Item, u32>,
    /// How often the refusal of each item has been excused.
    excused: BTreeMap<Item, u32>,
    pub found: Vec<Item>,
}

impl Gaps {
    pub fn accept(&mut self, item: &Item) {
        if self.accepted.insert(item.clone()) {
            self.suspects.remove(item);
        }
    }

    pub fn suspects(&self) -> impl Iterator<Item = &Item> {
        self.suspects.keys()
    }

    /// Starts the counts again once a gap is avoided. What was refused only beside that gap has not been seen to
    /// work, so it is still aimed at.
    pub fn start_over(&mut self, api: &Api) {
        self.suspects.retain(|item, _| item.can_be_aimed_at() && !api.avoids(item));
        self.suspects.values_mut().for_each(|count| *count = 0);
    }

    /// The gap that one of these items falls into, if there is one.
    pub fn among<'i>(&self, items: impl IntoIterator<Item = &'i Item> + Clone) -> Option<&Item> {
        self.found.iter().find(|gap| {
            let lacking = gap.with_wider();
            items.clone().into_iter().any(|item| lacking.contains(item))
        })
    }

    /// Takes in the items of the steps that the port has refused in one input. Gives one that now seems to be a gap.
    pub fn refuse(&mut self, items: &[Item], api: &Api, checklist: &Checklist) -> Option<Item> {
        let items = HashSet::from_iter(
            items.iter().filter(|item| !self.accepted.contains(item) && can_lack(api, item)),
        );
        items.iter().for_each(|item| *self.suspects.entry((*item).clone()).or_default() += 1);
        let index = |item: &Item| item.argument.map(|(index, _)| index);
        let is_sure = |(item, count): &(&Item, &u32)| {
            let is_early = checklist.aims(api).any(|open| open.key == item.key && index(open) == index(item));
            **count >= if is_early { EARLY_REFUSALS } else { REFUSALS }
        };
        // What was refused most often explains most, and of such items the broadest does.
        let rank =
            |(item, count): &(&Item, &u32)| (std::cmp::Reverse(**count), item.argument.map(|(_, way)| way));
        let (item, _) = self.suspects.iter().min_by_key(rank).filter(is_sure)?;
        // This input is what the gap is checked with, so it must be one that uses the item.
        items.contains(item).then(|| item.clone())
    }

    /// Takes in a refusal that is excused, and says whether there have been enough. One is not, since a rule may be
    /// for only some inputs.
    pub fn excuse(&mut self, item: &Item) -> bool {
        let count = self.excused.entry(item.clone()).or_default();
        *count += 1;
        *count >= REFUSALS
    }

    pub fn add(&mut self, gap: Item) {
        self.found.retain(|earlier| !gap.with_wider().contains(earlier));
        self.found.push(gap);
    }
}

/// What every call of a function does, such as giving a required argument, says no more than the function's name.
fn can_lack(api: &Api, item: &Item) -> bool {
    let (Some(parameter), Some((_, way))) = (item.parameter(api), item.argument) else { return true };
    match way {
        Way::Given | Way::NotDefault | Way::LeftOut => !parameter.is_required,
        _ => true,
    }
}

pub fn describe(api: &Api, item: &Item) -> Gap {
    let lack = match item.argument.map(|(_, way)| way) {
        None => Lack::Name,
        Some(Way::Given) => Lack::Parameter,
        Some(Way::NotDefault) => Lack::OtherValues,
        Some(Way::OfType(_)) => {
            Lack::Type(item.hint(api).and_then(type_name).unwrap_or_else(|| "object".to_owned()))
        }
        Some(Way::ByPosition) => Lack::Position,
        Some(Way::ByKeyword) => Lack::Keyword,
        Some(Way::LeftOut) => Lack::Default,
        Some(Way::Subclass) => Lack::Subclasses,
        Some(Way::Wide(bits)) => Lack::Bits(bits),
        Some(Way::Negative) => Lack::Negatives,
        Some(Way::Surrogate) => Lack::Surrogates,
        Some(Way::Unfit) => Lack::SomeValues,
    };
    Gap { name: item.name(api), lack }
}
