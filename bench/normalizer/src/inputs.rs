//! Seeded inputs. Each set has far more distinct records than a branch predictor can learn.

use fastrand::Rng;

pub type Inputs = Vec<Vec<u8>>;

/// A catalog shape: its name and its batches.
pub struct Shape {
    pub name: &'static str,
    pub batches: Inputs,
}

const WORDS: &[&str] = &[
    "hex", "bolt", "Steel", "washer", "M8", "zinc", "plated", "Anchor", "kit", "spring", "brass", "10mm",
    "clamp", "Hinge", "oak", "rivet",
];

/// Mostly NFC, as text is in practice; two of the words are decomposed.
const WORLD_WORDS: &[&str] = &[
    "Café",
    "Größe",
    "naïve",
    "Ñandú",
    "Ελλάδα",
    "Москва",
    "книга",
    "東京",
    "書店",
    "서울",
    "çay",
    "Żółw",
    "Việt",
    "🙂",
    "Cre\u{300}me",
    "u\u{308}ber",
];

/// As they stand in JSON text: short escapes, `\u` escapes, raw multi-byte characters and plain runs.
const DENSE_PIECES: &[&str] = &[
    r"\n",
    r"\t",
    r#"\""#,
    r"\\",
    r"\/",
    r"\u00e9",
    r"\u4e16",
    r"\ud83d\ude00",
    "é",
    "世界",
    "😀",
    "ß",
    "a",
    "bolt",
    " ",
    "M8 ",
];

fn generate(count: usize, mut one: impl FnMut(&mut Rng) -> String) -> Inputs {
    let mut rng = Rng::with_seed(8);
    (0..count).map(|_| one(&mut rng).into_bytes()).collect()
}

fn pick<'a>(rng: &mut Rng, from: &[&'a str]) -> &'a str {
    from[rng.usize(..from.len())]
}

fn phrase(rng: &mut Rng, from: &[&str], words: std::ops::RangeInclusive<usize>) -> String {
    (0..rng.usize(words)).map(|_| pick(rng, from)).collect::<Vec<_>>().join(" ")
}

fn batches(count: usize, records: usize, loose: bool, label: impl Fn(&mut Rng) -> String) -> Inputs {
    let space = if loose { " " } else { "" };
    let record = |rng: &mut Rng, index| {
        let digits = rng.u32(1..=5);
        let mut members = [
            format!(r#""id":{space}"{}-{index}""#, pick(rng, WORDS)),
            format!(r#""label":{space}"{}""#, label(rng)),
            format!(r#""quantity":{space}{}"#, rng.u64(..10_u64.pow(digits))),
        ];
        if loose {
            rng.shuffle(&mut members);
        }
        format!("{{{}}}\n", members.join(&format!(",{space}")))
    };
    generate(count, |rng| (0..records).map(|index| record(rng, index)).collect())
}

/// One label in eight has padding to trim.
fn short_label(rng: &mut Rng) -> String {
    let label = phrase(rng, WORDS, 1..=3);
    if rng.u8(..8) == 0 { format!(" {label}  ") } else { label }
}

pub fn short_records() -> Inputs {
    batches(128, 256, false, short_label)
}

pub fn catalog_shapes() -> [Shape; 5] {
    let long_label = |rng: &mut Rng| phrase(rng, WORDS, 90..=90)[..250].to_owned();
    let dense_label = |rng: &mut Rng| (0..rng.usize(30..=50)).map(|_| pick(rng, DENSE_PIECES)).collect();
    [
        ("one short record", batches(16_384, 1, false, short_label)),
        ("256 short records", short_records()),
        ("the same, keys shuffled, with spaces", batches(128, 256, true, short_label)),
        ("200 records with 250-byte labels", batches(64, 200, false, long_label)),
        ("200 records dense with escapes and multi-byte text", batches(64, 200, false, dense_label)),
    ]
    .map(|(name, batches)| Shape { name, batches })
}

fn words(ascii: bool) -> &'static [&'static str] {
    if ascii { WORDS } else { WORLD_WORDS }
}

const REQUIRED: &str = r#""tsc_version":"2.0","subject":{"kind":"agent"},"action":{"kind":"other"},"provenance":{"source":"client_asserted"}"#;

/// Contexts of about a kilobyte that use every treatment. Each optional part is in three of four.
pub fn contexts(ascii: bool) -> Inputs {
    generate(2048, |rng| {
        let mut text = |count| phrase(rng, words(ascii), count);
        let [id, operation, intent, tool, place, note] =
            [1..=2, 1..=2, 5..=25, 1..=2, 1..=3, 1..=4].map(&mut text);
        let [refs, requested, granted, required] = [3, 4, 4, 1].map(|most| {
            (0..rng.usize(..=most)).map(|_| format!("{}:read", pick(rng, words(ascii)))).collect::<Vec<_>>()
        });
        let list = |items: &[String]| serde_json::to_string(items).expect("strings serialize");
        let [refs, requested, granted, required] =
            [refs, requested, granted, required].map(|items| list(&items));
        let action = pick(rng, &["tool_call", "http_request", "data_egress", "Payment", "other"]);
        let source = pick(rng, &["client_asserted", "adapter_derived", "engine_derived"]);
        let class = pick(rng, &["public", "PII", "secret", "internal"]);
        let tier = pick(rng, &["trusted", "verified", "unverified"]);
        let (flag, days, ratio) = (rng.u8(..4) == 0, rng.u32(..5000), f64::from(rng.u32(..1000)) / 1000.0);
        let mut members = vec![
            r#""tsc_version": "2.0""#.to_owned(),
            format!(r#""subject": {{"id": "{id}", "kind": "agent", "framework": "langchain"}}"#),
            format!(r#""action": {{"kind": "{action}", "operation": "{operation}", "intent": "{intent} "}}"#),
            format!(
                r#""provenance": {{"source": "{source}", "attestation": {{"verified": {flag}}}, "evidence_refs": {refs}}}"#
            ),
        ];
        let optional = [
            r#""policy": {"id": "default", "version": "3"}"#.to_owned(),
            format!(
                r#""target": {{"kind": "endpoint", "identifier": "/{place}", "domain": "Api.Example.com."}}"#
            ),
            format!(
                r#""tool": {{"id": "{tool}", "capability_class": "network", "requested_scopes": {requested}}}"#
            ),
            format!(r#""permissions": {{"granted": {granted}, "policy_required": {required}}}"#),
            format!(
                r#""data": {{"classes": ["{class}", "internal"], "egress": {{"to": "{place}", "destination_trust": "{tier}"}}}}"#
            ),
            format!(
                r#""signals": {{"prompt_injection": {{"suspected": {flag}}}, "domain_age_days": {days}, "engagement_ratio": {ratio}, "onchain": {{"note": "{note}", "block": {days}}}}}"#
            ),
            format!(r#""client_request_id": "req-{days}""#),
        ];
        members.extend(optional.into_iter().filter(|_| rng.u8(..4) > 0));
        format!("{{{}}}", members.join(", "))
    })
}

pub fn previews(ascii: bool) -> Inputs {
    generate(16_384, |rng| {
        format!(r#"{{"title":"{}","quantity":{}}}"#, phrase(rng, words(ascii), 1..=5), rng.u8(1..=3))
    })
}

/// What fills `onchain`, given a count.
pub type Filling = fn(usize) -> String;

/// Ways to make a context large: a name, the count that fills about 1 MiB, and the filling.
pub const LARGE_CONTEXTS: [(&str, usize, Filling); 5] = [
    ("100,000 keys in `onchain`, shuffled", 100_000, |count| {
        let mut members: Vec<String> = (0..count).map(|key| format!(r#""{key:05}":1"#)).collect();
        Rng::with_seed(3).shuffle(&mut members);
        members.join(",")
    }),
    ("an array of numbers", 200_000, |count| format!(r#""a":[{}0]"#, "0.25,".repeat(count))),
    ("one string of non-ASCII words", 125_000, |count| {
        format!(r#""a":"{}""#, phrase(&mut Rng::with_seed(3), WORLD_WORDS, count..=count))
    }),
    ("one run of combining marks, out of order", 170_000, |count| {
        format!(r#""a":"e{}""#, "\u{301}\u{323}\u{334}".repeat(count))
    }),
    ("one number", 1_000_000, |count| format!(r#""a":0.{}"#, "3".repeat(count))),
];

pub fn large_context(filling: &str) -> Inputs {
    vec![format!(r#"{{{REQUIRED},"signals":{{"onchain":{{{filling}}}}}}}"#).into_bytes()]
}
