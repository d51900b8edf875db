//! `io`: what a Python function is given, and what becomes of its result.

use super::{fault, frozen, suite};

#[test]
fn every_pair_of_kinds_decodes_and_encodes() {
    let inputs = [("bytes", r#"b'"\xc3\xa9"\r\n'"#), ("text", r#"'"\xe9"\r\n'"#), ("json", r"'\xe9'")];
    let outputs: [(_, _, &[u8]); 3] = [
        ("bytes", r"b'\xff\r\n'", b"\xff\r\n"),
        ("text", r"'\xe9\r\n'", "é\r\n".as_bytes()),
        ("json", r"('\xe9', None)", r#"["é",null]"#.as_bytes()),
    ];
    for (input, argument) in inputs {
        for (output, result, wanted) in outputs {
            let pair = format!("io = {{ input = '{input}', output = '{output}' }}");
            let io = if input == output { format!("io = '{input}'") } else { pair };
            let sandbox = suite(&io, &format!("def f(x):\n assert x == {argument}\n return {result}"), "");
            assert_eq!(frozen(&sandbox, "", "\"é\"\r\n").unwrap(), wanted, "{io}");
        }
    }
}

#[test]
fn json_is_compared_in_one_spelling_that_loses_nothing() {
    let sandbox = suite("io = 'json'", "def f(x): return x", "");
    let input = r#"{"b": [1.0, 18446744073709551617], "a": "\u00e9"}"#;
    assert_eq!(
        frozen(&sandbox, "", input).unwrap(),
        r#"{"a":"é","b":[1.0,18446744073709551617]}"#.as_bytes()
    );
    for (output, code) in [
        (input, 0),
        ("{\"a\":\"é\",\n\"b\":[10e-1,18446744073709551617]}\n", 0),
        (r#"{"a":"é","b":[1,18446744073709551617]}"#, 1),
        (r#"{"a":"é","b":[1.0,18446744073709551616]}"#, 1),
        (r#"{"a":"é","b":[18446744073709551617,1.0]}"#, 1),
    ] {
        sandbox.write("output", output).run("check s -- cat output").exits(code);
    }
}

#[test]
fn a_json_answer_that_a_person_typed_may_have_any_spelling() {
    let sandbox = suite("io = 'json'", "def f(x): return {'a': x, 'b': 0}", "");
    let case = r#"{"name": "n", "pinned": true, "input": "1", "expected_output": "{\"b\": 0, \"a\": 1}\n"}"#;
    sandbox
        .write("s/cases/published/typed.json", format!(r#"{{"cases": [{case}]}}"#))
        .run("freeze s")
        .exits(0);
    sandbox.run("check s --python s/oracle.py:f").exits(0);
}

#[test]
fn output_that_is_not_one_json_value_is_a_fault_on_either_side() {
    let sandbox = suite("io = { input = 'text', output = 'json' }", "f = lambda x: eval(x)", "");
    for result in ["float('nan')", "[float('inf')]", "{1: 0, '1': 0}", "{1}", "b''"] {
        fault(&sandbox, result).says("unusable output");
    }
    frozen(&sandbox, "", "{'a': 1}");
    for output in ["NaN", r#"{"a":1,"a":1}"#, r#"{"a":1,"\u0061":1}"#, r#"{"a":1} 1"#, ""] {
        sandbox.write("output", output).run("check s -- cat output").exits(1).says("unusable output");
    }
}

#[test]
fn a_result_of_the_wrong_type_points_at_the_setting() {
    fault(&suite("", "def f(x): return 'text'", ""), "").says("it returned str; set `io`");
    fault(&suite("io = 'text'", "def f(x): pass", ""), "").says("it returned NoneType; set `io`");
}

#[test]
fn an_object_feeds_a_function_of_several_parameters() {
    let sandbox = suite("io = 'json'", "def f(text, width=1, *, fill='.'): return [text, width, fill]", "");
    for (input, wanted) in [
        (r#"{"width": 2, "text": "a"}"#, r#"["a",2,"."]"#),
        (r#"{"text": "a", "fill": "-"}"#, r#"["a",1,"-"]"#),
    ] {
        assert_eq!(frozen(&sandbox, "", input).unwrap(), wanted.as_bytes());
    }
    fault(&sandbox, r#"{"text": "a", "wdith": 2}"#).says("wdith");
    fault(&sandbox, r#"{"other": 0}"#).says("undecodable input");
}

#[test]
fn a_function_of_one_parameter_gets_the_whole_object() {
    let sandbox = suite("io = 'json'\n[options]\nstrict = false", "def f(value, strict): return value", "");
    assert_eq!(frozen(&sandbox, "", r#"{"value": 1}"#).unwrap(), br#"{"value":1}"#);
}

#[test]
fn options_are_keywords_for_python_and_flags_for_a_command() {
    let options = "io = 'text'\n[options]\nloud = false\nsep = ','\nwidth = 70";
    let sandbox = suite(options, "def f(x, **options): return repr(options)", "");
    assert_eq!(frozen(&sandbox, "", "").unwrap(), b"{'loud': False, 'sep': ',', 'width': 70}");
    let set = "--set loud --set 'sep=- $x' --set width=3";
    assert_eq!(frozen(&sandbox, set, "").unwrap(), b"{'loud': True, 'sep': '- $x', 'width': 3}");
    let run = sandbox.run("check s -- printf '<%s>'").exits(1);
    run.says("  <--sep><,><--width><70>  ").says("  <--loud><--sep=- $x><--width><3>  ");
}
