"""The probes and the mutants have one view of an oracle."""

import gc
import sys
import unittest
from pathlib import Path

from support import oracle, own

DISPATCHING = """
    LIMIT = 10
    def on_a(text): return str(len(text) + 1)
    def on_b(text): return str(len(text) > LIMIT)
    def f(text): return globals()["on_" + text[0]](text)
"""

BRANCHING = """
    TABLE = {"x": lambda n: n * 3}
    def f(text):
        n = len(text) + 1
        if text == "early":
            return 2
        elif text == "rising":
            raise KeyError(3)
        for letter in text:
            if letter == "c":
                continue
            try:
                n += int(letter) + 4
            except ValueError:
                n += TABLE[letter](5) if letter == "x" else 6
            finally:
                n += 7
        else:
            n += 8
        while True:
            def inner(): return n + 9
            if n > 40: n = inner() + 10
            return n + 11
"""


def mutants_of(test, settings):
    test.addCleanup(gc.enable)
    return own("analysis.mutants.survey").analyze(settings)["mutants"]


def probed(settings):
    own("probes.hooks").install()
    module = own("loader").Target(settings).load()
    return module, own("probes").instrument(module, settings)


def run(module, text):
    """The probes that a call fires, and the lines that it runs."""
    trace, lines = own("probes.hooks").trace, set()

    def note(frame, event, argument):
        if event == "line" and frame.f_globals is vars(module):
            lines.add(frame.f_lineno)
        return note

    trace.clear()
    sys.settrace(note)
    try:
        module.f(text)
    except KeyError:
        pass
    finally:
        sys.settrace(None)
    return set(trace), lines


class Reach(unittest.TestCase):
    def test_what_globals_can_reach_has_branches_that_count_and_mutants_that_are_scored(self):
        scored = {it["scope"] for it in mutants_of(self, oracle(self, DISPATCHING)) if it["role"] == "scored"}
        self.assertLessEqual({"LIMIT", "on_a", "on_b"}, scored)
        settings = oracle(self, DISPATCHING)
        self.assertEqual(own("probes.survey").Calls(probed(settings)[1]).out_of_reach(settings), [])

    def test_what_only_an_attribute_names_has_neither(self):
        source = DISPATCHING.replace('globals()["on_" + text[0]]', "on_a").replace(
            "len(text) + 1", "text.on_b"
        )
        self.assertEqual({it["scope"] for it in mutants_of(self, oracle(self, source))} - {"f"}, {"on_a"})
        functions = probed(oracle(self, source))[1].rewriter.functions
        self.assertEqual({it.name for it in functions}, {"f", "on_a"})


class Guards(unittest.TestCase):
    def test_a_guard_fires_just_where_a_line_of_its_own_is_run(self):
        mutants = [it for it in mutants_of(self, oracle(self, BRANCHING)) if it["scope"] == "f"]
        module, _ = probed(oracle(self, BRANCHING))
        self.assertGreater(len({it["guard"] for it in mutants}), 6)
        for text in ("", "early", "rising", "c", "1", "x", "y", "9999"):
            fired, lines = run(module, text)
            for mutant in mutants:
                with self.subTest(text=text, edit=mutant["code"]):
                    self.assertTrue(
                        mutant["guard"] in fired
                        or mutant["line"] not in lines
                        or "inner" in mutant["code"][0]
                    )
        after_the_checks = next(it for it in mutants if it["code"][0] == "n += 8")
        self.assertNotIn(after_the_checks["guard"], run(module, "early")[0])

    def test_a_function_that_cannot_have_probes_has_no_guard(self):
        source = "def f(text): return len(text) + 1\nf.__code__ = f.__code__.replace(co_names=('abs',))"
        self.assertEqual({it["guard"] for it in mutants_of(self, oracle(self, source))}, {None})


class Constants(unittest.TestCase):
    SOURCE = """
        import re
        UNITS = {"kg": 1000, "mg": 0.001}
        def f(text):
            "A docstring."
            if re.match(r"[0-9]{2}x", text) or len(text) > 1 << 8:
                raise ValueError("A message.")
            return UNITS.get(text)
    """

    def test_source_with_probes_and_without_gives_the_same_constants(self):
        settings = oracle(self, self.SOURCE)
        read = own("analysis.constants").analyze({**settings, "files": [settings["file"]], "modules": []})
        functions = probed(settings)[1].rewriter.functions
        studied = own("probes.constants").Constants(functions).of_new_functions(functions[0].branches)
        values = [value for operand in studied["constants"] for value in operand.values()]
        self.assertEqual(values, ["[0-9]{2}x", 256, "kg", 1000, "mg", 0.001])
        self.assertTrue(all(operand in read["constants"] for operand in studied["constants"]))
        self.assertIn([{"text": "kg"}, {"text": "mg"}], read["families"])
        digits = {"repeat": [2, 2, {"set": [(0x30, 0x39)]}]}
        self.assertEqual(read["patterns"][0]["regex"], {"sequence": [digits, {"literal": 0x78}]})


class Survey(unittest.TestCase):
    def test_a_package_that_imports_from_its_modules_is_followed_to_an_end(self):
        settings = oracle(self, "from exporting import parse\ndef f(text): return parse.strip(text)")
        package = Path(settings["dir"], "exporting")
        package.mkdir()
        (package / "__init__.py").write_text("from .parse import parse\nfrom .limits import *")
        (package / "limits.py").write_text("LIMIT = 3")
        (package / "parse.py").write_text("from . import limits\ndef parse(text): return limits.LIMIT")
        self.assertEqual({it["scope"] for it in mutants_of(self, settings)}, {"f", "parse", "LIMIT"})

    def test_what_only_runs_the_oracles_code_is_not_mutated(self):
        source = """
            import concurrent.futures
            POOL = concurrent.futures.ThreadPoolExecutor(1)
            LOG = __import__("sys").stderr
            def work(text): return text + "!"
            def f(text): return LOG and POOL.submit(work, text).result()
        """
        scopes = {it["scope"] for it in mutants_of(self, oracle(self, source))}
        self.assertEqual(scopes - {"f", "POOL", "LOG"}, {"work"})

    @unittest.skipIf(sys.version_info < (3, 14), "needs t-strings")
    def test_the_inside_of_a_t_string_is_not_mutated(self):
        mutants = mutants_of(self, oracle(self, 'def f(text): return t"<{text!r:>3}>".strings[0]'))
        self.assertTrue(mutants and all('t"<{text!r:>3}>"' in it["code"][1] for it in mutants))
