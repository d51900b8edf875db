//! Reads the inputs and options that `diff` and `add` are given.

use std::collections::HashMap;
use std::path::Path;

use tribunal_bridge::{OptionValue, Options};

use crate::suite::Suite;
use crate::util::files::Pattern;
use crate::util::source::{read_bytes, read_file_or_stream, read_limited};
use crate::util::{Error, Result, platform, refuse};

/// The most cases that a list of lines can make at once.
const MAX_LINES: usize = 1_000_000;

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

/// One of those, every file in and below a folder, or the files that a pattern matches.
pub fn read(suite: &Suite, path: &Path, purpose: Purpose) -> Result<Vec<Input>> {
    let pattern = path
        .to_str()
        .filter(|text| text.contains('*') && !path.exists())
        .and_then(|it| Pattern::new(it).ok());
    let (base, files) = match pattern {
        Some(pattern) => (pattern.base(), pattern.files(Path::new("."), |path| suite.shows_file(path))?),
        None if path.is_dir() => (path.to_owned(), suite.files_below(path)?),
        None if path == "-" || path.exists() => {
            return Ok(vec![Input { label: String::new(), bytes: read_one(suite, path, purpose)? }]);
        }
        None => {
            refuse!("there is no file {}; to give the input itself, pipe it to `--input -`", path.display())
        }
    };
    if files.is_empty() {
        refuse!("there are no files in {}", path.display());
    }
    let input = |file: &Path| {
        purpose.permit(suite, file)?;
        let name = || if suite.shows_file(file) { file } else { Path::new("a hidden file") };
        let bytes = read_bytes(file).map_err(|cause| Error::reading(name())(cause))?;
        Ok(Input { label: file.strip_prefix(&base).unwrap_or(file).to_string_lossy().into_owned(), bytes })
    };
    files.iter().map(|file| input(file)).collect()
}

/// Refuses a folder in which a third of the files come in pairs, since one of each is then likely to be an answer.
pub fn refuse_pairs(folder: &Path, inputs: &[Input]) -> Result<()> {
    let mut by_stem = HashMap::<_, Vec<_>>::new();
    for path in inputs.iter().map(|input| Path::new(&input.label)) {
        by_stem.entry((path.parent(), path.file_prefix())).or_default().push(path.extension());
    }
    // `1.5.txt` and `1.6.txt` are no pair.
    let paired =
        by_stem.values().filter(|kinds| kinds.iter().any(|kind| *kind != kinds[0])).flatten().count();
    if 3 * paired >= inputs.len() && paired > 0 {
        refuse!(
            "{paired} of the files in {0} differ only in their extensions, as inputs and their answers do. [[sources]] in \
             suite.toml reads such pairs in place. To add files as inputs, give a pattern, such as --input '{0}/**/*.txt'",
            folder.display()
        );
    }
    Ok(())
}

/// One input for each line of each list. The line ends, LF or CRLF, a byte-order mark and any blank lines at the end
/// belong to the list.
pub fn lines(lists: &[Input]) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for Input { label, bytes } in lists {
        if matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            refuse!("the list of lines is UTF-16; save it as UTF-8");
        } else if bytes.contains(&b'\r') && !bytes.contains(&b'\n') {
            refuse!("the list's lines end in CR alone; save it with LF or CRLF");
        }
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        // The last line that is not blank is kept whole, with any blanks at its end.
        let (filled, rest) = text.split_at(text.trim_ascii_end().len());
        let end = memchr::memchr(b'\n', rest).map_or(text.len(), |at| filled.len() + at + 1);
        let text = if filled.is_empty() { filled } else { &text[..end] };
        if inputs.len() + memchr::memchr_iter(b'\n', filled).count() >= MAX_LINES {
            refuse!(
                "the list has over {MAX_LINES} lines; add it in parts, each with a --manifest of its own"
            );
        }
        let separator = if label.is_empty() { "" } else { "-" };
        let input = |(index, line): (usize, &[u8])| Input {
            label: format!("{label}{separator}{}", index + 1),
            bytes: line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line).to_vec(),
        };
        inputs.extend(text.split_inclusive(|byte| *byte == b'\n').enumerate().map(input));
    }
    Ok(inputs)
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
