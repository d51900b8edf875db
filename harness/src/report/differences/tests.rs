//! What rules leave of the differences between two answers.

use super::*;
use crate::codec::{Io, Loosening};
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
            ["the type", "b'abc'", "'abc'", "'xyz'"],
            ["the type", "{1, 2}", "[2, 1]", "[7]"],
            ["the type", "'12'", "12", "13"],
            ["in place of `&`", "'a &quot;hi&quot;&quot;'", r#"'a "hi""'"#, r#"'a "ho""'"#],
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

fn differences(loosening: &Loosening, input: &str, answers: [&str; 2]) -> Vec<AnswerDifference> {
    let (judge, codec) = (Judge::new(Io::CALLS, loosening.clone()), Codec::new(Io::CALLS, None));
    let [expected, actual] = answers.map(|answer| Io::CALLS.read_answer(answer.into()).unwrap());
    if judge.for_input(input.as_bytes()).agrees(&expected, &actual) {
        return Vec::new();
    }
    let sides = [Attributed::outcome(Who::Frozen, &expected), Attributed::outcome(Who::Candidate, &actual)];
    AnswerDifference::all(&judge, &codec, &sides, input.as_bytes(), Grain::Texts)
}

const SHOWS: &str = "x = Vec(); repr(x)";

#[test]
fn differences_of_interface_have_one_habit_for_each_cause() {
    let causes: &[&[[&str; 3]]] = &[
        &[
            ["f()", "raises KeyError", "raises ValueError"],
            ["f(); g()", "1; raises KeyError(LookupError)", "1; raises ValueError"],
            ["h()", "iter([], raises=KeyError)", "iter([], raises=ValueError)"],
        ],
        &[["f()", "raises ValueError", "raises KeyError"]],
        &[["f()", "(1,)", "[1]"], ["g()", "Box(items=())", "Box(items=[])"]],
        &[["f()", "[1]", "(1,)"]],
        &[["f()", "1", "<Big 'Big(1)'>"], ["g()", "[2]", "[<Big 'Big(2)'>]"]],
        &[["f()", "Vec(x=1)", "FastVec(x=1)"], [SHOWS, "bound; 'Vec(2)'", "bound; 'FastVec(2)'"]],
        &[["f()", "Vec(x=1)", "Vec(a=1)"], ["g()", "[Vec(x=2)]", "[Vec(a=2)]"]],
        &[["f()", "Box(x=1)", "Box(a=1)"]],
        &[
            ["f()", "<Vec 'Vec(1)'>", "<Vec '<Vec 1>'>"],
            ["g()", "[<Vec 'Vec(-1, 2.5)'>]", "[<Vec '<Vec -1 2.5>'>]"],
            [SHOWS, "bound; 'Vec(3)'", "bound; '<Vec 3>'"],
        ],
        &[["f()", "<Vec 'Vec(x=1)'>", "<Vec 'Vec(1)'>"]],
        &[["f()", "<Box 'Box(1)'>", "<Box '<Box 1>'>"]],
    ];
    let habit = |[input, expected, actual]: &[&str; 3]| {
        let all = differences(&Loosening::default(), input, [expected, actual]);
        assert_eq!(all.len(), 1, "{actual}");
        all[0].place.habit.clone().expect(actual)
    };
    let mut seen = std::collections::HashSet::new();
    for rows in causes {
        assert!(rows.iter().all(|row| habit(row) == habit(&rows[0])), "{rows:?}");
        assert!(seen.insert(habit(&rows[0])), "{rows:?}");
    }
}

#[test]
fn a_wrong_value_is_never_a_habit() {
    for [input, expected, actual] in [
        ["f()", "(1, 2)", "[1, 3]"],
        ["f()", "Vec(x=1)", "None"],
        ["f()", "<Vec 'Vec(1, 2)'>", "<Vec '<Vec 1 3>'>"],
        ["f()", "<Vec 'Vec(1, 2)'>", "<Vec '<Vec 2 1>'>"],
        ["f()", "<Vec 'Vec(-1)'>", "<Vec '<Vec 1>'>"],
        ["f()", "<Vec 'Vec(x=1, y=2)'>", "<Vec 'Vec(y=1, x=2)'>"],
        ["f()", r#"<Vec "Vec('a b')">"#, r#"<Vec "Vec('a, b')">"#],
        ["f()", "<Token '<Name 1>'>", "<Token '<Number 1>'>"],
        ["f()", "'Vec(1)'", "'<Vec 1>'"],
        [SHOWS, "bound; 'sin(1)'", "bound; 'cos(1)'"],
    ] {
        let all = differences(&Loosening::default(), input, [expected, actual]);
        assert!(all.iter().any(|difference| difference.place.habit.is_none()), "{actual}");
    }
}

#[test]
fn class_name_covers_the_names_of_classes_in_a_repr_and_nothing_else() {
    let loosening: Loosening = toml::from_str("ignore = ['class-name']").unwrap();
    for (input, expected, actual, is_accepted) in [
        ("f()", "<Vec 'Vec(Vec(1))'>", "<Arrow 'Arrow(Arrow(1))'>", true),
        ("f()", "<Vec 'slow.Vec(1)'>", "<Vec 'fast.core.Vec(1)'>", true),
        ("f()", "<Box 'Box(Vec(1))'>", "<PyBox 'PyBox(PyVec(1))'>", true),
        ("f()", "<Vec _repr='Vec(...)' x=1>", "<Arrow _repr='Arrow(...)' x=1>", true),
        (SHOWS, "bound; 'Vec(1)'", "bound; 'Arrow(1)'", true),
        ("x = f(); str(x)", "bound; '<Vec 1>'", "bound; '<fast.PyVec 1>'", true),
        ("f()", "<Vec _repr='Vec(...)' x=1>", "<Arrow _repr='Arrow(...)' x=2>", false),
        ("f()", "<Vec 'Vec(1)'>", "<Arrow 'Arrow(2)'>", false),
        ("f()", r#"<Vec "Vec('Vec(')">"#, r#"<Arrow "Arrow('Arrow(')">"#, false),
        ("f()", "<Tree 'Tree(Sin(1))'>", "<Tree 'Tree(Sinh(1))'>", false),
        ("f()", "<Token '<Name 1>'>", "<Token '<Number 1>'>", false),
        ("x = f(); repr(x)", "bound; '<Name 1>'", "bound; '<Number 1>'", false),
        ("x = Vec(); x.text(); repr(x)", "bound; 'Vec(1)'; ''", "bound; 'Arrow(1)'; ''", false),
    ] {
        assert_eq!(differences(&loosening, input, [expected, actual]).is_empty(), is_accepted, "{actual}");
        assert!(!differences(&Loosening::default(), input, [expected, actual]).is_empty(), "{actual}");
    }
}
