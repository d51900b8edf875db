//! Which files are the oracle's, and so are mutated.

use super::{CONFIG, LIMIT, draft, freeze, suite};

const WRAPPER: &str = "import shlex\ndef answer(text):\n    return shlex.quote(text)\n";

#[test]
fn the_library_behind_a_thin_wrapper_is_mutated() {
    suite(WRAPPER, &["a"])
        .run("mutate s --runs 0")
        .exits(1)
        .says("mutated oracle.py, shlex.py\n")
        .says("shlex.py quote");
}

#[test]
fn a_library_is_spared_if_side_effects_are_allowed() {
    let oracle = WRAPPER.replace("    return", "    assert open('../effect', 'w')\n    return");
    let run = suite(&oracle, &["a"]).run("mutate s --runs 0 --side-effects").says("mutated oracle.py\n");
    run.says("not mutated, since side effects are allowed: shlex.py");
}

#[test]
fn code_names_the_files_to_mutate_and_needs_no_freeze() {
    let sandbox = suite(WRAPPER, &["a"]);
    for (code, files) in [("\"oracle.py\"", "oracle.py"), ("\"shlex\"", "shlex.py")] {
        sandbox.write("s/suite.toml", format!("{CONFIG}code = [{code}]\n"));
        sandbox.run("mutate s --runs 0").exits(1).says(&format!("mutated {files}\n"));
    }
    for code in ["missing.py", "missing"] {
        sandbox.write("s/suite.toml", format!("{CONFIG}code = [\"{code}\"]\n"));
        sandbox.run("mutate s --runs 0").exits(2).says(code).never_says("killed");
    }
}

#[test]
fn a_mutant_of_a_pure_oracle_has_no_side_effect() {
    let oracle = LIMIT.replace("return \"long\"", "return f\"{open('../effect', 'w')}\"");
    let sandbox = freeze(draft(CONFIG, &oracle, &["abc"]));
    sandbox
        .run("mutate s --runs 0 --full")
        .says("STOPPED oracle.py:1 in LIMIT")
        .says("not scored: ")
        .says(" 0 crash only");
    assert!(!sandbox.path("effect").exists());

    let as_it_loads = "WRITES = False\nif WRITES:\n    open('../effect', 'w')\ndef answer(text):\n    return text + str(WRITES)\n";
    let sandbox = suite(as_it_loads, &["a"]);
    sandbox.run("mutate s --runs 0 --full").says("STOPPED oracle.py:1 in WRITES");
    assert!(!sandbox.path("effect").exists());
}
