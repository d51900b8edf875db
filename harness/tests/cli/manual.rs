//! Runs the commands that the docs show, and compares what they print with what the docs say.
//!
//! To check a page, prepare a sandbox with the files that it starts from, and call
//! `follow(&sandbox, "PAGE.md", &[programs])`. `tribunal` and those programs are then on the `PATH`.
//!
//! - All the page's `console` blocks run in order in one bash, so `cd`, variables and `echo $?` work.
//! - A command starts with `$ `. It goes on after a line that ends in `\`, and on lines that start with `> `.
//! - The lines below it must be all that it prints, on stdout and stderr together.
//! - A line `...` stands for any number of lines, and `...` within a line for any part of that line.
//! - Another block whose first line is a comment with just a file's name is written to that file, in its turn. A
//!   `toml` block is added to the file's end, and a `diff` block edits it.
//! - A section that has such a block for `Cargo.toml` needs a build of Tribunal, so `install.rs` follows it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::support::{Run, Sandbox, workspace};

/// Builds one of the programs in `examples/`, and gives its path.
pub fn example(program: &str) -> PathBuf {
    tribunal_bridge::cargo_build("tribunal-examples", program, &workspace()).unwrap()
}

#[test]
fn the_readme_is_true() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus/.keep", "").copy(workspace().join("corpus/catalog"), "corpus/catalog");
    follow(&sandbox, "README.md", &[]);
}

#[test]
fn the_page_on_effects_is_true() {
    follow(&Sandbox::new(), "docs/effects.md", &[]);
}

#[test]
fn the_page_on_values_is_true() {
    follow(&Sandbox::new(), "docs/values.md", &[]);
}

#[test]
fn the_page_on_reports_is_true() {
    follow(&Sandbox::new(), "docs/reports.md", &[]);
}

#[test]
fn the_pages_that_start_from_nothing_are_true() {
    for page in ["compare", "fuzzing", "confinement", "recording", "mutation", "corpora"] {
        follow(&Sandbox::new(), &format!("docs/{page}.md"), &[]);
    }
}

#[test]
fn the_semaprax_recipe_works_as_printed() {
    let (sandbox, page) = (Sandbox::new(), fs::read_to_string(workspace().join("docs/porting.md")).unwrap());
    let recipe = page.rsplit_once("```toml\n").unwrap().1.split_once("```").unwrap().0;
    // Semaprax's oracle exits 0 whatever its answer.
    let oracle = fs::read_to_string(workspace().join("corpus/catalog/oracle.py")).unwrap();
    sandbox.write("s/suite.toml", recipe).write("s/oracle.py", oracle.replace("sys.exit(main())", "main()"));
    sandbox.copy(workspace().join("corpus/catalog/fixtures"), "s/fixtures");
    let manifest = "cases/published/enrichment.json";
    sandbox.write(
        &format!("s/{manifest}"),
        fs::read(workspace().join("corpus/catalog").join(manifest)).unwrap(),
    );
    sandbox.run("freeze s").exits(0);
    let normalizer = tribunal_bridge::cargo_build("tribunal-normalizer", "normalizer", &workspace()).unwrap();
    let path = std::env::var_os("PATH").unwrap();
    let folders = [normalizer.parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&path));
    Run::of(sandbox.command("check s").env("PATH", std::env::join_paths(folders).unwrap())).exits(0);
    sandbox
        .edit("s/fixtures/enrichment.json", "{", "{ ")
        .run("check s -- cat")
        .exits(3)
        .says("fixtures/enrichment.json");
}

#[test]
fn the_porting_guide_is_true_and_leads_to_the_example() {
    let (sandbox, kept) = (Sandbox::new(), workspace().join("examples/shlex"));
    sandbox.copy(kept.join("samples.txt"), "samples.txt").copy(kept.join("suite"), "kept");
    let page = follow(&sandbox, "docs/porting.md", &["shlex-port", "close-matches-port"].map(example));
    for name in ["port.rs", "conformance.rs", "../close-matches/port.rs"] {
        let source = fs::read_to_string(kept.join(name)).unwrap();
        assert!(page.contains(&format!("```rust\n{source}```\n")), "{name} differs");
    }
    for name in ["suite.lock", "known-failures/port.toml"] {
        assert_eq!(sandbox.read(&format!("suite/{name}")), sandbox.read(&format!("kept/{name}")));
    }
}

#[test]
#[ignore = "needs python3.9 and python3.13 on the PATH"]
fn the_example_holds_on_the_oldest_and_a_recent_python() {
    for version in ["3.9", "3.13"] {
        let mut check = Sandbox::new().command("check examples");
        check.current_dir(workspace()).env("TRIBUNAL_PYTHON", format!("python{version}"));
        Run::of(&mut check).exits(0).says(&format!("Python {version}."));
    }
}

/// The page's sections that build a crate, and the others.
pub fn sections(name: &str) -> (String, String) {
    let page = fs::read_to_string(workspace().join(name)).unwrap().replace("\n## ", "\n\0## ");
    page.split('\0').partition(|section| section.contains("```toml\n# Cargo.toml\n"))
}

/// Runs the page's commands, and gives its text.
fn follow(sandbox: &Sandbox, name: &str, programs: &[PathBuf]) -> String {
    let (_, page) = sections(name);
    follow_text(sandbox.program("bash"), name, &page, programs);
    page
}

pub fn follow_text(mut bash: Command, name: &str, page: &str, programs: &[PathBuf]) {
    let steps = steps(page);
    assert!(!steps.is_empty(), "{name} has no console block");
    // A NUL closes each command's output, and its exit code is handed on to the next.
    let mut script = "exec 2>&1\nclose() { local code=$?; printf '\\0'; return $code; }\n".to_owned();
    script.extend(steps.iter().map(|(command, _)| format!("{command}\nclose\n")));
    let tribunal = PathBuf::from(env!("CARGO_BIN_EXE_tribunal"));
    let folders = programs.iter().chain([&tribunal]).map(|program| program.parent().unwrap().to_owned());
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths(folders.chain(std::env::split_paths(&path))).unwrap();
    let run = Run::of(bash.args(["-c", &script]).env("PATH", path));
    let mut outputs = run.stdout.split_terminator('\0');
    for (command, shown) in &steps {
        let printed = outputs.next().unwrap_or_else(|| panic!("the shell ended before `{command}`"));
        let shown = shown.join("\n");
        assert!(fits(&shown, printed), "in {name}, `{command}` shows:\n{shown}\n\nbut prints:\n{printed}");
    }
}

/// Each command in the page's `console` blocks, with the lines below it.
fn steps(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut steps: Vec<(String, Vec<&str>)> = Vec::new();
    for (language, block) in page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
    {
        steps.extend(writing(language, block).map(|command| (command, Vec::new())));
        for line in block.lines().filter(|_| language == "console") {
            if let Some(command) = line.strip_prefix("$ ") {
                steps.push((command.to_owned(), Vec::new()));
                continue;
            }
            let (command, shown) = steps.last_mut().expect("a console block starts with a command");
            match line.strip_prefix("> ").or(command.ends_with('\\').then_some(line)) {
                Some(more) if shown.is_empty() => *command += &format!("\n{more}"),
                _ => shown.push(line),
            }
        }
    }
    steps
}

/// The command that writes a block to the file that its first line names.
fn writing(language: &str, block: &str) -> Option<String> {
    let (first, body) = block.split_once('\n')?;
    let name = first.strip_prefix("# ").or(first.strip_prefix("// "));
    let name = name.filter(|name| name.contains('.') && !name.contains(' '))?;
    let quoted = |text: &str| shlex::try_quote(text).unwrap().into_owned();
    let side = |other| {
        quoted(&String::from_iter(
            body.lines().filter(|line| !line.starts_with(other)).map(|line| format!("{}\n", &line[1..])),
        ))
    };
    Some(match language {
        "diff" => format!(
            "text=$(cat {name}; echo .) old={} new={}; [[ $text == *\"$old\"* ]] || echo 'it does not apply'\n\
             text=${{text/\"$old\"/\"$new\"}}; printf %s \"${{text%.}}\" > {name}",
            side('+'),
            side('-')
        ),
        "toml" => format!("mkdir -p $(dirname {name}); printf '\\n%s\\n' {} >> {name}", quoted(body)),
        _ => format!("mkdir -p $(dirname {name}); printf '%s\\n' {} > {name}", quoted(body)),
    })
}

/// Blanks at the end of a line, and empty lines at the very end, cannot be seen on a page and do not count. Nor
/// does a line that names a slow stage, which depends on the machine.
fn fits(shown: &str, printed: &str) -> bool {
    let pattern = |line: &str| match line.trim() {
        "..." => r"(?:.*\n)*".to_owned(),
        _ => regex_lite::escape(line.trim_end()).replace(r"\.\.\.", ".*") + r" *\n",
    };
    let pattern = String::from_iter(shown.trim_end().lines().map(pattern));
    let is_shown = |line: &&str| !line.starts_with("still ");
    let printed =
        String::from_iter(printed.trim_end().lines().filter(is_shown).map(|line| format!("{line}\n")));
    regex_lite::Regex::new(&format!("^{pattern}$")).unwrap().is_match(&printed)
}

#[test]
fn only_what_is_elided_may_differ() {
    for shown in ["one\ntwo 2.0", "...", "one\n...\ntwo ...", "...\n...2.0"] {
        assert!(fits(shown, "one\ntwo 2.0\n"), "{shown}");
    }
    for shown in ["", "one", "two 2.0", "one...", "one\ntwo 2", "one\ntwo ..0", "...\none", "...\nthree\n..."]
    {
        assert!(!fits(shown, "one\ntwo 2.0\n"), "{shown}");
    }
}

#[test]
fn a_command_may_span_lines() {
    let page = "\n```sh\n$ no\n```\n```console\n$ a \\\n  b\n> c\nout\n> out\n$ d\n```\ntext\n";
    assert_eq!(steps(page), [("a \\\n  b\nc".to_owned(), vec!["out", "> out"]), ("d".to_owned(), vec![])]);
}
