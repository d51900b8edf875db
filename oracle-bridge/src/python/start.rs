//! The one way in which Python is started. The package goes ahead of the protocol on stdin.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde_json::Value;

use super::{environment, script};
use crate::{Confinement, Deadlines, Program, Spares, Worker};

/// Which Python is started, where, and how.
pub(super) struct Start<'a> {
    pub interpreter: &'a Path,
    pub dir: &'a Path,
    pub hash_seed: u32,
    pub spares: Spares,
    pub uses_fork_server: bool,
    pub confinement: Confinement,
}

/// The `-c` of a process that runs one of the package's modules, and what that reads from stdin.
struct Entry {
    command: String,
    preamble: Arc<[u8]>,
}

static WORKER: LazyLock<Entry> = LazyLock::new(|| Entry::of("worker"));
static FORK_SERVER: LazyLock<Entry> = LazyLock::new(|| Entry::of("fork_server"));

impl Entry {
    fn of(module: &str) -> Self {
        let script =
            script::calling(&format!("requests.read({})", script::ARCHIVE.len()), module, "requests");
        let command = format!(
            "(lambda requests: exec(compile(requests.read({}), '<tribunal/start.py>', 'exec'), {{'requests': requests}}))\
             (open(__import__('os').dup(0), 'rb', 1 << 16))",
            script.len()
        );
        Self { command, preamble: (script + script::ARCHIVE).into_bytes().into() }
    }
}

impl<'a> Start<'a> {
    pub fn new(interpreter: &'a Path, dir: &'a Path) -> Self {
        Self {
            interpreter,
            dir,
            hash_seed: 0,
            spares: Spares::default(),
            uses_fork_server: false,
            confinement: Confinement::AsWritten,
        }
    }

    /// Workers that pass `settings` to the `start` of the module `task`.
    pub fn worker(self, task: &str, mut settings: Value, deadlines: Deadlines) -> Worker {
        let Entry { command, preamble } = if self.uses_fork_server { &*FORK_SERVER } else { &*WORKER };
        // -B leaves no `__pycache__` behind; -u keeps prints with the request that made them.
        let mut program =
            Program::new(self.interpreter.to_owned(), ["-B", "-u", "-c", command], self.dir.to_owned());
        program.env = environment::variables(self.hash_seed, None);
        program.confinement = self.confinement;
        settings["task"] = format!("tribunal.{task}").into();
        Worker::new(program, deadlines)
            .with_preamble(preamble.clone())
            .with_greeting(settings.to_string().into_bytes())
            .with_spares(self.spares, self.uses_fork_server)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Encoding, Interpreter, Options, Outcome, PythonFunction, Request};

    /// Leaves marks in a standard module and in a file that it never closes, and says whose child it is.
    const MARKING: &str = "
import json, os
log = open('log', 'a')
def mark(text):
    if text == 'die':
        os.kill(os.getpid(), 11)
    log.write(text)
    json.marks = getattr(json, 'marks', '') + text
    return f'{json.marks} {os.getppid()}'
";

    fn marking(dir: &Path) -> PythonFunction {
        std::fs::write(dir.join("marking.py"), MARKING).unwrap();
        let python = Interpreter::from_environment().executable().unwrap();
        PythonFunction::new(python, "marking.py:mark".parse().unwrap(), dir.to_owned(), Encoding::Text)
    }

    fn ask_new_worker(function: &PythonFunction, text: &str) -> String {
        let request = Request::new(text.as_bytes(), Options::default());
        match function.workers(Deadlines::default()).run_one(&request).unwrap().outcome {
            Outcome::Output(bytes) => String::from_utf8(bytes).unwrap(),
            Outcome::Fault(fault) => fault.message,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_forked_worker_sees_nothing_of_the_one_before_and_dies_as_any_worker_does() {
        let dir = tempfile::tempdir().unwrap();
        let plain = marking(dir.path());
        let forked = PythonFunction { uses_fork_server: true, ..plain.clone() };
        for text in ["a", "b", "c"] {
            let answer = ask_new_worker(&forked, text);
            let (marks, parent) = answer.split_once(' ').unwrap();
            assert_eq!(marks, text);
            assert_ne!(parent, std::process::id().to_string());
        }
        assert_eq!(ask_new_worker(&forked, "die"), ask_new_worker(&plain, "die"));
        assert!(ask_new_worker(&forked, "d").starts_with("d "));
    }

    #[test]
    fn a_spare_runs_none_of_the_users_code_and_a_worker_closes_the_users_files() {
        let dir = tempfile::tempdir().unwrap();
        let (function, log) = (marking(dir.path()), dir.path().join("log"));
        marking(dir.path()).warm_up();
        function.warm_up();
        assert!(!log.exists());
        ask_new_worker(&function, "a");
        assert_eq!(std::fs::read_to_string(log).unwrap(), "a");
    }
}
