//! Outside vectors, which are kept beside the repository: JSONTestSuite and the examples of RFC 8785.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{canonical_in_open_object, read};

fn vectors(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/vectors").join(folder)
}

#[test]
#[ignore = "needs ../shared"]
fn shared_json_parsing() {
    let (mut accepted, mut refused) = (0, 0);
    for file in fs::read_dir(vectors("json-parsing/files")).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        let parsed = read(&fs::read(file.path()).unwrap()).is_some();
        if name.starts_with("y_") {
            assert!(parsed, "{name} must parse");
            accepted += 1;
        } else if name.starts_with("n_") {
            assert!(!parsed, "{name} must not parse");
            refused += 1;
        }
    }
    assert!(accepted > 0 && refused > 0);
}

/// The context also trims strings, composes them and drops null members, and RFC 8785 does not. So the
/// writer is driven directly.
#[test]
#[ignore = "needs ../shared"]
fn shared_rfc8785() {
    use tribunal_normalizer::json::{Storage, Value, write};
    fn canonical(value: Value, out: &mut Vec<u8>) {
        if let Some(members) = value.members() {
            let mut members: Vec<_> = members.collect();
            members.sort_by(|left, right| write::key_order(left.key, right.key));
            out.push(b'{');
            for member in members {
                write::string(out, member.key);
                out.push(b':');
                canonical(member.value, out);
                out.push(b',');
            }
            write::close(out, b'}');
        } else if let Some(items) = value.items() {
            out.push(b'[');
            for item in items {
                canonical(item, out);
                out.push(b',');
            }
            write::close(out, b']');
        } else if let Some(text) = value.as_str() {
            write::string(out, text);
        } else if let Some(number) = value.as_f64() {
            write::double(out, number);
        } else {
            write::literal(out, value.as_bool());
        }
    }
    let pair = |name| {
        ["input", "output"]
            .map(|side| fs::read_to_string(vectors(&format!("rfc8785/{side}/{name}.json"))).unwrap())
    };
    for name in ["arrays", "french", "structures", "unicode", "values", "weird"] {
        let [input, output] = pair(name);
        let mut out = Vec::new();
        canonical(Storage::default().read(&input, 0, 32).unwrap().root(), &mut out);
        assert_eq!(String::from_utf8(out).unwrap(), output, "{name}");
    }
    // These hold nothing that the context's treatments change.
    for [input, output] in ["french", "structures", "weird"].map(pair) {
        assert_eq!(canonical_in_open_object(&input), Ok(output));
    }
    assert_eq!(canonical_in_open_object(&pair("values")[0]), Err("/signals/onchain/v/numbers/1".to_owned()));
}
