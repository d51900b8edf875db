//! Acts on what a verb says of its progress.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use super::{interrupt, output};
use crate::util::Progress;

/// Where there is no spinner, a stage that takes this long is named in a line.
const LONG_WAIT: Duration = Duration::from_secs(2);

/// What [`Context::on_progress`](crate::util::Context::on_progress) is given.
pub fn listener() -> impl Fn(Progress<'_>) + Send + Sync {
    #[cfg(feature = "cli")]
    let bars = super::bars::listener();
    let has_spinner = cfg!(feature = "cli") && std::io::stderr().is_terminal();
    let waiting = Mutex::new(None);
    move |progress| {
        let mut waiting = waiting.lock().unwrap();
        *waiting = None;
        match progress {
            Progress::Waiting(stage) if !has_spinner => *waiting = Some(name_if_long(stage)),
            Progress::KeepsResults => interrupt::keep_results(),
            Progress::Fuzzing { suite, candidate, seed } => {
                output::print(&format!("fuzzing {suite} against {candidate} with --seed {seed}\n"));
            }
            _ => {}
        }
        #[cfg(feature = "cli")]
        bars(progress);
    }
}

/// The stage lasts until what this gives is dropped.
fn name_if_long(stage: &'static str) -> Sender<()> {
    let (sender, end) = mpsc::channel();
    std::thread::spawn(move || {
        if end.recv_timeout(LONG_WAIT) == Err(RecvTimeoutError::Timeout) {
            output::remark(&format!("still {stage}"));
        }
    });
    sender
}
