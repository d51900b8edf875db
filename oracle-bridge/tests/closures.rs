//! Rust functions as implementations: their adapters, and what becomes of a panic, a flood and a hang.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use tribunal_bridge::{Closure, FaultKind, Implementation, Json, MAX_OUTPUT, Options, Outcome, Request};

fn outcomes(closure: &Closure, inputs: &[&[u8]]) -> Vec<Outcome> {
    let requests: Vec<_> = inputs.iter().map(|input| Request::new(*input, Options::default())).collect();
    closure.run_all(&requests).unwrap().into_iter().map(|answer| answer.outcome).collect()
}

/// Each outcome in a word or two.
fn words(closure: &Closure, inputs: &[&[u8]]) -> Vec<String> {
    let word = |outcome| match outcome {
        Outcome::Output(bytes) => String::from_utf8(bytes).unwrap(),
        Outcome::Rejected(_) | Outcome::Raised(_) => "rejected".to_owned(),
        Outcome::Abstained(_) => "abstained".to_owned(),
        Outcome::Fault(fault) => fault.kind.describe().to_owned(),
    };
    outcomes(closure, inputs).into_iter().map(word).collect()
}

#[test]
fn only_the_functions_own_error_is_a_rejection() {
    let text = Closure::text(|text| text.parse::<u8>().map(|number| number.to_string()));
    assert_eq!(words(&text, &[b"07", b"x", b"\xff"]), ["7", "rejected", "undecodable input"]);
    let json = Closure::json(|numbers: Vec<u8>| numbers.first().copied().ok_or("empty"));
    assert_eq!(words(&json, &[b"[7]", b"[]"]), ["7", "rejected"]);
    assert_eq!(words(&json, &[b"", b"[256]", b"[7] 7", b"{}"]), ["undecodable input"; 4]);
}

#[test]
fn a_float_that_json_lacks_is_a_fault_wherever_it_is() {
    #[derive(Serialize)]
    struct Wrapper(f64);
    #[derive(Serialize)]
    struct Pair(u8, f64);
    #[derive(Serialize)]
    struct Named {
        it: f64,
    }
    #[derive(Serialize)]
    enum Shape {
        One(f64),
        Two(u8, f64),
        Named { it: f64 },
    }
    fn check<T: Serialize + 'static>(hold: fn(f64) -> T) {
        let closure = Closure::text(move |text| Json(hold(text.parse().unwrap())));
        assert_eq!(words(&closure, &[b"NaN", b"inf", b"-inf"]), ["unusable output"; 3]);
        assert!(words(&closure, &[b"1.5"])[0].contains("1.5"));
    }
    check(|it| it);
    check(|it| it as f32);
    check(Some);
    check(|it| vec![(0, it)]);
    check(|it| BTreeMap::from([("key", it)]));
    check(Wrapper);
    check(|it| Pair(0, it));
    check(|it| Named { it });
    check(Shape::One);
    check(|it| Shape::Two(0, it));
    check(|it| Shape::Named { it });
}

#[test]
fn a_panic_or_a_flood_is_a_fault_of_its_own_request() {
    let closure = Closure::bytes(|input| match input {
        b"panic" => panic!("at {}", input.len()),
        b"silent" => std::panic::resume_unwind(Box::new(())),
        b"flood" => vec![0; MAX_OUTPUT + 1],
        _ => input.to_vec(),
    });
    let inputs: [&[u8]; 6] = [b"a", b"panic", b"b", b"silent", b"flood", b"c"];
    assert_eq!(words(&closure, &inputs), ["a", "exception", "b", "exception", "too much output", "c"]);
    let Outcome::Fault(fault) = outcomes(&closure, &[b"panic"]).remove(0) else { panic!("it is no fault") };
    assert!(fault.message.contains("closures.rs") && fault.message.ends_with("at 5"), "{}", fault.message);
}

#[test]
fn after_a_hang_nothing_more_is_tried() {
    let closure = Closure::bytes(|input| {
        if input == b"hang" {
            std::thread::sleep(Duration::MAX);
        }
        input.to_vec()
    });
    let closure = closure.with_timeout(Duration::from_millis(50));
    assert_eq!(words(&closure, &[b"hang", b"b"]), ["timeout", "not run"]);
    assert_eq!(outcomes(&closure, &[b"a"])[0].fault_kind(), Some(FaultKind::NotRun));
}

#[test]
fn exiting_with_success_fails_the_process() {
    const INNER: &str = "CLOSURE_EXITS";
    if std::env::var_os(INNER).is_some() {
        outcomes(&Closure::bytes(|_| -> String { std::process::exit(0) }), &[b""]);
        return;
    }
    let mut this_test = std::process::Command::new("sh");
    this_test.args(["-c", r#"ulimit -c 0; exec "$0" exiting_with_success"#]).env(INNER, "1");
    let output = this_test.arg(std::env::current_exe().unwrap()).output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("ended the process in mid-run"));
}
