//! Which build `cargo = "PACKAGE"` judges, tried on a small real workspace that has no dependencies.
//!
//! The package `port` is right by default, and wrong with its feature `fast` or when `helper` has that feature.

mod support;

use std::process::Command;

use support::{Run, Sandbox, without_outer_cargo};

const PORT: &str = r#"fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    println!("{}", if cfg!(feature = "fast") || helper::IS_FAST { text } else { text.to_uppercase() });
}"#;

/// A test that has Tribunal judge the port, in the environment that cargo gives a test.
const TEST: &str = r#"#[test]
fn conforms() {
    let mut tribunal = std::process::Command::new(std::env::var("FIXTURE_TRIBUNAL").unwrap());
    assert!(tribunal.args(["check", "../shout", "--filter", "word"]).status().unwrap().success());
}"#;

const RIGHT: &str = "1 passed, 0 failed";
const WRONG: &str = "0 passed, 1 failed";

/// A workspace whose test is in the package `tester`, which is `port` or `checks`.
fn workspace(tester: &str) -> Sandbox {
    let sandbox = Sandbox::shout();
    let manifest = |name: &str, rest: &str| {
        let start = format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n");
        sandbox.write(&format!("{name}/Cargo.toml"), format!("{start}[features]\nfast = []\n{rest}"));
    };
    manifest("helper", "spare = []\n");
    manifest("port", "[dependencies]\nhelper = { path = '../helper' }\n");
    manifest("checks", "[dependencies]\nhelper = { path = '../helper', features = ['spare'] }\n");
    sandbox
        .write("Cargo.toml", "[workspace]\nmembers = ['checks', 'helper', 'port']\nresolver = '3'\n")
        .write("helper/src/lib.rs", "pub const IS_FAST: bool = cfg!(feature = \"fast\");")
        .write("checks/src/lib.rs", "")
        .write("port/src/main.rs", PORT)
        .write(&format!("{tester}/tests/suite.rs"), TEST)
        .edit("shout/suite.toml", "python = \"port.py:shout\"", "cargo = \"port\"\ncommand = [\"port\"]");
    sandbox
}

fn isolated(command: Command) -> Command {
    let mut command = without_outer_cargo(command);
    command.env("FIXTURE_TRIBUNAL", env!("CARGO_BIN_EXE_tribunal"));
    command
}

fn cargo(sandbox: &Sandbox, arguments: &str) -> Run {
    Run::of(isolated(sandbox.program(env!("CARGO"))).args(shlex::split(arguments).unwrap()))
}

fn check(sandbox: &Sandbox) -> Run {
    Run::of(&mut isolated(sandbox.command("check shout --filter word")))
}

/// The folder of the profile that Tribunal builds with when no test run says otherwise, and cargo's flag for it.
fn own_profile() -> (&'static str, &'static str) {
    if cfg!(debug_assertions) { ("target/debug", "") } else { ("target/release", "--release") }
}

fn what_it_makes_of_abc(sandbox: &Sandbox, program: &str) -> String {
    Run::fed(&mut sandbox.program(sandbox.path(program)), b"abc").stdout
}

#[test]
fn a_packages_own_test_judges_the_executable_that_cargo_built_for_it() {
    let sandbox = workspace("port");
    cargo(&sandbox, "test -p port --test suite --features fast").exits(101).says(WRONG);
    assert_eq!(what_it_makes_of_abc(&sandbox, "target/debug/port"), "abc\n");
    cargo(&sandbox, "test -p port --test suite").exits(0).says(RIGHT);
    assert!(!sandbox.path("target/tribunal-builds").exists());
}

#[test]
fn an_executable_that_the_run_left_out_is_not_taken_from_an_earlier_build() {
    let sandbox = workspace("port");
    let gated = "[[bin]]\nname = 'port'\nrequired-features = ['cli']\n[features]\ncli = []";
    sandbox.edit("port/Cargo.toml", "[features]", gated);
    cargo(&sandbox, "test -p port --test suite --features cli").exits(0).says(RIGHT);
    cargo(&sandbox, "test -p port --test suite --features fast").exits(101).says("requires the features");
}

#[test]
#[ignore = "slow: compiles the workspace many times"]
fn another_members_test_judges_the_build_that_the_run_asks_for() {
    let sandbox = workspace("checks");
    cargo(&sandbox, "build").exits(0);
    for flags in [
        "--workspace --features port/fast",
        "-Fport/fast",
        "--all-features --target-dir elsewhere",
        "-p checks --features=helper/fast",
        "--features 'helper/spare port/fast'",
    ] {
        cargo(&sandbox, &format!("test --test suite {flags}")).exits(101).says(WRONG);
    }
    cargo(&sandbox, "test --test suite -p checks").exits(0).says(RIGHT);

    sandbox.edit("port/src/main.rs", "feature = \"fast\"", "not(debug_assertions)");
    cargo(&sandbox, "test --test suite").exits(0).says(RIGHT);
    cargo(&sandbox, "test --test suite -qr").exits(101).says(WRONG);
    let dev_dependency =
        "[dev-dependencies]\nhelper = { path = '../helper', features = ['fast'] }\n[features]";
    sandbox.edit("checks/Cargo.toml", "[features]", dev_dependency);
    cargo(&sandbox, "test --test suite").exits(101).says(WRONG);
    assert_eq!(what_it_makes_of_abc(&sandbox, "target/debug/port"), "ABC\n");
}

#[test]
fn a_test_whose_build_is_not_known_is_refused() {
    let sandbox = workspace("checks");
    sandbox.write(".cargo/config.toml", "[alias]\nquick = 'test --features port/fast'\n");
    cargo(&sandbox, "quick --test suite").exits(101).says("`cargo quick` may stand for any flags");
    sandbox.copy(env!("CARGO_BIN_EXE_tribunal"), "target/debug/deps/by-hand");
    let mut by_hand = isolated(sandbox.program(sandbox.path("target/debug/deps/by-hand")));
    Run::of(by_hand.args(["check", "shout"])).exits(2).says("was not started by `cargo test`");
}

#[test]
fn another_members_executable_of_the_same_name_is_not_judged() {
    let sandbox = workspace("checks");
    sandbox.write("checks/src/bin/port.rs", "fn main() { println!(\"ABC\") }");
    sandbox.write("port/src/main.rs", "fn main() {}");
    check(&sandbox).exits(1).says(WRONG);
    cargo(&sandbox, "test -p checks --test suite").exits(101).says("more than one executable called `port`");
}

#[test]
#[ignore = "slow: compiles the workspace many times"]
fn check_compiles_only_what_is_stale_and_leaves_the_users_executable() {
    let (sandbox, (folder, flag)) = (workspace("checks"), own_profile());
    cargo(&sandbox, &format!("build {flag}")).exits(0);
    let compiled = sandbox.snapshot(&format!("{folder}/deps"));
    check(&sandbox).exits(0).says(RIGHT);
    assert!(compiled == sandbox.snapshot(&format!("{folder}/deps")), "something was compiled again");

    cargo(&sandbox, &format!("build {flag} --features port/fast")).exits(0);
    check(&sandbox).exits(0).says(RIGHT);
    assert_eq!(what_it_makes_of_abc(&sandbox, &format!("{folder}/port")), "abc\n");

    sandbox.edit("port/src/main.rs", "to_uppercase", "to_lowercase");
    check(&sandbox).exits(1).says(WRONG);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_judges_the_build_under_test_too() {
    for tester in ["port", "checks"] {
        let sandbox = workspace(tester);
        cargo(&sandbox, "nextest run --profile default").exits(0);
        cargo(&sandbox, "nextest run --features port/fast").exits(100).says(WRONG);
    }
}
