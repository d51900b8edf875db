//! `[compare]`: each setting accepts what it names, in every verb, and nothing else.

use super::{PRELUDE, loosen, pair, returning};
use crate::support::Sandbox;

/// No setting accepts these.
const WRONG: [[&str; 2]; 18] = [
    ["Pair(a=1, b=2)", "Swapped(a=1, b=2)"],
    ["10 ** 15 + 1", "1e15"],
    ["time(tzinfo=Zone(1, 'a'))", "time(tzinfo=Zone(1, 'b'))"],
    ["time(tzinfo=Zone(1, 'a'))", "time(tzinfo=timezone.utc)"],
    ["[1, 2]", "(2, 1)"],
    ["[1, 2]", "(1, 2, 3)"],
    ["[1]", "{1}"],
    ["['a']", "'a'"],
    ["1", "True"],
    ["2 ** 53 + 1", "2 ** 53"],
    ["1.0", "1.001"],
    ["inf", "1e308"],
    ["nan", "0.0"],
    ["{'a': 1, 'b': 2}", "{'b': 1, 'a': 2}"],
    ["{1.0, 1.0 + 2e-16}", "{1.0, 3.0}"],
    ["Pair(1, 2)", "Other(1, 3)"],
    ["[1]", "failing()"],
    ["{}['a']", "None"],
];

#[test]
fn each_setting_is_suggested_and_accepts_only_its_own_difference() {
    let groups: [(&str, &[[&str; 2]]); 6] = [
        (
            "floats = { rel = 1e-12 }",
            &[["[0.3]", "[0.1 + 0.2]"], ["{0.3, 1.0}", "{0.1 + 0.2, 1.0}"], ["0.3j", "0.1j + 0.2j"]],
        ),
        ("ignore = [\"key-order\"]", &[["[{'a': 1, 2: 2}]", "[{2: 2, 'a': 1}]"]]),
        (
            "ignore = [\"sequence-type\"]",
            &[
                ["[(1,)]", "([1],)"],
                ["Pair(1, 2)", "(1, 2)"],
                ["iter([1])", "[1]"],
                ["{1}", "frozenset({1})"],
            ],
        ),
        (
            "ignore = [\"number-type\"]",
            &[
                ["2.0", "2"],
                ["{1: Decimal('0.5')}", "{1.0: Fraction(1, 2)}"],
                ["2.0 ** 60", "1152921504606847000"],
            ],
        ),
        (
            "ignore = [\"class-name\"]",
            &[
                ["Pair(1, 2)", "Other(1, 2)"],
                ["time(tzinfo=Zone(0, 'Z'))", "time(tzinfo=timezone.utc)"],
                ["Pair(1, 2)", "{'a': 1, 'b': 2}"],
                ["collections.OrderedDict(a=1)", "{'a': 1}"],
            ],
        ),
        ("exceptions = { IndexError = \"KeyError\" }", &[["{}['a']", "[][0]"]]),
    ];
    let pairs: Vec<_> = groups.iter().flat_map(|(_, pairs)| pairs.iter().copied()).chain(WRONG).collect();
    let (sandbox, mut number) = (returning(PRELUDE, &pairs), 0);
    for (setting, own) in groups {
        for _ in own {
            number += 1;
            sandbox.run(&format!("diff s c-{number}")).exits(1).says(&format!("set {setting}\n"));
        }
    }
    for (setting, own) in groups {
        loosen(&sandbox, setting);
        let totals = format!("{} passed, {} failed", own.len(), pairs.len() - own.len());
        sandbox
            .run("check s")
            .exits(1)
            .says(&format!("[compare] {setting}; {} case", own.len()))
            .ends_with(&totals);
    }
    let all = "'key-order', 'sequence-type', 'number-type', 'class-name', 'exception-class'";
    loosen(&sandbox, &format!("floats = {{ rel = 1e-12 }}\nignore = [{all}]"));
    sandbox
        .run("check s")
        .exits(1)
        .never_says("to accept")
        .ends_with(&format!("{number} passed, {} failed", WRONG.len()));
}

#[test]
fn a_failure_points_past_what_is_accepted() {
    let sandbox = returning(
        "",
        &[["[[1], 0.5, 'a']", "[(1,), 0.5000000001, 'b']"], ["[[1], 0.5]", "[(1,), 0.5000000001]"]],
    );
    sandbox.run("diff s c-2").exits(1).says("set floats = { rel = 1e-9 } and ignore = [\"sequence-type\"]");
    loosen(&sandbox, "floats = { abs = 1e-3 }\nignore = ['sequence-type']");
    sandbox.run("check s").exits(1).says("at [2], in the value: 'b' in place of 'a'");
}

#[test]
fn a_loosening_is_locked_and_needs_a_reason() {
    let sandbox = returning("", &[["[1]", "(1,)"]]);
    sandbox.write("s/suite.toml", sandbox.read("s/suite.toml") + "[compare]\nignore = ['sequence-type']\n");
    sandbox.run("check s").exits(3).says("added: `compare.ignore` in suite.toml");
    sandbox.run("freeze s").exits(3).says("--reason");
    sandbox.run("freeze s --reason Tuples").exits(0);
    sandbox.run("check s --json report.json --html page.html").exits(0);
    sandbox.run("report report.json").exits(0).says("1 case passed only through it");
    assert!(sandbox.read("page.html").contains("1 case passed only through it"));
    assert!(sandbox.read("s/cases/published/added.json").contains("\"[1]\""));
}

#[test]
fn a_setting_that_cannot_work_is_refused() {
    let sandbox = Sandbox::new();
    for (io, table, cause) in [
        ("text", "floats = { rel = 1e-9 }", "text and bytes have no numbers"),
        ("values", "floats = { rel = 1 }", "below 1"),
        ("values", "floats = { abs = inf }", "finite"),
        ("values", "floats = { rel = nan }", "below 1"),
        ("values", "ignore = ['order']", "key-order"),
        ("values", "exceptions = { 'a.B' = 'C' }", "without its module"),
        ("values", "normalize = 'canon.py'", "FILE:FUNCTION"),
    ] {
        sandbox.write(
            "s/suite.toml",
            format!("io = '{io}'\n[oracle]\npython = 'shlex:split'\n[compare]\n{table}"),
        );
        sandbox.run("freeze s").exits(2).says("suite.toml:").says(cause);
    }
}

#[test]
fn every_verb_compares_in_the_same_way() {
    let oracle = "def f(n): return [n * 0.1, 1e-15 + 1]";
    let sandbox = pair(oracle, "def f(n): return [n * 0.1, 1.0]", &["f(3)"]);
    sandbox.write("s/controls/tiny.toml", "mistake = 'Tiny.'\n[[edit]]\nfind = '1e-15'\nreplace = '2e-15'");
    sandbox.feed("add s zero", "f('a')").exits(0);
    let verbs =
        [("check s", 1, 0), ("diff s c-1", 1, 0), ("fuzz s --seed 1 --runs 300", 1, 0), ("controls s", 0, 1)];
    verbs.iter().for_each(|(verb, exact, _)| _ = sandbox.run(verb).exits(*exact));
    let survivors = || sandbox.run("mutate s --runs 0").stdout.matches("SURVIVED").count();
    sandbox
        .write("o.py", "def f(n): return [n * 0.1, 1e-15 * 1 + 1]")
        .run("freeze s --reason Mutate")
        .exits(0);
    let exact = survivors();
    loosen(&sandbox, "floats = { rel = 1e-12 }");
    verbs.iter().for_each(|(verb, _, loose)| _ = sandbox.run(verb).exits(*loose).says("[compare] floats"));
    assert!(survivors() > exact);
}

#[test]
fn json_is_loosened_too() {
    let sandbox = Sandbox::new();
    sandbox.write("o.py", "def f(text): return {'mean': [2.0, 0.3], 'text': text}");
    sandbox.run("init s --oracle o.py:f --io text,json").exits(0);
    sandbox.feed("add s c", "a").exits(0);
    let check = |text| {
        sandbox.run(&format!(r#"check s -- echo '{{"text": "{text}", "mean": [2, 0.30000000000000004]}}'"#))
    };
    check("a").exits(1).says("set floats = { rel = 1e-12 } and ignore = [\"number-type\"]");
    loosen(&sandbox, "floats = { rel = 1e-12 }\nignore = ['number-type']");
    check("a").exits(0).says("1 case passed only through it");
    check("b").exits(1).says("at $.text, in the value: 'b' in place of 'a'");
}

#[test]
fn normalize_sees_every_answer_and_is_locked() {
    let sandbox = returning(
        PRELUDE,
        &[
            ["['b', 'a']", "['a', 'b']"],
            ["[time(tzinfo=Zone(1, 'a'))]", "[time(tzinfo=Zone(1, 'b'))]"],
            ["[Pair(1, 2)]", "[Other(1, 2)]"],
            ["[1]", "1"],
            ["['b', 'a']", "['c', 'a']"],
        ],
    );
    sandbox
        .write("s/canon.py", "from order import key\ndef canon(value): return sorted(value, key=key)")
        .write("s/order.py", "key = repr");
    loosen(&sandbox, "normalize = 'canon.py:canon'");
    let run =
        sandbox.run("check s").exits(1).ends_with("1 passed, 4 failed").says("1 case passed only through it");
    run.says("`normalize` fails on it")
        .says("at [1], in the value: 'c' in place of 'b'")
        .says("'Other' in place of 'Pair'");
    for (file, from) in [("canon.py", "value, "), ("order.py", "repr")] {
        sandbox
            .edit(&format!("s/{file}"), from, &format!(" {from}"))
            .run("check s")
            .exits(3)
            .says(&format!("changed: the oracle's file {file}"));
    }
    sandbox.write("s/canon.py", "import missing").run("check s").exits(2).says("the `normalize` of s");
}

#[test]
fn a_normalize_that_erases_answers_is_refused_and_a_filter_is_not() {
    let sandbox = Sandbox::new();
    let case =
        |name, answer| format!(r#"{{"name": "{name}", "input": "{name}", "expected_output": "{answer}"}}"#);
    let cases = [case("a", "[1, 20]"), case("b", "[3]")].join(",");
    sandbox.write("s/cases/published/all.json", format!(r#"{{"cases": [{cases}]}}"#));
    sandbox.write(
        "s/suite.toml",
        "io = { input = 'text', output = 'json' }\n[compare]\nnormalize = 'canon.py:canon'",
    );
    // This leaves nothing of the second answer, or of any small number in its place, but something of the
    // first.
    sandbox.write("s/canon.py", "def canon(items): return [n for n in items if 10 < n < 99]").freeze("s");
    sandbox.run("check s -- echo [20]").exits(1).ends_with("1 passed, 1 failed");
    for (body, complaint) in [("items.sort()", "is a `return` missing?"), ("return len(items)", "one result")]
    {
        sandbox.write("s/canon.py", format!("def canon(items): {body}"));
        sandbox.run("freeze s --reason Order").exits(2).says("s::published::all::a").says(complaint);
    }
    sandbox.run("check s -- echo [7]").exits(3).says("0 passed");
}

#[test]
fn normalize_works_on_text() {
    let sandbox = Sandbox::new();
    sandbox.run("init s --oracle string:capwords --io text").exits(0);
    sandbox.feed("add s c", "a b").exits(0);
    sandbox.write("s/canon.py", "def canon(text): return text.rstrip()");
    loosen(&sandbox, "normalize = 'canon.py:canon'");
    sandbox.run("check s -- echo A B").exits(0);
    sandbox.run("check s -- echo A b").exits(1).says("at byte 2");
}

#[test]
fn two_sides_that_are_each_near_the_frozen_answer_but_not_near_each_other_are_said_to_differ() {
    let sandbox = Sandbox::new();
    let config = "io = 'values'\n[oracle]\npython = 'oracle.py:f'\n[candidates.port]\npython = 'port.py:f'\n[compare]\nfloats = { rel = 0.01 }\n";
    sandbox.write("s/suite.toml", config).write("s/port.py", "def f(): return 99.2");
    sandbox.write("s/oracle.py", "def f(): return 100.0").run("freeze s").exits(0);
    sandbox.feed("add s one", "f()").exits(0);
    sandbox.edit("s/oracle.py", "100.0", "100.8").run("freeze s --reason test").exits(0);
    sandbox.run("check s --json report.json").exits(1);
    let report = sandbox.read("report.json");
    assert!(report.contains("they differ in") && !report.contains("they agree"), "{report}");
}
