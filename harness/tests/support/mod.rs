//! A scratch folder to run programs in, a small suite to run them on, and assertions on what they print.

// Each test binary uses its own share of this.
#![allow(dead_code)]

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, OnceLock};

use tribunal::{Request, Status, ops};

/// Variables that would make a test depend on where it runs.
const AMBIENT: [&str; 9] = [
    "TRIBUNAL_NO_PORT_PROBES",
    "TRIBUNAL_EMBED",
    "TRIBUNAL_REVEAL",
    "GITHUB_ACTIONS",
    "GITHUB_STEP_SUMMARY",
    "GITHUB_WORKSPACE",
    "NO_COLOR",
    "CLICOLOR_FORCE",
    "PYTHONHASHSEED",
];

const PARALLEL_VERBS: [&str; 8] =
    ["add", "check", "compare", "controls", "freeze", "fuzz", "mutate", "record"];

pub const SHOUT_CONFIG: &str = r#"spec = "SPEC.md"
requirement_pattern = "SH-[0-9]+"

[options]
twice = false

[oracle]
python = "oracle.py:shout"
files = ["fixtures/*"]

[candidates.port]
python = "port.py:shout"
"#;

pub const SHOUT: &str = r#"def shout(body, twice=False):
    return body.upper() * (2 if twice else 1) + b"\n"
"#;

pub const SHOUT_PUBLISHED: &str = r#"{
  "cases": [
    {"name": "word", "covers": ["SH-1"], "pinned": true, "input": "abc", "expected_output": "ABC\n"},
    {"name": "digits", "covers": ["SH-1"], "input": "123", "expected_output": "123\n"},
    {"name": "doubled", "covers": ["SH-2"], "twice": true, "input": "ab", "expected_output": "ABAB\n"}
  ]
}
"#;

/// Every word of its file's name and of its text that must stay hidden starts with `secret`.
pub const SHOUT_HIDDEN: &str = r#"{"cases": [
{"name": "secretname", "note": "secretnote", "covers": ["SH-1"], "input": "secretinput", "expected_output": "SECRETINPUT\n"}
]}
"#;

/// The root of the repository.
pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

/// The usual Python, in an empty virtualenv. The tests start it thousands of times, and a version manager's shim or
/// the `.pth` files of installed packages can each cost several times what Python's own start does.
pub fn python() -> PathBuf {
    static PYTHON: LazyLock<PathBuf> = LazyLock::new(|| {
        let usual = tribunal::Interpreter::from_environment().executable().unwrap();
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(usual.canonicalize().unwrap());
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("python-{key:x}"));
        if !folder.exists() {
            let draft = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
            Run::of(Command::new(usual).args(["-m", "venv", "--without-pip"]).arg(draft.path())).exits(0);
            // This fails if another test program was first, and then its virtualenv serves.
            let _ = fs::rename(draft.path(), &folder);
        }
        folder.join("bin/python3")
    });
    PYTHON.clone()
}

/// A trial for each of these functions.
#[macro_export]
macro_rules! trials {
    ($($test:ident)*) => { vec![$(libtest_mimic::Trial::test(stringify!($test), || { $test(); Ok(()) })),*] };
}

/// The `main` of a test target that has no harness. libtest-mimic alone would refuse a second filter.
pub fn run_trials(mut trials: Vec<libtest_mimic::Trial>) -> std::process::ExitCode {
    #[derive(clap::Parser)]
    struct CommandLine {
        #[command(flatten)]
        mimic: libtest_mimic::Arguments,
        more_filters: Vec<String>,
    }
    let CommandLine { mut mimic, mut more_filters } = clap::Parser::parse();
    if !more_filters.is_empty() {
        more_filters.extend(mimic.filter.take());
        let matches =
            |name: &str, filter: &str| if mimic.exact { name == filter } else { name.contains(filter) };
        trials.retain(|trial| more_filters.iter().any(|filter| matches(trial.name(), filter)));
    }
    libtest_mimic::run(&mimic, trials).exit_code()
}

/// Runs a test of a hang with a timeout that is over quickly. On a busy machine a good case may miss it too, so a
/// failure counts only if it also happens with ample time. The result then does not depend on the machine's speed.
pub fn with_short_timeout(test: impl Fn(&str)) {
    let passes = |timeout| catch_unwind(AssertUnwindSafe(|| test(timeout))).is_ok();
    if !passes("300ms") && !passes("3s") {
        test("30s");
    }
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("tribunal-test").tempdir().unwrap())
    }

    /// With a frozen suite in `shout/`: three published cases, one hidden, and a right candidate, `port`.
    pub fn shout() -> Self {
        let sandbox = Self::new();
        sandbox
            .write("shout/suite.toml", SHOUT_CONFIG)
            .write("shout/SPEC.md", "SH-1: upper-case it and add a newline.\nSH-2: `twice` doubles it.\n")
            .write("shout/fixtures/table.txt", "one\n")
            .write("shout/oracle.py", SHOUT)
            .write("shout/port.py", SHOUT)
            .write("shout/cases/published/basics.json", SHOUT_PUBLISHED)
            .write("shout/cases/hidden/secretfile.json", SHOUT_HIDDEN);
        // Freezing it adds only the lock, which is the same every time.
        static LOCK: OnceLock<String> = OnceLock::new();
        let lock = LOCK.get_or_init(|| {
            sandbox.run("freeze shout").exits(0);
            sandbox.read("shout/suite.lock")
        });
        sandbox.write("shout/suite.lock", lock);
        sandbox
    }

    /// A suite, for setting a test up. Its new answers are asked for only twice, since ten Pythons take long to start.
    fn suite_to_set_up(&self, relative: &str) -> tribunal::Suite {
        let mut context = tribunal::Context::default();
        (context.jobs, context.python) = (1, tribunal::Interpreter::new(python()));
        context.repetition_time = std::time::Duration::ZERO;
        tribunal::Suite::open_with(self.path(relative), &context).unwrap()
    }

    /// Sets a test up as `tribunal freeze SUITE --reason test` would.
    #[track_caller]
    pub fn freeze(&self, suite: &str) -> &Self {
        let mut options = ops::FreezeOptions::default();
        options.reason = Some("test".to_owned());
        let report = ops::freeze(&self.suite_to_set_up(suite), &options).unwrap();
        assert_eq!(report.status(), Status::Success, "{report:?}");
        self
    }

    /// Sets a test up as `tribunal add SUITE NAME --lines` would.
    #[track_caller]
    pub fn add_lines(&self, suite: &str, name: &str, lines: &[&str]) -> &Self {
        let suite = self.suite_to_set_up(suite);
        let case = |(line, number): (&&str, usize)| {
            ops::NewCase::new(
                format!("{name}-{number}"),
                Request::new(line.as_bytes(), suite.options().clone()),
            )
        };
        let report =
            ops::add(&suite, lines.iter().zip(1..).map(case).collect(), &Default::default()).unwrap();
        assert_eq!(report.status(), Status::Success, "{report:?}");
        self
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn remove(&self, relative: &str) -> &Self {
        let path = self.path(relative);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
        self
    }

    /// Replaces the first `from` in a file, where it must be.
    #[track_caller]
    pub fn edit(&self, relative: &str, from: &str, to: &str) -> &Self {
        let text = self.read(relative);
        assert!(text.contains(from), "{from:?} is not in {relative}:\n{text}");
        self.write(relative, text.replacen(from, to, 1))
    }

    /// Copies a folder in from anywhere.
    pub fn copy(&self, from: impl AsRef<Path>, relative: &str) -> &Self {
        Run::of(Command::new("cp").arg("-R").arg(from.as_ref()).arg(self.path(relative))).exits(0);
        self
    }

    /// Every file below a folder, with its bytes, to show that nothing changed.
    pub fn snapshot(&self, relative: &str) -> Vec<(PathBuf, Vec<u8>)> {
        let paths = walkdir::WalkDir::new(self.path(relative))
            .into_iter()
            .map(|entry| entry.unwrap().path().to_owned());
        let mut files: Vec<_> =
            paths.filter(|path| path.is_file()).map(|path| (path.clone(), fs::read(path).unwrap())).collect();
        files.sort();
        files
    }

    /// Any program, to be run in this folder.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("TRIBUNAL_PYTHON", python());
        for name in AMBIENT {
            command.env_remove(name);
        }
        command
    }

    /// `tribunal` with these arguments, split as a shell would. Most of a test's time goes to starting Python once for
    /// each job, so there is one job unless the test asks for more.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_tribunal"));
        let mut words = shlex::split(arguments).unwrap();
        let is_parallel = words.first().is_some_and(|verb| PARALLEL_VERBS.contains(&verb.as_str()));
        if is_parallel && !words.iter().any(|word| word.starts_with("-j") || word == "--jobs") {
            words.insert(1, "-j1".to_owned());
        }
        command.args(words);
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// For a search that must not learn a word from the port's own code.
    pub fn run_without_port_probes(&self, arguments: &str) -> Run {
        Run::of(without_outer_cargo(self.command(arguments)).env("TRIBUNAL_NO_PORT_PROBES", "1"))
    }

    pub fn feed(&self, arguments: &str, stdin: impl AsRef<[u8]>) -> Run {
        Run::fed(&mut self.command(arguments), stdin.as_ref())
    }
}

/// A program that has ended.
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        Self::fed(command, &[])
    }

    pub fn fed(command: &mut Command, stdin: &[u8]) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // It may end without reading.
        let _ = child.stdin.take().unwrap().write_all(stdin);
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    /// Stdout, then stderr.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "it printed:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn says(self, wanted: &str) -> Self {
        assert!(self.text().contains(wanted), "{wanted:?} is not in:\n{}", self.text());
        self
    }

    /// In any letter case.
    #[track_caller]
    pub fn never_says(self, unwanted: &str) -> Self {
        assert!(
            !self.text().to_lowercase().contains(&unwanted.to_lowercase()),
            "{unwanted:?} is in:\n{}",
            self.text()
        );
        self
    }

    #[track_caller]
    pub fn ends_with(self, line: &str) -> Self {
        assert_eq!(self.stdout.lines().last(), Some(line), "it printed:\n{}", self.text());
        self
    }
}

pub type Edit = fn(&Sandbox);

/// The smallest edit of each kind to the `shout` suite, and the words that must name it.
pub const EDITS: [(Edit, &str); 8] = [
    (
        |it| _ = it.edit(BASICS, "ABC", "ABD"),
        "changed: the expected output of shout::published::basics::word",
    ),
    (
        |it| _ = it.edit(BASICS, "abc", "abC"),
        "changed: the input or options of shout::published::basics::word",
    ),
    (|it| _ = it.edit("shout/oracle.py", "def ", "def  "), "changed: the oracle's file oracle.py"),
    (|it| _ = it.edit("shout/fixtures/table.txt", "o", "O"), "changed: the oracle's file fixtures/table.txt"),
    (|it| _ = it.edit("shout/SPEC.md", ".", "!"), "changed: the SPEC, SPEC.md"),
    (
        |it| _ = it.edit(BASICS, SHOUT_PUBLISHED.lines().nth(2).unwrap(), ""),
        "removed: the case shout::published::basics::word",
    ),
    (|it| _ = it.remove("shout/cases/hidden"), "removed: the case shout::hidden::"),
    (|it| _ = it.remove("shout/suite.lock"), "suite.lock is missing"),
];

pub const BASICS: &str = "shout/cases/published/basics.json";

/// Keeps the settings of the run that this test is part of from reaching a sandbox's cargo.
pub fn without_outer_cargo(mut command: Command) -> Command {
    let is_outer =
        |name: &str| ["CARGO_TARGET", "CARGO_BUILD", "NEXTEST"].iter().any(|start| name.starts_with(start));
    for (name, _) in std::env::vars().filter(|(name, _)| is_outer(name)) {
        command.env_remove(name);
    }
    command
}
