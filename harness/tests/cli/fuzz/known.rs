//! What a search makes of failing cases, of known failures and of rules.

use super::{DROPS_TABS, fields, with_mistake};
use crate::support::Sandbox;

const FUZZ: &str = "fuzz shout --runs 3000 --seed 1";
const LIST: &str = "shout/known-failures/port.toml";

/// Its port drops tabs, and has the other mistake too. One case shows the first.
fn with_failing_case(other: &str) -> Sandbox {
    let sandbox = with_mistake(&format!("{DROPS_TABS}\n    {other}"));
    sandbox.feed("add shout tab", "one\ttwo").exits(0);
    sandbox
}

#[test]
fn a_failing_case_comes_first_and_a_wrong_value_before_a_fault() {
    let run = with_failing_case("assert b'&' not in body").run(FUZZ).exits(1);
    assert!(run.stdout.contains("FAIL shout::published::added::tab"), "{}", run.stdout);
    assert_eq!(fields(&run, "input"), [r"one\ttwo  (7 bytes)", r"\t  (1 byte)", "&  (1 byte)"]);
}

#[test]
fn a_listed_case_stands_for_its_cause_and_no_other() {
    let sandbox = with_failing_case("pass");
    sandbox.run("check shout --record-failures Tabs").exits(0);
    let fuzz = "fuzz shout --runs 3000 --seed 7";
    sandbox.run(fuzz).exits(0).says(" known, ").says("3000 inputs compared");
    sandbox.edit("shout/port.py", "pass", "body = body.replace(b'%', b'')");
    assert_eq!(fields(&sandbox.run(fuzz).exits(1), "input"), ["%  (1 byte)"]);
}

#[test]
fn a_rule_serves_check_and_fuzz_and_survives_recording() {
    let (sandbox, rule) =
        (with_failing_case("pass"), "[[rule]]\ninput = '\\t'\nreason = 'Tabs are dropped'\n");
    sandbox.write(LIST, rule).run("check shout").exits(0).says("a rule excused 1 case: Tabs are dropped");
    sandbox.run(FUZZ).exits(0).says(" inputs: Tabs are dropped");
    sandbox.run("check shout --record-failures Other").exits(0);
    assert_eq!(sandbox.read(LIST), rule);
    sandbox.edit("shout/port.py", "pass", "body = body.replace(b'%', b'')");
    assert_eq!(fields(&sandbox.run(FUZZ).exits(1), "input"), ["%  (1 byte)"]);
    sandbox.run("check shout --python shout/oracle.py:shout").exits(0).never_says("a rule");
    sandbox.write("shout/port.py", sandbox.read("shout/oracle.py"));
    sandbox.run("check shout").says("a rule excused no case: Tabs are dropped");
}

#[test]
fn a_rule_excuses_a_fault_only_if_it_names_the_kind() {
    let sandbox = with_mistake("assert b'&' not in body");
    let rule = "[[rule]]\nsymptom = 'AssertionError'\nreason = 'Not yet'\n";
    sandbox.write(LIST, rule).run(FUZZ).exits(1);
    sandbox.write(LIST, format!("{rule}fault = 'crash'")).run(FUZZ).exits(1);
    sandbox.write(LIST, format!("{rule}fault = 'exception'")).run(FUZZ).exits(0);
}

#[test]
fn a_rule_that_would_excuse_everything_or_is_mistyped_is_refused() {
    let sandbox = Sandbox::shout();
    for (rule, cause) in [
        ("[[rule]]\nreason = 'r'", "it would excuse everything"),
        ("[[rule]]\ninput = 'a'\nreason = ''", "needs a reason"),
        ("[[rule]]\ninput = 'a*'\nreason = 'r'", "port.toml:2"),
        ("[[rule]]\nsymptom = '^.*$'\nreason = 'r'", "port.toml:2"),
        ("[[rule]]\ninput = '^.*$'\nreason = 'r'", "port.toml:2"),
        ("[[rule]]\ninput = '('\nreason = 'r'", "port.toml:2"),
        ("[[rule]]\ninputs = 'a'\nreason = 'r'", "inputs"),
        ("[[rules]]\ninput = 'a'\nreason = 'r'", "[[rule]]"),
    ] {
        sandbox.write(LIST, rule).run("check shout").exits(2).says(cause);
    }
}

#[test]
fn a_wrong_value_does_not_shrink_into_another_mistake() {
    let sandbox = with_mistake("assert body\n    if len(body) > 20: body = body[:20]");
    sandbox.run(FUZZ).exits(1).says("(21 bytes)").says("candidate: AssertionError");
}

#[test]
fn a_listed_case_does_not_excuse_a_mistake_that_only_looks_like_it() {
    let sandbox = with_mistake("if body == b'123' or len(body) > 9: return b''");
    sandbox.run("check shout --record-failures Digits").exits(0);
    sandbox.run(FUZZ).exits(1).says("(10 bytes)");
}

#[test]
fn rules_may_not_excuse_every_input_or_a_hidden_case() {
    let sandbox = with_mistake("return b'wrong'");
    sandbox.write(LIST, "[[rule]]\nsymptom = '.'\nreason = 'r'");
    sandbox.run("fuzz shout --runs 100 --seed 1").exits(2).says("agreed on no input");
    sandbox.run("check shout").exits(1).says("a rule excused 3 cases").says(" 1 failed");
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn cases_that_there_was_no_time_for_are_no_pass() {
    let sandbox = with_mistake("if twice: import time; time.sleep(1)");
    sandbox.feed("add shout slow --lines --set twice=true", "a\nb\nc\nd\ne\nf\n").exits(0);
    sandbox.run("fuzz shout --time 1s --seed 1 -j1").exits(2).says("the time ran out");
}

/// A suite of values for a whole module, with one case.
fn with_calls(oracle: &str, port: &str, case: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let settings = "io = 'values'\n[oracle]\npython = 'oracle.py'\n[candidates.port]\npython = 'port.py'\n";
    sandbox.write("s/suite.toml", settings).write("s/oracle.py", oracle).write("s/port.py", port);
    sandbox
        .write("s/cases/published/c.json", format!(r#"{{"cases": [{{"name": "c", "input": "{case}"}}]}}"#));
    sandbox.freeze("s");
    sandbox
}

#[test]
fn a_listed_case_excuses_neither_the_number_beside_it_nor_one_that_could_shrink_to_it() {
    let oracle = "def f(n: int): return (n, n)\ndef g(n: int): return n\n";
    let port = "def f(n): return [n, n + (n > 40)]\ndef g(n): return n + (n == 0 or n > 40)\n";
    let sandbox = with_calls(oracle, port, "f(1); g(0)");
    sandbox.write("s/known-failures/port.toml", "'s::published::c::c' = 'Not yet'");
    let run =
        sandbox.run("fuzz s --runs 400 --seed 1").exits(1).says("at [1], in the value: 42 in place of 41");
    let mut inputs = fields(&run, "input");
    inputs.sort_unstable();
    assert_eq!(inputs, ["f(41)  (5 bytes)", "g(41)  (5 bytes)"]);
}

#[test]
fn what_excuses_a_fault_does_not_excuse_the_steps_before_it() {
    let port =
        "def f(n):\n    if n > 9: raise NotImplementedError(f'{n} is over 9 (for now)')\n    return n\n";
    let (sandbox, list) =
        (with_calls("def f(n): return n", port, "f(1); f(2); f(10)"), "s/known-failures/port.toml");
    let run = sandbox.run("check s").exits(1);
    sandbox.write(list, format!("[[rule]]\n{}\nreason = 'Small'\n", fields(&run, "in a rule")[0]));
    sandbox.run("check s --no-oracle").exits(0).says("a rule excused 1 case: Small");
    sandbox.edit("s/port.py", "return n", "return n % 2");
    sandbox.run("check s --no-oracle").exits(1).says("in step 2, f(2), in the value: 0 in place of 2");
    sandbox.run("check s --no-oracle --record-failures Even").exits(0);
    sandbox.edit("s/port.py", "n % 2", "1").run("check s --no-oracle").exits(1).says("does not excuse");
}

#[test]
fn a_failing_case_is_not_also_a_finding() {
    let sandbox = with_calls("def f(n: int): return n", "def f(n): return n or 1", "f(0)");
    sandbox.run("fuzz s --runs 20 --seed 1").exits(1).says("1 failing case and 0 findings");
}

#[test]
fn a_rule_on_the_oracles_message_excuses_a_case_as_it_does_in_check() {
    let sandbox = Sandbox::new();
    sandbox
        .write("o.py", "def f(n: int):\n    if n == 7: raise ValueError('too lucky')\n")
        .write("p.py", "def f(n): pass\n");
    sandbox.run("init s --oracle o.py --python p.py").exits(0);
    sandbox.add_lines("s", "c", &["f(1)", "f(7)"]);
    for (words, code) in [("too lucky", 0), ("too small", 1)] {
        sandbox
            .write("s/known-failures/port.toml", format!("[[rule]]\nsymptom = '{words}'\nreason = 'Luck'\n"));
        sandbox.run("check s").exits(code);
        sandbox.run("fuzz s --runs 300 --seed 1").exits(code);
    }
}

#[test]
fn a_rule_can_excuse_a_result_of_the_oracles_that_cannot_be_written() {
    let sandbox = Sandbox::new();
    let oracle =
        "class Odd:\n    def __repr__(self): raise KeyError\ndef f(n: int): return Odd() if n == 7 else n\n";
    sandbox.write("o.py", oracle).write("p.py", "def f(n): return n\n");
    sandbox.run("init s --oracle o.py:f --io values --python p.py:f").exits(0);
    sandbox.add_lines("s", "c", &["f(1)"]);
    sandbox.run("fuzz s --runs 300 --seed 1").exits(1).says("in a rule");
    sandbox.write("s/known-failures/port.toml", "[[rule]]\nsymptom = '^oracle: '\nreason = 'No repr'\n");
    sandbox.run("fuzz s --runs 300 --seed 1").exits(0).says("a rule excused");
}
