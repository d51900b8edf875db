//! A page's addresses, and the tags that its filter selects rows by. `page.js` reads both.

use std::collections::HashMap;

/// The tags of one page, such as `covers:CNORM-029`. A row names its own by number, which keeps a large page small.
#[derive(Default)]
pub struct Tags(HashMap<String, usize>);

impl Tags {
    /// The value of a row's `data-tags`.
    pub fn of(&mut self, tags: impl IntoIterator<Item = String>) -> String {
        let number = |tag| {
            let next = self.0.len();
            self.0.entry(tag).or_insert(next).to_string()
        };
        Vec::from_iter(tags.into_iter().map(number)).join(" ")
    }

    /// All of them in order of number, as JSON.
    pub fn json(&self) -> String {
        let mut tags = Vec::from_iter(self.0.keys());
        tags.sort_by_key(|tag| self.0[*tag]);
        serde_json::json!(tags).to_string()
    }
}

pub fn tag(kind: &str, value: impl std::fmt::Display) -> String {
    format!("{kind}:{value}")
}

/// The address at which the page shows the rows that have all these tags.
pub fn filtered(tags: impl IntoIterator<Item = String>) -> String {
    let term = |tag: String| match tag.contains(|c: char| c.is_whitespace() || c == '"') {
        true => format!("\"{}\"", tag.replace('"', "\"\"")),
        false => tag,
    };
    address("filter", &Vec::from_iter(tags.into_iter().map(term)).join(" "))
}

/// The address of the element whose id is `show=NAME`. So a browser finds it even with no script.
pub fn showing(name: &str) -> String {
    address("show", name)
}

fn address(key: &str, value: &str) -> String {
    let Ok(encoded) = askama::filters::urlencode(value);
    format!("#{key}={}", encoded.to_string().replace("%3A", ":"))
}
