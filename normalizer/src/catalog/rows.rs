//! The accepted records of a batch, held as spans of the input, and the success line that they make.

use super::record::Record;
use crate::json::{Span, write};

#[derive(Clone, Debug, Default)]
pub(super) struct Rows {
    all: Vec<Row>,
    /// The records whose output is not just their line.
    rewrites: Vec<Rewrite>,
    /// The strings that had escapes, spelt as the output spells them.
    pub respelt: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
struct Row {
    id: Span,
    id_offset: u32,
    /// Where the line ends.
    end: u32,
}

#[derive(Clone, Copy, Debug)]
struct Rewrite {
    index: usize,
    label: Span,
    digits: Span,
    category: Enrichment,
}

/// What a record gets for `category`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Enrichment {
    /// Enrichment is off.
    Omitted,
    Null,
    Code(u64),
}

impl Rows {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.all.clear();
        self.rewrites.clear();
        self.respelt.clear();
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.all.len()
    }

    #[inline(always)]
    pub fn id<'a>(&'a self, index: usize, input: &'a [u8]) -> &'a [u8] {
        self.all[index].id.of(input, &self.respelt)
    }

    /// Where a row's line starts, and where its id does.
    pub fn locate_id(&self, index: usize) -> (usize, usize) {
        let start = self.all[..index].last().map_or(0, |before| before.end + 1);
        (start as usize, self.all[index].id_offset as usize)
    }

    /// Adds a row whose output is its line, unless [`rewrite_last`](Self::rewrite_last) follows.
    #[inline(always)]
    pub fn push(&mut self, record: &Record) {
        self.all.push(Row { id: record.id, id_offset: record.id_offset as u32, end: record.end as u32 });
    }

    #[inline(always)]
    pub fn rewrite_last(&mut self, record: &Record, category: Enrichment) {
        self.rewrites.push(Rewrite {
            index: self.len() - 1,
            label: record.label,
            digits: record.digits,
            category,
        });
    }

    /// CNORM-013, CNORM-040, CNORM-041
    #[inline(always)]
    pub fn write_line(&self, input: &[u8], total: u64, out: &mut Vec<u8>) {
        out.extend_from_slice(br#"{"status":"ok","count":"#);
        write::integer(out, self.len() as u64);
        out.extend_from_slice(br#","total_quantity":"#);
        write::integer(out, total);
        out.extend_from_slice(br#","records":["#);
        let (mut written, mut start) = (0, 0);
        for rewrite in &self.rewrites {
            let index = rewrite.index;
            copy_lines(&self.all[written..index], input, start, out);
            let Row { id, end, .. } = self.all[index];
            self.write_record(id, rewrite, input, out);
            (written, start) = (index + 1, end as usize + 1);
        }
        copy_lines(&self.all[written..], input, start, out);
        write::close(out, b']');
        out.extend_from_slice(b"}\n");
    }

    #[inline(always)]
    fn write_record(&self, id: Span, rest: &Rewrite, input: &[u8], out: &mut Vec<u8>) {
        let Rewrite { label, digits, category, .. } = *rest;
        out.extend_from_slice(br#"{"id":""#);
        write::range::<16>(out, id.home(input, &self.respelt), id.range());
        out.extend_from_slice(br#"","label":""#);
        write::range::<32>(out, label.home(input, &self.respelt), label.range());
        out.extend_from_slice(br#"","quantity":"#);
        write::range::<8>(out, input, digits.range());
        match category {
            Enrichment::Omitted => {}
            Enrichment::Null => out.extend_from_slice(br#","category":null"#),
            Enrichment::Code(code) => {
                out.extend_from_slice(br#","category":"#);
                write::integer(out, code);
            }
        }
        out.extend_from_slice(b"},");
    }
}

/// Copies the lines from `start` in one piece, with a comma in place of each line feed.
#[inline(always)]
fn copy_lines(rows: &[Row], input: &[u8], start: usize, out: &mut Vec<u8>) {
    let Some((last, others)) = rows.split_last() else { return };
    let first = out.len();
    out.extend_from_slice(&input[start..last.end as usize]);
    let copy = &mut out[first..];
    for row in others {
        copy[row.end as usize - start] = b',';
    }
    out.push(b',');
}
