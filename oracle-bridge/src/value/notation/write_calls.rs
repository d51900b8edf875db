//! Writes calls in their canonical notation, with only the parentheses that they need.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use super::names;
use super::operators::{FUNCTIONS, INFIX, PREFIX, Precedence};
use super::write::Writer;
use crate::value::recipe::short_name;
use crate::value::walk::top_level_name;
use crate::value::{Arguments, BigInt, Calls, Operation, Operator, Recipe, Step, Value};

impl Display for Calls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&writer_of(self).separated(&self.0, "; ", Writer::step).out)
    }
}

/// The statements that import the standard names in the text of some calls.
pub fn imports(calls: &Calls) -> Vec<String> {
    let mut writer = Writer { imports: Some(BTreeSet::new()), ..writer_of(calls) };
    writer.separated(&calls.0, "; ", Writer::step).imports.take().into_iter().flatten().collect()
}

fn writer_of(calls: &Calls) -> Writer {
    let mut shadowed = Vec::new();
    let mut take = |name: &str| shadowed.extend(names::module_of(name).map(|_| name.to_owned()));
    for step in &calls.0 {
        step.binds.iter().for_each(|name| take(name));
        for value in step.value.walk() {
            top_level_name(value).into_iter().for_each(&mut take);
            value.as_recipe().into_iter().flat_map(Recipe::variables).for_each(&mut take);
        }
    }
    Writer { shadowed, is_call: true, ..Writer::default() }
}

impl Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Calls(vec![self.clone()]).fmt(f)
    }
}

/// An operator that is written between or before its operands.
enum Form<'v> {
    Infix(&'v Value, &'static str, &'v Value),
    Prefix(&'static str, &'v Value),
}

fn operands(operation: &Operation) -> Option<(Operator, &[Value])> {
    match operation {
        Operation::Apply(operator, arguments) => Some((*operator, &arguments.positional)),
        _ => None,
    }
}

fn form(operation: &Operation) -> Option<(Form<'_>, Precedence)> {
    match operands(operation)? {
        (operator, [operand]) => match (operator, operand.as_operation().and_then(operands)) {
            (Operator::Not, Some((Operator::Is, [left, right]))) => {
                Some((Form::Infix(left, "is not", right), Precedence::Comparison))
            }
            (Operator::Not, Some((Operator::Contains, [container, item]))) => {
                Some((Form::Infix(item, "not in", container), Precedence::Comparison))
            }
            _ => {
                let (symbol, _, precedence) = PREFIX.into_iter().find(|entry| entry.1 == operator)?;
                Some((Form::Prefix(symbol, operand), precedence))
            }
        },
        (operator, [first, second]) => {
            let (symbol, _, precedence) = INFIX.into_iter().find(|entry| entry.1 == operator)?;
            let (left, right) =
                if operator == Operator::Contains { (second, first) } else { (first, second) };
            Some((Form::Infix(left, symbol, right), precedence))
        }
        _ => None,
    }
}

fn precedence(value: &Value) -> Precedence {
    match value {
        Value::Int(integer) if *integer < BigInt::ZERO => Precedence::Sign,
        Value::Float(float) if float.0.is_sign_negative() && !float.0.is_nan() => Precedence::Sign,
        Value::Recipe(recipe) if recipe.name().is_none() => Precedence::Lambda,
        _ => value.as_operation().and_then(form).map_or(Precedence::Primary, |(_, precedence)| precedence),
    }
}

fn is_number(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::Float(_) | Value::Complex(..))
}

impl Writer {
    fn step(&mut self, step: &Step) -> &mut Self {
        if let Some(name) = &step.binds {
            self.raw(name).raw(" = ");
        }
        self.value(&step.value)
    }

    pub(super) fn operation(&mut self, operation: &Operation) -> &mut Self {
        match (operation, form(operation)) {
            (_, Some((Form::Infix(left, symbol, right), level))) => {
                self.operand(left, level.left()).raw(" ").raw(symbol).raw(" ").operand(right, level.right())
            }
            (_, Some((Form::Prefix("not", operand), level))) => {
                self.raw("not ").operand(operand, level.right())
            }
            // Without parentheses the sign would be read as part of the number.
            (_, Some((Form::Prefix(sign, number), _))) if is_number(number) => {
                self.raw(sign).in_parentheses(number)
            }
            (_, Some((Form::Prefix(sign, operand), level))) => self.raw(sign).operand(operand, level.right()),
            // A search knows the call of an object as that of a method.
            (Operation::Call { on: Some(on), name, arguments }, _) if name == "__call__" => {
                self.callee(on).arguments(&arguments.positional, arguments)
            }
            (Operation::Call { on, name, arguments }, _) => {
                self.member(on.as_ref(), name).arguments(&arguments.positional, arguments)
            }
            (Operation::Get { on, name }, _) => self.member(on.as_ref(), name),
            (Operation::Apply(operator, arguments), _) => self.apply(*operator, arguments),
        }
    }

    pub(super) fn recipe(&mut self, recipe: &Recipe) -> &mut Self {
        match recipe {
            Recipe::Name(name) => self.recipe_name(name),
            Recipe::Call(name, arguments) => {
                self.recipe_name(name).arguments(&arguments.positional, arguments)
            }
            Recipe::Lambda { parameters, body } => {
                self.raw(if parameters.is_empty() { "lambda" } else { "lambda " });
                self.raw(&parameters.join(", ")).raw(": ").value(body)
            }
        }
    }

    fn recipe_name(&mut self, name: &str) -> &mut Self {
        match (short_name(name), name.split_once('.')) {
            (Some(word), _) => self.standard(word),
            (None, Some((module, word))) => self.module(module).raw(word),
            (None, None) => self.raw(name),
        }
    }

    fn apply(&mut self, operator: Operator, arguments: &Arguments) -> &mut Self {
        match (operator, arguments.positional.as_slice()) {
            (Operator::GetItem, [container, key]) => self.item(container, key),
            (Operator::SetItem, [container, key, value]) => self.item(container, key).raw(" = ").value(value),
            (Operator::DelItem, [container, key]) => self.raw("del ").item(container, key),
            (Operator::SetAttr, [object, name, value]) => {
                self.member(Some(object), name.as_str().unwrap_or_default()).raw(" = ").value(value)
            }
            (Operator::GetSlice, [container, bounds @ ..]) => {
                let bounds = match bounds {
                    [start_and_stop @ .., Value::None] => start_and_stop,
                    _ => bounds,
                };
                self.operand(container, Precedence::Primary).raw("[");
                self.separated(
                    bounds,
                    ":",
                    |writer, bound| if *bound == Value::None { writer } else { writer.value(bound) },
                )
                .raw("]")
            }
            (Operator::Call, [callee, positional @ ..]) => {
                self.callee(callee).arguments(positional, arguments)
            }
            (_, positional) => match FUNCTIONS.into_iter().find(|entry| entry.1 == operator) {
                Some((name, _)) => self.standard(name),
                // The operands do not fit the operator. No reader builds this, so it only has to be shown.
                None => self.raw(&format!("<{operator:?}>")),
            }
            .arguments(positional, arguments),
        }
    }

    fn callee(&mut self, callee: &Value) -> &mut Self {
        match (callee.as_operation(), callee.as_recipe()) {
            // Without parentheses this would be read as a call by name.
            (Some(Operation::Get { .. }), _) | (_, Some(Recipe::Name(_))) => self.in_parentheses(callee),
            _ => self.operand(callee, Precedence::Primary),
        }
    }

    fn in_parentheses(&mut self, value: &Value) -> &mut Self {
        self.raw("(").value(value).raw(")")
    }

    fn operand(&mut self, value: &Value, loosest: Precedence) -> &mut Self {
        if precedence(value) < loosest { self.in_parentheses(value) } else { self.value(value) }
    }

    fn item(&mut self, container: &Value, key: &Value) -> &mut Self {
        self.operand(container, Precedence::Primary).raw("[").value(key).raw("]")
    }

    fn member(&mut self, on: Option<&Value>, name: &str) -> &mut Self {
        let Some(on) = on else { return self.raw(name) };
        // `1.real` would be read as a float, and `datetime.date` as the standard type.
        let would_be_misread = match (on, on.as_operation()) {
            (Value::Int(_), _) => true,
            (Value::Recipe(recipe), _) => {
                matches!(**recipe, Recipe::Name(name) if short_name(name).is_some_and(|word| word != name))
            }
            (Value::Variable(owner), _) | (_, Some(Operation::Get { on: None, name: owner })) => {
                names::module_of(name) == Some(owner)
            }
            _ => false,
        };
        if would_be_misread { self.in_parentheses(on) } else { self.operand(on, Precedence::Primary) }
            .raw(".")
            .raw(name)
    }

    /// Writes `positional` and then the keywords of `arguments`.
    fn arguments(&mut self, positional: &[Value], Arguments { keywords, .. }: &Arguments) -> &mut Self {
        self.raw("(").values(positional).raw(if positional.is_empty() || keywords.is_empty() {
            ""
        } else {
            ", "
        });
        self.separated(keywords, ", ", |writer, (name, value)| writer.raw(name).raw("=").value(value))
            .raw(")")
    }
}
