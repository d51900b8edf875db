//! What became of the queue that `--corpus` keeps.

use serde::Serialize;

/// The inputs that a search took over from earlier runs, and those that it left for the next.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CorpusReport {
    /// The file that holds them.
    pub file: String,
    /// How many this run was given to start from.
    pub loaded: usize,
    /// How many of those the run ended too soon to try. They stay in the file.
    pub untried: usize,
    /// How many were damaged, or no longer fit the suite.
    pub unusable: usize,
    /// How many files in the folder hold no queue, and were left alone.
    pub other_files: usize,
    /// How many inputs the file holds now.
    pub kept: usize,
}
