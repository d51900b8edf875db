//! `add`: new cases, their answers, and what it refuses.

use crate::support::{BASICS, SHOUT_PUBLISHED, Sandbox};

const ADDED: &str = "shout/cases/published/added.json";

#[test]
fn a_case_gets_the_oracles_answer_and_is_locked() {
    let sandbox = Sandbox::shout();
    let run = sandbox.feed("add shout new --set twice=true --covers SH-2 --note 'Why not.'", "é\u{2028}x");
    run.exits(0).says("added shout::published::added::new").says("the candidate port agrees");
    let expected = r#"{
  "cases": [
    {
      "name": "new",
      "note": "Why not.",
      "covers": ["SH-2"],
      "twice": true,
      "input": "é\u2028x",
      "expected_output": "é\u2028Xé\u2028X\n"
    }
  ]
}
"#;
    assert_eq!(sandbox.read(ADDED), expected);
    sandbox.run("check shout").exits(0).says("shout v1").ends_with("5 passed, 0 failed");
}

#[test]
fn it_follows_the_manifests_style_and_picks_hex_for_bytes() {
    let sandbox = Sandbox::shout();
    sandbox.write("raw", b"\xffa").run("add shout raw --input raw --manifest basics").exits(0);
    let line =
        ",\n    {\"name\": \"raw\", \"input_hex\": \"ff61\", \"expected_output_hex\": \"ff410a\"}\n  ]";
    assert_eq!(sandbox.read(BASICS), SHOUT_PUBLISHED.replace("\n  ]", line));
}

#[test]
fn the_answer_never_comes_from_the_candidate() {
    let sandbox = Sandbox::shout();
    sandbox
        .feed("add shout new -- cat", "quiet")
        .exits(0)
        .says("the candidate cat differs")
        .says("candidate  quiet");
    assert!(sandbox.read(ADDED).contains("QUIET"));
}

#[test]
fn it_says_which_controls_the_case_catches() {
    let sandbox = Sandbox::shout();
    for (name, replace) in [("title", "body.title()"), ("strips", "body.upper().strip()")] {
        let control = format!("mistake = 'm'\n[[edit]]\nfind = 'body.upper()'\nreplace = '{replace}'\n");
        sandbox.write(&format!("shout/controls/{name}.toml"), control);
    }
    sandbox.feed("add shout spaced", " a ").exits(0).says("this catches 1 of 2 controls: strips\n");
}

#[test]
fn an_expected_answer_is_pinned_and_the_oracle_must_agree() {
    let sandbox = Sandbox::shout();
    sandbox
        .write("answer", "HI")
        .feed("add shout hi --expect answer", "hi")
        .exits(3)
        .says("disagrees with the pinned");
    assert!(!sandbox.path(ADDED).exists());
    sandbox.write("answer", "HI\n").feed("add shout hi --expect answer", "hi").exits(0);
    assert!(sandbox.read(ADDED).contains("\"pinned\": true"));
}

#[test]
fn refusals_write_nothing() {
    let sandbox = Sandbox::shout();
    let before = sandbox.write("two", "a\nb\n").snapshot("shout");
    sandbox.feed("add shout word", "new").exits(2).says("taken, by shout::published::basics::word");
    sandbox.feed("add shout new", "abc").exits(2).says("basics::word already has this input");
    sandbox.feed("add shout new --covers SH-9", "x").exits(2).says("SH-9 is not a requirement id");
    sandbox.feed("add shout new --set twice=2", "x").exits(2).says("takes a boolean");
    sandbox.feed("add shout new --set thrice", "x").exits(2).says("no option `thrice`");
    sandbox.feed("add shout new --manifest ../../up", "x").exits(2).says("a manifest's name");
    sandbox.feed("add shout ''", "x").exits(2).says("needs a name");
    sandbox.feed("add shout new -- no-such-program", "x").exits(2).says("no-such-program");
    sandbox.run("add shout new --input two --lines --expect two").exits(2).says("one input");
    sandbox.run("add shout new --lines").exits(2).says("no lines");
    sandbox.feed("add shout new --lines", "a\rb\r").exits(2).says("end in CR alone");
    assert_eq!(sandbox.snapshot("shout"), before);
    sandbox.feed("add shout new --set twice", "abc").exits(0);
}

#[test]
fn it_refuses_a_suite_whose_lock_does_not_match() {
    let sandbox = Sandbox::shout();
    let before = sandbox.edit("shout/SPEC.md", ".", "!").snapshot("shout");
    sandbox.feed("add shout new", "x").exits(3).says("changed: the SPEC");
    assert_eq!(sandbox.snapshot("shout"), before);
}

#[test]
fn an_answer_that_differs_between_processes_is_refused() {
    let sandbox = Sandbox::shout();
    sandbox.edit(
        "shout/oracle.py",
        "    return",
        "    if body == b'hash': return b'%d' % hash('x')\n    return",
    );
    sandbox.run("freeze shout --reason hashing").exits(0);
    sandbox.feed("add shout new", "hash").exits(3).says("not deterministic");
}

#[test]
fn a_broken_default_candidate_does_not_block_it() {
    let sandbox = Sandbox::shout();
    sandbox
        .write("shout/port.py", "def (")
        .feed("add shout new", "x")
        .exits(0)
        .says("not tried")
        .says("SyntaxError");
}

#[test]
fn a_folder_gives_a_case_for_each_file() {
    let sandbox = Sandbox::shout();
    sandbox
        .write("in/a.txt", "a\r\n")
        .write("in/sub/b", "")
        .write("in/known", "abc")
        .write("in/.DS_Store", "litter");
    let run = sandbox.run("add shout file --input in").exits(0);
    let run = run.says("added shout::published::added::file-a.txt, shout::published::added::file-sub/b\n");
    run.says("refused as repeats: shout::published::added::file-known (as shout::published::basics::word)");
    assert!(sandbox.read(ADDED).contains(r#""input": "a\r\n""#));
    sandbox.run("check shout").exits(0).ends_with("6 passed, 0 failed");
}

#[test]
fn lines_give_the_same_cases_however_the_list_was_saved() {
    let manifests = ["a\n\n b\na\n", "\u{feff}a\r\n\r\n b\r\na"].map(|list| {
        let sandbox = Sandbox::shout();
        sandbox
            .feed("add shout line --lines", list)
            .exits(0)
            .says("line-3\n")
            .says("line-4 (as shout::published::added::line-1)");
        sandbox.read(ADDED)
    });
    assert_eq!(manifests[0], manifests[1]);
    assert!(manifests[0].contains(r#""input": " b""#));
}

#[test]
fn a_manifest_is_found_whatever_the_case_of_its_extension() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/cases/published/basics.JSON", SHOUT_PUBLISHED).remove(BASICS);
    sandbox.feed("add shout new --manifest basics", "x").exits(0);
    sandbox.run("check shout").exits(0).ends_with("5 passed, 0 failed");
}

#[test]
fn a_manifest_saved_while_the_candidate_runs_is_kept() {
    let sandbox = Sandbox::shout();
    let run = sandbox.feed(&format!("add shout new --manifest basics -- sh -c 'echo >> {BASICS}'"), "x");
    run.exits(2).says("the manifest was edited while");
    assert_eq!(sandbox.read(BASICS), format!("{SHOUT_PUBLISHED}\n"));
}

#[test]
fn a_manifest_saved_while_the_oracle_runs_is_kept() {
    let sandbox = Sandbox::shout();
    let save =
        "    if body == b'x': open('cases/published/basics.json', 'w').write('{\"cases\": []}')\n    return";
    sandbox.edit("shout/oracle.py", "    return", save).run("freeze shout --reason saves").exits(0);
    sandbox.feed("add shout new --manifest basics", "x").exits(2).says("was edited while the oracle ran");
    assert_eq!(sandbox.read(BASICS), "{\"cases\": []}");
}
