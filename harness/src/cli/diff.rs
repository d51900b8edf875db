//! `tribunal diff`

use std::path::{Path, PathBuf};

use tribunal_bridge::{Options, Request};

use super::arguments::Candidates;
use super::inputs::{self, Purpose};
use super::output::{complain, print, say};
use crate::check::select;
use crate::compare;
use crate::error::refuse;
use crate::exit::Status;
use crate::judge::Agreement;
use crate::lock::Corpus;
use crate::party::Party;
use crate::render::{self, BAD, GOOD, STRONG, WARNING};
use crate::report::Extent;
use crate::settings::Settings;
use crate::{Case, CaseReport, Result, Suite, Verdict, escape};

/// Without `--full`, how many of a folder's disagreements are shown in full, and how many are listed.
const IN_FULL: usize = 10;
const LISTED: usize = 500;

/// Show the answers side by side, for one case or for any input
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal diff corpus/catalog label-keeps-no-break-spaces --control language-trim
  tribunal diff corpus/catalog --input samples/ --set enrich=true")]
pub struct Arguments {
    /// The suite's folder
    suite: PathBuf,
    /// A case's id, or an ending of it such as its name
    #[arg(required_unless_present = "input", conflicts_with_all = ["input", "set"])]
    case: Option<String>,
    /// A file, `-` for stdin, or a folder of files
    #[arg(long, value_name = "PATH")]
    input: Option<PathBuf>,
    /// An option's value for that input
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Show inputs, outputs and logs whole, and every disagreement
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    candidates: Candidates,
}

pub fn run(arguments: Arguments, settings: Settings) -> Result<Status> {
    let suite = Suite::open_with(&arguments.suite, settings)?;
    let corpus = Corpus::load(&suite, None)?;
    let case = arguments.case.map(|name| select::one(&corpus.cases, &name, settings.reveal)).transpose()?;
    let options = inputs::options(&suite, &arguments.set)?;
    let extent = if arguments.full { Extent::Whole } else { Extent::Window };
    let (oracle, choices) = (Party::oracle(&suite)?, arguments.candidates.or_default());
    let inputs =
        arguments.input.as_deref().map(|path| read(&suite, path, &options)).transpose()?.unwrap_or_default();
    let mut status = Status::Success;
    for choice in &choices {
        let candidate = Party::candidate(&suite, choice)?;
        let whose = if choices.len() > 1 { format!(" [{}]", candidate.name) } else { String::new() };
        status = status.max(match case {
            Some(case) => of_case(&suite, [&oracle, &candidate], case, extent, &whose)?,
            None => of_inputs(&suite, [&oracle, &candidate], &inputs, extent, &whose)?,
        });
    }
    Ok(corpus.trust.require(&suite).map_or_else(|error| complain(&error), |()| status))
}

fn read(suite: &Suite, path: &Path, options: &Options) -> Result<(Vec<String>, Vec<Request>)> {
    let named = |input: inputs::Input| {
        let name = if input.label.is_empty() { path.display().to_string() } else { input.label };
        (escape::prose(name), Request::new(input.bytes, options.clone()))
    };
    Ok(inputs::read(suite, path, Purpose::Show)?.into_iter().map(named).unzip())
}

fn of_case(suite: &Suite, parties: [&Party; 2], case: &Case, extent: Extent, whose: &str) -> Result<Status> {
    let (verdict, detail) = compare::case(suite, parties, case, extent)?;
    let (word, style) = if verdict == Verdict::Pass { ("PASS", GOOD) } else { ("FAIL", BAD) };
    say!("{style}{word}{style:#} {STRONG}{}{STRONG:#}{whose}", case.id);
    print(&render::heading(&CaseReport::new(suite, case, Vec::new()), verdict.describe()));
    print(&detail.as_ref().map(render::detail).unwrap_or_default());
    Ok(Status::Untrusted.when(verdict.blames_suite()).max(Status::Finding.when(verdict != Verdict::Pass)))
}

fn of_inputs(
    suite: &Suite,
    parties: [&Party; 2],
    (names, requests): &(Vec<String>, Vec<Request>),
    extent: Extent,
    whose: &str,
) -> Result<Status> {
    let results = compare::inputs(suite, parties, requests, extent, requests.len() == 1)?;
    let shown = names
        .iter()
        .zip(&results)
        .filter_map(|(name, (agreement, detail))| Some((name, agreement, detail.as_ref()?)));
    for (index, (name, agreement, detail)) in shown.enumerate() {
        let (word, style) = match agreement {
            Agreement::Same => ("SAME", GOOD),
            Agreement::Different => ("DIFFERS", BAD),
            Agreement::PassedOver => ("PASSED OVER", WARNING),
        };
        if extent == Extent::Whole || index < LISTED {
            say!("{style}{word}{style:#} {STRONG}{name}{STRONG:#}{whose}: {}", detail.symptom);
        } else if index == LISTED {
            say!("and more, which --full lists");
        }
        if extent == Extent::Whole || index < IN_FULL {
            say!("{}", render::detail(detail));
        }
    }
    let count = |wanted| results.iter().filter(|(agreement, _)| *agreement == wanted).count();
    let [same, different, passed_over] =
        [Agreement::Same, Agreement::Different, Agreement::PassedOver].map(count);
    let abstentions = if passed_over > 0 { format!(", {passed_over} passed over") } else { String::new() };
    say!("{same} agree, {different} differ{abstentions}{whose}");
    if same + different == 0 {
        refuse!("no comparison was made: the oracle abstained on every input, or could not decode it");
    }
    Ok(Status::Finding.when(different > 0))
}
