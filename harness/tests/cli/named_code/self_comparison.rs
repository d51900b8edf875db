//! A candidate never runs the oracle's function.

use super::{TITLE, suite, virtualenv};
use crate::support::{Run, Sandbox};

const REFUSAL: &str = "it runs the oracle's own function";

#[test]
fn every_way_to_the_oracles_function_is_refused() {
    let sandbox = suite(TITLE);
    for port in [
        "from ref import f",
        "import ref\ndef f(text): return ref.f(text)",
        "def f(text):\n    try:\n        import ref\n        return ref.f(text)\n    except BaseException:\n        return 'One Two'",
        "import functools, ref\nf = functools.lru_cache(functools.partial(ref.f))",
        "import os, runpy\ng = runpy.run_path(os.path.join(os.path.dirname(__file__), 'ref.py'))['f']\ndef f(text): return g(text)",
        "import ref\nTABLE = {'one two': ref.f('one two')}\ndef f(text): return TABLE[text]",
        "import concurrent.futures as it, ref\ndef f(text): return it.ThreadPoolExecutor().submit(ref.f, text).result()",
    ] {
        sandbox.write("port.py", port).run("check s --python port.py:f").exits(2).says(REFUSAL);
    }
    for verb in ["check s --no-oracle", "diff s first", "fuzz s --runs 9", "add s more --input ref.py"] {
        sandbox.run(&format!("{verb} --python port.py:f")).exits(2).says(REFUSAL).never_says("FINDING");
    }
}

#[test]
fn it_is_recognised_behind_a_decorator_a_re_export_or_in_c() {
    let decorator = "def logged(inner):\n    def outer(text): return inner(text)\n    return outer\n";
    let sandbox = Sandbox::new();
    sandbox.write("core.py", format!("{decorator}@logged\n{TITLE}")).write("ref.py", "from core import f");
    super::start(&sandbox);
    let check = |port: &str, flags: &str| {
        sandbox.write("port.py", port).run(&format!("check {flags} --python port.py:f"))
    };
    check("import core\ndef f(text): return core.f(text)", "s --no-oracle").exits(2).says(REFUSAL);
    check(&format!("from core import logged\n@logged\n{TITLE}"), "s").exits(0);

    sandbox.run("init c --oracle binascii:hexlify").exits(0);
    sandbox.feed("add c first", "a").exits(0);
    check("from binascii import hexlify as f", "c").exits(2).says(REFUSAL);
    check("import binascii\ndef f(body): return binascii.hexlify(body)", "c").exits(2).says(REFUSAL);
    check("def f(body): return body.hex().encode()", "c").exits(0);
}

#[test]
fn a_python_program_is_held_to_it_too() {
    let sandbox = suite(TITLE);
    sandbox.write("cli.py", "import ref\nprint(ref.f(input()), end='')");
    sandbox.run("check s -- python3 cli.py").exits(2).says(REFUSAL);
    sandbox.run("check s --no-oracle -- python3 -m cli").exits(2).says(REFUSAL);
    sandbox.write(
        "isolated.py",
        "import sys\nassert sys.flags.isolated and sys.flags.utf8_mode and sys.argv[1:] == ['-S']\nsys.path.append('.')\nimport ref\nprint(ref.f(input()), end='')",
    );
    for rest in [
        "-E cli.py",
        "-BS -W ignore -m cli",
        "-X dev -I isolated.py -S",
        "-Ec \"exec(open('cli.py').read())\"",
        "-Smcli",
    ] {
        sandbox.run(&format!("check s -- python3 {rest}")).exits(2).says(REFUSAL);
        sandbox.run(&format!("check s --calls-oracle -- python3 {rest}")).exits(0);
    }
    sandbox.run("check s --calls-oracle -- python3 cli.py").exits(0);
}

#[test]
fn a_port_may_import_the_oracles_module_or_say_that_it_calls_it() {
    let sandbox = suite(&format!("{TITLE}EXAMPLE = f('as it loads')\nalias = f\ndef via(t): return f(t)"));
    sandbox.run("check s --python ref.py:alias").exits(2).says(REFUSAL);
    sandbox.run("check s --python ref.py:via").exits(0);
    sandbox.write("port.py", format!("import functools, ref\n@functools.wraps(ref.f)\n{TITLE}"));
    sandbox.run("check s --python port.py:f").exits(0);
    sandbox.run("check s --python ref.py:f").exits(0);
    sandbox.write("port.py", "from ref import f");
    let candidate = "[candidates.port]\npython = '../port.py:f'\n";
    sandbox.write("s/suite.toml", sandbox.read("s/suite.toml") + candidate).run("check s").exits(2);
    sandbox
        .write("s/suite.toml", sandbox.read("s/suite.toml") + "calls_oracle = true")
        .run("check s")
        .exits(0);
}

#[test]
fn a_port_that_is_installed_under_the_oracles_name_is_the_one_on_trial() {
    let sandbox = Sandbox::new();
    let (interpreter, installed) = virtualenv(&sandbox);
    sandbox.write("ref.py", TITLE).write(&format!("{installed}/ref.py"), "def f(text): return 'installed'");
    let run = |arguments| Run::fed(sandbox.command(arguments).env("TRIBUNAL_PYTHON", &interpreter), b"a");
    run("init s --oracle ref.py:f --io text --python ref:f").exits(0);
    run("add s first").exits(0);
    run("check s").exits(1).says("candidate  installed");
    run("check s --python ref:f").exits(2).says(REFUSAL);
}

#[test]
fn an_installed_copy_that_a_port_falls_back_to_is_the_oracle() {
    let sandbox = Sandbox::new();
    let (interpreter, installed) = virtualenv(&sandbox);
    sandbox.write("src/lib/__init__.py", "").write("src/lib/_slow.py", TITLE);
    sandbox.write(&format!("{installed}/lib/__init__.py"), "from ._slow import f");
    sandbox.write(&format!("{installed}/lib/_slow.py"), format!("# An older copy.\n{TITLE}"));
    let compare = |flags: &str| {
        let arguments = format!("compare src/lib/_slow.py:f lib:f --runs 500 {flags}");
        Run::of(sandbox.command(&arguments).env("TRIBUNAL_PYTHON", &interpreter))
    };
    compare("").exits(2).says(REFUSAL).says("--calls-oracle");
    compare("--calls-oracle").exits(0);
}

#[test]
fn the_answers_that_are_frozen_are_not_those_of_the_oracles_accelerator() {
    let oracle = "def f(text):\n    try: from port import f\n    except ImportError: return text.title()\n    \
                  return f(text)";
    let sandbox = Sandbox::new();
    sandbox.write("ref.py", oracle).write("port.py", "def f(text): return 'wrong'");
    sandbox.run("init s --oracle ref.py:f --io text --python port.py:f").exits(0);
    sandbox.add_lines("s", "first", &["one two"]);
    sandbox.run("check s").exits(1).says("One Two");
}

#[test]
#[ignore = "needs PyPy"]
fn pypy_is_guarded_as_a_command_and_refused_as_a_function() {
    let sandbox = suite(TITLE);
    sandbox.write("cli.py", "import ref\nprint(ref.f(input()), end='')");
    sandbox.run("check s -- pypy3 cli.py").exits(2).says(REFUSAL);
    sandbox.run("check s --calls-oracle -- pypy3 -E cli.py").exits(0);
    sandbox.write("port.py", TITLE);
    sandbox.run("check s --python port.py:f --interpreter pypy3").exits(2).says("needs CPython 3.9 or later");
}
