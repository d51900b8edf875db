//! The faults that release 0.2.0 gave for results that can now be written. Lists of known failures still name them.

use tribunal_bridge::value::{Ending, State, Value};
use tribunal_bridge::{FaultKind, Outcome};

use super::Io;

impl Io {
    /// The fault that stood for this outcome, if it holds a reference, an endless iterator or a function.
    pub fn former_fault(self, outcome: &Outcome) -> Option<Outcome> {
        let reply = self.structure(outcome.output()?)?;
        let mut values = reply.0.iter().flat_map(|step| {
            let returned = if let Ending::Returned(value) = &step.ending { Some(value) } else { None };
            returned.into_iter().chain(step.changed.iter().map(|(_, value)| value))
        });
        let why = values.find_map(|value| why_unwritable(value, &mut Vec::new()))?;
        Some(Outcome::fault(FaultKind::BadOutput, format!("the answer cannot be written as values: {why}")))
    }
}

/// `holders` are the types of the containers around the value.
fn why_unwritable<'v>(value: &'v Value, holders: &mut Vec<&'v str>) -> Option<String> {
    if let Value::Object(object) = value
        && let State::Attributes(attributes) = &object.state
    {
        match (&*object.class, &attributes[..]) {
            ("reference", [(_, Value::Int(up))]) => {
                let holder = holders.get(holders.len().checked_sub(up.try_into().ok()?)?)?;
                return Some(format!("an instance of {holder} holds itself"));
            }
            ("endless", [_]) => return Some("an iterator has more than 100,000 items".to_owned()),
            (class, []) => {
                let advice = "bind it to a name and ask for what its methods give";
                return Some(format!(
                    "an instance of {class} has no repr of its own, and no public attribute; {advice}"
                ));
            }
            _ => {}
        }
    }
    holders.push(value.type_name());
    let why = value.children().into_iter().find_map(|child| why_unwritable(child, holders));
    holders.pop();
    why
}
