"""What a worker tells of a call besides its result."""

import io
import json
import sys
import tempfile
import textwrap
import types
import unittest
import warnings
from pathlib import Path
from unittest import mock

from support import own

wire, effects = own("wire"), own("values.effects")


def told(source, *requests):
    """The effects of each request to a module, whose `f` is called where a request is a list of arguments."""
    module = types.ModuleType("module")
    exec(textwrap.dedent(source), vars(module))
    settings = {"function": None, "input": "values", "output": "values", "rejects": [], "names_class": True}
    answer = own("calls").adapt(module, {**settings, "module": "module", "oracle": None, "is_oracle": True})
    lists = []
    for request in requests:
        request = {"call": "f", "args": request} if isinstance(request, list) else request
        kind, body = answer(json.dumps(request).encode(), {})
        assert kind in (b"output", b"raised"), body
        lists.append([entry[1:] for entry in json.loads(wire.observed.pop(b"effects", b"[]"))])
    wire.observed.clear()
    return lists


class Warnings(unittest.TestCase):
    def setUp(self):
        """Start from the filters that Python has when nothing has changed them."""
        context = warnings.catch_warnings()
        context.__enter__()
        self.addCleanup(context.__exit__, None, None, None)
        usual = [
            ("default", None, DeprecationWarning, "__main__", 0),
            ("ignore", None, DeprecationWarning, None, 0),
        ]
        warnings.filters[:] = usual
        self.stderr = io.StringIO()
        for patch in (
            mock.patch.object(effects.WarningListener, "present", None),
            mock.patch.object(warnings, "_showwarnmsg", warnings._showwarnmsg),
            mock.patch.object(sys, "stderr", self.stderr),
        ):
            patch.start()
            self.addCleanup(patch.stop)

    def categories(self, body):
        source = f"import warnings\ndef f():\n{textwrap.indent(textwrap.dedent(body), '    ')}"
        first, second = told(source, [], [])
        self.assertEqual(first, second)
        return [json_name for _, json_name, _ in first]

    def test_a_warning_is_told_on_every_call_and_shown_once(self):
        self.assertEqual(self.categories("warnings.warn('old')"), ["UserWarning"])
        self.assertEqual(self.stderr.getvalue().count("UserWarning"), 1)

    def test_a_deprecation_is_told_though_python_would_not_show_it(self):
        self.assertEqual(self.categories("warnings.warn('', DeprecationWarning)"), ["DeprecationWarning"])
        self.assertEqual(self.stderr.getvalue(), "")

    def test_the_codes_own_filters_do_what_they_did(self):
        body = """
            with warnings.catch_warnings():
                warnings.simplefilter('ignore')
                warnings.warn('', DeprecationWarning)
                warnings.simplefilter('error')
                try: warnings.warn('')
                except UserWarning: pass
                else: raise SystemError
            with warnings.catch_warnings(record=True) as log:
                warnings.warn('', DeprecationWarning)
                warnings.warn('')
            if len(log) != 1: raise SystemError
            with warnings.catch_warnings():
                warnings.simplefilter('once')
                warnings.warn('', FutureWarning)
        """
        self.assertEqual(self.categories(body), ["FutureWarning"])

    def test_what_an_import_or_our_reading_of_a_result_sets_off_is_not_the_calls(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        Path(folder.name, "warns_once.py").write_text("import warnings; warnings.warn('')")
        body = """
            import warns_once
            class Old:
                size = property(lambda self: warnings.warn('') or 1)
            return Old()
        """
        with mock.patch.object(sys, "path", [folder.name, *sys.path]):
            self.assertEqual(self.categories(body), [])


class Printing(unittest.TestCase):
    def test_a_long_text_is_cut_and_its_end_still_counts(self):
        stdout = io.TextIOWrapper(type("Buffer", (io.BytesIO,), {})(), write_through=True)
        effects.listen_to(stdout)
        source = "def f(end): print('x' * 2**21, end=end)"
        with mock.patch.object(sys, "stdout", stdout):
            first, second = told(source, ["a"], ["b"])
        self.assertNotEqual(first, second)
        self.assertLess(len(first[0][2]), 2**20 + 100)


class Exceptions(unittest.TestCase):
    def test_only_standard_bases_and_attributes_with_no_text_are_told(self):
        source = """
            import json, types
            class Base(json.JSONDecodeError): pass
            class Bad(Base):
                code = 7
                span = property(lambda self: (1, 2))
                broken = property(lambda self: 1 / 0)
                def __init__(self):
                    self.mark = types.SimpleNamespace(line=3, name='file')
                    self.hint, self.words, self.errors, self._private = None, 'a', [{'why': 'a'}], 1
            def f(): raise Bad
        """
        bases = [["base", "JSONDecodeError", None], ["base", "ValueError", None]]
        named = {"code": 7, "hint": None, "mark.line": 3, "span": {"$tuple": [1, 2]}}
        self.assertEqual(told(source, []), [bases + [["attribute", *pair] for pair in named.items()]])

    def test_a_built_in_one_has_nothing_to_tell_but_its_numbers(self):
        source = "def f(code): eval(code)"
        codes = "{}[1]", "(1).x", "nothing", "b'a\\xff'.decode()"
        position = [["attribute", "end", 2], ["attribute", "start", 1]]
        self.assertEqual(told(source, *([code] for code in codes)), [[], [], [], position])


class Sharing(unittest.TestCase):
    def test_what_is_shared_and_with_what(self):
        source = """
            import collections, dataclasses, enum
            Pair, Color, TABLE = collections.namedtuple('Pair', 'a b'), enum.Enum('Color', 'RED'), [1]
            Frozen = dataclasses.make_dataclass('Frozen', ['a'], frozen=True)
            def f(code, x): return eval(code)
        """
        for code, expected in {
            "x": [[[], "argument"]],
            "list(x)": [[[0], "argument"]],
            "[list(x[0]), TABLE]": [],
            "x.pop()": [],
            "{'k': Pair(1, x)}": [[[["k"], "b"], "argument"]],
            "Frozen(x)": [[["a"], "argument"]],
            "[[[]]] * 2": [[[1], [0]]],
            "dict.fromkeys('ba', [])": [[[["b"]], [["a"]]]],
            "[(1, 2), Frozen(1), Color.RED, 'text'] * 2": [],
        }.items():
            with self.subTest(code):
                self.assertEqual(told(source, [code, [[1]]]), [[["shared", *entry] for entry in expected]])

    def test_an_objects_own_state_is_found_however_private(self):
        source = """
            class Box:
                __slots__ = ('_state', 'size')
                def __init__(self): self._state, self.size = {'rows': [[]]}, 0
                def row(self): return self._state['rows'][0]
                def copy(self): return [[]]
                def chain(self): return self
        """
        box = {"$operation": {"call": "Box", "args": []}}
        requests = ({"call": name, "on": box, "args": []} for name in ("row", "copy", "chain"))
        own_state = [["shared", [], "object"]]
        self.assertEqual(told(source, *requests), [own_state, [], own_state])
