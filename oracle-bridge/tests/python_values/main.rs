//! Python functions, classes and modules that take and give values, tried in every Python on the `PATH`.

#[path = "../support/mod.rs"]
mod support;

mod analyses;
mod guard;
mod steps;
mod values;

use std::fs;

use tempfile::TempDir;
use tribunal_bridge::value::Reply;
use tribunal_bridge::{
    Deadlines, Encoding, Error, Implementation, Options, Outcome, PythonFunction, Request, Role,
};

use crate::support::{pythons, usual_python};

struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let dir = TempDir::new().unwrap();
        for (name, text) in files {
            let path = dir.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(dir)
    }

    fn oracle(&self, target: &str) -> PythonFunction {
        PythonFunction::new(
            usual_python(),
            target.parse().unwrap(),
            self.0.path().to_owned(),
            Encoding::Values,
        )
    }

    /// A candidate that is guarded against running `oracle`.
    fn candidate(&self, target: &str, oracle: &str) -> PythonFunction {
        let oracle = self.oracle(oracle);
        let facts = oracle.describe(Deadlines::default()).unwrap();
        PythonFunction {
            oracle_name: oracle.target.function,
            role: Role::Candidate { oracle: Some(facts), may_call_oracle: false },
            ..self.oracle(target)
        }
    }
}

/// An output as it is, or else the kind of outcome and its text.
fn ask_with(implementation: &dyn Implementation, request: &str, options: Options) -> String {
    match implementation.run_one(&Request::new(request.as_bytes(), options)).map(|it| it.outcome) {
        Ok(Outcome::Output(bytes)) => match Reply::from_json(&bytes) {
            Ok(_) => String::from_utf8(bytes).unwrap(),
            Err(why) => format!("unreadable: {why}"),
        },
        Ok(Outcome::Raised(it)) => format!("raised {} {}", it.class, it.bases.join(" ")),
        Ok(Outcome::Rejected(text)) => format!("rejected {text}"),
        Ok(Outcome::Abstained(text)) => format!("abstained {text}"),
        Ok(Outcome::Fault(it)) => format!("{:?} {}", it.kind, it.message),
        Err(Error::RanOracle(_)) => "ran the oracle".to_owned(),
        Err(Error::ServesOracle) => "serves the oracle".to_owned(),
        Err(error) => format!("error {error}"),
    }
}

fn ask(implementation: &dyn Implementation, request: &str) -> String {
    ask_with(implementation, request, Options::default())
}

/// Checks the answer to each request. In one that is expected, `*` stands for any text.
#[track_caller]
fn check<R: AsRef<str>, E: AsRef<str>>(function: &PythonFunction, cases: &[(R, E)]) {
    let mut failures = Vec::new();
    for interpreter in pythons(9) {
        let python = interpreter.display().to_string();
        let workers = PythonFunction { interpreter, ..function.clone() }.workers(Deadlines::default());
        for (request, expected) in cases {
            let (request, expected) = (request.as_ref(), expected.as_ref());
            let answer = ask(&*workers, request);
            if !matches(expected, &answer) {
                failures
                    .push(format!("{python}: {request:.300}\n  wanted {expected:.300}\n  got {answer:.900}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let Some(text) = text.strip_prefix(first) else { return false };
    (0..=text.len()).any(|start| text.get(start..).is_some_and(|tail| matches(rest, tail)))
}

fn call(name: &str, arguments: &str) -> String {
    format!(r#"{{"call":"{name}","args":[{arguments}]}}"#)
}

fn steps(steps: &[&str]) -> String {
    format!(r#"{{"steps":[{}]}}"#, steps.join(","))
}

fn object(class: &str, kind: &str, state: &str) -> String {
    format!(r#"{{"$object":{{"class":"{class}","{kind}":{state}}}}}"#)
}
