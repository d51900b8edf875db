//! The Pythons to test with. Each is looked for once, since a version manager's shim is slow to run.

// Each test binary uses its own share of this.
#![allow(dead_code)]

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use tribunal_bridge::Interpreter;

/// The one that Tribunal would use.
pub fn usual_python() -> PathBuf {
    static USUAL: LazyLock<Interpreter> = LazyLock::new(Interpreter::from_environment);
    USUAL.executable().unwrap()
}

/// The usual Python and each other supported version on the `PATH`, from 3.`oldest` on.
pub fn pythons(oldest: u32) -> Vec<PathBuf> {
    static FOUND: LazyLock<Vec<(u32, PathBuf)>> = LazyLock::new(|| {
        let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
        let usual = identify(usual_python()).unwrap();
        let find = |minor| folders.iter().find_map(|it| identify(it.join(format!("python3.{minor}"))));
        let mut found: Vec<_> = (9..=14).filter(|minor| *minor != usual.0).filter_map(find).collect();
        found.push(usual);
        found
    });
    FOUND.iter().filter(|(minor, _)| *minor >= oldest).map(|(_, path)| path.clone()).collect()
}

/// Its minor version and its real executable. A version manager may leave a stand-in that does not run.
fn identify(path: PathBuf) -> Option<(u32, PathBuf)> {
    let executable = Interpreter::new(path).executable().ok()?;
    let ask = ["-S", "-c", "import sys; print(sys.version_info[1], end='')"];
    let output = Command::new(&executable).args(ask).output().ok()?;
    Some((String::from_utf8(output.stdout).ok()?.parse().ok()?, executable))
}
