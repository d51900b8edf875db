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
    sandbox.run(FUZZ).exits(0).says(" known, ").says("3000 inputs compared");
    sandbox.edit("shout/port.py", "pass", "body = body.replace(b'%', b'')");
    assert_eq!(fields(&sandbox.run(FUZZ).exits(1), "input"), ["%  (1 byte)"]);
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
