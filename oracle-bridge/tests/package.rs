//! Runs the Python package's own tests, in `python/tests`, with every Python on the `PATH`.

mod support;

use std::process::Command;

#[test]
fn the_python_package_passes_its_own_tests() {
    for python in support::pythons(9) {
        let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/../python/tests");
        let output =
            Command::new(&python).args(["-B", "-m", "unittest"]).current_dir(tests).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !log.contains("Ran 0 tests"), "{}:\n{log}", python.display());
    }
}
