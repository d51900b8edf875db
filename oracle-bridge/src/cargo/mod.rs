//! Finds the executable of a cargo package that is to be judged, and builds it if cargo has not.
//!
//! | this process | the executable |
//! |---|---|
//! | is a test of the package | the one that cargo built for the test |
//! | is a test of another member of its workspace | built with the flags of the command that runs the test |
//! | is anything else | built as a plain `cargo build` in the workspace builds it |

mod ancestors;
mod build;
mod flags;
mod instrument;
mod test_target;
mod workspace;

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use flags::Flags;
pub use instrument::CargoTarget;
pub(crate) use instrument::{Sources, build_instrumented};
pub use test_target::{cargo_build_test, package_of_test};
use workspace::Workspace;

use crate::Error;

/// What is asked for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Wanted {
    /// The folder of the `Cargo.toml` that is nearest to the suite.
    project: PathBuf,
    package: String,
    kind: Kind,
    program: String,
    /// The variables that have cargo put probes in it. An ordinary build has none.
    instrumenting: Vec<(&'static str, PathBuf)>,
    /// The features that it needs besides those of the run.
    features: Vec<String>,
}

impl Wanted {
    fn new(project: PathBuf, package: &str, kind: Kind, program: &str) -> Self {
        let program = Path::new(program).file_name().unwrap_or_default().display().to_string();
        Self {
            project,
            package: package.to_owned(),
            kind,
            program,
            instrumenting: Vec::new(),
            features: Vec::new(),
        }
    }
}

/// The sorts of cargo's targets that are built here.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Binary,
    Test,
    /// A `cdylib`.
    Library,
}

impl Kind {
    /// Cargo's word for it, in its flags and in its JSON.
    fn word(self) -> &'static str {
        match self {
            Self::Binary => "bin",
            Self::Test => "test",
            Self::Library => "cdylib",
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Binary => "executable",
            Self::Test => "test target",
            Self::Library => "library",
        }
    }
}

/// Gives the path of the executable called `program` in `package`, which is brought up to date once per process.
///
/// The package is looked for in the cargo project that holds `dir`, or else in that of the current folder. Under
/// `cargo test` and nextest the executable has the features, profile and target of that run. Otherwise it has the
/// default features, and is a release build if this program is one. A build has no deadline, and replaces none
/// of the user's executables.
pub fn cargo_build(package: &str, program: &str, dir: &Path) -> Result<PathBuf, Error> {
    static FOUND: Mutex<BTreeMap<Wanted, PathBuf>> = Mutex::new(BTreeMap::new());
    let wanted = Wanted::new(project_of(dir), package, Kind::Binary, program);
    let mut found = FOUND.lock().unwrap();
    if !found.contains_key(&wanted) {
        let path = find(&wanted).map_err(|cause| Error::Build { package: package.to_owned(), cause })?;
        found.insert(wanted.clone(), path);
    }
    Ok(found[&wanted].clone())
}

/// The folder of the `Cargo.toml` that is nearest to `dir`, or else the current folder.
fn project_of(dir: &Path) -> PathBuf {
    real(dir.ancestors().find(|dir| dir.join("Cargo.toml").is_file()).unwrap_or(Path::new(".")))
}

/// Cargo and nextest name this package's folder to the test that they run, and so to that test's children.
fn tested_dir() -> Option<PathBuf> {
    env::var_os("CARGO_MANIFEST_DIR").map(|dir| real(Path::new(&dir)))
}

fn find(wanted: &Wanted) -> Result<PathBuf, String> {
    let is_own = env::var("CARGO_PKG_NAME").is_ok_and(|name| name == wanted.package);
    let given = |prefix| env::var_os(format!("{prefix}_BIN_EXE_{}", wanted.program)).map(PathBuf::from);
    let (by_cargo, by_nextest) = (given("CARGO").filter(|_| is_own), given("NEXTEST").filter(|_| is_own));

    // Nextest names only what was built, and may be running an archive on a machine that has no cargo.
    let is_same_project = tested_dir().is_some_and(|dir| dir.starts_with(&wanted.project));
    let by_nextest = by_nextest.filter(|path| by_cargo.as_ref().is_none_or(|other| other == path));
    if let Some(path) = by_nextest.filter(|_| is_same_project) {
        return Ok(path);
    }

    let workspace = Workspace::read(&Flags::plain(&wanted.project))?;
    let target = workspace.binary(&wanted.package, &wanted.program)?;
    // Cargo also names an executable that it left out for want of a feature, and that one may be stale.
    let is_always_built = target.is_some_and(|target| target.required_features.is_empty());
    if let Some(path) = by_cargo.filter(|_| is_started_by_cargo(&workspace) && is_always_built) {
        return Ok(path);
    }
    build_for_this_run(wanted, &workspace)
}

fn is_started_by_cargo(workspace: &Workspace) -> bool {
    tested_dir().is_some_and(|dir| workspace.member_in(&dir).is_some())
}

fn build_for_this_run(wanted: &Wanted, workspace: &Workspace) -> Result<PathBuf, String> {
    if wanted.kind == Kind::Library {
        return build::library(wanted, workspace);
    }
    let is_test = env::current_exe().is_ok_and(|path| workspace.has_test(&path));
    let command = is_started_by_cargo(workspace).then(ancestors::cargo_command).flatten();
    match command.map(|command| Flags::of_test_run(&command)).transpose()?.flatten() {
        Some(flags) => build::as_tested(wanted, &flags),
        None if is_test => Err(unknown_build("this test was not started by `cargo test` or nextest")),
        None => build::plainly(wanted, workspace),
    }
}

/// The refusal to guess which features are under test.
fn unknown_build(reason: &str) -> String {
    format!(
        "which build of it is under test is not known, because {reason}\n\
         run `cargo test` or `cargo nextest run` with the flags written out, or move the test into that package"
    )
}

/// The path with its links resolved, so that it can be compared.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
