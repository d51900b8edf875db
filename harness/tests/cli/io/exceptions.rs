//! The class of an exception is part of the answer.

use super::{frozen, suite};

#[test]
fn the_candidates_must_be_the_oracles_or_a_subclass() {
    let function = |class: &str| format!("def f(x):\n    if x != 'fine': raise {class}\n    return x");
    let sandbox = suite("io = 'text'", &function("LookupError(x)"), "rejects = ['Exception']");
    frozen(&sandbox, "", "a");
    sandbox.feed("add s accepted", "fine").exits(0);
    assert!(sandbox.read("s/cases/published/added.json").contains(r#""expected_reject": "LookupError""#));
    for (raised, code) in [("LookupError", 0), ("KeyError", 0), ("ValueError", 1), ("Exception", 1)] {
        sandbox.write("port.py", function(raised));
        for verb in ["check s", "check s --no-oracle", "diff s --input port.py", "fuzz s --runs 20 --first"] {
            sandbox.run(&format!("{verb} --python port.py:f")).exits(code).says(if code == 1 {
                raised
            } else {
                ""
            });
        }
    }
}

#[test]
fn the_frozen_class_is_locked_and_must_be_a_name() {
    let sandbox = suite("io = 'text'", "def f(x): raise KeyError(x)", "rejects = ['KeyError']");
    frozen(&sandbox, "", "a");
    let check = |from, to| {
        sandbox.edit("s/cases/published/added.json", from, to).run("check s --python s/oracle.py:f")
    };
    check("\"KeyError\"", "true").exits(3).says("changed: the expected output");
    check("true", "\"true\"").exits(2).says("the name of an exception's class");
}
