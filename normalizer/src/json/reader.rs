//! The pull cursor: the caller asks for what it expects next, and nothing is built.

use std::hint::cold_path;

use super::scan::byte_at;
use super::{Error, ErrorKind, Number, Span, number, string};

/// The type of a value, as its first byte tells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An object or an array.
    Container(Container),
    /// A string.
    String,
    /// A number.
    Number,
    /// `true`, `false` or `null`.
    Literal,
}

/// The two values that hold others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Container {
    /// `{ ... }`
    Object = b'}',
    /// `[ ... ]`
    Array = b']',
}

/// A cursor over JSON bytes. It leaves UTF-8 validation to the caller, who can do it in bulk.
///
/// With `LINES`, the bytes are JSON Lines: a line feed is no blank, and ends the text.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a, const LINES: bool = false> {
    bytes: &'a [u8],
    /// Narrow, so that the compiler can see that adding to it as a `usize` never overflows.
    at: u32,
}

impl<'a, const LINES: bool> Reader<'a, LINES> {
    /// A cursor on the byte at `offset`.
    ///
    /// # Panics
    ///
    /// If `offset` is past the end, or there are 2 GiB of bytes or more.
    #[inline(always)]
    pub fn new(bytes: &'a [u8], offset: usize) -> Self {
        assert!(
            offset <= bytes.len() && bytes.len() <= i32::MAX as usize,
            "no such offset, or 2 GiB of text"
        );
        Self { bytes, at: offset as u32 }
    }

    /// The offset of the next unread byte.
    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.at as usize
    }

    #[inline(always)]
    fn starts_with(&self, text: &[u8]) -> bool {
        self.bytes.get(self.offset()..self.offset() + text.len()) == Some(text)
    }

    /// Moves to the next token and returns its first byte, or zero at the end.
    ///
    /// `ws = *( space / tab / line-feed / carriage-return )`
    #[inline(always)]
    fn token(&mut self) -> u8 {
        let mut byte = byte_at(self.bytes, self.offset());
        // A single space is by far the commonest gap.
        if byte == b' ' {
            self.at += 1;
            byte = byte_at(self.bytes, self.offset());
        }
        if byte <= b' ' {
            self.at = Self::end_of_blanks(self.bytes, self.at);
            byte = byte_at(self.bytes, self.offset());
        }
        byte
    }

    #[cold]
    #[inline(never)]
    fn end_of_blanks(bytes: &[u8], at: u32) -> u32 {
        let blank = |byte: &&u8| matches!(byte, b' ' | b'\t' | b'\r') || (**byte == b'\n' && !LINES);
        at + bytes.iter().skip(at as usize).take_while(blank).count() as u32
    }

    /// Moves to the next token and says whether it starts with `byte`.
    #[inline(always)]
    fn sees(&mut self, byte: u8) -> bool {
        byte_at(self.bytes, self.offset()) == byte || self.token() == byte
    }

    /// Takes the next token if it is `byte`.
    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        if self.sees(byte) {
            self.at += 1;
            return true;
        }
        false
    }

    /// Moves to the next value and tells its type. The method for that type then reads it.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Kind, Error> {
        match self.token() {
            b'"' => Ok(Kind::String),
            b'-' | b'0'..=b'9' => Ok(Kind::Number),
            b'{' => Ok(Kind::Container(Container::Object)),
            b'[' => Ok(Kind::Container(Container::Array)),
            b't' | b'f' | b'n' => Ok(Kind::Literal),
            _ => Err(ErrorKind::ExpectedValue.at(self.offset())),
        }
    }

    /// Moves to the next value and says whether it is of this type, more cheaply than [`peek`](Self::peek).
    #[inline(always)]
    pub fn is_at(&mut self, kind: Kind) -> bool {
        match kind {
            Kind::String => self.sees(b'"'),
            Kind::Container(Container::Object) => self.sees(b'{'),
            Kind::Container(Container::Array) => self.sees(b'['),
            Kind::Number => {
                byte_at(self.bytes, self.offset()).is_ascii_digit()
                    || matches!(self.token(), b'-' | b'0'..=b'9')
            }
            Kind::Literal => self.peek() == Ok(kind),
        }
    }

    /// Enters the container at the cursor. Says whether it has an item; if not, it has been left again.
    #[inline(always)]
    pub fn enter(&mut self, container: Container) -> bool {
        self.at += 1;
        if self.token() == container as u8 {
            cold_path();
            self.at += 1;
            return false;
        }
        true
    }

    /// After an item, moves to the next one and says true, or leaves the container and says false.
    #[inline(always)]
    pub fn advance(&mut self, container: Container) -> Result<bool, Error> {
        if self.eat(b',') {
            self.token();
            Ok(true)
        } else if self.eat(container as u8) {
            Ok(false)
        } else if container == Container::Object {
            Err(ErrorKind::ExpectedObjectEnd.at(self.offset()))
        } else {
            Err(ErrorKind::ExpectedArrayEnd.at(self.offset()))
        }
    }

    /// Reads a key, decoded, and its colon.
    ///
    /// `member = string name-separator value`
    #[inline(always)]
    pub fn key(&mut self, buffer: &mut Vec<u8>) -> Result<Span, Error> {
        if !self.sees(b'"') {
            return Err(ErrorKind::ExpectedKey.at(self.offset()));
        }
        let key = self.string(buffer)?;
        self.colon()?;
        Ok(key)
    }

    /// Reads a key and its colon only if the key is spelt exactly as `quoted`, which must be a string token.
    #[inline(always)]
    pub fn key_spelt(&mut self, quoted: &[u8]) -> Result<bool, Error> {
        if !self.starts_with(quoted) {
            return Ok(false);
        }
        self.at += quoted.len() as u32;
        self.colon()?;
        Ok(true)
    }

    #[inline(always)]
    fn colon(&mut self) -> Result<(), Error> {
        if self.eat(b':') { Ok(()) } else { Err(ErrorKind::ExpectedColon.at(self.offset())) }
    }

    /// Reads the string at the cursor. If it has escapes, its decoded value is appended to `buffer`.
    #[inline(always)]
    pub fn string(&mut self, buffer: &mut Vec<u8>) -> Result<Span, Error> {
        let (span, end) = string::read::<false>(self.bytes, self.offset(), buffer)?;
        self.at = end as u32;
        Ok(span)
    }

    /// Like [`string`](Self::string), but gives the content as the writer spells it, ready to be copied out.
    /// Two strings have the same such spelling exactly when they have the same value.
    #[inline(always)]
    pub fn canonical_string(&mut self, buffer: &mut Vec<u8>) -> Result<Span, Error> {
        let (span, end) = string::read::<true>(self.bytes, self.offset(), buffer)?;
        self.at = end as u32;
        Ok(span)
    }

    /// Reads the number at the cursor.
    #[inline(always)]
    pub fn number(&mut self) -> Result<Number, Error> {
        let number = number::read(self.bytes, self.offset())?;
        self.at = number.token.range().end as u32;
        Ok(number)
    }

    /// Reads the literal at the cursor: a boolean, or `None` for `null`.
    #[inline]
    pub fn literal(&mut self) -> Result<Option<bool>, Error> {
        let (word, value) = [("true", Some(true)), ("false", Some(false)), ("null", None)]
            .into_iter()
            .find(|(word, _)| self.starts_with(word.as_bytes()))
            .ok_or(ErrorKind::BadLiteral.at(self.offset()))?;
        self.at += word.len() as u32;
        Ok(value)
    }

    /// Checks the next value and passes over it. It may open `depth` containers, one inside the other.
    #[inline(always)]
    pub fn skip_value(&mut self, depth: usize, buffer: &mut Vec<u8>) -> Result<(), Error> {
        // The recursion works on a copy, so that the caller's cursor can stay in registers.
        self.at = self.end_of_value(depth, buffer)?;
        Ok(())
    }

    #[inline(never)]
    fn end_of_value(mut self, depth: usize, buffer: &mut Vec<u8>) -> Result<u32, Error> {
        match self.peek()? {
            Kind::String => _ = self.string(buffer)?,
            Kind::Number => _ = self.number()?,
            Kind::Literal => _ = self.literal()?,
            Kind::Container(container) => {
                let depth = self.descend(depth)?;
                let mut more = self.enter(container);
                while more {
                    if container == Container::Object {
                        self.key(buffer)?;
                    }
                    self.skip_value(depth, buffer)?;
                    more = self.advance(container)?;
                }
            }
        }
        Ok(self.at)
    }

    /// The depth that is left inside the container at the cursor.
    #[inline(always)]
    pub(super) fn descend(&self, depth: usize) -> Result<usize, Error> {
        depth.checked_sub(1).ok_or_else(|| ErrorKind::TooDeep.at(self.offset()))
    }

    /// Checks that only blanks are left, and moves to the end of the text.
    #[inline(always)]
    pub fn finish(&mut self) -> Result<(), Error> {
        let at_end =
            |reader: &Self| reader.bytes.get(reader.offset()).is_none_or(|&byte| LINES && byte == b'\n');
        if !at_end(self) {
            self.token();
        }
        if at_end(self) { Ok(()) } else { Err(ErrorKind::TrailingBytes.at(self.offset())) }
    }
}
