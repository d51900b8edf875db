//! The lock: each kind of edit makes the suite untrusted, and is named.

use crate::support::{BASICS, EDITS, Sandbox};

#[test]
fn each_edit_exits_3_and_is_named() {
    for (edit, named) in EDITS {
        let sandbox = Sandbox::shout();
        edit(&sandbox);
        for command in
            ["check shout", "check shout --no-oracle --filter digits", "coverage shout", "diff shout digits"]
        {
            sandbox.run(command).exits(3).says(named);
        }
    }
}

#[test]
fn a_change_is_named_exactly() {
    let sandbox = Sandbox::shout();
    sandbox.edit(BASICS, "\"pinned\": true, ", "");
    sandbox.write("shout/fixtures/new/more.txt", "").remove("shout/fixtures/table.txt");
    sandbox.edit("shout/suite.toml", "[options]", "accept_exit = [0, 1]\n[options]");
    sandbox.write(
        "shout/cases/published/more.json",
        r#"{"cases": [{"name": "n", "input": "", "expected_output": "\n"}]}"#,
    );
    sandbox.run("check shout").exits(3).says(
        "  | changed: `accept_exit` in suite.toml
  | added: the oracle's file fixtures/new/more.txt
  | removed: the oracle's file fixtures/table.txt
  | changed: `covers`, `pinned` or `note` of shout::published::basics::word (SH-1)
  | added: the case shout::published::more::n
  | undo",
    );
}

#[test]
fn each_setting_that_bears_on_the_contract_is_locked() {
    let edits = [
        ("twice = false", "twice = true", "options.twice"),
        ("SH-[0-9]+", "SH-[0-9]", "requirement_pattern"),
        ("[options]", "reject_exit = [7]\n[options]", "reject_exit"),
        ("[options]", "reject_stderr = \"no\"\n[options]", "reject_stderr"),
        ("[options]", "io = { input = \"text\", output = \"bytes\" }\n[options]", "io"),
        ("[oracle]", "[oracle]\nrejects = [\"Exception\"]", "oracle.rejects"),
        ("[oracle]", "[oracle]\naccept_exit = []", "oracle.accept_exit"),
        ("\"oracle.py:shout\"", "\"port.py:shout\"", "oracle.python"),
        ("spec = \"SPEC.md\"", "", "spec"),
    ];
    let sandbox = Sandbox::shout();
    let config = sandbox.read("shout/suite.toml");
    for (from, to, key) in edits {
        sandbox.write("shout/suite.toml", &config).edit("shout/suite.toml", from, to);
        sandbox.run("check shout").exits(3).says(&format!("`{key}` in suite.toml"));
    }
}

#[test]
fn what_does_not_bear_on_the_contract_is_not_locked() {
    let sandbox = Sandbox::shout();
    sandbox.edit(
        "shout/suite.toml",
        "[options]",
        "# Slow machines.\ntimeout = \"1m\"\nio = \"bytes\"\n[options]",
    );
    sandbox.edit(
        "shout/suite.toml",
        "[oracle]",
        "[candidates.other]\ncommand = [\"cat\"]\n[oracle]\nrejects = []",
    );
    sandbox.edit(BASICS, "\"input\": \"123\"", "\"twice\": false, \"input_hex\": \"313233\"");
    sandbox.write("shout/fixtures/.DS_Store", "").copy(sandbox.path("shout"), "renamed");
    sandbox.run("check renamed --candidate port").exits(0);
}

#[test]
fn line_ends_count_in_fixtures_but_not_in_sources() {
    let sandbox = Sandbox::shout();
    for file in ["shout/oracle.py", "shout/SPEC.md"] {
        sandbox.write(file, sandbox.read(file).replace('\n', "\r\n"));
    }
    sandbox.run("check shout").exits(0);
    sandbox
        .write("shout/fixtures/table.txt", "one\r\n")
        .run("check shout")
        .exits(3)
        .says("fixtures/table.txt");
    sandbox.write("shout/fixtures/table.txt", "one\n").edit("shout/SPEC.md", "SH-2", "\rSH-2");
    sandbox.run("check shout").exits(3).says("the SPEC");
}

#[test]
fn a_command_oracle_is_locked_with_the_files_that_it_names() {
    let sandbox = Sandbox::shout();
    let script = "import sys\nfrom port import shout\nsys.stdout.buffer.write(shout(sys.stdin.buffer.read(), len(sys.argv) > 1))\n";
    sandbox.write("shout/main.py", script);
    sandbox.edit(
        "shout/suite.toml",
        "python = \"oracle.py:shout\"",
        "command = [\"python3\", \"-B\", \"main.py\"]",
    );
    sandbox.run("freeze shout --reason command").exits(0);
    sandbox
        .edit("shout/main.py", "import sys", "import sys ")
        .run("check shout")
        .exits(3)
        .says("file main.py");
}

#[test]
fn a_command_oracle_that_runs_a_module_is_locked_with_it() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/main.py", "print(input().upper())").remove(BASICS);
    sandbox.edit(
        "shout/suite.toml",
        "python = \"oracle.py:shout\"",
        "command = ['python3', '-B', '-m', 'main']",
    );
    sandbox.run("freeze shout --reason module").exits(0);
    sandbox.edit("shout/main.py", "(", "( ").run("check shout").exits(3).says("file main.py");
}

#[test]
fn a_wide_glob_locks_neither_the_lock_nor_the_manifests_nor_the_port() {
    let sandbox = Sandbox::shout();
    sandbox
        .edit("shout/suite.toml", "fixtures/*", "*")
        .run("freeze shout --reason all")
        .exits(0)
        .never_says("secret");
    sandbox.edit("shout/port.py", "def ", "def  ").run("check shout").exits(0);
    sandbox.write("shout/other.py", "").run("check shout").exits(3).says("other.py");
}

#[test]
fn a_case_with_no_answer_fails() {
    let sandbox = Sandbox::shout();
    sandbox.edit(BASICS, ", \"expected_output\": \"123\\n\"", "");
    sandbox.run("check shout").exits(3).says("has no frozen answer").ends_with("3 passed, 1 failed");
}

#[test]
fn a_damaged_lock_is_untrusted_and_a_later_one_is_refused() {
    let sandbox = Sandbox::shout();
    let lock = sandbox.read("shout/suite.lock");
    let line = lock.lines().position(|line| line.starts_with("case")).unwrap() + 1;
    sandbox
        .edit("shout/suite.lock", "case\t", "<<<<<<< HEAD\ncase\t")
        .run("check shout")
        .exits(3)
        .says(&format!("suite.lock:{line}:1: the lock has a merge conflict"));
    sandbox.write("shout/suite.lock", "").run("check shout").exits(3).says("lacks its `format`");
    sandbox
        .write("shout/suite.lock", lock.replace("version\t1\n", ""))
        .run("check shout")
        .exits(3)
        .says("`version`");
    sandbox.write("shout/suite.lock", lock.replace("format\t1", "format\t2"));
    sandbox.run("check shout").exits(2).says("a later Tribunal");
    sandbox.run("freeze shout --reason downgrade").exits(2).says("a later Tribunal");
}

/// Locks that users have stored must keep matching, so these bytes never change within a format.
#[test]
fn format_1_is_stable() {
    assert_eq!(Sandbox::shout().read("shout/suite.lock"), include_str!("../stored/format-1.lock"));
}

#[test]
fn a_long_list_of_changes_is_cut_after_fifty() {
    let sandbox = Sandbox::shout();
    let add_fixtures =
        |count| (0..count).for_each(|index| _ = sandbox.write(&format!("shout/fixtures/{index}"), ""));
    add_fixtures(50);
    sandbox.run("coverage shout").exits(3).never_says("| and ");
    add_fixtures(53);
    sandbox.run("coverage shout").exits(3).says("| and 3 more\n");
}

#[test]
fn a_missing_spec_is_a_removal_and_an_unreadable_one_is_an_error() {
    let sandbox = Sandbox::shout();
    sandbox.remove("shout/SPEC.md").run("check shout").exits(3).says("removed: the SPEC, SPEC.md");
    sandbox.write("shout/SPEC.md/inside", "").run("check shout").exits(2).says("cannot read shout/SPEC.md");
}
