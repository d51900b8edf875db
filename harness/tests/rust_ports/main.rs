//! A Rust port of a whole library, checked and searched. With `--port MISTAKE`, this program is that port's worker.

mod port;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use support::{Run, Sandbox};

fn main() -> ExitCode {
    if std::env::args().nth(1).is_some_and(|flag| flag == "--port") {
        return ExitCode::from(u8::from(port::port().serve(std::io::stdin()).is_err()));
    }
    support::run_trials(trials! {
        a_right_port_passes_and_each_mistake_fails
        a_step_that_does_not_fit_passes_only_if_the_oracle_rejects_it_and_the_others_are_right
        what_cannot_reach_rust_is_not_ported_in_a_case_and_open_in_a_search
        a_search_names_each_gap_once_and_then_keeps_to_what_the_port_takes
        a_search_still_finds_each_mistake
        the_manuals_rule_excuses_wide_integers_and_no_other_type
        a_submodule_and_a_class_with_no_name_have_signatures
    })
}

const RULE: &str =
    "[[rule]]\nsymptom = 'does not fit its Rust type'\nfault = 'undecodable'\nreason = '64 bits'\n";

/// The manual's rule for integers.
fn narrow_rule() -> String {
    let page = std::fs::read_to_string(support::workspace().join("docs/values.md")).unwrap();
    format!("[[rule]]{}", page.split_once("[[rule]]").unwrap().1.split_once("```").unwrap().0)
}

fn the_manuals_rule_excuses_wide_integers_and_no_other_type() {
    let sandbox = suite(&["c = Lru(1); c.add(9223372036854775808)", "c = Lru(1); c.add('a')"]);
    sandbox.write("s/known-failures/port.toml", narrow_rule());
    run(&sandbox, "check s", "none").exits(1).says("found str").says("0 passed, 1 failed, 1 known to fail");
}

const SEARCH: &str = "fuzz s --time 1h --seed 1";

fn suite(cases: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("library.py", include_str!("library.py"));
    sandbox.run("init s --oracle library.py").exits(0);
    sandbox.add_lines("s", "c", cases);
    sandbox
}

fn run(sandbox: &Sandbox, command: &str, mistake: &str) -> Run {
    let (worker, config) = (std::env::current_exe().unwrap(), sandbox.read("s/suite.toml"));
    let table = format!("[candidates.port]\nworker = [{worker:?}, '--port', '{mistake}']\n");
    sandbox
        .write("s/suite.toml", format!("{}\n{table}", config.split("\n[candidates.port]").next().unwrap()));
    sandbox.run(command)
}

fn a_right_port_passes_and_each_mistake_fails() {
    let sandbox = suite(&[
        "parse(1).get(); v = parse(2); v.get(prefix='x'); Release(3).get()",
        "len({Version(1), Version(1)}); hash(Version(2)) == hash(Release(2))",
        "Version(1).is_valid(); parse(1).is_valid(number=-1)",
        "c = Lru(1); c.add(1); c.get(2**63); c.add(2); c.get('a'); len(c)",
        "Version(1) == 1; Version(1) < 1",
        "join('a', 'b', n=1, separator='-'); join()",
        "major('é'); major(Version(4))",
        "put(io.StringIO('é€c'), 'a ')",
        "suffix(pathlib.Path('a/b/')); total(range(4)); newest(iter([parse(1), parse(2)]))",
        "total(type('Sub', (list,), {})([1])); total(collections.deque([2]))",
        "LIMIT; TooSmall; Lru(0)",
    ]);
    run(&sandbox, "check s", "none").exits(0);
    for mistake in ["hash", "evict", "kwargs", "either", "static", "file", "constant"] {
        run(&sandbox, "check s", mistake).exits(1).says("10 passed, 1 failed");
    }
}

fn a_step_that_does_not_fit_passes_only_if_the_oracle_rejects_it_and_the_others_are_right() {
    let sandbox = suite(&[
        "c = Lru(1); c.add(1); c.add(2); len(c); c.get(2**63)",
        "c = Lru(1); c.get(2**63); c.add(1); c.add(2); len(c)",
        "c = Lru(1); c.add(2**63); c.get(2**63)",
        "Version(-1)",
    ]);
    run(&sandbox, "check s", "none").exits(1).says("does not fit its Rust type").says("2 passed, 2 failed");
    run(&sandbox, "check s", "evict").exits(1).says("0 passed, 4 failed").says("2 in place of 1");
    sandbox.write("s/known-failures/port.toml", RULE);
    run(&sandbox, "check s", "none").exits(0).says("2 passed");
    run(&sandbox, "check s", "evict").exits(1).says("2 in place of 1");
}

fn what_cannot_reach_rust_is_not_ported_in_a_case_and_open_in_a_search() {
    let sandbox =
        suite(&["apply(1, lambda n: -n)", "pickle.loads(pickle.dumps(Version(1)))", "total(iter({1}))"]);
    run(&sandbox, "check s", "none")
        .exits(1)
        .says("not ported")
        .never_says("is wrong")
        .says("0 passed, 3 failed");
    sandbox.write("s/known-failures/port.toml", "[[rule]]\nsymptom = 'cannot reach'\nreason = 'Rust'\n");
    let search = format!("{SEARCH} --runs 1500 --only apply,Version,newest");
    let open =
        run(&sandbox, &search, "none").says("partly compared").never_says("FINDING 1").never_says("differs");
    open.says("--skip apply.function").says("--skip Version.__reduce__");
    let closed =
        format!("{SEARCH} --runs 1500 --only apply,Version --skip apply.function,Version.__reduce__");
    run(&sandbox, &closed, "none").exits(0).never_says("partly compared");
}

/// What share of a search's inputs was passed over or excused, in percent.
fn wasted(sandbox: &Sandbox) -> u64 {
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
    let count = |name: &str| report["tally"][name].as_u64().unwrap();
    let wasted = count("passed_over") + count("known");
    100 * wasted / (wasted + count("same") + count("different"))
}

fn a_search_names_each_gap_once_and_then_keeps_to_what_the_port_takes() {
    let (sandbox, search) = (suite(&["parse(1)"]), format!("{SEARCH} --runs 6000 --json out.json"));
    let text = run(&sandbox, &search, "missing").exits(1).never_says("FINDING 1").text();
    assert_eq!(text.matches("refuses integers from 2**63 up for Lru.").count(), 1, "{text}");
    assert_eq!(text.matches("the port lacks Lru.add").count(), 1, "{text}");
    sandbox.write("s/known-failures/port.toml", RULE);
    run(&sandbox, &search, "none").never_says("FINDING 1").never_says("differs").says("known to differ");
    assert!(wasted(&sandbox) < 10, "{}", sandbox.read("out.json"));
}

fn a_search_still_finds_each_mistake() {
    let sandbox = suite(&["parse(1)"]);
    sandbox.write("s/known-failures/port.toml", RULE);
    let mistakes = [
        ("hash", "Version"),
        ("static", "Version"),
        ("evict", "Lru"),
        ("kwargs", "join"),
        ("either", "major"),
        ("file", "put"),
        ("constant", "LIMIT"),
    ];
    for (mistake, name) in mistakes {
        run(&sandbox, &format!("{SEARCH} --runs 2000 --first --only {name}"), mistake)
            .exits(1)
            .says("FINDING");
    }
}

fn a_submodule_and_a_class_with_no_name_have_signatures() {
    let sandbox = Sandbox::new();
    let hidden = "class _Node:\n    def get(self, n=1): return n\ndef node(): return _Node()\n";
    sandbox.write("package/__init__.py", hidden).write("package/inner.py", include_str!("library.py"));
    sandbox.run("init s --oracle package").exits(0);
    sandbox.add_lines("s", "c", &["inner.parse(number=1).get(); inner.join('a', n=1); node().get()"]);
    sandbox.run("freeze s").exits(0);
    run(&sandbox, "check s", "package").exits(0);
}
