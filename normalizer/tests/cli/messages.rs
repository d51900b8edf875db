//! What stderr says about a rejected input.

use crate::{CONTEXT, PREVIEW, RECORD, run};

fn message(contract: &str, input: impl AsRef<[u8]>) -> String {
    let run = run(&[contract], input);
    assert_eq!((run.code, run.stdout.lines().count()), (1, 1), "{}", run.stderr);
    run.stderr
}

fn assert_hint(contract: &str, input: impl AsRef<[u8]>, words: &str) {
    let message = message(contract, input);
    assert!(message.split_once("hint: ").is_some_and(|(_, hint)| hint.contains(words)), "{words}: {message}");
}

#[test]
fn a_message_has_the_cause_the_place_an_excerpt_and_a_hint() {
    let run = run(&["catalog"], format!("{RECORD}\n{}", r#"{"id":"茶","label":"é","quantity":"2"}"#));
    assert_eq!(
        run.stdout,
        "{\"status\":\"error\",\"category\":\"schema\",\"record_index\":1,\"byte_offset\":36}\n"
    );
    let expected = r#"rejected: `quantity` must be an integer
  at <stdin>, line 2, column 34
  | {"id":"茶","label":"é","quantity":"2"}
  |                                   ^
  hint: this is a quoted number; write it without the quotes
"#;
    assert_eq!(run.stderr, expected);
}

#[test]
fn forms_that_only_a_catalog_forbids_are_named() {
    let many = |separator: &str| vec![RECORD; 300].join(separator);
    let cases = [
        (format!("\u{FEFF}{RECORD}"), "starts with a byte-order mark"),
        (format!("{RECORD}\n\u{FEFF}{RECORD}"), "files are joined"),
        (format!("{RECORD}\n\n"), "blank line"),
        (format!("{RECORD}\r\n\r\n"), "blank line"),
        (format!("[\n  {RECORD}\n]\n"), "JSON array"),
        (format!("[\n{}\n]\n", many(",\n")), "JSON array"),
        (format!("[{}]", many(",")), "JSON array"),
        (RECORD.replace('{', "{\r\n  "), "pretty-printed"),
        (RECORD.replace(',', ",\n"), "pretty-printed"),
        (format!("{RECORD},\n{RECORD}"), "remove the comma"),
        (format!("{RECORD}{RECORD}"), "line of its own"),
        (many("\r"), "bare carriage return"),
        (RECORD.replace("\"id\"", r#""\u0069d""#), "escapes"),
        (RECORD.replace("\"widget-1\"", "17"), "put it in double quotes"),
        ("id,label,quantity\n".to_owned(), "a line looks like"),
    ];
    for (input, words) in cases {
        assert_hint("catalog", input, words);
    }
}

#[test]
fn forms_that_every_contract_forbids_are_named() {
    let context = CONTEXT.replace("}}", r#"},"policy":{"id":"Tea"},"signals":{"domain_age_days":2}}"#);
    let edits = [
        (":2}", ":\"2\"}", "quoted number"),
        (":2}", ":2.0}", "no fraction"),
        (":2}", ":02}", "leading zeros"),
        (":2}", ":2,000}", "thousands"),
        (":2}", ":2,}", "trailing comma"),
        (":2}", ":NaN}", "NaN"),
        (":2}", ":2 /* two */}", "no comments"),
        (":2}", ":\u{A0}2}", "no-break"),
        ("\"", "'", "single quotes"),
        ("{\"", "{“", "typographic"),
        ("{\"", "{", "key in double quotes"),
        ("Tea", r"C:\Tea", "backslash"),
        ("Tea", "A\tB", "tab"),
        ("Tea", "6\" nail", "quote inside a string"),
    ];
    for (contract, valid) in [("catalog", RECORD), ("context", &context), ("preview", PREVIEW)] {
        for (from, to, words) in edits {
            assert_hint(contract, valid.replace(from, to), words);
        }
        assert_hint(contract, &valid[..20], "cut off");
        assert_hint(contract, format!("[{valid}]"), "JSON array");
        assert_hint(
            contract,
            valid.bytes().map(|byte| if byte == b'T' { 0xE9 } else { byte }).collect::<Vec<_>>(),
            "Windows-1252",
        );
        for text in [valid.to_owned(), format!("\u{FEFF}{valid}")] {
            for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_hint(contract, text.encode_utf16().flat_map(bytes).collect::<Vec<_>>(), "UTF-16");
            }
        }
    }
    assert_hint("preview", "", "--absent");
}

#[test]
fn input_cannot_drive_the_terminal_or_flood_it() {
    let hostile = "\u{1B}[2J\u{7}\u{9B}\u{202E}\r".repeat(3);
    let key = serde_json::to_string(&hostile.repeat(500)).unwrap();
    let messages = [
        message("catalog", &hostile),
        message("catalog", b"\xFF\x9B".repeat(5000)),
        message("preview", &hostile),
        message("context", format!("{{{key}:1}}")),
    ];
    for message in messages {
        assert!(message.chars().all(|character| matches!(character, ' '..='~' | '\n')), "{message:?}");
        assert!(message.len() < 2000 && message.contains('\\'), "{message}");
    }
}

#[test]
fn a_context_message_shows_keys_and_no_value() {
    for value in ["\"hunter2\"", "[\"hunter2\"]", "\"hunter2", "hunter2", "\"hunter2\",\"kind\":\"hunter2\""]
    {
        let message = message("context", CONTEXT.replace("\"agent\"", value));
        assert!(!message.contains("hunter") && !message.contains("2.0"), "{message}");
        assert!(message.contains("line 1, column "), "{message}");
    }
    let message = message("context", format!("\u{FEFF}{}", CONTEXT.replace("agent", "robot")));
    let expected = "rejected: the value must be one of: agent, human, service, unknown
  at <stdin>, line 1, column 40
  field: /subject/kind
";
    assert_eq!(message, expected);
}
