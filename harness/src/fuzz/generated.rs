//! Asks the user's own generator for inputs.

use tribunal_bridge::{Answer, Confinement, FaultKind, Implementation, Options, Outcome, Request};

use super::contract::Contract;
use crate::util::{Error, Result};

/// An input from the user's generator for each of these random seeds.
pub fn generate(
    contract: &Contract<'_>,
    generator: &dyn Implementation,
    seeds: &[u32],
) -> Result<Vec<Request>> {
    const WHO: &str = "the `generator` under [fuzz]";
    let request = |seed: &u32| Request::new(seed.to_string().into_bytes(), Options::default());
    let answers =
        generator.run_all(&Vec::from_iter(seeds.iter().map(request))).map_err(Error::running(WHO))?;
    let read = |answer: Answer| match answer.outcome {
        Outcome::Output(bytes) => {
            contract.codec.read_input(bytes).map_err(|why| format!("gave an input that {why}"))
        }
        Outcome::Fault(fault) if fault.kind == FaultKind::Stopped => {
            Err(format!("was stopped: {}\n{}", fault.reason(), Confinement::ADVICE))
        }
        Outcome::Fault(fault) => Err(format!("failed:\n{}", fault.message)),
        _ => Err("gave no input".to_owned()),
    };
    let to_request = |answer| match read(answer) {
        Ok(input) => Ok(Request::new(input.canonical, contract.defaults.clone())),
        Err(why) => Err(Error::Usage(format!("{WHO} {why}"))),
    };
    answers.into_iter().map(to_request).collect()
}
