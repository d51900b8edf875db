//! A check: select cases from suites, judge them, and gather the report.

pub mod known;
mod panel;
pub mod select;

use std::path::PathBuf;

pub use panel::Panel;
use select::Filter;

use crate::controls::{Control, Trial};
use crate::coverage::requirement_ids;
use crate::digest::Digest;
use crate::error::refuse;
use crate::lock::{Corpus, Part};
use crate::party::{Choice, Party};
use crate::report::{CaseReport, ControlReport, Digests, FORMAT, Report, Shard, SuiteReport};
use crate::suite::{Case, Suite};
use crate::{Error, Result, escape, parallel};

/// What to check.
pub struct Check {
    pub candidates: Vec<Choice>,
    /// A case is selected if any matches, or if there is none.
    pub filters: Vec<Filter>,
    /// Manifests in place of the suite's own.
    pub outside: Option<PathBuf>,
    pub has_oracle: bool,
    pub shard: Option<Shard>,
    /// Rewrite each candidate's list of known failures, with this reason for new entries.
    pub record_failures: Option<String>,
    /// Also put the cases before the suite's controls, for the report.
    pub runs_controls: bool,
}

/// A check whose cases are loaded and whose implementations are built.
pub struct Prepared<'a> {
    check: &'a Check,
    /// Each is dropped once it has been judged, and its workers end with it.
    hearings: Vec<Hearing<'a>>,
}

/// One suite's part in a check.
struct Hearing<'a> {
    suite: &'a Suite,
    corpus: Corpus,
    /// How many cases the filters select, in all shards.
    selected: usize,
    /// A digest of their ids.
    selection: Digest,
    /// The places of this shard's cases.
    places: Vec<usize>,
    panel: Panel,
}

impl Hearing<'_> {
    /// The cases that this run judges.
    fn cases(&self) -> Vec<&Case> {
        self.places.iter().map(|place| &self.corpus.cases[*place]).collect()
    }
}

impl Check {
    /// All of a suite's cases before one candidate and the oracle.
    pub fn whole(candidate: Choice) -> Self {
        let candidates = vec![candidate];
        Self {
            candidates,
            filters: Vec::new(),
            outside: None,
            has_oracle: true,
            shard: None,
            record_failures: None,
            runs_controls: false,
        }
    }

    pub fn prepare<'a>(&'a self, suites: &'a [Suite]) -> Result<Prepared<'a>> {
        if self.record_failures.as_ref().is_some_and(|reason| reason.trim().is_empty()) {
            refuse!("a known failure needs a reason");
        } else if self.outside.is_some() && suites.len() > 1 {
            refuse!("--cases needs one suite to put them before; name it");
        }
        let hearings = suites.iter().map(|suite| self.hearing(suite)).collect::<Result<Vec<_>>>()?;
        let is_used = |filter: &&Filter| {
            hearings.iter().flat_map(|it| &it.corpus.cases).any(|case| filter.matches(case))
        };
        if let Some(Filter { text, .. }) = self.filters.iter().find(|filter| !is_used(filter)) {
            let hint = if text.contains('*') {
                String::new()
            } else {
                format!("; for part of a name, try '*{text}*'")
            };
            refuse!("the filter `{text}` matches no case{hint}");
        }
        Ok(Prepared { check: self, hearings })
    }

    fn hearing<'a>(&self, suite: &'a Suite) -> Result<Hearing<'a>> {
        let outside = self.outside.as_deref();
        let corpus = Corpus::load(suite, outside)?.require_cases(suite, outside)?;
        if let Some(case) = corpus.cases.iter().find(|case| outside.is_some() && case.frozen.is_none()) {
            refuse!("{} has no expected output to check against", case.id);
        }
        let is_selected =
            |case: &Case| self.filters.is_empty() || self.filters.iter().any(|it| it.matches(case));
        let mut places: Vec<_> =
            (0..corpus.cases.len()).filter(|place| is_selected(&corpus.cases[*place])).collect();
        let selected = places.len();
        let selection = Digest::of_set(places.iter().map(|place| corpus.cases[*place].id.as_str()));
        places.retain(|place| self.shard.is_none_or(|shard| shard.holds(&corpus.cases[*place].id)));
        let mut panel = Panel::new(suite, &self.candidates, self.has_oracle, self.rerun(suite))?;
        if outside.is_some() {
            // An outside case may have the id of a listed one by chance.
            panel.excuse_nothing();
            if self.has_oracle && corpus.trust.is_sound() {
                panel.replace_oracle(Party::oracle(suite)?);
            }
        }
        if self.record_failures.is_some()
            && self.candidates.iter().any(|choice| choice.list_name(suite).is_none())
        {
            refuse!("known failures are listed under a candidate's name, so it must be one from suite.toml");
        }
        Ok(Hearing { suite, corpus, selected, selection, places, panel })
    }

    fn rerun(&self, suite: &Suite) -> panel::Rerun {
        let mut words = vec!["tribunal".to_owned(), "check".to_owned(), suite.dir.display().to_string()];
        if let Some(path) = &self.outside {
            // A hidden manifest's name is hidden too. Its folder serves as well.
            let is_hidden = path.is_file() && suite.origin(path.clone()).is_hidden;
            let shown = if is_hidden { path.with_file_name(".") } else { path.clone() };
            words.extend(["--cases".to_owned(), shown.display().to_string()]);
        }
        words.extend((!self.has_oracle).then(|| "--no-oracle".to_owned()));
        words.extend(
            suite
                .settings
                .timeout
                .map(|timeout| format!("--timeout={}", humantime::format_duration(timeout))),
        );
        let start = escape::command(words);
        Box::new(move |case: &Case, party: &Party| {
            let rest =
                ["--filter", case.id.as_str()].into_iter().chain(party.arguments.iter().map(String::as_str));
            format!("{start} {}", escape::command(rest))
        })
    }
}

impl Prepared<'_> {
    /// How many cases will be judged.
    pub fn count(&self) -> usize {
        self.hearings.iter().map(|hearing| hearing.places.len()).sum()
    }

    /// Judges them. Also gives the lists of known failures that were written.
    pub fn run(self, progress: &(dyn Fn(usize) + Sync)) -> Result<(Report, Vec<PathBuf>)> {
        let (mut suites, mut lists) = (Vec::new(), Vec::new());
        for hearing in self.hearings {
            let mut report = hearing.judge(self.check, progress)?;
            if let Some(reason) = &self.check.record_failures {
                lists.extend(hearing.record_failures(&mut report, &self.check.candidates, reason)?);
            }
            report.sort_cases();
            suites.push(report);
        }
        Ok((Report { format: FORMAT, shard: self.check.shard, suites }, lists))
    }
}

impl Hearing<'_> {
    fn judge(&self, check: &Check, progress: &(dyn Fn(usize) + Sync)) -> Result<SuiteReport> {
        let cases = self.cases();
        let results = self.panel.judge(self.suite, &cases, progress)?;
        let cases = cases
            .iter()
            .zip(results)
            .map(|(case, results)| CaseReport::new(self.suite, case, results))
            .collect();
        let trust = &self.corpus.trust;
        let mut lock_problems = trust.problems();
        if check.outside.is_none() {
            lock_problems.extend(trust.problems_with_loaded(self.suite, &self.panel.oracle_facts()));
        }
        let [settings, spec, oracle] = Part::ALL.map(|wanted| trust.material.digest(|part| part == wanted));
        Ok(SuiteReport {
            name: self.suite.name.clone(),
            version: trust.version,
            digests: Digests { lock: trust.lock_digest(), settings, spec, oracle, selection: self.selection },
            lock_problems,
            oracle: self.panel.oracle_participant(self.suite),
            candidates: self.panel.candidate_participants(self.suite, &self.corpus.cases),
            selected: self.selected,
            // A SPEC that cannot be read is among the lock's problems already.
            requirements: requirement_ids(self.suite)
                .ok()
                .flatten()
                .into_iter()
                .flatten()
                .map(escape::prose)
                .collect(),
            controls: check.runs_controls.then(|| self.try_controls()).transpose()?,
            cases,
        })
    }

    /// One that cannot run shows as not caught: `tribunal controls` is the check, and this only a picture.
    fn try_controls(&self) -> Result<Vec<ControlReport>> {
        let (suite, cases) = (self.suite, self.cases());
        parallel::map(&Control::names(suite)?, suite.settings.jobs, |name| {
            let mut report = ControlReport { name: name.clone(), ..ControlReport::default() };
            let tried = Control::named(suite, name).and_then(|control| {
                Ok((Trial::run(&Party::control(suite, &control)?, &cases, 1)?, control.mistake))
            });
            match tried {
                Err(error) => {
                    report.mistake = format!("It could not run: {}", escape::prose(error.to_string()))
                }
                Ok((trial, mistake)) => {
                    (report.mistake, report.passed) = (mistake, trial.passed);
                    for id in &trial.caught_by {
                        match id.manifest() {
                            Some(manifest) => *report.caught_by.entry(manifest.to_owned()).or_default() += 1,
                            None => report.caught_by_hidden += 1,
                        }
                    }
                }
            }
            Ok(report)
        })
    }

    /// Writes the lists, and brings the report into line with them.
    fn record_failures(
        &self,
        report: &mut SuiteReport,
        choices: &[Choice],
        reason: &str,
    ) -> Result<Vec<PathBuf>> {
        if !report.lock_problems.is_empty() {
            return Err(Error::Untrusted(crate::lock::explain(&self.suite.name, &report.lock_problems)));
        }
        if let Some(row) = report.rows().find(|row| row.result.verdict.blames_suite()) {
            let (id, verdict) = (&row.case.id, row.result.verdict.describe());
            return Err(Error::Untrusted(format!("no failures were recorded, because on {id} {verdict}")));
        }
        let mut lists = Vec::new();
        for (column, name) in choices.iter().filter_map(|choice| choice.list_name(self.suite)).enumerate() {
            lists.push(known::record(self.suite, (column, name), &report.cases, &self.corpus.cases, reason)?);
            let known = known::KnownFailures::load(self.suite, Some(name))?;
            report.candidates[column].unmatched_known_failures = known.unmatched(&self.corpus.cases);
            for (case, judged) in self.cases().into_iter().zip(&mut report.cases) {
                known.apply(self.suite, case, &mut judged.results[column]);
            }
        }
        Ok(lists)
    }
}
