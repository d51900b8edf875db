//! `tribunal freeze`

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;

use super::output::{print, say};
use crate::curate::freeze::{Freeze, freeze};
use crate::error::refuse;
use crate::exit::Status;
use crate::render::{self, GOOD, WARNING, count};
use crate::settings::Settings;
use crate::{Error, Result, Suite, escape};

/// How many changed answers are shown beside the new ones, and how many additions are named.
const IN_FULL: usize = 10;

/// Fill in missing answers from the oracle, and lock the suite
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tribunal freeze corpus/catalog
  tribunal freeze corpus/catalog --reason 'Labels may now hold 512 bytes'")]
pub struct Arguments {
    /// The suite's folder
    suite: PathBuf,
    /// Why stored answers or locked material may change; the suite's version then rises
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    reason: Option<String>,
}

pub fn run(arguments: Arguments, settings: Settings) -> Result<Status> {
    let reason = arguments.reason.as_deref().map(str::trim);
    if reason == Some("") {
        refuse!("the reason is blank");
    }
    let suite = Suite::open_with(&arguments.suite, settings)?;
    let done = freeze(&suite, reason)?;
    list_changes(&done);
    let (name, version, cases) = (&suite.name, done.version, count(done.cases, "case"));
    if !done.was_written && !done.changes.is_empty() {
        return Err(Error::Untrusted(format!(
            "this would change the contract, so nothing was written; if that is meant, give --reason TEXT, and \
             {name} becomes version {version}"
        )));
    } else if !done.was_written {
        say!("{name} v{version} is already frozen: {cases}, and the oracle gives every answer");
        return Ok(Status::Success);
    }
    say!("{GOOD}froze{GOOD:#} {name} v{version}: {cases}, {} filled in", count(done.filled, "answer"));
    if let Some(reason) = reason.filter(|_| !done.changes.is_empty()) {
        say!("\nA commit message for it:\n\n{}", commit_message(name, &done, reason));
    }
    Ok(Status::Success)
}

fn list_changes(done: &Freeze) {
    done.additions.iter().take(IN_FULL).for_each(|line| say!("{line}"));
    if done.additions.len() > IN_FULL {
        say!("added: {} more", done.additions.len() - IN_FULL);
    }
    let mut room = IN_FULL;
    for (line, detail) in &done.changes {
        say!("{WARNING}{line}{WARNING:#}");
        if let Some(detail) = detail.as_ref().filter(|_| room > 0) {
            print(&render::detail(detail));
            room -= 1;
        }
    }
    if !done.requirements.is_empty() {
        say!("requirements touched: {}", requirements(done));
    }
}

fn requirements(done: &Freeze) -> String {
    Vec::from_iter(done.requirements.iter().cloned()).join(", ")
}

fn commit_message(name: &str, done: &Freeze, reason: &str) -> String {
    let mut lines = vec![format!("Change the {name} contract to version {}", done.version), String::new()];
    lines.extend([format!("Reason: {}", escape::prose(reason)), String::new()]);
    lines.extend((!done.requirements.is_empty()).then(|| format!("Requirements: {}\n", requirements(done))));
    lines.extend(done.changes.iter().take(IN_FULL).map(|(line, _)| format!("- {line}")));
    lines.extend(
        (done.changes.len() > IN_FULL).then(|| format!("- and {} more", done.changes.len() - IN_FULL)),
    );
    lines.join("\n")
}
