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

#[test]
fn add_and_check_agree_that_a_typo_or_another_class_is_no_pinned_rejection() {
    let function = |body: &str| format!("def f(x):\n    if x == 'odd': x.no_such_method\n    {body}\n");
    let sandbox = suite("io = 'text'", &function("raise ValueError(x)"), "rejects = ['Exception']");
    sandbox.write("port.py", function("raise ValueEror(x) if x == 'typo' else KeyError(x)")).freeze("s");
    let run = sandbox.feed("add s c --reject --lines --python port.py:f", "odd\ntypo\nkey").exits(0);
    run.says("differs on s::published::added::c-2, s::published::added::c-3\n");
    sandbox.run("check s --python port.py:f").exits(1).ends_with("1 passed, 2 failed");
    // With its own `rejects` the candidate's classes are not compared, but a typo still fails.
    let own = "[candidates.own]\npython = '../port.py:f'\nrejects = ['Exception']\n";
    sandbox.write("s/suite.toml", format!("{}\n{own}", sandbox.read("s/suite.toml")));
    sandbox.run("check s --candidate own --json report.json").exits(1).ends_with("2 passed, 1 failed");
    assert!(sandbox.read("report.json").contains("NameError is raised in place of ValueError"));
}

#[test]
fn a_group_is_frozen_and_locked_with_the_mistakes_that_it_holds() {
    let source = "class BaseExceptionGroup(Exception): exceptions = [AttributeError()]\n\
                  def f(x): raise BaseExceptionGroup";
    let sandbox = suite("io = 'text'", source, "rejects = ['Exception']");
    sandbox.write("port.py", source).freeze("s").add_lines("s", "c", &["a"]);
    sandbox.run("check s --no-oracle --python port.py:f").exits(0);
    sandbox.edit("s/cases/published/added.json", "[AttributeError]", "[AttributeError,NameError]");
    sandbox.run("check s --no-oracle --python port.py:f").exits(3).says("changed: the expected output");
}
