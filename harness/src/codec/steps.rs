//! The steps of one input: where each is written, which lead to which, and how far an implementation gets.

use std::collections::HashSet;
use std::ops::Range;

use tribunal_bridge::Outcome;
use tribunal_bridge::value::{Calls, Ending, ExceptionClass, Operation, Reply, Step, Value};

use super::{Codec, Io};

/// What stands between two steps in their one spelling.
const SEPARATOR: &str = "; ";

/// An input that has several steps.
pub struct Steps<'a> {
    codec: &'a Codec,
    steps: Vec<Step>,
    length: usize,
}

impl<'a> Steps<'a> {
    /// `None` unless the input has several.
    pub fn of(codec: &'a Codec, input: &[u8]) -> Option<Self> {
        let steps = codec.calls_in(input).filter(|calls| calls.0.len() > 1)?.0;
        Some(Self { codec, steps, length: input.len() })
    }

    /// Where this step is in the input, and each earlier one that is tied to it by variables.
    pub fn leading_to(&self, last: usize) -> Vec<Range<usize>> {
        let mut start = 0;
        let spans = Vec::from_iter(self.steps.iter().map(|step| {
            let end = start + step.to_string().len();
            std::mem::replace(&mut start, end + SEPARATOR.len()).saturating_sub(1)..end + 1
        }));
        // A step that is written alone may be spelled more briefly, and then the spans are not known.
        if start != self.length + SEPARATOR.len() || last >= spans.len() {
            return Vec::from_iter(std::iter::once(0..self.length));
        }
        let mut tied = HashSet::<&str>::from_iter(variables(&self.steps[last]));
        let is_tied = |step, tied: &HashSet<&str>| variables(step).any(|name| tied.contains(name));
        loop {
            let count = tied.len();
            for step in &self.steps[..last] {
                if is_tied(step, &tied) {
                    tied.extend(variables(step));
                }
            }
            if tied.len() == count {
                let leading = (0..=last).filter(|at| *at == last || is_tied(&self.steps[*at], &tied));
                return leading.map(|at| spans[at].clone()).collect();
            }
        }
    }

    /// For an implementation that gives no answer to all the steps: how many of the first ones it does
    /// answer, and what `ask` gave for those. `ask` takes an input, and gives `None` if there is no answer.
    /// Where that `is_costly`, it happens at most once.
    pub fn longest_answered<T>(
        &self,
        is_costly: bool,
        mut ask: impl FnMut(Vec<u8>) -> Option<T>,
    ) -> Option<(usize, T)> {
        let (mut answered, mut unanswered, mut longest) = (0, self.steps.len(), None);
        while answered + 1 < unanswered {
            let count = if is_costly { answered + 1 } else { (answered + unanswered).div_ceil(2) };
            let input = Calls(self.steps[..count].to_vec()).to_string().into_bytes();
            // The first steps may only prepare values, and so be no input by themselves.
            if !self.codec.can_decode(&input) {
                answered = count;
            } else if let Some(answer) = ask(input) {
                (answered, longest) = (count, Some((count, answer)));
            } else {
                unanswered = count;
            }
        }
        longest
    }
}

fn variables(step: &Step) -> impl Iterator<Item = &str> {
    let used = step.value.walk().filter_map(|value| match value {
        Value::Variable(name) => Some(name.as_str()),
        _ => None,
    });
    used.chain(step.binds.as_deref())
}

/// The functions, methods and attributes that a step uses.
pub fn names_in(step: &Step) -> impl Iterator<Item = &str> {
    step.value.walk().filter_map(|value| match value {
        Value::Operation(operation) => match &**operation {
            Operation::Call { name, .. } | Operation::Get { name, .. } => Some(name.as_str()),
            Operation::Apply(..) => None,
        },
        _ => None,
    })
}

/// What an answer says of the first `count` steps. It is an output even if it is a lone exception, so that
/// its differences have the words that they would have in the whole answer.
pub fn first_results(answer: &Outcome, count: usize) -> Option<Outcome> {
    let mut reply = results(answer)?;
    reply.0.truncate(count);
    Some(Outcome::Output(reply.to_string().into_bytes()))
}

/// The indices of the steps that raise `AttributeError`.
pub fn steps_that_lack_an_attribute(answer: &Outcome) -> Vec<usize> {
    const CLASS: &str = "AttributeError";
    // Most answers need not be parsed to know that they have none.
    let may_have_one =
        answer.output().is_none_or(|text| memchr::memmem::find(text, CLASS.as_bytes()).is_some());
    let steps = may_have_one.then(|| results(answer)).flatten().map(|reply| reply.0).unwrap_or_default();
    let lacks =
        |index: &usize| matches!(&steps[*index].ending, Ending::Raised(Some(class)) if class.name == CLASS);
    (0..steps.len()).filter(lacks).collect()
}

/// The result of each step in an answer that is made of values.
pub(super) fn results(answer: &Outcome) -> Option<Reply> {
    let raised = |class| Reply(vec![Ending::Raised(class).into()]);
    Some(match answer {
        Outcome::Output(output) => Io::CALLS.structure(output)?,
        Outcome::Rejected(_) => raised(None),
        Outcome::Raised(exception) => {
            raised(Some(ExceptionClass::new(exception.class.clone(), exception.bases.clone())))
        }
        Outcome::Abstained(_) | Outcome::Fault(_) => return None,
    })
}
