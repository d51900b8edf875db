//! The things that a caller can do with an oracle, and which of them one input does.

use std::sync::Arc;

use tribunal_bridge::probe::{Hint, ParameterKind};
use tribunal_bridge::value::{Arguments, Calls, Operation, Text, Value};

use super::{Api, Classes, MAX_CHAIN, Parameter, Signature, all_of, special, special_method};
use crate::fuzz::hints::{fits, members};
use crate::fuzz::made;

/// The widths at which the integers of other languages end, their signs aside.
const WIDTHS: [u64; 4] = [31, 32, 63, 64];

/// One way to use a function, a method or an attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Item {
    /// Its name, such as `f`, `Stack.push` or `Stack.__len__`.
    pub key: Arc<str>,
    /// The index of a parameter, and what is done with that. With `None`, any use will do.
    pub argument: Option<(usize, Way)>,
}

/// The broader ones come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Way {
    Given,
    NotDefault,
    /// With a value of the member of its type that has this index.
    OfType(usize),
    ByPosition,
    ByKeyword,
    LeftOut,
    // The rest are never required. They tell what a port cannot take.
    /// With an instance of a subclass of a built-in type.
    Subclass,
    /// With an integer that needs more bits than this one of the [`WIDTHS`], and no more than the next.
    Wide(u64),
    Negative,
    Surrogate,
    /// With any other value that the port has said it has no room for.
    Unfit,
}

impl Item {
    pub fn of(key: &str) -> Self {
        Self { key: key.into(), argument: None }
    }

    pub fn with(&self, index: usize, way: Way) -> Self {
        Self { key: self.key.clone(), argument: Some((index, way)) }
    }

    pub fn can_be_aimed_at(&self) -> bool {
        self.argument.is_none_or(|(_, way)| way <= Way::Subclass)
    }

    /// It, and those that a port which lacks it must lack too.
    pub fn with_wider(&self) -> Vec<Self> {
        let Some((index, Way::Wide(bits))) = self.argument else { return vec![self.clone()] };
        let wider = WIDTHS.into_iter().filter(|width| *width > bits);
        wider.chain([bits]).map(|width| self.with(index, Way::Wide(width))).collect()
    }

    pub fn parameter<'a>(&self, api: &'a Api) -> Option<&'a Parameter> {
        api.signatures.get(&*self.key)?.parameters.get(self.argument?.0)
    }

    /// The type that it is about, if it is about one.
    pub fn hint<'a>(&self, api: &'a Api) -> Option<&'a Hint> {
        let Some((_, Way::OfType(member))) = self.argument else { return None };
        members(&self.parameter(api)?.hint).get(member)
    }

    /// What `--skip` calls it. A parameter of a native function may have only its position.
    pub fn name(&self, api: &Api) -> String {
        match self.parameter(api).zip(self.argument) {
            Some((parameter, (index, _))) if parameter.name.is_empty() => {
                format!("{}.{}", self.key, index + 1)
            }
            Some((parameter, _)) => format!("{}.{}", self.key, parameter.name),
            None => self.key.to_string(),
        }
    }
}

/// All that a caller can do with the function or class `root`, as far as the bridge's operations reach.
pub fn offered(api: &Api, root: &str) -> Vec<Item> {
    let mut items = Vec::new();
    let mut add = |key: &str, has_arguments: bool| {
        let item = Item::of(key);
        let signature = api.signatures.get(key).filter(|signature| has_arguments && signature.is_declared);
        let parameters = signature.iter().flat_map(|signature| signature.parameters.iter().enumerate());
        let mut arguments = Vec::from_iter(
            parameters.flat_map(|(index, it)| ways_of(it).into_iter().map(move |way| (index, way))),
        );
        // What comes before `*args` has no keyword, if no call can do without one of those.
        let is_needed_rest =
            |parameter: &Parameter| parameter.kind == ParameterKind::Rest && parameter.is_required;
        let rest = signature.and_then(|signature| signature.parameters.iter().position(is_needed_rest));
        arguments.retain(|(index, way)| *way != Way::ByKeyword || rest.is_none_or(|rest| *index > rest));
        items.push(item.clone());
        items.extend(arguments.into_iter().map(|(index, way)| item.with(index, way)));
    };
    add(root, true);
    api.methods(root).iter().for_each(|(name, _)| add(&format!("{root}.{name}"), true));
    api.attributes.get(root).into_iter().flatten().for_each(|name| add(&format!("{root}.{name}"), false));
    api.operators.get(root).into_iter().flatten().for_each(|it| add(&special_method(root, *it), false));
    api.special_methods
        .get(root)
        .into_iter()
        .flatten()
        .for_each(|name| add(&format!("{root}.{name}"), false));
    items
}

/// What is worth trying with `root` besides, and which the oracle need not allow.
pub fn optional(api: &Api, root: &str) -> Vec<Item> {
    let inherited = api.special_methods.get(root).into_iter().flat_map(|written| {
        special::INHERITED.into_iter().filter(|method| !written.iter().any(|own| own == method))
    });
    let mut items = Vec::from_iter(inherited.map(|method| Item::of(&format!("{root}.{method}"))));
    let given =
        offered(api, root).into_iter().filter(|_| api.recipes.has_functions()).filter_map(|item| match item
            .argument?
        {
            (index, Way::Given) => Some(item.with(index, Way::Subclass)),
            _ => None,
        });
    items.extend(given);
    items
}

fn ways_of(parameter: &Parameter) -> Vec<Way> {
    let is_variadic = matches!(parameter.kind, ParameterKind::Rest | ParameterKind::Keywords);
    let mut ways = vec![Way::Given];
    if !parameter.is_required && !is_variadic {
        ways.extend([Way::NotDefault, Way::LeftOut]);
    }
    if parameter.kind == ParameterKind::Either {
        ways.extend([Way::ByPosition, Way::ByKeyword]);
    }
    if !parameter.has_guessed_type() {
        ways.extend((0..members(&parameter.hint).len()).map(Way::OfType));
    }
    ways.sort();
    ways
}

/// The items that the calls use, each with the index of its step.
pub fn used(api: &Api, calls: &Calls) -> Vec<(usize, Item)> {
    let (classes, mut items) = (api.classes(calls, calls.0.len()), Vec::new());
    for (step, value) in calls.0.iter().map(|step| &step.value).enumerate() {
        for part in made::outside_lambdas(value) {
            let operation = part.as_operation().filter(|_| made::in_subclass(part).is_none());
            let key = api.special_key(part, &classes).or_else(|| key_of(api, operation?, &classes));
            let Some(key) = key else { continue };
            let item = Item::of(&key);
            if let (Some(Operation::Call { arguments, .. }), Some(signature)) =
                (operation, api.signatures.get(&key))
            {
                ways_used(api, signature, arguments, &classes, &mut |index, way| {
                    items.push((step, item.with(index, way)))
                });
            }
            items.push((step, item));
        }
    }
    items.extend(api.unfit(calls));
    items
}

/// The name of what an operation uses. The class is left empty where it is not known.
pub fn key_of(api: &Api, operation: &Operation, classes: &Classes) -> Option<String> {
    key_within(api, operation, classes, MAX_CHAIN)
}

/// The same, looking through no more than `depth` operations for the class.
pub(super) fn key_within(
    api: &Api,
    operation: &Operation,
    classes: &Classes,
    depth: usize,
) -> Option<String> {
    let class = |object| api.class_within(object, classes, depth).unwrap_or_default();
    match operation {
        Operation::Call { on: None, name, .. } => Some(name.clone()),
        Operation::Call { on, name, .. } | Operation::Get { on, name } => {
            Some(format!("{}.{name}", class(on.as_ref()?)))
        }
        Operation::Apply(operator, operands) => {
            Some(special_method(&class(operands.positional.first()?), *operator))
        }
    }
}

fn ways_used(
    api: &Api,
    signature: &Signature,
    arguments: &Arguments,
    classes: &Classes,
    add: &mut dyn FnMut(usize, Way),
) {
    let bound = signature.bind(arguments);
    for (position, (index, value)) in bound.iter().zip(all_of(arguments)).enumerate() {
        let Some(index) = *index else { continue };
        let parameter = &signature.parameters[index];
        let mut add = |way| add(index, way);
        add(Way::Given);
        add(if position < arguments.positional.len() { Way::ByPosition } else { Way::ByKeyword });
        if parameter.default.as_ref() != Some(value) {
            add(Way::NotDefault);
        }
        let class = api.class_of(value, classes);
        let value = made::in_subclass(value).inspect(|_| add(Way::Subclass)).unwrap_or(value);
        // An `int` will do for a `float`, and any object for one that cannot be made, so the nearest type counts.
        let nearness = |member: &Hint| match (member, value) {
            (Hint::Object(name), _) => class.as_ref().map_or(Some(1), |class| (class == name).then_some(0)),
            (Hint::Opaque | Hint::Any, _) | (Hint::Float, Value::Int(_)) => Some(2),
            (Hint::Tuple(_) | Hint::TupleOf(_), Value::List(_)) => Some(2),
            _ => Some(0),
        };
        let fitting = members(&parameter.hint).iter().enumerate().filter(|(_, member)| fits(value, member));
        let fitting =
            Vec::from_iter(fitting.filter_map(|(number, member)| Some((number, nearness(member)?))));
        let nearest = fitting.iter().map(|(_, nearness)| *nearness).min();
        fitting
            .iter()
            .filter(|(_, it)| Some(*it) == nearest)
            .for_each(|(number, _)| add(Way::OfType(*number)));
        extremes(value).into_iter().for_each(add);
    }
    (0..signature.parameters.len())
        .filter(|index| !bound.contains(&Some(*index)))
        .for_each(|index| add(index, Way::LeftOut));
}

/// What a value holds that the types of another language may have no room for.
fn extremes(value: &Value) -> Vec<Way> {
    let (mut bits, mut is_negative, mut has_surrogate, mut pending) = (0, false, false, vec![value]);
    while let Some(value) = pending.pop() {
        match value {
            Value::Int(number) => {
                let is_below_zero = *number < 0.into();
                // The least integer of a width is one further from zero than the greatest.
                bits = bits.max(if is_below_zero { (number + 1u8).bits() } else { number.bits() });
                is_negative |= is_below_zero;
            }
            Value::Str(text) => has_surrogate |= matches!(text, Text::CodePoints(_)),
            Value::Operation(_) if made::in_subclass(value).is_none() => {}
            _ => pending.extend(value.children()),
        }
    }
    let wide = WIDTHS.into_iter().rfind(|width| bits > *width).map(Way::Wide);
    [wide, (is_negative && wide.is_none()).then_some(Way::Negative), has_surrogate.then_some(Way::Surrogate)]
        .into_iter()
        .flatten()
        .collect()
}
