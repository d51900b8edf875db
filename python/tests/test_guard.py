"""Which helpers count as the oracle, and that a mark changes nothing else about a function."""

import asyncio
import inspect
import unittest

from support import oracle, own

LONG = "".join(f"\n    n += {number}" for number in range(20))
HELPERS = f"""
def _check(n):
    if not isinstance(n, int):
        raise TypeError(n)
    if n < 0:
        raise ValueError(n)
def _strip(n): return abs(n)
def _twice(n): return n * 2
def _outer(n): return _twice(n)
def _long(n):{LONG}
    return n
def _choose(n):
    if n: return "a"
    return "b"
def _items(n): yield n
class Result:
    def __init__(self, n): self.n = n
class _Machine:
    def __init__(self, n): self.n = n
    def run(self): return self.step() + 1
    def step(self): return self.n * 3
SHARED = _Machine(1)
"""
# The body of a function, and the helpers that do its work.
BODIES = [
    ("return _twice(n)", "_twice"),
    ("return _outer(n)", "_outer _twice"),
    ("'Docs.'; _check(n); return _twice(n)", "_twice"),
    ("if n < 0: raise ValueError(f'{n}')\n    return _twice(int(n))", "_twice"),
    ("answer = _twice(n)\n    return answer", "_twice"),
    ("try: return _twice(n)\n    except TypeError: raise ValueError", "_twice"),
    ("return list(_items(n))", "_items"),
    ("yield from _items(n)", "_items"),
    ("return _twice(n) if n else _strip(n)", "_strip _twice"),
    ("return _Machine(n).run()", "run"),
    ("return SHARED.run()", "run"),
    ("return _long(n) + 1", "_long"),
    ("return Result(_long(n))", "_long"),
    ("_check(n); return n * 2", ""),
    ("return n._long + 1", ""),
    ("if n is None: return _choose(n)\n    return n + 1", ""),
    ("return _strip(n) + 1", ""),
    ("return _strip(n).bit_length()", ""),
    ("return Result(n + 1)", ""),
    ("return _strip(n - 5)", ""),
    ("return _strip(_twice(n))", ""),
    ("if n is None: return _strip(n)\n    for _ in range(3):\n        n += 1\n    return n", ""),
]
KINDS = """
def plain(a, /, b=2, *rest, c, d=4, **more): return a, b, rest, c, d, more
def make(step):
    def add(n): return n + step
    return add
class Child(dict):
    def get(self, *, key): return super().get(key)
def items(n): return (yield n)
async def later(n): return n
"""


def load(test, source):
    return own("loader").Target(oracle(test, source)).load()


class GuardTest(unittest.TestCase):
    def test_the_helpers_that_do_the_work(self):
        source = "".join(f"def f{number}(n):\n    {body}\n" for number, (body, _) in enumerate(BODIES))
        module = load(self, HELPERS + source)
        graph = own("identity").call_graph(module.__name__)
        for number, (body, expected) in enumerate(BODIES):
            found = sorted(it.__name__ for it in graph.delegates([vars(module)[f"f{number}"]]))
            self.assertEqual(" ".join(found), expected, body)

    def test_a_marked_function_is_heard_and_works_as_before(self):
        module, heard = load(self, KINDS), []

        def listener_for(code):
            return None if code.co_name == "make" else lambda caller, arguments: heard.append(code.co_name)

        for function in (module.plain, module.make, module.Child.get, module.items, module.later):
            signature = inspect.signature(function)
            function.__code__ = own("guard.marks").marked(function.__code__, listener_for)
            self.assertEqual(inspect.signature(function), signature)
        self.assertEqual(module.plain(1, 5, 6, c=3, a=7), (1, 5, (6,), 3, 4, {"a": 7}))
        self.assertEqual(module.make(2)(3), 5)
        self.assertEqual(module.Child(k=1).get(key="k"), 1)
        self.assertEqual(list(module.items(8)), [8])
        self.assertEqual(asyncio.run(module.later(9)), 9)
        self.assertEqual(heard, ["plain", "add", "get", "items", "later"])
