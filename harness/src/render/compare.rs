//! The output of `compare`: a row for each name, and then the differences.

use unicode_width::UnicodeWidthStr;

use super::{BAD, FAINT, GOOD, STRONG, Sizes, WARNING, count, field, outcomes, put, some_of, thousands};
use super::{checklist, confinement};
use crate::report::{CompareReport, Difference, Extent, NameReport, NameStatus, Shortage, group_by};
use crate::util::escape;

/// How many differences of one name are shown unless all are asked for.
const DIFFERENCES: usize = 2;
/// How many methods or submodules are.
const NAMES: usize = 10;

pub fn report(report: &CompareReport, extent: Extent) -> String {
    let mut out = table(&report.names);
    // Differences of interface come after the others of all the names.
    for (is_late, it) in
        [false, true].into_iter().flat_map(|late| report.names.iter().map(move |it| (late, it)))
    {
        let is_due =
            |difference: &&Difference| difference.gap.is_none() && difference.is_of_interface == is_late;
        let differences = Vec::from_iter(it.differences.iter().filter(is_due));
        for difference in differences.iter().take(extent.limit(DIFFERENCES)) {
            put!(out, "\n>>> {STRONG}{}{STRONG:#}", difference.call);
            out += &outcomes(&difference.detail, Sizes::LeftOut, to_accept(difference));
            if !difference.also_in.is_empty() {
                out += &field("also in", some_of(difference.also_in.iter(), extent.limit(NAMES)));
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
    let list = |names: &[String]| some_of(names.iter(), extent.limit(NAMES));
    let differences = report.names.iter().flat_map(|name| &name.differences);
    let gaps = Vec::from_iter(differences.filter_map(|it| Some((it.gap.as_ref()?, it.call.as_str()))));
    out += &checklist::gaps(&gaps, extent);
    for it in report.names.iter().filter(|it| !it.status.is_finding()) {
        out += &confinement::doubts(&it.doubts, &format!("{}:", it.name), "call");
        if let Some(calls) = it.too_slow.map(|calls| count(calls as usize, "call")) {
            put!(
                out,
                "{}: the oracle was too slow on {calls}, which left time for few others; give more --time",
                it.name
            );
        }
        if it.status == NameStatus::PartlyCompared
            && it.shortage == Some(Shortage::ValidInputs)
            && it.valid > 0
        {
            let (valid, inputs) = (it.valid, count(it.inputs as usize, "input"));
            put!(out, "{}: the oracle accepted only {valid} of {inputs}; give an --example", it.name);
        }
        // With too few inputs, all is open.
        if it.valid > 0 && !matches!(it.shortage, Some(Shortage::Time | Shortage::Runs)) {
            out += &checklist::open_items(&it.name, &it.open, extent);
        }
    }
    for (shortage, flag) in [(Shortage::Time, "--time"), (Shortage::Runs, "--runs")] {
        let names = report.names.iter().filter(|it| it.shortage == Some(shortage));
        let names = Vec::from_iter(names.map(|it| it.name.clone()));
        if !names.is_empty() && !report.is_interrupted && report.problems.is_empty() {
            put!(out, "too few inputs were tried to call {} the same; give more {flag}", list(&names));
        }
    }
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
    out += &confinement::enforcer(report.enforcer);
    if report.is_interrupted {
        put!(out, "{WARNING}interrupted{WARNING:#}");
    }
    if let Some((dir, addition)) = &report.saved {
        let (cases, command) =
            (count(addition.added.len(), "case"), escape::command(["tribunal", "check", dir]));
        put!(out, "{GOOD}saved{GOOD:#} a suite, with {cases} from this search; run it with `{command}`");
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

pub fn style(name: &NameReport) -> anstyle::Style {
    match name.status {
        NameStatus::Same => GOOD,
        status if status.is_finding() => BAD,
        _ => WARNING,
    }
}

fn table(names: &[NameReport]) -> String {
    let cells = |it: &NameReport| {
        let compared = if it.compared == 0 { String::new() } else { thousands(it.compared) };
        let branches = it.branches.map(|it| format!("{}/{}", it.reached, it.total)).unwrap_or_default();
        [it.name.clone(), it.status.describe().to_owned(), compared, branches]
    };
    let head = ["name", "result", "inputs", "branches"].map(str::to_owned);
    let rows = Vec::from_iter(names.iter().map(cells));
    let width = |column: usize| rows.iter().chain([&head]).map(|row| row[column].width()).max().unwrap_or(0);
    let [names_width, results, inputs, branches] = [0, 1, 2, 3].map(width);
    let line = |[name, result, compared, reached]: &[String; 4], style: anstyle::Style| {
        let gap = " ".repeat(names_width - name.width());
        let numbers =
            format!("{:pad$}  {compared:>inputs$}  {reached:>branches$}", "", pad = results - result.len());
        format!("{name}{gap}  {style}{result}{style:#}{}\n", numbers.trim_end())
    };
    line(&head, anstyle::Style::new())
        + &String::from_iter(rows.iter().zip(names).map(|(row, it)| line(row, style(it))))
}
