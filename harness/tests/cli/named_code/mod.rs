//! The code that runs is the code that was named.

mod environment;
mod json_input;
mod loaded_files;
mod self_comparison;
mod whose_files;

use std::path::PathBuf;

use crate::support::{Run, Sandbox, python};

const TITLE: &str = "def f(text): return text.title()\n";

/// With a suite in `s/` whose oracle is the function `f` of `ref.py`, and which has one case.
fn suite(oracle: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    start(sandbox.write("ref.py", oracle));
    sandbox
}

/// The same, for a sandbox that has its files.
fn start(sandbox: &Sandbox) {
    sandbox.run("init s --oracle ref.py:f --io text").exits(0);
    sandbox.feed("add s first", "one two").exits(0);
}

/// Makes a virtualenv, and gives its interpreter and the path of its folder of installed packages.
fn virtualenv(sandbox: &Sandbox) -> (PathBuf, String) {
    Run::of(sandbox.program(python()).args(["-m", "venv", "--without-pip", "env"])).exits(0);
    let interpreter = sandbox.path("env/bin/python");
    let ask = ["-c", "import os, site; print(os.path.relpath(site.getsitepackages()[0]), end='')"];
    let folder = Run::of(sandbox.program(&interpreter).args(ask)).exits(0).stdout;
    (interpreter, folder)
}
