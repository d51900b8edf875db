//! The readers of the notation and the wire never panic, and whatever they accept survives both spellings.
#![no_main]

use tribunal_bridge::value::{Calls, Reply};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(reply) = Reply::from_json(input) {
        assert_survives(reply);
    }
    if let Ok(calls) = Calls::from_json(input) {
        assert_eq!(Calls::from_json(&calls.to_json()), Ok(calls));
    }
    let Ok(text) = str::from_utf8(input) else { return };
    if let Ok(reply) = Reply::parse(text) {
        assert_survives(reply);
    }
    // The oracle may have all the words that start a standard name, or none.
    for is_own in [true, false] {
        let parse = |text: &str| Calls::parse_with(text, None, &|_| is_own);
        if let Ok(calls) = parse(text) {
            assert_eq!(parse(&calls.to_string()).as_ref(), Ok(&calls));
            assert_eq!(Calls::from_json(&calls.to_json()), Ok(calls));
        }
    }
});

fn assert_survives(reply: Reply) {
    assert_eq!(Reply::parse(&reply.to_string()).as_ref(), Ok(&reply));
    assert_eq!(Reply::from_json(&reply.to_json()), Ok(reply));
}
