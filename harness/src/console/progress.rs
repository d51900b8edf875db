//! Shows a verb's progress on stderr, if that is a terminal.

use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{interrupt, output};
use crate::render;
use crate::util::Progress;

/// What [`Context::on_progress`](crate::util::Context::on_progress) is given. A bar clears itself when it ends.
pub fn listener() -> impl Fn(Progress<'_>) + Send + Sync {
    let current = Mutex::new(None);
    move |progress| {
        let mut current = current.lock().unwrap();
        let shown =
            |bar: ProgressBar| Some(bar.with_finish(ProgressFinish::AndClear)).filter(|bar| !bar.is_hidden());
        match progress {
            Progress::Began { total, unit } => *current = shown(bar(total, unit)),
            Progress::Advanced(steps) => current.iter().for_each(|bar| bar.inc(steps as u64)),
            Progress::Ended => *current = None,
            Progress::KeepsResults => interrupt::keep_results(),
            Progress::Fuzzing { suite, candidate, seed } => {
                output::print(&format!("fuzzing {suite} against {candidate} with --seed {seed}\n"));
                *current = shown(ProgressBar::new_spinner().with_message("starting"));
                current.iter().for_each(|spinner| spinner.enable_steady_tick(Duration::from_millis(100)));
            }
            Progress::Fuzzed { inputs, branches, findings } => {
                if let Some(spinner) = &*current {
                    let reach =
                        branches.map(|(reached, total)| format!(", {}", render::fuzz::share(reached, total)));
                    let (pace, findings) =
                        (render::fuzz::pace(inputs, spinner.elapsed()), render::count(findings, "finding"));
                    spinner.set_message(format!("{pace}{}, {findings}", reach.unwrap_or_default()));
                }
            }
        }
    }
}

fn bar(total: usize, unit: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}, {elapsed}").expect("the template is valid");
    ProgressBar::new(total as u64).with_style(style).with_message(unit)
}
