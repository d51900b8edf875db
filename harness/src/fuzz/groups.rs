//! Sorts findings into groups, each of which seems to be one mistake. It runs nothing.

use std::collections::{BTreeSet, HashSet};

use tribunal_bridge::Request;

use super::cause::Cause;
use super::finding::Finding;
use super::repeats::shown_for;
use super::shrink::size;
use crate::report::{Extent, Place};

/// How many findings with one symptom are reported, and how many of those may have one path.
const PER_SYMPTOM: usize = 8;
const PER_PATH: usize = 4;
/// How many causes are told apart.
const MAX_CAUSES: usize = 512;
/// At how many places the differences that a listed case explains are looked into, whatever that costs.
const MAX_PLACES: usize = 64;

/// What became of a disagreement.
#[derive(Debug, PartialEq)]
pub enum Triaged {
    Finding,
    /// Listed cases and the rules with these indices excuse all of its differences.
    Known(BTreeSet<usize>),
    /// The oracle as it is written does not bear it out, or does not keep to one answer.
    Unconfirmed,
    /// The outcomes agree, and the effects differ only by chance or because of earlier inputs.
    Unsteady,
}

impl Triaged {
    pub const LISTED: Self = Self::Known(BTreeSet::new());
}

/// One mistake, as far as can be told.
struct Group {
    least: Finding,
    is_listed: bool,
    /// All that inputs have had which then shrank to this. An input that has no more is not shrunk.
    seen_with: Cause,
    /// Where their differences have been, if it is listed.
    seen_at: HashSet<Place>,
}

/// How much is left of the tries that confirming and shrinking may take.
#[derive(Clone, Copy, PartialEq)]
pub enum TriesLeft {
    Most,
    Some,
    None,
}

#[derive(Default)]
pub struct Groups(Vec<Group>);

impl Groups {
    /// The verdict on a disagreement, if it is not worth confirming and shrinking.
    pub fn presume(&mut self, found: &Finding, left: TriesLeft) -> Option<Triaged> {
        if self.has_listed_form(found) {
            return Some(Triaged::LISTED);
        } else if let Some(reported) = self.with_habit_of(&found.cause.place) {
            return (reported.is_shrunk || left == TriesLeft::None).then_some(Triaged::Finding);
        }
        let left = if self.0.len() < MAX_CAUSES { left } else { TriesLeft::None };
        let has_symptom = self.findings().any(|finding| finding.cause.has_symptom_of(&found.cause));
        // A group that is reported is preferred, since a wrong guess about that one hides nothing.
        let explaining = self
            .0
            .iter_mut()
            .filter(|group| group.may_have(found) && group.least.cause.explains(&found.cause));
        match explaining.min_by_key(|group| group.is_listed) {
            Some(group) => group.presume(found, left, has_symptom),
            None => (has_symptom && left == TriesLeft::None).then_some(Triaged::Finding),
        }
    }

    /// Adds a confirmed finding to its group, if it has one. With `may_replace`, it becomes the one that is shown
    /// if it is simpler.
    pub fn join(&mut self, least: &Finding, may_replace: bool) -> Option<Triaged> {
        // One that is half shrunk cannot be told from those that are reported.
        let is_vague = |group: &Group| {
            !least.is_shrunk && !group.is_listed && group.least.cause.has_symptom_of(&least.cause)
        };
        let group = self.0.iter_mut().find(|group| is_vague(group) || group.has(least))?;
        let is_better = !group.least.is_shrunk || size(&least.request) < size(&group.least.request);
        if may_replace && least.is_shrunk && is_better {
            let Finding { found_at, is_repeatable, .. } = group.least;
            group.least = Finding { found_at, is_repeatable, ..least.clone() };
        }
        Some(group.verdict())
    }

    /// Starts a group. `is_listed` says that its finding is a case that is known to fail.
    pub fn open(&mut self, least: Finding, is_listed: bool) -> Triaged {
        let group = Group { seen_with: least.cause.clone(), seen_at: HashSet::new(), least, is_listed };
        let verdict = group.verdict();
        self.0.push(group);
        verdict
    }

    /// Whether a listed case has the same difference in form, such as a list for a tuple. That needs no
    /// shrinking.
    pub fn has_listed_form(&self, found: &Finding) -> bool {
        self.0.iter().any(|group| group.is_listed && group.least.cause.place.has_form_of(&found.cause.place))
    }

    /// The finding that reports the same difference of interface, for whatever call.
    pub fn with_habit_of(&self, place: &Place) -> Option<&Finding> {
        let habit = place.habit.as_ref()?;
        self.findings().find(|finding| finding.cause.place.habit.as_ref() == Some(habit))
    }

    /// Half of the room is kept for what the search finds.
    pub fn has_room_for_listed(&self) -> bool {
        self.0.len() < MAX_CAUSES / 2
    }

    /// Whether some group has been seen with all that this finding has.
    pub fn covers(&self, found: &Finding) -> bool {
        self.0
            .iter()
            .any(|group| group.least.cause.explains(&found.cause) && group.seen_with.covers(&found.cause))
    }

    /// Takes in a case that is known to fail, and what it has shrunk to.
    pub fn add_listed(&mut self, listed: &Finding, least: Finding) {
        match self.0.iter_mut().find(|group| group.has(&least)) {
            Some(group) => _ = group.seen_with.absorb(&listed.cause),
            None => _ = self.open(least, true),
        }
    }

    /// Gives a test of whether a cause is that of a group which needs something that this finding lacks.
    pub fn unrelated_to(&self, found: &Finding) -> impl Fn(&Cause) -> bool + use<> {
        let groups = self.0.iter().filter(|group| !group.may_have(found));
        let others = Vec::from_iter(groups.map(|group| (group.least.cause.clone(), group.is_listed)));
        move |new| {
            others.iter().any(|(other, is_listed)| {
                other.explains(new) && (!is_listed || other.place.is_too_great == new.place.is_too_great)
            })
        }
    }

    /// Takes out the findings with these requests.
    pub fn take(&mut self, requests: &[Request]) -> Vec<Finding> {
        let taken =
            self.0.extract_if(.., |group| !group.is_listed && requests.contains(&group.least.request));
        taken.map(|group| group.least).collect()
    }

    /// One for each cause that is not known, in the order found.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter().filter(|group| !group.is_listed).map(|group| &group.least)
    }

    /// The findings to report, the gravest and shortest first, and how many more there are that are much like them.
    pub fn selection(&self, extent: Extent) -> (Vec<Finding>, usize) {
        let all = Vec::from_iter(self.findings());
        let shown = shown_for(&all).into_iter().enumerate().filter(|(index, shown)| index == shown);
        let mut all = Vec::from_iter(shown.map(|(index, _)| all[index].clone()));
        all.sort_by_cached_key(|finding| (finding.rank(), size(&finding.request)));
        // An input that has several differences is shown once.
        let mut requests = HashSet::new();
        all.retain(|finding| requests.insert(finding.request.clone()));
        let (total, mut shown) = (all.len(), Vec::<Finding>::new());
        for finding in all {
            let alike = || {
                shown.iter().map(|other| &other.cause).filter(|cause| cause.has_symptom_of(&finding.cause))
            };
            if alike().count() < extent.limit(PER_SYMPTOM)
                && alike().filter(|cause| cause.path == finding.cause.path).count() < extent.limit(PER_PATH)
            {
                shown.push(finding);
            }
        }
        let more = total - shown.len();
        (shown, more)
    }
}

impl Group {
    /// Whether a finding has all that this mistake needs. A listed case that errs one way excuses none that
    /// errs the other.
    fn may_have(&self, found: &Finding) -> bool {
        let (ours, theirs) = (&self.least.cause, &found.cause);
        ours.is_possible_in(theirs)
            && (!self.is_listed || ours.place.is_too_great == theirs.place.is_too_great)
    }

    /// Its verdict, unless a disagreement that it explains may hold a second mistake. `has_symptom` says whether a
    /// finding with that symptom is reported already.
    fn presume(&mut self, found: &Finding, left: TriesLeft, has_symptom: bool) -> Option<Triaged> {
        let would_hide = self.is_listed && !has_symptom;
        if left == TriesLeft::None && !would_hide {
            return Some(self.verdict());
        }
        let has_room = left != TriesLeft::None || self.seen_at.len() < MAX_PLACES;
        // How long a list is says nothing new.
        let place = || Place { breadth: 0, ..found.cause.place.clone() };
        let is_at_new_place = self.is_listed && has_room && self.seen_at.insert(place());
        let has_something_new = self.seen_with.absorb(&found.cause) || is_at_new_place;
        // A wrong guess about a listed case would hide a mistake, so as many as can be afforded are looked into.
        let is_sampled = self.is_listed && left == TriesLeft::Most;
        let is_suspect = (has_something_new || is_sampled) && !found.hangs();
        (!is_suspect).then(|| self.verdict())
    }

    /// Whether a shrunk finding is of this mistake. To pass for a listed case, it must also have what that
    /// needs, differ at the same place, and have shrunk to the same length and the same numbers.
    fn has(&self, least: &Finding) -> bool {
        let measure = |finding: &Finding| {
            let (length, options, numbers, _) = size(&finding.request);
            (length, options, numbers)
        };
        let (ours, theirs) = (&self.least.cause, &least.cause);
        if !self.is_listed && ours.place.habit.is_some() {
            return ours.place.habit == theirs.place.habit;
        }
        let is_surely_same = || {
            ours.is_possible_in(theirs)
                && ours.place == theirs.place
                && measure(&self.least) == measure(least)
        };
        ours.is_same(theirs) && (!self.is_listed || is_surely_same())
    }

    fn verdict(&self) -> Triaged {
        if self.is_listed { Triaged::LISTED } else { Triaged::Finding }
    }
}

#[cfg(test)]
mod tests {
    use tribunal_bridge::{Options, Outcome, Request};

    use super::*;
    use crate::fuzz::cause::Traits;
    use crate::fuzz::input::{Body, Input};
    use crate::fuzz::plan::Pair;
    use crate::report::SymptomKind;

    const LISTED: Option<Triaged> = Some(Triaged::LISTED);

    fn shrunk(symptom: &str, text: &str) -> Finding {
        let input = Input { body: Body::Raw(text.into()), options: Options::default() };
        let answer = |output: &str| Outcome::Output(output.into()).into();
        Finding {
            request: Request::new(text.as_bytes(), Options::default()),
            answers: Pair { oracle: answer("right"), candidate: answer("wrong") },
            found_at: 0,
            is_shrunk: true,
            is_repeatable: true,
            gap: None,
            is_repeat: false,
            also_in: Vec::new(),
            calls: Vec::new(),
            cause: Cause {
                symptom: SymptomKind::Output { aspect: None, fields: vec![symptom.into()] },
                path: Vec::new(),
                place: Place::default(),
                traits: Traits::of(&input),
                contents: Default::default(),
                needs: Default::default(),
            },
            differences: [].into(),
        }
    }

    fn with_group(text: &str, is_listed: bool) -> Groups {
        let mut groups = Groups::default();
        groups.open(shrunk("value", text), is_listed);
        groups
    }

    #[test]
    fn a_new_symptom_is_always_looked_into() {
        assert_eq!(with_group("&", false).presume(&shrunk("crash", "&"), TriesLeft::None), None);
    }

    #[test]
    fn an_input_with_something_new_is_looked_into_once() {
        let mut groups = with_group("&", false);
        assert_eq!(groups.presume(&shrunk("value", "a&b"), TriesLeft::Most), Some(Triaged::Finding));
        assert_eq!(groups.presume(&shrunk("value", "&%"), TriesLeft::Most), None);
        assert_eq!(groups.presume(&shrunk("value", "%&"), TriesLeft::Most), Some(Triaged::Finding));
    }

    #[test]
    fn a_listed_case_never_excuses_something_new_unseen() {
        let mut groups = with_group("&", true);
        assert_eq!(groups.presume(&shrunk("value", "a&"), TriesLeft::Most), None);
        assert_eq!(groups.presume(&shrunk("value", "a&"), TriesLeft::Some), LISTED);
        assert_eq!(groups.presume(&shrunk("value", "&%"), TriesLeft::None), None);
        assert_eq!(groups.presume(&shrunk("value", "%"), TriesLeft::None), None);
    }

    #[test]
    fn a_listed_case_takes_in_only_what_shrinks_to_its_size() {
        let mut groups = with_group("1&", true);
        assert_eq!(groups.join(&shrunk("value", "&1"), true), LISTED);
        assert_eq!(groups.join(&shrunk("value", "2&"), true), None);
        assert_eq!(groups.join(&shrunk("value", "1&a"), true), None);
    }

    #[test]
    fn the_simplest_finding_of_a_group_is_shown() {
        let mut groups = with_group("aa&", false);
        for text in ["&", "a&"] {
            assert_eq!(groups.join(&shrunk("value", text), true), Some(Triaged::Finding));
        }
        assert_eq!(Vec::from_iter(groups.findings().map(|finding| &finding.request.input[..])), [b"&"]);
    }
}
