//! Hidden cases show an id, a verdict and requirement ids, and nothing else.

use crate::support::{Run, Sandbox};

const HIDDEN: &str = "shout/cases/hidden/secretfile.json";
const ECHO: &str = "-- sh -c 'tee /dev/stderr'";

fn hidden_id(sandbox: &Sandbox) -> String {
    sandbox
        .read("shout/suite.lock")
        .split('\t')
        .find(|field| field.contains("::hidden::"))
        .unwrap()
        .to_owned()
}

/// `secret` in text, and in the hex that a dump would use.
fn keeps_secret(run: Run) -> Run {
    run.never_says("secret").never_says("736563726574")
}

#[test]
fn an_echoing_candidate_reveals_nothing() {
    let sandbox = Sandbox::shout();
    sandbox.write(
        "shout/controls/echo.toml",
        "mistake = 'Echoes.'\ncommand = ['sh', '-c', 'tee /dev/stderr']\n",
    );
    let id = hidden_id(&sandbox);
    for command in [
        "check shout".to_owned(),
        "check shout --cases shout/cases".to_owned(),
        "check shout --cases shout/cases/hidden".to_owned(),
        format!("check shout --cases {HIDDEN}"),
        format!("diff shout {id} --full"),
    ] {
        let run = keeps_secret(sandbox.run(&format!("{command} {ECHO}"))).exits(1);
        run.says(&format!("FAIL {id}\n  verdict    the candidate is wrong\n  covers     SH-1\n"));
    }
    keeps_secret(sandbox.run("controls shout --full")).says(&id);
    keeps_secret(sandbox.run("coverage shout --full")).says(&id);
    assert!(!sandbox.read("shout/suite.lock").to_lowercase().contains("secret"));
}

#[test]
fn a_link_or_a_change_of_folder_does_not_unhide_them() {
    let sandbox = Sandbox::shout();
    std::os::unix::fs::symlink(sandbox.path("shout/cases/hidden"), sandbox.path("link")).unwrap();
    keeps_secret(sandbox.run(&format!("check shout --cases link {ECHO}"))).exits(1);
    let mut inside = sandbox.command(&format!("check ../.. --cases . {ECHO}"));
    keeps_secret(Run::of(inside.current_dir(sandbox.path("shout/cases/hidden")))).exits(1);
}

#[test]
fn reveal_shows_them() {
    let sandbox = Sandbox::shout();
    let run = sandbox.run(&format!("check shout --reveal {ECHO}")).says("secretname").says("secretnote");
    run.says("secretfile.json:2").says("SECRETINPUT").says("| secretinput");
    Run::of(sandbox.command("diff shout secretname").env("TRIBUNAL_REVEAL", "1"))
        .exits(0)
        .says("secretinput");
    sandbox.run("check shout --reveal --filter 'secretn*'").exits(0).ends_with("1 passed, 0 failed");
    keeps_secret(sandbox.run("diff shout --input shout/cases/hidden")).exits(2);
    keeps_secret(sandbox.run("diff shout --input shout -- cat")).exits(2);
    sandbox.run("diff shout secretname").exits(2);
    sandbox.run("check shout --filter '*secret*'").exits(2);
}

#[test]
fn a_worker_that_remembers_cannot_pass_them_on() {
    let sandbox = Sandbox::shout();
    let port = "seen = []\ndef shout(body, twice):\n    seen.append(body)\n    print(seen)\n    return b' '.join(seen)\n";
    sandbox.write("shout/port.py", port);
    keeps_secret(sandbox.run("check shout -j 1")).exits(1);
    // Read as one folder, hidden manifests come between published ones.
    sandbox
        .write("shout/cases/z.json", r#"{"cases": [{"name": "z", "input": "z", "expected_output": "Z\n"}]}"#);
    keeps_secret(sandbox.run("check shout -j 1 --cases shout/cases"))
        .exits(1)
        .ends_with("0 passed, 5 failed");
}

#[test]
fn the_lock_and_freeze_name_them_by_id_alone() {
    let sandbox = Sandbox::shout();
    let id = hidden_id(&sandbox);
    sandbox.edit(HIDDEN, "SECRETINPUT", "SECRETEDIT");
    keeps_secret(sandbox.run("check shout")).exits(3).says(&format!("expected output of {id} (SH-1)"));
    keeps_secret(sandbox.run("freeze shout")).exits(3).says(&id);
    sandbox.run("freeze shout --reveal").exits(3).says("SECRETEDIT");
    keeps_secret(sandbox.run("freeze shout --reason undo")).exits(0).says(&id);
    sandbox.edit("shout/oracle.py", "    return", "    if len(body) > 9: raise KeyError(body)\n    return");
    keeps_secret(sandbox.run("freeze shout --reason raise"))
        .exits(3)
        .says(&format!("{id}: the oracle gives no answer"));
}

#[test]
fn adding_one_or_colliding_with_one_reveals_nothing() {
    let sandbox = Sandbox::shout();
    keeps_secret(
        sandbox.feed(&format!("add shout secret2 --hidden --manifest secretfile {ECHO}"), "secret2"),
    )
    .exits(0);
    assert!(sandbox.read(HIDDEN).contains("SECRET2"));
    keeps_secret(sandbox.feed("add shout other", "secretinput")).exits(2).says(&hidden_id(&sandbox)[..22]);
    keeps_secret(sandbox.feed("add shout secretname", "other")).exits(2);
}

#[test]
fn a_list_of_known_failures_holds_only_the_id() {
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/port.py", "upper", "lower");
    keeps_secret(sandbox.run("check shout --record-failures 'not yet'")).exits(0);
    let list = sandbox.read("shout/known-failures/port.toml");
    assert!(list.contains(&hidden_id(&sandbox)) && !list.contains("secret"), "{list}");
}
