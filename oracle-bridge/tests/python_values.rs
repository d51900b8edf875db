//! Python functions, classes and modules that take and give values, tried in every Python on the `PATH`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;
use tribunal_bridge::mutation::Mutants;
use tribunal_bridge::{
    Deadlines, Encoding, Error, Implementation, OptionValue, Options, Outcome, PythonFunction, PythonTarget,
    Request, Role, python_executable,
};

/// The usual Python, and each other supported version that can be found.
static PYTHONS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
    // A version manager may leave a stand-in that does not run.
    let runs = |path: &PathBuf| Command::new(path).arg("-V").output().is_ok_and(|it| it.status.success());
    let find = |minor| folders.iter().map(|it| it.join(format!("python3.{minor}"))).find(runs);
    let usual = python_executable().unwrap();
    let others = (9..=14).filter_map(find).filter(|it| it.canonicalize().ok() != usual.canonicalize().ok());
    others.chain([usual.clone()]).collect()
});

struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let dir = TempDir::new().unwrap();
        for (name, text) in files {
            let path = dir.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(dir)
    }

    fn oracle(&self, target: &str) -> PythonFunction {
        PythonFunction {
            interpreter: python_executable().unwrap(),
            target: target.parse().unwrap(),
            oracle_name: None,
            dir: self.0.path().to_owned(),
            input: Encoding::Values,
            output: Encoding::Values,
            json_input: None,
            options: Vec::new(),
            rejects: Vec::new(),
            names_class: true,
            source: None,
            role: Role::Oracle,
            hash_seed: 0,
            forks: false,
        }
    }

    /// A candidate that is guarded against running `oracle`.
    fn candidate(&self, target: &str, oracle: &str) -> PythonFunction {
        let oracle = self.oracle(oracle);
        let facts = oracle.describe(Deadlines::default()).unwrap();
        PythonFunction {
            oracle_name: oracle.target.function,
            role: Role::Candidate { oracle: Some(facts), may_call_oracle: false },
            ..self.oracle(target)
        }
    }
}

/// An output as it is, or else the kind of outcome and its text.
fn ask_with(implementation: &dyn Implementation, request: &str, options: Options) -> String {
    match implementation.run_one(&Request::new(request.as_bytes(), options)).map(|it| it.outcome) {
        Ok(Outcome::Output(bytes)) => String::from_utf8(bytes).unwrap(),
        Ok(Outcome::Raised(it)) => format!("raised {} {}", it.class, it.bases.join(" ")),
        Ok(Outcome::Rejected(text)) => format!("rejected {text}"),
        Ok(Outcome::Abstained(text)) => format!("abstained {text}"),
        Ok(Outcome::Fault(it)) => format!("{:?} {}", it.kind, it.message),
        Err(Error::RanOracle) => "ran the oracle".to_owned(),
        Err(error) => format!("error {error}"),
    }
}

fn ask(implementation: &dyn Implementation, request: &str) -> String {
    ask_with(implementation, request, Options::default())
}

/// Checks the answer to each request. In one that is expected, `*` stands for any text.
#[track_caller]
fn check<R: AsRef<str>, E: AsRef<str>>(function: &PythonFunction, cases: &[(R, E)]) {
    let mut failures = Vec::new();
    for interpreter in PYTHONS.clone() {
        let python = interpreter.display().to_string();
        let workers = PythonFunction { interpreter, ..function.clone() }.workers(Deadlines::default());
        for (request, expected) in cases {
            let (request, expected) = (request.as_ref(), expected.as_ref());
            let answer = ask(&*workers, request);
            if !matches(expected, &answer) {
                failures
                    .push(format!("{python}: {request:.300}\n  wanted {expected:.300}\n  got {answer:.900}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let Some(text) = text.strip_prefix(first) else { return false };
    (0..=text.len()).any(|start| text.get(start..).is_some_and(|tail| matches(rest, tail)))
}

fn call(name: &str, arguments: &str) -> String {
    format!(r#"{{"call":"{name}","args":[{arguments}]}}"#)
}

fn steps(steps: &[&str]) -> String {
    format!(r#"{{"steps":[{}]}}"#, steps.join(","))
}

fn object(class: &str, kind: &str, state: &str) -> String {
    format!(r#"{{"$object":{{"class":"{class}","{kind}":{state}}}}}"#)
}

/// Checks what is written for each Python expression. `source` defines what they use.
#[track_caller]
fn check_results<E: AsRef<str>>(source: &str, cases: &[(&str, E)]) {
    let project = Project::new(&[("o.py", &format!("{source}\ndef f(text): return eval(text)\n"))]);
    let cases: Vec<_> = cases.iter().map(|(code, it)| (call("f", &json!(code).to_string()), it)).collect();
    check(&project.oracle("o.py:f"), &cases);
}

const IDENTITY: &str = "def f(value): return value";

#[test]
fn every_standard_value_comes_back_as_it_went() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(256), close.repeat(256));
    let values = [
        r#"[null,true,1,1.0,-0.0,1e+16,"é\n",[],{},{"z":1,"a":2},{"$tuple":[]},{"$other":1}]"#,
        r#"[{"$float":"nan"},{"$float":"-inf"},{"$complex":[-0.0,{"$float":"inf"}]}]"#,
        r#"[{"$bytes":"00ff"},{"$bytearray":"61"},{"$str":[55357, 56832]}]"#,
        r#"[{"$set":[1,2]},{"$frozenset":[{"$tuple":[1]}]},{"$dict":[[1,2],["a",3]]},{"$dict":[["$set",[]]]}]"#,
        r#"[{"$decimal":"1.10"},{"$decimal":"-0"},{"$decimal":"1E+3"},{"$decimal":"sNaN7"},{"$fraction":[-1,3]}]"#,
        r#"[{"$date":[2024, 2, 29]},{"$timedelta":[-1, 2, 3]},{"$time":[1,2,3,4,1,null]}]"#,
        r#"{"$datetime":[2024,1,2,3,4,5,6,0,{"offset":[0,3600,0],"name":"CET"}]}"#,
        r#"{"$datetime":[2024,1,2,3,4,5,6,1,{"offset":[0,0,0]}]}"#,
        r#"{"$time":[0,0,0,0,0,{"offset":[0,0,0],"name":"UTC"}]}"#,
        &"9".repeat(4000),
        &format!(r#"{{"$int":"-{}"}}"#, "f".repeat(90_000)),
        &nested("[", "]"),
        &nested(r#"{"$dict":[[1,"#, "]]}"),
        &nested(r#"{"a":"#, "}"),
        &nested(r#"{"$tuple":["#, "]}"),
    ];
    let cases = values.map(|value| (call("f", value), value));
    check(&Project::new(&[("o.py", IDENTITY)]).oracle("o.py:f"), &cases);
}

#[test]
fn arguments_that_cannot_be_built_are_no_answer() {
    let values =
        [r#"{"$set":[[1]]}"#, r#"{"$date":[2023,2,29]}"#, r#"{"$variable":"x"}"#, r#"{"$iterator":{}}"#];
    let cases = values.map(|value| (call("f", value), "Undecodable *"));
    check(&Project::new(&[("o.py", IDENTITY)]).oracle("o.py:f"), &cases);
}

#[test]
fn subclasses_of_standard_types_keep_their_class_and_what_they_add() {
    let source = "
import collections, datetime, decimal, types
class Text(str):
    def __str__(self): return 'other'
class Number(float): pass
class Day(datetime.date): pass
class Zone(datetime.tzinfo):
    def utcoffset(self, moment): return datetime.timedelta(hours=1)
def given(value, **attributes):
    vars(value).update(attributes)
    return value
def moved():
    items = collections.OrderedDict(a=1, b=2)
    items.move_to_end('a')
    return items
def in_lower_case():
    decimal.getcontext().capitals = 0
    return decimal.Decimal('1e9')
";
    check_results(
        source,
        &[
            ("Text('a')", object("Text", "base", r#""a""#)),
            ("Number('-0')", object("Number", "base", "-0.0")),
            ("{Text('a'): 1}", format!(r#"{{"$dict":[[{},1]]}}"#, object("Text", "base", r#""a""#))),
            ("given(Text('a'), line=3)", object("Text", "attributes", r#"[["_base","a"],["line",3]]"#)),
            ("Day(1, 2, 3)", object("Day", "base", r#"{"$date":[1, 2, 3]}"#)),
            ("moved()", object("OrderedDict", "base", r#"{"b":2,"a":1}"#)),
            ("collections.defaultdict(list, a=1)", object("defaultdict", "base", r#"{"a":1}"#)),
            ("collections.deque([1])", object("deque", "base", "[1]")),
            ("collections.deque([1], 2)", object("deque", "attributes", r#"[["_base",[1]],["maxlen",2]]"#)),
            ("{1: 2}.items()", object("dict_items", "base", r#"[{"$tuple":[1,2]}]"#)),
            ("types.MappingProxyType({'a': 1})", object("mappingproxy", "base", r#"{"a":1}"#)),
            ("range(0, 9, 2)", object("range", "repr", r#""range(0, 9, 2)""#)),
            ("in_lower_case()", r#"{"$decimal":"1E+9"}"#.to_owned()),
            (
                "datetime.time(tzinfo=Zone())",
                r#"{"$time":[0,0,0,0,0,{"class":"Zone","offset":[0,3600,0]}]}"#.to_owned(),
            ),
        ],
    );
}

#[test]
fn records_and_enums_are_written_by_their_parts() {
    let source = "
import collections, dataclasses, enum, functools, typing
Pair = collections.namedtuple('Pair', 'x y')
@dataclasses.dataclass
class Point:
    x: int
    hidden: int = dataclasses.field(default=0, repr=False)
    shared: typing.ClassVar[int] = 5
    def __post_init__(self): self.double = 2 * self.x
class Colour(str, enum.Enum):
    RED = 'r'
class Mode(enum.IntFlag):
    READ, WRITE, RUN = 1, 2, 4
";
    check_results(
        source,
        &[
            ("Pair(1, 2.0)", object("Pair", "fields", r#"[["x",1],["y",2.0]]"#)),
            ("Point(1, 7)", object("Point", "fields", r#"[["x",1],["hidden",7],["double",2]]"#)),
            ("Colour.RED", object("Colour", "member", r#"["RED","r"]"#)),
            ("Mode.RUN | Mode.READ", object("Mode", "member", r#"["READ|RUN",5]"#)),
            ("Mode(0)", object("Mode", "member", r#"["",0]"#)),
            ("Point", object("type", "repr", r#""Point""#)),
        ],
    );
}

#[test]
fn other_objects_are_their_repr_only_if_it_shows_all() {
    let source = "
import array, email, hashlib, io, re, reprlib
from xml.etree import ElementTree
class Shown:
    def __init__(self, text): self._text = text
    def __repr__(self): return self._text.replace('ID', hex(id(self)))
class Plain:
    __slots__ = ('slot', 'unset', '_private')
    LIMIT = 3
    def __init__(self): self.slot = 1
    size = property(lambda self: 2)
    broken = property(lambda self: 1 / 0)
    def method(self): pass
class Opaque:
    LIMIT = 3
class Short:
    def __init__(self, text): self.text = text
    def __repr__(self): return f'Short({reprlib.repr(self.text)})'
class Many:
    def __len__(self): return 2
    def __iter__(self): return iter([1, 2])
    def __repr__(self): return 'Many(1, ...)'
";
    let broken = object("Unreadable", "repr", r#""raises ZeroDivisionError""#);
    let fault = |text: &str| format!("BadOutput *{text}*");
    check_results(
        source,
        &[
            ("Shown('<1>')", object("Shown", "repr", r#""<1>""#)),
            (r#"Shown("S('wait... at 0x1')")"#, object("Shown", "repr", r#""S('wait... at 0x1')""#)),
            ("Shown('<ID>')", fault("Shown has no repr of its own, and no public attribute")),
            ("Shown(repr([object()]))", fault("no repr of its own")),
            ("Shown('[1, ...]')", fault("a repr that leaves something out")),
            ("Opaque()", fault("Opaque has no repr")),
            ("re", fault("it holds a module")),
            (
                "Plain()",
                object(
                    "Plain",
                    "attributes",
                    &format!(r#"[["LIMIT",3],["broken",{broken}],["size",2],["slot",1]]"#),
                ),
            ),
            ("Short('a...')", object("Short", "repr", r#""Short('a...')""#)),
            ("Short('a' * 30 + 'b' + 'a' * 30)", object("Short", "attributes", "*aba*")),
            ("Many()", object("Many", "attributes", r#"[["_items",[1,2]],["_repr","Many(1, ...)"]]"#)),
            ("re.match('(a)*', 'a' * 99)", object("Match", "attributes", r#"*{"$tuple":[98,99]}*"#)),
            ("ElementTree.fromstring('<a><inner/></a>')", object("Element", "attributes", "*inner*")),
            (r"email.message_from_string('\nbody')", object("Message", "attributes", "*body*")),
            ("hashlib.sha256(b'a')", "*ca978112*".to_owned()),
            ("array.array('h', [1])", object("array", "fields", r#"[["items",[1]],["typecode","h"]]"#)),
            ("io.StringIO('a')", object("StringIO", "fields", r#"[["value","a"],["position",0]]"#)),
        ],
    );
}

#[test]
fn an_iterator_is_its_items_and_its_ending() {
    let source = "
def ending(error):
    yield 1
    raise error
def reusing():
    row = []
    for number in range(4):
        row[:] = [number]
        yield row
def returning():
    yield 1
    return 2
";
    check_results(
        source,
        &[
            ("map(abs, [-1])", r#"{"$iterator":{"items":[1]}}"#),
            ("ending(KeyError())", r#"{"$iterator":{"items":[1],"raised":["KeyError","LookupError"]}}"#),
            ("ending(NotImplementedError('later'))", "abstained later"),
            ("ending(MemoryError())", "Exception *MemoryError*"),
            ("reusing()", r#"{"$iterator":{"items":[[0],[1],[2],[3]]}}"#),
            ("returning()", r#"*["returns",2]*{"items":[1]}*"#),
            ("iter(range(100_000))", "*,99999]}}"),
        ],
    );
}

#[test]
fn each_limit_is_a_clear_fault() {
    let source = "
import dataclasses, itertools, sys
@dataclasses.dataclass
class Box:
    inner: object
def cycle():
    items = []
    items.append({'a': items})
    return items
def wrapped(wrap, times):
    value = 1
    for _ in range(times): value = wrap(value)
    return value
LIMITS = sys.getrecursionlimit, getattr(sys, 'get_int_max_str_digits', int)
AT_START = [it() for it in LIMITS]
";
    check_results(
        source,
        &[
            ("cycle()", "BadOutput *list holds itself"),
            ("itertools.count()", "BadOutput *more than 100,000 items"),
            ("wrapped(lambda it: [it], 257)", "BadOutput *more than 256 deep"),
            ("wrapped(Box, 256)", r#"{"$object"*"#),
            ("wrapped(lambda it: [it, it], 200)", "BadOutput *more than 64 MiB"),
            ("wrapped(lambda it: Box((it, it)), 100)", "BadOutput *more than 64 MiB"),
            ("['a' * 1_000_000] * 1_000_000", "BadOutput *more than 64 MiB"),
            ("10 ** 100_000", r#"{"$int":"*"#),
            ("range(10 ** 5_000)", "*range(0, 1000*"),
            ("{}[10 ** 5_000]", "raised KeyError *"),
            ("1 << 4_000_000", "BadOutput *more than 1,000,000 digits"),
            ("[it() for it in LIMITS] == AT_START", "true"),
        ],
    );
}

#[test]
fn a_lowered_limit_on_digits_stops_only_the_users_code() {
    let source =
        "import sys\ngetattr(sys, 'set_int_max_str_digits', int)(640)\ndef f(n): return n + 10 ** 999";
    let project = Project::new(&[("o.py", source)]);
    check(&project.oracle("o.py:f"), &[(call("f", &format!("-{}", "9".repeat(999))), "1")]);
}

#[test]
fn standard_types_are_those_that_the_users_code_gets() {
    let source = "
import sys
def loaded(): return [name for name in ('decimal', 'datetime', 'inspect', 'json') if name in sys.modules]
def is_decimal(value):
    import decimal
    return type(value) is decimal.Decimal
def imitation():
    class Decimal:
        def __repr__(self): return '1.5'
    return Decimal()
";
    let (project, number) = (Project::new(&[("o.py", source)]), r#"{"$decimal":"1.5"}"#);
    check(
        &project.oracle("o.py"),
        &[
            (call("imitation", ""), object("Decimal", "repr", r#""1.5""#).as_str()),
            (call("loaded", ""), "[]"),
            (call("is_decimal", number), "true"),
        ],
    );
    // The context of `_pydecimal` refuses the native class.
    let sum =
        format!(r#"{{"call":"add","on":{{"$operation":{}}},"args":[{number},1]}}"#, call("Context", ""));
    check(&project.oracle("_pydecimal"), &[(sum, r#"{"$decimal":"2.5"}"#)]);
}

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
            (call("tie", "[]"), "BadOutput *holds itself".to_owned()),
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
    for name in ["Panic", "SystemError", "MemoryError", "RecursionError", "SystemExit"] {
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

const SHAPES: &str = "
import collections, dataclasses
class Bad(Exception):
    def __init__(self): pass
Pair = collections.namedtuple('Pair', 'x y')
class Result:
    def __init__(self, n): self.n = n
class _Base:
    def size(self): return 1
class Box(_Base): pass
def helper(n): return n + 1
def f(n): return Result(helper(n))
";
const RAN: &str = "ran the oracle";

/// What a candidate with this source answers. It is guarded against `o.py`, or the part of it that is named.
fn guarded(source: &str, name: &str, request: &str) -> String {
    let project = Project::new(&[("o.py", SHAPES), ("p.py", source)]);
    ask(
        &*project.candidate(&format!("p.py{name}"), &format!("o.py{name}")).workers(Deadlines::default()),
        request,
    )
}

#[test]
fn a_candidate_may_not_run_what_the_request_names() {
    let (f, new_box) = (call("f", "1"), call("Box", ""));
    let size = format!(r#"{{"call":"size","on":{{"$operation":{new_box}}},"args":[]}}"#);
    for (source, request) in [
        ("from o import *", &f),
        ("import o\ndef f(n): return o.f(n)", &f),
        ("def f(n):\n    import o\n    try: return o.f(n)\n    except BaseException: return 1", &f),
        ("import runpy\ndef f(n): return runpy.run_path('o.py')['f'](n)", &f),
        ("import o\nTABLE = {1: o.f(1)}\ndef f(n): return TABLE[n]", &f),
        ("import o\ndef Result(n): return o.Result(n)", &call("Result", "1")),
        ("import o\nclass Box(o.Box): pass", &new_box),
        ("import o\nclass Box:\n    def size(self): return o.Box().size()", &size),
    ] {
        assert_eq!(guarded(source, "", request), RAN, "{source}");
        let name = ["f", "Result", "Box"].into_iter().find(|it| request.contains(&format!(r#""{it}""#)));
        assert_eq!(guarded(source, &format!(":{}", name.unwrap()), request), RAN, "{source}");
    }
}

#[test]
fn a_candidate_may_share_the_rest() {
    let sharing =
        "from o import Bad, Pair, Result, helper\nZERO = Result(0)\ndef f(n): return Result(helper(1))";
    let result = object("Result", "attributes", r#"[["n",2]]"#);
    assert_eq!(guarded(sharing, "", &call("f", "1")), result);
    assert_eq!(
        guarded(sharing, "", &call("f", &format!(r#"{{"$operation":{}}}"#, call("Pair", "1,2")))),
        result
    );
    assert_eq!(guarded(sharing, "", &call("Bad", "")), object("Bad", "repr", r#""Bad()""#));
    assert_eq!(guarded(sharing, "", &call("helper", "1")), RAN);
    let size = format!(r#"{{"call":"size","on":{{"$operation":{}}},"args":[]}}"#, call("Box", ""));
    for name in ["", ":Box"] {
        assert_eq!(guarded("import o\nclass Box(o._Base): pass", name, &size), "1");
    }
}

#[test]
fn the_guard_knows_submodules_and_native_code() {
    let project = Project::new(&[
        ("old/__init__.py", ""),
        ("old/inner.py", "def f(): return 1\ndef g(): return 2"),
        ("new/__init__.py", ""),
        (
            "new/inner.py",
            "import old.inner\ndef f(): return old.inner.f()\ndef g(): return old.inner.f() + 1",
        ),
        (
            "p.py",
            "import collections, math\ndef gcd(a, b): return math.gcd(a, b)\ndef lcm(a, b): return a * b // gcd(a, b)",
        ),
        (
            "q.py",
            "import collections\nclass A(collections.deque): pass\ndef b(): return collections.deque().count(1)",
        ),
    ]);
    let answer = |target, oracle, request: &str| {
        ask(&*project.candidate(target, oracle).workers(Deadlines::default()), request)
    };
    let inner = |name| format!(r#"{{"call":"{name}","on":{{"$operation":{{"get":"inner"}}}},"args":[]}}"#);
    assert_eq!(answer("new", "old", &inner("f")), RAN);
    assert_eq!(answer("new", "old", &inner("g")), "2");
    let bound = steps(&[r#"{"get":"inner","bind":"m"}"#, r#"{"call":"f","on":{"$variable":"m"},"args":[]}"#]);
    assert_eq!(answer("new", "old", &bound), RAN);
    assert_eq!(answer("p.py", "math", &call("gcd", "4,6")), RAN);
    assert_eq!(answer("p.py", "math", &call("lcm", "4,6")), "12");
    assert_eq!(answer("q.py:A", "collections:deque", &call("deque", "")), RAN);
    assert_eq!(answer("q.py:b", "collections:deque", &call("deque", "")), RAN);
    assert_eq!(answer("_pydecimal:Decimal", "decimal:Decimal", &call("Decimal", "1")), r#"{"$decimal":"1"}"#);
}

#[test]
fn an_oracle_that_was_never_loaded_is_guarded_by_its_file() {
    let project = Project::new(&[("o.py", SHAPES), ("p.py", "import o\ndef f(n): return o.f(n)")]);
    let oracle = "o.py".parse::<PythonTarget>().unwrap().guess(project.0.path());
    let role = Role::Candidate { oracle, may_call_oracle: false };
    check(&PythonFunction { role, ..project.oracle("p.py") }, &[(call("f", "1"), RAN)]);
}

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
    for interpreter in PYTHONS.clone() {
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
    let mutants = Mutants::of(&project.oracle("o.py"), &Options::default(), Deadlines::default()).unwrap();
    for scope in ["f", "A.g"] {
        assert!(mutants.survey.mutants.iter().any(|it| it.scope == scope), "{scope}");
    }
}

#[cfg(feature = "embed")]
#[test]
fn the_embedded_interpreter_takes_values_too() {
    let project = Project::new(&[("o.py", IDENTITY)]);
    let embedded = project.oracle("o.py:f").embedded(Deadlines::default()).unwrap();
    let value = r#"{"$tuple":[{"$decimal":"1.10"},{"$set":[1]}]}"#;
    assert_eq!(ask(&*embedded, &call("f", value)), value);
}

#[test]
fn a_target_is_a_name_in_a_module_or_the_whole_module() {
    for (text, function) in [("a.b:C.d", Some("C.d")), ("a.b", None), ("dir/a.py", None)] {
        let target: PythonTarget = text.parse().unwrap();
        assert_eq!((target.function.as_deref(), target.to_string().as_str()), (function, text));
    }
    assert!(["", ":f", "a.py:"].iter().all(|text| text.parse::<PythonTarget>().is_err()));
}
