//! The catalog on four parsers. All share bulk UTF-8 validation, `memchr` for lines, reused buffers, a
//! hash table that stores no id, literal framing, and the fastest of three string writers.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::hash_table::{Entry, HashTable};
use jiter::{Jiter, NumberInt};
use serde::Deserialize;
use simd_json::{Buffers, INPUT_PADDING, Node, StaticNode, Tape};

use super::write_integer;
use crate::race::Runner;

/// How many string writers each parser is tried with. Its figure is that of the fastest.
pub const WRITERS: usize = 3;

/// [`WRITERS`] runners for each parser.
pub fn runners(inputs: &[Vec<u8>]) -> impl Iterator<Item = Runner<'_>> {
    fn runner<'a, P: Parser + 'a, W: Writer + 'a>(name: &'static str, inputs: &'a [Vec<u8>]) -> Runner<'a> {
        let (mut batch, mut parser) = (Batch::default(), P::default());
        Runner::new(name, inputs, move |input, out| batch.normalize::<W>(&mut parser, input, out))
    }
    fn each<'a, P: Parser + 'a>(name: &'static str, inputs: &'a [Vec<u8>]) -> [Runner<'a>; WRITERS] {
        [
            runner::<P, SerdeJson>(name, inputs),
            runner::<P, Sonic>(name, inputs),
            runner::<P, EscapeSimd>(name, inputs),
        ]
    }
    [
        each::<SerdeJson>("serde_json", inputs),
        each::<Sonic>("sonic-rs", inputs),
        each::<SimdJson>("simd-json", inputs),
        each::<Pull>("jiter", inputs),
    ]
    .into_iter()
    .flatten()
}

/// What any implementation has to do at the least.
pub fn floor(input: &[u8], out: &mut Vec<u8>) {
    std::hint::black_box((
        simdutf8::basic::from_utf8(input).is_ok(),
        memchr::memchr_iter(b'\n', input).count(),
    ));
    out.extend_from_slice(input);
}

trait Parser: Default {
    fn start(&mut self, _input: &[u8]) {}

    /// Parses `line`, which is at `offset` in the input, and adds it to `batch`.
    fn record<W: Writer>(&mut self, line: &str, offset: usize, batch: &mut Batch) -> Option<()>;
}

#[derive(Default)]
struct Batch {
    records: Vec<u8>,
    /// Where each id stands in `records`.
    ids: HashTable<Range<usize>>,
    hasher: foldhash::fast::FixedState,
    total: i64,
}

impl Batch {
    fn normalize<W: Writer>(
        &mut self,
        parser: &mut impl Parser,
        input: &[u8],
        out: &mut Vec<u8>,
    ) -> Option<()> {
        (input.len() <= 65_536).then_some(())?;
        let text = simdutf8::basic::from_utf8(input).ok()?;
        self.records.clear();
        self.ids.clear();
        self.total = 0;
        parser.start(input);
        let mut start = 0;
        while start < input.len() {
            let len = memchr::memchr(b'\n', &input[start..]).unwrap_or(input.len() - start);
            (len <= 512 && self.ids.len() < 256).then_some(())?;
            parser.record::<W>(&text[start..start + len], start, self)?;
            start += len + 1;
        }
        out.extend_from_slice(br#"{"status":"ok","count":"#);
        write_integer(out, self.ids.len());
        out.extend_from_slice(br#","total_quantity":"#);
        write_integer(out, self.total);
        out.extend_from_slice(br#","records":["#);
        out.extend_from_slice(&self.records[..self.records.len().saturating_sub(1)]);
        out.extend_from_slice(b"]}\n");
        Some(())
    }

    #[inline]
    fn add<W: Writer>(&mut self, id: &str, label: &str, quantity: i64) -> Option<()> {
        ((1..=64).contains(&id.len()) && label.len() <= 256 && quantity >= 0).then_some(())?;
        self.total = self.total.checked_add(quantity)?;
        let Self { records, ids, hasher, .. } = self;
        records.extend_from_slice(br#"{"id":"#);
        let start = records.len();
        W::string(records, id)?;
        let span = start..records.len();
        records.extend_from_slice(br#","label":"#);
        W::string(records, label.trim_matches([' ', '\t', '\n', '\r']))?;
        records.extend_from_slice(br#","quantity":"#);
        write_integer(records, quantity);
        records.extend_from_slice(b"},");

        let hash = |span: &Range<usize>| hasher.hash_one(&records[span.clone()]);
        match ids.entry(hash(&span), |other| records[other.clone()] == records[span.clone()], hash) {
            Entry::Occupied(_) => return None,
            Entry::Vacant(slot) => slot.insert(span),
        };
        Some(())
    }
}

trait Writer {
    fn string(out: &mut Vec<u8>, text: &str) -> Option<()>;
}

impl Writer for SerdeJson {
    fn string(out: &mut Vec<u8>, text: &str) -> Option<()> {
        serde_json::to_writer(out, text).ok()
    }
}

impl Writer for Sonic {
    fn string(out: &mut Vec<u8>, text: &str) -> Option<()> {
        sonic_rs::to_writer(out, text).ok()
    }
}

struct EscapeSimd;

impl Writer for EscapeSimd {
    fn string(out: &mut Vec<u8>, text: &str) -> Option<()> {
        json_escape_simd::escape_into(text, out);
        Some(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Record<'a> {
    #[serde(borrow)]
    id: Cow<'a, str>,
    #[serde(borrow)]
    label: Cow<'a, str>,
    quantity: i64,
}

#[derive(Default)]
struct SerdeJson;

impl Parser for SerdeJson {
    fn record<W: Writer>(&mut self, line: &str, _: usize, batch: &mut Batch) -> Option<()> {
        let record: Record = serde_json::from_str(line).ok()?;
        batch.add::<W>(&record.id, &record.label, record.quantity)
    }
}

#[derive(Default)]
struct Sonic;

impl Parser for Sonic {
    fn record<W: Writer>(&mut self, line: &str, _: usize, batch: &mut Batch) -> Option<()> {
        let record: Record = sonic_rs::from_str(line).ok()?;
        batch.add::<W>(&record.id, &record.label, record.quantity)
    }
}

/// It unescapes in place, so it gets one padded copy of the batch. Its tape is read without serde.
#[derive(Default)]
struct SimdJson {
    copy: Vec<u8>,
    buffers: Buffers,
    tape: Option<Tape<'static>>,
}

impl Parser for SimdJson {
    fn start(&mut self, input: &[u8]) {
        self.copy.clear();
        self.copy.extend_from_slice(input);
        self.copy.extend_from_slice(&[0; INPUT_PADDING]);
    }

    fn record<W: Writer>(&mut self, line: &str, offset: usize, batch: &mut Batch) -> Option<()> {
        let mut tape = self.tape.take().unwrap_or_else(Tape::null).reset();
        simd_json::fill_tape_padded(&mut self.copy[offset..], line.len(), &mut self.buffers, &mut tape)
            .ok()?;
        let [Node::Object { len: 3, .. }, members @ ..] = tape.0.as_slice() else { return None };
        let (mut id, mut label, mut quantity) = (None, None, None);
        for member in members.as_chunks().0 {
            match *member {
                [Node::String("id"), Node::String(text)] => id = Some(text),
                [Node::String("label"), Node::String(text)] => label = Some(text),
                [Node::String("quantity"), Node::Static(StaticNode::U64(n))] => quantity = n.try_into().ok(),
                [Node::String("quantity"), Node::Static(StaticNode::I64(n))] => quantity = Some(n),
                _ => return None,
            }
        }
        batch.add::<W>(id?, label?, quantity?)?;
        self.tape = Some(tape.reset());
        Some(())
    }
}

/// jiter lends a string only until its next call, so one that had escapes is copied to a reused buffer.
#[derive(Default)]
struct Pull {
    tape: Vec<u8>,
    id: String,
    label: String,
}

impl Parser for Pull {
    fn record<W: Writer>(&mut self, line: &str, _: usize, batch: &mut Batch) -> Option<()> {
        fn keep<'a>(text: &str, line: &'a str, buffer: &mut String) -> Option<&'a str> {
            let start = text.as_ptr().addr().wrapping_sub(line.as_ptr().addr());
            line.get(start..start.wrapping_add(text.len())).or_else(|| {
                text.clone_into(buffer);
                None
            })
        }
        let mut jiter = Jiter::with_tape(line.as_bytes(), std::mem::take(&mut self.tape));
        let (mut id, mut label, mut quantity) = (None, None, None);
        let mut next = jiter.next_object_bytes().ok()?;
        while let Some(key) = next {
            match key {
                b"id" if id.is_none() => id = Some(keep(jiter.next_str().ok()?, line, &mut self.id)),
                b"label" if label.is_none() => {
                    label = Some(keep(jiter.next_str().ok()?, line, &mut self.label))
                }
                b"quantity" if quantity.is_none() => {
                    let NumberInt::Int(number) = jiter.next_int().ok()? else { return None };
                    quantity = Some(number);
                }
                _ => return None,
            }
            next = jiter.next_key_bytes().ok()?;
        }
        jiter.finish().ok()?;
        self.tape = jiter.into_tape();
        batch.add::<W>(id?.unwrap_or(&self.id), label?.unwrap_or(&self.label), quantity?)
    }
}
