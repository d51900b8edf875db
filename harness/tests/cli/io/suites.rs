//! What people bring with them: several ports, an oracle folder in Semaprax's layout.

use super::suite;
use crate::support::{Sandbox, workspace};

#[test]
fn several_candidates_make_a_matrix_and_the_oracle_answers_each_case_once() {
    let oracle = "def f(x):\n    with open('calls', 'ab') as log: log.write(x)\n    return x.upper()";
    let ports = "[candidates.full]\ncommand = ['tr', 'a-z', 'A-Z']\n[candidates.half]\ncommand = ['tr', 'a', 'A']\n\
                 [candidates.none]\ncommand = ['cat']";
    let sandbox = suite("", oracle, ports);
    sandbox.feed("add s line --lines", "1\na\nb\n").exits(0);
    sandbox.remove("s/calls");
    let run = sandbox.run("check s --candidate full --candidate half --candidate none").exits(1);
    let mut calls = sandbox.read("s/calls").into_bytes();
    calls.sort_unstable();
    assert_eq!(calls, b"1ab");
    run.says("- full   half   none   case\n")
        .says("- ok     ok     FAIL   s::published::added::line-2\n")
        .says("- ok     FAIL   FAIL   s::published::added::line-3\n")
        .ends_with("6 passed, 3 failed");
}

const SEMAPRAX_ORACLE: &str = "import sys\n\
    text = sys.stdin.buffer.read()\n\
    sys.stdout.buffer.write(text.upper() + (b'+' if '--enrich' in sys.argv else b''))\n";

const SEMAPRAX_MANIFESTS: [(&str, &str); 2] = [
    (
        "cases/published/basics.json",
        "{\r\n\t\"schema\": \"cases.v1\",\r\n\t\"cases\": [\r\n\
         {\"expected_output\": \"\\u0041\", \"name\": \"plain\", \"enrich\": false, \"input\": \"a\"},\r\n\
         {\"name\": \"enriched\", \"enrich\": true, \"input\": \"a\", \"expected_output\": \"A+\"} ]}",
    ),
    (
        "cases/hidden/more.json",
        r#"{"cases":[{"name":"raw","input_hex":"ff62","expected_output_hex":"FF42"}],"schema":"cases.v1"}"#,
    ),
];

#[test]
fn a_semaprax_folder_needs_only_settings_and_a_freeze() {
    let sandbox = Sandbox::new();
    let others = [("oracle.py", SEMAPRAX_ORACLE), ("cases/index.json", "[]"), ("fixture.json", "{}")];
    for (path, text) in SEMAPRAX_MANIFESTS.iter().chain(&others) {
        sandbox.write(&format!("old/{path}"), text);
    }
    sandbox
        .write("old/suite.toml", "[options]\nenrich = false\n[oracle]\ncommand = ['python3', 'oracle.py']");
    let before = sandbox.snapshot("old");
    sandbox.run("freeze old").exits(0).says("3 cases, 0 answers filled in");
    let mut after = sandbox.snapshot("old");
    after.retain(|(path, _)| !path.ends_with("suite.lock"));
    assert_eq!(after, before);
    sandbox.run("check old -- python3 old/oracle.py").exits(0).ends_with("3 passed, 0 failed");
    sandbox.run("check old -- sh -c 'tr a-z A-Z'").exits(1).says("basics::enriched");
    sandbox.edit("old/oracle.py", "\n", "\n\n").run("check old -- cat").exits(3).says("oracle.py");
}

/// Where `JSON.parse` has no value that JSON can hold, this exits as a crash.
const NODE: &str = r#"let value;
try {
  value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(require("fs").readFileSync(0)));
} catch (error) {
  console.error(error.message);
  process.exit(2);
}
console.log(JSON.stringify(value, (_, it) => {
  if (typeof it === "number" && !Number.isFinite(it)) throw new RangeError(`${it} is not JSON`);
  return it;
}));
"#;

#[test]
#[ignore = "needs node and ../shared"]
fn shared_json_texts_show_where_python_and_node_disagree() {
    let (sandbox, files) = (Sandbox::new(), workspace().join("../shared/vectors/json-parsing/files"));
    let total = std::fs::read_dir(&files).unwrap().count();
    sandbox.write("parse.js", NODE).copy(files, "texts");
    sandbox.run("init s --oracle json:loads --io bytes,json --rejects ValueError -- node parse.js").exits(0);
    sandbox
        .edit("s/suite.toml", "# reject_exit = [1]", "reject_exit = [2]")
        .run("freeze s --reason Rejections")
        .exits(0);
    let run = sandbox.run("diff s --input texts").exits(1);
    println!("{}", run.stdout);
    let different = run.stdout.lines().filter(|line| line.starts_with("DIFFERS ")).count();
    let run = run.ends_with(&format!("{} agree, {different} differ, 2 passed over", total - different - 2));
    // Python reads NaN and UTF-16, and keeps `1.0` a float. Two texts are too deep for its stack.
    run.says("n_number_NaN.json")
        .says("i_string_utf16LE_no_BOM.json")
        .says("y_number_0e1.json")
        .never_says("DIFFERS n_structure_100000_opening_arrays.json")
        .never_says("y_object_basic.json")
        .never_says("n_array_extra_comma.json");
}
