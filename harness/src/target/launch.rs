//! Finds or builds what a definition names, and starts it.

use std::path::{Path, PathBuf};

use tribunal_bridge::{
    Command, Confinement, Deadlines, Error, ExitRules, Implementation, Offers, Program, PythonFunction,
    PythonTarget, Request, Role, Worker, cargo_build, cargo_build_test, observe_program,
};

use super::test_program;
use crate::suite::{Definition, Suite};
use crate::util::{Progress, Result};

/// All that is needed to start an implementation, once its role is known.
#[derive(Clone)]
pub enum Launch {
    Function(Box<PythonFunction>),
    Worker(Program),
    Command(Program, ExitRules),
}

impl Launch {
    /// Paths in `definition` are from `dir`.
    pub fn of(suite: &Suite, definition: &Definition, dir: &Path) -> Result<Self, Error> {
        Ok(match &definition.python {
            Some(target) => {
                let interpreter =
                    definition.own_interpreter(dir).as_ref().unwrap_or(&suite.context.python).executable()?;
                Self::Function(Box::new(function(suite, definition, target, dir, interpreter)))
            }
            None if let Some(test) = &definition.test => {
                let program = building(suite, || cargo_build_test(definition.cargo.as_deref(), test, dir))?;
                let mut worker =
                    test_program::worker_for(&suite.root, test, program, suite.deadlines().startup)?;
                worker.confinement = suite.confinement;
                Self::Worker(worker)
            }
            None if definition.worker.is_some() => Self::Worker(program(suite, definition, dir)?),
            None => {
                let rules = suite.config.exit_rules_of(definition).map_err(Error::Start)?;
                Self::Command(program(suite, definition, dir)?, rules)
            }
        })
    }

    pub fn function(&self) -> Option<PythonFunction> {
        if let Self::Function(function) = self { Some((**function).clone()) } else { None }
    }

    /// The executable of a command or a worker.
    pub fn program(&self) -> Option<PathBuf> {
        match self {
            Self::Function(_) => None,
            Self::Worker(program) | Self::Command(program, _) => Some(program.path.clone()),
        }
    }

    /// With this `TZ`, if one is given.
    pub fn in_time_zone(mut self, zone: Option<&'static str>) -> Self {
        match &mut self {
            Self::Function(function) => function.time_zone = zone,
            Self::Worker(program) | Self::Command(program, _) => {
                program.env.extend(zone.map(|zone| ("TZ".into(), Some(zone.into()))));
            }
        }
        self
    }

    pub fn start(
        self,
        role: Role,
        hash_seed: u32,
        deadlines: Deadlines,
    ) -> Result<Box<dyn Implementation>, Error> {
        Ok(match self {
            Self::Function(it) => PythonFunction { role, hash_seed, ..*it }.workers(deadlines),
            Self::Worker(it) => observe_program(it, role, hash_seed, |it| Worker::new(it, deadlines))?,
            Self::Command(it, rules) => {
                observe_program(it, role, hash_seed, |it| Command::new(it, rules, deadlines.request))?
            }
        })
    }
}

/// The function that `generator` under `[fuzz]` names, if there is one.
pub fn generator(suite: &Suite) -> Result<Option<Box<dyn Implementation>>> {
    let Some(target) = &suite.config.fuzz.generator else { return Ok(None) };
    let function = function(suite, &Definition::default(), target, &suite.root, suite.oracle_interpreter()?);
    Ok(Some(function.generator(suite.deadlines())))
}

/// How to call the oracle, if it is a Python function.
pub fn oracle_function(suite: &Suite) -> Result<Option<PythonFunction>> {
    let definition = &suite.config.oracle;
    let Some(target) = &definition.python else { return Ok(None) };
    let function = function(suite, definition, target, &suite.root, suite.oracle_interpreter()?);
    Ok(Some(PythonFunction { names_class: true, role: Role::Oracle, ..function }))
}

/// The same for finding the oracle's code, which in a whole package includes the submodules that `requests` use.
pub fn oracle_code<'r>(
    suite: &Suite,
    requests: impl IntoIterator<Item = &'r Request>,
) -> Result<Option<PythonFunction>> {
    let used_names = suite.codec.dotted_names(requests.into_iter().map(|request| &request.input[..]));
    Ok(oracle_function(suite)?.map(|function| PythonFunction { used_names, ..function }))
}

/// The names of an implementation that is a whole Python module. Errors call it `who`.
pub fn offers(suite: &Suite, definition: &Definition, who: &str) -> Result<Offers> {
    let offers = Launch::of(suite, definition, &suite.root).and_then(|launch| match launch {
        Launch::Function(function) => function.offers(suite.deadlines()),
        _ => Err(Error::Start("it is not a Python module".to_owned())),
    });
    offers.map_err(crate::util::Error::running(who))
}

pub fn function(
    suite: &Suite,
    definition: &Definition,
    target: &PythonTarget,
    dir: &Path,
    interpreter: PathBuf,
) -> PythonFunction {
    let config = &suite.config;
    // A control that is an edit of the oracle has the same target.
    let is_oracles_code = config.oracle.python.as_ref() == Some(target) && dir == suite.root;
    PythonFunction {
        oracle_name: suite.codec.own_name.clone(),
        output: config.io.output,
        json_input: config.json_input.get().copied(),
        options: config.options.values().keys().cloned().collect(),
        rejects: definition.rejects.as_ref().or(config.oracle.rejects.as_ref()).cloned().unwrap_or_default(),
        // Classes of its own cannot be compared with the oracle's.
        names_class: definition.rejects.is_none(),
        role: Role::Candidate { oracle: None, may_call_oracle: true },
        shows_blanks: suite.shows_blanks,
        confinement: suite.confinement,
        work_dir: suite
            .work_dir
            .clone()
            .filter(|_| matches!(suite.confinement, Confinement::Scratch | Confinement::Lifted)),
        code: definition.code.clone().unwrap_or_default(),
        ports: if is_oracles_code { ports(suite) } else { Vec::new() },
        ..PythonFunction::new(interpreter, target.clone(), dir.to_owned(), config.io.input)
    }
}

/// The suite's Python candidates that the oracle could import.
fn ports(suite: &Suite) -> Vec<PythonTarget> {
    let Some(oracle) = &suite.config.oracle.python else { return Vec::new() };
    let port = |(_, candidate): &(String, Definition)| {
        let target = candidate.python.as_ref()?;
        let is_in_sight =
            candidate.interpreter == suite.config.oracle.interpreter || target.file(&suite.root).is_some();
        (is_in_sight && target.module != oracle.module).then(|| target.clone())
    };
    suite.config.candidates.iter().filter_map(port).collect()
}

fn program(suite: &Suite, definition: &Definition, dir: &Path) -> Result<Program, Error> {
    let (name, args) = definition.argv().and_then(<[_]>::split_first).expect("the definition was validated");
    let path = match &definition.cargo {
        Some(package) => building(suite, || cargo_build(package, name, dir))?,
        None if name == "python3" => suite.context.python.executable()?,
        None => Program::locate(name, dir)?,
    };
    let mut program = Program::new(path, args, dir.to_owned());
    program.confinement = suite.confinement;
    Ok(program)
}

/// A first build takes minutes, so it is announced.
fn building<T>(suite: &Suite, build: impl FnOnce() -> T) -> T {
    suite.context.announce(Progress::Waiting("building with cargo"));
    let built = build();
    suite.context.announce(Progress::Ended);
    built
}
