//! `test = "NAME"`: the `tribunal` command and `cargo test` judge one closure.
//!
//! The sandbox is a crate whose test target `runner` only hands over to this program, so that it builds in no time.

use std::process::Command;

use tribunal::Closure;
use tribunal::port::{Class, Module};

use crate::support::{Run, Sandbox, without_outer_cargo};
use crate::user_test;

const HANDS_OVER: &str = r#"fn main() {
    let mut program = std::process::Command::new(std::env::var_os("FIXTURE_PROGRAM").unwrap());
    panic!("{}", std::os::unix::process::CommandExt::exec(program.args(std::env::args_os().skip(1))));
}"#;

fn with_crate(sandbox: Sandbox) -> Sandbox {
    let manifest = "[package]\nname = 'port'\nedition = '2024'\n[[test]]\nname = 'runner'\nharness = false\n";
    sandbox.write("Cargo.toml", manifest).write("src/lib.rs", "").write("tests/runner.rs", HANDS_OVER);
    sandbox
}

fn with_closure(command: Command, quirk: &str) -> Command {
    let mut command = without_outer_cargo(command);
    command.env("FIXTURE_PROGRAM", std::env::current_exe().unwrap()).env("CARGO_PKG_NAME", "port");
    command.env("FIXTURE_SUITE", "shout").env("FIXTURE_CLOSURE", quirk).env("TRIBUNAL_NO_PORT_PROBES", "1");
    command
}

fn tribunal(sandbox: &Sandbox, quirk: &str, arguments: &str) -> Run {
    Run::of(&mut with_closure(sandbox.command(arguments), quirk))
}

fn cargo_test(sandbox: &Sandbox, quirk: &str, arguments: &str) -> Run {
    Run::of(&mut with_closure(user_test(sandbox, arguments), quirk))
}

fn name_the_test(sandbox: &Sandbox) {
    sandbox.edit("shout/suite.toml", "python = \"port.py:shout\"", "cargo = 'port'\ntest = 'runner'");
}

pub fn every_verb_judges_the_closure_of_a_test_target() {
    let sandbox = with_crate(Sandbox::new());
    sandbox.write("o.py", "def shout(text, twice=False): return text.upper() + '\\n'\n").write("sharp", "ß");
    let run = |arguments| tribunal(&sandbox, "ascii", arguments);
    run("init shout --oracle o.py:shout --io text --test runner").exits(0).says("write tests/runner.rs");
    assert!(
        sandbox.read("shout/suite.toml").contains("[candidates.port]\ncargo = \"port\"\ntest = \"runner\"\n")
    );
    sandbox.edit("shout/suite.toml", "# [options]\n# strict", "[options]\ntwice").freeze("shout");
    run("add shout plain --input o.py").exits(0).says("the candidate port agrees");
    run("diff shout --input sharp").exits(1).says("SS");
    run("fuzz shout --runs 2000 --seed 1 --first")
        .exits(1)
        .says("tribunal diff shout --input - --candidate port");
    let found = cargo_test(&sandbox, "ascii", "--fuzz --runs 2000 --seed 1 --first").exits(1);
    found.says("tribunal diff shout --input - --candidate port");
    run("add shout sharp --input sharp").exits(0).says("the candidate port differs");
    run("check shout --json report.json").exits(1).ends_with("1 passed, 1 failed");
    assert!(sandbox.read("report.json").contains("candidate-wrong"));
    tribunal(&sandbox, "none", "check shout").exits(0);

    // An edit is built before the next run, and a build that fails leaves no earlier one to be judged.
    sandbox.write("tests/runner.rs", "fn main() { mistake }");
    tribunal(&sandbox, "none", "check shout")
        .exits(2)
        .says("cannot build the test target `runner`")
        .says("mistake");
}

pub fn both_doors_share_one_list_of_known_failures() {
    let sandbox = with_crate(Sandbox::shout());
    let found = cargo_test(&sandbox, "none", "--fuzz --runs 2000 --seed 1 --first").exits(1);
    found.says("tribunal diff shout --input - --test runner");
    cargo_test(&sandbox, "single", "--record-failures later").exits(0).says("known-failures/closure.toml");
    tribunal(&sandbox, "single", "check shout --test runner").exits(0).says("1 known to fail");
    name_the_test(&sandbox);
    tribunal(&sandbox, "single", "check shout").exits(0).says("1 known to fail");

    sandbox.remove("shout/known-failures/closure.toml");
    cargo_test(&sandbox, "single", "").exits(101);
    tribunal(&sandbox, "single", "check shout --record-failures later")
        .exits(0)
        .says("known-failures/port.toml");
    cargo_test(&sandbox, "single", "").exits(0).says("1 ignored");
    cargo_test(&sandbox, "none", "").exits(101).says("it passes, but is listed as a known failure");
}

pub fn a_test_target_without_the_suites_closure_is_refused() {
    let sandbox = with_crate(Sandbox::shout());
    name_the_test(&sandbox);
    // Its folder has the same name as the one that has the closure.
    sandbox.write("other/.keep", "").copy(sandbox.path("shout"), "other/shout");
    tribunal(&sandbox, "none", "check other/shout")
        .exits(2)
        .says("gives no closure for this suite, but only for");
    tribunal(&sandbox, "two", "check shout").exits(2).says("gives several closures for this suite");
    tribunal(&sandbox, "none", "check shout --test absent").exits(2).says("write tests/absent.rs");
    sandbox.write("tests/usual.rs", "#[test] fn writes() { std::fs::write(\"written\", \"\").unwrap() }");
    tribunal(&sandbox, "none", "check shout --test usual").exits(2).says("it needs `harness = false`");
    assert!(!sandbox.path("written").exists());
    sandbox.write("shout/suite.toml", "[oracle]\ntest = 'runner'\n");
    sandbox.run("check shout").exits(2).says("only a candidate has `test`");
}

/// Its `pop` takes the wrong end, its `peek` panics, and it has no `clear`.
pub fn unfinished_stack() -> Closure {
    let stack = Class::new("Stack", Vec::<i64>::new)
        .method("push", |stack: &mut Vec<i64>, item: i64| stack.push(item))
        .method("peek", |stack: &Vec<i64>| stack[9])
        .method("pop", |stack: &mut Vec<i64>| stack.remove(0));
    Module::new().class(stack).into()
}

pub fn a_run_ends_with_the_names_that_are_not_done() {
    let sandbox = Sandbox::new();
    let oracle = "class Stack:\n    def __init__(self): self._items = []\n    def push(self, item): self._items.append(item)\n    \
                  def pop(self): return self._items.pop()\n    def peek(self): return self._items[-1]\n    \
                  def clear(self): self._items = []\n";
    sandbox.write("o.py", oracle).run("init shout --oracle o.py").exits(0);
    let call = |(first, last)| format!("s = Stack(); s.push({first}); s.push(0); s.{last}(); s.push(1)");
    let calls = Vec::from_iter(
        (0..20).flat_map(|first| ["pop", "peek", "clear"].map(|last| (first, last))).map(call),
    );
    sandbox.add_lines("shout", "c", &Vec::from_iter(calls.iter().map(String::as_str)));
    let run = cargo_test(&sandbox, "stack", "").exits(101).says("  not ported: Stack.clear\n");
    let rows =
        run.stdout.lines().skip_while(|line| !line.starts_with("shout: 3 names not done")).skip(2).take(3);
    let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.split_whitespace().take(5)).join(" ")));
    assert_eq!(rows, ["Stack.clear 0 0 0 20", "Stack.peek 0 20 0 0", "Stack.pop 1 19 0 0"], "{}", run.stdout);
    cargo_test(&sandbox, "stack", "--exact shout::published::added::c-3")
        .says("at fault   Stack.clear, in step 4");
}
