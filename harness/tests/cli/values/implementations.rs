//! Calls reach every kind of implementation.

use super::{loosen, pair};
use crate::manual::example;
use crate::support::{Run, Sandbox, python};

const SCALE: &str = "def f(items, factor=2, *, tag=None): return [item * factor for item in items]";

#[test]
fn a_command_gets_plain_json_with_the_oracles_order_and_defaults() {
    let sandbox = pair(SCALE, SCALE, &["f([1, 2])", "f(factor=3, items=[1])"]);
    let script = "import json, sys\ncall = json.load(sys.stdin)\nitems, factor, tag = call['args']\n\
                  assert call['call'] == 'f'\nprint(json.dumps([item * factor for item in items]))";
    sandbox.write("cli.py", script).run("check s -- python3 cli.py").exits(0);
    sandbox.run("check s -- echo '[2, 4'").exits(1).says("unusable output");
    sandbox.feed("add s bad", "f(1)").exits(0).says("TypeError");
    let check = |reply: &str| {
        sandbox.run(&format!(r#"check s --filter bad -- echo '{{"$steps": [{{"raised": {reply}}}]}}'"#))
    };
    check("[]").exits(0);
    check(r#"["TypeError"]"#).exits(0);
    check(r#"["ValueError"]"#).exits(1);
}

#[test]
fn a_rust_function_needs_no_python_once_the_suite_is_frozen() {
    let (sandbox, port) = (Sandbox::new(), example("close-matches-port"));
    sandbox
        .run(&format!("init s --oracle difflib:get_close_matches --io values --worker -- {}", port.display()))
        .exits(0);
    sandbox
        .feed("add s c", "get_close_matches('appel', cutoff=0.5, possibilities=['ape', 'apple', 'peach'])")
        .exits(0);
    Run::of(sandbox.command("check s --no-oracle").env("TRIBUNAL_PYTHON", "no-such-python")).exits(0);
    // What neither side can take is no finding, but a case must be answered.
    let unfit = "get_close_matches(1, [2])";
    sandbox.feed("diff s --input -", unfit).exits(2).says("PASSED OVER");
    sandbox.feed("add s unfit", unfit).exits(0);
    sandbox.run("check s").exits(1).says("undecodable input");
}

#[test]
#[ignore = "needs node"]
fn javascript_may_print_a_whole_float_as_an_integer() {
    let sandbox = pair(SCALE, SCALE, &["f([1.0, 0.25, 1e20, 5e20])"]);
    let script = "const [items, factor] = JSON.parse(require('fs').readFileSync(0)).args;\n\
                  console.log(JSON.stringify(items.map((item) => item * factor)));";
    sandbox
        .write("port.js", script)
        .run("check s -- node port.js")
        .exits(1)
        .says("2 in place of 2.0")
        .says("number-type");
    loosen(&sandbox, "ignore = ['number-type']");
    sandbox.run("check s -- node port.js").exits(0);
}

#[test]
fn two_versions_of_a_package_each_run_in_their_own_virtualenv() {
    let sandbox = Sandbox::new();
    for (venv, answer) in [("old", "[n]"), ("new", "[n or None]")] {
        Run::of(sandbox.program(python()).args(["-m", "venv", "--without-pip", venv])).exits(0);
        let script = format!(
            "import site; open(site.getsitepackages()[0] + '/package.py', 'w').write('def f(n): return {answer}')"
        );
        Run::of(sandbox.program(sandbox.path(venv).join("bin/python")).args(["-c", &script])).exits(0);
    }
    let sides =
        "--oracle package --oracle-interpreter old/bin/python --python package --interpreter new/bin/python";
    sandbox.run(&format!("init s {sides}")).exits(0);
    assert!(sandbox.read("s/suite.toml").contains("interpreter = \"../new/bin/python\""));
    sandbox.feed("add s c --lines", "f(1)\nf(0)").exits(0);
    sandbox.run("check s").exits(1).says("None in place of 0").ends_with("1 passed, 1 failed");
    sandbox
        .run("check s --python package --interpreter new/bin/python")
        .exits(1)
        .says("--interpreter new/bin/python --python package");
    sandbox
        .run("check s --python package --interpreter old/bin/python")
        .exits(2)
        .says("the oracle's own function");
    let lost = sandbox.run("check s --python package --interpreter gone/bin/python").exits(2);
    assert_eq!(lost.text().matches("gone/bin/python").count(), 1);
    sandbox.edit("s/suite.toml", "../old/", "../new/").run("freeze s").exits(3).says("oracle.interpreter");
}
