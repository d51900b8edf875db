//! Reads a recording into distinct requests, and counts the calls that cannot be any.

use std::collections::{BTreeMap, HashMap, HashSet};

use tribunal_bridge::record::{Event, NOT_A_CASE, Recording};
use tribunal_bridge::value::{Calls, Recipe};
use tribunal_bridge::{OptionValue, Request};

use super::histories::{Case, Histories};
use super::stand_ins::{self, Heard};
use crate::fuzz::Sieve;
use crate::suite::Suite;
use crate::util::{Error, Result, parallel};

#[derive(Default)]
pub struct RecordedCalls {
    /// Each with its test. They are in the order of the tests' names, so that parallel runs give the same.
    pub requests: Vec<(Request, String)>,
    /// How many calls were left out for each reason.
    pub skipped: BTreeMap<String, usize>,
    /// How many distinct calls were left out, or cut short, for the names that they use.
    pub out_of_scope: usize,
    /// Whether calls were lost because there were too many.
    pub is_full: bool,
}

impl RecordedCalls {
    pub fn read(suite: &Suite, recording: &Recording, sieve: Option<&Sieve>) -> Result<Self> {
        let (mut this, mut histories, mut tests, mut inputs) =
            (Self::default(), Histories::default(), Vec::<String>::new(), Vec::new());
        let heard = Heard::read(recording).map_err(Error::reading("the recorded calls".as_ref()))?;
        let hear = |test: &str, event| {
            tests.extend(tests.last().is_none_or(|last| last != test).then(|| test.to_owned()));
            let test = tests.len() - 1;
            match event {
                Event::Input(input, options) => inputs.push((with_options(suite, input, options), test)),
                Event::Step(variable, mut value) => match heard.fill_in(&mut value) {
                    Err(reason) => this.skip(&reason),
                    Ok(has_stand_in) => {
                        if !histories.push(variable, value, has_stand_in, test) {
                            this.skip("it uses an object that came from no call that was recorded");
                        }
                    }
                },
                Event::Ended(variable, end) => histories.note_end(&variable, end),
                Event::Heard(..) => {}
                Event::Skipped(reason) => this.skip(&reason),
                _ => this.is_full = true,
            }
        };
        recording.read(hear).map_err(Error::reading("the recorded calls".as_ref()))?;
        let cases = parallel::map(&histories.cases(), suite.context.jobs, |own| Ok(histories.case(own)))?;
        // The steps that only prepare a file, say, for a call that was left out are no call of the oracle's.
        let mut cases = Vec::from_iter(
            cases
                .into_iter()
                .filter(|(case, _)| case.as_ref().is_none_or(|case| !case.calls.names().is_empty())),
        );
        if let Some(sieve) = sieve {
            this.keep_to_scope(&mut cases, sieve);
        }
        let mut of_calls = parallel::map(&cases, suite.context.jobs, |(case, test)| {
            let case = case.as_ref().ok_or("its objects took too many steps to make".to_owned());
            Ok((case.and_then(|case| calls_request(suite, &case.calls)), *test))
        })?;
        let written = |index: &usize| of_calls[*index].0.is_ok();
        let written =
            (0..cases.len()).filter(written).filter_map(|index| Some((index, cases[index].0.as_ref()?)));
        for (index, reason) in stand_ins::unfaithful(suite, &Vec::from_iter(written))? {
            of_calls[index].0 = Err(reason);
        }
        let mut first = HashMap::<Request, (&str, usize)>::new();
        for (position, (request, test)) in inputs.into_iter().chain(of_calls).enumerate() {
            let place = (tests[test].as_str(), position);
            match request {
                Ok(request) => {
                    _ = first.entry(request).and_modify(|old| *old = place.min(*old)).or_insert(place)
                }
                Err(reason) => this.skip(&reason),
            }
        }
        let mut requests = Vec::from_iter(first);
        requests.sort_by_key(|(_, place)| *place);
        this.requests = requests.into_iter().map(|(request, (test, _))| (request, test.to_owned())).collect();
        Ok(this)
    }

    /// An object's life ends before the first step that is left out, since the later ones may rely on that.
    /// Nothing that is left out is ever run.
    fn keep_to_scope(&mut self, cases: &mut Vec<(Option<Case>, usize)>, sieve: &Sieve) {
        let mut cut_short = HashSet::new();
        cases.retain_mut(|(case, _)| {
            let Some(Case { calls, .. }) = case else { return true };
            let count = sieve.steps_in_scope(calls);
            if count < calls.0.len() {
                cut_short.insert(calls.to_string());
                calls.0.truncate(count);
            }
            !calls.names().is_empty()
        });
        self.out_of_scope = cut_short.len();
    }

    fn skip(&mut self, reason: &str) {
        *self.skipped.entry(reason.to_owned()).or_default() += 1;
    }
}

/// The request for a case that was put together from steps, or why it can be none.
pub(super) fn calls_request(suite: &Suite, calls: &Calls) -> Result<Request, String> {
    let is_hidden = |name: &str| suite.codec.is_own(name.split('.').next().unwrap_or(name));
    let text = calls.to_string();
    // A standard name that the oracle has too would be read as the oracle's, unless it has another spelling.
    if let Some(name) = calls.recipes().filter_map(Recipe::name).find(|name| is_hidden(name))
        && suite
            .codec
            .calls_in(text.as_bytes())
            .is_none_or(|read| read.recipes().count() != calls.recipes().count())
    {
        return Err(format!("it needs the standard `{name}`, which a name of the oracle's hides"));
    }
    let input = suite.codec.read_input(text.into()).or(Err(NOT_A_CASE))?;
    Ok(Request::new(input.canonical, suite.options().clone()))
}

fn with_options(suite: &Suite, input: Vec<u8>, given: Vec<(String, OptionValue)>) -> Result<Request, String> {
    let set = |options, (name, value): (String, _)| suite.config.set_option(&options, &name, value);
    Ok(Request::new(input, given.into_iter().try_fold(suite.options().clone(), set)?))
}
