//! Whatever is written reads back as itself, and no text makes a reader panic.

use tribunal_bridge::value::{Calls, Reply, Value};

use crate::generate::{Generator, Kinds};

#[test]
fn any_value_survives_the_notation_and_the_wire() {
    for value in Generator::samples(3000, Kinds::Answers, |it| it.value(4)) {
        let text = value.to_string();
        assert!(!text.contains(['\n', '\r']), "{text}");
        assert_eq!(Value::parse(&text).as_ref(), Ok(&value), "{text}");
        assert_eq!(Value::from_json(&value.to_json()), Ok(value), "{text}");
    }
}

#[test]
fn any_call_survives_the_notation_and_the_wire() {
    for calls in Generator::samples(1500, Kinds::Standard, Generator::calls) {
        let text = calls.to_string();
        assert_eq!(
            Calls::parse_with(&text, None, &|word| matches!(word, "iter" | "fractions")).as_ref(),
            Ok(&calls),
            "{text}"
        );
        assert_eq!(Calls::from_json(&calls.to_json()), Ok(calls), "{text}");
    }
}

#[test]
fn any_reply_survives_the_notation_and_the_wire() {
    for reply in Generator::samples(2000, Kinds::Answers, Generator::reply) {
        let text = reply.to_string();
        assert_eq!(Reply::parse(&text).as_ref(), Ok(&reply), "{text}");
        assert_eq!(Reply::from_json(&reply.to_json()), Ok(reply), "{text}");
    }
}

/// The text with a few pieces cut out or put in.
fn damaged(generator: &mut Generator, mut text: String) -> String {
    let pieces = [
        "",
        "",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        "<",
        ">",
        ",",
        ":",
        ";",
        ".",
        "=",
        "-",
        "'",
        "\"",
        "'''",
        "`",
        "\\",
        "\n",
        "\r",
        "#",
        "0",
        "1e9",
        "j",
        "_",
        "é",
        " not ",
        " with ",
        "None",
        "null",
        "b",
        "\\x",
        "\\ud800",
        "()",
        "timezone.utc",
    ];
    for _ in 0..generator.rng.usize(1..3) {
        let start = text.floor_char_boundary(generator.rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + generator.rng.usize(..3));
        text.replace_range(start..end, generator.pick(&pieces));
    }
    text
}

#[test]
fn damaged_notation_is_refused_or_reads_as_something_that_survives() {
    let texts = Generator::samples(4000, Kinds::Answers, |it| {
        let text = if it.rng.bool() { it.reply().to_string() } else { it.calls().to_string() };
        damaged(it, text)
    });
    let (mut replies, mut cases) = (0, 0);
    for text in texts {
        if let Ok(reply) = Reply::parse(&text) {
            assert_eq!(Reply::parse(&reply.to_string()).as_ref(), Ok(&reply), "{text}");
            assert_eq!(Reply::from_json(&reply.to_json()), Ok(reply), "{text}");
            replies += 1;
        }
        if let Ok(calls) = Calls::parse(&text, None) {
            assert_eq!(Calls::parse(&calls.to_string(), None).as_ref(), Ok(&calls), "{text}");
            assert_eq!(Calls::from_json(&calls.to_json()), Ok(calls), "{text}");
            cases += 1;
        }
    }
    assert!(replies > 100 && cases > 100, "only {replies} replies and {cases} cases were read");
}

#[test]
fn a_damaged_reply_on_the_wire_is_refused_or_can_be_frozen() {
    let texts = Generator::samples(4000, Kinds::Answers, |it| {
        let json = if it.rng.u8(..4) > 0 { it.reply().to_json() } else { it.calls().to_json() };
        damaged(it, String::from_utf8(json).unwrap())
    });
    let mut replies = 0;
    for text in texts {
        if let Ok(calls) = Calls::from_json(text.as_bytes()) {
            assert_eq!(Calls::from_json(&calls.to_json()), Ok(calls), "{text}");
        }
        if let Ok(reply) = Reply::from_json(text.as_bytes()) {
            assert_eq!(Reply::parse(&reply.to_string()), Ok(reply), "{text}");
            replies += 1;
        }
    }
    assert!(replies > 100, "only {replies} replies were read");
}
