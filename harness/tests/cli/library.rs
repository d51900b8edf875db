//! The verbs as a Rust program calls them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tribunal::ops::{
    self, AddOptions, CheckOptions, DiffOptions, FreezeOptions, FuzzOptions, InitOptions, NewCase, Subject,
};
use tribunal::{
    Agreement, Candidate, Context, Ending, Error, Interpreter, Options, Progress, Request, Status, Suite,
};

use crate::support::{Sandbox, python};

fn context() -> Context {
    let mut context = Context::default();
    context.python = Interpreter::new(python());
    context
}

/// A suite with one case, and a port that is wrong on any input with a digit.
fn suite_and_port(sandbox: &Sandbox, context: &Context) -> (Suite, Candidate) {
    sandbox.write("ref.py", "def f(body):\n    assert body != b'!'\n    return body.upper()");
    sandbox.write("port.py", "def f(body): return body.upper().translate(None, b'0123456789')");
    let function = |file| format!("{}:f", sandbox.path(file).display()).parse().unwrap();
    ops::init(&sandbox.path("s"), &InitOptions::new(function("ref.py")), context).unwrap();
    let suite = Suite::open_with(sandbox.path("s"), context).unwrap();
    assert_eq!(add(&suite, "plain", "abc").unwrap().addition.added.len(), 1);
    (suite, Candidate::python(function("port.py")))
}

fn add(suite: &Suite, name: &str, input: &str) -> tribunal::Result<tribunal::AddReport> {
    ops::add(
        suite,
        vec![NewCase::new(name, Request::new(input.as_bytes(), suite.options().clone()))],
        &AddOptions::default(),
    )
}

#[test]
fn a_finding_is_saved_and_then_fails_the_check() {
    let sandbox = Sandbox::new();
    let (suite, port) = suite_and_port(&sandbox, &context());
    let mut check = CheckOptions::default();
    check.candidates.push(port.clone());
    assert_eq!(ops::check(std::slice::from_ref(&suite), &check).unwrap().status(), Status::Success);

    let mut fuzz = FuzzOptions::default();
    (fuzz.candidate, fuzz.seed, fuzz.runs, fuzz.first, fuzz.save) = (port, Some(1), Some(2000), true, true);
    let report = ops::fuzz(&suite, &fuzz).unwrap();
    assert_eq!((report.status(), report.findings[0].detail.input_length), (Status::Finding, 1));
    assert_eq!(report.saved.unwrap().added.len(), 1);
    assert_eq!(ops::check(&[suite], &check).unwrap().status(), Status::Finding);
}

#[test]
fn what_a_caller_would_handle_is_typed() {
    let sandbox = Sandbox::new();
    let (suite, port) = suite_and_port(&sandbox, &context());
    assert!(
        matches!(add(&suite, "again", "abc"), Err(Error::Duplicate { case }) if case.ends_with("::plain"))
    );
    let refused = add(&suite, "faulty", "!").unwrap();
    assert_eq!(
        (refused.status(), refused.addition.objections.len(), suite.cases().unwrap().len()),
        (Status::Untrusted, 1, 1)
    );

    let mut options = DiffOptions::default();
    options.candidates.push(port);
    let diff = |options_set| {
        ops::diff(&suite, &Subject::Inputs(vec![("it".into(), Request::new(*b"a1", options_set))]), &options)
    };
    assert_eq!(diff(Options::default()).unwrap().candidates[0].inputs[0].agreement, Agreement::Different);
    let undeclared = Options::new([("strict".to_owned(), tribunal::OptionValue::Boolean(true))].into());
    assert!(matches!(diff(undeclared), Err(Error::Usage(_))));

    sandbox.edit("ref.py", "upper", "lower");
    assert!(
        matches!(add(&suite, "later", "x"), Err(Error::LockMismatch { problems, .. }) if problems.len() == 1)
    );
    assert!(ops::freeze(&suite, &FreezeOptions::default()).unwrap().lacks_reason());
}

#[test]
fn cancellation_and_the_interpreter_belong_to_one_context() {
    let sandbox = Sandbox::new();
    let (suite, port) = suite_and_port(&sandbox, &context());
    let (mut cancelling, rounds) = (context(), Arc::new(AtomicUsize::new(0)));
    let (cancel, counter) = (cancelling.cancel.clone(), rounds.clone());
    cancelling.on_progress(move |progress| {
        if matches!(progress, Progress::Fuzzed { .. }) {
            counter.fetch_add(1, Relaxed);
            cancel.request();
        }
    });
    let cancelled = Suite::open_with(sandbox.path("s"), &cancelling).unwrap();
    let mut fuzz = FuzzOptions::default();
    fuzz.candidate = Candidate::python(format!("{}:f", sandbox.path("ref.py").display()).parse().unwrap());
    fuzz.seed = Some(1);
    let report = ops::fuzz(&cancelled, &fuzz).unwrap();
    assert_eq!(
        (report.ending, report.status(), rounds.load(Relaxed)),
        (Ending::Interrupted, Status::Interrupted, 1)
    );

    let (mut check, mut elsewhere) = (CheckOptions::default(), Context::default());
    check.candidates.push(port);
    elsewhere.python = Interpreter::new("no-such-python");
    assert!(matches!(ops::check(&[cancelled], &check), Err(Error::Cancelled)));
    let lost = ops::check(&[Suite::open_with(sandbox.path("s"), &elsewhere).unwrap()], &check);
    assert!(matches!(lost, Err(Error::Implementation { .. })));
    assert!(ops::check(&[suite], &check).unwrap().is_success());
}

#[test]
fn the_time_for_repetitions_bounds_how_often_the_oracle_is_asked_again() {
    let calls = |time| {
        let sandbox = Sandbox::new();
        let oracle =
            "def same(body):\n    with open('../calls', 'a') as log: log.write('x')\n    return body\n";
        sandbox.write("s/suite.toml", "[oracle]\npython = 'oracle.py:same'").write("s/oracle.py", oracle);
        sandbox.write("s/cases/published/one.json", r#"{"cases": [{"name": "a", "input": "a"}]}"#);
        let mut context = tribunal::Context::default();
        (context.python, context.repetition_time) =
            (tribunal::Interpreter::new(crate::support::python()), time);
        let suite = tribunal::Suite::open_with(sandbox.path("s"), &context).unwrap();
        let report = tribunal::ops::freeze(&suite, &Default::default()).unwrap();
        assert_eq!(report.status(), tribunal::Status::Success);
        sandbox.read("calls").len()
    };
    let (least, most) = (calls(std::time::Duration::ZERO), calls(std::time::Duration::from_secs(3600)));
    assert!(2 <= least && least < most, "{least} and {most}");
}
