//! The output of `mutate`.

use super::{BAD, GOOD, STRONG, WARNING, count, detail, field, put, some_of};
use crate::report::{Addition, Extent, Fate, MutantReport, MutationReport};
use crate::suite::equivalents::FILE as EQUIVALENTS;

/// The survivors and the wrong listings, or with `Extent::Whole` every mutant, and then the score.
pub fn report(report: &MutationReport, extent: Extent) -> String {
    let is_shown = |it: &&MutantReport| extent == Extent::Whole || it.is_survivor() || it.is_wrongly_listed();
    let mut out: String = report.mutants.iter().filter(is_shown).map(mutant).collect();
    for location in &report.orphans {
        put!(out, "{BAD}NO SUCH MUTANT{BAD:#} {STRONG}{location}{STRONG:#}");
        out +=
            &field("problem", "the code that this entry names has changed or is gone; remove or update it");
    }
    let shown = report.count(|mutant| mutant.witness.is_some());
    if let Some(Addition { added, .. }) = report.saved.as_ref().filter(|saved| saved.objections.is_empty()) {
        let (cases, ids) = (count(added.len(), "case"), some_of(added.iter(), 5));
        put!(out, "{GOOD}added{GOOD:#} {cases} to catch {}: {ids}", count(shown, "survivor"));
    } else if shown > 0 && !report.was_to_save {
        put!(out, "--save adds cases that catch {}", count(shown, "survivor"));
    }
    out + &super::loosening(&report.loosening, None) + &summary(report)
}

fn mutant(it: &MutantReport) -> String {
    let (word, style) = match it.fate {
        _ if it.is_wrongly_listed() => ("NOT EQUIVALENT", BAD),
        _ if it.is_equivalent() => ("EQUIVALENT", GOOD),
        Fate::Killed => ("KILLED", GOOD),
        Fate::CrashOnly => ("CRASH ONLY", WARNING),
        Fate::Survived => ("SURVIVED", BAD),
    };
    let MutantReport { file, line, scope, kind, .. } = it;
    let mut out = format!("{style}{word}{style:#} {STRONG}{file}:{line}{STRONG:#} in {scope}: {kind}\n");
    for (sign, style, lines) in [('-', BAD, &it.before), ('+', GOOD, &it.after)] {
        lines.iter().for_each(|line| put!(out, "  {style}{sign}{style:#} {line}"));
    }
    out.extend(it.listed_as.as_ref().map(|listing| field("listed as", listing)));
    out.extend(it.caught_by.as_ref().map(|id| field("caught by", id)));
    match &it.witness {
        Some(witness) => out += &detail(witness),
        None if it.is_wrongly_listed() => out += &field("problem", "a case catches it; remove the entry"),
        None if it.is_survivor() => {
            let search =
                if it.was_fuzzed { "fuzzing found no input that shows it" } else { "it was not fuzzed" };
            put!(out, "  {search}. Add a case or, if no input can show it, put this in {EQUIVALENTS}:");
            it.entry.lines().for_each(|line| put!(out, "    {line}"));
        }
        None => {}
    }
    out + "\n"
}

fn summary(report: &MutationReport) -> String {
    let (mut out, tried) = (String::new(), report.mutants.len());
    if report.is_cut_short {
        let cause = if report.has_failed { "ended early at an error" } else { "interrupted" };
        put!(out, "{WARNING}{cause}{WARNING:#}, with {tried} of {} tried", count(report.total, "mutant"));
    }
    if report.wrong_listings() > 0 {
        put!(out, "{BAD}{}{BAD:#} in {EQUIVALENTS}", count(report.wrong_listings(), "wrong listing"));
    }
    let [killed, crashed] =
        [Fate::Killed, Fate::CrashOnly].map(|fate| report.count(|mutant| mutant.fate == fate));
    let (equivalent, survived) =
        (report.count(MutantReport::is_equivalent), report.count(MutantReport::is_survivor));
    let score = report
        .score_per_mille()
        .map_or("no score".to_owned(), |it| format!("score {}.{}%", it / 10, it % 10));
    put!(
        out,
        "{}: {killed} killed, {crashed} crash only, {equivalent} equivalent, {survived} survived; {score}",
        count(tried, "mutant")
    );
    out
}
