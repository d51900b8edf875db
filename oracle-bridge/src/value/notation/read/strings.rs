//! Reads one string or bytes literal, with its prefix and its escapes.

use super::tokens::{Token, into_text, line_break};
use crate::value::Text;
use crate::value::notation::error::{Mistake, Result};

pub fn is_prefix(word: &str) -> bool {
    ["r", "u", "b", "br", "rb", "f", "fr", "rf", "t", "tr", "rt"]
        .iter()
        .any(|prefix| word.eq_ignore_ascii_case(prefix))
}

/// The literal that starts at `start` with `prefix`, and the byte after it.
pub fn literal(text: &str, start: usize, prefix: &str) -> Result<(Token<'static>, usize)> {
    if prefix.contains(['f', 'F', 't', 'T']) {
        return Err(Mistake::at(start, "an f-string is code, and a case is data; write the string out"));
    }
    let (is_raw, is_bytes) = (prefix.contains(['r', 'R']), prefix.contains(['b', 'B']));
    let mut literal = Literal { text, at: start + prefix.len(), is_raw, is_bytes, points: Vec::new() };
    let rest = literal.rest();
    literal.read(&rest[..if rest.starts_with("'''") || rest.starts_with("\"\"\"") { 3 } else { 1 }])?;
    let token = match is_bytes {
        true => Token::Bytes(literal.points.into_iter().map(|point| point as u8).collect()),
        false => Token::Str(literal.points),
    };
    Ok((token, literal.at))
}

/// The name in backticks that starts at `start`, and the byte after it.
pub fn quoted_name(text: &str, start: usize) -> Result<(Token<'static>, usize)> {
    let mut literal = Literal { text, at: start, is_raw: false, is_bytes: false, points: Vec::new() };
    literal.read("`")?;
    match into_text(literal.points) {
        Text::Unicode(name) => Ok((Token::QuotedName(name), literal.at)),
        Text::CodePoints(_) => Err(Mistake::at(start, "a name cannot hold a surrogate")),
    }
}

struct Literal<'t> {
    text: &'t str,
    at: usize,
    is_raw: bool,
    is_bytes: bool,
    points: Vec<u32>,
}

impl<'t> Literal<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// Takes one character. As in Python, a line break of any kind is `\n`.
    fn next(&mut self) -> Result<Option<char>> {
        let Some(character) = self.rest().chars().next() else { return Ok(None) };
        if self.is_bytes && !character.is_ascii() {
            return Err(Mistake::at(
                self.at,
                "bytes can hold only ASCII characters; write others as \\x escapes",
            ));
        }
        let (character, length) = match character {
            '\r' => ('\n', line_break(self.rest()).unwrap_or(1)),
            _ => (character, character.len_utf8()),
        };
        self.at += length;
        Ok(Some(character))
    }

    fn read(&mut self, quotes: &str) -> Result<()> {
        let start = self.at;
        self.at += quotes.len();
        while !self.rest().starts_with(quotes) {
            match self.next()? {
                None => return Err(Mistake::at(start, "this string is never closed")),
                Some('\n') if quotes.len() == 1 => {
                    return Err(Mistake::at(
                        start,
                        "this string is not closed on its line; write a line break as \\n",
                    ));
                }
                Some('\\') => self.escape(quotes)?,
                Some(character) => self.points.push(character.into()),
            }
        }
        self.at += quotes.len();
        Ok(())
    }

    /// Reads what follows a backslash.
    fn escape(&mut self, quotes: &str) -> Result<()> {
        let start = self.at - 1;
        let Some(letter) = self.next()? else { return Ok(()) };
        let point = match letter {
            _ if self.is_raw => return self.keep_backslash(letter),
            '\n' => return Ok(()),
            '\\' | '\'' | '"' => letter.into(),
            _ if quotes.starts_with(letter) => letter.into(),
            'a' => 0x07,
            'b' => 0x08,
            't' => 0x09,
            'n' => 0x0a,
            'v' => 0x0b,
            'f' => 0x0c,
            'r' => 0x0d,
            '0'..='7' => {
                self.at -= 1;
                self.digits(8, 3).0
            }
            'x' => self.hex(start, 2)?,
            'u' if !self.is_bytes => self.hex(start, 4)?,
            'U' if !self.is_bytes => self.hex(start, 8)?,
            'N' if !self.is_bytes => {
                return Err(Mistake::at(
                    start,
                    "\\N{...} is not read; write the character itself, or its \\u escape",
                ));
            }
            _ => return self.keep_backslash(letter),
        };
        if point > if self.is_bytes { u8::MAX.into() } else { char::MAX.into() } {
            return Err(Mistake::at(start, "this escape is out of range"));
        }
        self.points.push(point);
        Ok(())
    }

    fn keep_backslash(&mut self, letter: char) -> Result<()> {
        self.points.extend(['\\', letter].map(u32::from));
        Ok(())
    }

    /// Takes up to `most` digits, and gives their value and their number.
    fn digits(&mut self, radix: u32, most: usize) -> (u32, usize) {
        let digits = self.rest().chars().take(most).map_while(|digit| digit.to_digit(radix));
        let (value, count) = digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1));
        self.at += count;
        (value, count)
    }

    fn hex(&mut self, start: usize, length: usize) -> Result<u32> {
        match self.digits(16, length) {
            (value, count) if count == length => Ok(value),
            _ => Err(Mistake::at(start, format!("this escape needs {length} hex digits"))),
        }
    }
}
