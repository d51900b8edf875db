//! Suites of calls with Python values.

mod calls;
mod effects;
mod implementations;
mod loosening;
mod progress;
mod published;
mod recipes;

use crate::support::Sandbox;

/// A suite `s` with these calls as its cases, for two functions called `f`.
fn pair(oracle: &str, port: &str, calls: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("o.py", oracle).write("p.py", port);
    sandbox.run("init s --oracle o.py:f --io values --python p.py:f").exits(0);
    sandbox.add_lines("s", "c", calls);
    sandbox
}

/// The same, where the case `f(N)` gives the two values of the Nth pair. They are written in Python.
fn returning(prelude: &str, pairs: &[[&str; 2]]) -> Sandbox {
    let [oracle, port] = [0, 1].map(|side| {
        let branches: Vec<_> = pairs.iter().map(|pair| format!("lambda: {}", pair[side])).collect();
        format!("{prelude}\ndef f(n): return [{}][n]()", branches.join(", "))
    });
    let calls: Vec<_> = (0..pairs.len()).map(|index| format!("f({index})")).collect();
    pair(&oracle, &port, &Vec::from_iter(calls.iter().map(String::as_str)))
}

/// Gives the suite `s` this `[compare]` table, in place of any other.
fn loosen(sandbox: &Sandbox, table: &str) {
    let config = sandbox.read("s/suite.toml");
    sandbox
        .write("s/suite.toml", format!("{}[compare]\n{table}\n", config.split("[compare]").next().unwrap()));
    sandbox.run("freeze s --reason Loosen").exits(0);
}

const PRELUDE: &str = "
import collections, dataclasses, enum
from datetime import *
from decimal import Decimal
from fractions import Fraction
Pair, Other = collections.namedtuple('Pair', 'a b'), collections.namedtuple('Other', 'a b')
Color = enum.IntEnum('Color', 'RED GREEN')
nan, inf = float('nan'), float('inf')
Swapped = collections.namedtuple('Pair', 'b a')
class Zone(tzinfo):
    def __init__(self, hours, name): self.hours, self.name = hours, name
    def utcoffset(self, moment): return timedelta(hours=self.hours)
    def tzname(self, moment): return self.name
def failing():
    yield 1
    raise KeyError
";
