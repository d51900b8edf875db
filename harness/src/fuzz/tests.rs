//! Whole searches of implementations that live in this process.

use std::sync::Arc;
use std::time::Duration;

use tribunal_bridge::{Answer, Implementation, Options, Outcome, Request};

use super::api::Api;
use super::shrink::{Shrinker, Verdict};
use super::*;
use crate::judge::Excuse;
use crate::report::Ending;
use crate::suite::{Config, Suite};
use crate::target::Target;
use crate::util::source::Source;
use crate::util::{Cancel, Context, Error};

type Function = fn(&str) -> String;

struct InMemory(Function);

impl Implementation for InMemory {
    fn run(
        &self,
        requests: &[Request],
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<(), tribunal_bridge::Error> {
        for (index, request) in requests.iter().enumerate() {
            each(index, Outcome::Output(self.0(str::from_utf8(&request.input).unwrap()).into_bytes()).into());
        }
        Ok(())
    }
}

/// A suite of text whose oracle gives its input back.
struct Fixture {
    suite: Suite,
    targets: Pair<Target>,
    seed: Request,
    words: Words,
}

impl Fixture {
    fn new(port: Function) -> Self {
        let text = "io = 'text'\n[oracle]\ncommand = ['cat']\n".to_owned();
        let config = Config::parse(&Source { label: String::new(), text, mark: "" }).unwrap();
        let suite = Suite::new(env!("CARGO_MANIFEST_DIR").as_ref(), config, &Context::default()).unwrap();
        let target = |function| Target::shared(&suite, "", String::new(), Arc::new(InMemory(function)));
        let targets = Pair { oracle: target(str::to_owned), candidate: target(port) };
        Self { suite, targets, seed: request("one, two"), words: Words::default() }
    }

    fn contract(&self) -> Contract<'_> {
        Contract {
            codec: &self.suite.codec,
            json_input: None,
            defaults: self.suite.options(),
            judge: &self.suite.judge,
            words: &self.words,
            seeds: vec![Seed { request: &self.seed, frozen: None }],
            known: Vec::new(),
            only: None,
            calls_unused_names: false,
        }
    }

    fn search<'a>(&'a self, contract: Contract<'a>, plan: &Plan) -> Search<'a> {
        let Pair { oracle, candidate } = &self.targets;
        let sides =
            Sides { oracle, probed: &[], candidate: Some(candidate), as_written: None, generator: None };
        Search::new(contract, sides, plan)
    }

    fn searched(&self, plan: &Plan) -> (Search<'_>, Ending) {
        let mut search = self.search(self.contract(), plan);
        let ending = search.run(&Hooks::NONE);
        (search, ending)
    }
}

fn request(text: &str) -> Request {
    Request::new(text.as_bytes(), Options::default())
}

fn plan(runs: u64) -> Plan {
    let (timeout, cancel) = (Duration::from_secs(3600), Cancel::default());
    Plan { seed: 1, runs: Some(runs), time: None, jobs: 1, goal: Goal::All, timeout, cancel }
}

fn found(search: &Search<'_>) -> Vec<String> {
    let text = |finding: &Finding| String::from_utf8_lossy(&finding.request.input).into_owned();
    let mut inputs = Vec::from_iter(search.findings().0.iter().map(text));
    inputs.sort();
    inputs
}

fn drops_tabs_and_commas(text: &str) -> String {
    text.replace(['\t', ','], "")
}

#[test]
fn a_copy_of_the_oracle_agrees_on_every_input() {
    let fixture = Fixture::new(str::to_owned);
    let (search, ending) = fixture.searched(&plan(500));
    assert_eq!((ending, search.tally.same, found(&search).len()), (Ending::AsPlanned, 500, 0));
}

#[test]
fn each_mistake_is_shrunk_and_reported_once() {
    assert_eq!(found(&Fixture::new(drops_tabs_and_commas).searched(&plan(2000)).0), ["\t", ","]);
}

#[test]
fn the_result_depends_on_the_seed_and_not_on_the_jobs() {
    let fixture = Fixture::new(drops_tabs_and_commas);
    let result = |seed, jobs| {
        let (search, _) = fixture.searched(&Plan { seed, jobs, ..plan(1000) });
        (search.queue(), found(&search), search.tally.different)
    };
    assert!(result(5, 1) == result(5, 2) && result(5, 1) == result(5, 7));
    assert!(result(5, 1) != result(6, 1));
}

#[test]
fn a_search_goes_on_from_where_it_stopped() {
    let fixture = Fixture::new(drops_tabs_and_commas);
    let (mut search, _) = fixture.searched(&plan(1));
    assert_eq!(found(&search), [","]);
    for _ in 0..4 {
        search.extend(Some(500), None);
        search.run(&Hooks::NONE);
    }
    assert_eq!((search.tally.inputs(), found(&search)), (2001, vec!["\t".into(), ",".into()]));
}

#[test]
fn a_seed_that_there_was_no_time_for_comes_first_in_the_next_run() {
    let fixture = Fixture::new(drops_tabs_and_commas);
    let (mut search, _) = fixture.searched(&Plan { time: Some(Duration::ZERO), ..plan(1) });
    assert_eq!(search.tally.inputs(), 0);
    search.extend(Some(1), None);
    search.run(&Hooks::NONE);
    assert_eq!(found(&search), [","]);
}

#[test]
fn a_listed_case_excuses_its_own_mistake_and_no_other() {
    let fixture = Fixture::new(drops_tabs_and_commas);
    let mut search =
        fixture.search(Contract { known: vec![&fixture.seed], ..fixture.contract() }, &plan(2000));
    search.run(&Hooks {
        excuse: &|request, _| (*request == fixture.seed).then_some(Excuse::Listed),
        ..Hooks::NONE
    });
    assert_eq!(found(&search), ["\t"]);
    assert!(search.tally.known > 1);
}

#[test]
fn an_oracle_that_has_drifted_ends_the_search() {
    let (fixture, frozen) = (Fixture::new(str::to_owned), Outcome::Output(b"other".to_vec()));
    let seeds = vec![Seed { request: &fixture.seed, frozen: Some(("case", &frozen)) }];
    let mut search = fixture.search(Contract { seeds, ..fixture.contract() }, &plan(100));
    assert_eq!(search.run(&Hooks::NONE), Ending::Failed);
    assert!(matches!(search.take_failure(), Some(Error::OracleDrifted { .. })));
}

#[test]
fn a_port_that_is_always_wrong_ends_the_search_early() {
    assert_eq!(Fixture::new(|text| format!("{text}!")).searched(&plan(u64::MAX)).1, Ending::Plenty);
}

#[test]
fn the_shrinker_needs_only_a_predicate() {
    let fixture = Fixture::new(str::to_owned);
    let (contract, api, start) = (fixture.contract(), Api::default(), request("a (long) text"));
    let mut has_both = |requests: &[Request]| {
        let fails = |request: &Request| request.input.contains(&b'(') && request.input.contains(&b')');
        let passing = requests.iter().take_while(|request| !fails(request)).count();
        let mut verdicts = vec![Verdict::Passes; passing];
        verdicts.extend((passing < requests.len()).then_some(Verdict::Fails));
        verdicts
    };
    assert!(Shrinker::new(&contract, &api, &[], &mut has_both).shrink(&start) == request("()"));
    assert!(Shrinker::new(&contract, &api, &[], &mut |_| Vec::new()).shrink(&start) == start);
}
