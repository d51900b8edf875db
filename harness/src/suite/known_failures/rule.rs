//! A rule in a list of known failures: it excuses each difference whose input or symptom matches.

use std::ops::Range;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;
use toml::Spanned;
use tribunal_bridge::FaultKind;

use crate::suite::config::convert;
use crate::util::Result;
use crate::util::source::Source;

/// The most bytes that a pattern is compiled to. A class such as `\w` takes many, since it knows all of
/// Unicode.
const SIZE_LIMIT: usize = 1 << 28;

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
        let input = convert(source, input, |text| pattern(text, &["", "An ordinary input, 1."]))?;
        let symptom = convert(source, symptom, |text| pattern(text, &[""]))?;
        Ok(Self { input, symptom, fault, reason: reason.into_inner() })
    }

    /// The lines of a rule for this pattern of symptom and this fault, apart from its reason.
    pub fn lines(symptom: &str, fault: Option<FaultKind>) -> Vec<String> {
        let fault = fault.map(|kind| format!("fault = {}", serde_json::json!(kind)));
        // Between single quotes, a backslash that the user adds means what it does in a pattern.
        let quoted = if symptom.contains('\'') {
            toml::Value::from(symptom).to_string()
        } else {
            format!("'{symptom}'")
        };
        [format!("symptom = {quoted}")].into_iter().chain(fault).collect()
    }

    /// Where it matches an input on which the candidate has this fault, or none. `None` if it does not apply.
    pub fn matches_in(&self, input: &[u8], fault: Option<FaultKind>) -> Option<Vec<Range<usize>>> {
        if self.fault != fault {
            return None;
        }
        let Some(regex) = &self.input else { return Some(Vec::from_iter(std::iter::once(0..usize::MAX))) };
        let text = String::from_utf8_lossy(input);
        // An empty match counts as one of the character that follows it.
        let ranges = regex.find_iter(&text).map(|found| found.start()..found.end().max(found.start() + 1));
        Some(Vec::from_iter(ranges)).filter(|ranges| !ranges.is_empty())
    }

    pub fn has_symptom(&self, symptom: &str) -> bool {
        self.symptom.as_ref().is_none_or(|regex| regex.is_match(symptom))
    }
}

/// A pattern is refused if it matches all of `samples`, since it would then match nearly anything.
fn pattern(text: &str, samples: &[&str]) -> Result<Regex, String> {
    match RegexBuilder::new(text).size_limit(SIZE_LIMIT).build() {
        Ok(regex) if samples.iter().all(|sample| regex.is_match(sample)) => {
            Err("this pattern matches even when there is no text".to_owned())
        }
        other => other.map_err(|error| format!("not a regular expression: {error}")),
    }
}
