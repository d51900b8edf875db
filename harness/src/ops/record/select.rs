//! Chooses among many recorded requests: a fair share for each function, and any others that reach something new.

use std::collections::{BTreeSet, HashMap};

use tribunal_bridge::Request;
use tribunal_bridge::value::{Operation, Value};

use crate::codec::dotted_name;
use crate::fuzz::{Mark, cover};
use crate::ops::reach::Probed;
use crate::suite::{Case, Suite};
use crate::target::Target;
use crate::util::{Digest, Result, parallel};

/// How many distinct calls of each function are kept whatever they reach, the suite's published cases among them.
pub const SHARE: usize = 200;

/// Whether each of the requests is within its function's share.
pub fn by_share(suite: &Suite, published: &[&Case], requests: &[Request]) -> Result<Vec<bool>> {
    let mut counts = HashMap::<String, usize>::new();
    let mut takes_a_share = |functions: &BTreeSet<String>, is_case: bool| {
        let is_kept = is_case || functions.iter().any(|it| counts.get(it).is_none_or(|count| *count < SHARE));
        functions.iter().filter(|_| is_kept).for_each(|it| *counts.entry(it.clone()).or_default() += 1);
        is_kept
    };
    published.iter().for_each(|case| _ = takes_a_share(&functions_in(suite, &case.request), true));
    let functions = parallel::map(requests, suite.context.jobs, |it| Ok(functions_in(suite, it)))?;
    // In the order of their digests, the first ones come from all the tests and not only from the first.
    let (order, mut is_kept) = (digest_order(requests), vec![false; requests.len()]);
    order.iter().for_each(|index| is_kept[*index] = takes_a_share(&functions[*index], false));
    Ok(is_kept)
}

fn digest_order(requests: &[Request]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..requests.len());
    order.sort_by_cached_key(|index| Digest::of([&requests[*index].input]).number());
    order
}

/// Also keeps enough of the others to reach all that any of them does.
pub fn add_what_is_new(
    suite: &Suite,
    published: &[&Case],
    requests: &[Request],
    is_kept: &mut [bool],
) -> Result<()> {
    if !is_kept.contains(&false) {
        return Ok(());
    }
    let order = digest_order(requests);
    let copies = Target::probed_oracles(suite, published.iter().map(|it| &it.request).chain(requests))?;
    let probed = Probed::start(suite, &copies)?.expect("it is Python");
    let (mut covered, marks) = (probed.reached_by(published)?.marks, probed.marks(requests)?);
    covered.extend(marks.iter().zip(&*is_kept).filter(|(_, is_kept)| **is_kept).flat_map(|(marks, _)| marks));
    let inputs = Vec::from_iter(order.iter().map(|index| (requests[*index].input.len(), &marks[*index][..])));
    cover(&inputs, &mut covered, |_: &Mark| true)
        .into_iter()
        .for_each(|(position, _)| is_kept[order[position]] = true);
    Ok(())
}

/// The oracle's name that a request starts from, if it has one.
pub fn first_name(suite: &Suite, request: &Request) -> Option<String> {
    let Some(calls) = suite.codec.calls_in(&request.input) else {
        return suite.codec.own_name.clone();
    };
    calls.0.iter().flat_map(|step| step.value.walk()).find_map(dotted_name)
}

/// The functions that a request calls. A method or an operator goes by the name that the request starts from.
fn functions_in(suite: &Suite, request: &Request) -> BTreeSet<String> {
    let Some(calls) = suite.codec.calls_in(&request.input) else { return BTreeSet::from([String::new()]) };
    let values = || calls.0.iter().flat_map(|step| step.value.walk());
    let first = values().find_map(dotted_name).unwrap_or_default();
    let name = |value: &Value| {
        let Value::Operation(operation) = value else { return None };
        dotted_name(value).or_else(|| match &**operation {
            Operation::Call { name, .. } | Operation::Get { name, .. } => Some(format!("{first}.{name}")),
            Operation::Apply(operator, _) => Some(format!("{first} {operator:?}")),
        })
    };
    values().filter_map(name).collect()
}
