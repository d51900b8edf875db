//! A rule in a list of known failures: it excuses every failure whose input or symptom matches.

use regex_lite::Regex;
use serde::Deserialize;
use toml::Spanned;
use tribunal_bridge::FaultKind;

use crate::suite::config::{convert, pattern};
use crate::util::Result;
use crate::util::source::Source;

/// A `[[rule]]` as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenRule {
    input: Option<Spanned<String>>,
    symptom: Option<Spanned<String>>,
    fault: Option<FaultKind>,
    reason: Spanned<String>,
}

pub struct Rule {
    input: Option<Regex>,
    symptom: Option<Regex>,
    /// The one sort of fault that is excused. With none, only a wrong answer or an abstention is.
    fault: Option<FaultKind>,
    pub reason: String,
}

impl Rule {
    pub fn read(source: &Source, written: WrittenRule) -> Result<Self> {
        let WrittenRule { input, symptom, fault, reason } = written;
        if reason.get_ref().trim().is_empty() {
            return Err(source.error(reason.span().start, "a rule needs a reason"));
        } else if input.is_none() && symptom.is_none() {
            return Err(source.error(
                reason.span().start,
                "a rule needs `input` or `symptom`, or it would excuse everything",
            ));
        }
        // The empty input is a fair thing to name, by a pattern that does not match everything else too.
        let input_pattern = |text: &str| {
            let is_narrow = |regex: &Regex| regex.is_match("") && !regex.is_match("An ordinary input, 1.");
            Regex::new(text).ok().filter(is_narrow).map_or_else(|| pattern(text), Ok)
        };
        let (input, symptom) = (convert(source, input, input_pattern)?, convert(source, symptom, pattern)?);
        Ok(Self { input, symptom, fault, reason: reason.into_inner() })
    }

    /// `fault` is the candidate's, if it has one.
    pub fn excuses(&self, input: &[u8], symptom: &str, fault: Option<FaultKind>) -> bool {
        self.fault == fault
            && self.symptom.as_ref().is_none_or(|regex| regex.is_match(symptom))
            && self.input.as_ref().is_none_or(|regex| regex.is_match(&String::from_utf8_lossy(input)))
    }
}
