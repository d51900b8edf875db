//! Asks the oracle for the answers that are to be frozen, and objects to those that must not be.

use std::collections::BTreeMap;

use tribunal_bridge::{Answer, FaultKind};

use super::stability;
use crate::judge::{Verdict, Who};
use crate::report::{Attributed, Detail, Extent, Objection};
use crate::suite::known_failures::Failure;
use crate::suite::{Case, Suite};
use crate::target::{Target, oracle_code};
use crate::util::{Error, Result, escape};

const IF_IT_RAISED: &str = "if that is how it declines an input, list the exception in the oracle's `rejects`; \
                            if it was passed the wrong type, set `io`";

/// The oracle's answer to each case, or else the objections. It must answer, give a pinned answer unless it is known not to, and give any
/// answer that `is_new` again under other conditions. `others` are the rest of the suite's cases.
pub fn consult_oracle(
    suite: &Suite,
    oracle: &Target,
    cases: &[&Case],
    others: &[Case],
    is_new: impl Fn(&Case, &Answer) -> bool,
) -> Result<Result<Vec<Answer>, Vec<Objection>>> {
    let answers = oracle.run_cases(cases, suite.context.jobs, |_, answer| answer)?;
    let mut objections: Vec<_> =
        cases.iter().zip(&answers).map(|(case, answer)| vet(suite, case, answer)).collect();
    let sound = (0..cases.len()).filter(|index| objections[*index].is_none());
    let (new, old): (Vec<_>, Vec<_>) = sound.partition(|index| is_new(cases[*index], &answers[*index]));
    let new_answers: Vec<_> = new.iter().map(|index| (cases[*index], &answers[*index].outcome)).collect();
    let old_cases: Vec<_> = others.iter().chain(old.iter().map(|index| cases[*index])).collect();
    for unstable in stability::find_unstable(suite, &new_answers, &old_cases)? {
        let index = new[unstable.index];
        let sides = [
            Attributed::answer(Who::First, &answers[index]),
            Attributed::answer(Who::Again, &unstable.answer),
        ];
        let reason = format!("the oracle is not deterministic: it answered differently {}", unstable.when);
        objections[index] = Some(objection(suite, cases[index], &reason, &sides));
    }
    let objections: Vec<_> = objections.into_iter().flatten().collect();
    Ok(if objections.is_empty() { Ok(answers) } else { Err(objections) })
}

fn vet(suite: &Suite, case: &Case, answer: &Answer) -> Option<Objection> {
    let (oracle, is_right) = (Attributed::answer(Who::Oracle, answer), suite.is_right(case, &answer.outcome));
    if is_right && case.oracle_entry.is_some() {
        return Some(objection(suite, case, Verdict::OracleListed.describe(), &[oracle]));
    } else if is_right || case.excuses_oracle(&answer.outcome) {
        return None;
    }
    let may_reject =
        answer.outcome.fault_kind() == Some(FaultKind::Exception) && !suite.config.io.gives_values();
    let advice = may_reject.then(|| IF_IT_RAISED.to_owned()).into_iter().chain(how_to_list(case, answer));
    let advice = Some(Vec::from_iter(advice).join("\n")).filter(|it| !it.is_empty());
    if !answer.outcome.is_answer() {
        return Some(Objection { advice, ..objection(suite, case, "the oracle gives no answer", &[oracle]) });
    }
    let pinned = Attributed::outcome(Who::Pinned, case.frozen.as_ref().filter(|_| case.pinned)?);
    let reason = "the oracle disagrees with the pinned answer, so one of them is wrong";
    Some(Objection { advice, ..objection(suite, case, reason, &[pinned, oracle]) })
}

/// The entry that would excuse the oracle's answer to a pinned case.
fn how_to_list(case: &Case, answer: &Answer) -> Option<String> {
    let (key, value) =
        Failure::of(&case.request.input, &answer.outcome).filter(|_| case.pinned)?.as_listed(case).member();
    let id = toml::Value::from(case.id.as_str());
    Some(format!(
        "if the oracle is wrong, give the reason in known-failures/oracle.toml: {id} = {{ reason = \"\", {key} = \"{value}\" }}"
    ))
}

fn objection(suite: &Suite, case: &Case, reason: &str, sides: &[Attributed<'_>]) -> Objection {
    let detail = Detail::of_case(suite, case, sides, Extent::Excerpt);
    Objection { case: case.id.clone(), reason: reason.to_owned(), detail, advice: None }
}

/// The parameters of what a suite of calls can name, as its lock holds them. A submodule is loaded if the `cases` use it.
pub fn signatures(suite: &Suite, cases: &[Case]) -> Result<BTreeMap<String, String>> {
    let oracle = oracle_code(suite, cases.iter().map(|case| &case.request))?;
    let Some(oracle) = oracle.filter(|_| suite.codec.io.takes_calls()) else {
        return Ok(BTreeMap::new());
    };
    let found = oracle.signatures(suite.deadlines()).map_err(Error::running(suite.oracle_name()))?;
    let named = found.as_object().into_iter().flatten().filter(|(name, _)| escape::name(name) == **name);
    Ok(named.map(|(name, parameters)| (name.clone(), parameters.to_string())).collect())
}
