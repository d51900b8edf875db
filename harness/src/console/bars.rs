//! Shows a verb's progress on stderr, if that is a terminal.

use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::render::count;
use crate::render::fuzz::{pace, share};
use crate::util::Progress;

/// A bar clears itself when it ends.
pub fn listener() -> impl Fn(Progress<'_>) + Send + Sync {
    let current = Mutex::new(None);
    move |progress| {
        let mut current = current.lock().unwrap();
        let shown =
            |bar: ProgressBar| Some(bar.with_finish(ProgressFinish::AndClear)).filter(|bar| !bar.is_hidden());
        match progress {
            Progress::Began { total, unit } => *current = shown(bar(total, unit)),
            Progress::Waiting(stage) => *current = shown(spinner().with_message(stage)),
            Progress::Advanced(steps) => current.iter().for_each(|bar| bar.inc(steps as u64)),
            Progress::Ended => *current = None,
            Progress::KeepsResults => {}
            Progress::Fuzzing { .. } | Progress::Exploring => *current = shown(spinner()),
            Progress::Comparing(name) => *current = shown(spinner().with_prefix(format!("{name}: "))),
            Progress::Fuzzed { inputs, branches, findings } => {
                if let Some(spinner) = &*current {
                    let mut message = pace(inputs, spinner.elapsed());
                    message.extend(branches.map(|(reached, total)| format!(", {}", share(reached, total))));
                    message.extend((findings > 0).then(|| format!(", {}", count(findings, "finding"))));
                    spinner.set_message(message);
                }
            }
        }
    }
}

fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {prefix}{wide_msg}").expect("the template is valid");
    let spinner = ProgressBar::new_spinner().with_style(style).with_message("starting");
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

fn bar(total: usize, unit: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}, {elapsed}").expect("the template is valid");
    ProgressBar::new(total as u64).with_style(style).with_message(unit)
}
