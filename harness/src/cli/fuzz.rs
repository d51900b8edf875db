//! `tribunal fuzz`

use std::io::Write;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish};

use super::arguments::Candidates;
use super::output::{complain, print, say};
use crate::curate::add::{Addition, Destination, Proposal};
use crate::digest::Digest;
use crate::error::refuse;
use crate::exit::Status;
use crate::fuzz::{self, Ending, Finding, Goal, Harvest, Plan, Stock, Tally};
use crate::lock::Corpus;
use crate::party::Party;
use crate::render::{self, BAD, GOOD, STRONG, WARNING, count, field};
use crate::settings::Settings;
use crate::suite::duration;
use crate::{Error, Result, Suite, interrupt};

const USUAL_TIME: Duration = Duration::from_secs(30);
/// The published manifest that `--save` adds to.
const MANIFEST: &str = "fuzz";

/// Search beyond the cases for inputs on which the candidate and the oracle disagree
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal fuzz corpus/catalog --time 10s --control language-trim
  tribunal fuzz suite --seed 7 --runs 100000 --save -- ./my-port")]
pub struct Arguments {
    /// The suite's folder
    suite: PathBuf,
    /// How long to search [default: 30s, or no limit with --runs]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,
    /// How many inputs to try
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroU64>,
    /// With --runs, a seed gives the same result every time, at any -j [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Start from this manifest, or folder of them, in place of the published cases; they need no answers
    #[arg(long, value_name = "PATH")]
    cases: Option<PathBuf>,
    /// Stop at the first finding
    #[arg(long)]
    first: bool,
    /// Add the findings to cases/published/fuzz.json, with their answers from the oracle
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    candidates: Candidates,
}

pub fn run(arguments: Arguments, settings: Settings) -> Result<Status> {
    let (suite, outside) = (Suite::open_with(&arguments.suite, settings)?, arguments.cases.as_deref());
    let choice = arguments.candidates.single()?;
    let corpus = Corpus::load(&suite, outside)?.require_cases(&suite, outside)?;
    let stock = Stock::gather(&suite, &corpus.cases)?;
    let (oracle, candidate) = (Party::oracle(&suite)?, Party::candidate(&suite, &choice)?);
    corpus.trust.require(&suite)?;
    if arguments.save && outside.is_some() {
        // Better refused now than after the search.
        Corpus::load(&suite, None)?.trust.require(&suite)?;
    }
    let plan = Plan {
        seed: arguments.seed.unwrap_or_else(|| fastrand::u32(..).into()),
        runs: arguments.runs.map(u64::from),
        time: arguments.time.or(arguments.runs.is_none().then_some(USUAL_TIME)),
        jobs: settings.jobs,
        goal: if arguments.first { Goal::First } else { Goal::All },
    };
    say!("fuzzing {} against {} with --seed {}", suite.name, candidate.name, plan.seed);
    interrupt::heed();
    let Harvest { findings, tally, ending, failure } =
        search_with_progress(&stock, [&oracle, &candidate], &plan);

    for (number, finding) in (1..).zip(&findings) {
        describe(&suite, &candidate, number, finding);
    }
    let saved = match failure {
        _ if !arguments.save || findings.is_empty() => Ok(()),
        Some(Error::Untrusted(_)) => {
            say!("{WARNING}not saved:{WARNING:#} no answer is frozen from an oracle that has drifted");
            Ok(())
        }
        _ => save(&suite, &findings),
    };
    match ending {
        Ending::AsPlanned => {}
        Ending::Interrupted => say!("{WARNING}interrupted{WARNING:#}"),
        Ending::Failed => say!("{WARNING}ended early{WARNING:#} at an error"),
        Ending::Hang => say!("{WARNING}ended early{WARNING:#} at a timeout, since each one costs so long"),
        Ending::Plenty => {
            say!("{WARNING}ended early{WARNING:#}, with much going wrong: fix these, then run again")
        }
    }
    let Tally { same, different, passed_over, .. } = tally;
    let findings_in_words = count(findings.len(), "finding");
    say!("{same} agree, {different} differ, {passed_over} passed over: {findings_in_words}");
    if let Some(error) = failure {
        let _ = saved.inspect_err(|error| _ = complain(error));
        return Err(error);
    }
    saved?;
    if ending == Ending::Interrupted && findings.is_empty() {
        interrupt::exit();
    } else if same + different == 0 && passed_over == 0 {
        refuse!("no comparison was made before the time ran out");
    } else if same + different == 0 {
        refuse!("no comparison was made: the oracle abstained on every input, or could not decode it");
    }
    Ok(Status::Finding.when(different > 0))
}

/// All that depends on the clock goes to stderr, so stdout is the same for a seed.
fn search_with_progress(stock: &Stock<'_>, parties: [&Party; 2], plan: &Plan) -> Harvest {
    let start = Instant::now();
    let pace = |tally: &Tally| {
        let (runs, seconds) = (tally.runs(), start.elapsed().as_secs_f64());
        let rate = HumanCount((runs as f64 / seconds) as u64);
        format!(
            "{} inputs in {seconds:.1}s, {rate} a second, {} behaviours",
            HumanCount(runs),
            tally.behaviours
        )
    };
    let spinner = ProgressBar::new_spinner().with_message("starting").with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    let harvest = fuzz::search(stock, parties, plan, &|tally| {
        let doing = if tally.is_shrinking { ", shrinking" } else { "" };
        spinner.set_message(format!("{}, {}{doing}", pace(tally), count(tally.findings, "finding")));
    });
    drop(spinner);
    let _ = writeln!(anstream::stderr(), "{}", pace(&harvest.tally));
    harvest
}

fn describe(suite: &Suite, candidate: &Party, number: usize, finding: &Finding) {
    let detail = finding.detail(suite);
    say!("\n{BAD}FINDING {number}{BAD:#} {STRONG}{}{STRONG:#}", detail.symptom);
    print(&render::detail(&detail));
    if !finding.is_repeatable {
        print(&field("note", "asked again, the two agree, so earlier inputs or chance play a part"));
    } else if !finding.is_shrunk {
        print(&field("note", "shrinking was cut short, so a smaller input may show it"));
    }
    if finding.answers[0].outcome.fault_kind().is_some() {
        print(&field(
            "note",
            "the oracle faults: mend it, or if this is how it declines, say so in suite.toml",
        ));
    }
    say!("{}", field("replay", fuzz::replay(suite, candidate, &finding.request)));
}

fn save(suite: &Suite, findings: &[Finding]) -> Result<()> {
    let mut proposals = Vec::new();
    for (number, Finding { request, answers: [oracle, _], .. }) in (1..).zip(findings) {
        if oracle.outcome.is_answer() {
            let digest = Digest::of([&request.input[..], request.options.json().as_bytes()]);
            let (name, note) =
                (format!("fuzz-{}", digest.short()), Some("Found by `tribunal fuzz`.".to_owned()));
            proposals.push(Proposal {
                name,
                request: request.clone(),
                expect: None,
                covers: Vec::new(),
                note,
            });
        } else {
            say!(
                "{WARNING}not saved:{WARNING:#} finding {number}, since the oracle gives no answer to freeze"
            );
        }
    }
    if proposals.is_empty() {
        return Ok(());
    }
    let addition =
        Addition::prepare(suite, proposals, &Destination { manifest: MANIFEST, is_hidden: false })?;
    for (_, holder) in &addition.repeats {
        say!("{WARNING}not saved:{WARNING:#} a finding that is already the case {holder}");
    }
    for case in addition.commit()? {
        say!("{GOOD}saved{GOOD:#} {}", case.id);
    }
    Ok(())
}
