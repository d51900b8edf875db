//! Builds the wheel once, and makes virtualenvs to install it in.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::support::{Run, Sandbox, python, workspace};

/// What is made once for all the tests.
pub struct Built {
    pub wheel: PathBuf,
    pub sdist: PathBuf,
    /// A clone of the repository, as pip and uv take it.
    pub git_url: String,
}

pub static BUILT: LazyLock<Built> = LazyLock::new(|| {
    let (sandbox, folder) = (Sandbox::new(), shared_folder());
    let _ = fs::remove_dir_all(&folder);
    let (clone, dist) = (folder.join("tribunal"), folder.join("dist"));
    Run::of(sandbox.program("git").args(["clone", "--quiet"]).arg(workspace()).arg(&clone)).exits(0);
    for verb in [&["build", "--profile=dev", "--locked"][..], &["sdist"]] {
        Run::of(tool(&sandbox, "maturin").args(verb).arg("--out").arg(&dist).current_dir(&clone)).exits(0);
    }
    let find = |extension: &str| {
        let mut paths = fs::read_dir(&dist).unwrap().map(|entry| entry.unwrap().path());
        paths.find(|path| path.extension().unwrap() == extension).unwrap()
    };
    Built { wheel: find("whl"), sdist: find("gz"), git_url: format!("git+file://{}", clone.display()) }
});

/// A virtualenv with the wheel, pytest and xdist, which no test may change.
pub static SHARED: LazyLock<Virtualenv> = LazyLock::new(|| {
    let (sandbox, wheel) = (Sandbox::new(), &BUILT.wheel);
    let virtualenv = Virtualenv::new(&sandbox, shared_folder().join("venv"), python());
    Run::of(virtualenv.uv_install(&sandbox).arg(wheel).args(["pytest", "pytest-xdist"])).exits(0);
    virtualenv
});

fn shared_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("wheel")
}

/// The builds share one folder, where each would replace the other's program.
pub fn turn_to_build() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    LazyLock::force(&BUILT);
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A packaging tool. It gets the pinned versions, and builds with the dev profile where `cargo install` is tested.
pub fn tool(sandbox: &Sandbox, program: impl AsRef<OsStr>) -> Command {
    let mut command = sandbox.program(program);
    for name in ["PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT", "UV_CONSTRAINT", "UV_BUILD_CONSTRAINT"] {
        command.env(name, workspace().join("harness/tests/wheel/constraints.txt"));
    }
    command.env("CARGO_TARGET_DIR", workspace().join("target/outside"));
    command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    command.env("MATURIN_PEP517_ARGS", "--profile=dev");
    // A wheel that was cached by an earlier run would show nothing, and one of ours must not be left in a user's cache.
    command.env("PIP_NO_CACHE_DIR", "1").env("UV_CACHE_DIR", shared_folder().join("uv-cache"));
    command
}

/// A virtualenv that is never activated.
pub struct Virtualenv(pub PathBuf);

impl Virtualenv {
    pub fn new(sandbox: &Sandbox, folder: PathBuf, python: impl AsRef<OsStr>) -> Self {
        Run::of(sandbox.program(python).args(["-m", "venv", "--without-pip"]).arg(&folder)).exits(0);
        Self(folder)
    }

    /// One of its programs, with these arguments split as a shell would, and with no interpreter named.
    pub fn command(&self, sandbox: &Sandbox, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = sandbox.program(self.0.join("bin").join(&words[0]));
        command.args(&words[1..]).env("COLUMNS", "200");
        // Python would take an edit for no change if it kept the file's size and came within the same second.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        for name in ["TRIBUNAL_PYTHON", "PYTEST_ADDOPTS", "PYTHONPATH", "CI"] {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, sandbox: &Sandbox, line: &str) -> Run {
        Run::of(&mut self.command(sandbox, line))
    }

    pub fn uv_install(&self, sandbox: &Sandbox) -> Command {
        let mut command = tool(sandbox, "uv");
        command.args(["pip", "install", "--compile-bytecode", "--python"]).arg(self.0.join("bin/python"));
        command
    }

    pub fn pip_install(&self, sandbox: &Sandbox) -> Command {
        self.run(sandbox, "python -m ensurepip").exits(0);
        let mut command = tool(sandbox, self.0.join("bin/python"));
        command.args(["-m", "pip", "install"]);
        command
    }

    /// Puts a module where only this virtualenv's Python finds it.
    pub fn add_module(&self, sandbox: &Sandbox, name: &str, source: &str) {
        let ask = "python -c 'import sysconfig; print(sysconfig.get_path(\"purelib\"))'";
        fs::write(Path::new(self.run(sandbox, ask).exits(0).stdout.trim_end()).join(name), source).unwrap();
    }
}

/// Runs the shared virtualenv's pytest.
pub fn pytest(sandbox: &Sandbox, arguments: &str) -> Run {
    SHARED.run(sandbox, &format!("pytest {arguments}"))
}

/// Asserts all the counts in pytest's last line, such as `1 failed, 4 passed`.
#[track_caller]
pub fn counts(run: Run, wanted: &str) -> Run {
    let last = run.stdout.lines().last().unwrap_or_default().trim_matches(['=', ' ']);
    assert_eq!(
        last.rsplit_once(" in ").map(|(counts, _)| counts),
        Some(wanted),
        "it printed:\n{}",
        run.text()
    );
    run
}
