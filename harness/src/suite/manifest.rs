//! Reads a manifest strictly. No message quotes a value, nor any key of a hidden manifest but the known ones.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use tribunal_bridge::{Exception, Outcome, Request};

use super::case::Origin;
use super::{Case, Suite};
use crate::codec::json::{Kind, Node};
use crate::util::source::{Source, read_bytes};
use crate::util::{Error, Result, conflict};

/// The keys of a case, apart from options: three that give the input, then four that give the answer.
pub const CASE_KEYS: [&str; 11] = [
    "input",
    "input_hex",
    "input_file",
    "expected_output",
    "expected_output_hex",
    "expected_output_file",
    "expected_reject",
    "name",
    "covers",
    "pinned",
    "note",
];

/// The keys that give a case's input or its answer.
pub const DATA_KEYS: &[&str] = CASE_KEYS.split_at(7).0;

const CONFLICT: &str = "a merge conflict starts here; `tribunal freeze` keeps the cases of both sides";

/// A manifest's text, with the position of each case in it.
pub struct Manifest {
    pub source: Source,
    /// The value of `cases`.
    pub list: Node,
    is_secret: bool,
}

impl Manifest {
    /// What a new manifest starts from.
    pub fn empty() -> Self {
        let text = "{\n  \"cases\": []\n}\n".to_owned();
        Self::parse(Source { label: String::new(), text, mark: "" }, false).expect("it is a manifest")
    }

    /// `is_secret` keeps unknown keys out of messages: one may be a name or an input in the wrong place.
    pub fn parse(source: Source, is_secret: bool) -> Result<Self> {
        let root = Node::parse(&source.text).map_err(|error| match conflict::sides(&source.text, false) {
            Some(_) => source.error(conflict::first_marker(&source.text).unwrap_or_default(), CONFLICT),
            None => source.syntax_error(error.offset..error.offset, &error.message),
        })?;
        let not_a_manifest = "a manifest is an object with a list of cases: {\"cases\": [...]}";
        let Kind::Object(members) = root.kind else {
            return Err(source.error(root.span.start, not_a_manifest));
        };
        let mut list = None;
        for (name, (key, value)) in key_names(&source, &members)?.into_iter().zip(members) {
            match &*name {
                "cases" if matches!(value.kind, Kind::Array(_)) => list = Some(value),
                "cases" => return Err(source.error(value.span.start, "`cases` must be a list")),
                "schema" => {}
                _ => {
                    let message = format!("{}; {not_a_manifest}", unknown(&name, is_secret));
                    return Err(source.error(key.span.start, message));
                }
            }
        }
        let list = list.ok_or_else(|| source.error(root.span.start, not_a_manifest))?;
        Ok(Self { source, list, is_secret })
    }

    pub fn items(&self) -> &[Node] {
        if let Kind::Array(items) = &self.list.kind { items } else { &[] }
    }

    pub fn cases(&self, suite: &Suite, origin: &Arc<Origin>) -> Result<Vec<Case>> {
        let reader = Reader { source: &self.source, suite, origin, is_secret: self.is_secret };
        let (mut line, mut counted) = (1, 0);
        let read = self.items().iter().map(|item| {
            line +=
                memchr::memchr_iter(b'\n', &self.source.text.as_bytes()[counted..item.span.start]).count();
            counted = item.span.start;
            reader.case(item, line)
        });
        let cases = read.collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::with_capacity_and_hasher(cases.len(), foldhash::fast::RandomState::default());
        match cases.iter().zip(self.items()).find(|(case, _)| !seen.insert(&case.id)) {
            Some((case, item)) => {
                Err(self.source.error(item.span.start, format!("{} repeats an earlier case's name", case.id)))
            }
            None => Ok(cases),
        }
    }
}

/// The data files that a manifest names. It need not be valid: a typing mistake must not unhide them.
pub fn data_file_names(text: &[u8]) -> Vec<String> {
    let mut names = Vec::new();
    let (mut rest, mut is_wanted) = (text, false);
    while let Some(start) = memchr::memchr(b'"', rest) {
        let mut strings = serde_json::Deserializer::from_slice(&rest[start..]).into_iter::<String>();
        let Some(Ok(string)) = strings.next() else {
            rest = &rest[start + 1..];
            continue;
        };
        rest = &rest[start + strings.byte_offset()..];
        let is_file_key = string.ends_with("_file") && DATA_KEYS.contains(&&*string);
        names.extend(is_wanted.then_some(string));
        is_wanted = is_file_key && rest.trim_ascii_start().starts_with(b":");
    }
    names
}

/// An object's decoded keys, none of which may repeat.
pub fn key_names<'s>(source: &'s Source, members: &[(Node, Node)]) -> Result<Vec<Cow<'s, str>>> {
    /// More than the known keys and any sane number of options. It keeps the search for repeats short.
    const MAX_KEYS: usize = 256;
    let mut names = Vec::with_capacity(members.len());
    for (key, _) in members {
        let name = string(source, key, "a key")?;
        if names.contains(&name) {
            let is_known = name == "cases" || CASE_KEYS.contains(&&*name);
            let which = if is_known { format!("the key `{name}`") } else { "this key".to_owned() };
            return Err(source.error(key.span.start, format!("{which} is repeated")));
        } else if names.len() == MAX_KEYS {
            return Err(source.error(key.span.start, format!("an object has over {MAX_KEYS} keys")));
        }
        names.push(name);
    }
    Ok(names)
}

/// Enough of a key to show, and to compare with the known ones.
fn start_of(key: &str) -> &str {
    &key[..key.floor_char_boundary(64)]
}

fn unknown(key: &str, is_secret: bool) -> String {
    if is_secret { "unknown key".to_owned() } else { format!("unknown key `{}`", start_of(key)) }
}

fn string<'s>(source: &'s Source, node: &Node, key: &str) -> Result<Cow<'s, str>> {
    let raw = node.raw(&source.text);
    match node.kind {
        Kind::String if !raw.contains('\\') => Ok(Cow::Borrowed(&raw[1..raw.len() - 1])),
        Kind::String => serde_json::from_str::<String>(raw).map(Cow::Owned).map_err(|_| {
            source.error(node.span.start, format!("`{key}` holds a lone surrogate; give such bytes in hex"))
        }),
        _ => Err(source.error(node.span.start, format!("`{key}` must be a string"))),
    }
}

struct Reader<'a> {
    source: &'a Source,
    suite: &'a Suite,
    origin: &'a Arc<Origin>,
    is_secret: bool,
}

/// Bytes, and the data file that they came from.
type Data = (Vec<u8>, Option<PathBuf>);

impl Reader<'_> {
    fn error(&self, node: &Node, message: impl Into<String>) -> Error {
        self.source.error(node.span.start, message)
    }

    fn case(&self, item: &Node, line: usize) -> Result<Case> {
        let Kind::Object(members) = &item.kind else {
            return Err(self.error(item, "a case must be an object"));
        };
        let (mut name, mut input, mut frozen, mut note, mut answer_file) = (None, None, None, None, None);
        let (mut covers, mut pinned, mut options) = (Vec::new(), false, self.suite.config.options.clone());
        for (key, (key_node, value)) in key_names(self.source, members)?.iter().zip(members) {
            let conflict =
                |keys: &[&str]| self.error(key_node, format!("give only one of `{}`", keys.join("`, `")));
            match &**key {
                "name" => name = Some(string(self.source, value, key)?.into_owned()),
                "note" => note = Some(string(self.source, value, key)?.into_owned()),
                "covers" => covers = self.typed(value, key, "a list of requirement ids")?,
                "pinned" => pinned = self.typed(value, key, "true or false")?,
                "input" | "input_hex" | "input_file" if input.is_some() => {
                    return Err(conflict(&CASE_KEYS[..3]));
                }
                "input" | "input_hex" | "input_file" => {
                    let (bytes, file) = self.data(value, key)?;
                    let read = self.suite.codec.read_input(bytes);
                    input = Some((read.map_err(|why| self.error(value, format!("this input {why}")))?, file));
                }
                "expected_reject" if value.raw(&self.source.text) == "false" => {}
                _ if is_answer_key(key) && frozen.is_some() => return Err(conflict(&CASE_KEYS[3..7])),
                "expected_reject" => frozen = Some(self.rejection(value, key)?),
                _ if is_answer_key(key) => {
                    let (bytes, file) = self.data(value, key)?;
                    (frozen, answer_file) = (Some(self.output(value, bytes)?), file);
                }
                _ if options.values().contains_key(&**key) => {
                    let chosen = self.typed(value, key, options.values()[&**key].type_name())?;
                    let changed = self.suite.config.set_option(&options, key, chosen);
                    options = changed.map_err(|why| self.error(value, why))?;
                }
                _ => return Err(self.unknown_key(key_node, key)),
            }
        }
        let name =
            name.filter(|name| !name.is_empty()).ok_or_else(|| self.error(item, "the case has no `name`"))?;
        let (input, input_file) =
            input.ok_or_else(|| self.error(item, "the case has no `input`, `input_hex` or `input_file`"))?;
        if pinned && frozen.is_none() {
            return Err(self.error(item, "the case is `pinned` but gives no answer"));
        }
        let case = Case::new(self.origin.clone(), name, Request::new(input.canonical, options));
        let (wire, names) = (input.wire, input.names);
        Ok(Case { frozen, covers, pinned, note, wire, names, line, input_file, answer_file, ..case })
    }

    fn typed<T: DeserializeOwned>(&self, value: &Node, key: &str, wanted: &str) -> Result<T> {
        serde_json::from_str(value.raw(&self.source.text))
            .map_err(|_| self.error(value, format!("`{key}` must be {wanted}")))
    }

    /// `true`, or the name of an exception's class.
    fn rejection(&self, value: &Node, key: &str) -> Result<Outcome> {
        const WANTED: &str = "true, false, or the name of an exception's class, without its module";
        if value.raw(&self.source.text) == "true" {
            return Ok(Outcome::Rejected(String::new()));
        }
        let class: String = self.typed(value, key, WANTED)?;
        let is_boolean = ["true", "false"].iter().any(|word| class.eq_ignore_ascii_case(word));
        if class.is_empty() || is_boolean || class.contains(char::is_whitespace) {
            return Err(self.error(value, format!("`{key}` must be {WANTED}")));
        }
        Ok(Outcome::Raised(Exception::from_name(&class)))
    }

    fn data(&self, value: &Node, key: &str) -> Result<Data> {
        let text = string(self.source, value, key)?;
        if key.ends_with("_hex") {
            let digits: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
            let bytes = hex::decode(digits)
                .map_err(|_| self.error(value, format!("`{key}` must be pairs of hex digits")))?;
            Ok((bytes, None))
        } else if key.ends_with("_file") {
            let path = self.data_path(&text);
            let bytes = read_bytes(&path).map_err(|cause| {
                self.error(
                    value,
                    format!("cannot read this `{key}`, a path from the suite's folder: {cause}"),
                )
            })?;
            Ok((bytes, Some(path)))
        } else {
            Ok((text.into_owned().into_bytes(), None))
        }
    }

    /// A manifest from outside the suite may keep its data files beside it.
    fn data_path(&self, relative: &str) -> PathBuf {
        let beside = || self.origin.path.parent().unwrap_or(Path::new("")).join(relative);
        let is_outside = !self.origin.path.starts_with(self.suite.dir.join(super::CASES));
        is_outside.then(beside).filter(|path| path.is_file()).unwrap_or_else(|| self.suite.dir.join(relative))
    }

    fn output(&self, value: &Node, bytes: Vec<u8>) -> Result<Outcome> {
        let wrong = |why| self.error(value, format!("the suite's `io` asks for another output: this {why}"));
        self.suite.config.io.read_answer(bytes).map_err(wrong)
    }

    fn unknown_key(&self, node: &Node, key: &str) -> Error {
        let options = self.suite.config.options.values().keys().map(String::as_str);
        let known: Vec<&str> = CASE_KEYS.into_iter().chain(options).collect();
        let hint = match crate::util::near::names(start_of(key), known).first() {
            Some(close) => format!("did you mean `{close}`?"),
            None => "an option must be declared under [options] in suite.toml".to_owned(),
        };
        self.error(node, format!("{}; {hint}", unknown(key, self.is_secret)))
    }
}

pub fn is_answer_key(key: &str) -> bool {
    CASE_KEYS[3..7].contains(&key)
}
