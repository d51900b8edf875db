//! The flags of a search and the files for its report, which `fuzz`, `compare` and `cargo test -- --fuzz` all take.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::destination::Destination;
use super::exit::Exit;
use super::output::{print, print_objections, print_problems, remark};
use crate::ops::{self, FuzzOptions};
use crate::render;
use crate::report::{Extent, FORMAT};
use crate::suite::{Suite, duration};
use crate::util::{Cancel, Result, refuse};

#[derive(clap::Args)]
pub struct SearchFlags {
    /// How long to search [default: 30s, or no limit with --runs]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time: Option<Duration>,
    /// How many inputs to try
    #[arg(long, value_name = "N", value_parser = super::positive::<NonZeroU64>)]
    pub runs: Option<NonZeroU64>,
    /// With --runs, a seed gives the same result every time, at any number of jobs [default: a random one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Stop at the first finding
    #[arg(long)]
    pub first: bool,
    /// Show every finding, and not only the first few of those that are alike
    #[arg(long)]
    pub full: bool,
    /// Search only this: f, Class, Class.method, f.parameter or Class.method.parameter; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Keep the queue of inputs in this folder, and go on from it in the next run
    #[arg(long, value_name = "DIR")]
    pub corpus: Option<PathBuf>,
    /// Let made-up inputs change files, use the network and reach other processes
    #[arg(long)]
    pub side_effects: bool,
}

/// It stands apart from the other flags, since `cargo test` has a `--skip` of its own that serves for it.
#[cfg(feature = "cli")]
#[derive(clap::Args)]
pub struct SkipFlag {
    /// Leave this out, named as for --only; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub skip: Vec<String>,
}

impl SearchFlags {
    pub fn options(&self) -> FuzzOptions {
        let Self { time, runs, seed, first, full, side_effects, .. } = *self;
        let (runs, only, corpus) = (runs.map(u64::from), self.only.clone(), self.corpus.clone());
        FuzzOptions { time, runs, seed, first, full, side_effects, only, corpus, ..FuzzOptions::default() }
    }
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportFiles {
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write it as one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// Where the report of another verb than `check` goes. They hold nothing from an earlier run.
pub struct ReportWriter {
    json: Option<Destination>,
    html: Option<Destination>,
}

impl ReportFiles {
    /// `inputs` are the files that the command reads.
    pub fn open(self, inputs: &[&Path]) -> Result<ReportWriter> {
        if self.html.is_some() && !cfg!(feature = "cli") {
            refuse!("--html needs the feature `cli` of tribunal, which has the pages; --json needs none");
        }
        let [json, html] = Destination::open_all([self.json, self.html], inputs, false)?;
        Ok(ReportWriter { json, html })
    }
}

impl ReportWriter {
    pub fn has_file(&self) -> bool {
        self.json.is_some() || self.html.is_some()
    }

    /// `page` makes the HTML.
    pub fn write<R: Serialize>(
        &self,
        verb: &str,
        report: &R,
        page: fn(&R, &mut dyn Write) -> io::Result<()>,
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
}

/// Searches a suite, and reports on it. What depends on the clock goes to stderr.
pub fn fuzz(suite: &Suite, options: &FuzzOptions, files: &ReportWriter) -> Result<Exit> {
    let report = ops::fuzz(suite, options)?;
    remark(&render::fuzz::pace(report.tally.inputs(), report.elapsed));
    render::corpus::report(report.corpus.as_ref()).lines().for_each(remark);
    print(&render::fuzz::report(&report, Extent::whole_if(options.full)));
    report.saved.iter().for_each(print_objections);
    print_problems(&report.problems);
    #[cfg(feature = "cli")]
    let page = render::html::fuzz;
    #[cfg(not(feature = "cli"))]
    let page = |_: &_, _: &mut dyn Write| unreachable!("no page is asked for without the feature");
    files.write("fuzz", &report, page, &suite.context.cancel)?;
    Ok(Exit::new(report.status(), report.has_finding()))
}
