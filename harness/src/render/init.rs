//! The output of `init`: what was written, and what to do next.

use std::path::Path;

use tribunal_bridge::Encoding;

use super::{GOOD, STRONG, WARNING, put, some_of};
use crate::codec::Io;
use crate::report::InitReport;
use crate::util::escape;

/// How many locked files are named.
const SHOWN: usize = 10;

/// `dir` is the suite's folder as it was typed.
pub fn report(report: &InitReport, dir: &Path) -> String {
    let mut out = format!("{GOOD}created{GOOD:#} {}: the oracle loads in {}\n", report.suite, report.runtime);
    if report.locked.is_empty() {
        put!(out, "the oracle is an installed module, so its answers will be locked, and not its source");
    } else {
        put!(out, "locked: {}", some_of(report.locked.iter(), SHOWN));
    }
    if !report.attributes_to_add.is_empty() {
        put!(out, "{WARNING}kept{WARNING:#} the .gitattributes that was there; add these lines to it:");
        report.attributes_to_add.iter().for_each(|line| put!(out, "  {line}"));
    }
    out + &next_steps(report, dir) + &under_cargo_test(report.io, dir)
}

fn next_steps(report: &InitReport, dir: &Path) -> String {
    let dir = escape::command([dir.to_string_lossy()]);
    let candidate = if report.has_candidate { "" } else { " -- PROGRAM" };
    let mut out = format!("\n{STRONG}Next{STRONG:#}, give it cases and put the port on trial:\n\n");
    if report.has_cases {
        put!(out, "  tribunal freeze {dir}");
    }
    put!(out, "  tribunal add {dir} sample --input samples.txt --lines");
    put!(out, "  tribunal check {dir}{candidate}\n  tribunal fuzz {dir}{candidate}");
    out
}

fn under_cargo_test(io: Io, dir: &Path) -> String {
    let (takes, adapter) = match io.input {
        Encoding::Text => ("&str", "text"),
        Encoding::Json if io.output == Encoding::Json => ("T", "json"),
        Encoding::Bytes | Encoding::Json => ("&[u8]", "bytes"),
    };
    let returns = match io.output {
        Encoding::Json if adapter == "json" => "Result<U, E>, for serde types T and U",
        Encoding::Json => "tribunal::Json<T>, or a Result of that",
        Encoding::Text => "String, or a Result of that",
        Encoding::Bytes => "Vec<u8>, or a Result of that",
    };
    let dir = escape::prose(format!("{:?}", dir.to_string_lossy()));
    format!(
        r#"
{STRONG}For one `cargo test` per case{STRONG:#}, add to Cargo.toml, with the path of your clone of Tribunal:

  [dev-dependencies]
  tribunal = {{ path = "../tribunal/harness" }}

  [[test]]
  name = "conformance"
  harness = false

and write tests/conformance.rs:

  use tribunal::{{Closure, Runner}};

  fn main() -> std::process::ExitCode {{
      // Your function is fn({takes}) -> {returns}. Err means rejected.
      Runner::new().suite({dir}, Closure::{adapter}(my_crate::port)).run()
  }}
"#
    )
}
