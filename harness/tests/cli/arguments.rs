//! With no hint, a search passes what a caller can pass, and does with an object what a caller can do.

use crate::support::{Run, Sandbox};

fn compare(oracle: &str, port: &str, flags: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("oracle.py", oracle).write("port.py", port);
    sandbox.run(&format!("compare oracle.py port.py --seed 1 {flags}"))
}

/// Each source has one name, and `«right¦wrong»` where the port differs. The oracle must equal itself, and each name of the
/// port must differ.
fn assert_told_apart(sources: &[&str], runs: usize) -> Run {
    let side = |index: usize| {
        let source = format!("import io, pathlib, re, typing as t, uuid\n{}", sources.join("\n"));
        let mut pieces = source.split(['«', '»']).enumerate();
        String::from_iter(
            pieces
                .by_ref()
                .map(|(at, piece)| if at % 2 == 1 { piece.split('¦').nth(index).unwrap() } else { piece }),
        )
    };
    let flags = format!("--runs {}", runs * sources.len());
    compare(&side(0), &side(0), &flags).exits(0);
    compare(&side(0), &side(1), &flags).exits(1).says(&format!("{0} names: {0} differ", sources.len()))
}

#[test]
fn an_annotation_says_what_to_pass() {
    let run = assert_told_apart(
        &[
            "def file(out: t.TextIO, n: int): out.write(«'a'¦'b'»)",
            "def function(combine: t.Callable[[int, int], int], n: int): return combine(«n, 1¦1, n»)",
            "def iterator(items: t.Iterable[int]): return «list(items)¦list(items) and list(items)»",
            "def mapping(table: t.Mapping[str, int]): return «dict(table)¦{**table} if type(table) is dict else {}»",
            "def path(where: 'str | pathlib.Path'): return «str(where)¦where if isinstance(where, str) else ''»",
            "def identifier(key: uuid.UUID, n: int): return key.int «+¦-» 1",
            "def kind(make: type[str], n: int): return make(«n¦-n»)",
            "def number(x: float): return «x * 2¦x * 2.0»",
        ],
        300,
    );
    run.says("imports    import io").says("lambda a, b: ");
}

#[test]
fn without_an_annotation_the_oracle_shows_what_it_takes() {
    assert_told_apart(
        &[
            "def called(function, items): return [function(item, «0¦1») for item in items[::1]]",
            "def optional(items: list[int], key=None): return sorted(items, key=«key¦None»)",
            "def mapped(function, *lists): return list(map(function, *lists))«¦[:1]»",
            "def read(source): return source.read(«2¦3»)",
            "def stepped(items): return «sum(x + 1 for x in items if x.real)¦len(items) * 0 + sum(x + 1 for x in items if x.real)»",
            "def anything(value): return «repr(value)¦repr(value).replace('{0', '')»",
            "def _inner(text, *, width=2): return text[:«width¦2»]\ndef passed_on(text: str, **more): return _inner(text, **more)",
        ],
        1200,
    );
}

#[test]
fn an_object_is_used_in_every_way_that_the_oracles_allows() {
    let class =
        |name, body| format!("class {name}:\n    def __init__(self, n: int): self._n = [n]\n    {body}");
    let classes = [
        class("Called", "def __call__(self, step=1): return self._n[0] «+¦-» step"),
        class(
            "Entered",
            "def __enter__(self): pass\n    def __exit__(self, kind, *more): return «kind is KeyError¦False»",
        ),
        class(
            "Hashed",
            "def __eq__(self, other): return self._n == other._n\n    def __hash__(self): return «self._n[0]¦id(self)»",
        ),
        class("Pickled", "«pass¦def __reduce_ex__(self, protocol): raise TypeError»"),
        class("Reflected", "def __rsub__(self, other): return «other - self._n[0]¦self._n[0] - other»"),
        class("_Token", "def twice(self): return «2¦3» * self._n[0]\ndef tokens(n: int): return [_Token(n)]"),
        "def adder(n: int): return lambda more: n «+¦-» more".to_owned(),
    ];
    let run = assert_told_apart(&classes.each_ref().map(String::as_str), 400);
    run.says("the port lacks Pickled.__").says("[0]; x.twice()");
}

#[test]
fn a_difference_that_needs_a_subclass_is_one_line_and_can_be_ignored() {
    let oracle = "def first(text: str): return text\ndef second(n: int): return n";
    let port = oracle.replace("return text", "return text[:]  + ''").replace("return n", "return n + 0");
    let run = compare(oracle, &port, "--runs 400").exits(1).never_says(">>>");
    run.says("only for an instance of a subclass as first.text, second.n").says("--ignore subclasses");
    compare(oracle, &port, "--runs 400 --ignore subclasses").exits(0);
    let tied = "import typing\ndef join(a: typing.AnyStr, b: typing.AnyStr): return a + b";
    compare(tied, "def join(a, b): return a + b if type(a) is type(b) else None", "--runs 300").exits(0);
}

#[test]
fn functions_that_share_state_are_compared_in_sequence() {
    let oracle = "class _Layout:
    width = 1
    def pad(self, n: int): return [n, self.width]
_names, _cache, _layout = {}, {}, _Layout()
def define(key: str, n: int): _names[key] = n
def find(key: str): return _names.get(key)
def square(n: int): return _cache.setdefault(n, n * n)
def cube(n: int): return n * square(n)
def a_width(width: int): _layout.width = width
pad = _layout.pad";
    compare(oracle, oracle, "--runs 1200").exits(0).says("6 same");
    let forgetful = oracle.replace("_names[key] = n", "pass").replace("_layout.width = width", "pass");
    compare(oracle, &forgetful, "--runs 1200").exits(1).says("); find(").says("); pad(");
    // No call shows what this state does, as none can be made that sets it.
    let closed = oracle.replace("def define(key: str,", "import socket\ndef define(key: socket.socket,");
    compare(&closed, &closed, "--runs 400 --only find").exits(2).says("find: `define` was never compared");
}

#[test]
fn an_address_in_a_repr_is_no_difference() {
    let oracle = "def _key(item): return item
class Sorted:
    def __init__(self, n: int): self.n = n
    def __repr__(self): return f'Sorted({self.n}, key={_key!r})'";
    compare(oracle, oracle, "--runs 300").exits(0);
}
