//! The lock covers what the oracle really loads, and the report says what is installed.

use super::{TITLE, start, suite, virtualenv};
use crate::reports::json;
use crate::support::{Run, Sandbox};

#[test]
fn a_file_is_locked_however_and_whenever_it_is_loaded() {
    for load in [
        "__import__('rul' + 'es')",
        "__import__('runpy').run_path(HERE + '/rules.py')",
        "exec(open(HERE + '/rules.py').read())",
        "open(HERE + '/rules.txt').read()",
    ] {
        let sandbox = suite(&format!(
            "import os\nHERE = os.path.dirname(__file__)\ndef f(text):\n    if text == 'late': {load}\n    return text"
        ));
        let file = if load.contains(".txt") { "rules.txt" } else { "rules.py" };
        sandbox.write(file, "").feed("add s second", "late").exits(0);
        sandbox.run("check s -- cat").exits(0);
        let run = sandbox.write(file, "# edited").run("check s --no-oracle -- cat");
        run.exits(3).says(&format!("changed: the oracle's file ../{file}"));
    }
}

#[test]
fn a_file_that_the_lock_lacks_makes_the_suite_untrusted_until_a_freeze() {
    let sandbox = suite("try: import tweak\nexcept ImportError: pass\ndef f(text): return text");
    sandbox.write("tweak.py", "");
    for verb in ["check s", "diff s first", "fuzz s --runs 9", "add s more --input ref.py"] {
        sandbox.run(&format!("{verb} -- cat")).exits(3).says("added: the oracle's file ../tweak.py");
    }
    sandbox.run("freeze s").exits(0).says("v1");
    sandbox.run("check s -- cat").exits(0);
}

#[test]
fn what_the_oracle_writes_is_not_locked() {
    let oracle = "def f(text):\n    print(file=open('log', 'a'), flush=True)\n    return text + open('log').read().strip()";
    let sandbox = suite(oracle);
    sandbox.run("check s -- cat").exits(0);
    assert!(!sandbox.read("s/suite.lock").contains("log"));
}

#[test]
fn a_python_program_has_its_imports_locked_too() {
    let sandbox = Sandbox::new();
    sandbox.write("s/suite.toml", "[oracle]\ncommand = ['python3', 'main.py']").write("s/rules.py", "");
    sandbox.write("s/main.py", "import rules\nprint(input(), end='')").run("freeze s").exits(0);
    sandbox.feed("add s first", "a").exits(0);
    sandbox.write("s/rules.py", "# edited").run("check s -- cat").exits(3).says("the oracle's file rules.py");
}

#[test]
fn nothing_may_stand_in_for_a_locked_module() {
    let sandbox = Sandbox::new();
    let (interpreter, installed) = virtualenv(&sandbox);
    let oracle = "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/lib')\n\
                  def f(text):\n    import rules\n    return rules.f(text)";
    start(sandbox.write("ref.py", oracle).write("lib/rules.py", TITLE));
    let run = |arguments| Run::fed(sandbox.command(arguments).env("TRIBUNAL_PYTHON", &interpreter), b"new");
    for stand_in in ["lib/rules/__init__.py", "rules.py", &format!("{installed}/rules.py")] {
        sandbox.write(stand_in, TITLE);
        for verb in ["check s --python ref.py:f", "add s second", "freeze s"] {
            run(verb).exits(3).says("stands in for the oracle's file ../lib/rules.py");
        }
        sandbox.remove(stand_in);
    }
    sandbox.write("rules.py", TITLE);
    run("freeze s --reason Moved").exits(0);
    run("check s --python ref.py:f").exits(0);
}

#[test]
fn the_report_has_each_sides_file_and_its_packages() {
    let sandbox = Sandbox::new();
    let (interpreter, installed) = virtualenv(&sandbox);
    sandbox.write(&format!("{installed}/quick/__init__.py"), TITLE).write("ref.py", TITLE);
    sandbox.write(&format!("{installed}/quick_title-1.0.dist-info/RECORD"), "quick/__init__.py,,\n");
    sandbox.write(&format!("{installed}/unused-3.0.dist-info/RECORD"), "not_quick/__init__.py,,\n");
    start(&sandbox);
    let check = |report| {
        let mut check = sandbox.command(&format!("check s --python quick:f --json {report}"));
        Run::of(check.env("TRIBUNAL_PYTHON", &interpreter)).exits(0);
    };
    check("old.json");
    let suite = &json(&sandbox, "old.json")["suites"][0];
    assert_eq!(suite["oracle"]["file"], "../ref.py");
    assert_eq!(suite["candidates"][0]["file"], "site-packages/quick/__init__.py");
    assert_eq!(suite["candidates"][0]["packages"], serde_json::json!({"quick_title": "1.0"}));
    let [old, new] =
        ["1.0", "2.0"].map(|it| sandbox.path(&format!("{installed}/quick_title-{it}.dist-info")));
    std::fs::rename(old, new).unwrap();
    check("new.json");
    sandbox.run("report new.json --baseline old.json").exits(0).says("quick_title").says("2.0");
}
