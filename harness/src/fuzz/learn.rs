//! Finds which types the oracle accepts for parameters that have no hint, default or seed. The candidate is not asked.

use tribunal_bridge::probe::{Hint, ParameterKind};
use tribunal_bridge::value::{Arguments, Calls, Ending, Operation, Step, Value};
use tribunal_bridge::{Outcome, Request};

use super::api::{Api, Parameter, Signature};
use super::contract::Contract;
use super::hints::{NOTHING, fits};

/// Some values of each type that is tried. Where several types do equally well, the earlier is taken.
const SAMPLES: [[&str; 3]; 9] = [
    ["'a'", "'12'", "'one Two'"],
    ["1", "2", "10"],
    ["0.5", "2.0", "10.25"],
    ["b'a'", "b'12'", "b'one Two'"],
    ["[1]", "[2, 1]", "[3, 1, 2]"],
    ["['a']", "['b', 'a']", "['one', 'Two']"],
    ["{'a': 1}", "{'a': 1, 'b': 2}", "{'one': 10}"],
    ["{'a': 'b'}", "{'a': 'b', 'c': 'd'}", "{'one': 'Two'}"],
    ["[(1, 2)]", "[(1, 2), (3, 4)]", "[(2, 1)]"],
];
/// How many combinations of types are tried for one function.
const MAX_COMBINATIONS: usize = 120;
/// How many arguments a function with no signature may turn out to take.
const MAX_ARGUMENTS: usize = 3;

/// Gives the oracle's outcomes for some requests, as far as they go.
pub type Ask<'a> = &'a dyn Fn(&[Request]) -> Vec<Outcome>;

struct Learner<'a> {
    contract: &'a Contract<'a>,
    ask: Ask<'a>,
    samples: Vec<[Value; 3]>,
}

pub fn learn_types(api: &mut Api, contract: &Contract<'_>, ask: Ask<'_>) {
    let samples =
        SAMPLES.map(|row| row.map(|text| Value::parse(text).expect("the samples are values"))).into();
    let learner = Learner { contract, ask, samples };
    for root in api.roots.clone() {
        learner.learn(api, &root, None);
        let signature = &api.signatures[&root];
        let Some(class) = signature.returns.clone() else { continue };
        let Some(arguments) = learner.arguments(signature, &[], 2) else { continue };
        let receiver = Operation::Call { on: None, name: root, arguments }.into();
        for method in
            Vec::from_iter(api.methods(&class).into_iter().map(|(name, _)| format!("{class}.{name}")))
        {
            learner.learn(api, &method, Some(&receiver));
        }
    }
}

/// How well a combination of types did: how many calls returned, and how many were not refused for their types.
type Score = (usize, usize);

impl Learner<'_> {
    fn learn(&self, api: &mut Api, key: &str, receiver: Option<&Value>) {
        let mut signature = api.signatures[key].clone();
        let name = key.rsplit('.').next().unwrap_or(key);
        if !signature.is_declared && signature.parameters.is_empty() {
            let with_count = |count| Signature {
                parameters: vec![Parameter::undeclared("", ParameterKind::Positional, true); count],
                ..signature.clone()
            };
            let tried = (0..=MAX_ARGUMENTS)
                .rev()
                .map(with_count)
                .map(|mut it| (self.choose(&mut it, name, receiver, None), it));
            // Of equal scores the last is taken, which has the fewest arguments.
            signature = tried.max_by_key(|(score, _)| *score).map_or(signature.clone(), |(_, best)| best);
        } else if signature.parameters.iter().any(|it| it.is_required && it.is_untyped()) {
            self.choose(&mut signature, name, receiver, None);
        }
        for index in 0..signature.parameters.len() {
            let parameter = &signature.parameters[index];
            if !parameter.is_required && parameter.is_untyped() && parameter.kind != ParameterKind::Keywords {
                self.choose(&mut signature, name, receiver, Some(index));
            }
        }
        api.signatures.insert(key.to_owned(), signature);
    }

    /// Gives the best types to the required parameters that have none, or else to the `optional` one.
    fn choose(
        &self,
        signature: &mut Signature,
        name: &str,
        receiver: Option<&Value>,
        optional: Option<usize>,
    ) -> Score {
        let required = (0..signature.parameters.len()).filter(|index| {
            signature.parameters[*index].is_required && signature.parameters[*index].is_untyped()
        });
        let unknown: Vec<_> = optional.map_or_else(|| required.collect(), |index| vec![index]);
        let combinations = combinations(unknown.len(), self.samples.len());
        let mut requests = Vec::new();
        for (types, variant) in
            combinations.iter().flat_map(|types| (0..3).map(move |variant| (types, variant)))
        {
            let samples = types.iter().map(|kind| &self.samples[*kind][variant]);
            let given = Vec::from_iter(unknown.iter().copied().zip(samples));
            let Some(arguments) = self.arguments(signature, &given, variant) else { return (0, 0) };
            let call = Operation::Call { on: receiver.cloned(), name: name.to_owned(), arguments };
            // An object need not be one that can be written.
            let binds = signature.returns.as_ref().map(|_| "it".to_owned());
            let calls = Calls(vec![Step { binds, value: call.into() }]);
            requests.push(Request::new(calls.to_string().into_bytes(), self.contract.defaults.clone()));
        }
        let outcomes = (self.ask)(&requests);
        let score = |outcomes: &[Outcome]| {
            let count = |test: &dyn Fn(&Outcome) -> bool| outcomes.iter().filter(|it| test(it)).count();
            (count(&|it| self.has_returned(it)), count(&|it| it.is_answer() && !is_type_error(it)))
        };
        let best = outcomes.chunks(3).map(score).zip(&combinations).rev().max_by_key(|(score, _)| *score);
        // An optional parameter is better left out than given what the oracle may merely not have looked at yet.
        let Some((score, types)) =
            best.filter(|(score, _)| if optional.is_some() { score.0 == 3 } else { score.1 > 0 })
        else {
            return (0, 0);
        };
        for (index, kind) in unknown.iter().zip(types) {
            self.samples[*kind].iter().for_each(|sample| signature.parameters[*index].observe(sample));
        }
        score
    }

    /// The `given` arguments, and a sample for each other one that is required.
    fn arguments(
        &self,
        signature: &Signature,
        given: &[(usize, &Value)],
        variant: usize,
    ) -> Option<Arguments> {
        let mut arguments = Arguments::default();
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let own =
                given.iter().find(|(position, _)| *position == index).map(|(_, value)| (*value).clone());
            let Some(value) =
                own.map(Some).or(parameter.is_required.then(|| self.sample(&parameter.hint, variant)))
            else {
                continue;
            };
            if parameter.kind == ParameterKind::Rest
                || (parameter.takes_position() && arguments.positional.len() == index)
            {
                arguments.positional.push(value?);
            } else {
                arguments.keywords.push((parameter.name.clone(), value?));
            }
        }
        Some(arguments)
    }

    fn sample(&self, hint: &Hint, variant: usize) -> Option<Value> {
        let plain = [Value::Bool(true), Value::None, Value::List(Vec::new()), Value::Dict(Vec::new())];
        let literals = if let Hint::Literal(values) = hint { &values[..] } else { &[] };
        let mut values = self.samples.iter().map(|row| &row[variant]).chain(&plain).chain(literals);
        values.find(|value| *hint != NOTHING && fits(value, hint)).cloned()
    }

    fn has_returned(&self, outcome: &Outcome) -> bool {
        let reply = outcome.output().and_then(|output| self.contract.codec.io.structure(output));
        reply.is_some_and(|reply| reply.0.iter().all(|step| !matches!(step.ending, Ending::Raised(_))))
    }
}

/// Whether the oracle refused a call in the way that Python refuses values of a wrong type.
pub fn is_type_error(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Raised(exception) if exception.class == "TypeError" || exception.class == "AttributeError")
}

/// Ways to give each of `count` parameters one of `kinds` types: all the same, and then the earliest types first.
fn combinations(count: usize, kinds: usize) -> Vec<Vec<usize>> {
    let mut mixed = vec![Vec::new()];
    for _ in 0..count {
        let longer = |start: Vec<usize>| (0..kinds).map(move |kind| [&start[..], &[kind]].concat());
        mixed = mixed.into_iter().flat_map(longer).collect();
        mixed.sort_by_key(|types: &Vec<usize>| types.iter().sum::<usize>());
        mixed.truncate(MAX_COMBINATIONS);
    }
    mixed.retain(|types| types.iter().any(|kind| *kind != types[0]));
    (0..if count == 0 { 1 } else { kinds }).map(|kind| vec![kind; count]).chain(mixed).collect()
}
