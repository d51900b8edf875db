//! A command that crashes never passes, whatever its exit code, and one that declines an input still does.

use crate::support::{Run, Sandbox};

/// One case that must be rejected with a `ValueError`, and one whose answer is empty.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let candidates = |name, command| {
        format!(
            "[candidates.{name}-rejects]\ncommand = {command}\nreject_exit = [1, 2]\n\
             reject_stderr = 'ValueError|RangeError|error: declined'\n\
             [candidates.{name}-accepts]\ncommand = {command}\naccept_exit = [0, 1, 2]\n"
        )
    };
    let python = candidates("python", "['python3', '-S', './port.python']");
    let node = candidates("node", "['node', './port.node.js']");
    sandbox.write("s/suite.toml", format!("[oracle]\ncommand = ['true']\n{python}{node}"));
    sandbox.run("freeze s").exits(0);
    sandbox.write("rejects.json", r#"{"cases": [{"name": "a", "input": "?", "expected_reject": true}]}"#);
    sandbox.write("accepts.json", r#"{"cases": [{"name": "a", "input": "?", "expected_output": ""}]}"#);
    sandbox
}

fn check(sandbox: &Sandbox, language: &str, expecting: &str, source: &str) -> Run {
    sandbox.write("s/port.python", source).write("s/port.node.js", source);
    let flags = format!("--no-oracle --cases {expecting}.json --candidate {language}-{expecting}");
    // Python 3.13 and Node colour what they print with this.
    let mut run = Run::of(sandbox.command(&format!("check s {flags}")).env("FORCE_COLOR", "1"));
    run.stderr += source;
    run
}

fn all_crash(language: &str, sources: &[&str]) {
    let sandbox = sandbox();
    for (source, expecting) in sources.iter().flat_map(|source| [(source, "rejects"), (source, "accepts")]) {
        check(&sandbox, language, expecting, source).exits(1).says("faults (crash)");
    }
}

#[test]
fn a_traceback_in_any_form_is_a_crash() {
    all_crash(
        "python",
        &[
            "raise ValueError(misspelt)",
            "raise ValueErro",
            "raise TypeError('two lines\\nValueError: not the class')",
            "raise ExceptionGroup('some', [ValueError()])",
            "try: int('x')\nexcept ValueError: 1 / 0",
            "import sys; sys.stderr.reconfigure(newline='\\r\\n'); raise ValueError(1 / 0)",
            "import sys; sys.stderr.write('no newline'); raise ValueError(1 / 0)",
            "import threading; threading.Thread(target=int, args='x').start()",
            "import traceback\ntry: raise ValueError(1 / 0)\nexcept Exception: traceback.print_exc(); raise SystemExit(2)",
            "raise ValueError(",
        ],
    );
}

#[test]
fn a_usage_error_is_a_crash() {
    all_crash(
        "python",
        &[
            "import argparse; argparse.ArgumentParser().parse_args(['--ValueError'])",
            "import argparse; it = argparse.ArgumentParser(); it.add_argument('ValueError'); it.parse_args()",
            "raise SystemExit('usage: port FILE')",
        ],
    );
}

#[test]
fn a_rejection_may_have_colours_more_lines_or_a_cause() {
    let sandbox = sandbox();
    for source in [
        "raise ValueError('one\\n  two\\nthree')",
        "it = ValueError(); it.__notes__ = ['a note']; raise it",
        "try: {}[0]\nexcept KeyError as cause: raise ValueError from cause",
        "try: raise ExceptionGroup('some', [KeyError()])\nexcept Exception: raise ValueError",
        "raise SystemExit('\\x1b[31merror:\\x1b[0m declined\\n  at line 1')",
        "import argparse; argparse.ArgumentParser().error('declined')",
    ] {
        check(&sandbox, "python", "rejects", source).exits(0);
    }
}

#[test]
#[ignore = "needs node"]
fn an_uncaught_error_in_node_is_a_crash() {
    let sources = [
        "throw new RangeError('no')",
        "throw 'RangeError'",
        "Promise.reject(new RangeError('no'))",
        "RangeError RangeError",
        "try { null.RangeError } catch (it) { console.error(it); process.exit(1) }",
    ];
    all_crash("node", &sources);
    let declines = "console.error(new RangeError('one\\ntwo')); process.exit(1)";
    check(&sandbox(), "node", "rejects", declines).exits(0);
}
