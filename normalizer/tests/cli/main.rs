//! The `normalizer` command, run as a user runs it.

mod messages;
mod running;

use std::io::{Seek, Write};
use std::process::{Command, Output};

const RECORD: &str = r#"{"id":"widget-1","label":"Tea","quantity":2}"#;
const CONTEXT: &str = r#"{"tsc_version":"2.0","subject":{"kind":"agent"},"action":{"kind":"other"},"provenance":{"source":"client_asserted"}}"#;
const PREVIEW: &str = r#"{"title":"Tea & Bread","quantity":2}"#;

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().expect("no signal"), stdout, stderr }
    }
}

fn normalizer(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_normalizer"));
    command.args(args);
    command
}

fn file_of(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let mut file = tempfile::Builder::new().prefix("né e").tempfile().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file.rewind().unwrap();
    file
}

fn run(args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    normalizer(args).stdin(file_of(stdin).into_file()).output().unwrap().into()
}
