//! Published libraries, at pinned versions, for the tests that use them as they are.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Run, python};

pub const PACKAGING: &str = "packaging==26.4";
const PACKAGES: [&str; 7] = [
    "numpy==2.4.6",
    "jellyfish==1.3.0",
    "cydifflib==1.2.0",
    "ujson==6.1.0",
    PACKAGING,
    "pretend==1.0.9",
    "pytest-xdist==3.9.0",
];

/// A Python that has those packages. It is kept among cargo's files, so that they are fetched once.
pub static PYTHON: LazyLock<PathBuf> = LazyLock::new(|| {
    let venv = Path::new(env!("CARGO_TARGET_TMPDIR")).join("published-ports");
    Run::of(Command::new(python()).args(["-m", "venv"]).arg(&venv)).exits(0);
    Run::of(Command::new(venv.join("bin/pip")).args(["install", "-q"]).args(PACKAGES)).exits(0);
    venv.join("bin/python")
});
