//! The workers that docs/protocol.md shows, and what a worker is told for each way of breaking the protocol.

use crate::support::with_short_timeout;
use std::fs;
use std::path::Path;

use crate::manual::example;
use crate::support::{Run, Sandbox, workspace};

const ORACLE: &str = "def f(body, label):\n    if not body: raise ValueError\n    return body.upper()\n";

/// A frozen suite in `s/`, with one case for each input.
fn suite(inputs: &[&[u8]]) -> Sandbox {
    let sandbox = Sandbox::new();
    let config = "[options]\nlabel = \"é, a blank\\nand a newline\"\n\
                  [oracle]\npython = 'oracle.py:f'\nrejects = ['ValueError']";
    let case = |(at, input)| serde_json::json!({"name": format!("n{at}"), "input_hex": hex::encode(input)});
    let manifest = serde_json::json!({"cases": Vec::from_iter(inputs.iter().enumerate().map(case))});
    sandbox.write("s/suite.toml", config).write("s/oracle.py", ORACLE);
    sandbox.write("s/cases/published/all.json", manifest.to_string()).freeze("s");
    sandbox
}

fn passes_awkward_cases(worker: &[&Path]) {
    let (every_byte, large) = (Vec::from_iter(0..=255), "é a\n".repeat(100_000));
    let lookalike = b"\nrun 0 1 0 {}\nreply 0 1 output 0\nend\n";
    let sandbox = suite(&[b"abc", b"", &every_byte, large.as_bytes(), lookalike, b"\n"]);
    let run = Run::of(sandbox.command("check s --worker --").args(worker));
    run.exits(0).ends_with("6 passed, 0 failed");
}

#[test]
#[ignore = "needs node"]
fn the_javascript_worker_works() {
    passes_awkward_cases(&["node".as_ref(), &workspace().join("examples/workers/worker.js")]);
}

#[test]
fn the_rust_workers_work() {
    for name in ["worker-bare", "worker-serve"] {
        passes_awkward_cases(&[&example(name)]);
    }
}

fn page() -> String {
    fs::read_to_string(workspace().join("docs/protocol.md")).unwrap()
}

#[test]
fn the_page_shows_exactly_those_workers() {
    for (language, name) in [("js", "worker.js"), ("rust", "bare.rs"), ("rust", "serve.rs")] {
        let source = fs::read_to_string(workspace().join("examples/workers").join(name)).unwrap();
        assert!(page().contains(&format!("```{language}\n{source}```\n")), "{name} differs");
    }
}

/// A right worker, but for the statement in its argument, which may change anything before a reply goes out.
const BENDABLE: &str = r#"import os, sys, time
for line in sys.stdin.buffer:
    verb, mark, id, length, _ = line.decode().split(" ", 4)
    given = sys.stdin.buffer.read(int(length))
    kind, body = ("ready/1", b"bendable") if verb == "hello" else ("output", given.upper())
    length, end, times, b = len(body), b"end\n", 1, given.startswith(b"b")
    exec(sys.argv[1])
    os.write(1, (f"reply {mark} {id} {kind} {length}\n".encode() + body + end) * times)
"#;

fn check(sandbox: &Sandbox, flags: &str, statement: &str) -> Run {
    let mut command = sandbox.write("worker.py", BENDABLE).command(&format!("check s -j1 {flags} --worker"));
    Run::of(command.args(["--", "python3", "worker.py", statement]))
}

fn abc() -> Sandbox {
    suite(&[b"a", "bé".as_bytes(), b"c"])
}

/// The page must list the message, and the run must give it.
#[track_caller]
fn says_as_listed(run: Run, message: &str) -> Run {
    assert!(page().contains(message), "docs/protocol.md lacks {message:?}");
    run.says(message)
}

#[test]
fn a_broken_reply_fails_its_own_case_and_says_how() {
    let sandbox = abc();
    for (mistake, message) in [
        ("length = len(body.decode())", "the length counts bytes, not characters"),
        (r"end = b'\nend\n'", "`end` and a newline do not follow that many bytes"),
        ("length = ''", "a reply's first line must be `reply MARK ID KIND LENGTH`"),
        (r"length = f'{length}\r'", "a reply's first line must be `reply MARK ID KIND LENGTH`"),
        ("kind = 'ok'", "is not a kind of reply in version 1 of the protocol"),
        ("kind = 'ready/1'", "it replied `ready/1` to `run`"),
        ("id = 99", "it replied with the id 99 where"),
        ("times = 2", "it replied twice to one request"),
        ("length = 1 << 30", "more than 64 MiB of output"),
        ("os.close(1); time.sleep(60)", "the worker closed its stdout"),
        ("sys.exit(7)", "the worker ended with exit status: 7"),
    ] {
        let run = check(&sandbox, "", &format!("if b: {mistake}")).exits(1);
        says_as_listed(run, message).says("FAIL s::published::all::n1").ends_with("2 passed, 1 failed");
    }
}

#[test]
fn a_reply_that_never_ends_or_never_comes_is_a_timeout() {
    with_short_timeout(|timeout| {
        let sandbox = suite(&[b"b"]);
        for (mistake, message) in
            [("length = 9999", "a reply stops partway"), ("times = 0; time.sleep(60)", "no answer within")]
        {
            says_as_listed(
                check(&sandbox, &format!("--timeout {timeout}"), &format!("if b: {mistake}")).exits(1),
                message,
            );
        }
    });
}

#[test]
fn every_hello_needs_its_reply() {
    let run = check(&abc(), "", "if verb == 'hello' and id != '1': kind = 'output'").exits(1);
    says_as_listed(run, "it must reply `ready/1` to every `hello`");
}

#[test]
fn a_broken_handshake_stops_the_run_and_says_how() {
    let sandbox = abc();
    for (mistake, message) in [
        ("kind = 'output'", "the reply to `hello` must be of the kind `ready/1`"),
        ("kind = 'ready/2'", "is not a kind of reply in version 1 of the protocol"),
        ("sys.exit()", "no `reply MARK 1 ready/1` came for `hello`"),
    ] {
        says_as_listed(check(&sandbox, "", mistake).exits(2), message);
    }
    check(&sandbox, "", "kind, body, length = 'fault', b'no table', 8")
        .exits(2)
        .says("did not start: no table");
    let config = sandbox.read("s/suite.toml");
    with_short_timeout(|timeout| {
        sandbox.write("s/suite.toml", format!("startup_timeout = '{timeout}'\n{config}"));
        check(&sandbox, "--no-oracle", "mark = 'MARK'")
            .exits(2)
            .says("it printed:")
            .says("reply MARK 1 ready/1 8");
    });
}

#[test]
fn the_other_kinds_of_reply_are_not_outputs() {
    let sandbox = abc();
    for (kind, shown) in [
        ("rejected", "<rejected>"),
        ("abstained", "abstain"),
        ("fault", "faults (exception)"),
        ("undecodable", "faults (undecodable input)"),
        ("unencodable", "faults (unusable output)"),
    ] {
        check(&sandbox, "", &format!("if b: kind = '{kind}'"))
            .exits(1)
            .says(shown)
            .ends_with("2 passed, 1 failed");
    }
}

#[test]
fn stray_text_breaks_nothing() {
    let noise = r"os.write(1, b'reply 0 2 output 0\nend\nno newline'); os.write(2, b'\xff')";
    check(&abc(), "", noise).exits(0).ends_with("3 passed, 0 failed");
}
