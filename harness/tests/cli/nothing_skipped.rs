//! No suite, manifest, control or list is passed over because of where it lies or what it is called.

use std::os::unix::fs::symlink;

use crate::support::{BASICS, Run, SHOUT_PUBLISHED, Sandbox};

#[test]
fn a_manifest_in_any_notation_or_near_place_is_refused_by_name() {
    let sandbox = Sandbox::shout();
    let commented = format!("/* Mine. */\n// More.\n{SHOUT_PUBLISHED}");
    for (place, text) in [
        ("more.json", SHOUT_PUBLISHED),
        ("cases/more.json", SHOUT_PUBLISHED),
        ("published/more.json", SHOUT_PUBLISHED),
        ("case/published/more.json", SHOUT_PUBLISHED),
        ("cases/published/more.jsn", SHOUT_PUBLISHED),
        ("cases/published/more.jsonc", &commented),
        ("cases/published/more.json5", "{cases: [{name: 'a', input: 'a'},]}"),
        ("cases/published/more.yaml", "---\ncases:\n  - input: a\n    name: a\n"),
        ("cases/more.toml", "[[cases]]\nname = 'a'\ninput_hex = '61'\n"),
    ] {
        let path = format!("shout/{place}");
        sandbox.write(&path, text).run("check shout").exits(2).says(&format!("{path} would never run"));
        sandbox.remove(&path);
    }
    sandbox.write("shout/cases/hidden/secret.yml", "cases:\n- input: secret\n");
    sandbox.run("check shout").exits(2).says("would never run").never_says("secret");
}

#[test]
fn other_files_are_left_alone() {
    let sandbox = Sandbox::shout();
    let reader = r#"{"cases": [{"name": "a", "input_file": "cases/../cases/data.json"}]}"#;
    sandbox
        .write("shout/cases/data.json", SHOUT_PUBLISHED)
        .write("shout/cases/published/reader.json", reader)
        .write("shout/cases/index.json", r#"{"cases": ["word"], "input": "bytes"}"#)
        .write("shout/cases/README.md", format!("# Cases\n\nLike this:\n{SHOUT_PUBLISHED}"))
        .write("shout/cases/published/#basics.json#", SHOUT_PUBLISHED)
        .write("shout/controls/README.md", "Each has:\nmistake = '...'\ncommand = []\n");
    symlink("me@host.123", sandbox.path("shout/cases/published/.#basics.json")).unwrap();
    sandbox.run("freeze shout").exits(0);
    for _ in 0..2 {
        sandbox.run("check shout --controls --json shout/r.json -- cat").exits(1);
    }
}

#[test]
fn a_control_astray_is_refused_by_name() {
    let sandbox = Sandbox::shout();
    for (place, text) in [
        ("echo.toml", "mistake = 'Echoes.'\ncommand = ['cat']"),
        ("control/echo.toml", "mistake = 'Echoes.'\ncommand = ['cat']"),
        ("controls/echo.tml", "# Mine.\nmistake = 'Echoes.'\ncommand = ['cat']"),
        ("controls/echo.json", r#"{"mistake": "Echoes.", "command": ["cat"]}"#),
    ] {
        let path = format!("shout/{place}");
        sandbox.write(&path, text).run("controls shout").exits(2).says(&format!("{path} would never run"));
        sandbox.remove(&path);
    }
}

#[test]
fn nested_and_linked_suites_each_run_once() {
    let sandbox = Sandbox::shout();
    sandbox.write("all/.keep", "").write("far/deep/.keep", "");
    for place in ["all/outer", "all/outer/inner", "far/deep/linked"] {
        sandbox.copy(sandbox.path("shout"), place);
    }
    for (target, link) in
        [("../far", "all/far"), ("outer", "all/alias"), ("..", "all/up"), ("../all", "far/back")]
    {
        symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.edit("all/outer/inner/port.py", "2 if", "1 if");
    let run = sandbox.run("check all all/outer").exits(1).says("FAIL inner::").says("linked v1");
    run.never_says("alias").ends_with("11 passed, 1 failed");
    sandbox.run(&format!("check all/outer --cases {BASICS}")).exits(0).ends_with("3 passed, 0 failed");
}

#[test]
fn a_link_that_leads_nowhere_is_an_error() {
    let sandbox = Sandbox::shout();
    let is_refused = |link: &str, command: &str| {
        symlink("nowhere", sandbox.path(link)).unwrap();
        sandbox.run(command).exits(2).says(link).says("a link that leads nowhere");
        sandbox.remove(link);
    };
    is_refused("vendored", "check");
    is_refused("shout/controls", "controls shout");
    is_refused("shout/known-failures", "coverage shout");
    sandbox.write("shout/controls/.keep", "").write("shout/known-failures/.keep", "");
    is_refused("shout/controls/gone.toml", "controls shout");
    is_refused("shout/known-failures/port.toml", "diff shout word");
    sandbox.remove("shout/cases/hidden");
    is_refused("shout/cases/hidden", "freeze shout --reason gone");
    sandbox.remove("shout/cases");
    is_refused("shout/cases", "freeze shout --reason gone");
}

#[test]
fn a_pipe_among_the_files_is_an_error_but_may_be_an_argument() {
    let sandbox = Sandbox::shout();
    for file in [BASICS, "shout/suite.toml", "shout/suite.lock", "shout/fixtures/table.txt"] {
        let clean = sandbox.read(file);
        Run::of(sandbox.remove(file).program("mkfifo").arg(file)).exits(0);
        sandbox.run("check shout").exits(2).says(file).says("not a regular file");
        sandbox.remove(file).write(file, clean);
    }
    sandbox.feed("diff shout --input /dev/stdin", "abc").exits(0);
    sandbox.feed("check shout --cases /dev/stdin", SHOUT_PUBLISHED).exits(0);
}
