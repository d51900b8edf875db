"""The oracle's answer and the port's, for each case."""

from collections import namedtuple
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from enum import Enum
from fractions import Fraction


class Utc(tzinfo):
    def utcoffset(self, when):
        return timedelta(0)


def record(name, **fields):
    return namedtuple(name, fields)(**fields)


def raising(error):
    yield 1
    raise error


def nested(value, depth):
    return nested([value], depth - 1) if depth else value


def loop():
    items = []
    items.append(items)
    return items


PAIRS = {
    "value": (1, 2),
    "path": ({"k": [record("P", x=1)]}, {"k": [record("P", x=2)]}),
    "deep": (nested(1, 17), nested(2, 17)),
    "member": (Enum("E", {"A": 1}).A, Enum("E", {"A": 2}).A),
    "length": ([1], [1, 2]),
    "keys": ({"a": 1}, {"b": 1}),
    "key-order": ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
    "set": ({1}, {2}),
    "fields": (record("P", x=1), record("P", y=1)),
    "class": (record("P", x=1), record("Q", x=1)),
    "zone": (time(1, tzinfo=timezone.utc), time(1, tzinfo=Utc())),
    "sequence-type": ((1,), [1]),
    "number-type": (1, 1.0),
    "sign-of-zero": (0.0, -0.0),
    "last-digits": (0.3, 0.1 + 0.2),
    "bool-for-none": (None, True),
    "str-for-int": (1, "a"),
    "complex-for-float": (1.0, 1j),
    "surrogate-for-bytes": (b"a", "\ud800"),
    "list-for-bytearray": (bytearray(), []),
    "set-for-tuple": ((), set()),
    "dict-for-frozenset": (frozenset(), {}),
    "fraction-for-decimal": (Decimal(1), Fraction(1, 2)),
    "time-for-date": (date(1, 1, 1), time(1)),
    "timedelta-for-datetime": (datetime(1, 1, 1), timedelta(0)),
    "iterator-for-object": (range(1), lambda items: iter([])),
    "string-empty": ("a", ""),
    "string-final-newline": ("a\n", "a"),
    "string-line-endings": ("a\nb", "a\r\nb"),
    "string-letter-case": ("a", "A"),
    "string-order-of-lines": ("a\nb\n", "b\na\n"),
    "string-change": (["a b"], ["a  b"]),
    "which-raises": (lambda items: iter([1]), lambda items: raising(KeyError)),
    "exception-class": (lambda items: raising(ValueError), lambda items: raising(KeyError)),
    "which-change": (lambda items: items.append(1), None),
    "changed-value": (lambda items: items.append(1), lambda items: items.append(2)),
    "unwritable": (1, lambda items: loop()),
}


def give(side, name, items):
    answer = PAIRS[name][side]
    return answer(items) if callable(answer) else answer
