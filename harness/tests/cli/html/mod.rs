//! The HTML pages, as text and in a real browser.

mod browser;
mod check;
mod searches;

use crate::reports::many;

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
