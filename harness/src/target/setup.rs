//! Makes a target of the oracle, a candidate or a control, each with the rules that hold for it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use tribunal_bridge::value::Signatures;
use tribunal_bridge::{
    Confinement, ForkServer, FunctionFacts, Implementation, Program, PythonFunction, Request, Role, Worker,
};

use super::candidate::{CLOSURE, Kind};
use super::launch::{Launch, oracle_code, oracle_function};
use super::probed_port::Origin;
use super::{Candidate, Target};
use crate::suite::lock::{Lock, OracleFiles};
use crate::suite::{Control, Definition, Suite};
use crate::util::{Error, Result, refuse};

/// Each starts only once a search is long enough to use it.
pub(super) const PROBED_COPIES: usize = 10;

/// How the oracle's processes are set up. Only the search for unstable answers varies it.
#[derive(Clone, Copy, Default)]
pub struct Conditions<'a> {
    pub hash_seed: u32,
    pub time_zone: Option<&'static str>,
    /// If there are any, a Python function's workers are forks of one that is ready for these.
    pub forks_for: &'a [&'a Request],
}

/// The Pythons that the controls of one suite are forked from, where they are edits of the oracle. Each zone has
/// its own.
#[derive(Clone, Default)]
pub struct ForkServers(Arc<[OnceLock<ForkServer>; 2]>);

impl Target {
    /// The oracle. It stops the run if it loads a file that the lock should have and lacks.
    pub fn oracle(suite: &Suite) -> Result<Self> {
        let locked_files = Lock::stored_fingerprint(suite).map(|locked| OracleFiles::new(suite, &locked));
        Ok(Self { locked_files, ..Self::unlocked_oracle(suite)? })
    }

    /// The oracle, for a caller that will itself look at what it has loaded. It is never embedded for made-up calls,
    /// since only a process of its own can be confined.
    pub fn unlocked_oracle(suite: &Suite) -> Result<Self> {
        match oracle_function(suite)?
            .filter(|_| suite.embeds_oracle() && suite.confinement == Confinement::AsWritten)
        {
            Some(function) => {
                let embedded =
                    function.embedded(suite.deadlines()).map_err(Error::running(suite.oracle_name()))?;
                Ok(Self {
                    is_oracle: true,
                    ..Self::shared(suite, "oracle", suite.oracle_name(), embedded.into())
                })
            }
            None => Self::oracle_under(suite, Conditions::default()),
        }
    }

    /// The oracle in processes of its own, even if it is otherwise embedded.
    pub fn oracle_under(suite: &Suite, conditions: Conditions<'_>) -> Result<Self> {
        let Conditions { hash_seed, time_zone, forks_for } = conditions;
        suite.require_oracle("for this")?;
        let (who, deadlines) = (suite.oracle_name(), suite.deadlines());
        let launch = match oracle_code(suite, forks_for.iter().copied())? {
            Some(function) if !forks_for.is_empty() => {
                return Ok(Self::new(suite, "oracle", who, move |_| Ok(function.forks(deadlines).into())));
            }
            Some(function) => Launch::Function(Box::new(function)),
            None => Launch::of(suite, &suite.config.oracle, &suite.root).map_err(Error::running(&who))?,
        };
        Ok(Self {
            is_oracle: true,
            ..Self::defined(suite, "oracle", who, launch.in_time_zone(time_zone), hash_seed, || Role::Oracle)
        })
    }

    /// Copies of a Python oracle that have probes, one process each. There are none of any other oracle.
    /// `requests` are like those that they will get.
    pub fn probed_oracles<'r>(
        suite: &Suite,
        requests: impl IntoIterator<Item = &'r Request>,
    ) -> Result<Vec<Self>> {
        let Some(function) = oracle_code(suite, requests)? else { return Ok(Vec::new()) };
        let locked = Lock::stored_fingerprint(suite);
        let copy = |index: usize| {
            let (function, deadlines) = (function.clone(), suite.deadlines());
            let target = Self::new(suite, "oracle", suite.oracle_name(), move |_| {
                Ok(function.probed(index == 0, deadlines).into())
            });
            Self {
                is_oracle: true,
                locked_files: locked.as_ref().map(|it| OracleFiles::new(suite, it)),
                ..target
            }
        };
        Ok((0..PROBED_COPIES).map(copy).collect())
    }

    pub fn candidate(suite: &Suite, candidate: &Candidate) -> Result<Self> {
        match &candidate.0 {
            Kind::First => match suite.config.candidates.first() {
                Some((name, _)) => Self::named(suite, name),
                None => refuse!(
                    "the suite {} has no candidate; give one as `-- PROGRAM` or `--python FILE:FUNCTION`, or \
                     add [candidates.NAME] to its suite.toml",
                    suite.name
                ),
            },
            Kind::All => refuse!("this command takes one candidate at a time"),
            Kind::Named(name) => Self::named(suite, name),
            Kind::Control(name) => Self::control(suite, &Control::named(suite, name)?, None),
            Kind::Given(definition) => match candidate.entry(suite) {
                Some((name, _)) => Self::named(suite, name),
                None => Self::given(suite, definition),
            },
            Kind::Closure(worker, own) => Ok(Self::own_closure(suite, worker, own, candidate.entry(suite))),
        }
    }

    /// A closure of this test program. `own` says which test target that is.
    fn own_closure(
        suite: &Suite,
        worker: &Program,
        own: &Definition,
        entry: Option<&(String, Definition)>,
    ) -> Self {
        let (name, arguments) = match (entry, &own.test) {
            (Some((name, _)), _) => (name.as_str(), vec!["--candidate".into(), name.clone()]),
            (None, Some(test)) => (CLOSURE, vec!["--test".into(), test.clone()]),
            (None, None) => (CLOSURE, Vec::new()),
        };
        let (mut worker, deadlines) = (worker.clone(), suite.deadlines());
        worker.confinement = suite.confinement;
        let origin = Some(Origin {
            launch: Launch::Worker(worker.clone()),
            role: Arc::new(|| Role::Candidate { oracle: None, may_call_oracle: true }),
            definition: own.clone(),
            dir: worker.dir.clone(),
        });
        let launch = move || Arc::new(Worker::new(worker.clone(), deadlines));
        Self { arguments, origin, ..Self::closure(suite, name, launch) }
    }

    /// A Rust function, as what starts it.
    pub fn closure<I: Implementation + 'static>(
        suite: &Suite,
        name: &str,
        launch: impl Fn() -> Arc<I> + Send + Sync + 'static,
    ) -> Self {
        let target = Self::new(suite, name, candidate_name(suite, name), move |_| Ok(launch()));
        Self { signatures: stored_signatures(suite), is_python: false, ..target }
    }

    fn named(suite: &Suite, name: &str) -> Result<Self> {
        let candidates = &suite.config.candidates;
        let Some((_, definition)) = candidates.iter().find(|(known, _)| known == name) else {
            let names: Vec<_> = candidates.iter().map(|(known, _)| known.as_str()).collect();
            refuse!("the suite {} has no candidate `{name}`; it has: {}", suite.name, names.join(", "));
        };
        let arguments = vec!["--candidate".into(), name.into()];
        Ok(Self { arguments, ..Self::guarded(suite, name, definition, &suite.root)? })
    }

    /// A candidate that is not in `suite.toml`. Its paths are from the current folder.
    fn given(suite: &Suite, definition: &Definition) -> Result<Self> {
        definition.validate().or_else(|why| refuse!("the candidate: {why}"))?;
        let here = std::env::current_dir().map_err(Error::reading(Path::new(".")))?;
        let (flags, words): (&[&str], _) = match (&definition.python, &definition.worker) {
            _ if let Some(test) = &definition.test => (&["--test"], vec![test.clone()]),
            (Some(target), _) => (&["--python"], vec![target.to_string()]),
            (_, Some(argv)) => (&["--worker", "--"], argv.clone()),
            _ => (&["--"], definition.command.clone().unwrap_or_default()),
        };
        let target = Self::guarded(suite, &words.join(" "), definition, &here)?;
        let permission = definition.calls_oracle.then_some("--calls-oracle");
        let interpreter = definition.interpreter.iter().flat_map(|name| ["--interpreter", name]);
        let flags = permission.into_iter().chain(interpreter).chain(flags.iter().copied());
        let arguments = flags.map(str::to_owned).chain(words).collect();
        Ok(Self { arguments, ..target })
    }

    /// With `servers`, a control that is an edit of the oracle starts sooner, if another has run before it.
    pub fn control(suite: &Suite, control: &Control, servers: Option<&ForkServers>) -> Result<Self> {
        let who = format!("the control `{}` of {}", control.name, suite.name);
        let mut launch = Launch::of(suite, &control.definition, &suite.root).map_err(Error::running(&who))?;
        if let (Launch::Function(function), Some(source)) = (&mut launch, &control.source) {
            // An edited oracle raises the oracle's classes, and its own signature is the oracle's.
            function.names_class = true;
            function.source = suite.oracle_file()?.map(|file| (file, source.clone()));
        }
        let needs_parameters =
            control.source.is_none() && control.definition.python.is_some() && suite.config.io.takes_json();
        let oracle = describe_oracle(suite, needs_parameters);
        let role = Arc::new(move || Role::Candidate { oracle: oracle(), may_call_oracle: true });
        let (definition, dir) = (control.definition.clone(), suite.root.clone());
        let origin = Some(Origin { launch: launch.clone(), role: role.clone(), definition, dir });
        let arguments = vec!["--control".into(), control.name.clone()];
        let target = match launch.function().zip(servers.filter(|_| control.source.is_some()).cloned()) {
            Some((function, ForkServers(servers))) => {
                let deadlines = suite.deadlines();
                Self::new(suite, &control.name, who, move |zone| {
                    let server = servers[zone as usize].get_or_init(|| function.fork_server(deadlines));
                    let control = PythonFunction { role: role(), ..function.clone() };
                    Ok(control.workers_from(server, deadlines).into())
                })
            }
            None => Self::defined(suite, &control.name, who, launch, 0, move || role()),
        };
        Ok(Self { arguments, origin, ..target })
    }

    /// A candidate, which may call the oracle's function only if its definition shows that to be meant.
    fn guarded(suite: &Suite, name: &str, definition: &Definition, dir: &Path) -> Result<Self> {
        let who = candidate_name(suite, name);
        let launch = Launch::of(suite, definition, dir).map_err(Error::running(&who))?;
        let oracle = describe_oracle(suite, definition.python.is_some());
        let words = definition.argv().unwrap_or_default().iter().map(|word| dir.join(word));
        let named = words.chain(definition.python.as_ref().and_then(|target| target.file(dir)));
        let named: Vec<_> = named.filter_map(|path| path.canonicalize().ok()).collect();
        let calls_oracle = definition.calls_oracle;
        let [own_name, oracles_name] = [definition, &suite.config.oracle]
            .map(|side| side.python.as_ref().and_then(|it| it.function.clone()));
        let role = Arc::new(move || {
            let oracle = oracle();
            let file = oracle.as_ref().and_then(|oracle| oracle.file.as_ref()?.canonicalize().ok());
            let is_beside = file.is_some_and(|it| named.contains(&it));
            // Another name in the oracle's file may call the oracle, but must not be it.
            let may_be_oracle = is_beside && (own_name.is_none() || own_name == oracles_name);
            let oracle = if is_beside { oracle.map(FunctionFacts::without_code) } else { oracle };
            Role::Candidate { oracle, may_call_oracle: calls_oracle || may_be_oracle }
        });
        let (kept, dir) = (definition.clone(), dir.to_owned());
        let origin = Some(Origin { launch: launch.clone(), role: role.clone(), definition: kept, dir });
        let mut target = Self { origin, ..Self::defined(suite, name, who, launch, 0, move || role()) };
        if definition.python.is_some() && suite.config.compare.ignores_parameter_names() {
            target.signatures = stored_signatures(suite).map(Signatures::keeping_keyword_only);
        }
        Ok(target)
    }

    /// `role` is asked as late as can be, since by then the oracle may have said which function it is.
    fn defined(
        suite: &Suite,
        name: &str,
        who: String,
        launch: Launch,
        hash_seed: u32,
        role: impl Fn() -> Role + Send + Sync + 'static,
    ) -> Self {
        let (deadlines, program) = (suite.deadlines(), launch.program());
        let signatures = program.as_ref().and_then(|_| stored_signatures(suite));
        Self {
            is_python: program.is_none(),
            program,
            signatures,
            ..Self::new(suite, name, who, move |_| {
                Ok(launch.clone().start(role(), hash_seed, deadlines)?.into())
            })
        }
    }

    /// An implementation that is running already, and serves both zones.
    pub fn shared(suite: &Suite, name: &str, who: String, running: Arc<dyn Implementation>) -> Self {
        Self::new(suite, name, who, move |_| Ok(running.clone()))
    }
}

fn stored_signatures(suite: &Suite) -> Option<Signatures> {
    suite.codec.io.takes_calls().then(|| Lock::stored_fingerprint(suite)?.signatures())?
}

/// What errors call a candidate.
fn candidate_name(suite: &Suite, name: &str) -> String {
    format!("the candidate `{name}` of {}", suite.name)
}

/// Gives what will say which function the oracle is. If the oracle has not run by then, it is loaded just for
/// this if `may_load`. Failing that, its function is taken to be defined in the file that is named.
fn describe_oracle(
    suite: &Suite,
    may_load: bool,
) -> impl Fn() -> Option<FunctionFacts> + Send + Sync + use<> {
    let (known, deadlines) = (suite.oracle_function.clone(), suite.deadlines());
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
