//! What the search reaches: each kind of input, of oracle and of dictionary, and the shipped suites.

use super::{fields, with_mistake, with_oracle};
use crate::support::{Run, Sandbox, workspace};

/// A suite with these settings and one case, and its first finding against `port.py:run`.
#[track_caller]
fn first_finding(settings: &str, case: &str, oracle: &str, port: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("suite/suite.toml", settings).write("suite/oracle.py", oracle).write("port.py", port);
    sandbox.write("suite/cases/published/one.json", format!(r#"{{"cases": [{{"name": "one", {case}}}]}}"#));
    sandbox.run("freeze suite").exits(0);
    sandbox.run("fuzz suite --first --seed 1 --runs 100000 --python port.py:run").exits(1)
}

const ORACLE: &str = "[oracle]\npython = 'oracle.py:run'\n";

#[test]
fn words_come_from_the_suites_dictionary_and_the_oracles_source_and_files() {
    let sandbox = with_mistake("if b'xyzzy' in body: return b''");
    let fuzz = "fuzz shout --first --seed 1 --runs 3000";
    sandbox.run_without_port_probes(fuzz).exits(0);
    sandbox.write("shout/fixtures/table.txt", "xyzzy\n").run("freeze shout --reason test").exits(0);
    sandbox.run_without_port_probes(fuzz).exits(1).says("xyzzy  (5 bytes)");

    let sandbox = with_mistake("if b'xyzzy' in body: return b''");
    sandbox.edit("shout/suite.toml", "[oracle]", "[fuzz]\ndictionary = ['xyzzy']\n[oracle]");
    sandbox.run_without_port_probes(fuzz).exits(1).says("xyzzy  (5 bytes)");

    let sandbox = with_oracle("import re; body = re.sub(rb'(?:xyzzy|plugh)+', b'', body)");
    sandbox.run_without_port_probes(fuzz).exits(1).says("(5 bytes)");
}

#[test]
fn a_limit_in_the_oracle_is_tried_exactly() {
    let limited =
        |test| format!("def run(body):\n    return b'long' if len(body) {test} 7 * 43 else b'fine'");
    first_finding(ORACLE, r#""input": "a""#, &limited(">"), &limited(">=")).says("(301 bytes)");
}

#[test]
fn a_text_input_is_always_valid_text() {
    let settings = "io = { input = 'text', output = 'json' }\n[oracle]\npython = 'shlex:split'\nrejects = ['ValueError']";
    let port = "import shlex\ndef run(text):\n    lexer = shlex.shlex(text.replace('\\u3000', ' '), posix=True)\n    lexer.whitespace_split, lexer.commenters = True, ''\n    return list(lexer)";
    let run = first_finding(settings, r#""input": "ls -l 'a b'""#, "", port).says(" 0 passed over");
    assert_eq!(fields(&run, "input"), [r"\u{3000}  (3 bytes)"]);
}

#[test]
fn an_integer_option_is_varied_and_shrunk() {
    let settings = format!("io = {{ input = 'text', output = 'json' }}\n[options]\nwidth = 70\n{ORACLE}");
    let wrap = |more| {
        format!("import textwrap\ndef run(text, width):\n    return textwrap.wrap(text, max(width, 2){more})")
    };
    let run = first_finding(
        &settings,
        r#""input": "one two three""#,
        &wrap(""),
        &wrap(", break_long_words=width > 20"),
    );
    assert_eq!(fields(&run, "input"), ["aaa  (3 bytes)"], "{}", run.stdout);
    assert_eq!(fields(&run, "options"), ["width=0"]);
}

#[test]
fn json_is_edited_as_json() {
    let oracle = "def run(order):\n    return repr(order)";
    let port = "def run(order):
    if isinstance(order, dict) and isinstance(order.get('sizes'), list):
        order['sizes'] = [size for size in order['sizes'] if size is not None]
    return repr(order)";
    let case = r#""input": "{\"sizes\": [1, 2], \"id\": 7}""#;
    let run = first_finding(&format!("io = 'json'\n{ORACLE}"), case, oracle, port);
    assert_eq!(fields(&run, "input"), [r#"{"sizes":[null]}  (16 bytes)"#], "{}", run.stdout);
}

#[test]
fn binary_fields_are_edited_as_integers() {
    let read = |code| {
        format!(
            "import struct\ndef run(body):\n    return b'%d' % struct.unpack('>{code}', body[2:]) if len(body) == 4 and body[:2] == b'\\0\\xfe' else b'bad'"
        )
    };
    let run = first_finding(ORACLE, r#""input_hex": "00fe0001""#, &read("H"), &read("h"));
    assert!(fields(&run, "input")[0].starts_with(r"\x00\xfe"), "{}", run.stdout);
}

#[test]
fn an_oracle_may_be_a_command() {
    let port = "def run(body):\n    return body.removesuffix(b'\\n')";
    let run = first_finding("[oracle]\ncommand = ['cat']", r#""input": "one""#, "", port);
    assert_eq!(fields(&run, "input"), [r"\n  (1 byte)"]);
}

#[test]
#[ignore = "a load test: it fuzzes a whole contract"]
fn three_plain_records_lead_to_the_catalogs_deeper_mistakes() {
    let sandbox = Sandbox::new();
    let case = |id| serde_json::json!({"name": id, "input": format!(r#"{{"id":"{id}","label":"A {id}","quantity":3}}"#)});
    sandbox
        .write("plain.json", serde_json::json!({"cases": (["bolt", "nut", "rope"].map(case))}).to_string());
    sandbox.copy(workspace().join("corpus/catalog"), "catalog");
    for (control, smallest) in
        [("reject-minus-zero", r#""quantity":-0}  (35 bytes)"#), ("sort-records-by-id", "(69 bytes)")]
    {
        let fuzz =
            format!("fuzz catalog --cases plain.json --first --seed 1 --runs 50000 --control {control}");
        sandbox.run(&fuzz).exits(1).says(smallest);
    }
}

#[test]
#[ignore = "a load test: it fuzzes the three contracts"]
fn the_normalizer_agrees_with_each_oracle_on_a_short_seeded_run() {
    for suite in ["catalog", "context", "preview"] {
        let mut command = Sandbox::new().command(&format!("fuzz corpus/{suite} --seed 1 --runs 3000"));
        Run::of(command.current_dir(workspace())).exits(0).says(" agree, 0 differ");
    }
}

#[test]
fn a_branch_counts_as_reached_even_if_the_oracle_then_fails_or_abstains() {
    let sandbox = crate::support::Sandbox::new();
    let oracle = "def f(text):\n    if text == 'wrong': raise KeyError\n    if text == 'later': raise NotImplementedError\n    return text\n";
    let config = "io = 'text'\n[oracle]\npython = 'o.py:f'\n[candidates.port]\npython = 'p.py:f'\n";
    sandbox.write("s/suite.toml", config).write("s/o.py", oracle).write("s/p.py", "def f(text): return text");
    sandbox.write("s/cases/published/all.json", r#"{"cases": [{"name": "a", "input": "a"}]}"#).freeze("s");
    sandbox.run("fuzz s --runs 1000 --seed 1").says("100%");
}
