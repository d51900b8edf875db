//! Adds the steps that use an object: its methods, attributes, operators and special methods.

use tribunal_bridge::probe::Hint;
use tribunal_bridge::value::{Calls, Operation, Operator, Step, Value};

use super::Editor;
use crate::fuzz::api::items::{self, Item};
use crate::fuzz::api::special::{Operand, Use};
use crate::fuzz::api::{Classes, special_method, unused_name};
use crate::fuzz::made;

/// A copy is used at once only in an input that is shorter than this, since such a use may be another copy.
const FEW_STEPS: usize = 8;

impl Editor<'_> {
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
        let usual_count = 2 * methods.len() + attributes.len() + operators.len();
        if usual_count == 0 || (wanted.is_none() && self.chance(8)) {
            let uses =
                Vec::from_iter(api.special_uses(class).filter(|usage| is_member_wanted(&usage.method)));
            if let Some(usage) = self.rng.choice(uses) {
                return self.add_special_use(calls, gap, usage, (variable, class));
            }
        }
        let draw = self.rng.choice(0..usual_count)?;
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
        let binds = (gives_object && wanted.is_none() && self.rng.bool()).then(|| unused_name(calls));
        calls.0.insert(gap, Step { binds, value: operation.into() });
        Some(())
    }

    /// Binds an object that some step's result has been seen to hold, and uses it.
    pub(super) fn follow_result(&mut self, calls: &mut Calls) -> Option<()> {
        let (api, index) = (self.sources.api, self.rng.choice(0..calls.0.len())?);
        let step = Some(&calls.0[index]).filter(|step| step.binds.is_none())?;
        let key = items::key_of(api, step.value.as_operation()?, &api.classes(calls, index))?;
        let value = self.rng.choice(api.routes.get(&key)?)?.follow(step.value.clone());
        calls.0[index] = Step { binds: Some(unused_name(calls)), value };
        (0..self.rng.u8(1..4)).for_each(|_| _ = self.add_step(calls, None));
        Some(())
    }

    fn add_special_use(
        &mut self,
        calls: &mut Calls,
        gap: usize,
        usage: &Use,
        object: (&String, &String),
    ) -> Option<()> {
        let (variable, class) = object;
        let (classes, own) = (self.sources.api.classes(calls, gap), Hint::Object(class.clone()));
        let plain = vec![Hint::Int, Hint::Int, Hint::Float, Hint::Str, Hint::List(Box::new(Hint::Int))];
        let making = calls.0[..gap].iter().rfind(|step| step.binds.as_ref() == Some(variable))?.value.clone();
        let operand = match usage.operand {
            Operand::Twin if self.chance(60) => making,
            Operand::Twin => self.fresh_argument(&own, &classes, 0).unwrap_or(making),
            Operand::Text => self.fresh(&Hint::Str, 1).filter(|_| self.chance(70)).unwrap_or("".into()),
            Operand::Either if self.rng.bool() => self.fresh_argument(&own, &classes, 0)?,
            Operand::Plain | Operand::Either => self.fresh(&Hint::Union(plain), 1)?,
        };
        let name = unused_name(calls);
        let mut steps = usage.steps.0.clone();
        for step in &mut steps {
            step.binds = step.binds.take().map(|_| name.clone());
            made::fill(&mut step.value, &mut |part| match part {
                Value::Variable(hole) if hole == "x" => Some(Value::Variable(variable.clone())),
                Value::Variable(hole) if hole == "y" => Some(operand.clone()),
                Value::Variable(_) => Some(Value::Variable(name.clone())),
                _ => None,
            });
        }
        // A copy shows what it holds only when it is used.
        let is_copy = steps.last().is_some_and(|step| step.binds.is_some());
        calls.0.splice(gap..gap, steps);
        if is_copy && calls.0.len() < FEW_STEPS {
            (0..2).for_each(|_| _ = self.add_step(calls, None));
        }
        Some(())
    }

    fn apply(&mut self, operator: Operator, on: Value, class: &str, classes: &Classes) -> Option<Operation> {
        use Operator::{
            Bool, Contains, DelItem, GetItem, Invert, Len, List, Neg, Not, Pos, Repr, SetItem, Str,
        };
        let (count, usual) = match operator {
            Neg | Pos | Invert | Not | Len | Str | Repr | Bool | List => (0, Hint::Any),
            Contains => (1, Hint::Union(vec![Hint::Int, Hint::Str, Hint::Object(class.to_owned())])),
            GetItem | DelItem => (1, Hint::Union(vec![Hint::Int, Hint::Str])),
            // Their second operand is as often a plain number.
            Operator::Add
            | Operator::Sub
            | Operator::Mul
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
}
