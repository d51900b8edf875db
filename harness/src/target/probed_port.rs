//! Copies of a candidate that have probes. They only guide a search: no answer of theirs is judged.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tribunal_bridge::probe::Survey;
use tribunal_bridge::{CargoTarget, Deadlines, Implementation, Instrumented, PythonFunction, Request, Role};

use super::launch::Launch;
use super::setup::PROBED_COPIES;
use super::{Target, test_program};
use crate::suite::Definition;
use crate::util::source::read_bytes;
use crate::util::{Progress, escape};

/// What a candidate was made from.
#[derive(Clone)]
pub(super) struct Origin {
    pub launch: Launch,
    pub role: Arc<dyn Fn() -> Role + Send + Sync>,
    pub definition: Definition,
    /// The folder that the definition's paths are from.
    pub dir: PathBuf,
}

pub struct ProbedPort {
    /// One for each copy of the oracle, and each gets the same requests as that.
    pub copies: Vec<Target>,
    pub survey: Arc<Survey>,
    /// False for a control that is an edit of the oracle, whose lines are in no file.
    pub has_own_files: bool,
    /// Why they are no longer asked, once one has failed.
    pub failure: OnceLock<String>,
}

impl Target {
    /// `None` if it is neither Python nor built by cargo. `requests` are like those that the copies will get.
    pub fn probed_port<'r>(
        &self,
        requests: impl IntoIterator<Item = &'r Request>,
    ) -> Result<Option<ProbedPort>, String> {
        let Some(mut origin) = self.origin.clone() else { return Ok(None) };
        let context = &self.suite.context;
        context.announce(Progress::Waiting("building the port with probes"));
        let build = origin.build()?;
        match &mut origin.launch {
            Launch::Function(function) => {
                function.used_names =
                    self.suite.codec.dotted_names(requests.into_iter().map(|request| &request.input[..]));
            }
            _ if build.is_none() => return Ok(None),
            _ => {}
        }
        let copy = |index: usize| {
            let (origin, build, deadlines) = (origin.clone(), build.clone(), self.suite.deadlines());
            let launch = move |_| Ok(origin.start(build.as_ref(), index == 0, deadlines)?.into());
            let target = Self::new(&self.suite, &self.name, format!("{} with probes", self.who), launch);
            Self { signatures: self.signatures.clone(), is_python: self.is_python, ..target }
        };
        let copies = Vec::from_iter((0..PROBED_COPIES).map(copy));
        context.announce(Progress::Waiting("loading the port with probes"));
        copies[0].start().map_err(|error| error.to_string())?;
        let survey = copies[0].facts().survey.filter(|survey| !survey.functions.is_empty());
        let has_own_files = origin.launch.function().is_none_or(|function| function.source.is_none());
        Ok(survey.map(|survey| ProbedPort { copies, survey, has_own_files, failure: OnceLock::new() }))
    }
}

impl Origin {
    /// Its Rust, built again with probes, if cargo builds any.
    fn build(&self) -> Result<Option<Instrumented>, String> {
        let Definition { cargo, test, .. } = &self.definition;
        let target = match (&self.launch, cargo.as_deref(), self.definition.argv()) {
            (_, package, _) if let Some(test) = test => CargoTarget::Test { package, test },
            (Launch::Function(function), Some(package), _) => {
                CargoTarget::Extension { package, python: &function.interpreter, features: &maturin_features }
            }
            (_, Some(package), Some([program, ..])) => CargoTarget::Binary { package, program },
            _ => return Ok(None),
        };
        Instrumented::build(&target, &self.dir)
            .map(Some)
            .map_err(|why| format!("its build with probes failed: {}", escape::lines(why)))
    }

    fn start(
        &self,
        build: Option<&Instrumented>,
        reports_survey: bool,
        deadlines: Deadlines,
    ) -> Result<Box<dyn Implementation>, tribunal_bridge::Error> {
        // The candidate itself is guarded, and has been asked first.
        let role = match (self.role)() {
            Role::Candidate { oracle, .. } => Role::Candidate { oracle, may_call_oracle: true },
            role => role,
        };
        let built = || build.expect("only a function has probes without a build");
        match self.launch.clone() {
            Launch::Function(function) => {
                let function = PythonFunction { role, ..*function };
                let alone = || Ok(function.probed(reports_survey, deadlines));
                build.map_or_else(alone, |build| build.imported_by(&function, reports_survey, deadlines))
            }
            Launch::Worker(program) => built().in_place_of(test_program::of_any_build(program), |program| {
                Launch::Worker(program).start(role, 0, deadlines)
            }),
            Launch::Command(program, rules) => built()
                .in_place_of(program, |program| Launch::Command(program, rules).start(role, 0, deadlines)),
        }
    }
}

/// The features that maturin builds the package in this folder with. Its `pyproject.toml` may be further up.
fn maturin_features(package: &Path) -> Vec<String> {
    let text = package.ancestors().find_map(|dir| read_bytes(&dir.join("pyproject.toml")).ok());
    let settings = text.and_then(|text| toml::from_slice::<toml::Value>(&text).ok());
    let features =
        settings.as_ref().and_then(|all| all.get("tool")?.get("maturin")?.get("features")?.as_array());
    features.into_iter().flatten().filter_map(toml::Value::as_str).map(str::to_owned).collect()
}
