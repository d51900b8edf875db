//! Each way to install the wheel, and what it holds.

use std::ffi::OsStr;

use crate::environment::{BUILT, SHARED, Virtualenv, counts, tool, turn_to_build};
use crate::support::{Run, SHOUT, Sandbox, python};

/// What every install must be able to do. The candidate is a module that only this virtualenv has.
fn use_what_was_installed(sandbox: &Sandbox, installed: &Virtualenv) {
    installed.add_module(sandbox, "installed_port.py", SHOUT);
    sandbox.edit("shout/suite.toml", "port.py:", "installed_port:");
    installed.run(sandbox, "tribunal check shout").exits(0).ends_with("4 passed, 0 failed");
    counts(installed.run(sandbox, "pytest").exits(0), "5 passed");
    installed.add_module(sandbox, "installed_port.py", &SHOUT.replace("2 if", "3 if"));
    installed
        .run(sandbox, "tribunal compare shout/oracle.py installed_port --time 3s")
        .exits(1)
        .says("differs");
    counts(installed.run(sandbox, "pytest").exits(1), "1 failed, 4 passed").says("the candidate is wrong");
}

fn install_with_pip(source: impl AsRef<OsStr>) {
    let sandbox = Sandbox::shout();
    let installed = Virtualenv::new(&sandbox, sandbox.path("venv"), python());
    Run::of(installed.pip_install(&sandbox).arg(source).arg("pytest")).exits(0);
    use_what_was_installed(&sandbox, &installed);
}

fn install_with_uv(source: impl AsRef<OsStr>, python: impl AsRef<OsStr>) {
    let sandbox = Sandbox::shout();
    let installed = Virtualenv::new(&sandbox, sandbox.path("venv"), python);
    Run::of(installed.uv_install(&sandbox).arg(source).arg("pytest")).exits(0);
    use_what_was_installed(&sandbox, &installed);
}

#[test]
#[ignore = "needs maturin, the package index and a long build"]
fn pip_installs_the_wheel() {
    install_with_pip(&BUILT.wheel);
}

#[test]
#[ignore = "needs maturin, the package index and a long build"]
fn pip_installs_from_the_repository() {
    let _turn = turn_to_build();
    install_with_pip(&BUILT.git_url);
}

#[test]
#[ignore = "needs maturin, tar, the package index and a long build"]
fn pip_installs_from_the_sdist() {
    let (_turn, sandbox) = (turn_to_build(), Sandbox::new());
    // The archive's files are dated long ago, so cargo would take an earlier build in the shared folder for theirs.
    Run::of(sandbox.program("tar").arg("-xmzf").arg(&BUILT.sdist)).exits(0);
    install_with_pip(sandbox.path(concat!("tribunal-", env!("CARGO_PKG_VERSION"))));
}

#[test]
#[ignore = "needs maturin, uv, python3.9, the package index and a long build"]
fn uv_installs_the_wheel_for_the_oldest_python() {
    install_with_uv(&BUILT.wheel, "python3.9");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn uv_installs_from_the_repository() {
    let _turn = turn_to_build();
    install_with_uv(&BUILT.git_url, python());
}

#[test]
#[ignore = "needs maturin, uv, ldd, the package index and a long build"]
fn the_wheel_holds_one_program_and_depends_on_nothing() {
    let (sandbox, version) = (Sandbox::new(), env!("CARGO_PKG_VERSION"));
    let name = BUILT.wheel.file_name().unwrap().to_str().unwrap();
    assert!(name.starts_with(&format!("tribunal-{version}-py3-none-")), "{name}");
    Run::of(sandbox.program(python()).args(["-m", "zipfile", "-e"]).arg(&BUILT.wheel).arg(".")).exits(0);
    let programs = sandbox.snapshot(&format!("tribunal-{version}.data"));
    assert_eq!(Vec::from_iter(programs.iter().map(|(path, _)| path.file_name().unwrap())), ["tribunal"]);
    let metadata = sandbox.read(&format!("tribunal-{version}.dist-info/METADATA"));
    assert!(metadata.contains("\nRequires-Python: >=3.9\n") && !metadata.contains("\nRequires-Dist"));
    let libraries = Run::of(sandbox.program("ldd").arg(SHARED.0.join("bin/tribunal")));
    libraries.exits(0).says("libc.so").never_says("libpython");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn pytest_7_runs_a_suite_and_pytest_6_refuses_nothing_else() {
    let sandbox = Sandbox::shout();
    let installed = Virtualenv::new(&sandbox, sandbox.path("venv"), "python3.9");
    let install = |pytest: &str| {
        Run::of(installed.uv_install(&sandbox).env_remove("UV_CONSTRAINT").arg(&BUILT.wheel).arg(pytest))
            .exits(0)
    };
    install("pytest==6.2.5");
    sandbox.write("other/test_other.py", "def test_sum(): assert 1 + 1 == 2");
    counts(installed.run(&sandbox, "pytest other").exits(0), "1 passed");
    installed.run(&sandbox, "pytest").exits(2).says("needs pytest 7 or later");
    install("pytest==7.0.1");
    sandbox.remove("other");
    use_what_was_installed(&sandbox, &installed);
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn the_plugin_runs_only_the_program_that_came_with_it() {
    let sandbox = Sandbox::shout();
    let installed = Virtualenv::new(&sandbox, sandbox.path("venv"), python());
    Run::of(installed.uv_install(&sandbox).arg("pytest")).exits(0);
    let mut install = tool(&sandbox, "uv");
    install.args(["pip", "install", "--target=.packages", "--python"]).arg(python()).arg(&BUILT.wheel);
    Run::of(&mut install).exits(0);
    let run = || {
        let mut pytest = installed.command(&sandbox, "pytest");
        Run::of(pytest.env("PYTHONPATH", sandbox.path(".packages")).env("PATH", SHARED.0.join("bin")))
    };
    counts(run().exits(0), "5 passed");
    sandbox.remove(".packages/bin/tribunal");
    counts(run().exits(2), "1 error").says("program that belongs to this plugin is missing");
}
