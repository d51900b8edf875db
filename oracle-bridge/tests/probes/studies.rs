//! What a study reports: operands, regular expressions and constants.

use tribunal_bridge::Deadlines;
use tribunal_bridge::probe::{Operand, Relation};

use crate::{Oracle, study};

fn text(text: &str) -> Operand {
    Operand::Text(text.into())
}

#[test]
fn operands_are_reported_with_the_input_on_the_left() {
    let source = "
TABLE = {'key': 1}
def run(text):
    'magic' == text, 3 < len(text) < 70, text in ('one', 'two'), TABLE.get(text), text[0] in 'q'
    text.endswith(('.py',)), '::' in text, text.lstrip('#'), ord(text[0]) in range(5, 9)
    return text
";
    for function in Oracle::new(source).in_every_python(9) {
        let found = study(&*function.probed(false, Deadlines::default()), "input").comparisons;
        for (relation, left, right) in [
            (Relation::Equal, text("input"), text("magic")),
            (Relation::Equal, Operand::Int(5), Operand::Int(70)),
            (Relation::Equal, text("input"), text("two")),
            (Relation::Equal, text("input"), text("key")),
            (Relation::Equal, text("i"), text("q")),
            (Relation::EndsWith, text("input"), text(".py")),
            (Relation::Contains, text("input"), text("::")),
            (Relation::StartsWith, text("input"), text("#")),
            (Relation::Equal, Operand::Int(105), Operand::Int(8)),
        ] {
            let is_found =
                found.iter().any(|it| (it.relation, &it.left, &it.right) == (relation, &left, &right));
            assert!(is_found, "{relation:?} {left:?} {right:?}");
        }
    }
}

#[test]
fn a_busy_site_does_not_crowd_out_the_others() {
    let oracle = Oracle::new("def run(text):\n [it in range(9) for it in range(9999)]\n text == 'last'");
    let found = study(&*oracle.probed(), "").comparisons;
    assert!(found.len() <= 200 && found.iter().any(|it| it.right == text("last")));
}

#[test]
fn regular_expressions_are_found_however_they_are_called() {
    let source = r"
import re
WORD = re.compile(rb'x{2,}|.')
def apply(function, text): return function(text)
def run(text):
    re.sub(r'([0-4]+)\1', '', text), WORD.findall(text.encode()), apply(re.compile(r'^\S').match, text)
    return text
";
    for function in Oracle::new(source).in_every_python(9) {
        let probed = function.probed(false, Deadlines::default());
        let first = study(&*probed, "a1212");
        let regexes: Vec<_> = first.patterns.iter().map(|it| format!("{:?}", it.regex)).collect();
        assert_eq!(regexes[0], "Sequence([Group(1, Repeat(1, None, Set([(48, 52)]))), Backreference(1)])");
        assert_eq!(regexes[1], "Either([Repeat(2, None, Literal(120)), Except([(10, 10)])])");
        assert!(
            regexes[2].starts_with("Sequence([Sequence([]), Except([(32, 32)") && first.patterns[1].is_bytes
        );
        let id = first.patterns[0].id;
        assert!(first.matches.iter().any(|it| (it.pattern, it.group) == (id, 1) && it.text == text("12")));
        assert!(study(&*probed, "a").patterns.is_empty());
    }
}

#[test]
fn constants_come_once_in_the_order_of_the_source() {
    let source = "
INNER = ['x', 'y']
SCHEMA = dict(kind=INNER)
def run(text, limit=2**53 - 1):
    'A docstring.'
    if text == 'first' or text in SCHEMA or len(text) > 7 * 43:
        raise ValueError('A message.')
    return str(-0.5)
";
    for function in Oracle::new(source).in_every_python(9) {
        let probed = function.probed(false, Deadlines::default());
        let first = study(&*probed, "");
        let [limit, product] = [(1 << 53) - 1, 301].map(Operand::Int);
        let expected =
            [limit, text("first"), text("kind"), text("x"), text("y"), product, Operand::Float(-0.5)];
        assert_eq!(first.constants, expected);
        assert_eq!(first.families, [[text("x"), text("y")]]);
        assert!(study(&*probed, "").constants.is_empty());
    }
}
