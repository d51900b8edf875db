//! Turns the description of an implementation into one that runs, for the oracle, a candidate or a control.

use std::path::Path;
use std::sync::Arc;

use tribunal_bridge::{
    Answer, Command, Deadlines, Encoding, FaultKind, Implementation, Outcome, Program, PythonFunction,
    Request, Worker, cargo_build, python_executable,
};

use crate::controls::Control;
use crate::error::refuse;
use crate::suite::{Case, Definition, Suite};
use crate::{Error, Result, escape, json, parallel};

/// Which implementation to put on trial.
#[derive(Clone)]
pub enum Choice {
    /// The first in `suite.toml`.
    Default,
    Named(String),
    Control(String),
    /// One from the command line, whose paths are relative to the current folder.
    Given(Box<Definition>),
    /// A Rust function, as what gives a fresh implementation of it under these deadlines.
    Closure(Arc<dyn Fn(Deadlines) -> Arc<dyn Implementation> + Send + Sync>),
}

const CLOSURE: &str = "closure";

impl Choice {
    /// The name that its list of known failures is filed under, if it can have one.
    pub fn list_name<'a>(&'a self, suite: &'a Suite) -> Option<&'a str> {
        match self {
            Self::Default => suite.config.candidates.first().map(|(name, _)| name.as_str()),
            Self::Named(name) => Some(name),
            Self::Closure(_) => Some(CLOSURE),
            Self::Control(_) | Self::Given(_) => None,
        }
    }
}

/// One implementation in a run.
pub struct Party {
    /// What reports call it. It is safe to show.
    pub name: String,
    /// The arguments that choose it on the command line.
    pub arguments: Vec<String>,
    /// What errors call it.
    who: String,
    /// For published cases, then for hidden ones. They share no process, so nothing that a hidden case
    /// leaves behind, printed late or remembered, can surface under a published one.
    zones: [Arc<dyn Implementation>; 2],
    writes_json: bool,
}

type Launched = Result<Arc<dyn Implementation>, tribunal_bridge::Error>;

impl Party {
    pub fn oracle(suite: &Suite) -> Result<Self> {
        let (definition, who) = (&suite.config.oracle, format!("the oracle of {}", suite.name));
        match python_function(suite, definition, &suite.root, None).filter(|_| suite.settings.embed) {
            Some(function) => {
                let embedded = function.embedded(deadlines(suite)).map(Arc::from);
                let shared: Arc<dyn Implementation> = embedded.map_err(blame(&who))?;
                Self::new(suite, "oracle", who, || Ok(shared.clone()))
            }
            None => Self::defined(suite, "oracle", who, definition, &suite.root, None),
        }
    }

    pub fn candidate(suite: &Suite, choice: &Choice) -> Result<Self> {
        let who = |name: &str| format!("the candidate `{name}` of {}", suite.name);
        match choice {
            Choice::Default => match suite.config.candidates.first() {
                Some((name, _)) => Self::candidate(suite, &Choice::Named(name.clone())),
                None => refuse!(
                    "the suite {} has no candidate; give one as `-- PROGRAM` or `--python FILE:FUNCTION`, or \
                     add [candidates.NAME] to its suite.toml",
                    suite.name
                ),
            },
            Choice::Named(name) => {
                let candidates = &suite.config.candidates;
                let Some((_, definition)) = candidates.iter().find(|(known, _)| known == name) else {
                    let names: Vec<_> = candidates.iter().map(|(known, _)| known.as_str()).collect();
                    refuse!(
                        "the suite {} has no candidate `{name}`; it has: {}",
                        suite.name,
                        names.join(", ")
                    );
                };
                let party = Self::defined(suite, name, who(name), definition, &suite.root, None)?;
                Ok(Self { arguments: vec!["--candidate".into(), name.clone()], ..party })
            }
            Choice::Control(name) => Self::control(suite, &Control::named(suite, name)?),
            Choice::Given(definition) => {
                let here = std::env::current_dir().map_err(Error::reading(Path::new(".")))?;
                let (flags, words): (&[&str], _) = match (&definition.python, &definition.worker) {
                    (Some(target), _) => (&["--python"], vec![target.to_string()]),
                    (_, Some(argv)) => (&["--worker", "--"], argv.clone()),
                    _ => (&["--"], definition.command.clone().unwrap_or_default()),
                };
                let name = words.join(" ");
                let party = Self::defined(suite, &name, who(&name), definition, &here, None)?;
                Ok(Self {
                    arguments: flags.iter().map(|flag| flag.to_string()).chain(words).collect(),
                    ..party
                })
            }
            Choice::Closure(launch) => {
                Self::new(suite, CLOSURE, who(CLOSURE), || Ok(launch(deadlines(suite))))
            }
        }
    }

    pub fn control(suite: &Suite, control: &Control) -> Result<Self> {
        let who = format!("the control `{}` of {}", control.name, suite.name);
        let (definition, source) = (&control.definition, control.source.as_deref());
        let party = Self::defined(suite, &control.name, who, definition, &suite.root, source)?;
        Ok(Self { arguments: vec!["--control".into(), control.name.clone()], ..party })
    }

    fn defined(
        suite: &Suite,
        name: &str,
        who: String,
        definition: &Definition,
        dir: &Path,
        source: Option<&str>,
    ) -> Result<Self> {
        let rules = suite.config.exit_rules_of(definition).map_err(Error::Usage)?;
        let (function, deadlines) = (python_function(suite, definition, dir, source), deadlines(suite));
        Self::new(suite, name, who, || {
            Ok(match &function {
                Some(function) => Arc::new(function.workers(deadlines)?),
                None if definition.worker.is_some() => {
                    Arc::new(Worker::new(program(definition, dir)?, deadlines))
                }
                None => Arc::new(Command::new(program(definition, dir)?, rules.clone(), deadlines.request)),
            })
        })
    }

    /// `launch` is called once for each zone. It must start no process yet.
    pub fn new(suite: &Suite, name: &str, who: String, launch: impl Fn() -> Launched) -> Result<Self> {
        let zones = [launch().map_err(blame(&who))?, launch().map_err(blame(&who))?];
        let writes_json = suite.config.io.output == Encoding::Json;
        Ok(Self { name: escape::prose(name), arguments: Vec::new(), who, zones, writes_json })
    }

    /// Calls `each` once for every request. `is_hidden` says which zone they all come from.
    pub fn run(
        &self,
        is_hidden: bool,
        requests: &[Request],
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<()> {
        let mut deliver = |index, answer| each(index, self.comparable(answer));
        self.zones[usize::from(is_hidden)].run(requests, &mut deliver).map_err(blame(&self.who))
    }

    /// The answers to requests from one zone, in order.
    pub fn run_all(&self, is_hidden: bool, requests: &[Request]) -> Result<Vec<Answer>> {
        let answers = self.zones[usize::from(is_hidden)].run_all(requests).map_err(blame(&self.who))?;
        Ok(answers.into_iter().map(|answer| self.comparable(answer)).collect())
    }

    /// The answer from a process that has seen nothing else, if this kind has such a thing.
    pub fn run_alone(&self, request: &Request) -> Result<Option<Answer>> {
        Ok(self.zones[0].run_alone(request).map_err(blame(&self.who))?.map(|answer| self.comparable(answer)))
    }

    /// Asks about every case, on `jobs` threads, and gives what `digest` makes of each answer, in order.
    pub fn answer<T: Send>(
        &self,
        cases: &[&Case],
        jobs: usize,
        digest: impl Fn(&Case, Answer) -> T + Sync,
    ) -> Result<Vec<T>> {
        let results = parallel::map(&batches(cases, jobs), jobs, |batch| {
            let mut results: Vec<_> = batch.iter().map(|_| None).collect();
            self.run_batch(batch, &mut |index, answer| results[index] = Some(digest(batch[index], answer)))?;
            Ok(results)
        })?;
        Ok(results.into_iter().flatten().map(|result| result.expect("every request is answered")).collect())
    }

    /// [`run`](Self::run) for one of the [`batches`].
    pub fn run_batch(&self, batch: &[&Case], each: &mut dyn FnMut(usize, Answer)) -> Result<()> {
        let requests: Vec<_> = batch.iter().map(|case| case.request.clone()).collect();
        self.run(batch.iter().any(|case| case.is_hidden()), &requests, each)
    }

    /// What the implementation says of its runtime, once it has started.
    pub fn runtime(&self) -> Option<String> {
        self.zones.iter().find_map(|zone| zone.runtime()).map(escape::prose)
    }

    fn comparable(&self, mut answer: Answer) -> Answer {
        if let Some(output) = answer.outcome.output().filter(|_| self.writes_json) {
            answer.outcome = json::canonical(output).map_or_else(
                |why| {
                    Outcome::fault(FaultKind::BadOutput, format!("the output is not one JSON value: {why}"))
                },
                Outcome::Output,
            );
        }
        answer
    }
}

/// Cuts cases into batches for `jobs` threads. No batch mixes published and hidden cases.
pub fn batches<'a, 'c>(cases: &'a [&'c Case], jobs: usize) -> Vec<&'a [&'c Case]> {
    let size = parallel::batch_size(cases.len(), jobs);
    cases.chunk_by(|a, b| a.is_hidden() == b.is_hidden()).flat_map(|zone| zone.chunks(size)).collect()
}

pub fn deadlines(suite: &Suite) -> Deadlines {
    let own = suite.config.deadlines;
    Deadlines { request: suite.settings.timeout.unwrap_or(own.request), ..own }
}

/// How to call `definition`, if it is a Python function.
pub fn python_function(
    suite: &Suite,
    definition: &Definition,
    dir: &Path,
    source: Option<&str>,
) -> Option<PythonFunction> {
    Some(PythonFunction {
        target: definition.python.clone()?,
        dir: dir.to_owned(),
        input: suite.config.io.input,
        output: suite.config.io.output,
        rejects: definition
            .rejects
            .as_ref()
            .or(suite.config.oracle.rejects.as_ref())
            .cloned()
            .unwrap_or_default(),
        source: source.map(str::to_owned),
    })
}

fn program(definition: &Definition, dir: &Path) -> Result<Program, tribunal_bridge::Error> {
    let (name, args) = definition.argv().and_then(<[_]>::split_first).expect("the definition was validated");
    let path = match &definition.cargo {
        Some(package) => cargo_build(package, name, dir)?,
        None if name == "python3" => python_executable()?,
        None => Program::locate(name, dir)?,
    };
    Ok(Program::new(path, args, dir.to_owned()))
}

fn blame(who: &str) -> impl Fn(tribunal_bridge::Error) -> Error {
    move |cause| Error::Implementation { who: who.to_owned(), cause }
}

pub type OracleFunction = Arc<std::sync::OnceLock<()>>;
