//! How the terminal shows the difference between two outputs, and the cause that it names.

use crate::support::{Run, Sandbox};

/// Checks a suite with one case for each pair of an expected output and the one that the port gives.
fn check(io: &str, pairs: &[(&str, &str)], flags: &str) -> (Sandbox, Run) {
    let case = |(index, (expected, actual)): (usize, &(&str, &str))| serde_json::json!({"name": index.to_string(), "input": actual, "expected_output": expected});
    let (sandbox, cases) = (Sandbox::new(), Vec::from_iter(pairs.iter().enumerate().map(case)));
    let body = if io == "values" { "eval(text)" } else { "text" };
    sandbox.write(
        "s/suite.toml",
        format!("io = {{ input = 'text', output = '{io}' }}\n[candidates.port]\npython = 'port.py:f'"),
    );
    sandbox.write("s/port.py", format!("def f(text): return {body}"));
    sandbox.write("s/cases/published/m.json", serde_json::json!({"cases": cases}).to_string());
    sandbox.run("freeze s").exits(0);
    let run = sandbox.run(&format!("check s --json r.json {flags}")).exits(1);
    (sandbox, run)
}

fn numbered(lines: impl Iterator<Item = usize>) -> String {
    lines.map(|number| format!("line {number}\n")).collect()
}

#[test]
fn text_of_several_lines_gets_a_line_diff() {
    let expected = numbered(1..=100);
    let actual = expected.replace("line 3\n", "").replace("line 90", "::line 90 ");
    let (sandbox, run) = check("text", &[(&expected, &actual), ("a\nb\n", "a\r\nb")], "");
    let diff = "\
  lines      - frozen (792 bytes)  + candidate (788 bytes)
              1  1 | line 1
              2  2 | line 2
              3    - line 3
              4  3 | line 4
              5  4 | line 5
              …
             88 87 | line 88
             89 88 | line 89
             90    - line 90
                89 + ::line 90\\x20
             91 90 | line 91
             92 91 | line 92
  in a rule";
    run.says(diff).says("1 + a\\r\n").says("2 + b  (no final newline)\n");
    sandbox.run("report r.json").exits(1).says(diff);
    sandbox.run("diff s 0 --full").exits(1).says(" 50  49 | line 50\n").says(" 49 | line 50\\n\n");
}

#[test]
fn a_line_diff_is_bounded() {
    let (expected, actual) = (numbered(0..60_000), numbered((0..60_000).map(|it| it * 7919 % 60_000)));
    let long = "x".repeat(100_000);
    let (_, run) = check(
        "text",
        &[(&expected, &actual), (&format!("a\n{long}1{long}"), &format!("a\n{long}2{long}"))],
        "",
    );
    assert!(run.stdout.lines().count() < 90 && run.stdout.len() < 8000, "{}", run.stdout);
    run.says("lines more that differ").says("xxx2xxx");
}

#[test]
fn each_path_that_differs_is_listed() {
    let (expected, actual) = (
        r#"{"sum":"ab","list":[1,2.0,3],"name":"é","gone":0}"#,
        r#"{"sum":"cd","list":[1,2,4,5],"name":"\u00e9"}"#,
    );
    let (_, run) = check("text", &[(expected, actual)], "");
    run.says("at $, in the keys: nothing in place of \"gone\"\n")
        .says("at $.sum, in the value: \"cd\" in place of \"ab\"\n")
        .says("at $.list[1], in the spelling of a number: 2 in place of 2.0\n")
        .says("at $.list[3], in the length: 5 in place of nothing\n")
        .says("at $.name, in the escapes: ");
    let (many, others) = (format!("{:?}", [0; 30]), format!("{:?}", [1; 30]));
    let pairs = [("{'a': (1, 2), 'b': 'x\\ny\\n'}", "{'a': (1, 3), 'b': 'x\\nz\\n'}"), (&many, &others)];
    let (sandbox, run) = check("values", &pairs, "");
    run.says("at ['a'][1], in the value: 3 in place of 2\n")
        .says("at ['b'], in the value, by line: - frozen  + candidate\n             1 1 | x\n             2   - y\n")
        .says("at [9], in the value: 1 in place of 0\n             and in more places\n");
    sandbox.run("diff s 1 --full").exits(1).says("at [29], in the value").never_says("more places");
}

#[test]
fn only_what_differs_is_marked_and_characters_that_look_alike_get_their_code_points() {
    let pairs = [("Kelvin and paypal", "\u{212a}elvin and p\u{430}ypal"), ("STRASSE", "STRAßE")];
    let (_, run) = check("text", &pairs, "--color always");
    let red = |text: &str| format!("\x1b[1m\x1b[31m{text}\x1b[0m");
    let run = run.says(&format!("{}elvin and p{}ypal", red("\u{212a}"), red("\u{430}")));
    run.says("\u{212a} (U+212A) in place of K (U+004B)")
        .says("\u{430} (U+0430) in place of a (U+0061)")
        .never_says("U+00DF");
    check("values", &[("['K']", "['\u{212a}']")], "").1.says("(U+212A) in place of K (U+004B)");
}

#[test]
fn a_lost_line_feed_is_marked_and_told_apart_by_the_implementations_own_word_after_it() {
    let (sandbox, _) = check("text", &[("<pre>a\n</pre>\n", "a"), ("<li>b\n</li>\n", "b")], "");
    sandbox.write(
        "s/port.py",
        "def f(text): return '<{0}>{1}</{0}>\\n'.format({'a': 'pre', 'b': 'li'}[text], text)",
    );
    sandbox.run("check s --json r.json").exits(1).says("1   - <pre>a\\n\n");
    let report = sandbox.read("r.json");
    assert!(report.contains("is missing before `</pre`") && report.contains("is missing before `</li`"));
}

#[test]
fn causes_tell_sorts_of_mistake_apart() {
    let rows = [
        ("a\nb\n", "a\r\nb\r\n", "they differ only in line endings"),
        ("a b", "a  b ", "they differ only in white space: a space is added"),
        ("x\n<b>y</b>\n</code>", "x\n<b>y</b></code>", "they differ only in white space: `\\n` is missing"),
        ("Straße", "STRASSE", "they differ only in letter case"),
        ("a\nb\n", "b\na\n", "they differ only in the order of lines"),
        ("a\nb\nc\n", "a\nc\n", "the first difference: a line is missing"),
        ("x &quot;y", "x \"y", "the first difference: `\"` in place of `&`"),
        ("it's", "it\\'s", "the first difference: `\\` is added"),
        ("café!", "caf!", "the first difference: a non-ASCII character is missing"),
        ("1 cat", "1 dog", "the first difference: another word or number"),
        ("[1]", "[\"1\"]", "they differ at $[], in the type: a string in place of a number"),
        ("[100]", "[1.0e2]", "they differ at $[], in the spelling of a number"),
        // A rule may excuse a failure by its symptom, so none may make a wrong value sound harmless.
        ("[9007199254740993]", "[9007199254740992.0]", "they differ at $[]"),
        ("[\"x\",100,1.0]", "[\"X\",7,1]", "they differ at $[]"),
        ("[{\"a\":\"x\"}]", "[{\"a\":\"X\"}]", "they differ at $[].a, only in letter case"),
        ("{\"a\":1,\"b\":2}", "{\"b\":2,\"a\":1}", "they differ at $, in the order of the keys"),
    ];
    let (sandbox, _) = check("text", &rows.map(|(expected, actual, _)| (expected, actual)), "");
    for case in super::json(&sandbox, "r.json")["suites"][0]["cases"].as_array().unwrap() {
        let index: usize = case["id"].as_str().unwrap().rsplit(':').next().unwrap().parse().unwrap();
        assert_eq!(case["results"][0]["detail"]["symptom"], rows[index].2);
    }
}
