//! Keeps inputs from what is skipped, and from what the port lacks.

use super::Api;
use super::bindings::binds_before_use;
use super::items::{self, Item, Way};
use crate::fuzz::contract::Contract;
use crate::fuzz::hints::fits;
use crate::fuzz::input::Body;
use tribunal_bridge::value::Calls;

impl Api {
    pub(super) fn keep_to_scope(&mut self, contract: &Contract<'_>) {
        let roots = Vec::from_iter(self.signatures.keys().filter(|name| !name.contains('.')).cloned());
        roots.iter().for_each(|root| self.avoid_skipped(root, contract));
        self.roots.retain(|root| contract.scope.has(root));
    }

    /// Avoids what is left out of one function or class. `--only` cannot choose a class that has no row.
    pub fn avoid_skipped(&mut self, root: &str, contract: &Contract<'_>) {
        let loosening = &contract.judge.loosening;
        let is_named = self.signatures.contains_key(root);
        let has = |name: &str| if is_named { contract.scope.has(name) } else { !contract.scope.skips(name) };
        for item in items::offered(self, root).into_iter().chain(items::optional(self, root)) {
            let is_avoided = match item.argument.zip(item.parameter(self)) {
                Some(((_, Way::ByKeyword), _)) => loosening.ignores_parameter_names(),
                Some(((_, Way::Subclass), _)) => loosening.ignores_subclasses(),
                Some(((_, Way::Given), parameter)) => !parameter.is_required && !has(&item.name(self)),
                Some(_) => false,
                // A class that `--only` leaves out may still be needed for an argument.
                None if !item.key.contains('.') && !contract.scope.skips(&item.key) => false,
                None => !has(&item.key),
            };
            if is_avoided {
                self.avoid(item);
            }
        }
        self.avoid_unreachable(root);
    }

    pub fn avoid(&mut self, item: Item) {
        if let (Some((index, Way::ByKeyword)), Some(signature)) =
            (item.argument, self.signatures.get_mut(&*item.key))
        {
            signature.parameters[index].avoids_keyword = true;
        }
        self.avoided.insert(item);
    }

    /// Whether it is avoided, or its function or its parameter is.
    pub fn avoids(&self, item: &Item) -> bool {
        let given = item.argument.map(|(index, _)| item.with(index, Way::Given));
        let broader = || given.into_iter().chain([Item { argument: None, ..item.clone() }]);
        !self.avoided.is_empty()
            && (self.avoided.contains(item) || broader().any(|it| self.avoided.contains(&it)))
    }

    pub fn uses_avoided(&self, calls: &Calls) -> bool {
        !self.avoided.is_empty()
            && items::used(self, calls).iter().any(|(_, item)| self.avoided.contains(item))
    }

    /// Whether a search may make up an input with this body.
    pub fn allows(&self, body: &Body) -> bool {
        match body {
            Body::Raw(_) => true,
            Body::Json(value) => self.json.as_ref().is_none_or(|hint| fits(value, hint)),
            Body::Calls(calls) => self.is_allowed(calls),
        }
    }

    /// The same for calls.
    pub fn is_allowed(&self, calls: &Calls) -> bool {
        binds_before_use(calls)
            && self.is_well_typed(calls)
            && !self.uses_avoided(calls)
            && !self.is_beyond_port(calls)
    }
}
