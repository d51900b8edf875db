//! How each kind of value is built and written.

use serde_json::json;

use crate::{Project, call, check, object, steps};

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
            ("iter(range(100_001))", r#"*"endless"*[["first",[0,1,*,98,99]]]}}"#),
            ("([n] for n in range(100_001))", r#"*"endless"*,[99]]]]}}"#),
            ("(1 << n for n in range(1 << 40))", r#"*"endless"*[["first",[1,2,4,*"#),
            ("('a' if n % 2 else [n] for n in range(103))", r#"*[98],"a",[100],"a",[102]]}}"#),
        ],
    );
}

#[test]
fn what_refers_back_to_itself_is_written_with_references() {
    let source = "
class Node:
    def __init__(self, name): self.name = name
def complete(count, kind):
    nodes = [Node(name) for name in range(count)]
    for node in nodes: node.others = kind(nodes)
    return nodes[0]
def family():
    parent = []
    parent += [[parent], 'a']
    return [0, parent, parent[0]]
";
    let up = object("reference", "attributes", r#"[["up",2]]"#);
    let across = object("reference", "attributes", r#"[["down",[1, 0]],["up",1]]"#);
    check_results(
        source,
        &[
            ("family()", format!(r#"[0,[[{up}],"a"],{across}]"#).as_str()),
            ("complete(40, list)", r#"*["name",39]*"#),
            ("complete(40, set)", "BadOutput *refer to each other more than 20,000 times"),
            ("[complete(4, set) for _ in range(20)]", "[*]"),
        ],
    );
}

/// Release 0.2.0 froze answers in which a change to such an argument is not shown.
#[test]
fn an_argument_that_could_not_be_written_is_watched_only_in_a_case_with_a_recipe() {
    let source = "def table(): return {'key': table}\ndef grow(table, _): table['size'] = 1";
    let with = |text: &str| call("grow", &format!(r#"{{"$operation":{}}},{text}"#, call("table", "")));
    check(
        &Project::new(&[("o.py", source)]).oracle("o.py"),
        &[(with("0"), "null"), (with(r#"{"$recipe":{"name":"abs"}}"#), r#"*"changed"*"size":1*"#)],
    );
}

#[test]
fn files_views_paths_and_functions_have_one_spelling() {
    let source = "
import ctypes, io, pathlib
def ended(value):
    with value: return value
";
    let function = object("function", "attributes", "[]");
    check_results(
        source,
        &[
            ("ended(io.BytesIO(b'a'))", object("BytesIO", "fields", r#"[["closed",true]]"#)),
            ("ended(memoryview(b'a'))", object("memoryview", "fields", r#"[["released",true]]"#)),
            ("memoryview(b'abc')[::2]", object("memoryview", "fields", r#"[["items",[97,99]],*"#)),
            ("memoryview(ctypes.c_int8.__ctype_be__(1))", object("memoryview", "fields", "*")),
            ("pathlib.Path('a//b/')", object("PosixPath", "repr", r#""PosixPath('a/b')""#)),
            ("pathlib.PurePath('...')", object("PurePosixPath", "repr", r#""PurePosixPath('...')""#)),
            ("[ended, lambda: 1, [].append]", format!("[{function},{function},{function}]")),
        ],
    );
}

#[test]
fn coroutines_are_awaited_in_one_loop_that_ends_with_the_case() {
    let source = "
import asyncio
tasks = []
async def later(value):
    await asyncio.sleep(0)
    return 1 // value
async def start(): tasks.append(asyncio.ensure_future(asyncio.Event().wait()))
def cancelled(): return [task.cancelled() for task in tasks]
def several(): return [later(1)]
async def rows():
    row = []
    for number in range(2):
        row[:] = [await later(1) + number]
        yield row
    yield 3
    raise KeyError
";
    let items = r#"{"$iterator":{"items":[[1],[2],3],"raised":["KeyError","LookupError"]}}"#;
    let bind =
        |name: &str, arguments: &str| format!(r#"{{"call":"{name}","args":[{arguments}],"bind":"a"}}"#);
    check(
        &Project::new(&[("o.py", source)]).oracle("o.py"),
        &[
            (call("later", "1"), object("coroutine", "base", "1")),
            (call("later", "0"), "raised ZeroDivisionError *".to_owned()),
            (call("several", ""), format!("[{}]", object("coroutine", "base", "1"))),
            (call("rows", ""), object("async_iterator", "base", items)),
            (steps(&[&bind("later", "1"), r#"{"value":{"$variable":"a"}}"#]), r#"*{"value":1}]}"#.to_owned()),
            (steps(&[&bind("start", ""), &call("cancelled", "")]), r#"*{"value":[false]}]}"#.to_owned()),
            (call("cancelled", ""), "[true]".to_owned()),
        ],
    );
}

#[test]
fn each_limit_is_a_clear_fault() {
    let source = "
import dataclasses, sys
@dataclasses.dataclass
class Box:
    inner: object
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

#[cfg(feature = "embed")]
#[test]
fn the_embedded_interpreter_takes_values_too() {
    let project = Project::new(&[("o.py", IDENTITY)]);
    let embedded = project.oracle("o.py:f").embedded(tribunal_bridge::Deadlines::default()).unwrap();
    let value = r#"{"$tuple":[{"$decimal":"1.10"},{"$set":[1]}]}"#;
    assert_eq!(crate::ask(&*embedded, &call("f", value)), value);
}
