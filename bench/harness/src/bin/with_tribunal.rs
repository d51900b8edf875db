//! A Tribunal test target for the suite in `catalog/`. It asks the oracle only if `WITH_ORACLE` is set.

use tribunal::{Closure, Runner};

fn main() -> std::process::ExitCode {
    let runner = Runner::new().suite("catalog", Closure::bytes(harness_bench::normalize));
    if std::env::var_os("WITH_ORACLE").is_some() { runner } else { runner.no_oracle() }.run()
}
