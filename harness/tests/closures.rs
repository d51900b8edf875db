//! Tests that a closure is contained. With `FIXTURE_QUIRK` set, this program is a user's test file instead.

mod support;

use std::io::Read;
use std::process::{Command, ExitCode};
use std::time::Duration;

use support::{Run, Sandbox};
use tribunal::{Closure, Request, Runner};

const DIGITS: &str = "shout::published::basics::digits";

fn main() -> ExitCode {
    if let Ok(quirk) = std::env::var("FIXTURE_QUIRK") {
        return user_main(&quirk);
    }
    let mut trials = trials! {
        each_way_to_end_the_process_is_a_fault_of_one_case
        a_crash_can_be_recorded_as_a_known_failure
        prints_go_with_their_case_and_never_show_a_hidden_input
        a_closure_has_an_empty_stdin_and_a_main_threads_stack
        each_runner_in_a_main_gets_its_own_closure
        main_may_move_to_another_folder_first
        a_closure_that_the_copy_never_reaches_fails
        a_closure_may_run_the_test_program
    };
    if cfg!(target_os = "linux") {
        trials.extend(trials! {
            a_search_confines_the_closure_and_its_threads
            a_new_build_does_not_take_over_in_mid_run
            the_closure_is_not_run_in_process_without_a_debugger
        });
    }
    // It needs gdb.
    trials.extend(trials!(gdb_stops_in_the_closure).into_iter().map(|trial| trial.with_ignored_flag(true)));
    support::run_trials(trials)
}

fn user_main(quirk: &str) -> ExitCode {
    let run = |quirk: &str| {
        let quirk = quirk.to_owned();
        Runner::new().suite("shout", Closure::new(move |request| shout(request, &quirk))).run()
    };
    match quirk {
        "several" => ["none", "wrong", "none"].map(run)[1],
        "moves" => {
            std::env::set_current_dir("inner").unwrap();
            run("none")
        }
        "once" if std::fs::create_dir("started").is_err() => ExitCode::SUCCESS,
        "rebuilt" => {
            if std::fs::exists("new-build").unwrap() {
                std::fs::rename("new-build", "test-program").unwrap();
            }
            run("none")
        }
        _ => run(quirk),
    }
}

#[inline(never)]
fn shout(request: &Request, quirk: &str) -> Vec<u8> {
    let text = String::from_utf8_lossy(&request.input);
    if quirk.starts_with("prints") {
        println!("out {text}");
        eprintln!("err {text}");
        let text = text.to_string();
        let _ = std::thread::spawn(move || panic!("thread {text}")).join();
    }
    match quirk {
        "wrong" | "prints-and-is-wrong" => return Vec::new(),
        "deletes" if text.is_empty() => {
            let victim = std::env::var("VICTIM").unwrap();
            _ = std::thread::spawn(|| std::fs::remove_file(victim)).join();
        }
        _ if text != "123" => {}
        "exit" => std::process::exit(0),
        "exit-on-a-thread" => std::thread::spawn(|| std::process::exit(0)).join().unwrap(),
        "abort" => std::process::abort(),
        "overflow" => recurse(usize::MAX),
        "deep" => recurse(4 << 10),
        "stdin" => assert_eq!(std::io::stdin().read_to_end(&mut Vec::new()).unwrap(), 0),
        "nests" => {
            let mut inner = Command::new(std::env::current_exe().unwrap());
            Run::of(inner.env("FIXTURE_QUIRK", "wrong")).exits(101).says("2 passed; 4 failed");
        }
        "hang" => std::thread::sleep(Duration::MAX),
        _ => {}
    }
    (text.to_uppercase().repeat(if request.options.flag("twice") { 2 } else { 1 }) + "\n").into_bytes()
}

/// Uses at least this many KiB of stack.
fn recurse(depth: usize) {
    let frame = [0u8; 1 << 10];
    if depth > 0 {
        recurse(depth - 1);
    }
    std::hint::black_box(&frame);
}

fn run(sandbox: &Sandbox, quirk: &str, arguments: &str) -> Run {
    let mut command = sandbox.program("sh");
    command.args(["-c", r#"ulimit -c 0; exec "$0" "$@""#]).arg(std::env::current_exe().unwrap());
    // Probes would take a second build of Tribunal itself.
    command.env("VICTIM", sandbox.path("victim")).env("TRIBUNAL_NO_PORT_PROBES", "1");
    Run::of(command.env("FIXTURE_QUIRK", quirk).args(arguments.split_whitespace()))
}

fn a_search_confines_the_closure_and_its_threads() {
    let sandbox = Sandbox::shout();
    sandbox.write("victim", "precious");
    let search = "--fuzz 1h --runs 200 --seed 1";
    run(&sandbox, "deletes", search).exits(1).says("it has a side effect").says("about to delete");
    assert_eq!(sandbox.read("victim"), "precious");
    run(&sandbox, "deletes", &format!("{search} --side-effects")).never_says("side effect");
    assert!(!sandbox.path("victim").exists());
}

fn each_way_to_end_the_process_is_a_fault_of_one_case() {
    let sandbox = Sandbox::shout();
    let fails_alone = |quirk, fault| {
        let verdict = format!("---- {DIGITS} ----\n  verdict    the candidate faults ({fault})");
        run(&sandbox, quirk, "").exits(101).says("5 passed; 1 failed").says(&verdict);
    };
    for quirk in ["exit", "exit-on-a-thread", "abort", "overflow"] {
        fails_alone(quirk, "crash");
    }
    support::with_short_timeout(|timeout| {
        sandbox.write("shout/suite.toml", format!("timeout = '{timeout}'\n{}", support::SHOUT_CONFIG));
        fails_alone("hang", "timeout");
    });
}

fn a_crash_can_be_recorded_as_a_known_failure() {
    let sandbox = Sandbox::shout();
    run(&sandbox, "exit-on-a-thread", "--record-failures later").exits(0);
    run(&sandbox, "exit-on-a-thread", "").exits(0).says("0 failed; 1 ignored");
}

fn prints_go_with_their_case_and_never_show_a_hidden_input() {
    let sandbox = Sandbox::shout();
    for flags in ["", "--no-capture --show-output"] {
        run(&sandbox, "prints", flags).exits(0).never_says("secret");
        let wrong = run(&sandbox, "prints-and-is-wrong", flags).exits(101).never_says("secret");
        wrong.says("out abc").says("err abc");
    }
    run(&sandbox, "prints-and-is-wrong", "--record-failures later").never_says("secret");
}

fn a_closure_has_an_empty_stdin_and_a_main_threads_stack() {
    let sandbox = Sandbox::shout();
    for quirk in ["stdin", "deep"] {
        run(&sandbox, quirk, "").exits(0).says("6 passed");
    }
}

fn each_runner_in_a_main_gets_its_own_closure() {
    let run = run(&Sandbox::shout(), "several", "").exits(101);
    let results: Vec<_> = run.stdout.lines().filter_map(|line| line.strip_prefix("test result: ")).collect();
    assert_eq!(results.iter().map(|line| line.starts_with("ok")).collect::<Vec<_>>(), [true, false, true]);
}

fn main_may_move_to_another_folder_first() {
    let sandbox = Sandbox::shout();
    sandbox.write("inner/.keep", "").copy(sandbox.path("shout"), "inner/shout").remove("shout");
    run(&sandbox, "moves", "").exits(0).says("6 passed");
}

fn a_closure_that_the_copy_never_reaches_fails() {
    run(&Sandbox::shout(), "once", "")
        .exits(101)
        .says("2 passed; 1 failed; 3 ignored")
        .says("it did not start");
}

fn a_closure_may_run_the_test_program() {
    run(&Sandbox::shout(), "nests", "").exits(0).says("6 passed");
}

fn a_new_build_does_not_take_over_in_mid_run() {
    let sandbox = Sandbox::shout();
    sandbox.copy(std::env::current_exe().unwrap(), "test-program").write("new-build", "not a program");
    let mut program = sandbox.program(sandbox.path("test-program"));
    Run::of(program.env("FIXTURE_QUIRK", "rebuilt")).exits(0).says("6 passed");
    assert_eq!(sandbox.read("test-program"), "not a program");
}

fn the_closure_is_not_run_in_process_without_a_debugger() {
    run(&Sandbox::shout(), "exit-on-a-thread", "--debug-closure").exits(2).says("needs a debugger");
}

fn gdb_stops_in_the_closure() {
    let sandbox = Sandbox::shout();
    let gdb = |quirk, commands: &[&str], filter| {
        let mut gdb = sandbox.program("gdb");
        gdb.args(["-batch", "-nx"]).args(commands.iter().flat_map(|command| ["-ex", command]));
        gdb.arg("--args").arg(std::env::current_exe().unwrap()).args(["--debug-closure", filter]);
        Run::of(gdb.env("FIXTURE_QUIRK", quirk).env_remove("DEBUGINFOD_URLS"))
    };
    let stopped = gdb("wrong", &["break shout", "run", "continue"], DIGITS);
    stopped.says("hit Breakpoint 1").says("0 passed; 1 failed");
    gdb("prints", &["run"], "shout").says("out abc").says("6 passed").never_says("secret");
}
