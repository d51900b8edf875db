//! Plain words for the mistakes that people and their tools really make. No hint quotes the input.

use tribunal_normalizer::json::{self, ErrorKind};
use tribunal_normalizer::{catalog, context, preview};

type Hint = Option<&'static str>;

const EXACT_KEYS: &str = "keys must be spelt exactly, in lower case and with no padding";

pub fn catalog(input: &[u8], rejection: &catalog::Rejection) -> Hint {
    use catalog::Cause::*;
    let (before, rest) = input.split_at(rejection.input_offset);
    let line = input[before.len() - rejection.byte_offset..].split(|&byte| byte == b'\n').next()?;
    let cause = rejection.cause;
    // A file of the wrong form often trips a limit first, and its form is the thing to fix.
    wrong_encoding(input).or_else(|| wrong_layout(input)).or_else(|| match cause {
        BatchTooLarge => Some("split the records into smaller batches"),
        TooManyRecords => Some("blank lines count too; split the records into smaller batches"),
        EmptyLine | NotAnObject if line.trim_ascii().is_empty() => {
            Some("remove the blank line: every line holds a record, and at most one newline ends the file")
        }
        LineTooLong | Syntax(ErrorKind::TrailingBytes) if contains(line, b"}\r{") => {
            Some("the lines end in a bare carriage return; save the file with LF or CRLF line ends")
        }
        InvalidUtf8 => Some(LEGACY_ENCODING),
        NotAnObject if rest.starts_with(b"[") => Some(ARRAY),
        NotAnObject => {
            stray_text(rest).or(Some(r#"a line looks like {"id": "a1", "label": "Tea", "quantity": 2}"#))
        }
        Syntax(ErrorKind::TrailingBytes) if rest.starts_with(b",") => {
            Some("records are separated by a newline alone; remove the comma")
        }
        Syntax(ErrorKind::TrailingBytes) if rest.starts_with(b"{") => {
            Some("put each record on a line of its own")
        }
        Syntax(_) if rest.starts_with(b"\n") || rest.starts_with(b"\r\n") => Some(SPLIT_RECORD),
        Syntax(kind) => syntax(kind, before, rest),
        UnknownKey if rest.split(|&byte| byte == b':').next()?.contains(&b'\\') => {
            Some("keys are compared as they are written, so they may not hold escapes")
        }
        UnknownKey => Some(EXACT_KEYS),
        IdNotString | LabelNotString => wanted_string(rest),
        QuantityNotInteger => wanted_number(rest),
        IdTooLong | LabelTooLong => Some("the limit counts UTF-8 bytes, and a character takes up to four"),
        _ => None,
    })
}

pub fn context(input: &[u8], rejection: &context::Rejection) -> Hint {
    use context::Cause::*;
    let (before, rest) = input.split_at(rejection.offset);
    wrong_encoding(input).or_else(|| match rejection.cause {
        InvalidUtf8 => Some(LEGACY_ENCODING),
        Syntax(kind) => syntax(kind, before, rest),
        NotAnObject => wanted_object(rest),
        UnknownField => Some(EXACT_KEYS),
        WrongType("a string") => wanted_string(rest),
        WrongType("an integer" | "a number") => wanted_number(rest),
        WrongType("true or false") if rest.starts_with(b"\"") => Some("write a boolean without quotes"),
        WrongType("an array") if rest.starts_with(b"\"") => {
            Some("put square brackets around even a single item")
        }
        _ => None,
    })
}

pub fn preview(input: &[u8], rejection: &preview::Rejection) -> Hint {
    use preview::Cause::*;
    let (before, rest) = input.split_at(rejection.offset);
    wrong_encoding(input).or_else(|| match rejection.cause {
        TooLarge => Some("every byte counts: indentation, escapes and the final newline too"),
        InvalidUtf8 => Some(LEGACY_ENCODING),
        Syntax(_) if input.is_empty() => Some("the input is empty; to say that there is none, pass --absent"),
        Syntax(kind) => syntax(kind, before, rest),
        NotAnObject => wanted_object(rest),
        UnknownKey => Some(EXACT_KEYS),
        TitleNotString => wanted_string(rest),
        QuantityNotInteger => wanted_number(rest),
        _ => None,
    })
}

pub fn fixture(input: &[u8], error: &catalog::FixtureError) -> Hint {
    use catalog::FixtureProblem::*;
    let (before, rest) = input.split_at(error.offset);
    wrong_encoding(input).or_else(|| match error.problem {
        InvalidUtf8 => Some(LEGACY_ENCODING),
        Syntax(kind) => syntax(kind, before, rest),
        BadCode => wanted_number(rest),
        _ => None,
    })
}

const LEGACY_ENCODING: &str = "the file may be in Windows-1252 or another legacy encoding; save it as UTF-8";
const ARRAY: &str = "this is a JSON array; the contract takes one object a line (`jq -c '.[]'` converts it)";
const SPLIT_RECORD: &str =
    "the line ends inside a record; a pretty-printed object must go on one line (`jq -c .` converts it)";

fn wrong_encoding(input: &[u8]) -> Hint {
    match input {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Some("the file is UTF-32; save it as UTF-8"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] => {
            Some("the file is UTF-16; save it as UTF-8")
        }
        [0x1F, 0x8B, ..] | [b'P', b'K', 3, 4, ..] => Some("the file is compressed; unpack it first"),
        _ => None,
    }
}

/// The ways in which a whole file fails to be JSON Lines.
fn wrong_layout(input: &[u8]) -> Hint {
    let first_line = input.split(|&byte| byte == b'\n').next()?.trim_ascii();
    match first_line {
        _ if json::bom_len(input) > 0 => Some(
            "the file starts with a byte-order mark, which a catalog may not have; save it as UTF-8 without one",
        ),
        [b'[', ..] => Some(ARRAY),
        [b'{'] => Some(SPLIT_RECORD),
        _ => None,
    }
}

fn syntax(kind: ErrorKind, before: &[u8], rest: &[u8]) -> Hint {
    use ErrorKind::*;
    let previous = before.trim_ascii_end().last();
    match (kind, rest) {
        (_, []) if before[json::bom_len(before)..].trim_ascii().is_empty() => Some("the input is empty"),
        (_, []) => Some("the input ends too early; it may have been cut off"),
        (BadEscape, _) => {
            Some(r"a backslash is written `\\`, as in a Windows path, and `\u` takes four hex digits")
        }
        (LoneSurrogate, _) => {
            Some("the text may have been cut in the middle of an emoji or another rare character")
        }
        (ControlInString | UnclosedString, _) => {
            Some(r"close the string, or write a tab as `\t` and a line break as `\n`")
        }
        (ExpectedKey | ExpectedValue, [b'}' | b']', ..]) if previous == Some(&b',') => {
            Some("JSON allows no trailing comma; remove it")
        }
        (ExpectedObjectEnd | ExpectedArrayEnd, [b'0'..=b'9', ..]) if before.ends_with(b"0") => {
            Some("a number may not have leading zeros")
        }
        (ExpectedKey, [b'0'..=b'9', ..]) if matches!(before, [.., b'0'..=b'9', b',']) => {
            Some("a number may not hold a comma, whether for thousands or for decimals")
        }
        (ExpectedKey, [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..]) => Some("put the key in double quotes"),
        (TrailingBytes, [b'{', ..]) => Some("the contract takes one object, not several"),
        (ExpectedValue, [b'+' | b'.', ..]) => Some("a number starts with a digit or a minus"),
        (ExpectedValue | BadLiteral, [b'a'..=b'z' | b'A'..=b'Z', ..]) | (LoneMinus, [_, b'I', ..]) => Some(
            "text needs double quotes; the only bare words are true, false and null, so there is no NaN, None or True",
        ),
        (ExpectedObjectEnd | ExpectedArrayEnd, [b'"' | b'{' | b'a'..=b'z' | b'A'..=b'Z', ..]) => {
            Some(r#"a comma may be missing, or a quote inside a string may need to be written `\"`"#)
        }
        _ => stray_text(rest),
    }
}

/// What editors, shells and chat windows leave between tokens.
fn stray_text(rest: &[u8]) -> Hint {
    match rest.utf8_chunks().next()?.valid().chars().next()? {
        '\'' => Some("JSON takes double quotes, not single quotes"),
        '\u{2018}'..='\u{201E}' => Some("these are typographic quotes; JSON takes straight double quotes"),
        '/' | '#' => Some("JSON has no comments"),
        '`' => Some("remove the Markdown code fence"),
        '\u{FEFF}' => Some("a byte-order mark stands here, as happens when files are joined; remove it"),
        '\0' | '\u{1A}' => Some("a NUL or end-of-file control byte stands here; remove it"),
        '\u{A0}' | '\u{2000}'..='\u{200D}' | '\u{202F}' | '\u{3000}' => {
            Some("this is a no-break or other special space; JSON takes only plain spaces and tabs")
        }
        _ => None,
    }
}

fn wanted_object(rest: &[u8]) -> Hint {
    match rest {
        [b'[', ..] => Some("this is a JSON array; the contract takes one object"),
        [b'"', b'{', ..] => Some("this is a string that holds JSON; it was encoded twice"),
        _ => None,
    }
}

fn wanted_string(rest: &[u8]) -> Hint {
    matches!(rest, [b'-' | b'0'..=b'9', ..]).then_some("this is a number; put it in double quotes")
}

fn wanted_number(rest: &[u8]) -> Hint {
    let mut after_digits = rest.iter().skip_while(|byte| matches!(byte, b'-' | b'0'..=b'9'));
    match rest {
        [b'"', b'-' | b'0'..=b'9', ..] => Some("this is a quoted number; write it without the quotes"),
        [b'-' | b'0'..=b'9', ..] if matches!(after_digits.next(), Some(b'.' | b'e' | b'E')) => {
            Some("write an integer as digits alone, with no fraction or exponent")
        }
        _ => None,
    }
}

fn contains(haystack: &[u8], needle: &[u8]) -> bool {
    memchr::memmem::find(haystack, needle).is_some()
}
