//! The words for every symptom. Users' rules match them, so they are a stored format, and must never change.

use std::fmt::{Display, Formatter, Result};

use super::nature::{Edit, Respect, Token};
use super::symptom::{Particulars, Symptom};
use crate::codec::Aspect;
use crate::judge::Who;
use crate::util::escape;

impl Display for Symptom {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Agreement => write!(f, "they agree"),
            Self::NoAnswer(who, gist) => write!(f, "{who}: {gist}"),
            Self::RejectedOnlyBy { sides, reason } => {
                let sides = Vec::from_iter(sides.iter().map(ToString::to_string));
                write!(f, "rejected only by: {}", sides.join(", "))?;
                if reason.is_empty() { Ok(()) } else { write!(f, " ({})", reason.join(": ")) }
            }
            Self::OtherException { expected, actual } => {
                write!(f, "{actual} is raised in place of {expected}")
            }
            Self::Part { path, aspect, is_of_values, particulars } => {
                match (is_of_values, aspect) {
                    (false, Aspect::Value) => write!(f, "they differ at {path}")?,
                    (false, _) => write!(f, "they differ at {path}, in {aspect}")?,
                    _ if path.is_empty() => write!(f, "they differ in {aspect}")?,
                    _ => write!(f, "they differ in {aspect}, at {path}")?,
                }
                match particulars {
                    Some(Particulars::Types { expected, actual }) => {
                        write!(f, ": {actual} in place of {expected}")
                    }
                    Some(Particulars::EmptyString) => write!(f, ": a string is empty"),
                    Some(Particulars::OnlyIn(respect)) => write!(f, ", only in {respect}"),
                    Some(Particulars::FirstEdit(edit)) => write!(f, ": {edit}"),
                    None => Ok(()),
                }
            }
            Self::EmptyOutput => write!(f, "an output is empty"),
            Self::OnlyIn(respect, None) => write!(f, "they differ only in {respect}"),
            Self::OnlyIn(respect, Some(edit)) => write!(f, "they differ only in {respect}: {edit}"),
            Self::StopsShort => write!(f, "one output stops short"),
            Self::FirstEdit(None) => write!(f, "the first difference: another word or number"),
            Self::FirstEdit(Some(edit)) => write!(f, "the first difference: {edit}"),
            Self::TooMany => write!(f, "too much differs to be told apart"),
        }
    }
}

impl Symptom {
    /// A regular expression that matches these words and no others.
    pub fn pattern(&self) -> String {
        let literal = |c: char| if r"\.+*?()|[]{}^$".contains(c) { format!("\\{c}") } else { c.to_string() };
        let words = String::from_iter(self.to_string().chars().map(literal));
        match self {
            // A search has no frozen answer, and a check has one.
            Self::RejectedOnlyBy { sides, .. } if sides.contains(&Who::Oracle) => {
                format!(
                    "^{}$",
                    words.replacen("by: frozen, ", "by: ", 1).replacen("by: ", "by: (frozen, )?", 1)
                )
            }
            _ => format!("^{words}$"),
        }
    }
}

impl Display for Aspect {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Self::Value => "the value",
            Self::Type => "the type",
            Self::Length => "the length",
            Self::Keys => "the keys",
            Self::KeyOrder => "the order of the keys",
            Self::StepCount => "the number of steps",
            Self::ExceptionClass => "the exception's class",
            Self::SequenceType => "the type of sequence",
            Self::Class => "the class",
            Self::ZoneClass => "the class of the zone",
            Self::NumberType => "the type of number",
            Self::SignOfZero => "the sign of zero",
            Self::LastDigits => "the last digits of a float",
            Self::SetItems => "the items of a set",
            Self::Fields => "the fields",
            Self::Escapes => "the escapes",
            Self::NumberSpelling => "the spelling of a number",
            Self::WhichRaises => "which side raises",
            Self::ChangedArguments => "which arguments change",
            Self::Printed => "what is printed",
            Self::Warnings => "the warnings",
            Self::ExceptionBases => "the exception's bases",
            Self::ExceptionAttribute => "the exception's attributes",
            Self::ExitStatus => "the exit status",
            Self::Sharing => "what is shared",
        })
    }
}

impl Display for Respect {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Self::FinalNewline => "the final newline",
            Self::LineEndings => "line endings",
            Self::WhiteSpace => "white space",
            Self::LetterCase => "letter case",
            Self::LineOrder => "the order of lines",
        })
    }
}

impl Display for Edit {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let deed = |is_added: &bool| if *is_added { "added" } else { "missing" };
        match self {
            Self::Line { is_added, is_blank: true } => write!(f, "a blank line is {}", deed(is_added)),
            Self::Line { is_added, is_blank: false } => write!(f, "a line is {}", deed(is_added)),
            Self::Token { is_added, token, before } => {
                write!(f, "{token} is {}", deed(is_added))?;
                before.iter().try_for_each(|text| write!(f, " before `{text}`"))
            }
            Self::Changed(token) => write!(f, "{token} is changed"),
            Self::Replaced { old, new } => write!(f, "{new} in place of {old}"),
        }
    }
}

impl Display for Token {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::WordOrNumber => write!(f, "a word or number"),
            Self::Space => write!(f, "a space"),
            Self::Punctuation(byte) => write!(f, "`{}`", escape::prose([*byte])),
            Self::NonAscii => write!(f, "a non-ASCII character"),
            Self::NotUtf8 => write!(f, "a byte that is not UTF-8"),
        }
    }
}
