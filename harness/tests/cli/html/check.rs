//! The page of `check`, in Chromium.

use serde_json::json;

use super::browser::Browser;
use crate::reports::{hostile, many};
use crate::support::{BASICS, Run, Sandbox, workspace};

/// The filter's text, what it says of its matches, and how many failures and cases are in view.
const STATE: &str = "[filter.value, matches.value, all('details.row').length, all('tr.row').length]";
const TARGET: &str = "texts('.target > summary code, tr.target code')";

fn page_of(sandbox: &Sandbox, flags: &str) -> Browser {
    sandbox.run(&format!("check shout --html r.html {flags}")).exits(1);
    Browser::open(sandbox, "r.html")
}

#[test]
#[ignore = "needs chromium"]
fn it_filters_and_pages() {
    let sandbox = many();
    let mut page = page_of(&sandbox, "");
    page.has(STATE, json!(["", "", 5, 25]));
    page.filter("ADDED::N-5").has(STATE, json!(["ADDED::N-5", "11 cases, 1 failure", 1, 11]));
    page.filter("sh-2 n-58").has(STATE, json!(["sh-2 n-58", "1 case, 1 failure", 1, 1]));
    // Text that is folded away, and that a mark cuts in two, selects the failure and its case.
    page.filter("N5?").has(STATE, json!(["N5?", "1 case, 1 failure", 1, 1]));
    page.filter("nothing").has(STATE, json!(["nothing", "Nothing matches", 0, 0]));
    page.filter(" ").click(".cases .more", "").has(STATE, json!([" ", "", 5, 64]));
    page.press("/").has("[document.activeElement.id, filter.value]", ["filter", " "]);
}

#[test]
#[ignore = "needs chromium"]
fn the_whole_input_and_outputs_unfold_up_to_a_stated_size() {
    let sandbox = Sandbox::shout();
    let (input, huge) = (format!("7{}the end 7", "x".repeat(5000)), format!("7{}", "y".repeat(40_000)));
    sandbox.feed("add shout long", &input).exits(0);
    sandbox.feed("add shout huge", &huge).exits(0);
    sandbox.edit("shout/port.py", "upper()", "upper().replace(b'7', b'?')");
    let mut page = page_of(&sandbox, "");
    page.has("texts('.whole pre')", json!([])).click(".whole summary", "");
    let output = input.to_uppercase() + "\\n";
    page.has("texts('.whole pre')", [&input, &output, &output.replace('7', "?")]);
    page.has("texts('.whole mark')", ["7", "7", "?", "?"]).shows("frozen and oracle 5011 bytes");
    page.click("summary", "::huge")
        .click(".whole:not([open]) summary", "")
        .shows("the first 32 KiB of 40002 bytes");
}

#[test]
#[ignore = "needs chromium"]
fn the_mistake_behind_a_checksum_is_in_view() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("check --control ascii-only-output --controls=false --html r.html");
    Run::of(command.arg(workspace().join("corpus/context"))).exits(1);
    let mut page = Browser::open(&sandbox, "r.html");
    let script = r"
        const published = [...document.querySelectorAll('details.row')].filter((it) => it.id.includes('::published::'));
        published.forEach((it) => it.querySelector('summary').click());
        const marks = (it) => [...it.querySelectorAll('.side.bad samp, .places .bad samp')].map((it) => it.textContent);
        [published.length > 50, published.filter((it) => !marks(it).join().includes('\\\\u')).map((it) => it.id)]";
    page.has(script, json!([true, []]));
}

#[test]
#[ignore = "needs chromium"]
fn each_failure_and_filter_has_an_address_that_survives_reload_and_back() {
    let sandbox = many();
    let mut page = page_of(&sandbox, "");
    let typed = json!(["added::n-5", "11 cases, 1 failure", 1, 11]);
    page.filter("added")
        .filter("added::n-5")
        .has("location.hash", "#filter=added::n-5")
        .reload()
        .has(STATE, &typed);
    // That failure is the sixth of its cause, which is not in view at first.
    page.click("tr.row a", "FAIL").has("location.hash", "#show=shout::published::added::n-58");
    for _ in 0..2 {
        page.has(STATE, json!(["", "", 6, 25]))
            .has(TARGET, ["shout::published::added::n-58"])
            .shows("N5?")
            .reload();
    }
    page.back().has(STATE, &typed).back().has(STATE, json!(["", "", 5, 25]));
    page.click("summary", "n-28").reload().has(TARGET, ["shout::published::added::n-28"]);
    page.click(".target a", "Link to this").has("location.hash", "#show=shout::published::added::n-28");
}

#[test]
#[ignore = "needs chromium"]
fn each_control_and_total_leads_to_its_cases() {
    let sandbox = many();
    let mut page = page_of(&sandbox, "");
    page.has("texts('.heat td.number')", ["16"]);
    page.click(".heat a", "no-ones").has(STATE, json!(["control:no-ones", "16 cases, 1 failure", 1, 16]));
    page.filter("no-ones").has(STATE, json!(["no-ones", "16 cases, 1 failure", 1, 16]));
    page.click(".heat .shade1 a", "1").has("texts('tr.row code')", ["shout::published::basics::digits"]);
    page.click(".overview a", "6").has(STATE, json!(["fails:port", "6 cases, 6 failures", 5, 6]));
    page.click(".overview a", "58").has(STATE, json!(["passes:port", "58 cases, 0 failures", 0, 25]));
    page.back()
        .click("h3 a", "the candidate is wrong")
        .has(STATE, json!(["cause:1", "6 cases, 6 failures", 5, 6]));
}

#[test]
#[ignore = "needs chromium"]
fn a_requirement_selects_its_own_cases_and_not_those_of_a_longer_id() {
    let (sandbox, suite) = (Sandbox::new(), workspace().join("corpus/catalog"));
    let mut command =
        sandbox.command("check --control language-trim --controls=false --html r.html --json r.json");
    Run::of(command.arg(suite)).exits(1);
    let report = crate::reports::json(&sandbox, "r.json");
    let cases = report["suites"][0]["cases"].as_array().unwrap();
    let count =
        |id: &str| cases.iter().filter(|it| it["covers"].as_array().unwrap().contains(&json!(id))).count();
    assert!(count("CNORM-029") > 0 && count("CNORM-029b") > 0);
    let (mut page, shown) = (Browser::open(&sandbox, "r.html"), "Number(texts('.cases .count')[0])");
    page.click(".tile", "CNORM-029\n").has(shown, count("CNORM-029"));
    page.filter("cnorm-029")
        .has(shown, count("CNORM-029"))
        .filter("CNORM-029b")
        .has(shown, count("CNORM-029b"));
}

#[test]
#[ignore = "needs chromium"]
fn a_wrong_side_is_never_green() {
    let sandbox = Sandbox::shout();
    sandbox.feed("add shout long", format!("1{}7", "x".repeat(300))).exits(0);
    sandbox.edit("shout/port.py", "upper()", "upper().replace(b'7', b'?')");
    sandbox.edit("shout/oracle.py", "upper()", "upper().replace(b'1X', b'!X')");
    sandbox.run("check shout --html r.html").exits(3);
    let mut page = Browser::open(&sandbox, "r.html");
    let script = "
        const tone = (it, name) => getComputedStyle(it).getPropertyValue(name);
        all('dd.side').map((it) => tone(it, '--tone') === tone(it, '--bad'))";
    page.shows("all three disagree").has(script, [true; 3]);
    // The candidate's mistake lies far outside the window, which is at the oracle's.
    page.has("texts('.places mark')", ["7", "?"]);
}

#[test]
#[ignore = "needs chromium"]
fn a_partial_run_says_so_and_blames_no_control() {
    let sandbox = many();
    let mut page = page_of(&sandbox, "--filter n-8");
    page.shows("1 of the 64 cases of shout ran").has("texts('h1 .pill')", ["partial run"]);
    page.has("texts('.heat .pill')", ["not by these cases"]).has("texts('.heat .bad')", json!([]));
    page.has("texts('.tile.plain small')", ["no case ran"]);
    // This case catches the control, which passes no case that ran.
    sandbox.run("check shout --html one.html --filter n-18").exits(1);
    page.go(&sandbox, "one.html").has("texts('.heat .pill.good, .heat td.number')", ["caught", "1"]);
    sandbox.run("check shout --html shard.html --shard 1/2");
    page.go(&sandbox, "shard.html").shows("of the 64 cases of shout ran");
}

#[test]
#[ignore = "needs chromium"]
fn the_baseline_names_and_leads_to_whatever_now_fails_the_run() {
    let sandbox = many();
    sandbox.run("check shout --record-failures later").exits(0);
    sandbox.run("check shout --json old.json").exits(0);
    sandbox.edit("shout/port.py", "    return", "    assert body != b'n57'\n    return");
    sandbox.run("check shout --json new.json").exits(1);
    sandbox.run("report new.json --baseline old.json --html r.html").exits(1);
    let mut page = Browser::open(&sandbox, "r.html");
    page.shows("Newly failing: 1").has("document.body.innerText.includes('No case newly fails')", false);
    page.click("#baseline pre a", "n-58: the candidate faults")
        .has(TARGET, ["shout::published::added::n-58"]);
    page.shows("AssertionError").click("#baseline h3 a", "Newly failing");
    page.has(STATE, json!(["baseline:newly-failing", "1 case, 1 failure", 1, 1]));
}

#[test]
#[ignore = "needs chromium"]
fn of_two_candidates_it_shows_what_only_one_fails_under_heads_that_stay() {
    let sandbox = many();
    sandbox.write("two  words.py", sandbox.read("shout/port.py").replace("b'7'", "b'5'"));
    let mut page = page_of(&sandbox, "--candidate port --python 'two  words.py:shout'");
    page.has("texts('.overview td:nth-child(6)')", ["5", "14"]);
    page.click(".overview td:nth-child(6) a", "14").has("matches.value", "14 cases, 14 failures");
    page.has(
        "[...new Set(all('tr.row').map((it) => `${it.cells[0].innerText} ${it.cells[1].innerText}`))]",
        ["ok FAIL"],
    );
    let script = "
        all('tr.row')[50].scrollIntoView();
        const head = all('.cases th')[0].getBoundingClientRect();
        [all('tr.row')[0].getBoundingClientRect().top < 0, document.elementFromPoint(head.x + 9, head.y + 9).innerText]";
    page.back().click(".cases .more", "").has(script, json!([true, "port"]));
    page.filter("fails:port \"fails:two  words.py:shout\"").has("matches.value", "1 case, 2 failures");
}

#[test]
#[ignore = "needs chromium"]
fn the_rerun_command_is_copied_exactly_by_keyboard() {
    let sandbox = Sandbox::shout();
    sandbox.edit(BASICS, r#""doubled""#, r#""two  spaces & <more>""#).run("freeze shout").exits(0);
    sandbox.edit("shout/port.py", "2 if", "1 if");
    let mut page = page_of(&sandbox, "");
    let command =
        "tribunal check shout --filter 'shout::published::basics::two  spaces & <more>' --candidate port";
    page.has("texts('kbd')", [command]);
    assert!((0..12).any(|_| page.press("Tab").eval("document.activeElement.tagName") == "KBD"));
    page.press("Control+c").filter("x").press("Control+v").has("filter.value", format!("x{command}"));
    page.eval("filter.select()");
    page.press("Control+c").filter(" ").eval("all('kbd')[0].focus()");
    page.press("Tab").press("Enter").shows("Copied").filter("y").press("Control+v");
    page.has("filter.value", format!("y{command}"));
}

#[test]
#[ignore = "needs chromium"]
fn it_is_usable_on_a_phone() {
    let sandbox = many();
    let script = "
        const isCut = (it) => it.scrollWidth > it.clientWidth || it.getBoundingClientRect().right > innerWidth;
        [filter.offsetWidth > 330, isCut(document.documentElement), all('dd, summary, h1, h3').filter(isCut).length]";
    let mut page = page_of(&sandbox, "--candidate port --control no-ones");
    page.resize(390).has(script, json!([true, false, 0])).shows("shout/cases/published/added.json:");
}

#[test]
#[ignore = "needs chromium"]
fn hostile_text_is_only_text_and_hidden_cases_show_nothing() {
    let sandbox = hostile();
    let mut page = page_of(&sandbox, "");
    assert!(!sandbox.read("r.html").to_lowercase().contains("secret"));
    page.eval("all('details.row:not([open]) > summary').forEach((it) => it.click())");
    page.has("[document.scripts.length, document.images.length]", [1, 0]).shows("<img src=x");
    page.click("tr.row a[href*=script]", "")
        .reload()
        .has("texts('.target summary')[0].includes('<img src=x')", true);
    page.filter("hidden::").click("summary", "").shows("hidden; --reveal").has("all('samp').length", 0);
}

#[test]
#[ignore = "needs chromium"]
fn a_report_of_the_first_release_opens_and_no_script_is_needed() {
    let sandbox = Sandbox::new();
    sandbox.copy(workspace().join("harness/tests/stored/format-1-report.json"), "old.json");
    sandbox.run("report old.json --html r.html").exits(1);
    let mut page = Browser::open(&sandbox, "r.html");
    let sides = page.eval("texts('details[open] dd.side')");
    assert!(sides.as_array().unwrap().len() >= 3, "{sides}");
    page.call("Emulation.setScriptExecutionDisabled", json!({"value": true}));
    page.reload().has("all('#filter').length", 0).has("texts('details[open] dd.side')", sides);
}

#[test]
#[ignore = "needs chromium"]
fn ten_thousand_long_failures_fit_in_30_megabytes_and_only_a_few_are_laid_out() {
    let sandbox = Sandbox::new();
    let text = |number: usize| format!("<{number}> \"some words\", and more of them\n").repeat(30);
    let case = |number| json!({"name": format!("case-{number}"), "input": text(number), "expected_output": text(number)});
    sandbox.write(
        "s/cases/published/all.json",
        json!({"cases": Vec::from_iter((0..20_000).map(case))}).to_string(),
    );
    sandbox.write("s/suite.toml", "[candidates.port]\npython = 'port.py:f'");
    sandbox.write("s/port.py", "def f(b): return b.replace(b'and', b'&') if b.split(b'>')[0][-1] % 2 else b");
    sandbox.run("freeze s").exits(0);
    sandbox.run("check s --html r.html").exits(1).ends_with("10000 passed, 10000 failed");
    assert!(sandbox.path("r.html").metadata().unwrap().len() < 30_000_000);
    let mut page = Browser::open(&sandbox, "r.html");
    page.filter("case-1").has(STATE, json!(["case-1", "11111 cases, 5556 failures", 5, 25]));
    page.filter("case-19999")
        .click("summary", "")
        .shows("no room on this page")
        .shows("tribunal check s --filter");
}
