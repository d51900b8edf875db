//! Sends a report everywhere it is wanted: to files, to GitHub Actions and to the terminal.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use super::output::print;
use crate::error::refuse;
use crate::exit::Status;
use crate::render::{github, html, junit, terminal};
use crate::report::baseline::Comparison;
use crate::suite::CONFIG;
use crate::suite::files::has_extension;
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

/// How each format starts, whatever the run.
const OPENINGS: [&str; 3] =
    ["{\n  \"format\": ", "<testsuites name=\"tribunal\"", "<meta name=\"generator\" content=\"Tribunal\">"];

impl Destinations {
    /// Removes earlier reports at once, so that a run that stops short leaves none to be taken for its own.
    /// `inputs` are the files that the command reads. With `keeps_shards`, no shard's report is replaced.
    pub fn open(self, inputs: &[&Path], keeps_shards: bool) -> Result<Publisher> {
        let identity = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let mut taken: Vec<_> = inputs.iter().map(|path| identity(path)).collect();
        let mut stale = Vec::new();
        for (path, extension) in [(&self.json, "json"), (&self.junit, "xml"), (&self.html, "html")] {
            let Some(path) = path else { continue };
            if taken.contains(&identity(path)) {
                refuse!("{} is named twice; each report needs a file of its own", path.display());
            }
            taken.push(identity(path));
            if is_earlier_report(path, extension, keeps_shards)? {
                stale.push(path);
            }
        }
        for path in stale {
            // A link is not ours to remove.
            let cleared =
                if path.is_symlink() { File::create(path).map(drop) } else { fs::remove_file(path) };
            cleared.map_err(Error::writing(path))?;
        }
        Ok(Publisher(self))
    }
}

/// Refuses a file that was surely named by mistake, as when the flag's value is forgotten before a glob.
fn is_earlier_report(path: &Path, extension: &str, keeps_shards: bool) -> Result<bool> {
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)
            .and_then(|file| file.take(256).read_to_end(&mut start))
            .map_err(Error::reading(path))?;
    }
    let start = String::from_utf8_lossy(&start);
    let is_report = OPENINGS.iter().any(|opening| start.contains(opening));
    let is_in_suite =
        path.canonicalize().is_ok_and(|real| real.ancestors().any(|folder| folder.join(CONFIG).exists()));
    let is_manifest = start.contains("\"cases\"");
    if is_report && keeps_shards && start.contains("\"shard\": {") {
        refuse!("{} holds a shard's report; give the merged report a name of its own", path.display());
    } else if !is_report
        && !start.is_empty()
        && (is_in_suite || is_manifest || !has_extension(path, extension))
    {
        refuse!("{} is not a report, so it is left as it is; give the report another name", path.display());
    }
    Ok(is_report)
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
