//! Rust functions and classes as ports for `io = "values"`, and the arranging of keywords for them.

mod classes;
mod functions;
mod keywords;
mod libraries;
mod recipes;
mod types;

use serde::{Deserialize, Serialize};
use tribunal_bridge::value::{Calls, Reply, Signatures};
use tribunal_bridge::{Closure, Implementation, Options, Outcome, Request};

fn run(port: &Closure, input: &[u8]) -> Outcome {
    port.run_all(&[Request::new(input, Options::default())]).unwrap().remove(0).outcome
}

fn describe(outcome: Outcome, restore: impl FnOnce(&mut Reply)) -> String {
    match outcome {
        Outcome::Output(json) => {
            let mut reply = Reply::from_json(&json).unwrap();
            restore(&mut reply);
            reply.to_string()
        }
        Outcome::Rejected(message) => format!("rejected: {message}"),
        Outcome::Raised(it) => format!("raised {} {:?}: {}", it.class, it.bases, it.message),
        Outcome::Abstained(why) => why,
        Outcome::Fault(fault) => format!("{}: {}", fault.kind.describe(), fault.message),
    }
}

/// Checks each case's answer. One that ends in `...` need only start so.
#[track_caller]
fn check_with(signatures: &Signatures, port: impl Into<Closure>, cases: &[(&str, &str)]) {
    let port = port.into();
    for (case, expected) in cases {
        let written = Calls::parse_with(case, None, &|_| false).unwrap();
        let found = match signatures.attach_to(&written) {
            Some(request) => describe(run(&port, &request), |_| ()),
            None => {
                let mut calls = written.clone();
                signatures.arrange(&mut calls);
                describe(run(&port, &calls.to_json()), |reply| signatures.restore_labels(&written, reply))
            }
        };
        match expected.strip_suffix("...") {
            Some(start) => assert!(found.starts_with(start), "{case} gave {found}"),
            None => assert_eq!(found, *expected, "{case}"),
        }
    }
}

#[track_caller]
fn check(port: impl Into<Closure>, cases: &[(&str, &str)]) {
    check_with(&Signatures::default(), port, cases);
}

const MISFIT: &str = "undecodable input: argument 1 of `f` does not fit its Rust type...";
const NOT_PORTED: &str = "not ported...";
const UNUSABLE: &str = "unusable output: the result is not a Python value...";

#[derive(Serialize, Deserialize)]
struct Point {
    x: i32,
    y: Option<i32>,
}
