"""Runs the steps of a case, and notes what each gave and which arguments it changed."""

from __future__ import annotations

import _operator
from sys import getrefcount

from tribunal import wire
from tribunal.values import effects
from tribunal.values.endings import NO_KEYWORDS, Raised, class_names, ends_step, invoke
from tribunal.values.reading import Reader, parse_beyond_limits
from tribunal.values.writing import IMMUTABLE, MAX_SIZE, awaited, lazily, snapshot, to_reply, too_large, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from tribunal.values.implementation import Implementation
    from tribunal.wire import Json, Reply

    # An argument's label, the argument, and its snapshot from before the call. A list of numbers and text has
    # a copy in its place, which is written only if the list has changed.
    Watched = tuple[str, Any, "list[object] | str | None"]


def without_address(text: str, value: object) -> str:
    """The repr that every object inherits names its module and its address, which no port could repeat."""
    is_inherited = text.endswith(">") and text == object.__repr__(value)
    if is_inherited or " at 0x" not in text or type(value) is str:
        return f"<{type(value).__name__} object>" if is_inherited else text
    return lazily("reprs").without_inner_addresses(text)  # type: ignore[no-any-return]


OPERATORS: dict[str, Callable[..., Any]] = {
    **{
        name.rstrip("_"): getattr(_operator, name)
        for name in """lt le eq ne gt ge is_ contains add sub mul matmul truediv floordiv mod pow and_ or_ xor
        lshift rshift neg pos invert not_ getitem setitem delitem""".split()
    },
    **{function.__name__: function for function in (len, bool, list, setattr)},
    "repr": lambda value: without_address(repr(value), value),
    "str": lambda value: without_address(str(value), value),
    "getslice": lambda container, start, stop, step: container[start:stop:step],
}
# Python works out the `item` of `item in container` first, and so too a value that is assigned.
STARTING_WITH_LAST = ("contains", "setitem", "setattr")


# The count of references to an item that only its list holds.
ONLY_IN_BOX = (lambda box: getrefcount(box[0]))([[]])


def is_flat_and_new(box: list[Any]) -> bool:
    """Whether the item holds only numbers and text, and nothing else holds it. Most results are so."""
    cls = type(box[0])
    is_new = cls is tuple or ((cls is list or cls is dict) and getrefcount(box[0]) == ONLY_IN_BOX)
    return is_new and IMMUTABLE.issuperset(map(type, box[0].values() if cls is dict else box[0]))


class Runner(Reader):
    """Answers one request at a time."""

    def __init__(self, implementation: Implementation) -> None:
        super().__init__(implementation)
        self.options = NO_KEYWORDS
        # The changes that the present step has made, each as the JSON of a label and a value.
        self.changes: list[str] = []

    def run(self, body: bytes, options: Json) -> Reply:
        try:
            request = wire.scan(body.decode(), 0)[0]
        except (RecursionError, ValueError):
            request = parse_beyond_limits(body)
        if self.implementation.made or self.implementation.standard_modules:
            self.implementation.made, self.implementation.standard_modules = [], set()
        self.options, self.implementation.has_recipe = options, b'"$recipe"' in body
        steps = request["steps"] if "steps" in request else (request,)
        results: list[str] = []
        size = 0
        try:
            for step in steps:
                text, raised = self.run_step(len(results), step)
                if len(steps) == 1 and not self.changes:
                    if raised:
                        raise raised
                    if text:
                        return to_reply(text)
                results.append(self.result(text, raised))
                size += len(results[-1])
                if size > MAX_SIZE:
                    raise too_large()
                if raised and "bind" in step:
                    break
        finally:
            if self.variables or self.changes:
                self.variables, self.changes = {}, []
        return to_reply(f'{{"$steps":[{",".join(results)}]}}')

    def run_step(self, index: int, step: Json) -> tuple[str | None, Raised | None]:
        """The step's written value, or the exception that is its answer, or neither if it bound a name."""
        text, raised = None, None
        watched: list[Watched] = []
        operands: list[Any] = []
        try:
            # Only this list holds the result, so any other reference to it shows that it is shared.
            box = [self.build(step["value"]) if "value" in step else self.operate(step, watched, operands)]
            if is_compound := type(box[0]) not in IMMUTABLE:
                box[0] = awaited(box[0], "bind" not in step)
        except Raised as it:
            if not ends_step(it, self.implementation):
                raise
            raised = it
            lazily("exceptions").tell_of(index, it.error, self.implementation)
        else:
            if is_compound and not is_flat_and_new(box) and "value" not in step:
                lazily("sharing").tell_of(index, box, operands, watched)
            operands.clear()
            if "bind" in step:
                self.variables[step["bind"]] = box[0]
            else:
                text = write(box[0], self.implementation)
        # This comes last, because a generator does its work only as it is written.
        if watched:
            self.note_changes(watched)
        if effects.printed or effects.warned:
            effects.tell_heard(index)
        return text, raised

    def result(self, text: str | None, raised: Raised | None) -> str:
        if raised:
            names = class_names(raised.error) if self.implementation.shows_class(raised) else []
            ending = f'"raised":{wire.dumps(names).decode()}'
        else:
            ending = f'"value":{text}' if text else '"bound":true'
        changes, self.changes = self.changes, []
        return f'{{{ending},"changed":[{",".join(changes)}]}}' if changes else f"{{{ending}}}"

    def compute(self, tag: str, content: Any) -> Any:
        if tag == "$variable":
            if content not in self.variables:
                raise NameError(f"no earlier step binds {content}")
            return self.variables[content]
        watched: list[Watched] = []
        try:
            return awaited(self.operate(content, watched, []), False)
        finally:
            self.note_changes(watched, f"{content.get('call', 'call')}.")

    def operate(self, operation: Json, watched: list[Watched], operands: list[Any]) -> Any:
        """Work an operation out. If it is a call, the arguments that it could change are put in `watched`.

        The object that it is done on, if there is one, is put in `operands`, and then an operator's others.
        """
        keywords = NO_KEYWORDS
        if "operator" not in operation:
            name = operation["call"] if "call" in operation else operation["get"]
            if "on" in operation:
                operands.append(self.build(operation["on"]))
                function = self.implementation.attribute(operands[0], name)
            else:
                function, keywords = self.implementation.get(name), self.options
            if "get" in operation:
                return function
            arguments = operation["args"]
        elif operation["operator"] == "call":
            function, arguments = self.build(operation["args"][0]), operation["args"][1:]
            operands.append(function)
        else:
            nodes = operation["args"]
            if operation["operator"] in STARTING_WITH_LAST:
                last = self.build(nodes[-1])
                operands += [*self.build_all(nodes[:-1]), last]
            else:
                operands += self.build_all(nodes)
            if operation["operator"] == "setattr":
                self.implementation.require_open(*operands[:2])
            return invoke(OPERATORS[operation["operator"]], operands)

        # Numbers and strings stand for themselves, and no call can change them.
        if "kwargs" in operation or not IMMUTABLE.issuperset(map(type, arguments)):
            arguments = self.build_all(arguments)
            given = self.build_keywords(operation.get("kwargs", ()), keywords)
            self.watch(arguments, given, watched)
            keywords = {**given, **keywords}
        return invoke(function, arguments, keywords)

    def build_keywords(self, pairs: list[Any], options: Json) -> Json:
        keywords = {}
        for name, node in pairs:
            if name in keywords or name in options:
                raise TypeError(f"{name} is given twice, or is one of the suite's options")
            keywords[name] = self.build(node)
        return keywords

    def watch(self, arguments: list[Any], keywords: Json, watched: list[Watched]) -> None:
        for key, argument in (*enumerate(arguments, 1), *keywords.items()):
            if type(argument) not in IMMUTABLE:
                label = key if isinstance(key, str) else f"arg{key}"
                is_flat = type(argument) is list and IMMUTABLE.issuperset(map(type, argument))
                before = argument.copy() if is_flat else snapshot(argument, self.implementation)
                watched.append((label, argument, before))

    def note_changes(self, watched: list[Watched], prefix: str = "") -> None:
        for label, argument, before in watched:
            if type(before) is list:
                if len(before) == len(argument) and all(map(_operator.is_, before, argument)):
                    continue
                before = snapshot(before, self.implementation)
            after = snapshot(argument, self.implementation)
            if after != before:
                # An argument that can no longer be written has changed too, and this says what is wrong.
                after = after or write(argument, self.implementation, is_snapshot=True)
                self.changes.append(f"[{wire.dumps(prefix + label).decode()},{after}]")
