//! Sets up the one search that `fuzz`, `compare` and `mutate` run.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tribunal_bridge::Implementation;
use tribunal_bridge::probe::Interface;
use tribunal_bridge::protocol::Abilities;

use super::{scope, seeds};
use crate::fuzz::{Contract, Pair, Plan, Search, Seed, Sides, Words};
use crate::suite::{Case, Suite};
use crate::target::{Candidate, ProbedPort, Target, generator};
use crate::util::{Progress, Result, Stop};

/// How long a search takes that is given neither a time nor a number of inputs.
pub const USUAL_TIME: Duration = Duration::from_secs(30);

/// The implementations and the words of any number of searches in one suite. Only the first copy of the
/// oracle is started at once. It says which function it is, and the candidate is kept from calling that.
pub struct Setup<'a> {
    suite: &'a Suite,
    oracle: Target,
    /// There are none unless the oracle is a Python function.
    pub probed: Vec<Target>,
    /// The candidate, and for the cases the oracle and the candidate without confinement.
    pub compared: Option<(Target, Pair<Target>)>,
    /// The candidate with probes, once it has been started, or why it can have none.
    probed_port: OnceLock<Result<Option<ProbedPort>, String>>,
    generator: Option<Box<dyn Implementation>>,
    words: Words,
}

impl<'a> Setup<'a> {
    /// With no candidate, only the oracle can be explored. `cases` are like the inputs that will be tried.
    pub fn new(suite: &'a Suite, candidate: Option<&Candidate>, cases: &[&Case]) -> Result<Self> {
        let searched = &if candidate.is_some() { suite.showing_blanks() } else { suite.clone() };
        let (oracle, as_written) = (Target::oracle(searched)?, &searched.as_written());
        let probed = Target::probed_oracles(searched, cases.iter().map(|case| &case.request))?;
        let generator = generator(suite)?;
        let targets = |candidate| -> Result<_> {
            let confined = Target::candidate(searched, candidate)?;
            let oracle = Target::oracle(as_written)?;
            Ok((confined, Pair { oracle, candidate: Target::candidate(as_written, candidate)? }))
        };
        let compared = candidate.map(targets).transpose()?;
        probed.first().map_or(Ok(()), Target::start)?;
        let facts = probed.first().map(Target::facts);
        let survey = facts.as_ref().and_then(|facts| facts.survey.clone());
        survey.iter().for_each(|survey| suite.codec.own_names.learn(&survey.interface.public_names));
        scope::require_known(suite, survey.as_ref().map(|survey| &survey.interface))?;
        let words = seeds::words(suite, facts)?;
        Ok(Self { suite, oracle, probed, compared, probed_port: OnceLock::new(), generator, words })
    }

    pub fn contract<'s>(&'s self, seeds: Vec<Seed<'s>>) -> Contract<'s> {
        let suite = self.suite;
        Contract {
            codec: &suite.codec,
            json_input: suite.config.json_input.get().copied(),
            defaults: &suite.config.options,
            judge: &suite.judge,
            words: &self.words,
            // Nobody has said what side effects those may have.
            calls_unused_names: suite.is_confined() || seeds.iter().all(|seed| seed.is_made_up),
            port: self.abilities_of_port(),
            seeds,
            known: Vec::new(),
            only: None,
            scope: &suite.scope,
        }
    }

    /// Where no candidate is compared, what is found may be saved as cases, which the suite's own must take.
    pub fn abilities_of_port(&self) -> Arc<Abilities> {
        let ports = &self.suite.config.candidates;
        let are_python = !ports.is_empty() && ports.iter().all(|(_, port)| port.python.is_some());
        match &self.compared {
            _ if !self.suite.codec.io.takes_calls() || self.probed.is_empty() => Arc::default(),
            Some((candidate, _)) => candidate.abilities(),
            None => Arc::new(if are_python { Abilities::of_python() } else { Abilities::default() }),
        }
    }

    /// A search of the two sides.
    pub fn search<'s>(&'s self, contract: Contract<'s>, seed: u64, first: bool, stop: &Stop) -> Search<'s> {
        let (confined, Pair { oracle, candidate }) =
            self.compared.as_ref().expect("it was given a candidate");
        let as_written = Some(Pair { oracle, candidate });
        let sides = Sides {
            candidate: Some(confined),
            probed_port: self.probed_port(),
            as_written,
            ..self.oracle_alone()
        };
        Search::new(contract, sides, &Plan { stops_at_first: first, ..self.plan(seed) }, stop)
    }

    /// A search of the oracle alone.
    pub fn explore<'s>(&'s self, contract: Contract<'s>, seed: u64, stop: &Stop) -> Search<'s> {
        Search::new(contract, self.oracle_alone(), &self.plan(seed), stop)
    }

    /// What the oracle offers. It is empty unless that is Python.
    pub fn interface(&self) -> Interface {
        let survey = self.probed.first().and_then(|probed| probed.facts().survey);
        survey.map(|survey| survey.interface.clone()).unwrap_or_default()
    }

    /// Starts the candidate, and then a copy of it that has probes. That copy repeats each call, so there is none if
    /// calls may have side effects.
    pub fn start_candidate(&self, cases: &[&Case]) -> Result<()> {
        let (context, (candidate, _)) =
            (&self.suite.context, self.compared.as_ref().expect("it was given one"));
        context.announce(Progress::Waiting("loading the candidate"));
        candidate.start()?;
        if context.probes_port && self.suite.is_confined() {
            self.probed_port.get_or_init(|| candidate.probed_port(cases.iter().map(|case| &case.request)));
        }
        context.cancel.check()
    }

    pub fn probed_port(&self) -> Option<&ProbedPort> {
        self.probed_port.get()?.as_ref().ok()?.as_ref()
    }

    /// Why the search went without the port's probes, from the start or from some input on.
    pub fn why_port_lacks_probes(&self) -> Option<String> {
        self.probed_port.get()?.as_ref().err().or_else(|| self.probed_port()?.failure.get()).cloned()
    }

    /// Whether both sides can say what their calls cost. They are started to be asked.
    pub fn can_measure(&self) -> bool {
        let can_measure = |side: &Target| side.abilities().can_measure();
        self.compared
            .as_ref()
            .is_some_and(|(candidate, _)| can_measure(candidate) && can_measure(&self.oracle))
    }

    /// Ends every process that made-up calls have reached, so that the next ones start afresh.
    pub fn reset(&self) {
        let candidate = self.compared.iter().map(|(candidate, _)| candidate);
        let ports = self.probed_port().into_iter().flat_map(|port| &port.copies);
        self.probed.iter().chain([&self.oracle]).chain(candidate).chain(ports).for_each(Target::reset);
    }

    pub fn oracle_alone(&self) -> Sides<'_> {
        let (oracle, probed, generator) = (&self.oracle, &self.probed, self.generator.as_deref());
        Sides { oracle, probed, candidate: None, probed_port: None, as_written: None, generator }
    }

    pub fn plan(&self, seed: u64) -> Plan {
        let (jobs, timeout) = (self.suite.context.jobs, self.suite.deadlines().request);
        Plan { seed, jobs, stops_at_first: false, timeout }
    }
}

pub fn random_seed() -> u64 {
    fastrand::u32(..).into()
}
