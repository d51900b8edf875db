//! Refuses a manifest or a control that would be passed over, because of where it is or what it is called.
//!
//! Such a file is known by its content, so other files may lie among the cases and the controls.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use serde_json::Value;

use super::discover::is_suite;
use super::manifest::DATA_KEYS;
use super::{CASES, CONTROLS, Case, HIDDEN, PUBLISHED, Suite};
use crate::util::platform::FileId;
use crate::util::source::{read_bytes, read_start};
use crate::util::{Result, files, refuse};

/// The extensions that editors, merges and patches give to a copy of a file.
const BACKUPS: [&str; 9] = ["bak", "backup", "old", "orig", "rej", "save", "swo", "swp", "tmp"];

/// How much of a file is read to see whether it could be a manifest at all.
const START: u64 = 16 << 10;

impl Suite {
    /// The files directly in the suite's folder, and in those of its folders that could be mistaken for
    /// where `cases` or `controls` go. Other folders are the user's, who may keep manifests for `--cases` there.
    pub(super) fn files_astray(&self) -> Result<Vec<PathBuf>> {
        let is_mistakable = |folder: &Path| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_like = |wanted: &&str| wanted.trim_end_matches('s') == name.trim_end_matches('s');
            let is_right = folder.ends_with(CASES) || folder.ends_with(CONTROLS);
            !is_right && [CASES, CONTROLS, PUBLISHED, HIDDEN].iter().any(is_like) && !is_suite(folder)
        };
        let mut found = Vec::new();
        for path in files::entries(&self.dir)? {
            if path.is_file() {
                found.push(path);
            } else if path.is_dir() && is_mistakable(&path) {
                found.extend(self.files_below(&path)?);
            }
        }
        Ok(found)
    }

    /// Refuses a manifest among `others`, unless `cases` come from it or read it as data.
    pub(super) fn refuse_stray_manifests(&self, others: &[PathBuf], cases: &[Case]) -> Result<()> {
        if others.is_empty() {
            return Ok(());
        }
        let data: HashSet<_> = cases.iter().flat_map(Case::data_files).collect();
        let suspects = others.iter().filter(|path| !data.contains(path.as_path()) && is_manifest(path));
        let manifests =
            cases.chunk_by(|a, b| a.origin.prefix == b.origin.prefix).map(|it| &*it[0].origin.path);
        let Some(stray) = self.first_unused(suspects, data.iter().copied().chain(manifests))? else {
            return Ok(());
        };
        // It may well be meant for `hidden`, and have missed it.
        let is_near_hidden = stray
            .strip_prefix(&self.dir)
            .unwrap_or(stray)
            .parent()
            .is_some_and(|folder| folder.iter().any(|part| part.eq_ignore_ascii_case(HIDDEN)));
        let what = if !self.context.reveal && (is_near_hidden || self.is_hidden(stray)) {
            "a hidden manifest (--reveal names it)".into()
        } else {
            stray.to_string_lossy()
        };
        refuse!(
            "the cases of {what} would never run: a manifest is NAME.json, directly in `published` or `hidden` \
             under `cases`"
        )
    }

    /// The files of the suite's controls, in order.
    pub(crate) fn control_files(&self) -> Result<Vec<PathBuf>> {
        let folder = self.dir.join(CONTROLS);
        let controls = files::with_extension(&folder, "toml")?;
        let others = [self.files_below(&folder)?, self.files_astray()?].concat();
        let suspects = others.iter().filter(|path| !controls.contains(path) && is_control(path));
        match self.first_unused(suspects, controls.iter().map(PathBuf::as_path))? {
            Some(stray) => refuse!(
                "the control {} would never run: a control is NAME.toml, directly in `controls`",
                stray.display()
            ),
            None => Ok(controls),
        }
    }

    /// The first suspect that is not one of the `used` files under another name, nor one of the oracle's.
    fn first_unused<'s, 'u>(
        &self,
        suspects: impl Iterator<Item = &'s PathBuf>,
        used: impl Iterator<Item = &'u Path>,
    ) -> Result<Option<&'s PathBuf>> {
        let mut suspects = suspects.peekable();
        if suspects.peek().is_none() {
            return Ok(None);
        }
        let mut used: HashSet<_> = used.map(FileId::of).collect();
        for pattern in self.config.oracle.files.iter().flatten() {
            // The oracle's `files` never cover `cases`, however wide the glob.
            let paths = self.files_matching(pattern)?.into_iter();
            let paths = paths.filter(|path| !path.starts_with(CASES) && !path.starts_with(CONTROLS));
            used.extend(paths.map(|path| FileId::of(&self.dir.join(path))));
        }
        Ok(suspects.find(|path| !used.contains(&FileId::of(path))))
    }
}

fn is_backup(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(['~', '#']) || BACKUPS.iter().any(|extension| files::has_extension(path, extension))
}

/// The text, well enough to find ASCII words in it, even if it was saved as UTF-16.
fn ascii(bytes: &[u8]) -> String {
    bytes.iter().filter(|byte| (1..128).contains(*byte)).map(|byte| char::from(*byte)).collect()
}

/// Whether the text has one of these keys, as JSON, YAML or TOML would write it.
fn has_key(text: &str, keys: &[&str]) -> bool {
    let pattern = || format!(r#"(?m)(^|[{{,\[])[\s-]*["']?({})["']?\s*([:=]|\]\])"#, keys.join("|"));
    keys.iter().any(|key| text.contains(key))
        && Regex::new(&pattern()).expect("the pattern is valid").is_match(text)
}

/// Whether the file is a document with a list of `cases`, of which one has an input or an answer. An index
/// of cases has neither, and prose or a program that quotes a manifest does not start as one.
fn is_manifest(path: &Path) -> bool {
    let is_document = || {
        let start = ascii(&read_start(path, START).unwrap_or_default());
        let first = after_comments(&start);
        ["yaml", "yml", "toml"].iter().any(|extension| files::has_extension(path, extension))
            || ["{", "[[cases]]", "cases:\n", "cases:\r", "schema:"].iter().any(|it| first.starts_with(it))
    };
    if is_backup(path) || !is_document() {
        return false;
    }
    let bytes = read_bytes(path).unwrap_or_default();
    let text = ascii(&bytes);
    if !text.contains(CASES) {
        return false;
    }
    match serde_json::from_str::<Value>(&text) {
        Ok(document) => {
            let is_case = |case: &Value| DATA_KEYS.iter().any(|key| case.get(key).is_some());
            document[CASES].as_array().is_some_and(|cases| cases.iter().any(is_case))
        }
        Err(_) => has_key(&text, &[CASES]) && has_key(&text, DATA_KEYS),
    }
}

/// The text from its first character that is not blank or in a comment of JSON5, YAML or TOML.
fn after_comments(text: &str) -> &str {
    let mut rest = text.trim_start();
    while let Some((_, end)) = [("//", "\n"), ("/*", "*/"), ("#", "\n"), ("---", "\n")]
        .iter()
        .find(|(start, _)| rest.starts_with(start))
    {
        rest = rest.split_once(end).map_or("", |(_, after)| after.trim_start());
    }
    rest
}

/// Whether the file starts with one of a control's keys, and says what its mistake is.
fn is_control(path: &Path) -> bool {
    const KEYS: [&str; 7] = ["mistake", "covers", "edit", "python", "worker", "command", "cargo"];
    let text = ascii(&read_start(path, START).unwrap_or_default());
    let first = after_comments(&text).trim_start_matches(|c: char| c.is_whitespace() || "{[\"'".contains(c));
    let is_toml = files::has_extension(path, "toml");
    !is_backup(path)
        && (is_toml || KEYS.iter().any(|key| first.starts_with(key)))
        && has_key(&text, &KEYS[..1])
        && (is_toml || has_key(&text, &KEYS[2..]))
}
