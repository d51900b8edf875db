//! Python functions as implementations, and analyses of their source.

#[cfg(feature = "embed")]
mod embedded;
mod environment;
mod facts;
mod interpreter;
pub mod mutation;
mod packages;
pub mod probe;
pub mod record;
mod script;
mod settings;
mod site_hook;
mod start;
mod target;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use facts::Observed;
pub use facts::{Facts, FunctionFacts, Loaded};
pub use interpreter::{Interpreter, embedded_python_executable};
pub use packages::{installed_packages, split_installed};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use settings::{Calling, Task};
use site_hook::Hook;
pub use site_hook::observe_program;
pub use target::PythonTarget;

use crate::coverage::Extension;
use crate::{Confinement, Deadlines, Error, Implementation, Options, Outcome, Request, Worker};

/// What a function takes or returns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    /// `bytes`, as they are.
    #[default]
    Bytes,
    /// A `str`, as UTF-8.
    Text,
    /// Any value that the `json` module reads or writes.
    Json,
    /// Python's own values, in the JSON of [`crate::value`]. As an input, it is the steps of a case.
    Values,
}

/// How a JSON input reaches a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JsonInput {
    /// As its one argument.
    Value,
    /// As named arguments, so it must be an object.
    Arguments,
}

/// The names of a whole module.
#[derive(Clone, Debug, Deserialize)]
pub struct Offers {
    /// All that a case may use.
    pub public: Vec<String>,
    /// The functions and classes in its `__all__`, or else those that it defines.
    pub own: Vec<String>,
    /// The classes of exception, chosen in the same way.
    pub exceptions: Vec<String>,
    /// The constants in its `__all__`.
    pub listed_constants: Vec<String>,
    /// If it has no `__all__`, the constants of built-in types that it defines.
    pub other_constants: Vec<String>,
    /// The public submodules that it has imported.
    pub submodules: Vec<String>,
}

/// What part an implementation plays.
#[derive(Clone, Debug)]
pub enum Role {
    /// The oracle, which reports each file of the user's own that it reads.
    Oracle,
    /// Anything that is compared with the oracle.
    Candidate {
        /// The oracle's function, if it is one.
        oracle: Option<FunctionFacts>,
        /// If false, a call of that function is an [`Error::RanOracle`].
        may_call_oracle: bool,
    },
}

impl Role {
    /// The function that must not be called.
    fn guarded_oracle(&self) -> Option<&FunctionFacts> {
        match self {
            Self::Candidate { oracle, may_call_oracle: false } => oracle.as_ref(),
            _ => None,
        }
    }
}

/// A Python function, and how to call it.
#[derive(Clone, Debug)]
pub struct PythonFunction {
    /// The Python that its workers run in.
    pub interpreter: PathBuf,
    /// Where it is.
    pub target: PythonTarget,
    /// The oracle's function or class, if it is one. Calls use this name for the target's own.
    pub oracle_name: Option<String>,
    /// The absolute path of the folder that the target is relative to, and that workers run in.
    pub dir: PathBuf,
    /// The folder that workers run in, if that is not `dir`.
    pub work_dir: Option<PathBuf>,
    /// The modules, files and folders that get probes and mutants. With none, they are the user's own files, the
    /// target's package, and any library that it only wraps.
    pub code: Vec<String>,
    /// For a whole package: the dotted names that calls start with, whose submodules count as its code.
    pub used_names: Vec<String>,
    /// What it takes.
    pub input: Encoding,
    /// What it returns.
    pub output: Encoding,
    /// How a JSON input reaches it. With `None`, an object is passed as named arguments if the oracle has
    /// several parameters and the first is among its keys.
    pub json_input: Option<JsonInput>,
    /// The names of the options that every request sets.
    pub options: Vec<String>,
    /// The exception classes that mean "input rejected".
    pub rejects: Vec<String>,
    /// Whether a rejection names its exception's class, which is then compared.
    pub names_class: bool,
    /// Whether an object with no repr and no public attribute is written as its class alone, and is no fault.
    pub shows_blanks: bool,
    /// A file, and source code to run in place of what it holds.
    pub source: Option<(PathBuf, String)>,
    /// The modules that it is to load without, as if they were not there. For an oracle, they are its candidates.
    pub ports: Vec<PythonTarget>,
    /// The part that it plays.
    pub role: Role,
    /// The seed of Python's hashes, which decides the order of a set of strings.
    pub hash_seed: u32,
    /// The `TZ` of its workers, in place of the one that they would inherit.
    pub time_zone: Option<&'static str>,
    /// What its workers may do.
    pub confinement: Confinement,
}

/// Python processes that have run none of the user's code, and from which workers are forked. It saves time where many
/// functions are each used briefly. Clones share the processes.
#[derive(Clone)]
pub struct ForkServer(Arc<Worker>);

impl PythonFunction {
    /// An oracle that takes and returns `io`, has no options, and rejects nothing.
    pub fn new(interpreter: PathBuf, target: PythonTarget, dir: PathBuf, io: Encoding) -> Self {
        Self {
            interpreter,
            target,
            oracle_name: None,
            dir,
            work_dir: None,
            code: Vec::new(),
            used_names: Vec::new(),
            input: io,
            output: io,
            json_input: None,
            options: Vec::new(),
            rejects: Vec::new(),
            names_class: true,
            shows_blanks: false,
            source: None,
            ports: Vec::new(),
            role: Role::Oracle,
            hash_seed: 0,
            time_zone: None,
            confinement: Confinement::AsWritten,
        }
    }

    /// Runs the function in persistent worker processes.
    pub fn workers(&self, deadlines: Deadlines) -> Box<dyn Implementation> {
        // The hook guards any Python that a candidate starts.
        let hook = self.role.guarded_oracle().map(|_| Hook::write(&self.dir, &self.role));
        let folder = hook.iter().flatten().map(Hook::folder).next();
        let hook_folder = folder.map(Path::to_string_lossy);
        let calling = Calling { hook_folder: hook_folder.as_deref(), ..Calling::default() };
        let workers = self.worker(&Task::Function(calling), deadlines);
        let workers = folder.into_iter().fold(workers, Worker::reporting_to);
        Box::new(Observed { hook, ..Observed::workers(workers) })
    }

    /// As [`workers`](Self::workers), but each is a fork of a process that has loaded the function and answers
    /// nothing. So a worker that has seen no request costs little.
    pub fn forks(&self, deadlines: Deadlines) -> Box<dyn Implementation> {
        let server =
            self.worker(&Task::Function(Calling { will_fork: true, ..Calling::default() }), deadlines);
        observed(Worker::forked_from(&Arc::new(server.with_facts_listener(Arc::new(|_| ()))), deadlines))
    }

    /// A server for this function, and for any other with the same interpreter, folder and confinement.
    pub fn fork_server(&self, deadlines: Deadlines) -> ForkServer {
        ForkServer(Arc::new(self.start(deadlines)))
    }

    /// As [`workers`](Self::workers), but each is forked from `server`, and then loads the function.
    pub fn workers_from(&self, server: &ForkServer, deadlines: Deadlines) -> Box<dyn Implementation> {
        let greeting = Task::Function(Calling::default()).to_json(Some(self));
        observed(Worker::forked_from(&server.0, deadlines).with_greeting(greeting.into()))
    }

    /// As [`workers`](Self::workers), but each answer comes with a [`probe::Observation`].
    ///
    /// A call that runs too long is cut short as a timeout. With `reports_survey`, the facts
    /// have a [`probe::Survey`] once a worker has started.
    pub fn probed(&self, reports_survey: bool, deadlines: Deadlines) -> Box<dyn Implementation> {
        self.probed_with(reports_survey, None, deadlines)
    }

    /// The same, perhaps with an instrumented extension module, and the folder that it reports to.
    pub(crate) fn probed_with(
        &self,
        reports_survey: bool,
        extension: Option<(&Extension, &Path)>,
        deadlines: Deadlines,
    ) -> Box<dyn Implementation> {
        let (extension, folder) = extension.unzip();
        let calling = Calling { has_probes: true, reports_survey, extension, ..Calling::default() };
        observed(
            folder.into_iter().fold(self.worker(&Task::Function(calling), deadlines), Worker::reporting_to),
        )
    }

    /// Runs the target as a `make(rng)` that makes inputs of the kind [`input`](Self::input).
    ///
    /// A request is a seed in decimal, and its output is the input. For values, that is in the call notation.
    pub fn generator(&self, deadlines: Deadlines) -> Box<dyn Implementation> {
        Box::new(self.worker(&Task::Generator, deadlines))
    }

    /// Runs the function in this process. It is an error without the `embed` feature.
    pub fn embedded(&self, deadlines: Deadlines) -> Result<Box<dyn Implementation>, Error> {
        #[cfg(feature = "embed")]
        return Ok(Box::new(embedded::load(
            Task::Function(Calling::default()).to_json(Some(self)),
            deadlines,
        )?));
        #[cfg(not(feature = "embed"))]
        {
            let _ = deadlines;
            Err(Error::NoEmbedding)
        }
    }

    /// Loads the function in a worker of its own, and describes it.
    pub fn describe(&self, deadlines: Deadlines) -> Result<FunctionFacts, Error> {
        let (workers, mut function) = (self.workers(deadlines), None);
        workers.run_all(&[])?;
        workers.with_facts(&mut |facts| function = facts.function.clone());
        function.ok_or_else(|| Error::Start("the path of its file is not Unicode".to_owned()))
    }

    /// The user's own modules that the function's module imports as it loads, or has a statement to import.
    pub fn own_imports(&self, deadlines: Deadlines) -> Result<Vec<PathBuf>, Error> {
        self.analyze("imports", deadlines)
    }

    /// The parameters of each function, class and method that calls can name, as `f`, `Stack` or `Stack.push`.
    pub fn signatures(&self, deadlines: Deadlines) -> Result<Value, Error> {
        self.analyze("signatures", deadlines)
    }

    /// The names that a whole module offers.
    pub fn offers(&self, deadlines: Deadlines) -> Result<Offers, Error> {
        self.analyze("offers", deadlines)
    }

    /// Every name by which a call could mean something of a whole module's.
    pub fn public_names(&self, deadlines: Deadlines) -> Result<Vec<String>, Error> {
        self.analyze("public_names", deadlines)
    }

    /// Whether it is a class, a whole module, or a function whose signature calls for [`Encoding::Values`].
    pub fn suits_values(&self, deadlines: Deadlines) -> Result<bool, Error> {
        self.analyze("suits_values", deadlines)
    }

    fn analyze<T: DeserializeOwned>(&self, analysis: &str, deadlines: Deadlines) -> Result<T, Error> {
        result_of(self.worker(&Task::Analysis { analysis }, deadlines))
    }

    fn worker(&self, task: &Task<'_>, deadlines: Deadlines) -> Worker {
        self.start(deadlines).with_greeting(task.to_json(Some(self)).into())
    }

    fn start(&self, deadlines: Deadlines) -> Worker {
        let dir = self.work_dir.as_ref().unwrap_or(&self.dir);
        start::worker(&self.interpreter, dir, self.hash_seed, self.time_zone, self.confinement, deadlines)
    }
}

fn observed(workers: Worker) -> Box<dyn Implementation> {
    Box::new(Observed::workers(workers))
}

impl PythonTarget {
    /// What can be said of the function without loading it. That is nothing unless its file is named.
    pub fn guess(&self, dir: &Path) -> Option<FunctionFacts> {
        Some(FunctionFacts::guess(self.file(dir)?.canonicalize().ok()?, self.function.as_deref()))
    }

    /// The file that is named, or else that of the module, if Python finds it in `dir` itself. Only for a module is
    /// there a need of the `interpreter`.
    pub fn local_file(
        &self,
        interpreter: impl FnOnce() -> Result<PathBuf, Error>,
        dir: &Path,
    ) -> Result<Option<PathBuf>, Error> {
        if let Some(file) = self.file(dir) {
            return Ok(Some(file));
        }
        let task = Task::Location { analysis: "location", dir: dir.to_string_lossy(), module: &self.module };
        analyze(&interpreter()?, dir, &task)
    }
}

/// The constants and the patterns in the source of these files and modules, in their order. None of it is run.
pub fn source_constants(
    interpreter: &Path,
    dir: &Path,
    files: &[PathBuf],
    modules: &[&str],
) -> Result<probe::Study, Error> {
    let files = files.iter().map(|file| file.to_string_lossy()).collect();
    analyze(
        interpreter,
        dir,
        &Task::Constants { analysis: "constants", dir: dir.to_string_lossy(), files, modules },
    )
}

fn analyze<T: DeserializeOwned>(interpreter: &Path, dir: &Path, task: &Task<'_>) -> Result<T, Error> {
    let worker = start::worker(interpreter, dir, 0, None, Confinement::AsWritten, Deadlines::default());
    result_of(worker.with_greeting(task.to_json(None).into()))
}

/// What the worker of an analysis has found.
fn result_of<T: DeserializeOwned>(worker: Worker) -> Result<T, Error> {
    match worker.run_one(&Request::new([], Options::default()))?.outcome {
        Outcome::Output(json) => serde_json::from_slice(&json).map_err(|error| error.to_string()),
        other => Err(format!("{other:?}")),
    }
    .map_err(|why| Error::Start(format!("the analysis of its source cannot be read: {why}")))
}
