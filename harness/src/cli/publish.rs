//! Sends a check's report everywhere it is wanted: to files, to GitHub Actions and to the terminal.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::console::destination::Destination;
use crate::console::exit::Exit;
use crate::console::output::{print, print_check};
use crate::render::{github, html, junit, terminal};
use crate::report::{Comparison, Report};
use crate::util::{Cancel, Error, Result};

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
    /// `inputs` are the files that the command reads.
    pub fn open(self, inputs: &[&Path], shards: OldShards) -> Result<Publisher> {
        let paths = [self.json, self.junit, self.html];
        let [json, junit, html] = Destination::open_all(paths, inputs, shards == OldShards::Keep)?;
        Ok(Publisher { json, junit, html })
    }
}

impl Publisher {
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
