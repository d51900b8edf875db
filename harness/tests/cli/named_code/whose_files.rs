//! The lock holds the oracle's files and no others: none of a port's, and none that a clone would lack.

use std::os::unix::fs::symlink;

use super::virtualenv;
use crate::support::{Run, Sandbox, python};

const SAME: &str = "def f(text): return text\n";

/// The oracle's files in the lock of `s`, as paths from the sandbox.
fn locked(sandbox: &Sandbox) -> String {
    let lock = sandbox.read("s/suite.lock");
    let names = lock.lines().filter_map(|line| line.strip_prefix("oracle\t../")?.split('\t').next());
    Vec::from_iter(names).join(" ")
}

/// Settings for a suite `s` of text, whose oracle is `oracle`.
fn configure<'a>(sandbox: &'a Sandbox, oracle: &str, more: &str) -> &'a Sandbox {
    sandbox.write("s/suite.toml", format!("io = 'text'\n[oracle]\npython = '{oracle}'\n{more}"))
}

#[test]
fn a_ports_files_are_locked_only_where_the_oracle_needs_them() {
    let sandbox = Sandbox::new();
    // Python reports that it loads a native module before it finds that this one is no library.
    let package =
        "from .fast import f\nfrom . import plugin\ntry: from . import native\nexcept ImportError: LIMIT = 1";
    let port = format!("from . import tables, tuning\nopen(__file__[:-2] + 'txt').close()\n{SAME}");
    sandbox.write("pkg/__init__.py", package).write("pkg/fast.py", port);
    for empty in ["fast.txt", "native.so", "plugin.py", "tables.py", "tuning.py"] {
        sandbox.write(&format!("pkg/{empty}"), "");
    }
    let all = "__init__.py fast.py fast.txt pkg.py plugin.py tables.py tuning.py";
    for (candidate, imports, wanted) in [
        ("python = '../pkg/fast.py:f'", "from . import tables", "__init__.py pkg.py plugin.py tables.py"),
        ("python = 'pkg.fast:f'", "try: from .fast import f\nexcept: pass", "__init__.py pkg.py plugin.py"),
        ("python = 'pkg.fast:f'", "from .fast import f as shared", all),
        ("python = 'pkg:f'", "'Like fast and native.'\nfrom pkg import tables", "pkg.py tables.py"),
        ("python = 'pkg:f'", "from . import LIMIT", all),
        ("command = ['cat']", "", all),
    ] {
        sandbox.write("pkg/pkg.py", format!("{imports}\n{SAME}"));
        configure(&sandbox, "../pkg/pkg.py:f", &format!("[candidates.port]\n{candidate}")).freeze("s");
        assert_eq!(locked(&sandbox).replace("pkg/", ""), wanted, "{candidate}, {imports}");
    }
}

#[test]
fn what_a_clone_would_lack_is_not_locked_unless_the_oracle_is_among_it() {
    let sandbox = Sandbox::new();
    let (interpreter, installed) = virtualenv(&sandbox);
    let oracle = "import os, shlex, sys\nos.chdir(os.path.dirname(__file__))\nsys.path.append('deps')\n\
                  import _version, edited, linked, target\nopen('env/pyvenv.cfg'), open('conda/share/zones')\n";
    sandbox.write("ref.py", format!("{oracle}{SAME}")).write(".gitignore", "_version.py");
    for empty in ["_version.py", "conda/conda-meta/history", "conda/share/zones", "deps/target.py"] {
        sandbox.write(empty, "");
    }
    let digest_of_nothing = "sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,0";
    let record = format!("edited.py,{digest_of_nothing}\ntarget.py,{digest_of_nothing}\n");
    sandbox.write("deps/target-1.dist-info/RECORD", record).write("deps/edited.py", "PATCHED = 1");
    sandbox.write("uv/CACHEDIR.TAG", "").write("uv/archive/linked.py", "");
    symlink(sandbox.path("uv/archive/linked.py"), sandbox.path(&format!("{installed}/linked.py"))).unwrap();
    let bytecode = sandbox.path("bytecode");
    let mut compile = sandbox.program(&interpreter);
    compile.env_remove("PYTHONDONTWRITEBYTECODE").env("PYTHONPYCACHEPREFIX", &bytecode);
    Run::of(compile.args(["-c", "import shlex"])).exits(0);
    let run = |arguments| {
        let mut command = sandbox.command(arguments);
        Run::of(command.env("TRIBUNAL_PYTHON", &interpreter).env("PYTHONPYCACHEPREFIX", &bytecode)).exits(0)
    };

    run("init s --oracle ref.py:f --io text");
    assert_eq!(locked(&sandbox), "deps/edited.py ref.py");
    Run::of(sandbox.program("git").arg("init")).exits(0);
    run("freeze s");
    assert_eq!(locked(&sandbox), "deps/edited.py deps/target.py ref.py");
    sandbox.write(".gitignore", "*.py");
    run("freeze s");
    assert_eq!(locked(&sandbox), "_version.py deps/edited.py deps/target.py ref.py");
}

#[test]
fn a_line_too_many_holds_until_a_freeze_with_a_reason_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("pkg/__init__.py", "from . import _version, fast").write("pkg/ref.py", SAME);
    sandbox.write("pkg/_version.py", "").write("pkg/fast.py", SAME);
    configure(&sandbox, "../pkg/ref.py:f", "files = ['../pkg/f*']").freeze("s").add_lines("s", "a", &["a"]);
    let run =
        sandbox.write("pkg/fast.py", format!("{SAME}#")).run("check s --no-oracle --python pkg/fast.py:f");
    run.exits(3).says("name that candidate in suite.toml");

    configure(
        &sandbox,
        "../pkg/ref.py:f",
        "files = ['../pkg/f*']\n[candidates.port]\npython = '../pkg/fast.py:f'",
    );
    let edit = |mark: &str| {
        sandbox.write("pkg/_version.py", mark).write("pkg/fast.py", format!("{SAME}{mark}"));
        sandbox.write(".gitignore", "_version.py").run("check s")
    };
    let run =
        edit("# 1").exits(3).says("_version.py; if it is generated").says("fast.py; if it is a candidate's");
    run.says("freeze --reason");
    sandbox.freeze("s");
    edit("# 2").exits(0);
}

#[test]
fn package_data_archives_and_databases_are_locked_but_not_a_database_that_the_oracle_writes() {
    let sandbox = Sandbox::new();
    let prepare = "import sqlite3, zipfile
for name in 'plain.db', 'with space.db', 'log.db', 'ahead.db':
    sqlite3.connect('src/pkg/' + name).execute('create table t(a)')
with zipfile.ZipFile('vendored.whl', 'w') as wheel: wheel.writestr('helper.py', '')";
    let oracle = "import helper, pkgutil, sqlite3
pkgutil.get_data('pkg', 'table.txt')
here = __path__[0]
sqlite3.connect(':memory:'), sqlite3.connect(here + '/plain.db')
sqlite3.connect(f'file://{here}/with%20space.db?mode=ro', uri=True)
sqlite3.connect(here + '/log.db').executescript('insert into t values(1)')
ahead = sqlite3.connect(here + '/ahead.db')
ahead.executescript('pragma journal_mode = wal; insert into t values(1)')";
    sandbox.write("src/pkg/__init__.py", format!("{oracle}\n{SAME}")).write("src/pkg/table.txt", "");
    Run::of(sandbox.program(python()).args(["-c", prepare])).exits(0);
    let mut freeze = configure(&sandbox, "pkg:f", "").command("freeze s");
    Run::of(freeze.env("PYTHONPATH", "src:vendored.whl")).exits(0);
    let wanted = "__init__.py plain.db table.txt with space.db vendored.whl";
    assert_eq!(locked(&sandbox).replace("src/pkg/", ""), wanted);
}

#[test]
fn an_answer_that_depends_on_the_time_zone_is_not_frozen() {
    let sandbox = Sandbox::new();
    // The date at midnight differs only in the west, and that at 23:00 only in the east.
    sandbox.write("ref.py", "import time\ndef f(hour): return str(time.localtime(int(hour) * 3600).tm_mday)");
    configure(&sandbox, "../ref.py:f", "").freeze("s");
    for hour in ["0", "23"] {
        let run = Run::fed(sandbox.command("add s day").env("TZ", "UTC0"), hour.as_bytes());
        run.exits(3).says("in another time zone");
    }
}

#[test]
fn a_pattern_in_code_is_not_misled_by_a_bracket_in_a_folders_name() {
    let sandbox = Sandbox::new();
    sandbox.write("p[1]/lib/rules.py", "def f(text): return text if text else '-'");
    sandbox.write("p[1]/ref.py", "from lib.rules import f");
    sandbox
        .write("p[1]/s/suite.toml", "io = 'text'\n[oracle]\npython = '../ref.py:f'\ncode = ['../lib/*.py']");
    sandbox.freeze("p[1]/s").add_lines("p[1]/s", "a", &["a"]).run("coverage p[1]/s").says("rules.py");
}
