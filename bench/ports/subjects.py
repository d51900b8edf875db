"""The data of the benchmark: each subject's examples, and its model-written mistakes."""

from typing import NamedTuple


class Mistake(NamedTuple):
    name: str
    description: str
    witness: str


class Subject(NamedTuple):
    oracle: str
    examples: list[str]
    mistakes: list[Mistake]


SUBJECTS = {
    "csv_rows": Subject(
        "csv_rows.py:parse_csv",
        [
            r"parse_csv('name,age\nAda,36\nAlan,41\n', ',')",
            r"""parse_csv('id;note\r\n1;"say ""hi"" twice"\r\n2;"a;b"\r\n', ';')""",
            r"parse_csv('Zürich\t\t8001\n\nParis\tFR\t75001', '\t')",
        ],
        [
            Mistake(
                "byte-delimiter",
                "The delimiter is cast to one byte.",
                "parse_csv('a§b', '§')",
            ),
            Mistake(
                "quoted-blank",
                "A row of one empty quoted field is skipped as a blank line.",
                r"""parse_csv('a\n""\nb', ',')""",
            ),
            Mistake(
                "stale-scratch",
                "The buffer for doubled quotes is cleared for each row, not each field.",
                """parse_csv('"a""b","c""d"', ',')""",
            ),
        ],
    ),
    "timestamp": Subject(
        "timestamp.py:parse_timestamp",
        [
            "parse_timestamp('2024-03-15T12:30:45Z')",
            "parse_timestamp('1999-12-31 23:59:59.250-05:00')",
            "parse_timestamp('2021-07-04T08:00:00.123456+05:30')",
        ],
        [
            Mistake(
                "century-leap",
                "The check of a date gives February 29 days in every fourth year.",
                "parse_timestamp('1900-02-29T00:00:00Z')",
            ),
            Mistake(
                "signed-hours",
                "An offset's minutes take their sign from the value of its hours.",
                "parse_timestamp('2024-03-15T12:30:45-00:30')",
            ),
            Mistake(
                "long-fraction",
                "All of a fraction is read into 64 bits before it is cut to six digits.",
                "parse_timestamp('2024-03-15T12:30:45.33333333333333333333Z')",
            ),
        ],
    ),
    "lz_block": Subject(
        "lz_block.py:decompress",
        [
            r"decompress(b'\x50hello', 100)",
            r"decompress(b'\x35abc\x03\x00\x10!', 64)",
            r"decompress(b'\xf0\x05the quick brown fox \x14\x00\x30end', 4096)",
        ],
        [
            Mistake(
                "zero-offset",
                "A match at offset zero is not rejected.",
                r"decompress(b'\x10a\x00\x00\x00', 64)",
            ),
            Mistake(
                "short-copy",
                "The fixed copy for a short match is 16 bytes, though such a match may have 18.",
                r"decompress(b'\xfe\x05the quick brown fox \x14\x00\x00', 64)",
            ),
            Mistake(
                "narrow-length",
                "A length is summed in 16 bits, like the limit, and wraps.",
                r"decompress(b'\x1fa\x01\x00" + r"\xff" * 257 + r"\x00\x00', 64)",
            ),
        ],
    ),
    "word_wrap": Subject(
        "word_wrap.py:wrap",
        [
            "wrap('The quick brown fox jumps over the lazy dog', 16, '')",
            r"wrap('Café au lait, please.\n\nThank  you.', 14, '> ')",
            "wrap('see https://example.com/a/long/path for more', 20, '    ')",
        ],
        [
            Mistake(
                "rust-spaces",
                "Words are split at Rust's white space, which lacks U+001C to U+001F.",
                r"wrap('a\x1fb', 10, '')",
            ),
            Mistake(
                "indent-bytes",
                "The indent is measured in bytes.",
                "wrap('one two', 9, '│ ')",
            ),
            Mistake(
                "empty-tail",
                "A broken word that fills its last line leaves an empty line at a paragraph's end.",
                "wrap('abcdefgh', 4, '')",
            ),
        ],
    ),
    "series": Subject(
        "series.py:resample",
        [
            "resample([(0, 1.0), (20, 2.5), (45, 4.0), (60, 3.0), (130, 7.25)], 60, 'mean')",
            "resample([(1700000007, 21.4), (1700000001, 19.8), (1700000012, -3.1)], 10, 'max')",
            "resample([(5, 0.1), (8, 0.2), (17, 0.3)], 15, 'last')",
        ],
        [
            Mistake(
                "truncated-bucket",
                "Division rounds a negative time towards zero.",
                "resample([(-1, 1.0)], 10, 'last')",
            ),
            Mistake(
                "unstable-sort",
                "An unstable sort reorders points of equal time in a long series.",
                f"resample({[(n * 7 % 5, float(n)) for n in range(40)]}, 1, 'last')",
            ),
            Mistake(
                "lane-sum",
                "The mean is summed in four lanes, which rounds otherwise from eight points on.",
                f"resample({[(n, 0.1) for n in range(8)]}, 10, 'mean')",
            ),
        ],
    ),
    "task_graph": Subject(
        "task_graph.py:build_order",
        [
            "build_order({'app': ['lib', 'config'], 'lib': ['config'], 'config': []})",
            "build_order({'test': ['build'], 'build': ['fetch'], 'docs': [], 'ship': ['test', 'docs']})",
            "build_order({'b': [], 'a': [], 'c': ['a']})",
        ],
        [
            Mistake(
                "repeated-need",
                "A task that is needed twice is waited for twice, and looks like a cycle.",
                "build_order({'a': ['b', 'b']})",
            ),
            Mistake(
                "cycle-by-keys",
                "The check for a cycle counts the keys, not all the tasks.",
                "build_order({'a': ['b', 'x'], 'b': ['a', 'y']})",
            ),
            Mistake(
                "forward-cursor",
                "The scan for a ready task never goes back to an earlier word of 64 bits.",
                "build_order(" + repr({"a": [f"t{n}" for n in range(64)]}) + ")",
            ),
        ],
    ),
    "netkit": Subject(
        "netkit.py",
        [
            "parse_ipv4('192.168.1.20')",
            "format_ipv4(167772161)",
            r"format_ipv6(b'\x20\x01\x0d\xb8\x00\x00\x00\x00\x00\x00\x8a\x2e\x03\x70\x73\x34')",
            "netmask(24)",
            "parse_cidr('10.1.2.3/16')",
            "contains('192.168.0.0/16', '192.168.4.7')",
            "is_private('172.20.0.5')",
            "summarize(167772160, 167772260)",
            "parse_ports('443,22,8000-8080')",
            "split_host_port('Example.com:8080', 80)",
            "t = RouteTable(); t.add('10.0.0.0/8', 'eth0'); t.add('10.1.0.0/16', 'eth1'); "
            "t.lookup('10.1.2.3'); t.remove('10.1.0.0/16'); t.routes(); len(t)",
        ],
        [
            Mistake(
                "plus-sign",
                "A number may start with a plus sign, as Rust's parser allows.",
                "parse_ipv4('1.2.3.+4')",
            ),
            Mistake(
                "last-run",
                "Of two equal runs of zeros, the last is shortened and not the first.",
                r"format_ipv6(b'\x00\x01\x00\x00\x00\x00\x00\x01\x00\x01\x00\x00\x00\x00\x00\x01')",
            ),
            Mistake(
                "full-shift",
                "The mask of the prefix 0 is a shift by 32, which shifts by nothing.",
                "netmask(0)",
            ),
            Mistake(
                "open-range",
                "The private range that starts at 172.16 stops before 172.31.",
                "is_private('172.31.0.1')",
            ),
            Mistake(
                "saturated-end",
                "The end of a range saturates, so the highest address is left out.",
                "summarize(4294967294, 4294967295)",
            ),
            Mistake(
                "nested-range",
                "A range inside another cuts the merged range short.",
                "parse_ports('1-100,22')",
            ),
            Mistake(
                "all-dots",
                "Every dot at the end of a host is removed, not only one.",
                "split_host_port('a..', 80)",
            ),
            Mistake(
                "stale-lookup",
                "Removing a route keeps the remembered lookup.",
                "t = RouteTable(); t.add('10.0.0.0/8', 'a'); t.lookup('10.0.0.1'); t.remove('10.0.0.0/8'); "
                "t.lookup('10.0.0.1')",
            ),
            Mistake(
                "shared-length",
                "Removing a route marks its prefix length unused, though others have it.",
                "t = RouteTable(); t.add('10.0.0.0/8', 'a'); t.add('11.0.0.0/8', 'b'); "
                "t.remove('10.0.0.0/8'); t.lookup('11.0.0.1')",
            ),
            Mistake(
                "swap-remove",
                "Removing a route moves the last one into its place in the order.",
                "t = RouteTable(); t.add('1.0.0.0/8', 'a'); t.add('2.0.0.0/8', 'b'); "
                "t.add('3.0.0.0/8', 'c'); t.remove('1.0.0.0/8'); t.routes()",
            ),
        ],
    ),
}
