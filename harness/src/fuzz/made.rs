//! The values that recipes make, as the search sees them: which kind each is, and what it is made from.

use std::sync::{Arc, LazyLock};

use tribunal_bridge::probe::{Hint, Interface};
use tribunal_bridge::protocol::Abilities;
use tribunal_bridge::value::{Calls, Operation, Operator, Recipe, Value};

pub const ARRAY: &str = "numpy.array";
/// The name under which the search knows a call of an object itself.
pub const CALL: &str = "__call__";

static TEMPLATES: LazyLock<Vec<(&str, Value)>> =
    LazyLock::new(|| Recipe::templates().map(|(name, text)| (name, expression(text))).collect());

/// Which recipes an input may hold.
#[derive(Default)]
pub struct Recipes {
    /// False if one of the sides takes none.
    pub are_taken: bool,
    pub port: Arc<Abilities>,
    /// The first words of those that cannot be used: an own name hides it, or it is the very module that is compared.
    hidden: Vec<String>,
}

impl Recipes {
    pub fn new(port: Arc<Abilities>, interface: &Interface) -> Self {
        let own = interface.callables.keys().chain(&interface.public_names).chain([&interface.package]);
        let mut hidden = Vec::from_iter(own.filter(|word| Recipe::is_standard_word(word)).cloned());
        hidden.extend((!interface.has_numpy).then(|| "numpy".to_owned()));
        Self { are_taken: port.takes_some_recipe(), port, hidden }
    }

    pub fn has(&self, name: &str) -> bool {
        // A port that takes only some recipes gets an instance of a subclass as its base, which shows nothing new.
        let is_taken = self.port.takes_recipe(name) && (name != "type" || self.has_functions());
        is_taken && !self.hidden.iter().any(|word| name.split('.').next() == Some(word))
    }

    /// Whether a function or a type can be an argument.
    pub fn has_functions(&self) -> bool {
        self.port.takes_recipe("lambda")
    }

    pub fn has_all_in(&self, value: &Value) -> bool {
        let mut recipes = value.walk().filter_map(Value::as_recipe);
        recipes.all(|recipe| match recipe {
            Recipe::Call(name, _) => self.has(name),
            function => self.has_functions() && function.name().is_none_or(|name| self.has(name)),
        })
    }

    /// The type without what cannot be made. Another form of a container is dropped, and the rest becomes opaque.
    pub fn narrow(&self, hint: &Hint) -> Hint {
        let inner = |hint: &Hint| Box::new(self.narrow(hint));
        let each = |hints: &[Hint]| Vec::from_iter(hints.iter().map(|hint| self.narrow(hint)));
        match hint {
            Hint::Made(name, _) | Hint::Name(name) if !self.has(name) => Hint::Opaque,
            Hint::Function(..) | Hint::Name(_) if !self.has_functions() => Hint::Opaque,
            Hint::List(item) => Hint::List(inner(item)),
            Hint::TupleOf(item) => Hint::TupleOf(inner(item)),
            Hint::Dict(key, item) => Hint::Dict(inner(key), inner(item)),
            Hint::Tuple(items) => Hint::Tuple(each(items)),
            Hint::Union(members) => {
                let is_dropped = |member: &Hint| matches!(member, Hint::Made(name, Some(usual)) if !self.has(name) && members.contains(usual));
                let mut kept = Vec::new();
                for member in
                    members.iter().filter(|member| !is_dropped(member)).map(|member| self.narrow(member))
                {
                    if !kept.contains(&member) {
                        kept.push(member);
                    }
                }
                if kept.len() == 1 { kept.remove(0) } else { Hint::Union(kept) }
            }
            _ => hint.clone(),
        }
    }
}

/// Steps that we have written ourselves. They may use the variables `x` and `y`.
pub fn steps(text: &str) -> Calls {
    let calls = Calls::parse_with(&format!("x = 0; y = 0; {text}"), None, &|_| false);
    Calls(calls.expect("our own notation is sound").0.split_off(2))
}

pub fn expression(text: &str) -> Value {
    steps(text).0.remove(0).value
}

/// The ways to make a value with this standard name.
pub fn templates(name: &str) -> Vec<&'static Value> {
    TEMPLATES.iter().filter(|(known, _)| *known == name).map(|(_, template)| template).collect()
}

/// Whether the search can make more values with this standard name.
pub fn can_make(name: &str) -> bool {
    name == ARRAY || TEMPLATES.iter().any(|(known, _)| *known == name)
}

/// The call that makes a value, or that makes what it is a view of, as in `numpy.array([1, 2])[::2]`.
pub fn maker(value: &Value) -> Option<(&'static str, &Value)> {
    match (value.as_recipe(), value.as_operation()) {
        (Some(Recipe::Call(name, _)), _) => Some((name, value)),
        (_, Some(Operation::Apply(Operator::GetSlice, operands))) => maker(&operands.positional[0]),
        (_, Some(Operation::Get { on: Some(on), name })) if name == "T" => maker(on),
        _ => None,
    }
}

/// The same call, to change.
pub fn maker_mut(value: &mut Value) -> &mut Value {
    if value.as_recipe().is_some() { value } else { maker_mut(value.children_mut().remove(0)) }
}

/// An instance of a new subclass of the value's type, if that can have one.
pub fn as_subclass(value: &Value) -> Option<Value> {
    let base = Recipe::standard_name(value.type_name()).filter(|name| Recipe::can_be_base(name))?;
    let class = expression(&format!("type('Sub', ({base},), {{}})"));
    Some(Operation::Apply(Operator::Call, vec![class, value.clone()].into()).into())
}

/// The plain value in an instance of such a subclass.
pub fn in_subclass(value: &Value) -> Option<&Value> {
    match value.as_operation()? {
        Operation::Apply(Operator::Call, operands) => match &operands.positional[..] {
            [class, plain] if matches!(class.as_recipe(), Some(Recipe::Call("type", _))) => Some(plain),
            _ => None,
        },
        _ => None,
    }
}

/// The value and all inside it, but not the body of a lambda, which need never run.
pub fn outside_lambdas(value: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = vec![value];
    std::iter::from_fn(move || {
        let value = pending.pop()?;
        if !matches!(value.as_recipe(), Some(Recipe::Lambda { .. })) {
            pending.extend(value.children().into_iter().rev());
        }
        Some(value)
    })
}

/// Puts what `replace` gives in the place of each outermost part for which it gives something.
pub fn fill(value: &mut Value, replace: &mut dyn FnMut(&Value) -> Option<Value>) {
    match replace(value) {
        Some(new) => *value = new,
        None => value.children_mut().into_iter().for_each(|child| fill(child, replace)),
    }
}

/// Makes each call of an object into one of its method [`CALL`], so that it has a signature as any other does. The
/// notation writes the two alike.
pub fn name_calls(mut calls: Calls) -> Calls {
    fn visit(value: &mut Value) {
        value.children_mut().into_iter().for_each(visit);
        if let Value::Operation(operation) = value
            && let Operation::Apply(Operator::Call, arguments) = &mut **operation
            && arguments.positional[0].as_recipe().is_none()
        {
            let on = Some(arguments.positional.remove(0));
            **operation = Operation::Call { on, name: CALL.to_owned(), arguments: std::mem::take(arguments) };
        }
    }
    calls.0.iter_mut().for_each(|step| visit(&mut step.value));
    calls
}
