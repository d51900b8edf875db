//! Which words are names, and which of them already mean something.

use unicode_ident::{is_xid_continue, is_xid_start};
use unicode_normalization::{UnicodeNormalization, is_nfkc};

use super::operators::FUNCTIONS;

/// Python's keywords.
const KEYWORDS: [&str; 35] = [
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def",
    "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is",
    "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

/// The words that only answers use.
const ANSWER_WORDS: [&str; 3] = ["bound", "iter", "raises"];

/// The module of a standard name. Each may be written with its module or without.
pub fn module_of(name: &str) -> Option<&'static str> {
    Some(match name {
        "bool" | "bytearray" | "bytes" | "complex" | "dict" | "float" | "frozenset" | "int" | "len"
        | "list" | "repr" | "set" | "str" | "tuple" => "builtins",
        "date" | "datetime" | "time" | "timedelta" | "timezone" | "UTC" => "datetime",
        "Decimal" => "decimal",
        "Fraction" => "fractions",
        "ZoneInfo" => "zoneinfo",
        "inf" | "nan" => "math",
        "infj" | "nanj" => "cmath",
        _ => return None,
    })
}

/// Whether a call of this standard name is read as a literal, where it is given literals. Dates and times take
/// nothing else.
pub fn is_literal_type(name: &str) -> bool {
    matches!(module_of(name), Some("builtins" | "decimal" | "fractions"))
        && FUNCTIONS.iter().all(|(function, _)| *function != name)
}

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

/// Whether a class of this name would be taken for something else in an answer.
pub fn is_reserved(word: &str) -> bool {
    is_keyword(word) || ANSWER_WORDS.contains(&word) || module_of(word).is_some()
}

pub fn starts_name(character: char) -> bool {
    character == '_' || is_xid_start(character)
}

pub fn continues_name(character: char) -> bool {
    is_xid_continue(character)
}

/// The name that Python takes this word for, if that is spelled otherwise. It reads every name in the form NFKC.
pub fn normalized(word: &str) -> Option<String> {
    (!word.is_ascii() && !is_nfkc(word)).then(|| word.nfkc().collect())
}

/// Whether a name in an answer can be written bare. Only ASCII can, so that no version of Unicode changes the text.
pub fn is_bare(name: &str) -> bool {
    name.is_ascii() && is_identifier(name)
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(starts_name) && name.chars().all(continues_name)
}

/// Checks the name of a function, an attribute or a variable in a call.
pub fn check_name(name: &str) -> Result<(), &'static str> {
    if name.starts_with('_') {
        Err("a name that starts with `_` is private, and a case can use only public names")
    } else if !is_identifier(name) || is_keyword(name) {
        Err("expected a name that is not one of Python's keywords")
    } else if normalized(name).is_some() {
        Err("Python would read this name as another, since it is not in Unicode's normal form NFKC")
    } else {
        Ok(())
    }
}

/// Checks a name that a step binds.
pub fn check_binding(name: &str) -> Result<(), &'static str> {
    // After `datetime = f()`, `datetime.time()` could be a method of the variable or a type from the module.
    if module_of(name) == Some(name) {
        return Err("a step cannot bind a name that is both a standard type and its module; choose another");
    }
    check_name(name)
}
