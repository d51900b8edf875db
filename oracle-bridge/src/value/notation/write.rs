//! Writes values and replies in their canonical notation.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write as _};

use super::{names, quote};
use crate::value::standard::{decimal_digits, float_repr};
use crate::value::{
    BigInt, Date, Ending, ExceptionClass, Object, Reply, State, StepResult, Time, TimeDelta, Value, Zone,
    keys,
};

/// A longer integer is written in hex, because Python refuses to read it in decimal.
const MAX_DECIMAL_DIGITS: usize = 4300;

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Writer::default().value(self).out)
    }
}

impl Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Writer::default().separated(&self.0, "; ", Writer::step_result).out)
    }
}

impl Display for StepResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Writer::default().step_result(self).out)
    }
}

impl Display for ExceptionClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Writer::default().exception(self).out)
    }
}

#[derive(Default)]
pub(super) struct Writer {
    pub out: String,
    /// The standard names that the case also uses for something of its own. They are written with their modules.
    pub shadowed: Vec<String>,
    /// Whether it writes a call, in which a NaN has a sign.
    pub is_call: bool,
    /// The imports that its text needs so far, if they are wanted.
    pub imports: Option<BTreeSet<String>>,
}

impl Writer {
    pub fn raw(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    fn display(&mut self, value: impl Display) -> &mut Self {
        write!(self.out, "{value}").expect("a string takes any text");
        self
    }

    pub fn separated<T>(
        &mut self,
        items: &[T],
        separator: &str,
        write: impl for<'w> Fn(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        for (index, item) in items.iter().enumerate() {
            write(self.raw(if index == 0 { "" } else { separator }), item);
        }
        self
    }

    pub fn standard(&mut self, name: &str) -> &mut Self {
        let Some(module) = names::module_of(name) else { return self.raw(name) };
        if self.shadowed.iter().any(|shadowed| shadowed == name) {
            return self.module(module).raw(name);
        }
        if let Some(imports) = self.imports.as_mut().filter(|_| module != "builtins") {
            imports.insert(format!("from {module} import {name}"));
        }
        self.raw(name)
    }

    /// A module's name and a dot.
    pub fn module(&mut self, module: &str) -> &mut Self {
        if let Some(imports) = &mut self.imports {
            imports.insert(format!("import {module}"));
        }
        self.raw(module).raw(".")
    }

    pub fn values(&mut self, items: &[Value]) -> &mut Self {
        self.separated(items, ", ", Self::value)
    }

    pub fn value(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::None => self.raw("None"),
            Value::Bool(flag) => self.raw(if *flag { "True" } else { "False" }),
            Value::Int(integer) => self.integer(integer),
            Value::Float(float) => self.float(float.0),
            Value::Complex(real, imaginary) => {
                self.standard("complex").raw("(").float(real.0).raw(", ").float(imaginary.0).raw(")")
            }
            Value::Str(text) => self.code_points(text.code_points()),
            Value::Bytes(bytes) => self.bytes(bytes),
            Value::ByteArray(bytes) => self.standard("bytearray").raw("(").bytes(bytes).raw(")"),
            Value::List(items) => self.raw("[").values(items).raw("]"),
            Value::Tuple(items) => self.raw("(").values(items).raw(if items.len() == 1 { ",)" } else { ")" }),
            Value::Set(items) if items.is_empty() => self.standard("set").raw("()"),
            Value::Set(items) => self.set(items),
            Value::FrozenSet(items) if items.is_empty() => self.standard("frozenset").raw("()"),
            Value::FrozenSet(items) => self.standard("frozenset").raw("(").set(items).raw(")"),
            Value::Dict(entries) => self
                .raw("{")
                .separated(entries, ", ", |writer, (key, value)| writer.value(key).raw(": ").value(value))
                .raw("}"),
            Value::Decimal(text) => self.standard("Decimal").raw("(").string(text).raw(")"),
            Value::Fraction(numerator, denominator) => {
                self.standard("Fraction").raw("(").integer(numerator).raw(", ").integer(denominator).raw(")")
            }
            Value::Date(date) => self.standard("date").raw("(").date(*date).raw(")"),
            Value::Time(time) => self.standard("time").raw("(").clock(time).zone(time).fold(time).raw(")"),
            Value::DateTime(date, time) => self
                .standard("datetime")
                .raw("(")
                .date(*date)
                .raw(", ")
                .clock(time)
                .fold(time)
                .zone(time)
                .raw(")"),
            Value::TimeDelta(delta) => self.delta(*delta),
            Value::Object(object) => self.object(object),
            Value::Iterator(items, None) => self.raw("iter([").values(items).raw("])"),
            Value::Iterator(items, Some(class)) => {
                self.raw("iter([").values(items).raw("], raises=").exception(class).raw(")")
            }
            Value::Variable(name) => self.raw(name),
            Value::Operation(operation) => self.operation(operation),
            Value::Recipe(recipe) => self.recipe(recipe),
        }
    }

    fn integer(&mut self, integer: &BigInt) -> &mut Self {
        match decimal_digits(integer, MAX_DECIMAL_DIGITS) {
            Some(digits) => self.raw(&digits),
            None => self.display(format_args!("{integer:#x}")),
        }
    }

    fn float(&mut self, float: f64) -> &mut Self {
        match float {
            _ if float.is_nan() => {
                let sign = if self.is_call && float.is_sign_negative() { "('-nan')" } else { "('nan')" };
                self.standard("float").raw(sign)
            }
            f64::INFINITY => self.standard("float").raw("('inf')"),
            f64::NEG_INFINITY => self.raw("-").float(f64::INFINITY),
            _ => self.raw(&float_repr(float)),
        }
    }

    fn code_points(&mut self, points: impl Iterator<Item = u32> + Clone) -> &mut Self {
        quote::string(&mut self.out, points);
        self
    }

    fn string(&mut self, text: &str) -> &mut Self {
        self.code_points(text.chars().map(u32::from))
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        quote::bytes(&mut self.out, bytes);
        self
    }

    /// The items are written in place, and moved only if they turn out not to be in order.
    fn set(&mut self, items: &[Value]) -> &mut Self {
        let start = self.raw("{").out.len();
        let mut spans = Vec::with_capacity(items.len());
        for item in items {
            let item_start = self.raw(if spans.is_empty() { "" } else { ", " }).out.len();
            spans.push(item_start..self.value(item).out.len());
        }
        let mut texts: Vec<&str> = spans.into_iter().map(|span| &self.out[span]).collect();
        if !texts.is_sorted() && !keys::has_order_that_matters(items) {
            texts.sort_unstable();
            let sorted = texts.join(", ");
            self.out.replace_range(start.., &sorted);
        }
        self.raw("}")
    }

    fn date(&mut self, Date { year, month, day }: Date) -> &mut Self {
        self.display(format_args!("{year}, {month}, {day}"))
    }

    fn clock(&mut self, time: &Time) -> &mut Self {
        self.display(time.hour).raw(", ").display(time.minute);
        match (time.second, time.microsecond) {
            (0, 0) => self,
            (second, 0) => self.raw(", ").display(second),
            (second, microsecond) => self.raw(", ").display(second).raw(", ").display(microsecond),
        }
    }

    fn fold(&mut self, time: &Time) -> &mut Self {
        self.raw(if time.fold { ", fold=1" } else { "" })
    }

    fn zone(&mut self, time: &Time) -> &mut Self {
        let Some(zone) = &time.zone else { return self };
        self.raw(", tzinfo=");
        match zone {
            Zone::Fixed(offset, None) if offset.total_microseconds() == 0 => {
                self.standard("timezone").raw(".utc")
            }
            Zone::Fixed(offset, None) => self.standard("timezone").raw("(").delta(*offset).raw(")"),
            Zone::Fixed(offset, Some(name)) => {
                self.standard("timezone").raw("(").delta(*offset).raw(", ").string(name).raw(")")
            }
            Zone::Named(key) => self.standard("ZoneInfo").raw("(").string(key).raw(")"),
            Zone::Other(zone) => self.value(&zone.to_object()),
        }
    }

    fn delta(&mut self, delta: TimeDelta) -> &mut Self {
        let mut parts = vec![
            ("days=", i64::from(delta.days)),
            ("seconds=", delta.seconds.into()),
            ("microseconds=", delta.microseconds.into()),
        ];
        parts.retain(|(_, amount)| *amount != 0);
        self.standard("timedelta").raw(if parts.is_empty() { "(0" } else { "(" });
        self.separated(&parts, ", ", |writer, (unit, amount)| writer.raw(unit).display(amount)).raw(")")
    }

    fn bare_if(&mut self, is_bare: bool, name: &str) -> &mut Self {
        if is_bare {
            return self.raw(name);
        }
        quote::name(&mut self.out, name);
        self
    }

    fn name(&mut self, name: &str) -> &mut Self {
        self.bare_if(names::is_bare(name), name)
    }

    /// A class's name, in a place where a standard name or a keyword could also stand.
    fn class(&mut self, name: &str) -> &mut Self {
        self.bare_if(names::is_bare(name) && !names::is_reserved(name), name)
    }

    fn field(&mut self, (name, value): &(String, Value)) -> &mut Self {
        self.name(name).raw("=").value(value)
    }

    fn object(&mut self, Object { class, state }: &Object) -> &mut Self {
        match state {
            State::Fields(fields) => self.class(class).raw("(").separated(fields, ", ", Self::field).raw(")"),
            State::Base(value) => self.class(class).raw("(").value(value).raw(")"),
            State::Member(name, value) => {
                self.raw("<").name(class).raw(".").name(name).raw(": ").value(value).raw(">")
            }
            State::Repr(text) => self.raw("<").name(class).raw(" ").code_points(text.code_points()).raw(">"),
            State::Attributes(attributes) => self
                .raw("<")
                .name(class)
                .separated(attributes, "", |writer, field| writer.raw(" ").field(field))
                .raw(">"),
        }
    }

    fn exception(&mut self, class: &ExceptionClass) -> &mut Self {
        self.class(&class.name);
        if class.bases.is_empty() {
            return self;
        }
        self.raw("(").separated(&class.bases, ", ", |writer, base| writer.name(base)).raw(")")
    }

    fn step_result(&mut self, result: &StepResult) -> &mut Self {
        match &result.ending {
            Ending::Returned(value) => self.value(value),
            Ending::Bound => self.raw("bound"),
            Ending::Raised(None) => self.raw("raises"),
            Ending::Raised(Some(class)) => self.raw("raises ").exception(class),
        };
        for (label, value) in &result.changed {
            self.raw(" with ").bare_if(label.split('.').all(names::is_bare), label).raw("=").value(value);
        }
        self
    }
}
