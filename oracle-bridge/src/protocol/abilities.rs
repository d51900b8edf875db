//! What a worker says of itself in its first `ready`: what it can be sent, and which names and types it has.
//!
//! ```text
//! body = RUNTIME [LF "takes" *(SP WORD)] [LF "offers" SP JSON]
//! ```

use std::collections::{BTreeMap, BTreeSet};

use super::PortType;
use crate::value::{Calls, Recipe};

const TAKES: &str = "takes ";
const OFFERS: &str = "offers ";
/// The word for every recipe. A standard name, or `lambda`, stands for only that one.
const RECIPES: &str = "recipes";
pub(crate) const SIGNATURES: &str = "signatures";
const MEASURE: &str = "measure";
/// The name under which a port of one function offers that function.
pub(crate) const ANY_NAME: &str = "*";

/// What an implementation can be sent, and what it has. The default is one that has said nothing.
#[derive(Clone, Debug, Default)]
pub struct Abilities {
    pub(crate) takes: BTreeSet<String>,
    /// By names such as `f` and `Stack.push`: the types of its parameters, or `None` if it does not say them.
    pub(crate) offers: Option<BTreeMap<String, Option<Vec<PortType>>>>,
}

impl Abilities {
    /// Those of our own Python worker.
    pub fn of_python() -> Self {
        Self { takes: [RECIPES.to_owned()].into(), offers: None }
    }

    /// The runtime that the body of a `ready` names, and what it says besides. Offers that cannot be read are
    /// left out, since a later version may have more types.
    pub(crate) fn read(body: &str) -> (String, Self) {
        let (mut runtime, mut abilities) = (Vec::new(), Self::default());
        for line in body.split('\n') {
            match (line.strip_prefix(TAKES), line.strip_prefix(OFFERS)) {
                _ if runtime.is_empty() => runtime.push(line),
                (Some(words), _) => abilities.takes.extend(words.split_whitespace().map(str::to_owned)),
                (_, Some(json)) => abilities.offers = serde_json::from_str(json).ok(),
                (None, None) => runtime.push(line),
            }
        }
        (runtime.join("\n"), abilities)
    }

    /// The body of a `ready`.
    pub(crate) fn write(&self, runtime: &str) -> String {
        let mut body = runtime.to_owned();
        if !self.takes.is_empty() {
            body += &format!("\n{TAKES}{}", Vec::from_iter(self.takes.iter().map(String::as_str)).join(" "));
        }
        if let Some(offers) = &self.offers {
            body += &format!("\n{OFFERS}{}", serde_json::json!(offers));
        }
        body
    }

    /// Whether it can be sent any recipe at all, as a port in Python can.
    pub fn takes_every_recipe(&self) -> bool {
        self.takes.contains(RECIPES)
    }

    /// Whether it can be sent at least one.
    pub fn takes_some_recipe(&self) -> bool {
        self.takes_every_recipe() || self.takes.iter().any(|word| Recipe::standard_name(word).is_some())
    }

    /// Whether it can be sent a recipe with this standard name, or with the name `lambda`.
    pub fn takes_recipe(&self, name: &str) -> bool {
        self.takes_every_recipe() || self.takes.contains(name)
    }

    /// The name of the first recipe in the calls that it cannot be sent.
    pub fn refused_recipe(&self, calls: &Calls) -> Option<&'static str> {
        calls.recipes().map(|recipe| recipe.name().unwrap_or("lambda")).find(|name| !self.takes_recipe(name))
    }

    /// Whether it binds arguments itself, if it is sent the oracle's [`Signatures`](crate::value::Signatures).
    pub fn takes_signatures(&self) -> bool {
        self.takes.contains(SIGNATURES)
    }

    /// Whether it obeys a wish to [`Measure`](super::Measure) its calls.
    pub fn can_measure(&self) -> bool {
        self.takes.contains(MEASURE)
    }

    /// The same, for a worker that does.
    pub fn measuring(mut self) -> Self {
        self.takes.insert(MEASURE.to_owned());
        self
    }

    /// Whether it has said which names it has.
    pub fn lists_names(&self) -> bool {
        self.offers.is_some()
    }

    /// Whether it is one function, which answers to any name.
    pub fn is_one_function(&self) -> bool {
        self.has(ANY_NAME)
    }

    /// Whether it has listed this name.
    pub fn has(&self, name: &str) -> bool {
        self.offer(name).is_some()
    }

    /// The types of the parameters of one of its names, in the oracle's order, if it has said them.
    pub fn parameters(&self, name: &str) -> Option<&[PortType]> {
        self.offer(name)?.as_deref()
    }

    fn offer(&self, name: &str) -> Option<&Option<Vec<PortType>>> {
        let offers = self.offers.as_ref()?;
        offers.get(name).or_else(|| offers.get(ANY_NAME).filter(|_| !name.contains('.')))
    }
}
