//! The verdict: seven rules over a few facts of the normalized context.

use std::borrow::Cow;

/// What to do about the action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Nothing speaks against it.
    Pass,
    /// It needs a closer look.
    Review,
    /// It must not go ahead.
    Block,
    /// There is too little to judge it by.
    Skip,
}

/// The rule that decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A credential or secret goes to an untrusted destination.
    EgressSecretUntrusted,
    /// A scope that the policy requires has no attested grant.
    PrivilegeMismatch,
    /// A sensitive action rests on a grant that is not attested.
    UnverifiedGrant,
    /// The context says that it suspects prompt injection.
    PromptInjectionSuspected,
    /// Personal, financial or regulated data goes to an untrusted destination.
    PiiEgressReview,
    /// The action is `other`, and nothing describes it.
    InsufficientContext,
    /// No other rule holds.
    NoAdverseSignal,
}

impl Decision {
    /// The word in the line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Review => "REVIEW",
            Self::Block => "BLOCK",
            Self::Skip => "SKIP",
        }
    }
}

impl Reason {
    /// The word in the line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::EgressSecretUntrusted => "EGRESS_SECRET_UNTRUSTED",
            Self::PrivilegeMismatch => "PRIVILEGE_MISMATCH",
            Self::UnverifiedGrant => "UNVERIFIED_GRANT",
            Self::PromptInjectionSuspected => "PROMPT_INJECTION_SUSPECTED",
            Self::PiiEgressReview => "PII_EGRESS_REVIEW",
            Self::InsufficientContext => "INSUFFICIENT_CONTEXT",
            Self::NoAdverseSignal => "NO_ADVERSE_SIGNAL",
        }
    }
}

/// What a field tells the verdict. The schema says which field tells what, and no other can reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fact {
    Action,
    Source,
    Verified,
    Capability,
    Granted,
    Required,
    Class,
    Destination,
    Suspected,
    /// One of the objects that describe the action is not empty.
    Detail,
}

/// The facts of one context. A string or an item of a set is a fact with a word; a true boolean or an
/// object with members is one without.
pub(super) struct Facts<'a>(Vec<(Fact, Cow<'a, str>)>);

impl Default for Facts<'_> {
    fn default() -> Self {
        Self(Vec::with_capacity(24))
    }
}

impl<'a> Facts<'a> {
    #[inline]
    pub fn note(&mut self, fact: Option<Fact>, word: Cow<'a, str>) {
        if let Some(fact) = fact {
            self.0.push((fact, word));
        }
    }

    #[inline]
    pub fn note_if(&mut self, fact: Option<Fact>, holds: bool) {
        self.note(fact.filter(|_| holds), Cow::Borrowed(""));
    }

    fn words(&self, fact: Fact) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(noted, _)| *noted == fact).map(|(_, word)| word.as_ref())
    }

    fn holds(&self, fact: Fact) -> bool {
        self.words(fact).next().is_some()
    }

    #[inline(always)]
    fn is_any(&self, fact: Fact, words: &[&str]) -> bool {
        self.words(fact).any(|word| words.contains(&word))
    }

    /// CTX-064
    pub fn verdict(&self) -> (Decision, Reason) {
        use Fact::*;
        // CTX-060
        let attested = self.holds(Verified) || self.is_any(Source, &["engine_derived", "trusted_metadata"]);
        // CTX-061
        let sensitive = self
            .is_any(Action, &["payment", "code_exec", "data_egress", "data_write", "file_access"])
            || self.is_any(Capability, &["financial", "admin", "exec", "write", "filesystem"]);
        // CTX-063
        let exposed = self.is_any(Action, &["data_egress", "message_post", "http_request"])
            && !self.is_any(Destination, &["trusted", "verified"]);

        // CTX-065
        if exposed && self.is_any(Class, &["credential", "secret"]) {
            return (Decision::Block, Reason::EgressSecretUntrusted);
        }
        // CTX-062, CTX-066
        if self.words(Required).any(|scope| !attested || !self.is_any(Granted, &[scope])) {
            return (if sensitive { Decision::Block } else { Decision::Review }, Reason::PrivilegeMismatch);
        }
        // CTX-067
        if sensitive && self.holds(Granted) && !attested {
            return (Decision::Review, Reason::UnverifiedGrant);
        }
        // CTX-068
        if self.holds(Suspected) {
            return (Decision::Review, Reason::PromptInjectionSuspected);
        }
        // CTX-069
        if exposed && self.is_any(Class, &["pii", "financial", "regulated"]) {
            return (Decision::Review, Reason::PiiEgressReview);
        }
        // CTX-070
        if self.is_any(Action, &["other"]) && !self.holds(Detail) {
            return (Decision::Skip, Reason::InsufficientContext);
        }
        // CTX-071
        (Decision::Pass, Reason::NoAdverseSignal)
    }
}
