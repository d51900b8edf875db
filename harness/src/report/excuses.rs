//! Applies the rules of a list of known failures to the differences in one answer, each by itself.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use tribunal_bridge::FaultKind;

use super::AnswerDifference;
use crate::codec::Codec;
use crate::codec::steps::Steps;
use crate::suite::known_failures::Rule;

/// Takes out each difference that a rule excuses, and gives the indices of the rules that it took. `fault` is
/// the candidate's, if it has one.
pub fn apply_rules(
    rules: &[Rule],
    codec: &Codec,
    input: &[u8],
    fault: Option<FaultKind>,
    differences: &mut Vec<AnswerDifference>,
) -> BTreeSet<usize> {
    let mut used = BTreeSet::new();
    let applies = |(index, rule)| Some((index, rule, Rule::matches_in(rule, input, fault)?));
    let rules = Vec::from_iter(rules.iter().enumerate().filter_map(applies));
    if rules.is_empty() {
        return used;
    }
    let (steps, mut spans_by_step) = (Steps::of(codec, input), HashMap::new());
    differences.retain(|difference| {
        let spans = steps.as_ref().zip(difference.step);
        let spans =
            spans.map(|(steps, step)| &*spans_by_step.entry(step).or_insert_with(|| steps.leading_to(step)));
        let is_near = |found: &Range<usize>| {
            spans
                .is_none_or(|spans| spans.iter().any(|span| found.start < span.end && span.start < found.end))
        };
        let symptoms = [Some(&difference.symptom), difference.symptom_alone.as_ref()];
        let symptoms = Vec::from_iter(symptoms.into_iter().flatten().map(ToString::to_string));
        let rule = rules.iter().find(|(_, rule, matches)| {
            matches.iter().any(is_near) && symptoms.iter().any(|symptom| rule.has_symptom(symptom))
        });
        used.extend(rule.map(|(index, ..)| *index));
        rule.is_none()
    });
    used
}
