//! Writes the wire's JSON, with no spaces.

use super::{MAX_DECIMAL_DIGITS, RECIPE, TAGS};
use crate::value::standard::decimal_digits;
use crate::value::{
    Arguments, BigInt, Calls, Date, Ending, ExceptionClass, Object, Operation, Recipe, Reply, State, Step,
    StepResult, Text, Time, TimeDelta, Value, Zone,
};

impl Value {
    /// The value on the wire.
    pub fn to_json(&self) -> Vec<u8> {
        written(false, |writer| writer.value(self))
    }
}

impl Calls {
    /// The request on the wire.
    pub fn to_json(&self) -> Vec<u8> {
        written(true, |writer| match self.0.as_slice() {
            [step] => writer.step(step),
            steps => writer.tagged("steps", |writer| writer.array(steps, Writer::step)),
        })
    }
}

impl Reply {
    /// The reply on the wire. A step that raised is written under `$steps`, even if it is the only one.
    pub fn to_json(&self) -> Vec<u8> {
        written(false, |writer| match self.0.as_slice() {
            [StepResult { ending: Ending::Returned(value), changed }] if changed.is_empty() => {
                writer.value(value)
            }
            results => writer.tagged("$steps", |writer| writer.array(results, Writer::step_result)),
        })
    }
}

fn written(is_call: bool, write: impl FnOnce(&mut Writer) -> &mut Writer) -> Vec<u8> {
    let mut writer = Writer { out: Vec::with_capacity(128), is_call };
    write(&mut writer);
    writer.out
}

/// Whether a JSON object can stand for this dict.
fn is_plain(entries: &[(Value, Value)]) -> bool {
    let is_tag = |key: &str| key == RECIPE || TAGS.contains(&key);
    let looks_tagged = matches!(entries, [(key, _)] if key.as_str().is_some_and(is_tag));
    !looks_tagged && entries.iter().all(|(key, _)| key.as_str().is_some())
}

struct Writer {
    out: Vec<u8>,
    /// Whether it writes a call, in which a NaN has a sign.
    is_call: bool,
}

impl Writer {
    fn raw(&mut self, text: &str) -> &mut Self {
        self.out.extend_from_slice(text.as_bytes());
        self
    }

    fn json(&mut self, value: &(impl serde::Serialize + ?Sized)) -> &mut Self {
        serde_json::to_writer(&mut self.out, value).expect("strings and numbers can be written to memory");
        self
    }

    fn separated<T>(
        &mut self,
        items: &[T],
        write: impl for<'w> Fn(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        for (index, item) in items.iter().enumerate() {
            write(self.raw(if index == 0 { "" } else { "," }), item);
        }
        self
    }

    fn array<T>(
        &mut self,
        items: &[T],
        write: impl for<'w> Fn(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        self.raw("[").separated(items, write).raw("]")
    }

    fn tagged(&mut self, tag: &str, write: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        write(self.raw("{\"").raw(tag).raw("\":")).raw("}")
    }

    /// Writes `key` and then the item, if there is one.
    fn optional<T>(&mut self, key: &str, item: Option<T>, write: fn(&mut Self, T) -> &mut Self) -> &mut Self {
        match item {
            Some(item) => write(self.raw(key), item),
            None => self,
        }
    }

    fn values(&mut self, items: &[Value]) -> &mut Self {
        self.array(items, Self::value)
    }

    fn pair(&mut self, name: &str, value: &Value) -> &mut Self {
        self.raw("[").json(name).raw(",").value(value).raw("]")
    }

    fn pairs(&mut self, named: &[(String, Value)]) -> &mut Self {
        self.array(named, |writer, (name, value)| writer.pair(name, value))
    }

    fn value(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::None => self.raw("null"),
            Value::Bool(flag) => self.json(flag),
            Value::Int(integer) => self.integer(integer),
            Value::Float(float) => self.float(float.0),
            Value::Complex(real, imaginary) => {
                self.raw(r#"{"$complex":["#).float(real.0).raw(",").float(imaginary.0).raw("]}")
            }
            Value::Str(text) => self.text(text),
            Value::Bytes(bytes) => self.tagged("$bytes", |writer| writer.hex(bytes)),
            Value::ByteArray(bytes) => self.tagged("$bytearray", |writer| writer.hex(bytes)),
            Value::List(items) => self.values(items),
            Value::Tuple(items) => self.tagged("$tuple", |writer| writer.values(items)),
            Value::Set(items) => self.tagged("$set", |writer| writer.values(items)),
            Value::FrozenSet(items) => self.tagged("$frozenset", |writer| writer.values(items)),
            Value::Dict(entries) => self.dict(entries),
            Value::Decimal(text) => self.tagged("$decimal", |writer| writer.json(text)),
            Value::Fraction(numerator, denominator) => {
                self.raw(r#"{"$fraction":["#).integer(numerator).raw(",").integer(denominator).raw("]}")
            }
            Value::Date(date) => self.raw(r#"{"$date":["#).date(*date).raw("]}"),
            Value::Time(time) => self.raw(r#"{"$time":["#).time(time).raw("]}"),
            Value::DateTime(date, time) => {
                self.raw(r#"{"$datetime":["#).date(*date).raw(",").time(time).raw("]}")
            }
            Value::TimeDelta(delta) => self.tagged("$timedelta", |writer| writer.delta(*delta)),
            Value::Object(object) => self.tagged("$object", |writer| writer.object(object)),
            Value::Iterator(items, raised) => {
                self.raw(r#"{"$iterator":{"items":"#).values(items);
                self.optional(r#","raised":"#, raised.as_ref(), Self::exception).raw("}}")
            }
            Value::Variable(name) => self.tagged("$variable", |writer| writer.json(name)),
            Value::Operation(operation) => self.raw(r#"{"$operation":{"#).operation(operation).raw("}}"),
            Value::Recipe(recipe) => self.tagged(RECIPE, |writer| writer.recipe(recipe)),
        }
    }

    fn recipe(&mut self, recipe: &Recipe) -> &mut Self {
        self.raw(r#"{"name":"#).json(recipe.name().unwrap_or("lambda"));
        match recipe {
            Recipe::Name(_) => self,
            Recipe::Call(_, arguments) => self.arguments(arguments),
            Recipe::Lambda { parameters, body } => {
                self.raw(r#","parameters":"#).json(parameters).raw(r#","args":["#).value(body).raw("]")
            }
        }
        .raw("}")
    }

    fn integer(&mut self, integer: &BigInt) -> &mut Self {
        match decimal_digits(integer, MAX_DECIMAL_DIGITS) {
            Some(digits) => self.raw(&digits),
            None => self.tagged("$int", |writer| writer.json(&integer.to_str_radix(16))),
        }
    }

    fn float(&mut self, float: f64) -> &mut Self {
        if float.is_finite() {
            return self.json(&float);
        }
        let sign = if self.is_call && float.is_nan() && float.is_sign_negative() { "-" } else { "" };
        self.tagged("$float", |writer| writer.json(&format!("{sign}{float}").to_lowercase()))
    }

    fn text(&mut self, text: &Text) -> &mut Self {
        match text {
            Text::Unicode(text) => self.json(text),
            Text::CodePoints(points) => self.tagged("$str", |writer| writer.json(points)),
        }
    }

    fn hex(&mut self, bytes: &[u8]) -> &mut Self {
        let halves = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        self.raw("\"").out.extend(halves.map(|half| b"0123456789abcdef"[usize::from(half)]));
        self.raw("\"")
    }

    fn dict(&mut self, entries: &[(Value, Value)]) -> &mut Self {
        if is_plain(entries) {
            return self
                .raw("{")
                .separated(entries, |writer, (key, value)| writer.value(key).raw(":").value(value))
                .raw("}");
        }
        self.raw(r#"{"$dict":"#)
            .array(entries, |writer, (key, value)| writer.raw("[").value(key).raw(",").value(value).raw("]"))
            .raw("}")
    }

    fn date(&mut self, date: Date) -> &mut Self {
        self.separated(&[date.year, date.month.into(), date.day.into()], Self::json)
    }

    fn time(&mut self, time: &Time) -> &mut Self {
        let parts =
            [time.hour.into(), time.minute.into(), time.second.into(), time.microsecond, time.fold.into()];
        self.separated(&parts, Self::json).raw(",");
        match &time.zone {
            None => return self.raw("null"),
            Some(Zone::Fixed(offset, name)) => {
                self.raw(r#"{"offset":"#).delta(*offset).optional(r#","name":"#, name.as_ref(), Self::json)
            }
            Some(Zone::Named(key)) => self.raw(r#"{"key":"#).json(key),
            Some(Zone::Other(zone)) => {
                self.raw(r#"{"class":"#).json(&zone.class).raw(r#","offset":"#);
                match zone.offset {
                    Some(offset) => self.delta(offset),
                    None => self.raw("null"),
                };
                self.optional(r#","dst":"#, zone.dst, Self::delta);
                self.optional(r#","name":"#, zone.name.as_ref(), Self::json)
            }
        }
        .raw("}")
    }

    fn delta(&mut self, delta: TimeDelta) -> &mut Self {
        self.json(&(delta.days, delta.seconds, delta.microseconds))
    }

    fn object(&mut self, object: &Object) -> &mut Self {
        self.raw(r#"{"class":"#).json(&object.class);
        match &object.state {
            State::Fields(fields) => self.raw(r#","fields":"#).pairs(fields),
            State::Member(name, value) => self.raw(r#","member":"#).pair(name, value),
            State::Base(value) => self.raw(r#","base":"#).value(value),
            State::Repr(text) => self.raw(r#","repr":"#).text(text),
            State::Attributes(attributes) => self.raw(r#","attributes":"#).pairs(attributes),
        }
        .raw("}")
    }

    fn exception(&mut self, class: &ExceptionClass) -> &mut Self {
        self.json(&Vec::from_iter([&class.name].into_iter().chain(&class.bases)))
    }

    /// Writes an operation's keys and values without the braces, so that a step can add its own.
    fn operation(&mut self, operation: &Operation) -> &mut Self {
        match operation {
            Operation::Call { on, name, arguments } => {
                self.raw(r#""call":"#).json(name).on(on.as_ref()).arguments(arguments)
            }
            Operation::Get { on, name } => self.raw(r#""get":"#).json(name).on(on.as_ref()),
            Operation::Apply(operator, arguments) => {
                self.raw(r#""operator":"#).json(operator).arguments(arguments)
            }
        }
    }

    fn on(&mut self, object: Option<&Value>) -> &mut Self {
        self.optional(r#","on":"#, object, Self::value)
    }

    fn arguments(&mut self, arguments: &Arguments) -> &mut Self {
        self.raw(r#","args":"#).values(&arguments.positional);
        if arguments.defaults > 0 {
            self.raw(r#","defaults":"#).json(&arguments.defaults);
        }
        if arguments.keywords.is_empty() {
            self
        } else {
            self.raw(r#","kwargs":"#).pairs(&arguments.keywords)
        }
    }

    fn step(&mut self, step: &Step) -> &mut Self {
        match &step.value {
            Value::Operation(operation) => self.raw("{").operation(operation),
            value => self.raw(r#"{"value":"#).value(value),
        };
        self.optional(r#","bind":"#, step.binds.as_ref(), Self::json).raw("}")
    }

    fn step_result(&mut self, result: &StepResult) -> &mut Self {
        match &result.ending {
            Ending::Returned(value) => self.raw(r#"{"value":"#).value(value),
            Ending::Bound => self.raw(r#"{"bound":true"#),
            Ending::Raised(None) => self.raw(r#"{"raised":[]"#),
            Ending::Raised(Some(class)) => self.raw(r#"{"raised":"#).exception(class),
        };
        if !result.changed.is_empty() {
            self.raw(r#","changed":"#).pairs(&result.changed);
        }
        self.raw("}")
    }
}
