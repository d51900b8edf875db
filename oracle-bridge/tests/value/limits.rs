//! What is at a limit is read and written, and what is beyond it is refused by name.

use tribunal_bridge::value::{BigInt, Calls, MAX_DEPTH, MAX_DIGITS, MAX_ITEMS, MAX_SIZE, Reply, Value};

/// Runs `test` with less stack than the 2 MiB that a thread has, since its callers need some too.
fn on_a_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(1536 << 10).spawn(test).unwrap().join().unwrap();
}

/// `shape` put into its own `@`, `depth` times, around `core`.
fn nested(shape: &str, depth: usize, core: &str) -> String {
    let (before, after) = shape.split_once('@').unwrap();
    [&before.repeat(depth), core, &after.repeat(depth)].concat()
}

const DEEPEST_SCALAR: &str = "time(1, 2, tzinfo=timezone(timedelta(days=-1, seconds=1)))";

#[test]
fn the_depth_of_an_answer() {
    on_a_small_stack(|| {
        for shape in [
            "[@]",
            "(@,)",
            "{'a': @}",
            "{1: @}",
            "frozenset({@})",
            "P(x=@)",
            "P(@)",
            "<E.A: @>",
            "<S a=@>",
            "iter([@])",
        ] {
            let text = format!("None with arg1={}", nested(shape, MAX_DEPTH, DEEPEST_SCALAR));
            let reply = Reply::parse(&text).unwrap();
            assert_eq!(reply.to_string(), text);
            assert_eq!(Reply::from_json(&reply.to_json()).as_ref(), Ok(&reply));
            let deeper = Value::List(vec![reply.0[0].changed[0].1.clone()]);
            assert!(Reply::from_json(&deeper.to_json()).unwrap_err().contains("256 deep"), "{shape}");
            for depth in [MAX_DEPTH + 1, 5000] {
                assert!(
                    Reply::parse(&nested(shape, depth, "1")).unwrap_err().message.contains("256 deep"),
                    "{shape}"
                );
            }
        }
    });
}

#[test]
fn the_depth_of_a_call() {
    on_a_small_stack(|| {
        for shape in [
            "[@]", "g(@)", "g(k=@)", "1 - (@)", "@ + 1", "2 ** @", "@.b", "@.b()", "@[0]", "'a'[@]",
            "'a'[:@]", "not @", "~@", "len(@)", "''.b(@)", "''(@)",
        ] {
            // The step's own operation is not counted, so a function can be given the deepest value.
            let calls =
                Calls::parse(&format!("f({})", nested(shape, MAX_DEPTH, DEEPEST_SCALAR)), None).unwrap();
            assert_eq!(Calls::parse(&calls.to_string(), None).as_ref(), Ok(&calls));
            assert_eq!(Calls::from_json(&calls.to_json()), Ok(calls));
            for depth in [MAX_DEPTH + 1, 5000] {
                let error = Calls::parse(&format!("f({})", nested(shape, depth, "''")), None).unwrap_err();
                assert!(error.message.contains("256 deep"), "{shape}");
            }
        }
        for shape in ["(@)", "-@", "date(@)", "time(tzinfo=timezone(@))", "a.b(a[@])", "a.b({@})"] {
            assert!(
                Calls::parse(&nested(shape, 5000, "1"), None).unwrap_err().message.contains("256 deep"),
                "{shape}"
            );
        }
    });
}

#[test]
fn the_depth_of_json() {
    on_a_small_stack(|| {
        for shape in ["[@]", r#"{"a":@}"#, r#"{"$fraction":[@,1]}"#] {
            assert!(
                Reply::from_json(nested(shape, 50_000, "1").as_bytes()).unwrap_err().contains("256 deep")
            );
        }
    });
}

#[test]
fn the_digits_of_an_integer() {
    let longest_decimal = BigInt::from(10).pow(4300) - 1_u8;
    assert_eq!(Value::Int(longest_decimal.clone()).to_string(), "9".repeat(4300));
    assert!(Value::Int(-longest_decimal - 1).to_string().starts_with("-0x"));
    assert!(Value::parse(&"9".repeat(4000)).unwrap().to_json().starts_with(b"9"));
    assert!(Value::parse(&"9".repeat(4001)).unwrap().to_json().starts_with(br#"{"$int""#));
    assert_eq!(Value::parse(&"9".repeat(100_000)), Ok(Value::Int(BigInt::from(10).pow(100_000) - 1)));
    for text in ["9".repeat(MAX_DIGITS + 1), format!("0x{}", "f".repeat(MAX_DIGITS))] {
        assert!(Value::parse(&text).unwrap_err().message.contains("1000000 digits"));
    }
}

#[test]
fn the_length_of_an_iterator() {
    let iterator = |length| Value::Iterator(vec![Value::None; length], None);
    assert!(Value::from_json(&iterator(MAX_ITEMS).to_json()).is_ok());
    assert!(Value::from_json(&iterator(MAX_ITEMS + 1).to_json()).unwrap_err().contains("100000 items"));
    assert!(Value::parse(&iterator(MAX_ITEMS + 1).to_string()).unwrap_err().message.contains("100000 items"));
}

#[test]
fn the_size_of_a_value() {
    assert!(Reply::from_json(&vec![b'1'; MAX_SIZE + 1]).unwrap_err().contains("64 MiB"));
    assert!(
        Calls::parse("f(bytes(40_000_000), bytes(40_000_000))", None).unwrap_err().message.contains("64 MiB")
    );
    assert!(Calls::parse("f(Fraction('1e999999999'))", None).unwrap_err().message.contains("too large"));
}
