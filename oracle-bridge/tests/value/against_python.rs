//! Python itself judges what the notation means.

use std::io::{Seek, Write};
use std::process::Command;

use tribunal_bridge::value::{Calls, Text, Value};

use crate::generate::{Generator, Kinds};
use crate::support::usual_python;

const PRELUDE: &str = "
import ast, json, sys, warnings
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
warnings.simplefilter('ignore')
getattr(sys, 'set_int_max_str_digits', abs)(0)
";

/// What the Python function `answer`, which `source` defines, returns for each text. It is `None` if it raises.
fn ask_python(source: &str, texts: &[String]) -> Vec<Option<String>> {
    let main = "
def attempt(text):
    try: return answer(text)
    except Exception: return None
json.dump([attempt(text) for text in json.load(sys.stdin.buffer)], sys.stdout)";
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(&serde_json::to_vec(texts).unwrap()).unwrap();
    input.rewind().unwrap();
    let script = [PRELUDE, source, main].join("\n");
    let output = Command::new(usual_python()).args(["-c", &script]).stdin(input).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Each text is refused by both, or means the same to both. Python's meaning is read from its `repr`.
fn assert_means_the_same(texts: &[String]) {
    let reprs = ask_python("def answer(text): return repr(eval(text))", texts);
    assert!(reprs.iter().flatten().count() > texts.len() / 20, "Python read too few of the texts");
    let ours: Vec<_> = texts
        .iter()
        .map(|text| Value::parse(text).map_or("refused".to_owned(), |it| it.to_string()))
        .collect();
    let our_reprs = ask_python("def answer(text): return repr(eval(text))", &ours);
    for (((text, repr), ours), our_repr) in texts.iter().zip(reprs).zip(&ours).zip(our_reprs) {
        assert_eq!(our_repr, repr, "{text} was read as {ours}");
        // Python's own spelling of the value gives the canonical text too, except that it loses a complex number's zeros.
        if let Some(repr) = repr.filter(|_| !ours.starts_with("complex")) {
            assert_eq!(&Value::parse(&repr).unwrap().to_string(), ours, "{text}");
        }
    }
}

#[test]
fn literal_eval_reads_our_literals_as_the_same_values() {
    // The answer is in the wire's JSON, so the notation's reader has no part in the check.
    let source = "
def wire(v):
    if isinstance(v, dict): return {'$dict': [[wire(k), wire(x)] for k, x in v.items()]}
    if isinstance(v, (tuple, set)): return {'$' + type(v).__name__: [wire(x) for x in v]}
    if isinstance(v, list): return [wire(x) for x in v]
    if isinstance(v, str): return {'$str': [ord(c) for c in v]}
    if isinstance(v, bytes): return {'$bytes': v.hex()}
    return v
def answer(text): return json.dumps(wire(ast.literal_eval(text)))";
    let values = Generator::samples(2000, Kinds::Literals, |it| it.value(3));
    let texts: Vec<_> = values.iter().map(Value::to_string).collect();
    for (value, json) in values.into_iter().zip(ask_python(source, &texts)) {
        assert_eq!(json.map(|json| Value::from_json(json.as_bytes())), Some(Ok(value)));
    }
}

#[test]
fn our_text_is_pythons_repr_for_plain_literals() {
    // Python has no fixed order for a set, and no `repr` for the longest integers.
    let is_plain = |value: &Value| match value {
        Value::Set(items) => items.len() < 2,
        Value::Int(integer) => integer.bits() < 14_000,
        _ => true,
    };
    let mut values = Generator::samples(2000, Kinds::Literals, |it| it.value(3));
    values.extend(Generator::samples(20_000, Kinds::Literals, |it| Value::Float(it.float())));
    values.extend((0..0x300).map(|point| Value::Str(Text::from_code_points(vec![point]).unwrap())));
    let texts: Vec<_> =
        values.iter().filter(|value| value.walk().all(is_plain)).map(Value::to_string).collect();
    for (text, repr) in
        texts.iter().zip(ask_python("def answer(text): return repr(ast.literal_eval(text))", &texts))
    {
        assert_eq!(Some(text), repr.as_ref());
    }
}

#[test]
fn number_literals_mean_what_they_do_in_python() {
    let pieces =
        ["0", "0", "1", "7", "9", "00", "_", ".", "e", "E", "e-", "e+1", "j", "0x", "0o", "0B", "f", "e999"];
    let mut texts = Generator::samples(5000, Kinds::Literals, |it| {
        [
            it.pick(&["", "", "-", "+"]),
            it.pick(&["0", "1", ".5", "0x", "12"]),
            &it.several(4, |it| it.pick(&pieces)).concat(),
        ]
        .concat()
    });
    // After a hex digit, a sign is an operator.
    texts.retain(|text| !text.contains("0x") || !text[1..].contains(['+', '-']));
    texts.extend(["1+2j", "(1-2j)", "-1j", "-0.0-0j", "-1.5+0j", "0-1j", "- 1", "--1"].map(String::from));
    assert_means_the_same(&texts);
}

#[test]
fn string_literals_mean_what_they_do_in_python() {
    let pieces = [
        "\\",
        "\\",
        "\\\\",
        "'",
        "\"",
        "a",
        "n",
        "x4",
        "1",
        "8",
        "07",
        "u00e9",
        "ud800",
        "U0001f600",
        "U00110000",
        "é",
        "\n",
        "\r\n",
        "\t",
        "b",
        "v",
        " ",
    ];
    let texts = Generator::samples(6000, Kinds::Literals, |it| {
        let (prefix, quotes) =
            (it.pick(&["", "", "r", "b", "Rb", "bR", "u", "ur"]), it.pick(&["'", "\"", "'''", "\"\"\""]));
        [
            "(",
            prefix,
            quotes,
            &it.several(5, |it| it.pick(&pieces)).concat(),
            quotes,
            it.pick(&["", "", " 'z'", "\nb'z'"]),
            ")",
        ]
        .concat()
    });
    assert_means_the_same(&texts);
}

#[test]
fn standard_types_are_checked_and_normalized_as_in_python() {
    let digits =
        ["0", "00", "1", "25", ".", "e", "E-", "E+1", "-", "0000000", "inf", "NaN", "snan", "j", "+"];
    let texts = Generator::samples(6000, Kinds::Standard, |it| {
        let text = it.several(4, |it| it.pick(&digits)).concat();
        let float = Value::Float(it.float());
        let small = |it: &mut Generator| it.pick(&[-1, 0, 1, 2, 12, 13, 23, 24, 28, 29, 30, 31, 59, 60]);
        match it.rng.u8(..12) {
            0 | 1 => format!("Decimal(' {text}')"),
            2 => format!("{}('{text}')", it.pick(&["float", "int", "complex"])),
            3 => format!("{}({float})", it.pick(&["Decimal", "Fraction", "int"])),
            4 => format!("Fraction({}000, {})", it.integer(), it.integer()),
            5 => {
                format!("Fraction('{}{}')", it.rng.i16(..), it.pick(&["/12", "/0", ".250", "e-3", "/-2", ""]))
            }
            6 => format!(
                "date({}, day={}, month={})",
                it.pick(&[0, 1900, 2000, 2023, 2024, 10_000]),
                small(it),
                small(it)
            ),
            7 => format!("time({}, {}, second={}, fold={})", small(it), small(it), small(it), it.rng.u8(..3)),
            8 => format!(
                "datetime(2024, 1, 2, 3, 4, 5, 6, timezone(timedelta(hours={})))",
                small(it) * it.pick(&[-1, 1])
            ),
            9 => format!("timedelta({float})"),
            _ => {
                let units = it.rng.choose_multiple(
                    ["days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"],
                    2,
                );
                let mut amount = || f64::from(it.rng.i16(-999..999)) / it.pick(&[1.0, 2.0, 4.0, 7.0, 2e6]);
                format!("timedelta({}={:?}, {}={:?})", units[0], amount(), units[1], amount())
            }
        }
    });
    assert_means_the_same(&texts);
}

#[test]
fn long_fractions_are_put_in_their_lowest_terms() {
    let texts = Generator::samples(200, Kinds::Standard, |it| {
        let mut product =
            || it.several(12, |it| it.rng.u128(..)).into_iter().product::<tribunal_bridge::value::BigInt>();
        let common = product();
        format!("Fraction({}, {})", product() * &common, product() * &common)
    });
    for (text, repr) in texts.iter().zip(ask_python("def answer(text): return repr(eval(text))", &texts)) {
        assert_eq!(Some(Value::parse(text).unwrap().to_string()), repr);
    }
}

#[test]
fn keys_are_refused_exactly_if_python_would_merge_or_refuse_them() {
    let keys = "0; -0.0; False; 0j; 1; 1.0; True; 1+0j; 1+1j; Decimal('1.00'); Decimal('-0E5'); Fraction(1); 0.5; Fraction(1, 2); \
        Decimal('.5'); 0.1; Decimal('0.1'); Fraction(1, 10); 9007199254740993; 9007199254740992.0; 9007199254740992; 1e22; \
        Decimal('1e22'); 1e23; Decimal('1e23'); Decimal('1e9999'); Decimal('10e9998'); float('nan'); Decimal('nan'); Decimal('snan'); \
        float('inf'); Decimal('inf'); -float('inf'); 'a'; b'a'; None; (); (1,); (1.0,); ([],); []; {}; set(); bytearray(); frozenset(); \
        frozenset({1, 2}); frozenset({2.0, True}); date(2024, 1, 1); datetime(2024, 1, 1); datetime(2024, 1, 1, fold=1); \
        datetime(2024, 1, 1, tzinfo=timezone.utc); datetime(2023, 12, 31, 23, tzinfo=timezone(timedelta(hours=-1))); time(); \
        time(tzinfo=timezone.utc); time(1, tzinfo=timezone(timedelta(hours=1))); timedelta(); timedelta(1); timedelta(hours=24)";
    let pairs =
        keys.split("; ").flat_map(|one| keys.split("; ").map(move |other| format!("{{{one}, {other}}}")));
    let texts: Vec<_> = pairs.collect();
    for (text, length) in
        texts.iter().zip(ask_python("def answer(text): return str(len(eval(text)))", &texts))
    {
        assert_eq!(Value::parse(text).is_ok(), length.as_deref() == Some("2"), "{text}");
    }
}

#[test]
fn operators_group_as_they_do_in_python() {
    let source = "
SYMBOLS = dict(zip(
    'Add Sub Mult MatMult Div FloorDiv Mod Pow LShift RShift BitOr BitXor BitAnd Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn Not USub UAdd Invert'.split(),
    '+,-,*,@,/,//,%,**,<<,>>,|,^,&,==,!=,<,<=,>,>=,is,is not,in,not in,not,-,+,~'.split(',')))
def grouped(node):
    if isinstance(node, ast.UnaryOp): return f'({SYMBOLS[type(node.op).__name__]} {grouped(node.operand)})'
    if isinstance(node, ast.BinOp): left, op, right = node.left, node.op, node.right
    elif isinstance(node, ast.Compare): left, (op,), (right,) = node.left, node.ops, node.comparators
    else: return ast.unparse(node)
    return f'({grouped(left)} {SYMBOLS[type(op).__name__]} {grouped(right)})'
def answer(text): return grouped(ast.parse(text, mode='eval').body)";
    let infix: Vec<_> =
        "+,-,*,@,/,//,%,**,<<,>>,|,^,&,==,!=,<,<=,>,>=,is,is not,in,not in".split(',').collect();
    let texts = Generator::samples(3000, Kinds::Literals, |it| {
        let operand = |it: &mut Generator| {
            [it.pick(&["", "", "", "", "-", "+", "~", "not ", "-~"]), it.pick(&["a", "b.c", "d[0]", "e()"])]
                .concat()
        };
        operand(it) + &it.several(4, |it| format!(" {} {}", it.pick(&infix), operand(it))).concat()
    });
    for (text, grouped) in texts.iter().zip(ask_python(source, &texts)) {
        assert_eq!(
            Calls::parse(text, None).ok(),
            grouped.map(|grouped| Calls::parse(&grouped, None).unwrap()),
            "{text}"
        );
    }
}
