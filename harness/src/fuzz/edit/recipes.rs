//! Makes and edits the values that recipes build: files, paths, iterators, arrays and functions.

use tribunal_bridge::probe::Hint;
use tribunal_bridge::value::{Float, MAX_PARAMETERS, Operation, Operator, Recipe, Value};

use super::Editor;
use crate::fuzz::hints::{hint_of, members};
use crate::fuzz::input::{integer_of, string};
use crate::fuzz::made::{self, ARRAY};
use crate::fuzz::random::pick;

/// The numbers of a range are kept below this, since its length costs the oracle and not the input.
const RANGE_LIMIT: i128 = 50;
/// The commoner ones are there twice.
const DTYPES: [&str; 12] = [
    "float64",
    "float64",
    "float64",
    "int64",
    "int64",
    "float32",
    "int32",
    "int8",
    "uint8",
    "uint64",
    "bool",
    "complex128",
];
const SHAPES: [&[usize]; 12] =
    [&[3], &[4], &[6], &[1], &[0], &[2, 2], &[2, 3], &[3, 2], &[3, 3], &[1, 4], &[2, 2, 2], &[]];
/// Ways to look at an array's memory with other strides.
const VIEWS: [&str; 3] = ["x[::2]", "x[::-1]", "x.T"];

/// What a made-up function comes to, for a result of some type. `x` and `y` are two of its parameters.
const NUMBERS: &[&str] =
    &["x", "-x", "x % 2", "x % 3", "x * 2", "x + 1", "x + y", "x - y", "y - x", "abs(x)", "len(x)"];
const TRUTHS: &[&str] =
    &["x == y", "x != y", "x < y", "x > y", "x > 1", "x % 2 == 0", "not x", "bool(x)", "len(x) > 1"];
const TEXTS: &[&str] = &["x", "str(x)", "repr(x)", "x[::-1]", "x[:1]", "x + y", "x.upper()", "x.lower()"];
const OTHERS: &[&str] = &["x", "y", "[x]", "[x, y]", "(y, x)", "x[0]", "x[-1]", "None"];
const NAMED: &[&str] = &["abs", "len", "str", "bool", "int", "str.lower"];

impl Editor<'_> {
    /// A value that the standard name makes. `contents` is the type of what it is made from.
    pub(super) fn fresh_made(&mut self, name: &str, contents: Option<&Hint>, depth: usize) -> Option<Value> {
        if name == ARRAY {
            return self.fresh_array(contents);
        }
        let mut value = self.rng.choice(made::templates(name))?.clone();
        let mut is_whole = true;
        let arguments = made::maker_mut(&mut value).children_mut();
        let count = arguments.len();
        // A type before other arguments stands for itself, as the `list` of a defaultdict does.
        let is_hole =
            |index, argument: &Value| index + 1 == count || *argument != Recipe::Name("list").into();
        for (_, argument) in
            arguments.into_iter().enumerate().filter(|(index, argument)| is_hole(*index, argument))
        {
            made::fill(argument, &mut |part| {
                let Recipe::Name(kind) = part.as_recipe()? else { return None };
                let filling = self.fresh(&contents.cloned().unwrap_or_else(|| hint_named(kind)), depth);
                is_whole &= filling.is_some();
                filling
            });
        }
        keep_short(&mut value);
        is_whole.then_some(value)
    }

    /// Edits what a value is made from, or now and then makes another.
    pub(super) fn edit_made(&mut self, value: &mut Value, contents: Option<&Hint>) -> Option<()> {
        let (name, _) = made::maker(value).filter(|(name, _)| made::can_make(name))?;
        if self.chance(if name == ARRAY { 30 } else { 10 }) {
            return self.fresh_made(name, contents, 1).map(|new| *value = new);
        }
        let mut arguments = made::maker_mut(value).children_mut();
        let mut argument = match name {
            ARRAY => arguments.into_iter().next()?,
            "range" => self.rng.choice(arguments)?,
            _ => arguments.pop()?,
        };
        // An array must keep its shape.
        while name == ARRAY && matches!(argument, Value::List(_)) {
            argument = self.rng.choice(argument.children_mut())?;
        }
        let own = hint_of(argument);
        self.edit_value(argument, contents.filter(|_| name != ARRAY).unwrap_or(&own))?;
        keep_short(value);
        Some(())
    }

    fn fresh_array(&mut self, dtypes: Option<&Hint>) -> Option<Value> {
        let dtype = match dtypes {
            Some(Hint::Literal(dtypes)) => self.rng.choice(dtypes)?.as_str()?,
            _ => *pick(self.rng, &DTYPES),
        };
        let shape = *pick(self.rng, &SHAPES);
        let mut array = made::expression("numpy.array(0, dtype=0)");
        *array.children_mut()[0] = self.array_items(dtype, shape)?;
        *array.children_mut()[1] = string(dtype);
        if !shape.is_empty() && self.chance(30) {
            let mut view = made::expression(self.rng.choice(VIEWS)?);
            *view.children_mut()[0] = array;
            return Some(view);
        }
        Some(array)
    }

    fn array_items(&mut self, dtype: &str, shape: &[usize]) -> Option<Value> {
        if let Some((length, inner)) = shape.split_first() {
            return (0..*length)
                .map(|_| self.array_items(dtype, inner))
                .collect::<Option<_>>()
                .map(Value::List);
        }
        Some(match dtype.as_bytes()[0] {
            b'b' => Value::Bool(self.rng.bool()),
            b'c' => self.fresh(&Hint::Complex, 1)?,
            b'f' if self.chance(25) => self.fresh(&Hint::Float, 1)?,
            b'f' => Value::Float(Float(f64::from(self.rng.i8(-20..20)) / 2.0)),
            kind => {
                let most = *pick(self.rng, &[9, 9, i8::MAX]);
                Value::Int(self.rng.i8(if kind == b'u' { 0 } else { -most }..=most).into())
            }
        })
    }

    /// A short function with no side effect. With no `parameters` it takes any number of arguments.
    pub(super) fn fresh_function(
        &mut self,
        parameters: Option<&[Hint]>,
        result: &Hint,
        depth: usize,
    ) -> Option<Value> {
        let count = parameters.map(<[_]>::len).filter(|count| *count <= MAX_PARAMETERS);
        if count == Some(1) && *result == Hint::Any && self.chance(15) {
            return Some(made::expression(self.rng.choice(NAMED)?))
                .filter(|named| self.sources.api.recipes.has_all_in(named));
        }
        let names = count.map_or(&["*args"][..], |count| &["a", "b", "c", "d"][..count]);
        let bodies = match pick(self.rng, members(result)) {
            _ if count == Some(0) || self.chance(20) => &[][..],
            Hint::Any => *pick(self.rng, &[NUMBERS, TRUTHS, TEXTS, OTHERS]),
            Hint::Int | Hint::Float => NUMBERS,
            Hint::Bool => TRUTHS,
            Hint::Str => TEXTS,
            // Only what it is given may be of any other type.
            wanted if parameters.is_some_and(|given| given.iter().all(|hint| hint == wanted)) => &OTHERS[..2],
            _ => &[],
        };
        let body = match self.rng.choice(bodies) {
            None => self
                .fresh(result, depth + 1)
                .filter(|value| !value.walk().any(Value::is_computed) || *result != Hint::Any)?,
            Some(text) => {
                let (mut body, swap) = (made::expression(text), usize::from(self.chance(20)));
                made::fill(&mut body, &mut |part| {
                    let Value::Variable(name) = part else { return None };
                    Some(parameter(names, usize::from(name == "y") != swap))
                });
                body
            }
        };
        let function =
            Recipe::Lambda { parameters: names.iter().map(|name| (*name).to_owned()).collect(), body }.into();
        self.sources.api.recipes.has_all_in(&function).then_some(function)
    }
}

/// The first of a function's arguments, or the last.
fn parameter(names: &[&str], is_last: bool) -> Value {
    let name = names[if is_last { names.len() - 1 } else { 0 }];
    match name.strip_prefix('*') {
        Some(all) => {
            let operands = vec![Value::Variable(all.to_owned()), Value::Int((-i8::from(is_last)).into())];
            Operation::Apply(Operator::GetItem, operands.into()).into()
        }
        None => Value::Variable(name.to_owned()),
    }
}

/// The type that a built-in name stands for in a template.
fn hint_named(name: &str) -> Hint {
    let any = || Box::new(Hint::Any);
    match name {
        "bytes" => Hint::Bytes,
        "bytearray" => Hint::ByteArray,
        "int" => Hint::Int,
        "float" => Hint::Float,
        "str" => Hint::Str,
        "list" => Hint::List(any()),
        "dict" => Hint::Dict(Box::new(Hint::Str), any()),
        _ => Hint::Opaque,
    }
}

fn keep_short(value: &mut Value) {
    if matches!(made::maker(value), Some(("range", _))) {
        for number in made::maker_mut(value).children_mut() {
            *number = Value::Int((integer_of(number).unwrap_or_default() % RANGE_LIMIT).into());
        }
    }
}
