//! A persistent process has a past, and several requests in flight: blame and log text must still land right.

use super::{Bench, Kind, LONG, PERSISTENT, Role, in_every_role, with_timeout_for};
use crate::support::Run;

#[test]
fn a_fault_that_needs_earlier_cases_fails_as_order_dependent() {
    for (mischief, fault) in
        [("os.abort()", "crash"), ("times = 2", "protocol error"), ("time.sleep(600)", "timeout")]
    {
        let kinds = if fault == "protocol error" { &[Kind::Worker][..] } else { &PERSISTENT };
        in_every_role(kinds, |kind, role| {
            with_timeout_for(fault, |flags| {
                let bench = Bench::new(kind, 40, &[24]);
                let run = bench.check(role, flags, &format!("if bad and seen: {mischief}"));
                bench.fails_only(run, role, &[24]).says(&role.faults(&format!("{fault}, order-dependent")));
            });
        });
    }
}

#[test]
fn so_does_an_answer_or_an_exception() {
    in_every_role(&[Kind::Function], |kind, role| {
        let bench = Bench::new(kind, 40, &[24]);
        for mischief in ["if bad and seen: output = seen[-1]", "if bad and seen: raise KeyError"] {
            bench.fails_only(bench.check(role, LONG, mischief), role, &[24]).says("order-dependent)");
        }
    });
}

#[test]
fn a_known_crash_further_on_does_not_cover_for_it() {
    for kind in PERSISTENT {
        let bench = Bench::new(kind, 40, &[]);
        let list = r#""s::published::all::n27" = { reason = "Not ported", fault = "crash" }"#;
        bench.sandbox.write("s/known-failures/mock.toml", list);
        let mischief = "if body == b'n27' or body == b'n24' and b'n0' in seen: os.abort()";
        let run = bench.check(Role::Candidate, LONG, mischief).exits(1);
        run.says("FAIL s::published::all::n24\n").says("(crash, order-dependent)").says("1 known to fail");
    }
}

#[test]
fn replies_that_a_crash_takes_with_it_are_not_blamed() {
    // It flushes only when no request is waiting.
    let mischief = "os.set_blocking(0, False); flush = not sys.stdin.buffer.peek(); os.set_blocking(0, True)
if bad: os.abort()";
    let bench = Bench::new(Kind::Worker, 40, &[24]);
    let run = bench.check(Role::Candidate, LONG, mischief);
    bench.fails_only(run, Role::Candidate, &[24]).never_says("order-dependent");
}

#[test]
fn stderr_is_shown_with_the_case_that_wrote_it() {
    in_every_role(&PERSISTENT, |kind, role| {
        let bench = Bench::new(kind, 40, &[24]);
        for mistake in ["output = b''", "os.abort()"] {
            let mischief =
                format!("if len(seen) > 21 or bad: os.write(2, b'from ' + body)\nif bad: {mistake}");
            bench
                .fails_only(bench.check(role, LONG, &mischief), role, &[24])
                .says("| from bad24\n")
                .never_says("from n");
        }
    });
}

#[test]
#[ignore = "a load test: it logs 80 MiB"]
fn log_text_of_many_cases_does_not_add_up_to_a_flood() {
    let bench = Bench::new(Kind::Function, 80, &[]);
    let run =
        bench.check(Role::Candidate, LONG, "if 40 <= len(seen) < 50: sys.stderr.write('x' * (8 << 20))");
    run.exits(0).ends_with("80 passed, 0 failed");
}

#[test]
fn an_oracles_large_wrong_outputs_are_not_all_kept() {
    let bench = Bench::new(Kind::Command, 12, &[0, 1, 2]);
    let run = bench.check(Role::Oracle, LONG, "if bad: output = bytes(43 << 20)");
    bench.fails_only(run, Role::Oracle, &[0, 1, 2]).says("has drifted").says("too many large outputs");
}

#[test]
fn nor_for_a_crash_that_comes_every_other_time() {
    // Both end in the same way, so only the worker's care with its replies tells them apart.
    let mischief = "if body == b'n27': os.abort()
if body == b'n24':
 print(file=open('../calls', 'a'), flush=True)
 if os.path.getsize('../calls') % 2: os.abort()";
    for kind in PERSISTENT {
        let bench = Bench::new(kind, 40, &[]);
        let list = r#""s::published::all::n27" = { reason = "Not ported", fault = "crash" }"#;
        bench.sandbox.write("s/known-failures/mock.toml", list);
        let mut command = bench.command(&format!("check s -j1 {LONG} {}", Role::Candidate.flags()), mischief);
        Run::of(&mut command).exits(1).says("FAIL s::published::all::n24\n").says("1 known to fail");
    }
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn a_caller_that_is_slow_to_take_answers_gives_the_worker_no_extra_time() {
    use std::time::Duration;

    use tribunal_bridge::{Deadlines, FaultKind, Implementation, Options, Program, Request, Worker};

    let sandbox = Bench::new(Kind::Worker, 1, &[]).sandbox;
    let mut program = Program::new(crate::support::python(), ["./mock.py", "worker"], sandbox.path("s"));
    program.env.push(("MISCHIEF".into(), Some("if bad: time.sleep(1.5)".into())));
    let worker = Worker::new(program, Deadlines { request: Duration::from_secs(1), ..Deadlines::default() });
    let request = |at| Request::new(if at == 12 { b"bad" } else { b"yes" }.to_vec(), Options::default());
    let mut late = Vec::new();
    let mut each = |index, answer: tribunal_bridge::Answer| {
        late.extend((answer.outcome.fault_kind() == Some(FaultKind::Timeout)).then_some(index));
        if index == 10 {
            std::thread::sleep(Duration::from_secs(2));
        }
    };
    worker.run(&Vec::from_iter((0..16).map(request)), &mut each).unwrap();
    assert_eq!(late, [12]);
}
