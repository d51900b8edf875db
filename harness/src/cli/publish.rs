//! Sends a report everywhere it is wanted: to files, to GitHub Actions and to the terminal.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::output::print;
use crate::error::refuse;
use crate::exit::Status;
use crate::render::{github, html, junit, terminal};
use crate::report::baseline::Comparison;
use crate::{Error, Report, Result, interrupt};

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

/// Destinations that hold nothing from an earlier run.
pub struct Publisher(Destinations);

impl Destinations {
    /// Removes earlier reports at once, so that a run that stops short leaves none to be taken for its own.
    pub fn open(self, inputs: &[&Path]) -> Result<Publisher> {
        let identity = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let mut taken: Vec<_> = inputs.iter().map(|path| identity(path)).collect();
        let paths = || [&self.json, &self.junit, &self.html].into_iter().flatten();
        for path in paths() {
            if taken.contains(&identity(path)) {
                refuse!("{} is named twice; each report needs a file of its own", path.display());
            }
            taken.push(identity(path));
        }
        for path in paths().filter(|path| path.is_file()) {
            // A link, such as /dev/stdout, is not ours to remove.
            let cleared =
                if path.is_symlink() { File::create(path).map(drop) } else { fs::remove_file(path) };
            cleared.map_err(Error::writing(path))?;
        }
        Ok(Publisher(self))
    }
}

impl Publisher {
    /// The terminal gets the report even if a file cannot be written.
    pub fn publish(self, report: &Report, comparison: Option<&Comparison>) -> Result<Status> {
        let is_on_github = std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
        print(&comparison.map(terminal::comparison).unwrap_or_default());
        if is_on_github {
            let repository = std::env::var_os("GITHUB_WORKSPACE").unwrap_or_else(|| ".".into());
            print(&github::annotations(report, Path::new(&repository)));
        }
        let written = self.write_files(report, comparison);
        print(&terminal::report(report));
        written?;
        if let Some(path) =
            std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| is_on_github && !path.is_empty())
        {
            let file = File::options().create(true).append(true).open(&path);
            let appended =
                file.and_then(|mut file| file.write_all(github::summary(report, comparison).as_bytes()));
            appended.map_err(Error::writing(Path::new(&path)))?;
        }
        Ok(report.status())
    }

    fn write_files(&self, report: &Report, comparison: Option<&Comparison>) -> Result<()> {
        let _uninterrupted = interrupt::postpone();
        write(self.0.json.as_deref(), |out| report.write_json(out))?;
        write(self.0.junit.as_deref(), |out| junit::write(report, out))?;
        write(self.0.html.as_deref(), |out| html::write(report, comparison, out))
    }
}

fn write(path: Option<&Path>, render: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let create_and_fill = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut out = BufWriter::with_capacity(64 << 10, File::create(path)?);
        render(&mut out).and_then(|()| out.flush())
    };
    create_and_fill().map_err(Error::writing(path))
}
