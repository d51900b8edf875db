//! Writes to the terminal. A closed pipe changes neither the run nor its exit code; a full disk is an error.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::exit::Exit;
use crate::render;
use crate::render::BAD;
use crate::report::{Addition, Comparison, Problem, Report};
use crate::util::{Error, Status};

/// The first error in writing to stdout. The run goes on, since it may have files to write.
static FAILURE: Mutex<Option<io::Error>> = Mutex::new(None);
static HAS_PRINTED: AtomicBool = AtomicBool::new(false);

/// Whether anything has gone to stdout through [`print`].
pub fn has_printed() -> bool {
    HAS_PRINTED.load(Relaxed)
}

/// Prints text that is already escaped, with its colours if they are wanted.
pub fn print(text: &str) {
    HAS_PRINTED.fetch_or(!text.is_empty(), Relaxed);
    let mut stdout = anstream::stdout();
    record(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()));
}

/// Keeps the result of a write to stdout for [`take_failure`].
pub fn record(written: io::Result<()>) {
    if let Err(error) = unless_closed(written) {
        FAILURE.lock().unwrap().get_or_insert(error);
    }
}

/// A reader that has gone away wanted no more, so that is no error.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// The error, if something that was printed is lost. Call it once, just before the exit code is chosen.
pub fn take_failure() -> Option<Error> {
    FAILURE.lock().unwrap().take().map(Error::writing(Path::new("stdout")))
}

/// Prints a line that is already escaped on stderr.
pub fn remark(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Prints the text of an error on stderr.
pub fn print_error(text: &str) {
    remark(&format!("{BAD}error:{BAD:#} {}", render::message(text)));
}

pub fn print_problems(problems: &[Problem]) {
    problems.iter().for_each(|problem| print_error(&problem.message));
}

pub fn print_objections(addition: &Addition) {
    render::curation::objections(&addition.objections, "nothing").inspect(|text| print_error(text));
}

/// Prints a check's failures and totals.
pub fn print_check(report: &Report, comparison: Option<&Comparison>) -> Exit {
    print(&render::terminal::report(report, comparison));
    Exit::new(report.status(), report.has_failure()).with_finding("some known failures match no case")
}

/// Reports what stopped the run, and gives the status to exit with.
pub fn complain(error: &Error) -> Status {
    print_error(&error.to_string());
    error.status()
}
