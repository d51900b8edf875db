//! The catalog through its Rust interface: typed rejections, reuse, and batches however they are spelt.

use proptest::prelude::*;
use tribunal_normalizer::catalog::{Category, Cause, Fixture, Lookup, Normalizer, Rejection};
use tribunal_normalizer::json::ErrorKind;

use crate::seeded;

fn record(id: &str, quantity: u64) -> String {
    format!("{{\"id\":\"{id}\",\"label\":\"\",\"quantity\":{quantity}}}\n")
}

fn rejection(input: &str) -> Rejection {
    Normalizer::enriching(Fixture::default()).normalize(input.as_bytes(), &mut Vec::new()).unwrap_err()
}

#[test]
fn a_rejection_has_the_cause_and_both_offsets() {
    let first = record("a", 1);
    let rejection = rejection(&format!("{first}{{\"id\":tru}}"));
    let expected = Rejection {
        cause: Cause::Syntax(ErrorKind::BadLiteral),
        record_index: Some(1),
        byte_offset: 6,
        input_offset: first.len() + 6,
    };
    assert_eq!((rejection, rejection.category()), (expected, Category::MalformedJson));
}

#[test]
fn a_repeated_id_takes_its_place_in_the_order_of_checks() {
    let max = i64::MAX as u64;
    let many: String = (0..255).map(|id| record(&id.to_string(), 0)).collect();
    let cases = [
        (record("a", 1) + &record("a", 1) + "?", Cause::DuplicateId { first: 0 }, 1),
        (record("b", 0) + &record("a", 1) + &record("a", max), Cause::DuplicateId { first: 1 }, 2),
        (record("a", 1) + &record("b", max) + &record("a", 0), Cause::Overflow, 1),
        (record("a", 1) + &record("slow-vendor", 1) + &record("a", 1), Cause::ProviderTimeout, 1),
        (record("a", 1) + &record("a", max + 1), Cause::QuantityOutOfRange, 1),
        (record("0", 1) + &many, Cause::DuplicateId { first: 0 }, 1),
        (record("0", 1) + &many + "\n", Cause::TooManyRecords, 256),
    ];
    for (input, cause, index) in cases {
        let rejection = rejection(&input);
        assert_eq!((rejection.cause, rejection.record_index), (cause, Some(index)), "{input}");
    }
}

#[test]
fn a_long_line_is_too_long_wherever_its_reading_stops() {
    let record = record("a", 1);
    for len in (513..1100).chain([60_000]) {
        let blanks = " ".repeat(len + 1 - record.len());
        for line in [
            format!("{blanks}{record}"),
            record.replace('\n', &blanks),
            record.replacen('a', &format!(r"\t{blanks}"), 1),
        ] {
            let rejection = rejection(&format!("{record}{line} "));
            assert_eq!(
                (rejection.cause, rejection.record_index, rejection.byte_offset),
                (Cause::LineTooLong, Some(1), 512)
            );
        }
    }
}

#[test]
fn lines_are_appended_and_a_batch_leaves_nothing_behind() {
    let batches = [
        record(r"\u0061", 5) + &record("b", 1),
        record("b", 1) + &record("b", 1),
        record("b", 2) + &record("a", 1),
    ];
    let (mut reused, mut together, mut apart) = (Normalizer::new(), b"kept,".to_vec(), b"kept,".to_vec());
    for batch in batches.iter().chain([&String::new()]) {
        let mut line = Vec::new();
        assert_eq!(
            reused.normalize(batch.as_bytes(), &mut together),
            Normalizer::new().normalize(batch.as_bytes(), &mut line)
        );
        apart.extend(line);
    }
    assert_eq!(together, apart);
}

fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap()
}

fn escaped(text: &str) -> String {
    format!("\"{}\"", text.encode_utf16().map(|unit| format!(r"\u{unit:04x}")).collect::<String>())
}

/// A record, and the choices that spell it.
#[derive(Debug)]
struct Spelt {
    id: String,
    label: String,
    quantity: u64,
    order: Vec<usize>,
    blank: String,
    escape: bool,
}

fn spelt() -> impl Strategy<Value = Spelt> {
    let order = prop_oneof![Just(vec![0, 1, 2]), Just(vec![0, 1, 2]).prop_shuffle()];
    let label = prop_oneof!["[a-z ]{0,40}", r#"[ \t\n\r\x0C\\"nt/é😀]{0,12}"#];
    let quantity = (any::<u64>(), 8..64).prop_map(|(bits, shift)| bits >> shift);
    (r#"[a-c\\"é ]{0,4}"#, label, quantity, order, "(|||[ \t\r]{1,2})", prop::bool::weighted(0.2)).prop_map(
        |(id, label, quantity, order, blank, escape)| Spelt { id, label, quantity, order, blank, escape },
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_line_depends_on_the_records_and_not_on_their_spelling(
        records in prop::collection::vec(spelt(), 1..8),
        enrich: bool,
        final_newline: bool,
    ) {
        let (mut lines, mut outputs, mut table) = (Vec::new(), Vec::new(), Vec::new());
        for (index, Spelt { id, label, quantity, order, blank, escape }) in records.iter().enumerate() {
            let (id, spell) = (format!("{id}{index}"), if *escape { escaped } else { quoted });
            let values = [("id", spell(&id)), ("label", spell(label)), ("quantity", quantity.to_string())];
            let member = |&at: &usize| ["", &quoted(values[at].0), ":", &values[at].1, ""].join(blank);
            lines.push(format!("{blank}{{{}}}{blank}", order.iter().map(member).collect::<Vec<_>>().join(",")));

            let label = quoted(label.trim_matches([' ', '\t', '\n', '\r']));
            let category = if enrich { format!(r#","category":{index}"#) } else { String::new() };
            outputs.push(format!(r#"{{"id":{},"label":{label},"quantity":{quantity}{category}}}"#, quoted(&id)));
            table.push((id, Lookup::Found(index as u64)));
        }
        let fixture = table.iter().map(|(id, lookup)| (id.as_str(), *lookup)).collect();
        let mut normalizer = if enrich { Normalizer::enriching(fixture) } else { Normalizer::new() };
        let mut out = Vec::new();
        normalizer.normalize((lines.join("\n") + if final_newline { "\n" } else { "" }).as_bytes(), &mut out).unwrap();

        let (count, total) = (records.len(), records.iter().map(|record| record.quantity).sum::<u64>());
        let expected = format!(r#"{{"status":"ok","count":{count},"total_quantity":{total},"records":[{}]}}"#, outputs.join(","));
        prop_assert_eq!(String::from_utf8(out).unwrap(), expected + "\n");
    }
}
