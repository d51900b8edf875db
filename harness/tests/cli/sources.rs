//! Corpora of file pairs, suites with no oracle, and several candidates at once.

use crate::support::Sandbox;

const SOURCES: &str = r#"reject_exit = [3]
[[sources]]
input = "vendor/valid/**/*.txt"
expect = "{stem}.out"
[[sources]]
input = "vendor/invalid/*.txt"
reject = true
"#;

const CANDIDATES: &str = r#"[candidates.right]
command = ["sh", "-c", "x=$(cat); [ $x = ! ] && exit 3; printf %s $x | tr a-z A-Z"]
[candidates.lax]
command = ["tr", "a-z", "A-Z"]
[candidates.idle]
command = ["cat"]
[candidates.idle-too]
command = ["cat", "-"]
"#;

fn draft() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s/suite.toml", format!("{SOURCES}{CANDIDATES}")).write("s/vendor/invalid/bad.txt", "!");
    sandbox.write("s/vendor/valid/deep/one.txt", "one").write("s/vendor/valid/deep/one.out", "ONE");
    sandbox
}

fn frozen() -> Sandbox {
    let sandbox = draft();
    sandbox.run("freeze s").exits(0).says("2 cases").says("there is no oracle");
    sandbox
}

#[test]
fn pairs_are_read_in_place_named_by_their_paths_and_locked() {
    let sandbox = frozen();
    assert!(!sandbox.path("s/cases").exists());
    sandbox.run("check s").exits(0).says("(no oracle: ").ends_with("2 passed, 0 failed");
    let run =
        sandbox.run("check s --candidate idle --skip *invalid*").exits(1).ends_with("0 passed, 1 failed");
    run.says("FAIL s::published::sources::vendor/valid/deep/one.txt").says("s/vendor/valid/deep/one.txt:1");
    sandbox.run("check s --skip *").exits(2).says("leaves no case");
    sandbox.run("check s --skip mistyped").exits(2).says("matches no case");
    sandbox
        .write("s/vendor/valid/deep/one.out", "one")
        .run("check s --candidate idle")
        .exits(3)
        .says("the expected output of");
    sandbox.run("freeze s").exits(3).says("--reason");
}

#[test]
fn a_missing_partner_or_an_empty_pattern_shows_the_path_that_was_tried() {
    for (file, complaint) in [
        ("s/vendor/valid/two.txt", "has no answer: there is no s/vendor/valid/two.out"),
        ("s/vendor/valid/two.out", "has no input: there is no s/vendor/valid/two.txt"),
    ] {
        draft().write(file, "two").run("freeze s").exits(2).says(complaint);
    }
    for (from, to, complaint) in [
        (
            "vendor/invalid",
            "vendor/invalids",
            "s/vendor/invalids/*.txt, an `input` under [[sources]], matches no file",
        ),
        ("**/*.txt", "**/*", "is both an input and an answer"),
        ("invalid/*.txt", "**/*.txt", "two [[sources]] match"),
        ("{stem}", "{base}", "suite.toml:2:1: `expect` is a path"),
        ("reject = true", "reject = false", "give either `expect`"),
        ("reject = true", "rejects = true", "unknown field `rejects`"),
    ] {
        draft().edit("s/suite.toml", from, to).run("freeze s").exits(2).says(complaint);
    }
}

#[test]
fn an_answer_may_be_named_after_the_whole_file_or_not_at_all() {
    for (expect, file) in
        [("{name}.gold", "one.txt.gold"), ("answer", "answer"), ("../answers/{stem}", "../answers/one")]
    {
        let sandbox = draft();
        sandbox
            .edit("s/suite.toml", "{stem}.out", expect)
            .write(&format!("s/vendor/valid/deep/{file}"), "ONE");
        sandbox.remove("s/vendor/valid/deep/one.out").run("freeze s").exits(0);
        sandbox.run("check s").exits(0).ends_with("2 passed, 0 failed");
    }
}

#[test]
fn except_leaves_inputs_out_and_must_match() {
    let sandbox = draft();
    sandbox
        .edit("s/suite.toml", "expect =", "except = ['**/later*']\nexpect =")
        .run("freeze s")
        .exits(2)
        .says("matches no input");
    sandbox
        .write("s/vendor/valid/later.txt", "")
        .write("s/vendor/valid/later.out", "")
        .run("freeze s")
        .exits(0)
        .says("2 cases");
}

/// The paths of the cases that one table finds among these files, or else the error.
fn found(table: &str, files: &str) -> Result<String, String> {
    let sandbox = Sandbox::new();
    sandbox.write("s/suite.toml", format!("[[sources]]\n{}", table.replace("; ", "\n")));
    files.split(' ').for_each(|file| _ = sandbox.write(&format!("s/{file}"), ""));
    let cases = tribunal::Suite::open(sandbox.path("s")).and_then(|suite| suite.cases());
    let cases = cases.map_err(|error| error.to_string())?;
    Ok(Vec::from_iter(cases.into_iter().map(|case| case.name)).join(" "))
}

#[test]
fn one_star_stays_in_its_folder_and_two_do_not() {
    let all = "v/a.txt v/old/kept/c.txt v/old/b.txt";
    for (patterns, expected) in [
        ("input = 'v/**.txt'", "v/a.txt v/old/b.txt v/old/kept/c.txt"),
        ("input = 'v/o**'", "v/old/b.txt v/old/kept/c.txt"),
        ("input = '{**c,**a}.txt'", "v/a.txt v/old/kept/c.txt"),
        ("input = 'v/*'", "v/a.txt"),
        ("input = 'v/old'", "v/old/b.txt v/old/kept/c.txt"),
        ("input = 'v/**'; except = ['v/old/*']", "v/a.txt v/old/kept/c.txt"),
        ("input = 'v/**'; except = ['**c.txt']", "v/a.txt v/old/b.txt"),
        ("input = 'v/**'; except = ['**/old']", "v/a.txt"),
        ("input = 'v/**'; except = ['v/old/*/']", "v/a.txt v/old/b.txt"),
    ] {
        assert_eq!(found(&format!("{patterns}; reject = true"), all).as_deref(), Ok(expected), "{patterns}");
    }
}

#[test]
fn an_answer_with_no_input_is_refused_in_every_layout() {
    for (input, expect, pair, lone) in [
        ("in/*.txt", "../want/{stem}.out", "in/a.txt want/a.out", "want/b.out"),
        ("in/*", "../want/{name}", "in/a.txt want/a.txt", "want/b.md"),
        ("*.txt", "../{stem}.out", "a.txt ../a.out", "../b.out"),
        ("*.txt", "{stem}.toml", "a.txt a.toml", "b.toml"),
        ("v/*.{md,txt}", "{stem}.out", "v/a.md v/a.out", "v/b.out"),
        ("v/**/*.txt", "want/{stem}.out", "v/a.txt v/want/a.out", "v/deep/want/b.out"),
        ("v/*/in/*.txt", "../out/{stem}", "v/x/in/a.txt v/x/out/a", "v/y/out/b"),
        ("v/*/input", "answer", "v/a/input v/a/answer", "v/b/answer"),
        ("v/in/*.txt", "../../w/{stem}/{stem}.out", "v/in/a.txt w/a/a.out w/a/notes.out", "w/b/b.out"),
        ("v/*.js'; except = ['v/*.out.js']#", "{stem}.out.js", "v/a.js v/a.out.js", "v/b.out.js"),
    ] {
        let table = format!("expect = '{expect}'; input = '{input}'");
        assert_eq!(found(&table, pair).as_deref(), Ok(pair.split(' ').next().unwrap()), "{table}");
        let error = found(&table, &format!("{pair} {lone}")).unwrap_err();
        assert!(error.contains(&format!("{lone} has no input")), "{error}");
    }
    let table = "input = 'in/*'; expect = '../want/{name}'; except = ['want/README', 'in/old*']";
    assert_eq!(found(table, "in/a want/a want/README in/old1 want/old1 want/old2").as_deref(), Ok("in/a"));
}

#[test]
fn sources_take_in_no_hidden_file() {
    let sandbox = draft();
    sandbox.edit("s/suite.toml", "vendor/invalid", "cases/hidden").write("s/cases/hidden/secret.txt", "!");
    sandbox.run("freeze s").exits(2).says("takes in a hidden file").never_says("secret");
}

#[test]
fn with_no_oracle_each_verb_says_what_it_needs() {
    let sandbox = frozen();
    for verb in ["fuzz s", "mutate s", "record s -- true"] {
        sandbox.run(verb).exits(2).says("has no [oracle] in its suite.toml, and needs one");
    }
    sandbox.feed("add s two", "two").exits(2).says("--expect");
    sandbox.write("answer", "TWO").feed("add s two --expect answer", "two").exits(0).says("agrees");
    sandbox.feed("add s three --reject", "?").exits(0).says("differs");
    sandbox.run("check s").exits(1).ends_with("3 passed, 1 failed");
    sandbox.write("s/cases/published/bare.json", r#"{"cases": [{"name": "bare", "input": "x"}]}"#);
    sandbox.run("freeze s").exits(2).says("s::published::bare::bare");
}

#[test]
fn an_oracle_cannot_be_dropped_without_a_reason() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/suite.toml", "[oracle]\npython = \"oracle.py:shout\"\nfiles = [\"fixtures/*\"]", "");
    sandbox.run("check shout").exits(3).says("removed: `oracle.python`");
    sandbox.run("freeze shout").exits(3).says("--reason");
}

#[test]
fn all_runs_every_candidate_and_diff_groups_them_by_answer() {
    let sandbox = frozen();
    sandbox
        .run("check s --all")
        .exits(1)
        .says("right: 2 of 2 ok")
        .says("lax: 1 of 2 ok")
        .ends_with("3 passed, 5 failed");
    let run =
        sandbox.run("diff s vendor/valid/deep/one.txt --all").exits(1).says("one.txt [idle, idle-too]\n");
    assert_eq!(run.says("one.txt [right, lax]\nno oracle").stdout.matches("  candidate  ").count(), 1);
    let run = sandbox.feed("diff s --input - --all", "new").exits(1).says("DIFFERS - [idle, idle-too]");
    run.says("compared with the first candidate, right").says("1 agree, 0 differ [lax]");
    sandbox.feed("diff s --input -", "new").exits(2).says("give several candidates");
}

#[test]
fn a_folder_of_pairs_is_not_taken_for_inputs() {
    let sandbox = Sandbox::shout();
    sandbox
        .write("pairs/a.txt", "a")
        .write("pairs/a.out", "A")
        .write("pairs/deep/b.txt", "b")
        .write("pairs/deep/b.out", "B");
    sandbox.run("add shout c --input pairs").exits(2).says("[[sources]]");
    sandbox.run("add shout c --input pairs/**/*.txt").exits(0).says("::c-a.txt, ").says("::c-deep/b.txt\n");
}

#[test]
fn init_writes_a_suite_with_no_oracle_or_with_a_program_as_one() {
    let sandbox = Sandbox::new();
    sandbox.run("init none --no-oracle -- cat").exits(0).says("it has no oracle");
    sandbox.write("x", "x").run("add none c --input x --expect x").exits(0);
    sandbox.run("check none").exits(0).says("no oracle");

    sandbox.write("loud.sh", "tr a-z A-Z\n");
    let mut init = sandbox.command("init command --oracle-command");
    crate::support::Run::of(init.arg("sh 'loud.sh'")).exits(0).says("locked: ../loud.sh");
    sandbox.feed("add command c", "a").exits(0).says("answer     A");
    sandbox.run("init worker --oracle-worker false").exits(2).says("did not start");
    sandbox.run("init neither").exits(2).says("--no-oracle");
    assert!(!sandbox.path("worker").exists());
}

#[test]
fn a_manifest_cannot_share_the_name_that_pairs_go_by() {
    let sandbox = draft();
    sandbox.write(
        "s/cases/published/sources.json",
        r#"{"cases": [{"name": "x", "input": "", "expected_output": ""}]}"#,
    );
    sandbox.run("freeze s").exits(2).says("sources.json has the name that the cases of [[sources]] go by");
}
