"""What rewritten code calls. Each hook is a built-in name that starts with `$`, which no source can spell.

A hook asks nothing of the user's objects, and calls none of their methods, which may look at their caller's
frame. One that watches an operator gives the operands back, for a native function of `_operator` to take.
A hook's `site` is the first of the probe numbers that belong to that place in the source.
"""

from __future__ import annotations

import _operator
import builtins
from _bisect import bisect_right

from tribunal.boot import FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tribunal.probes.study import Study

# The difference of two numbers falls between two of these, which says its sign and its rough size.
INT_SIZES = [2**power for power in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)]
INT_STEPS = [*(1 - size for size in reversed(INT_SIZES)), 0, 1, *INT_SIZES]
FLOAT_SIZES = [1e-12, 1e-9, 1e-6, 1e-4, 1e-2, 0.1, 1.0, 10.0, 1e3, 1e6, 1e12, 1e24]
FLOAT_STEPS = [*(-size for size in reversed(FLOAT_SIZES)), 0.0, 5e-324, *FLOAT_SIZES]
DISTANCE_PROBES = len(INT_STEPS) + 1
# The distances at which two numbers are equal, or as near as they can be on either side.
CLOSE_DISTANCES = range(len(INT_SIZES), len(INT_SIZES) + 3)
# One says that a regular expression did not match. The sets of groups that matched share the others.
GROUP_PROBES = 62
# How many matches are looked at where a call finds them all, as `sub` does.
MAX_MATCHES = 8

# The regular-expression functions, each with the position of the text among a compiled pattern's arguments.
REGEX_CALLS = {
    **dict.fromkeys(("match", "fullmatch", "search", "split", "findall", "finditer"), 0),
    **dict.fromkeys(("sub", "subn"), 1),
}
SINGLE_MATCH = ("match", "fullmatch", "search")
# Where the functions of the `re` module take their flags, if not third.
FLAGS_POSITION = {"split": 3, "sub": 4, "subn": 4}
BuiltinType: Any = type(len)

trace: list[int] = []
hit = trace.append
study: Study | None = None
is_cut_short = False


class CutShort(BaseException):
    """Ends a call that has run too long."""


class Pause:
    """Nothing is seen within `with pause`. It is for our own use of a library that the oracle uses too."""

    def __init__(self) -> None:
        self.depth = self.length = 0
        self.study: Study | None = None

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth == 1:
            self.length, self.study = len(trace), study
            set_study(None)

    def __exit__(self, *_: object) -> None:
        if self.depth == 1:
            del trace[self.length :]
            set_study(self.study)
        self.depth -= 1


pause = Pause()


def set_study(new: Study | None) -> None:
    global study
    study = new
    vars(builtins)["$studying"] = new is not None


def caught(probe: int) -> None:
    """Starts every exception handler, so that none can keep a call from being cut short."""
    if is_cut_short:
        raise CutShort
    hit(probe)


def measure(site: int, left: Any, right: Any) -> tuple[Any, Any]:
    if type(left) is int:
        if type(right) is int:
            hit(site + bisect_right(INT_STEPS, left - right))
    elif type(left) is float and type(right) is float:
        hit(site + bisect_right(FLOAT_STEPS, left - right))
    if study:
        study.compare(site, left, right)
    return left, right


def between(site: int, value: Any, before: Any, after: Any) -> Any:
    """Stands for the middle of a chained comparison."""
    measure(site, value, before)
    measure(site + DISTANCE_PROBES, value, after)
    return value


def search(site: int, item: Any, container: Any) -> tuple[Any, Any]:
    if study:
        study.search(site, item, container)
    return container, item


def look_up(site: int, container: Any, key: Any) -> tuple[Any, Any]:
    if study:
        study.look_up(site, key, container)
    return container, key


def subject(site: int, value: Any, literals: tuple[object, ...]) -> Any:
    """Stands for the subject of a `match` statement."""
    if study:
        study.search(site, value, literals)
    return value


def edit(site: int, method: Any) -> Any:
    """What to call in place of a method such as `strip`. The probe fires if that changes a string."""
    if type(method) is not BuiltinType or type(text := method.__self__) not in (str, bytes):
        return method

    def call_edit(*arguments: Any) -> Any:
        result = method(*arguments)
        if result != text:
            hit(site)
        if study and arguments:
            study.method(site, text, method.__name__, arguments[0])
        return result

    return call_edit


def is_regex_call(function: Any) -> bool:
    """Whether it is a function such as `re.match`, or such a method of a compiled pattern."""
    if issubclass(type(function), BuiltinType):
        return type(function.__self__).__module__ == "re" and function.__name__ in REGEX_CALLS
    return type(function) is FunctionType and function.__module__ == "re" and function.__name__ in REGEX_CALLS


def watch(site: int, function: Any, fires: bool = False) -> Any:
    """What to call in place of `function`. Only a site that is watched in every call may fire probes."""
    if is_regex_call(function):

        def call_regex(*arguments: Any, **keywords: Any) -> Any:
            result = function(*arguments, **keywords)
            if fires and not study and function.__name__ in SINGLE_MATCH:
                hit(site + group_probe(result))
            elif fires or study:
                note_matches(site if fires else None, function, arguments, keywords, result)
            return result

        return call_regex
    if study and type(function) is BuiltinType and study.knows_method(function):

        def call_method(*arguments: Any, **keywords: Any) -> Any:
            if study and arguments:
                study.method(site, function.__self__, function.__name__, arguments[0])
            return function(*arguments, **keywords)

        return call_method
    return function


def group_probe(match: Any) -> int:
    if match is None:
        return 0
    groups = 0
    if match.lastindex:
        for start, end in match.regs[:0:-1]:
            groups = 2 * groups + (end > start)
    return 1 + groups % (GROUP_PROBES - 1)


def note_matches(
    site: int | None, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any], result: Any
) -> None:
    """The call has returned, so its arguments are known to fit."""
    name = function.__name__
    if type(function) is FunctionType:
        position = FLAGS_POSITION.get(name, 2)
        flags = arguments[position] if position < len(arguments) else keywords.get("flags", 0)
        pattern = function.__globals__["compile"](arguments[0] if arguments else keywords["pattern"], flags)
        arguments = arguments[1:]
    else:
        pattern = function.__self__
    position = REGEX_CALLS[name]
    text = arguments[position] if position < len(arguments) else keywords.get("string")
    bounds = () if name in FLAGS_POSITION or type(function) is FunctionType else arguments[1:]
    if name in SINGLE_MATCH:
        matches = [result]
    else:
        # It is not the result that is read, since that may be an iterator which the oracle has yet to use.
        matches = [it for _, it in zip(range(MAX_MATCHES), pattern.finditer(text, *bounds))] or [None]
    for match in matches:
        if site is not None:
            hit(site + group_probe(match))
        if study:
            study.match(pattern, match, text, bounds[0] if bounds else 0)


def install() -> None:
    hooks: dict[str, object] = {
        it.__name__: it for it in (caught, measure, between, search, look_up, subject, edit, watch)
    }
    hooks.update({name: getattr(_operator, name) for name in "eq ne lt le gt ge contains getitem".split()})
    vars(builtins).update({f"${name}": hook for name, hook in {**hooks, "hit": hit}.items()})
    set_study(None)
