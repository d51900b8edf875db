//! The special methods that are no operators of the notation, each with steps that run it.

use std::sync::LazyLock;

use tribunal_bridge::value::{Calls, Operation, Recipe, Value};

use super::{Api, Classes};
use crate::fuzz::made;

/// What every object has unless it is taken away. They are tried on each, and need not work.
pub const INHERITED: [&str; 4] = ["__copy__", "__deepcopy__", "__hash__", "__reduce__"];

/// What the `y` in a use stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    /// An object that is likely to be equal to `x`.
    Twin,
    Text,
    /// A value of a built-in type.
    Plain,
    /// That, or another object.
    Either,
}

/// `x` is the object, and a step that binds `z` gives another of its class.
const USES: [(&str, Operand, &str); 24] = [
    ("enter", Operand::Plain, "s = contextlib.ExitStack(); s.enter_context(x); s.close()"),
    (
        "enter",
        Operand::Plain,
        "s = contextlib.ExitStack(); s.enter_context(x); s.callback(lambda: 1 // 0); s.close()",
    ),
    (
        "enter",
        Operand::Plain,
        "s = contextlib.ExitStack(); s.enter_context(x); s.callback(lambda: {}[0]); s.close()",
    ),
    (
        "enter",
        Operand::Plain,
        "s = contextlib.ExitStack(); s.enter_context(x); s.callback(lambda: [].index(0)); s.close()",
    ),
    // This holds if the two are equal and hash alike, whatever the numbers.
    ("hash", Operand::Twin, "y in {x}"),
    ("copy", Operand::Plain, "z = copy.copy(x)"),
    ("deepcopy", Operand::Plain, "z = copy.deepcopy(x)"),
    ("reduce", Operand::Plain, "z = pickle.loads(pickle.dumps(x))"),
    ("next", Operand::Plain, "next(x)"),
    ("reversed", Operand::Plain, "reversed(x)"),
    ("format", Operand::Text, "format(x, y)"),
    ("bytes", Operand::Plain, "bytes(x)"),
    ("int", Operand::Plain, "int(x)"),
    ("float", Operand::Plain, "float(x)"),
    ("complex", Operand::Plain, "complex(x)"),
    ("index", Operand::Plain, "operator.index(x)"),
    ("abs", Operand::Plain, "abs(x)"),
    ("round", Operand::Plain, "round(x)"),
    ("round", Operand::Plain, "round(x, y)"),
    ("trunc", Operand::Plain, "math.trunc(x)"),
    ("floor", Operand::Plain, "math.floor(x)"),
    ("ceil", Operand::Plain, "math.ceil(x)"),
    ("divmod", Operand::Either, "divmod(x, y)"),
    ("fspath", Operand::Plain, "os.fspath(x)"),
];

/// Each of these has a reflected method, and one that works in place.
const BINARY: [(&str, &str); 13] = [
    ("add", "+"),
    ("sub", "-"),
    ("mul", "*"),
    ("matmul", "@"),
    ("truediv", "/"),
    ("floordiv", "//"),
    ("mod", "%"),
    ("pow", "**"),
    ("and", "&"),
    ("or", "|"),
    ("xor", "^"),
    ("lshift", "<<"),
    ("rshift", ">>"),
];

pub struct Use {
    pub method: String,
    pub operand: Operand,
    pub steps: Calls,
}

pub static ALL: LazyLock<Vec<Use>> = LazyLock::new(|| {
    let new = |name: &str, operand, text: &str| Use {
        method: format!("__{name}__"),
        operand,
        steps: made::steps(text),
    };
    let mut all = Vec::from_iter(USES.map(|(name, operand, text)| new(name, operand, text)));
    all.push(new("rdivmod", Operand::Plain, "divmod(y, x)"));
    for (name, symbol) in BINARY {
        all.push(new(&format!("r{name}"), Operand::Plain, &format!("y {symbol} x")));
        all.push(new(&format!("i{name}"), Operand::Either, &format!("operator.i{name}(x, y)")));
    }
    all
});

impl Use {
    /// The object, if the value is this use of one.
    fn object_in<'v>(&self, value: &'v Value) -> Option<&'v Value> {
        // Of several steps, the first only makes what enters the object.
        let pattern = &self.steps.0[usize::from(self.steps.0.len() > 1)].value;
        let mut object = None;
        self.matches(pattern, value, &mut object).then_some(object)?
    }

    fn matches<'v>(&self, pattern: &Value, value: &'v Value, object: &mut Option<&'v Value>) -> bool {
        let is_alike = match (pattern, value) {
            (Value::Variable(name), _) if name == "x" => {
                *object = Some(value);
                return true;
            }
            (Value::Variable(name), _) => {
                return name != "y" || self.operand != Operand::Plain || !value.is_computed();
            }
            (Value::Recipe(ours), Value::Recipe(theirs)) => ours.name() == theirs.name(),
            (Value::Operation(ours), Value::Operation(theirs)) => match (&**ours, &**theirs) {
                (Operation::Apply(ours, _), Operation::Apply(theirs, _)) => ours == theirs,
                (Operation::Call { name: ours, .. }, Operation::Call { name: theirs, .. }) => ours == theirs,
                _ => false,
            },
            (Value::Set(_), Value::Set(_)) => true,
            _ => false,
        };
        is_alike && {
            let (ours, theirs) = (pattern.children(), value.children());
            ours.len() == theirs.len()
                && ours.into_iter().zip(theirs).all(|(ours, theirs)| self.matches(ours, theirs, object))
        }
    }
}

impl Api {
    /// The special methods of a class for which steps can be made, each with those steps.
    pub fn special_uses<'s>(&'s self, class: &str) -> impl Iterator<Item = &'static Use> + use<'s> {
        let written = self.special_methods.get(class).filter(|_| self.recipes.are_taken);
        ALL.iter().filter(move |usage| {
            written
                .is_some_and(|written| written.contains(&usage.method) || INHERITED.contains(&&*usage.method))
                && usage.steps.0.iter().all(|step| self.recipes.has_all_in(&step.value))
        })
    }

    /// The name, such as `Stack.__copy__`, of the special method that working this value out runs.
    pub fn special_key(&self, value: &Value, classes: &Classes) -> Option<String> {
        if self.special_methods.is_empty() || !matches!(value, Value::Operation(_) | Value::Recipe(_)) {
            return None;
        }
        ALL.iter().find_map(|usage| {
            let class = self.class_of(usage.object_in(value)?, classes)?;
            let written = self.special_methods.get(&class)?;
            (written.contains(&usage.method) || INHERITED.contains(&&*usage.method))
                .then(|| format!("{class}.{}", usage.method))
        })
    }
}

/// The object that a value is a copy of.
pub fn original(value: &Value) -> Option<&Value> {
    match value.as_recipe()? {
        Recipe::Call("copy.copy" | "copy.deepcopy", arguments) => arguments.positional.first(),
        Recipe::Call("pickle.loads", _) => value.children().first()?.children().first().copied(),
        _ => None,
    }
}

/// Whether the name is that of one of these methods, with its class.
pub fn is_special(key: &str) -> bool {
    key.split_once('.').is_some_and(|(_, method)| ALL.iter().any(|usage| usage.method == method))
}

pub fn is_inherited(key: &str) -> bool {
    key.split_once('.').is_some_and(|(_, method)| INHERITED.contains(&method))
}
