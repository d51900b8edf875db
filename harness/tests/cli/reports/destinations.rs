//! What a report may replace, and that it is written whole or not at all.

use std::fs::File;
use std::os::unix::fs::symlink;

use crate::support::{Run, Sandbox};

#[test]
fn only_a_report_or_an_empty_file_is_replaced() {
    let sandbox = Sandbox::shout();
    symlink("build.json", sandbox.path("link.json")).unwrap();
    sandbox.write("build.json", "{\n  \"format\": \"esm\"\n}").write("index.html", "<!doctype html><p>Mine");
    let before = sandbox.snapshot("");
    for flag in ["--json build.json", "--json link.json", "--html index.html", "--junit shout"] {
        sandbox.run(&format!("check shout {flag}")).exits(2).says("is not a report");
    }
    sandbox.run("check shout --json -").exits(2).says("/dev/stdout");
    assert!(sandbox.snapshot("") == before);
    sandbox.write("build.json", "");
    for _ in 0..2 {
        sandbox.run("check shout --json link.json").exits(0);
    }
    assert!(sandbox.path("link.json").is_symlink());
    sandbox.run("report build.json").exits(0);
}

#[test]
fn a_file_that_is_saved_during_the_run_is_kept() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/port.py", "def ", "with open('../r.json', 'w') as file: file.write('mine')\ndef ");
    sandbox.run("check shout --json r.json").exits(2).says("is not a report");
    assert_eq!(sandbox.read("r.json"), "mine");
}

#[test]
fn a_full_disk_leaves_no_part_of_one() {
    let sandbox = Sandbox::shout();
    sandbox.run("check shout --json r.json").exits(0);
    let before = sandbox.snapshot("");
    let script = r#"trap '' XFSZ; ulimit -f 1; exec "$0" report r.json --html r.html"#;
    Run::of(sandbox.program("sh").args(["-c", script, env!("CARGO_BIN_EXE_tribunal")])).exits(2);
    assert!(sandbox.snapshot("") == before);
}

#[test]
fn stdout_is_added_to_whether_it_is_a_pipe_or_a_file() {
    let sandbox = Sandbox::shout();
    let piped = sandbox.run("check shout --json /dev/stdout").exits(0).says("\"format\": 1").stdout;
    let log = File::options().append(true).open(sandbox.write("log", "before\n").path("log")).unwrap();
    assert!(sandbox.command("check shout --json /dev/stdout").stdout(log).status().unwrap().success());
    assert_eq!(sandbox.read("log"), format!("before\n{piped}"));
}
