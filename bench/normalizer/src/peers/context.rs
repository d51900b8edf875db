//! The context on serde_json: borrowed structs that are treated as they are read, then a canonical-JSON crate.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::treated::{Domain, Folded, Set, Text, plain};
use crate::race::Runner;

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

pub fn runners(inputs: &[Vec<u8>]) -> [Runner<'_>; 3] {
    let runner = |name, write: fn(&Context, &mut Vec<u8>) -> Option<()>| {
        let mut canonical = Vec::new();
        Runner::new(name, inputs, move |input, out| normalize(input, out, &mut canonical, write))
    };
    [
        runner("json-canon", |context, out| json_canon::to_writer(out, context).ok()),
        runner("serde_jcs", |context, out| serde_jcs::to_writer(out, context).ok()),
        runner("serde_json_canonicalizer", |context, out| {
            serde_json_canonicalizer::to_writer(context, out).ok()
        }),
    ]
}

/// A closed object: `required` members, then `optional` ones, which are left out when absent.
macro_rules! object {
    ($name:ident { $($required:ident: $rtype:ty),* ; $($optional:ident: $otype:ty),* }) => {
        #[derive(Deserialize, Serialize)]
        #[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
        struct $name<'a> {
            $($required: $rtype,)*
            $(#[serde(skip_serializing_if = "Option::is_none")] $optional: Option<$otype>,)*
        }
    };
}

type Word<'a> = Folded<'a, 32>;
type Scopes<'a> = Set<'a, 64, 128>;

object!(Context {
    tsc_version: Text<'a, 16>, subject: Subject<'a>, action: Action<'a>, provenance: Provenance<'a>;
    policy: Policy<'a>, target: Target<'a>, tool: Tool<'a>, permissions: Permissions<'a>, data: Data<'a>,
    signals: Signals<'a>, client_request_id: Text<'a, 128>
});
object!(Subject { kind: Word<'a>; id: Folded<'a, 256>, framework: Word<'a>, trust_tier: Word<'a> });
object!(Action { kind: Word<'a>; operation: Text<'a, 128>, intent: Text<'a, 2000> });
object!(Provenance { source: Word<'a>; as_of: Text<'a, 40>, attestation: Attestation<'a>, evidence_refs: Set<'a, 32, 256> });
object!(Attestation { ; method: Word<'a>, verified: bool });
object!(Policy { ; id: Folded<'a, 128>, version: Text<'a, 32> });
object!(Target { ; kind: Word<'a>, identifier: Text<'a, 512>, domain: Domain<'a>, trust_tier: Word<'a> });
object!(Tool { ; id: Folded<'a, 256>, capability_class: Word<'a>, requested_scopes: Scopes<'a>, granted_scopes: Scopes<'a> });
object!(Permissions { ; requested: Scopes<'a>, granted: Scopes<'a>, policy_required: Scopes<'a> });
object!(Data { ; classes: Set<'a, 16, 32>, egress: Egress<'a> });
object!(Egress { ; to: Text<'a, 512>, destination_trust: Word<'a> });
object!(Signals {
    ; prompt_injection: Injection<'a>, domain_age_days: u64, engagement_ratio: f64, scam_keyword_count: u64,
    onchain: Map<String, Value>
});
object!(Injection { ; suspected: bool, patterns: Set<'a, 32, 64>, sample_ref: Text<'a, 128> });

fn normalize(
    input: &[u8],
    out: &mut Vec<u8>,
    canonical: &mut Vec<u8>,
    write: fn(&Context, &mut Vec<u8>) -> Option<()>,
) -> Option<()> {
    let mut context: Context = serde_json::from_str(simdutf8::basic::from_utf8(input).ok()?).ok()?;
    complete(&mut context)?;
    canonical.clear();
    write(&context, canonical)?;
    let (decision, reason) = verdict(&context);
    let mut hex = [0; 64];
    faster_hex::hex_encode(&Sha256::digest(&canonical), &mut hex).ok()?;
    for part in [
        r#"{"status":"ok","decision":""#,
        decision,
        r#"","reason":""#,
        reason,
        r#"","input_snapshot_hash":""#,
    ] {
        out.extend_from_slice(part.as_bytes());
    }
    out.extend_from_slice(&hex);
    out.extend_from_slice(br#"","context":"#);
    out.extend_from_slice(canonical);
    out.extend_from_slice(b"}\n");
    Some(())
}

/// Fills in the defaults and checks the numbers. Words are folded but not looked up, which spares the peer some work.
fn complete(context: &mut Context) -> Option<()> {
    let default = |slot: &mut Option<Word>, word| _ = slot.get_or_insert(Folded(Cow::Borrowed(word)));
    context.tsc_version.0.strip_prefix("2.")?.parse::<u64>().ok()?;
    context.client_request_id = None;
    default(&mut context.subject.trust_tier, "unknown");
    if let Some(attestation) = &mut context.provenance.attestation {
        default(&mut attestation.method, "none");
        attestation.verified.get_or_insert(false);
    }
    if let Some(target) = &mut context.target {
        default(&mut target.trust_tier, "unknown");
    }
    if let Some(Data { egress: Some(egress), .. }) = &mut context.data {
        default(&mut egress.destination_trust, "unknown");
    }
    let Some(signals) = &mut context.signals else { return Some(()) };
    (signals.domain_age_days.max(signals.scam_keyword_count) <= Some(MAX_SAFE_INTEGER)).then_some(())?;
    signals.engagement_ratio.is_none_or(|ratio| (0.0..=1.0).contains(&ratio)).then_some(())?;
    signals.onchain.iter_mut().try_for_each(open_object)
}

fn open_object(members: &mut Map<String, Value>) -> Option<()> {
    members.retain(|_, value| !value.is_null());
    members.values_mut().try_for_each(open)
}

fn open(value: &mut Value) -> Option<()> {
    match value {
        Value::String(text) => *text = plain(std::mem::take(text).into()).into_owned(),
        Value::Number(number) => (number.as_f64()?.abs() <= MAX_SAFE_INTEGER as f64).then_some(())?,
        Value::Array(items) => items.iter_mut().try_for_each(open)?,
        Value::Object(members) => open_object(members)?,
        Value::Null | Value::Bool(_) => {}
    }
    Some(())
}

fn verdict(context: &Context) -> (&'static str, &'static str) {
    fn items<'s, 'a, const N: usize, const M: usize>(set: Option<&'s Set<'a, N, M>>) -> &'s [Folded<'a, M>] {
        set.map_or(&[], |set| &set.0)
    }
    let Context { action, provenance, tool, permissions, data, signals, .. } = context;
    let is = |word: Option<&Word>, words: &[&str]| word.is_some_and(|word| words.contains(&&*word.0));
    let classes = items(data.as_ref().and_then(|data| data.classes.as_ref()));
    let has_class = |words: &[&str]| classes.iter().any(|class| is(Some(class), words));
    let required = items(permissions.as_ref().and_then(|permissions| permissions.policy_required.as_ref()));
    let granted = [
        items(permissions.as_ref().and_then(|permissions| permissions.granted.as_ref())),
        items(tool.as_ref().and_then(|tool| tool.granted_scopes.as_ref())),
    ];
    let attested =
        provenance.attestation.as_ref().is_some_and(|attestation| attestation.verified == Some(true))
            || is(Some(&provenance.source), &["engine_derived", "trusted_metadata"]);
    let capability = tool.as_ref().and_then(|tool| tool.capability_class.as_ref());
    let sensitive =
        is(Some(&action.kind), &["payment", "code_exec", "data_egress", "data_write", "file_access"])
            || is(capability, &["financial", "admin", "exec", "write", "filesystem"]);
    let destination = data.as_ref().and_then(|data| data.egress.as_ref()?.destination_trust.as_ref());
    let exposed = is(Some(&action.kind), &["data_egress", "message_post", "http_request"])
        && !is(destination, &["trusted", "verified"]);

    if exposed && has_class(&["credential", "secret"]) {
        ("BLOCK", "EGRESS_SECRET_UNTRUSTED")
    } else if required.iter().any(|scope| !attested || !granted.iter().any(|set| set.contains(scope))) {
        (if sensitive { "BLOCK" } else { "REVIEW" }, "PRIVILEGE_MISMATCH")
    } else if sensitive && !attested && granted.iter().any(|set| !set.is_empty()) {
        ("REVIEW", "UNVERIFIED_GRANT")
    } else if signals.as_ref().and_then(|signals| signals.prompt_injection.as_ref()?.suspected) == Some(true)
    {
        ("REVIEW", "PROMPT_INJECTION_SUSPECTED")
    } else if exposed && has_class(&["pii", "financial", "regulated"]) {
        ("REVIEW", "PII_EGRESS_REVIEW")
    } else if action.kind.0 == "other"
        && context.target.is_none()
        && tool.is_none()
        && data.is_none()
        && signals.is_none()
    {
        ("SKIP", "INSUFFICIENT_CONTEXT")
    } else {
        ("PASS", "NO_ADVERSE_SIGNAL")
    }
}
