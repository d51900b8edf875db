//! Finds things on disk: the files of a folder, and the files that a glob names.

use std::ffi::OsStr;
use std::fs::FileType;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use regex_lite::{Captures, Regex};
use walkdir::WalkDir;

use super::source::require_readable;
use super::{Error, Result, refuse};

/// Whether there is something at `path`. A link that leads nowhere is an error: something was meant to be.
pub fn exists(path: &Path) -> Result<bool> {
    match path.metadata() {
        Ok(_) => Ok(true),
        Err(cause) if path.is_symlink() => Err(Error::reading(path)(broken_link(&cause))),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(cause) => Err(Error::reading(path)(cause)),
    }
}

fn broken_link(cause: &io::Error) -> io::Error {
    io::Error::other(format!("{cause}; it is a link that leads nowhere"))
}

/// Refuses a link that leads nowhere, a pipe, a device and a file over the limit. Nothing need be there.
pub fn require_ordinary(path: &Path) -> Result<()> {
    if exists(path)? { require_readable(path).map_err(Error::reading(path)) } else { Ok(()) }
}

/// `path` by way of the real path of its folder. A last part that is a link stays one.
pub fn in_real_folder(path: &Path) -> Option<PathBuf> {
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

/// What is directly in `dir`, in order of name, dot-files aside.
pub fn entries(dir: &Path) -> Result<Vec<PathBuf>> {
    entries_where(dir, |_| true)
}

/// The same, for only the folders and the links.
pub fn folders_and_links(dir: &Path) -> Result<Vec<PathBuf>> {
    entries_where(dir, |kind| kind.is_dir() || kind.is_symlink())
}

fn entries_where(dir: &Path, is_wanted: fn(FileType) -> bool) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(dir).map_err(Error::reading(dir))? {
        let entry = entry.map_err(Error::reading(dir))?;
        paths.extend(entry.file_type().map_or(true, is_wanted).then(|| entry.path()));
    }
    paths.retain(|path| !is_litter(path));
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

/// The files directly in `dir` that have this extension. A missing folder has none.
pub fn with_extension(dir: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let paths = if exists(dir)? { entries(dir)? } else { Vec::new() };
    Ok(paths.into_iter().filter(|path| has_extension(path, extension)).collect())
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Every file in and below `dir`, in order of path, dot-files aside. An error names nothing for which
/// `is_shown` is false.
pub fn below(dir: &Path, is_shown: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(dir).follow_links(true).into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_litter(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => files.push(entry.path().to_owned()),
            // Emacs marks a file that is being edited with a dot-file that is a link to nowhere.
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_litter) => {}
            Err(error) => return Err(unreadable(dir, error, is_shown)),
        }
    }
    files.sort();
    Ok(files)
}

/// Names what could not be read, or else the outermost hidden folder that it is in.
fn unreadable(dir: &Path, error: walkdir::Error, is_shown: impl Fn(&Path) -> bool) -> Error {
    let path = error.path().unwrap_or(dir).to_owned();
    let shown = match path.ancestors().take_while(|it| it.starts_with(dir)).filter(|it| !is_shown(it)).last()
    {
        Some(folder) if folder != path => PathBuf::from(format!("a file in {}", folder.display())),
        _ => path.clone(),
    };
    Error::reading(&shown)(match error.into_io_error() {
        Some(cause) if path.is_symlink() && !path.exists() => broken_link(&cause),
        Some(cause) => cause,
        None => io::Error::other("it is a link that makes a loop"),
    })
}

/// What tools and file managers leave about.
fn is_litter(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "__pycache__")
}

/// A glob over the paths from some folder. A folder that matches stands for all below it.
pub struct Pattern {
    text: PathBuf,
    glob: GlobMatcher,
    /// What the glob is held against: 0 is a file itself, 1 its folder, and so on.
    levels: Range<usize>,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, globset::Error> {
        let text = text.trim_start_matches("./").trim_end_matches('/');
        let glob = GlobBuilder::new(text).literal_separator(true).build()?.compile_matcher();
        Ok(Self { text: text.into(), glob, levels: 0..usize::MAX })
    }

    /// One in which `*` never reaches into a folder, and `**` always may. So a folder stands for all below it
    /// only if the last part has no such wildcard, or is followed by a slash.
    pub fn strict(text: &str) -> Result<Self, globset::Error> {
        let plain = Self::new(text)?;
        let levels = match text.rsplit('/').next().unwrap_or(text) {
            "" => 1..usize::MAX,
            last if last.contains(['*', '?']) => 0..1,
            _ => 0..usize::MAX,
        };
        // To `globset`, two stars are one unless they are a whole part of the path.
        let stars = Regex::new(r"\\.|\[[^\]]*\]|\*\*+").expect("the pattern is valid");
        let spelled = stars.replace_all(text, |found: &Captures<'_>| {
            let found = found.get(0).expect("it is the whole match");
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            let is_part =
                (before.is_empty() || before.ends_with('/')) && (after.is_empty() || after.starts_with('/'));
            match found.as_str() {
                other if !other.starts_with('*') => other.to_owned(),
                _ if is_part => "**".to_owned(),
                _ => "{*,*/**/*}".to_owned(),
            }
        });
        Ok(Self { glob: Self::new(&spelled)?.glob, levels, ..plain })
    }

    /// The start of it, up to the first part that has a wildcard.
    pub fn base(&self) -> PathBuf {
        let is_literal = |part: &&OsStr| !part.to_string_lossy().contains(['*', '?', '[', '{']);
        self.text.iter().take_while(is_literal).collect()
    }

    pub fn matches(&self, path: &Path) -> bool {
        let mut parts = path.ancestors().take(self.levels.end).skip(self.levels.start);
        path == self.text || parts.any(|part| self.glob.is_match(part))
    }

    /// Those of the [`candidates`](Self::candidates) that match.
    pub fn files(&self, dir: &Path, is_shown: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        Ok(self.candidates(dir, is_shown)?.into_iter().filter(|path| self.matches(path)).collect())
    }

    /// The files in which a match is looked for, as paths from `dir`. An error names nothing for which `is_shown`
    /// is false.
    pub fn candidates(&self, dir: &Path, is_shown: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        if dir.join(&self.text).is_file() {
            return Ok(vec![self.text.clone()]);
        }
        let (base, start) = (self.base(), dir.join(self.base()));
        let found = if start.is_dir() { below(&start, is_shown)? } else { Vec::new() };
        Ok(found.iter().filter_map(|path| Some(base.join(path.strip_prefix(&start).ok()?))).collect())
    }
}

/// The files that `pattern` names, as paths from `dir`. An error names nothing for which `is_shown` is false.
pub fn matching(dir: &Path, pattern: &str, is_shown: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let plain = pattern.trim_start_matches("./");
    if dir.join(plain).is_file() {
        return Ok(vec![plain.into()]);
    }
    let pattern = Pattern::new(pattern).or_else(|why| refuse!("`{pattern}` is a bad pattern: {why}"))?;
    pattern.files(dir, is_shown)
}
