//! Holds inputs against what the port has said of its names and types, so that a search need not find that out.

use tribunal_bridge::probe::ParameterKind;
use tribunal_bridge::protocol::{Abilities, Misfit, PortType};
use tribunal_bridge::value::{Calls, Operation, Value};

use super::items::{self, Item, Way};
use super::{Api, Signature, all_of, special};
use crate::fuzz::hints::{fits, hint_of, is_vague, members, type_name};
use crate::fuzz::made;

impl Api {
    /// Avoids the special methods of a class that the port cannot be asked for. They stay open.
    pub fn avoid_unreachable(&mut self, class: &str) {
        let keys = self.special_methods_of(class).map(|method| format!("{class}.{method}"));
        let items =
            keys.map(|key| Item::of(&key)).filter(|item| self.is_unreachable(item) && !self.avoids(item));
        for item in Vec::from_iter(items) {
            self.unreachable.push(item.clone());
            self.avoid(item);
        }
    }

    /// The special methods that a class's author has written, and then those that it has anyway.
    fn special_methods_of(&self, class: &str) -> impl Iterator<Item = &str> {
        let written = self.special_methods.get(class);
        let inherited = special::INHERITED.into_iter().filter(move |_| written.is_some());
        let mut all = Vec::from_iter(written.into_iter().flatten().map(String::as_str).chain(inherited));
        all.sort_unstable();
        all.dedup();
        all.into_iter()
    }

    /// A method that the oracle's author has written, and that the port could have, is lacking instead.
    fn is_unreachable(&self, item: &Item) -> bool {
        let Some((class, method)) = item.key.split_once('.').filter(|_| self.port().lists_names()) else {
            return false;
        };
        let is_written = self.special_methods[class].iter().any(|own| own == method);
        let can_be_sent = self.special_uses(class).any(|usage| usage.method == method);
        special::is_special(&item.key) && !(can_be_sent && (is_written || self.port().has(&item.key)))
    }

    pub fn port(&self) -> &Abilities {
        &self.recipes.port
    }

    /// What the calls use that the port has said it lacks, each with the index of its step.
    pub fn unfit(&self, calls: &Calls) -> Vec<(usize, Item)> {
        self.misfits(calls).into_iter().map(|(step, item, _)| (step, item)).collect()
    }

    /// Whether no port with these abilities could be held to the calls, so that they are not worth making up.
    pub fn is_beyond_port(&self, calls: &Calls) -> bool {
        self.port().lists_names()
            && (!calls.0.iter().all(|step| self.recipes.has_all_in(&step.value))
                || self.misfits(calls).iter().any(|(.., misfit)| *misfit == Some(Misfit::Recipe)))
    }

    /// Whether the calls go on with a result that need not be of the type that the search took it for, as when a
    /// function returns an object or `None`.
    pub fn uses_unsure_result(&self, calls: &Calls) -> bool {
        let is_unsure = |value: &Value| match value.as_operation() {
            Some(Operation::Call { on: None, name, .. }) => !self.is_constructor(name),
            other => other.is_some() && made::in_subclass(value).is_none(),
        };
        calls.0.iter().any(|step| step.value.walk().skip(usize::from(step.binds.is_none())).any(is_unsure))
    }

    fn misfits(&self, calls: &Calls) -> Vec<(usize, Item, Option<Misfit>)> {
        let (port, mut found) = (self.port(), Vec::new());
        if !port.lists_names() {
            return found;
        }
        let classes = self.classes(calls, calls.0.len());
        for (step, value) in calls.0.iter().map(|step| &step.value).enumerate() {
            for part in made::outside_lambdas(value).filter(|part| made::in_subclass(part).is_none()) {
                let operation = part.as_operation();
                let key =
                    self.special_key(part, &classes).or_else(|| items::key_of(self, operation?, &classes));
                // An object of a class that the port does not list may be plain data to it.
                let is_known = |key: &String| key.split_once('.').is_none_or(|(class, _)| port.has(class));
                let Some(item) = key.filter(is_known).map(|key| Item::of(&key)) else { continue };
                let types = port.parameters(&item.key).zip(self.signatures.get(&*item.key));
                match (operation, types) {
                    _ if !port.has(&item.key) && self.is_offered(&item.key) => found.push((step, item, None)),
                    (Some(Operation::Call { arguments, .. }), Some((types, signature))) => {
                        let keywords = arguments.keywords.iter().map(|(name, _)| Some(name.as_str()));
                        let names = arguments.positional.iter().map(|_| None).chain(keywords);
                        let given = signature.bind(arguments).into_iter().zip(names.zip(all_of(arguments)));
                        let unfit =
                            given.filter_map(|(index, given)| misfit(signature, types, index?, given));
                        found.extend(unfit.map(|(index, way, misfit)| (step, item.with(index, way), misfit)));
                    }
                    (Some(Operation::Apply(_, operands)), Some((types, signature))) => {
                        let given =
                            operands.positional.iter().skip(1).take(signature.parameters.len()).enumerate();
                        let unfit =
                            given.filter_map(|(index, value)| misfit(signature, types, index, (None, value)));
                        found.extend(unfit.map(|(index, way, misfit)| (step, item.with(index, way), misfit)));
                    }
                    _ => {}
                }
            }
        }
        found
    }

    /// Whether the oracle has it as a name of its own. A port may answer for `x in y` or `x != y` by other methods.
    fn is_offered(&self, key: &str) -> bool {
        let root = key.split_once('.').map_or(key, |(class, _)| class);
        items::offered(self, root).iter().any(|item| *item.key == *key)
    }
}

/// How the argument for the parameter with this index does not fit, given its keyword if it has one.
fn misfit(
    signature: &Signature,
    types: &[PortType],
    index: usize,
    (keyword, value): (Option<&str>, &Value),
) -> Option<(usize, Way, Option<Misfit>)> {
    let is_rest = |wanted: &&PortType| matches!(wanted, PortType::Rest(_));
    let is_keywords = |wanted: &&PortType| matches!(wanted, PortType::Keywords(_));
    let parameter = &signature.parameters[index];
    let wanted = match parameter.kind {
        ParameterKind::Keywords => types.last().filter(is_keywords),
        // A port may spell out the first few of them.
        ParameterKind::Rest => Some(types.get(index).filter(is_rest)?),
        _ if types.iter().take(index).any(|earlier| is_rest(&earlier)) => Some(types.get(index)?),
        _ => types.get(index).filter(|wanted| !is_keywords(wanted)),
    };
    let value = made::in_subclass(value).unwrap_or(value);
    let misfit = match wanted {
        None => return Some((index, Way::Given, None)),
        Some(PortType::Keywords(all)) => all.misfit(&Value::Dict(vec![(keyword?.into(), value.clone())]))?,
        Some(PortType::Rest(each)) => each.misfit(value)?,
        Some(wanted) => wanted.misfit(value)?,
    };
    let member = members(&parameter.hint).iter().position(|member| !is_vague(member) && fits(value, member));
    let way = match (misfit, member) {
        (Misfit::Wide(bits), _) => Way::Wide(bits),
        (Misfit::Negative, _) => Way::Negative,
        (Misfit::Surrogate, _) => Way::Surrogate,
        // An `int` is given for a `float` too, and a list for a tuple, so the member itself may still fit.
        (Misfit::Type, Some(member))
            if type_name(&members(&parameter.hint)[member]) == type_name(&hint_of(value)) =>
        {
            Way::OfType(member)
        }
        _ => Way::Unfit,
    };
    Some((index, way, Some(misfit)))
}
