//! The reader accepts what serde_json accepts, with the same values, and the writer spells strings as it does.
#![no_main]

use serde_json::Value;
use tribunal_normalizer::json::{self, Kind, Reader, Storage, write};

/// serde_json's own limit.
const DEPTH: usize = 127;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    assert_eq!(json::find_invalid_utf8(input), str::from_utf8(input).err().map(|error| error.valid_up_to()));
    let mut reader: Reader = Reader::new(input, 0);
    let skipped = reader.skip_value(DEPTH, &mut Vec::new()).and_then(|()| reader.finish());
    assert!(skipped.err().is_none_or(|error| error.offset <= input.len()));

    let Ok(text) = str::from_utf8(input) else { return };
    let mut storage = Storage::default();
    let document = storage.read(text, 0, DEPTH);
    assert_eq!(document.map(drop), skipped);
    match (document, serde_json::from_str::<Value>(text)) {
        // Of a repeated key, serde_json keeps only the last value.
        (Ok(document), Ok(_)) if document.repeated_key().is_some() => {}
        (Ok(document), Ok(theirs)) => compare(document.root(), &theirs, input),
        (Ok(_), Err(error)) => assert!(error.to_string().starts_with("number out of range"), "{error}"),
        (Err(error), Ok(_)) => panic!("only serde_json accepts it: {error}"),
        (Err(_), Err(_)) => {}
    }
});

fn compare(ours: json::Value, theirs: &Value, input: &[u8]) {
    match theirs {
        Value::Null => assert!(ours.is_null()),
        Value::Bool(flag) => assert_eq!(ours.as_bool(), Some(*flag)),
        Value::Number(number) => {
            assert_eq!(ours.as_f64(), number.as_f64());
            if let Some(natural) = number.as_i64().and_then(|integer| u64::try_from(integer).ok()) {
                assert_eq!(ours.as_number().unwrap().natural_up_to(i64::MAX as u64), Some(natural));
            }
        }
        Value::String(text) => {
            assert_eq!(ours.as_str(), Some(text.as_str()));
            let (mut reader, mut buffer, mut written) =
                (Reader::<false>::new(input, ours.offset()), vec![], vec![]);
            assert!(reader.is_at(Kind::String));
            let respelt = reader.canonical_string(&mut buffer).unwrap().of(input, &buffer);
            write::string(&mut written, text);
            assert_eq!(written, serde_json::to_vec(text).unwrap());
            assert_eq!((respelt, write::decoded_len(respelt)), (&written[1..written.len() - 1], text.len()));
        }
        Value::Array(items) => {
            assert_eq!(ours.items().unwrap().count(), items.len());
            ours.items().unwrap().zip(items).for_each(|(ours, theirs)| compare(ours, theirs, input));
        }
        Value::Object(members) => {
            assert_eq!(ours.members().unwrap().count(), members.len());
            ours.members().unwrap().for_each(|member| compare(member.value, &members[member.key], input));
        }
    }
}
