//! Probed workers and generators, tried in every Python on the `PATH`.

#[path = "../support/mod.rs"]
mod support;

mod outcomes;
mod studies;
mod traces;

use std::fs;

use tempfile::TempDir;
use tribunal_bridge::probe::{Study, Survey};
use tribunal_bridge::protocol::Wishes;
use tribunal_bridge::{Answer, Deadlines, Encoding, Implementation, Options, PythonFunction, Request};

use crate::support::{pythons, usual_python};

/// The function `run` of `oracle.py`, from text to text.
struct Oracle {
    function: PythonFunction,
    dir: TempDir,
}

impl Oracle {
    fn new(source: &str) -> Self {
        let dir = TempDir::new().unwrap();
        fs::write(dir.path().join("oracle.py"), source).unwrap();
        let function = PythonFunction::new(
            usual_python(),
            "oracle.py:run".parse().unwrap(),
            dir.path().to_owned(),
            Encoding::Text,
        );
        Self { function, dir }
    }

    fn probed(&self) -> Box<dyn Implementation> {
        self.function.probed(true, Deadlines::default())
    }

    fn in_every_python(&self, oldest: u32) -> impl Iterator<Item = PythonFunction> {
        pythons(oldest).into_iter().map(|interpreter| PythonFunction { interpreter, ..self.function.clone() })
    }
}

fn ask(workers: &dyn Implementation, input: &str) -> Answer {
    workers.run_one(&Request::new(input.as_bytes(), Options::default())).unwrap()
}

fn ask_with_study(workers: &dyn Implementation, input: &str) -> Answer {
    let (wishes, mut answer) = (Wishes { study: Some(1), ..Wishes::default() }, None);
    let request = Request::new(input.as_bytes(), Options::default());
    workers.run_with(wishes, &[request], &mut |_, given| answer = Some(given)).unwrap();
    answer.unwrap()
}

fn trace(workers: &dyn Implementation, input: &str) -> Vec<u32> {
    ask(workers, input).observation.unwrap().trace
}

fn study(workers: &dyn Implementation, input: &str) -> Study {
    ask_with_study(workers, input).observation.unwrap().study.unwrap()
}

fn survey(workers: &dyn Implementation) -> Survey {
    let mut survey = None;
    workers.run_all(&[]).unwrap();
    workers.with_facts(&mut |facts| survey = facts.survey.as_deref().cloned());
    survey.unwrap()
}
