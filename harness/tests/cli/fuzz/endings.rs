//! How a search ends: on time, early, at a hang, or by Ctrl-C.

use crate::support::with_short_timeout;
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use super::{DROPS_TABS, fields, with_mistake, with_oracle};
use crate::support::{Run, Sandbox};

#[test]
#[ignore = "a load test: it loses a process on each of thousands of inputs"]
fn a_port_that_is_wrong_everywhere_ends_the_search_early() {
    for candidate in ["-- false", "-- echo", "--python shout/port.py:shout"] {
        let run = with_mistake("import os; os._exit(9)").run(&format!("fuzz shout --time 1h {candidate}"));
        assert!((1..=4).contains(&fields(&run, "replay").len()), "{}", run.text());
        run.exits(1).says("ended early, since nearly every input differs");
    }
}

#[test]
fn a_crash_is_shrunk() {
    let run =
        with_mistake("if b'&' in body: import os; os.abort()").run("fuzz shout --first --runs 9000 --seed 1");
    assert_eq!(fields(&run, "input"), ["&  (1 byte)"], "{}", run.text());
    run.exits(1).says("<crash>");
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn a_hang_of_the_candidate_is_shrunk_and_ends_the_search() {
    with_short_timeout(|timeout| {
        let sandbox = with_mistake("if b'&' in body: import time; time.sleep(3600)");
        let run = sandbox.run(&format!("fuzz shout --time 1h --timeout {timeout} --seed 1"));
        assert_eq!(fields(&run, "input"), ["&  (1 byte)"], "{}", run.text());
        run.exits(1).says("candidate: no answer within").says("ended early at a timeout");
    });
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn an_input_that_takes_the_oracle_too_long_is_passed_over() {
    with_short_timeout(|timeout| {
        for hang in ["while body == b'abc&': pass", "if body == b'abc&': import time; time.sleep(3600)"] {
            let sandbox = with_oracle(hang);
            sandbox.write(
                "seeds.json",
                r#"{"cases": [{"name": "a", "input": "abc&"}, {"name": "b", "input": "b"}]}"#,
            );
            let run = sandbox
                .run(&format!("fuzz shout --runs 40 --timeout {timeout} --seed 1 --cases seeds.json"))
                .exits(0);
            run.says(" 0 differ").never_says(" 0 passed over").never_says("ended early");
        }
    });
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn a_hang_that_outlasts_the_time_is_still_a_finding() {
    let sandbox = with_mistake("if body == b'abc': import time; time.sleep(3600)");
    sandbox
        .run("fuzz shout --time 5s --timeout 1h -j1")
        .exits(1)
        .says("the whole timeout was not waited for");
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn a_batch_is_not_finished_once_the_time_is_up() {
    // The first round alone would ask 6 times. An answer is passed on when the next one comes, so the first two
    // together must outlast the time, and end well within the 2 s that a request under way is still given.
    let sandbox = with_mistake(
        "import os, time; open('../asked', 'a').write('.'); time.sleep(0.3 if os.path.getsize('../asked') <= 2 else 5)",
    );
    let seeds = ["a", "b", "c", "d", "e", "f"].map(|it| serde_json::json!({"name": it, "input": it}));
    sandbox.write("seeds.json", serde_json::json!({ "cases": seeds }).to_string());
    let run = sandbox.run("fuzz shout --time 500ms -j1 --cases seeds.json --side-effects");
    assert!(matches!(run.code, Some(0 | 2)), "{}", run.text());
    assert!(std::fs::read(sandbox.path("asked")).unwrap_or_default().len() <= 3);
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn two_slow_answers_after_the_time_is_up_are_not_taken_for_one_hang() {
    let sandbox = with_mistake("import time; time.sleep(1.2)");
    sandbox.write("seeds.json", r#"{"cases": [{"name": "a", "input": "a"}, {"name": "b", "input": "b"}]}"#);
    let run = sandbox.run("fuzz shout --time 1s -j1 --cases seeds.json").never_says("no answer within");
    assert!(matches!(run.code, Some(0 | 2)), "{}", run.text());
}

/// Sends Ctrl-C once the port, which does `mistake`, is stuck on its 5,000th input.
fn interrupt(mistake: &str) -> (Sandbox, Run) {
    let sandbox = with_mistake(&format!(
        "{mistake}
    shout.calls = getattr(shout, 'calls', 0) + 1
    if shout.calls == 5000:
        import os, time
        os.symlink(str(os.getpid()), '../stuck')
        time.sleep(3600)"
    ));
    let mut command = sandbox.command("fuzz shout --time 1h --timeout 1h --seed 1 -j1 --save --side-effects");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let start = Instant::now();
    while !sandbox.path("stuck").is_symlink() && start.elapsed() < Duration::from_secs(300) {
        assert!(child.try_wait().unwrap().is_none(), "it ended by itself");
        std::thread::sleep(Duration::from_millis(20));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    let port = sandbox.path("stuck").read_link().unwrap().to_str().unwrap().parse().unwrap();
    assert!(test_kill_process(Pid::from_raw(port).unwrap()).is_err(), "the port is still running");
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (sandbox, Run { code: output.status.code(), stdout, stderr })
}

#[test]
fn ctrl_c_prints_and_saves_what_was_found() {
    let (sandbox, run) = interrupt(DROPS_TABS);
    assert_eq!(fields(&run, "input"), [r"\t  (1 byte)"], "{}", run.text());
    run.exits(1).says("interrupted").says("saved shout::published::fuzz::");
    sandbox.run("check shout").exits(1).ends_with("4 passed, 1 failed");
}

#[test]
fn ctrl_c_with_nothing_found_is_no_pass() {
    interrupt("pass").1.exits(130).says("interrupted").says(" 0 differ");
}

#[test]
fn a_port_that_cannot_start_again_leaves_its_findings() {
    // It breaks in the round that has the first finding, or long after that finding was shrunk.
    for last_call in [6, 5000] {
        let sandbox = with_mistake(&format!(
            "with open('../calls', 'a') as calls: calls.write('.')
    if os.path.getsize('../calls') == {last_call}: open('../broken', 'w'); os._exit(4)
    if body == b'abc': return b'wrong'"
        ));
        sandbox.edit("shout/port.py", "def ", "import os\nassert not os.path.exists('../broken')\ndef ");
        let run = sandbox
            .run("fuzz shout --runs 9000 --seed 1 -j1 --save --side-effects")
            .exits(2)
            .says("it did not start");
        run.says("candidate  wrong").says("exit status: 4").says("saved").says("ended early at an error");
    }
}

#[test]
fn cases_that_there_was_no_time_to_start_from_are_counted() {
    let run = Sandbox::shout().run("fuzz shout --time 1ns").exits(2);
    run.says("out of time before the search had started from 3 cases");
}
