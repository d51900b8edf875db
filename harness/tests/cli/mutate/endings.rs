//! Ctrl-C or an error ends `mutate` early, with all that it has found by then.

use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::suite;
use crate::support::{Run, Sandbox};

/// The first mutants survive, and are told by longer inputs. A later one runs the code in `mishap`, which
/// is in an f-string so that it has no mutants itself.
fn with_mishap(mishap: &str) -> Sandbox {
    let oracle = format!(
        "import os, signal\nLIMIT = 3\ndef answer(text):\n    size = str(len(text) > LIMIT)\n    \
         return size if os.sep else exec(f{mishap:?})\n"
    );
    suite(&oracle, &["a"])
}

fn interrupt(sandbox: &Sandbox, arguments: &str) -> Run {
    let mut command = sandbox.command(&format!("mutate s -j1 --timeout 1h {arguments}"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let start = Instant::now();
    while !sandbox.path("stuck").exists() && start.elapsed() < Duration::from_secs(120) {
        assert!(child.try_wait().unwrap().is_none(), "it ended by itself");
        std::thread::sleep(Duration::from_millis(20));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code(), stdout, stderr }
}

#[test]
fn ctrl_c_shows_the_survivors_so_far_and_no_score() {
    let run = interrupt(&with_mishap("open('../stuck', 'w'); signal.pause()"), "").exits(1);
    run.says("SURVIVED oracle.py:2")
        .says("interrupted, with 3 of 5 mutants tried")
        .says("0 crash only")
        .says("no score");
}

#[test]
fn ctrl_c_before_any_survivor_is_no_pass() {
    let oracle = "import signal\ndef answer(text):\n    return text or exec(f\"open('../stuck', 'w'); signal.pause()\")\n";
    interrupt(&suite(oracle, &["a"]), "").exits(130).says("interrupted");
}

#[test]
fn ctrl_c_saves_the_inputs_that_were_found() {
    // Only the last survivor gets stuck, and only on a fuzzed input.
    let sandbox = with_mishap("None if text == 'a' else [open('../stuck', 'w'), signal.pause()]");
    sandbox.edit(
        "s/oracle.py",
        "return size if os.sep else exec",
        "return size if os.sep else f'{size}' if not exec",
    );
    sandbox.edit("s/oracle.py", "]\")\n", "]\") else ''\n").run("freeze s --reason test").exits(0);
    interrupt(&sandbox, "--save --runs 300")
        .exits(1)
        .says("it was not fuzzed")
        .says("added ")
        .says("interrupted");
    assert!(sandbox.path("s/cases/published/mutants.json").exists());
}

#[test]
fn a_worker_that_cannot_start_again_leaves_the_survivors() {
    // No process can start in a folder that is gone.
    let sandbox = with_mishap("os.rename('../s', '../gone'); os.kill(os.getppid(), signal.SIGKILL)");
    let run = sandbox.run("mutate s -j1").exits(2).says("cannot run");
    run.says("SURVIVED oracle.py:2").says("ended early at an error").says("no score");
}
