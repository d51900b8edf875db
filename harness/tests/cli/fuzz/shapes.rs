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
    let size = input.rsplit_once('(').and_then(|(_, end)| end.strip_suffix(" bytes)")?.parse::<usize>().ok());
    assert!(size > Some(1 << 15), "{input}");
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
    finding(oracle, ["return b", "return a"], "first([31, 41, 59, 26, 53, 58], [27])", 3000);
}

#[test]
fn a_count_grows_with_what_it_measures() {
    let oracle = "import re\ndef body(text: str):\n    size, rest = re.fullmatch('(?s)([0-9]+):(.*)', text).groups()\n    \
                  return {str(len(rest)): rest}[size]\n";
    let input = finding(oracle, [": rest}", ": rest[:200]}"], "body('3:abc')", 5000);
    assert!(input.starts_with("body('201:"), "{input}");
}

#[test]
fn two_objects_are_nearly_alike() {
    let oracle = "class Row:\n    __reduce_ex__ = None\n    def __init__(self, a: int, b: str): self._cells = [a, b]\n    \
                  def add(self, cell: int): self._cells.append(cell)\n    \
                  def tie(self, other: 'Row'):\n        ours, theirs = hash(tuple(self._cells)), hash(tuple(other._cells))\n        \
                  return (len(self._cells) > 4) * (self is not other) * {0: 0.5}.get(ours ^ theirs, 0)\n";
    let case = "x = Row(31, 'pi'); x.add(41); x.add(59); x.add(26); x.tie(Row(27, 'e'))";
    finding(oracle, ["0.5", "1.5"], case, 3000);
}

#[test]
fn two_parts_of_a_text_are_nearly_alike() {
    let oracle = "def order(text: str):\n    a, _, b = text.partition('|')\n    \
                  return (len(set(a)) > 12) * {0: 0.5}.get(hash(a) ^ hash(b), 0)\n";
    let case = "order('alpha.beta.gamma.delta.epsilon|one-two-three-four-five-six')";
    finding(oracle, ["0.5", "1.5"], case, 3000);
}

#[test]
fn a_text_for_a_pattern_reaches_the_step_that_stores_it() {
    let oracle = "import re\nclass Rules:\n    def __init__(self): self._texts = {}\n    \
                  def add(self, name: str, text: str): self._texts[name] = text.strip()\n    \
                  def mode(self, name: str): return re.match(r'\\w+=>[a-f]{2}@(on|off)$', self._texts[name])[1]\n";
    finding(oracle, [")[1]", ")[1][:2]"], "r = Rules(); r.add('k', 'text'); r.mode('k')", 1500);
}

#[test]
fn a_name_with_no_example_is_swept_in_pairs_of_places() {
    let sandbox = Sandbox::new();
    sandbox.write("o.py", "def gap(a: int, b: int): return a - b");
    sandbox.write("p.py", "def gap(a, b): return (a - b) * (hash((a, b)) != hash((2**32 - 1, -2**63)))");
    sandbox.run("compare o.py p.py --first --seed 1 --runs 4000").exits(1).says("-9223372036854775808)");
}

#[test]
fn a_decoder_gets_the_long_results_of_its_encoder_at_any_number_of_jobs() {
    let sandbox = Sandbox::new();
    let oracle = "import zlib\ndef decode(packed: bytes): return len(zlib.decompress(packed))\n\
                  def encode(data: bytes): return zlib.compress(data)\n";
    sandbox.write("o.py", oracle).write("p.py", oracle.replace("(packed))", "(packed)[:300])"));
    let [one, three] =
        [1, 3].map(|jobs| sandbox.run(&format!("compare o.py p.py --seed 1 --runs 3000 -j {jobs}")).exits(1));
    assert_eq!(one.says(">>> decode(").stdout, three.stdout);
}

#[test]
fn a_long_call_is_shown_briefly() {
    let sandbox = Sandbox::new();
    sandbox.write("o.py", "def size(text: str): return len(text)");
    sandbox.write("p.py", "def size(text): return len(text) % 2048");
    let compare = "compare o.py p.py --first --seed 1 --runs 3000";
    assert!(sandbox.run(compare).exits(1).says("--full shows them all").stdout.len() < 1000);
    sandbox.run(&format!("{compare} --full")).says(&"a".repeat(2048));
}

#[test]
fn the_first_finding_in_one_name_does_not_wait_for_the_others() {
    let (sandbox, oracle) = (Sandbox::new(), "def a(n: int): return n\ndef z(n: int): return 0");
    sandbox.write("o.py", oracle).write("p.py", oracle.replace("return 0", "return 1"));
    sandbox.run("compare o.py p.py --first --seed 1 --runs 100000 --json r.json").exits(1);
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    assert!(report["names"][0]["inputs"].as_u64().unwrap() < 300, "{}", report["names"][0]);
}
