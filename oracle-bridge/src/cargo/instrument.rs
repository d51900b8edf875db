//! Has cargo build a port with SanitizerCoverage, through a wrapper of the compiler for the workspace's own crates.
//!
//! `RUSTFLAGS` would also rebuild every dependency, and the flags of a profile need nightly Rust.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::flags::Flags;
use super::test_target::test_of;
use super::workspace::Workspace;
use super::{Kind, Wanted, build_for_this_run, project_of};
use crate::command::capture;
use crate::coverage::HOOKS;
use crate::platform;

/// Cargo calls this with the compiler and its arguments. A later flag overrides an earlier one.
///
/// Some inlining puts a comparison of texts in the port's own code. The options after SanitizerCoverage's keep each
/// `memcmp` a call, and each arm of an `if` a block with its own lines.
const WRAPPER: &str = r#"#!/bin/sh
case "$CARGO_PKG_NAME" in "" | tribunal | tribunal-bridge) exec "$@" ;; esac
exec "$@" -Copt-level=1 -Ccodegen-units=1 -Cdebuginfo=1 -Csplit-debuginfo=off -Cstrip=none --cap-lints=allow \
    -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 -Cllvm-args=-sanitizer-coverage-prune-blocks=0 \
    -Cllvm-args=-sanitizer-coverage-trace-pc-guard -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares -Cllvm-args=-max-loads-per-memcmp=0 \
    -Cllvm-args=-simplifycfg-branch-fold-threshold=0 -Cllvm-args=-enable-tail-merge=false \
    -Cllvm-args=-simplifycfg-sink-common=false -Cllvm-args=-simplifycfg-hoist-common=false \
    -Cllvm-args=-phi-node-folding-threshold=0 -Cllvm-args=-two-entry-phi-node-folding-threshold=0 \
    "-Clink-arg=${0%/*}/hooks.o" -Clink-arg=-Wl,--wrap=memcmp,--wrap=bcmp,--wrap=getrandom
"#;
const WRAPPER_FILE: &str = "rustc-with-probes";
/// The packages that [`WRAPPER`] passes over.
const OUR_PACKAGES: [&str; 2] = ["tribunal", "tribunal-bridge"];

/// One thing that cargo builds.
pub enum CargoTarget<'a> {
    /// As for [`cargo_build`](super::cargo_build).
    Binary {
        /// Its package.
        package: &'a str,
        /// Its name.
        program: &'a str,
    },
    /// As for [`cargo_build_test`](super::cargo_build_test).
    Test {
        /// Its package, if that is known.
        package: Option<&'a str>,
        /// Its name, in which `_` may stand for `-`.
        test: &'a str,
    },
    /// A package's `cdylib`, which is a Python extension module.
    Extension {
        /// The package.
        package: &'a str,
        /// The Python that will import it.
        python: &'a Path,
        /// Gives the features that it needs, from the package's folder.
        features: &'a dyn Fn(&Path) -> Vec<String>,
    },
}

/// The files that count as a port's own: those beside or below the root of any target in its workspace.
#[derive(Debug)]
pub(crate) struct Sources {
    root: PathBuf,
    folders: Vec<PathBuf>,
    /// Where generated code is.
    build_dir: PathBuf,
}

impl Sources {
    fn of(workspace: &Workspace) -> Self {
        let members = workspace.members.iter().filter(|member| !OUR_PACKAGES.contains(&member.name.as_str()));
        let mut folders =
            Vec::from_iter(members.flat_map(|member| member.source_folders()).map(Path::to_owned));
        folders.sort();
        folders.dedup();
        Self {
            root: workspace.workspace_root.clone(),
            folders,
            build_dir: workspace.target_directory.clone(),
        }
    }

    pub fn has(&self, file: &Path) -> bool {
        self.folders.iter().any(|folder| file.starts_with(folder)) && !file.starts_with(&self.build_dir)
    }

    /// A name for the file that is the same on every machine.
    pub fn label(&self, file: &Path) -> String {
        file.strip_prefix(&self.root).unwrap_or(file).display().to_string()
    }
}

/// Gives the path of what was built.
pub(crate) fn build_instrumented(target: &CargoTarget<'_>, dir: &Path) -> Result<(PathBuf, Sources), String> {
    let project = project_of(dir);
    let workspace = Workspace::read(&Flags::plain(&project))?;
    let mut environment = vec![("RUSTC_WORKSPACE_WRAPPER", wrapper(&workspace, &project)?)];
    let (package, kind, program, features) = match *target {
        CargoTarget::Binary { package, program } => (package, Kind::Binary, program, Vec::new()),
        CargoTarget::Test { package, test } => {
            let (member, test) = test_of(&workspace, package, test, &project)?;
            (member.name.as_str(), Kind::Test, test, Vec::new())
        }
        CargoTarget::Extension { package, python, features } => {
            let member = workspace.required_member(package)?;
            let library = member.targets.iter().find(|target| target.is(Kind::Library));
            let library = library.ok_or_else(|| format!("the package `{package}` has no `cdylib`"))?;
            // The second is how maturin tells PyO3 not to link a Python of its own.
            environment
                .extend([("PYO3_PYTHON", python.to_owned()), ("PYO3_BUILD_EXTENSION_MODULE", "1".into())]);
            (package, Kind::Library, library.name.as_str(), features(member.dir()))
        }
    };
    let wanted =
        Wanted { instrumenting: environment, features, ..Wanted::new(project, package, kind, program) };
    Ok((build_for_this_run(&wanted, &workspace)?, Sources::of(&workspace)))
}

/// The path of the wrapper, which has the compiled hooks beside it. Cargo notices only a change of that path, so it
/// depends on all that they are made of.
fn wrapper(workspace: &Workspace, project: &Path) -> Result<PathBuf, String> {
    let mut hasher = DefaultHasher::new();
    (WRAPPER, HOOKS).hash(&mut hasher);
    let folder = workspace.own_builds().join(format!("probes-{:016x}", hasher.finish()));
    let path = folder.join(WRAPPER_FILE);
    if !path.exists() {
        // Another process may be at the same work, so the folder appears whole or not at all.
        let draft = folder.with_extension(format!("{:08x}", fastrand::u32(..)));
        let written = write_wrapper(&draft, project).map(|()| fs::rename(&draft, &folder));
        crate::temporary::remove(&draft);
        let _ = written?;
    }
    Ok(path)
}

fn write_wrapper(folder: &Path, project: &Path) -> Result<(), String> {
    let write = || {
        fs::create_dir_all(folder)?;
        HOOKS.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        fs::write(folder.join(WRAPPER_FILE), WRAPPER)
    };
    write().map_err(|cause| format!("cannot write in {}: {cause}", folder.display()))?;
    platform::make_private(&folder.join(WRAPPER_FILE));
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    // The project's folder decides which toolchain that is.
    rustc.current_dir(project).args([
        "--edition=2024",
        "--crate-type=lib",
        "--emit=obj",
        "-O",
        "-Cpanic=abort",
    ]);
    rustc.arg("--out-dir").arg(folder).arg(folder.join(HOOKS[0].0));
    capture(&mut rustc, Duration::MAX).map(drop)
}
