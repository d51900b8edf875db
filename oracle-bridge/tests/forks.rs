//! Workers that are forked: from a bare Python, from one that has loaded the function, and as mutants.

mod support;

use std::time::Duration;

use tempfile::TempDir;
use tribunal_bridge::mutation::Mutants;
use tribunal_bridge::{
    Answer, Deadlines, Encoding, Implementation, Options, Outcome, PythonFunction, Request,
};

/// Leaves marks in a standard module and in a file that it never closes, and says whose child it is.
const MARKING: &str = "
import json, os, subprocess
log = open('log', 'a')
def mark(text):
    if text.startswith('die'):
        os.kill(os.getpid(), 11)
    if text == 'start':
        subprocess.run('true')
    while text.startswith('spin'):
        pass
    log.write(text[:1])
    json.marks = getattr(json, 'marks', '') + text[:1]
    return f'{json.marks} {os.getppid()}'
";

fn marking() -> (TempDir, PythonFunction) {
    let dir = TempDir::new().unwrap();
    std::fs::write(dir.path().join("marking.py"), MARKING).unwrap();
    let (target, folder) = ("marking.py:mark".parse().unwrap(), dir.path().to_owned());
    (dir, PythonFunction::new(support::usual_python(), target, folder, Encoding::Text))
}

fn request(text: &str) -> Request {
    Request::new(text.as_bytes(), Options::default())
}

fn text(answer: Answer) -> String {
    match answer.outcome {
        Outcome::Output(bytes) => String::from_utf8(bytes).unwrap(),
        Outcome::Fault(fault) => fault.message,
        other => panic!("{other:?}"),
    }
}

/// `ask` puts a text before a worker that has seen no other.
fn assert_forks_are_fresh(function: &PythonFunction, ask: impl Fn(&str) -> String) {
    let first = ask("a");
    let server = first.strip_prefix("a ").unwrap();
    assert_ne!(server, std::process::id().to_string());
    assert_eq!(ask("b"), format!("b {server}"));
    // Whatever it has started can be killed only with the server.
    assert_eq!(ask("start"), format!("s {server}"));
    assert!(ask("c").strip_prefix("c ").unwrap() != server);
    assert_eq!(ask("die"), text(function.workers(Deadlines::default()).run_one(&request("die")).unwrap()));
    assert!(ask("d").starts_with("d "));
}

#[test]
fn a_fork_of_a_bare_python_sees_nothing_of_the_one_before_and_ends_as_any_worker_does() {
    let (dir, function) = marking();
    let server = function.fork_server(Deadlines::default());
    assert_forks_are_fresh(&function, |input| {
        text(function.workers_from(&server, Deadlines::default()).run_one(&request(input)).unwrap())
    });
    assert_eq!(std::fs::read_to_string(dir.path().join("log")).unwrap(), "abscd");
}

#[test]
fn so_does_a_fork_of_one_that_has_loaded_the_function() {
    let (_dir, function) = marking();
    let forks = function.forks(Deadlines::default());
    assert_forks_are_fresh(&function, |input| text(forks.run_alone(&request(input)).unwrap().unwrap()));
}

#[test]
fn a_mutant_that_spins_costs_only_its_own_request_whatever_was_sent_behind_it() {
    let (_dir, function) = marking();
    let mutants = Mutants::of(&function, Deadlines::default()).unwrap();
    let allowance = [(5, Duration::from_millis(100)), (usize::MAX, Duration::from_secs(60))];
    // The first few let the pipeline fill. The long ones are more than a pipe holds, and look like requests.
    let long = request(&"fork 0 1 0 {}\n".repeat(10_000));
    let mut requests = vec![request("a first one"); 20];
    requests.extend([request("spin"), long.clone(), long]);
    let answers = mutants.instance(&[], &allowance, false).run_all(&requests).unwrap();
    let texts = Vec::from_iter(answers.into_iter().map(text));
    let server = texts[0].strip_prefix("a ").unwrap();
    assert_eq!(texts[20..], ["out of time".to_owned(), format!("f {server}"), format!("ff {server}")]);

    let answers = mutants.instance(&[], &allowance, true).run_all(&vec![request("spin"); 4]).unwrap();
    assert_eq!(answers.into_iter().map(text).filter(|text| text == "it died or hung too often").count(), 1);
}
