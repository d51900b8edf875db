//! Keeps track of which of the things that a caller can do with the oracle have been compared.
//!
//! An item is closed once a call that uses it has returned from the oracle and been compared.

pub mod gaps;
pub mod steps;

use crate::fuzz::api::items::{self, Item, Way};
use foldhash::HashSet;
use tribunal_bridge::probe::Hint;

use crate::fuzz::api::Api;
use crate::fuzz::contract::Contract;
use crate::fuzz::hints::{is_vague, type_name};
use crate::report::{OpenItem, OpenReason};
use crate::util::escape;

#[derive(Default)]
pub struct Checklist {
    /// In the order in which they are reported.
    open: Vec<Item>,
    /// Those that have been compared, whether or not they were required.
    closed: HashSet<Item>,
    /// What is worth a few tries, and is not required.
    optional: Vec<Item>,
    /// The classes of the objects that calls have returned, where no search has that class for its name.
    returned: Vec<String>,
}

impl Checklist {
    /// Lists what is required, now that the types are known.
    pub fn draw_up(&mut self, api: &Api, contract: &Contract<'_>) {
        let is_due = |item: &Item| !api.avoids(item) && !self.closed.contains(item);
        let of_roots = api.roots.iter().flat_map(|root| items::offered(api, root));
        self.open = of_roots.filter(|item| contract.scope.has(&item.name(api)) && is_due(item)).collect();
        let of_results = self.returned.iter().flat_map(|class| items::offered(api, class));
        let is_member = |item: &Item| item.key.contains('.') && !contract.scope.skips(&item.name(api));
        self.open.extend(of_results.filter(|item| is_member(item) && is_due(item)));
        let owners = api.roots.iter().chain(&self.returned).filter(|_| api.recipes.are_taken);
        self.optional = owners.flat_map(|owner| items::optional(api, owner)).filter(is_due).collect();
    }

    /// Lists the members of a class that only results have.
    pub fn add_class(&mut self, class: String, api: &Api, contract: &Contract<'_>) {
        self.returned.push(class);
        self.draw_up(api, contract);
    }

    pub fn close(&mut self, item: &Item) {
        if self.closed.insert(item.clone()) {
            self.open.retain(|open| open != item);
            self.optional.retain(|open| open != item);
        }
    }

    pub fn has_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn has_open_argument(&self, key: &str) -> bool {
        self.open.iter().any(|item| *item.key == *key && item.argument.is_some())
    }

    pub fn is_closed(&self, item: &Item) -> bool {
        self.closed.contains(item)
    }

    /// The open items for which an input can be made.
    pub fn aims<'s>(&'s self, api: &'s Api) -> impl Iterator<Item = &'s Item> {
        self.open.iter().filter(|item| {
            item.hint(api) != Some(&Hint::Opaque) && !api.avoids(item) && self.hindrance(api, item).is_none()
        })
    }

    pub fn optional(&self) -> &[Item] {
        &self.optional
    }

    /// Why no input can be made for a member of a class.
    fn hindrance(&self, api: &Api, item: &Item) -> Option<OpenReason> {
        let (class, member) = item.key.split_once('.')?;
        let is_special =
            api.special_methods.get(class).is_some_and(|methods| methods.iter().any(|own| own == member));
        if self.returned.iter().any(|returned| returned == class) && !api.examples.contains_key(class) {
            Some(OpenReason::OfResult)
        } else {
            (is_special && api.special_uses(class).all(|usage| usage.method != member))
                .then_some(OpenReason::NotCallable)
        }
    }

    /// Whether some valid call has had a value of this item's type there, so that the type is no longer a guess.
    pub fn has_shown(&self, api: &Api, item: &Item) -> bool {
        item.hint(api).is_none_or(|hint| !is_vague(hint) && self.is_closed(item))
    }

    /// What is still open. A parameter is named once, and not at all if its function has never returned.
    pub fn open_items(&self, api: &Api) -> Vec<OpenItem> {
        // An example may bind a returned object to a name, with nothing to say of which class it is.
        let members = self.closed.iter().filter_map(|item| item.key.split_once('.'));
        let used = HashSet::from_iter(
            members.filter(|(class, _)| !api.attributes.contains_key(*class)).map(|(_, member)| member),
        );
        let mut open = Vec::<OpenItem>::new();
        for item in self.open.iter().filter(|item| !api.avoids(item)) {
            let (name, hindrance) = (item.name(api), self.hindrance(api, item));
            let has_returned = item.argument.is_none() || self.is_closed(&Item::of(&item.key));
            let is_used = hindrance == Some(OpenReason::OfResult)
                && item.key.split_once('.').is_some_and(|(_, member)| used.contains(member));
            if has_returned && !is_used && open.last().is_none_or(|last| last.name != name) {
                open.push(OpenItem { name, reason: hindrance.unwrap_or_else(|| reason(api, item)) });
            }
        }
        let is_listed = |item: &&Item| {
            let class = item.key.split('.').next().unwrap_or_default();
            api.roots.iter().chain(&self.returned).any(|own| own == class) && !self.is_closed(item)
        };
        let unreachable = api.unreachable.iter().filter(is_listed);
        open.extend(
            unreachable.map(|item| OpenItem { name: item.name(api), reason: OpenReason::CannotReachPort }),
        );
        open
    }
}

fn reason(api: &Api, item: &Item) -> OpenReason {
    match item.argument.map(|(_, way)| way) {
        None => {
            let mut parameters = api.signatures.get(&*item.key).into_iter().flat_map(|it| &it.parameters);
            let opaque = parameters.find(|parameter| parameter.is_required && parameter.hint == Hint::Opaque);
            opaque.map_or(OpenReason::NeverReturned, |it| OpenReason::LacksArgument(escape::prose(&it.name)))
        }
        Some(Way::NotDefault) => OpenReason::OnlyDefault,
        Some(Way::OfType(_)) => OpenReason::NeverOfType(item.hint(api).and_then(type_name)),
        Some(Way::ByPosition) => OpenReason::NeverByPosition,
        Some(Way::ByKeyword) => OpenReason::NeverByKeyword,
        Some(Way::LeftOut) => OpenReason::NeverLeftOut,
        Some(_) => OpenReason::NeverGiven,
    }
}
