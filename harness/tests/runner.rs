//! Tests of the runner.

fn main() {}
