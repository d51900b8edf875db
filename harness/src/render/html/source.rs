//! The source of the oracle or the port, with notes on the branches that nothing reached and on the mutants that survived.

use std::collections::BTreeMap;
use std::ops::Range;

use askama::Template;

use super::Tone;
use super::filter::showing;
use crate::report::{BranchCoverage, FunctionCoverage, SourceFile};

/// How many lines stay in view on each side of one that has a note. Any longer run between them is folded.
const CONTEXT: usize = 4;

#[derive(Template)]
#[template(path = "source.html")]
pub struct Source<'a> {
    coverage: Option<&'a BranchCoverage>,
    /// Whose coverage that is, such as "the cases".
    reached_by: &'static str,
    is_port: bool,
    files: Vec<File<'a>>,
}

struct File<'a> {
    source: &'a SourceFile,
    /// By the number of the line, from 1.
    notes: BTreeMap<usize, Vec<Note>>,
}

pub struct Note {
    pub text: String,
    pub tone: Tone,
    /// The address of the entry that says more.
    pub address: Option<String>,
}

/// What a line is called in the page's addresses.
pub fn line_name(file: &str, line: impl std::fmt::Display) -> String {
    format!("{file}:{line}")
}

impl<'a> Source<'a> {
    /// Shows the files of `coverage`, and any `others`.
    pub fn new(
        coverage: Option<&'a BranchCoverage>,
        reached_by: &'static str,
        others: &'a [SourceFile],
    ) -> Self {
        let mut this = Self { coverage, reached_by, is_port: false, files: Vec::new() };
        for source in coverage.iter().flat_map(|it| &it.sources).chain(others) {
            if this.files.iter().all(|it| it.source.file != source.file) {
                this.files.push(File { source, notes: BTreeMap::new() });
            }
        }
        let note = |never: &str| Note { text: format!("never {never}"), tone: Tone::Warning, address: None };
        for function in this.incomplete_functions() {
            if function.is_never_called() {
                this.add(&function.file, function.line, note("called"));
            } else {
                function.missed.iter().for_each(|it| this.add(&function.file, it.line, note(&it.never)));
            }
        }
        this
    }

    /// Shows the port's files, with what a search did not reach in them.
    pub fn of_port(coverage: Option<&'a BranchCoverage>) -> Self {
        Self { is_port: true, ..Self::new(coverage, "the search", &[]) }
    }

    /// The two sides may have files of one name.
    fn line_name(&self, file: &str, line: impl std::fmt::Display) -> String {
        format!("{}{}", if self.is_port { "port:" } else { "" }, line_name(file, line))
    }

    pub fn add(&mut self, file: &str, line: usize, note: Note) {
        if let Some(file) = self.files.iter_mut().find(|it| it.source.file == file) {
            file.notes.entry(line).or_default().push(note);
        }
    }

    /// The functions that have a branch which nothing reached.
    fn incomplete_functions(&self) -> Vec<&'a FunctionCoverage> {
        self.coverage.iter().flat_map(|it| &it.functions).filter(|it| !it.missed.is_empty()).collect()
    }
}

impl File<'_> {
    /// All the lines by number, in runs, with true for each run that is folded.
    fn runs(&self) -> Vec<(Range<usize>, bool)> {
        let is_near =
            |line: usize| self.notes.range(line.saturating_sub(CONTEXT)..=line + CONTEXT).next().is_some();
        let numbers = Vec::from_iter(1..=self.source.lines.len());
        let runs = numbers.chunk_by(|a, b| is_near(*a) == is_near(*b));
        runs.map(|run| (run[0]..run[0] + run.len(), !is_near(run[0]) && run.len() > CONTEXT)).collect()
    }

    fn notes_on(&self, line: usize) -> &[Note] {
        self.notes.get(&line).map_or(&[], Vec::as_slice)
    }

    /// The gravest tone of a line's notes.
    fn tone(&self, line: usize) -> Option<Tone> {
        self.notes_on(line).iter().map(|note| note.tone).max_by_key(|tone| *tone == Tone::Bad)
    }
}
