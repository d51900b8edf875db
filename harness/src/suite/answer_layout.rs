//! Follows the `expect` of a `[[sources]]` table from an input to its answer, and back.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use regex_lite::Regex;

use crate::util::{Result, files};

/// These stand for the input's file name without its extension, and with it.
pub const STEM: &str = "{stem}";
pub const NAME: &str = "{name}";

/// The path of the answer to `input`.
pub fn answer_of(expect: &str, input: &Path) -> PathBuf {
    let [stem, name] =
        [input.file_stem(), input.file_name()].map(|part| part.unwrap_or_default().to_string_lossy());
    let parts = Vec::from_iter(expect.split(STEM).map(|part| part.replace(NAME, &name)));
    input.with_file_name(parts.join(&stem))
}

/// The path with each `..` applied, so that two spellings of it are equal.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        match (part, tidied.components().next_back()) {
            (Component::ParentDir, Some(Component::Normal(_))) => _ = tidied.pop(),
            _ => tidied.push(part),
        }
    }
    tidied
}

/// An `expect`, read backwards. It does not say all of an input's path, so the rest is taken from the inputs
/// that exist. All paths here are [tidy] and absolute.
pub struct AnswerLayout {
    expect: String,
    /// How many folders it first goes up by.
    ups: usize,
    /// A pattern for each part of it after that, with its text if that has no placeholder.
    parts: Vec<(Regex, Option<String>)>,
    /// The folders that the inputs' paths end in, as many as `ups`, with what `expect` leaves unsaid of their
    /// names.
    endings: BTreeSet<(PathBuf, String)>,
}

impl AnswerLayout {
    pub fn new(expect: &str, inputs: impl Iterator<Item = PathBuf>) -> Self {
        let path = tidy(Path::new(expect));
        let is_up = |part: &Component<'_>| !matches!(part, Component::Normal(_));
        let ups = if path.is_absolute() { usize::MAX } else { path.components().take_while(is_up).count() };
        let part = |part: Component<'_>| {
            let text = part.as_os_str().to_string_lossy();
            // The first group that takes part in a match is a name, if `expect` has one, and otherwise a
            // stem.
            let stem = if expect.contains(NAME) { ".+" } else { "(.+)" };
            let pattern = regex_lite::escape(&text)
                .replace(&regex_lite::escape(STEM), stem)
                .replace(&regex_lite::escape(NAME), "(.+)");
            let pattern = Regex::new(&format!("(?s)^{pattern}$")).expect("it was escaped");
            (pattern, (!text.contains('{')).then(|| text.into_owned()))
        };
        let ending = |input: PathBuf| {
            let folder = input.parent().unwrap_or(&input);
            let name = input.file_name().unwrap_or_default().to_string_lossy();
            let unsaid = match input.file_stem() {
                _ if expect.contains(NAME) => "",
                Some(stem) if expect.contains(STEM) => &name[stem.to_string_lossy().len()..],
                _ => &name,
            };
            (folder.strip_prefix(above(folder, ups)).unwrap_or(folder).to_owned(), unsaid.to_owned())
        };
        let parts = path.components().skip_while(is_up).map(part).collect();
        Self { expect: expect.to_owned(), ups, parts, endings: inputs.map(ending).collect() }
    }

    /// The files that `expect` could lead to by way of a folder above `base`, where the inputs are.
    pub fn files_above(&self, base: &Path) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::from_iter(base.ancestors().skip(1).take(self.ups).map(Path::to_owned));
        for (pattern, literal) in &self.parts {
            for folder in std::mem::take(&mut paths).into_iter().filter(|path| path.is_dir()) {
                match literal {
                    Some(name) => paths.push(folder.join(name)),
                    None => paths.extend(files::entries(&folder)?.into_iter().filter(|path| {
                        path.file_name().is_some_and(|name| pattern.is_match(&name.to_string_lossy()))
                    })),
                }
            }
        }
        Ok(paths.into_iter().filter(|path| path.is_file()).collect())
    }

    /// The inputs, like those that exist, to which this file would be the answer.
    pub fn inputs_of(&self, answer: &Path) -> Vec<PathBuf> {
        let mut said = String::new();
        for ((pattern, _), part) in self.parts.iter().rev().zip(answer.iter().rev()) {
            let part = part.to_string_lossy();
            let Some(found) = pattern.captures(&part) else { return Vec::new() };
            found.get(1).inspect(|name| name.as_str().clone_into(&mut said));
        }
        let start = above(answer, self.parts.len());
        let inputs =
            self.endings.iter().map(|(folders, unsaid)| start.join(folders).join(format!("{said}{unsaid}")));
        inputs.filter(|input| tidy(&answer_of(&self.expect, input)) == answer).collect()
    }
}

/// The folder so many levels up, or the root.
fn above(path: &Path, levels: usize) -> &Path {
    path.ancestors().take(levels.saturating_add(1)).last().unwrap_or(path)
}
