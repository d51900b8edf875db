//! Turns the description of an implementation into one that runs, for the oracle, a candidate or a control.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use tribunal_bridge::{
    Answer, Command, Deadlines, Encoding, Facts, FaultKind, FunctionFacts, Implementation, Outcome, Program,
    PythonFunction, PythonTarget, Request, Role, Worker, cargo_build, embedded_python_executable,
    observe_program, python_executable,
};

use crate::controls::Control;
use crate::error::refuse;
use crate::lock::{Lock, OracleFiles};
use crate::suite::{Case, Definition, Suite};
use crate::{Error, Result, escape, json, lock, parallel};

/// Which function a suite's oracle is. The oracle fills it in, and the candidates are kept from calling it.
pub type OracleFunction = Arc<OnceLock<Option<FunctionFacts>>>;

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
    /// The executable, if it is a command or a worker.
    pub program: Option<PathBuf>,
    /// What errors call it.
    who: String,
    launch: Box<dyn Fn() -> Launched + Send + Sync>,
    /// For published cases, then for hidden ones, each launched on first use. They share no process, so nothing
    /// that a hidden case leaves behind, printed late or remembered, can surface under a published one.
    zones: [Mutex<Option<Arc<dyn Implementation>>>; 2],
    writes_json: bool,
    /// For the oracle: where it says which function it is.
    function: Option<OracleFunction>,
    /// For an oracle that must keep to the lock.
    locked: Option<Locked>,
}

struct Locked {
    suite_name: String,
    files: OracleFiles,
}

type Launched = Result<Arc<dyn Implementation>, tribunal_bridge::Error>;

/// How the oracle's processes are set up. Only the search for unstable answers varies it.
#[derive(Clone, Copy, Default)]
pub struct Conditions {
    pub hash_seed: u32,
    /// Whether a Python function answers each request in a forked copy of its worker.
    pub forks: bool,
}

impl Party {
    /// The oracle. It stops the run if it loads a file that the lock should have and lacks.
    pub fn oracle(suite: &Suite) -> Result<Self> {
        let mut oracle = Self::unlocked_oracle(suite)?;
        // A lock that is missing or damaged is reported by whoever compares the suite with it.
        if let Ok(Some(Lock { material, .. })) = Lock::read_one(suite, "") {
            oracle.locked =
                Some(Locked { suite_name: suite.name.clone(), files: OracleFiles::new(suite, &material) });
        }
        Ok(oracle)
    }

    /// The oracle, for a caller that will itself look at what it has loaded.
    pub fn unlocked_oracle(suite: &Suite) -> Result<Self> {
        match oracle_function(suite)?.filter(|_| suite.settings.embed) {
            Some(function) => {
                let who = format!("the oracle of {}", suite.name);
                let embedded = function.embedded(deadlines(suite)).map(Arc::from);
                let shared: Arc<dyn Implementation> = embedded.map_err(blame(&who))?;
                let oracle = Self::launching(suite, "oracle", who, move || Ok(shared.clone()));
                Ok(Self { function: Some(suite.oracle_function.clone()), ..oracle })
            }
            None => Self::oracle_under(suite, Conditions::default()),
        }
    }

    /// The oracle in processes of its own, even if it is otherwise embedded.
    pub fn oracle_under(suite: &Suite, conditions: Conditions) -> Result<Self> {
        let who = format!("the oracle of {}", suite.name);
        let Conditions { hash_seed, forks } = conditions;
        let launch = match oracle_function(suite)? {
            Some(function) => Launch::Function(Box::new(PythonFunction { forks, ..function })),
            None => Launch::of(suite, &suite.config.oracle, &suite.root, &who)?,
        };
        let oracle = Self::defined(suite, "oracle", who, launch, hash_seed, || Role::Oracle);
        Ok(Self { function: Some(suite.oracle_function.clone()), ..oracle })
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
                let party = Self::guarded(suite, name, who(name), definition, &suite.root)?;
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
                let party = Self::guarded(suite, &name, who(&name), definition, &here)?;
                let permission = definition.calls_oracle.then_some("--calls-oracle");
                Ok(Self {
                    arguments: permission
                        .iter()
                        .chain(flags)
                        .map(|flag| flag.to_string())
                        .chain(words)
                        .collect(),
                    ..party
                })
            }
            Choice::Closure(launch) => {
                let (launch, deadlines) = (launch.clone(), deadlines(suite));
                Ok(Self::launching(suite, CLOSURE, who(CLOSURE), move || Ok(launch(deadlines))))
            }
        }
    }

    pub fn control(suite: &Suite, control: &Control) -> Result<Self> {
        let who = format!("the control `{}` of {}", control.name, suite.name);
        let mut launch = Launch::of(suite, &control.definition, &suite.root, &who)?;
        if let (Launch::Function(function), Some(source)) = (&mut launch, &control.source) {
            // An edited oracle raises the oracle's classes, and its own signature is the oracle's.
            function.names_class = true;
            function.source = oracle_file(suite)?.map(|file| (file, source.clone()));
        }
        let needs_parameters = control.source.is_none() && launch.takes_json();
        let oracle = describe_oracle(suite, needs_parameters);
        let role = move || Role::Candidate { oracle: oracle(), may_call_oracle: true };
        let party = Self::defined(suite, &control.name, who, launch, 0, role);
        Ok(Self { arguments: vec!["--control".into(), control.name.clone()], ..party })
    }

    /// A candidate, which may call the oracle's function only if its definition shows that to be meant.
    fn guarded(suite: &Suite, name: &str, who: String, definition: &Definition, dir: &Path) -> Result<Self> {
        let launch = Launch::of(suite, definition, dir, &who)?;
        let oracle = describe_oracle(suite, definition.python.is_some());
        let words = definition.argv().unwrap_or_default().iter().map(|word| dir.join(word));
        let named = words.chain(definition.python.as_ref().and_then(|target| target.file(dir)));
        let named: Vec<_> = named.filter_map(|path| path.canonicalize().ok()).collect();
        let calls_oracle = definition.calls_oracle;
        let role = move || {
            let oracle = oracle();
            let file = oracle.as_ref().and_then(|oracle| oracle.file.as_ref()?.canonicalize().ok());
            Role::Candidate {
                oracle,
                may_call_oracle: calls_oracle || file.is_some_and(|it| named.contains(&it)),
            }
        };
        Ok(Self::defined(suite, name, who, launch, 0, role))
    }

    fn defined(
        suite: &Suite,
        name: &str,
        who: String,
        launch: Launch,
        hash_seed: u32,
        role: impl Fn() -> Role + Send + Sync + 'static,
    ) -> Self {
        let deadlines = deadlines(suite);
        let program = match &launch {
            Launch::Function(_) => None,
            Launch::Worker(program) | Launch::Command(program, _) => Some(program.path.clone()),
        };
        let party = Self::launching(suite, name, who, move || {
            Ok(Arc::from(match launch.clone() {
                Launch::Function(it) => PythonFunction { role: role(), hash_seed, ..*it }.workers(deadlines),
                Launch::Worker(it) => {
                    observe_program(it, &role(), hash_seed, |it| Worker::new(it, deadlines))?
                }
                Launch::Command(it, rules) => {
                    observe_program(it, &role(), hash_seed, |it| Command::new(it, rules, deadlines.request))?
                }
            }))
        });
        Self { program, ..party }
    }

    /// One that is running already, and serves both zones.
    pub fn new(suite: &Suite, name: &str, who: String, launch: impl Fn() -> Launched) -> Result<Self> {
        let running = launch().map_err(blame(&who))?;
        Ok(Self::launching(suite, name, who, move || Ok(running.clone())))
    }

    /// `launch` is called once for each zone that is used.
    fn launching(
        suite: &Suite,
        name: &str,
        who: String,
        launch: impl Fn() -> Launched + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: escape::prose(name),
            arguments: Vec::new(),
            program: None,
            who,
            launch: Box::new(launch),
            zones: Default::default(),
            writes_json: suite.config.io.output == Encoding::Json,
            function: None,
            locked: None,
        }
    }

    /// Does `work` with one zone's implementation, and then looks at what an oracle has loaded meanwhile.
    fn in_zone<T>(
        &self,
        is_hidden: bool,
        work: impl FnOnce(&dyn Implementation) -> Result<T, tribunal_bridge::Error>,
    ) -> Result<T> {
        let mut zone = self.zones[usize::from(is_hidden)].lock().unwrap();
        let running = zone.clone().map_or_else(&self.launch, Ok).map_err(blame(&self.who))?;
        *zone = Some(running.clone());
        drop(zone);
        let result = work(&*running).map_err(blame(&self.who))?;
        let mut problems = Vec::new();
        running.with_facts(&mut |facts| {
            self.function.iter().for_each(|cell| _ = cell.get_or_init(|| facts.function.clone()));
            problems.extend(self.locked.iter().flat_map(|it| it.files.problems_beyond_the_cases(facts)));
        });
        match &self.locked {
            Some(it) if !problems.is_empty() => {
                Err(Error::Untrusted(lock::explain(&it.suite_name, &problems)))
            }
            _ => Ok(result),
        }
    }

    fn running(&self) -> impl Iterator<Item = Arc<dyn Implementation>> {
        self.zones.iter().filter_map(|zone| zone.lock().unwrap().clone())
    }

    /// What its Python processes have reported, in both zones.
    pub fn facts(&self) -> Facts {
        let mut all = Facts::default();
        for running in self.running() {
            running.with_facts(&mut |facts| {
                all.function = all.function.take().or(facts.function.clone());
                all.loaded.extend(facts.loaded.iter().cloned());
                all.written.extend(facts.written.iter().cloned());
            });
        }
        all
    }

    /// Calls `each` once for every request. `is_hidden` says which zone they all come from.
    pub fn run(
        &self,
        is_hidden: bool,
        requests: &[Request],
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<()> {
        let mut deliver = |index, answer| each(index, self.comparable(answer));
        self.in_zone(is_hidden, |it| it.run(requests, &mut deliver))
    }

    /// The answers to requests from one zone, in order.
    pub fn run_all(&self, is_hidden: bool, requests: &[Request]) -> Result<Vec<Answer>> {
        let answers = self.in_zone(is_hidden, |it| it.run_all(requests))?;
        Ok(answers.into_iter().map(|answer| self.comparable(answer)).collect())
    }

    /// The answer from a process that has seen nothing else, if this kind has such a thing.
    pub fn run_alone(&self, case: &Case) -> Result<Option<Answer>> {
        Ok(self
            .in_zone(case.is_hidden(), |it| it.run_alone(&case.request))?
            .map(|answer| self.comparable(answer)))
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
        self.running().find_map(|it| it.runtime()).map(escape::prose)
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

/// All that is needed to start an implementation, once its role is known.
#[derive(Clone)]
enum Launch {
    Function(Box<PythonFunction>),
    Worker(Program),
    Command(Program, tribunal_bridge::ExitRules),
}

impl Launch {
    /// Finds or builds the program.
    fn of(suite: &Suite, definition: &Definition, dir: &Path, who: &str) -> Result<Self> {
        let program = || program(definition, dir).map_err(blame(who));
        Ok(match &definition.python {
            Some(target) => {
                let interpreter = python_executable().map_err(blame(who))?;
                Self::Function(Box::new(function(suite, definition, target, dir, interpreter)))
            }
            None if definition.worker.is_some() => Self::Worker(program()?),
            None => Self::Command(program()?, suite.config.exit_rules_of(definition).map_err(Error::Usage)?),
        })
    }

    fn takes_json(&self) -> bool {
        matches!(self, Self::Function(function) if function.input == Encoding::Json)
    }
}

/// How to call the oracle, if it is a Python function.
pub fn oracle_function(suite: &Suite) -> Result<Option<PythonFunction>> {
    let definition = &suite.config.oracle;
    let Some(target) = &definition.python else { return Ok(None) };
    let interpreter =
        embedded_python_executable().filter(|_| suite.settings.embed).map_or_else(python_executable, Ok);
    let interpreter = interpreter.map_err(blame(&format!("the oracle of {}", suite.name)))?;
    let function = function(suite, definition, target, &suite.root, interpreter);
    Ok(Some(PythonFunction { names_class: true, role: Role::Oracle, ..function }))
}

pub fn python_function(suite: &Suite, _: &Definition, _: &Path, _: Option<&str>) -> Option<PythonFunction> {
    oracle_function(suite).ok()?
}

/// The file of an oracle that is a Python function, unless that is an installed module.
pub fn oracle_file(suite: &Suite) -> Result<Option<PathBuf>> {
    let Some(PythonFunction { target, interpreter, .. }) = oracle_function(suite)? else { return Ok(None) };
    target.local_file(&interpreter, &suite.root).map_err(blame(&format!("the oracle of {}", suite.name)))
}

/// Gives what will say which function the oracle is. If the oracle has not run by then, it is loaded just for
/// this if `may_load`. Failing that, its function is taken to be defined in the file that is named.
fn describe_oracle(
    suite: &Suite,
    may_load: bool,
) -> impl Fn() -> Option<FunctionFacts> + Send + Sync + use<> {
    let (known, deadlines) = (suite.oracle_function.clone(), deadlines(suite));
    let function = may_load.then(|| oracle_function(suite).ok()).flatten().flatten();
    let guess = suite.config.oracle.python.as_ref().and_then(|target| target.guess(&suite.root));
    move || {
        let loaded = match &function {
            Some(function) => known.get_or_init(|| function.describe(deadlines).ok()).clone(),
            None => known.get().cloned().flatten(),
        };
        loaded.or(guess.clone())
    }
}

fn function(
    suite: &Suite,
    definition: &Definition,
    target: &PythonTarget,
    dir: &Path,
    interpreter: PathBuf,
) -> PythonFunction {
    let config = &suite.config;
    PythonFunction {
        interpreter,
        target: target.clone(),
        dir: dir.to_owned(),
        input: config.io.input,
        output: config.io.output,
        json_input: config.json_input.get().copied(),
        options: config.options.values().keys().cloned().collect(),
        rejects: definition.rejects.as_ref().or(config.oracle.rejects.as_ref()).cloned().unwrap_or_default(),
        // Classes of its own cannot be compared with the oracle's.
        names_class: definition.rejects.is_none(),
        source: None,
        role: Role::Candidate { oracle: None, may_call_oracle: true },
        hash_seed: 0,
        forks: false,
    }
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
