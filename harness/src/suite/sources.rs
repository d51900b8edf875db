//! Reads `[[sources]]`: cases that are files in a layout of their own, an input with its answer beside it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use tribunal_bridge::{Outcome, Request};

use super::answer_layout::{AnswerLayout, NAME, STEM, answer_of, tidy};
use super::{CONFIG, Case, Origin, Suite, lock};
use crate::util::files::Pattern;
use crate::util::source::read_bytes;
use crate::util::{Error, Result, parallel, platform, refuse};

/// What stands for a manifest's name in the ids of these cases.
const GROUP: &str = "sources";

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
                Pattern::strict(it).map(drop).map_err(|why| format!("this has a bad pattern: {why}"))
            })
        }
    }

    fn answer_of(&self, input: &Path) -> Option<PathBuf> {
        Some(answer_of(self.expect.as_ref()?, input))
    }
}

/// What one table finds on disk. Paths are from the suite's folder.
struct Found<'s> {
    set: &'s FileSet,
    pattern: Pattern,
    except: Vec<Pattern>,
    /// The files in which the pattern is looked for.
    nearby: Vec<PathBuf>,
    inputs: Vec<PathBuf>,
    excepted: Vec<PathBuf>,
}

impl Found<'_> {
    fn is_excepted(&self, path: &Path) -> bool {
        self.except.iter().any(|pattern| pattern.matches(path))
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
        let all = self.config.sources.iter().map(|set| self.find(set)).collect::<Result<Vec<_>>>()?;
        let mut pairs = Pairs::new();
        for Found { set, inputs, .. } in &all {
            for input in inputs {
                // A case's id holds its path, so it could not be kept hidden.
                if self.is_hidden(&self.dir.join(input)) {
                    refuse!(
                        "`{}` under [[sources]] takes in a hidden file, and its cases are published",
                        set.input
                    );
                } else if pairs.insert(input.clone(), set.answer_of(input)).is_some() {
                    refuse!("two [[sources]] match {}", self.shown(input));
                }
            }
        }
        let mut used = HashSet::from_iter(pairs.values().flatten().map(|answer| self.absolute(answer)));
        if let Some(input) = pairs.keys().find(|input| used.contains(&self.absolute(input))) {
            refuse!("{} is both an input and an answer; narrow `input` under [[sources]]", self.shown(input));
        }
        let spared =
            all.iter().flat_map(|found| found.excepted.iter().filter_map(|input| found.set.answer_of(input)));
        let others = pairs.keys().cloned().chain([CONFIG, lock::FILE].map(PathBuf::from));
        used.extend(spared.chain(others).map(|path| self.absolute(&path)));
        all.iter().try_for_each(|found| self.require_nothing_astray(found, &used))?;
        Ok(pairs)
    }

    fn find<'s>(&self, set: &'s FileSet) -> Result<Found<'s>> {
        let compile = |text: &String| Pattern::strict(text).expect("it was validated");
        let (pattern, except) = (compile(&set.input), Vec::from_iter(set.except.iter().map(compile)));
        let nearby = pattern.candidates(&self.dir, |path| self.shows_file(path))?;
        let mut found = Found { set, pattern, except, nearby, inputs: Vec::new(), excepted: Vec::new() };
        let matching = found.nearby.iter().filter(|path| found.pattern.matches(path)).cloned();
        (found.excepted, found.inputs) = matching.partition(|path| found.is_excepted(path));
        if found.inputs.is_empty() {
            refuse!("{}, an `input` under [[sources]], matches no file", self.shown(set.input.as_ref()));
        }
        Ok(found)
    }

    /// Refuses an answer that has no input, and an `except` that has no effect. `used` are the files that
    /// have a part.
    fn require_nothing_astray(&self, found: &Found<'_>, used: &HashSet<PathBuf>) -> Result<()> {
        let mut left_out = found.excepted.clone();
        for (answer, inputs) in self.lone_answers(found, used)? {
            // Where inputs and answers are named alike, `except` is there to tell them apart, and excuses no
            // answer.
            let own = Some(&answer).filter(|answer| !found.pattern.matches(answer));
            match inputs.iter().chain(own).find(|path| found.is_excepted(path)) {
                Some(path) => left_out.push(path.clone()),
                None => refuse!(
                    "the answer {} has no input: there is no {}; restore that, remove the answer, \
                     or list it in `except`",
                    self.shown(&answer),
                    self.shown(&inputs[0])
                ),
            }
        }
        match found.except.iter().position(|pattern| !left_out.iter().any(|path| pattern.matches(path))) {
            Some(index) => {
                let unused = self.shown(found.set.except[index].as_ref());
                refuse!("{unused}, an `except` under [[sources]], matches no input")
            }
            None => Ok(()),
        }
    }

    /// Each file that is where an answer would be and is not `used`, with the inputs that it could have had.
    fn lone_answers(
        &self,
        found: &Found<'_>,
        used: &HashSet<PathBuf>,
    ) -> Result<Vec<(PathBuf, Vec<PathBuf>)>> {
        let Some(expect) = &found.set.expect else { return Ok(Vec::new()) };
        // The inputs' folder may be a link, and `..` then leads out of the folder that it names.
        let (base, spelled_base) = (self.absolute(&found.pattern.base()), found.pattern.base());
        let real_base = base.canonicalize().unwrap_or_else(|_| base.clone());
        let real = |path: &PathBuf| real_base.join(path.strip_prefix(&spelled_base).unwrap_or(path));
        let spelled = |path: &Path| Some(spelled_base.join(pathdiff::diff_paths(path, &real_base)?));
        let layout = AnswerLayout::new(expect, found.inputs.iter().map(real));
        let files = found.nearby.iter().map(real).chain(layout.files_above(&real_base)?);
        let lone = files.filter_map(|file| {
            let answer = spelled(&file).filter(|answer| !used.contains(&self.absolute(answer)))?;
            let inputs = layout.inputs_of(&file).into_iter().filter(|input| input.starts_with(&real_base));
            let mut inputs = Vec::from_iter(inputs.filter_map(|input| spelled(&input)));
            inputs.retain(|input| found.pattern.matches(input));
            // An input that is there has this answer, by way of a link.
            let is_lone = !inputs.is_empty() && !inputs.iter().any(|input| self.dir.join(input).is_file());
            (is_lone && !self.is_hidden(&file)).then(|| (tidy(&answer), inputs))
        });
        Ok(lone.collect())
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        tidy(&self.root.join(path))
    }

    fn shown(&self, path: &Path) -> String {
        self.dir.join(path).display().to_string()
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
            names: input.names,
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
