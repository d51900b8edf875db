//! An oracle in the embedded interpreter.

use std::os::unix::fs::PermissionsExt;

use super::{Bench, Kind, LONG, Role, SHORT};
use crate::support::{Run, Sandbox};

/// Adds a suite with one case, whose answer the oracle must give from a worker first.
fn add_suite(sandbox: &Sandbox, name: &str, oracle: &str, answer: &str) {
    let case =
        serde_json::json!({"name": "only", "input": answer, "expected_output": answer, "pinned": true});
    let config = "io = 'text'\n[oracle]\npython = 'oracle.py:f'\n[candidates.cat]\ncommand = ['/bin/cat']";
    sandbox.write(&format!("{name}/suite.toml"), config).write(&format!("{name}/oracle.py"), oracle);
    sandbox
        .write(&format!("{name}/cases/published/all.json"), serde_json::json!({"cases": [case]}).to_string());
    sandbox.run(&format!("freeze {name}")).exits(0);
}

#[test]
fn it_is_the_python_that_was_built_for_whatever_is_on_the_path() {
    let sandbox = Sandbox::new();
    let oracle =
        "import sys, json, zlib\ndef f(_): return ' '.join([sys.version, sys.base_prefix, json.__file__])";
    add_suite(&sandbox, "s", "def f(text): return text", "seed");
    sandbox.write("s/oracle.py", oracle).remove("s/cases").remove("s/suite.lock");
    sandbox.run("freeze s").exits(0);
    sandbox.feed("add s facts --embed", "").exits(0);
    // An installation that Python would take for its own, and could not start from.
    sandbox.write("other/bin/python3", "#!/bin/sh\nexit 1\n");
    std::fs::set_permissions(sandbox.path("other/bin/python3"), PermissionsExt::from_mode(0o755)).unwrap();
    for minor in 9..20 {
        sandbox.write(&format!("other/lib/python3.{minor}/os.py"), "raise SystemExit(9)");
    }
    let mut freeze = sandbox.command("freeze s --embed");
    freeze.env("PATH", sandbox.path("other/bin")).env_remove("TRIBUNAL_PYTHON").env_remove("LD_LIBRARY_PATH");
    Run::of(&mut freeze).exits(0).says("the oracle gives every answer");
    let manifest: serde_json::Value =
        serde_json::from_str(&sandbox.read("s/cases/published/added.json")).unwrap();
    let [library, home] = {
        let mut words = manifest["cases"][0]["expected_output"].as_str().unwrap().rsplit(' ');
        [(); 2].map(|()| words.next().unwrap())
    };
    assert!(library.starts_with(home), "{library} is not in {home}");
}

#[test]
fn oracles_and_neighbours_of_the_same_name_do_not_collide() {
    let oracle = "import early
from folder import inner
def f(_):
    import late, oracle
    return ' '.join([early.NAME, inner.NAME, late.NAME, oracle.early.NAME])";
    let sandbox = Sandbox::new();
    for name in ["a", "b", "c"] {
        for neighbour in ["early", "late", "folder/inner"] {
            sandbox.write(&format!("{name}/{neighbour}.py"), format!("NAME = '{name}'"));
        }
        add_suite(&sandbox, name, oracle, &[name; 4].join(" "));
    }
    sandbox.run("check a b c --embed").exits(0).says("(embedded)").ends_with("3 passed, 0 failed");
}

#[test]
fn an_exception_fails_its_case_with_what_it_printed() {
    let bench = Bench::new(Kind::Function, 3, &[1]);
    for mistake in ["raise KeyError", "sys.exit(0)", "os._exit(0)", "f = lambda: f(); f()"] {
        let run =
            bench.check(Role::Oracle, &format!("--embed {LONG}"), &format!("print(body)\nif bad: {mistake}"));
        bench.fails_only(run, Role::Oracle, &[1]).says("(exception)").says("| b'bad1'").never_says("b'n0'");
    }
}

#[test]
fn a_hang_ends_the_run_with_the_case() {
    let bench = Bench::new(Kind::Function, 3, &[1]);
    for hang in ["time.sleep(600)", "while True: pass", "while True: print('x' * (1 << 20))"] {
        let run = bench.check(Role::Oracle, &format!("--embed {SHORT}"), &format!("if bad:\n {hang}"));
        let verdict = Role::Oracle.faults("timeout");
        run.exits(3).says(&format!("FAIL s::published::all::n1\n  verdict    {verdict}")).says("1 passed");
    }
}

#[test]
fn a_hang_while_it_loads_stops_the_run() {
    let sandbox = Sandbox::new();
    add_suite(&sandbox, "s", "def f(text): return text", "a");
    sandbox.edit("s/suite.toml", "[oracle]", "startup_timeout = '2s'\n[oracle]");
    sandbox.write("s/oracle.py", "while True: pass").run("check s --embed").exits(2).says("it did not start");
}
