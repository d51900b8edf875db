//! The notation by example: its canonical text, what else it reads, and what it refuses.

use tribunal_bridge::value::{Calls, Reply, Value};

fn canonical(text: &str) -> String {
    Calls::parse(text, None).unwrap_or_else(|error| panic!("{text}: {error}")).to_string()
}

/// Frozen answers are locked by their digest, so none of these texts may ever change.
#[test]
fn the_canonical_text_of_answers() {
    for text in [
        "0.961",
        "bound; None; 'xb'",
        "raises KeyError(LookupError); raises; raises with arg1=[]",
        "None with arg1=[1, 2] with key={'a': 1} with inner.arg2=bytearray(b'a')",
        "[float('nan'), float('inf'), -float('inf'), -0.0, 1e+16, 1e-05, complex(1.0, -0.0)]",
        "[set(), frozenset(), frozenset({1}), {'a', (2, 3), 10, 9}, (1,), (), {}]",
        "[Decimal('1.10'), Fraction(1, 3), date(2024, 2, 29), time(1, 2, fold=1), timedelta(days=1, seconds=2), timedelta(0)]",
        "datetime(2024, 1, 2, 3, 4, tzinfo=timezone.utc)",
        "time(0, 0, 0, 1, tzinfo=timezone(timedelta(seconds=3600), 'CET'))",
        "datetime(2024, 1, 2, 0, 0, fold=1, tzinfo=ZoneInfo('Europe/Oslo'))",
        "time(0, 0, tzinfo=<tzutc offset=timedelta(0)>)",
        "[Point(x=1, y=2), <Color.RED: 1>, OrderedDict({'a': 1}), <Version \"<Version('1.0')>\">, <Stack size=1 top='a'>]",
        "[iter([1, 2]), iter([1], raises=ValueError)]",
        "[`date`(year=1), `my class`(`a-b`=1), <Flags.`A|B`: 3>]",
        r#"['é\xa0\u200b\ud800😀\U000e0001\t', "'", '\'"', b'\xff\n']"#,
    ] {
        assert_eq!(Reply::parse(text).map(|reply| reply.to_string()).as_deref(), Ok(text));
    }
}

#[test]
fn the_canonical_text_of_calls() {
    for text in [
        "m = SequenceMatcher(None, 'ab', 'b'); m.set_seq1('xb'); m.ratio(); m.a",
        "Version('1.0') < Version('1.0.post1'); str(Version('1.0A')); f(1, key=g)",
        "x = f(); x[0] = 1; x.a = 2; del x['k']; x(1); x[1:]; x[:]; x[::-1]; 1 not in x; x is not None",
        "(a + b) * c; a - (b - c); (-2) ** a; -2 ** a; (a < b) == c; (1).real; not (not a) + b",
        "date = f(); g(date, datetime.date(2024, 1, 1))",
        "f(float('-nan'), complex(float('nan'), float('-nan')))",
        "s = f(); {s.pop(), s.peek()}",
    ] {
        assert_eq!(canonical(text), text);
    }
}

#[test]
fn what_people_type_and_paste() {
    for (typed, written) in [
        ("\u{feff}# a case\r\n\r\nx = f(1,  # one\r\n      2,)\r\nx.a;\r\n", "x = f(1, 2); x.a"),
        ("f(-nan, -float('-nan'), 1-nanj)", "f(float('-nan'), float('nan'), complex(1.0, float('nan')))"),
        (
            "\u{b5} = \u{fb01}t(\u{212b}=1); \u{3bc}.e\u{301}; ｌen('\u{b5}')",
            "\u{3bc} = fit(\u{c5}=1); \u{3bc}.\u{e9}; len('\u{b5}')",
        ),
        ("f(1) + \\\n 2", "f(1) + 2"),
        ("f('''a\r\nb''' \"c\")", r"f('a\nbc')"),
        ("x = 1, 2,\nf(x), 3; f[1, 2]; f[1,]", "x = (1, 2); (f(x), 3); f[(1, 2)]; f[(1,)]"),
        (
            "f([nan, -inf, math.inf, (nan+infj)])",
            "f([float('nan'), -float('inf'), float('inf'), complex(float('nan'), float('inf'))])",
        ),
        ("f(decimal.Decimal('1_0'), fractions.Fraction(2, -4))", "f(Decimal('10'), Fraction(-1, 2))"),
        (
            "f(datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC))",
            "f(datetime(2024, 1, 2, 0, 0, tzinfo=timezone.utc))",
        ),
        (
            "f(time(tzinfo=zoneinfo.ZoneInfo(key='UTC')), time(1, tzinfo=None))",
            "f(time(0, 0, tzinfo=ZoneInfo('UTC')), time(1, 0))",
        ),
        ("f(timedelta(hours=-1))", "f(timedelta(days=-1, seconds=82800))"),
        (
            "f(set([2, 1]), frozenset('ba'), tuple([1]), dict([(1, 2)], a=3))",
            "f({1, 2}, frozenset({'a', 'b'}), (1,), {1: 2, 'a': 3})",
        ),
        (
            "f(bytes(2), bytes([65]), bytearray('é', 'utf-8'), int('ff', 16))",
            r"f(b'\x00\x00', b'A', bytearray(b'\xc3\xa9'), 255)",
        ),
    ] {
        assert_eq!(canonical(typed), written);
    }
}

#[test]
fn the_writer_sorts_a_set() {
    assert_eq!(Value::Set(vec!["b".into(), Value::None, "a".into()]).to_string(), "{'a', 'b', None}");
}

#[test]
fn the_suites_own_name_wins_over_a_standard_one() {
    let text = "Fraction(2, 4) + fractions.Fraction(1, 2)";
    let calls = Calls::parse(text, Some("Fraction")).unwrap();
    assert_eq!(calls.names(), ["Fraction"]);
    assert_eq!(calls.to_string(), text);
    assert_eq!(canonical(text), "Fraction(1, 2) + Fraction(1, 2)");
}

#[test]
fn the_names_that_a_case_uses() {
    let names = |text| Calls::parse(text, None).unwrap().names().join(" ");
    assert_eq!(names("f = f(g, k=[{1: h.a}]); f(1); f.b(g); x; x = 1; x"), "f g h x");
    assert_eq!(names("x = [1]; x.append(2); len(x) + Decimal('1')"), "");
}

#[test]
fn a_mistake_in_a_call_has_its_place_and_its_cause() {
    for (text, line, column, cause) in [
        (" # secret\n", 2, 1, "empty"),
        ("f(_secret)", 1, 3, "private"),
        ("f().__secret__", 1, 5, "private"),
        ("_secret = f()", 1, 1, "private"),
        ("f(_secret=1)", 1, 3, "private"),
        ("f(1 + lambda: secret)", 1, 7, "parentheses"),
        ("f(lambda secret=1: 1)", 1, 17, "default"),
        ("f(lambda _secret: 1)", 1, 3, "private"),
        ("f(lambda x: x.__secret__)", 1, 15, "private"),
        ("f(lambda a, b, c, d, e, g, h, i, j, k, l: 1)", 1, 3, "at most 10"),
        ("f(lambda a, a: 1)", 1, 3, "twice"),
        ("f(lambda a=None, b: 1)", 1, 3, "order"),
        ("f(lambda **a, b: 1)", 1, 3, "order"),
        ("f(lambda *a, *b: 1)", 1, 3, "order"),
        ("f(lambda *, **b: 1)", 1, 3, "order"),
        ("f(io.open('secret'))", 1, 3, "only some names"),
        ("f(operator.attrgetter('secret'))", 1, 3, "only some names"),
        ("f(io)", 1, 3, "only some names"),
        ("f(collections.namedtuple('a', 'b', module='secret'))", 1, 3, "`module`"),
        ("with f() as secret: 1", 1, 1, "ExitStack"),
        ("f(type)", 1, 3, "only be called"),
        ("f(type(f))", 1, 3, "empty subclass"),
        ("f(type('S', (str,), {'secret': 1}))", 1, 3, "empty subclass"),
        ("f(type('S', (f,), {}))", 1, 3, "empty subclass"),
        ("f(pickle.loads(b'secret'))", 1, 3, "what `pickle.dumps` gives"),
        ("f(map(pickle.loads, [b'secret']))", 1, 7, "only be called"),
        ("f([x for x in secret])", 1, 6, "comprehension"),
        ("f(x for x in secret)", 1, 5, "comprehension"),
        ("f(f'{secret}')", 1, 3, "f-string"),
        ("f(*secret)", 1, 3, "unpack"),
        ("f(a=1, **secret)", 1, 8, "unpack"),
        ("f('é')\r\nf('é', “secret”)", 2, 8, "curly"),
        ("f(1,\u{a0}2)", 1, 5, "space"),
        ("f({[1]})", 1, 4, "unhashable"),
        ("f({(1, {}): 2})", 1, 4, "unhashable"),
        ("f({1, 1.0, True})", 1, 7, "equal to an earlier"),
        ("f({'secret': 1,\n   'secret': 2})", 2, 4, "equal to an earlier"),
        (r"f('\N{secret}')", 1, 4, r"\N"),
        (r"f(b'\400')", 1, 5, "out of range"),
        ("f('secret)", 1, 3, "never closed"),
        ("f([1, 2)", 1, 8, "does not match"),
        ("f(g(1)", 1, 2, "never closed"),
        ("f(1 2)", 1, 5, "expected `,` or `)`"),
        ("f(1) f(2)", 1, 6, "expected `;`"),
        ("f(1);; f(2)", 1, 6, "expected a value"),
        ("f(007)", 1, 3, "octal"),
        ("a < b < c", 1, 7, "chained"),
        ("a and b", 1, 3, "`and`"),
        ("x = f(); x += 1", 1, 12, "`+=`"),
        ("a, b = f()", 1, 1, "one name"),
        ("a = b = f()", 1, 7, "one `=`"),
        ("f()[1:] = []", 1, 1, "one item"),
        ("del f.a", 1, 5, "one item"),
        ("import secret", 1, 1, "imports nothing"),
        ("datetime = f()", 1, 1, "choose another"),
        ("f(secret=1, secret=2)", 1, 13, "twice"),
        ("f(a=1, 2)", 1, 8, "keyword"),
        ("f(date(2023, 2, 29))", 1, 3, "from 1 to 28"),
        ("f(date(2023, 2, 1, secret=1))", 1, 3, "year, month, day"),
        ("f(Decimal('secret'))", 1, 3, "not a decimal"),
        ("f(date(g(), 1, 1))", 1, 3, "written out"),
        ("f(date.today())", 1, 3, "no attributes"),
        ("f(timezone.utc)", 1, 3, "`tzinfo`"),
        ("f(time(timezone.utc))", 1, 3, "`tzinfo`"),
        ("len(a, b)", 1, 1, "one argument"),
        ("f(<Color.RED: 1>)", 1, 3, "expected a value"),
    ] {
        let error = Calls::parse(text, Some("f")).expect_err(text);
        assert_eq!((error.line, error.column), (line, column), "{text}: {error}");
        assert!(error.message.contains(cause) && !error.message.contains("secret"), "{text}: {error}");
    }
}

#[test]
fn a_mistake_in_an_answer_has_its_cause() {
    for (text, cause) in [
        ("true", "True"),
        ("1 + 2", "no operators"),
        ("-'a'", "no operators"),
        ("len([])", "no calls"),
        ("[1][0]", "expected `;`"),
        ("Point(1, 2)", "names"),
        ("Point(x=1, x=2)", "twice"),
        ("<Version('1.0')>", "repr in quotes"),
        ("raises ValueError('no')", "message"),
        ("iter((1,))", "takes a list"),
    ] {
        let error = Reply::parse(text).expect_err(text);
        assert!(error.message.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_name_that_python_would_refuse_or_read_as_another_is_refused() {
    for text in ["f(x\u{b2}=1)", "f(\u{b5}=1, \u{3bc}=2)", "f(Ｎone)", "f().ｉf"] {
        assert!(Calls::parse(text, None).is_err(), "{text}");
    }
    assert!(Calls::from_json("{\"call\":\"f\",\"args\":[],\"kwargs\":[[\"\u{b5}\",1]]}".as_bytes()).is_err());
}

#[test]
fn the_sign_of_a_nan_is_sent_in_a_call_and_is_no_part_of_an_answer() {
    let json = Calls::parse("f(-nan)", None).unwrap().to_json();
    assert_eq!(json, br#"{"call":"f","args":[{"$float":"-nan"}]}"#);
    assert_eq!(Calls::from_json(&json).unwrap().to_string(), "f(float('-nan'))");
    let reply = Reply::parse("-nan").unwrap();
    assert_eq!(
        (reply.to_string().as_str(), &reply.to_json()[..]),
        ("float('nan')", &br#"{"$float":"nan"}"#[..])
    );
}

#[test]
fn a_time_in_a_named_zone_is_not_taken_for_a_naive_one() {
    let [utc, other] = ["UTC", "Etc/GMT+1"].map(|key| format!("time(1, tzinfo=ZoneInfo('{key}'))"));
    assert!(Value::parse(&format!("{{time(1), {utc}, {other}}}")).is_ok());
    assert!(Value::parse(&format!("{{{utc}, {utc}}}")).is_err());
}

#[test]
fn a_name_of_the_oracle_or_a_variable_wins_over_a_standard_name() {
    let recipes = |text, own: &str| {
        let calls = Calls::parse_with(text, None, &|word| word == own).unwrap();
        assert_eq!(calls.to_string(), text);
        Vec::from_iter(calls.recipes().filter_map(|recipe| recipe.name()))
    };
    assert_eq!(recipes("hash(io.BytesIO(b''))", "f"), ["hash", "io.BytesIO"]);
    assert_eq!(recipes("hash(io.BytesIO(b''))", "hash"), ["io.BytesIO"]);
    assert_eq!(recipes("hash(io.BytesIO(b''))", "io"), ["hash"]);
    assert_eq!(recipes("io = f(); io.read(lambda abs: abs(1), abs)", "f"), ["abs"]);
}

#[test]
fn the_imports_of_a_case_are_those_of_its_standard_names() {
    let text = "date = f(io.BytesIO(b''), Decimal('1'), abs); f(datetime.date(1, 1, 1), lambda: time)";
    let imports = Calls::parse(text, Some("f")).unwrap().imports();
    assert_eq!(
        imports,
        ["from datetime import time", "from decimal import Decimal", "import datetime", "import io"]
    );
}
