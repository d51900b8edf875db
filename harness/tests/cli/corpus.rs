//! The three shipped suites against outside answers and other Pythons. `conformance.rs` runs their own cases.

use std::process::Command;

use crate::support::{Run, Sandbox, workspace};

const SUITES: [&str; 3] = ["catalog", "context", "preview"];

fn in_workspace(arguments: &str) -> Command {
    let mut command = Sandbox::new().command(arguments);
    command.current_dir(workspace());
    command
}

#[test]
#[ignore = "needs ../shared"]
fn shared_vectors_pass_on_oracle_and_normalizer() {
    for suite in SUITES {
        Run::of(&mut in_workspace(&format!("check corpus/{suite} --cases ../shared/vectors/{suite}")))
            .exits(0);
    }
}

#[test]
#[ignore = "needs python3.9 and python3.13 on the PATH"]
fn the_oracles_give_the_frozen_answers_on_the_oldest_and_a_recent_python() {
    for version in ["3.9", "3.13"] {
        let run = Run::of(in_workspace("check").env("TRIBUNAL_PYTHON", format!("python{version}"))).exits(0);
        assert_eq!(
            run.stdout.matches(&format!("(oracle: Python {version}.")).count(),
            SUITES.len(),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn only_hidden_cases_catch_a_table_of_the_published_answers() {
    let check = |zone| {
        in_workspace(&format!(
            "check corpus/catalog --control published-lookup-table --filter '*::{zone}::*'"
        ))
    };
    Run::of(&mut check("published")).exits(0);
    Run::of(&mut check("hidden")).exits(1);
}

#[test]
#[ignore = "a load test: it starts Python for each case of the three corpora"]
fn each_oracle_also_runs_as_a_command() {
    for suite in SUITES {
        let arguments =
            format!("check corpus/{suite} --shard 1/25 --no-oracle -- python3 corpus/{suite}/oracle.py");
        Run::of(&mut in_workspace(&arguments)).exits(0).never_says(": 0 of");
    }
}
