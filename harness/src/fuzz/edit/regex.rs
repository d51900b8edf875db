//! Makes text that one of the oracle's regular expressions matches, or only just fails to.

use tribunal_bridge::probe::{GroupMatch, Operand, Pattern, Regex};
use tribunal_bridge::value::{Calls, Value};

use super::Editor;
use super::text::{find, token_spans};
use crate::codec::edits::character_start;
use crate::fuzz::input::{text_of, with_text};
use crate::fuzz::random::pick;

/// A repetition whose bound is beyond this is taken to have none.
const MAX_BOUND: usize = 300;
const MAX_TEXT: usize = 2048;
/// Where a near miss is wanted, each part is wrong this often, in percent.
const SLIP: u8 = 15;
/// How often a run of any length is a word of the input, in percent.
const OWN_WORD: u8 = 30;
/// How many edits in a hundred of several steps go to an argument that a pattern has been tried on.
const STORED: u8 = 15;

struct Drawing<'p> {
    pattern: &'p Pattern,
    slip: u8,
    text: Vec<u8>,
    /// What each group has been given so far.
    groups: Vec<(usize, Vec<u8>)>,
}

impl Editor<'_> {
    /// Most often a part of the text that a group has matched is drawn afresh.
    pub(super) fn draw_from_regex(&mut self) -> Option<()> {
        let patterns = &self.sources.dictionary.patterns;
        let matches = self.study().map_or(&[][..], |study| &study.matches);
        if let Some(matched) = self.rng.choice(matches).filter(|_| self.chance(70))
            && self.redraw(matched).is_some()
        {
            return Some(());
        }
        let pattern = self.rng.choice(patterns.values())?;
        let new = self.draw_text(pattern, &pattern.regex);
        if self.chance(15) { self.replace(0..self.data.len(), new) } else { self.put_somewhere(new) }
    }

    /// Now and then does so in the argument that holds the matched text, which an earlier step may have stored.
    pub(super) fn redraw_stored(&mut self, calls: &mut Calls) -> Option<()> {
        let matches = &self.study().filter(|_| calls.0.len() > 1)?.matches;
        let matched = self.rng.choice(matches).filter(|_| self.chance(STORED))?;
        let mut steps = Vec::from_iter(calls.0.iter_mut().map(|step| &mut step.value));
        self.put_in_one_of(&mut steps, &|editor, value| {
            (editor.data, editor.is_text) = (text_of(value)?.to_vec(), matches!(value, Value::Str(_)));
            editor.redraw(matched)?;
            with_text(value, std::mem::take(&mut editor.data)).map(|new| *value = new)
        })
    }

    /// `None` if the text does not hold what was matched.
    fn redraw(&mut self, matched: &GroupMatch) -> Option<()> {
        let (pattern, Operand::Text(old)) =
            (self.sources.dictionary.patterns.get(&matched.pattern)?, &matched.text)
        else {
            return None;
        };
        let span = find(&self.data, old, self.rng)?;
        let new = self.draw_text(pattern, group(&pattern.regex, matched.group).unwrap_or(&pattern.regex));
        let inside = character_start(&self.data, self.rng.usize(span.start..=span.end));
        if self.rng.bool() { self.replace(span, new) } else { self.insert(inside, new) }
    }

    fn draw_text(&mut self, pattern: &Pattern, regex: &Regex) -> Vec<u8> {
        let mut drawing =
            Drawing { pattern, slip: *pick(self.rng, &[0, 0, SLIP]), text: Vec::new(), groups: Vec::new() };
        self.draw(&mut drawing, regex);
        drawing.text
    }

    fn draw(&mut self, drawing: &mut Drawing<'_>, regex: &Regex) {
        let slips = self.chance(drawing.slip);
        match regex {
            _ if drawing.text.len() > MAX_TEXT => {}
            Regex::Literal(code) => {
                // The code of the same letter in the other case, or none of it, or two.
                let wrong: [&[u32]; 3] = [&[code ^ 0x20], &[], &[*code, *code]];
                let codes = if slips && self.rng.bool() { *pick(self.rng, &wrong) } else { &[*code] };
                codes.iter().for_each(|code| drawing.push(*code));
            }
            Regex::Set(ranges) => {
                let Some(&(low, high)) = self.rng.choice(ranges) else { return };
                let between = self.rng.u32(low..=high.max(low));
                let choices =
                    if slips { [low.saturating_sub(1), high + 1, high + 1] } else { [low, high, between] };
                drawing.push(*pick(self.rng, &choices));
            }
            Regex::Except(ranges) => match self.rng.choice(ranges).filter(|_| slips) {
                Some((low, _)) => drawing.push(*low),
                None if self.rng.bool() => drawing.text.push(*pick(self.rng, b"ab1")),
                None => drawing.text.extend(self.piece()),
            },
            Regex::Sequence(parts) => parts.iter().for_each(|part| self.draw(drawing, part)),
            Regex::Either(choices) => {
                self.rng.choice(choices).into_iter().for_each(|choice| self.draw(drawing, choice))
            }
            Regex::Group(number, inner) => {
                let start = drawing.text.len();
                self.draw(drawing, inner);
                drawing.groups.push((*number, drawing.text[start..].to_vec()));
            }
            Regex::Backreference(number) => {
                if let Some((_, text)) = drawing.groups.iter().rfind(|(group, _)| group == number) {
                    drawing.text.extend(text);
                }
            }
            // A name in a pattern often has to be one that the input has elsewhere.
            Regex::Repeat(_, None, inner)
                if self.chance(OWN_WORD) && self.draw_own_word(drawing, inner).is_some() => {}
            Regex::Repeat(least, most, inner) => {
                let (few, between) =
                    (self.rng.usize(..9), self.rng.usize(*least..=most.unwrap_or(0).max(*least)));
                let count = match most.filter(|most| *most <= MAX_BOUND) {
                    None => least + pick(self.rng, &[0, 0, 1, 1, 2, 3, few]),
                    Some(most) if slips => *pick(self.rng, &[least.saturating_sub(1), most + 1]),
                    Some(most) => *pick(self.rng, &[*least, most, between]),
                };
                (0..count.min(MAX_TEXT)).for_each(|_| self.draw(drawing, inner));
            }
        }
    }

    /// Adds a word or a number of the text, if the `class` has each of its characters.
    fn draw_own_word(&mut self, drawing: &mut Drawing<'_>, class: &Regex) -> Option<()> {
        let (Regex::Set(ranges) | Regex::Except(ranges)) = class else { return None };
        let is_allowed = |byte: &u8| {
            let is_listed = ranges.iter().any(|(low, high)| (*low..=*high).contains(&u32::from(*byte)));
            byte.is_ascii_alphanumeric() && is_listed == matches!(class, Regex::Set(_))
        };
        let words = token_spans(&self.data).into_iter().map(|span| &self.data[span]);
        let word = self.rng.choice(Vec::from_iter(words.filter(|word| word.iter().all(is_allowed))))?;
        drawing.text.extend(word);
        Some(())
    }
}

impl Drawing<'_> {
    fn push(&mut self, code: u32) {
        match (self.pattern.is_bytes, char::from_u32(code)) {
            (true, _) => self.text.push(code as u8),
            (false, Some(character)) => self.text.extend(character.to_string().bytes()),
            (false, None) => {}
        }
    }
}

fn group(regex: &Regex, wanted: usize) -> Option<&Regex> {
    match regex {
        Regex::Group(number, inner) if *number == wanted => Some(inner),
        Regex::Group(_, inner) | Regex::Repeat(_, _, inner) => group(inner, wanted),
        Regex::Sequence(parts) | Regex::Either(parts) => parts.iter().find_map(|part| group(part, wanted)),
        _ => None,
    }
}
