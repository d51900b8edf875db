//! An oracle stays where it is, and imports what it would import anywhere else.

use crate::support::{Run, Sandbox, python};

/// Makes a suite of the function, and shows what it says to `abc`.
#[track_caller]
fn ask(sandbox: &Sandbox, dir: &str, oracle: &str) -> Run {
    sandbox.run(&format!("init {dir} --oracle {oracle} --io text")).exits(0);
    sandbox.feed(&format!("add {dir} case"), "abc").exits(0)
}

#[test]
fn a_file_imports_its_siblings_and_does_not_run_as_a_script() {
    let sandbox = Sandbox::new();
    let oracle = "import helper\ndef f(x): return helper.MARK + x\nif __name__ == '__main__': raise OSError";
    sandbox.write("lib/my-oracle.py", oracle).write("lib/helper.py", "MARK = '>'");
    ask(&sandbox, "s", "lib/my-oracle.py:f").says(">abc");
    assert!(!sandbox.path("lib/__pycache__").exists());
}

#[test]
fn a_module_of_a_package_has_relative_and_absolute_imports() {
    let sandbox = Sandbox::new();
    let oracle = "from . import left\nfrom pkg.right import MARK\ndef f(x): return left.MARK + x + MARK";
    sandbox.write("src/pkg/__init__.py", "").write("src/pkg/core.py", oracle);
    sandbox.write("src/pkg/left.py", "MARK = '<'").write("src/pkg/right.py", "MARK = '>'");
    ask(&sandbox, "s", "src/pkg/core.py:f").says("<abc>");
}

#[test]
fn a_package_may_export_the_function_from_the_module_that_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("pkg/__init__.py", "from .core import f").write("pkg/marks.py", "MARK = '>'");
    sandbox.write("pkg/core.py", "from .marks import MARK\ndef f(x): return MARK + x");
    ask(&sandbox, "s", "pkg/core.py:f").says(">abc");
}

#[test]
fn a_package_is_set_up_before_its_module_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("pkg/__init__.py", "from . import core\ncore.MARKS.append('>')");
    sandbox.write("pkg/core.py", "MARKS = []\ndef f(x): return ''.join(MARKS) + x");
    ask(&sandbox, "s", "pkg/core.py:f").says(">abc");
}

#[test]
fn a_file_may_define_dataclasses_and_be_saved_in_any_way_that_python_reads() {
    let source = "from __future__ import annotations\r\nimport dataclasses\r\n@dataclasses.dataclass\r\n\
                  class Word:\r\n    text: str\r\ndef f(x): return Word(x).text + '\u{e9}'\r\n";
    let latin_1: Vec<u8> = format!("# coding: latin-1\r\n{source}").chars().map(|c| c as u8).collect();
    for bytes in [format!("\u{feff}{source}").into_bytes(), latin_1] {
        ask(Sandbox::new().write("words.py", bytes), "s", "words.py:f").says("abcé");
    }
}

#[test]
fn a_module_name_reaches_the_standard_library_and_methods() {
    let sandbox = Sandbox::new();
    ask(&sandbox, "a", "string:capwords").says("Abc");
    ask(&sandbox, "b", "os.path:dirname");
    ask(&sandbox, "c", "builtins:str.upper").says("ABC");
}

#[test]
fn the_active_virtualenv_is_used_and_its_packages_are_not_locked() {
    let sandbox = Sandbox::new();
    Run::of(sandbox.program(python()).args(["-m", "venv", "--without-pip", ".venv"])).exits(0);
    let install = "import site; open(site.getsitepackages()[0] + '/vendor.py', 'w').write('MARK = \">\"')";
    Run::of(sandbox.program(sandbox.path(".venv/bin/python")).args(["-c", install])).exits(0);
    sandbox.write("words.py", "import vendor\ndef f(x): return vendor.MARK + x");
    let activated = |arguments: &str| {
        let mut shell = sandbox.program("sh");
        shell.args([
            "-c",
            &format!(". .venv/bin/activate && \"$0\" {arguments}"),
            env!("CARGO_BIN_EXE_tribunal"),
        ]);
        Run::fed(shell.env_remove("TRIBUNAL_PYTHON"), b"abc")
    };
    let init = "init s --oracle words.py:f --io text";
    sandbox.run(init).exits(2).says("No module named 'vendor'");
    activated(init).exits(0).says("locked: ../words.py\n");
    activated("add s case").exits(0).says(">abc");
}
