//! The output of `mutate`.

use super::{BAD, FAINT, GOOD, STRONG, WARNING, count, detail, field, put, some_of};
use crate::report::{Extent, Fate, Growth, MutantReport, MutationReport, Score, ellipsis, group_by};
use crate::suite::equivalents::FILE as EQUIVALENTS;

/// How many survivors, functions and files are shown unless all are asked for.
const SURVIVORS: usize = 5;
const FUNCTIONS: usize = 15;
const FILES: usize = 20;
/// How many characters of a changed line are shown unless all are asked for, and how many of them come before the change.
const WIDTH: usize = 160;
const LEAD: usize = 40;

/// The first survivors and the wrong listings, or with `Extent::Whole` every mutant, and then the score.
pub fn report(report: &MutationReport, extent: Extent) -> String {
    let (mut shown, survivors) = (Vec::from_iter(&report.mutants), report.score().survived);
    if extent == Extent::Excerpt {
        // A survivor that comes with an input is the one to act on first.
        shown.retain(|it| is_finding(it));
        shown.sort_by_key(|it| (!it.is_wrongly_listed(), it.witness.is_none()));
        shown.truncate(report.count(MutantReport::is_wrongly_listed) + SURVIVORS);
    }
    let survivors = survivors - report.count(|it| it.is_survivor() && it.is_wrongly_listed());
    let mut out = String::from_iter(shown.into_iter().map(|it| mutant(it, extent)));
    if survivors > extent.limit(SURVIVORS) {
        put!(out, "and {}; --full shows every mutant\n", count(survivors - SURVIVORS, "more survivor"));
    }
    out + &by_function(report, extent) + &remarks(report, extent) + &totals(report) + "\n"
}

/// All that follows the table of functions, but for the last line.
pub fn remarks(report: &MutationReport, extent: Extent) -> String {
    let mut out = String::new();
    for location in &report.orphans {
        put!(out, "{BAD}NO SUCH MUTANT{BAD:#} {STRONG}{location}{STRONG:#}");
        out +=
            &field("problem", "the code that this entry names has changed or is gone; remove or update it");
    }
    out += &files(report, extent);
    out +=
        &super::record::chosen_names(&report.names, "only the code that the remaining names reach is scored");
    out += &super::corpus::report(report.corpus.as_ref());
    let shown = report.count(|mutant| mutant.witness.is_some());
    if let Some(it) = &report.growth {
        out += &growth(it);
    } else if report.was_to_save {
        put!(out, "no case was added");
    } else if shown > 0 {
        put!(out, "--save adds cases that catch {}", count(shown, "survivor"));
    }
    out + &super::loosening(&report.loosening, None) + &caveats(report)
}

/// Whether a mutant needs someone to act on it.
pub fn is_finding(mutant: &MutantReport) -> bool {
    mutant.is_survivor() || mutant.is_wrongly_listed()
}

/// Each function with its mutants and their score, those with the most survivors first.
pub fn functions(report: &MutationReport) -> Vec<(String, Vec<&MutantReport>, Score)> {
    let scored = |(name, mutants): (String, Vec<_>)| (name, mutants.clone(), Score::of(mutants));
    let groups = group_by(&report.mutants, |it| format!("{} {}", it.file, it.scope));
    let mut rows = Vec::from_iter(groups.into_iter().map(scored));
    rows.sort_by_key(|(.., score)| std::cmp::Reverse(score.survived));
    rows
}

/// A table of the functions that have survivors.
fn by_function(report: &MutationReport, extent: Extent) -> String {
    let mut rows = functions(report);
    rows.retain(|(.., score)| score.survived > 0 || extent == Extent::Whole);
    if rows.is_empty() {
        return String::new();
    }
    let (shown, rest) = rows.split_at(rows.len().min(extent.limit(FUNCTIONS)));
    let mut out = format!("{FAINT}survived  of mutants  in{FAINT:#}\n");
    shown.iter().for_each(|(name, all, score)| put!(out, "{:>8}  {:>10}  {name}", score.survived, all.len()));
    if !rest.is_empty() {
        let survived: usize = rest.iter().map(|(.., score)| score.survived).sum();
        let total: usize = rest.iter().map(|(_, all, _)| all.len()).sum();
        put!(out, "{survived:>8}  {total:>10}  {}", count(rest.len(), "other function"));
    }
    out + "\n"
}

fn files(report: &MutationReport, extent: Extent) -> String {
    let list = |items: &[String]| some_of(items.iter(), extent.limit(FILES));
    let mut out = format!("mutated {}\n", list(&report.files));
    let hint = "`code` under [oracle] can name them";
    if !report.spared_files.is_empty() {
        let files = list(&report.spared_files);
        put!(out, "{WARNING}not mutated{WARNING:#}, since side effects are allowed: {files}; {hint}");
    }
    if !report.libraries.is_empty() {
        put!(out, "not mutated: the libraries {}; {hint}", list(&report.libraries));
    }
    out
}

fn growth(Growth { addition, score_before, branches_before, branches }: &Growth) -> String {
    let mut out = super::confinement::withheld(&addition.withheld);
    if let Some(first) = addition.left_out.first() {
        let inputs = count(addition.left_out.len(), "input");
        put!(out, "{WARNING}left out{WARNING:#} {inputs}, as {}", first.reason);
    }
    if addition.added.is_empty() {
        return out + "no case was added, since no input that was found shows anything new\n";
    }
    let cases = count(addition.added.len(), "case");
    put!(out, "{GOOD}added{GOOD:#} {cases}: {}", some_of(addition.added.iter(), 2));
    if let Some((before, after)) = branches_before.zip(*branches) {
        let change = if after.reached > before.reached {
            format!("up from {}", before.reached)
        } else {
            "as before".to_owned()
        };
        put!(out, "the cases now reach {}, {change}", super::fuzz::share(after.reached, after.total));
    }
    let score = percent(score_before.per_mille());
    put!(out, "without them, {} survived and the score was {score}", score_before.survived);
    out
}

fn percent(per_mille: Option<usize>) -> String {
    per_mille.map_or("none".to_owned(), |it| format!("{}.{}%", it / 10, it % 10))
}

/// The part of a long line, such as a table's, around the column of a change.
fn around(line: &str, column: usize, width: usize) -> String {
    let length = line.chars().count();
    let start = column.saturating_sub(LEAD).min(length.saturating_sub(width));
    let shown = String::from_iter(line.chars().skip(start).take(width));
    format!("{}{shown}{}", ellipsis(start > 0), ellipsis(length - start > width))
}

/// Where a mutant's first line starts to differ from the original.
fn first_column(it: &MutantReport) -> usize {
    let [old, new] = [&it.before, &it.after].map(|lines| lines.first().map_or("", String::as_str).chars());
    old.zip(new).take_while(|(a, b)| a == b).count()
}

/// That line as the mutant has it, cut to `width` characters.
pub fn changed_line(it: &MutantReport, width: usize) -> String {
    around(it.after.first().map_or("", String::as_str), first_column(it), width)
}

/// How a mutant fared, in a word or two.
pub fn fate(it: &MutantReport) -> (&'static str, anstyle::Style) {
    match it.fate {
        _ if it.is_wrongly_listed() => ("NOT EQUIVALENT", BAD),
        _ if it.is_equivalent() => ("EQUIVALENT", GOOD),
        Fate::Killed => ("KILLED", GOOD),
        Fate::CrashOnly => ("CRASH ONLY", WARNING),
        Fate::Stopped => ("STOPPED", WARNING),
        Fate::Survived => ("SURVIVED", BAD),
    }
}

/// What is known of a survivor that has no input to show it, and the start of what to do about it.
pub fn advice(it: &MutantReport) -> String {
    let search = if it.was_fuzzed { "fuzzing found no input that shows it" } else { "it was not fuzzed" };
    format!("{search}. Add a case or, if no input can show it, put")
}

fn mutant(it: &MutantReport, extent: Extent) -> String {
    let (word, style) = fate(it);
    let MutantReport { file, line, scope, kind, .. } = it;
    let mut out = format!("{style}{word}{style:#} {STRONG}{file}:{line}{STRONG:#} in {scope}: {kind}\n");
    let (column, width) = (first_column(it), extent.limit(WIDTH));
    for (sign, style, lines) in [('-', BAD, &it.before), ('+', GOOD, &it.after)] {
        lines.iter().for_each(|line| put!(out, "  {style}{sign}{style:#} {}", around(line, column, width)));
    }
    out.extend(it.listed_as.as_ref().map(|listing| field("listed as", listing)));
    out.extend(it.caught_by.as_ref().map(|id| field("caught by", id)));
    match &it.witness {
        Some(witness) => out += &detail(witness),
        None if it.is_wrongly_listed() => out += &field("problem", "a case catches it; remove the entry"),
        None if it.is_survivor() => {
            let advice = format!("  {}", advice(it));
            if it.entry.len() > extent.limit(8 * WIDTH) {
                put!(out, "{advice} the entry that --full prints in {EQUIVALENTS}");
            } else {
                put!(out, "{advice} this in {EQUIVALENTS}:");
                it.entry.lines().for_each(|line| put!(out, "    {line}"));
            }
        }
        None => {}
    }
    out + "\n"
}

fn caveats(report: &MutationReport) -> String {
    let (mut out, tried) = (String::new(), report.mutants.len());
    let mutants = count(report.total, "mutant");
    if report.is_cut_short {
        let cause = if report.has_failed { "ended early at an error" } else { "interrupted" };
        put!(out, "{WARNING}{cause}{WARNING:#}, with {tried} of {mutants} tried");
    } else if tried < report.total {
        put!(out, "{WARNING}out of time{WARNING:#}, with a random {tried} of {mutants} tried");
    }
    if report.wrong_listings() > 0 {
        put!(out, "{BAD}{}{BAD:#} in {EQUIVALENTS}", count(report.wrong_listings(), "wrong listing"));
    }
    let stopped = report.count(|it| it.fate == Fate::Stopped);
    if stopped > 0 {
        let stopped = count(stopped, "mutant");
        put!(out, "{WARNING}not scored:{WARNING:#} {stopped}, stopped before a side effect");
    }
    if let Some(first) = report.unused_cases.first() {
        put!(
            out,
            "{WARNING}not given to mutants:{WARNING:#} {} on which confinement stops the oracle, such as {first}; --side-effects allows that",
            count(report.unused_cases.len(), "case")
        );
    }
    out += &super::confinement::enforcer(report.enforcer);
    if report.unchecked_listings() > 0 {
        let listings = count(report.unchecked_listings(), "listing");
        put!(out, "{WARNING}not checked by a search:{WARNING:#} {listings} in {EQUIVALENTS}");
    }
    out
}

pub fn totals(report: &MutationReport) -> String {
    let (tried, stopped) = (report.mutants.len(), report.count(|it| it.fate == Fate::Stopped));
    let Score { killed, crash_only: crashed, equivalent, survived } = report.score();
    let score = match report.score_per_mille() {
        None => "no score".to_owned(),
        score if tried < report.total => format!("score about {}", percent(score)),
        score => format!("score {}", percent(score)),
    };
    let mutants = count(tried - stopped, "mutant");
    format!(
        "{mutants}: {killed} killed, {crashed} crash only, {equivalent} equivalent, {survived} survived; {score}"
    )
}
