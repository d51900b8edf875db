//! What is found out about a class or a whole module without calling it.

use std::time::Duration;

use serde_json::{Value, json};
use tribunal_bridge::mutation::Mutants;
use tribunal_bridge::{Deadlines, PythonFunction, PythonTarget};

use crate::support::pythons;
use crate::{Project, ask, call};

#[test]
fn signatures_leave_out_self_and_give_plain_defaults() {
    let source = "
def f(a, /, b=(1,), *rest, c=object(), **more): pass
class Stack:
    def __init__(self, size=None): pass
    def push(self, item): pass
    @staticmethod
    def join(left): pass
    @classmethod
    def of(cls, item): pass
    def _private(self): pass
";
    let parameter = |name, kind, is_required| json!({"name": name, "kind": kind, "is_required": is_required});
    let optional =
        |name, default| json!({"name": name, "kind": "either", "is_required": false, "default": default});
    let expected: Value = json!({
        "f": [
            parameter("a", "positional", true),
            optional("b", r#"{"$tuple":[1]}"#),
            parameter("rest", "rest", false),
            parameter("c", "keyword", false),
            parameter("more", "keywords", false),
        ],
        "Stack": [optional("size", "null")],
        "Stack.push": [parameter("item", "either", true)],
        "Stack.join": [parameter("left", "either", true)],
        "Stack.of": [parameter("item", "either", true)],
    });
    let project = Project::new(&[("o.py", source)]);
    for interpreter in pythons(9) {
        let module = PythonFunction { interpreter, ..project.oracle("o.py") };
        assert_eq!(module.signatures(Deadlines::default()).unwrap(), expected);
    }
}

#[test]
fn values_suit_what_text_and_bytes_cannot_serve() {
    let source = "
def bare(text, width: int = 1): pass
def typed(text: 'str | bytes') -> str: pass
def two(a, b): pass
def number(n: int): pass
def words(text: str) -> list[str]: pass
class Stack: pass
";
    let project = Project::new(&[("o.py", source)]);
    let suits = |name| project.oracle(&format!("o.py{name}")).suits_values(Deadlines::default()).unwrap();
    assert_eq!([":bare", ":typed"].map(suits), [false; 2]);
    assert_eq!([":two", ":number", ":words", ":Stack", ""].map(suits), [true; 5]);
}

#[test]
fn a_whole_module_has_the_mutants_of_all_its_names() {
    let project =
        Project::new(&[("o.py", "def f(n): return n + 1\nclass A:\n    def g(self): return 2 < 3\n")]);
    let mutants = Mutants::of(&project.oracle("o.py"), Deadlines::default()).unwrap();
    for scope in ["f", "A.g"] {
        assert!(mutants.survey.mutants.iter().any(|it| it.scope == scope), "{scope}");
    }
    let allowance = [(usize::MAX, Duration::from_secs(5))];
    let answer = |made: &[usize]| ask(&mutants.instance(made, &allowance, false), &call("f", "1"));
    assert_eq!(answer(&[]), "2");
    assert!((0..mutants.survey.mutants.len()).any(|mutant| answer(&[mutant]) == "3"));
}

#[test]
fn a_target_is_a_name_in_a_module_or_the_whole_module() {
    for (text, function) in [("a.b:C.d", Some("C.d")), ("a.b", None), ("dir/a.py", None)] {
        let target: PythonTarget = text.parse().unwrap();
        assert_eq!((target.function.as_deref(), target.to_string().as_str()), (function, text));
    }
    assert!(["", ":f", "a.py:"].iter().all(|text| text.parse::<PythonTarget>().is_err()));
}
