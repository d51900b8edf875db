//! The output of `init`: what was written, and what to do next.

use std::path::Path;

use tribunal_bridge::Encoding;

use super::{GOOD, STRONG, WARNING, put, some_of};
use crate::report::InitReport;
use crate::util::escape;

/// How many locked files are named.
const SHOWN: usize = 10;

/// `dir` is the suite's folder as it was typed.
pub fn report(report: &InitReport, dir: &Path) -> String {
    let quoted = escape::command([dir.to_string_lossy()]);
    let oracle = match &report.runtime {
        Some(runtime) => format!("the oracle loads in {runtime}"),
        None if report.has_oracle => "its oracle is a command".to_owned(),
        None => "it has no oracle".to_owned(),
    };
    let mut out = format!("{GOOD}created{GOOD:#} {}: {oracle}\n", report.suite);
    if !report.locked.is_empty() {
        put!(out, "locked: {}", some_of(report.locked.iter(), SHOWN));
    } else if report.has_oracle {
        let kind = if report.has_python_oracle { "module" } else { "program" };
        put!(out, "the oracle is an installed {kind}, so its answers will be locked, and not its source");
    }
    if !report.attributes_to_add.is_empty() {
        put!(out, "{WARNING}kept{WARNING:#} the .gitattributes that was there; add these lines to it:");
        report.attributes_to_add.iter().for_each(|line| put!(out, "  {line}"));
    }
    if report.suggests_values {
        put!(
            out,
            "{WARNING}its signature calls for io = \"values\"{WARNING:#}, with which a case is a call with any arguments;"
        );
        put!(out, "set that in suite.toml, and run `tribunal freeze {quoted}`");
    }
    match &report.test {
        Some(test) => {
            let start = format!("\n{STRONG}If the test target is yet to be written{STRONG:#}");
            out + &start + &test_target(report, test, dir) + &next_steps(report, &quoted)
        }
        None => {
            out += &next_steps(report, &quoted);
            put!(
                out,
                "\n{STRONG}For one pytest test per case{STRONG:#}, install Tribunal with pip, and run `pytest`."
            );
            out += &format!("{STRONG}For one `cargo test` per case{STRONG:#}");
            out + &test_target(report, "conformance", dir)
        }
    }
}

/// `dir` is quoted for a shell.
fn next_steps(report: &InitReport, dir: &str) -> String {
    let candidate = if report.has_candidate { "" } else { " -- PROGRAM" };
    let mut out = format!("\n{STRONG}Next{STRONG:#}, give it cases and put the port on trial:\n\n");
    if report.has_cases {
        put!(out, "  tribunal freeze {dir}");
    }
    if !report.has_oracle {
        put!(out, "  tribunal freeze {dir}    # once [[sources]] in suite.toml names your files");
        put!(out, "  tribunal add {dir} first --input INPUT --expect ANSWER");
        put!(out, "  tribunal check {dir}{candidate}");
        return out;
    } else if report.io.takes_calls() {
        let name = report.oracle_name.as_deref().unwrap_or("NAME");
        put!(out, "  echo \"{name}(ARGUMENTS)\" | tribunal add {dir} first");
    } else {
        put!(out, "  tribunal add {dir} sample --input samples.txt --lines");
    }
    put!(out, "  tribunal check {dir}{candidate}\n  tribunal fuzz {dir}{candidate}");
    if report.has_python_oracle {
        put!(out, "\nFor more cases, record your tests or grow them from the oracle:\n");
        put!(out, "  tribunal record {dir} -- pytest\n  tribunal mutate {dir} --save --time 60s");
    }
    out
}

/// The rest of a sentence, and what to write for a test target of this name.
fn test_target(report: &InitReport, name: &str, dir: &Path) -> String {
    let io = report.io;
    let (takes, adapter) = match io.input {
        Encoding::Values => ("A, B, ...", "values"),
        Encoding::Text => ("&str", "text"),
        Encoding::Json if io.output == Encoding::Json => ("T", "json"),
        Encoding::Bytes | Encoding::Json => ("&[u8]", "bytes"),
    };
    let returns = match io.output {
        Encoding::Values if adapter == "values" => "T, or a Result of that, for serde types",
        Encoding::Values => "tribunal::Values<T>, or a Result of that",
        Encoding::Json if adapter == "json" => "Result<U, E>, for serde types T and U",
        Encoding::Json => "tribunal::Json<T>, or a Result of that",
        Encoding::Text => "String, or a Result of that",
        Encoding::Bytes => "Vec<u8>, or a Result of that",
    };
    let port = match report.oracle_name {
        None if adapter == "values" => {
            r#"Closure::from(tribunal::port::Module::new().function("NAME", my_crate::port))"#.to_owned()
        }
        _ => format!("Closure::{adapter}(my_crate::port)"),
    };
    let dir = escape::prose(format!("{:?}", dir.to_string_lossy()));
    format!(
        r#", add to Cargo.toml, with the path of your clone of Tribunal:

  [dev-dependencies]
  tribunal = {{ path = "../tribunal/harness", default-features = false }}

  [[test]]
  name = "{name}"
  harness = false

and write tests/{name}.rs:

  use tribunal::{{Closure, Runner}};

  fn main() -> std::process::ExitCode {{
      // Your function is fn({takes}) -> {returns}. Err means rejected.
      Runner::new().suite({dir}, {port}).run()
  }}
"#
    )
}
