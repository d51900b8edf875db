//! `known-failures/oracle.toml`: the pinned cases on which the oracle itself is wrong.

use crate::support::Sandbox;

const LIST: &str = "s/known-failures/oracle.toml";

/// The oracle should give `BIG` for `big`, and `BOOM` for `boom`.
fn draft() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s/suite.toml",
        "io = 'text'\n[oracle]\npython = 'oracle.py:f'\n[candidates.port]\npython = 'port.py:f'\n",
    );
    sandbox.write(
        "s/oracle.py",
        "def f(text):\n    assert text != 'boom'\n    return 'wrong' if text == 'big' else text.upper()\n",
    );
    sandbox.write("s/port.py", "def f(text): return text.upper()").write(
        "s/cases/published/all.json",
        r#"{"cases": [{"name": "a", "input": "a"},
            {"name": "big", "pinned": true, "input": "big", "expected_output": "BIG"},
            {"name": "boom", "pinned": true, "input": "boom", "expected_output": "BOOM"}]}"#,
    );
    sandbox
}

/// With the entries that `freeze` prints.
fn listed() -> Sandbox {
    let sandbox = draft();
    let run = sandbox.run("freeze s").exits(3);
    let entries =
        run.stderr.lines().filter_map(|line| Some(line.split_once("known-failures/oracle.toml: ")?.1));
    sandbox.write(LIST, Vec::from_iter(entries).join("\n").replace("\"\"", "\"A bug\""));
    sandbox.run("freeze s").exits(0).says("known to be wrong on 2");
    sandbox
}

#[test]
fn the_pinned_answer_alone_judges_the_candidate() {
    let sandbox = listed();
    assert!(sandbox.read("s/cases/published/all.json").contains("BIG"));
    sandbox
        .run("check s")
        .exits(0)
        .says("the oracle is known to be wrong on 2 pinned cases")
        .ends_with("3 passed, 0 failed");
    sandbox.run("diff s big").exits(0).says("the oracle is known to be wrong");
    sandbox
        .edit("s/cases/published/all.json", "\"name\": \"big\"", "\"name\": \"large\"")
        .run("freeze s")
        .exits(0);
    assert!(sandbox.read(LIST).contains("all::large"));
    sandbox.write("s/port.py", "def f(text): return 'wrong' if text == 'big' else text.upper()");
    sandbox.run("check s").exits(1).says("the candidate is wrong").ends_with("2 passed, 1 failed");
}

#[test]
fn an_entry_that_is_no_longer_true_fails_the_run() {
    let sandbox = listed();
    let list = sandbox.read(LIST);
    sandbox
        .write(LIST, format!("{list}\n\"s::published::all::a\" = \"No\""))
        .run("check s")
        .exits(3)
        .says("oracle.toml lists the case");
    sandbox
        .write(LIST, format!("{list}\n\"s::published::all::gone\" = \"No\""))
        .run("check s")
        .exits(1)
        .says("STALE");
    sandbox
        .write(LIST, format!("{list}\n[[rule]]\ninput = 'a'\nreason = 'No'"))
        .run("check s")
        .exits(2)
        .says("no rule");
    sandbox
        .write(LIST, &list)
        .edit("s/oracle.py", "'wrong'", "'worse'")
        .run("freeze s --reason x")
        .exits(3)
        .says("all::big");
    sandbox
        .edit("s/oracle.py", "'worse'", "'BIG'")
        .run("freeze s --reason x")
        .exits(3)
        .says("oracle.toml lists the case");
}

#[test]
fn nothing_that_is_made_from_the_oracle_is_caught_by_its_own_mistake() {
    let sandbox = listed();
    sandbox.write("s/controls/idle.toml", "mistake = 'None'\n[[edit]]\nfind = 'def f'\nreplace = 'def  f'\n");
    sandbox.run("controls s").exits(1).says("NOT CAUGHT");
    sandbox.run("mutate s --runs 0 --full").exits(1).never_says("all::big").never_says("all::boom");
}

#[test]
fn the_list_needs_an_oracle_and_no_candidate_of_that_name() {
    listed()
        .edit("s/suite.toml", "candidates.port", "candidates.oracle")
        .run("check s")
        .exits(2)
        .says("rename the candidate");
    listed()
        .edit("s/suite.toml", "[oracle]", "[candidates.first]")
        .run("check s")
        .exits(2)
        .says("the suite must have one");
}
