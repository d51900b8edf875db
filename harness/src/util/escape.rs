//! Makes users' bytes safe to show: on one line, with nothing that a terminal, XML or a CI runner obeys.

use std::fmt::Write;

use unicode_general_category::{GeneralCategory as Category, get_general_category};
use unicode_width::UnicodeWidthChar;

/// Exact data. Two different byte strings never look alike through invisible characters: backslashes are
/// doubled, and invalid bytes, invisible characters and combining marks are spelled out.
pub fn data(bytes: &[u8]) -> String {
    escape(bytes, |c| c == '\\' || is_invisible(c))
}

/// Text for people to read, such as a message. Only what is unsafe is spelled out.
pub fn prose(text: impl AsRef<[u8]>) -> String {
    escape(text.as_ref(), is_unsafe)
}

/// Text in Python's notation. What cannot be seen is spelled as Python would, so that it can be pasted back.
pub fn python(bytes: impl AsRef<[u8]>) -> String {
    python_piece(bytes.as_ref().trim_ascii_end())
}

/// The same for a piece of such text, whose last spaces matter.
pub fn python_piece(bytes: &[u8]) -> String {
    let spell = |c: char| match u32::from(c) {
        _ if !is_invisible(c) => c.to_string(),
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ ..0x1_0000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    prose(String::from_utf8_lossy(bytes).chars().map(spell).collect::<String>())
}

/// A name as it stands in ids and locks. The set escaped is fixed, so no Unicode update changes an id.
pub fn name(text: &str) -> String {
    escape(text.as_bytes(), |c| c == '\\' || is_unsafe(c))
}

/// [`prose`] for each line, with the lines kept.
pub fn lines(text: impl AsRef<[u8]>) -> String {
    let lines = text.as_ref().trim_ascii_end().split(|byte| *byte == b'\n');
    lines.map(prose).collect::<Vec<_>>().join("\n")
}

/// The words as a command line that a shell reads back as those words.
pub fn command(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quote = |word: &str| {
        if word.chars().any(is_unsafe) || word.contains("##[") {
            // Only `$'...'` can spell such characters out.
            let bytes = word.as_bytes().escape_ascii().to_string();
            format!("$'{}'", bytes.replace('[', "\\x5b"))
        } else {
            shlex::try_quote(word).expect("NUL is among the unsafe characters").into_owned()
        }
    };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Makes pieces that were escaped apart safe to show side by side, where they could spell a `##[` between them.
pub fn join(pieces: &mut [String]) {
    let mut hashes = 0;
    for piece in pieces {
        let leading = piece.len() - piece.trim_start_matches('#').len();
        if hashes + leading >= 2 && piece[leading..].starts_with('[') {
            piece.replace_range(leading..=leading, "\\x5b");
        }
        let trailing = piece.len() - piece.trim_end_matches('#').len();
        hashes = if trailing == piece.len() { hashes + trailing } else { trailing };
    }
}

/// Escaped text in pieces, with true for each piece that spells out one byte or character.
pub fn split(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let length = match rest.as_bytes() {
            [] => return None,
            [b'\\', b'u', b'{', ..] => rest.find('}').map_or(2, |end| end + 1),
            [b'\\', b'u', ..] => 6,
            [b'\\', b'U', ..] => 10,
            [b'\\', b'x', ..] => 4,
            [b'\\', ..] => 2,
            _ => rest.find('\\').unwrap_or(rest.len()),
        };
        let piece;
        (piece, rest) = rest.split_at(rest.ceil_char_boundary(length));
        Some((piece, piece.starts_with('\\') && piece != "\\\\"))
    })
}

/// Whether a terminal, XML or a CI runner could act on the character.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether a reader could miss the character, or take it for another.
pub fn is_invisible(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_control();
    }
    is_unsafe(c)
        || c.width() == Some(0)
        || matches!(c, '\u{115f}' | '\u{2800}' | '\u{fffd}')
        || matches!(
            get_general_category(c),
            Category::Format | Category::SpaceSeparator | Category::PrivateUse | Category::Unassigned
        )
}

fn escape(bytes: &[u8], is_spelled_out: impl Fn(char) -> bool) -> String {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'\\' | b'#');
    if bytes.iter().all(is_plain) {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            // GitHub's runner obeys `##[command]` anywhere in a line.
            let opens_command = c == '[' && text.ends_with("##");
            let _ = match c {
                _ if !opens_command && !is_spelled_out(c) => text.write_char(c),
                '\n' | '\r' | '\t' | '\\' => write!(text, "{}", c.escape_default()),
                _ if c.is_ascii() => write!(text, "\\x{:02x}", u32::from(c)),
                _ => write!(text, "{}", c.escape_unicode()),
            };
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_spells_out_what_cannot_be_seen() {
        let shown = data(b"a\\n\n\x1b[0m\xff\0\xc2\xa0e\xcc\x81\xc3\xa9\xef\xbb\xbf ##[error]");
        assert_eq!(shown, r"a\\n\n\x1b[0m\xff\x00\u{a0}e\u{301}é\u{feff} ##\x5berror]");
    }

    #[test]
    fn prose_keeps_backslashes_and_accents() {
        assert_eq!(lines("a\\b e\u{301}\r\n\u{9b}\u{202e}\n\n"), "a\\b e\u{301}\\r\n\\u{9b}\\u{202e}");
    }

    #[test]
    fn pieces_spell_no_command_between_them() {
        let mut pieces = ["a#", "", "#", "[b#", "#[", "["].map(str::to_owned);
        join(&mut pieces);
        assert_eq!(pieces.concat(), r"a##\x5bb##\x5b[");
    }

    #[test]
    fn a_shell_reads_a_command_back() {
        let words = ["plain", "two words", "it's", "$HOME *", "line\nbreak\x1b'é", "##[x]", ""];
        let script = format!("printf '%s\\0' {}", command(words));
        assert!(!script.contains(['\n', '\x1b']) && !script.contains("##["));
        let output = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), words.join("\0") + "\0");
    }
}
