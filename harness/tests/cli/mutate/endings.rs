//! Ctrl-C or an error ends `mutate` early, with all that it has found by then.

use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::suite;
use crate::support::{Run, Sandbox};

/// The first two mutants survive, and are told by longer inputs. The third runs the code in `mishap`. An `assert` has
/// no mutants.
fn with_mishap(mishap: &str) -> Sandbox {
    let oracle = format!(
        "import os, signal\nLIMIT = 3\ndef answer(text):\n    \
         size = str(len(text) > LIMIT)\n    assert size or exec({mishap:?})\n    return size\n"
    );
    suite(&oracle, &["a"])
}

const STUCK: &str = "open('../stuck', 'w'); signal.pause()";

fn interrupt(sandbox: &Sandbox, arguments: &str) -> Run {
    let mut command = sandbox.command(&format!("mutate s -j1 --side-effects --timeout 1h {arguments}"));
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
    let run = interrupt(&with_mishap(STUCK), "").exits(1);
    run.says("SURVIVED oracle.py:2")
        .says("interrupted, with 2 of 6 mutants tried")
        .says("0 crash only")
        .says("no score");
}

#[test]
fn ctrl_c_before_any_survivor_is_no_pass() {
    let sandbox = with_mishap(STUCK);
    sandbox.edit("s/oracle.py", "len(text) > LIMIT", "text").run("freeze s --reason test").exits(0);
    interrupt(&sandbox, "").exits(130).says("interrupted");
}

#[test]
fn ctrl_c_saves_the_inputs_that_were_found() {
    // One survivor gets stuck on any fuzzed input, and it is the last to be tried on them.
    let sandbox = with_mishap("");
    let tail = format!(
        "    kept = str(text)\n    assert kept == text or text == 'a' or exec({STUCK:?})\n    return size\n"
    );
    sandbox.edit("s/oracle.py", "    return size\n", &tail).run("freeze s --reason test").exits(0);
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
    let run = sandbox.run("mutate s -j1 --side-effects").exits(2).says("cannot run");
    run.says("SURVIVED oracle.py:2").says("ended early at an error").says("no score");
}
