//! Where each value lies in a JSON text. serde_json decides what is valid and decodes; this only maps it.

use std::fmt;
use std::ops::Range;

use serde::Deserializer as _;
use serde::de::{IgnoredAny, Visitor};

/// The most containers that may be open at once.
pub const MAX_DEPTH: usize = 1024;

/// One value.
#[derive(Debug)]
pub struct Node {
    /// Its bytes in the text.
    pub span: Range<usize>,
    /// What it is, with what it holds.
    pub kind: Kind,
}

/// The sorts of JSON value.
#[derive(Debug)]
pub enum Kind {
    /// Keys and values in text order, repeats included.
    Object(Vec<(Node, Node)>),
    /// The items in order.
    Array(Vec<Node>),
    /// A string, whose span includes its quotes.
    String,
    /// A number of any size.
    Number,
    /// `true`, `false` or `null`.
    Literal,
}

/// Why a text is not JSON. The message quotes nothing from it.
#[derive(Debug)]
pub struct SyntaxError {
    /// The byte at which the mistake is.
    pub offset: usize,
    /// The cause.
    pub message: String,
}

impl Node {
    /// Maps `text`, which must be one JSON value.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        Self::parse_to_depth(text, MAX_DEPTH)
    }

    /// The same, with another limit than [`MAX_DEPTH`].
    pub(crate) fn parse_to_depth(text: &str, max_depth: usize) -> Result<Self, SyntaxError> {
        serde_json::from_str::<IgnoredAny>(text).map_err(|error| explain(text, &error))?;
        Mapper { bytes: text.as_bytes(), at: 0 }.value(max_depth)
    }

    /// The value as it is written in `text`.
    pub fn raw<'t>(&self, text: &'t str) -> &'t str {
        &text[self.span.clone()]
    }
}

/// The value of a string [`Node`], from its raw text. It is WTF-8, since
/// Python and JavaScript both let it hold a lone surrogate.
pub fn decode_string(raw: &str) -> Vec<u8> {
    struct Bytes;
    impl Visitor<'_> for Bytes {
        type Value = Vec<u8>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
            Ok(bytes.to_vec())
        }
    }
    serde_json::Deserializer::from_str(raw).deserialize_bytes(Bytes).expect("the text was validated")
}

/// Where serde_json stopped in `text`, and why in plain words.
pub fn explain(text: &str, error: &serde_json::Error) -> SyntaxError {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
    let (before, after) = text.split_at(offset);
    let full = error.to_string();
    match after.chars().next() {
        Some(']' | '}') if before.trim_end().ends_with(',') => {
            let message = "a trailing comma, which JSON does not allow".to_owned();
            SyntaxError { offset: before.trim_end().len() - 1, message }
        }
        Some('/') => SyntaxError { offset, message: "JSON has no comments".to_owned() },
        Some('\'' | '“' | '‘') => {
            SyntaxError { offset, message: "JSON strings take plain double quotes".to_owned() }
        }
        _ if text.trim().is_empty() => SyntaxError { offset: 0, message: "it is empty".to_owned() },
        _ => SyntaxError { offset, message: full.split(" at line ").next().unwrap_or(&full).to_owned() },
    }
}

/// Walks a text that is known to be valid, so punctuation needs no checking.
struct Mapper<'t> {
    bytes: &'t [u8],
    at: usize,
}

impl Mapper<'_> {
    fn skip_while(&mut self, skip: impl Fn(u8) -> bool) {
        self.at += self.bytes[self.at..].iter().take_while(|byte| skip(**byte)).count();
    }

    /// Moves to the next token and gives its first byte.
    fn peek(&mut self) -> u8 {
        self.skip_while(|byte| byte.is_ascii_whitespace() || matches!(byte, b',' | b':'));
        self.bytes[self.at]
    }

    /// It keeps its own stack, because a debug build has too little of the thread's for so many levels.
    fn value(&mut self, max_depth: usize) -> Result<Node, SyntaxError> {
        // Each container that is open, with the key that still lacks its value.
        let mut open: Vec<(Node, Option<Node>)> = Vec::new();
        loop {
            let first = self.peek();
            let mut start = self.at;
            self.at += 1;
            let kind = match first {
                b'{' | b'[' if open.len() == max_depth => {
                    return Err(SyntaxError {
                        offset: start,
                        message: format!("nested over {max_depth} deep"),
                    });
                }
                b'{' | b'[' => {
                    let kind = if first == b'{' { Kind::Object(Vec::new()) } else { Kind::Array(Vec::new()) };
                    open.push((Node { span: start..start, kind }, None));
                    continue;
                }
                b'}' | b']' => {
                    let (container, _) = open.pop().expect("valid brackets are balanced");
                    start = container.span.start;
                    container.kind
                }
                b'"' => {
                    self.skip_string();
                    Kind::String
                }
                _ => {
                    self.skip_while(|byte| {
                        byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
                    });
                    if first.is_ascii_alphabetic() { Kind::Literal } else { Kind::Number }
                }
            };
            let node = Node { span: start..self.at, kind };
            match open.last_mut() {
                Some((Node { kind: Kind::Array(items), .. }, _)) => items.push(node),
                Some((Node { kind: Kind::Object(entries), .. }, key)) => match key.take() {
                    Some(key) => entries.push((key, node)),
                    None => *key = Some(node),
                },
                _ => return Ok(node),
            }
        }
    }

    /// Moves past the next quote that follows an even number of backslashes.
    fn skip_string(&mut self) {
        let rest = &self.bytes[self.at..];
        let backslashes = |at: usize| rest[..at].iter().rev().take_while(|byte| **byte == b'\\').count();
        let end = memchr::memchr_iter(b'"', rest).find(|at| backslashes(*at) % 2 == 0);
        self.at += end.expect("a valid string ends") + 1;
    }
}
