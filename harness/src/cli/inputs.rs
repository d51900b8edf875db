//! Reads the inputs and options that `diff` and `add` are given.

use std::path::Path;

use tribunal_bridge::{OptionValue, Options};

use crate::suite::Suite;
use crate::util::source::{read_bytes, read_file_or_stream, read_limited};
use crate::util::{Error, Result, platform, refuse};

/// Exact bytes, and where they came from.
pub struct Input {
    /// The file's path within the folder, the line's number, both, or nothing for a single input.
    pub label: String,
    pub bytes: Vec<u8>,
}

/// What will be done with an input, which decides whether a hidden file may be one.
#[derive(Clone, Copy)]
pub enum Purpose {
    Show,
    Publish,
    Hide,
}

impl Purpose {
    fn permit(self, suite: &Suite, path: &Path) -> Result<()> {
        match self {
            Self::Show if !suite.shows_file(path) => {
                refuse!("that input takes in the suite's hidden cases; --reveal shows them")
            }
            Self::Publish if suite.is_hidden(path) => {
                refuse!("that would publish a hidden case's file; add it with --hidden. Nothing was written")
            }
            _ => Ok(()),
        }
    }
}

/// A file, a pipe, or stdin for `-`.
pub fn read_one(suite: &Suite, path: &Path, purpose: Purpose) -> Result<Vec<u8>> {
    if path == "-" {
        // The shell may have opened a hidden file for us.
        purpose.permit(suite, Path::new(platform::STDIN_PATH))?;
        read_limited(std::io::stdin().lock(), 0).map_err(Error::reading(Path::new("stdin")))
    } else {
        purpose.permit(suite, path)?;
        read_file_or_stream(path).map_err(Error::reading(path))
    }
}

/// One of those, or every file in and below a folder.
pub fn read(suite: &Suite, path: &Path, purpose: Purpose) -> Result<Vec<Input>> {
    if path != "-" && !path.exists() {
        refuse!("there is no file {}; to give the input itself, pipe it to `--input -`", path.display());
    } else if !path.is_dir() {
        return Ok(vec![Input { label: String::new(), bytes: read_one(suite, path, purpose)? }]);
    }
    let input = |file: &Path| {
        purpose.permit(suite, file)?;
        let name = || if suite.shows_file(file) { file } else { Path::new("a hidden file") };
        let bytes = read_bytes(file).map_err(|cause| Error::reading(name())(cause))?;
        Ok(Input { label: file.strip_prefix(path).unwrap_or(file).to_string_lossy().into_owned(), bytes })
    };
    match suite.files_below(path)? {
        files if files.is_empty() => refuse!("there are no files in {}", path.display()),
        files => files.iter().map(|file| input(file)).collect(),
    }
}

/// One input for each line. The line ends, LF or CRLF, and a byte-order mark belong to the list.
pub fn lines(Input { label, bytes }: Input) -> Result<Vec<Input>> {
    if matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        refuse!("the list of lines is UTF-16; save it as UTF-8");
    } else if bytes.contains(&b'\r') && !bytes.contains(&b'\n') {
        refuse!("the list's lines end in CR alone; save it with LF or CRLF");
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let separator = if label.is_empty() { "" } else { "-" };
    let input = |(index, line): (usize, &[u8])| {
        let line = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        Input { label: format!("{label}{separator}{}", index + 1), bytes: line.to_vec() }
    };
    Ok(text.split_inclusive(|byte| *byte == b'\n').enumerate().map(input).collect())
}

/// The suite's options, with each `NAME=VALUE` applied. A boolean's `=true` may be left out.
pub fn options(suite: &Suite, assignments: &[String]) -> Result<Options> {
    assignments.iter().try_fold(suite.config.options.clone(), |options, assignment| {
        let (name, text) =
            assignment.split_once('=').map_or((&assignment[..], None), |(name, text)| (name, Some(text)));
        let value = match (options.values().get(name), text) {
            (Some(OptionValue::Boolean(_)), Some(text)) => {
                text.to_lowercase().parse().ok().map(OptionValue::Boolean)
            }
            (Some(OptionValue::Integer(_)), Some(text)) => text.parse().ok().map(OptionValue::Integer),
            (_, None) => Some(OptionValue::Boolean(true)),
            _ => None,
        };
        let value = value.unwrap_or_else(|| OptionValue::String(text.unwrap_or_default().to_owned()));
        suite.config.set_option(&options, name, value).or_else(|why| refuse!("--set {assignment}: {why}"))
    })
}
