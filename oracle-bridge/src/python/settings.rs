//! What a Python process is told as it starts. `settings.py` gives the same shapes to Python's type checker.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::{Encoding, FunctionFacts, JsonInput, PythonFunction, PythonTarget, Role};
use crate::coverage::Extension;

/// A path that is not Unicode is found nowhere, which Python then says.
type PathText<'a> = Cow<'a, str>;

/// A [`PythonFunction`], whose fields say what these mean.
#[derive(Serialize)]
pub(super) struct Settings<'a> {
    dir: PathText<'a>,
    file: Option<String>,
    module: &'a str,
    function: Option<&'a str>,
    oracle_name: Option<&'a str>,
    code: &'a [String],
    used_names: &'a [String],
    input: Encoding,
    output: Encoding,
    json_input: Option<JsonInput>,
    options: &'a [String],
    rejects: &'a [String],
    names_class: bool,
    shows_blanks: bool,
    source: Option<Replacement<'a>>,
    is_oracle: bool,
    oracle: Option<&'a FunctionFacts>,
    ports: Vec<Port<'a>>,
}

#[derive(Serialize)]
struct Port<'a> {
    file: Option<String>,
    module: &'a str,
}

#[derive(Serialize)]
struct Replacement<'a> {
    file: PathText<'a>,
    text: &'a str,
}

/// What a process is to do. Each is named after the module that does it.
#[derive(Serialize)]
#[serde(tag = "task")]
pub(super) enum Task<'a> {
    #[serde(rename = "function")]
    Function(Calling<'a>),
    #[serde(rename = "generator")]
    Generator,
    /// `analysis` names a module in the package of that name.
    #[serde(rename = "analysis")]
    Analysis { analysis: &'a str },
    #[serde(rename = "analysis")]
    Location { analysis: &'a str, dir: PathText<'a>, module: &'a str },
    #[serde(rename = "analysis")]
    Constants { analysis: &'a str, dir: PathText<'a>, files: Vec<PathText<'a>>, modules: &'a [&'a str] },
    #[serde(rename = "analysis")]
    Survey { analysis: &'a str, kept: &'a [String], left_out: &'a [String] },
    /// `log` is the file that calls are appended to.
    #[serde(rename = "record")]
    Record { log: PathText<'a> },
    #[serde(rename = "record.doctests")]
    Doctests { log: PathText<'a>, skipped: &'a [String] },
    /// `sources` and `loading` are as the survey of mutants gave them.
    #[serde(rename = "mutants.host")]
    Host { sources: Vec<&'a Value>, edits: Vec<Edit<'a>>, loading: &'a Value, reloads: bool },
    #[serde(rename = "mutants.mutant")]
    Mutant { mutants: &'a [usize], load_seconds: f64, allowance: Vec<(usize, f64)> },
    /// Facts are appended to a file in `hook_folder`, and `oracle` is what must not be called.
    #[serde(rename = "site_hook")]
    Program {
        dir: PathText<'a>,
        hook_folder: PathText<'a>,
        is_oracle: bool,
        oracle: Option<&'a FunctionFacts>,
    },
}

/// The index of a file and that of a function in it, and which characters are replaced with what.
pub(super) type Edit<'a> = (usize, Option<usize>, &'a (usize, usize, String));

/// How a function is called.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Calling<'a> {
    pub has_probes: bool,
    pub reports_survey: bool,
    /// Whether the calls will be made in forks, which should find all that they need imported.
    pub will_fork: bool,
    /// For a candidate that must not call the oracle, the folder of its site hook.
    pub hook_folder: Option<&'a str>,
    /// A build with probes, to load in place of the installed one.
    pub extension: Option<&'a Extension>,
}

impl Task<'_> {
    /// One object of JSON, with the settings of the function that it is about, if there is one.
    pub fn to_json(&self, function: Option<&PythonFunction>) -> String {
        #[derive(Serialize)]
        struct Both<'a> {
            #[serde(flatten)]
            settings: Option<Settings<'a>>,
            #[serde(flatten)]
            task: &'a Task<'a>,
        }
        serde_json::to_string(&Both { settings: function.map(Settings::of), task: self })
            .expect("settings are JSON")
    }
}

impl<'a> Settings<'a> {
    fn of(function: &'a PythonFunction) -> Self {
        let PythonFunction { target, dir, role, .. } = function;
        let replacement =
            |(file, text): &'a (PathBuf, String)| Replacement { file: file.to_string_lossy(), text };
        let file_of =
            |target: &PythonTarget| target.file(dir).map(|file| file.to_string_lossy().into_owned());
        Self {
            dir: dir.to_string_lossy(),
            file: file_of(target),
            module: &target.module,
            function: target.function.as_deref(),
            oracle_name: function.oracle_name.as_deref(),
            code: &function.code,
            used_names: &function.used_names,
            input: function.input,
            output: function.output,
            json_input: function.json_input,
            options: &function.options,
            rejects: &function.rejects,
            names_class: function.names_class,
            shows_blanks: function.shows_blanks,
            source: function.source.as_ref().map(replacement),
            is_oracle: matches!(role, Role::Oracle),
            oracle: if let Role::Candidate { oracle, .. } = role { oracle.as_ref() } else { None },
            ports: function
                .ports
                .iter()
                .map(|port| Port { file: file_of(port), module: &port.module })
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// The keys of a class in `settings.py`, with those that it inherits.
    fn declared(class: &str) -> BTreeSet<&'static str> {
        let source = include_str!("../../python/tribunal/settings.py");
        let (base, body) =
            source.split_once(&format!("class {class}(")).unwrap().1.split_once("):\n").unwrap();
        let own = body.lines().map_while(|line| Some(line.strip_prefix("    ")?.split_once(':')?.0));
        own.chain((base != "TypedDict").then(|| declared(base)).into_iter().flatten()).collect()
    }

    #[test]
    fn python_declares_just_the_keys_that_it_is_sent() {
        let function =
            PythonFunction::new("python".into(), "a:b".parse().unwrap(), "/".into(), Encoding::Text);
        let path = || PathText::from("/");
        for (class, task, function) in [
            ("FunctionTask", Task::Function(Calling::default()), Some(&function)),
            ("Settings", Task::Generator, Some(&function)),
            ("AnalysisTask", Task::Analysis { analysis: "" }, Some(&function)),
            ("SurveyTask", Task::Survey { analysis: "", kept: &[], left_out: &[] }, Some(&function)),
            ("RecordTask", Task::Record { log: path() }, Some(&function)),
            (
                "HostTask",
                Task::Host { sources: vec![], edits: vec![], loading: &Value::Null, reloads: true },
                Some(&function),
            ),
            ("MutantTask", Task::Mutant { mutants: &[], load_seconds: 1.0, allowance: vec![] }, None),
            (
                "ProgramTask",
                Task::Program { dir: path(), hook_folder: path(), is_oracle: true, oracle: None },
                None,
            ),
        ] {
            let sent: serde_json::Map<_, _> = serde_json::from_str(&task.to_json(function)).unwrap();
            let keys = sent.keys().map(String::as_str).filter(|key| *key != "task");
            assert_eq!(BTreeSet::from_iter(keys), declared(class), "{class}");
        }
    }
}
