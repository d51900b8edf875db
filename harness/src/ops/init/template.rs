//! The text of a new suite's files.

use serde::Serialize;

use super::{InitOptions, Plan};
use crate::suite::Definition;

pub const GIT_ATTRIBUTES: &str = "\
# Inputs, answers and fixtures are exact bytes, so no checkout may change their line ends.
cases/** -text
fixtures/** -text
vendor/** -text
";

const OPTIONS: &str = "\
# What a case may set, with its default. Python gets `strict=True`; a command gets `--strict`.
# [options]
# strict = false

";

const FILES: &str =
    "# Locked along with it, as is every file of yours that it loads for a case. Globs work.\n";

const NO_ORACLE: &str = "\
# There is no [oracle], so each case brings its answer. Pairs of files are read in place:
# [[sources]]
# input = \"vendor/valid/**/*.txt\"
# expect = \"{stem}.out\"    # beside the input; or `reject = true`
";

const REJECTS: &str = "# Exception classes that mean \"input rejected\", such as \"ValueError\". Any other exception is a fault.\n";

/// A commented `suite.toml`. Each setting that is commented out is valid where it stands.
pub(super) fn config(plan: &Plan, files: &[String]) -> String {
    let InitOptions { io, rejects, ignore, floats, .. } = plan.options;
    let written_io = match [io.input, io.output].map(value) {
        [input, output] if input == output => input,
        [input, output] => format!("{{ input = {input}, output = {output} }}"),
    };
    let classes = Vec::from_iter(rejects.iter().map(|class| class.trim().to_owned()));
    let (files, rejects) = (list(files), list(&classes));
    let candidate = match &plan.candidate {
        None => "# [candidates.port]\n# command = [\"../target/debug/port\"]".to_owned(),
        Some(candidate) => format!("[candidates.port]\n{}", implementation(candidate)),
    };
    let (options, rejects) = match io.takes_calls() {
        true if classes.is_empty() => ("", String::new()),
        true => ("", format!("rejects = {rejects}\n")),
        false => (OPTIONS, format!("{REJECTS}rejects = {rejects}\n")),
    };
    let oracle = plan.oracle.as_ref().map_or(NO_ORACLE.to_owned(), |oracle| {
        let rejects = if oracle.python.is_some() { &rejects[..] } else { "" };
        format!("[oracle]\n{}\n{FILES}files = {files}\n{rejects}", implementation(oracle))
    });
    let ignore = (!ignore.is_empty()).then(|| format!("ignore = {}\n", value(ignore)));
    let floats = floats.map(|tolerance| format!("floats = {{ rel = {} }}\n", value(tolerance)));
    let compare = String::from_iter(ignore.into_iter().chain(floats));
    let compare = if compare.is_empty() {
        compare
    } else {
        format!("\n# The differences that are accepted.\n[compare]\n{compare}")
    };
    format!(
        r#"# Paths are relative to this folder, and programs run in it.
# Apart from `timeout` and the candidates, all this is locked: record a change with `tribunal freeze`.

# What a Python function takes and returns: "bytes", "text", "json", "values", or a pair of `input` and `output`.
io = {written_io}

# The deadline for one case.
# timeout = "10s"

# A command's exit codes that mean "input rejected". Any other but 0 is a crash. Since crashes also exit
# with 1 or 101, those need a pattern for stderr. Under [candidates.NAME], these two leave the lock as it is.
# reject_exit = [1]
# reject_stderr = "^invalid input"

{options}{oracle}
# What is on trial: a `command` (stdin to stdout), a `worker`, a `python` function, or the closure of a Rust `test`
# target. The first is the default. With `cargo = "PACKAGE"`, the program is built before each run.
{candidate}
{compare}"#
    )
}

fn implementation(definition: &Definition) -> String {
    let mut text = match (&definition.python, &definition.worker, definition.argv().unwrap_or_default()) {
        _ if let Some((package, test)) = definition.cargo.as_ref().zip(definition.test.as_ref()) => {
            format!("cargo = {}\ntest = {}", value(package), value(test))
        }
        (Some(target), ..) if let Some(package) = &definition.cargo => {
            format!("python = {}\ncargo = {}", value(target), value(package))
        }
        (Some(target), ..) => format!("python = {}", value(target)),
        (_, Some(_), argv) => format!("worker = {}", value(argv)),
        (_, None, argv) => format!("command = {}", value(argv)),
    };
    text.extend(definition.interpreter.as_ref().map(|name| format!("\ninterpreter = {}", value(name))));
    text + if definition.calls_oracle { "\ncalls_oracle = true" } else { "" }
}

fn value(value: impl Serialize) -> String {
    toml::Value::try_from(value).expect("strings and lists of them are TOML").to_string()
}

/// A longer list has a line for each item.
fn list(items: &[String]) -> String {
    if items.len() <= 2 {
        return value(items);
    }
    format!("[\n{}]", String::from_iter(items.iter().map(|item| format!("    {},\n", value(item)))))
}
