//! Each way to misbehave on one case gives a fault on that case alone.

use super::{Bench, KINDS, Kind, LONG, PERSISTENT, Role, in_every_role, with_timeout_for};

/// A bench and its one bad case. With a persistent kind, others are in flight on both sides of it.
fn bench(kind: Kind) -> (Bench, usize) {
    let (cases, bad) = if kind == Kind::Command { (3, 1) } else { (40, 24) };
    (Bench::new(kind, cases, &[bad]), bad)
}

fn faults(kinds: &[Kind], mischief: &str, fault: &str) {
    in_every_role(kinds, |kind, role| {
        with_timeout_for(fault, |flags| {
            let (bench, bad) = bench(kind);
            let run = bench.check(role, flags, &format!("if bad:\n {mischief}"));
            bench.fails_only(run, role, &[bad]).says(&role.faults(fault));
        });
    });
}

macro_rules! table {
    ($($(#[$tier:meta])? $name:ident: $kinds:expr, $mischief:expr => $fault:expr;)*) => {
        $(#[test] $(#[$tier])? fn $name() { faults(&$kinds, $mischief, $fault) })*
    };
}

table! {
    it_hangs_and_ignores_sigterm: KINDS, "signal.signal(signal.SIGTERM, signal.SIG_IGN); os.fork(); time.sleep(600)" => "timeout";
    it_crashes_by_signal: KINDS, "os.kill(os.getpid(), signal.SIGSEGV)" => "crash";
    it_exits_early: KINDS, "os._exit(3)" => "crash";
    it_exits_early_with_success: PERSISTENT, "os._exit(0)" => "crash";
    it_raises_system_exit: [Kind::Function], "sys.exit(0)" => "exception";
    it_recurses_without_end: [Kind::Function], "f = lambda: f(); f()" => "exception";
    it_floods_stdout: KINDS, "while True: os.write(1, b'x' * 65536)" => "too much output";
    #[ignore = "a load test: it moves 64 MiB in each role"]
    it_floods_stderr: KINDS, "while True: os.write(2, b'x' * 65536)" => "too much output";
    #[ignore = "a load test: it moves 64 MiB in each role"]
    it_answers_with_too_much: KINDS, "output = bytes((64 << 20) + 1)" => "too much output";
    it_dies_and_leaves_a_child_on_the_pipes: PERSISTENT, "os._exit(1) if os.fork() else time.sleep(600)" => "crash";
    it_answers_and_leaves_a_child_on_the_pipes: [Kind::Command], "os.fork() or time.sleep(600)" => "protocol error";
    it_answers_and_then_crashes: [Kind::Command], "os.write(1, output); os.abort()" => "crash";
    it_answers_and_then_hangs: [Kind::Command], "os.write(1, output); os.close(1); os.close(2); time.sleep(600)" => "timeout";
    it_replies_and_then_dies: [Kind::Worker], "then = 'os._exit(0)'" => "crash";
    it_replies_twice: [Kind::Worker], "times = 2" => "protocol error";
    it_replies_with_a_later_id: [Kind::Worker], "skew = 1" => "protocol error";
    it_replies_with_an_earlier_id: [Kind::Worker], "skew = -1" => "protocol error";
    it_skips_a_reply: [Kind::Worker], "times = 0" => "protocol error";
}

#[test]
fn stray_prints_and_idle_children_break_no_worker() {
    let mischief = "print('no newline', end='', flush=True); os.write(1, b'reply '); os.write(2, b'\\xff')
if bad and not os.fork(): time.sleep(600)";
    in_every_role(&PERSISTENT, |kind, role| {
        bench(kind).0.check(role, LONG, mischief).exits(0).ends_with("40 passed, 0 failed");
    });
}

#[test]
fn a_stray_print_or_a_second_answer_is_part_of_a_commands_output() {
    let (bench, bad) = bench(Kind::Command);
    for mischief in ["if bad: os.write(1, b' ')", "if bad: output *= 2", "if bad: os._exit(0)"] {
        let run = bench.check(Role::Candidate, LONG, mischief);
        bench.fails_only(run, Role::Candidate, &[bad]).says("the candidate is wrong");
        bench.fails_only(bench.check(Role::Oracle, LONG, mischief), Role::Oracle, &[bad]).says("has drifted");
    }
}

#[test]
fn a_long_message_hides_neither_a_crash_nor_a_rejection() {
    let (bench, bad) = bench(Kind::Command);
    let rules = "[candidates.mock]\naccept_exit = [0, 1]\nreject_exit = [4]\nreject_stderr = '^declined'";
    bench.sandbox.edit("s/suite.toml", "[candidates.mock]", rules);
    for (mischief, shown) in [
        ("if bad: os.write(1, output); raise KeyError('x' * 70000)", "a Python traceback"),
        ("if bad: print('declined', 'x' * 70000, file=sys.stderr); sys.exit(4)", "<rejected>"),
    ] {
        bench.fails_only(bench.check(Role::Candidate, LONG, mischief), Role::Candidate, &[bad]).says(shown);
    }
}

#[test]
fn a_large_input_to_one_that_never_reads_cannot_block_the_run() {
    let sandbox = Bench::new(Kind::Function, 1, &[]).sandbox;
    let case = serde_json::json!({"name": "large", "input": "x".repeat(65_537), "expected_output": ""});
    sandbox.write("large.json", serde_json::json!({"cases": [case]}).to_string());
    let greets = r#"read verb mark rest; printf "reply $mark 1 ready/1 0\nend\n""#;
    for (kind, script, shown) in [
        ("--worker", format!("{greets}; sleep 600"), "timeout"),
        ("", "sleep 600".to_owned(), "timeout"),
        ("", "echo unread".to_owned(), "unread"),
    ] {
        with_timeout_for(shown, |flags| {
            let check = format!("check s --no-oracle --cases large.json {flags} {kind} -- sh -c '{script}'");
            sandbox.run(&check).exits(1).says(shown).ends_with("0 passed, 1 failed");
        });
    }
}
