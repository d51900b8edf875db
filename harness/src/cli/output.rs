//! Writes to the terminal. A closed pipe changes neither the run nor its exit code; a full disk is an error.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::exit::Status;
use crate::render::{self, BAD};
use crate::{Error, Result};

/// The first error in writing to stdout. The run goes on, since it may have files to write.
static FAILURE: Mutex<Option<io::Error>> = Mutex::new(None);

/// Prints text that is already escaped, with its colours if they are wanted.
pub fn print(text: &str) {
    let mut stdout = anstream::stdout();
    record(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()));
}

/// Keeps the result of a write to stdout for [`require_printed`].
pub fn record(written: io::Result<()>) {
    if let Err(error) = unless_closed(written) {
        FAILURE.lock().unwrap().get_or_insert(error);
    }
}

/// A reader that has gone away wanted no more, so that is no error.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Fails if something that was printed is lost. Call it once, just before the exit code is chosen.
pub fn require_printed() -> Result<()> {
    FAILURE.lock().unwrap().take().map_or(Ok(()), |cause| Err(Error::writing(Path::new("stdout"))(cause)))
}

/// Prints one line of text that is already escaped.
macro_rules! say {
    ($($text:tt)*) => { $crate::cli::output::print(&(format!($($text)*) + "\n")) };
}
pub(crate) use say;

/// Reports what stopped the run, and gives the status to exit with.
pub fn complain(error: &Error) -> Status {
    let _ = writeln!(anstream::stderr(), "{BAD}error:{BAD:#} {}", render::message(&error.to_string()));
    error.status()
}

/// A bar on stderr, if that is a terminal. It clears itself when dropped.
pub fn progress_bar(total: usize, noun: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}, {elapsed}").expect("the template is valid");
    ProgressBar::new(total as u64).with_style(style).with_message(noun).with_finish(ProgressFinish::AndClear)
}
