//! Nothing is lost when `add` or `freeze` is killed, runs out of room or has company, or a reader goes away.

use std::path::PathBuf;
use std::process::Stdio;

use crate::support::{BASICS, Run, Sandbox};

const TRIBUNAL: &str = env!("CARGO_BIN_EXE_tribunal");
const STAGING: &str = "shout/.tribunal-update";

/// Each rewrites a manifest and the lock; `freeze` rewrites a second manifest too. The candidate is one that needs
/// no guard, whose files would be written first.
const CHANGES: [&str; 2] =
    ["add shout new --input shout/SPEC.md --manifest basics --python shout/oracle.py:shout", "freeze shout"];

/// A suite, and what its files are before and after a change.
struct Change {
    sandbox: Sandbox,
    arguments: &'static str,
    before: Vec<(PathBuf, Vec<u8>)>,
    after: Vec<(PathBuf, Vec<u8>)>,
}

impl Change {
    fn new(arguments: &'static str) -> Self {
        let sandbox = Sandbox::shout();
        if arguments.starts_with("freeze") {
            sandbox.edit(BASICS, "[\n", "[\n{\"name\": \"new\", \"input\": \"new\"},\n");
            sandbox
                .write("shout/cases/hidden/more.json", r#"{"cases": [{"name": "more", "input": "more"}]}"#);
        }
        let before = sandbox.copy(sandbox.path("shout"), "original").snapshot("shout");
        sandbox.run(arguments).exits(0);
        let after = sandbox.snapshot("shout");
        Self { sandbox, arguments, before, after }
    }

    /// Makes the change afresh, through a program that gets in its way.
    fn attempt(&self, wrapper: &[&str]) -> Run {
        self.sandbox.remove("shout").copy(self.sandbox.path("original"), "shout");
        let mut command = self.sandbox.program(wrapper[0]);
        Run::of(command.args(&wrapper[1..]).arg(TRIBUNAL).args(self.arguments.split(' ')))
    }

    /// The suite is as before or as after, or the next command says how to finish. Gives whether it said so.
    #[track_caller]
    fn assert_recovers(&self) -> bool {
        let mut files = self.sandbox.snapshot("shout");
        if files == self.before {
            return false;
        }
        files.retain(|(path, _)| !path.starts_with(self.sandbox.path(STAGING)));
        let next = self.sandbox.run("coverage shout");
        let was_cut_short = next.text().contains("finish it with: tribunal freeze shout");
        if was_cut_short {
            next.exits(3);
        } else if files != self.after {
            assert!(files == self.before, "the suite is neither as before nor as after");
            self.sandbox.run(self.arguments).exits(0);
        }
        self.sandbox.run("freeze shout").exits(0);
        assert!(self.sandbox.snapshot("shout") == self.after, "it was not finished");
        was_cut_short
    }
}

#[test]
fn a_full_disk_changes_nothing() {
    for change in CHANGES.map(Change::new) {
        // No file may have a byte, and then the lock may not have all of its own.
        for limit in ["ulimit -f 0", "ulimit -f 1"] {
            let run = change.attempt(&["sh", "-c", &format!(r#"trap '' XFSZ; {limit}; exec "$0" "$@""#)]);
            run.exits(2).says("nothing was changed");
            assert!(change.sandbox.snapshot("shout") == change.before);
        }
    }
}

#[test]
fn a_kill_in_the_middle_of_a_write_changes_nothing() {
    for change in CHANGES.map(Change::new) {
        let run = change.attempt(&["sh", "-c", r#"ulimit -c 0; ulimit -f 1; exec "$0" "$@""#]);
        assert_eq!(run.code, None, "{}", run.text());
        assert!(change.sandbox.path(STAGING).exists());
        assert!(!change.assert_recovers());
    }
}

#[test]
fn a_change_that_was_cut_short_stops_readers_until_it_is_finished() {
    let sandbox = Sandbox::shout();
    let after = sandbox.snapshot("shout");
    sandbox.write(&format!("{STAGING}/0"), sandbox.read("shout/suite.lock")).remove("shout/suite.lock");
    sandbox.write(&format!("{STAGING}/journal"), r#"[{"target": "suite.lock", "replaces": null}]"#);
    for verb in ["check", "controls", "coverage", "fuzz", "mutate"] {
        sandbox.run(&format!("{verb} shout")).exits(3).says("finish it with: tribunal freeze shout");
    }
    sandbox.run("freeze shout").exits(0);
    assert!(sandbox.snapshot("shout") == after);
}

#[test]
#[ignore = "needs strace"]
fn a_kill_or_an_error_at_any_file_operation_loses_nothing() {
    let writes = "mkdir mkdirat write fsync chmod fchmodat rename renameat renameat2 unlinkat";
    let kills = writes.split(' ').chain(["openat"]).map(|call| (call, "signal=KILL"));
    let errors = writes.split(' ').filter(|call| *call != "write").map(|call| (call, "error=ENOSPC"));
    for change in CHANGES.map(Change::new) {
        let (mut stops, mut cut_short) = (0, 0);
        for (call, how) in kills.clone().chain(errors.clone()) {
            for nth in 1.. {
                let (trace, inject) =
                    (format!("--trace=?{call}"), format!("--inject=?{call}:{how}:when={nth}"));
                change.attempt(&["env", "-u", "LD_LIBRARY_PATH", "strace", "-o", "trace", &trace, &inject]);
                let trace = change.sandbox.read("trace");
                if !trace.contains("killed by SIGKILL") && !trace.contains("(INJECTED)") {
                    break;
                }
                stops += 1;
                cut_short += usize::from(change.assert_recovers());
            }
        }
        println!("{}: stopped at {stops} points, {cut_short} of them after the journal", change.arguments);
        assert!(cut_short > 0 && stops > cut_short);
    }
}

#[test]
fn several_at_once_all_land_and_no_reader_sees_half() {
    let sandbox = Sandbox::shout();
    std::thread::scope(|scope| {
        for at in 0..6 {
            let sandbox = &sandbox;
            scope.spawn(move || sandbox.feed(&format!("add shout n{at}"), format!("input {at}")).exits(0));
            scope.spawn(move || {
                sandbox.run(if at % 2 == 0 { "freeze shout" } else { "check shout" }).exits(0)
            });
        }
    });
    sandbox.run("check shout").exits(0).ends_with("10 passed, 0 failed");
}

#[test]
fn an_edit_that_is_saved_meanwhile_is_not_overwritten() {
    let edit = format!("open('../{BASICS}', 'a').write(' ')\n");
    let sandbox = Sandbox::shout();
    sandbox.edit("shout/port.py", "def ", &format!("{edit}def "));
    let edited = sandbox.read(BASICS) + " ";
    sandbox
        .run("add shout new --input shout/SPEC.md --manifest basics")
        .exits(2)
        .says("was edited")
        .says("nothing was written");
    assert_eq!(sandbox.read(BASICS), edited);
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let sandbox = Sandbox::shout();
    sandbox.write("shout/controls/once.toml", "mistake = 'Once.'\n[[edit]]\nfind = '2 if'\nreplace = '1 if'");
    for (arguments, code) in [
        ("--help", 0),
        ("check shout --json report.json", 0),
        ("check shout --control once", 1),
        ("check nowhere", 2),
        ("report report.json", 0),
        ("diff shout word", 0),
        (CHANGES[0], 0),
        ("freeze shout", 0),
        ("controls shout", 0),
        ("coverage shout", 0),
        ("fuzz shout --runs 50", 0),
        ("mutate shout --runs 0", 0),
        ("init fresh --oracle shout/oracle.py:shout", 0),
        ("completions bash", 0),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = sandbox.command(arguments);
        command.stdin(Stdio::null()).stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(command.status().unwrap().code(), Some(code), "{arguments}");
    }
}
