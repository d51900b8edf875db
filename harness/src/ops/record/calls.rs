//! Reads a recording into distinct requests, and counts the calls that cannot be any.

use std::collections::{BTreeMap, HashMap, HashSet};

use tribunal_bridge::record::{Event, Recording};
use tribunal_bridge::value::Calls;
use tribunal_bridge::{OptionValue, Request};

use super::histories::Histories;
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
        let hear = |test: &str, event| {
            tests.extend(tests.last().is_none_or(|last| last != test).then(|| test.to_owned()));
            let test = tests.len() - 1;
            match event {
                Event::Input(input, options) => inputs.push((with_options(suite, input, options), test)),
                Event::Step(variable, value) => {
                    if !histories.push(variable, value, test) {
                        this.skip("it uses an object that came from no call that was recorded");
                    }
                }
                Event::Skipped(reason) => this.skip(&reason),
                _ => this.is_full = true,
            }
        };
        recording.read(hear).map_err(Error::reading("the recorded calls".as_ref()))?;
        let of_calls = parallel::map(&histories.cases(), suite.context.jobs, |own| {
            let (calls, test) = histories.case(own);
            Ok((calls_request(suite, calls), test))
        })?;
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
        if let Some(sieve) = sieve {
            this.keep_to_scope(suite, sieve);
        }
        Ok(this)
    }

    /// An object's life ends before the first step that is left out, since the later ones may rely on that.
    fn keep_to_scope(&mut self, suite: &Suite, sieve: &Sieve) {
        let mut seen = HashSet::new();
        self.requests.retain_mut(|(request, _)| {
            let Some(mut calls) = suite.codec.calls_in(&request.input) else { return true };
            let count = sieve.steps_in_scope(&calls);
            if count < calls.0.len() {
                self.out_of_scope += 1;
                calls.0.truncate(count);
                let Ok(shorter) = calls_request(suite, Some(calls)) else { return false };
                *request = shorter;
            }
            seen.insert(request.clone())
        });
    }

    fn skip(&mut self, reason: &str) {
        *self.skipped.entry(reason.to_owned()).or_default() += 1;
    }
}

/// The request for a case that was put together from steps, or why it can be none.
fn calls_request(suite: &Suite, calls: Option<Calls>) -> Result<Request, String> {
    let text = calls.ok_or("its objects took too many steps to make")?.to_string();
    let input =
        suite.codec.read_input(text.into()).or(Err("its notation is not one that a case can have"))?;
    Ok(Request::new(input.canonical, suite.options().clone()))
}

fn with_options(suite: &Suite, input: Vec<u8>, given: Vec<(String, OptionValue)>) -> Result<Request, String> {
    let set = |options, (name, value): (String, _)| suite.config.set_option(&options, &name, value);
    Ok(Request::new(input, given.into_iter().try_fold(suite.options().clone(), set)?))
}
