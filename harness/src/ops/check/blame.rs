//! Finds the name at which a failing case of calls first goes wrong.

use std::collections::HashMap;
use std::sync::Mutex;

use tribunal_bridge::value::{Calls, Operation, Step, Value};
use tribunal_bridge::{FaultKind, Outcome, Request};

use crate::codec::steps::{Steps, steps_that_lack_an_attribute};
use crate::codec::uses::{Use, uses};
use crate::report::{AtFault, message_of};
use crate::suite::{Case, Suite};
use crate::target::Target;
use crate::util::Result;

/// The variable that takes a part of a step, so that the part's value need not be written.
const PART: &str = "part";

/// Cases with no answer are taken to be alike if they have the same message and use the same names.
type Likeness = (String, Vec<String>);

/// What one candidate has said when it was asked for parts of cases. It spares asking about every case.
#[derive(Default)]
pub struct Blame {
    /// The name that has no answer.
    unanswered: Mutex<HashMap<Likeness, Option<String>>>,
    /// Whether it lacks a method or an attribute, by name.
    lacking: Mutex<HashMap<String, bool>>,
}

/// One failing case, and the candidate that can be asked about it.
struct Inquiry<'a> {
    suite: &'a Suite,
    candidate: &'a Target,
    case: &'a Case,
    calls: &'a Calls,
    uses: Vec<Use<'a>>,
}

impl Blame {
    /// Whether [`find`](Self::find) may ask the candidate, which it must not do in the midst of a batch. A crash or a
    /// hang is not brought about again.
    pub fn may_ask(case: &Case, outcome: &Outcome) -> bool {
        case.names.len() > 1
            && outcome.fault_kind().is_none_or(FaultKind::spares_process)
            && (!outcome.is_answer() || !steps_that_lack_an_attribute(outcome).is_empty())
    }

    /// `wrong_step` is the index of the first step whose result is wrong, if there is such a result.
    pub fn find(
        &self,
        suite: &Suite,
        candidate: &Target,
        case: &Case,
        outcome: &Outcome,
        wrong_step: Option<usize>,
    ) -> Result<Option<AtFault>> {
        let Some(calls) = &suite.codec.calls_in(&case.request.input).filter(|_| suite.shows(case)) else {
            return Ok(None);
        };
        let inquiry = Inquiry { suite, candidate, case, calls, uses: uses(calls) };
        let (may_ask, mut is_not_ported) =
            (Self::may_ask(case, outcome), matches!(outcome, Outcome::Abstained(_)));
        let (name, step) = match wrong_step {
            Some(step) => {
                let may_lack = may_ask && steps_that_lack_an_attribute(outcome).contains(&step);
                let lacking = if may_lack { self.first_lacking(&inquiry, step)? } else { None };
                is_not_ported = lacking.is_some();
                let used = lacking.or(inquiry.uses.iter().rfind(|used| used.step <= step));
                (used.map(|used| used.name.clone()), Some(step))
            }
            None if may_ask && !outcome.is_answer() => {
                let key = (message_of(outcome), case.names.clone());
                let name = remembered(&self.unanswered, key, || inquiry.first_unanswered())?;
                let step = name.as_ref().and_then(|name| inquiry.only_step_of(name));
                (name, step)
            }
            None => (None, None),
        };
        let step = step.filter(|_| calls.0.len() > 1).map(|index| index + 1);
        Ok(name.or(case.names.first().cloned()).map(|name| AtFault { name, step, is_not_ported }))
    }

    /// An `AttributeError` may be a mistake inside a method. The method is missing if reading it raises one too.
    fn first_lacking<'i>(&self, inquiry: &'i Inquiry<'_>, step: usize) -> Result<Option<&'i Use<'i>>> {
        for used in inquiry.uses.iter().filter(|used| used.step == step) {
            let Some(Operation::Call { on, name, .. } | Operation::Get { on, name }) =
                used.value.as_operation()
            else {
                continue;
            };
            let read =
                || inquiry.ask_part(step, Operation::Get { on: on.clone(), name: name.clone() }.into());
            let lacks = || Ok(steps_that_lack_an_attribute(&read()?).contains(&step));
            if remembered(&self.lacking, used.name.clone(), lacks)? {
                return Ok(Some(used));
            }
        }
        Ok(None)
    }
}

fn remembered<K: Eq + std::hash::Hash, V: Clone>(
    memory: &Mutex<HashMap<K, V>>,
    key: K,
    find: impl FnOnce() -> Result<V>,
) -> Result<V> {
    let known = memory.lock().unwrap().get(&key).cloned();
    let value = known.map_or_else(find, Ok)?;
    Ok(memory.lock().unwrap().entry(key).or_insert(value).clone())
}

impl Inquiry<'_> {
    fn ask(&self, input: Vec<u8>) -> Result<Outcome> {
        let request = Request::new(input, self.case.request.options.clone());
        Ok(self.candidate.run_part_of(self.case, &request)?.outcome)
    }

    /// Asks for the steps before `step`, and then for `value` in its place.
    fn ask_part(&self, step: usize, value: Value) -> Result<Outcome> {
        let part = Step { binds: Some(PART.to_owned()), value };
        self.ask(Calls([&self.calls.0[..step], &[part]].concat()).to_string().into_bytes())
    }

    /// Asks for ever more of the case: first for whole steps, and then for the parts of the next one.
    fn first_unanswered(&self) -> Result<Option<String>> {
        let mut asked = Ok(());
        let answered = Steps::of(&self.suite.codec, &self.case.request.input).and_then(|steps| {
            let ask =
                |input| self.ask(input).map_err(|error| asked = Err(error)).ok().filter(Outcome::is_answer);
            steps.longest_answered(false, ask)
        });
        asked?;
        // Steps that only prepare values are not asked for, so the one at fault is the next that has a use.
        let count = answered.map_or(0, |(count, _)| count);
        let step = self.uses.iter().map(|used| used.step).find(|step| *step >= count).unwrap_or(count);
        let mut parts = Vec::from_iter(self.uses.iter().filter(|used| used.step == step));
        let whole = parts.pop().or(self.uses.last());
        for part in parts {
            if !self.ask_part(step, part.value.clone())?.is_answer() {
                return Ok(Some(part.name.clone()));
            }
        }
        Ok(whole.map(|used| used.name.clone()))
    }

    fn only_step_of(&self, name: &str) -> Option<usize> {
        let mut steps = self.uses.iter().filter(|used| used.name == name).map(|used| used.step);
        steps.next().filter(|first| steps.all(|step| step == *first))
    }
}
