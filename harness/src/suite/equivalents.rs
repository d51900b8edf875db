//! `equivalent-mutants.toml`: the mutants that no input can tell from the oracle, each with its reason.

use std::collections::HashMap;
use std::fmt::Write;

use serde::Deserialize;
use toml::Spanned;
use tribunal_bridge::mutation::Survey;

use super::Suite;
use crate::util::source::Source;
use crate::util::{Result, escape, files};

pub const FILE: &str = "equivalent-mutants.toml";

/// Names a mutant by its code, so that comments, indentation and edits to other lines do not change it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub file: String,
    pub within: String,
    pub original: String,
    pub mutant: String,
    /// Tells apart mutants that are alike in all the rest, from 1.
    occurrence: usize,
}

impl Key {
    pub fn of_all(survey: &Survey) -> Vec<Self> {
        let mut seen = HashMap::new();
        let keys = survey.mutants.iter().map(|it| {
            let (file, within) = (survey.files[it.file].label.clone(), it.scope.clone());
            let [original, mutant] = it.code.clone();
            let key = Self { file, within, original, mutant, occurrence: 1 };
            Self { occurrence: *seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1), ..key }
        });
        keys.collect()
    }

    /// Its entry, with the reason left for a person to give. It is safe to show.
    pub fn entry(&self) -> String {
        let Self { file, within, original, mutant, occurrence } = self;
        let mut entry = "[[equivalent]]\n".to_owned();
        for (name, text) in [("file", file), ("within", within), ("original", original), ("mutant", mutant)] {
            let _ = writeln!(entry, "{name} = {}", quote(text));
        }
        if *occurrence > 1 {
            let _ = writeln!(entry, "occurrence = {occurrence}");
        }
        entry + "reason = \"\"\n"
    }
}

/// A TOML string on one line, which reads as the code does wherever that is safe.
fn quote(text: &str) -> String {
    if escape::prose(text) == text {
        match (text.contains(['"', '\\']), text.contains('\'')) {
            (false, _) => return format!("\"{text}\""),
            (true, false) => return format!("'{text}'"),
            (true, true) if !text.contains("'''") => return format!("'''{text}'''"),
            (true, true) => {}
        }
    }
    let spell = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c == '#' || escape::is_invisible(c) => format!("\\U{:08x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(spell).collect::<String>())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    equivalent: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    file: String,
    within: String,
    original: String,
    mutant: String,
    occurrence: Option<usize>,
    reason: Spanned<String>,
}

/// One entry of the list.
pub struct Listing {
    pub key: Key,
    pub reason: String,
    /// Its file and line.
    pub location: String,
}

#[derive(Default)]
pub struct Equivalents(pub Vec<Listing>);

impl Equivalents {
    /// A suite without the file lists none.
    pub fn read(suite: &Suite) -> Result<Self> {
        let (path, mut list) = (suite.dir.join(FILE), Self::default());
        if !files::exists(&path)? {
            return Ok(list);
        }
        let source = Source::read(&path)?;
        for entry in source.parse_toml::<Written>()?.equivalent {
            let start = entry.span().start;
            let Entry { file, within, original, mutant, occurrence, reason } = entry.into_inner();
            let [original, mutant] =
                [original, mutant].map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
            let key = Key { file, within, original, mutant, occurrence: occurrence.unwrap_or(1) };
            if reason.get_ref().trim().is_empty() {
                let message = "give the reason why no input can tell this mutant from the oracle";
                return Err(source.error(reason.span().start, message));
            } else if let Some(first) = list.find(&key) {
                return Err(
                    source.error(start, format!("this mutant is listed already, at {}", first.location))
                );
            }
            let location = format!("{}:{}", source.label, source.text[..start].matches('\n').count() + 1);
            list.0.push(Listing { key, reason: reason.into_inner(), location });
        }
        Ok(list)
    }

    pub fn find(&self, key: &Key) -> Option<&Listing> {
        self.0.iter().find(|listing| listing.key == *key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_code_is_quoted_safely_and_reads_back() {
        for text in ["a < b", "'a'", r#"b"\n""#, r#""'" + 'a'"#, r#"'''"'''"#, "\x1b[0m \u{202e}\\", "##[x]"]
        {
            let quoted = quote(text);
            assert_eq!(escape::prose(&quoted), quoted);
            assert_eq!(format!("it = {quoted}").parse::<toml::Table>().unwrap()["it"].as_str(), Some(text));
        }
    }
}
