//! One suite passes its JSON inputs one way, the same to both sides.

use crate::support::Sandbox;

fn suite(oracle: &str, inputs: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("ref.py", oracle).run("init s --oracle ref.py:f --io json").exits(0);
    sandbox.feed("add s first --lines", inputs).exits(0);
    sandbox
}

const PAD: &str = "def f(text, width=3): return [text, width]";

#[test]
fn the_first_cases_can_make_it_one_value() {
    let sandbox = suite(PAD, "\"a\"");
    assert!(sandbox.read("s/suite.toml").contains("json_input = \"value\""));
    sandbox.feed("add s second", r#"{"text": "a"}"#).exits(0).says(r#"[{"text":"a"},3]"#);
    sandbox.write("port.py", PAD).run("check s --python port.py:f").exits(0);
    sandbox.edit("s/suite.toml", "= \"value\"", "= \"arguments\"");
    sandbox.run("check s --no-oracle --python port.py:f").exits(3).says("changed: `json_input`");
}

#[test]
fn the_first_cases_can_make_it_named_arguments() {
    let sandbox = suite(PAD, r#"{"width": 1, "text": "a"}"#);
    sandbox.feed("add s second", "\"a\"").exits(3).says("json_input = \"arguments\"");
    let check = |port| sandbox.write("port.py", port).run("check s --python port.py:f");
    check("def f(s, n, /): return [s, n]").exits(0);
    check("def f(width, text): return [text, width]").exits(0);
    check("def f(whole): return [whole['text'], whole['width']]").exits(1).says("undecodable input");
}
