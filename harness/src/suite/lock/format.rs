//! The lock as a file: a line for each thing locked, with tabs between its fields.
//!
//! The lines are written in sorted order, so that they merge well, and are read in any order.

use std::fmt::{self, Write};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use super::{Entry, FILE, Lock, Part};
use crate::suite::{Suite, key_of};
use crate::util::source::{MAX_FILE, Source};
use crate::util::{Result, conflict, refuse};

const FORMAT: u32 = 1;
const CASE: &str = "case\t";

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Written by `tribunal freeze` and `tribunal add`. Commit it, and do not edit it.")?;
        writeln!(f, "format\t{FORMAT}\nversion\t{}", self.version)?;
        for ((part, name), digest) in &self.fingerprint.digests {
            write!(f, "{}\t{name}\t{digest}", part.word())?;
            if let Some(module) = self.fingerprint.modules.get(name).filter(|_| *part == Part::Oracle) {
                write!(f, "\t{module}")?;
            }
            f.write_char('\n')?;
        }
        if let Some(names) = &self.fingerprint.names {
            writeln!(f, "names\t{}", Vec::from_iter(names.iter().map(String::as_str)).join(" "))?;
        }
        for (name, parameters) in &self.fingerprint.signatures {
            writeln!(f, "signature\t{name}\t{parameters}")?;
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
        let excerpt = path.is_file().then(|| File::open(&path).and_then(|file| excerpt(file, key_of(id))));
        let source = |text| Source { label: path.display().to_string(), text, mark: "" };
        match excerpt.and_then(|text| Self::parse(&source(text.ok()?)).ok()) {
            Some(lock) => Ok(Some(lock)),
            // Only the whole file can say what is wrong with it, and where.
            None => Self::read(suite),
        }
    }

    pub(super) fn parse(source: &Source) -> Result<Self> {
        let (mut lock, mut format) = (Self::default(), None);
        let mut offset = 0;
        for line in source.text.split_inclusive('\n') {
            if let Some(number) = line.strip_prefix("format\t") {
                format = number.trim_end().parse::<u32>().ok();
                if format.is_some_and(|format| format > FORMAT) {
                    refuse!("{} was written by a later Tribunal; upgrade to read it", source.label);
                }
            } else if lock.take_line(line.trim_end()).is_none() {
                let cause = match conflict::first_marker(line).map(|_| conflict::sides(&source.text, false)) {
                    Some(Some(_)) => "a merge conflict; `tribunal freeze` resolves it",
                    Some(None) => "a merge conflict that is only partly resolved",
                    None => "a damaged line",
                };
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
            "names" => {
                self.fingerprint.names.get_or_insert_default().extend(name.split(' ').map(str::to_owned))
            }
            "signature" => {
                let parameters = fields
                    .next()
                    .filter(|json| serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok())?;
                self.fingerprint.signatures.insert(name.to_owned(), parameters.to_owned());
            }
            "case" => {
                let (request, answer, remarks) = (digest()?, digest()?, digest()?);
                let covers = fields.next().unwrap_or_default().to_owned();
                self.cases.push(Entry { id: name.to_owned(), request, answer, remarks, covers });
            }
            _ => {
                let part = Part::ALL.into_iter().find(|part| part.word() == word)?;
                self.fingerprint.digests.insert((part, name.to_owned()), digest()?);
                self.fingerprint
                    .modules
                    .extend(fields.next().map(|module| (name.to_owned(), module.to_owned())));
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

/// The file without the lines of cases that have another key. Those are most of it, and are not parsed.
fn excerpt(file: File, key: &str) -> io::Result<String> {
    let (mut reader, mut text, mut line) =
        (BufReader::with_capacity(64 << 10, file.take(MAX_FILE)), String::new(), String::new());
    let wanted = format!("::{key}\t");
    while reader.read_line(&mut line)? > 0 {
        let id_and_rest = line.strip_prefix(CASE).and_then(|rest| rest.get(rest.find(':')?..));
        if id_and_rest.is_none_or(|rest| rest.starts_with(&wanted)) {
            text += line.trim_start_matches('\u{feff}');
        }
        line.clear();
    }
    Ok(text)
}
