//! What the machine around a run may do to it: a hang-up, a full disk, a second file system, too many jobs.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Run, Sandbox};

/// Starts `check` through `env`, hangs up on it while its candidate waits, and gives its exit code.
#[cfg(target_os = "linux")]
fn hang_up(disposition: &str) -> Option<i32> {
    let sandbox = Sandbox::shout();
    sandbox.edit(
        "shout/port.py",
        "def ",
        "import os, time
open('../started', 'w').close()
while not os.path.exists('../signalled'): time.sleep(0.01)
time.sleep(1)
def ",
    );
    let mut command = sandbox.program("env");
    command.args([disposition, env!("CARGO_BIN_EXE_tribunal"), "check", "shout", "-j1", "--filter", "word"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let start = Instant::now();
    while !sandbox.path("started").exists() && start.elapsed() < Duration::from_secs(20) {
        std::thread::sleep(Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&child), Signal::HUP).unwrap();
    sandbox.write("signalled", "");
    child.wait().unwrap().code()
}

#[test]
#[cfg(target_os = "linux")]
fn a_hang_up_is_an_interruption_unless_it_was_ignored() {
    assert_eq!(hang_up("--default-signal=HUP"), Some(130));
    assert_eq!(hang_up("--ignore-signal=HUP"), Some(0));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_on_stdout_is_an_error() {
    let sandbox = Sandbox::shout();
    for arguments in ["check shout", "coverage shout", "completions bash", "--help"] {
        let output = sandbox.command(arguments).stdout(File::create("/dev/full").unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write stdout"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_suites_files_may_be_on_another_file_system() {
    let (sandbox, elsewhere) = (Sandbox::shout(), tempfile::tempdir_in("/dev/shm").unwrap());
    for name in ["cases", "suite.lock"] {
        let here = sandbox.path(&format!("shout/{name}"));
        Run::of(sandbox.program("mv").arg(&here).arg(elsewhere.path())).exits(0);
        symlink(elsewhere.path().join(name), here).unwrap();
    }
    sandbox.feed("add shout one --manifest basics", "1").exits(0);
    sandbox.feed("add shout two", "2").exits(0);
    sandbox.run("check shout").exits(0).ends_with("6 passed, 0 failed");
    assert!(sandbox.path("shout/suite.lock").is_symlink());
    assert_eq!(fs::read_dir(elsewhere.path()).unwrap().count(), 2);
}

#[test]
fn an_absurd_number_of_jobs_is_bounded() {
    let sandbox = Sandbox::shout();
    let cores = std::thread::available_parallelism().unwrap().get();
    let allowed = 32.max(cores * 2);
    let case = |n| serde_json::json!({"name": format!("n{n}"), "input": "", "expected_output": ""});
    sandbox.write(
        "many.json",
        serde_json::json!({"cases": Vec::from_iter((0..allowed * 3).map(case))}).to_string(),
    );
    let count = "touch running/$$; sleep 0.1; ls running | wc -l >> counts; rm running/$$";
    sandbox
        .write("running/.keep", "")
        .write("count.sh", format!("cd '{}'; {count}", sandbox.path("").display()));
    let script = sandbox.path("count.sh");
    sandbox
        .run(&format!("check shout --cases many.json --no-oracle -j{} -- sh {script:?}", usize::MAX))
        .exits(0);
    assert!(
        sandbox.read("counts").split_whitespace().all(|count| count.parse::<usize>().unwrap() <= allowed)
    );
}
