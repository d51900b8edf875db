//! `coverage` lists the oracle's branches that no case takes.

use crate::support::Sandbox;

const ORACLE: &str = r#"def sign(number):
    if number < 0:
        return describe(number)
    return "plus"

def describe(number):
    return "minus" if number > -10 else "far"

def unused(number):
    return 1 if number else 2
"#;

#[test]
fn missed_branches_are_listed_by_function_with_no_spec() {
    let sandbox = Sandbox::new();
    sandbox.write("oracle.py", ORACLE).run("init s --oracle oracle.py:sign --io values").exits(0);
    sandbox.feed("add s c --lines", "sign(1)\nsign(-1)").exits(0);
    sandbox
        .run("coverage s")
        .exits(0)
        .says("describe")
        .says("7  never false: return")
        .never_says("unused")
        .never_says("100%");
    sandbox.feed("add s far", "sign(-10)").exits(0);
    sandbox.run("coverage s").exits(0).says("(100%)").never_says("describe");
}
