//! A busy or stingy machine makes no case fail, and lets none pass that should fail.

use super::{Bench, KINDS, Kind, LONG, Role, SHORT};
use crate::support::Run;
use crate::support::with_short_timeout;

/// The flags and the number of cases for a run with more processes at work than there are cores.
fn crowd() -> (String, usize) {
    let jobs = std::thread::available_parallelism().unwrap().get() + 2;
    (format!("check s -j{jobs} {SHORT} {}", Role::Candidate.flags()), jobs)
}

/// Holds a process up until `jobs` of them have come this far.
fn gather(jobs: usize) -> String {
    format!(
        "open('../tmp/%d' % os.getpid(), 'w').close()
while len(os.listdir('../tmp')) <= {jobs}: time.sleep(0.01)
"
    )
}

/// Lets a process hang on a bad input the first time that any meets it.
const HANGS_ONCE: &str = "if bad and not os.path.exists(b'../' + body):
 open(b'../' + body, 'w').close(); time.sleep(600)";

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn a_timeout_in_a_crowd_is_not_reported_if_the_case_passes_alone() {
    let (flags, jobs) = crowd();
    std::thread::scope(|scope| {
        for kind in [Kind::Worker, Kind::Command] {
            let flags = &flags;
            scope.spawn(move || {
                let bench = Bench::new(kind, jobs, &Vec::from_iter(0..jobs));
                Run::of(&mut bench.command(flags, &(gather(jobs) + HANGS_ONCE))).exits(0);
                bench.assert_no_process();
            });
        }
    });
}

#[test]
fn without_load_a_hang_that_comes_only_once_is_reported() {
    with_short_timeout(|timeout| {
        let bench = Bench::new(Kind::Worker, 8, &[5]);
        let flags = format!("check s -j1 --timeout {timeout} {}", Role::Candidate.flags());
        bench.fails_only(Run::of(&mut bench.command(&flags, HANGS_ONCE)), Role::Candidate, &[5]);
    });
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn a_hang_that_needs_an_earlier_batch_is_confirmed_with_it() {
    let (flags, jobs) = crowd();
    // Each batch is one case, and each worker has had one when the bad one comes. The others keep busy.
    let bench = Bench::new(Kind::Worker, 2 * jobs, &[jobs]);
    let mischief = gather(jobs) + "if seen: time.sleep(600 if bad else 1)";
    let run = Run::of(&mut bench.command(&flags, &mischief));
    bench.fails_only(run, Role::Candidate, &[jobs]).says("timeout, order-dependent");
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn a_start_up_that_is_late_in_a_crowd_is_tried_alone() {
    let (flags, jobs) = crowd();
    let bench = Bench::new(Kind::Function, jobs, &[]);
    // Each worker takes a number, and the last of the crowd hangs. The others stay busy until it has been killed,
    // which frees its lock.
    let port = format!(
        "import fcntl, os, time
def f(body):
    while not os.path.exists('../late'): time.sleep(0.01)
    with open('../late') as late: fcntl.flock(late, fcntl.LOCK_SH)
    return body.upper()
with open('../starts', 'ab', 0) as starts: starts.write(b'.'); number = starts.tell()
if number == {jobs}:
    late = open('../locked', 'w'); fcntl.flock(late, fcntl.LOCK_EX); os.rename('../locked', '../late')
    time.sleep(600)"
    );
    bench.sandbox.write("s/good.py", port).edit(
        "s/suite.toml",
        "[oracle]",
        "startup_timeout = '3s'\n[oracle]",
    );
    let flags = flags.replace("mock", "good").replace(SHORT, LONG);
    Run::of(&mut bench.command(&flags, "")).exits(0);
    assert!(bench.sandbox.path("late").exists());
}

#[test]
#[ignore = "a load test: it uses up the file descriptors"]
fn more_jobs_than_descriptors_fail_no_case() {
    for kind in [Kind::Worker, Kind::Command] {
        let bench = Bench::new(kind, 30, &[]);
        let mut command = bench.sandbox.program("sh");
        let script = format!(r#"ulimit -n 48; exec "$0" check s -j30 {LONG}"#);
        command.args(["-c", &script, env!("CARGO_BIN_EXE_tribunal")]).env("MISCHIEF", "time.sleep(0.02)");
        Run::of(&mut command).exits(0).ends_with("30 passed, 0 failed");
    }
}

#[test]
fn exit_statuses_are_right_though_sigchld_was_ignored() {
    let ignoring = "import os, signal, sys
signal.signal(signal.SIGCHLD, signal.SIG_IGN); os.execv(sys.argv[1], sys.argv[1:])";
    for kind in KINDS {
        let bench = Bench::new(kind, 3, &[1]);
        let mut command = bench.sandbox.program(crate::support::python());
        command.args(["-c", ignoring, env!("CARGO_BIN_EXE_tribunal"), "check", "s", "--no-oracle"]);
        let run = Run::of(command.env("MISCHIEF", "if bad: os._exit(5)"));
        bench.fails_only(run, Role::Candidate, &[1]).says("exit status: 5");
    }
}
