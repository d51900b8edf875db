//! The lock as a file: a line for each thing locked, with tabs between its fields.
//!
//! Cases come last and sorted, so that a test of one case can find its line by bisection.

use std::fmt::{self, Write};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use super::{Entry, FILE, Lock, Part};
use crate::error::refuse;
use crate::suite::source::{MAX_FILE, Source};
use crate::suite::{Suite, key_of};
use crate::{Error, Result};

const FORMAT: u32 = 1;
const CASE: &str = "case\t";

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Written by `tribunal freeze` and `tribunal add`. Commit it, and do not edit it.")?;
        writeln!(f, "format\t{FORMAT}\nversion\t{}", self.version)?;
        for ((part, name), digest) in &self.material.0 {
            writeln!(f, "{}\t{name}\t{digest}", part.word())?;
        }
        for Entry { id, request, answer, remarks, covers } in &self.cases {
            write!(f, "{CASE}{id}\t{request}\t{answer}\t{remarks}")?;
            if !covers.is_empty() {
                write!(f, "\t{covers}")?;
            }
            f.write_char('\n')?;
        }
        Ok(())
    }
}

impl Lock {
    /// The suite's lock, if it has one. A damaged lock is an [`Error::File`].
    pub fn read(suite: &Suite) -> Result<Option<Self>> {
        let path = suite.dir.join(FILE);
        path.exists().then(|| Self::parse(&Source::read(&path)?)).transpose()
    }

    /// The same, with no case in it but `id`.
    pub fn read_one(suite: &Suite, id: &str) -> Result<Option<Self>> {
        let path = suite.dir.join(FILE);
        let read = || {
            let text = File::open(&path)
                .and_then(|file| excerpt(file, key_of(id)))
                .map_err(Error::reading(&path))?;
            Self::parse(&Source { label: path.display().to_string(), text, mark: "" })
        };
        path.exists().then(read).transpose()
    }

    fn parse(source: &Source) -> Result<Self> {
        let (mut lock, mut format) = (Self::default(), None);
        let mut offset = 0;
        for line in source.text.split_inclusive('\n') {
            if let Some(number) = line.strip_prefix("format\t") {
                format = number.trim_end().parse::<u32>().ok();
                if format.is_some_and(|format| format > FORMAT) {
                    refuse!("{} was written by a later Tribunal; upgrade to read it", source.label);
                }
            } else if lock.take_line(line.trim_end()).is_none() {
                let cause = if line.starts_with("<<<<<<<") { "a merge conflict" } else { "a damaged line" };
                return Err(source.error(offset, format!("the lock has {cause}")));
            }
            offset += line.len();
        }
        if format.is_none() || lock.version == 0 {
            return Err(source.error(0, "the lock lacks its `format` or its `version`"));
        }
        lock.cases.sort_by(|a, b| a.key().cmp(b.key()));
        Ok(lock)
    }

    fn take_line(&mut self, line: &str) -> Option<()> {
        if line.is_empty() || line.starts_with('#') {
            return Some(());
        }
        let mut fields = line.split('\t');
        let (word, name) = (fields.next()?, fields.next()?);
        let mut digest = || fields.next()?.parse().ok();
        match word {
            "version" => self.version = name.parse().ok()?,
            "case" => {
                let (request, answer, remarks) = (digest()?, digest()?, digest()?);
                let covers = fields.next().unwrap_or_default().to_owned();
                self.cases.push(Entry { id: name.to_owned(), request, answer, remarks, covers });
            }
            _ => {
                let part = Part::ALL.into_iter().find(|part| part.word() == word)?;
                self.material.0.insert((part, name.to_owned()), digest()?);
            }
        }
        Some(())
    }
}

/// The highest version that a damaged lock's text still shows.
pub fn salvage_version(suite: &Suite) -> u32 {
    let text = Source::read(&suite.dir.join(FILE)).map(|source| source.text).unwrap_or_default();
    text.lines().filter_map(|line| line.strip_prefix("version\t")?.trim_end().parse().ok()).max().unwrap_or(0)
}

/// The lines before the cases, and the line of the case with this key.
fn excerpt(file: File, key: &str) -> io::Result<String> {
    let (mut reader, mut text) = (BufReader::new(file), String::new());
    let next_line = |reader: &mut BufReader<File>| {
        let mut line = Vec::new();
        reader.take(MAX_FILE).read_until(b'\n', &mut line).map(|_| line)
    };
    let (mut low, mut high) = (0, reader.get_ref().metadata()?.len());
    while let line = next_line(&mut reader)?
        && !line.is_empty()
        && !line.starts_with(CASE.as_bytes())
    {
        low += line.len() as u64;
        text += String::from_utf8_lossy(&line).trim_start_matches('\u{feff}');
    }
    // The wanted line, if there is one, starts in `low..high`.
    while low < high {
        let middle = low.midpoint(high);
        reader.seek(SeekFrom::Start(middle.saturating_sub(1)))?;
        next_line(&mut reader)?;
        let line = String::from_utf8_lossy(&next_line(&mut reader)?).into_owned();
        match line.split('\t').nth(1).map(|id| key_of(id).cmp(key)) {
            Some(std::cmp::Ordering::Equal) => return Ok(text + &line),
            Some(std::cmp::Ordering::Less) => low = middle + 1,
            _ => high = middle,
        }
    }
    Ok(text)
}
