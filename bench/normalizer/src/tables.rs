//! The tables: who runs against whom, and how each row is printed.

use std::time::Duration;

use anyhow::{Result, ensure};
use tribunal_normalizer as ours;

use crate::inputs::{self, Inputs};
use crate::race::{self, Runner, Times};
use crate::{oracle, peers};

fn header(title: &str, columns: &[&str]) {
    println!("{title}\n\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

fn time(nanos: f64) -> String {
    match nanos {
        ..1e3 => format!("{nanos:.0} ns"),
        ..1e6 => format!("{:.2} µs", nanos / 1e3),
        _ => format!("{:.2} ms", nanos / 1e6),
    }
}

fn mean_bytes(inputs: &Inputs) -> usize {
    inputs.iter().map(Vec::len).sum::<usize>() / inputs.len()
}

fn least(ratios: &[f64]) -> f64 {
    ratios.iter().copied().fold(f64::MAX, f64::min)
}

/// The cells that every comparison has: size, our time, each peer's ratio, the least of those, the target.
fn comparison(name: &str, inputs: &Inputs, times: &Times, ratios: &[f64], target: f64) -> String {
    let least = least(ratios);
    let cells: String = ratios.iter().map(|ratio| format!(" {ratio:.2}× |")).collect();
    let met = if least >= target { "met" } else { "missed" };
    format!(
        "| {name} | {} | {} |{cells} **{least:.2}×** | {target}×, {met} |",
        mean_bytes(inputs),
        time(times.nanos(0))
    )
}

fn our_catalog(inputs: &Inputs) -> Runner<'_> {
    let mut normalizer = ours::catalog::Normalizer::new();
    Runner::new("ours", inputs, move |input, out| normalizer.normalize(input, out))
}

fn our_context(inputs: &Inputs) -> Runner<'_> {
    let mut normalizer = ours::context::Normalizer::new();
    Runner::new("ours", inputs, move |input, out| normalizer.normalize(input, out))
}

fn check_status(runner: &mut Runner, status: &str) -> Result<()> {
    let start = format!(r#"{{"status":"{status}""#);
    ensure!(
        runner.answers().iter().all(|line| line.starts_with(start.as_bytes())),
        "an answer is not {status}"
    );
    Ok(())
}

pub fn catalog(budget: Duration) -> Result<()> {
    header(
        "Catalog: each peer's time as a multiple of ours. The floor validates UTF-8, finds the newlines and copies once.",
        &[
            "shape",
            "bytes",
            "ours",
            "serde_json",
            "sonic-rs",
            "simd-json",
            "jiter",
            "fastest peer",
            "target",
            "floor",
        ],
    );
    for inputs::Shape { name, batches } in inputs::catalog_shapes() {
        let mut runners = vec![our_catalog(&batches)];
        runners.extend(peers::catalog::runners(&batches));
        race::check_same_bytes(&mut runners)?;
        runners.push(Runner::new("floor", &batches, peers::catalog::floor));
        let times = race::run(&mut runners, budget);
        let ratios: Vec<f64> = times.ratios().chunks_exact(peers::catalog::WRITERS).map(least).collect();
        println!(
            "{} {} |",
            comparison(name, &batches, &times, &ratios, 3.0),
            time(times.nanos(runners.len() - 1))
        );
    }
    Ok(())
}

pub fn oracle(budget: Duration) -> Result<()> {
    header("Catalog: the Python oracle, called in a loop.", &["shape", "ours", "oracle", "ratio"]);
    for shape in inputs::catalog_shapes() {
        let mut runners = [our_catalog(&shape.batches)];
        let theirs = oracle::nanos(&shape.batches, &runners[0].answers(), budget / 2)?;
        let ours = race::run(&mut runners, budget / 4).nanos(0);
        println!("| {} | {} | {} | {:.0}× |", shape.name, time(ours), time(theirs), theirs / ours);
    }
    Ok(())
}

pub fn rejected(budget: Duration) -> Result<()> {
    header(
        "Catalog: a rejected batch of 256 short records.",
        &["fault", "time", "against the accepted batch"],
    );
    let long_line = format!(r#"{{"id":[{}0]}}"#, "0,".repeat(24_000));
    let faults: [(&str, usize, &[u8]); 6] = [
        ("a first line of 48,000 bytes", 0, long_line.as_bytes()),
        ("bad syntax in the first record", 0, b"{'id':'a'}"),
        ("bad syntax in the last record", 255, br#"{"id":"a","label":"b","quantity":1,}"#),
        ("bad UTF-8 in the last record", 255, b"{\"id\":\"a\",\"label\":\"\xE9\",\"quantity\":1}"),
        ("an unknown key in the last record", 255, br#"{"id":"a","label":"b","quantity":1,"c":[]}"#),
        ("overflow in the last record", 255, br#"{"id":"a","label":"b","quantity":9223372036854775807}"#),
    ];
    let accepted = inputs::short_records();
    for (name, index, line) in faults {
        let spoil = |batch: &Vec<u8>| {
            let mut lines: Vec<&[u8]> = batch.split(|&byte| byte == b'\n').collect();
            lines[index] = line;
            lines.join(&b'\n')
        };
        let rejected = accepted.iter().map(spoil).collect();
        let mut runners = [our_catalog(&accepted), our_catalog(&rejected)];
        check_status(&mut runners[0], "ok")?;
        check_status(&mut runners[1], "error")?;
        let times = race::run(&mut runners, budget / 4);
        println!("| {name} | {} | {:.2}× |", time(times.nanos(1)), times.ratios()[0]);
    }
    Ok(())
}

const TEXTS: [(&str, bool); 2] = [("ASCII", true), ("non-ASCII", false)];

pub fn context(budget: Duration) -> Result<()> {
    header(
        "Context: typed serde_json with each canonical-JSON crate, as a multiple of our time.",
        &[
            "text",
            "bytes",
            "ours",
            "json-canon",
            "serde_jcs",
            "serde_json_canonicalizer",
            "fastest peer",
            "target",
        ],
    );
    for (name, ascii) in TEXTS {
        let contexts = inputs::contexts(ascii);
        let mut runners = vec![our_context(&contexts)];
        runners.extend(peers::context::runners(&contexts));
        race::check_same_bytes(&mut runners)?;
        let times = race::run(&mut runners, budget);
        println!("{}", comparison(name, &contexts, &times, &times.ratios(), 2.0));
    }
    Ok(())
}

pub fn preview(budget: Duration) -> Result<()> {
    header(
        "Preview: typed serde_json, as a multiple of our time. The line's keys are not sorted, so a canonical-JSON \
         crate can write only the title.",
        &["text", "bytes", "ours", "serde_json and json-canon", "serde_json alone", "fastest peer", "target"],
    );
    for (name, ascii) in TEXTS {
        let previews = inputs::previews(ascii);
        let mut normalizer = ours::preview::Normalizer::new();
        let mut runners =
            vec![Runner::new("ours", &previews, move |input, out| normalizer.normalize(input, out))];
        runners.extend(peers::preview::runners(&previews));
        race::check_same_bytes(&mut runners)?;
        let times = race::run(&mut runners, budget);
        println!("{}", comparison(name, &previews, &times, &times.ratios(), 2.0));
    }
    Ok(())
}

pub fn scaling(budget: Duration) -> Result<()> {
    header(
        "Context: time for each byte as the input grows. Linear growth would be 1×.",
        &["filling", "bytes", "time", "at 1/16 size", "at 1/4 size", "at full size", "growth"],
    );
    for (name, count, filling) in inputs::LARGE_CONTEXTS {
        let sizes = [count / 16, count / 4, count].map(|count| inputs::large_context(&filling(count)));
        let mut runners = sizes.each_ref().map(our_context);
        runners.iter_mut().try_for_each(|runner| check_status(runner, "ok"))?;
        let times = race::run(&mut runners, budget / 2);
        let [small, medium, large] =
            [0, 1, 2].map(|size| times.nanos(size) / mean_bytes(&sizes[size]) as f64);
        let (bytes, time, growth) = (mean_bytes(&sizes[2]), time(times.nanos(2)), large / small);
        println!(
            "| {name} | {bytes} | {time} | {small:.1} ns | {medium:.1} ns | {large:.1} ns | {growth:.2}× |"
        );
    }
    Ok(())
}
