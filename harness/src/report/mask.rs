//! Masks a hidden case's digests, so that a report says when they change and nothing else about them.
//!
//! The key is made from the names of the case and its manifest, which no report shows. So equal inputs or
//! answers get unequal digests, and a guess at either cannot be tried without those names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{CaseReport, SuiteReport};
use crate::suite::discover::find_suites;
use crate::suite::{Case, CaseId, Suite};
use crate::util::Digest;

/// What masks one case's digests.
#[derive(Clone, Copy)]
pub struct Key(Digest);

impl Key {
    pub fn of(case: &Case) -> Self {
        let manifest = case.origin.path.file_stem().unwrap_or_default().to_string_lossy();
        Self(Digest::of(["mask", &manifest, &case.name]))
    }

    /// The report with its digests masked, if they were not already.
    pub fn mask(self, case: CaseReport) -> CaseReport {
        if case.masked {
            return case;
        }
        let mix = |key: Digest, digest: Digest| Digest::of([key, digest].map(|it| it.number().to_be_bytes()));
        // An answer is often one of a few, so its mask rests on the input too.
        let request = mix(self.0, case.request);
        CaseReport { request, answer: mix(request, case.answer), masked: true, ..case }
    }
}

/// The keys of a suite's cases, if the suite can be found from the current folder. Earlier releases did not
/// mask digests, so only with the keys can their reports be compared with ours.
pub fn find_keys(report: &SuiteReport) -> HashMap<CaseId, Key> {
    let manifest = report.cases.iter().find_map(|case| Some(Path::new(&case.location.as_ref()?.file)));
    let named = manifest.into_iter().flat_map(Path::ancestors).map(PathBuf::from);
    let nearby = std::iter::once_with(|| find_suites(&[]).unwrap_or_default()).flatten();
    let suites =
        named.chain([PathBuf::from(&report.name)]).chain(nearby).filter_map(|dir| Suite::open(dir).ok());
    let cases = suites.filter(|suite| suite.name == report.name).find_map(|suite| suite.cases().ok());
    cases.iter().flatten().map(|case| (case.id.clone(), Key::of(case))).collect()
}
