//! Has only the first items read of most endless iterators. To see that one does not end takes 100,000 of them.

use foldhash::HashMap;
use tribunal_bridge::value::{Calls, Operation, Recipe, Step, Value};

use super::made::Recipes;

const SLICE: &str = "itertools.islice";
/// That is more than the answer for an endless iterator holds.
const ITEMS: u32 = 128;
/// One call in this many is left as it is, and shows whether the result is still endless on both sides.
const WHOLE: u8 = 16;
/// A function's results are cut while it has given at least so many endless ones for each other, and for one more.
const ENDLESS_PER_OTHER: u32 = 4;

/// For each function that has given an endless iterator: how often it has, and how often something else since then.
#[derive(Default)]
pub struct Endless(HashMap<String, (u32, u32)>);

impl Endless {
    /// Takes in the oracle's answer to calls that were not cut.
    pub fn note(&mut self, calls: &Calls, output: &[u8]) {
        let Some(name) = function_in(calls) else { return };
        // The notation starts no other answer so, which spares every answer the reading.
        if output.starts_with(b"<endless ") {
            self.0.entry(name.clone()).or_default().0 += 1;
        } else if let Some((_, others)) = self.0.get_mut(name) {
            *others = others.saturating_add(1);
        }
    }

    /// The call with only its first items read, if its result is likely to be endless and it is not to stay whole.
    pub fn cut(&self, calls: &Calls, recipes: &Recipes, rng: &mut fastrand::Rng) -> Option<Calls> {
        let (endless, others) = self.0.get(function_in(calls)?)?;
        (endless / ENDLESS_PER_OTHER > *others && recipes.has(SLICE) && rng.u8(..WHOLE) > 0).then(|| {
            let arguments = vec![calls.0[0].value.clone(), Value::Int(ITEMS.into())];
            Calls(vec![Step { binds: None, value: Recipe::Call(SLICE, arguments.into()).into() }])
        })
    }
}

/// The function, if the calls are one call of it and its result is their answer.
fn function_in(calls: &Calls) -> Option<&String> {
    let [Step { binds: None, value }] = &calls.0[..] else { return None };
    if let Operation::Call { on: None, name, .. } = value.as_operation()? { Some(name) } else { None }
}
