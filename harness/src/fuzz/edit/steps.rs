//! Edits of calls: their arguments, and the steps in which objects are made and used.

use tribunal_bridge::probe::{Hint, ParameterKind};
use tribunal_bridge::value::{Arguments, Calls, Operation, Operator, Step, Value};

use super::Editor;
use crate::fuzz::api::items::Item;
use crate::fuzz::api::{Classes, Signature, special_method};
use crate::fuzz::hints::{hint_of, members};
use crate::fuzz::input::Body;
use crate::fuzz::random::pick;

const MAX_STEPS: usize = 40;
/// How many constructors may stand inside one another in a new value.
const MAX_NESTING: usize = 3;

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
        if self.substitute_among(calls.0.iter_mut().map(|step| &mut step.value).collect()).is_some() {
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
                let later = donor.0.iter().skip(self.rng.usize(1..=donor.0.len()));
                calls.0.splice(gap..gap, later.take(4).cloned());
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
        let binds = signature.returns.as_ref().map(|_| unused_name(calls));
        calls.0.push(Step { binds, value: call.into() });
        Some(())
    }

    /// Adds a method call, a look at an attribute or an operator on some object, most often as the last step. With a
    /// `wanted` name, such as `Stack.push`, it is that one.
    pub(super) fn add_step(&mut self, calls: &mut Calls, wanted: Option<&str>) -> Option<()> {
        let api = self.sources.api;
        let gap = if self.rng.bool() { calls.0.len() } else { self.rng.usize(1..=calls.0.len()) };
        let classes = api.classes(calls, gap);
        let (variable, class) = self.rng.choice(&classes)?;
        let is_wanted = |key: &str| wanted.is_none_or(|wanted| key == wanted) && !api.avoids(&Item::of(key));
        let is_member_wanted = |name: &str| is_wanted(&format!("{class}.{name}"));
        let (on, mut methods) = (Value::Variable(variable.clone()), api.methods(class));
        methods.retain(|(name, _)| is_member_wanted(name));
        let attributes = api.attributes.get(class).into_iter().flatten();
        let attributes = Vec::from_iter(attributes.filter(|name| is_member_wanted(name)));
        let operators = api.operators.get(class).into_iter().flatten().copied();
        let operators =
            Vec::from_iter(operators.filter(|operator| is_wanted(&special_method(class, *operator))));
        // Only a method can change the object, so each is twice as likely as anything else.
        let draw = self.rng.choice(0..2 * methods.len() + attributes.len() + operators.len())?;
        let (operation, gives_object) = match draw.checked_sub(2 * methods.len()) {
            None => {
                let (name, signature) = methods[draw / 2];
                let arguments = self.fresh_arguments(signature, &classes, 0)?;
                let call = Operation::Call { on: Some(on), name: name.to_owned(), arguments };
                (call, signature.returns.is_some())
            }
            Some(index) if index < attributes.len() => {
                (Operation::Get { on: Some(on), name: attributes[index].clone() }, false)
            }
            Some(index) => (self.apply(operators[index - attributes.len()], on, class, &classes)?, false),
        };
        let binds = (gives_object && self.rng.bool()).then(|| unused_name(calls));
        calls.0.insert(gap, Step { binds, value: operation.into() });
        Some(())
    }

    fn apply(&mut self, operator: Operator, on: Value, class: &str, classes: &Classes) -> Option<Operation> {
        use Operator::{
            Bool, Contains, DelItem, GetItem, Invert, Len, List, Neg, Not, Pos, Repr, SetItem, Str,
        };
        let (count, usual) = match operator {
            Neg | Pos | Invert | Not | Len | Str | Repr | Bool | List => (0, Hint::Any),
            Contains | GetItem | DelItem => (1, Hint::Union(vec![Hint::Int, Hint::Str])),
            // Their second operand is as often a plain number.
            Operator::Mul
            | Operator::TrueDiv
            | Operator::FloorDiv
            | Operator::Mod
            | Operator::Pow
            | Operator::LShift
            | Operator::RShift => (1, Hint::Union(vec![Hint::Object(class.to_owned()), Hint::Int])),
            SetItem => (2, Hint::Union(vec![Hint::Int, Hint::Str])),
            Operator::GetSlice | Operator::SetAttr | Operator::Call | Operator::Is => return None,
            _ => (1, Hint::Object(class.to_owned())),
        };
        let method = self.sources.api.signatures.get(&special_method(class, operator));
        let mut operands = vec![on];
        for index in 0..count {
            let declared = method
                .and_then(|method| method.parameters.get(index))
                .filter(|it| !it.is_untyped() && it.hint != Hint::Any);
            operands.push(self.fresh_argument(declared.map_or(&usual, |it| &it.hint), classes, 0)?);
        }
        Some(Operation::Apply(operator, operands.into()))
    }

    /// A call that makes an object of the class.
    pub(super) fn construct(&mut self, class: &str, depth: usize) -> Option<Value> {
        let api = self.sources.api;
        let is_allowed = |name: &String| {
            api.roots.contains(name) || (name == class && self.sources.contract.codec.own_name.is_none())
        };
        let makers = api.signatures.iter().filter(|(name, it)| {
            is_allowed(name) && (*name == class || it.returns.as_deref() == Some(class))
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

    fn fresh_arguments(
        &mut self,
        signature: &Signature,
        classes: &Classes,
        depth: usize,
    ) -> Option<Arguments> {
        let mut arguments = Arguments::default();
        for parameter in signature.parameters.iter().filter(|it| it.is_required) {
            let value = self.fresh_argument(&parameter.hint, classes, depth)?;
            if parameter.takes_position() {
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
        let value = self.fresh_argument(&parameter.hint, classes, depth)?;
        match parameter.kind {
            ParameterKind::Rest if arguments.positional.len() >= index => arguments.positional.push(value),
            ParameterKind::Rest | ParameterKind::Keywords => return None,
            _ => {
                let passing = signature.usual_passing(arguments, index, value);
                *arguments = signature.with_argument(arguments, index, passing)?;
            }
        }
        Some(())
    }

    /// Edits one operand of an operation, or of one inside it.
    fn edit_operation(&mut self, value: &mut Value, classes: &Classes) -> Option<()> {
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
        if matches!(operand, Value::Operation(_)) {
            return self.edit_operation(operand, classes);
        }
        let declared = signature
            .zip(bound.get(index).copied().flatten())
            .map(|(it, index)| it.parameters[index].hint.clone());
        self.edit_value(operand, &declared.unwrap_or_else(|| hint_of(operand)))
    }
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

fn unused_name(calls: &Calls) -> String {
    let mut names =
        ["x", "y", "z"].into_iter().map(str::to_owned).chain((4..).map(|number| format!("x{number}")));
    names
        .find(|name| calls.0.iter().all(|step| step.binds.as_ref() != Some(name)))
        .expect("the names never end")
}
