//! Which Python runs the implementations, and where it looks for their modules.

use std::fs;
use std::os::unix::fs::symlink;

use crate::environment::{BUILT, SHARED, Virtualenv, counts, pytest, tool};
use crate::support::{Run, SHOUT, Sandbox, python};

/// The program in a virtualenv of its own, and a suite whose candidate only that virtualenv has.
fn with_program_in_virtualenv() -> (Sandbox, Virtualenv) {
    let sandbox = Sandbox::shout();
    let virtualenv = Virtualenv::new(&sandbox, sandbox.path("venv"), python());
    // A copy that is made by this process could still be open in a child of another test when it is run.
    sandbox.copy(env!("CARGO_BIN_EXE_tribunal"), "venv/bin/tribunal");
    virtualenv.add_module(&sandbox, "installed_port.py", SHOUT);
    sandbox.edit("shout/suite.toml", "port.py:", "installed_port:");
    (sandbox, virtualenv)
}

#[test]
fn the_program_uses_the_python_of_its_virtualenv_also_through_a_link() {
    let (sandbox, virtualenv) = with_program_in_virtualenv();
    virtualenv.run(&sandbox, "tribunal check shout").exits(0);
    symlink("venv/bin/tribunal", sandbox.path("link")).unwrap();
    let through_link =
        || Run::of(sandbox.program(sandbox.path("link")).arg("check").env_remove("TRIBUNAL_PYTHON")).exits(0);
    through_link();
    // This is how `uv pip install --link-mode symlink` leaves it.
    fs::rename(sandbox.path("venv/bin/tribunal"), sandbox.path("cached")).unwrap();
    symlink(sandbox.path("cached"), sandbox.path("venv/bin/tribunal")).unwrap();
    virtualenv.run(&sandbox, "tribunal check shout").exits(0);
    through_link();
}

#[test]
fn a_python_that_is_named_wins() {
    let (sandbox, virtualenv) = with_program_in_virtualenv();
    let mut check = virtualenv.command(&sandbox, "tribunal check shout");
    Run::of(check.env("TRIBUNAL_PYTHON", python())).exits(2).says("installed_port");
    let settings = format!("{}interpreter = {:?}\n", sandbox.read("shout/suite.toml"), python());
    sandbox.write("shout/suite.toml", settings);
    virtualenv.run(&sandbox, "tribunal check shout").exits(2).says("installed_port");
}

#[test]
fn under_uv_run_with_it_uses_the_python_that_sees_the_project_too() {
    // The program is in one environment and the port in another, which uv's overlay adds to its own packages.
    let (sandbox, added) = with_program_in_virtualenv();
    let overlay = Virtualenv::new(&sandbox, sandbox.path("overlay"), python());
    sandbox.write("project/projects_port.py", SHOUT).edit(
        "shout/suite.toml",
        "installed_port:",
        "projects_port:",
    );
    let check = |path: &str| {
        let mut check = sandbox.program(added.0.join("bin/tribunal"));
        check.args(["check", "shout", "-j1", "--filter", "word"]).env_remove("TRIBUNAL_PYTHON");
        Run::of(check.env("VIRTUAL_ENV", &overlay.0).env("PATH", sandbox.path(path)))
    };
    overlay.add_module(&sandbox, "_uv_ephemeral_overlay.pth", &sandbox.path("project").to_string_lossy());
    check("venv/bin").exits(0);
    check("overlay/bin").exits(2).says("projects_port");
}

#[test]
fn only_an_environment_counts_and_a_broken_python_there_is_an_error() {
    let (sandbox, folder) = with_program_in_virtualenv();
    sandbox.edit("shout/suite.toml", "installed_port:", "port.py:");
    sandbox.remove("venv/bin/python3");
    symlink("gone", sandbox.path("venv/bin/python3")).unwrap();
    folder.run(&sandbox, "tribunal check shout").exits(2).says("venv/bin/python3` was not found");
    sandbox.remove("venv/pyvenv.cfg");
    folder.run(&sandbox, "tribunal check shout").exits(0);
    fs::create_dir(sandbox.path("venv/conda-meta")).unwrap();
    folder.run(&sandbox, "tribunal check shout").exits(2).says("venv/bin/python3` was not found");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn as_a_tool_of_uv_it_has_to_be_told_of_the_projects_python() {
    let (sandbox, project) = with_program_in_virtualenv();
    let mut install = tool(&sandbox, "uv");
    install.env("UV_TOOL_DIR", sandbox.path(".tools")).env("UV_TOOL_BIN_DIR", sandbox.path(".bin"));
    Run::of(install.args(["tool", "install", "--python"]).arg(python()).arg(&BUILT.wheel)).exits(0);
    let mut check = sandbox.program(sandbox.path(".bin/tribunal"));
    check.arg("check").env("PATH", project.0.join("bin"));
    Run::of(check.env_remove("TRIBUNAL_PYTHON")).exits(2).says("installed_port");
    Run::of(check.env("TRIBUNAL_PYTHON", "python3")).exits(0);
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn the_plugin_hands_on_the_python_that_is_named_and_pytests_pythonpath() {
    let (sandbox, project) = with_program_in_virtualenv();
    pytest(&sandbox, "").exits(1).says("installed_port");
    let run =
        || Run::of(SHARED.command(&sandbox, "pytest").env("TRIBUNAL_PYTHON", project.0.join("bin/python")));
    counts(run().exits(0), "5 passed");
    sandbox.write("pytest.ini", "[pytest]\npythonpath = src\n");
    sandbox.write("src/installed_port.py", SHOUT.replace("2 if", "3 if"));
    counts(run().exits(1), "1 failed, 4 passed");
}

#[test]
#[ignore = "needs maturin, uv, the package index and a long build"]
fn the_installed_package_is_kept_apart_from_workers_and_from_other_projects() {
    let sandbox = Sandbox::shout();
    let port = format!("import tribunal\nassert 'site-packages' in tribunal.__file__\n{SHOUT}");
    sandbox.write("shout/port.py", port);
    counts(pytest(&sandbox, "shout").exits(0), "5 passed");
    let test = "import sys
def test_little_is_imported():
    assert {name for name in sys.modules if name.startswith('tribunal')} == {'tribunal', 'tribunal.pytest_plugin'}
";
    sandbox.write("other/test_other.py", test);
    counts(pytest(&sandbox, "other").exits(0), "1 passed");
}
