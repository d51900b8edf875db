//! The HTML report, as text and in a real browser.

use crate::reports::{hostile, many};
use crate::support::{Run, Sandbox};

#[test]
fn the_page_has_its_parts_and_needs_no_network() {
    let sandbox = many();
    sandbox.run("check shout --html r.html").exits(1);
    let page = sandbox.read("r.html");
    for part in [
        "<strong>Failed</strong> 58 passed, 6 failed",
        "N<mark>?</mark><i>\\n</i>",
        "55 of 61 pass",
        "<code>no-ones</code>",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(page.contains("default-src 'none'") && !page.contains("://") && !page.contains(" src="));
    sandbox.run("check shout --html r.html --controls=false").exits(1);
    assert!(sandbox.read("r.html").contains("The controls of shout were not run"));
}

/// Loads `r.html` with a script of ours after its own, and gives all that was logged to the console.
fn console(sandbox: &Sandbox, script: &str) -> Vec<String> {
    sandbox.edit("r.html", "</body>", &format!("<script>{script}</script></body>"));
    let mut chromium = sandbox.program("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--enable-logging=stderr",
    ]);
    chromium.arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    let run = Run::of(chromium.arg("--dump-dom").arg(sandbox.path("r.html"))).exits(0);
    let message = |line: &str| Some(line.split_once(":CONSOLE")?.1.split('"').nth(1)?.to_owned());
    run.stderr.lines().filter_map(message).collect()
}

#[test]
#[ignore = "needs chromium"]
fn in_chromium_it_loads_with_no_error_and_filters() {
    let sandbox = many();
    sandbox.run("check shout --html r.html").exits(1);
    let script = "
        const box = document.getElementById('filter');
        const shown = (rows) => [...document.querySelectorAll(rows)].filter((row) => row.checkVisibility()).length;
        const say = () => console.log(`${shown('details')} failures, ${shown('tr.row')} cases, ${matches.value}`);
        const type = (text) => { box.value = text; box.dispatchEvent(new Event('input')); say(); };
        say();
        type('ADDED::N-5');
        type('sh-2 n-58');
        type('nothing');
        type('');
        document.querySelector('.cases .more').click(); say();
        document.querySelector('.tile').click(); say();
        document.dispatchEvent(new KeyboardEvent('keydown', { key: '/' }));
        console.log(document.activeElement.id);";
    let expected = [
        "5 failures, 25 cases, ",
        "1 failures, 11 cases, Matching cases: 11",
        "1 failures, 1 cases, Matching cases: 1",
        "0 failures, 0 cases, Nothing matches",
        "5 failures, 25 cases, ",
        "5 failures, 64 cases, ",
        "0 failures, 3 cases, Matching cases: 3",
        "filter",
    ];
    assert_eq!(console(&sandbox, script), expected);
}

#[test]
#[ignore = "needs chromium"]
fn in_chromium_hostile_text_is_only_text() {
    let sandbox = hostile();
    sandbox.run("check shout --html r.html").exits(1);
    let script = "console.log([document.scripts.length, document.images.length, document.body.textContent.includes('<img src=x')].join())";
    assert_eq!(console(&sandbox, script), ["2,0,true"]);
}
