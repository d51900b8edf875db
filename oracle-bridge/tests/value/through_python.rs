//! Any value survives the notation, the wire, a Python worker and the way back.

use std::path::PathBuf;

use tribunal_bridge::value::{Calls, MAX_DEPTH, Reply, Value};
use tribunal_bridge::{Deadlines, Encoding, Options, PythonFunction, Request};

use crate::generate::{Generator, Kinds};
use crate::support::usual_python;

fn assert_values_survive(interpreter: PathBuf) {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("same.py"), "def same(value): return value").unwrap();
    let function = PythonFunction::new(
        interpreter,
        "same.py:same".parse().unwrap(),
        dir.path().to_owned(),
        Encoding::Values,
    );
    let mut texts = Generator::samples(3000, Kinds::Standard, |it| it.value(4).to_string());
    for (before, after) in [("[", "]"), ("(", ",)"), ("{'a': ", "}"), ("{1: ", "}"), ("frozenset({", "})")] {
        for core in ["1", "Fraction(1, 3)", "time(1, 2, tzinfo=timezone.utc)"] {
            texts.push([&before.repeat(MAX_DEPTH), core, &after.repeat(MAX_DEPTH)].concat());
        }
    }
    texts.push(Value::parse(&"7".repeat(100_000)).unwrap().to_string());

    let calls = texts.iter().map(|text| Calls::parse(&format!("same({text})"), Some("same")).unwrap());
    let requests: Vec<_> = calls.map(|calls| Request::new(calls.to_json(), Options::default())).collect();
    let answers = function.workers(Deadlines::default()).run_all(&requests).unwrap();
    for (text, answer) in texts.iter().zip(answers) {
        let json = answer.outcome.output().unwrap_or_else(|| panic!("{:?} for {text}", answer.outcome));
        assert_eq!(&Reply::from_json(json).unwrap().to_string(), text, "in {:?}", function.interpreter);
    }
}

#[test]
fn any_value_survives_python() {
    assert_values_survive(usual_python());
}

#[test]
#[ignore = "needs python3.9 to python3.13 on the PATH"]
fn any_value_survives_each_version_of_python() {
    for minor in 9..=13 {
        assert_values_survive(format!("python3.{minor}").into());
    }
}
