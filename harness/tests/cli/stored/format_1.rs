//! A whole suite as the first release wrote it: known failures, rejections with no class, and JSON inputs that
//! are passed in both ways.

use crate::support::{Sandbox, workspace};

fn stored() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(workspace().join("harness/tests/stored/format-1-suite"), "padding");
    sandbox
}

#[test]
fn it_passes_unchanged_and_keeps_its_answers() {
    let sandbox = stored();
    let before = sandbox.snapshot("padding");
    sandbox.run("check padding").exits(0).ends_with("4 passed, 0 failed, 2 known to fail");
    sandbox.run("controls padding").exits(0);
    sandbox.run("freeze padding").exits(0).says("already frozen");
    assert!(sandbox.snapshot("padding") == before);
    sandbox.feed("add padding more", r#"{"text": "b", "width": 2}"#).exits(0).says(r#""b.""#);
    sandbox.run("check padding").exits(0).says("padding v1");
}

#[test]
fn the_live_oracle_names_the_class_that_it_does_not() {
    let sandbox = stored();
    sandbox.edit("padding/port.py", "raise ValueError", "raise KeyError");
    sandbox.run("check padding").exits(1).says("KeyError").says("ValueError");
    sandbox.run("check padding --no-oracle").exits(0);
}

#[test]
fn recording_again_ties_each_entry_to_its_answer() {
    let sandbox = stored();
    sandbox
        .edit("padding/port.py", "[:width]", "[:1]")
        .run("check padding --record-failures unused")
        .exits(0);
    sandbox.edit("padding/port.py", "[:1]", "[:width]").run("check padding").exits(1).says("does not excuse");
}
