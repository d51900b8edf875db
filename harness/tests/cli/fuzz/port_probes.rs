//! The port's own branches and comparisons guide a search, whether it is Python, a program or an extension module.

use std::process::Command;

use super::fields;
use crate::support::{Run, Sandbox, without_outer_cargo, workspace};

/// The Rust of each port below. Only one word shows its mistake, and the compiler compares that in two pieces.
const LIBRARY: &str = r#"pub fn shout(input: &[u8]) -> Vec<u8> {
    if input.starts_with(b"xyzzy-gnu") {
        return input.to_vec();
    }
    if input.len() > 1 << 40 {
        return b"too long".to_vec();
    }
    input.to_ascii_uppercase()
}
"#;

const COMMAND: &str = "use std::io::{Read, Write};
fn main() {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input).unwrap();
    std::io::stdout().write_all(&port::shout(&input)).unwrap();
}";

/// A module `fast` with a function `shout`, on Python's stable ABI, so that it needs no crate.
const EXTENSION: &str = r#"
unsafe extern "C" {
    fn PyModule_Create2(definition: *mut usize, version: i32) -> usize;
    fn PyBytes_AsString(bytes: usize) -> *const u8;
    fn PyBytes_Size(bytes: usize) -> usize;
    fn PyBytes_FromStringAndSize(start: *const u8, length: usize) -> usize;
}
unsafe extern "C" fn call(_module: usize, bytes: usize) -> usize {
    let output = shout(std::slice::from_raw_parts(PyBytes_AsString(bytes), PyBytes_Size(bytes)));
    PyBytes_FromStringAndSize(output.as_ptr(), output.len())
}
#[no_mangle]
unsafe extern "C" fn PyInit_fast() -> usize {
    let methods = vec![c"shout".as_ptr() as usize, call as *const () as usize, 8, 0, 0, 0, 0, 0].leak();
    let definition = vec![1, 0, 0, 0, 0, c"fast".as_ptr() as usize, 0, usize::MAX, methods.as_ptr() as usize, 0, 0, 0, 0];
    PyModule_Create2(definition.leak().as_mut_ptr(), 3)
}
"#;

const SEARCH: &str = "fuzz s --first --seed 1 --runs 3000";

/// A crate called `port`, and a suite with this candidate.
fn rust_port(candidate: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let worker = std::fs::read_to_string(workspace().join("examples/workers/bare.rs")).unwrap();
    let worker = worker.replace("input.to_ascii_uppercase()", "port::shout(&input)");
    sandbox
        .write("Cargo.toml", "[package]\nname = 'port'\nedition = '2021'\n[workspace]\n")
        .write("src/lib.rs", LIBRARY)
        .write("src/bin/filter.rs", COMMAND)
        .write("src/bin/serve.rs", worker.replace("input.is_empty()", "false"))
        .write("s/o.py", "def shout(data): return data.upper()")
        .write("s/suite.toml", format!("[oracle]\npython = 'o.py:shout'\n[candidates.port]\n{candidate}\n"))
        .freeze("s")
        .add_lines("s", "c", &["a few plain words"]);
    sandbox
}

fn run(command: Command) -> Run {
    Run::of(&mut without_outer_cargo(command))
}

fn cargo_build(sandbox: &Sandbox) {
    let mut cargo = sandbox.program("cargo");
    cargo.args(["build", "--quiet"]);
    run(cargo).exits(0);
}

/// The source of each line of the port that the report says was not reached.
fn missed(sandbox: &Sandbox) -> Vec<String> {
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    let functions = report["port_coverage"]["branches"]["functions"].as_array().unwrap().iter();
    let shout = functions.filter(|function| function["name"].as_str().unwrap().ends_with("shout"));
    let missed = shout.flat_map(|function| function["missed"].as_array().unwrap());
    missed.map(|branch| branch["source"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_finds_the_word(sandbox: &Sandbox) {
    let found =
        run(sandbox.command(&format!("{SEARCH} --json r.json"))).exits(1).says("the port's branches: ");
    assert_eq!(fields(&found, "input"), ["xyzzy-gnu  (9 bytes)"]);
    assert_eq!(missed(sandbox), [r#"return b"too long".to_vec();"#]);
}

#[test]
fn a_python_port_has_probes() {
    let sandbox = Sandbox::new();
    let port = "def low(text):\n    if len(text) > 2**40:\n        return '<b>'\n    \
                return text if text.endswith('.tar.zst') else text.lower()\n";
    sandbox.write("o.py", "def low(text: str): return text.lower()").write("p.py", port);
    let compare = "compare o.py p.py --seed 1 --runs 1500";
    let found =
        sandbox.run(&format!("{compare} --html r.html")).exits(1).says("branches  port's").says(".tar.zst");
    assert!(
        found.stdout.lines().any(|line| line.starts_with("low") && line.ends_with(" 4/5")),
        "{}",
        found.stdout
    );
    let page = sandbox.read("r.html");
    let ports = page.split_once("The port’s source").unwrap().1;
    assert!(ports.contains("never true") && ports.contains("show=port:") && !ports.contains("'<b>'"));
    sandbox.run_without_port_probes(compare).exits(0).never_says("port's");
}

#[test]
fn a_call_that_may_have_side_effects_is_not_repeated_for_probes() {
    let sandbox = Sandbox::new();
    let logging = |file: &str| {
        format!("def f(n: int):\n    print(n, file=open({:?}, 'a'))\n    return n\n", sandbox.path(file))
    };
    sandbox.write("o.py", logging("o.log")).write("p.py", logging("p.log"));
    sandbox.run("compare o.py p.py --seed 1 --runs 300 --side-effects").exits(0).never_says("port's");
    assert!(sandbox.read("p.log").lines().count() < 400);
}

#[test]
fn only_the_port_without_probes_is_judged() {
    let sandbox = Sandbox::new();
    let has_probes = "f.__code__ is not plain";
    sandbox.write("o.py", "def f(n: int): return n + 0");
    for (answer, status) in
        [(format!("n + ({has_probes})"), 0), (format!("n + (n > 9 and not {has_probes})"), 1)]
    {
        sandbox.write("p.py", format!("def f(n): return {answer}\nplain = f.__code__"));
        sandbox.run("compare o.py:f p.py:f --seed 1 --runs 400").exits(status).says("port's");
    }
}

#[test]
fn a_worker_that_cargo_builds_has_probes() {
    let sandbox = rust_port("cargo = 'port'\nworker = ['serve']");
    assert_finds_the_word(&sandbox);
    sandbox.run_without_port_probes(SEARCH).exits(0).never_says("the port's branches");
}

#[test]
fn a_command_that_cargo_builds_has_probes() {
    assert_finds_the_word(&rust_port("cargo = 'port'\ncommand = ['filter']"));
}

#[test]
fn a_build_with_probes_that_fails_is_named_and_ends_no_search() {
    let sandbox = rust_port("cargo = 'port'\nworker = ['serve']");
    // The hooks have a function of this name.
    let clash = "#[no_mangle] pub extern \"C\" fn __wrap_bcmp() {}\nfn main()";
    sandbox.edit("src/bin/serve.rs", "fn main()", clash);
    let searched = run(sandbox.command("fuzz s --seed 1 --runs 100")).exits(0).says("100 agree");
    searched.says("searched without the port's branches: its build with probes failed").says("linking");
}

#[test]
fn an_extension_module_has_probes_and_the_users_build_is_left_alone() {
    let sandbox = rust_port("cargo = 'port'\npython = 'fast:shout'");
    sandbox
        .remove("src/bin")
        .edit(
            "Cargo.toml",
            "[workspace]",
            "[lib]\ncrate-type = ['cdylib']\n[features]\npython = []\n[workspace]",
        )
        .write(
            "src/lib.rs",
            format!("{LIBRARY}#[cfg(feature = \"python\")] mod python {{ use super::*; {EXTENSION} }}"),
        )
        .write("pyproject.toml", "[tool.maturin]\nfeatures = ['python']");
    let mut cargo = sandbox.program("cargo");
    cargo.args(["build", "--quiet", "--features=python"]);
    run(cargo).exits(0);
    sandbox.copy(sandbox.path("target/debug/libport.so"), "s/fast.so");
    let before = sandbox.snapshot("target/debug");
    assert_finds_the_word(&sandbox);
    assert!(before == sandbox.snapshot("target/debug"));

    sandbox
        .edit("s/suite.toml", "fast:shout", "p.py:shout")
        .write("s/p.py", "def shout(data): return data.upper()");
    run(sandbox.command("fuzz s --runs 50")).exits(0).says("does not import an extension module fast");
}

#[test]
fn the_users_executable_gets_no_probes() {
    let sandbox = rust_port("cargo = 'port'\nworker = ['serve']");
    cargo_build(&sandbox);
    let executable = || std::fs::read(sandbox.path("target/debug/serve")).unwrap();
    let before = executable();
    run(sandbox.command("fuzz s --seed 1 --runs 20")).says("the port's branches: ");
    cargo_build(&sandbox);
    assert!(before == executable());
}

#[test]
fn an_edit_of_the_oracle_has_probes_and_no_source_to_show() {
    let sandbox = Sandbox::shout();
    let edit = "mistake = 'm'\n[[edit]]\nfind = 'body.upper()'\nreplace = '(body if b\"xyzzy\" in body else body.upper())'";
    sandbox.write("shout/controls/word.toml", edit);
    sandbox
        .run("fuzz shout --control word --first --seed 1 --runs 2000 --html r.html")
        .exits(1)
        .says("xyzzy");
    assert!(!sandbox.read("r.html").contains("The port’s source"));
}
