//! What programs print, and what is made of it. Tracebacks come from real interpreters, in the CLI's tests.

use regex_lite::Regex;

use super::Stderr;

fn is_crash(stderr: &str, input: &str, pattern: Option<&str>) -> bool {
    let pattern = pattern.map(|pattern| Regex::new(pattern).unwrap());
    Stderr::new(stderr.as_bytes(), input.as_bytes(), vec!["--wide".into()]).crash(pattern.as_ref()).is_some()
}

const CERTAIN: &[&str] = &[
    "usage: a.py [-h]\na.py: error: unrecognized arguments: --wide",
    "usage: a.py [-h] [--n N]\na.py: error: argument --n: invalid int value: 'x'",
    "Usage: k.py [OPTIONS]\nTry 'k.py --help' for help.\n\nError: No such option '--wide'.",
    "Usage: k.py [OPTIONS]\n\nError: Invalid value for '--n': 'x' is not a valid integer.",
    "Usage: y.py [OPTIONS]\n╭─ Error ─╮\n│ No such option: --wide │\n╰─╯",
    "\x1b[1m\x1b[31merror:\x1b[0m unexpected argument '\x1b[33m--wide\x1b[0m' found",
    "error: invalid value 'x' for '--n <N>': invalid digit\n\nFor more information, try '--help'.",
    "ls: unrecognized option '--wide'\nTry 'ls --help' for more information.",
    "head: option requires an argument -- 'c'",
    "port: illegal option -- -",
    "bash: --wide: invalid option",
    "node: bad option: --wide",
    "error: unknown option '--wide'",
    "error: option '--n <n>' argument missing",
    "error: too many arguments. Expected 0 arguments but got 1.",
    "Unknown argument: wide",
    "flag provided but not defined: -wide\nUsage of ./port:",
    "Error: unknown flag: --wide",
    "\nthread 'main' (71) panicked at src/main.rs:2:5:\nerror: no",
    "thread 'main' panicked at 'error: no', src/main.rs:2:5",
    "panic: no\n\ngoroutine 1 [running]:\nmain.main()",
    "Exception in thread \"main\" java.lang.Error: no\n\tat Port.main(Port.java:3)",
    "Fatal Python error: init_fs_encoding: failed",
    "/bin/python: can't open file '/a.py': [Errno 2] No such file or directory",
    "/bin/python3.11: No module named port",
    "  File \"/s.py\", line 1\n    raise ValueError(\n     ^\nSyntaxError: '(' was never closed",
    "Traceback (most recent call last):\n  File \"/a.py\", line 1, in <module>\n  File \"/b.py\", line 3\nSyntaxError: no",
    "/n.js:1\r\nthrow 's'\r\n^\r\ns\r\n\r\nNode.js v20.20.2\r\n",
];

#[test]
fn no_pattern_excuses_a_parsers_complaint_or_a_fatal_error() {
    for stderr in CERTAIN {
        assert!(is_crash(stderr, "x", None) && is_crash(stderr, "wide", Some(".")), "{stderr}");
    }
}

#[test]
fn a_message_may_quote_any_of_them_from_the_input() {
    for input in CERTAIN.iter().filter(|text| !text.contains("wide") && !text.contains('\r')) {
        assert!(!is_crash(&format!("cannot read this:\n{input}\n"), input, None), "{input}");
    }
}

#[test]
fn an_input_may_have_options_of_its_own() {
    assert!(!is_crash("error: unknown option '--tall'", "run --tall", None));
    assert!(!is_crash("error: unknown option 'colour' in line 1", "COLOUR = 1", None));
    assert!(!is_crash("error: invalid argument to sqrt", "sqrt(-1)", None));
    assert!(!is_crash("parse error\n  at input.txt:3:5", "x", None));
}

#[test]
fn beside_the_usage_only_the_programs_own_words_count() {
    let stderr = "usage: a.py [-h]\n            [--date DATE]\na.py: error: not a number";
    assert!(!is_crash(stderr, "x", Some("error: not a number")));
    for pattern in [None, Some("error"), Some("a.py: error: "), Some("usage"), Some("date")] {
        assert!(is_crash(stderr, "x", pattern), "{pattern:?}");
    }
}

#[test]
fn a_traceback_in_a_box_is_read_like_any_other() {
    let stderr =
        "╭── Traceback (most recent call last) ──╮\n│ ❱ 4 raise KeyError(x) │\n╰──╯\nValueError: a\nb";
    assert!(!is_crash(stderr, "x", Some("ValueError")));
    assert!(is_crash(stderr, "x", Some("KeyError")) && is_crash(stderr, "x", None));
}

#[test]
fn a_mistake_is_known_by_the_class_that_a_trace_ends_with() {
    let traceback =
        |end: &str| format!("Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n{end}\n");
    for (stderr, pattern, class) in [
        (traceback("NameError: name 'invalid' is not defined"), "invalid", Some("NameError")),
        (traceback("pyo3_runtime.PanicException: invalid"), "invalid", Some("PanicException")),
        (
            "ReferenceError: invalid is not defined\n    at f (/a.js:1:2)\n".to_owned(),
            "invalid",
            Some("ReferenceError"),
        ),
        (traceback("AttributeError: read only"), "AttributeError|ValueError", None),
        (traceback("ValueError: invalid\nNameError: quoted"), "invalid", None),
        ("NameError: an interpreter's own message\n".to_owned(), ".", None),
    ] {
        let mistake =
            Stderr::new(stderr.as_bytes(), b"", Vec::new()).mistake(Some(&Regex::new(pattern).unwrap()));
        assert_eq!(mistake.map(|mistake| mistake.class).as_deref(), class, "{stderr}");
    }
}
