//! Times the catalog's Python oracle inside one interpreter, and checks that it gives our bytes.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

const SUITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../corpus/catalog");

/// Takes `[[body, answer], ...]` on stdin and prints the median nanoseconds of CPU time for a call.
const LOOP: &str = "
import itertools, json, statistics, sys, time
from oracle import normalize
pairs = [(body.encode(), answer.encode()) for body, answer in json.load(sys.stdin.buffer)]
times, deadline = [], time.monotonic() + float(sys.argv[1])
for body, answer in itertools.cycle(pairs):
    start = time.process_time_ns()
    output = normalize(body)
    times.append(time.process_time_ns() - start)
    if output != answer:
        sys.exit('the oracle gives other bytes than the normalizer')
    if time.monotonic() > deadline:
        break
print(statistics.median(times))
";

pub fn nanos(bodies: &[Vec<u8>], answers: &[Vec<u8>], budget: Duration) -> Result<f64> {
    let python = std::env::var_os("TRIBUNAL_PYTHON").unwrap_or("python3".into());
    let pairs =
        bodies.iter().zip(answers).map(|(body, answer)| Ok([str::from_utf8(body)?, str::from_utf8(answer)?]));
    let request = serde_json::to_vec(&pairs.collect::<Result<Vec<_>>>()?)?;
    let mut child = Command::new(&python)
        .args(["-B", "-c", LOOP, &budget.as_secs_f64().to_string()])
        .env("PYTHONPATH", SUITE)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {}", python.display()))?;
    child.stdin.take().context("no stdin")?.write_all(&request)?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "the oracle's loop failed");
    Ok(str::from_utf8(&output.stdout)?.trim().parse()?)
}
