//! The output of `record`.

use super::{GOOD, WARNING, confinement, count, put, some_of};
use crate::report::{ChosenNames, RecordReport};

/// How many reasons for leaving calls out are shown.
const REASONS: usize = 10;
/// How many chosen or skipped names are.
const NAMES: usize = 20;

/// `was_to_add` is false if the calls were only to start a search.
pub fn report(report: &RecordReport, was_to_add: bool) -> String {
    let (mut out, added) = (String::new(), &report.addition.added);
    if report.command_code != 0 && report.problems.is_empty() {
        let failed = format!("{WARNING}the command failed{WARNING:#}");
        put!(out, "{failed} with exit code {}; its calls are kept all the same", report.command_code);
    }
    if report.is_cut_short {
        put!(
            out,
            "{WARNING}the command made too many calls{WARNING:#}, and only its first 256 MiB of them were recorded"
        );
    }
    let mut skipped = Vec::from_iter(&report.skipped);
    skipped.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    if !skipped.is_empty() {
        put!(out, "{WARNING}{} cannot be kept:{WARNING:#}", count(report.skipped.values().sum(), "call"));
    }
    skipped.iter().take(REASONS).for_each(|(reason, count)| put!(out, "  {count:>7}  {reason}"));
    if let Some(rest @ [_, ..]) = skipped.get(REASONS..) {
        let calls: usize = rest.iter().map(|(_, count)| **count).sum();
        put!(out, "  {calls:>7}  for {}", count(rest.len(), "other reason"));
    }
    out += &confinement::withheld(&report.addition.withheld);
    out += &confinement::enforcer(report.enforcer);
    out += &chosen_names(&report.names, &format!("left out {}", count(report.out_of_scope, "call")));
    if report.known > 0 {
        put!(out, "the suite already has {}", count(report.known, "call"));
    }
    if report.passed_over > 0 {
        let (calls, share) = (count(report.passed_over, "call"), report.share);
        put!(out, "{calls} beyond {share} for each function reached nothing new; --all keeps them");
    }
    if report.distinct > 0 {
        let ids = if added.is_empty() { String::new() } else { format!(": {}", some_of(added.iter(), 2)) };
        let cases =
            if was_to_add { format!(" and added {}", count(added.len(), "case")) } else { String::new() };
        put!(out, "{GOOD}recorded{GOOD:#} {}{cases}{ids}", count(report.distinct, "distinct call"));
    }
    out
}

/// A line with the names that were chosen or skipped, if there are any, and the `effect` of that.
pub fn chosen_names(ChosenNames { only, skip }: &ChosenNames, effect: &str) -> String {
    let lists = [("kept to", only), ("skipped", skip)].into_iter().filter(|(_, names)| !names.is_empty());
    let lists = Vec::from_iter(lists.map(|(verb, names)| format!("{verb} {}", some_of(names.iter(), NAMES))));
    if lists.is_empty() { String::new() } else { format!("{}: {effect}\n", lists.join(", and ")) }
}
