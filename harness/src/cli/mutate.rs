//! `tribunal mutate`

use std::path::PathBuf;

use tribunal_bridge::mutation::Mutant;

use super::output::{complain, print, progress_bar, say};
use crate::compare::testimony;
use crate::controls::require_baseline;
use crate::exit::Status;
use crate::fuzz::Finding;
use crate::lock::Corpus;
use crate::mutate::{
    EQUIVALENTS, Equivalents, Experiment, Fate, Hunt, Key, Listing, Stop, Trial, Witness, save,
};
use crate::render::{self, BAD, GOOD, STRONG, WARNING, count, field, some_of};
use crate::report::{Detail, Extent};
use crate::settings::Settings;
use crate::{CaseId, Error, Result, Suite, escape, interrupt};

/// Score the cases against small wrong versions of a Python oracle, and find inputs for those that survive
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal mutate corpus/catalog
  tribunal mutate corpus/catalog --save")]
pub struct Arguments {
    /// The suite's folder
    suite: PathBuf,
    /// Add each input that tells a survivor from the oracle as a published case
    #[arg(long)]
    save: bool,
    /// How many inputs to fuzz each survivor with; one that is listed as equivalent gets a tenth
    #[arg(long, value_name = "N", default_value_t = 5000)]
    runs: u64,
    /// The fuzzer's seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Also show the mutants that were caught or are listed
    #[arg(long)]
    full: bool,
}

/// All that is known of one mutant.
struct Row<'a> {
    mutant: &'a Mutant,
    key: &'a Key,
    fate: Fate,
    caught_by: Option<CaseId>,
    listing: Option<&'a Listing>,
    witness: Witness,
}

impl Row<'_> {
    fn finding(&self) -> Option<&Finding> {
        match &self.witness {
            Witness::Found(finding) => Some(finding),
            Witness::NotFound | Witness::NotSought => None,
        }
    }

    fn is_equivalent(&self) -> bool {
        self.fate == Fate::Survived && self.listing.is_some() && self.finding().is_none()
    }

    fn is_survivor(&self) -> bool {
        self.fate == Fate::Survived && !self.is_equivalent()
    }

    fn is_wrongly_listed(&self) -> bool {
        self.listing.is_some() && !self.is_equivalent()
    }
}

pub fn run(arguments: Arguments, settings: Settings) -> Result<Status> {
    let suite = &Suite::open_with(&arguments.suite, settings)?;
    let equivalents = Equivalents::read(suite)?;
    let corpus = Corpus::load(suite, None)?.require_cases(suite, None)?;
    let cases: Vec<_> = corpus.cases.iter().collect();
    corpus.trust.require(suite)?;
    require_baseline(suite, &cases)?;

    let experiment = Experiment::prepare(suite, &cases)?;
    let keys = experiment.keys();
    let places: Vec<_> = (0..keys.len()).collect();
    let stop = Stop::default();
    interrupt::heed();
    let bar = progress_bar(places.len(), "mutants");
    let trials = stop.map(&places, settings.jobs, |&place| {
        let trial = experiment.trial(place).inspect(|_| bar.inc(1))?;
        // A trial that Ctrl-C cut short would pass for a crash.
        Ok(Some(trial).filter(|_| !interrupt::is_requested()))
    });
    drop(bar);
    let row = |((mutant, key), trial): ((_, _), &Trial<'_>)| Row {
        mutant,
        key,
        fate: trial.fate,
        caught_by: trial.caught_by.map(|case| case.id.clone()),
        listing: equivalents.find(key),
        witness: Witness::NotSought,
    };
    let tried = experiment.mutants().iter().zip(&keys).zip(&trials);
    let mut rows: Vec<_> = tried.filter_map(|(mutant, trial)| Some(row((mutant, trial.as_ref()?)))).collect();
    let trials: Vec<_> = trials.into_iter().flatten().collect();
    let published: Vec<_> = cases.iter().copied().filter(|case| !case.is_hidden()).collect();
    let has_survivor = trials.iter().any(|trial| trial.fate == Fate::Survived);
    if has_survivor && !published.is_empty() && arguments.runs > 0 {
        let (experiment, trials, published, stop) = (&experiment, &trials, &published, &stop);
        let hunt = Hunt { experiment, trials, published, seed: arguments.seed, stop };
        stop.attempt(|| find_witnesses(&hunt, &mut rows, arguments.runs));
    }
    let (is_cut_short, failure) = (stop.has_come(), stop.into_error());

    for row in rows.iter().filter(|row| arguments.full || row.is_survivor() || row.is_wrongly_listed()) {
        describe(suite, row);
    }
    let orphans: Vec<_> = equivalents.0.iter().filter(|listing| !keys.contains(&listing.key)).collect();
    for listing in &orphans {
        say!("{BAD}NO SUCH MUTANT{BAD:#} {STRONG}{}{STRONG:#}", escape::prose(&listing.place));
        print(&field(
            "problem",
            "the code that this entry names has changed or is gone; remove or update it",
        ));
    }
    let is_saving = arguments.save && !matches!(failure, Some(Error::Untrusted(_)));
    let saved = keep_witnesses(suite, &rows, is_saving);
    if is_cut_short {
        let cause = if failure.is_some() { "ended early at an error" } else { "interrupted" };
        say!("{WARNING}{cause}{WARNING:#}, with {} of {} tried", rows.len(), count(keys.len(), "mutant"));
    }
    let wrong_entries = rows.iter().filter(|row| row.is_wrongly_listed()).count() + orphans.len();
    summarize(&rows, wrong_entries, is_cut_short);
    if let Some(error) = failure {
        let _ = saved.inspect_err(|error| _ = complain(error));
        return Err(error);
    }
    saved?;
    let has_finding = wrong_entries > 0 || rows.iter().any(Row::is_survivor);
    if is_cut_short && !has_finding {
        interrupt::exit();
    }
    Ok(Status::Finding.when(has_finding))
}

/// Fuzzes each mutant that passed every case.
fn find_witnesses(hunt: &Hunt<'_>, rows: &mut [Row<'_>], runs: u64) -> Result<()> {
    let survivors = rows.iter().enumerate().filter(|(_, row)| row.fate == Fate::Survived);
    let targets: Vec<_> = survivors
        .map(|(place, row)| (place, if row.listing.is_some() { runs.div_ceil(10) } else { runs }))
        .collect();
    let bar = progress_bar(targets.len(), "survivors fuzzed");
    for ((place, _), witness) in targets.iter().zip(hunt.run(&targets, || bar.inc(1))?) {
        rows[*place].witness = witness;
    }
    Ok(())
}

fn describe(suite: &Suite, row: &Row<'_>) {
    let (word, style) = match row.fate {
        _ if row.is_wrongly_listed() => ("NOT EQUIVALENT", BAD),
        _ if row.is_equivalent() => ("EQUIVALENT", GOOD),
        Fate::Killed => ("KILLED", GOOD),
        Fate::CrashOnly => ("CRASH ONLY", WARNING),
        Fate::Survived => ("SURVIVED", BAD),
    };
    let Mutant { line, kind, text: [before, after], .. } = row.mutant;
    let (file, scope) = (escape::prose(&row.key.file), escape::prose(&row.key.within));
    say!("{style}{word}{style:#} {STRONG}{file}:{line}{STRONG:#} in {scope}: {kind}");
    for (sign, style, text) in [('-', BAD, before), ('+', GOOD, after)] {
        text.iter().for_each(|line| say!("  {style}{sign}{style:#} {}", escape::prose(line)));
    }
    if let Some(Listing { reason, place, .. }) = row.listing {
        let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
        print(&field("listed as", escape::prose(format!("{reason} ({place})"))));
    }
    print(&row.caught_by.as_ref().map(|id| field("caught by", id)).unwrap_or_default());
    match row.finding() {
        Some(Finding { request, answers: [oracle, mutant], .. }) => {
            let sides = [testimony("oracle", oracle), testimony("mutant", mutant)];
            print(&render::detail(&Detail::new(suite, request, &sides, Extent::Window)));
        }
        None if row.is_wrongly_listed() => print(&field("problem", "a case catches it; remove the entry")),
        None if row.is_survivor() => {
            let search = match row.witness {
                Witness::NotFound => "fuzzing found no input that shows it",
                _ => "it was not fuzzed",
            };
            say!("  {search}. Add a case or, if no input can show it, put this in {EQUIVALENTS}:");
            row.key.entry().lines().for_each(|line| say!("    {line}"));
        }
        None => {}
    }
    say!("");
}

fn keep_witnesses(suite: &Suite, rows: &[Row<'_>], is_wanted: bool) -> Result<()> {
    let found: Vec<_> = rows.iter().filter_map(|row| Some((row.key, &row.finding()?.request))).collect();
    match (found.len(), is_wanted) {
        (0, _) => {}
        (shown, false) => say!("--save adds cases that catch {}", count(shown, "survivor")),
        (shown, true) => {
            let cases = save(suite, found.into_iter())?;
            let ids = some_of(cases.iter().map(|case| &case.id), 5);
            say!(
                "{GOOD}added{GOOD:#} {} to catch {}: {ids}",
                count(cases.len(), "case"),
                count(shown, "survivor")
            );
        }
    }
    Ok(())
}

fn summarize(rows: &[Row<'_>], wrong_entries: usize, is_cut_short: bool) {
    let number = |test: fn(&Row<'_>) -> bool| rows.iter().filter(|row| test(row)).count();
    let (killed, crashed) =
        (number(|row| row.fate == Fate::Killed), number(|row| row.fate == Fate::CrashOnly));
    let (equivalent, survived) = (number(|row| row.is_equivalent()), number(|row| row.is_survivor()));
    if wrong_entries > 0 {
        say!("{BAD}{}{BAD:#} in {EQUIVALENTS}", count(wrong_entries, "wrong listing"));
    }
    // Rounded down, so that one survivor among thousands does not read as 100%.
    let score = match (1000 * (killed + crashed)).checked_div(rows.len() - equivalent) {
        Some(per_mille) if !is_cut_short => format!("score {}.{}%", per_mille / 10, per_mille % 10),
        _ => "no score".to_owned(),
    };
    say!(
        "{}: {killed} killed, {crashed} crash only, {equivalent} equivalent, {survived} survived; {score}",
        count(rows.len(), "mutant")
    );
}
