"""The oracle's answer and the port's, for each case."""

PAIRS = {
    "empty": (b"a", b""),
    "final-newline": (b"a\n", b"a"),
    "line-endings": (b"a\nb", b"a\r\nb"),
    "letter-case": (b"a", b"A"),
    "order-of-lines": (b"a\nb\n", b"b\na\n"),
    "white-space": (b"a b", b"ab"),
    "space-missing": (b"a, b", b"a,b"),
    "space-changed": (b"a b", b"a\tb"),
    "blank-line-added": (b"a\nb\n", b"a\n\nb\n"),
    "blank-line-missing": (b"a\n\nb\n", b"a\nb\n"),
    "stops-short": (b"a b", b"a"),
    "another-word": (b"a", b"b"),
    "line-added": (b"a\nc\n", b"a\nb\nc\n"),
    "line-missing": (b"a\nb\nc\n", b"a\nc\n"),
    "sign-for-word": (b"a", b"?"),
    "character-changed": ("é".encode(), "ö".encode()),
    "byte-for-character": ("é".encode(), b"\xe9"),
    "added": (b"(a)", b"(-a)"),
    "missing-before": (b"a;</code>", b"a</code>"),
    "added-before": (b"a</code>", b"a;</code>"),
    "json-value": (b'{"items":[{"price":1}]}', b'{"items":[{"price":2}]}'),
    "json-odd-key": (b'{"a b":1}', b'{"a b":2}'),
    "json-long-key": (b'{"%b":1}' % (b"k" * 41), b'{"%b":2}' % (b"k" * 41)),
    "json-deep": (b"[" * 17 + b"1" + b"]" * 17, b"[" * 17 + b"2" + b"]" * 17),
    "json-length": (b"[1]", b"[1,2]"),
    "json-keys": (b'{"a":1}', b'{"b":1}'),
    "json-key-order": (b'{"a":1,"b":2}', b'{"b":2,"a":1}'),
    "json-escapes": (b'"/"', b'"\\/"'),
    "json-number": (b"1.0", b"1"),
    "json-array-for-object": (b"{}", b"[]"),
    "json-string-for-number": (b"1", b'"1"'),
    "json-null-for-boolean": (b"true", b"null"),
    "json-string-empty": (b'"a"', b'""'),
    "json-string-only": (b'"a"', b'"A"'),
    "json-string-change": (b'"a-b"', b'"a_b"'),
    "rejected-by-port": (b"a", ValueError("bad month: 13")),
    "rejected-with-no-message": (b"a", ValueError()),
    "rejected-at-length": (b"a", ValueError("a b c d e f g h i")),
    "rejected-by-oracle": (ValueError("bad day 32"), b"a"),
    "another-exception": (ValueError(), KeyError()),
    "abstains": (b"a", NotImplementedError()),
    "abstains-with-number": (b"a", NotImplementedError("version 2 is not ported")),
    "abstains-at-length": (b"a", NotImplementedError("x" * 101)),
    "uncaught": (b"a", ZeroDivisionError("by zero")),
    "wrong-type": (b"a", "a"),
}


def give(side, name):
    answer = PAIRS[name.decode()][side]
    if isinstance(answer, Exception):
        raise answer
    return answer
