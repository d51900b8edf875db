//! Reaches into any Python that a command or a worker starts, through a `sitecustomize` on its search path.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::sync::Mutex;

use serde_json::json;

use super::environment::variables;
use super::facts::{FactLog, Observed};
use super::settings::Task;
use super::{Role, script};
use crate::{Error, Implementation, Program, TemporaryFolder};

const HOOK: &str = "sitecustomize.py";
/// Our module that tracks and guards a program.
const OBSERVER: &str = "site_hook";

/// Makes an implementation of `program` with `launch`. If the program is written in Python, or starts
/// Python, then it is set up, tracked and guarded as a [`PythonFunction`](super::PythonFunction) is.
pub fn observe_program<I: Implementation + 'static>(
    mut program: Program,
    role: Role,
    hash_seed: u32,
    launch: impl FnOnce(Program) -> I,
) -> Result<Box<dyn Implementation>, Error> {
    let hook = Hook::write(&program.dir, &role).map_err(Error::Start)?;
    // The options that skip the hook may also make Python ignore `PYTHONUTF8`.
    run_hook_first(&hook.folder, &mut program, &["-X", "utf8"]);
    program.report_folders.push(hook.folder.path().to_owned());
    program.env.extend(variables(hash_seed, Some(hook.folder.path())));
    Ok(Box::new(Observed { hook: Some(Ok(hook)), ..Observed::new(launch(program), FactLog::default()) }))
}

pub(super) fn cannot_write(cause: io::Error) -> Error {
    Error::Start(why_not_written(cause))
}

fn why_not_written(cause: io::Error) -> String {
    format!("cannot write in {}: {cause}", std::env::temp_dir().display())
}

/// Writes a `sitecustomize` that calls the `main` of one of our modules with these settings. The caller is to put the
/// folder on the program's search path, and to call [`run_hook_first`].
pub(super) fn write_hook(folder: &TemporaryFolder, module: &str, settings: &str) -> io::Result<()> {
    let (path, archive) = (folder.path().join(HOOK), folder.path().join("archive"));
    fs::write(&archive, script::ARCHIVE)?;
    // A JSON string is a Python literal too.
    let reading = format!("contents({})", json!(archive.to_string_lossy()));
    let script =
        script::calling(&reading, module, &format!("{}, {}", json!(path.to_string_lossy()), json!(settings)));
    // Tracking and guarding work in PyPy too. All else rests on CPython's own modules.
    let is_portable = u8::from(module == OBSERVER);
    // Any Python must be able to read this much, since the program may well start an old one.
    let hook = format!(
        "# coding: utf-8\nimport sys\nif sys.version_info >= (3, 9) and ({is_portable} or sys.implementation.name == 'cpython'):\n    \
         exec(compile({}, '<tribunal/start.py>', 'exec'), {{}})\n",
        json!(script)
    );
    fs::write(path, hook)
}

/// Has a Python whose options keep it from importing the hook in `folder` run that first, with these `flags` too.
pub(super) fn run_hook_first(folder: &TemporaryFolder, program: &mut Program, flags: &[&str]) {
    if let Some((options, main)) = options_that_skip_hook(program) {
        let path = folder.path().join(HOOK);
        let start = format!("exec(open({}, 'rb').read(), {{}})", json!(path.to_string_lossy()));
        let ours = flags.iter().copied().chain(["-c", &start]).map(OsString::from);
        program.args = options.into_iter().chain(ours).chain(main).collect();
    }
}

/// If the program is Python with `-E`, `-I` or `-S`, which keep it from importing the hook: its options, and then
/// the words that say what it runs.
fn options_that_skip_hook(program: &Program) -> Option<(Vec<OsString>, Vec<OsString>)> {
    let name = program.path.file_name()?.to_str()?;
    name.strip_prefix("python").or(name.strip_prefix("pypy"))?;
    let (mut options, mut main, mut skips_hook) = (Vec::new(), Vec::new(), false);
    let mut words = program.args.iter().cloned().peekable();
    while main.is_empty()
        && let Some(word) = words.next_if(|word| word.len() > 1 && word.to_string_lossy().starts_with('-'))
    {
        let word = word.into_string().ok().filter(|word| !word.starts_with("--"))?;
        // Letters may be joined. Only these take a value, which is the rest of the word or else the next one.
        let (letters, last) = word.split_at(word.find(['c', 'm', 'W', 'X']).unwrap_or(word.len()));
        skips_hook |= letters.contains(['E', 'I', 'S']);
        options.extend((letters != "-").then(|| letters.into()));
        if let Some((letter, value)) = last.split_at_checked(1) {
            let value = if value.is_empty() { words.next()? } else { value.into() };
            let list = if matches!(letter, "c" | "m") { &mut main } else { &mut options };
            list.extend([format!("-{letter}").into(), value]);
        }
    }
    main.extend(words);
    (skips_hook && !main.is_empty()).then_some((options, main))
}

pub(super) struct Hook {
    folder: TemporaryFolder,
    /// The file that the processes append their facts to, and the start of a line that is not whole yet.
    facts: Mutex<(BufReader<File>, Vec<u8>)>,
}

impl Hook {
    /// For an implementation that runs in `dir`. The error is a message.
    pub fn write(dir: &Path, role: &Role) -> Result<Self, String> {
        let write = || {
            let folder = TemporaryFolder::create()?;
            let task = Task::Program {
                dir: dir.to_string_lossy(),
                hook_folder: folder.path().to_string_lossy(),
                is_oracle: matches!(role, Role::Oracle),
                oracle: role.guarded_oracle(),
            };
            write_hook(&folder, OBSERVER, &task.to_json(None))?;
            let facts =
                File::options().read(true).append(true).create_new(true).open(folder.path().join("facts"))?;
            Ok(Self { folder, facts: Mutex::new((BufReader::new(facts), Vec::new())) })
        };
        write().map_err(why_not_written)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn collect(&self, log: &FactLog) {
        let (file, line) = &mut *self.facts.lock().unwrap();
        while file.read_until(b'\n', line).is_ok() && line.ends_with(b"\n") {
            log.take_in(&std::mem::take(line));
        }
    }
}
