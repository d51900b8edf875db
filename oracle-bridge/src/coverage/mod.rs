//! Gives a Rust port probes, through LLVM's SanitizerCoverage, so that it reports as a probed Python function does.
//!
//! `cargo/instrument.rs` builds it with `hooks.rs` linked in. Those count its edges in a file that it shares with this
//! process. So it needs no part of the protocol for that, and may be a worker, a command or a Python extension.

mod channel;
#[allow(dead_code, reason = "the hooks use the rest")]
mod layout;
mod lines;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use channel::Channel;
use lines::{Line, LineMap};

use crate::cargo::{self, CargoTarget, Sources};
use crate::probe::{File, Function, Study, Survey};
use crate::protocol::{Abilities, Wishes};
use crate::{Answer, Deadlines, Error, Facts, Implementation, Program, PythonFunction, Request};

/// The files that the hooks are compiled from. The first is the crate's root.
pub(crate) const HOOKS: [(&str, &str); 2] =
    [("hooks.rs", include_str!("hooks.rs")), ("layout.rs", include_str!("layout.rs"))];

/// The probes of lines are numbered from here, and so are the sites of comparisons. Python's stay below.
const LINES: u32 = 1 << 28;
/// The same for the probes that stand for an edge, and for how often it was taken.
const EDGES: u32 = 1 << 29;

/// A build of a Rust port that has probes. It is only for guiding a search: it is built with other flags than the
/// port itself, so its answers are not the port's.
#[derive(Clone)]
pub struct Instrumented(Arc<Build>);

struct Build {
    path: PathBuf,
    map: LineMap,
    sources: Sources,
}

impl Instrumented {
    /// Builds a target of the cargo project that holds `dir`, with probes in each crate of its workspace. The build
    /// has a folder of its own, and replaces none of the user's files. It works only on Linux.
    pub fn build(target: &CargoTarget<'_>, dir: &Path) -> Result<Self, String> {
        if !cfg!(all(target_os = "linux", target_pointer_width = "64", target_endian = "little")) {
            return Err("Rust gets probes only on 64-bit Linux".to_owned());
        }
        let (path, sources) = cargo::build_instrumented(target, dir)?;
        let map =
            LineMap::read(&path, &sources).map_err(|why| format!("cannot read {}: {why}", path.display()))?;
        Ok(Self(Arc::new(Build { path, map, sources })))
    }

    /// Has `launch` start this build in place of the executable of `program`.
    pub fn in_place_of(
        &self,
        mut program: Program,
        launch: impl FnOnce(Program) -> Result<Box<dyn Implementation>, Error>,
    ) -> Result<Box<dyn Implementation>, Error> {
        let channel = self.channel()?;
        program.path = self.0.path.clone();
        program.env.push((variable().into(), Some(channel.path().into())));
        program.report_folders.push(channel.folder.path().to_owned());
        Ok(self.traced(launch(program)?, channel))
    }

    /// [`PythonFunction::probed`], in a Python that loads this build in place of the installed extension module.
    pub fn imported_by(
        &self,
        function: &PythonFunction,
        reports_survey: bool,
        deadlines: Deadlines,
    ) -> Result<Box<dyn Implementation>, Error> {
        let channel = self.channel()?;
        let extension = Extension {
            library: self.0.path.to_string_lossy().into_owned(),
            modules: self.0.map.modules.clone(),
            environment: (variable(), channel.path().to_string_lossy().into_owned()),
        };
        let workers =
            function.probed_with(reports_survey, Some((&extension, channel.folder.path())), deadlines);
        Ok(self.traced(workers, channel))
    }

    fn channel(&self) -> Result<Channel, Error> {
        Channel::create(&self.0.map).map_err(failure)
    }

    fn traced(&self, inner: Box<dyn Implementation>, channel: Channel) -> Box<dyn Implementation> {
        Box::new(Traced { inner, build: self.0.clone(), channel: channel.into(), start_up: OnceLock::new() })
    }
}

/// What `probes/extension.py` is told.
#[derive(serde::Serialize)]
pub(crate) struct Extension {
    library: String,
    modules: Vec<String>,
    environment: (&'static str, String),
}

fn variable() -> &'static str {
    layout::VARIABLE.to_str().expect("it is ASCII")
}

fn failure(cause: std::io::Error) -> Error {
    Error::Start(format!("cannot use a file in {}: {cause}", std::env::temp_dir().display()))
}

/// Runs an instrumented program one request at a time, and puts what its hooks saw beside each answer.
struct Traced {
    inner: Box<dyn Implementation>,
    build: Arc<Build>,
    channel: Mutex<Channel>,
    /// The probes that fired before the first request.
    start_up: OnceLock<Vec<u32>>,
}

impl Traced {
    /// The lines that have run, in order of number, and then the edges.
    fn take_trace(&self, channel: &Channel) -> Result<Vec<u32>, Error> {
        let (mut trace, counts) = (Vec::new(), channel.take_counts().map_err(failure)?);
        for (edge, count) in counts.into_iter().enumerate().filter(|(_, count)| *count > 0) {
            trace.extend(self.build.map.lines_of_edges[edge].iter().map(|line| LINES + line));
            trace.push(EDGES + edge as u32 * u8::BITS + count.ilog2());
        }
        trace.sort_unstable();
        trace.dedup();
        Ok(trace)
    }

    /// Adds a function for each of the port's, whose branches are its lines. Those that ran at start-up, as a `main`
    /// does, are left out, and so are those with nothing to see.
    fn add_to(&self, survey: &mut Survey) {
        let (Build { map, sources, .. }, start_up) =
            (&*self.build, self.start_up.get().map_or(&[][..], |run| run));
        let mut starters = BTreeSet::new();
        let mut files = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for (probe, Line { file, function, number }) in (LINES..).zip(&map.lines) {
            if start_up.binary_search(&probe).is_ok() {
                starters.insert(function);
            } else {
                files.entry(file).or_default().entry(function).or_default().push((*number, probe));
            }
        }
        for (path, functions) in files {
            let text = std::fs::read_to_string(path).unwrap_or_default();
            let text = Vec::from_iter(text.lines().map(str::trim));
            let is_statement = |line: &&str| !line.starts_with("#[") && line.contains(char::is_alphanumeric);
            for (name, mut lines) in functions {
                lines.retain(|(number, _)| text.get(number - 1).is_some_and(is_statement));
                lines.sort_unstable();
                survey.functions.push(Function {
                    name: name.clone(),
                    file: survey.files.len(),
                    branches: lines.iter().map(|(_, probe)| *probe).collect(),
                    ways: lines.iter().map(|(number, _)| (*number, "run".to_owned())).collect(),
                    callees: Vec::new(),
                    is_entry: !starters.contains(name),
                });
            }
            survey.files.push(File { label: sources.label(path), path: path.clone() });
        }
    }
}

impl Implementation for Traced {
    fn run(&self, requests: &[Request], each: &mut dyn FnMut(usize, Answer)) -> Result<(), Error> {
        self.run_with(Wishes::default(), requests, each)
    }

    fn run_with(
        &self,
        wishes: Wishes,
        requests: &[Request],
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<(), Error> {
        let (channel, is_studying) = (self.channel.lock().unwrap(), wishes.study.is_some());
        self.inner.run_all(&[])?;
        let start_up = self.take_trace(&channel)?;
        self.start_up.get_or_init(|| start_up);
        for (index, request) in requests.iter().enumerate() {
            if is_studying || index == 0 {
                channel.set_studying(is_studying).map_err(failure)?;
            }
            let mut given = None;
            self.inner
                .run_with(wishes, std::slice::from_ref(request), &mut |_, answer| given = Some(answer))?;
            let mut answer = given.expect("`run` answers every request");
            let observation = answer.observation.get_or_insert_default();
            observation.trace.extend(self.take_trace(&channel)?);
            if is_studying {
                let mut comparisons = channel.comparisons().map_err(failure)?;
                comparisons.iter_mut().for_each(|comparison| comparison.site += LINES);
                observation.study.get_or_insert_with(Study::default).comparisons.extend(comparisons);
            }
            each(index, answer);
        }
        Ok(())
    }

    fn hang_up(&self) {
        self.inner.hang_up();
    }

    fn abilities(&self) -> Result<Arc<Abilities>, Error> {
        self.inner.abilities()
    }

    fn with_facts(&self, read: &mut dyn FnMut(&Facts)) {
        let mut facts = Facts::default();
        self.inner.with_facts(&mut |known| facts = known.clone());
        self.add_to(Arc::make_mut(facts.survey.get_or_insert_default()));
        read(&facts);
    }
}
