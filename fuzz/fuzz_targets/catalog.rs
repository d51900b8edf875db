//! An accepted batch gives the line that serde_json builds from it. A rejected one has a real place, is
//! accepted up to that line, and fails there again with nothing after it.
#![no_main]

use std::collections::HashSet;

use serde_json::Value;
use tribunal_normalizer::catalog::{Category, Cause, Fixture, Lookup, Normalizer, Rejection};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check(input, None);
    check(input, Some(Fixture::default()));
    assert!(Fixture::from_json(input).err().is_none_or(|error| error.offset <= input.len()));
});

fn check(input: &[u8], fixture: Option<Fixture>) {
    let mut normalizer = fixture.clone().map_or_else(Normalizer::new, Normalizer::enriching);
    let mut out = Vec::new();
    let body = input.strip_suffix(b"\n").unwrap_or(input);
    let lines: Vec<&[u8]> = body.split(|&byte| byte == b'\n').filter(|_| !body.is_empty()).collect();
    match normalizer.normalize(input, &mut out) {
        Ok(()) => assert_eq!(String::from_utf8(out).unwrap(), success_line(&lines, fixture)),
        Err(Rejection { cause: Cause::BatchTooLarge, .. }) => assert!(input.len() > 65_536),
        Err(Rejection { cause: Cause::TooManyRecords, .. }) => assert!(lines.len() > 256),
        Err(rejection) => {
            let (line, start) =
                (lines[rejection.record_index.unwrap()], rejection.input_offset - rejection.byte_offset);
            assert!(lines.len() <= 256 && rejection.byte_offset <= line.len());
            assert_eq!(line.as_ptr(), input[start..].as_ptr());
            assert_eq!(serde_json::from_slice::<Value>(&out).unwrap()["byte_offset"], rejection.byte_offset);
            let parsed = serde_json::from_slice::<Value>(line);
            if rejection.category() == Category::MalformedJson
                && line.iter().filter(|byte| b"[{".contains(byte)).count() <= 8
            {
                assert!(!parsed.is_ok_and(|value| value.is_object()));
            }
            assert_eq!(normalizer.normalize(&input[..start], &mut out), Ok(()));
            if !line.is_empty() {
                assert_eq!(normalizer.normalize(&input[..start + line.len()], &mut out), Err(rejection));
            }
        }
    }
}

fn success_line(lines: &[&[u8]], fixture: Option<Fixture>) -> String {
    let (mut ids, mut total, mut records) = (HashSet::new(), 0_i64, Vec::new());
    for line in lines {
        let record: Value = serde_json::from_slice(line).unwrap();
        let [id, label] = ["id", "label"].map(|key| record[key].as_str().unwrap());
        // serde_json reads `-0` as a float.
        let quantity = if record["quantity"] == 0.0 { 0 } else { record["quantity"].as_i64().unwrap() };
        assert!(line.len() <= 512 && record.as_object().unwrap().len() == 3 && quantity >= 0);
        assert!((1..=64).contains(&id.len()) && label.len() <= 256 && ids.insert(id.to_owned()));
        total = total.checked_add(quantity).unwrap();
        let category = match fixture.as_ref().map(|fixture| fixture.lookup(id)) {
            None => String::new(),
            Some(Lookup::Found(code)) => format!(r#","category":{code}"#),
            Some(Lookup::Missing) => r#","category":null"#.to_owned(),
            Some(failure) => panic!("accepted despite {failure:?}"),
        };
        let [id, label] = [id, label.trim_matches([' ', '\t', '\n', '\r'])].map(Value::from);
        records.push(format!(r#"{{"id":{id},"label":{label},"quantity":{quantity}{category}}}"#));
    }
    let (count, records) = (lines.len(), records.join(","));
    assert!(count <= 256);
    format!(r#"{{"status":"ok","count":{count},"total_quantity":{total},"records":[{records}]}}"#) + "\n"
}
