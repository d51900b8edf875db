"""The data of unseen_ports.py. Do not read on if you tune the fuzzer.

The mistakes are model-written, without sight of the fuzzer.
"""

from __future__ import annotations

from typing import NamedTuple

Call = tuple[object, ...]


class Mistake(NamedTuple):
    name: str
    old: str
    new: str
    witness: Call


class Subject(NamedTuple):
    name: str
    path: str  # The path is relative to the standard library's folder.
    appendix: str  # This text follows the module's source and defines `subject`.
    seeds: list[Call]
    mistakes: list[Mistake]  # The order is shallow, medium, deep.


WRAP = Subject(
    name="wrap",
    path="textwrap.py",
    appendix="""
def subject(text: str, width: int, max_lines: int) -> list[str]:
    return wrap(text, width, max_lines=max_lines if max_lines > 0 else None)
""",
    seeds=[
        ("The quick brown fox jumps over the lazy dog.", 20, 0),
        ("A well-known fact about long lines", 12, 5),
        ("one two three four five six seven", 16, 1),
    ],
    mistakes=[
        Mistake(
            "tab-has-fixed-width",
            old="text.expandtabs(self.tabsize)",
            new="text.replace('\\t', ' ' * self.tabsize)",
            witness=("a\tb", 20, 0),
        ),
        Mistake(
            "only-ascii-letters-hyphenate",
            old=r"letter = r'[^\d\W]'",
            new="letter = r'[A-Za-z_]'",
            witness=("un café-bar", 9, 0),
        ),
        Mistake(
            "placeholder-never-fills-previous-line",
            old="len(prev_line) + len(self.placeholder) <=",
            new="len(prev_line) + len(self.placeholder) <",
            witness=("abcd efghijklm nop", 10, 2),
        ),
    ],
)

URL = Subject(
    name="url",
    path="urllib/parse.py",
    appendix="""
def subject(base: str, reference: str) -> str:
    return urljoin(base, reference)
""",
    seeds=[
        ("http://example.com/docs/index.html", "intro.html"),
        ("https://example.com/a/b/c?page=1", "../d?page=2#top"),
        ("http://example.com/", "https://example.org/news"),
    ],
    mistakes=[
        Mistake(
            "scheme-not-lowered",
            old="url[:i].lower(), url[i+1:]",
            new="url[:i], url[i+1:]",
            witness=("HTTP://example.com/a", "b"),
        ),
        Mistake(
            "final-dot-loses-slash",
            old="if segments[-1] in ('.', '..'):",
            new="if segments[-1] == '..':",
            witness=("http://example.com/a/b", "c/."),
        ),
        Mistake(
            "parameters-start-in-any-segment",
            old="i = url.find(';', url.rfind('/'))",
            new="i = url.find(';')",
            witness=("http://example.com/a;v=1/b", "c"),
        ),
    ],
)

ADDRESS = Subject(
    name="address",
    path="ipaddress.py",
    appendix="""
def subject(text: str) -> tuple[str, str]:
    interface = ip_interface(text)
    return str(interface.ip), str(interface.network)
""",
    seeds=[("192.0.2.17/24",), ("2001:db8::1/64",), ("2001:db8:1:2:3:4:5:6",)],
    mistakes=[
        Mistake(
            "octet-may-start-with-zero",
            old="if octet_str != '0' and octet_str[0] == '0':",
            new="if False:",
            witness=("192.0.2.01",),
        ),
        Mistake(
            "double-colon-may-skip-nothing",
            old="if parts_skipped < 1:",
            new="if parts_skipped < 0:",
            witness=("1:2:3:4::5:6:7:8",),
        ),
        Mistake(
            "later-equal-run-is-compressed",
            old="if doublecolon_len > best_doublecolon_len:",
            new="if doublecolon_len >= best_doublecolon_len:",
            witness=("1:0:0:2:3:0:0:4",),
        ),
    ],
)

RATIO = Subject(
    name="ratio",
    path="fractions.py",
    appendix="""
def subject(numerator: int, denominator: int, limit: int) -> tuple[int, int, int]:
    exact = Fraction(numerator, denominator)
    near = exact.limit_denominator(limit)
    return near.numerator, near.denominator, round(exact)
""",
    seeds=[(3, 4, 10), (314159, 100000, 100), (-22, 7, 5)],
    mistakes=[
        Mistake(
            "sign-stays-in-denominator",
            old="            if denominator < 0:\n                g = -g\n",
            new="",
            witness=(1, -3, 10),
        ),
        Mistake(
            "halves-round-away-from-zero",
            old="elif floor % 2 == 0:",
            new="elif floor < 0:",
            witness=(5, 2, 10),
        ),
        Mistake(
            "distances-compared-as-doubles",
            old="if abs(bound2 - self) <= abs(bound1-self):",
            new="if abs(float(bound2) - float(self)) <= abs(float(bound1) - float(self)):",
            witness=(7, 12, 3),
        ),
    ],
)

SUMMARY = Subject(
    name="summary",
    path="statistics.py",
    appendix="""
def subject(data: list[float], parts: int, inclusive: bool) -> tuple[list[float], float, float]:
    if parts > 100:
        raise ValueError("too many parts")
    cuts = quantiles(data, n=parts, method="inclusive" if inclusive else "exclusive")
    return cuts, median_grouped(data), mean(data)
""",
    seeds=[
        ([1.0, 2.0, 3.0, 4.0, 5.0], 4, False),
        ([2.5, 10.0, 7.25, 4.0], 2, True),
        ([12.0, 15.5, -3.0, 8.0, 20.0, 8.0, 31.0], 5, True),
    ],
    mistakes=[
        Mistake(
            "one-part-refused",
            old="if n < 1:\n        raise StatisticsError('n must",
            new="if n <= 1:\n        raise StatisticsError('n must",
            witness=([1.0, 2.0], 1, False),
        ),
        Mistake(
            "equal-values-below-middle-missed",
            old="i = bisect_left(data, x)",
            new="i = max(bisect_left(data, x), n // 2 - 1)",
            witness=([1.0, 1.0, 1.0, 2.0], 2, True),
        ),
        Mistake(
            "sum-overflows-before-division",
            old="return _convert(total / n, T)",
            new="return _convert(total / n, T) if abs(total) <= sys.float_info.max else sum(data) / n",
            witness=([1e308, 1e308], 1, True),
        ),
    ],
)

QUOTED = Subject(
    name="quoted",
    path="quopri.py",
    appendix="""
# Without the C functions, the module falls back on its own Python.
a2b_qp = b2a_qp = None

def subject(data: bytes, decoding: bool, header: bool) -> bytes:
    return decodestring(data, header=header) if decoding else encodestring(data, header=header)
""",
    seeds=[
        (b"caf\xc3\xa9 au lait\n", False, False),
        (b"caf=C3=A9 au=\n lait\n", True, False),
        (b"Re: total = 5", False, True),
    ],
    mistakes=[
        Mistake(
            "delete-is-printable",
            old="not (b' ' <= c <= b'~')",
            new=r"not (b' ' <= c <= b'\x7f')",
            witness=(b"\x7f", False, False),
        ),
        Mistake(
            "lone-dot-not-quoted",
            old="elif s == b'.':",
            new="elif False:",
            witness=(b"a\n.\nb", False, False),
        ),
        Mistake(
            "full-line-is-broken",
            old="while len(thisline) > MAXLINESIZE:",
            new="while len(thisline) >= MAXLINESIZE:",
            witness=(b"a" * 76, False, False),
        ),
    ],
)

LABEL = Subject(
    name="label",
    path="encodings/punycode.py",
    appendix="""
def subject(label: bytes) -> list[int]:
    return [ord(character) for character in punycode_decode(label, "strict")]
""",
    seeds=[(b"bcher-kva",), (b"mnchen-3ya",), (b"example-",)],
    mistakes=[
        Mistake(
            "split-at-first-hyphen",
            old='text.rfind(b"-")',
            new='text.find(b"-")',
            witness=(b"a-b-",),
        ),
        Mistake(
            "surrogates-refused",
            old="if char > 0x10FFFF:",
            new="if char > 0x10FFFF or 0xD800 <= char <= 0xDFFF:",
            witness=(b"ib9b",),
        ),
        Mistake(
            "bias-scaled-only-once",
            old="while delta > 455:",
            new="if delta > 455:",
            witness=("aé中😀😎".encode("punycode"),),
        ),
    ],
)

WILDCARD = Subject(
    name="wildcard",
    path="fnmatch.py",
    appendix="""
def subject(names: list[str], pattern: str) -> list[str]:
    return [name for name in names if fnmatchcase(name, pattern)]
""",
    seeds=[
        (["main.c", "main.h", "README"], "*.c"),
        (["log1.txt", "log2.txt", "logs.txt"], "log[0-9].*"),
        (["cat", "bat", "coat"], "[!b]?t"),
    ],
    mistakes=[
        Mistake(
            "question-mark-may-match-nothing",
            old="elif c == '?':\n            add('.')",
            new="elif c == '?':\n            add(r'(?:.|\\Z)')",
            witness=(["a"], "a?"),
        ),
        Mistake(
            "caret-negates",
            old="elif stuff[0] in ('^', '['):",
            new="elif stuff[0] == '[':",
            witness=(["b"], "[^a]"),
        ),
        Mistake(
            "one-character-range-is-empty",
            old="if chunks[k-1][-1] > chunks[k][0]:",
            new="if chunks[k-1][-1] >= chunks[k][0]:",
            witness=(["a"], "[a-a]"),
        ),
    ],
)

SUBJECTS = [WRAP, URL, ADDRESS, RATIO, SUMMARY, QUOTED, LABEL, WILDCARD]
