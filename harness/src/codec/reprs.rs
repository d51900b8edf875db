//! Tells the layout of a `repr`, and the names of classes in it, from what it holds.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use tribunal_bridge::value::{Calls, Operation, Operator};

use super::habit::{Habit, Member};

/// A string literal, a number or a dotted name, or any other character.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\w.]+|."#).expect("it is valid"));
const BRACKETS_AND_SIGNS: &str = "()[]{}<>=:";
const QUOTES: [char; 2] = ['\'', '"'];

/// The steps of one input that ask for a `repr` or a `str`. An answer alone does not tell those from other strings.
#[derive(Clone, Debug, Default)]
pub struct ReprSteps {
    indices: Vec<usize>,
    /// The functions and classes that the input calls.
    called: Vec<String>,
}

impl ReprSteps {
    /// `None` if it has no such step.
    pub fn of(input: &[u8], own_name: Option<&str>) -> Option<Self> {
        let text =
            str::from_utf8(input).ok().filter(|text| text.contains("repr(") || text.contains("str("))?;
        let calls = Calls::parse(text, own_name).ok()?;
        let asks = |index: &usize| {
            let operation = calls.0[*index].value.as_operation();
            matches!(operation, Some(Operation::Apply(Operator::Repr | Operator::Str, _)))
        };
        let indices = Vec::from_iter((0..calls.0.len()).filter(asks));
        let called = calls.names().into_iter().map(str::to_owned).collect();
        (!indices.is_empty()).then_some(Self { indices, called })
    }

    /// The two strings that a step has given, if they show an object. Its class is the first that they name. The
    /// port's word is taken for a class too if the input calls the oracle's, or if it is that name with more around it.
    pub(super) fn reprs<'t>(&self, step: usize, texts: [&'t str; 2]) -> Option<Reprs<'t>> {
        if !self.indices.contains(&step) {
            return None;
        }
        let [ours, theirs] = texts.map(|text| {
            let tokens = tokens(text);
            (0..tokens.len()).find_map(|index| class_at(&tokens, index))
        });
        let is_called = |name: &str| self.called.iter().any(|called| called == name);
        let class = ours.filter(|name| is_camel_case(name) || is_called(name))?;
        let is_renamed = |other: &&str| is_called(class) || affixes(class, other).is_some();
        Some(Reprs { texts, classes: [class, theirs.filter(is_renamed).unwrap_or(class)] })
    }
}

/// What the two sides show of one object, and what they call its class. The oracle's come first.
pub struct Reprs<'t> {
    pub texts: [&'t str; 2],
    pub classes: [&'t str; 2],
}

impl Reprs<'_> {
    /// Whether they differ only in the name or the module of the class, or of others that are renamed in the same way.
    pub fn differ_only_in_class(&self) -> bool {
        let ([ours, theirs], [class, other]) = (self.texts.map(tokens), self.classes);
        let is_renamed = |index: usize| match class_at(&ours, index).zip(class_at(&theirs, index)) {
            Some(names) if names == (class, other) => true,
            Some((inner, renamed)) if is_camel_case(inner) => {
                inner == renamed
                    || affixes(inner, renamed).is_some_and(|it| Some(it) == affixes(class, other))
            }
            _ => false,
        };
        ours.len() == theirs.len() && (0..ours.len()).all(|at| ours[at] == theirs[at] || is_renamed(at))
    }

    /// `None` unless they hold the same values in the same order.
    pub fn habit(&self) -> Option<Habit> {
        let [class, other] = self.classes.map(str::to_owned);
        if class != other && self.differ_only_in_class() {
            return Some(Habit::Type([class, other]));
        }
        let mut surplus = BTreeMap::<&str, isize>::new();
        let [ours, theirs] = [(self.texts[0], 1), (self.texts[1], -1)].map(|(text, sign)| {
            let (contents, marks) = self.split(text);
            marks.into_iter().for_each(|mark| *surplus.entry(mark).or_default() += sign);
            contents
        });
        surplus.retain(|_, count| *count != 0);
        // Separators and quotes come and go with the contents, so they count only where nothing else differs.
        let is_steady = |mark: &str| !is_separator(mark) && !mark.starts_with(QUOTES);
        if surplus.keys().any(|mark| is_steady(mark)) {
            surplus.retain(|mark, _| is_steady(mark));
        }
        let only_with = |sign: isize| {
            String::from_iter(
                surplus.iter().filter(|(_, count)| count.signum() == sign).map(|(mark, _)| *mark),
            )
        };
        (ours == theirs && !surplus.is_empty()).then(|| Habit::Repr { class, marks: [1, -1].map(only_with) })
    }

    /// The part that differs. It has a field if all that differs comes after one label, as in `field=`.
    pub fn member(&self) -> Member {
        let [ours, theirs] = self.texts.map(tokens);
        let start = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
        let end =
            ours[start..].iter().rev().zip(theirs[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let label = ours[..start].windows(2).rfind(|pair| pair[1] == "=").map(|pair| pair[0].to_owned());
        let field = label.filter(|_| !ours[start..ours.len() - end].contains(&"="));
        Member { class: self.classes[0].to_owned(), field, is_in_repr: true }
    }

    /// What a text holds, and the marks of its layout: punctuation, the labels of fields, and the class's name.
    fn split<'t>(&self, text: &'t str) -> (Vec<&'t str>, Vec<&'t str>) {
        let (tokens, mut contents, mut marks) = (tokens(text), Vec::new(), Vec::new());
        for (index, token) in tokens.iter().copied().enumerate() {
            let is_label = is_name(token) && tokens.get(index + 1) == Some(&"=");
            let is_class = is_name(token) && self.classes.contains(&without_module(token));
            if token.len() > 1 && token.starts_with(QUOTES) {
                marks.push(&token[..1]);
                contents.extend(Some(&token[1..token.len() - 1]).filter(|inside| !inside.is_empty()));
            } else if is_label || is_class || is_separator(token) || BRACKETS_AND_SIGNS.contains(token) {
                marks.push(token);
            } else {
                contents.push(token);
            }
        }
        (contents, marks)
    }
}

fn tokens(text: &str) -> Vec<&str> {
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}

/// The token without its module, if it stands where a class does: as in `Name(` or `<Name`.
fn class_at<'t>(tokens: &[&'t str], index: usize) -> Option<&'t str> {
    let is_in_place = tokens.get(index + 1) == Some(&"(") || tokens[..index].last() == Some(&"<");
    (is_in_place && is_name(tokens[index])).then(|| without_module(tokens[index]))
}

fn without_module(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn is_separator(token: &str) -> bool {
    token == "," || token.trim().is_empty()
}

fn is_camel_case(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

/// What `renamed` has before and after `name`, if it holds that.
fn affixes<'t>(name: &str, renamed: &'t str) -> Option<(&'t str, &'t str)> {
    renamed.split_once(name)
}
