//! Tells the findings that only repeat another, even one of another search.

use super::finding::Finding;
use super::shrink::size;
use crate::codec::{Aspect, Member};

impl Finding {
    /// Whether it shows all that `other` would, though the two may call different functions.
    fn stands_for(&self, other: &Self) -> bool {
        if self.gap.is_some() || other.gap.is_some() {
            return false;
        } else if self.is_of_interface() && other.is_of_interface() {
            // An input is shown only once, so it may be all that shows its other differences of interface.
            return other.habits().all(|habit| self.habits().any(|own| own == habit));
        }
        let is_sure =
            |finding: &Self| finding.is_shrunk && finding.is_repeatable && !finding.is_of_interface();
        is_sure(self)
            && is_sure(other)
            && (self.is_plainer_form_of(other)
                || self.leads_to(other)
                || self.is_inherited_by(other)
                || self.is_used_further_in(other))
    }

    /// Whether the two need the same of their inputs, and differ only in what the search could not shrink
    /// away: an argument that is not empty, or a step before a call that is refused.
    fn is_plainer_form_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.cause, &other.cause);
        let is_in_later_step = theirs.place.aspect.is_some() && theirs.place.path.is_empty();
        let is_one_refusal =
            self.is_refusal() && other.is_refusal() && ours.place.aspect.is_none() && is_in_later_step;
        (ours.has_symptom_of(theirs) || is_one_refusal)
            && !self.calls.is_empty()
            && self.calls == other.calls
            && ours.traits.without_emptiness() == theirs.traits.without_emptiness()
            && ours.shares_path_with(theirs)
    }

    /// Whether `other` needs the step that only one side refuses here. Their objects are bound to differ
    /// after that.
    fn leads_to(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.cause, &other.cause);
        let mut earlier =
            other.differences.iter().map(|(_, place)| place).take_while(|place| **place != theirs.place);
        ours.place.aspect == Some(Aspect::WhichRaises)
            && self.calls == other.calls
            && theirs.traits.include(ours.traits.without_emptiness())
            && earlier.any(|place| (place.aspect, &place.names) == (ours.place.aspect, &ours.place.names))
    }

    /// Whether `other` only goes on to use a result that is wrong here.
    fn is_used_further_in(&self, other: &Self) -> bool {
        let has_steps = |finding: &Self| finding.request.input.windows(3).any(|bytes| bytes == b" = ");
        !has_steps(self)
            && has_steps(other)
            && self.calls == other.calls
            && other.cause.traits.include(self.cause.traits.without_emptiness())
    }

    /// Whether `other` only shows again a part of an object that is wrong from the start.
    fn is_inherited_by(&self, other: &Self) -> bool {
        let (Some(own), Some(member)) = (self.member(), other.member()) else { return false };
        let (ours, theirs) = (&self.cause, &other.cause);
        let errs_alike = ours.place.is_too_great.zip(theirs.place.is_too_great).is_none_or(|(a, b)| a == b);
        // A wrong field makes a wrong `repr`, but a `repr` may be wrong by itself.
        // A step that reads a field of a function's result does not say of which class that is.
        let is_of_class =
            own.class == member.class || (theirs.place.member.is_none() && ours.has_symptom_of(theirs));
        is_of_class
            && own.field == member.field
            && (member.is_in_repr || !own.is_in_repr)
            && self.is_from_the_start(&own)
            && errs_alike
            && theirs.traits.include(ours.traits.without_names())
    }

    /// The part of an object that it is about, whether a call has returned the object or a step has read the
    /// part.
    fn member(&self) -> Option<Member> {
        let place = &self.cause.place;
        let is_read = |name: &&String| self.request.input.ends_with(format!(".{name}").as_bytes());
        place.member.clone().or_else(|| match (&self.calls[..], place.names.iter().find(is_read)) {
            ([class], Some(field)) if !self.is_refusal() => {
                Some(Member { class: class.clone(), field: Some(field.clone()), is_in_repr: false })
            }
            _ => None,
        })
    }

    /// Whether the part is wrong as soon as the object is made, and from the plainest of arguments. The
    /// mistake is then the class's own, and shows in whatever returns such an object.
    fn is_from_the_start(&self, member: &Member) -> bool {
        let (_, _, numbers, _) = size(&self.request);
        let names = member.field.iter().chain([&member.class]);
        numbers <= 1 && self.calls == [member.class.as_str()] && self.cause.traits.uses_only(names)
    }
}

/// For each finding, the index of the one that is shown for it, which is its own unless it repeats another.
pub fn shown_for(findings: &[&Finding]) -> Vec<usize> {
    let key = |index: usize| (size(&findings[index].request), index);
    let replaces = |better: usize, index: usize| {
        findings[better].stands_for(findings[index])
            && (!findings[index].stands_for(findings[better]) || key(better) < key(index))
    };
    let replacements = |index| (0..findings.len()).filter(move |better| replaces(*better, index));
    let is_shown = Vec::from_iter((0..findings.len()).map(|index| replacements(index).next().is_none()));
    let shown = |index| replacements(index).find(|better| is_shown[*better]).unwrap_or(index);
    (0..findings.len()).map(shown).collect()
}

/// Marks the findings that repeat another, among those of several names. They stay, so their names still
/// differ.
pub fn mark_repeats<'f>(names: impl Iterator<Item = (&'f str, &'f mut Vec<Finding>)>) {
    let mut all = Vec::from_iter(names.flat_map(|(name, list)| list.iter_mut().map(move |it| (name, it))));
    let shown = shown_for(&Vec::from_iter(all.iter().map(|(_, finding)| &**finding)));
    for (index, shown) in shown.into_iter().enumerate().filter(|(index, shown)| index != shown) {
        all[index].1.is_repeat = true;
        let (name, (own_name, finding)) = (all[index].0, &mut all[shown]);
        if name != *own_name && !finding.also_in.iter().any(|other| other == name) {
            finding.also_in.push(name.to_owned());
        }
    }
}
