//! Whole searches of implementations that live in this process.

mod cost;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tribunal_bridge::probe::{Comparison, Observation, Operand, Relation, Study};
use tribunal_bridge::protocol::Wishes;
use tribunal_bridge::{Answer, FaultKind, Implementation, Options, Outcome, Request};

use super::api::Api;
use super::shrink::{Shrinker, Verdict};
use super::*;
use crate::report::{AnswerDifference, Ending, Extent};
use crate::suite::{Config, Suite};
use crate::target::Target;
use crate::util::source::Source;
use crate::util::{Cancel, Context, Error, Stop};

struct InMemory<F>(F);

impl<F: Fn(&str, Wishes) -> Answer + Send + Sync> Implementation for InMemory<F> {
    fn run(
        &self,
        requests: &[Request],
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<(), tribunal_bridge::Error> {
        self.run_with(Wishes::default(), requests, each)
    }

    fn run_with(
        &self,
        wishes: Wishes,
        requests: &[Request],
        each: &mut dyn FnMut(usize, Answer),
    ) -> Result<(), tribunal_bridge::Error> {
        for (index, request) in requests.iter().enumerate() {
            each(index, self.0(str::from_utf8(&request.input).unwrap(), wishes));
        }
        Ok(())
    }
}

fn output(text: &str) -> Answer {
    Outcome::Output(text.into()).into()
}

/// A suite of text whose oracle gives its input back.
struct Fixture {
    suite: Suite,
    targets: Pair<Target>,
    probed: Vec<Target>,
    seed: Request,
    words: Words,
    stop: Stop,
}

fn target(suite: &Suite, answer: impl Fn(&str, Wishes) -> Answer + Send + Sync + 'static) -> Target {
    Target::shared(suite, "", String::new(), Arc::new(InMemory(answer)))
}

impl Fixture {
    fn new(port: fn(&str) -> String) -> Self {
        let text = "io = 'text'\n[oracle]\ncommand = ['cat']\n".to_owned();
        let config = Config::parse(&Source { label: String::new(), text, mark: "" }).unwrap();
        let suite = Suite::new(env!("CARGO_MANIFEST_DIR").as_ref(), config, &Context::default()).unwrap();
        let oracle = target(&suite, |text, _| output(text));
        let targets = Pair { oracle, candidate: target(&suite, move |text, _| output(&port(text))) };
        let (seed, stop) = (request("one, two"), Stop::new(&Cancel::default(), None));
        Self { suite, targets, probed: Vec::new(), seed, words: Words::default(), stop }
    }

    fn contract(&self) -> Contract<'_> {
        Contract {
            codec: &self.suite.codec,
            json_input: None,
            defaults: self.suite.options(),
            judge: &self.suite.judge,
            words: &self.words,
            seeds: vec![Seed::new(&self.seed)],
            known: Vec::new(),
            only: None,
            scope: &self.suite.scope,
            calls_unused_names: false,
            port: Arc::default(),
        }
    }

    fn search<'a>(&'a self, contract: Contract<'a>, plan: &Plan) -> Search<'a> {
        let (Pair { oracle, candidate }, probed) = (&self.targets, &self.probed);
        let sides = Sides {
            oracle,
            probed,
            candidate: Some(candidate),
            probed_port: None,
            as_written: None,
            generator: None,
        };
        Search::new(contract, sides, plan, &self.stop)
    }

    fn searched(&self, plan: &Plan, runs: u64) -> (Search<'_>, Ending) {
        let mut search = self.search(self.contract(), plan);
        let ending = search.run(Some(runs), &self.stop, &Hooks::NONE);
        (search, ending)
    }
}

fn request(text: &str) -> Request {
    Request::new(text.as_bytes(), Options::default())
}

const PLAN: Plan = Plan { seed: 1, jobs: 2, stops_at_first: false, timeout: Duration::from_secs(3600) };

fn found(search: &Search<'_>) -> Vec<String> {
    let text = |finding: &Finding| String::from_utf8_lossy(&finding.request.input).into_owned();
    let mut inputs = Vec::from_iter(search.findings(Extent::Whole).0.iter().map(text));
    inputs.sort();
    inputs
}

fn drops_tabs_and_commas(text: &str) -> String {
    text.replace(['\t', ','], "")
}

#[test]
fn a_copy_of_the_oracle_agrees_on_every_input() {
    let fixture = Fixture::new(str::to_owned);
    let (search, ending) = fixture.searched(&PLAN, 500);
    assert_eq!((ending, search.tally.same, found(&search).len()), (Ending::AsPlanned, 500, 0));
}

#[test]
fn each_mistake_is_shrunk_and_reported_once() {
    assert_eq!(found(&Fixture::new(drops_tabs_and_commas).searched(&PLAN, 2000).0), ["\t", ","]);
}

#[test]
fn the_result_and_what_each_copy_is_asked_depend_on_the_seed_and_not_on_the_jobs() {
    let result = |seed, jobs| {
        let (mut fixture, asked) =
            (Fixture::new(drops_tabs_and_commas), Arc::new(Mutex::new(vec![Vec::new(); 4])));
        for copy in 0..4 {
            let asked = asked.clone();
            fixture.probed.push(target(&fixture.suite, move |text, _| {
                asked.lock().unwrap()[copy].push(text.to_owned());
                output(text)
            }));
        }
        let (search, _) = fixture.searched(&Plan { seed, jobs, ..PLAN }, 1000);
        let asked = asked.lock().unwrap().clone();
        assert!(
            asked[..3].iter().all(|texts| texts.len() > 100),
            "the inputs are not spread over the copies"
        );
        (Vec::from_iter(search.queue().cloned()), found(&search), search.tally.different, asked)
    };
    let first = result(5, 1);
    assert!(first == result(5, 2) && first == result(5, 7) && first != result(6, 1));
}

#[test]
fn what_any_oracle_reports_beside_its_answers_guides_the_search() {
    let mut fixture = Fixture::new(|text| text.replace("xyzzy-plugh", ""));
    assert_eq!(found(&fixture.searched(&PLAN, 1000).0), [""; 0]);
    fixture.targets.oracle = target(&fixture.suite, |text, wishes| {
        let [left, right] = [text, "xyzzy-plugh"].map(|text| Operand::Text(text.into()));
        let comparisons = vec![Comparison { site: 0, relation: Relation::Equal, left, right }];
        let study = wishes.study.map(|_| Study { comparisons, ..Study::default() });
        Answer {
            observation: Some(Box::new(Observation { study, ..Observation::default() })),
            ..output(text)
        }
    });
    assert_eq!(found(&fixture.searched(&PLAN, 1000).0), ["xyzzy-plugh"]);
}

#[test]
fn a_hang_ends_the_search_unless_the_process_lives_on() {
    for (is_process_lost, ending) in [(true, Ending::Hang), (false, Ending::AsPlanned)] {
        let (mut fixture, count) = (Fixture::new(str::to_owned), Mutex::new(0));
        fixture.targets.candidate = target(&fixture.suite, move |text, _| {
            let mut count = count.lock().unwrap();
            *count += 1;
            let hang = Answer { is_process_lost, ..Outcome::fault(FaultKind::Timeout, "").into() };
            if *count > 400 && text.contains('\t') { hang } else { output(text) }
        });
        let (search, actual) = fixture.searched(&PLAN, 2000);
        assert_eq!((actual, search.tally.inputs() < 2000), (ending, is_process_lost));
        assert!(found(&search)[0].contains('\t'));
    }
}

#[test]
fn hangs_of_the_oracle_cost_only_the_inputs_that_were_under_way() {
    let (mut fixture, count) = (Fixture::new(str::to_owned), Mutex::new(0));
    fixture.targets.oracle = target(&fixture.suite, move |text, _| {
        let mut count = count.lock().unwrap();
        *count += 1;
        if *count % 300 == 0 { Outcome::fault(FaultKind::Timeout, "").into() } else { output(text) }
    });
    let (search, ending) = fixture.searched(&PLAN, 1500);
    assert_eq!((ending, search.tally.inputs(), search.tally.different), (Ending::AsPlanned, 1500, 0));
    assert!(search.tally.too_slow >= 3);
}

#[test]
fn a_search_goes_on_from_where_it_stopped() {
    let fixture = Fixture::new(drops_tabs_and_commas);
    let (mut search, _) = fixture.searched(&PLAN, 1);
    assert_eq!(found(&search), [","]);
    for _ in 0..4 {
        search.run(Some(500), &fixture.stop, &Hooks::NONE);
    }
    assert_eq!((search.tally.inputs(), found(&search)), (2001, vec!["\t".into(), ",".into()]));
}

#[test]
fn a_seed_that_there_was_no_time_for_comes_first_in_the_next_run() {
    let fixture = Fixture::new(drops_tabs_and_commas);
    let mut search = fixture.search(fixture.contract(), &PLAN);
    search.run(None, &fixture.stop.within(Duration::ZERO), &Hooks::NONE);
    assert_eq!(search.tally.inputs(), 0);
    search.run(Some(1), &fixture.stop, &Hooks::NONE);
    assert_eq!(found(&search), [","]);
}

/// A list that has this one case, and no rule.
impl Excuses for Request {
    fn is_listed(&self, request: &Request, _: &Pair<Answer>) -> bool {
        self == request
    }

    fn apply_rules(&self, _: &Request, _: &Pair<Answer>, _: &mut Vec<AnswerDifference>) -> BTreeSet<usize> {
        BTreeSet::new()
    }
}

#[test]
fn a_listed_case_excuses_its_own_mistake_and_no_other() {
    type Port = fn(&str) -> String;
    // A listed input, a port that has only its mistake, and one that has another too.
    let rows: [(&str, Port, Port); 5] = [
        ("one; two", |text| text.replace(';', ""), |text| text.replace(['\t', ';'], "")),
        (
            "año",
            |text| text.replace('ñ', "?"),
            |text| text.replace(|c: char| c.is_alphabetic() && c.len_utf8() == 2, "?"),
        ),
        ("quiz", |text| text.replace('q', ""), |text| text.replace(['q', 'z'], "")),
        ("one", |text| format!("{text}\n"), |text| text.replace(' ', "_") + "\n"),
        (
            "x, y",
            |text| text.replace(',', ""),
            |text| if text == "a" { "b".into() } else { text.replace(',', "") },
        ),
    ];
    for (case, known, worse) in rows {
        for (port, has_other_mistake) in [(known, false), (worse, true)] {
            let fixture = Fixture { seed: request(case), ..Fixture::new(port) };
            let mut search =
                fixture.search(Contract { known: vec![&fixture.seed], ..fixture.contract() }, &PLAN);
            search.run(Some(1000), &fixture.stop, &Hooks { excuses: Some(&fixture.seed), ..Hooks::NONE });
            assert_eq!(!found(&search).is_empty(), has_other_mistake, "{case}: {:?}", found(&search));
            assert!(has_other_mistake || search.tally.known > 1, "{case}");
        }
    }
}

#[test]
fn an_oracle_that_has_drifted_ends_the_search() {
    let (fixture, frozen) = (Fixture::new(str::to_owned), Outcome::Output(b"other".to_vec()));
    let seeds = vec![Seed { frozen: Some(("case", &frozen)), ..Seed::new(&fixture.seed) }];
    let mut search = fixture.search(Contract { seeds, ..fixture.contract() }, &PLAN);
    assert_eq!(search.run(Some(100), &fixture.stop, &Hooks::NONE), Ending::Failed);
    assert!(matches!(fixture.stop.take_error(), Some(Error::OracleDrifted { .. })));
}

#[test]
fn a_port_that_is_always_wrong_ends_the_search_early() {
    assert_eq!(Fixture::new(|text| format!("{text}!")).searched(&PLAN, u64::MAX).1, Ending::Plenty);
}

#[test]
fn another_class_of_exception_is_one_finding_and_ends_no_search() {
    let raised = |class: &str| {
        Answer::from(crate::codec::Io::CALLS.read_answer(format!("raises {class}").into()).unwrap())
    };
    let mut fixture = Fixture::new(str::to_owned);
    let side = |class, wrong| {
        target(&fixture.suite, move |text, _| if text.contains('\t') { output(wrong) } else { raised(class) })
    };
    fixture.targets = Pair { oracle: side("KeyError", "right"), candidate: side("ValueError", "wrong") };
    let (search, ending) = fixture.searched(&PLAN, 4000);
    let inputs = Vec::from_iter(search.findings(Extent::Whole).0.into_iter().map(|it| it.request));
    assert_eq!((ending, search.tally.different), (Ending::AsPlanned, 4000));
    assert!(inputs == [request("\t"), request("")]);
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

#[test]
fn a_call_is_well_typed_only_if_each_type_variable_and_each_union_has_one_type() {
    use serde_json::json;
    let parameter = |hint, choices| json!({"name": "", "kind": "either", "is_required": true, "hint": hint, "choices": choices});
    let text = parameter(json!({"union": ["bytes", "str"]}), json!({"AnyStr": ["bytes", "str"]}));
    let lists = parameter(json!({"union": [{"list": "int"}, {"list": "str"}]}), json!({}));
    let [one, two, lists] =
        [json!([text]), json!([text, text]), json!([lists])].map(|all| json!({"parameters": all}));
    let callables =
        json!({"f": two, "g": lists, "Buffer": one, "Buffer.add": one, "Buffer.__contains__": one});
    let interface = json!({"callables": callables, "attributes": {"Buffer": []}, "operators": {}});
    let api = Api::new(&Fixture::new(str::to_owned).contract(), &serde_json::from_value(interface).unwrap());
    for (case, is_well_typed) in [
        ("f('a', 'b'); f(b'a', b'b')", true),
        ("f('a', b'b')", false),
        ("x = Buffer(b'a'); x.add(b'b'); b'c' in x", true),
        ("x = Buffer('a'); x.add(b'b')", false),
        ("x = Buffer('a'); b'c' in x", false),
        ("g([1]); g(['a'])", true),
        ("g([1, 'a'])", false),
    ] {
        let calls = tribunal_bridge::value::Calls::parse(case, None).unwrap();
        assert_eq!(api.is_well_typed(&calls), is_well_typed, "{case}");
    }
}
