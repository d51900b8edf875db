//! The types that are read from a Python implementation, in every Python on the `PATH`.

mod support;

use std::fs;

use tribunal_bridge::probe::{Hint, Interface, ParameterKind};
use tribunal_bridge::value::Operator;
use tribunal_bridge::{Deadlines, Encoding, PythonFunction};

use crate::support::pythons;

/// The interface of `target` in each Python from 3.`oldest` on. The suite has one option, `strict`.
fn interfaces(oldest: u32, target: &str, files: &[(&str, &str)]) -> Vec<Interface> {
    let dir = tempfile::TempDir::new().unwrap();
    for (name, text) in files {
        let path = dir.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let found = pythons(oldest)
        .into_iter()
        .map(|interpreter| PythonFunction {
            options: vec!["strict".to_owned()],
            ..PythonFunction::new(
                interpreter,
                target.parse().unwrap(),
                dir.path().to_owned(),
                Encoding::Values,
            )
        })
        .map(|it| it.interface(Deadlines::default()).unwrap())
        .collect();
    assert!(!dir.path().join("ran").exists(), "an annotation was run");
    found
}

/// The hint of each parameter, with `?` for none.
fn hints(interface: &Interface, name: &str) -> String {
    let parameters = interface.callables[name].parameters.iter().flatten();
    let shown = parameters.map(|it| it.hint.as_ref().map_or("?".to_owned(), |hint| format!("{hint:?}")));
    shown.collect::<Vec<_>>().join("; ")
}

#[test]
fn annotations_mean_the_same_as_objects_and_as_text() {
    let prelude = "
import ast, collections.abc, datetime, os, time, typing as t
from typing import *
T, N, Id = TypeVar('T'), TypeVar('N', bound=int), NewType('Id', int)
Pair, Tree = Tuple[T, T], Union[int, List['Tree']]
class Base(TypedDict): a: int
class Row(Base, total=False): b: 'list[str]'; c: Callable
Hook = collections.abc.Callable[[int], int]
class Own: pass
class _Hidden: pass
";
    let cases = [
        ("int = None", "Union([Int, None])"),
        ("t.Optional[datetime.date]", "Union([Date, None])"),
        (
            "Union[str, os.PathLike, IO[str]]",
            r#"Union([Str, Made("pathlib.Path", None), Made("io.StringIO", None)])"#,
        ),
        ("Sequence[Id]", "Union([List(Int), TupleOf(Int)])"),
        (
            "collections.abc.Mapping[str, Id]",
            r#"Union([Dict(Str, Int), Made("types.MappingProxyType", Some(Dict(Str, Int)))])"#,
        ),
        ("Iterator[str]", r#"Made("iter", Some(List(Str)))"#),
        ("Type[int]", r#"Name("int")"#),
        ("Callable[..., str]", "Function(None, Str)"),
        ("Callable[[], None]", "Function(Some([]), None)"),
        ("list[list[list[float]]]", "List(List(List(Float)))"),
        ("List[Callable[[int], int]]", "List(Function(Some([Int]), Int))"),
        ("Tuple[N, ...]", "TupleOf(Int)"),
        ("Tuple[()]", "Tuple([])"),
        ("Dict", "Dict(Any, Any)"),
        ("Pair[bytes]", "Tuple([Bytes, Bytes])"),
        ("Annotated[AnyStr, 'note']", "Union([Bytes, Str])"),
        ("SupportsIndex", "Int"),
        ("Union[ast.Dict, ast.List, ast.Set, ast.Tuple, time.struct_time]", "Opaque"),
        ("Literal[True]", "Literal([Bool(true)])"),
        ("Tree", "Union([Int, List(Union([Int, List(Union([Int, Opaque]))]))])"),
        ("Row", r#"Record([("a", Int, true), ("b", List(Str), false), ("c", Function(None, Any), false)])"#),
        ("Union[Own, _Hidden]", r#"Union([Object("Own"), Opaque])"#),
        ("'not a type'", "?"),
        ("\"open('ran', 'w')\"", "?"),
        ("3", "?"),
    ];
    let functions: String = cases
        .iter()
        .enumerate()
        .map(|(index, case)| format!("def f{index}(x: {}): pass\n", case.0))
        .collect();
    for future in ["", "from __future__ import annotations"] {
        for interface in interfaces(9, "o.py", &[("o.py", &format!("{future}{prelude}{functions}"))]) {
            for (index, (annotation, expected)) in cases.iter().enumerate() {
                let found = hints(&interface, &format!("f{index}"));
                // How deep a recursive alias goes depends on how it is reached.
                let is_cut_sooner =
                    *annotation == "Tree" && found == "Union([Int, List(Union([Int, Opaque]))])";
                assert!(found == *expected || is_cut_sooner, "{annotation} gave {found} {future}");
            }
            assert!(!interface.callables.contains_key("Row") && !interface.callables.contains_key("Hook"));
        }
    }
}

#[test]
fn names_for_type_checkers_are_found_without_importing_them() {
    let source = "
TYPE_CHECKING = False
if TYPE_CHECKING:
    from decimal import Decimal as D
    from .kinds import Key
    from absent import Array
def f(a: D | None, b: list[Key], c: Array): pass
";
    let kinds = ("p/kinds.py", "open('ran', 'w')\nKey = str | int");
    for (oldest, future) in [(9, "from __future__ import annotations"), (14, "")] {
        for interface in interfaces(oldest, "p", &[("p/__init__.py", &format!("{future}{source}")), kinds]) {
            assert_eq!(hints(&interface, "f"), "Union([Decimal, None]); List(Union([Str, Int])); Opaque");
        }
    }
}

#[test]
fn type_statements_and_type_parameters_are_read() {
    let source = "type Pair[T] = tuple[T, T]\ndef f[S: (str, bytes)](a: Pair[int], b: S): pass";
    for interface in interfaces(12, "o.py", &[("o.py", source)]) {
        assert_eq!(hints(&interface, "f"), "Tuple([Int, Int]); Union([Str, Bytes])");
        let parameters = interface.callables["f"].parameters.as_ref().unwrap();
        assert_eq!(parameters[1].choices["S"], [Hint::Str, Hint::Bytes]);
    }
}

#[test]
fn stubs_give_what_annotations_do_not() {
    let stub = "
from typing import overload
@overload
def f(a: str, b: str = ...) -> str: ...
@overload
def f(a: bytes, b: str = ...) -> bytes: ...
class C:
    def __init__(self, size: int) -> None: ...
    def join(self, other: C) -> C: ...
def native(x: float, /, *, base: int = 2) -> float: ...
";
    let source = "
from math import log as native
def f(a, b: int = 1): pass
class C:
    def __init__(self, size): pass
    def join(self, other): pass
";
    let package = ("p/__init__.py", "from ._inner import *\n__all__ = ['f', 'C']");
    for path in ["p/_inner.pyi", "p/__init__.pyi", "p-stubs/__init__.pyi"] {
        for interface in interfaces(9, "p", &[package, ("p/_inner.py", source), (path, stub)]) {
            assert_eq!(hints(&interface, "f"), "Union([Str, Bytes]); Int");
            assert_eq!(hints(&interface, "C"), "Int");
            assert_eq!(hints(&interface, "C.join"), r#"Object("C")"#);
        }
    }
    for interface in interfaces(9, "o.py:native", &[("o.py", source), ("o.pyi", stub)]) {
        assert_eq!(hints(&interface, "native"), "Float; Int");
    }
}

#[test]
fn a_function_without_a_signature_may_have_one_in_its_docstring() {
    let source = "
def find(*a): 'find(text[, start]) -> int'
def prose(*a): 'Finds it (quickly).'
find.__signature__ = prose.__signature__ = 0
";
    for interface in interfaces(9, "o.py", &[("o.py", source)]) {
        let parameters = interface.callables["find"].parameters.iter().flatten();
        assert_eq!(parameters.map(|it| it.parameter.is_required).collect::<Vec<_>>(), [true, false]);
        assert_eq!(interface.callables["find"].returns, Some(Hint::Int));
        assert!(interface.callables["prose"].parameters.is_none());
    }
}

#[test]
fn a_class_has_attributes_and_operators() {
    let source = "
from dataclasses import dataclass, field
class Empty(Exception): pass
class Stack:
    def __init__(self, other): self.limit = self._items = other.name = 0
    @property
    def top(self): pass
    def __getitem__(self, index: int): pass
    def __iter__(self): pass
    def merge(self, other: 'Self'): pass
@dataclass
class Point:
    x: int
    tags: list[str] = field(default_factory=list)
";
    for interface in interfaces(9, "o.py", &[("o.py", source)]) {
        let names: Vec<_> = interface.callables.keys().filter(|it| !it.starts_with("Point")).collect();
        assert_eq!(names, ["Stack", "Stack.__getitem__", "Stack.__iter__", "Stack.merge"]);
        assert_eq!(interface.attributes["Stack"], ["limit", "top"]);
        assert_eq!(interface.attributes["Point"], ["tags", "x"]);
        assert_eq!(interface.operators["Stack"], [Operator::GetItem, Operator::List]);
        assert_eq!(hints(&interface, "Stack.__getitem__"), "Int");
        assert_eq!(hints(&interface, "Stack.merge"), r#"Object("Stack")"#);
        assert_eq!(hints(&interface, "Point"), "Int; List(Str)");
    }
}

#[test]
fn options_are_left_out_and_a_default_is_no_hint() {
    for interface in interfaces(9, "o.py:f", &[("o.py", "def f(a, strict=False, width=3): pass")]) {
        let parameters = interface.callables["f"].parameters.as_ref().unwrap();
        let kinds: Vec<_> =
            parameters.iter().map(|it| (it.parameter.name.as_str(), it.parameter.kind)).collect();
        assert_eq!(kinds, [("a", ParameterKind::Either), ("width", ParameterKind::Keyword)]);
        assert!(parameters[1].parameter.default.is_some() && parameters[1].hint.is_none());
    }
}
