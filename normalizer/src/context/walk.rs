//! One walk over a document that checks it against the schema and writes its canonical form.
//!
//! The walk goes in the order of the output, which is not the order of the checks. So an object visits
//! all of its members even after a fault, and keeps the fault that the contract would have met first.

use std::borrow::Cow;

use super::field::{Field, MAX_FIELDS, Object, Presence, Text, Treatment};
use super::rejection::Fault;
use super::verdict::{Fact, Facts};
use super::{Cause, MAX_SAFE_INTEGER, schema, text};
use crate::json::{Member, Value, write};

/// Appends the normalized form of `root` to `out`, and returns what the verdict needs to know of it.
pub(super) fn normalize<'a>(root: Value<'_, 'a>, out: &mut Vec<u8>) -> Result<Facts<'a>, Fault> {
    let mut walk = Walk { out, facts: Facts::default(), set: Vec::new() };
    walk.object(root, &schema::ROOT)?;
    Ok(walk.facts)
}

struct Walk<'a, 'out> {
    out: &'out mut Vec<u8>,
    facts: Facts<'a>,
    /// The items of the set being written.
    set: Vec<Cow<'a, str>>,
}

/// CTX-023
fn typed<T>(found: Option<T>, value: Value, expected: &'static str) -> Result<T, Fault> {
    found.ok_or_else(|| Fault::new(Cause::WrongType(expected), value.offset()))
}

fn treated<'a>(value: Value<'_, 'a>, text: Text) -> Result<Cow<'a, str>, Fault> {
    text.apply(typed(value.as_str(), value, "a string")?).map_err(|cause| Fault::new(cause, value.offset()))
}

fn out_of_range(value: Value, range: &'static str) -> Fault {
    Fault::new(Cause::OutOfRange(range), value.offset())
}

/// Keeps the fault of the lowest rank.
fn keep_first(first: &mut Option<(usize, Fault)>, rank: usize, result: Result<(), Fault>) {
    if let Err(fault) = result
        && first.as_ref().is_none_or(|(held, _)| rank < *held)
    {
        *first = Some((rank, fault));
    }
}

impl<'a> Walk<'a, '_> {
    /// CTX-050
    fn object(&mut self, object: Value<'_, 'a>, schema: &'static Object) -> Result<(), Fault> {
        let mut values = [None; MAX_FIELDS];
        for member in typed(object.members(), object, "an object")? {
            // CTX-051
            let index = schema.fields.iter().position(|field| field.name == member.key);
            values[index.ok_or_else(|| Fault::new(Cause::UnknownField, member.offset()))?] =
                Some(member.value);
        }
        let mut first = None;
        self.out.push(b'{');
        for &index in schema.sorted() {
            keep_first(&mut first, index, self.member(object, &schema.fields[index], values[index]));
        }
        write::close(self.out, b'}');
        first.map_or(Ok(()), |(_, fault)| Err(fault))
    }

    #[inline(always)]
    fn member(&mut self, parent: Value, field: &Field, given: Option<Value<'_, 'a>>) -> Result<(), Fault> {
        let start = self.out.len();
        // CTX-053
        match (given.filter(|value| !value.is_null()), field.presence) {
            (Some(value), _) => {
                self.key(field);
                self.value(value, field)?;
            }
            // CTX-054
            (None, Presence::Default(json)) => {
                self.key(field);
                self.out.extend_from_slice(json.as_bytes());
            }
            // CTX-031, CTX-052
            (None, Presence::Required) => {
                let unversioned =
                    given.is_none() && matches!(field.treatment, Treatment::String(Text::Version(_)));
                let cause = if unversioned { Cause::UnsupportedVersion } else { Cause::Missing };
                return Err(Fault::missing(cause, parent.offset(), field.name));
            }
            (None, Presence::Optional | Presence::Discarded) => return Ok(()),
        }
        match field.presence {
            // CTX-041
            Presence::Discarded => self.out.truncate(start),
            _ => self.out.push(b','),
        }
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self, field: &Field) {
        self.out.push(b'"');
        self.out.extend_from_slice(field.name.as_bytes());
        self.out.extend_from_slice(b"\":");
    }

    fn value(&mut self, value: Value<'_, 'a>, field: &Field) -> Result<(), Fault> {
        match field.treatment {
            Treatment::String(text) => {
                let text = treated(value, text)?;
                write::string(self.out, &text);
                self.facts.note(field.fact, text);
            }
            Treatment::Set(limit, text) => self.set(value, limit, text, field.fact)?,
            Treatment::Boolean => {
                let flag = typed(value.as_bool(), value, "true or false")?;
                write::literal(self.out, Some(flag));
                self.facts.note_if(field.fact, flag);
            }
            // CTX-019
            Treatment::Count => {
                let number =
                    typed(value.as_number().filter(|number| number.is_integer()), value, "an integer")?;
                let count = number.natural_up_to(MAX_SAFE_INTEGER);
                write::integer(self.out, count.ok_or_else(|| out_of_range(value, "0 to 2^53 - 1"))?);
            }
            // CTX-020
            Treatment::Ratio => match typed(value.as_f64(), value, "a number")? {
                ratio @ 0.0..=1.0 => write::double(self.out, ratio),
                _ => return Err(out_of_range(value, "0 to 1")),
            },
            Treatment::Open => {
                typed(value.members().map(drop), value, "an object")?;
                open(value, self.out)?;
            }
            Treatment::Object(schema) => {
                let start = self.out.len();
                self.object(value, schema)?;
                self.facts.note_if(field.fact, self.out[start..] != *b"{}");
            }
        }
        Ok(())
    }

    fn set(&mut self, set: Value<'_, 'a>, limit: usize, text: Text, fact: Option<Fact>) -> Result<(), Fault> {
        // CTX-017
        let items = typed(set.items(), set, "an array")?;
        if items.clone().nth(limit).is_some() {
            return Err(Fault::new(Cause::TooManyItems(limit), set.offset()));
        }
        self.set.clear();
        for item in items {
            self.set.push(treated(item, text)?);
        }
        // CTX-018
        self.set.sort_unstable();
        self.set.dedup();
        self.out.push(b'[');
        for item in self.set.drain(..) {
            write::string(self.out, &item);
            self.out.push(b',');
            self.facts.note(fact, item);
        }
        write::close(self.out, b']');
        Ok(())
    }
}

/// CTX-021: any value within an open object.
fn open(value: Value, out: &mut Vec<u8>) -> Result<(), Fault> {
    if let Some(raw) = value.as_str() {
        write::string(out, &text::plain(raw));
    } else if let Some(number) = value.as_f64() {
        // CTX-022
        if number.abs() > MAX_SAFE_INTEGER as f64 {
            return Err(out_of_range(value, "-(2^53 - 1) to 2^53 - 1"));
        }
        write::double(out, number);
    } else if let Some(items) = value.items() {
        out.push(b'[');
        for item in items {
            open(item, out)?;
            out.push(b',');
        }
        write::close(out, b']');
    } else if let Some(members) = value.members() {
        let mut members: Vec<Member> = members.filter(|member| !member.value.is_null()).collect();
        // CTX-081
        members.sort_unstable_by(|left, right| write::key_order(left.key, right.key));
        let mut first = None;
        out.push(b'{');
        for Member { key, value } in members {
            write::string(out, key);
            out.push(b':');
            keep_first(&mut first, value.offset(), open(value, out));
            out.push(b',');
        }
        write::close(out, b'}');
        return first.map_or(Ok(()), |(_, fault)| Err(fault));
    } else {
        write::literal(out, value.as_bool());
    }
    Ok(())
}
