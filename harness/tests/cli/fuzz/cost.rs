//! What a port costs, as it is really measured. `fuzz/tests/cost.rs` has the decisions, on made-up measurements.

use crate::manual::example;
use crate::support::{Run, Sandbox};

const ORACLE: &str = "
def unique(items: list[int]) -> int: return len(set(items))
def lower(name: str) -> str: return name.lower()
class Bag:
    def __init__(self): self._items = set()
    def add(self, item: int) -> None: self._items.add(item)
";

fn compare(port: &str, flags: &str) -> (Sandbox, Run) {
    let sandbox = Sandbox::new();
    sandbox
        .write("oracle.py", ORACLE)
        .write("port.py", format!("import ctypes, functools, os\n{ORACLE}{port}\n"));
    let run = sandbox.run(&format!("compare oracle.py port.py --seed 1 --time 12s {flags}")).exits(0);
    (sandbox, run)
}

#[test]
#[ignore = "a load test: it measures time"]
fn a_quadratic_port_is_named_in_each_report() {
    let port = "def unique(items): return sum(item not in items[:index] for index, item in enumerate(items))";
    let (sandbox, run) = compare(port, "--only unique --json r.json --html r.html");
    run.says("speed").says("slower  unique(").says("grows as n²").never_says("leak");
    assert!(
        sandbox.read("r.json").contains("\"exponent\"") && sandbox.read("r.html").contains("grows as n²")
    );
    let port = "class Bag:\n    def __init__(self): self._items = []\n    \
                def add(self, item): any(old == item for old in self._items) or self._items.append(item)";
    compare(port, "--only Bag").1.says(" steps takes ").says("grows as n²");
}

#[test]
#[ignore = "a load test: it repeats calls for as long as it has time"]
fn references_and_native_memory_leak_and_a_bounded_cache_does_not() {
    let lower = |first: &str| {
        let cache = "cached = functools.lru_cache(4096)(lambda key: [0] * 100)";
        let port = format!(
            "libc = ctypes.CDLL(None)\n{cache}\ndef lower(name):\n    {first}\n    return name.lower()"
        );
        compare(&port, "--only lower").1
    };
    lower("ctypes.pythonapi.Py_IncRef(ctypes.py_object(name))").says("keeps 1 Python reference");
    lower("libc.malloc(2000)").says("keeps 2 KB");
    lower("cached(object())").says("speed").never_says("leak");
}

#[test]
#[ignore = "a load test: it measures time"]
fn a_copy_gets_only_a_figure() {
    compare("", "").1.says("speed").never_says("slower").never_says("leak");
}

#[test]
#[ignore = "a load test: it measures time"]
fn measuring_is_confined_and_changes_no_result() {
    // Only measuring calls it twice in a row with one input, and a hundred times.
    let port = "last = [None, 0]\ndef lower(name):\n    last[:] = name, last[1] + 1 if last[0] == name else 0\n    \
                if last[1] == 100: MISTAKE\n    return name.lower()";
    for mistake in ["os.remove(__file__)", "os._exit(9)", "sum(iter(int, 1))"] {
        let (sandbox, run) = compare(&port.replace("MISTAKE", mistake), "--only lower");
        run.says("1 name: 1 same");
        assert!(sandbox.path("port.py").exists());
    }
}

#[test]
#[ignore = "a load test: it measures time"]
fn a_rust_worker_is_named_as_a_debug_build() {
    let worker = example("worker-serve");
    let sandbox = Sandbox::new();
    let oracle = "def upper(body):\n    if not body: raise ValueError\n    return body.upper()\n";
    sandbox
        .write("oracle.py", oracle)
        .run("init s --oracle oracle.py:upper --io bytes --rejects ValueError")
        .exits(0);
    let run = sandbox.run(&format!("fuzz s --time 4s --worker -- {}", worker.display())).exits(0);
    let expected = if cfg!(debug_assertions) { "a debug build gets no figure" } else { "× the oracle's" };
    run.says(expected).never_says("leak");
}
