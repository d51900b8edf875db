//! Finds what sort of change turns one text into another. What it finds holds nothing of the input.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::codec::edits::{Change, Texts, token};
use crate::util::escape;

/// A longer run of letters is most likely data.
const LONGEST_WORD: usize = 16;
/// No more changes than this are told apart in one text.
pub const MAX_EDITS: usize = 20_000;

/// A way in which two texts can differ that are otherwise the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Respect {
    FinalNewline,
    LineEndings,
    WhiteSpace,
    LetterCase,
    LineOrder,
}

/// One change in a text. `before` is the punctuation and the word that follow it, escaped.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Line { is_added: bool, is_blank: bool },
    Token { is_added: bool, token: Token, before: Option<String> },
    Changed(Token),
    Replaced { old: Token, new: Token },
}

/// The sort of a piece of text.
#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    WordOrNumber,
    Space,
    /// It is quoted, since it is most often the implementation's own.
    Punctuation(u8),
    NonAscii,
    NotUtf8,
}

/// The one respect in which two texts differ, if there is one.
pub fn only_difference(Texts { old, new }: Texts<'_>) -> Option<Respect> {
    let alike_without = |is_left_out: fn(&u8) -> bool| {
        old.iter().filter(|byte| !is_left_out(byte)).eq(new.iter().filter(|byte| !is_left_out(byte)))
    };
    let (shorter, longer) = if old.len() < new.len() { (old, new) } else { (new, old) };
    if matches!(longer.strip_prefix(shorter), Some(b"\n" | b"\r\n")) {
        Some(Respect::FinalNewline)
    } else if alike_without(|byte| *byte == b'\r') {
        Some(Respect::LineEndings)
    } else if alike_without(u8::is_ascii_whitespace) {
        Some(Respect::WhiteSpace)
    } else if is_alike_but_for_case(old, new) {
        Some(Respect::LetterCase)
    } else if old.len() == new.len() && hash_lines(old) == hash_lines(new) {
        Some(Respect::LineOrder)
    } else {
        None
    }
}

/// The one respect in which two texts would differ if this were the only change.
pub fn respect_of(Texts { old, new }: Texts<'_>, change: &Change) -> Option<Respect> {
    let is_last = change.old.end == old.len() && change.new.end == new.len();
    match only_difference(Texts { old: &old[change.old.clone()], new: &new[change.new.clone()] })? {
        Respect::FinalNewline if !is_last => Some(Respect::WhiteSpace),
        respect => Some(respect),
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
pub fn first_change(texts: Texts<'_>, lines: &Change, input: &[u8]) -> Option<Edit> {
    if lines.old.is_empty() || lines.new.is_empty() {
        let is_added = lines.old.is_empty();
        let text = if is_added { &texts.new[lines.new.clone()] } else { &texts.old[lines.old.clone()] };
        return Some(Edit::Line { is_added, is_blank: text.starts_with(b"\n") });
    }
    change_of_tokens(texts, texts.changed_tokens(lines).into_iter().next()?, input)
}

/// The first `limit` changes, each with its sort, and whether those are all.
pub fn each_edit(texts: Texts<'_>, input: &[u8], limit: usize) -> (Vec<(Change, Option<Edit>)>, bool) {
    let mut edits = Vec::new();
    for lines in texts.changed_lines() {
        let is_whole_lines = lines.old.is_empty() || lines.new.is_empty();
        if is_whole_lines {
            let each = each_line(texts, &lines).map(|line| (line.clone(), first_change(texts, &line, input)));
            edits.extend(each.take(limit + 1));
        }
        for change in (!is_whole_lines).then(|| texts.all_changed_tokens(&lines)).into_iter().flatten() {
            let Some(change) = change.filter(|_| edits.len() <= limit) else { return (edits, false) };
            for (index, part) in texts.parts_of(&change).into_iter().take(limit + 1).enumerate() {
                // The first part has the words that the whole change has as the first difference.
                let described = if index == 0 { change.clone() } else { part.clone() };
                edits.push((part, change_of_tokens(texts, described, input)));
            }
        }
        if edits.len() > limit {
            return (edits, false);
        }
    }
    (edits, true)
}

/// A change for each of some lines that are added, or that are missing.
fn each_line<'t>(texts: Texts<'t>, lines: &Change) -> impl Iterator<Item = Change> + use<'t> {
    let (is_added, mut old, mut new) = (lines.old.is_empty(), lines.old.start, lines.new.start);
    let text = if is_added { &texts.new[lines.new.clone()] } else { &texts.old[lines.old.clone()] };
    text.split_inclusive(|byte| *byte == b'\n').map(move |line| {
        let starts = (old, new);
        *(if is_added { &mut new } else { &mut old }) += line.len();
        Change { old: starts.0..old, new: starts.1..new }
    })
}

fn change_of_tokens(texts: Texts<'_>, change: Change, input: &[u8]) -> Option<Edit> {
    let before = landmark(&texts.old[change.old.end..], input);
    match (first_token(&texts.old[change.old]), first_token(&texts.new[change.new])) {
        (old, new) if old == new => old.filter(|token| *token != Token::WordOrNumber).map(Edit::Changed),
        (Some(old), Some(new)) => Some(Edit::Replaced { old, new }),
        (old, new) => Some(Edit::Token { is_added: old.is_none(), token: old.or(new)?, before }),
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
    (signs > 0 && is_word && !is_quoted && is_own()).then(|| escape::prose(&text[..end]))
}

fn first_token(text: &[u8]) -> Option<Token> {
    Some(match &text[..token(text)] {
        [] => return None,
        [first, ..] if first.is_ascii_alphanumeric() => Token::WordOrNumber,
        b" " => Token::Space,
        [first @ 0..0x80] => Token::Punctuation(*first),
        other if str::from_utf8(other).is_ok() => Token::NonAscii,
        _ => Token::NotUtf8,
    })
}
