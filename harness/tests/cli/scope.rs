//! `--only`, `--skip` and `skip` under `[fuzz]`, in each verb that makes calls up or replays them.

use std::collections::BTreeSet;

use crate::support::Sandbox;

const ORACLE: &str = r#"
import struct, typing
Rows = typing.List[int]
__version__ = "1.2"
__all__ = ["scale", "audit", "Tray", "spare", "weigh"]
_RATES = [3, 5]

def _bump(n): return n + 1
def _rate(n): return _RATES[n % 2]
def _round(n): return n // 10

def scale(n: int, coarse: bool = False):
    if coarse:
        return _round(n) - 7
    return _bump(n) * 2

def audit(n: int):
    """
    >>> audit(41)
    210
    """
    return _bump(n) * _rate(n)

class Tray:
    def __init__(self): self._count = 0
    def put(self, n: int, twice: bool = False): self._count += n
    def size(self): return self._count * 4

def spare(): return Tray()
def weigh(tray: Tray): return 9 if tray else struct.Struct("b").size
"#;

const SKIPS: &str = "[fuzz]\nskip = ['audit', 'scale.coarse', 'Tray.size', 'Tray.put.twice']\n";

fn suite(fuzz: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let config = "io = 'values'\n[oracle]\npython = 'shop.py'\n[candidates.port]\npython = 'port.py'\n";
    sandbox.write("s/suite.toml", format!("{config}{fuzz}")).write("s/shop.py", ORACLE).freeze("s");
    sandbox
}

fn inputs(sandbox: &Sandbox, manifest: &str) -> BTreeSet<String> {
    let manifest: serde_json::Value = serde_json::from_str(&sandbox.read(manifest)).unwrap();
    let input = |case: &serde_json::Value| match &case["input"] {
        serde_json::Value::Array(lines) => {
            Vec::from_iter(lines.iter().map(|line| line.as_str().unwrap())).join("; ")
        }
        text => text.as_str().unwrap().replace('\n', "; "),
    };
    manifest["cases"].as_array().unwrap().iter().map(input).collect()
}

#[test]
fn record_keeps_no_call_of_what_is_skipped() {
    let sandbox = suite(SKIPS);
    let calls = "scale(1); scale(2, True); scale(3, coarse=True); audit(4)
spare().size(); spare().put(5, twice=True)
tray = Tray(); tray.put(6); tray.size(); tray.put(7)";
    sandbox.write("use.py", format!("import sys; sys.path[:0] = ['s']\nfrom shop import *\n{calls}"));
    let command = format!("-- {} use.py", crate::support::python().display());
    sandbox.run(&format!("record s --skip audti {command}")).exits(2).says("did you mean `audit`");
    let run = sandbox.run(&format!("record s {command}")).exits(0);
    run.says("skipped Tray.put.twice, Tray.size, audit, scale.coarse: left out 6 calls");
    let kept = Vec::from_iter(inputs(&sandbox, "s/cases/published/recorded.json"));
    assert_eq!(kept, ["a = Tray(); a.put(6)", "scale(1)"]);
}

#[test]
fn mutate_neither_scores_nor_calls_what_is_skipped() {
    let sandbox = suite(SKIPS);
    sandbox.add_lines("s", "given", &["scale(2)", "audit(3)", "a = Tray(); a.put(1); a.size()"]);
    sandbox.run("mutate s --only scale.course").exits(2).says("did you mean `scale.coarse`");
    sandbox
        .run("mutate s --save --runs 100 --json report.json")
        .says("skipped Tray.put.twice, Tray.size, audit");
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("report.json")).unwrap();
    let mutants = report["mutants"].as_array().unwrap();
    let scopes = BTreeSet::from_iter(mutants.iter().map(|mutant| mutant["scope"].as_str().unwrap()));
    assert_eq!(Vec::from_iter(scopes), ["Tray.__init__", "Tray.put", "_bump", "scale", "weigh"]);
    assert!(!mutants.iter().any(|mutant| mutant["before"].to_string().contains("- 7")));
    let added = inputs(&sandbox, "s/cases/published/mutants.json");
    let is_skipped =
        |call: &String| ["audit", "size", "True", "False"].iter().any(|word| call.contains(word));
    assert!(!added.is_empty() && !added.iter().any(is_skipped), "{added:?}");
}

#[test]
fn a_saved_comparison_leaves_out_what_the_comparison_did() {
    let sandbox = Sandbox::new();
    let port = ORACLE.replace("def audit", "def other").replace("- 7", "- 8").replace("* 4", "* 5");
    sandbox.write("shop.py", ORACLE).write("port.py", port);
    let run = sandbox
        .run("compare shop.py port.py --runs 400 --seed 1 --only scale,weigh --skip scale.coarse --save s");
    run.never_says("differs").says("saved a suite");
    // The class stays, since `weigh` takes one.
    let skips = r#""Tray.__reduce__", "Tray.put", "Tray.size", "audit", "scale.coarse", "spare"]"#;
    assert!(sandbox.read("s/suite.toml").contains(skips), "{}", sandbox.read("s/suite.toml"));
    sandbox.run("check s").exits(0);
    sandbox.run("fuzz s --runs 400 --seed 2").exits(0);
}
