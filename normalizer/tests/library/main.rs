//! The library's tests. The contracts' cases are in the corpus; these cover what cases cannot.

mod catalog;
mod context;
mod context_properties;
mod fixture;
mod preview;
mod reader;
mod shared;
mod writer;

use proptest::test_runner::{Config, RngSeed};
use tribunal_normalizer::json;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}

/// A text as our reader sees it, in serde_json's types, with every number as its nearest double.
fn read(bytes: &[u8]) -> Option<serde_json::Value> {
    fn convert(value: json::Value) -> serde_json::Value {
        if let Some(members) = value.members() {
            members.map(|member| (member.key, convert(member.value))).collect()
        } else if let Some(items) = value.items() {
            items.map(convert).collect()
        } else if let Some(text) = value.as_str() {
            text.into()
        } else if let Some(number) = value.as_f64() {
            number.into()
        } else {
            value.as_bool().into()
        }
    }
    let mut storage = json::Storage::default();
    Some(convert(storage.read(json::utf8(bytes).ok()?, 0, 100).ok()?.root()))
}

/// A valid context with `members` added to its root.
fn context_with(members: &str) -> String {
    format!(
        r#"{{"tsc_version":"2.0","subject":{{"kind":"agent"}},"action":{{"kind":"other"}},
            "provenance":{{"source":"client_asserted"}},{members}}}"#
    )
}

/// The canonical form of `value` as a member of an open object, or the pointer of its fault.
fn canonical_in_open_object(value: &str) -> Result<String, String> {
    let input = context_with(&format!(r#""signals":{{"onchain":{{"v":{value}}}}}"#));
    let mut normalizer = tribunal_normalizer::context::Normalizer::new();
    let snapshot = normalizer.evaluate(input.as_bytes()).map_err(|rejection| rejection.pointer)?;
    let (_, from) = str::from_utf8(snapshot.canonical).unwrap().split_once(r#""onchain":{"v":"#).unwrap();
    Ok(from.rsplit_once(r#"}},"subject""#).unwrap().0.to_owned())
}
