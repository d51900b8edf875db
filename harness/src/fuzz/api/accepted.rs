//! Keeps a few calls of each function and method that the oracle has accepted, so that others can be made from them.

use tribunal_bridge::value::Calls;

use super::{Api, without_steps};

/// How many are kept for each name. A later one displaces the oldest.
const KEPT: usize = 8;

impl Api {
    /// For a name such as `f` or `Stack.push`: steps whose last one uses that and has returned, the latest last.
    pub fn accepted_calls(&self, key: &str) -> &[Calls] {
        self.accepted.get(key).map_or(&[], |calls| calls)
    }

    pub fn has_room_for_accepted(&self, key: &str) -> bool {
        self.accepted_calls(key).len() < KEPT
    }

    pub fn note_accepted(&mut self, key: &str, calls: Calls) {
        let kept = self.accepted.entry(key.to_owned()).or_default();
        if !kept.contains(&calls) {
            kept.drain(..(kept.len() + 1).saturating_sub(KEPT));
            kept.push(calls);
        }
    }
}

/// The last step, and before it only those that bind a name. They are quicker, and no other step can spoil them.
pub fn last_step_alone(calls: &Calls) -> Calls {
    without_steps(calls, |index| index + 1 < calls.0.len() && calls.0[index].binds.is_none())
}
