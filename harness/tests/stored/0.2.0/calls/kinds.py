"""Gives each kind of answer that the notation has."""

import array
import collections
import dataclasses
import datetime
import enum
import io
import struct
import zoneinfo

__all__ = ["echo", "make", "fail", "count", "push", "power", "Stack"]

Pair = collections.namedtuple("Pair", "left right")
Color = enum.Enum("Color", "RED")
Level = enum.IntEnum("Level", "LOW")
Mode = enum.Flag("Mode", "READ WRITE")


@dataclasses.dataclass
class Point:
    x: int
    y: object


class Name(str):
    pass


class Day(datetime.date):
    pass


class Tagged(list):
    def __init__(self):
        super().__init__([1])
        self.tag = "a"


class Version:
    def __repr__(self):
        return "<Version('1.0')>"


class Shifted(datetime.tzinfo):
    def utcoffset(self, when):
        return datetime.timedelta(hours=1)


class Summer(Shifted):
    def dst(self, when):
        return datetime.timedelta(hours=1)

    def tzname(self, when):
        return "BST"


class Label:
    def __init__(self):
        self.size = 1

    def __str__(self):
        return "one"


class Refusal(KeyError, ValueError):
    pass


class Stack:
    def __init__(self, *items):
        self._items = list(items)
        self.name = "stack"

    def push(self, item):
        self._items.append(item)

    def pop(self):
        return self._items.pop()

    def __len__(self):
        return len(self._items)

    def __iter__(self):
        return iter(self._items)


def returning():
    yield 1
    return 2


def in_named_zone():
    """The zone is built here, since a machine need not have the database of zones."""
    data = struct.pack(">4s16x7l2x4s", b"TZif", 0, 0, 0, 0, 1, 4, 3600, b"CET")
    zone = zoneinfo.ZoneInfo.from_file(io.BytesIO(data), key="Europe/Oslo")
    return datetime.datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=zone)


KINDS = {
    "named-zone": in_named_zone,
    "dataclass": lambda: Point(1, Point(2, None)),
    "named-tuple": lambda: Pair(1, "a"),
    "enum": lambda: [Color.RED, Level.LOW],
    "flags": lambda: [Mode.READ | Mode.WRITE, Mode(0)],
    "subclass": lambda: [Name("a"), Day(2024, 2, 29), collections.OrderedDict(a=1)],
    "subclass-with-attributes": Tagged,
    "deque": lambda: [collections.deque([1]), collections.deque([1], 2)],
    "view": lambda: {"a": 1}.items(),
    "repr": lambda: [Version(), range(3)],
    "attributes": Label,
    "class": lambda: Point,
    "array": lambda: array.array("b", [1, 2]),
    "file": lambda: io.StringIO("ab"),
    "generator-that-returns": returning,
    "own-zone": lambda: [datetime.time(1, tzinfo=Shifted()), datetime.datetime(2024, 6, 1, tzinfo=Summer())],
    "odd-names": lambda: [dataclasses.make_dataclass("date", [])(), enum.Enum("A b", ["c d"])["c d"]],
}
ERRORS = {"plain": Exception, "key": KeyError, "own": Refusal}


def echo(value):
    return value


def make(kind):
    return KINDS[kind]()


def fail(error):
    raise ERRORS[error]


def count(limit, error=None):
    yield from range(limit)
    if error:
        fail(error)


def push(items, /, item=0, *, log=None, error=None, **rest):
    items.append(item)
    if log is not None:
        log["last"] = item
    if error:
        fail(error)


def power(exponent):
    return 2**exponent
