//! The list of the cases that a candidate, or the oracle, is known to fail: `known-failures/NAME.toml`.

mod merge;
mod record;
mod rule;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use tribunal_bridge::{FaultKind, Outcome};

use super::{Case, Suite, key_of};
use crate::codec::{self, Mismatch};
use crate::util::source::Source;
use crate::util::{Digest, Result, escape, files, refuse};
pub use merge::merge;
pub use record::{record, renamed};
pub use rule::Rule;
use rule::WrittenRule;

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "an entry is \"ID\" = \"reason\", or \"ID\" = { reason = \"...\" } with one of `answer`, `effects` and `fault`"
)]
enum Written {
    AnyWrongAnswer(String),
    WrongAnswer { reason: String, answer: Digest },
    WrongEffects { reason: String, effects: Digest },
    Fault { reason: String, fault: FaultKind },
    Rules(#[expect(dead_code, reason = "they are read apart")] Vec<serde::de::IgnoredAny>),
}

#[derive(Debug)]
pub struct Entry {
    id: String,
    pub reason: String,
    /// The one failure that is excused. With none, any wrong answer or abstention is.
    failure: Option<Failure>,
}

impl Entry {
    pub fn excuses(&self, failure: Failure) -> bool {
        // A case may have been hidden or published since it was listed, and 0.2.0 masked no digest.
        let is_same =
            |listed: Failure| [failure, failure.masked()].map(Failure::member).contains(&listed.member());
        self.failure.map_or(matches!(failure, Failure::WrongAnswer(_) | Failure::WrongEffects(_)), is_same)
    }

    /// Whether its failure shows only beside the live oracle.
    pub fn needs_oracle(&self) -> bool {
        matches!(self.failure, Some(Failure::WrongEffects(_)))
    }
}

/// How a candidate fails a case, as far as a list tells failures apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// With a digest of that answer, which may be an abstention.
    WrongAnswer(Digest),
    /// The answer is right, and this is a digest of what the candidate does otherwise than the oracle besides.
    WrongEffects(Digest),
    Fault(FaultKind),
    /// With a digest of the kind of fault and of the results of those steps. An entry has that as its
    /// `answer`.
    FaultAfterWrongSteps(Digest),
}

impl Failure {
    /// That of a candidate which gave `outcome` in place of the right answer. A case that was never run says
    /// nothing that a list could hold.
    pub fn of(input: &[u8], outcome: &Outcome) -> Option<Self> {
        match codec::identity(outcome) {
            // With the input in it, the digest of a hidden case's answer confirms no guess.
            Some([kind, content]) => Some(Self::WrongAnswer(Digest::of([input, kind, content]))),
            None => outcome.fault_kind().filter(|kind| *kind != FaultKind::NotRun).map(Self::Fault),
        }
    }

    /// That of a candidate whose answer is right, and whose effects differ in these ways.
    pub fn of_effects(input: &[u8], mismatches: &[Mismatch]) -> Self {
        let parts = Vec::from_iter(mismatches.iter().map(|found| format!("{} {}", found.step, found.actual)));
        Self::WrongEffects(Digest::of([input, parts.join("\n").as_bytes()]))
    }

    /// As the entry of this case has it. A hidden case's digest differs from that of a published one with its
    /// input.
    pub fn as_listed(self, case: &Case) -> Self {
        if case.is_hidden() { self.masked() } else { self }
    }

    fn masked(self) -> Self {
        let mask = |digest: Digest| Digest::of(["hidden", &digest.to_string()]);
        match self {
            Self::WrongAnswer(digest) => Self::WrongAnswer(mask(digest)),
            Self::WrongEffects(digest) => Self::WrongEffects(mask(digest)),
            Self::FaultAfterWrongSteps(digest) => Self::WrongAnswer(digest).masked(),
            Self::Fault(_) => self,
        }
    }

    /// This fault or abstention, where the steps before it have these wrong `results`.
    pub fn after_wrong_steps(self, input: &[u8], results: &Outcome) -> Self {
        let digest = Digest::of([input, self.member().1.as_bytes(), results.output().unwrap_or_default()]);
        if let Self::Fault(_) = self { Self::FaultAfterWrongSteps(digest) } else { Self::WrongAnswer(digest) }
    }

    /// The key and the value that an entry has for it, beside its reason.
    pub fn member(self) -> (&'static str, String) {
        let (key, value) = match self {
            Self::Fault(kind) => ("fault", serde_json::json!(kind)),
            Self::WrongEffects(digest) => ("effects", serde_json::json!(digest)),
            Self::WrongAnswer(digest) | Self::FaultAfterWrongSteps(digest) => {
                ("answer", serde_json::json!(digest))
            }
        };
        (key, value.as_str().unwrap_or_default().to_owned())
    }
}

#[derive(Default)]
pub struct KnownFailures {
    /// By id, the suite's name aside.
    entries: BTreeMap<String, Arc<Entry>>,
    pub rules: Vec<Rule>,
}

/// The name of the oracle's list.
pub const ORACLE: &str = "oracle";

/// The key of the file's rules. No case's id is so short.
const RULE: &str = "rule";

/// The rules of a list, which are read apart from its entries.
#[derive(Deserialize)]
struct WrittenRules {
    #[serde(default)]
    rule: Vec<WrittenRule>,
}

impl KnownFailures {
    pub fn path(suite: &Suite, candidate: &str) -> PathBuf {
        suite.dir.join(super::KNOWN_FAILURES).join(format!("{candidate}.toml"))
    }

    /// A candidate with no name or no file has an empty list.
    pub fn load(suite: &Suite, candidate: Option<&str>) -> Result<Self> {
        match candidate.map(|name| Self::path(suite, name)) {
            Some(path) if files::exists(&path)? => Self::parse(&Source::read(&path)?),
            _ => Ok(Self::default()),
        }
    }

    fn parse(source: &Source) -> Result<Self> {
        let rules = source
            .parse_toml::<WrittenRules>()?
            .rule
            .into_iter()
            .map(|rule| Rule::read(source, rule))
            .collect::<Result<_>>()?;
        let mut entries = BTreeMap::new();
        for (id, written) in source.parse_toml::<BTreeMap<toml::Spanned<String>, Written>>()? {
            let (reason, failure) = match written {
                Written::Rules(_) if id.get_ref() == RULE => continue,
                Written::Rules(_) => {
                    return Err(source.error(id.span().start, "a list of tables here must be [[rule]]"));
                }
                Written::AnyWrongAnswer(reason) => (reason, None),
                Written::WrongAnswer { reason, answer } => (reason, Some(Failure::WrongAnswer(answer))),
                Written::WrongEffects { reason, effects } => (reason, Some(Failure::WrongEffects(effects))),
                Written::Fault { reason, fault } => (reason, Some(Failure::Fault(fault))),
            };
            let (at, id) = (id.span().start, id.into_inner());
            if reason.trim().is_empty() {
                return Err(source.error(at, "a known failure needs a reason"));
            } else if entries.insert(key_of(&id).to_owned(), Entry { id, reason, failure }.into()).is_some() {
                return Err(source.error(at, "this case is listed twice"));
            }
        }
        Ok(Self { entries, rules })
    }

    pub fn entry(&self, case: &Case) -> Option<&Entry> {
        self.entries.get(case.id.key()).map(Arc::as_ref)
    }

    /// The pinned cases on which the oracle itself is wrong.
    pub fn of_oracle(suite: &Suite) -> Result<Self> {
        let (list, path) = (Self::load(suite, Some(ORACLE))?, Self::path(suite, ORACLE));
        let problem = if !list.rules.is_empty() {
            "it can have no rule; list each case"
        } else if list.entries.is_empty() {
            return Ok(list);
        } else if suite.config.candidates.iter().any(|(name, _)| name == ORACLE) {
            "no candidate can have that name; rename the candidate, and the file if it is the candidate's"
        } else if !suite.config.has_oracle() {
            "the suite must have one"
        } else {
            return Ok(list);
        };
        refuse!("{} lists the failures of the oracle, so {problem}", path.display())
    }

    /// The list as it will be once these cases have their new ids. They are by the old ids, the suite's name aside.
    pub fn with_renames(self, new_ids: &HashMap<&str, &str>) -> Self {
        let (moved, mut entries): (BTreeMap<_, _>, _) =
            self.entries.into_iter().partition(|(key, _)| new_ids.contains_key(&key[..]));
        entries.extend(moved.into_iter().map(|(key, entry)| (key_of(new_ids[&key[..]]).to_owned(), entry)));
        Self { entries, ..self }
    }

    /// Gives each case its entry in this list, which is the oracle's.
    pub fn mark(&self, cases: &mut [Case]) {
        if !self.entries.is_empty() {
            cases.iter_mut().for_each(|case| case.oracle_entry = self.entries.get(case.id.key()).cloned());
        }
    }

    /// The entries that name none of `cases`.
    pub fn unmatched(&self, cases: &[Case]) -> Vec<String> {
        if self.entries.is_empty() {
            return Vec::new();
        }
        let keys: HashSet<_> = cases.iter().map(|case| case.id.key()).collect();
        self.entries
            .iter()
            .filter(|(key, _)| !keys.contains(key.as_str()))
            .map(|(_, entry)| escape::prose(&entry.id))
            .collect()
    }
}
