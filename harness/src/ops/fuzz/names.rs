//! The names that `fuzz` searches, and what their rows add up to.

use crate::fuzz::{Seed, generate};
use crate::ops::names::{Names, Row, rows_in};
use crate::ops::search::Setup;
use crate::ops::seeds;
use crate::report::{Ending, Tally};
use crate::suite::{Case, Suite};
use crate::target::{Candidate, offers};
use crate::util::Result;

/// How many inputs of the user's generator are looked at for the names that it calls.
const SAMPLES: u32 = 256;

/// A module's names are its own, and those that the cases or the user's generator use.
pub fn load<'a>(suite: &'a Suite, candidate: &Candidate, cases: &[&Case]) -> Result<(Setup<'a>, Names)> {
    let (oracle, is_module) = (&suite.config.oracle, suite.codec.is_module());
    let (setup, offered) = std::thread::scope(|scope| {
        let is_asked = is_module && oracle.python.is_some();
        let offered = scope.spawn(move || is_asked.then(|| offers(suite, oracle, &suite.oracle_name())));
        (Setup::new(suite, Some(candidate), cases), offered.join())
    });
    let (setup, offered) =
        (setup?, offered.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).transpose()?);
    let mut names = Names::of_function(suite);
    if is_module {
        names = Names::of_module(suite, offered.as_ref(), candidate.python_definition(suite));
        let port = setup.abilities_of_port();
        if let Some(offered) = offered.as_ref().filter(|_| port.lists_names() && !port.is_one_function()) {
            names.add_exports_of(suite, offered, &port);
        }
        // A module that only gathers the functions of others stands for all of those.
        if offered.is_some_and(|offered| offered.own.is_empty())
            && let Some(survey) = setup.probed.first().and_then(|oracle| oracle.facts().survey)
        {
            survey
                .interface
                .callables
                .keys()
                .filter(|name| !name.contains('.'))
                .for_each(|name| names.add(name));
        }
        names.add_used(suite, &seeds::of_cases(cases.iter().copied()));
        add_generated(suite, &setup, &mut names)?;
    }
    names.keep_to_scope(suite)?;
    Ok((setup, names))
}

fn add_generated(suite: &Suite, setup: &Setup<'_>, names: &mut Names) -> Result<()> {
    let Some(generator) = setup.oracle_alone().generator else { return Ok(()) };
    let requests = generate(&setup.contract(Vec::new()), generator, &Vec::from_iter(0..SAMPLES))?;
    names.add_used(suite, &Vec::from_iter(requests.iter().map(Seed::new)));
    for index in
        requests.iter().flat_map(|request| rows_in(&suite.codec, &names.rows, request)).collect::<Vec<_>>()
    {
        names.rows[index].is_generated = true;
    }
    Ok(())
}

pub fn tally<'r>(rows: impl IntoIterator<Item = &'r Row>) -> Tally {
    rows.into_iter().map(|row| row.tally).fold(Tally::default(), Tally::plus)
}

/// Constants that agree do not show that the functions beside them were compared, so they do not count here.
pub fn tally_of_calls(rows: &[Row]) -> Tally {
    let has_calls = rows.iter().any(|row| !row.is_only_read);
    tally(rows.iter().filter(|row| !has_calls || !row.is_only_read || row.tally.different > 0))
}

/// The whole search has ended early only if that of every name has.
pub fn ending(rows: &[Row]) -> Ending {
    let endings = Vec::from_iter(rows.iter().filter(|row| !row.is_only_read).filter_map(|row| row.ending));
    let early =
        [Ending::Hang, Ending::Plenty, Ending::Exhausted].into_iter().find(|ending| endings.contains(ending));
    early.filter(|_| !endings.contains(&Ending::AsPlanned)).unwrap_or(Ending::AsPlanned)
}
