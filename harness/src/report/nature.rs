//! Says what sort of change turns one text into another, in words that hold nothing of the input.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::codec::edits::{Change, Texts, token};
use crate::util::escape;

/// A longer run of letters is most likely data.
const LONGEST_WORD: usize = 16;
pub const WHITE_SPACE: &str = "white space";
const WORD: &str = "a word or number";

/// The one respect in which two texts differ, if there is one.
pub fn only_difference(Texts { old, new }: Texts<'_>) -> Option<&'static str> {
    let alike_without = |is_left_out: fn(&u8) -> bool| {
        old.iter().filter(|byte| !is_left_out(byte)).eq(new.iter().filter(|byte| !is_left_out(byte)))
    };
    let (shorter, longer) = if old.len() < new.len() { (old, new) } else { (new, old) };
    if matches!(longer.strip_prefix(shorter), Some(b"\n" | b"\r\n")) {
        Some("the final newline")
    } else if alike_without(|byte| *byte == b'\r') {
        Some("line endings")
    } else if alike_without(u8::is_ascii_whitespace) {
        Some(WHITE_SPACE)
    } else if is_alike_but_for_case(old, new) {
        Some("letter case")
    } else if old.len() == new.len() && hash_lines(old) == hash_lines(new) {
        Some("the order of lines")
    } else {
        None
    }
}

fn is_alike_but_for_case(old: &[u8], new: &[u8]) -> bool {
    let (Ok(old), Ok(new)) = (str::from_utf8(old), str::from_utf8(new)) else { return false };
    old.chars().flat_map(char::to_uppercase).eq(new.chars().flat_map(char::to_uppercase))
}

/// A hash that does not depend on the order of the lines.
fn hash_lines(text: &[u8]) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    text.split(|byte| *byte == b'\n').map(|line| hasher.hash_one(line)).fold(0, u64::wrapping_add)
}

/// The sort of the first change in `lines`. `None` if it is only another word or number, which says little.
pub fn first_change(texts: Texts<'_>, lines: &Change, input: &[u8]) -> Option<String> {
    if lines.old.is_empty() || lines.new.is_empty() {
        let (text, deed) = if lines.old.is_empty() {
            (&texts.new[lines.new.clone()], "added")
        } else {
            (&texts.old[lines.old.clone()], "missing")
        };
        return Some(format!("a {}line is {deed}", if text.starts_with(b"\n") { "blank " } else { "" }));
    }
    let change = texts.changed_tokens(lines).into_iter().next()?;
    let place = landmark(&texts.old[change.old.end..], input).unwrap_or_default();
    match (sort_of(&texts.old[change.old]), sort_of(&texts.new[change.new])) {
        (old, new) if old == new => old.filter(|it| it != WORD).map(|it| format!("{it} is changed")),
        (Some(old), Some(new)) => Some(format!("{new} in place of {old}")),
        (old, new) => old
            .map(|old| format!("{old} is missing{place}"))
            .or(new.map(|new| format!("{new} is added{place}"))),
    }
}

/// The punctuation and the word that a text starts with, such as `</code`. That tells one place in an implementation
/// from another, unless the word comes from the input.
fn landmark(text: &[u8], input: &[u8]) -> Option<String> {
    let signs = text.iter().take(2).take_while(|byte| byte.is_ascii_punctuation()).count();
    let end = signs + token(&text[signs..]);
    let is_word =
        (1..=LONGEST_WORD).contains(&(end - signs)) && text[signs..end].iter().all(u8::is_ascii_alphabetic);
    let is_own = || !input.windows(end).any(|part| part.eq_ignore_ascii_case(&text[..end]));
    // A quote is most often the implementation's own, around a word that is not.
    let is_quoted = matches!(text[..signs], [.., b'"' | b'\'']);
    (signs > 0 && is_word && !is_quoted && is_own())
        .then(|| format!(" before `{}`", escape::prose(&text[..end])))
}

/// What a text starts with. Punctuation is quoted, since it is most often the implementation's own.
fn sort_of(text: &[u8]) -> Option<String> {
    Some(match &text[..token(text)] {
        [] => return None,
        [first, ..] if first.is_ascii_alphanumeric() => WORD.to_owned(),
        b" " => "a space".to_owned(),
        first @ [0..0x80] => format!("`{}`", escape::prose(first)),
        other if str::from_utf8(other).is_ok() => "a non-ASCII character".to_owned(),
        _ => "a byte that is not UTF-8".to_owned(),
    })
}
