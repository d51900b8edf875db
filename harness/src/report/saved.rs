//! A report as a JSON file. What is read back is checked, since renderers trust the model.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::ser::{CharEscape, Formatter, Serializer};

use super::{CaseReport, CaseResult, CaseStatus, FORMAT, Report, SuiteReport};
use crate::codec::json;
use crate::util::source::{Source, read_limited};
use crate::util::{Result, escape, refuse};

impl Report {
    /// Writes the JSON form.
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        out.write_all(b"\n")
    }

    /// Reads the JSON form, and refuses a file that contradicts itself or holds unescaped text.
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let source = Source::decode(read_whole(path), path.display().to_string())?;
        let unreadable = |error| {
            let error = json::explain(&source.text, &error);
            source
                .error(error.offset, format!("not a report from `tribunal check --json`: {}", error.message))
        };
        let Version { format } = serde_json::from_str(&source.text).map_err(unreadable)?;
        if format != FORMAT {
            refuse!("{} is in format {format}, and this Tribunal reads {FORMAT}; upgrade it", source.label);
        }
        let report: Self = serde_json::from_str(&source.text).map_err(unreadable)?;
        let is_escaped =
            report.serialize(&mut Serializer::with_formatter(io::sink(), Inspector::default())).is_ok();
        let is_sound = is_escaped
            && report.suites.iter().any(|suite| suite.selected > 0)
            && report.suites.iter().all(is_consistent)
            && report.shard.is_none_or(|shard| (1..=shard.count).contains(&shard.index));
        if !is_sound {
            refuse!("{} is not as Tribunal wrote it: it has been edited or damaged", source.label);
        }
        Ok(report)
    }
}

/// A report is as large as its run made it, so the limit on files holds only for what does not start as one.
fn read_whole(path: &Path) -> io::Result<Vec<u8>> {
    /// Room for a byte-order mark and the opening brace.
    const START: u64 = 4;
    let mut file = File::open(path)?;
    let mut bytes = read_limited((&file).take(START), 0)?;
    if bytes.contains(&b'{') {
        file.read_to_end(&mut bytes)?;
    } else {
        bytes.extend(read_limited(file, 0)?);
    }
    Ok(bytes)
}

fn is_consistent(suite: &SuiteReport) -> bool {
    let is_true = |result: &CaseResult| match result.status {
        CaseStatus::Passed | CaseStatus::NewPass => result.passes(),
        CaseStatus::Failed => !result.passes(),
        CaseStatus::KnownFailure => !result.passes() && !result.verdict.blames_suite(),
    };
    // A folder's name may be blank. A line can then start with an id's `::`, so what follows that is fixed.
    let prefixes = ["published", "hidden"].map(|zone| format!("{}::{zone}::", suite.name));
    let is_its_own = |id: &str| prefixes.iter().any(|prefix| id.starts_with(prefix));
    let controls = suite.controls.as_ref().map_or(0, Vec::len);
    let is_sound = |case: &CaseReport| {
        is_its_own(case.id.as_str())
            && case.results.len() == suite.candidates.len()
            && case.results.iter().all(is_true)
            && case.catches.iter().all(|control| *control < controls)
    };
    // A row of the table of names starts a line.
    let mut rows = suite.candidates.iter().flat_map(|candidate| &candidate.names);
    !rows.any(|row| row.name.contains(':'))
        && !suite.name.contains(':')
        && !suite.candidates.is_empty()
        && suite.cases.iter().all(is_sound)
}

/// Sees every string as it is serialized, and fails on one that [`escape`] could not have made.
#[derive(Default)]
struct Inspector {
    is_in_key: bool,
    allows_line_breaks: bool,
}

fn require(is_so: bool) -> io::Result<()> {
    if is_so { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

impl Formatter for Inspector {
    fn begin_object_key<W: ?Sized>(&mut self, _: &mut W, _: bool) -> io::Result<()> {
        *self = Self { is_in_key: true, allows_line_breaks: false };
        Ok(())
    }

    fn end_object_key<W: ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        self.is_in_key = false;
        Ok(())
    }

    fn write_string_fragment<W: ?Sized>(&mut self, _: &mut W, text: &str) -> io::Result<()> {
        self.allows_line_breaks |= self.is_in_key && matches!(text, "message" | "log");
        require(!text.contains(escape::is_unsafe) && !text.contains("##["))
    }

    fn write_char_escape<W: ?Sized>(&mut self, _: &mut W, character: CharEscape) -> io::Result<()> {
        require(match character {
            CharEscape::Quote | CharEscape::ReverseSolidus => true,
            CharEscape::LineFeed => self.allows_line_breaks && !self.is_in_key,
            _ => false,
        })
    }
}
