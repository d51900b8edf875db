//! Changes to a suite's cases and lock. Every answer written here comes from the oracle or the user.

pub mod add;
pub mod freeze;
pub mod init;
mod json_input;
mod splice;
mod stability;

use tribunal_bridge::{Answer, FaultKind};

use crate::Result;
use crate::compare::testimony;
use crate::party::Party;
use crate::render;
use crate::report::{Detail, Extent, Testimony};
use crate::suite::{Case, Suite};

/// What is wrong with the oracle's answer to one case, with the details unless the case is hidden.
fn objection(suite: &Suite, case: &Case, what: &str, sides: &[Testimony<'_>]) -> String {
    let detail = Detail::of_case(suite, case, sides, Extent::Window);
    let detail = detail.map(|detail| render::plain(&render::detail(&detail))).unwrap_or_default();
    format!("{}: {what}\n{detail}", case.id).trim_end().to_owned()
}

/// The oracle's answer to each case, or an objection: it must answer, give a pinned answer, and give any
/// answer that is new again under other conditions. `others` are the rest of the suite's cases.
fn consult_oracle(
    suite: &Suite,
    oracle: &Party,
    cases: &[&Case],
    others: &[Case],
    is_new: impl Fn(&Case, &Answer) -> bool,
) -> Result<Vec<Result<Answer, String>>> {
    let answers = oracle.answer(cases, suite.settings.jobs, |_, answer| answer)?;
    let vet = |(case, answer): (&&Case, Answer)| {
        let oracle = testimony("oracle", &answer);
        match &case.frozen {
            _ if !answer.outcome.is_answer() => {
                let hint = "\nif that is how it declines an input, list the exception in the oracle's `rejects`; \
                            if it was passed the wrong type, set `io`";
                let raised = answer.outcome.fault_kind() == Some(FaultKind::Exception);
                Err(objection(suite, case, "the oracle gives no answer", &[oracle])
                    + if raised { hint } else { "" })
            }
            Some(pinned) if case.pinned && !pinned.agrees_with(&answer.outcome) => {
                let what = "the oracle disagrees with the pinned answer, so one of them is wrong";
                Err(objection(suite, case, what, &[("pinned", pinned, &[]), oracle]))
            }
            _ => Ok(answer),
        }
    };
    let mut results: Vec<_> = cases.iter().zip(answers).map(vet).collect();
    let (mut indices, mut new, mut old) = (Vec::new(), Vec::new(), Vec::from_iter(others));
    for (index, (case, result)) in cases.iter().zip(&results).enumerate() {
        match result {
            Ok(answer) if is_new(case, answer) => {
                indices.push(index);
                new.push((*case, &answer.outcome));
            }
            Ok(_) => old.push(case),
            Err(_) => {}
        }
    }
    for unstable in stability::find_unstable(suite, &new, &old)? {
        let index = indices[unstable.index];
        if let Ok(first) = &results[index] {
            let sides = [testimony("first", first), testimony("again", &unstable.answer)];
            let what = format!("the oracle is not deterministic: it answered differently {}", unstable.when);
            results[index] = Err(objection(suite, cases[index], &what, &sides));
        }
    }
    Ok(results)
}

/// The answers, or else the objections as one message.
fn settle(results: Vec<Result<Answer, String>>) -> Result<Vec<Answer>, String> {
    const SHOWN: usize = 5;
    let objections: Vec<&str> =
        results.iter().filter_map(|result| result.as_ref().err()).map(String::as_str).collect();
    if objections.is_empty() {
        return Ok(results.into_iter().flatten().collect());
    }
    let (shown, rest) = objections.split_at(objections.len().min(SHOWN));
    let rest = if rest.is_empty() { String::new() } else { format!("\nand {} more", rest.len()) };
    Err(format!("nothing was written, because of the oracle's answers:\n{}{rest}", shown.join("\n")))
}
