//! The table of the names that are not done, and the name that a failure is put down to.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

const ORACLE: &str = "
class Version:
    def __init__(self, text): self._parts = [int(part) for part in text.split('.')]
    def major(self): return self._parts[0]
    def minor(self): return self._parts[1]
    def bump(self): self._parts[0] += 1
    def __lt__(self, other): return self._parts < other._parts
def parse(text): return Version(text)
def join(first, second): return first + second
def trim(text): return text.strip()
def spare(): return 1
";

/// Its `major` is wrong, its `bump` is a stub, and it has no `minor` and no `trim`.
fn suite(calls: &[&str]) -> Sandbox {
    let port =
        ORACLE.replace("return self._parts[0]", "return self._parts[-1]").replace("def trim", "def _trim");
    let port =
        port.replace("def minor", "def _minor").replace("self._parts[0] += 1", "raise NotImplementedError");
    let sandbox = Sandbox::new();
    sandbox.write("o.py", ORACLE).write("p.py", port).run("init s --oracle o.py --python p.py").exits(0);
    sandbox.add_lines("s", "c", calls);
    sandbox
}

/// The name and the four counts of each row in the last table.
fn rows(run: &Run) -> Vec<String> {
    let (_, table) = run.stdout.rsplit_once("shortest case\n").unwrap_or_default();
    let row = |line: &str| Vec::from_iter(line.split_whitespace().take(5)).join(" ");
    table.lines().take_while(|line| !line.is_empty()).map(row).collect()
}

const CALLS: [&str; 7] = [
    "v = Version('1.1'); v.major(); v < v",
    "v = Version('1.2'); v < v; v.major(); join('a', 'b')",
    "v = Version('1.2'); v.major(); v.bump()",
    "n = '3.3'; v = Version(n); v.major(); v.bump(); v.major()",
    "join(trim(' a'), 'b')",
    "trim('a')",
    "join('a', 'b')",
];

#[test]
fn a_failure_counts_only_for_the_name_at_fault() {
    let sandbox = suite(&CALLS);
    let run = sandbox.run("check s --json whole.json").exits(1).ends_with("2 passed, 5 failed");
    assert_eq!(rows(&run), ["Version.bump 0 0 0 2", "trim 0 0 0 2", "Version.major 1 1 0 0"]);
    let run =
        run.says("at fault   Version.major, in step 3").says("no case uses Version.minor, parse, spare");
    run.says("s::published::added::c-6: candidate: not ported: it has no trim")
        .never_says("FAIL s::published::added::c-6");
    sandbox.run("check s --filter c-4").says("at fault   Version.bump, in step 4").never_says("no case uses");

    let report: Value = serde_json::from_str(&sandbox.read("whole.json")).unwrap();
    let names = report["suites"][0]["candidates"][0]["names"].as_array().unwrap();
    assert!(names.contains(
        &json!({"name": "join", "cases": 3, "passed": 1, "failed": 0, "excused": 0, "not_ported": 0})
    ));
    assert!(names.iter().any(|row| row["name"] == "spare" && row["cases"] == 0));
    for shard in [1, 2] {
        sandbox.run(&format!("check s --shard {shard}/2 --json {shard}.json"));
    }
    sandbox.run("report 1.json 2.json --json merged.json").exits(1);
    assert_eq!(sandbox.read("merged.json"), sandbox.read("whole.json"));
}

#[test]
fn a_name_with_excused_cases_is_not_done() {
    let sandbox = suite(&CALLS[..2]);
    assert_eq!(rows(&sandbox.run("check s --record-failures later").exits(0)), ["Version.major 1 0 1 0"]);
    sandbox.remove("s/known-failures").write("p.py", ORACLE).run("check s").exits(0).never_says("not done");
}

#[test]
fn a_missing_method_is_one_row_however_its_object_is_made() {
    let sandbox =
        suite(&["Version('1.2').minor()", "parse('1.2').minor()", "v = parse('1.2'); v < v; v.minor()"]);
    assert_eq!(rows(&sandbox.run("check s").exits(1)), ["Version.minor 0 0 0 3"]);
    sandbox.write("p.py", ORACLE.replace("self._parts[1]", "self._mistyped[1]"));
    assert_eq!(rows(&sandbox.run("check s").exits(1)), ["parse().minor 0 2 0 0", "Version.minor 0 1 0 0"]);
}

#[test]
fn the_names_in_hidden_cases_stay_hidden() {
    let sandbox = suite(&["join('a', 'b')"]);
    sandbox.feed("add s secret --hidden", "trim(' a')").exits(0);
    let run = sandbox
        .run("check s --json r.json")
        .exits(1)
        .says("(hidden cases)       0       0        0           1");
    run.says("no published case uses").says("spare, trim").never_says("has no trim");
    assert!(!sandbox.read("r.json").contains("at_fault"));
    assert_eq!(rows(&sandbox.run("check s --reveal")), ["trim 0 0 0 1"]);
}

#[test]
fn the_last_lines_of_a_long_run_have_the_worst_names() {
    let sandbox = Sandbox::new();
    let oracle = String::from_iter((0..60).map(|index| format!("def f{index}(n): return n\n")));
    let port = oracle.replace("return n", "return -n").replace("def f1", "def g1");
    sandbox.write("o.py", oracle).write("p.py", port).run("init s --oracle o.py --python p.py").exits(0);
    let calls =
        Vec::from_iter((0..60).flat_map(|index| (1..=1 + index / 4).map(move |n| format!("f{index}({n})"))));
    sandbox.add_lines("s", "c", &Vec::from_iter(calls.iter().map(String::as_str)));
    let run = sandbox.run("check s").exits(1).ends_with("0 passed, 480 failed");
    assert_eq!(rows(&run)[0], "f56 0 15 0 0");
    assert!(
        run.stdout
            .lines()
            .rev()
            .take(40)
            .any(|line| line == "s, port: 60 names not done, 0 with only passes")
    );
    assert!((0..60).all(|index| run.stdout.contains(&format!("\nf{index} "))));
    assert_eq!(run.stdout.matches("it has no f10").count(), 1);
}
