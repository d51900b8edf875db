//! Compares which parts of two results are shared, and with what.

use tribunal_bridge::protocol::{Effect, EffectKind};
use tribunal_bridge::value::{Reply, StepResult, Value};

use super::{Step, mismatch, of_sorts};
use crate::codec::{Aspect, Ignore, Loosening, MAX_MISMATCHES, Mismatch, ReprSteps, Route};

impl Step<'_> {
    pub(super) fn sharing(&self) -> Vec<Mismatch> {
        let mut found = Vec::new();
        for side in [0, 1] {
            for shared in self.of_kind(side, EffectKind::Shared) {
                let mut others = self.of_kind(1 - side, EffectKind::Shared);
                let other = others.find(|other| is_same_path(&other.subject, &shared.subject));
                let differs = match other {
                    Some(other) => side == 0 && !is_same_owner(&shared.value, &other.value),
                    None => !self.may_share(1 - side, shared),
                };
                if differs {
                    let mut owners = [Some(&shared.value), other.map(|other| &other.value)].map(in_words);
                    owners.rotate_left(side);
                    let path = moves(&shared.subject).iter().map(route).collect();
                    let difference = mismatch(Aspect::Sharing, owners.clone(), Some(Ignore::Sharing));
                    found.push(Mismatch { path, ..of_sorts(difference, owners) });
                }
            }
        }
        if !found.is_empty() {
            let mismatches = self.exact_mismatches();
            found.retain(|sharing| !mismatches.iter().any(|mismatch| explains(mismatch, sharing)));
        }
        found
    }

    /// Whether this side has said nothing of that part because it could not see it, or had no need to.
    fn may_share(&self, side: usize, shared: &Effect) -> bool {
        let is_in_shared_part = self
            .of_kind(side, EffectKind::Shared)
            .any(|outer| below(&outer.subject, &shared.subject).is_some());
        let hides = |unseen: &Effect, path: &Value| match (below(&unseen.subject, path), &unseen.value) {
            (Some(rest), Value::List(seen)) => rest.first().is_some_and(|next| !seen.contains(plain(next))),
            (rest, _) => rest.is_some(),
        };
        let twin = Some(&shared.value).filter(|owner| matches!(owner, Value::List(_)));
        let is_unseen = |path| self.of_kind(side, EffectKind::Unseen).any(|unseen| hides(unseen, path));
        is_in_shared_part || is_unseen(&shared.subject) || twin.is_some_and(is_unseen)
    }

    /// Where the results differ, even in ways that are accepted.
    fn exact_mismatches(&self) -> Vec<Mismatch> {
        let [ours, theirs] = self.results.map(|result| Reply(vec![StepResult::from(result.ending.clone())]));
        Loosening::default().mismatches(&ours, &theirs, &ReprSteps::default(), MAX_MISMATCHES)
    }
}

/// Whether a difference in the results is the cause of one in sharing. A part that has its keys in another
/// order cannot be the argument itself, and results of another shape are bound to share other things.
fn explains(mismatch: &Mismatch, sharing: &Mismatch) -> bool {
    use Aspect::{Class, KeyOrder, LastDigits, NumberType, SignOfZero, ZoneClass};
    let keeps_shape =
        matches!(mismatch.aspect, Class | ZoneClass | KeyOrder | NumberType | LastDigits | SignOfZero);
    !keeps_shape || mismatch.path.starts_with(&sharing.path)
}

/// Each is an index, the name of an attribute, or a list that holds a key.
fn moves(path: &Value) -> &[Value] {
    if let Value::List(moves) = path { moves } else { &[] }
}

/// A dict may stand for an object, so a key counts as the attribute of that name.
fn plain(step: &Value) -> &Value {
    moves(step).first().unwrap_or(step)
}

/// The rest of `path`, if it starts with `start`.
fn below<'p>(start: &Value, path: &'p Value) -> Option<&'p [Value]> {
    let (head, rest) = moves(path).split_at_checked(moves(start).len())?;
    head.iter().map(plain).eq(moves(start).iter().map(plain)).then_some(rest)
}

fn is_same_path(one: &Value, other: &Value) -> bool {
    below(one, other).is_some_and(<[_]>::is_empty)
}

fn is_same_owner(one: &Value, other: &Value) -> bool {
    one.as_str() == other.as_str() && is_same_path(one, other)
}

fn route(step: &Value) -> Route {
    match (step, step.as_str()) {
        (Value::Int(index), _) => Route::Index(index.try_into().unwrap_or_default()),
        (_, Some(name)) => Route::Field(name.to_owned()),
        _ => Route::Key(plain(step).clone()),
    }
}

/// Symptoms have these words, so they must never change.
fn in_words(owner: Option<&Value>) -> String {
    match owner.map(Value::as_str) {
        None => "a value of its own",
        Some(Some("argument")) => "one that an argument holds",
        Some(Some(_)) => "one that the object holds",
        Some(None) => "one that is in the result twice",
    }
    .to_owned()
}
