//! Finds which lines, and which words in them, turn one text into another. The texts need not be UTF-8.

use std::ops::Range;

use similar::DiffTag;
use similar::algorithms::{Capture, myers};

/// Past this many lines or tokens from the first difference, the rest counts as one change. So the work is bounded
/// with no clock, and the result is the same in every run.
const MAX_LINES: usize = 50_000;
const MAX_TOKENS: usize = 2_000;

/// Some bytes of the old text, and those that stand in their place in the new. One of the two may be empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Two texts.
#[derive(Clone, Copy)]
pub struct Texts<'t> {
    pub old: &'t [u8],
    pub new: &'t [u8],
}

impl<'t> Texts<'t> {
    /// The changes, each of whole lines.
    pub fn changed_lines(self) -> Vec<Change> {
        let Change { old, new } = self.narrow(&Change { old: 0..self.old.len(), new: 0..self.new.len() });
        let start = memchr::memrchr(b'\n', &self.old[..old.start]).map_or(0, |at| at + 1);
        // The two end alike, so the same number of bytes finishes the line in both.
        let rest = memchr::memchr(b'\n', &self.old[old.end..]).map_or(self.old.len() - old.end, |at| at + 1);
        let line = |text: &[u8]| memchr::memchr(b'\n', text).map_or(text.len(), |at| at + 1);
        self.diff(&Change { old: start..old.end + rest, new: start..new.end + rest }, line, MAX_LINES)
    }

    /// The changes inside one of lines, each of whole tokens.
    pub fn changed_tokens(self, lines: &Change) -> Vec<Change> {
        let Change { old, new } = self.narrow(lines);
        let is_word = |byte: &&u8| byte.is_ascii_alphanumeric();
        let before = self.old[lines.old.start..old.start].iter().rev().take_while(is_word).count();
        let after = self.old[old.end..lines.old.end].iter().take_while(is_word).count();
        let words =
            Change { old: old.start - before..old.end + after, new: new.start - before..new.end + after };
        self.diff(
            if lines.old.is_empty() || lines.new.is_empty() { lines } else { &words },
            token,
            MAX_TOKENS,
        )
    }

    /// The same however long the lines are. `None` stands for the rest of some lines that have nothing in
    /// common for a long stretch.
    pub fn all_changed_tokens(self, lines: &Change) -> impl Iterator<Item = Option<Change>> + use<'t> {
        let [ours, theirs] = [(self.old, &lines.old), (self.new, &lines.new)].map(|(text, range)| {
            let ends = memchr::memchr_iter(b'\n', &text[range.clone()]).map(|at| range.start + at + 1);
            let bounds = Vec::from_iter([range.start].into_iter().chain(ends).chain([range.end]));
            Vec::from_iter(bounds.windows(2).map(|pair| pair[0]..pair[1]))
        });
        // Many lines in place of as many others are most likely each other's partners.
        let parts = match ours.len() == theirs.len() && self.is_long(lines) {
            true => Vec::from_iter(ours.into_iter().zip(theirs).map(|(old, new)| Change { old, new })),
            false => vec![lines.clone()],
        };
        parts.into_iter().flat_map(move |lines| self.changed_tokens_by_stretch(&lines))
    }

    /// Whether what differs in a change has more tokens than are matched up at once.
    fn is_long(self, change: &Change) -> bool {
        let Change { old, new } = self.narrow(change);
        let is_long = |text, range| tokens(text, range).nth(MAX_TOKENS - 1).is_some();
        !old.is_empty() && !new.is_empty() && (is_long(self.old, old) || is_long(self.new, new))
    }

    fn changed_tokens_by_stretch(self, lines: &Change) -> impl Iterator<Item = Option<Change>> + use<'t> {
        let mut rest = Some(lines.clone());
        let stretch = move || {
            let lines = rest.take()?;
            let (mut changes, is_cut) = (self.changed_tokens(&lines), self.is_long(&lines));
            if is_cut && changes.len() == 1 {
                return Some(vec![changes.pop(), None]);
            } else if is_cut {
                // Near the end of a stretch, tokens are matched up less well.
                let next = changes.split_off(changes.len() / 2).swap_remove(0);
                rest =
                    Some(Change { old: next.old.start..lines.old.end, new: next.new.start..lines.new.end });
            }
            Some(changes.into_iter().map(Some).collect())
        };
        std::iter::from_fn(stretch).flatten()
    }

    /// Takes a change of several tokens apart. One token that stands for several, as `&quot;` does for `"`,
    /// stays one change. The first part is where the change starts.
    pub fn parts_of(self, change: &Change) -> Vec<Change> {
        let whole = self.narrow(change);
        let ours = first_tokens(self.old, whole.old.clone());
        let theirs = first_tokens(self.new, whole.new.clone());
        let (mut ours, mut theirs, mut parts) = (&ours[..], &theirs[..], Vec::new());
        let (mut rest, mut last_parts) = (whole, Vec::new());
        let are_words = |old: Option<&Range<usize>>, new: Option<&Range<usize>>| {
            let is_word = |text: &[u8], token: &Range<usize>| text[token.start].is_ascii_alphanumeric();
            old.zip(new).is_some_and(|(old, new)| is_word(self.old, old) && is_word(self.new, new))
        };
        let is_line_end = |text: &[u8], tokens: &[Range<usize>]| {
            tokens.len() > 1 && b"\r\n".contains(&text[tokens[tokens.len() - 1].start])
        };
        loop {
            let counts = match (is_line_end(self.old, ours), is_line_end(self.new, theirs)) {
                (false, false)
                    if ours.len().min(theirs.len()) > 1 && are_words(ours.last(), theirs.last()) =>
                {
                    (1, 1)
                }
                (false, false) => break,
                (old, new) => (usize::from(old), usize::from(new)),
            };
            let start = |tokens: &[Range<usize>], count: usize, end| {
                tokens.get(tokens.len() - count).map_or(end, |it| it.start)
            };
            let (old, new) = (start(ours, counts.0, rest.old.end), start(theirs, counts.1, rest.new.end));
            last_parts.push(Change { old: old..rest.old.end, new: new..rest.new.end });
            (rest.old.end, rest.new.end) = (old, new);
            (ours, theirs) = (&ours[..ours.len() - counts.0], &theirs[..theirs.len() - counts.1]);
        }
        while !ours.is_empty() || !theirs.is_empty() {
            let is_one_for_one = ours.len() == theirs.len() || ours.is_empty() || theirs.is_empty();
            // Otherwise each token of the side that has fewer stands for an even share of the other's.
            let shares = if is_one_for_one || are_words(ours.first(), theirs.first()) {
                usize::MAX
            } else {
                ours.len().min(theirs.len())
            };
            let [old_count, new_count] = [ours, theirs].map(|tokens| tokens.len().div_ceil(shares));
            let end = |tokens: &[Range<usize>], start| tokens.last().map_or(start, |token| token.end);
            let (old, new) =
                (end(&ours[..old_count], rest.old.start), end(&theirs[..new_count], rest.new.start));
            parts.push(Change { old: rest.old.start..old, new: rest.new.start..new });
            (rest.old.start, rest.new.start) = (old, new);
            (ours, theirs) = (&ours[old_count..], &theirs[new_count..]);
        }
        parts.extend(last_parts.into_iter().rev());
        parts.retain(|part| self.old[part.old.clone()] != self.new[part.new.clone()]);
        parts
    }

    /// The changes inside one of lines, down to the character.
    pub fn changed_characters(self, lines: &Change) -> impl Iterator<Item = Change> + use<'t> {
        self.changed_tokens(lines).into_iter().map(move |change| self.narrow(&change))
    }

    /// All the changes, down to the character.
    pub fn changes(self) -> impl Iterator<Item = Change> + use<'t> {
        self.changed_lines().into_iter().flat_map(move |lines| self.changed_characters(&lines))
    }

    /// The change without the characters that its two sides start and end with.
    fn narrow(self, change: &Change) -> Change {
        let (old, new) = (&self.old[change.old.clone()], &self.new[change.new.clone()]);
        let alike = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let mut start = character_start(old, alike).min(character_start(new, alike));
        // An escape such as `\n` is marked as a whole.
        start -= usize::from(old[..start].ends_with(b"\\") && alike < old.len().min(new.len()));
        let mut end =
            old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        while end > 0 && is_continuation(old[old.len() - end]) {
            end -= 1;
        }
        let cut = |range: &Range<usize>| range.start + start..range.end - end;
        Change { old: cut(&change.old), new: cut(&change.new) }
    }

    /// `first` gives the length of the first piece of a text.
    fn diff(self, within: &Change, first: fn(&[u8]) -> usize, limit: usize) -> Vec<Change> {
        let split = |text: &'t [u8], range: &Range<usize>| {
            let (mut starts, mut pieces, mut at) = (vec![range.start], Vec::new(), range.start);
            while at < range.end {
                let rest = &text[at..range.end];
                let length = if pieces.len() < limit { first(rest) } else { rest.len() };
                at += length;
                pieces.push(&rest[..length]);
                starts.push(at);
            }
            (starts, pieces)
        };
        let ((old_starts, old), (new_starts, new)) =
            (split(self.old, &within.old), split(self.new, &within.new));
        let (mut changes, mut done) = (Vec::new(), (0, 0));
        // A change is whatever lies between two runs that are equal.
        let mut operations = Capture::new();
        let Ok(()) = myers::diff(&mut operations, &old, 0..old.len(), &new, 0..new.len());
        let equal = operations.ops().iter().filter(|it| it.tag() == DiffTag::Equal);
        let runs = equal.map(|it| (it.old_range(), it.new_range()));
        for (ours, theirs) in runs.chain([(old.len()..old.len(), new.len()..new.len())]) {
            if done != (ours.start, theirs.start) {
                let old = old_starts[done.0]..old_starts[ours.start];
                changes.push(Change { old, new: new_starts[done.1]..new_starts[theirs.start] });
            }
            done = (ours.end, theirs.end);
        }
        changes
    }
}

/// Where each token is, in one range of a text.
fn tokens(text: &[u8], mut rest: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = rest.start;
        rest.start += token(&text[rest.clone()]);
        (rest.start > start).then_some(start..rest.start)
    })
}

/// The same as a list, in which all that follows the first `MAX_TOKENS` is one piece.
fn first_tokens(text: &[u8], range: Range<usize>) -> Vec<Range<usize>> {
    let mut first = Vec::from_iter(tokens(text, range.clone()).take(MAX_TOKENS));
    let rest = first.last().map_or(range.end, |token| token.end)..range.end;
    first.extend((!rest.is_empty()).then_some(rest));
    first
}

/// The length of the first token: a run of ASCII letters and digits, or else one character.
pub fn token(text: &[u8]) -> usize {
    match text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count() {
        0 => {
            text.len().min(1) + text.iter().skip(1).take(3).take_while(|byte| is_continuation(**byte)).count()
        }
        length => length,
    }
}

pub fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// The start of the character at `at`, so that nothing cuts one in two.
pub fn character_start(bytes: &[u8], at: usize) -> usize {
    let at = at.min(bytes.len());
    let starts_here = |at: &usize| bytes.get(*at).is_none_or(|byte| !is_continuation(*byte));
    (at.saturating_sub(3)..=at).rev().find(starts_here).unwrap_or(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes<'t>(old: &'t str, new: &'t str) -> Vec<(&'t str, &'t str)> {
        let texts = Texts { old: old.as_bytes(), new: new.as_bytes() };
        texts.changes().map(|it| (&old[it.old], &new[it.new])).collect()
    }

    #[test]
    fn only_what_differs_is_a_change() {
        assert_eq!(changes("one two three", "One two thrée"), [("o", "O"), ("e", "é")]);
        assert_eq!(changes("a\nb\nc\n", "a\nc\nd"), [("b\n", ""), ("", "d")]);
        assert_eq!(changes("3fa9c0", "e4a9b1"), [("3fa9c0", "e4a9b1")]);
        assert_eq!(changes("é", "é"), []);
    }

    #[test]
    fn the_changes_turn_the_old_text_into_the_new() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut text =
            || Vec::from_iter((0..rng.usize(..12)).map(|_| *rng.choice(b"ab \n\\\xc3\xa9").unwrap()));
        for _ in 0..5000 {
            let (old, new) = (text(), text());
            let texts = Texts { old: &old, new: &new };
            let tokens = texts.changed_lines().into_iter().flat_map(|lines| texts.all_changed_tokens(&lines));
            let parts = tokens.flat_map(|change| texts.parts_of(&change.unwrap())).collect();
            for changes in [texts.changed_lines(), texts.changes().collect(), parts] {
                let (mut made, mut done) = (Vec::new(), 0);
                for change in changes {
                    made.extend([&old[done..change.old.start], &new[change.new]].concat());
                    done = change.old.end;
                }
                assert_eq!([&made, &old[done..]].concat(), new, "{old:?}");
            }
        }
    }
}
