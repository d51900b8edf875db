//! "Same" is said only of what was compared, and what a port lacks hides nothing else.

use crate::support::{Run, Sandbox};

fn compare(oracle: &str, port: &str, flags: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("oracle.py", oracle).write("port.py", port);
    sandbox.run(&format!("compare oracle.py port.py --seed 1 {flags}"))
}

/// The names whose rows have this result.
fn names_that_are<'r>(run: &'r Run, result: &str) -> Vec<&'r str> {
    let rows =
        run.stdout.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once("  "));
    rows.filter(|(_, rest)| rest.trim_start().starts_with(result)).map(|(name, _)| name).collect()
}

const OUT_OF_REACH: &str = "
import threading, typing
def idle(n: int, hook=None): return hook(n) if hook and n * n < 0 else n
def union(n: 'int | threading.Event'): return 1
def needy(event: threading.Event): return 1
def keywords(n: int, **more): return [dict][0](**more) and n
def opaque(n: int): return threading.Lock() if n % 2 else n
class _Counter:
    def __init__(self, n): self.n = n
    def step(self): return self.n + 1
def result(n: int): return {frozenset([_Counter(n)]): 1}
class Guarded:
    def size(self): return 1
    def __getattr__(self, name): raise AttributeError(name)
def whole(text: typing.Union[str, bytes], width: int = 3, *rest: int, pad: bool = False): return text[:width]
";

#[test]
fn what_was_never_compared_is_named_with_what_would_close_it() {
    let run = compare(OUT_OF_REACH, OUT_OF_REACH, "--runs 2400").exits(2);
    assert_eq!(names_that_are(&run, "same"), ["whole"], "{}", run.text());
    run.says(
        "idle: `hook` was never given a value other than the default; give an --example, or --skip idle.hook",
    )
    .says("union: `n` was never given one of the declared types")
    .says("needy: `needy` was never called, as no value can be made for `event`; --skip needy")
    .never_says("no valid call")
    .says("keywords: `more` was never given a value")
    .says("the result is of a kind that Tribunal cannot compare")
    .says("result: `_Counter.step` was never used")
    .says("Guarded: `__getattr__` was never called");
    let skips = "idle.hook,union.n,keywords.more,needy,opaque,Guarded.__getattr__,_Counter.step";
    let flags = format!("--runs 1800 --skip {skips}");
    compare(OUT_OF_REACH, OUT_OF_REACH, &flags).exits(0);
}

const BAG: &str = "
def scale(number: int, factor: int = 2, *, clamp: bool = False): return number * factor
def size(items: 'list[int] | str'): return len(items)
class Bag:
    LIMIT = 10
    def __init__(self): self._items = []
    def put(self, item: int): self._items.append(item)
    def count(self): return len(self._items)
    def clear(self): self._items = []
";

#[test]
fn each_thing_that_the_port_lacks_is_one_line_and_hides_no_mistake() {
    let port = "
def scale(number, by=2):
    if not -2**63 <= number < 2**63: raise OverflowError
    return number * by + (number == 7)
def size(items): return len(items + [])
class Bag:
    def __init__(self): self._items = []
    def put(self, item): self._items.append(item)
    def count(self): return min(len(self._items), 2)
";
    let run = compare(BAG, port, "--runs 6000 --full").exits(1);
    let calls = Vec::from_iter(run.stdout.lines().filter_map(|line| line.strip_prefix(">>> ")));
    assert!(calls.len() == 2 && calls[0].ends_with(".count()") && calls[1] == "scale(7)", "{}", run.text());
    run.says("the port lacks Bag.LIMIT, Bag.clear, as in")
        .says("the port refuses every value for scale.clamp, as in")
        .says("the port does not take by that keyword scale.factor, as in")
        .says("the port refuses the type str for size.items, as in")
        .says("the port refuses integers from 2**63 up for scale.number, as in");
}

#[test]
fn parameter_names_are_compared_unless_they_are_ignored() {
    let oracle = "def cut(text: str, start: int = 0, end: int = 5): return text[start:end]";
    let port = "def cut(text, a=0, b=5): return text[a:b]";
    compare(oracle, port, "--runs 400").exits(1).says("cut.end").says("--ignore parameter-names");
    let ignoring = "--runs 400 --ignore parameter-names --example \"cut('abc', end=2)\"";
    compare(oracle, port, ignoring).exits(0);
    compare(oracle, &port.replace("a:b", "a:5"), ignoring).exits(1).says(">>> cut(");
}

#[test]
fn a_type_is_taken_only_from_a_call_that_has_shown_it() {
    let oracle = "
import re
def squares(count):
    for number in range(count % 12): yield number * number
def digits(text): return re.match('[0-9]+', text).group()
def pad(text: str, extra): return text if len(text) < 9 else text + 'x' * (extra % 3)
";
    let port = "
import re
def squares(count): return iter([number * number % 50 for number in range(count % 12)])
def digits(text): return re.match('[0-9]*', text).group()
def pad(text, extra): return text + 'y' * (range(extra).stop % 3) * (len(text) > 8)
";
    let run = compare(oracle, port, "--runs 3000 --full").exits(1).never_says("TypeError");
    assert_eq!(names_that_are(&run, "differs"), ["digits", "pad", "squares"], "{}", run.text());
}

#[test]
fn state_that_one_function_leaves_for_another_is_no_difference() {
    let source = "_level = [0]\ndef set_level(level: int): _level[0] = level\ndef show(text: str): return text, _level[0]";
    compare(source, source, "--runs 1600").never_says("differ");
}

#[test]
fn a_port_that_refuses_a_type_still_has_the_name() {
    let oracle = "def size(data: str): return len(data)";
    let run = compare(oracle, "def size(data): return len(b'' + data)", "--runs 200").exits(1);
    run.says("the port refuses the type str for size.data").never_says("not ported");
}

#[test]
fn functions_that_share_state_are_not_the_same_where_only_their_sequences_differ() {
    // The oracle's `store` never changes what `show` gives. The port's does, but only once it has been read twice.
    let oracle =
        "_seen = []\ndef store(n: int): _seen.append(n)\ndef show(n: int): return n + 0 * len(_seen)";
    let port = "
_log = ['']
def store(n): _log[0] += 's'
def show(n):
    _log[0] = _log[0][-2:] + 'r'
    return n + (_log[0] == 'rsr')";
    let run = compare(oracle, port, "--runs 300 --only show").exits(2);
    run.says("show: `store` was never compared in enough sequences");
    compare(oracle, oracle, "--runs 300").exits(0);
}

#[test]
fn what_depends_on_chance_is_neither_the_same_nor_different() {
    let source = "
import os, random, tempfile, time
def coin(n: int): return random.random() < 0.5
def seldom(n: int): return random.random() < 0.05
def process(n: int): return os.getpid()
def descriptor(n: int):
    with tempfile.TemporaryFile() as file: return file.fileno()
def stamp(n: int): print(time.time_ns())
def partly(n: int): return n if n < 5 else random.random()
";
    let run = compare(source, &source.replace("return n if", "return abs(n) if"), "--runs 1200").exits(1);
    assert_eq!(names_that_are(&run, "differs"), ["partly"], "{}", run.text());
    assert_eq!(names_that_are(&run, "partly compared").len(), 5, "{}", run.text());
    assert_eq!(
        run.stdout.matches("the oracle's own answer changes from run to run").count(),
        4,
        "{}",
        run.text()
    );
    run.says(">>> partly(-1)").says("stamp: 200 calls counted for nothing").never_says("--runs");
}

#[test]
fn a_step_that_the_oracle_does_not_allow_hides_no_other() {
    let oracle = "class Box:\n    __hash__ = None\n    def size(self, n: int): return n";
    let port = oracle.replace("__hash__ = None", "pass");
    let sandbox = Sandbox::new();
    sandbox.write("oracle.py", oracle).write("port.py", port);
    sandbox.run("compare oracle.py port.py --seed 1 --runs 400 --json r.json").exits(0);
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    assert_eq!(report["names"][0]["compared"], 400, "{report}");
}

#[test]
fn a_gap_is_not_blamed_on_what_the_port_takes_with_other_values() {
    let oracle =
        "def first(file): return ord(file.read(1))\ndef cut(step, items=()): return [step] * len(items)";
    let port = "
def first(file): return ord(b'' + file.read(1))
def cut(step, items=None): return [] if items is None else [step + 0] * len(items)";
    let examples = "--example \"first(io.StringIO('a'))\" --example \"cut('a', [1])\"";
    let run = compare(oracle, port, &format!("--runs 1000 {examples}")).exits(1);
    run.says("the type io.StringIO for first.file").never_says("by position").never_says("cut.items");
}

#[test]
fn a_class_that_claims_another_home_has_a_row() {
    let sandbox = Sandbox::new();
    let class = "class Box:\n    def size(self, n: int): return n\n";
    sandbox.write("kit/__init__.py", "from kit.inner import Box\nBox.__module__ = 'kit'");
    sandbox.write("kit/inner.py", format!("{class}def other(): pass")).write("port.py", class);
    sandbox.run("compare kit.inner port.py --only Box --runs 200 --seed 1").exits(0);
}

#[test]
fn the_doctests_of_a_skipped_name_are_not_run() {
    let source = "
def skipped():
    '''
    >>> kept(int('123456789'[::-1]))
    '''
def kept(n: int): return 0";
    let port = source.replace("return 0", "return int(n * n == 987654321**2)");
    compare(source, &port, "--runs 200 --only kept").exits(1);
    compare(source, &port, "--runs 200 --skip skipped").exits(0);
}

#[test]
fn calls_that_depend_on_earlier_ones_are_compared_in_new_processes() {
    let oracle = "
class Ticket:
    _count = 0
    def __init__(self, n: int): self._n = n
    def label(self, prefix='t'):
        Ticket._count += 1
        return f'{prefix}{Ticket._count}'";
    compare(oracle, oracle, "--runs 600").exits(0);
    compare(oracle, &oracle.replace("+= 1", "+= 1 + (Ticket._count == 5)"), "--runs 600")
        .exits(1)
        .says(".label(");
}

#[test]
fn arguments_that_no_plain_sample_stands_for_are_found() {
    let oracle = "
class Metre:
    def __init__(self, n): self._length = n + 1
    def __repr__(self): return f'Metre({self._length})'
class Foot(Metre): pass
def total(lengths): return sum(length._length for length in lengths)
def join(function, parts): return ''.join(function(part.decode()) for part in parts)
def seventh(fields): return fields[6] << 1 if fields[0] < 9 else None
def late(word: str, extra=None): return word + (extra or '') if word.startswith('zq' + 'x') else word
def encode(text, encoding=None): return text.encode(encoding or 'u' + 't' + 'f8')
";
    let only = "--runs 2500 --only total,join,seventh,late,encode";
    compare(oracle, oracle, only).exits(0);
    let port = oracle.replace("in lengths)", "in lengths if type(length) is Metre)");
    compare(oracle, &port, "--runs 300 --only total").exits(1).says(">>> total([Foot(");
}

#[test]
fn a_protocol_that_reads_gets_a_file() {
    let oracle = "
import typing
class _Readable(typing.Protocol):
    def read(self, size: int = -1) -> bytes: ...
def head(file: _Readable): return file.read(2)";
    compare(oracle, &oracle.replace("read(2)", "read()[:2]"), "--runs 200")
        .exits(1)
        .says(">>> head(io.BytesIO(");
}

#[test]
fn an_endless_iterator_is_mostly_cut_and_must_still_be_endless() {
    let oracle = "import itertools\ndef count(n: int): return itertools.count(n % 4096)";
    let late = "def count(n):\n    yield from range(n % 4096, n % 4096 + 110)\n    while True: yield 0";
    compare(oracle, late, "--runs 40 --first").exits(1).says(">>> itertools.islice(count(");
    let finite = "def count(n): return iter(range(n % 4096, 5000))";
    compare(oracle, finite, "--runs 40 --first").exits(1).says("<endless");
}

#[test]
fn a_class_with_a_standard_types_name_says_how_to_compare_it() {
    let oracle = "class Fraction:\n    def __init__(self, n: int): self.n = n\n";
    compare(oracle, oracle, "--runs 200").exits(2).says("make MODULE:Fraction alone the oracle");
}

#[test]
fn a_port_that_refuses_several_things_at_once_is_not_said_to_refuse_a_position() {
    let oracle = "def f(v: 'str | bytes', a: bytes = b'x', *, fix: bool = False): return 1";
    let port = "def f(val, a=None):\n    if not isinstance(val, bytes) or a is not None: raise TypeError\n    return 1";
    compare(oracle, port, "--runs 1000").exits(1).says("refuses the type str").never_says("by position f.v");
}
