"""From a request to a call of the user's function, and from its ending to a reply."""

import types
import unittest

from support import own


def answerer(function, **settings):
    module = types.ModuleType("module")
    module.f = function
    usual = {"function": "f", "input": "text", "output": "text", "rejects": [], "names_class": True}
    usual.update(module="module", options=[], oracle=None, json_input=None)
    return own("calls").adapt(module, {**usual, **settings})


def raising(error):
    def function(text):
        raise error

    return function


def group(*errors):
    """A group as the package for older Pythons makes it, so that this runs on all of them."""
    return type("BaseExceptionGroup", (Exception,), {"exceptions": errors})()


class Endings(unittest.TestCase):
    def test_only_a_listed_class_or_its_subclass_is_a_rejection(self):
        def kind(error):
            return answerer(raising(error), rejects=["LookupError", "RuntimeError"])(b"", {})[0]

        errors = KeyError(), ValueError(), RecursionError(), NotImplementedError()
        self.assertEqual(list(map(kind, errors)), [b"raised", b"uncaught", b"uncaught", b"abstained"])

    def test_a_crash_is_no_rejection_however_deep_in_a_group(self):
        panic = type("PanicException", (BaseException,), {})()
        for crash in panic, RecursionError(), group(ValueError(), group(MemoryError())), group(panic):
            for output in "text", "values":
                answer = answerer(raising(crash), rejects=["BaseException"], output=output, oracle_name=None)
                self.assertEqual(answer(b"", {})[0], b"uncaught", crash)
        self.assertEqual(
            answerer(raising(RecursionError()), rejects=["RecursionError"])(b"", {})[0], b"raised"
        )
        unported = raising(group(group(NotImplementedError("later"))))
        self.assertEqual(answerer(unported, rejects=["Exception"])(b"", {}), (b"abstained", b"later"))

    def test_a_mistake_keeps_its_class_unless_that_very_class_is_listed(self):
        def start(error, rejects="Exception"):
            kind, body = answerer(raising(error), rejects=[rejects], names_class=False)(b"", {})
            return kind, body.split(b"\n")[0].split()

        self.assertEqual(start(NameError()), (b"raised", [b"NameError", b"Exception", b"BaseException"]))
        self.assertEqual(start(group(ValueError(), group(ImportError())))[1][-1], b"holds_ImportError")
        on_purpose = type("NoSuchField", (AttributeError,), {})()
        for arguments in [on_purpose], [group(ValueError())], [AttributeError(), "AttributeError"]:
            self.assertEqual(start(*arguments)[0], b"rejected", arguments)

    def test_arguments_that_do_not_fit_are_no_rejection(self):
        self.assertEqual(answerer(lambda: "", rejects=["TypeError"])(b"", {})[0], b"uncaught")

    def test_what_cannot_be_converted_is_a_fault(self):
        self.assertEqual(answerer(str)(b"\xff", {})[0], b"undecodable")
        self.assertEqual(answerer(len)(b"a", {})[0], b"unencodable")
        self.assertEqual(answerer(float, output="json")(b"nan", {})[0], b"unencodable")

    def test_an_object_goes_to_several_parameters_by_name(self):
        answer = answerer(
            lambda a, b=1, scale=1: (a - b) * scale, input="json", output="json", options=["scale"]
        )
        self.assertEqual(answer(b'{"b": 2, "a": 7}', {"scale": 10}), (b"output", b"50"))
        self.assertEqual(answer(b'{"a": 7, "c": 1}', {})[0], b"undecodable")


class Parameters(unittest.TestCase):
    def test_what_follows_an_option_is_given_by_keyword(self):
        parameters = own("parameters").parameters_of(lambda a, /, b, strict=0, c=1, **more: 0, ["strict"])
        expected = [("a", "positional", True), ("b", "either", True), ("c", "keyword", False)]
        self.assertEqual([tuple(it.values()) for it in parameters], [*expected, ("more", "keywords", False)])


class Envelope(unittest.TestCase):
    def test_it_takes_each_part_once(self):
        own("wire").observed.update({b"trace": b"abcd", b"alive": b""})
        self.assertEqual(own("worker").enclose(b"output", b"body"), b"output trace=4 alive=0\nabcdbody")
        self.assertEqual(own("wire").observed, {})
