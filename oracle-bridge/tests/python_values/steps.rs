//! What steps can reach, and how they end.

use std::collections::BTreeMap;

use tribunal_bridge::value::Calls;
use tribunal_bridge::{Deadlines, Encoding, OptionValue, Options, PythonFunction};

use crate::{Project, ask, ask_with, call, check, steps};

const STACK: &str = "
import os
from os import system, environ
LIMIT = 3
def _private(): pass
def twice(n): return 2 * n
def sort(items, also=None):
    items.sort()
    if also: also.clear()
def spoil(items):
    items.append(1)
    raise KeyError
def drain(items):
    while items: yield items.pop()
def tie(items): items.append(items)
def first(items): return next(items)
def ignore(value): pass
class Opaque: pass
class Stack:
    tool = os
    def __init__(self): self.items = []
    def push(self, item): self.items.append(item)
    def pop(self): return self.items.pop()
    def __len__(self): return len(self.items)
";

#[test]
fn steps_share_variables_and_end_at_a_binding_that_raises() {
    let (new, stack) = (r#"{"call":"Stack","args":[],"bind":"s"}"#, r#"{"$variable":"s"}"#);
    let push = format!(r#"{{"call":"push","on":{stack},"args":[1]}}"#);
    let pop = format!(r#"{{"call":"pop","on":{stack},"args":[]}}"#);
    let bind_pop = format!(r#"{{"call":"pop","on":{stack},"args":[],"bind":"x"}}"#);
    let len = format!(r#"{{"operator":"len","args":[{stack}]}}"#);
    let set = format!(r#"{{"operator":"setattr","args":[{stack},"items",[7,8]]}}"#);
    let raised = r#"{"raised":["IndexError","LookupError"]}"#;
    let deep = format!(
        "{}1{}",
        r#"{"$operation":{"call":"twice","args":[],"kwargs":[["n","#.repeat(200),
        "]]}}".repeat(200)
    );
    check(
        &Project::new(&[("o.py", STACK)]).oracle("o.py"),
        &[
            (
                steps(&[new, &push, &pop, &pop, &bind_pop, &len]),
                format!(
                    r#"{{"$steps":[{{"bound":true}},{{"value":null}},{{"value":1}},{raised},{raised}]}}"#
                )
                .as_str(),
            ),
            (steps(&[new, &set, &len]), r#"*{"value":null},{"value":2}]}"#),
            (len.clone(), "Undecodable *no earlier step binds s"),
            (new.to_owned(), r#"{"$steps":[{"bound":true}]}"#),
            (r#"{"get":"LIMIT"}"#.to_owned(), "3"),
            (r#"{"operator":"getslice","args":["abc",null,null,-1]}"#.to_owned(), r#""cba""#),
            (r#"{"operator":"contains","args":[[1],1]}"#.to_owned(), "true"),
            (
                r#"{"operator":"call","args":[{"$operation":{"get":"twice"}}],"kwargs":[["n",2]]}"#
                    .to_owned(),
                "4",
            ),
            (
                format!(r#"{{"value":{deep}}}"#),
                "1606938044258990275541962092341162602522202993782792835301376",
            ),
        ],
    );
}

#[test]
fn changed_arguments_are_part_of_the_answer() {
    let one = |result: &str| format!(r#"{{"$steps":[{result}]}}"#);
    let inner = |request: String| format!(r#"{{"$operation":{request}}}"#);
    let lazy = r#"{"call":"drain","args":[[1,2,3]],"bind":"it"}"#;
    check(
        &Project::new(&[("o.py", STACK)]).oracle("o.py"),
        &[
            (call("sort", "[1,2]"), "null".to_owned()),
            (call("sort", "[1.0,1,0]"), one(r#"{"value":null,"changed":[["arg1",[0,1.0,1]]]}"#)),
            (
                r#"{"call":"sort","args":[[]],"kwargs":[["also",{"a":1}]]}"#.to_owned(),
                one(r#"{"value":null,"changed":[["also",{}]]}"#),
            ),
            (call("spoil", "[]"), one(r#"{"raised":["KeyError","LookupError"],"changed":[["arg1",[1]]]}"#)),
            (
                call("ignore", &inner(call("sort", "[2,1]"))),
                one(r#"{"value":null,"changed":[["sort.arg1",[1,2]]]}"#),
            ),
            (call("drain", "[1]"), one(r#"{"value":{"$iterator":{"items":[1]}},"changed":[["arg1",[]]]}"#)),
            (call("tie", "[]"), r#"*"changed":[["arg1",[*"reference"*"#.to_owned()),
            (call("ignore", &inner(call("Opaque", ""))), "null".to_owned()),
            (
                steps(&[lazy, &call("first", r#"{"$variable":"it"}"#), r#"{"value":{"$variable":"it"}}"#]),
                one(r#"{"bound":true},{"value":3},{"value":{"$iterator":{"items":[2,1]}}}"#),
            ),
        ],
    );
}

#[test]
fn a_case_reaches_only_public_names() {
    let project = Project::new(&[
        ("o.py", STACK),
        ("pack/__init__.py", "__all__ = ['shown']\nimport o\ndef shown(): return 1\ndef unlisted(): pass"),
        ("pack/broken.py", "raise KeyError"),
        ("pack/inner.py", "import os\ndef f(): return 2"),
    ]);
    let get = |name: &str, on: &str| format!(r#"{{"get":"{name}","on":{{"$operation":{on}}}}}"#);
    check(
        &project.oracle("o.py"),
        &[
            (call("spoyl", "1"), "Undecodable it has no spoyl; did you mean spoil?"),
            (call("_private", ""), "Undecodable *private*"),
            (call("system", r#""true""#), "Undecodable *imported from the standard library*"),
            (r#"{"get":"environ"}"#.to_owned(), "Undecodable *imported from the standard library*"),
            (r#"{"get":"os"}"#.to_owned(), "Undecodable *a module which it imports*"),
            (get("tool", &call("Stack", "")), "Undecodable tool is a module*"),
            (get("gi_frame", &call("drain", "[]")), "Undecodable gi_frame is a frame*"),
            (get("__globals__", r#"{"get":"twice"}"#), "Undecodable *private*"),
            (r#"{"call":"format","on":"{.__class__}","args":[1]}"#.to_owned(), "Undecodable *str.format"),
            (r#"{"operator":"setattr","args":[[],"_x",1]}"#.to_owned(), "Undecodable *private*"),
        ],
    );
    check(
        &project.oracle("pack"),
        &[
            (call("shown", ""), "1"),
            (r#"{"get":"broken"}"#.to_owned(), "Exception *KeyError*"),
            (call("unlisted", ""), "Undecodable *__all__*"),
            (r#"{"call":"f","on":{"$operation":{"get":"inner"}},"args":[]}"#.to_owned(), "2"),
            (get("os", r#"{"get":"inner"}"#), "Undecodable *a module which it imports*"),
            (r#"{"get":"o"}"#.to_owned(), "Undecodable *a module which it imports*"),
        ],
    );
    check(&project.oracle("bisect"), &[(call("bisect_left", "[1,2],2"), "1")]);
    check(&project.oracle("o.py:twice"), &[(call("Stack", ""), "Undecodable *only twice*")]);
}

#[test]
fn a_candidate_answers_to_the_oracles_name_and_abstains_from_what_it_lacks() {
    let project = Project::new(&[("o.py", STACK), ("p.py", "def double(n): return n + n")]);
    check(&project.candidate("p.py:double", "o.py:twice"), &[(call("twice", "2"), "4")]);
    check(
        &project.candidate("p.py", "o.py"),
        &[(call("twice", "2"), "abstained not ported: it has no twice")],
    );
}

const RAISING: &str = "
import builtins
class Panic(BaseException): pass
def f(name): raise globals().get(name) or getattr(builtins, name)
";

#[test]
fn only_ordinary_exceptions_are_answers() {
    let oracle = Project::new(&[("o.py", RAISING)]);
    let oracle = oracle.oracle("o.py:f");
    let raising = |name: &str| call("f", &format!(r#""{name}""#));
    let mut cases = vec![
        (raising("KeyError"), "raised KeyError LookupError*".to_owned()),
        (steps(&[&raising("KeyError"), &raising("NotImplementedError")]), "abstained ".to_owned()),
    ];
    for name in ["Panic", "SystemError", "MemoryError", "RecursionError"] {
        cases.push((steps(&[&raising("KeyError"), &raising(name)]), format!("Exception *{name}*")));
    }
    check(&oracle, &cases);

    let rejects = vec!["LookupError".to_owned(), "TypeError".to_owned()];
    check(
        &PythonFunction { rejects, names_class: false, ..oracle },
        &[
            (raising("KeyError"), "rejected KeyError*"),
            (
                steps(&[&raising("KeyError"), &raising("TypeError")]),
                r#"{"$steps":[{"raised":[]},{"raised":[]}]}"#,
            ),
            (raising("ValueError"), "Exception *ValueError*"),
            (call("f", "1,2"), "Exception *TypeError*"),
        ],
    );
}

#[test]
fn the_output_alone_may_be_values() {
    let project = Project::new(&[("o.py", "def f(text): return (int(text),)\ndef g(a, b): pass")]);
    let taking_text = |target| PythonFunction { input: Encoding::Text, ..project.oracle(target) };
    check(&taking_text("o.py:f"), &[("1", r#"{"$tuple":[1]}"#), ("x", "raised ValueError *")]);
    check(&taking_text("o.py:g"), &[("1", "Exception *missing 1 required*")]);
    check(&taking_text("o.py"), &[("1", "error *a whole module needs*")]);
}

#[test]
fn options_are_given_as_keywords() {
    let project = Project::new(&[("o.py", "def f(a, strict=False): return [a, strict]")]);
    let workers = project.oracle("o.py:f").workers(Deadlines::default());
    let options = Options::new(BTreeMap::from([("strict".to_owned(), OptionValue::Boolean(true))]));
    assert_eq!(ask_with(&*workers, &call("f", "1"), options.clone()), "[1,true]");
    let twice = r#"{"call":"f","args":[1],"kwargs":[["strict",false]]}"#;
    assert!(ask_with(&*workers, twice, options).starts_with("Undecodable"));
}

#[test]
fn operands_are_worked_out_in_pythons_order() {
    let source = "
class Log:
    def __init__(self): self.seen = []
    def note(self, number): return self.seen.append(number)
    def fresh(self): return self.note(0) or Log()
    def __contains__(self, item): return True
    def __setitem__(self, key, value): pass
";
    let project = Project::new(&[("o.py", source)]);
    let workers = project.oracle("o.py").workers(Deadlines::default());
    for (step, order) in [
        ("a.note(1) not in a.fresh()", "[1,0]"),
        ("a.fresh()[a.note(1)] = a.note(2)", "[2,0,1]"),
        ("a.fresh().level = a.note(1)", "[1,0]"),
        ("a.fresh() == a.note(1)", "[0,1]"),
    ] {
        let request = Calls::parse(&format!("a = Log(); {step}; a.seen"), None).unwrap().to_json();
        let answer = ask(&*workers, str::from_utf8(&request).unwrap());
        assert!(answer.ends_with(&format!(r#"{{"value":{order}}}]}}"#)), "{step} gave {answer}");
    }
}
