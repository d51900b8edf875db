//! The faults that release 0.2.0 gave for results that can now be written. Lists of known failures still name them.

use tribunal_bridge::value::{Ending, State, Value};
use tribunal_bridge::{FaultKind, Outcome};

use super::Io;

impl Io {
    /// The faults that stood for this outcome, from a port in Python and from one in Rust. There are none unless it holds
    /// a reference, an endless iterator or an object with nothing to show.
    pub fn former_faults(self, outcome: &Outcome) -> Vec<Outcome> {
        let Some(reply) = outcome.output().and_then(|output| self.structure(output)) else {
            return Vec::new();
        };
        let mut values = reply.0.iter().flat_map(|step| {
            let returned = if let Ending::Returned(value) = &step.ending { Some(value) } else { None };
            returned.into_iter().chain(step.changed.iter().map(|(_, value)| value))
        });
        let messages = values.find_map(|value| why_unwritable(value, &mut Vec::new())).unwrap_or_default();
        messages.into_iter().map(|message| Outcome::fault(FaultKind::BadOutput, message)).collect()
    }
}

fn from_python(why: &str) -> String {
    format!("the answer cannot be written as values: {why}")
}

/// `holders` are the types of the containers around the value.
fn why_unwritable<'v>(value: &'v Value, holders: &mut Vec<&'v str>) -> Option<Vec<String>> {
    if let Value::Object(object) = value
        && let State::Attributes(attributes) = &object.state
    {
        match (&*object.class, &attributes[..]) {
            ("reference", [(_, Value::Int(up))]) => {
                let holder = holders.get(holders.len().checked_sub(up.try_into().ok()?)?)?;
                return Some(vec![from_python(&format!("an instance of {holder} holds itself"))]);
            }
            ("endless", [_]) => return Some(vec![from_python("an iterator has more than 100,000 items")]),
            (class, []) => {
                let advice = "bind it to a name and ask for what its methods give";
                return Some(vec![
                    from_python(&format!(
                        "an instance of {class} has no repr of its own, and no public attribute; {advice}"
                    )),
                    format!(
                        "the result is not a Python value: showing a {class} failed: it has neither a `__repr__` nor an attribute"
                    ),
                ]);
            }
            _ => {}
        }
    }
    holders.push(value.type_name());
    let why = value.children().into_iter().find_map(|child| why_unwritable(child, holders));
    holders.pop();
    why
}
