//! Finds the strings, numbers, words and brackets in any bytes. JSON comes out as its values; text that
//! is broken, or no JSON at all, comes out as whatever looks like them.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    String,
    Number,
    Word,
    Array,
    Object,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Range<usize>,
    /// Where its key starts, or where it does itself if it has none.
    pub lead: usize,
    /// Whether it is a string that a colon follows.
    pub is_key: bool,
    /// The index in the outline of the container that holds it.
    pub parent: Option<usize>,
}

impl Node {
    /// Without its quotes or brackets.
    pub fn inside(&self) -> Range<usize> {
        match self.kind {
            Kind::Number | Kind::Word => self.span.clone(),
            _ => self.span.start + 1..self.span.end - 1,
        }
    }

    /// With its key.
    pub fn member(&self) -> Range<usize> {
        self.lead..self.span.end
    }

    /// Its key, with the colon.
    pub fn key(&self) -> Range<usize> {
        self.lead..self.span.start
    }

    /// Its key, without the quotes and the colon. It is empty if there is none.
    pub fn name<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        text[self.key()].split(|byte| *byte == b'"').nth(1).unwrap_or_default()
    }

    /// With its key and one of the commas beside it: what goes when it is deleted.
    pub fn with_comma(&self, text: &[u8]) -> Range<usize> {
        let (before, after) = (text[..self.lead].trim_ascii_end(), text[self.span.end..].trim_ascii_start());
        match (before.last(), after.first()) {
            (_, Some(b',')) => self.lead..text.len() - after.len() + 1,
            (Some(b','), _) => before.len() - 1..self.span.end,
            _ => self.member(),
        }
    }
}

/// The nodes in order of their starts. A bracket that is never closed counts as a word.
pub fn outline(text: &[u8]) -> Vec<Node> {
    let (mut nodes, mut open) = (Vec::<Node>::with_capacity(32), Vec::new());
    let (mut at, mut lead) = (0, None);
    // After a quote that nothing closes, none can be closed before this place.
    let mut unclosed_to = 0;
    while let Some(&byte) = text.get(at) {
        let start = at;
        at += 1;
        let kind = match byte {
            b'"' if start >= unclosed_to => match string_end(text, at) {
                Ok(end) => {
                    at = end;
                    Kind::String
                }
                Err(end) => {
                    unclosed_to = end;
                    continue;
                }
            },
            b'[' | b'{' => Kind::Word,
            b']' | b'}' => {
                if let Some(container) = open.pop().map(|index: usize| &mut nodes[index]) {
                    container.kind =
                        if text[container.span.start] == b'[' { Kind::Array } else { Kind::Object };
                    container.span.end = at;
                }
                lead = None;
                continue;
            }
            b'-' | b'0'..=b'9' if byte != b'-' || text.get(at).is_some_and(u8::is_ascii_digit) => {
                at += run(&text[at..], |byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'));
                Kind::Number
            }
            _ if is_wordy(byte) => {
                at += run(&text[at..], is_wordy);
                Kind::Word
            }
            _ => continue,
        };
        let is_key = kind == Kind::String && text[at..].trim_ascii_start().starts_with(b":");
        let own_lead = std::mem::replace(&mut lead, is_key.then_some(start)).unwrap_or(start);
        nodes.push(Node { kind, span: start..at, lead: own_lead, is_key, parent: open.last().copied() });
        if matches!(byte, b'[' | b'{') {
            open.push(nodes.len() - 1);
        }
    }
    nodes
}

/// Each line with its end.
pub fn lines(text: &[u8]) -> Vec<Range<usize>> {
    let mut start = 0;
    let span = |line: &[u8]| {
        start += line.len();
        start - line.len()..start
    };
    text.split_inclusive(|byte| *byte == b'\n').map(span).collect()
}

pub fn digit_runs(input: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let runs = input.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let spans = runs.scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end));
    spans.filter(|span| input[span.start].is_ascii_digit())
}

/// The characters of a stretch of text, with an escape as one.
pub fn units(text: &[u8], within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut at = within.start;
    std::iter::from_fn(move || {
        let start = at;
        at += match &text[at..within.end] {
            [] => return None,
            [b'\\', b'u', _, _, _, _, ..] => 6,
            [b'\\', 0..0x80, ..] => 2,
            [0xc0..=0xff, rest @ ..] => 1 + run(&rest[..rest.len().min(3)], |byte| byte & 0xc0 == 0x80),
            _ => 1,
        };
        Some(start..at)
    })
}

fn is_wordy(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn run(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|byte| belongs(**byte)).count()
}

/// The place after the closing quote, or else the end of the line.
fn string_end(text: &[u8], mut at: usize) -> Result<usize, usize> {
    loop {
        match text.get(at) {
            Some(b'"') => return Ok(at + 1),
            None | Some(b'\n') => return Err(at),
            Some(b'\\') => at += 2,
            Some(_) => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_are_found_in_json_that_no_parser_takes() {
        let text = b"{\"a\xff\": [NaN, -01], \"b\":\"\\ud800\\\"\"}\n[";
        let members = outline(text).into_iter().filter(|node| !node.is_key && node.parent.is_some());
        let cuts: Vec<_> =
            members.map(|node| text[node.with_comma(text)].escape_ascii().to_string()).collect();
        assert_eq!(cuts, [r#"\"a\xff\": [NaN, -01],"#, "NaN,", ", -01", r#", \"b\":\"\\ud800\\\"\""#]);
    }
}
