//! Reads and validates `suite.toml`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use regex_lite::Regex;
use serde::Deserialize;
use toml::Spanned;
use tribunal_bridge::{Deadlines, ExitRules, JsonInput, OptionValue, Options, PythonTarget};

use super::Definition;
use super::manifest::CASE_KEYS;
use super::sources::FileSet;
use crate::codec::{Io, Loosening};
use crate::util::Result;
use crate::util::source::Source;

/// The exit codes of an uncaught Python exception and of a Rust panic.
const CRASH_CODES: [i32; 2] = [1, 101];

/// The file as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    spec: Option<PathBuf>,
    requirement_pattern: Option<Spanned<String>>,
    timeout: Option<Spanned<String>>,
    startup_timeout: Option<Spanned<String>>,
    io: Option<Spanned<Io>>,
    json_input: Option<JsonInput>,
    accept_exit: Option<Vec<i32>>,
    reject_exit: Option<Spanned<Vec<i32>>>,
    reject_stderr: Option<Spanned<String>>,
    #[serde(default)]
    options: BTreeMap<Spanned<String>, OptionValue>,
    oracle: Option<Spanned<Definition>>,
    #[serde(default)]
    sources: Vec<Spanned<FileSet>>,
    #[serde(default)]
    candidates: BTreeMap<Spanned<String>, Definition>,
    #[serde(default)]
    fuzz: Fuzz,
    compare: Option<Spanned<Loosening>>,
}

/// The `[fuzz]` table.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fuzz {
    /// Pieces of text that the fuzzer puts into inputs.
    pub dictionary: Vec<String>,
    /// A Python function that takes a `random.Random` and returns an input.
    pub generator: Option<PythonTarget>,
    /// Whether calls that are made up or replayed run without confinement.
    pub side_effects: bool,
    /// The names that no such call is to use.
    pub skip: Vec<String>,
}

/// A suite's settings.
#[derive(Debug)]
pub struct Config {
    pub spec: Option<PathBuf>,
    pub requirement_pattern: Option<Regex>,
    pub deadlines: Deadlines,
    pub io: Io,
    /// How a JSON input reaches a Python function. If the file does not say, the next new cases decide.
    pub json_input: OnceLock<JsonInput>,
    pub exit_rules: ExitRules,
    /// Every option, at its default.
    pub options: Options,
    /// It is empty in a suite that has none.
    pub oracle: Definition,
    pub sources: Vec<FileSet>,
    /// In the order written: the first is the default.
    pub candidates: Vec<(String, Definition)>,
    pub fuzz: Fuzz,
    pub compare: Loosening,
}

impl Config {
    pub fn parse(source: &Source) -> Result<Self> {
        let written: Written = source.parse_toml()?;
        let usual = Deadlines::default();
        let reject_exit_at = written.reject_exit.as_ref().map_or(0, |codes| codes.span().start);
        let exit_rules = ExitRules {
            accept: written.accept_exit.unwrap_or(ExitRules::default().accept),
            reject: written.reject_exit.map(Spanned::into_inner).unwrap_or_default(),
            reject_stderr: convert(source, written.reject_stderr, pattern)?,
        };
        validate_exit_rules(&exit_rules).map_err(|message| source.error(reject_exit_at, message))?;
        let (io_at, io) = located(written.io);
        let (compare_at, compare) = located(written.compare);
        compare.validate(io.output).map_err(|message| source.error(compare_at, message))?;
        if io.takes_calls() && !io.gives_values() {
            return Err(source.error(io_at, "where the input is \"values\", the output is too"));
        } else if let Some(name) = written.options.keys().next().filter(|_| io.takes_calls()) {
            return Err(source
                .error(name.span().start, "a suite of calls has no options; write a keyword in the call"));
        }
        let mut candidates: Vec<_> = written.candidates.into_iter().collect();
        candidates.sort_by_key(|(name, _)| name.span().start);
        for set in &written.sources {
            set.get_ref().validate().map_err(|message| source.error(set.span().start, message))?;
        }
        let oracle_at = written.oracle.as_ref().map(|oracle| oracle.span().start);
        let config = Self {
            spec: written.spec,
            requirement_pattern: convert(source, written.requirement_pattern, pattern)?,
            deadlines: Deadlines {
                request: convert(source, written.timeout, duration)?.unwrap_or(usual.request),
                startup: convert(source, written.startup_timeout, duration)?.unwrap_or(usual.startup),
            },
            io,
            compare,
            json_input: written.json_input.map(OnceLock::from).unwrap_or_default(),
            fuzz: written.fuzz,
            exit_rules,
            options: options(source, written.options)?,
            oracle: located(written.oracle).1,
            sources: written.sources.into_iter().map(Spanned::into_inner).collect(),
            candidates: candidates.iter().map(|(name, it)| (name.get_ref().clone(), it.clone())).collect(),
        };
        if let Some(at) = oracle_at {
            if config.oracle.test.is_some() {
                return Err(source.error(at, "only a candidate has `test`"));
            }
            if config.oracle.python.is_some() && config.oracle.cargo.is_some() {
                return Err(source.error(at, "an oracle's `cargo` goes with `worker` or `command`"));
            }
            config.validate(&config.oracle).map_err(|message| source.error(at, message))?;
        }
        for (name, candidate) in &candidates {
            let result = if !is_plain_name(name.get_ref()) {
                Err("a candidate's name is made of letters, digits, `-`, `_` and `.`".to_owned())
            } else if candidate.files.is_some() {
                Err("only the oracle has `files`: a candidate is not locked".to_owned())
            } else if candidate.code.is_some() {
                Err("only the oracle has `code`: it says what gets mutants and counts in the coverage"
                    .to_owned())
            } else {
                config.validate(candidate)
            };
            result.map_err(|message| source.error(name.span().start, message))?;
        }
        Ok(config)
    }

    pub fn has_oracle(&self) -> bool {
        self.oracle.python.is_some() || self.oracle.argv().is_some()
    }

    fn validate(&self, definition: &Definition) -> Result<(), String> {
        definition.validate()?;
        if !self.io.takes_calls() && definition.python.as_ref().is_some_and(|it| it.function.is_none()) {
            return Err(
                "a whole module needs io = \"values\"; or name a function, as FILE:FUNCTION".to_owned()
            );
        }
        self.exit_rules_of(definition).map(drop)
    }

    /// The suite's rules, with those that `definition` gives in their place.
    pub fn exit_rules_of(&self, definition: &Definition) -> Result<ExitRules, String> {
        let suite = self.exit_rules.clone();
        let reject_stderr = definition.reject_stderr.as_deref().map(pattern).transpose()?;
        let rules = ExitRules {
            accept: definition.accept_exit.clone().unwrap_or(suite.accept),
            reject: definition.reject_exit.clone().unwrap_or(suite.reject),
            reject_stderr: reject_stderr.or(suite.reject_stderr),
        };
        validate_exit_rules(&rules).map(|()| rules)
    }

    /// The options with `name` set to `value`, or why that is not allowed. The reason quotes no value.
    pub fn set_option(&self, options: &Options, name: &str, value: OptionValue) -> Result<Options, String> {
        match self.options.values().get(name) {
            None => Err(format!("the suite has no option `{name}`")),
            Some(default) if default.type_name() != value.type_name() => {
                Err(format!("the option `{name}` takes {}", default.type_name()))
            }
            Some(_) if options.values()[name] == value => Ok(options.clone()),
            Some(_) => Ok(options.with(name, value)),
        }
    }
}

/// Whether a name can stand in a file's name and a flag as it is.
pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

/// A length of time such as `10s`.
pub fn duration(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(Duration::ZERO) => Err("a length of time must be more than zero".to_owned()),
        other => other.map_err(|error| format!("not a length of time such as \"10s\" or \"500ms\": {error}")),
    }
}

pub(super) fn pattern(text: &str) -> Result<Regex, String> {
    match Regex::new(text) {
        Ok(regex) if regex.is_match("") => Err("this pattern matches even when there is no text".to_owned()),
        other => other.map_err(|error| format!("not a regular expression: {error}")),
    }
}

/// A setting's offset and its value, or else the default.
fn located<T: Default>(written: Option<Spanned<T>>) -> (usize, T) {
    written.map(|it| (it.span().start, it.into_inner())).unwrap_or_default()
}

pub(super) fn convert<T>(
    source: &Source,
    text: Option<Spanned<String>>,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>> {
    text.map(|text| parse(text.get_ref()).map_err(|message| source.error(text.span().start, message)))
        .transpose()
}

fn options(source: &Source, written: BTreeMap<Spanned<String>, OptionValue>) -> Result<Options> {
    let is_bad = |name: &str| !is_plain_name(name) || CASE_KEYS.contains(&name);
    if let Some(name) = written.keys().find(|name| is_bad(name.get_ref())) {
        let message = "an option's name is made of letters, digits, `-` and `_`, and is not a key of a case";
        return Err(source.error(name.span().start, message));
    }
    Ok(Options::new(written.into_iter().map(|(name, value)| (name.into_inner(), value)).collect()))
}

fn validate_exit_rules(rules: &ExitRules) -> Result<(), String> {
    if let Some(code) = rules.reject.iter().find(|code| rules.accept.contains(code)) {
        return Err(format!("exit code {code} is in both `accept_exit` and `reject_exit`"));
    }
    match rules.reject.iter().find(|code| CRASH_CODES.contains(code)) {
        Some(code) if rules.reject_stderr.is_none() => Err(format!(
            "a crash also exits with {code}, so `reject_exit` needs `reject_stderr`, a pattern that only a \
             rejection's stderr matches"
        )),
        _ => Ok(()),
    }
}
