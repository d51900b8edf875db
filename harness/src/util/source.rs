//! Reads files within a size limit, and points at mistakes in them.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::{Error, Result, conflict, escape};

/// The most bytes in any file that a suite reads: a manifest, a data file, an input, a lock.
pub const MAX_FILE: u64 = 256 << 20;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A file's exact bytes. A pipe or a device is refused, since reading one might never end.
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    require_readable(path)?;
    read_file_or_stream(path)
}

/// Up to `length` bytes from the start of a regular file of any size.
pub fn read_start(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    if !path.is_file() {
        require_readable(path)?;
    }
    read_limited(File::open(path)?.take(length), 0)
}

/// For a path from the command line, where a pipe such as `<(command)` is given on purpose.
pub fn read_file_or_stream(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > MAX_FILE { Err(too_large()) } else { read_limited(file, length as usize) }
}

/// Refuses what is endless or too large without opening it, since opening a pipe waits for a writer.
pub fn require_readable(path: &Path) -> io::Result<()> {
    match path.metadata()? {
        file if file.is_file() && file.len() > MAX_FILE => Err(too_large()),
        other if other.is_file() || other.is_dir() => Ok(()),
        _ => Err(io::Error::other("it is a pipe, a socket or a device, not a regular file")),
    }
}

/// Everything in a stream, which is refused as soon as it passes the limit.
pub fn read_limited(stream: impl Read, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected);
    stream.take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE { Err(too_large()) } else { Ok(bytes) }
}

pub fn too_large() -> io::Error {
    io::Error::other(format!("it is over the limit of {} MiB", MAX_FILE >> 20))
}

/// A UTF-8 file, and the name that messages give it.
pub struct Source {
    pub label: String,
    /// The content after any byte-order mark.
    pub text: String,
    /// The byte-order mark, or nothing.
    pub mark: &'static str,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(read_bytes(path), path.display().to_string())
    }

    /// The text of what was read, or why there is none, under the name `label`.
    pub fn decode(read: io::Result<Vec<u8>>, label: String) -> Result<Self> {
        let bytes = read.map_err(Error::reading(Path::new(&label)))?;
        let is_utf16 = matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, ..] | [_, 0, ..]);
        if is_utf16 {
            return Err(located(&label, "", "the file is UTF-16 or UTF-32; save it as UTF-8".to_owned()));
        }
        let mut text = String::from_utf8(bytes).map_err(|error| {
            let before = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
            located(
                &label,
                before.trim_start_matches(BYTE_ORDER_MARK),
                "this byte is not UTF-8; save the file as UTF-8".to_owned(),
            )
        })?;
        let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        text.drain(..mark.len());
        Ok(Self { label, text, mark })
    }

    /// A mistake at this byte of the text.
    pub fn error(&self, offset: usize, message: impl Into<String>) -> Error {
        located(&self.label, &self.text[..self.text.floor_char_boundary(offset)], message.into())
    }

    pub fn parse_toml<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text)
            .map_err(|error| self.syntax_error(error.span().unwrap_or_default(), error.message()))
    }

    /// A parser's complaint, unless the text there only looks right, as text pasted from a page may.
    pub fn syntax_error(&self, span: Range<usize>, message: &str) -> Error {
        if let Some(at) = conflict::first_marker(&self.text) {
            return self.error(at, "this is a marker of a merge conflict, which is not resolved yet");
        }
        let rest = self.text.get(span.start..).unwrap_or_default().char_indices();
        // Inside a string these characters are in order.
        let mut bare = rest.take_while(|(at, c)| *at <= span.len() && !matches!(c, '"' | '\'' | '#' | '\n'));
        let cause = |c: char| match c {
            '“' | '”' | '‘' | '’' => Some("a curly quote; use a plain one".to_owned()),
            _ if !c.is_ascii() && escape::is_invisible(c) => {
                Some(format!("an invisible character, U+{:04X}; delete it or type a space", u32::from(c)))
            }
            _ => None,
        };
        match bare.find_map(|(at, c)| Some((at, cause(c)?))) {
            Some((at, cause)) => self.error(span.start + at, cause),
            None => self.error(span.start, message),
        }
    }
}

fn located(label: &str, before: &str, message: String) -> Error {
    let line_so_far = before.rsplit('\n').next().unwrap_or_default();
    let (line, column) = (before.matches('\n').count() + 1, line_so_far.chars().count() + 1);
    Error::File { path: label.to_owned(), line, column, message }
}
