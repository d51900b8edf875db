//! Runs `cargo build` so that it repeats none of the user's work and replaces none of the user's files.
//!
//! Cargo merges the features of all the packages that are selected together. Selecting one package alone would
//! give its dependencies other features than the user's build did, and compile them all again. So the user's
//! selection is kept, and `--bin` narrows what is built.

use std::env::consts::DLL_EXTENSION;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::flags::Flags;
use super::workspace::{Member, Target, Workspace};
use super::{Kind, Wanted};
use crate::command::capture;

/// One of cargo's messages that tells of a finished target.
#[derive(Deserialize)]
struct Artifact {
    package_id: String,
    target: Target,
    executable: Option<PathBuf>,
    filenames: Vec<PathBuf>,
}

impl Artifact {
    /// The executable, or the shared library.
    fn product(&self) -> Option<&PathBuf> {
        let is_shared = |file: &&PathBuf| file.extension().is_some_and(|ending| ending == DLL_EXTENSION);
        self.executable.as_ref().or(self.filenames.iter().find(is_shared))
    }
}

/// Builds the library as `cargo build -p PACKAGE --lib` would.
pub(super) fn library(wanted: &Wanted, workspace: &Workspace) -> Result<PathBuf, String> {
    let mut flags = Flags::plain(&wanted.project);
    flags.packages.push(wanted.package.clone());
    flags.build.extend(wanted.features.iter().map(|feature| format!("--features={feature}")));
    build(wanted, workspace, &flags)
}

/// Builds the program as `cargo build` in the workspace's root would, or else as `cargo build -p PACKAGE` would.
/// A test target is built as by `cargo test`, so that both judge one program, with the same checks for overflow.
pub(super) fn plainly(wanted: &Wanted, nearest: &Workspace) -> Result<PathBuf, String> {
    // Cargo reads its configuration from the folder that it runs in, so that stays the project's.
    let mut flags = Flags::plain(&wanted.project);
    if wanted.kind == Kind::Test {
        flags.profile = "test".to_owned();
    }
    let root = Workspace::read(&Flags::plain(&nearest.workspace_root))?;
    let is_default = root.default_members().any(|member| member.is_called(&wanted.package));
    flags.packages = if is_default && root.namesakes(wanted).is_empty() {
        root.default_members().map(|member| member.id.clone()).collect()
    } else {
        vec![wanted.package.clone()]
    };
    build(wanted, nearest, &flags)
}

/// Builds the program as the test run that has these flags did. If that run left the package out, the program is
/// built as if the run had selected the package too.
pub(super) fn as_tested(wanted: &Wanted, flags: &Flags) -> Result<PathBuf, String> {
    let workspace = Workspace::read(flags)?;
    let mut flags = flags.clone();
    if flags.is_whole_workspace {
        flags.excluded.retain(|package| *package != wanted.package);
    } else {
        if flags.packages.is_empty() {
            flags.packages.extend(workspace.default_members().map(|member| member.id.clone()));
        }
        flags.packages.push(wanted.package.clone());
    }
    // A test run counts the features that dev-dependencies ask for. So does a build that includes the examples,
    // which is the cheapest way to ask for that, and leaves the running test's own file alone.
    flags.build.push("--examples".to_owned());
    build(wanted, &workspace, &flags)
}

fn build(wanted: &Wanted, workspace: &Workspace, flags: &Flags) -> Result<PathBuf, String> {
    let mut cargo = flags.cargo("build");
    // With a line for each error, the first one is not pushed out of sight by those that follow from it.
    cargo
        .arg("--message-format=json-render-diagnostics,json-diagnostic-short")
        .args(["--profile", &flags.profile]);
    cargo.args(&flags.build).args(flags.is_whole_workspace.then_some("--workspace"));
    cargo.args(flags.packages.iter().map(|package| format!("--package={package}")));
    cargo.args(flags.excluded.iter().map(|package| format!("--exclude={package}")));
    if wanted.kind == Kind::Library {
        cargo.arg("--lib");
    } else {
        // The program may start the package's other executables, and look for them beside itself.
        let siblings = workspace.member(&wanted.package).into_iter().flat_map(Member::binaries);
        let siblings = siblings.filter(|target| target.required_features.is_empty());
        cargo.args(siblings.map(|target| format!("--bin={}", target.name)));
        cargo.arg(format!("--{}={}", wanted.kind.word(), wanted.program));
    }
    // The compiler's output is shared with the user's builds, and filed by features and by wrapper, so nothing is
    // compiled twice. Only the finished executables go to a folder of our own. But the output for a shared library
    // is not filed so, and one with probes would replace the user's.
    let own_dir = own_target_dir(wanted, workspace, flags);
    let can_share = wanted.instrumenting.is_empty() || !workspace.has_shared_library();
    cargo.env(
        "CARGO_BUILD_BUILD_DIR",
        workspace.build_directory.as_ref().filter(|_| can_share).unwrap_or(&own_dir),
    );
    cargo.arg("--target-dir").arg(&own_dir).envs(wanted.instrumenting.iter().cloned());

    let messages = capture(&mut cargo, Duration::MAX)?;
    let artifacts: Vec<Artifact> = messages
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice::<Artifact>(line).ok())
        .filter(|artifact| artifact.target.is(wanted.kind) && artifact.target.name == wanted.program)
        .filter(|artifact| artifact.product().is_some())
        .collect();
    let (namesakes, program, noun) = (workspace.namesakes(wanted), &wanted.program, wanted.kind.noun());
    let is_own = |artifact: &&Artifact| namesakes.iter().all(|other| other.id != artifact.package_id);
    match Vec::from_iter(artifacts.iter().filter(is_own))[..] {
        [] if artifacts.is_empty() => Err(format!("it has no {noun} called `{program}`")),
        // Executables of one name overwrite each other, and tests do not.
        [only] if artifacts.len() == 1 || wanted.kind == Kind::Test => {
            Ok(only.product().expect("the others were left out").clone())
        }
        _ => Err(format!(
            "this run builds more than one {noun} called `{program}`; select one package with -p, and \
             one --target"
        )),
    }
}

/// One folder for each set of flags, so that runs with different features can go on at the same time.
fn own_target_dir(wanted: &Wanted, workspace: &Workspace, flags: &Flags) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    (flags, &wanted.instrumenting).hash(&mut hasher);
    workspace.own_builds().join(format!("{:016x}", hasher.finish()))
}
