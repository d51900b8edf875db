//! Keeps track of which of the things that a caller can do with the oracle have been compared.
//!
//! An item is closed once a call that uses it has returned from the oracle and been compared.

pub mod gaps;
pub mod steps;

use std::collections::BTreeSet;

use crate::fuzz::api::items::{self, Item, Way};
use foldhash::HashSet;
use tribunal_bridge::probe::{Hint, Interface, ParameterKind};
use tribunal_bridge::value::{Reply, State, Value};

use crate::codec::Scope;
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
    /// The members of the objects that calls have returned, where no search has those objects' class for its name.
    of_results: BTreeSet<(String, String)>,
}

impl Checklist {
    /// Lists what is required, now that the types are known.
    pub fn draw_up(&mut self, api: &Api, contract: &Contract<'_>) {
        let offered = api.roots.iter().flat_map(|root| items::offered(api, root));
        let is_required = |item: &Item| contract.scope.has(&item.name(api)) && !api.avoids(item);
        self.open = offered.filter(|item| is_required(item) && !self.closed.contains(item)).collect();
    }

    pub fn close(&mut self, item: &Item) {
        if self.closed.insert(item.clone()) {
            self.open.retain(|open| open != item);
        }
    }

    pub fn has_open(&self) -> bool {
        !self.open.is_empty() || !self.of_results.is_empty()
    }

    pub fn is_closed(&self, item: &Item) -> bool {
        self.closed.contains(item)
    }

    /// The open items for which an input can be made.
    pub fn aims<'s>(&'s self, api: &'s Api) -> impl Iterator<Item = &'s Item> {
        self.open.iter().filter(|item| {
            let can_be_given = item.parameter(api).is_none_or(|it| it.kind != ParameterKind::Keywords);
            can_be_given && item.hint(api) != Some(&Hint::Opaque) && !api.avoids(item)
        })
    }

    /// Whether some valid call has had a value of this item's type there, so that the type is no longer a guess.
    pub fn has_shown(&self, api: &Api, item: &Item) -> bool {
        item.hint(api).is_none_or(|hint| !is_vague(hint) && self.is_closed(item))
    }

    /// Takes in the objects in one of the oracle's answers.
    pub fn note_results(&mut self, reply: &Reply, interface: &Interface) {
        for value in reply.0.iter().filter_map(steps::value_of).flat_map(Value::walk) {
            if let Value::Object(object) = value
                && let Some(class) = interface.other_classes.get(&object.class)
            {
                // Any other way of writing an object has its attributes.
                let attributes = class.attributes.iter().filter(|_| matches!(object.state, State::Repr(_)));
                let members = class.methods.iter().chain(attributes);
                self.of_results.extend(members.map(|member| (object.class.clone(), member.clone())));
            }
        }
    }

    /// What is still open. A parameter is named once, and not at all if its function has never returned.
    pub fn open_items(&self, api: &Api, interface: &Interface, scope: &Scope) -> Vec<OpenItem> {
        let mut open = Vec::<OpenItem>::new();
        for item in self.open.iter().filter(|item| !api.avoids(item)) {
            let name = item.name(api);
            let has_returned = item.argument.is_none() || self.is_closed(&Item::of(&item.key));
            if has_returned && open.last().is_none_or(|last| last.name != name) {
                open.push(OpenItem { name, reason: reason(api, item) });
            }
        }
        for root in &api.roots {
            let methods = interface.special_methods.get(root).into_iter().flatten();
            let names = methods.map(|method| format!("{root}.{method}")).filter(|name| scope.has(name));
            open.extend(names.map(|name| OpenItem { name, reason: OpenReason::NotCallable }));
        }
        // An example binds such an object to a name, and nothing then says of which class it is.
        let used =
            HashSet::from_iter(self.closed.iter().filter_map(|item| Some(item.key.split_once('.')?.1)));
        let unused = self.of_results.iter().filter(|(_, member)| !used.contains(member.as_str()));
        let names =
            unused.map(|(class, member)| format!("{class}.{member}")).filter(|name| !scope.skips(name));
        open.extend(names.map(|name| OpenItem { name, reason: OpenReason::OfResult }));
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
