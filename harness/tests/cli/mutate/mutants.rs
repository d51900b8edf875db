//! Which mutants are made.

use super::{CONFIG, draft, freeze, suite};
use crate::support::{Run, Sandbox};

/// The changed lines of each mutant of these kinds, without their indentation. No kind stands for all.
fn made(sandbox: &Sandbox, kinds: &[&str]) -> Vec<String> {
    sandbox.run("mutate s --runs 0 --json it.json").says(" survived; ");
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("it.json")).unwrap();
    let changed = |mutant: &serde_json::Value| {
        let lines = mutant["after"].as_array().unwrap().iter();
        Vec::from_iter(lines.map(|line| line.as_str().unwrap().trim())).join(" / ")
    };
    let mutants = report["mutants"].as_array().unwrap().iter();
    mutants
        .filter(|it| kinds.is_empty() || kinds.contains(&it["kind"].as_str().unwrap()))
        .map(changed)
        .collect()
}

/// The mutants inside one expression.
fn of(expression: &str) -> Vec<String> {
    let sandbox = suite(&format!("import re\ndef answer(a):\n    return str({expression})\n"), &["a"]);
    let inside = |line: &String| Some(line.strip_prefix("return str(")?.strip_suffix(')')?.to_owned());
    made(&sandbox, &[]).iter().filter_map(inside).collect()
}

#[test]
fn only_what_the_function_can_reach_is_mutated() {
    let oracle = r#""""1 < 2"""
import sys, typing
UNUSED = 1
Shape = typing.Literal[2]
DOMAIN = 3
size = 4
HANDLERS = {}

def register(function):
    HANDLERS[function.__name__] = function

@register
def never_run():
    return 5

def answer(text: Shape) -> typing.Literal[6]:
    """Docs."""
    size = len(text)
    print(size)
    assert size < 8
    if size > DOMAIN:
        raise NotImplementedError
    return HANDLERS.get(text, str)(size)

def main():
    return 9

if __name__ == "__main__":
    HANDLERS[10] = main()
"#;
    let sandbox = suite(oracle, &["a"]);
    assert_eq!(
        made(&sandbox, &["off by one", "comparison", "dropped call", "dropped check"]),
        ["return 4", "return 6"]
    );
    sandbox.run("mutate s --runs 0 --full").exits(1).says("SURVIVED oracle.py:14 in never_run");
}

#[test]
fn comparisons_and_boolean_operators() {
    assert_eq!(of("'é' and a <= a is not (a)").last().unwrap(), "'é' and a <= a is (a)");
    assert_eq!(of("a < a >= a"), ["a <= a >= a", "a < a > a"]);
    assert_eq!(
        of("not (a) or (a not in a)"),
        ["(a) or (a not in a)", "(a not in a)", "not (a)", "not (a) and (a not in a)", "not (a) or (a in a)",]
    );
}

#[test]
fn numbers_keep_their_notation() {
    assert_eq!(
        of("0x20 + 0.5"),
        ["0x1f + 0.5", "0x21 + 0.5", "0x20", "0x20 - 0.5", "0x20 + -0.5", "0x20 + 1.5"]
    );
}

#[test]
fn a_formula_is_changed_at_each_step() {
    let oracle = r#"def answer(text):
    total = len(text) * len(text)
    for letter in text[total:]:
        if letter.isspace():
            continue
        total += round(total, ndigits=total)
    return str(total)
"#;
    let sandbox = suite(oracle, &["a"]);
    let made = made(&sandbox, &[]);
    for mutant in [
        "total = type(len(text) * len(text))()",
        "total = len(text) + len(text)",
        "for letter in text[:]:",
        "break",
        "pass",
        "total = round(total, ndigits=total)",
        "total -= round(total, ndigits=total)",
        "total += round(total)",
        "return type(str(total))()",
    ] {
        assert!(made.iter().any(|it| it == mutant), "{mutant} is not in {made:#?}");
    }
}

#[test]
fn tables_and_sets_of_characters_lose_an_entry() {
    assert_eq!(of("a.startswith(('x', 'y'))"), ["a.startswith(('x',))", "a.startswith(('y',))"]);
    assert_eq!(of(r"a.strip(' \t')"), ["a", r"a.strip('\t')", "a.strip(' ')"]);
    let oracle = "NAMES = {\n    'a': 'one',  # first\n    'b': '',\n}\nanswer = NAMES.get\n";
    assert_eq!(made(&suite(oracle, &["a"]), &[]), ["", "'a': 'onX',  # first", "'a': 'one',", "'b': 'X',"]);
}

#[test]
fn regular_expressions() {
    let patterns: Vec<_> = of(r"re.match(r'(?:\*|[b-c_]+){2}$', a)");
    let patterns = patterns.iter().filter_map(|call| call.strip_prefix("re.match(r'")?.strip_suffix("', a)"));
    let patterns = Vec::from_iter(patterns);
    assert_eq!(
        patterns,
        [
            r"(?:\*(?!)|[b-c_]+){2}$",
            r"(?:\*|(?!)[b-c_]+){2}$",
            r"(?:\*|[a-c_]+){2}$",
            r"(?:\*|[c-c_]+){2}$",
            r"(?:\*|[_]+){2}$",
            r"(?:\*|[b-b_]+){2}$",
            r"(?:\*|[b-d_]+){2}$",
            r"(?:\*|[b-c]+){2}$",
            r"(?:\*|[b-c_]*){2}$",
            r"(?:\*|[b-c_]+){1}$",
            r"(?:\*|[b-c_]+){3}$",
            r"(?:\*|[b-c_]+){2}",
        ]
    );
}

#[test]
fn checks_are_dropped_and_are_swapped_where_their_order_can_show() {
    let oracle = r#"def answer(text):
    if text.isdigit():
        raise ValueError("digits")
    if text.isspace():
        raise ValueError("blank")
    if text.isupper():
        return "loud"
    return text
"#;
    let sandbox = freeze(draft(&format!("{CONFIG}rejects = [\"ValueError\"]\n"), oracle, &["a"]));
    let swapped = r#"if text.isupper(): / return "loud" / if text.isspace(): / raise ValueError("blank")"#;
    assert_eq!(
        made(&sandbox, &["dropped check", "swapped checks"]),
        ["if False:", swapped, "if False:", "if False:"]
    );
}

#[test]
#[ignore = "needs python3.9 and python3.13 on the PATH"]
fn every_python_makes_the_same_mutants() {
    let oracle = r#"import re
WORDS = ("é", r"b" "c", (1 + 2), f"{3 > 4}")  # é
def answer(text):
    if (size := len(text)) > 2 and text[1:] not in WORDS or re.search(r"[a-f]+", text):
        return f"{size + 1:>{2}} {text!r}"
    return ",".join(it for it in text if (it
        != "x"))
"#;
    let sandbox = suite(oracle, &["a", "xyz"]);
    let usual = sandbox.run("mutate s --full --runs 0").exits(1).stdout;
    for python in ["python3.9", "python3.13"] {
        let run = Run::of(sandbox.command("mutate s --full --runs 0").env("TRIBUNAL_PYTHON", python));
        assert_eq!(run.exits(1).stdout, usual, "{python}");
    }
}
