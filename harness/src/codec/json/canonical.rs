//! The one spelling of a JSON value, for suites whose output is JSON.

use super::{Kind, Node, decode_string};
use crate::util::Result;

/// Rewrites `bytes` with no blanks, keys in code point order, the fewest escapes, integers exact, and
/// other numbers as the nearest double with a point or an exponent. An error quotes nothing from them.
pub fn canonical(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let text = str::from_utf8(bytes).map_err(|error| format!("not UTF-8 at byte {}", error.valid_up_to()))?;
    let root = Node::parse(text).map_err(|error| format!("{} at byte {}", error.message, error.offset))?;
    let mut out = Vec::with_capacity(bytes.len());
    write(&root, text, &mut out)?;
    Ok(out)
}

fn write(node: &Node, text: &str, out: &mut Vec<u8>) -> Result<(), String> {
    let raw = node.raw(text);
    match &node.kind {
        Kind::Object(members) => {
            let mut sorted: Vec<_> =
                members.iter().map(|(key, value)| (decode_string(key.raw(text)), key, value)).collect();
            sorted.sort_by(|a, b| a.0.cmp(&b.0));
            if let Some(pair) = sorted.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(format!("a repeated key at byte {}", pair[1].1.span.start));
            }
            out.push(b'{');
            for (index, (key, _, value)) in sorted.iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                write_string(key, out);
                out.push(b':');
                write(value, text, out)?;
            }
            out.push(b'}');
        }
        Kind::Array(items) => {
            out.push(b'[');
            for (index, item) in items.iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                write(item, text, out)?;
            }
            out.push(b']');
        }
        Kind::String => write_string(&decode_string(raw), out),
        Kind::Number if raw.contains(['.', 'e', 'E']) => match raw.parse::<f64>() {
            // The spelling is stored in manifests, so it comes from the standard library, which keeps it.
            Ok(value) if value.is_finite() => out.extend(format!("{value:?}").bytes()),
            _ => return Err(format!("a number too large for a double at byte {}", node.span.start)),
        },
        Kind::Number if raw == "-0" => out.push(b'0'),
        Kind::Number | Kind::Literal => out.extend(raw.bytes()),
    }
    Ok(())
}

fn write_string(mut rest: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    while let Some(chunk) = rest.utf8_chunks().next() {
        let quoted = serde_json::to_vec(chunk.valid()).expect("a string is JSON");
        out.extend(&quoted[1..quoted.len() - 1]);
        let [_, middle, last, after @ ..] = &rest[chunk.valid().len()..] else { break };
        let surrogate = 0xd000 | u16::from(middle & 0x3f) << 6 | u16::from(last & 0x3f);
        out.extend(format!("\\u{surrogate:x}").bytes());
        rest = after;
    }
    out.push(b'"');
}

#[cfg(test)]
mod tests {
    fn canonical(text: &str) -> Result<String, String> {
        super::canonical(text.as_bytes()).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn spelling_and_order_do_not_matter() {
        let text = r#" {"\ud83d\ude00": [1, 1.00, 1E0, -0, -0.0, 1e-7], "\uffff": "\/\u00e9\n\u001F", "": {}}
"#;
        let expected = "{\"\":{},\"\u{ffff}\":\"/é\\n\\u001f\",\"😀\":[1,1.0,1.0,0,-0.0,1e-7]}";
        assert_eq!(canonical(text).unwrap(), expected);
        assert_eq!(canonical(expected).unwrap(), expected);
    }

    #[test]
    fn integers_and_lone_surrogates_stay_exact() {
        let text = r#"[123456789012345678901234567890,9007199254740993,"a\udc00\ud800b\ud800\ud800\n"]"#;
        assert_eq!(canonical(text).unwrap(), text);
    }

    #[test]
    fn what_has_no_one_value_is_refused() {
        assert!(canonical(r#"[{"a":1,"\u0061":1}]"#).unwrap_err().contains("repeated key at byte 8"));
        for text in ["NaN", "[Infinity]", "1e999", "", "1 2", &("[".repeat(1025) + &"]".repeat(1025))] {
            assert!(canonical(text).is_err(), "{text}");
        }
        assert!(canonical(&("[".repeat(1024) + &"]".repeat(1024))).is_ok());
    }
}
