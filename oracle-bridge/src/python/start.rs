//! The one way in which Python is started. The package goes ahead of the protocol on stdin.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::{environment, script};
use crate::{Confinement, Deadlines, Program, Worker};

/// Ends a Python that cannot be a worker, before it fails in some less plain way.
const REQUIREMENT: &str = "\
import sys
if sys.version_info < (3, 9) or sys.implementation.name != 'cpython':
    sys.exit('`python = ...` needs CPython 3.9 or later, and this is %s %d.%d; choose another interpreter, or run it \
as a `command` or a `worker`' % (sys.implementation.name, *sys.version_info[:2]))
";

/// The `-c` of a worker, and what that reads from stdin.
static ENTRY: LazyLock<(String, Arc<[u8]>)> = LazyLock::new(|| {
    let script = REQUIREMENT.to_owned()
        + &script::calling(&format!("requests.read({})", script::ARCHIVE.len()), "worker", "requests");
    let command = format!(
        "(lambda requests: exec(compile(requests.read({}), '<tribunal/start.py>', 'exec'), {{'requests': requests}}))\
         (open(__import__('os').dup(0), 'rb', 1 << 16))",
        script.len()
    );
    (command, (script + script::ARCHIVE).into_bytes().into())
});

/// Workers that do whatever task their greeting names.
pub(super) fn worker(
    interpreter: &Path,
    dir: &Path,
    hash_seed: u32,
    time_zone: Option<&str>,
    confinement: Confinement,
    deadlines: Deadlines,
) -> Worker {
    let (command, preamble) = &*ENTRY;
    // -B leaves no `__pycache__` behind; -u keeps prints with the request that made them.
    let mut program = Program::new(interpreter.to_owned(), ["-B", "-u", "-c", command], dir.to_owned());
    program.env = environment::variables(hash_seed, None);
    program.env.extend(time_zone.map(|zone| ("TZ".into(), Some(zone.into()))));
    program.confinement = confinement;
    Worker::new(program, deadlines).with_preamble(preamble.clone())
}
