//! Implementations that misbehave: one mock that can be each kind, in either role, and what must hold after it.

mod commands;
#[cfg(feature = "embed")]
mod embedded;
mod endings;
mod history;
mod load;
mod table;

use std::fs::File;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::{Run, Sandbox};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Function,
    Worker,
    Command,
}

#[derive(Clone, Copy, Debug)]
enum Role {
    Candidate,
    Oracle,
}

const KINDS: [Kind; 3] = [Kind::Function, Kind::Worker, Kind::Command];
const PERSISTENT: [Kind; 2] = [Kind::Function, Kind::Worker];
const ROLES: [Role; 2] = [Role::Candidate, Role::Oracle];

/// For runs in which something is meant to hang, and for all others.
const SHORT: &str = "--timeout 3s";
const LONG: &str = "--timeout 1m";

/// A frozen suite in `s/` whose oracle is the mock, with the candidates `mock` and `good`.
struct Bench {
    sandbox: Sandbox,
    cases: usize,
}

impl Bench {
    /// The case `nK` has the input `nK`, but for those in `bad`, whose inputs start with `bad`.
    fn new(kind: Kind, cases: usize, bad: &[usize]) -> Self {
        let mock = match kind {
            Kind::Function => "python = 'mock.py:answer'",
            Kind::Worker => "worker = ['python3', '-S', './mock.py', 'worker']",
            Kind::Command => "command = ['python3', '-S', './mock.py']",
        };
        let case = |at| {
            let input = format!("{}{at}", if bad.contains(&at) { "bad" } else { "n" });
            serde_json::json!({"name": format!("n{at}"), "input": input, "expected_output": input.to_uppercase()})
        };
        let manifest = serde_json::json!({"cases": Vec::from_iter((0..cases).map(case))});
        let config =
            format!("[oracle]\n{mock}\n[candidates.mock]\n{mock}\n[candidates.good]\npython = 'good.py:f'");
        let sandbox = Sandbox::new();
        sandbox.write("alive", "").write("tmp/.keep", "").write("s/suite.toml", config);
        sandbox.write("s/mock.py", include_str!("mock.py")).write("s/good.py", "f = bytes.upper");
        sandbox.write("s/cases/published/all.json", manifest.to_string());
        sandbox.run(&format!("freeze s {LONG}")).exits(0);
        Self { sandbox, cases }
    }

    /// `tribunal` under a cap on memory and with every descriptor it may have, with `mischief` for the mock to run on each case.
    /// It inherits ignored signals, as it does from `nohup` or a script's `&`.
    fn command(&self, arguments: &str, mischief: &str) -> Command {
        let mut command = self.sandbox.program("sh");
        command.args([
            "-c",
            r#"trap '' INT HUP; ulimit -c 0; ulimit -d 600000; ulimit -n $(ulimit -Hn) 2>&-; exec "$0" "$@""#,
            env!("CARGO_BIN_EXE_tribunal"),
        ]);
        command.args(arguments.split_whitespace()).env("TMPDIR", self.sandbox.path("tmp"));
        command.env("MISCHIEF", mischief);
        command
    }

    /// Checks the suite on one thread, which must leave no process and no file behind.
    fn check(&self, role: Role, flags: &str, mischief: &str) -> Run {
        let before = self.sandbox.snapshot("");
        let run = Run::of(&mut self.command(&format!("check s -j1 {} {flags}", role.flags()), mischief));
        self.assert_no_process();
        assert!(self.sandbox.snapshot("") == before, "a file was left or changed");
        run
    }

    fn assert_no_process(&self) {
        let alive = File::open(self.sandbox.path("alive")).unwrap();
        wait_until("every process has gone", || alive.try_lock().is_ok());
    }

    /// The run failed these cases, and no other.
    #[track_caller]
    fn fails_only(&self, run: Run, role: Role, failing: &[usize]) -> Run {
        let totals = format!("{} passed, {} failed", self.cases - failing.len(), failing.len());
        let run = run.exits(role.exit_code()).ends_with(&totals);
        failing.iter().fold(run, |run, at| run.says(&format!("FAIL s::published::all::n{at}\n")))
    }
}

impl Role {
    fn flags(self) -> &'static str {
        match self {
            Self::Candidate => "--no-oracle --candidate mock",
            Self::Oracle => "--candidate good",
        }
    }

    fn exit_code(self) -> i32 {
        match self {
            Self::Candidate => 1,
            Self::Oracle => 3,
        }
    }

    /// The verdict on a fault, with these notes.
    fn faults(self, notes: &str) -> String {
        match self {
            Self::Candidate => format!("the candidate faults ({notes})"),
            Self::Oracle => format!("the oracle faults or abstains ({notes})"),
        }
    }
}

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came about that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Tries each kind in each role at the same time, so that their waits overlap.
fn in_every_role(kinds: &[Kind], test: impl Fn(Kind, Role) + Sync) {
    std::thread::scope(|scope| {
        for (kind, role) in kinds.iter().flat_map(|kind| ROLES.map(|role| (*kind, role))) {
            let (thread, test) = (std::thread::Builder::new().name(format!("{kind:?} as {role:?}")), &test);
            thread.spawn_scoped(scope, move || test(kind, role)).unwrap();
        }
    });
}

/// Gives a test the flag for a timeout that suits the fault that it expects.
fn with_timeout_for(fault: &str, test: impl Fn(&str)) {
    match fault {
        "timeout" => crate::support::with_short_timeout(|timeout| test(&format!("--timeout {timeout}"))),
        _ => test(LONG),
    }
}
