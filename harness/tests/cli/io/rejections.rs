//! What counts as "input rejected", and what never does.

use super::{fault, frozen, suite};

/// Runs its input.
const ORACLE: &str = "import json\nclass Bad(Exception): pass\ndef f(x):\n    exec(x)\n    return 'fine'\n";

#[test]
fn a_listed_exception_or_its_subclass_is_a_rejection() {
    let sandbox = suite("io = 'text'", ORACLE, "rejects = ['LookupError', 'Bad', 'json.JSONDecodeError']");
    for input in ["raise LookupError", "{}[0]", "raise Bad", "json.loads('')"] {
        assert_eq!(frozen(&sandbox, "", input), None);
    }
    assert_eq!(sandbox.read("s/cases/published/added.json").matches("\"expected_reject\": \"").count(), 4);
    sandbox.run("check s --python s/oracle.py:f").exits(0);
    sandbox.run("check s -- true").exits(1).ends_with("0 passed, 4 failed");
}

#[test]
fn an_exception_that_is_not_listed_is_a_fault_with_its_traceback() {
    let sandbox = suite("io = 'text'", ORACLE, "rejects = ['KeyError']");
    fault(&sandbox, "raise LookupError('a base')").says("LookupError: a base");
    fault(&sandbox, "1 / 0").says("oracle.py\", line 4, in f").says("ZeroDivisionError");
    frozen(&sandbox, "", "{}[0]");
    let run = sandbox.write("port.py", "def f(x): return int(x)").run("check s --python port.py:f").exits(1);
    run.says("the candidate faults (exception)").says("port.py\", line 1, in f").says("ValueError");
}

#[test]
fn crashes_and_the_adapters_failures_are_never_rejections() {
    let rejects = "rejects = ['BaseException', 'ValueError', 'TypeError']";
    let sandbox = suite("io = 'text'", "def f(x): return eval(x)", rejects);
    assert_eq!(frozen(&sandbox, "", "1 / 0"), None);
    fault(&sandbox, b"\xff").says("undecodable input");
    fault(&sandbox, "5").says("unusable output");
    fault(&sandbox, r"'\ud800'").says("unusable output");
    fault(&sandbox, "f(x)").says("RecursionError");
    fault(&sandbox, "__import__('sys').exit(1)").says("SystemExit");

    let sandbox = suite("io = 'json'", "def f(a, b): return float(a)", rejects);
    assert_eq!(frozen(&sandbox, "", r#"{"a": "x", "b": 0}"#), None);
    for input in ["{", r#"{"a": NaN, "b": 0}"#, r#"{"a": 1}"#, "1"] {
        fault(&sandbox, input).says("undecodable input");
    }
    fault(&sandbox, r#"{"a": "nan", "b": 0}"#).says("unusable output");
}

#[test]
fn a_function_that_cannot_take_the_options_has_rejected_nothing() {
    for io in ["bytes", "text", "json"] {
        let settings = format!("io = '{io}'\n[options]\nstrict = false");
        fault(&suite(&settings, "def f(x): return x", "rejects = ['TypeError']"), "1").says("strict");
    }
}

#[test]
fn a_candidate_may_have_its_own_exceptions() {
    let keys = "rejects = ['Bad']\n[candidates.own]\npython = 'port.py:f'\nrejects = ['OSError']\n\
                [candidates.inherits]\npython = 'port.py:f'";
    let sandbox = suite("io = 'text'", ORACLE, keys);
    frozen(sandbox.write("s/port.py", "def f(x): raise OSError"), "", "raise Bad");
    sandbox.run("check s --candidate own").exits(0);
    sandbox.run("check s --candidate inherits").exits(1).says("the candidate faults");
}

#[test]
fn a_command_rejects_only_with_a_listed_exit_code() {
    let sandbox = suite("io = 'text'\nreject_exit = [2]", ORACLE, "rejects = ['Bad']");
    frozen(&sandbox, "", "raise Bad");
    sandbox.run("check s -- sh -c 'echo ignored; exit 2'").exits(0);
    sandbox.run("check s -- sh -c 'exit 3'").exits(1).says("neither `accept_exit` nor `reject_exit`");
    sandbox.run("check s -- sh -c 'exit 0'").exits(1).says("the candidate is wrong");
    frozen(&sandbox, "", "pass");
    sandbox.run("check s -- sh -c 'printf fine; exit 2'").exits(1).ends_with("1 passed, 1 failed");
}

#[test]
fn the_exit_codes_of_crashes_need_a_pattern_too() {
    let settings = "io = 'text'\nreject_exit = [1]\nreject_stderr = '^error: '";
    let sandbox = suite(settings, ORACLE, "rejects = ['Bad']");
    frozen(&sandbox, "", "raise Bad");
    sandbox.run("check s -- sh -c 'echo error: no >&2; exit 1'").exits(0);
    sandbox.run("check s -- python3 -c 1/0").exits(1).says("stderr does not match `reject_stderr`");
    sandbox
        .edit("s/suite.toml", "reject_stderr", "# ")
        .run("check s -- false")
        .exits(2)
        .says("needs `reject_stderr`");
}
