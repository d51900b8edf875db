//! Splits a worker's stdout into replies and stray text.

use memchr::memmem::Finder;

use super::{Kind, TRAILER};
use crate::{Fault, FaultKind, MAX_OUTPUT};

/// More than any `ID KIND LENGTH` line needs.
const MAX_HEADER: usize = 80;

/// One reply from a worker.
#[derive(Debug, PartialEq, Eq)]
pub struct Reply {
    /// The id of the request that it answers.
    pub id: u64,
    /// What it says.
    pub kind: Kind,
    /// Its bytes.
    pub body: Vec<u8>,
}

/// A piece of a worker's stdout.
#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    /// Bytes outside any reply.
    Log(Vec<u8>),
    /// A whole reply.
    Reply(Reply),
}

/// Finds replies in a stream of bytes, however the stream is cut into pieces.
pub struct Decoder {
    opening: Finder<'static>,
    buffer: Vec<u8>,
    consumed: usize,
}

impl Decoder {
    /// A decoder for replies that carry `mark`.
    pub fn new(mark: &str) -> Self {
        Self { opening: Finder::new(&format!("reply {mark} ")).into_owned(), buffer: Vec::new(), consumed: 0 }
    }

    /// Takes the next bytes of the stream.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.buffer.drain(..std::mem::take(&mut self.consumed));
        self.buffer.extend_from_slice(bytes);
    }

    /// Whether a reply has begun and not ended.
    pub fn is_inside_reply(&self) -> bool {
        self.buffer[self.consumed..].starts_with(self.opening.needle())
    }

    /// The next event, or `None` until more bytes are fed. After an error the stream is of no further use.
    pub fn next_event(&mut self) -> Result<Option<Event>, Fault> {
        let (rest, opening) = (&self.buffer[self.consumed..], self.opening.needle());
        let (event, length) = if let Some(after) = rest.strip_prefix(opening) {
            let Some((reply, length)) = read_reply(after)? else { return Ok(None) };
            (Event::Reply(reply), opening.len() + length)
        } else {
            // Hold back a tail that may be the first part of an opening.
            let partial = || (1..opening.len()).rfind(|length| rest.ends_with(&opening[..*length]));
            match self.opening.find(rest).unwrap_or_else(|| rest.len() - partial().unwrap_or(0)) {
                0 => return Ok(None),
                length => (Event::Log(rest[..length].to_vec()), length),
            }
        };
        self.consumed += length;
        Ok(Some(event))
    }
}

fn violation(message: String) -> Fault {
    Fault::new(FaultKind::Protocol, message)
}

/// `ID SP KIND SP LENGTH LF BODY "end" LF`, and how many bytes that took.
fn read_reply(bytes: &[u8]) -> Result<Option<(Reply, usize)>, Fault> {
    let head = &bytes[..bytes.len().min(MAX_HEADER)];
    let Some(line_end) = memchr::memchr(b'\n', head) else {
        return if head.len() < MAX_HEADER { Ok(None) } else { Err(malformed(head)) };
    };
    let (id, kind, length) = read_header(&head[..line_end])?;
    let rest = &bytes[line_end + 1..];
    let trailer = rest.get(length..).unwrap_or_default();
    if trailer.starts_with(TRAILER) {
        let reply = Reply { id, kind, body: rest[..length].to_vec() };
        Ok(Some((reply, line_end + 1 + length + TRAILER.len())))
    } else if TRAILER.starts_with(trailer) {
        Ok(None)
    } else {
        Err(violation(format!(
            "a reply gives its length as {length}, but `end` and a newline do not follow that many bytes; \
             the length counts bytes, not characters"
        )))
    }
}

fn read_header(line: &[u8]) -> Result<(u64, Kind, usize), Fault> {
    let mut words = line.split(|byte| *byte == b' ');
    let number = |word| str::from_utf8(word).ok()?.parse::<u64>().ok();
    let (Some(id), Some(word), Some(length), None) =
        (words.next().and_then(number), words.next(), words.next().and_then(number), words.next())
    else {
        return Err(malformed(line));
    };
    let Some(kind) = Kind::from_word(word) else {
        let kinds = Kind::WORDS.map(|(_, word)| word).join(", ");
        return Err(violation(format!(
            "`{}` is not a kind of reply in version 1 of the protocol, which has {kinds}",
            word.escape_ascii()
        )));
    };
    if length > MAX_OUTPUT as u64 {
        return Err(Fault::flood("output"));
    }
    Ok((id, kind, length as usize))
}

fn malformed(line: &[u8]) -> Fault {
    violation(format!(
        "a reply's first line must be `reply MARK ID KIND LENGTH`, but after the mark came `{}`",
        line.escape_ascii()
    ))
}
