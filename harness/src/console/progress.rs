//! Acts on what a verb says of its progress.

use super::{interrupt, output};
use crate::util::Progress;

/// What [`Context::on_progress`](crate::util::Context::on_progress) is given.
pub fn listener() -> impl Fn(Progress<'_>) + Send + Sync {
    #[cfg(feature = "cli")]
    let bars = super::bars::listener();
    move |progress| {
        match progress {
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
