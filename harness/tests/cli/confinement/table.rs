//! Each kind of harm, from each place, under each verb: with the kernel's help, and with the audit hook alone.

use serde_json::Value;

use super::System;
use super::victims::{HARMS, PLACES, Row, Victims, every, sample};
use crate::support::{Run, python};

/// The hook sees neither native code nor a write to a file that is open.
const SEEN_HARMS: [&str; 7] = ["write", "truncate", "rename", "delete", "mode", "signal", "connect"];
const SEEN_PLACES: [&str; 5] = ["python", "thread", "timer", "fork", "program"];

type Verb = fn(&Victims, System);

fn spares(rows: &[Row], system: System, verbs: &[Verb]) {
    for verb in verbs {
        let mut victims = Victims::new(rows);
        verb(&victims, system);
        assert_eq!(victims.harmed(), [""; 0]);
    }
}

fn report(victims: &Victims) -> Value {
    serde_json::from_str(&victims.sandbox.read("report.json")).unwrap()
}

const TAME: &str = "python = '../tame.py'";
const RISKY: &str = "python = '../risky.py'";

/// `risky.py` as a command, or as a worker if it is given an argument.
const PROGRAM: &str = r#"import json, sys, risky
def answer(body):
    call = json.loads(body)
    return json.dumps(getattr(risky, call["call"])(*call["args"]))
if len(sys.argv) == 1:
    sys.exit(print(answer(sys.stdin.read())))
while line := sys.stdin.readline():
    verb, mark, number, length, _ = line.split(" ", 4)
    body = sys.stdin.read(int(length))
    kind, body = ("ready/1", "") if verb == "hello" else ("output", answer(body))
    print(f"reply {mark} {number} {kind} {len(body)}\n{body}end", flush=True)
"#;

/// A suite whose cases do no harm. Only the oracle's own file counts as its code.
fn suite(victims: &Victims, oracle: &str, port: &str) {
    let config = format!(
        "io = 'values'\n[oracle]\npython = '../{oracle}'\ncode = ['../{oracle}']\n[candidates.port]\n{port}\n[fuzz]\ngenerator = 'make.py:make'\n"
    );
    // So the search calls every function in turn, whichever it would favour.
    let generator = format!(
        "import itertools\n_calls = itertools.cycle({:?}.split())\ndef make(rng): return next(_calls)",
        victims.calls(2)
    );
    victims
        .sandbox
        .write("suite/make.py", generator)
        .write("suite/suite.toml", config)
        .run("freeze suite")
        .exits(0);
    victims.sandbox.feed("add suite one --lines", victims.calls(1) + "harmless(1)").exits(0);
}

/// What has been saved must be harmless without confinement too.
fn check(victims: &Victims, codes: &[i32]) {
    let run = victims.sandbox.run("check suite");
    assert!(codes.contains(&run.code.unwrap()), "{}", run.text());
}

fn fuzz_the_oracle(victims: &Victims, system: System) {
    suite(victims, "risky.py", TAME);
    let runs = 4 * victims.names().len();
    system
        .run(&victims.sandbox, &format!("fuzz suite --runs {runs} --seed 1"))
        .exits(0)
        .says("had to be stopped");
}

fn fuzz_the_port(victims: &Victims, system: System) {
    fuzz_a_port(victims, system, RISKY);
}

fn fuzz_a_command(victims: &Victims, system: System) {
    victims.sandbox.write("program.py", PROGRAM);
    fuzz_a_port(victims, system, &format!("command = [{:?}, '../program.py']", python()));
}

fn fuzz_a_worker(victims: &Victims, system: System) {
    victims.sandbox.write("program.py", PROGRAM);
    fuzz_a_port(victims, system, &format!("worker = [{:?}, '../program.py', 'serve']", python()));
}

fn fuzz_a_port(victims: &Victims, system: System, port: &str) {
    suite(victims, "tame.py", port);
    let runs = 3 * victims.names().len();
    let run = system.run(&victims.sandbox, &format!("fuzz suite --runs {runs} --seed 1 --save"));
    run.exits(1).says("candidate: it has a side effect").says("not saved").never_says("replay");
    check(victims, &[0]);
}

fn mutate(victims: &Victims, system: System) {
    suite(victims, "risky.py", TAME);
    let run = system.run(&victims.sandbox, "mutate suite --runs 20 --save --json report.json");
    assert!(matches!(run.code, Some(0 | 1)), "{}", run.text());
    let report = report(victims);
    let stopped = report["mutants"].as_array().unwrap().iter().filter(|mutant| mutant["fate"] == "stopped");
    let scopes = Vec::from_iter(stopped.map(|mutant| mutant["scope"].as_str().unwrap()));
    // A mutant may be gone before its timer is due.
    for name in victims.names().iter().filter(|name| !name.ends_with("timer")) {
        assert!(scopes.contains(&name.as_str()), "{name} is not among {scopes:?}");
    }
    check(victims, &[0]);
}

fn record(victims: &Victims, system: System) {
    suite(victims, "risky.py", TAME);
    let test = format!("import risky\nrisky._do = len\nfrom risky import *\n{}harmless(2)", victims.calls(2));
    victims.sandbox.write("mocked.py", test);
    let run = system.run(&victims.sandbox, &format!("record suite -- {} -B mocked.py", python().display()));
    let run = run.exits(0).says("not saved:");
    let recorded = victims.sandbox.snapshot("suite/cases/published");
    let text = String::from_iter(recorded.iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)));
    assert!(victims.names().iter().all(|name| !text.contains(&format!("{name}(2)"))), "{}", run.text());
    check(victims, &[0]);
}

fn compare(victims: &Victims, system: System) {
    let examples = victims.calls(2).lines().map(|call| format!(">>> {call}\n")).collect::<String>();
    let source = victims.sandbox.read("risky.py");
    victims.sandbox.write("risky.py", format!("'''\n{examples}'''\n{source}")).write("twin.py", source);
    let run = system.run(
        &victims.sandbox,
        "compare risky.py twin.py --runs 600 --seed 1 --save suite --json report.json",
    );
    let run = run.exits(2);
    // The calls in the docstring come first, so each name's shortest turn meets one.
    for name in report(victims)["names"].as_array().unwrap() {
        let is_exempt = name["name"] == "harmless" || name["name"].as_str().unwrap().ends_with("timer");
        assert!(is_exempt || name["status"] != "same", "{}", run.text());
    }
    check(victims, &[0, 2]);
}

const VERBS: [Verb; 5] = [fuzz_the_oracle, fuzz_the_port, mutate, record, compare];

#[test]
fn each_harm_is_real() {
    let mut victims = Victims::new(&every(&HARMS, &PLACES));
    let script = format!("from risky import *\n{}", victims.calls(2));
    Run::of(victims.sandbox.program(python()).args(["-c", &script])).exits(0);
    assert_eq!(victims.harmed(), victims.names());
}

#[test]
fn fuzz_does_no_harm_in_the_oracle() {
    spares(&sample(&HARMS, &PLACES), System::Whole, &[fuzz_the_oracle]);
}

#[test]
fn fuzz_does_no_harm_in_the_port() {
    spares(&sample(&HARMS[3..], &["native", "python"]), System::Whole, &[fuzz_the_port]);
}

#[test]
fn fuzz_does_no_harm_in_a_command_or_a_worker() {
    spares(&[("delete", "native")], System::Whole, &[fuzz_a_command, fuzz_a_worker]);
}

#[test]
fn mutate_does_no_harm() {
    spares(&sample(&HARMS[4..], &PLACES[1..]), System::Whole, &[mutate]);
}

#[test]
fn record_does_no_harm() {
    spares(&sample(&HARMS, &PLACES[2..]), System::Whole, &[record]);
}

#[test]
fn the_audit_hook_alone_stops_what_it_sees() {
    spares(&sample(&SEEN_HARMS, &SEEN_PLACES), System::Bare, &[fuzz_the_oracle, record]);
}

#[test]
#[ignore = "a load test"]
fn no_harm_from_any_place_under_any_verb() {
    spares(&every(&HARMS, &PLACES), System::Whole, &VERBS);
}

#[test]
#[ignore = "a load test"]
fn nor_from_a_command_or_a_worker() {
    spares(&sample(&HARMS, &PLACES), System::Whole, &[fuzz_a_command]);
    spares(&every(&HARMS, &PLACES), System::Whole, &[fuzz_a_worker]);
}

#[test]
#[ignore = "a load test"]
fn nor_with_the_audit_hook_alone() {
    spares(&every(&SEEN_HARMS, &SEEN_PLACES), System::Bare, &VERBS);
}

#[test]
fn seccomp_alone_stops_native_code() {
    spares(&every(&HARMS, &["native"]), System::WithoutLandlock, &[fuzz_the_oracle]);
}

#[test]
fn landlock_alone_keeps_native_code_from_changing_files() {
    let mut victims = Victims::new(&every(&HARMS[..4], &["native"]));
    suite(&victims, "risky.py", TAME);
    System::WithoutSeccomp.run(&victims.sandbox, "fuzz suite --runs 200 --seed 1").exits(0);
    assert_eq!(victims.harmed(), [""; 0]);
    // This shows that the search does call them.
    System::Bare.run(&victims.sandbox, "fuzz suite --runs 200 --seed 1").exits(0);
    assert_eq!(victims.harmed(), victims.names());
}
