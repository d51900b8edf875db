//! Python's files in memory, `io.BytesIO` and `io.StringIO`, for a Rust port.

use std::cell::RefCell;
use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom, Write};
use std::rc::Rc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::from_value::mismatch;
use super::holders::{as_it_is, serialize_handle};
use super::probe::{self, Asked};
use super::{Raise, objects};
use crate::protocol::PortType;
use crate::value::{MAX_SIZE, Object, State, Value};

/// How many bytes `fill_buf` copies out at a time.
const AHEAD: usize = 256;

/// A file in memory that a case passes: `io.BytesIO`, or `io.StringIO` as UTF-8.
///
/// Its contents and its position after the call are part of the answer. It is a [`BufRead`] that consumes only what is
/// used, so it needs no `BufReader`, which would move the position too far. A clone is the same file.
///
/// ```
/// use std::io::{BufRead, Write};
/// use tribunal_bridge::port::{File, Module};
///
/// let port = Module::new()
///     .function("count_lines", |file: File| file.lines().count())
///     .function("dump", |number: i64, mut file: File| writeln!(file, "{number}"));
/// ```
#[derive(Clone, Debug)]
pub struct File {
    contents: Rc<RefCell<Cursor<Vec<u8>>>>,
    is_text: bool,
    /// What `fill_buf` last gave.
    ahead: Vec<u8>,
}

fn starts_character(byte: &u8) -> bool {
    byte & 0xc0 != 0x80
}

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| starts_character(byte)).count()
}

/// How many bytes the first `count` characters take.
fn length_of(bytes: &[u8], count: usize) -> usize {
    let mut starts = bytes.iter().enumerate().filter(|(_, byte)| starts_character(byte));
    starts.nth(count).map_or(bytes.len(), |(index, _)| index)
}

impl File {
    pub(super) fn new(contents: Vec<u8>, is_text: bool) -> Self {
        Self { contents: Rc::new(RefCell::new(Cursor::new(contents))), is_text, ahead: Vec::new() }
    }

    /// Whether it is a `StringIO`.
    pub fn is_text(&self) -> bool {
        self.is_text
    }

    /// The file as an answer has it.
    pub(super) fn show(&self) -> Result<Value, Raise> {
        let class = if self.is_text { "StringIO" } else { "BytesIO" }.to_owned();
        let fields =
            vec![("value".to_owned(), self.value_from(0)?), ("position".to_owned(), self.position())];
        Ok(Value::Object(Box::new(Object { class, state: State::Fields(fields) })))
    }

    /// What one of Python's methods gives, where a case calls it on the file itself.
    pub(super) fn call(&self, method: &str, arguments: &[Value]) -> Result<Value, Raise> {
        let start = self.contents.borrow().position() as usize;
        let length = self.contents.borrow().get_ref().len();
        match (method, arguments) {
            ("getvalue", []) => self.value_from(0),
            ("tell", []) => Ok(self.position()),
            ("read", []) if start <= length => {
                self.contents.borrow_mut().set_position(length as u64);
                self.value_from(start)
            }
            ("seek", [Value::Int(position)]) if position.bits() == 0 => {
                self.contents.borrow_mut().set_position(0);
                Ok(self.position())
            }
            _ => {
                Err(Raise::out_of_reach("a Rust port's file has only getvalue(), tell(), read() and seek(0)"))
            }
        }
    }

    fn value_from(&self, start: usize) -> Result<Value, Raise> {
        let contents = self.contents.borrow();
        let bytes = &contents.get_ref()[start..];
        match self.is_text {
            true => str::from_utf8(bytes).map(Value::from).map_err(Raise::unencodable),
            false => Ok(Value::Bytes(bytes.to_vec())),
        }
    }

    /// A `StringIO` counts characters.
    fn position(&self) -> Value {
        let contents = self.contents.borrow();
        let position = contents.position() as usize;
        let passed = &contents.get_ref()[..position.min(contents.get_ref().len())];
        let saved = if self.is_text { passed.len() - count_characters(passed) } else { 0 };
        Value::Int((position - saved).into())
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.contents.borrow_mut().read(buffer)
    }
}

impl BufRead for File {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let mut contents = self.contents.borrow_mut();
        let rest = contents.fill_buf()?;
        self.ahead = rest[..rest.len().min(AHEAD)].to_vec();
        Ok(&self.ahead)
    }

    fn consume(&mut self, amount: usize) {
        self.contents.borrow_mut().consume(amount);
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut contents = self.contents.borrow_mut();
        let start = contents.position() as usize;
        assert!(start.saturating_add(bytes.len()) <= MAX_SIZE, "a file has outgrown what an answer can hold");
        // In text, each character takes the place of one other, however many bytes the two have.
        if self.is_text && start < contents.get_ref().len() {
            let end = start + length_of(&contents.get_ref()[start..], count_characters(bytes));
            contents.get_mut().splice(start..end, bytes.iter().copied());
        }
        contents.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for File {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.contents.borrow_mut().seek(position)
    }
}

impl Serialize for File {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !objects::have_scope() {
            return Err(ser::Error::custom("a file belongs to the thread of its case"));
        }
        serialize_handle(&objects::add(self.clone()), serializer)
    }
}

impl<'de> Deserialize<'de> for File {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = as_it_is(deserializer)?;
        probe::note(&value, Asked::Whole(PortType::File));
        Self::at(&value).ok_or_else(|| D::Error::custom(mismatch(&value, &"a file in memory")))
    }
}

impl File {
    /// The file that a value is the handle of, if it is one.
    pub(super) fn at(value: &Value) -> Option<Self> {
        objects::type_of(value).and_then(|_| objects::share(value).ok()).map(Rc::unwrap_or_clone)
    }
}
