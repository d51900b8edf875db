//! The wire by example, since implementations in other languages rely on its exact form.

use tribunal_bridge::value::{Calls, Reply, Value};

#[test]
fn requests() {
    for (text, json) in [
        ("f(1, 2.0)", r#"{"call":"f","args":[1,2.0]}"#),
        ("f(k=g)", r#"{"call":"f","args":[],"kwargs":[["k",{"$operation":{"get":"g"}}]]}"#),
        ("1 in f", r#"{"operator":"contains","args":[{"$operation":{"get":"f"}},1]}"#),
        (
            "x = []; x.pop()",
            r#"{"steps":[{"value":[],"bind":"x"},{"call":"pop","on":{"$variable":"x"},"args":[]}]}"#,
        ),
    ] {
        assert_eq!(String::from_utf8(Calls::parse(text, None).unwrap().to_json()).unwrap(), json);
    }
}

#[test]
fn replies() {
    for (text, json) in [
        ("{'z': [None, True], 'a': -0.0}", r#"{"z":[null,true],"a":-0.0}"#),
        ("{'$set': []}", r#"{"$dict":[["$set",[]]]}"#),
        ("{'$set': 1, '$int': 2}", r#"{"$set":1,"$int":2}"#),
        (
            r"(b'\xff', '\ud800', -float('inf'))",
            r#"{"$tuple":[{"$bytes":"ff"},{"$str":[55296]},{"$float":"-inf"}]}"#,
        ),
        (
            "datetime(1, 2, 3, 4, 5, tzinfo=timezone.utc)",
            r#"{"$datetime":[1,2,3,4,5,0,0,0,{"offset":[0,0,0]}]}"#,
        ),
        ("<Color.RED: 1>", r#"{"$object":{"class":"Color","member":["RED",1]}}"#),
        ("iter([1], raises=A(B))", r#"{"$iterator":{"items":[1],"raised":["A","B"]}}"#),
        (
            "bound; raises; 1 with k=2",
            r#"{"$steps":[{"bound":true},{"raised":[]},{"value":1,"changed":[["k",2]]}]}"#,
        ),
    ] {
        assert_eq!(String::from_utf8(Reply::parse(text).unwrap().to_json()).unwrap(), json);
    }
}

#[test]
fn other_spellings_of_a_reply_are_made_canonical() {
    for (json, text) in [
        (
            r#" [1E2, "\ud800é\ud83d\ude00", {"$str": [97]}, {"$int": "-FF"}] "#,
            r"[100.0, '\ud800é😀', 'a', -255]",
        ),
        (r#"{"\u0024set": [2, 1]}"#, "{1, 2}"),
        (
            r#"[{"$fraction": [2, -4]}, {"$decimal": "1e2"}, {"$complex": [1, -0]}]"#,
            "[Fraction(-1, 2), Decimal('1E+2'), complex(1.0, -0.0)]",
        ),
        (r#"{"$timedelta": [0, -1, 0]}"#, "timedelta(days=-1, seconds=86399)"),
        (r#"{"$object": {"attributes": [["b", 1], ["a", 2]], "class": "C"}}"#, "<C a=2 b=1>"),
        (
            r#"{"$steps": [{"raised": ["KeyError", "LookupError", "Exception"]}]}"#,
            "raises KeyError(LookupError)",
        ),
    ] {
        assert_eq!(Reply::from_json(json.as_bytes()).unwrap().to_string(), text);
    }
}

#[test]
fn plain_json_has_no_tags() {
    assert_eq!(Value::from_plain_json(br#"{"$tuple": [1]}"#).unwrap().to_string(), "{'$tuple': [1]}");
}

#[test]
fn a_wrong_reply_is_refused() {
    for (json, cause) in [
        ("NaN", "not JSON"),
        ("1 2", "not JSON"),
        ("1e999", "too large"),
        (r#"{"secret": 1, "\u0073ecret": 1}"#, "equal to an earlier"),
        (r#"{"$set": [1, 1.0]}"#, "equal to an earlier"),
        (r#"{"$dict": [[[], 1]]}"#, "unhashable"),
        (r#"{"$dict": [[1, 2, 3]]}"#, "2 items"),
        (r#"{"$bytes": "f"}"#, "hex"),
        (r#"{"$int": "secret"}"#, "digit"),
        (r#"{"$str": [1114112]}"#, "code points"),
        (r#"{"$fraction": [1, 0]}"#, "zero"),
        (r#"{"$date": [2023, 2, 29]}"#, "day"),
        (r#"{"$time": [0, 0, 0, 0, 0, {"offset": [1, 0, 0]}]}"#, "less than a day"),
        (r#"{"$object": {"class": "C"}}"#, "one of"),
        (r#"{"$object": {"class": "C", "base": 1, "repr": "r"}}"#, "one of"),
        (r#"{"$object": {"class": "C", "fields": [["secret", 1], ["secret", 2]]}}"#, "twice"),
        (r#"{"$variable": "secret"}"#, "cannot stand here"),
        (r#"[{"$steps": [{"value": 1}]}]"#, "cannot stand here"),
        (r#"{"$steps": []}"#, "no steps"),
        (r#"{"$steps": [{"bound": false}]}"#, "one of"),
        (r#"{"$steps": [{"value": 1, "raised": []}]}"#, "one of"),
        (r#"{"$steps": [{"value": 1, "value": 2}]}"#, "repeated"),
        (r#"{"$steps": [{"value": 1, "secret": []}]}"#, "keys from among"),
    ] {
        let error = Reply::from_json(json.as_bytes()).expect_err(json);
        assert!(error.contains(cause) && !error.contains("secret"), "{json}: {error}");
    }
}

#[test]
fn a_wrong_request_is_refused() {
    for (json, cause) in [
        (r#"{"steps": []}"#, "no steps"),
        (r#"{"call": "f"}"#, "with `args`"),
        (r#"{"get": "_f"}"#, "private"),
        (r#"{"operator": "setattr", "args": [1, "_a", 2]}"#, "private"),
        (r#"{"operator": "add", "args": [1]}"#, "number of operands"),
        (r#"{"operator": "eval", "args": [1]}"#, "unknown"),
        (r#"{"value": {"$variable": "x"}, "bind": "x"}"#, "no earlier step"),
        (r#"{"value": {"$iterator": {"items": []}}}"#, "cannot stand here"),
        (r#"{"value": [{"$operation": {"operator": "delitem", "args": [1, 2]}}]}"#, "whole step"),
    ] {
        let error = Calls::from_json(json.as_bytes()).expect_err(json);
        assert!(error.contains(cause), "{json}: {error}");
    }
}
