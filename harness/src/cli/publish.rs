//! Sends a report everywhere it is wanted: to files, to GitHub Actions and to the terminal.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::destination::Destination;
use crate::console::exit::Exit;
use crate::console::output::{print, print_check};
use crate::render::{github, html, junit, terminal};
use crate::report::{Comparison, FORMAT, Report};
use crate::util::replace::resolve;
use crate::util::{Cancel, Error, Result, refuse};

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Destinations {
    /// Write the report as JSON, which `tribunal report` reads
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write it as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write it as one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

/// The same for a verb whose report is its own.
#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportFiles {
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write it as one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl ReportFiles {
    pub fn open(self, inputs: &[&Path]) -> Result<Publisher> {
        Destinations { json: self.json, junit: None, html: self.html }.open(inputs, OldShards::Replace)
    }
}

/// What to do about a shard's report that lies where a report is to be written.
#[derive(Clone, Copy, PartialEq)]
pub enum OldShards {
    Replace,
    /// Refuse: it is most likely one of those that were to be merged.
    Keep,
}

/// Destinations that hold nothing from an earlier run.
pub struct Publisher {
    json: Option<Destination>,
    junit: Option<Destination>,
    html: Option<Destination>,
}

impl Destinations {
    /// Removes earlier reports at once, so that a run that stops short leaves none to be taken for its own.
    /// `inputs` are the files that the command reads.
    pub fn open(self, inputs: &[&Path], shards: OldShards) -> Result<Publisher> {
        let mut taken: Vec<_> = inputs.iter().map(|path| resolve(path)).collect();
        let mut claim = |path: Option<PathBuf>| {
            let Some(path) = path else { return Ok(None) };
            if taken.contains(&resolve(&path)) {
                refuse!("{} is named twice; each report needs a file of its own", path.display());
            }
            taken.push(resolve(&path));
            let destination = Destination::new(&path)?;
            if shards == OldShards::Keep && destination.holds_a_shard() {
                refuse!(
                    "{} holds a shard's report; give the merged report a name of its own",
                    path.display()
                );
            }
            Ok(Some(destination))
        };
        let (json, junit, html) = (claim(self.json)?, claim(self.junit)?, claim(self.html)?);
        [&json, &junit, &html].into_iter().flatten().try_for_each(Destination::clear)?;
        Ok(Publisher { json, junit, html })
    }
}

impl Publisher {
    pub fn has_file(&self) -> bool {
        self.json.is_some() || self.html.is_some()
    }

    /// Writes the report of another verb than `check`, of which `page` makes the HTML.
    pub fn write<R: Serialize>(
        self,
        verb: &str,
        report: &R,
        page: fn(&R, &mut dyn Write) -> std::io::Result<()>,
        cancel: &Cancel,
    ) -> Result<()> {
        #[derive(Serialize)]
        struct Labelled<'a, T> {
            format: u32,
            verb: &'a str,
            #[serde(flatten)]
            report: T,
        }
        let json = |out: &mut dyn Write| {
            serde_json::to_writer_pretty(&mut *out, &Labelled { format: FORMAT, verb, report })?;
            out.write_all(b"\n")
        };
        self.json.iter().try_for_each(|it| it.write(cancel, &json))?;
        self.html.iter().try_for_each(|it| it.write(cancel, &|out| page(report, out)))
    }

    /// The terminal gets the report even if a file cannot be written.
    pub fn publish(self, report: &Report, comparison: Option<&Comparison>, cancel: &Cancel) -> Result<Exit> {
        let is_on_github = std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        print(&comparison.map(terminal::comparison).unwrap_or_default());
        if is_on_github {
            let repository = std::env::var_os("GITHUB_WORKSPACE").unwrap_or_else(|| ".".into());
            print(&github::annotations(report, comparison, Path::new(&repository)));
        }
        let written = self.write_files(report, comparison, cancel);
        let exit = print_check(report, comparison);
        written?;
        if let Some(path) =
            std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| is_on_github && !path.is_empty())
        {
            let file = File::options().create(true).append(true).open(&path);
            let appended =
                file.and_then(|mut file| file.write_all(github::summary(report, comparison).as_bytes()));
            appended.map_err(Error::writing(Path::new(&path)))?;
        }
        Ok(exit)
    }

    fn write_files(&self, report: &Report, comparison: Option<&Comparison>, cancel: &Cancel) -> Result<()> {
        self.json.iter().try_for_each(|it| it.write(cancel, &|mut out| report.write_json(&mut out)))?;
        self.junit.iter().try_for_each(|it| it.write(cancel, &|out| junit::write(report, out)))?;
        self.html.iter().try_for_each(|it| it.write(cancel, &|out| html::check(report, comparison, out)))
    }
}
