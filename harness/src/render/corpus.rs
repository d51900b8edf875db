//! The lines about the queue that `--corpus` keeps.

use super::{count, put};
use crate::report::CorpusReport;

pub fn report(report: Option<&CorpusReport>) -> String {
    let Some(CorpusReport { file, loaded, untried, unusable, other_files, kept }) = report else {
        return String::new();
    };
    let mut out = format!("corpus: loaded {}, and kept {kept} in {file}\n", count(*loaded, "input"));
    if *untried > 0 {
        put!(out, "corpus: the run ended before it had tried {untried} of those that it loaded; they stay");
    }
    if *unusable > 0 {
        put!(
            out,
            "corpus: passed over {}, damaged or no longer fit for the oracle",
            count(*unusable, "input")
        );
    }
    if *other_files > 0 {
        put!(out, "corpus: passed over {} of another kind", count(*other_files, "file"));
    }
    out
}
