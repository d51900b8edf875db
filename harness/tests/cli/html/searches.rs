//! The pages and JSON reports of `fuzz`, `compare` and `mutate`.

use serde_json::json;

use super::browser::Browser;
use crate::reports::json;
use crate::support::Sandbox;

/// No input reaches line 6, and nothing calls `rare`.
const ORACLE: &str = "def clamp(text: str):
    if len(text) > 3:
        return text[:3]
    if sum(map(ord, text)) < 0:
        # <b>Never</b> reached.
        return rare(text)
    return text


def rare(text: str):
    return text
";
/// Each line that has a note, with its notes. A search's page has the oracle's, and then the port's.
const NOTES: &str = "all('.line:has(.pill)').map((it) => [it.firstChild.innerText, ...[...it.querySelectorAll('.pill')].map((it) => it.innerText)].join())";
const FITS: &str = "document.documentElement.scrollWidth <= innerWidth";

fn clamp() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("oracle.py", ORACLE).write("port.py", ORACLE.replace("[:3]", "[:2]"));
    sandbox.run("init s --oracle oracle.py:clamp --io text --python port.py:clamp").exits(0);
    sandbox.feed("add s short", "ab").exits(0);
    sandbox.feed("add s secretname --hidden", "§§").exits(0);
    sandbox
}

#[test]
fn the_json_of_a_search_has_its_source_its_missed_branches_and_its_curve() {
    let sandbox = clamp();
    sandbox.run("fuzz s --runs 300 --seed 1 --json r.json").exits(1);
    let report = json(&sandbox, "r.json");
    let (coverage, curve) = (&report["coverage"], &report["curve"]);
    assert_eq!(coverage["sources"][0]["lines"], json!(Vec::from_iter(ORACLE.lines())));
    assert_eq!(
        coverage["functions"][0]["missed"],
        json!([{"line": 4, "never": "true", "source": "if sum(map(ord, text)) < 0:"}])
    );
    let reached_at =
        Vec::from_iter(curve["reached_at"].as_array().unwrap().iter().map(|it| it.as_u64().unwrap()));
    assert!(reached_at.is_sorted() && reached_at[0] == 1 && reached_at[reached_at.len() - 1] > 1, "{curve}");
    assert_eq!(json!([curve["inputs"], reached_at.len()]), json!([300, coverage["total"]["reached"]]));
}

#[test]
#[ignore = "needs chromium"]
fn the_page_of_fuzz_has_the_findings_the_source_and_a_plot() {
    let sandbox = clamp();
    sandbox.run("fuzz s --runs 300 --seed 1 --html r.html").exits(1);
    let mut page = Browser::open(&sandbox, "r.html");
    page.shows("| tribunal diff s --input -").has(NOTES, ["4,never true", "10,never called"].repeat(2));
    page.shows("# <b>Never</b> reached.").shows("4 of 6 branches").shows("reached no new one");
    page.has("all('figure .curve')[0].getBBox().height > 50", true);
    page.click(".tile", "rare").reload().has("texts('.target samp')", ["def rare(text: str):"]);
    page.resize(390).has(FITS, true);
}

#[test]
#[ignore = "needs chromium"]
fn the_page_of_compare_has_a_table_whose_names_lead_to_their_differences() {
    let sandbox = clamp();
    sandbox.run("compare oracle.py port.py --time 3s --example \"clamp('abcd')\" --html r.html").exits(1);
    let mut page = Browser::open(&sandbox, "r.html");
    page.has("texts('.names td:nth-child(-n+2)')", ["clamp", "differs", "rare", "same"]);
    page.has("all('.names .sparkline').length", 2).has(NOTES, ["4,never true"; 2]);
    page.click(".names a", "clamp")
        .has("[filter.value, texts('kbd')[0].slice(0, 6)]", ["name:clamp", "clamp("]);
    page.click(".names a", "/").has("texts('.target b')", ["4"]).resize(390).has(FITS, true);
}

#[test]
#[ignore = "needs chromium"]
fn the_page_of_mutate_has_each_survivor_on_its_line() {
    let sandbox = clamp();
    sandbox.run("mutate s --runs 200 --html r.html --json r.json").exits(1);
    assert!(!sandbox.read("r.html").contains('§') && !sandbox.read("r.json").contains("secret"));
    let mutants = json(&sandbox, "r.json")["mutants"].take();
    let survivors = mutants.as_array().unwrap().iter().filter(|it| it["fate"] == "survived").count();
    let mut page = Browser::open(&sandbox, "r.html");
    assert!(survivors > 0);
    page.has("all('.line a.pill').length", survivors)
        .has("texts('.line span.pill')", ["never true", "never true", "never called"]);
    page.click("[id='show=oracle.py:3'] a", "survived")
        .has("texts('.target .lines samp')[0]", "return text[:3]");
    page.has("texts('.target dt.side')", ["oracle", "mutant"])
        .click(".target a", "oracle.py:3")
        .has("texts('.target b')", ["3"]);
    page.click("a", "only the survivors")
        .has("parseInt(matches.value)", survivors)
        .resize(390)
        .has(FITS, true);
}
