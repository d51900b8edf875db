//! Seeded random values, calls and replies, rich in the ones that could be mistaken for each other.

use fastrand::Rng;
use tribunal_bridge::value::{
    Arguments, BigInt, Calls, Date, Ending, ExceptionClass, Float, Object, Operation, Operator, OtherZone,
    Recipe, Reply, State, Step, StepResult, Text, Time, TimeDelta, Value, Zone,
};

/// Each kind includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Kinds {
    /// What `ast.literal_eval` reads.
    Literals,
    /// Every standard type.
    Standard,
    /// Objects and iterators too.
    Answers,
}

const ODD_NAMES: &[&str] = &[
    "Point", "x", "", "a b", "a.b", "1st", "_private", "Größe", "date", "datetime", "Decimal", "set", "iter",
    "raises", "bound", "with", "None", "nan", "in", "not", "is", "b", "f", "`", "A|B", "timezone", "offset",
    "\n", "\\",
];
const NAMES: &[&str] = &["f", "Stack", "größe", "b", "r", "e1", "j", "raises", "iter", "fractions"];
const VARIABLES: &[&str] =
    &["m", "x", "date", "len", "float", "set", "timedelta", "timezone", "nan", "infj", "decimal", "builtins"];
const TRICKY_CHARACTERS: &[u32] = &[
    0, 9, 10, 13, 0x22, 0x27, 0x5c, 0x60, 0x7f, 0x85, 0xa0, 0xad, 0xe9, 0x301, 0x200b, 0x2019, 0x2028,
    0x4e2d, 0xd83d, 0xde00, 0xe000, 0xfeff, 0xfffd, 0xffff, 0x1f600, 0xe0001, 0x10ffff,
];

pub struct Generator {
    pub rng: Rng,
    kinds: Kinds,
    bound: Vec<String>,
}

impl Generator {
    /// One result of `make` for each seed below `count`.
    pub fn samples<T>(count: u64, kinds: Kinds, make: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..count)
            .map(|seed| make(&mut Self { rng: Rng::with_seed(seed), kinds, bound: Vec::new() }))
            .collect()
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn several<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(..=most)).map(|_| make(self)).collect()
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.rng.bool().then(|| make(self))
    }

    pub fn integer(&mut self) -> BigInt {
        let magnitude = match self.rng.u8(..40) {
            0 => BigInt::from(10).pow(self.pick(&[4000, 4300])) - self.rng.u8(..2),
            1..10 => (BigInt::from(1) << self.pick(&[31, 53, 63, 64, 200])) - self.rng.u8(..2),
            10..20 => self.rng.u128(..).into(),
            _ => self.rng.u8(..4).into(),
        };
        if self.rng.bool() { -magnitude } else { magnitude }
    }

    pub fn float(&mut self) -> Float {
        let float = match self.rng.u8(..5) {
            0 => self.pick(&[0.0, 1.0, 0.1, 5e-324, f64::MAX, f64::MIN_POSITIVE, f64::INFINITY, f64::NAN]),
            1 => 10_f64.powi(self.rng.i32(-8..24)),
            // Some of these lie halfway between two shortest spellings.
            2 => self.rng.u64(..1 << 53) as f64 / f64::from(1 << self.rng.u8(..8)),
            3 => f64::from(self.rng.u16(..)) / 100.0,
            _ => f64::from_bits(self.rng.u64(..)),
        };
        if self.kinds == Kinds::Literals && !float.is_finite() {
            return self.float();
        }
        Float(if self.rng.bool() { -float } else { float })
    }

    fn text(&mut self) -> Text {
        if self.rng.u8(..6) == 0 {
            return Text::Unicode(
                self.pick(&["$tuple", "$int", "$steps", "$dict", "$recipe", "steps", "$other"]).to_owned(),
            );
        }
        let points = self.several(6, |this| {
            if this.rng.bool() { this.pick(TRICKY_CHARACTERS) } else { this.rng.u32(0x20..0x7f) }
        });
        Text::from_code_points(points).unwrap()
    }

    fn bytes(&mut self) -> Vec<u8> {
        self.several(6, |this| if this.rng.bool() { this.pick(b"'\"\\\n") } else { this.rng.u8(..) })
    }

    fn odd_name(&mut self) -> String {
        self.pick(ODD_NAMES).to_owned()
    }

    fn delta(&mut self, most_days: i32) -> TimeDelta {
        TimeDelta {
            days: self.pick(&[0, -1, most_days, -most_days]),
            seconds: self.pick(&[0, 1, 3600, 86_399]),
            microseconds: self.pick(&[0, 0, 1, 999_999]),
        }
    }

    fn offset(&mut self) -> TimeDelta {
        match self.delta(0) {
            TimeDelta { days: -1, seconds: 0, microseconds: 0 } => self.offset(),
            offset => offset,
        }
    }

    fn date(&mut self) -> Date {
        let (year, month, day) =
            self.pick(&[(1, 1, 1), (9999, 12, 31), (2024, 2, 29), (2000, 2, 29), (1970, 6, 30)]);
        Date { year, month, day }
    }

    fn time(&mut self) -> Time {
        let zone = self.maybe(|this| match this.rng.u8(..4) {
            0 => Zone::Named(this.pick(&["Europe/Oslo", "UTC"]).to_owned()),
            1 if this.kinds == Kinds::Answers => Zone::Other(Box::new(OtherZone {
                class: this.odd_name(),
                offset: this.maybe(Self::offset),
                dst: this.maybe(Self::offset),
                name: this.maybe(Self::odd_name),
            })),
            _ => Zone::Fixed(
                this.offset(),
                this.maybe(|this| this.pick(&["CET", "UTC", "", "it's"]).to_owned()),
            ),
        });
        let (hour, minute, second) = (self.rng.u8(..24), self.pick(&[0, 59]), self.pick(&[0, 59]));
        Time { hour, minute, second, microsecond: self.pick(&[0, 999_999]), fold: self.rng.bool(), zone }
    }

    fn hashable(&mut self, depth: usize) -> Value {
        match self.rng.u8(..if self.kinds == Kinds::Literals { 9 } else { 17 }) {
            0 => self.pick(&[None, Some(true), Some(false)]).map_or(Value::None, Value::Bool),
            1 | 2 => Value::Int(self.integer()),
            3 | 4 => Value::Float(self.float()),
            5 => Value::Bytes(self.bytes()),
            6 if depth > 0 => Value::Tuple(self.several(3, |this| this.hashable(depth - 1))),
            9 => Value::Complex(self.float(), self.float()),
            10 => Value::Decimal(
                self.pick(&["1.10", "-0", "0E-7", "1E+400", "NaN", "-NaN12", "-Infinity", "0.000001"])
                    .to_owned(),
            ),
            11 => {
                let denominator = self.integer().pow(2) + 1;
                Value::Fraction(&denominator * self.rng.i8(..) + 1, denominator)
            }
            12 => Value::Date(self.date()),
            13 => Value::Time(self.time()),
            14 => Value::DateTime(self.date(), self.time()),
            15 => Value::TimeDelta(self.delta(999_999_999)),
            16 if depth > 0 => Value::FrozenSet(self.set_items(depth - 1)),
            _ => Value::Str(self.text()),
        }
    }

    /// The first is any key. The others hold their position, so that no two are equal.
    fn keys(&mut self, depth: usize) -> Vec<Value> {
        let count = self.rng.usize(..4);
        let mut key = |position: usize| match (position, self.rng.u8(..4)) {
            (0, _) => self.hashable(depth),
            (_, 0) => Value::Tuple(vec![format!("key {position}").as_str().into(), self.hashable(0)]),
            (_, 1) => Value::Int((1_000_000 - position).into()),
            _ => format!("{}key {position}", self.rng.alphabetic()).as_str().into(),
        };
        (0..count).map(&mut key).collect()
    }

    fn set_items(&mut self, depth: usize) -> Vec<Value> {
        let mut items = self.keys(depth);
        items.sort_by_key(Value::to_string);
        items
    }

    fn named(&mut self, names: &[&str], mut make: impl FnMut(&mut Self) -> Value) -> Vec<(String, Value)> {
        let count = self.rng.usize(..3);
        self.rng
            .choose_multiple(names, count)
            .into_iter()
            .map(|name| ((*name).to_owned(), make(self)))
            .collect()
    }

    pub fn value(&mut self, depth: usize) -> Value {
        let inner = |this: &mut Self| this.value(depth - 1);
        match self.rng.u8(..if self.kinds == Kinds::Answers { 13 } else { 8 }) {
            _ if depth == 0 => self.hashable(0),
            0 => Value::List(self.several(3, inner)),
            1 => Value::Tuple(self.several(3, inner)),
            2 => Value::Set(self.set_items(depth - 1)),
            3 | 4 => Value::Dict(self.keys(depth - 1).into_iter().map(|key| (key, inner(self))).collect()),
            5 if self.kinds > Kinds::Literals => Value::ByteArray(self.bytes()),
            8 => Value::Iterator(self.several(3, inner), self.maybe(Self::exception)),
            9.. => {
                let state = match self.rng.u8(..5) {
                    0 => State::Fields(self.named(ODD_NAMES, inner)),
                    1 => State::Member(self.odd_name(), inner(self)),
                    2 => State::Base(inner(self)),
                    3 => State::Repr(self.text()),
                    _ => State::from_attributes(self.named(ODD_NAMES, inner)),
                };
                Value::Object(Box::new(Object { class: self.odd_name(), state }))
            }
            _ => self.hashable(depth),
        }
    }

    fn exception(&mut self) -> ExceptionClass {
        ExceptionClass { name: self.odd_name(), bases: self.several(2, Self::odd_name) }
    }

    pub fn reply(&mut self) -> Reply {
        let count = self.rng.usize(1..4);
        let mut result = |_| {
            let ending = match self.rng.u8(..5) {
                0 => Ending::Bound,
                1 => Ending::Raised(self.maybe(Self::exception)),
                _ => Ending::Returned(self.value(3)),
            };
            StepResult {
                ending,
                changed: self.maybe(|this| this.named(ODD_NAMES, |this| this.value(2))).unwrap_or_default(),
            }
        };
        Reply((0..count).map(&mut result).collect())
    }

    fn apply(&mut self, operator: Operator, count: usize, depth: usize) -> Value {
        Operation::Apply(operator, (0..count).map(|_| self.expression(depth)).collect::<Vec<_>>().into())
            .into()
    }

    fn arguments(&mut self, depth: usize) -> Arguments {
        Arguments {
            defaults: 0,
            positional: self.several(2, |this| this.expression(depth)),
            keywords: self.named(NAMES, |this| this.expression(depth)),
        }
    }

    fn expression(&mut self, depth: usize) -> Value {
        use Operator::*;
        let Some(depth) = depth.checked_sub(1) else {
            return match self.rng.choice(&self.bound) {
                Some(name) if self.rng.bool() => Value::Variable(name.clone()),
                _ => self.value(1),
            };
        };
        let on = |this: &mut Self| this.maybe(|this| this.expression(depth));
        let binary = [
            Lt, Le, Eq, Ne, Gt, Ge, Is, Contains, Add, Sub, Mul, MatMul, TrueDiv, FloorDiv, Mod, Pow, And,
            Or, Xor, LShift, RShift, GetItem,
        ];
        let (unary, binary) =
            (self.pick(&[Neg, Pos, Invert, Not, Not, Len, Str, Repr, Bool, List]), self.pick(&binary));
        match self.rng.u8(..14) {
            12.. => self.recipe(depth).into(),
            0 => Operation::Call {
                on: on(self),
                name: self.pick(NAMES).to_owned(),
                arguments: self.arguments(depth),
            }
            .into(),
            1 => Operation::Get { on: on(self), name: self.pick(NAMES).to_owned() }.into(),
            2 => Operation::Get {
                on: Some(self.expression(0)),
                name: self.pick(&["Decimal", "len"]).to_owned(),
            }
            .into(),
            3 => {
                let mut arguments = self.arguments(depth);
                arguments.positional.insert(0, self.expression(depth));
                Operation::Apply(Call, arguments).into()
            }
            4 => self.apply(GetSlice, 4, depth),
            5 => Value::List(self.several(2, |this| this.expression(depth))),
            6 | 7 => self.apply(unary, 1, depth),
            8..=10 => self.apply(binary, 2, depth),
            _ => self.expression(0),
        }
    }

    fn recipe(&mut self, depth: usize) -> Recipe {
        match self.rng.u8(..4) {
            0 => Recipe::Name(self.pick(&[
                "abs",
                "len",
                "float",
                "datetime.date",
                "datetime.datetime",
                "io.StringIO",
            ])),
            1 => Recipe::Call(self.pick(&["range", "io.BytesIO", "copy.copy"]), self.arguments(depth)),
            2 => {
                Recipe::Call(self.pick(&["set", "decimal.Decimal"]), vec![Recipe::Name("abs").into()].into())
            }
            _ => {
                let parameters = self.pick(&[&[][..], &["x"], &["_", "date"], &["*len"]]);
                let outer = self.bound.len();
                self.bound.extend(parameters.iter().map(|name| name.trim_start_matches('*').to_owned()));
                let body = self.expression(depth);
                self.bound.truncate(outer);
                Recipe::Lambda {
                    parameters: parameters.iter().map(|name| (*name).to_owned()).collect(),
                    body,
                }
            }
        }
    }

    fn step(&mut self) -> Step {
        let value = match self.rng.u8(..10) {
            0 => self.apply(Operator::SetItem, 3, 2),
            1 => self.apply(Operator::DelItem, 2, 2),
            2 => Operation::Apply(
                Operator::SetAttr,
                vec![self.expression(2), self.pick(NAMES).into(), self.expression(2)].into(),
            )
            .into(),
            _ => {
                let step = Step {
                    value: self.expression(3),
                    binds: self.maybe(|this| this.pick(VARIABLES).to_owned()),
                };
                self.bound.extend(step.binds.clone());
                return step;
            }
        };
        Step { binds: None, value }
    }

    pub fn calls(&mut self) -> Calls {
        Calls((0..self.rng.usize(1..5)).map(|_| self.step()).collect())
    }
}
