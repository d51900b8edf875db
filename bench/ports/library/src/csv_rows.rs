//! The port of `csv_rows.py`, which scans bytes with a table and copies each field once.

use crate::{Checked, Mistake, need};

struct Reader<'a> {
    mistake: Mistake,
    text: &'a str,
    at: usize,
    delimiter: &'a [u8],
    may_stop: [bool; 256],
    /// Where a field with doubled quotes is put together.
    scratch: String,
}

impl Reader<'_> {
    fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn at_stop(&self) -> bool {
        self.rest().first().is_none_or(|&byte| {
            self.may_stop[usize::from(byte)]
                && (byte == b'\n' || byte == b'\r' || self.rest().starts_with(self.delimiter))
        })
    }

    fn field(&mut self) -> Checked<String> {
        if self.rest().first() == Some(&b'"') {
            return self.quoted();
        }
        let start = self.at;
        while !self.at_stop() {
            self.at += 1;
        }
        Ok(self.text[start..self.at].to_owned())
    }

    /// Moves from one quote to just after the next, and returns what is between them.
    fn piece(&mut self) -> Checked<std::ops::Range<usize>> {
        let start = self.at + 1;
        let end = start + self.text[start..].find('"').ok_or("a quote is not closed")?;
        self.at = end + 1;
        Ok(start..end)
    }

    fn quoted(&mut self) -> Checked<String> {
        let text = self.text;
        let first = &text[self.piece()?];
        let field = if self.rest().first() == Some(&b'"') {
            if self.mistake != Mistake::StaleScratch {
                self.scratch.clear();
            }
            self.scratch.push_str(first);
            while self.rest().first() == Some(&b'"') {
                let piece = self.piece()?;
                self.scratch.push('"');
                self.scratch.push_str(&text[piece]);
            }
            self.scratch.clone()
        } else {
            first.to_owned()
        };
        need(self.at_stop(), "text follows a closing quote")?;
        Ok(field)
    }
}

pub fn parse_csv(mistake: Mistake, text: &str, delimiter: &str) -> Checked<Vec<Vec<String>>> {
    let mut letters = delimiter.chars();
    let (Some(letter), None) = (letters.next(), letters.next()) else { return Err("bad delimiter") };
    need(!matches!(letter, '"' | '\r' | '\n'), "bad delimiter")?;
    let delimiter = if mistake == Mistake::ByteDelimiter { &[letter as u8] } else { delimiter.as_bytes() };
    let mut may_stop = [false; 256];
    for byte in [b'\r', b'\n', delimiter[0]] {
        may_stop[usize::from(byte)] = true;
    }
    let mut reader = Reader { mistake, text, at: 0, delimiter, may_stop, scratch: String::new() };
    let mut rows: Vec<Vec<String>> = Vec::new();
    while reader.at < text.len() {
        if mistake == Mistake::StaleScratch {
            reader.scratch.clear();
        }
        let start = reader.at;
        let mut row = Vec::with_capacity(rows.first().map_or(8, Vec::len));
        row.push(reader.field()?);
        while reader.rest().starts_with(delimiter) {
            reader.at += delimiter.len();
            row.push(reader.field()?);
        }
        let is_blank = if mistake == Mistake::QuotedBlank { row == [""] } else { reader.at == start };
        if !is_blank {
            need(rows.first().is_none_or(|first| first.len() == row.len()), "the rows differ in length")?;
            rows.push(row);
        }
        reader.at += 1;
    }
    Ok(rows)
}
