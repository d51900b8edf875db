//! Checks one suite for a caller that chooses the cases as it goes, and keeps the workers running in between.

use std::collections::{BTreeSet, HashMap};

use super::CheckOptions;
use super::suite_run::SuiteRun;
use crate::report::{FORMAT, Listing, Progress, Report};
use crate::suite::lock::Corpus;
use crate::suite::{Case, Suite};
use crate::util::{Error, Result};

/// A suite that is ready to judge any of its cases.
pub struct Batches<'a> {
    run: SuiteRun<'a>,
    /// The index of each case, by its id.
    indices: HashMap<String, usize>,
}

impl<'a> Batches<'a> {
    /// The cases that could be asked for. Nothing is built or started.
    pub fn list(suite: &Suite) -> Result<Listing> {
        Ok(Listing::new(suite, &Corpus::load(suite, None)?.require_cases(suite, None)?))
    }

    pub fn prepare(suite: &Suite, options: &'a CheckOptions) -> Result<Self> {
        let run = SuiteRun::prepare(suite, options, |cases| Vec::from_iter(0..cases.len()))?;
        let indices = run.corpus.cases.iter().enumerate().map(|(index, case)| (case.id.to_string(), index));
        Ok(Self { indices: indices.collect(), run })
    }

    /// Judges the cases that have exactly these ids, in this order. The report has the lock's problems that touch
    /// them, by the rule that `cargo test` has. With no id it has all the lock's problems.
    pub fn judge(&self, ids: &[String]) -> Result<Report> {
        let cases = ids.iter().map(|id| self.case(id)).collect::<Result<Vec<_>>>()?;
        let (mut suite, lock) = (self.run.judge_some(&cases, &|_| ())?, &self.run.corpus.lock);
        // Nothing says which case had the oracle load a file that is not locked, so that touches them all.
        for (case, judged) in cases.iter().zip(&mut suite.cases) {
            judged.lock_problems = [lock.problems_for(case), suite.lock_problems.clone()].concat();
            for result in &mut judged.results {
                let mut progress = Progress::default();
                progress.add_case(&self.run.suite, case, result);
                result.names = progress.into_rows();
            }
        }
        if cases.is_empty() {
            suite.lock_problems.splice(..0, lock.problems());
        } else {
            let distinct = BTreeSet::from_iter(suite.cases.iter().flat_map(|case| &case.lock_problems));
            suite.lock_problems = distinct.into_iter().cloned().collect();
        }
        Ok(Report { format: FORMAT, shard: None, suites: vec![suite], recorded: Vec::new() })
    }

    fn case(&self, id: &str) -> Result<&Case> {
        let missing = || Error::Usage(format!("the suite {} has no case {id}", self.run.suite.name));
        Ok(&self.run.corpus.cases[*self.indices.get(id).ok_or_else(missing)?])
    }
}
