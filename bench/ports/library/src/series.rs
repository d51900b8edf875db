//! The port of `series.py`, which sorts only when it must and reduces each run of points where it lies.

use std::borrow::Cow;

use crate::{Checked, Mistake, need};

type Point = (i64, f64);

fn mean(mistake: Mistake, run: &[Point]) -> f64 {
    let add = |total: f64, point: &Point| total + point.1;
    let total = if mistake == Mistake::LaneSum {
        let (chunks, rest) = run.as_chunks::<4>();
        let mut lanes = [0.0; 4];
        for chunk in chunks {
            lanes = std::array::from_fn(|lane| lanes[lane] + chunk[lane].1);
        }
        rest.iter().fold(lanes[0] + lanes[1] + lanes[2] + lanes[3], add)
    } else {
        run.iter().fold(0.0, add)
    };
    total / run.len() as f64
}

pub fn resample(mistake: Mistake, points: &[Point], step: i64, how: &str) -> Checked<Vec<Point>> {
    need((1..=10i64.pow(12)).contains(&step), "bad step")?;
    let reduce: fn(Mistake, &[Point]) -> f64 = match how {
        "mean" => mean,
        "max" => {
            |_, run| run.iter().fold(run[0].1, |most, point| if point.1 > most { point.1 } else { most })
        }
        "last" => |_, run| run[run.len() - 1].1,
        _ => return Err("no such aggregate"),
    };
    for (time, value) in points {
        need(time.unsigned_abs() <= 10u64.pow(15), "a time is out of range")?;
        need(value.abs() <= 1e100, "a value is out of range")?;
    }
    let mut points = Cow::Borrowed(points);
    if !points.is_sorted_by_key(|point| point.0) {
        if mistake == Mistake::UnstableSort {
            points.to_mut().sort_unstable_by_key(|point| point.0);
        } else {
            points.to_mut().sort_by_key(|point| point.0);
        }
    }
    let bucket = |point: &Point| {
        if mistake == Mistake::TruncatedBucket { point.0 / step } else { point.0.div_euclid(step) }
    };
    let runs = points.chunk_by(|a, b| bucket(a) == bucket(b));
    Ok(runs.map(|run| (bucket(&run[0]) * step, reduce(mistake, run))).collect())
}
