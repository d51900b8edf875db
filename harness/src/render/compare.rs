//! The output of `compare`: a row for each name, and then the differences.

use super::{FAINT, GOOD, STRONG, Sizes, WARNING, count, field, outcomes, put};
use super::{checklist, confinement, cost, names};
use crate::report::{CompareReport, Difference, Extent, NameStatus, group_by};
use crate::util::escape;

/// How many differences of one name are shown unless all are asked for.
const DIFFERENCES: usize = 2;
/// A longer call is shown without its middle, unless all is asked for.
const LONGEST_CALL: usize = 1000;

pub fn report(report: &CompareReport, extent: Extent) -> String {
    let mut out = names::table(&report.names);
    // Differences of interface come after the others of all the names.
    for (is_late, it) in
        [false, true].into_iter().flat_map(|late| report.names.iter().map(move |it| (late, it)))
    {
        let is_due =
            |difference: &&Difference| difference.gap.is_none() && difference.is_of_interface == is_late;
        let differences = Vec::from_iter(it.differences.iter().filter(is_due));
        for difference in differences.iter().take(extent.limit(DIFFERENCES)) {
            let is_cut = difference.call.len() > extent.limit(LONGEST_CALL);
            let call = if is_cut { &difference.detail.input } else { &difference.call };
            put!(out, "\n>>> {STRONG}{call}{STRONG:#}");
            out += &outcomes(&difference.detail, Sizes::LeftOut, to_accept(difference));
            if !difference.also_in.is_empty() {
                out +=
                    &field("also in", super::some_of(difference.also_in.iter(), extent.limit(names::NAMES)));
            }
            if is_cut {
                let size = count(difference.call.len(), "byte");
                out += &field("note", format!("the call has {size}; --full shows them all"));
            }
            if !difference.is_repeatable {
                out += &field("note", super::fuzz::NOT_REPEATABLE);
            }
        }
        if differences.len() > extent.limit(DIFFERENCES) {
            let more = differences.len() - DIFFERENCES;
            put!(out, "{FAINT}and {more} more in {}; --full shows them{FAINT:#}", it.name);
        }
    }
    format!("{out}\n{}{}\n", remarks(report, extent), totals(report))
}

/// All that follows the differences, but for the last line.
pub fn remarks(report: &CompareReport, extent: Extent) -> String {
    let mut out = String::new();
    let has = |status| report.names.iter().any(|it| it.status == status);
    let list = |names: &[String]| names::list(names, extent);
    let differences = report.names.iter().flat_map(|name| &name.differences);
    let gaps = Vec::from_iter(differences.filter_map(|it| Some((it.gap.as_ref()?, it.call.as_str()))));
    out += &checklist::gaps(&gaps, extent);
    for it in report.names.iter().filter(|it| !it.status.is_finding()) {
        out += &confinement::doubts(&it.doubts, &format!("{}:", it.name), "call");
    }
    out += &names::open(&report.names, "give an --example", extent);
    out += &cost::lines(report.names.iter().flat_map(|name| &name.cost));
    out += &names::omissions(&report.omissions, extent);
    if !report.submodules.is_empty() {
        put!(out, "not compared, so name each by itself: the submodules {}", list(&report.submodules));
    }
    if has(NameStatus::NoValidCall) {
        put!(out, "where no valid call was found, give one with --example CALL, or a test command after --");
    }
    if has(NameStatus::RunsTheOracle) {
        put!(
            out,
            "a name that runs the oracle's own code was not compared any further, since it could only agree"
        );
    }
    out += &names::port_probes(&report.port_coverage);
    out += &confinement::enforcer(report.enforcer);
    if report.is_interrupted {
        put!(out, "{WARNING}interrupted{WARNING:#}");
    }
    if let Some((dir, addition)) = &report.saved {
        let cases = match addition.added.len() {
            0 => String::new(),
            added => format!(", with {} from this search", count(added, "case")),
        };
        let command = escape::command(["tribunal", "check", dir]);
        put!(out, "{GOOD}saved{GOOD:#} a suite{cases}; run it with `{command}`");
        out += &confinement::withheld(&addition.withheld);
        let lacking =
            report.names.iter().filter(|it| !it.status.is_finding() && it.status != NameStatus::Same);
        let lacking = Vec::from_iter(lacking.map(|it| it.name.clone()));
        if !lacking.is_empty() {
            put!(out, "{WARNING}add cases to it{WARNING:#} for {}", list(&lacking));
        }
    }
    out + &super::loosening(&report.loosening, Some(count(report.loosened as usize, "input")))
}

pub fn totals(report: &CompareReport) -> String {
    let groups = group_by(&report.names, |it| it.status.describe().to_owned());
    let totals = Vec::from_iter(groups.iter().map(|(_, names)| total(names[0].status, names.len())));
    format!("{}: {}", count(report.names.len(), "name"), totals.join(", "))
}

fn total(status: NameStatus, count: usize) -> String {
    let words = match status {
        NameStatus::Differs if count > 1 => "differ",
        NameStatus::Crashes if count > 1 => "crash",
        NameStatus::RunsTheOracle if count > 1 => "run the oracle",
        NameStatus::NoValidCall => "with no valid call",
        _ => status.describe(),
    };
    format!("{count} {words}")
}

/// The flags that would accept a difference, if there are any.
pub fn to_accept(difference: &Difference) -> Option<String> {
    Some(difference.accepted_by.join(" ")).filter(|it| !it.is_empty())
}
