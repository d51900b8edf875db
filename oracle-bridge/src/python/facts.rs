//! What a Python process says about itself: which function it runs, and which files it has loaded.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::probe::Survey;
use super::site_hook::Hook;
use crate::protocol::{Abilities, Wishes};
use crate::{Answer, Error, Fault, Implementation, Parameter, Request, Worker};

/// All that an implementation's processes have reported so far.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Facts {
    /// The function, once it has been loaded.
    pub function: Option<FunctionFacts>,
    /// The modules from outside the standard library and, for an oracle, the user's own files that it read.
    pub loaded: BTreeSet<Loaded>,
    /// The user's own files that an oracle opened for writing.
    pub written: BTreeSet<PathBuf>,
    /// Where the probes are, if it has them and was asked to say.
    pub survey: Option<Arc<Survey>>,
    ran_oracle: Option<String>,
    serves_oracle: bool,
}

/// A file that was read, or a module that was imported.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Loaded {
    /// The absolute path. A module may have no file.
    pub path: Option<PathBuf>,
    /// The name that it was imported under, if it was.
    pub module: Option<String>,
    /// Whether it is the user's own, and so neither installed nor in the standard library.
    pub is_own: bool,
    /// Whether it may have been loaded only because of a request.
    pub is_late: bool,
    /// The nearest file of the user's own whose code was running when an oracle loaded it.
    pub loader: Option<PathBuf>,
    /// For an SQLite database: when it had last been changed as it was opened, in nanoseconds since 1970.
    pub database_time: Option<u64>,
}

impl Facts {
    /// The files in [`written`](Self::written), and the databases that have changed since they were opened.
    pub fn all_written(&self) -> BTreeSet<&Path> {
        let databases = self.loaded.iter().filter_map(|it| Some((it.path.as_deref()?, it.database_time?)));
        let changed = databases.filter(|(path, time)| has_changed(path, *time)).map(|(path, _)| path);
        self.written.iter().map(PathBuf::as_path).chain(changed).collect()
    }
}

fn has_changed(database: &Path, since: u64) -> bool {
    let time = database.metadata().and_then(|it| it.modified()).ok();
    // While a connection is open, SQLite may keep its changes in a log beside the database.
    let mut log = database.as_os_str().to_owned();
    log.push("-wal");
    time.and_then(|time| time.duration_since(UNIX_EPOCH).ok())
        .is_some_and(|it| it.as_nanos() != u128::from(since))
        || Path::new(&log).metadata().is_ok_and(|log| log.len() > 0)
}

/// A Python function, class or module, described so that another process can recognise it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FunctionFacts {
    /// The file of the module that it was looked up in.
    pub file: Option<PathBuf>,
    /// Its parameters apart from the suite's options. They are listed only where the input is JSON.
    pub parameters: Vec<Parameter>,
    /// For an oracle, how `identity.py` describes it. It is mostly for the guard in a candidate's Python.
    #[serde(flatten)]
    identity: serde_json::Value,
}

impl FunctionFacts {
    /// The file of its module, and those that its code is in.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let members = self.identity["members"].as_object().into_iter().flat_map(|members| members.values());
        let code = members.filter_map(|member| member["code"].as_array()).flatten();
        self.file.as_deref().into_iter().chain(code.filter_map(|code| code["file"].as_str()).map(Path::new))
    }

    /// The same, but so that only the very same object counts as it, and not a function that calls it.
    #[must_use]
    pub fn without_code(mut self) -> Self {
        let members = self.identity["members"].as_object_mut().into_iter().flat_map(|all| all.values_mut());
        members.for_each(|member| ["code", "uses"].into_iter().for_each(|key| member[key] = json!([])));
        self
    }

    /// What can be said of a function without loading it, supposing that it is defined in `file`.
    pub(super) fn guess(file: PathBuf, name: Option<&str>) -> Self {
        let member = |name: &str| {
            let (path, own_name) = (file.to_string_lossy(), name.rsplit('.').next());
            let code =
                json!({"file": path, "name": own_name, "line": null, "is_inherited": false, "constants": {}});
            (name.to_owned(), json!({"code": [code], "home": "", "natives": [], "uses": []}))
        };
        let members = serde_json::Map::from_iter(name.map(member));
        let identity = json!({"name": "", "module": "", "python": "", "function": name, "members": members});
        Self { file: Some(file), parameters: Vec::new(), identity }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fact {
    Function(FunctionFacts),
    Loaded(Loaded),
    Written(PathBuf),
    Survey(Box<Survey>),
    RanOracle(String),
    ServesOracle,
}

/// Gathers facts from any number of processes. Clones share them.
#[derive(Clone, Default)]
pub(super) struct FactLog(Arc<Mutex<Facts>>);

impl FactLog {
    /// Takes a line of JSON for each fact.
    pub fn take_in(&self, lines: &[u8]) {
        // The one line that does not parse is that of a path which is not Unicode, and no lock can name that.
        let parsed = lines.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        let mut facts = self.0.lock().unwrap();
        for fact in parsed {
            match fact {
                Fact::Function(function) => facts.function = Some(function),
                Fact::Loaded(loaded) => _ = facts.loaded.insert(loaded),
                Fact::Written(path) => _ = facts.written.insert(path),
                Fact::Survey(survey) => facts.survey = Some(Arc::from(survey)),
                Fact::RanOracle(function) => _ = facts.ran_oracle.get_or_insert(function),
                Fact::ServesOracle => facts.serves_oracle = true,
            }
        }
    }
}

/// An implementation whose processes report facts. It stops the run once one has run the oracle's function.
pub(super) struct Observed {
    pub inner: Box<dyn Implementation>,
    pub log: FactLog,
    /// Through which a program's Python and any guard report, or why it could not be written. A function's other
    /// facts come with its replies.
    pub hook: Option<Result<Hook, String>>,
}

impl Observed {
    pub fn new(inner: impl Implementation + 'static, log: FactLog) -> Self {
        Self { inner: Box::new(inner), log, hook: None }
    }

    /// The workers, with a record of the facts that come with their replies.
    pub fn workers(workers: Worker) -> Self {
        let log = FactLog::default();
        let listener = log.clone();
        Self::new(workers.with_facts_listener(Arc::new(move |lines| listener.take_in(lines))), log)
    }

    fn checked<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let hook =
            self.hook.as_ref().map(Result::as_ref).transpose().map_err(|why| Error::Start(why.clone()))?;
        let result = work();
        hook.inspect(|hook| hook.collect(&self.log));
        let facts = self.log.0.lock().unwrap();
        match &facts.ran_oracle {
            _ if facts.serves_oracle => Err(Error::ServesOracle),
            Some(function) => Err(Error::RanOracle(function.clone())),
            None => result,
        }
    }
}

impl Implementation for Observed {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
        self.run_with(Wishes::default(), requests, each)
    }

    fn run_with(
        &self,
        wishes: Wishes,
        requests: &[Request],
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<(), Error> {
        self.checked(|| self.inner.run_with(wishes, requests, each))
    }

    fn run_alone(&self, request: &Request) -> Result<Option<Answer>, Error> {
        self.checked(|| self.inner.run_alone(request))
    }

    fn hang_up(&self) {
        self.inner.hang_up();
    }

    fn run_to_the_end(&self, requests: &[Request]) -> Result<(Vec<Answer>, Option<Fault>), Error> {
        self.checked(|| self.inner.run_to_the_end(requests))
    }

    fn runtime(&self) -> Option<String> {
        self.inner.runtime()
    }

    fn abilities(&self) -> Result<Arc<Abilities>, Error> {
        self.inner.abilities()
    }

    fn with_facts(&self, read: &mut dyn FnMut(&Facts)) {
        read(&self.log.0.lock().unwrap());
    }
}
