"""What the Python worker reports of a call's cost. The clocks are made up."""

import ctypes
import gc
import json
import tempfile
import types
import unittest
from unittest import mock

from support import own

calls, cost, wire = own("calls"), own("cost"), own("wire")
SETTINGS = {
    **{"function": None, "oracle_name": None, "input": "values", "output": "values"},
    **{"rejects": [], "names_class": True, "is_oracle": False},
}


class Measuring(unittest.TestCase):
    def observe(self, wish, function, *arguments):
        """The parts of the reply to a call of the function."""
        module = types.ModuleType("port")
        module.f, module.__all__ = function, ["f"]
        self.addCleanup(gc.unfreeze)
        self.addCleanup(wire.observed.clear)
        body = json.dumps({"call": "f", "args": arguments}).encode()
        kind, _ = cost.Meter().answer(wish, calls.adapt(module, SETTINGS), body, {})
        self.assertEqual((kind, wire.stopwatch), (b"output", None))
        return dict(wire.observed)


class Time(Measuring):
    def setUp(self):
        self.processor = self.moment = 0
        clocks = {"process_time_ns": lambda: self.processor, "perf_counter_ns": lambda: self.moment}
        patch = mock.patch.multiple(cost, **clocks)
        patch.start()
        self.addCleanup(patch.stop)

    def work(self, nanoseconds, waiting=0):
        self.processor += nanoseconds
        self.moment += nanoseconds + waiting

    def test_the_least_of_the_tries_is_taken(self):
        times = iter([900, 500, 700])
        self.assertEqual(self.observe({"time": 3}, lambda: self.work(next(times)))[b"time"], b"500")

    def test_waiting_for_a_processor_does_not_count(self):
        self.assertEqual(self.observe({"time": 1}, lambda: self.work(500, waiting=10**9))[b"time"], b"500")

    def test_writing_the_result_does_not_count(self):
        writing = own("values.steps")
        with mock.patch.object(writing, "write", lambda *_: self.work(10**6) or "1"):
            self.assertEqual(self.observe({"time": 2}, lambda: self.work(500))[b"time"], b"500")

    def test_the_work_of_a_generator_counts(self):
        def items():
            for _ in range(3):
                yield self.work(1000)

        self.assertEqual(int(self.observe({"time": 1}, items)[b"time"]) // 1000, 3)

    def test_a_call_that_our_watch_has_slowed_has_no_time(self):
        self.assertNotIn(
            b"time", self.observe({"time": 1}, lambda: setattr(wire.stopwatch, "is_spoiled", True))
        )


class Memory(Measuring):
    def references(self, function, *arguments):
        return int(self.observe({"memory": 400}, function, *arguments)[b"kept"].split()[2])

    def test_a_reference_that_is_never_given_back_counts(self):
        def keep(value):
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))

        self.assertGreater(self.references(keep, "some text"), 300)

    def test_garbage_does_not_count(self):
        def make_cycle():
            items = []
            items.append(items)

        self.assertLess(self.references(make_cycle), 100)


class Builds(unittest.TestCase):
    def test_a_debug_build_is_told_by_its_checks(self):
        for contents, is_debug in [(b"\0" + cost.DEBUG_MARK, True), (b"\0panicked", False), (b"", False)]:
            with tempfile.NamedTemporaryFile() as file:
                file.write(contents)
                file.flush()
                self.assertEqual(cost.is_debug_build(file.name), is_debug)
