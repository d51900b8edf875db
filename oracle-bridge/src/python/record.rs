//! Runs any command, and hears of the calls that its Python processes make to one function, class or module.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use super::PythonFunction;
use super::settings::Task;
use super::site_hook::{cannot_write, run_hook_first, write_hook};
use crate::process::TICK;
use crate::value::Value;
use crate::{Deadlines, Error, Implementation, OptionValue, Program, TemporaryFolder, cancel, platform};

/// The file of calls. The folder of a recording is known by it.
pub(super) const LOG: &str = "tribunal-recorded-calls";

/// The reason for leaving out a call that was written, but cannot be read.
pub const NOT_A_CASE: &str = "its notation is not one that a case can have";

/// Something that a process of the command has reported.
#[non_exhaustive]
pub enum Event {
    /// A call of a function whose input is bytes, text or JSON, with the options that it sets.
    Input(Vec<u8>, Vec<(String, OptionValue)>),
    /// An operation, and the variable that later ones know its result by.
    Step(String, Value),
    /// What stands for a function or an iterator that earlier steps have as this variable, or why nothing can.
    Heard(String, Result<Value, String>),
    /// How the step with this variable ended. It is told only while a function or an iterator is being heard.
    Ended(String, End),
    /// A call cannot be written, for this reason.
    Skipped(String),
    /// The log has reached its limit of 256 MiB, and later calls are lost.
    Full,
}

/// How a recorded call ended.
#[derive(Clone)]
pub enum End {
    /// With a result, which is given if it is made of literals.
    Returned(Option<Value>),
    /// With an exception of the class of this name.
    Raised(String),
}

/// The calls that are made to one function, class or module by the programs that are run through this.
pub struct Recording {
    function: PythonFunction,
    log: PathBuf,
    folder: TemporaryFolder,
}

impl Recording {
    /// One with no call yet.
    pub fn new(function: PythonFunction) -> Result<Self, Error> {
        let folder = TemporaryFolder::create().map_err(cannot_write)?;
        let log = folder.path().join(LOG);
        File::create_new(&log).map_err(cannot_write)?;
        Ok(Self { function, log, folder })
    }

    /// Runs a program with this process's own streams and terminal. Of its environment, only the `PYTHONPATH` is
    /// changed. If the caller [gives up](crate::until), it gets a while to end by itself, as it will after the
    /// terminal's Ctrl-C, and is then asked to. Gives its exit code as a shell would.
    pub fn run(&self, mut program: Program) -> Result<u8, Error> {
        const GRACE: Duration = Duration::from_secs(5);
        let settings = Task::Record { log: self.log.to_string_lossy() }.to_json(Some(&self.function));
        write_hook(&self.folder, "record", &settings).map_err(cannot_write)?;
        run_hook_first(&self.folder, &mut program, &[]);
        let inherited = std::env::var_os("PYTHONPATH").filter(|it| !it.is_empty());
        let folders = [self.folder.path().to_owned()]
            .into_iter()
            .chain(inherited.iter().flat_map(std::env::split_paths));
        program.env.push(("PYTHONPATH".into(), std::env::join_paths(folders).ok()));

        let failure = |cause| Error::Spawn { program: program.path.display().to_string(), cause };
        platform::keep_exit_statuses();
        let (mut child, mut given_up, mut was_asked) =
            (program.command().spawn().map_err(failure)?, None, false);
        loop {
            if let Some(status) = child.try_wait().map_err(failure)? {
                return Ok(platform::shell_code(status));
            } else if cancel::check().is_err()
                && given_up.get_or_insert_with(Instant::now).elapsed() > GRACE
                && !was_asked
            {
                platform::ask_to_end(&child);
                was_asked = true;
            }
            std::thread::sleep(TICK / 5);
        }
    }

    /// Runs the examples in the function's docstrings, for a few seconds at most. Whatever goes wrong ends them.
    /// The docstrings of the `skipped` names, such as `f` or `Class.method`, are left out.
    pub fn run_doctests(&self, skipped: &[String], deadlines: Deadlines) {
        let task = Task::Doctests { log: self.log.to_string_lossy(), skipped };
        let _ = self.function.worker(&task, deadlines).reporting_to(self.folder.path()).run_all(&[]);
    }

    /// Tells `each` of every event so far, in order, with the name of the test that it came from.
    pub fn read(&self, each: impl FnMut(&str, Event)) -> std::io::Result<()> {
        self.read_lines(|_| true, each)
    }

    /// The same for [`Event::Heard`] alone.
    pub fn read_heard(&self, each: impl FnMut(&str, Event)) -> std::io::Result<()> {
        self.read_lines(|line| line.starts_with(b"heard\t") || line.starts_with(b"unheard\t"), each)
    }

    fn read_lines(
        &self,
        is_wanted: fn(&[u8]) -> bool,
        mut each: impl FnMut(&str, Event),
    ) -> std::io::Result<()> {
        for line in BufReader::new(File::open(&self.log)?).split(b'\n') {
            let line = line?;
            if !is_wanted(&line) {
                continue;
            }
            let (test, event) =
                read_line(&line).unwrap_or_else(|| (String::new(), Event::Skipped(NOT_A_CASE.to_owned())));
            each(&test, event);
        }
        Ok(())
    }
}

/// `WORD TAB TEST TAB CONTENT`, of which the last two are JSON. Where there is a variable, it and a tab
/// come before the content.
fn read_line(line: &[u8]) -> Option<(String, Event)> {
    fn parse<T: DeserializeOwned>(json: &str) -> Option<T> {
        serde_json::from_str(json).ok()
    }
    let value = |json: &str| Value::operation_from_json(json.as_bytes()).ok();
    let mut fields = str::from_utf8(line).ok()?.splitn(4, '\t');
    let (word, test, content) = (fields.next()?, parse(fields.next()?)?, fields.next()?);
    let event = match word {
        "input" => {
            // Each character stands for one byte.
            let (input, options): (String, std::collections::BTreeMap<_, _>) = parse(content)?;
            Event::Input(input.chars().map(|c| c as u8).collect(), options.into_iter().collect())
        }
        "step" => Event::Step(content.to_owned(), value(fields.next()?)?),
        "heard" => Event::Heard(content.to_owned(), value(fields.next()?).ok_or(NOT_A_CASE.to_owned())),
        "unheard" => Event::Heard(content.to_owned(), Err(parse(fields.next()?)?)),
        "returned" => Event::Ended(content.to_owned(), End::Returned(value(fields.next()?))),
        "raised" => Event::Ended(content.to_owned(), End::Raised(parse(fields.next()?)?)),
        "skipped" => Event::Skipped(parse(content)?),
        "full" => Event::Full,
        _ => return None,
    };
    Some((test, event))
}
