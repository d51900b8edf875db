//! The one way in which Python is started. The package goes ahead of the protocol on stdin.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::{environment, script};
use crate::{Confinement, Deadlines, Program, Worker};

/// Which Python is started, where, and how.
pub(super) struct Start<'a> {
    pub interpreter: &'a Path,
    pub dir: &'a Path,
    pub hash_seed: u32,
    pub confinement: Confinement,
}

/// The `-c` of a worker, and what that reads from stdin.
static ENTRY: LazyLock<(String, Arc<[u8]>)> = LazyLock::new(|| {
    let script = script::calling(&format!("requests.read({})", script::ARCHIVE.len()), "worker", "requests");
    let command = format!(
        "(lambda requests: exec(compile(requests.read({}), '<tribunal/start.py>', 'exec'), {{'requests': requests}}))\
         (open(__import__('os').dup(0), 'rb', 1 << 16))",
        script.len()
    );
    (command, (script + script::ARCHIVE).into_bytes().into())
});

impl Start<'_> {
    /// Workers that do whatever task their greeting names.
    pub fn worker(self, deadlines: Deadlines) -> Worker {
        let (command, preamble) = &*ENTRY;
        // -B leaves no `__pycache__` behind; -u keeps prints with the request that made them.
        let mut program =
            Program::new(self.interpreter.to_owned(), ["-B", "-u", "-c", command], self.dir.to_owned());
        program.env = environment::variables(self.hash_seed, None);
        program.confinement = self.confinement;
        Worker::new(program, deadlines).with_preamble(preamble.clone())
    }
}
