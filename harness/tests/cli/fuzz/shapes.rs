//! Mistakes that no branch of the oracle points to, and that only an input of the right shape shows.

use super::fields;
use crate::support::Sandbox;

/// The shrunk input on which a port differs that is `oracle` with one part replaced.
fn finding(oracle: &str, [right, wrong]: [&str; 2], case: &str, runs: u32) -> String {
    let sandbox = Sandbox::new();
    assert!(oracle.contains(right));
    sandbox.write("o.py", oracle).write("p.py", oracle.replace(right, wrong));
    sandbox.run("init s --oracle o.py --python p.py").exits(0);
    sandbox.add_lines("s", "c", &[case]);
    let run = sandbox.run(&format!("fuzz s --first --seed 1 --runs {runs}")).exits(1);
    fields(&run, "input")[0].to_owned()
}

#[test]
fn a_container_gets_many_distinct_items() {
    let oracle = "def count(items: list[int]): return len(set(items))";
    let input = finding(oracle, ["len(set(items))", "min(len(set(items)), 70)"], "count([5, 6])", 5000);
    assert!(input.starts_with("count(["), "{input}");
}

#[test]
fn a_text_gets_past_each_power_of_two() {
    let oracle = "def size(text: str): return len(text)";
    let input = finding(oracle, ["len(text)", "len(text) % 2**15"], "size('ab')", 8000);
    assert!(input.ends_with("(32776 bytes)"), "{input}");
}

#[test]
fn an_object_gets_many_live_keys() {
    let oracle = "class Tally:\n    def __init__(self): self._seen = {}\n    \
                  def add(self, key: str):\n        self._seen[key] = 1\n        return len(self._seen)\n";
    let input = finding(oracle, ["len(self._seen)", "len(self._seen) % 50"], "t = Tally(); t.add('k')", 5000);
    assert!(input.contains(".add("), "{input}");
}

#[test]
fn two_arguments_are_nearly_alike() {
    let oracle =
        "def first(a: list[int], b: list[int]): return b[-1] if len(a) > 5 and a[:-1] == b[:-1] else None";
    finding(oracle, ["return b", "return a"], "first([31, 41, 59, 26, 53, 58], [27])", 1500);
}

#[test]
fn a_count_grows_with_what_it_measures() {
    let oracle = "import re\ndef body(text: str):\n    size, rest = re.fullmatch('(?s)([0-9]+):(.*)', text).groups()\n    \
                  return {str(len(rest)): rest}[size]\n";
    let input = finding(oracle, [": rest}", ": rest[:200]}"], "body('3:abc')", 5000);
    assert!(input.starts_with("body('"), "{input}");
}
