//! What rules leave of the differences between two answers.

use super::*;
use crate::codec::{Io, Loosening};
use crate::judge::Who;
use crate::report::apply_rules;
use crate::suite::known_failures::Rule;
use crate::util::source::Source;

/// The differences that these rules leave. Each rule is one line of TOML.
fn left(kind: &str, input: &str, answers: [&str; 2], rules: &[&str]) -> Vec<AnswerDifference> {
    let io: Io = serde_json::from_value(kind.into()).unwrap();
    let (judge, codec) = (Judge::new(io, Loosening::default()), Codec::new(io, None));
    let read = |line| {
        let source = Source { label: String::new(), text: format!("{line}\nreason = 'r'"), mark: "" };
        Rule::read(&source, source.parse_toml().unwrap()).unwrap()
    };
    let [expected, actual] = answers.map(|answer| io.read_answer(answer.into()).unwrap());
    let sides = [Attributed::outcome(Who::Frozen, &expected), Attributed::outcome(Who::Candidate, &actual)];
    let mut all = AnswerDifference::all(&judge, &codec, &sides, input.as_bytes(), Grain::Edits);
    assert!(!all.is_empty());
    apply_rules(&Vec::from_iter(rules.iter().map(read)), &codec, input.as_bytes(), None, &mut all);
    all
}

/// Each row has an answer, one that the pattern excuses, and one that is also wrong in another way.
fn assert_each_excuses_one(kind: &str, rows: &[[&str; 4]]) {
    for [pattern, right, excused, wrong] in rows {
        let rule = format!("symptom = '{pattern}'");
        assert!(left(kind, "f()", [right, excused], &[&rule]).is_empty(), "{excused}");
        let rest = left(kind, "f()", [right, wrong], &[&rule]);
        assert!(!rest.is_empty(), "{wrong}");
        let mut copied = Vec::from_iter(rest.iter().flat_map(|it| Rule::lines(&it.symptom.pattern(), None)));
        copied.push(rule);
        let copied = Vec::from_iter(copied.iter().map(String::as_str));
        assert!(left(kind, "f()", [right, wrong], &copied).is_empty(), "{copied:?}");
    }
}

#[test]
fn a_rule_excuses_one_difference_among_values() {
    let many = |item: &str, last: &str| format!("[{}{last}]", item.repeat(300));
    assert_each_excuses_one(
        "values",
        &[
            ["type of sequence", "[(1,), 2]", "[[1], 2]", "[[1], 3]"],
            ["type of sequence", "(1, 2)", "[1, 2]", "[1, 3]"],
            ["type of sequence", "(1,); 2", "[1]; 2", "[1]; 3"],
            ["type of sequence", "{1, 2}", "frozenset({1, 2})", "frozenset({1, 3})"],
            ["type of sequence", &many("(1,), ", "2"), &many("[1], ", "2"), &many("[1], ", "3")],
            ["sequence|length", "[(1,), 2, 3]", "[[1], 2]", "[[1], 4]"],
            ["the class$", "A(x=1)", "B(x=1)", "B(x=2)"],
            ["the fields", "A(x=1, y=2)", "A(x=1)", "A(x=2)"],
            ["the keys", "{'a': 1, 'b': 2}", "{'b': 2}", "{'b': 3}"],
            ["last digits", "(0.3+1j)", "(0.30000000000000004+1j)", "(0.30000000000000004+2j)"],
            ["only in letter case", "['a', 'b']", "['A', 'B']", "['A', 'c']"],
            ["`_` in place of `-`", "'a-b c'", "'a_b c'", "'a_b d'"],
        ],
    );
}

#[test]
fn a_rule_excuses_one_change_in_a_text() {
    let long = |line: &str, last: &str| line.repeat(700) + last;
    assert_each_excuses_one(
        "text",
        &[
            ["`;` is missing", "a; b; c", "a b c", "a b d"],
            ["`;` is missing", "a ; b", "a  b", "a b"],
            ["`_` in place of `-`", "x -5", "x _5", "x _6"],
            ["in place of `&`", "&quot; 1", "\" 1", "\" 2"],
            ["a blank line is added", "a\nb\n", "a\n\nb\n", "a\n\nx\nb\n"],
            ["a space is missing", "a, b\tc", "a,b\tc", "a,b c"],
            ["final newline", "a 1\n", "a 1", "a 2"],
            ["`;` is missing", &long("a; b\n", "c"), &long("a b\n", "c"), &long("a b\n", "d")],
            [r"at \$\.a", r#"{"a": 1, "b": 2}"#, r#"{"a": 0, "b": 2}"#, r#"{"a": 0, "b": 3}"#],
            [r"at \$\.a", r#"{"a": 1, "b": 2}"#, r#"{"a": 0, "b": 2}"#, r#"{"a": 0,"b": 2}"#],
        ],
    );
    assert_each_excuses_one(
        "json",
        &[[r"at \$\[\]\.a", r#"[{"a":1},3]"#, r#"[{"a":2},3]"#, r#"[{"a":2},4]"#]],
    );
}

#[test]
fn rules_share_an_answer_between_them() {
    let rules = ["symptom = 'only in line endings'", "symptom = 'only in letter case'"];
    assert!(left("text", "", ["a b\nc\n", "A b\r\nc\r\n"], &rules).is_empty());
    assert_eq!(left("text", "", ["a b\nc\n", "A b\r\nc\r\n"], &rules[..1]).len(), 1);
}

#[test]
fn a_pattern_for_the_input_excuses_only_the_steps_that_it_leads_to() {
    let input = "s = S(); t = s; s.top(); t.odd(); other(); s.top()";
    let steps = |rule| {
        let rest = left("values", input, ["0; 0; 0; 0; 0; 0", "0; 0; 1; 1; 1; 1"], &[rule]);
        Vec::from_iter(rest.iter().filter_map(|difference| difference.step))
    };
    assert_eq!(steps("input = 'odd'"), [2, 4]);
    assert_eq!(steps("input = 'odd.*'"), [2]);
    assert_eq!(steps("input = 'other'"), [2, 3, 5]);
}

#[test]
fn the_classes_in_a_pattern_know_unicode() {
    for (class, input, is_excused) in [
        (r"\W", "ñ", false),
        (r"\W", "—", true),
        (r"\S", "\u{a0}", false),
        (r"\D", "٣", false),
        (r"a\b", "añ", false),
    ] {
        let rest = left("text", input, ["a", "b"], &[&format!("input = '{class}'")]);
        assert_eq!(rest.is_empty(), is_excused, "{class} on {input}");
    }
}
