//! A suite that several people keep: merges, renames, large changes and bulk imports.

use crate::support::{Run, Sandbox};

fn git(sandbox: &Sandbox, arguments: &str) -> Run {
    let mut git = sandbox.program("git");
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").args([
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.org",
    ]);
    Run::of(git.args(arguments.split(' ')))
}

fn commit(sandbox: &Sandbox) {
    git(sandbox, "add -A").exits(0);
    git(sandbox, "commit -qm Change").exits(0);
}

/// Two branches of `shout` each run their `add` on an input, and are merged with a conflict.
fn merged(style: &str, ours: (&str, &str), theirs: (&str, &str)) -> Sandbox {
    let sandbox = Sandbox::shout();
    git(&sandbox, "init -q -b main").exits(0);
    commit(&sandbox);
    for (branch, (arguments, input)) in [("-b other", theirs), ("main", ours)] {
        git(&sandbox, &format!("checkout -q {branch}")).exits(0);
        sandbox.feed(&format!("add shout {arguments}"), input).exits(0);
        commit(&sandbox);
    }
    git(&sandbox, &format!("-c merge.conflictStyle={style} merge other")).exits(1);
    sandbox
}

#[test]
fn two_branches_that_add_cases_merge_with_a_plain_freeze() {
    for (style, place) in [
        ("merge", ""),
        ("diff3", ""),
        ("merge", " --manifest basics"),
        ("diff3", " --manifest basics"),
        ("merge", " --hidden"),
    ] {
        let [left, right] = ["secret-left", "secret-right"].map(|name| format!("{name}{place}"));
        let sandbox = merged(style, (&left, "left"), (&right, "right"));
        let runs = [
            sandbox.run("check shout").exits(2).says("a merge conflict starts here; `tribunal freeze`"),
            sandbox.run("freeze shout").exits(0).says("merged both sides").says("froze shout v1: 6 cases"),
            sandbox.run("check shout").exits(0).ends_with("6 passed, 0 failed"),
        ];
        assert!(!place.contains("hidden") || runs.iter().all(|run| !run.text().contains("secret")));
    }
}

#[test]
fn a_case_that_a_merge_would_lose_is_named() {
    let sandbox = merged("merge", ("same", "left"), ("same", "right"));
    let before = sandbox.snapshot("shout");
    sandbox.run("freeze shout").exits(2).says("would be lost").says("shout::published::added::same\n");
    assert_eq!(sandbox.snapshot("shout"), before);

    git(&sandbox, "checkout --ours shout/cases/published/added.json").exits(0);
    sandbox.run("check shout").exits(3).says("the lock has a merge conflict");
    sandbox.run("freeze shout").exits(3).says("removed: the case shout::published::added::same");
    sandbox.write("shout/cases/published/more.json", r#"{"cases": [{"name": "other", "input": "right"}]}"#);
    sandbox.run("freeze shout").exits(0).says("renamed: ").says("v1: 6 cases");
}

#[test]
fn a_rename_and_known_failures_merge_with_an_addition() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/port.py", "body.upper()", "body").feed("add shout first", "x").exits(0);
    git(&sandbox, "init -q -b main").exits(0);
    for (branch, name) in [("-B main", "base"), ("-b other", "left"), ("main", "right")] {
        git(&sandbox, &format!("checkout -q {branch}")).exits(0);
        if name == "left" {
            sandbox
                .edit("shout/cases/published/added.json", "first", "first-of-all")
                .run("freeze shout")
                .exits(0);
        }
        sandbox.feed(&format!("add shout {name}"), name).exits(0);
        sandbox.run("check shout --record-failures Later").exits(0);
        commit(&sandbox);
    }
    git(&sandbox, "merge other").exits(1);
    sandbox
        .run("freeze shout")
        .exits(0)
        .says("conflict in shout/known-failures/port.toml")
        .says("v1: 8 cases");
    sandbox.run("check shout").exits(0).ends_with("1 passed, 0 failed, 7 known to fail");
}

#[test]
fn a_list_is_merged_only_by_a_freeze_that_can_name_its_rules() {
    let sandbox = Sandbox::new();
    let rule = |input: &str| format!("[[rule]]\ninput = '{input}'\nreason = 'Later'\n");
    let conflict =
        format!("<<<<<<< HEAD\n{}=======\n's::published::a::b' = 'Later'\n>>>>>>> other\n", rule("x"));
    sandbox
        .write("s/suite.toml", "[candidates.port]\ncommand = ['cat']")
        .write("s/known-failures/port.toml", &conflict);
    sandbox.write("s/cases/published/a.json", r#"{"cases": [{"name": "b", "input": "b"}]}"#);
    sandbox.run("freeze s").exits(2).says("to fill in an answer");
    assert_eq!(sandbox.read("s/known-failures/port.toml"), conflict);
    sandbox.edit("s/cases/published/a.json", r#""input""#, r#""expected_output": "B", "input""#);
    sandbox
        .run("freeze s")
        .exits(0)
        .says(r#"kept the rule { input = "x", reason = "Later" }, which only one side"#);
    sandbox.run("check s").exits(0).ends_with("0 passed, 0 failed, 1 known to fail");
}

#[test]
fn a_list_does_not_show_that_a_hidden_case_has_a_published_input() {
    let sandbox = Sandbox::new();
    let manifest =
        |name| format!(r#"{{"cases": [{{"name": "{name}", "input": "a", "expected_output": "A"}}]}}"#);
    sandbox
        .write("s/cases/published/a.json", manifest("open"))
        .write("s/cases/hidden/a.json", manifest("secret"));
    sandbox.write("s/suite.toml", "[candidates.port]\ncommand = ['cat']").freeze("s");
    sandbox.run("check s --record-failures Later").exits(0).says("2 known to fail");
    let list = sandbox.read("s/known-failures/port.toml");
    let digests = Vec::from_iter(list.lines().filter_map(|line| Some(line.split_once("answer = ")?.1)));
    assert!(digests.len() == 2 && digests[0] != digests[1], "{list}");
}

#[test]
fn a_marker_in_any_other_file_is_named_as_one() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/suite.toml", "[options]", "<<<<<<< HEAD\n=======\n>>>>>>> other\n[options]");
    sandbox.run("check shout").exits(2).says("suite.toml:4:1: this is a marker of a merge conflict");
}

#[test]
fn cases_that_change_places_need_no_reason_and_keep_their_known_failures() {
    let sandbox = Sandbox::shout();
    sandbox
        .edit("shout/port.py", "body.upper()", "body")
        .run("check shout --record-failures Later --json old.json")
        .exits(0);
    let list = "shout/known-failures/port.toml";
    sandbox.write(list, format!("# Kept\r\n{}", sandbox.read(list).replace('\n', "\r\n")));
    let basics = "shout/cases/published/basics.json";
    let swapped = sandbox
        .read(basics)
        .replace("\"word\"", "\"was\"")
        .replace("\"digits\"", "\"word\"")
        .replace("\"was\"", "\"digits\"");
    sandbox.write(basics, swapped).run("check shout").exits(3).says("renamed: ");
    sandbox
        .run("freeze shout")
        .exits(0)
        .says("renamed: shout::published::basics::word to shout::published::basics::digits")
        .says(" v1: ");
    sandbox.run("check shout --json new.json").exits(0).ends_with("1 passed, 0 failed, 3 known to fail");
    assert!(
        sandbox
            .read(list)
            .starts_with("# Kept\r\n\"shout::published::basics::digits\" = { reason = \"Later\"")
    );
    let run = sandbox.run("report new.json --baseline old.json").exits(0).says("Renamed: 2");
    run.says("are as in the baseline").never_says("Newly").never_says("Removed");

    // What else changes with a name still needs its reason.
    sandbox
        .edit(basics, "\"doubled\", \"covers\": [\"SH-2\"]", "\"twice\"")
        .run("freeze shout")
        .exits(3)
        .says("which was");
}

#[test]
fn a_large_change_is_summed_up_by_kind() {
    let sandbox = Sandbox::shout();
    let lines = String::from_iter((0..40).map(|number| format!("line {number}\n")));
    sandbox.feed("add shout old --lines", lines).exits(0);
    let added = "shout/cases/published/added.json";
    sandbox.write(added, sandbox.read(added).replace("\"old-", "\"new-")).remove("shout/cases/hidden");
    let run = sandbox.run("freeze shout").exits(3).says("in all: 40 cases renamed or moved, 1 case removed");
    assert!(run.says("and 30 more, which --full lists").stdout.lines().count() < 20);
    assert_eq!(sandbox.run("freeze shout --full").stdout.matches("renamed: ").count(), 40);
}

#[test]
fn freeze_names_unused_files_a_broken_control_and_a_lost_lock() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/cases/published/data/left.bin", "").write("shout/cases/hidden/data/secret.bin", "");
    sandbox
        .write("shout/controls/quiet.toml", "mistake = 'Quiet'\n[[edit]]\nfind = '.upper()'\nreplace = ''\n");
    sandbox
        .run("freeze shout")
        .exits(0)
        .says("no case uses a hidden file, shout/cases/published/data/left.bin")
        .never_says("broken");
    sandbox.edit("shout/oracle.py", "body.upper()", "bytes.upper(body)");
    sandbox
        .run("freeze shout --reason Style")
        .exits(0)
        .says("a control is broken: shout/controls/quiet.toml:3:8");
    let run = sandbox.remove("shout/suite.lock").run("check shout").exits(3);
    assert!(run.stdout.find("restore it").unwrap() < run.stdout.find("tribunal freeze").unwrap());
    sandbox.run("freeze shout").exits(0).says("restore that from version control");
}

#[test]
fn a_bulk_add_keeps_the_good_inputs_and_lists_the_bad() {
    let sandbox = Sandbox::new();
    sandbox
        .write("oracle.py", "def f(size): return 6 // size")
        .run("init s --oracle oracle.py:f --io json")
        .exits(0);
    let run = sandbox
        .feed("add s c --lines", "1\n0\n2\r\n \r\n\n")
        .exits(3)
        .says("added s::published::added::c-1, s::published::added::c-3\n");
    run.says("1 input could not be added").says("added::c-2: the oracle gives no answer");
    sandbox.feed("add s d --lines", "0\n[]").exits(3).says("2 inputs could not be added");
    sandbox.run("init calls --oracle oracle.py:f --io values").exits(0);
    sandbox.feed("add calls c --lines", "f(1)\nf(\nf(2)").exits(2).says("the input `c-2`");
    sandbox.write("port.py", "def f(size): return 6 // size");
    sandbox.run("check s calls --python port.py:f").exits(0).ends_with("4 passed, 0 failed");
    sandbox.feed("add s e --lines", "1\n".repeat(1_000_001)).exits(2).says("over 1000000 lines");
}
