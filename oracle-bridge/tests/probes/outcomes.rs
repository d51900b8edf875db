//! Probes change no outcome, except that of a call which runs out of time or memory.

use tribunal_bridge::{Deadlines, Encoding, Fault, FaultKind, Outcome, PythonFunction};

use crate::{Oracle, ask, ask_with_study};

fn assert_same(function: &PythonFunction, inputs: &[&str]) {
    let plain = function.workers(Deadlines::default());
    let [probed, studied] = [(); 2].map(|()| function.probed(false, Deadlines::default()));
    for input in inputs {
        let place = format!("{input} in {}", function.interpreter.display());
        let expected = ask(&*plain, input).outcome;
        assert_eq!(expected.is_answer(), *input != "failure", "{place}: {expected:?}");
        let answers = [ask(&*probed, input), ask_with_study(&*studied, input)];
        let [trace, studied_trace] = answers.map(|answer| {
            assert_eq!(format!("{:?}", answer.outcome), format!("{expected:?}"), "{place}");
            answer.observation.unwrap().trace
        });
        assert!(trace.len() > 1, "{place} has no probes");
        assert_eq!(trace, studied_trace, "{place}");
    }
}

fn fault(outcome: Outcome) -> Fault {
    let Outcome::Fault(fault) = outcome else { panic!("{outcome:?} is no fault") };
    fault
}

#[test]
fn tricky_syntax_gives_the_same_outcomes() {
    let inputs = "classes chains vague generators coroutines closures scopes strings frames failure";
    for function in Oracle::new(include_str!("tricky.py")).in_every_python(9) {
        assert_same(&function, &inputs.split(' ').collect::<Vec<_>>());
    }
}

#[test]
fn match_statements_give_the_same_outcomes() {
    let source = "
def run(text):
    match text.split() if ' ' in text else text:
        case 'a' | 'b': return 'letter'
        case [first, *rest] if len(rest) > 1: return first
        case str(other): return other
    return 'pair'
";
    for function in Oracle::new(source).in_every_python(10) {
        assert_same(&function, &["a", "c", "x y", "x y z"]);
    }
}

const GREEDY: &str = "
import re
def run(text):
    while text == 'loop':
        try:
            while True: pass
        except BaseException: pass
    if text == 'regex': re.match('(a*)*b', 'a' * 99)
    if text == 'deep': run(text)
    if text == 'large': bytes(1 << 60)
    if text == 'wrong': 1 / 0
    if text == 'long':
        for _ in range(310_000): pass
    return text
";

#[test]
fn a_long_call_is_cut_short_and_the_worker_lives() {
    let oracle = Oracle::new(GREEDY);
    let probed = oracle.probed();
    for (input, limit) in [("loop", "300200 probes"), ("long", "300200 probes"), ("regex", "processor time")]
    {
        let answer = ask(&*probed, input);
        assert!(answer.observation.is_some() && !answer.is_process_lost);
        let fault = fault(answer.outcome);
        assert!(fault.kind == FaultKind::Timeout && fault.is_exhaustion() && fault.message.ends_with(limit));
        assert_eq!(ask(&*probed, "fine").outcome.output(), Some(&b"fine"[..]));
    }
}

#[test]
fn a_fault_names_its_class() {
    let oracle = Oracle::new(GREEDY);
    let giving_values =
        PythonFunction { output: Encoding::Values, names_class: false, ..oracle.function.clone() };
    let deadlines = Deadlines::default();
    for workers in [oracle.probed(), oracle.function.workers(deadlines), giving_values.workers(deadlines)] {
        let cases = [
            ("wrong", "ZeroDivisionError", false),
            ("deep", "RecursionError", true),
            ("large", "MemoryError", true),
        ];
        for (input, class, is_exhaustion) in cases {
            let fault = fault(ask(&*workers, input).outcome);
            assert_eq!((fault.kind, fault.class.as_deref()), (FaultKind::Exception, Some(class)));
            assert!(fault.is_exhaustion() == is_exhaustion && fault.message.starts_with("Traceback"));
        }
    }
}

#[test]
fn a_generator_makes_inputs_of_each_kind() {
    let make = |input, expression: &str| {
        let oracle = Oracle::new(&format!("def run(rng): return {expression}"));
        let function = PythonFunction { input, oracle_name: Some("f".to_owned()), ..oracle.function.clone() };
        ask(&*function.generator(Deadlines::default()), "1").outcome
    };
    for (input, expression, expected) in [
        (Encoding::Bytes, "b'a'", "a"),
        (Encoding::Text, "str(rng.random())[:5]", "0.134"),
        (Encoding::Json, "{'a': [None]}", r#"{"a": [null]}"#),
        (Encoding::Values, "'g(1)'", "g(1)"),
        (Encoding::Values, "('a', 2)", "f('a', 2)"),
    ] {
        assert_eq!(make(input, expression).output(), Some(expected.as_bytes()));
    }
    assert_eq!(fault(make(Encoding::Text, "1")).kind, FaultKind::BadOutput);
    assert_eq!(fault(make(Encoding::Text, "1 / 0")).kind, FaultKind::Exception);
}
