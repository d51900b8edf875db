//! Cuts a text into tokens.

use super::{Dialect, numbers, strings};
use crate::value::notation::error::{Mistake, Result};
use crate::value::notation::names::{continues_name, starts_name};
use crate::value::{BigInt, Text};

#[derive(PartialEq)]
pub enum Token<'t> {
    /// A name or a keyword.
    Word(&'t str),
    /// Only in an answer: a name in backticks.
    QuotedName(String),
    Symbol(&'t str),
    Int(BigInt),
    Float(f64),
    Imaginary(f64),
    /// The code points of one string literal, or of several that stand side by side.
    Str(Vec<u32>),
    Bytes(Vec<u8>),
    /// One or more line breaks outside brackets.
    LineBreak,
    End,
}

pub fn into_text(points: Vec<u32>) -> Text {
    Text::from_code_points(points).expect("each escape was checked")
}

/// Each token with the byte at which it starts. The last is [`Token::End`], and the brackets are balanced.
pub fn tokenize(text: &str, dialect: Dialect) -> Result<Vec<(usize, Token<'_>)>> {
    let mut lexer = Lexer { text, dialect, tokens: Vec::with_capacity(16), open_brackets: Vec::new() };
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        at = lexer.next(at, first)?;
    }
    if let Some((offset, _)) = lexer.open_brackets.pop() {
        return Err(Mistake::at(offset, "this bracket is never closed"));
    }
    lexer.tokens.push((text.len(), Token::End));
    Ok(lexer.tokens)
}

/// The length of the line break that `text` starts with, if it does.
pub fn line_break(text: &str) -> Option<usize> {
    ["\r\n", "\n", "\r"].into_iter().find(|ending| text.starts_with(ending)).map(str::len)
}

struct Lexer<'t> {
    text: &'t str,
    dialect: Dialect,
    tokens: Vec<(usize, Token<'t>)>,
    /// Where each bracket that is still open stands, and what closes it.
    open_brackets: Vec<(usize, char)>,
}

impl<'t> Lexer<'t> {
    /// Reads what starts at `at` with the character `first`, and gives the byte after it.
    fn next(&mut self, at: usize, first: char) -> Result<usize> {
        let rest = &self.text[at..];
        let (token, end) = match first {
            ' ' | '\t' | '\x0c' => return Ok(at + 1),
            '#' => return Ok(at + rest.find(['\n', '\r']).unwrap_or(rest.len())),
            '\\' => {
                let length = line_break(&rest[1..]);
                return Ok(at
                    + 1
                    + length.ok_or_else(|| {
                        Mistake::at(at, "outside a string, a backslash can only end a line")
                    })?);
            }
            '\n' | '\r' => match self.tokens.last() {
                None | Some((_, Token::LineBreak)) => return Ok(at + 1),
                _ if !self.open_brackets.is_empty() => return Ok(at + 1),
                _ => (Token::LineBreak, at + 1),
            },
            '\'' | '"' => strings::literal(self.text, at, "")?,
            '`' if self.dialect == Dialect::Answer => strings::quoted_name(self.text, at)?,
            '0'..='9' => numbers::literal(self.text, at)?,
            '.' if rest[1..].starts_with(|next: char| next.is_ascii_digit()) => {
                numbers::literal(self.text, at)?
            }
            _ if starts_name(first) => {
                match rest.split_at(rest.find(|next| !continues_name(next)).unwrap_or(rest.len())) {
                    (word, after) if after.starts_with(['\'', '"']) && strings::is_prefix(word) => {
                        strings::literal(self.text, at, word)?
                    }
                    (word, _) => (Token::Word(word), at + word.len()),
                }
            }
            _ => {
                let symbol = self.symbol(at, first)?;
                (Token::Symbol(symbol), at + symbol.len())
            }
        };
        self.push(at, token)?;
        Ok(end)
    }

    fn push(&mut self, at: usize, token: Token<'t>) -> Result<()> {
        match (self.tokens.last_mut(), token) {
            (Some((_, Token::Str(points))), Token::Str(more)) => points.extend(more),
            (Some((_, Token::Bytes(bytes))), Token::Bytes(more)) => bytes.extend(more),
            (Some((_, Token::Str(_) | Token::Bytes(_))), Token::Str(_) | Token::Bytes(_)) => {
                return Err(Mistake::at(at, "a string and bytes cannot be joined; is a comma missing?"));
            }
            (_, token) => self.tokens.push((at, token)),
        }
        Ok(())
    }

    fn symbol(&mut self, at: usize, first: char) -> Result<&'t str> {
        // An answer has no comparisons or shifts. Its `<` and `>` are the brackets around an object.
        let is_answer = self.dialect == Dialect::Answer;
        match first {
            '(' => self.open_brackets.push((at, ')')),
            '[' => self.open_brackets.push((at, ']')),
            '{' => self.open_brackets.push((at, '}')),
            '<' if is_answer => self.open_brackets.push((at, '>')),
            ')' | ']' | '}' => self.close(at, first)?,
            '>' if is_answer => self.close(at, first)?,
            ',' | ':' | ';' | '.' | '=' | '+' | '-' | '*' | '/' | '%' | '@' | '&' | '|' | '^' | '~' | '<'
            | '>' | '!' => {}
            '‘' | '’' | '“' | '”' | '„' | '‚' => {
                return Err(Mistake::at(at, "this is a curly quote; use a straight one, ' or \""));
            }
            _ if first.is_whitespace() => {
                return Err(Mistake::at(at, "this is not a plain space, though it may look like one"));
            }
            _ => return Err(Mistake::at(at, "this character can only stand inside a string")),
        }
        Ok(match self.text.get(at..at + 2) {
            Some(pair @ ("**" | "//" | "<<" | ">>" | "<=" | ">=" | "==" | "!=")) if !is_answer => pair,
            _ => &self.text[at..=at],
        })
    }

    fn close(&mut self, at: usize, closer: char) -> Result<()> {
        match self.open_brackets.pop() {
            Some((_, expected)) if expected == closer => Ok(()),
            Some(_) => Err(Mistake::at(at, "this bracket does not match the one that is open")),
            None => Err(Mistake::at(at, "this bracket closes nothing")),
        }
    }
}
