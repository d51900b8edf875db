//! `--corpus`: keeps the queue of a search in a file, for the next run to go on from.
//!
//! The file has a heading, and then a line of JSON for each input. Other files are left alone.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use tribunal_bridge::{OptionValue, Options, Request};

use super::search::Setup;
use crate::fuzz::{Seed, Sieve};
use crate::report::CorpusReport;
use crate::suite::{Suite, Zone};
use crate::util::replace::{replace, resolve};
use crate::util::source::{read_bytes, read_start};
use crate::util::{Error, Result, escape, files, refuse};

const HEADING: &[u8] = b"# The queue of a Tribunal search, format 1. Its inputs are made up.\n";
/// Runs take turns by locking this file. A lock on the folder itself would not reach other machines.
const LOCK: &str = ".queue.lock";
/// These bound the file. The inputs of the latest run come first.
const MAX_INPUTS: usize = 20_000;
const MAX_BYTES: usize = 16 << 20;

#[derive(Serialize, Deserialize)]
struct Line {
    #[serde(flatten)]
    input: Input,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    options: BTreeMap<String, OptionValue>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    Text(String),
    Base64(String),
}

/// What a run leaves for the next.
#[derive(Default)]
pub struct Handover {
    /// The inputs of its findings and of its queues.
    pub inputs: Vec<Request>,
    /// The kept inputs that a search has tried and seen no difference on. They stay only if they are among those.
    pub retried: HashSet<Request>,
    /// The kept inputs that a search had no time for. They stay, even if that of another name has tried them.
    pub untried: HashSet<Request>,
}

pub struct KeptQueue<'a> {
    suite: &'a Suite,
    dir: &'a Path,
    /// What the file's name starts with.
    stem: String,
    sieve: Sieve,
    /// The cases and the other given inputs, which are not kept.
    given: HashSet<Request>,
    /// Those that this run starts from, the shortest first.
    inputs: Vec<Request>,
    report: CorpusReport,
}

impl<'a> KeptQueue<'a> {
    /// Reads the queue that is kept in `dir` under `name`. `given` is all else that the search starts from.
    pub fn load(
        dir: &'a Path,
        name: &str,
        suite: &'a Suite,
        setup: &Setup<'_>,
        given: &[Seed<'_>],
    ) -> Result<Self> {
        let is_among_cases = |path: &Path| {
            let real = path.canonicalize().ok();
            real.is_some_and(|real| Zone::ALL.iter().any(|zone| real == resolve(&suite.zone(*zone))))
        };
        if resolve(dir).ancestors().any(is_among_cases) {
            refuse!("{} is among the suite's cases; give --corpus another folder", dir.display());
        } else if dir.is_file() {
            refuse!("--corpus takes a folder, and {} is a file", dir.display());
        }
        fs::create_dir_all(dir).map_err(Error::writing(dir))?;
        let contract = setup.contract(given.to_vec());
        let mut this = Self {
            suite,
            dir,
            stem: name.replace(|character: char| !character.is_alphanumeric() && character != '-', "_"),
            sieve: Sieve::new(&contract, &setup.interface()),
            given: given.iter().map(|seed| seed.request.clone()).collect(),
            inputs: Vec::new(),
            report: CorpusReport::default(),
        };
        let (mut inputs, unusable) = this.read(&this.path())?;
        let names_in = |request: &Request| {
            let calls = suite.codec.calls_in(&request.input);
            Vec::from_iter(calls.iter().flat_map(|calls| calls.names()).map(str::to_owned))
        };
        // Where side effects are allowed, a search calls only the names that it was given calls of.
        let allowed = (!contract.calls_unused_names)
            .then(|| HashSet::<String>::from_iter(this.given.iter().flat_map(names_in)));
        inputs.retain(|request| {
            this.sieve.is_in_scope(request)
                && allowed
                    .as_ref()
                    .is_none_or(|names| names_in(request).iter().all(|name| names.contains(name)))
        });
        inputs.sort_by_key(|request| request.input.len());
        let is_other = |path: &&PathBuf| !path.is_dir() && !is_queue(path) && !path.ends_with(LOCK);
        let other_files = files::entries(dir)?.iter().filter(is_other).count();
        this.report = CorpusReport { loaded: inputs.len(), unusable, other_files, ..this.report };
        Ok(Self { inputs, ..this })
    }

    pub fn seeds(&self) -> impl Iterator<Item = Seed<'_>> {
        self.inputs.iter().map(|request| Seed { is_made_up: true, ..Seed::new(request) })
    }

    /// Puts a run's inputs in place of those that it has tried. The others stay,
    /// such as those of names that were left out, and those that another run has stored meanwhile.
    pub fn store(&self, Handover { inputs, retried, untried }: &Handover) -> Result<CorpusReport> {
        // The lock is held until this is dropped.
        let lock = File::options().append(true).create(true).open(self.dir.join(LOCK));
        let _lock = lock.and_then(|file| file.lock().map(|()| file)).map_err(Error::writing(self.dir))?;
        let path = self.path();
        let (stored, _) = self.read(&path)?;
        let staying = stored.iter().filter(|request| !retried.contains(request) || untried.contains(request));
        let (text, kept) = write(inputs.iter().filter(|request| self.is_wanted(request)).chain(staying));
        let _uninterrupted = self.suite.context.cancel.lock_writing();
        replace(&path, |file| file.write_all(&text)).map_err(Error::writing(&path))?;
        let (file, untried) = (escape::prose(path.display().to_string()), untried.len());
        Ok(CorpusReport { file, kept, untried, ..self.report.clone() })
    }

    fn is_wanted(&self, request: &Request) -> bool {
        !self.given.contains(request) && self.sieve.fits(request)
    }

    /// The first of its possible names that holds a queue or is free.
    fn path(&self) -> PathBuf {
        let numbered = (2..).map(|number: u64| format!("{}.{number}", self.stem));
        let mut paths =
            [self.stem.clone()].into_iter().chain(numbered).map(|stem| self.dir.join(stem + ".queue"));
        paths
            .find(|path| path.symlink_metadata().is_err() || is_queue(path))
            .expect("there is no end of names")
    }

    /// The inputs in the file, and how many of its lines are damaged or no longer fit the suite.
    fn read(&self, path: &Path) -> Result<(Vec<Request>, usize)> {
        let text = match read_bytes(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::reading(path))?,
        };
        let usable = |line: &[u8]| {
            let request = self.suite.admit("", &read_line(line)?).ok()?;
            (self.suite.codec.can_decode(&request.input) && self.sieve.fits(&request)).then_some(request)
        };
        let lines = text.split(|byte| *byte == b'\n').skip(1).filter(|line| !line.is_empty());
        let requests = Vec::from_iter(lines.take(MAX_INPUTS).map(usable));
        let unusable = requests.iter().filter(|request| request.is_none()).count();
        Ok((
            requests.into_iter().flatten().filter(|request| !self.given.contains(request)).collect(),
            unusable,
        ))
    }
}

/// The end of the heading's line is left out, since git may have changed it.
fn is_queue(path: &Path) -> bool {
    let heading = HEADING.trim_ascii_end();
    read_start(path, heading.len() as u64).is_ok_and(|start| start == heading)
}

fn read_line(line: &[u8]) -> Option<Request> {
    let Line { input, options } = serde_json::from_slice(line).ok()?;
    let input = match input {
        Input::Text(text) => text.into_bytes(),
        Input::Base64(text) => BASE64_STANDARD.decode(text).ok()?,
    };
    Some(Request::new(input, Options::new(options)))
}

/// A file with as many of the distinct requests as there is room for, and how many that is.
fn write<'r>(requests: impl Iterator<Item = &'r Request>) -> (Vec<u8>, usize) {
    let (mut text, mut written) = (HEADING.to_vec(), HashSet::new());
    for request in requests {
        let input = match str::from_utf8(&request.input) {
            Ok(text) => Input::Text(text.to_owned()),
            Err(_) => Input::Base64(BASE64_STANDARD.encode(&request.input)),
        };
        let line = Line { input, options: request.options.values().clone() };
        let line = serde_json::to_vec(&line).expect("strings and options are JSON");
        if written.len() < MAX_INPUTS && text.len() + line.len() < MAX_BYTES && written.insert(request) {
            text.extend(line);
            text.push(b'\n');
        }
    }
    (text, written.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_written_once_and_reads_back() {
        let options = Options::default().with("width", OptionValue::Integer(-3));
        let requests = [Request::new(*b"a\n\"", options), Request::new([0xff, b'\n'], Options::default())];
        let (text, count) = write(requests.iter().chain(&requests));
        let lines = text.split(|byte| *byte == b'\n');
        assert_eq!((Vec::from_iter(lines.filter_map(read_line)), count), (requests.to_vec(), 2));
    }

    #[test]
    fn the_file_is_bounded_and_a_vast_input_displaces_none() {
        let vast = Request::new(vec![b'a'; MAX_BYTES], Options::default());
        let small =
            (0..=MAX_INPUTS).map(|number| Request::new(number.to_string().into_bytes(), Options::default()));
        let (text, count) = write(Vec::from_iter([vast].into_iter().chain(small)).iter());
        assert!(count == MAX_INPUTS && text.len() <= MAX_BYTES);
    }
}
