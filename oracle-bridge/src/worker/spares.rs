//! Processes that wait for their first `hello`, so that a worker need not wait for one to start.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use crate::Program;
use crate::process::Process;

/// Processes that have started, and have been sent no request. Clones share them, and they are
/// killed when the last clone is dropped.
#[derive(Clone, Default)]
pub struct Spares(Arc<Mutex<Vec<(Program, Spare)>>>);

/// A process that has been sent the start of its preamble.
pub(super) struct Started {
    pub process: Process,
    /// How many bytes of the preamble that is.
    pub sent: usize,
}

enum Spare {
    Starting(Starting),
    Ready(Box<Started>),
}

/// A thread that starts a process and sends it the preamble, which is more than a pipe holds.
struct Starting {
    thread: Option<JoinHandle<Option<Started>>>,
    is_wanted: Arc<AtomicBool>,
}

impl Spares {
    /// Starts one more, and does not wait for it. Any failure shows when a worker tries for itself.
    pub(crate) fn start(&self, program: Program, preamble: Arc<[u8]>) {
        let (spare, is_wanted) = (program.clone(), Arc::new(AtomicBool::new(false)));
        let must_stop = is_wanted.clone();
        let thread = thread::Builder::new().spawn(move || {
            let (mut process, mut sent) = (Process::spawn_worker(&spare).ok()?, 0);
            while sent < preamble.len() && !must_stop.load(Relaxed) && !process.has_exited() {
                process.wait_for_room();
                sent += process.send(&preamble[sent..]);
            }
            Some(Started { process, sent })
        });
        self.0.lock().unwrap().push((program, Spare::Starting(Starting { thread: thread.ok(), is_wanted })));
    }

    pub(super) fn put(&self, program: Program, started: Started) {
        self.0.lock().unwrap().push((program, Spare::Ready(Box::new(started))));
    }

    /// One that runs just this program, in just this folder and environment.
    pub(super) fn take(&self, program: &Program) -> Option<Started> {
        let mut spares = self.0.lock().unwrap();
        let index = spares.iter().position(|(running, _)| running == program)?;
        let (_, spare) = spares.remove(index);
        drop(spares);
        match spare {
            Spare::Starting(mut starting) => starting.finish(),
            Spare::Ready(started) => Some(*started),
        }
    }
}

impl std::fmt::Debug for Spares {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Spares").finish_non_exhaustive()
    }
}

impl Starting {
    /// Takes the process over from the thread, which notices within a tick.
    fn finish(&mut self) -> Option<Started> {
        self.is_wanted.store(true, Relaxed);
        self.thread.take()?.join().ok()?
    }
}

impl Drop for Starting {
    fn drop(&mut self) {
        self.finish();
    }
}
