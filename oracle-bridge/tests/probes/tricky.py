"""Syntax that a careless rewrite would change. `run(name)` calls one of the functions."""

from __future__ import annotations

import asyncio
import functools
import re
import sys

LOG = []


def noted(value):
    LOG.append(value)
    return value


class Vague:
    """Its comparisons give objects, as numpy's do, and it notes each question."""

    def __lt__(self, other):
        return noted("lt") and self

    def __eq__(self, other):
        return noted("eq") and self

    def __bool__(self):
        return bool(noted("bool"))

    def __contains__(self, item):
        return noted("contains")

    def __repr__(self):
        return "vague"


class Base:
    def get(self, key):
        return key


class Child(Base):
    __table = {"a": 1}

    def get(self, key):
        __local = key
        return super().get(self.__table[__local]), [__class__.__name__ for _ in "a" if self.__table]

    @property
    def size(self):
        return 1 if self else 2


class Counting(dict):
    def __iter__(self):
        return iter(noted("iter"))

    def __missing__(self, key):
        return noted(key)


def classes():
    class Inner:
        value = 1 if LOG else 2

    return Child().get("a"), Child().size, sorted(vars(Inner))[-1], Inner.__qualname__


def chains():
    one = 1
    return 0 < noted(1) < noted(2) < 1 < noted(3), 0 <= one < noted(5), one < noted(0) < missing  # noqa: F821


def vague():
    it, table, key = Vague(), Counting(a=1), "b"
    if it < 1 and it == "a":
        noted("taken")
    return it < 1, it < it < it, 0 or it, it if it else 0, [1 for _ in "a" if it], 1 not in it, table[key]


def generators():
    def inner():
        """Its docstring."""
        table = {"a": 1}
        yield table[(yield 1)] == (yield 2)

    it = inner()
    return next(it), it.send("a"), it.send(1), inner.__doc__


def coroutines():
    async def count():
        for number in range(3):
            yield number

    async def collect():
        return [it async for it in count() if it > await asyncio.sleep(0, 0)]

    return asyncio.run(collect())


def make_counter():
    count = 0

    def step():
        nonlocal count
        count += 1 if count < 5 else 0
        return count

    return step


STEP = make_counter()
FIRST, SECOND = (lambda: 1), (lambda: 2)
THIRD = lambda: 3; FOURTH = lambda: 4  # noqa: E702, E731  # fmt: skip


@functools.cache
def cached(number: Unknown):  # noqa: F821
    return number and cached(number - 1) + 1


def closures():
    return STEP(), STEP(), FIRST(), SECOND(), THIRD(), FOURTH(), cached(3)


def scopes():
    table = {1: {1: {1: {1: 2}}}}
    found = [last := it for it in (1, 2, 3) if it in [x for x in (1, 2)] if (lambda y=it: y != 2)()]
    one = 1
    for _ in (1,):
        pass
    else:
        one = table[one][one][one][one]
    return found, last, f"{one == 2!r:>{table.get(0, 6)}}", sorted(locals()), eval("one")


def strings():
    match, parts = re.compile("(a)|(b)").match, ("a", "b")
    found = [it.group() for it in re.finditer("a", string="banana")]
    return match("b").groups(), found, re.sub("(a)", noted, "b", count=1), " a".strip().replace(*parts)


def frames():
    def match(depth):
        return sys._getframe(depth).f_code.co_name

    class Curious:
        def replace(self, *_):
            return match(2) == "frames" or noted("another caller")

        __contains__ = __eq__ = __getitem__ = __lt__ = replace

    it, key = Curious(), "key"
    return match(1), it.replace(), it == key, it == "text", 1 > it, key in it, it[key], 0 < len(key) > it


def failure():
    table, key = {}, "key"
    raise SystemError(table.get(key), 1 < key)


def run(name):
    """The oracle."""
    LOG.clear()
    return repr((globals()[name](), LOG, run.__doc__))
