//! Works with the names that the steps of an input bind.

use tribunal_bridge::value::{Calls, Value};

use crate::fuzz::made;

/// The calls without the steps whose indices are `dropped`, and without those that then lack a variable.
pub fn without_steps(calls: &Calls, dropped: impl Fn(usize) -> bool) -> Calls {
    let (mut kept, mut unbound) = (Vec::new(), Vec::new());
    for (index, step) in calls.0.iter().enumerate() {
        let is_unbound = |value: &Value| matches!(value, Value::Variable(name) if unbound.contains(&name));
        if dropped(index) || step.value.walk().any(is_unbound) {
            unbound.extend(&step.binds);
        } else {
            kept.push(step.clone());
        }
    }
    Calls(kept)
}

/// A name for a variable that no step binds.
pub fn unused_name(calls: &Calls) -> String {
    let mut names =
        ["x", "y", "z"].into_iter().map(str::to_owned).chain((4..).map(|number| format!("x{number}")));
    names
        .find(|name| calls.0.iter().all(|step| step.binds.as_ref() != Some(name)))
        .expect("the names never end")
}

/// Whether each variable is bound by an earlier step than any that uses it.
pub fn binds_before_use(calls: &Calls) -> bool {
    calls.0.iter().enumerate().all(|(index, step)| {
        made::outside_lambdas(&step.value).all(|value| match value {
            Value::Variable(name) => {
                calls.0[..index].iter().any(|earlier| earlier.binds.as_ref() == Some(name))
            }
            _ => true,
        })
    })
}
