"""The forms of `typing` that tie parameters together, or stand for several items or parameters."""

import sys
import unittest

from support import oracle, own


def parameters(test, source):
    """Those of `f`, which must be the same whether annotations are objects or text."""
    found = []
    for future in ("", "from __future__ import annotations"):
        settings = oracle(test, f"{future}\nfrom typing import *\n{source}")
        interface = own("analysis.interface").analyze({**settings, "oracle_name": None})
        found.append(interface["callables"]["f"]["parameters"])
    test.assertEqual(*found)
    return found[0]


class Variables(unittest.TestCase):
    def test_a_parameter_has_a_hint_for_each_constraint(self):
        source = "N = TypeVar('N', int, str)\ndef f(a: List[AnyStr], b: Dict[N, AnyStr], c: N = None): pass"
        a, b, c = (it["choices"] for it in parameters(self, source))
        self.assertEqual(a, {"AnyStr": [{"list": "bytes"}, {"list": "str"}]})
        self.assertEqual([it["dict"][0] for it in b["N"]], ["int", "str"])
        self.assertEqual([it["dict"][1] for it in b["AnyStr"]], ["bytes", "str"])
        self.assertEqual(c, {"N": [{"union": ["int", "none"]}, {"union": ["str", "none"]}]})

    def test_a_variable_that_is_given_or_only_bounded_ties_nothing(self):
        source = "T, Two = TypeVar('T', bound=int), Tuple[AnyStr, AnyStr]\ndef f(a: T, b: Two[str]): pass"
        self.assertEqual([it["choices"] for it in parameters(self, source)], [{}, {}])


@unittest.skipIf(sys.version_info < (3, 11), "needs `*` in annotations")
class Unpacking(unittest.TestCase):
    PRELUDE = "Ts = TypeVarTuple('Ts')\nclass Options(TypedDict):\n a: int\n b: NotRequired[str]\n"

    def test_an_unpacked_tuple_gives_its_items(self):
        def rows(item):
            return {"union": [{"tuple": ["int", *[item] * count]} for count in (0, 1, 2, 3, 8)]}

        for annotation, hint in {
            "tuple[int, *tuple[str, ...]]": rows("str"),
            "Tuple[int, Unpack[Tuple[str, ...]]]": rows("str"),
            "tuple[int, *Ts]": rows("any"),
            "tuple[*tuple[str, bytes], int]": {"tuple": ["str", "bytes", "int"]},
            "tuple[*tuple[str, ...]]": {"tupleof": "str"},
            "list[*Ts]": "opaque",
        }.items():
            with self.subTest(annotation):
                found = parameters(self, f"{self.PRELUDE}def f(x: {annotation}): pass")
                self.assertEqual(found[0]["hint"], hint)

    def test_what_is_unpacked_into_args_or_kwargs_gives_parameters(self):
        for written, expected in {
            "*x: *tuple[int, ...]": [("rest", "int", False)],
            "*x: *Ts": [("rest", "any", False)],
            "*x: *tuple[int, str]": [("positional", "int", True), ("positional", "str", True)],
            "**x: Unpack[Options]": [("keyword", "int", True), ("keyword", "str", False)],
        }.items():
            with self.subTest(written):
                found = parameters(self, f"{self.PRELUDE}def f({written}): pass")
                self.assertEqual([(it["kind"], it["hint"], it["is_required"]) for it in found], expected)


class Signatures(unittest.TestCase):
    def test_a_signature_that_cannot_be_read_is_unknown_whatever_is_raised(self):
        class Odd:
            def __call__(self):
                pass

            @property
            def __signature__(self):
                raise LookupError

        self.assertIsNone(own("parameters").known_signature(Odd()))
