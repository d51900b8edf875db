//! Reads `[[sources]]`: cases that are files in a layout of their own, an input with its answer beside it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use tribunal_bridge::{Outcome, Request};

use super::{Case, Origin, Suite};
use crate::util::files::Pattern;
use crate::util::source::read_bytes;
use crate::util::{Error, Result, parallel, platform, refuse};

/// What stands for a manifest's name in the ids of these cases.
const GROUP: &str = "sources";
/// In `expect`, these stand for the input's file name without its extension, and with it.
const STEM: &str = "{stem}";
const NAME: &str = "{name}";

/// One `[[sources]]` table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileSet {
    /// A pattern for the inputs' files.
    input: String,
    /// Patterns for inputs to leave out.
    #[serde(default)]
    except: Vec<String>,
    /// The path of each answer, from its input's folder.
    expect: Option<String>,
    /// Whether every input must be rejected.
    #[serde(default)]
    reject: bool,
}

impl FileSet {
    pub fn validate(&self) -> Result<(), String> {
        let rest = self.expect.as_ref().map(|it| it.replace(STEM, "").replace(NAME, ""));
        if self.expect.is_some() == self.reject {
            Err("give either `expect`, such as \"{stem}.json\", or `reject = true`".to_owned())
        } else if rest.is_some_and(|it| it.contains(['{', '}', '*'])) {
            Err(format!("`expect` is a path, in which only {STEM} and {NAME} stand for something"))
        } else if self.input.trim_matches(['.', '/', ' ']).is_empty() || Path::new(&self.input).is_absolute()
        {
            Err("`input` is a pattern from the suite's folder, such as \"vendor/**/*.txt\"".to_owned())
        } else {
            let mut patterns = self.except.iter().chain([&self.input]);
            patterns.try_for_each(|it| {
                Pattern::new(it).map(drop).map_err(|why| format!("this has a bad pattern: {why}"))
            })
        }
    }

    fn answer_of(&self, input: &Path) -> Option<PathBuf> {
        let [stem, name] =
            [input.file_stem(), input.file_name()].map(|it| it.unwrap_or_default().to_string_lossy());
        let parts = Vec::from_iter(self.expect.as_ref()?.split(STEM).map(|part| part.replace(NAME, &name)));
        Some(input.with_file_name(parts.join(&stem)))
    }

    /// The input that this file would be the answer to, if its name tells.
    fn input_of(&self, answer: &Path) -> Option<PathBuf> {
        let (expect, name) = (self.expect.as_ref()?, answer.file_name()?.to_str()?);
        let between = |(before, after): (&str, &str)| name.strip_prefix(before)?.strip_suffix(after);
        let input = match expect.split_once(NAME) {
            Some(around) => between(around)?.to_owned(),
            None => {
                let extension = Path::new(&self.input).extension()?.to_str()?;
                let is_literal = extension.chars().all(char::is_alphanumeric);
                format!("{}.{}", between(expect.split_once(STEM)?)?, is_literal.then_some(extension)?)
            }
        };
        Some(answer.with_file_name(input))
    }
}

/// Each input's path from the suite's folder, with that of its answer unless it must be rejected.
type Pairs = BTreeMap<PathBuf, Option<PathBuf>>;

impl Suite {
    /// What the ids of the cases under `[[sources]]` start with, if there are any.
    pub(super) fn source_prefix(&self) -> Option<String> {
        (!self.config.sources.is_empty()).then(|| Origin::new(&self.name, GROUP.into(), false).prefix)
    }

    /// The cases under `[[sources]]`, in order of path. With an `id`, only that case's files are read.
    pub(super) fn source_cases(&self, id: Option<&str>) -> Result<Vec<Case>> {
        let (group, mut pairs) =
            (Origin::new(&self.name, GROUP.into(), false), Vec::from_iter(self.pairs()?));
        pairs.retain(|(input, _)| id.is_none_or(|id| group.id_of(&name_of(input)).as_str() == id));
        parallel::map(&pairs, self.context.jobs, |(input, answer)| {
            self.read_pair(&group, input, answer.as_deref())
        })
    }

    fn pairs(&self) -> Result<Pairs> {
        let (mut pairs, mut lone_answers) = (Pairs::new(), Vec::new());
        let shown = |path: &Path| self.dir.join(path).display().to_string();
        for set in &self.config.sources {
            let pattern = Pattern::new(&set.input).expect("it was validated");
            let nearby = pattern.candidates(&self.dir, |path| self.shows_file(path))?;
            let (mut inputs, others): (Vec<_>, Vec<_>) =
                nearby.into_iter().partition(|path| pattern.matches(path));
            let except =
                Vec::from_iter(set.except.iter().map(|it| Pattern::new(it).expect("it was validated")));
            if let Some(index) = except.iter().position(|it| !inputs.iter().any(|input| it.matches(input))) {
                let unused = shown(set.except[index].as_ref());
                refuse!("{unused}, an `except` under [[sources]], matches no input");
            }
            let is_taken = |path: &Path| pattern.matches(path) && !except.iter().any(|it| it.matches(path));
            inputs.retain(|input| is_taken(input));
            if inputs.is_empty() {
                refuse!("{}, an `input` under [[sources]], matches no file", shown(set.input.as_ref()));
            }
            for input in inputs {
                // A case's id holds its path, so it could not be kept hidden.
                if self.is_hidden(&self.dir.join(&input)) {
                    refuse!(
                        "`{}` under [[sources]] takes in a hidden file, and its cases are published",
                        set.input
                    );
                } else if pairs.insert(input.clone(), set.answer_of(&input)).is_some() {
                    refuse!("two [[sources]] match {}", shown(&input));
                }
            }
            let partners = others.into_iter().filter_map(|answer| Some((set.input_of(&answer)?, answer)));
            lone_answers.extend(partners.filter(|(input, _)| is_taken(input)));
        }
        let answers = HashSet::<&PathBuf>::from_iter(pairs.values().flatten());
        if let Some(input) = pairs.keys().find(|input| answers.contains(input)) {
            refuse!("{} is both an input and an answer; narrow `input` under [[sources]]", shown(input));
        }
        match lone_answers
            .iter()
            .find(|(input, answer)| !answers.contains(answer) && !pairs.contains_key(input))
        {
            Some((input, answer)) => {
                refuse!("the answer {} has no input: there is no {}", shown(answer), shown(input))
            }
            None => Ok(pairs),
        }
    }

    fn read_pair(&self, group: &Origin, input: &Path, answer: Option<&Path>) -> Result<Case> {
        let (name, path, answer_file) =
            (name_of(input), self.dir.join(input), answer.map(|it| self.dir.join(it)));
        let read = |path: &Path| read_bytes(path).map_err(Error::reading(path));
        let input = self
            .codec
            .read_input(read(&path)?)
            .or_else(|why| refuse!("the input {} {why}", path.display()))?;
        let frozen = match &answer_file {
            None => Outcome::Rejected(String::new()),
            Some(file) if !file.exists() => {
                refuse!("the input {} has no answer: there is no {}", path.display(), file.display())
            }
            Some(file) => self
                .config
                .io
                .read_answer(read(file)?)
                .or_else(|why| refuse!("the answer {} {why}", file.display()))?,
        };
        let origin = Arc::new(Origin { path: path.clone(), ..group.clone() });
        Ok(Case {
            frozen: Some(frozen),
            pinned: true,
            wire: input.wire,
            line: 1,
            input_file: Some(path),
            answer_file,
            ..Case::new(origin, name, Request::new(input.canonical, self.options().clone()))
        })
    }
}

fn name_of(input: &Path) -> String {
    String::from_utf8_lossy(&platform::slash_path(input)).into_owned()
}
