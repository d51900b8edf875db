//! Edits of calls: their arguments, and the order of their steps.

use tribunal_bridge::probe::{Hint, ParameterKind};
use tribunal_bridge::value::{Arguments, Calls, Operation, Operator, Step, Value};

use super::Editor;
use crate::fuzz::api::{Api, Classes, Signature, unused_name};
use crate::fuzz::hints::{hint_of, members};
use crate::fuzz::input::Body;
use crate::fuzz::made;
use crate::fuzz::random::pick;

const MAX_STEPS: usize = 40;
/// How many constructors may stand inside one another in a new value.
const MAX_NESTING: usize = 3;
/// How many edits in a hundred go on to an object in a result, and how many of an argument make it a subclass's.
const FOLLOWING: u8 = 15;
const SUBCLASSES: u8 = 2;

impl Editor<'_> {
    /// A call of one of the top-level names. If that gives an object, a few steps use it.
    pub(super) fn fresh_calls(&mut self) -> Option<Calls> {
        let mut calls = Calls(Vec::new());
        self.add_root_step(&mut calls)?;
        if calls.0[0].binds.is_some() {
            (0..self.rng.u8(1..5)).for_each(|_| _ = self.add_step(&mut calls, None));
        }
        Some(calls)
    }

    pub(super) fn edit_calls(&mut self, calls: &mut Calls) -> Option<()> {
        if self.substitute_among(calls.0.iter_mut().map(|step| &mut step.value).collect()).is_some()
            || self.redraw_stored(calls).is_some()
        {
            return Some(());
        }
        if !self.sources.api.routes.is_empty()
            && self.chance(FOLLOWING)
            && self.follow_result(calls).is_some()
        {
            return Some(());
        }
        let classes = self.sources.api.classes(calls, calls.0.len());
        if !classes.is_empty() && self.chance(40) {
            return self.edit_steps(calls);
        }
        (0..8).find_map(|_| {
            let step = self.rng.choice(&mut calls.0)?;
            self.edit_operation(&mut step.value, &classes)
        })
    }

    fn edit_steps(&mut self, calls: &mut Calls) -> Option<()> {
        let (index, gap) = (self.rng.usize(..calls.0.len()), self.rng.usize(1..=calls.0.len()));
        // A step that comes to use a name before it is bound makes the input invalid, and another is made.
        match self.rng.u8(..100) {
            _ if calls.0.len() >= MAX_STEPS => _ = calls.0.remove(gap - 1),
            0..55 => self.add_step(calls, None)?,
            55..60 => self.add_root_step(calls)?,
            60..72 if calls.0.len() > 1 => _ = calls.0.remove(gap - 1),
            72..82 => calls.0.insert(gap.max(index + 1), calls.0[index].clone()),
            82..92 => calls.0.swap(index, gap - 1),
            _ => {
                let Body::Calls(donor) = &self.sources.queue.donor(self.rng)?.input.body else {
                    return None;
                };
                let later = steps_to_take(self.sources.api, calls, donor, self.rng.usize(1..=donor.0.len()));
                calls.0.splice(gap..gap, later);
            }
        }
        Some(())
    }

    fn add_root_step(&mut self, calls: &mut Calls) -> Option<()> {
        let name = self.rng.choice(&self.sources.api.roots)?;
        self.add_call_of(name, calls)
    }

    pub(super) fn add_call_of(&mut self, name: &str, calls: &mut Calls) -> Option<()> {
        let api = self.sources.api;
        let (signature, classes) = (api.signatures.get(name)?, api.classes(calls, calls.0.len()));
        let arguments = self.fresh_arguments(signature, &classes, 0)?;
        let call = Operation::Call { on: None, name: name.to_owned(), arguments };
        // What is bound is not itself compared, so the result of a function often is not.
        let is_shown = api.recipes.are_taken
            && signature.returns.is_some()
            && !api.is_constructor(name)
            && self.rng.bool();
        let binds = signature.returns.as_ref().filter(|_| !is_shown).map(|_| unused_name(calls));
        calls.0.push(Step { binds, value: call.into() });
        Some(())
    }

    /// A call that makes an object of the class.
    pub(super) fn construct(&mut self, class: &str, depth: usize) -> Option<Value> {
        let api = self.sources.api;
        let is_allowed = |name: &String| {
            api.roots.contains(name) || (name == class && self.sources.contract.codec.own_name.is_none())
        };
        let makers = api.signatures.iter().filter(|(name, it)| {
            // A port with types of its own could not be given anything but the object.
            let is_sure = !(it.returns_union && api.port().lists_names());
            is_allowed(name) && is_sure && (*name == class || it.returns.as_deref() == Some(class))
        });
        let (name, signature) = self.rng.choice(Vec::from_iter(makers)).filter(|_| depth < MAX_NESTING)?;
        let arguments = self.fresh_arguments(signature, &Classes::new(), depth + 1)?;
        Some(Operation::Call { on: None, name: name.clone(), arguments }.into())
    }

    pub(super) fn fresh_argument(&mut self, hint: &Hint, classes: &Classes, depth: usize) -> Option<Value> {
        let fitting =
            classes.iter().filter(|(_, class)| members(hint).contains(&Hint::Object((*class).clone())));
        let variable = self.rng.choice(Vec::from_iter(fitting)).filter(|_| self.rng.bool());
        variable.map(|(name, _)| Value::Variable(name.clone())).or_else(|| self.fresh(hint, depth))
    }

    pub(super) fn fresh_arguments(
        &mut self,
        signature: &Signature,
        classes: &Classes,
        depth: usize,
    ) -> Option<Arguments> {
        let mut arguments = Arguments::default();
        for parameter in signature.parameters.iter().filter(|it| it.is_required) {
            let value = self.fresh_argument(&parameter.hint, classes, depth)?;
            if parameter.takes_position() || parameter.kind == ParameterKind::Rest {
                arguments.positional.push(value)
            } else {
                arguments.keywords.push((parameter.name.clone(), value))
            }
        }
        for _ in 0..signature.parameters.len().min(*pick(self.rng, &[0, 1, 2, 4])) {
            self.add_argument(&mut arguments, signature, classes, depth);
        }
        Some(arguments)
    }

    /// Gives an optional parameter a value.
    fn add_argument(
        &mut self,
        arguments: &mut Arguments,
        signature: &Signature,
        classes: &Classes,
        depth: usize,
    ) -> Option<()> {
        let bound = signature.bind(arguments);
        let all = signature.parameters.iter().enumerate();
        let open = all.filter(|(index, it)| it.kind == ParameterKind::Rest || !bound.contains(&Some(*index)));
        let (index, parameter) = self.rng.choice(Vec::from_iter(open))?;
        if parameter.kind == ParameterKind::Keywords {
            return self.add_keyword(arguments, &parameter.hint);
        }
        let value = self.fresh_argument(&parameter.hint, classes, depth)?;
        match parameter.kind {
            ParameterKind::Rest if arguments.positional.len() >= index => arguments.positional.push(value),
            ParameterKind::Rest => return None,
            _ => {
                let passing = signature.usual_passing(arguments, index, value);
                *arguments = signature.with_argument(arguments, index, passing)?;
            }
        }
        Some(())
    }

    /// Gives `**kwargs` a keyword. It is most often a word of the input, which may well name it.
    pub(super) fn add_keyword(&mut self, arguments: &mut Arguments, hint: &Hint) -> Option<()> {
        let text = self
            .sibling()
            .map(|text| String::from_utf8_lossy(&text[..text.len().min(256)]))
            .unwrap_or_default();
        let words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
        let name = self.rng.choice(Vec::from_iter(words)).unwrap_or("a").to_owned();
        let value = self.fresh(hint, 1)?;
        arguments.keywords.retain(|(other, _)| *other != name);
        arguments.keywords.push((name, value));
        Some(())
    }

    /// Edits one operand of an operation, or of one inside it.
    pub(super) fn edit_operation(&mut self, value: &mut Value, classes: &Classes) -> Option<()> {
        let Value::Operation(operation) = value else { return None };
        let api = self.sources.api;
        let signature = api.key_of(operation, classes).and_then(|key| api.signatures.get(&key));
        let (on, arguments) = match &mut **operation {
            Operation::Get { on, .. } => return self.edit_operation(on.as_mut()?, classes),
            Operation::Call { on, arguments, .. } => (on.as_mut(), arguments),
            Operation::Apply(Operator::SetAttr, arguments) => {
                let value = arguments.positional.last_mut()?;
                return self.edit_value(value, &hint_of(value));
            }
            Operation::Apply(_, arguments) => (None, arguments),
        };
        if let Some(on @ Value::Operation(_)) = on
            && self.rng.bool()
        {
            return self.edit_operation(on, classes);
        }
        let bound = signature.map(|signature| signature.bind(arguments)).unwrap_or_default();
        if let Some(signature) = signature.filter(|it| it.parameters.iter().any(|it| !it.is_required))
            && self.chance(15)
        {
            let last_is_optional =
                bound.last().copied().flatten().is_some_and(|index| !signature.parameters[index].is_required);
            if last_is_optional && self.chance(30) {
                return arguments.keywords.pop().map(drop).or_else(|| arguments.positional.pop().map(drop));
            }
            return self.add_argument(arguments, signature, classes, 0);
        }
        let named = arguments.keywords.iter_mut().map(|(_, value)| value);
        let mut operands = Vec::from_iter(arguments.positional.iter_mut().chain(named));
        let index = self.rng.choice(Vec::from_iter(
            (0..operands.len()).flat_map(|index| vec![index; variety(operands[index])]),
        ))?;
        let operand = &mut *operands[index];
        let is_made = made::maker(operand).is_some() || made::in_subclass(operand).is_some();
        if api.recipes.has("type") && self.chance(SUBCLASSES) {
            return made::as_subclass(operand).map(|new| *operand = new);
        } else if matches!(operand, Value::Operation(_))
            && !is_made
            && !matches!(hint_of(operand), Hint::Function(..))
        {
            return self.edit_operation(operand, classes);
        }
        let declared = signature
            .zip(bound.get(index).copied().flatten())
            .map(|(it, index)| it.parameters[index].hint.clone());
        self.edit_value(operand, &declared.unwrap_or_else(|| hint_of(operand)))
    }
}

/// A few of the donor's steps from index `first` on, which `calls` can take. A name keeps the class that it was first
/// bound to, and a step needs the class that it was made for.
fn steps_to_take(api: &Api, calls: &Calls, donor: &Calls, first: usize) -> Vec<Step> {
    let is_bound = |name: &String| calls.0.iter().any(|own| own.binds.as_ref() == Some(name));
    let [ours, theirs] = [calls, donor].map(|steps| api.classes(steps, steps.0.len()));
    let is_other = |part: &Value| match part {
        Value::Variable(name) => is_bound(name) && ours.get(name) != theirs.get(name),
        _ => false,
    };
    let fits = |step: &&Step| !step.binds.as_ref().is_some_and(is_bound) && !step.value.walk().any(is_other);
    donor.0.iter().skip(first).take(4).filter(fits).cloned().collect()
}

/// How much there is to try in a value, against others.
fn variety(value: &Value) -> usize {
    match value {
        Value::Variable(_) => 0,
        Value::None | Value::Bool(_) => 1,
        Value::Int(_) | Value::Float(_) => 3,
        _ => 6,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_taken_only_for_the_class_that_it_was_made_for() {
        let mut api = Api::default();
        for class in ["Stack", "Tree"].map(str::to_owned) {
            api.signatures.insert(class.clone(), Signature { returns: Some(class), ..Signature::default() });
        }
        let [calls, donor] = ["x = Stack(); y = Stack()", "x = Tree(); y = Stack(); x.prune(); y.pop()"]
            .map(|text| Calls::parse_with(text, None, &|_| false).unwrap());
        assert_eq!(steps_to_take(&api, &calls, &donor, 0), donor.0[3..]);
    }
}
