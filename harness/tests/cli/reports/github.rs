//! Annotations and the step summary in GitHub Actions.

use super::{assert_inert, hostile};
use crate::support::{Run, Sandbox};

/// Runs `check` inside the suite's folder, in a repository one level up.
fn on_github(sandbox: &Sandbox) -> Run {
    let mut command = sandbox.command("check");
    command
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_WORKSPACE", sandbox.path(""))
        .current_dir(sandbox.path("shout"));
    Run::of(command.env("GITHUB_STEP_SUMMARY", sandbox.path("summary.md")))
}

#[test]
fn a_failure_is_annotated_on_its_manifest_line() {
    let sandbox = Sandbox::shout();
    sandbox.write("summary.md", "An earlier step.\n");
    on_github(&sandbox).exits(0).never_says("::error");
    sandbox.edit("shout/port.py", "2 if", "1 if");
    let annotation = "::error file=shout/cases/published/basics.json,line=5,\
                      title=shout%3A%3Apublished%3A%3Abasics%3A%3Adoubled::  verdict    the candidate is wrong%0A";
    on_github(&sandbox).exits(1).says(annotation).ends_with("3 passed, 1 failed");
    let summary = sandbox.read("summary.md");
    assert!(
        summary.starts_with("An earlier step.\n### ✅ Tribunal: Passed\n")
            && summary.contains("### ❌ Tribunal: Failed\n")
    );
    assert!(summary.contains("| <code>shout</code> | <code>port</code> | 3 | 1 | 0 |"), "{summary}");
    sandbox.run("check shout").exits(1).never_says("::error");
}

#[test]
fn a_lock_that_does_not_match_is_annotated() {
    let sandbox = Sandbox::shout();
    on_github(sandbox.remove("shout/suite.lock")).exits(3).says("::error title=shout%3A%3Alock::");
    assert!(sandbox.read("summary.md").contains("❌ Tribunal: Not to be trusted"));
}

#[test]
fn hostile_text_gives_no_command_and_no_markup() {
    let sandbox = hostile();
    let run = on_github(&sandbox)
        .exits(1)
        .says("file=shout/cases/published/a%2Cb%3A<c>.json,line=1,")
        .says("%250A");
    let (commands, rest): (Vec<_>, Vec<_>) =
        run.stdout.lines().partition(|line| line.starts_with("::error "));
    assert_eq!(commands.len(), 5, "one for each failing case");
    let is_hidden = |command: &&str| command.starts_with("::error title=shout%3A%3Ahidden");
    assert!(commands.iter().any(is_hidden), "a hidden case has no place");
    assert_inert(&format!("{}{}", rest.join("\n"), commands.join("")));
    let summary = sandbox.read("summary.md");
    assert_inert(&summary);
    let (before, fenced) = summary.split_once("\n`````text\n").unwrap();
    assert!(!before.contains("script") && fenced.matches("`````").count() == 1, "{summary}");
}

#[test]
fn ten_annotations_are_spread_over_the_causes() {
    let sandbox = super::many();
    sandbox.edit("shout/port.py", " + b\"\\n\"", " + b'\\n' * (body == b'n57') * (1 // (body != b'n58'))");
    let run = on_github(&sandbox).exits(1);
    let annotations = Vec::from_iter(run.stdout.lines().filter(|line| line.starts_with("::error ")));
    assert_eq!(annotations.len(), 10);
    for part in [
        "ZeroDivisionError",
        "another word or number (6 cases)",
        "only in the final newline (56 cases)",
        "title=shout%3A%3Ahidden",
    ] {
        assert!(annotations.iter().any(|line| line.contains(part)), "{part} is not in {annotations:#?}");
    }
}
