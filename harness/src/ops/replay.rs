//! Writes the shell command that shows a finding again.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;

use tribunal_bridge::Request;

use crate::suite::Suite;
use crate::target::Target;
use crate::util::{Digest, escape};

/// An input that takes more characters than this to spell out goes to a file.
const LONGEST: usize = 2000;

/// A `tribunal diff` of exactly this request, for any POSIX shell.
/// A long input is written to a file in the system's temporary folder, or spelled out after all if that fails.
pub fn replay(suite: &Suite, candidate: &Target, request: &Request) -> String {
    let format = quoted_format(&request.input);
    let file = (format.len() > LONGEST).then(|| write_file(&request.input)).flatten();
    let start = if file.is_some() { String::new() } else { format!("printf {format} | ") };
    let mut words = vec!["tribunal".to_owned(), "diff".to_owned(), suite_argument(suite)];
    if candidate.arguments.is_empty() {
        // A closure that is in no test target can be run only by its own program, and only on a case.
        words[1] = "add".to_owned();
        words.push(format!("fuzz-{}", Digest::of([&request.input]).short()));
    }
    words.extend(["--input".to_owned(), file.unwrap_or_else(|| "-".to_owned())]);
    for (name, value) in request.options.differing_from(&suite.config.options) {
        words.extend(["--set".to_owned(), format!("{name}={value}")]);
    }
    words.extend(timeout_flag(suite));
    start + &escape::command(words.iter().chain(&candidate.arguments))
}

/// The suite's folder, in a spelling that cannot be taken for a flag.
pub fn suite_argument(suite: &Suite) -> String {
    let dir = suite.dir.display().to_string();
    if dir.starts_with('-') { format!("./{dir}") } else { dir }
}

/// The flag that repeats the run's deadline, if that is not the suite's own.
pub fn timeout_flag(suite: &Suite) -> Option<String> {
    suite.context.timeout.map(|timeout| format!("--timeout={}", humantime::format_duration(timeout)))
}

/// A format for `printf`, in whichever quotes leave it easier to read.
fn quoted_format(input: &[u8]) -> String {
    let is_plain_in_double_quotes = |byte: &u8| (b' '..=b'~').contains(byte) && !b"\"$`\\!".contains(byte);
    let quote =
        if input.contains(&b'\'') && input.iter().all(is_plain_in_double_quotes) { '"' } else { '\'' };
    format!("{quote}{}{quote}", printf_format(input, quote))
}

fn printf_format(input: &[u8], quote: char) -> String {
    let mut format = String::new();
    for &byte in input {
        let is_special = char::from(byte) == quote
            || (byte == b'-' && format.is_empty())
            || (byte == b'[' && format.ends_with("##"));
        let _ = match byte {
            b'\n' => format.write_str("\\n"),
            b'\\' => format.write_str("\\\\"),
            b'%' => format.write_str("%%"),
            b' '..=b'~' if !is_special => format.write_char(byte.into()),
            _ => write!(format, "\\{byte:03o}"),
        };
    }
    format
}

/// The file is named after its content, so the same finding gets the same command in every run.
fn write_file(input: &[u8]) -> Option<String> {
    let path = std::env::temp_dir().join(format!("tribunal-fuzz-{}", Digest::of([input]).short()));
    let is_there = match File::create_new(&path) {
        Ok(mut file) => file.write_all(input).is_ok(),
        Err(_) => path.is_file() && std::fs::read(&path).is_ok_and(|bytes| bytes == input),
    };
    path.into_os_string().into_string().ok().filter(|_| is_there)
}

#[cfg(test)]
mod tests {
    use super::quoted_format;

    #[test]
    fn a_shell_prints_every_byte_back() {
        let all: Vec<u8> = b"-##[%s\\n\x011".iter().copied().chain(0..=255).collect();
        for input in [&all[..], b"-f('a', '%s ##[')", b"f('$HOME `x` \\ \"')"] {
            let script = format!("printf {}", quoted_format(input));
            assert!(!script.contains("##["));
            assert_eq!(
                std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout,
                input
            );
        }
        assert_eq!(quoted_format(b"f('a')"), "\"f('a')\"");
    }
}
