//! The contract's tables of fields, as data. Each lists its members in the order they are checked.

use super::field::Text::{Domain, Enum, Folded, Plain, Version};
use super::field::Treatment::{Boolean, Count, Object as Nested, Open, Ratio, Set, String};
use super::field::{Object, Treatment, field};
use super::verdict::Fact;

const TIER: Treatment = one_of(&["trusted", "verified", "unverified", "unknown"]);
const UNKNOWN: &str = r#""unknown""#;
const SCOPES: Treatment = Set(64, Folded(128));

/// CTX-030, CTX-031, CTX-041
pub(super) static ROOT: Object = Object::new(&[
    field("tsc_version", String(Version(16))).required(),
    field("subject", Nested(&SUBJECT)).required(),
    field("action", Nested(&ACTION)).required(),
    field("provenance", Nested(&PROVENANCE)).required(),
    field("policy", Nested(&POLICY)),
    field("target", Nested(&TARGET)).tells(Fact::Detail),
    field("tool", Nested(&TOOL)).tells(Fact::Detail),
    field("permissions", Nested(&PERMISSIONS)),
    field("data", Nested(&DATA)).tells(Fact::Detail),
    field("signals", Nested(&SIGNALS)).tells(Fact::Detail),
    field("client_request_id", text(128)).discarded(),
]);

/// CTX-032
static SUBJECT: Object = Object::new(&[
    field("kind", one_of(&["agent", "human", "service", "unknown"])).required(),
    field("id", folded(256)),
    field("framework", one_of(FRAMEWORKS)),
    field("trust_tier", TIER).default(UNKNOWN),
]);
const FRAMEWORKS: &[&str] =
    &["langchain", "crewai", "autogen", "ag2", "mcp", "openai_assistants", "raw", "other", "unknown"];

/// CTX-033
static ACTION: Object = Object::new(&[
    field("kind", one_of(ACTIONS)).required().tells(Fact::Action),
    field("operation", text(128)),
    field("intent", text(2000)),
]);
#[rustfmt::skip]
const ACTIONS: &[&str] = &[
    "tool_call", "http_request", "data_read", "data_write", "data_egress", "message_post", "payment",
    "code_exec", "file_access", "other",
];

/// CTX-034
static PROVENANCE: Object = Object::new(&[
    field("source", one_of(SOURCES)).required().tells(Fact::Source),
    field("as_of", text(40)),
    field("attestation", Nested(&ATTESTATION)),
    field("evidence_refs", Set(32, Folded(256))),
]);
const SOURCES: &[&str] = &["client_asserted", "adapter_derived", "engine_derived", "trusted_metadata"];
static ATTESTATION: Object = Object::new(&[
    field("method", one_of(&["none", "signed", "oauth_introspection", "mtls"])).default(r#""none""#),
    field("verified", Boolean).default("false").tells(Fact::Verified),
]);

/// CTX-035
static POLICY: Object = Object::new(&[field("id", folded(128)), field("version", text(32))]);

/// CTX-036
static TARGET: Object = Object::new(&[
    field("kind", one_of(TARGETS)),
    field("identifier", text(512)),
    field("domain", String(Domain(253))),
    field("trust_tier", TIER).default(UNKNOWN),
]);
#[rustfmt::skip]
const TARGETS: &[&str] = &[
    "endpoint", "domain", "contract", "account", "file", "dataset", "recipient", "tool", "service", "other",
    "unknown",
];

/// CTX-037
static TOOL: Object = Object::new(&[
    field("id", folded(256)),
    field("capability_class", one_of(CAPABILITIES)).tells(Fact::Capability),
    field("requested_scopes", SCOPES),
    field("granted_scopes", SCOPES).tells(Fact::Granted),
]);
const CAPABILITIES: &[&str] =
    &["read", "write", "network", "exec", "financial", "admin", "comms", "filesystem", "other"];

/// CTX-038
static PERMISSIONS: Object = Object::new(&[
    field("requested", SCOPES),
    field("granted", SCOPES).tells(Fact::Granted),
    field("policy_required", SCOPES).tells(Fact::Required),
]);

/// CTX-039
static DATA: Object = Object::new(&[
    field("classes", Set(16, Enum(CLASSES))).tells(Fact::Class),
    field("egress", Nested(&EGRESS)),
]);
#[rustfmt::skip]
const CLASSES: &[&str] = &[
    "public", "internal", "confidential", "pii", "financial", "credential", "secret", "regulated", "unknown",
];
static EGRESS: Object = Object::new(&[
    field("to", text(512)),
    field("destination_trust", TIER).default(UNKNOWN).tells(Fact::Destination),
]);

/// CTX-040
static SIGNALS: Object = Object::new(&[
    field("prompt_injection", Nested(&PROMPT_INJECTION)),
    field("domain_age_days", Count),
    field("engagement_ratio", Ratio),
    field("scam_keyword_count", Count),
    field("onchain", Open),
]);
static PROMPT_INJECTION: Object = Object::new(&[
    field("suspected", Boolean).tells(Fact::Suspected),
    field("patterns", Set(32, Folded(64))),
    field("sample_ref", text(128)),
]);

const fn text(bound: usize) -> Treatment {
    String(Plain(bound))
}

const fn folded(bound: usize) -> Treatment {
    String(Folded(bound))
}

const fn one_of(words: &'static [&'static str]) -> Treatment {
    String(Enum(words))
}
