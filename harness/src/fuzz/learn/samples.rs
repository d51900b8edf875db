//! The values that are tried on a parameter of no known type, and the ways to combine them.

use tribunal_bridge::probe::Hint;
use tribunal_bridge::value::Value;

use crate::fuzz::api::Parameter;
use crate::fuzz::hints::{NOTHING, fits, hint_of, members};
use crate::fuzz::made::{self, Recipes};

/// How many samples there are of each type.
pub const VARIANTS: usize = 3;

/// Some values of each type that is tried. Where several types do equally well, the earlier is taken.
const PLAIN: [[&str; VARIANTS]; 11] = [
    ["'a'", "'12'", "'one Two'"],
    ["1", "2", "10"],
    ["0.5", "2.0", "10.25"],
    ["b'a'", "b'12'", "b'one Two'"],
    ["[1]", "[2, 1]", "[3, 1, 2]"],
    ["['a']", "['b', 'a']", "['one', 'Two']"],
    ["{'a': 1}", "{'a': 1, 'b': 2}", "{'one': 10}"],
    ["{'a': 'b'}", "{'a': 'b', 'c': 'd'}", "{'one': 'Two'}"],
    ["[b'a']", "[b'b', b'a']", "[b'one', b'Two']"],
    ["(1, 2)", "(3, 1, 2)", "(1, 2, 3, 4, 5, 6, 7, 8, 9)"],
    ["[(1, 2)]", "[(1, 2), (3, 4)]", "[(2, 1)]"],
];
/// The same for what is called, read, stepped through or otherwise used as no plain value can be.
const MADE: [[&str; VARIANTS]; 7] = [
    ["lambda *args: 'a'", "lambda *args: 1", "lambda *args: args[-1]"],
    ["io.BytesIO(b'a')", "io.BytesIO(b'12')", "io.BytesIO(b'one Two\\n')"],
    ["io.StringIO('a')", "io.StringIO('12')", "io.StringIO('one Two\\n')"],
    ["iter([1])", "iter([2, 1])", "iter([3, 1, 2])"],
    ["pathlib.Path('a')", "pathlib.Path('a/b.txt')", "pathlib.Path('one')"],
    ["list", "dict", "str"],
    ["numpy.array([1.5])", "numpy.array([2.0, 1.0, 4.0])", "numpy.array([[3.0, 1.0], [2.0, 5.0]])"],
];
/// The plain types that are tried beside those: text, an integer, two lists and a dict.
const COMPANIONS: [usize; 5] = [0, 1, 4, 8, 6];

/// How many combinations of plain types are tried for one function, and how many that have another type.
const MAX_COMBINATIONS: (usize, usize) = (120, 600);

#[derive(Clone)]
pub struct Samples {
    rows: Vec<[Value; VARIANTS]>,
    /// The class of the object in the last row, if that has one.
    class: Option<String>,
}

impl Samples {
    pub fn new(recipes: &Recipes) -> Self {
        let rows = PLAIN.iter().chain(&MADE).map(|row| row.map(made::expression));
        Self { rows: rows.filter(|row| recipes.has_all_in(&row[0])).collect(), class: None }
    }

    /// These, and what makes an object of one of the implementation's classes.
    pub fn with_object(&self, making: Value, class: &str) -> Self {
        let mut rows = self.rows.clone();
        rows.push([making.clone(), making.clone(), making]);
        Self { rows, class: Some(class.to_owned()) }
    }

    /// Adds the objects of one class that these calls make, and lists of them.
    pub fn add_objects(&mut self, made: &[&Value]) {
        if !made.is_empty() {
            let object = |number: usize| made[number % made.len()].clone();
            let list = |number: usize| Value::List((0..=number).map(object).collect());
            let end = self.rows.len() - usize::from(self.class.is_some());
            self.rows.splice(end..end, [std::array::from_fn(object), std::array::from_fn(list)]);
        }
    }

    /// Whether each of these rows holds objects of one of the implementation's classes.
    pub fn are_objects(&self, kinds: [usize; 2]) -> bool {
        let is_object = |value: &Value| matches!(hint_of(value), Hint::Object(_));
        kinds.iter().all(|kind| self.rows[*kind][0].walk().any(is_object))
    }

    /// Says that a parameter takes the type in one row.
    pub fn show(&self, kind: usize, parameter: &mut Parameter) {
        match self.class.as_ref().filter(|_| kind == self.rows.len() - 1) {
            Some(class) => parameter.allow(Hint::Object(class.clone())),
            None => self.rows[kind].iter().for_each(|sample| parameter.observe(sample)),
        }
    }

    pub fn all(&self) -> &[[Value; VARIANTS]] {
        &self.rows
    }

    pub fn plain(&self) -> &[[Value; VARIANTS]] {
        &self.rows[..PLAIN.len()]
    }

    pub fn of_type(&self, hint: &Hint, variant: usize) -> Option<Value> {
        let plain = [Value::Bool(true), Value::None, Value::List(Vec::new()), Value::Dict(Vec::new())];
        let literals = if let Hint::Literal(values) = hint { &values[..] } else { &[] };
        let mut values = self
            .rows
            .iter()
            .take(self.rows.len() - usize::from(self.class.is_some()))
            .map(|row| &row[variant])
            .chain(&plain)
            .chain(literals);
        // Any object fits any class, as far as `fits` can tell.
        let is_of_class = |value: &Value| match hint_of(value) {
            class @ Hint::Object(_) => members(hint).contains(&class),
            _ => true,
        };
        let is_known = *hint != NOTHING && *hint != Hint::Opaque;
        values.find(|value| is_known && fits(value, hint) && is_of_class(value)).cloned()
    }

    /// Ways to give each of `count` parameters a plain type: all the same, and then the earliest types first.
    pub fn plain_combinations(&self, count: usize) -> Vec<Vec<usize>> {
        let mut mixed = combinations(count, &Vec::from_iter(0..PLAIN.len()), MAX_COMBINATIONS.0);
        mixed.retain(|types| types.iter().any(|kind| *kind != types[0]));
        (0..if count == 0 { 1 } else { PLAIN.len() }).map(|kind| vec![kind; count]).chain(mixed).collect()
    }

    /// Ways in which at least one has another type.
    pub fn other_combinations(&self, count: usize) -> Vec<Vec<usize>> {
        let kinds = Vec::from_iter(COMPANIONS.into_iter().chain(PLAIN.len()..self.rows.len()));
        let mut all = combinations(count, &kinds, MAX_COMBINATIONS.1);
        all.retain(|types| types.iter().any(|kind| *kind >= PLAIN.len()));
        all
    }
}

/// The first `most` lists of `count` of the `kinds`, those with the earliest kinds first.
fn combinations(count: usize, kinds: &[usize], most: usize) -> Vec<Vec<usize>> {
    let mut places = vec![Vec::new()];
    for _ in 0..count {
        let longer = |start: Vec<usize>| (0..kinds.len()).map(move |place| [&start[..], &[place]].concat());
        places = places.into_iter().flat_map(longer).collect();
        places.sort_by_key(|places: &Vec<usize>| places.iter().sum::<usize>());
        places.truncate(most);
    }
    places.into_iter().map(|places| places.into_iter().map(|place| kinds[place]).collect()).collect()
}
