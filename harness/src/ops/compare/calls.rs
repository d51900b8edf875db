//! The calls that a comparison starts from: the user's examples, the oracle's doctests and those of a test command.

use tribunal_bridge::record::Recording;
use tribunal_bridge::{Outcome, Request};

use super::CompareOptions;
use crate::fuzz::Seed;
use crate::judge::Who;
use crate::ops::curate::{NewCase, OnObjection, save_found};
use crate::ops::narrowing::Narrowing;
use crate::ops::search::Setup;
use crate::ops::{RecordOptions, record};
use crate::report::{Attributed, Detail, Extent, RecordReport};
use crate::suite::Suite;
use crate::target::Target;
use crate::util::{Progress, Result, refuse};

pub struct GivenCalls {
    /// Each with the oracle's answer. A person wrote them, so they may run without confinement.
    examples: Vec<(NewCase, Outcome)>,
    recorded: Vec<NewCase>,
    narrowing: Narrowing,
    /// What came of recording the test command, if there is one.
    pub report: Option<RecordReport>,
}

impl GivenCalls {
    pub fn new(
        suite: &Suite,
        setup: &Setup<'_>,
        examples: Vec<(NewCase, Outcome)>,
        doctests: &Recording,
    ) -> Result<Self> {
        let narrowing = Narrowing::new(suite, &setup.interface());
        let (recorded, _) = record::choose(suite, doctests, &narrowing, &[], &RecordOptions::default())?;
        Ok(Self { examples, recorded, narrowing, report: None })
    }

    /// The oracle must answer each, and in the same way twice.
    pub fn examples(suite: &Suite, texts: &[String]) -> Result<Vec<(NewCase, Outcome)>> {
        let admit =
            |text: &String| suite.admit(text, &Request::new(text.as_bytes(), suite.options().clone()));
        let requests = texts.iter().map(admit).collect::<Result<Vec<_>>>()?;
        if requests.is_empty() {
            return Ok(Vec::new());
        }
        let answers = Target::oracle(&suite.as_written())?.run_all(&[&requests[..], &requests].concat())?;
        let example = |(index, request): (usize, &Request)| {
            let (first, again) = (&answers[index], &answers[index + requests.len()]);
            let reason = match () {
                _ if !first.outcome.is_answer() => "gives no answer",
                _ if !suite.judge.is_repeat(&first.outcome, &again.outcome) => "is not deterministic",
                _ => {
                    return Ok((
                        NewCase::found("example", request, "Given with --example.".to_owned()),
                        first.outcome.clone(),
                    ));
                }
            };
            let detail =
                Detail::new(suite, request, &[Attributed::answer(Who::Oracle, first)], Extent::Excerpt);
            refuse!(
                "the example {} is of no use, as the oracle {reason}\n{}",
                detail.input,
                detail.sides[0].message
            )
        };
        requests.iter().enumerate().map(example).collect()
    }

    pub fn doctests(suite: &Suite) -> Result<Recording> {
        let recording = record::begin(suite)?;
        recording.run_doctests(&suite.scope.skip, suite.deadlines());
        Ok(recording)
    }

    /// Adds the calls of the test command, if there is one.
    pub fn record(&mut self, suite: &Suite, options: &CompareOptions) -> Result<()> {
        if options.command.is_empty() {
            return Ok(());
        }
        let recording = record::begin(suite)?;
        let command_code = record::run(suite, &recording, &options.command)?;
        suite.context.announce(Progress::Waiting("choosing among the recorded calls"));
        let (cases, report) =
            record::choose(suite, &recording, &self.narrowing, &[], &RecordOptions::default())?;
        if let Some(problem) = report.problems.first() {
            refuse!("{}", problem.message);
        } else if cases.is_empty() && report.out_of_scope == 0 {
            return Err(record::why_nothing(suite, &report));
        }
        self.recorded.extend(cases);
        self.report = Some(RecordReport { command_code, ..report });
        Ok(())
    }

    pub fn seeds(&self) -> Vec<Seed<'_>> {
        let examples = self
            .examples
            .iter()
            .map(|(case, answer)| Seed { frozen: Some((&case.name, answer)), ..Seed::new(&case.request) });
        examples.chain(self.recorded.iter().map(|case| Seed::new(&case.request))).collect()
    }

    /// Adds them to a suite as cases, and says how that went in the `report` of the test command.
    pub fn save(&self, suite: &Suite, report: &mut Option<RecordReport>) -> Result<()> {
        let examples = self.examples.iter().map(|(case, _)| case.clone()).collect();
        save_found(&suite.as_written(), examples, "examples", OnObjection::LeaveOut, None)?;
        record::add(suite, self.recorded.clone(), report.as_mut().unwrap_or(&mut RecordReport::default()))
    }
}
