//! How a run ends early: giving up on a hopeless implementation, Ctrl-C and SIGTERM.

use crate::support::with_short_timeout;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::{Bench, KINDS, Kind, LONG, Role, in_every_role, wait_until};
use crate::support::Run;

/// Checks thousands of cases, and gives how many processes the mock was tried in.
fn tries(kind: Kind, role: Role, flags: &str, mischief: &str) -> usize {
    let bench = Bench::new(kind, 1, &[]);
    let case = |at| serde_json::json!({"name": format!("n{at}"), "input": "a", "expected_output": "A"});
    bench
        .sandbox
        .write("many.json", serde_json::json!({"cases": Vec::from_iter((0..5000).map(case))}).to_string());
    let mischief = format!("print(file=open('../tries', 'a'), flush=True); {mischief}");
    let run = Run::of(
        &mut bench.command(&format!("check s -j2 --cases many.json {} {flags}", role.flags()), &mischief),
    );
    run.exits(role.exit_code()).says("answered none").ends_with("0 passed, 5000 failed");
    bench.assert_no_process();
    bench.sandbox.read("tries").len()
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn one_that_dies_on_every_case_is_given_up_on() {
    in_every_role(&KINDS, |kind, role| {
        assert!(tries(kind, role, LONG, "time.sleep(0.05); os.abort()") < 100)
    });
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn one_that_hangs_on_every_case_is_given_up_on() {
    in_every_role(&KINDS, |kind, role| assert!(tries(kind, role, "--timeout 2s", "time.sleep(600)") < 10));
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn one_that_only_starts_badly_is_not() {
    // Four such deaths in a row would be enough to give up.
    let bad = Vec::from_iter(0..4);
    in_every_role(&KINDS, |kind, role| {
        let bench = Bench::new(kind, 48, &bad);
        bench
            .fails_only(bench.check(role, LONG, "if bad: time.sleep(0.8); os.abort()"), role, &bad)
            .never_says("not run");
    });
}

#[test]
fn one_that_never_becomes_ready_stops_the_run() {
    with_short_timeout(|timeout| {
        let bench = Bench::new(Kind::Function, 1, &[]);
        bench.sandbox.edit("s/suite.toml", "[oracle]", &format!("startup_timeout = '{timeout}'\n[oracle]"));
        bench.sandbox.write("s/good.py", "import mock, time; time.sleep(600)");
        let run = bench.sandbox.run(&format!("check s --no-oracle --candidate good --timeout {timeout}"));
        run.exits(2).says("it did not start").says(&format!("no answer within {timeout}"));
        bench.assert_no_process();
    });
}

#[test]
fn an_interruption_leaves_no_process_and_no_file() {
    let mischief =
        "signal.signal(signal.SIGTERM, signal.SIG_IGN); signal.signal(signal.SIGINT, signal.SIG_IGN)
os.fork() or open('../stuck', 'w'); time.sleep(600)";
    for (kind, verb, signal) in [
        (Kind::Function, "check s --no-oracle", Signal::INT),
        (Kind::Worker, "check s --no-oracle", Signal::TERM),
        (Kind::Command, "check s --no-oracle", Signal::INT),
        (Kind::Command, "check s", Signal::TERM),
        (Kind::Worker, "freeze s", Signal::INT),
        (Kind::Function, "add s new --input s/good.py", Signal::TERM),
    ] {
        let bench = Bench::new(kind, 4, &[]);
        let before = bench.sandbox.snapshot("");
        let child =
            bench.command(&format!("{verb} {LONG}"), mischief).stdout(Stdio::piped()).spawn().unwrap();
        wait_until("the mock is stuck", || bench.sandbox.path("stuck").exists());
        kill_process(Pid::from_child(&child), signal).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(130), &b""[..]), "{kind:?}, {verb}");
        bench.assert_no_process();
        assert!(bench.sandbox.remove("stuck").snapshot("") == before, "{kind:?}, {verb}");
    }
}
