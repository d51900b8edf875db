//! A hidden case's files stay hidden wherever they lie, and by whatever link they are reached.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use crate::support::Sandbox;

const HIDDEN: &str = "shout/cases/hidden/secretfile.json";
const DATA: &str = "shout/fixtures/secretdata.txt";
const READER: &str = r#"{"cases": [{"name": "secretreader", "input_file": "fixtures/secretdata.txt"}]}"#;

/// With a hidden case whose input lies among the oracle's files.
fn with_data() -> Sandbox {
    let sandbox = Sandbox::shout();
    sandbox.write(DATA, "secretword").write("shout/cases/hidden/secretmore.json", READER);
    sandbox.run("freeze shout").exits(0);
    sandbox
}

#[test]
fn no_command_reads_one_out() {
    let sandbox = with_data();
    sandbox.write("soft/plain", "a").write("hard/plain", "b").copy(sandbox.path("shout"), "other");
    symlink(sandbox.path(DATA), sandbox.path("soft/x")).unwrap();
    fs::hard_link(sandbox.path(HIDDEN), sandbox.path("hard/x.json")).unwrap();
    let before = sandbox.snapshot("shout");
    for input in [DATA, "shout/fixtures", "soft", "hard", "other/fixtures"] {
        sandbox.run(&format!("diff shout --input {input} -- cat")).exits(2).never_says("secret");
        sandbox
            .run(&format!("add shout new --input {input}"))
            .exits(2)
            .says("would publish")
            .never_says("secret");
    }
    sandbox.feed("add shout new --expect soft/x", "a").exits(2).never_says("secret");
    let redirected =
        sandbox.command("add shout new").stdin(File::open(sandbox.path(HIDDEN)).unwrap()).output();
    assert_eq!(redirected.unwrap().status.code(), Some(2));
    sandbox.run("check shout --cases hard -- cat").exits(1).never_says("secret");
    assert!(sandbox.snapshot("shout") == before);
    sandbox.run("diff shout --input soft/x --reveal").exits(0).says("secretword");
    sandbox.run("add shout new --input soft/x --hidden --set twice").exits(0).never_says("secret");
}

#[test]
fn the_hidden_folder_may_be_a_link_with_a_mistake_in_it() {
    let sandbox = with_data();
    fs::rename(sandbox.path("shout/cases/hidden"), sandbox.path("vault")).unwrap();
    symlink("../../vault", sandbox.path("shout/cases/hidden")).unwrap();
    sandbox.edit("vault/secretmore.json", "{", "{\"secretkey\": ,");
    sandbox.run("check shout --cases vault/secretmore.json").exits(2).never_says("secret");
    sandbox.write("out.json", READER.replace("\"secretreader\"", "\"out\", \"expected_output\": \"\""));
    sandbox.run("check shout --cases out.json").exits(3).never_says("secret");
    symlink("nowhere", sandbox.path("vault/secretlink.json")).unwrap();
    sandbox.run("check").exits(2).says("leads nowhere").never_says("secret");
    sandbox.run("check shout --cases vault").exits(2).says("a file in vault").never_says("secret");
}

#[test]
fn a_published_case_that_reads_one_shows_only_its_id() {
    let sandbox = with_data();
    sandbox.write("shout/cases/published/p.json", READER.replace("secretreader", "peek"));
    sandbox.run("freeze shout").exits(0).never_says("secret");
    for command in ["check shout", "diff shout peek --full"] {
        let run = sandbox.run(&format!("{command} -- cat")).exits(1);
        run.says("FAIL shout::published::p::peek").never_says("secret");
    }
    sandbox.edit("shout/port.py", "    return", "    if b'secret' in body: return body\n    return");
    sandbox.run_without_port_probes("fuzz shout --seed 1 --runs 3000").exits(0).never_says("secret");
}

#[test]
fn a_lock_names_one_only_if_it_did_before() {
    assert!(!with_data().read("shout/suite.lock").contains("secret"));
    let sandbox = Sandbox::shout();
    sandbox.write(DATA, "secretword").run("freeze shout").exits(0);
    sandbox.write("shout/cases/hidden/secretmore.json", READER).run("freeze shout").exits(0);
    assert!(sandbox.read("shout/suite.lock").contains("fixtures/secretdata.txt"));
    sandbox.edit(
        "shout/port.py",
        "    return",
        "    if b'secretword' in body and twice: return body\n    return",
    );
    sandbox.run("check shout").exits(0);
    sandbox.run_without_port_probes("fuzz shout --seed 1 --runs 3000").exits(0);
}
