//! Reports for CI and for people.

mod destinations;
mod differences;
mod environment;
mod formats;
mod github;
mod masking;
mod merging;
mod terminal;

use serde_json::Value;

use crate::support::Sandbox;

/// What must stay text in every format.
pub const HOSTILE: &str = "</script><img src=x onerror=console.error(1)>]]>\0\x1b[31m\u{9b}\r\n::error::boo\n##[error]boo ```` %0A\u{ffff}";

/// A suite with [`HOSTILE`] in a case's name, note and input, and a port that puts it in its output and
/// on its stderr, with a byte that is not UTF-8.
pub fn hostile() -> Sandbox {
    let sandbox = Sandbox::shout();
    let case = serde_json::json!({"name": HOSTILE, "note": HOSTILE, "input": HOSTILE, "covers": [HOSTILE]});
    sandbox
        .write("shout/cases/published/a,b:<c>.json", format!("{{\"cases\": [{case}]}}"))
        .run("freeze shout")
        .exits(0);
    let echo =
        "import os\ndef shout(body, twice):\n    os.write(2, body + b'\\xff')\n    return b'\\xff' + body\n";
    sandbox.write("shout/port.py", echo);
    sandbox
}

/// Nothing in `text` could drive a terminal or a CI runner, or shows a hidden case.
#[track_caller]
pub fn assert_inert(text: &str) {
    assert!(!text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{ffff}'), "{text:?}");
    assert!(!text.contains("##[") && !text.to_lowercase().contains("secret"), "{text}");
    assert!(!text.lines().any(|line| line.trim_start().starts_with("::")), "{text}");
}

pub fn json(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

/// A suite of 64 cases, of which the port fails those with a 7.
pub fn many() -> Sandbox {
    let sandbox = Sandbox::shout();
    let case = |n: u32| {
        let (name, input, answer) = (format!("n-{}", n + 1), format!("n{n}"), format!("N{n}\n"));
        serde_json::json!({"name": name, "covers": ["SH-2"], "input": input, "expected_output": answer})
    };
    let manifest = serde_json::json!({"cases": Vec::from_iter((0..60).map(case))});
    sandbox.write("shout/cases/published/added.json", format!("{manifest:#}")).run("freeze shout").exits(0);
    sandbox.write(
        "shout/controls/no-ones.toml",
        "mistake = 'Drops 1.'\n[[edit]]\nfind = 'upper()'\nreplace = 'upper().replace(b\"1\", b\"\")'",
    );
    sandbox.edit("shout/port.py", "upper()", "upper().replace(b'7', b'?')");
    sandbox
}
