//! Reads calls and replies from the wire.

use super::read::{Dialect, Reader, Result, array, array_of};
use crate::json::Node;
use crate::value::notation::{check_binding, check_name};
use crate::value::recipe::parameter_name;
use crate::value::{
    Arguments, Calls, Ending, MAX_DEPTH, Operation, Operator, Recipe, Reply, Step, StepResult, Value,
};

impl Calls {
    /// Reads a request.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        let (mut reader, root) = Reader::new(json, Dialect::Call)?;
        let nodes = match reader.sole_entry(&root) {
            Some((key, steps)) if key == "steps" => steps_in(steps)?,
            _ => std::slice::from_ref(&root),
        };
        let mut steps = Vec::with_capacity(nodes.len());
        for node in nodes {
            let step = reader.step(node)?;
            reader.bound.get_or_insert_default().extend(step.binds.clone());
            steps.push(step);
        }
        Ok(Self(steps))
    }
}

impl Value {
    /// Reads one step by itself, which may use any variable.
    pub(crate) fn operation_from_json(json: &[u8]) -> Result<Self> {
        let (reader, root) = Reader::new(json, Dialect::Call)?;
        Ok(Reader { bound: None, ..reader }.step(&root)?.value)
    }
}

impl Reply {
    /// Reads a reply: one value, or `$steps`.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        let (reader, root) = Reader::new(json, Dialect::Answer)?;
        match reader.tag(&root) {
            Some(("$steps", steps)) => {
                steps_in(steps)?.iter().map(|node| reader.step_result(node)).collect::<Result<_>>().map(Self)
            }
            _ => Ok(Self(vec![Ending::Returned(reader.value(&root, MAX_DEPTH)?).into()])),
        }
    }
}

fn steps_in(node: &Node) -> Result<&[Node]> {
    Some(array(node)?).filter(|steps| !steps.is_empty()).ok_or_else(|| "there are no steps".to_owned())
}

fn is_statement(value: &Value) -> bool {
    matches!(value.as_operation(), Some(Operation::Apply(operator, _)) if operator.is_statement())
}

impl Reader<'_> {
    fn step(&self, node: &Node) -> Result<Step> {
        let [bind, value, operation @ ..] = self
            .keys(node, ["bind", "value", "call", "get", "operator", "on", "args", "kwargs", "defaults"])?;
        let value = match (value, operation) {
            (Some(value), [None, None, None, None, None, None, None]) => self.value(value, MAX_DEPTH)?,
            (Some(_), _) => return Err("a step is either a `value` or an operation".to_owned()),
            (None, _) => self.operation(operation, MAX_DEPTH)?,
        };
        if bind.is_some() && is_statement(&value) {
            return Err("an assignment or a deletion has no result to bind".to_owned());
        }
        let binds = bind.map(|name| self.name(name)).transpose()?;
        binds.as_deref().map(check_binding).transpose()?;
        Ok(Step { binds, value })
    }

    /// An operation that is not a whole step.
    pub(super) fn inner_operation(&self, node: &Node, room: usize) -> Result<Value> {
        let value = self.operation(
            self.keys(node, ["call", "get", "operator", "on", "args", "kwargs", "defaults"])?,
            room,
        )?;
        if is_statement(&value) {
            Err("an assignment or a deletion must be a whole step".to_owned())
        } else {
            Ok(value)
        }
    }

    pub(super) fn recipe(&self, node: &Node, room: usize) -> Result<Value> {
        let [name, parameters, args, kwargs] = self.keys(node, ["name", "parameters", "args", "kwargs"])?;
        let name = self.string(name.ok_or("a recipe needs a `name`")?)?;
        let recipe = match (Recipe::standard_name(&name), parameters, args, kwargs) {
            (Some(name), None, None, None) => Recipe::Name(name),
            (Some(name), None, Some(args), _) => {
                Recipe::Call(name, self.arguments(args, kwargs, None, room)?)
            }
            (None, Some(parameters), Some(args), None) if name == "lambda" => {
                self.lambda(parameters, args, room)?
            }
            _ => return Err("a recipe is a standard name, a call of one, or a lambda".to_owned()),
        };
        recipe.check().map(|()| recipe.into())
    }

    fn lambda(&self, parameters: &Node, args: &Node, room: usize) -> Result<Recipe> {
        let parameters = array(parameters)?.iter().map(|name| Ok(self.string(name)?.into_owned()));
        let parameters = parameters.collect::<Result<Vec<_>>>()?;
        let [body] = array_of(args)?;
        let mut bound = self.bound.clone();
        if let Some(bound) = &mut bound {
            bound.extend(
                parameters.iter().filter_map(|parameter| parameter_name(parameter)).map(str::to_owned),
            );
        }
        let body = Reader { bound, text: self.text, dialect: self.dialect }.value(body, room)?;
        Ok(Recipe::Lambda { parameters, body })
    }

    fn operation(
        &self,
        [call, get, operator, on, args, kwargs, defaults]: [Option<&Node>; 7],
        room: usize,
    ) -> Result<Value> {
        let on = match on {
            Some(on) => Some(self.value(on, room)?),
            None => None,
        };
        let arguments = match args {
            Some(args) => Some(self.arguments(args, kwargs, defaults, room)?),
            None => None,
        };
        match (call, get, operator, arguments) {
            (Some(name), None, None, Some(arguments)) => {
                self.name(name).map(|name| Operation::Call { on, name, arguments }.into())
            }
            (None, Some(name), None, None) if kwargs.or(defaults).is_none() => {
                self.name(name).map(|name| Operation::Get { on, name }.into())
            }
            (None, None, Some(operator), Some(arguments)) if on.is_none() && defaults.is_none() => {
                self.apply(operator, arguments)
            }
            _ => {
                Err("an operation is a `call` with `args`, a `get`, or an `operator` with `args`".to_owned())
            }
        }
    }

    fn arguments(
        &self,
        args: &Node,
        kwargs: Option<&Node>,
        defaults: Option<&Node>,
        room: usize,
    ) -> Result<Arguments> {
        let positional = self.values(args, room)?;
        let keywords = kwargs.map_or(Ok(Vec::new()), |kwargs| self.named(kwargs, room))?;
        keywords.iter().try_for_each(|(name, _)| check_name(name))?;
        let defaults = defaults.map_or(Some(0), |count| count.raw(self.text).parse().ok());
        let defaults = defaults.filter(|count| *count <= positional.len());
        Ok(Arguments {
            positional,
            keywords,
            defaults: defaults.ok_or("`defaults` must count some of the `args`")?,
        })
    }

    fn apply(&self, operator: &Node, arguments: Arguments) -> Result<Value> {
        let operator: Operator =
            serde_json::from_str(operator.raw(self.text)).map_err(|_| "an operator is unknown")?;
        if !operator.takes(&arguments) {
            return Err("an operator has the wrong number of operands".to_owned());
        }
        if operator == Operator::SetAttr {
            check_name(arguments.positional[1].as_str().ok_or("an attribute's name must be a string")?)?;
        }
        Ok(Operation::Apply(operator, arguments).into())
    }

    fn name(&self, node: &Node) -> Result<String> {
        let name = self.string(node)?;
        check_name(&name)?;
        Ok(name.into_owned())
    }

    fn step_result(&self, node: &Node) -> Result<StepResult> {
        let [changed, ending @ ..] = self.keys(node, ["changed", "value", "bound", "raised"])?;
        let ending = match ending {
            [Some(value), None, None] => Ending::Returned(self.value(value, MAX_DEPTH)?),
            [None, Some(bound), None] if bound.raw(self.text) == "true" => Ending::Bound,
            [None, None, Some(raised)] => Ending::Raised(self.exception(raised)?),
            _ => {
                return Err(
                    "a step's result has one of `value`, `bound` (which is true) and `raised`".to_owned()
                );
            }
        };
        let changed = changed.map_or(Ok(Vec::new()), |changed| self.pairs(changed, MAX_DEPTH))?;
        Ok(StepResult { ending, changed })
    }
}
