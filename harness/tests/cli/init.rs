//! `tribunal init`: from a Python function to a suite.

use std::os::unix::fs::symlink;

use crate::support::{Run, Sandbox};

const UPPER: &str = "def upper(text):\n    return text.upper()\n";

fn with_oracle() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("lib/words.py", UPPER);
    sandbox
}

fn config(sandbox: &Sandbox, dir: &str) -> toml::Table {
    sandbox.read(&format!("{dir}/suite.toml")).parse().unwrap()
}

fn strings(list: &toml::Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

#[test]
fn an_oracle_that_does_not_load_leaves_nothing_behind() {
    let sandbox = with_oracle();
    sandbox.write("syntax.py", "def f(:\n").write("needy.py", "import not_installed\n");
    let before = sandbox.snapshot("");
    for (oracle, cause) in [
        ("words.py:upper", "words.py does not exist"),
        ("lib/words.py:lower", "has no function called lower"),
        ("syntax.py:f", "SyntaxError"),
        ("needy.py:f", "No module named 'not_installed'"),
        ("no_such_module:f", "No module named 'no_such_module'"),
        ("lib/words.py --io text", "FILE:FUNCTION"),
    ] {
        for dir in ["tests/suite", "lib"] {
            sandbox.run(&format!("init {dir} --oracle {oracle}")).exits(2).says(cause);
        }
        assert!(!sandbox.path("tests").exists());
        assert_eq!(sandbox.snapshot(""), before);
    }
}

#[test]
fn bad_arguments_are_refused() {
    let sandbox = with_oracle();
    let init = |rest: &str| sandbox.run(&format!("init suite --oracle lib/words.py:upper {rest}")).exits(2);
    init("--io yaml").says("bytes, text, json or values");
    init("--io text,json,bytes").says("bytes, text, json or values");
    init("--candidate rust").says("takes one candidate");
    init("--python lib/words.py:upper -- cat").says("takes one candidate");
    assert!(!sandbox.path("suite").exists());
    sandbox.run("init lib/words.py --oracle lib/words.py:upper").exits(2).says("cannot write lib/words.py");
    assert_eq!(sandbox.read("lib/words.py"), UPPER);
}

#[test]
fn nothing_is_overwritten() {
    for name in ["suite.toml", "suite.lock"] {
        let sandbox = with_oracle();
        let before = sandbox.write(&format!("lib/{name}"), "mine").snapshot("");
        sandbox
            .run("init lib --oracle lib/words.py:upper")
            .exits(2)
            .says(&format!("lib/{name} already exists"));
        assert_eq!(sandbox.snapshot(""), before);
    }
    let sandbox = with_oracle();
    sandbox.write("lib/.gitattributes", "mine");
    sandbox
        .run("init lib --oracle lib/words.py:upper")
        .exits(0)
        .says("kept the .gitattributes")
        .says("-text");
    assert_eq!(sandbox.read("lib/.gitattributes"), "mine");
    assert_eq!(config(&sandbox, "lib")["oracle"]["python"].as_str(), Some("words.py:upper"));
}

#[test]
fn three_commands_lead_to_a_first_mismatch() {
    let sandbox = with_oracle();
    sandbox.write("samples.txt", "abc\nstraße\n");
    let run = sandbox.run("init suite --oracle lib/words.py:upper --io text -- tr a-z A-Z").exits(0);
    assert!(sandbox.read("suite/.gitattributes").contains("cases/** -text"));
    let mut steps = run.stdout.lines().filter_map(|line| line.strip_prefix("  tribunal "));
    let mut step = || steps.next().unwrap();
    sandbox.run("check suite").exits(2).says("has no cases");
    sandbox.run(step()).exits(0);
    sandbox.run(step()).exits(1).says("STRASSE").says("STRAßE").ends_with("1 passed, 1 failed");
}

#[test]
fn the_kinds_and_the_rejections_are_stored() {
    let sandbox = Sandbox::new();
    let run =
        sandbox.run("init s --oracle shlex:split --io text,json --rejects ValueError --rejects KeyError");
    run.exits(0).says("an installed module").says("Closure::text(").says("tribunal check s -- PROGRAM");
    assert_eq!(strings(&config(&sandbox, "s")["oracle"]["rejects"]), ["ValueError", "KeyError"]);
    sandbox.feed("add s words", "a 'b c'").exits(0).says(r#"["a","b c"]"#);
    sandbox.feed("add s open", "a 'b").exits(0).says("No closing quotation");
}

#[test]
fn every_setting_that_is_commented_out_works_where_it_stands() {
    let sandbox = with_oracle();
    sandbox.run("init suite --oracle lib/words.py:upper").exits(0);
    let is_setting = |line: &&str| line.parse::<toml::Table>().is_ok();
    let text = sandbox.read("suite/suite.toml");
    let lines = text.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line));
    sandbox.write("suite/suite.toml", lines.collect::<Vec<_>>().join("\n"));
    sandbox.run("freeze suite --reason 'All of them'").exits(0).says("reject_exit").says("strict");
    assert!(config(&sandbox, "suite")["candidates"]["port"].get("command").is_some());
}

#[test]
fn paths_are_stored_from_the_suite_so_that_the_project_can_move() {
    let sandbox = Sandbox::new();
    sandbox.write("old/it's \"odd\"/words.py", UPPER).write("old/port.sh", "tr a-z A-Z");
    sandbox.write("old/upper/a", "").write("old/tests/a", "");
    let mut init = sandbox.command("init tests/suite --io text --oracle");
    init.arg("it's \"odd\"/words.py:upper").args(["--", "sh", "port.sh", "upper", "--in=upper/a", "1.5"]);
    Run::of(init.current_dir(sandbox.path("old"))).exits(0);
    let stored = config(&sandbox, "old/tests/suite");
    let command = strings(&stored["candidates"]["port"]["command"]);
    assert_eq!(command, ["sh", "../../port.sh", "upper", "--in=../../upper/a", "1.5"]);
    std::fs::rename(sandbox.path("old"), sandbox.path("new")).unwrap();
    sandbox.feed("add new/tests/suite word", "abc").exits(0);
    sandbox.run("check new/tests/suite").exits(0).ends_with("1 passed, 0 failed");
}

#[test]
fn each_kind_of_candidate_is_stored_even_before_it_is_built() {
    for (arguments, stored) in [
        ("a -- target/debug/port", r#"command = ["../target/debug/port"]"#),
        ("a --worker -- a/port -x", r#"worker = ["./port", "-x"]"#),
        ("a -- /bin/cat", r#"command = ["/bin/cat"]"#),
        ("a --python port.py:upper", r#"python = "../port.py:upper""#),
        ("a --python lib.fast:upper", r#"python = "../lib/fast.py:upper""#),
    ] {
        let sandbox = with_oracle();
        sandbox
            .write("lib/fast.py", UPPER)
            .run(&format!("init --oracle lib/words.py:upper {arguments}"))
            .exits(0);
        let text = sandbox.read("a/suite.toml");
        assert!(text.ends_with(&format!("[candidates.port]\n{stored}\n")), "{text}");
    }
}

#[test]
fn the_suite_may_be_the_current_folder_or_behind_a_link() {
    let sandbox = with_oracle();
    sandbox.write("deep/down/a", "");
    symlink("deep/down", sandbox.path("link")).unwrap();
    for dir in ["link/suite", "."] {
        sandbox.run(&format!("init {dir} --oracle lib/words.py:upper -- tr a-z A-Z")).exits(0);
        sandbox.feed(&format!("add {dir} word"), "abc").exits(0).says("agrees");
    }
}

#[test]
fn the_lock_covers_the_modules_that_the_oracle_imports() {
    let sandbox = Sandbox::new();
    let oracle = "import importlib, json, os, sys\n\
        sys.path.append(os.path.join(os.path.dirname(__file__), '..', 'vendor'))\n\
        import ast, far\n\
        importlib.import_module('by' + '_name')\n\
        def open(text):\n    from tables import late\n    return late.PREFIX + text\n";
    sandbox.write("lib/words.py", oracle).write("lib/ast.py", "import words, indirect");
    sandbox.write("lib/tables/late.py", "from . import later\nPREFIX = '>'");
    for empty in ["by_name", "indirect", "tables/__init__", "tables/later", "../vendor/far", "unused"] {
        sandbox.write(&format!("lib/{empty}.py"), "");
    }
    sandbox.run("init suite --oracle lib/words.py:open --io text -- cat").exits(0).says("../lib/ast.py");
    let own = ["ast", "by_name", "indirect", "tables/__init__", "tables/late", "tables/later"];
    let mut wanted = own.map(|name| format!("../lib/{name}.py")).to_vec();
    wanted.push("../vendor/far.py".to_owned());
    assert_eq!(strings(&config(&sandbox, "suite")["oracle"]["files"]), wanted);
    sandbox.feed("add suite word", "abc").exits(0).says(">abc");
    sandbox.write("lib/tables/later.py", "edited = True");
    sandbox.run("check suite").exits(3).says("changed: the oracle's file ../lib/tables/later.py");
}

#[test]
fn a_module_of_a_package_is_locked_with_its_relatives() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/__init__.py", "").write("shop/rates.py", "TAX = 2").write("shop/unused.py", "");
    sandbox.write("shop/bill/__init__.py", "from .total import total");
    sandbox.write("shop/bill/total.py", "from ..rates import TAX\ndef total(n):\n    return n * TAX\n");
    for (dir, oracle, other) in [("a", "shop.bill.total", "__init__"), ("b", "shop.bill", "total")] {
        sandbox.run(&format!("init {dir} --oracle {oracle}:total --io json")).exits(0).says("Closure::json(");
        let wanted = ["../shop/__init__.py", &format!("../shop/bill/{other}.py"), "../shop/rates.py"];
        assert_eq!(strings(&config(&sandbox, dir)["oracle"]["files"]), wanted);
        sandbox.feed(&format!("add {dir} case"), "21").exits(0).says("42");
    }
}

#[test]
fn cases_that_were_there_are_kept_and_wait_for_a_freeze() {
    let sandbox = with_oracle();
    sandbox.write("lib/cases/published/old.json", r#"{"cases": [{"name": "a", "input": "a"}]}"#);
    sandbox.run("init lib --oracle lib/words.py:upper -- tr a A").exits(0).says("tribunal freeze lib");
    sandbox.run("freeze lib").exits(0);
    sandbox.run("check lib").exits(0).ends_with("1 passed, 0 failed");
}
