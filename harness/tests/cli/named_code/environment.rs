//! Modules resolve as they would for the user, and nothing about the machine changes an answer.

use std::os::unix::fs::PermissionsExt;

use super::{TITLE, suite};
use crate::support::{Run, Sandbox, python};

#[test]
fn our_imports_and_the_users_do_not_shadow_each_other() {
    let sandbox = Sandbox::new();
    let names = ["json", "re", "inspect", "traceback", "tokenize", "tribunal", "__future__"];
    names.iter().for_each(|name| _ = sandbox.write(&format!("lib/{name}.py"), "MINE = 1"));
    let oracle = format!("def f(x): return [__import__(name).MINE // x for name in {names:?}]");
    sandbox.write("lib/ref.py", oracle);
    let run = |arguments, input: &str| {
        Run::fed(sandbox.command(arguments).env("PYTHONPATH", "lib"), input.as_bytes())
    };
    run("init s --oracle ref:f --io json", "").exits(0);
    run("add s one", "1").exits(0).says("[1,1,1,1,1,1,1]");
    run("add s zero", "0").exits(3).says("ZeroDivisionError").says("ref.py\", line 1");
}

#[test]
fn a_file_may_have_the_name_of_a_module_that_python_has_loaded() {
    let sandbox = suite(TITLE);
    for name in ["time", "site"] {
        sandbox.write(&format!("{name}.py"), format!("import time\ntime.sleep(0)\n{TITLE}"));
        sandbox.run(&format!("check s --python {name}.py:f")).exits(0);
    }
}

#[test]
fn old_bytecode_never_runs_in_a_function_or_a_program() {
    let sandbox = suite(TITLE);
    sandbox.write("port.py", TITLE).write("cli.py", "import port\nprint(port.f(input()), end='')");
    let compile = ["-m", "compileall", "--invalidation-mode", "unchecked-hash", "port.py"];
    Run::of(sandbox.program(python()).args(compile)).exits(0);
    sandbox.edit("port.py", "title", "upper");
    for candidate in ["--python port:f", "-- python3 cli.py"] {
        sandbox.run(&format!("check s {candidate}")).exits(1).says("ONE TWO");
    }
}

#[test]
fn the_shells_variables_change_no_answer_embedded_or_not() {
    let oracle = "import sys, warnings\ndef f(_):\n    warnings.warn('old')\n    \
                  return str([__debug__, sys.flags.dev_mode, sys.flags.utf8_mode])";
    let sandbox = suite(oracle);
    sandbox.write("cli.py", format!("{oracle}\nprint(f(0), end='')"));
    let embed = if cfg!(feature = "embed") { "--embed" } else { "" };
    for candidate in ["--python ref.py:f", "-- python3 cli.py"] {
        let mut check = sandbox.command(&format!("check s {embed} {candidate}"));
        check.envs([
            ("PYTHONOPTIMIZE", "2"),
            ("PYTHONWARNINGS", "error"),
            ("PYTHONDEVMODE", "1"),
            ("PYTHONUTF8", "0"),
        ]);
        Run::of(&mut check).exits(0);
    }
}

#[test]
fn every_run_has_the_same_hash_seed() {
    let sandbox = suite(TITLE);
    sandbox.write("port.py", "def f(text): return str(hash(text))");
    let check =
        |seed| Run::of(sandbox.command("check s --python port.py:f").env("PYTHONHASHSEED", seed)).exits(1);
    assert_eq!(check("random").never_says("order-dependent").stdout, check("7").stdout);
}

#[test]
fn a_wrapper_script_and_a_sitecustomize_are_honoured() {
    let sandbox = suite(TITLE);
    sandbox.write("wrapper", format!("#!/bin/sh\nWORDS='One Two' exec '{}' \"$@\"", python().display()));
    std::fs::set_permissions(sandbox.path("wrapper"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.write("port.py", "import os\ndef f(_): return os.environ['WORDS']");
    Run::of(sandbox.command("check s --python port.py:f").env("TRIBUNAL_PYTHON", "./wrapper")).exits(0);

    sandbox.write(".hooks/sitecustomize.py", "WORDS = 'One Two'");
    let mut check = sandbox
        .command(r#"check s -- python3 -c 'import sys; print(sys.modules["sitecustomize"].WORDS, end="")'"#);
    Run::of(check.env("PYTHONPATH", ".hooks")).exits(0);
}

#[test]
#[ignore = "needs python3.14 on the PATH"]
fn an_annotation_may_name_what_only_a_type_checker_imports() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "ref.py",
        "TYPE_CHECKING = False\nif TYPE_CHECKING: from x import X\ndef f(a: X, b: X) -> X: return a + b",
    );
    for arguments in ["init s --oracle ref.py:f --io json", "add s sum", "check s --python ref.py:f"] {
        Run::fed(sandbox.command(arguments).env("TRIBUNAL_PYTHON", "python3.14"), br#"{"a": 1, "b": 2}"#)
            .exits(0);
    }
}
