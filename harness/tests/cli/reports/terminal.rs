//! What the terminal shows: many failures, colour, help and completions.

use crate::support::{Run, Sandbox};

#[test]
fn hundreds_of_failures_are_counted_by_cause() {
    let sandbox = Sandbox::shout();
    sandbox.feed("add shout n --lines", (0..300).map(|n| format!("n{n}\n")).collect::<String>()).exits(0);
    sandbox.edit("shout/port.py", " + b\"\\n\"", " + b'' * (1 // (body != b'n299'))");
    let run = sandbox.run("check shout").exits(1).says("ZeroDivisionError").ends_with("0 passed, 304 failed");
    let run = run
        .says("FAIL 299 more, by likely cause")
        .says("299  shout: the candidate is wrong: they differ only in the final newline");
    assert_eq!(run.stdout.matches("\n  rerun").count(), 5);
}

#[test]
fn colour_follows_the_flag_no_color_and_pipes() {
    let sandbox = Sandbox::shout();
    sandbox.run("check shout").never_says("\x1b");
    sandbox.run("check shout --color always").says("\x1b[");
    let forced = || {
        let mut command = sandbox.command("check shout");
        command.env("CLICOLOR_FORCE", "1");
        command
    };
    Run::of(&mut forced()).says("\x1b[");
    Run::of(forced().env("NO_COLOR", "1")).never_says("\x1b");
    Run::of(forced().args(["--color", "never"])).never_says("\x1b");
}

#[test]
fn each_verbs_help_has_an_example() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").exits(0).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let verbs: Vec<_> = listed.filter(|verb| *verb != "help").collect();
    assert_eq!(verbs.len(), 13);
    for verb in verbs {
        let help = sandbox.run(&format!("{verb} --help")).exits(0).stdout;
        assert!(
            help.split_once("\nExample")
                .is_some_and(|(_, examples)| examples.contains(&format!("tribunal {verb}"))),
            "{help}"
        );
    }
}

#[test]
fn bash_completes_verbs_and_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("completions", sandbox.run("completions bash").exits(0).stdout);
    let script = "source ./completions; COMP_WORDS=(tribunal check --sh); COMP_CWORD=2; _tribunal tribunal --sh check; echo $COMPREPLY";
    Run::of(sandbox.program("bash").args(["-c", script])).exits(0).ends_with("--shard");
}

#[test]
fn the_last_line_is_never_that_of_a_pass_when_the_run_fails() {
    let failed = |code: i32, why: &str| format!("FAILED with exit code {code}: {why}");
    let (untrusted, unfinished) = ("the suite is not to be trusted", "it could not do all that was asked");
    let sandbox = Sandbox::shout();
    sandbox
        .run("check shout --json /dev/full")
        .exits(2)
        .says("4 passed, 0 failed")
        .ends_with(&failed(2, unfinished));
    sandbox.run("check shout --shard 1/2 --json shard.json").exits(0).never_says("FAILED with");
    sandbox.run("report shard.json").exits(2).ends_with(&failed(2, unfinished));
    sandbox.write("shout/known-failures/port.toml", "'shout::published::basics::gone' = 'Why.'");
    sandbox.run("check shout").exits(1).ends_with(&failed(1, "some known failures match no case"));
    sandbox.remove("shout/known-failures").edit("shout/SPEC.md", ".", "!");
    for command in ["check shout", "diff shout word", "coverage shout"] {
        sandbox.run(command).exits(3).ends_with(&failed(3, untrusted));
    }
}

#[test]
fn a_rerun_command_runs_its_own_case_alone_whatever_its_name() {
    let names = ["a*", "ab", "[ab]", "b", "-s::published::m::b", "it's  $HOME\\", "--help", "{ab,b}"];
    let cases = names.map(|name| serde_json::json!({"name": name, "input": name, "expected_output": "?"}));
    let sandbox = Sandbox::new();
    sandbox.write("-s/suite.toml", "[candidates.port]\ncommand = ['cat']");
    sandbox.write("-s/cases/published/m.json", serde_json::json!({"cases": cases}).to_string());
    sandbox.run("freeze ./-s").exits(0);
    sandbox.run("check --json r.json").exits(1);
    for case in super::json(&sandbox, "r.json")["suites"][0]["cases"].as_array().unwrap() {
        let command = case["results"][0]["rerun"].as_str().unwrap().strip_prefix("tribunal ").unwrap();
        let heading = format!("FAIL {}\n", case["id"].as_str().unwrap());
        sandbox.run(command).says(&heading).ends_with("0 passed, 1 failed");
    }
}
