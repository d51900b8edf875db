//! A datatest-stable test target for the files in `files/`. Each holds its answer's line and then its input,
//! so that a case costs one read.

use datatest_stable::{Result, Utf8Path};

fn case(_: &Utf8Path, bytes: Vec<u8>) -> Result<()> {
    let line_end = bytes.iter().position(|byte| *byte == b'\n').ok_or("no answer")?;
    let (answer, input) = bytes.split_at(line_end + 1);
    if harness_bench::normalize(input) == answer { Ok(()) } else { Err("the bytes differ".into()) }
}

datatest_stable::harness! { { test = case, root = "files" } }
