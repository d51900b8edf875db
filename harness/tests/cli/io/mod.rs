//! Ordinary functions and programs as implementations, with no glue code.

mod adapters;
mod encodings;
mod exceptions;
mod loading;
mod rejections;
mod suites;

use crate::support::{Run, Sandbox};

/// With a frozen suite in `s/` that has no cases, and whose oracle is the function `f` in `source`.
/// `settings` go at the top of `suite.toml`, and `oracle_keys` after the oracle's `python`.
fn suite(settings: &str, source: &str, oracle_keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s/suite.toml", format!("{settings}\n[oracle]\npython = 'oracle.py:f'\n{oracle_keys}\n"));
    sandbox.write("s/oracle.py", source).run("freeze s").exits(0);
    sandbox
}

/// Adds a case, and gives the answer that was frozen for it: `None` for a rejection.
#[track_caller]
fn frozen(sandbox: &Sandbox, arguments: &str, input: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    let cases = || tribunal::Suite::open(sandbox.path("s")).unwrap().cases().unwrap();
    sandbox.feed(&format!("add s case-{} {arguments}", cases().len()), input).exits(0);
    cases().pop().unwrap().frozen.unwrap().output().map(<[u8]>::to_vec)
}

/// The oracle faults on this input, so no case can be made of it.
#[track_caller]
fn fault(sandbox: &Sandbox, input: impl AsRef<[u8]>) -> Run {
    sandbox.feed("add s faulty", input).exits(3).says("the oracle gives no answer")
}
