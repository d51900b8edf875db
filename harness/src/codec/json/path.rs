//! Names the JSON value at a byte offset.

use super::{Kind, Node};
use crate::util::escape;

/// Keeps a path short whatever the document.
const MAX_STEPS: usize = 16;
const MAX_KEY: usize = 40;

/// A path such as `$.records[2].label` to the innermost value at `offset`, if `bytes` is JSON or the line
/// there is. A key counts as part of its value.
pub fn path_at(bytes: &[u8], offset: usize) -> Option<String> {
    let text = str::from_utf8(bytes).ok()?;
    descend(text, offset).or_else(|| {
        let start = memchr::memrchr(b'\n', bytes.get(..offset)?).map_or(0, |at| at + 1);
        descend(text[start..].lines().next()?, offset - start)
    })
}

fn descend(text: &str, offset: usize) -> Option<String> {
    let root = Node::parse(text).ok().filter(|root| root.span.contains(&offset))?;
    let (mut node, mut path) = (&root, "$".to_owned());
    for _ in 0..MAX_STEPS {
        let step = match &node.kind {
            Kind::Object(members) => members
                .iter()
                .find(|(key, value)| (key.span.start..=value.span.end).contains(&offset))
                .map(|(key, value)| (key_step(key.raw(text)), value)),
            // The byte just after a value counts too: that is where a longer number differs.
            Kind::Array(items) => (items.iter().enumerate())
                .find(|(_, item)| (item.span.start..=item.span.end).contains(&offset))
                .map(|(index, item)| (format!("[{index}]"), item)),
            _ => None,
        };
        let Some((step, inner)) = step else { break };
        path += &step;
        node = inner;
    }
    Some(path)
}

/// The part of a path that leads to the member with this key, which is given as JSON.
pub fn key_step(quoted: &str) -> String {
    let key = &quoted[1..quoted.len() - 1];
    if key.len() > MAX_KEY {
        format!("[\"{}…\"]", escape::prose(&key[..key.floor_char_boundary(MAX_KEY)]))
    } else if !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        format!(".{key}")
    } else {
        format!("[{}]", escape::prose(quoted))
    }
}

#[cfg(test)]
mod tests {
    use super::path_at;

    #[test]
    fn names_the_innermost_value() {
        let text = "{\"a\":[1,{\"b c\":\"xyz\"}],\"n\":12}\n";
        let at = |needle| path_at(text.as_bytes(), text.find(needle).unwrap());
        assert_eq!(at("y").unwrap(), "$.a[1][\"b c\"]");
        assert_eq!(at("}\n").unwrap(), "$.n");
        assert_eq!(at("\n"), None);
    }

    #[test]
    fn reads_one_line_of_json_lines_and_nothing_of_prose() {
        assert_eq!(path_at(b"{\"a\":1}\n{\"b\":2}\n", 13).unwrap(), "$.b");
        assert_eq!(path_at(b"plain text", 3), None);
    }
}
