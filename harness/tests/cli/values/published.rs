//! Published ports against their originals, with no adapter.

use crate::published::PYTHON;
use crate::support::{Run, Sandbox};

/// Makes a suite of `calls` for the two, and checks it.
fn check(oracle: &str, port: &str, calls: &[&str]) -> Run {
    let (sandbox, python) = (Sandbox::new(), PYTHON.display());
    sandbox.run(&format!("init s --io values --oracle {oracle} --oracle-interpreter {python} --python {port} --interpreter {python}")).exits(0);
    sandbox.add_lines("s", "c", calls);
    sandbox.run("check s")
}

#[test]
#[ignore = "installs packages with pip"]
fn jellyfish_in_rust_counts_graphemes_where_its_python_counts_code_points() {
    let calls = [
        "jaro_winkler_similarity('martha', 'marhta', long_tolerance=True)",
        "jaro_winkler_similarity('a\\u0301', 'a')",
    ];
    let run =
        check("jellyfish._jellyfish:jaro_winkler_similarity", "jellyfish:jaro_winkler_similarity", &calls);
    run.exits(1)
        .says("0.0 in place of 0.85")
        // The first case differs only in that the module in Python warns that it is deprecated.
        .says(r#"set ignore = ["warnings"]"#)
        .ends_with("0 passed, 2 failed");
}

#[test]
#[ignore = "installs packages with pip"]
fn cydifflib_agrees_with_difflib_over_several_steps() {
    let steps = "m = SequenceMatcher(None, 'ab', 'b'); m.set_seq1('xb'); m.ratio(); m.a; m.get_opcodes(); m.get_matching_blocks()";
    check("difflib:SequenceMatcher", "cydifflib:SequenceMatcher", &[steps])
        .exits(0)
        .ends_with("1 passed, 0 failed");
}

#[test]
#[ignore = "installs packages with pip"]
fn ujson_takes_the_same_calls_as_json() {
    let calls = [
        "dumps('caf\\xe9')",
        "dumps({'b': (1, None), 'a': 0.5}, sort_keys=True, indent=2)",
        "dumps({1, 2})",
        "dumps([1, 2])",
    ];
    let run = check("json:dumps", "ujson:dumps", &calls).exits(1);
    run.says("'[1,2]' in place of '[1, 2]'").ends_with("3 passed, 1 failed");
}

#[test]
#[ignore = "installs packages with pip"]
fn a_search_makes_arrays_of_many_types_shapes_and_strides() {
    let (sandbox, python) = (Sandbox::new(), PYTHON.display());
    let oracle = "import numpy
def kind(a: numpy.ndarray): return a.size
def shape(a: numpy.ndarray): return a.size
def strides(a): return a.ravel().size";
    let port = "def kind(a): return a.size + (a.dtype == 'int8')
def shape(a): return a.size + (a.ndim == 3)
def strides(a): return a.size + (not a.flags.c_contiguous)";
    sandbox.write("o.py", oracle).write("copy_of_o.py", oracle).write("p.py", port);
    let flags = format!("--oracle-interpreter {python} --interpreter {python} --seed 1 --runs 1500");
    sandbox.run(&format!("compare o.py copy_of_o.py {flags}")).exits(0);
    sandbox
        .run(&format!("compare o.py p.py {flags}"))
        .exits(1)
        .says("3 names: 3 differ")
        .says("import numpy");
}

#[test]
#[ignore = "installs packages with pip"]
fn an_array_reaches_no_file_and_no_memory() {
    let (sandbox, python) = (Sandbox::new(), PYTHON.display());
    sandbox.write("o.py", "def f(use, array): return use(array)");
    sandbox.run(&format!("init s --io values --oracle o.py:f --oracle-interpreter {python}")).exits(0);
    sandbox.write("s/kept", "precious");
    sandbox.feed("add s sum", "f(lambda a: a.sum(), numpy.array([1, 2]))").exits(0);
    for (usage, name) in [("tofile('kept')", "tofile"), ("dump('kept')", "dump"), ("ctypes", "ctypes")] {
        let call = format!("f(lambda a: a.T.{usage}, numpy.array([1, 2]))");
        sandbox.feed("add s refused", call).exits(3).says(&format!("may not use {name}"));
    }
    assert_eq!(sandbox.read("s/kept"), "precious");
}
