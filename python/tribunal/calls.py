"""Turns a request into a call of the user's function, and its result or exception into a reply."""

from __future__ import annotations

import builtins
import sys
from _operator import attrgetter

from tribunal import wire
from tribunal.boot import FunctionType, import_own, own_imports
from tribunal.loader import look_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

    from tribunal.settings import Settings
    from tribunal.wire import Answerer, Json, Reply

    # Turns a request into a function's positional and named arguments.
    Decoder = Callable[[bytes, Json], tuple[Any, Json]]

# These are crashes, as a panic is. Listing a base class in `rejects` does not make them rejections.
CRASHES = (RecursionError, MemoryError, SystemError, SystemExit, KeyboardInterrupt)
# What a typo or a missing module raises. A subclass is raised on purpose. The bridge's `mistake.rs` has these
# too.
MISTAKES = (NameError, UnboundLocalError, AttributeError, ImportError, ModuleNotFoundError)
# What an embedded function raises where a worker's process would have ended. Reports give this name.
ProcessEnded = type("SystemExit", (SystemExit,), {"__module__": "builtins"})


def is_crash(error: BaseException) -> bool:
    # Each extension that is built with pyo3 has a class of its own for panics.
    return isinstance(error, CRASHES) or type(error).__name__ == "PanicException"


def is_mistake(error: BaseException) -> bool:
    return type(error) in MISTAKES or is_crash(error)


name_of = attrgetter("__name__")


def members(error: BaseException) -> list[BaseException]:
    """The exception, and if it is a group, all that is in it at any depth."""
    found, seen = [error], {id(error)}
    for member in found:
        # Before Python 3.11 the class comes from a package.
        if "BaseExceptionGroup" in map(name_of, type(member).__mro__):
            inner = {id(each): each for each in getattr(member, "exceptions", ()) if id(each) not in seen}
            found += inner.values()
            seen.update(inner)
    return found


def abstention(error: BaseException) -> Reply | None:
    """The reply for an exception that is or holds a `NotImplementedError`, and holds no crash."""
    held = members(error)
    for member in held:
        if isinstance(member, NotImplementedError) and not any(map(is_crash, held)):
            return b"abstained", message(text_of(member))
    return None


def is_listed(classes: tuple[type, ...], names: list[str], module: ModuleType) -> bool:
    """Whether `names` lists one of the classes, plainly or with its module."""
    for name in names:
        home, _, last = name.rpartition(".")
        named = (look_up(module, name), look_up(sys.modules.get(home, builtins), last))
        if any(cls in named or cls.__name__ == name for cls in classes):
            return True
    return False


def is_rejection(error: BaseException, names: list[str], module: ModuleType) -> bool:
    """Whether `names` lists the error's class or a base of it, and the very class of each crash in it."""
    return is_listed(type(error).__mro__, names, module) and all(
        is_listed((type(member),), names, module) for member in members(error) if is_crash(member)
    )


def shows_class(error: BaseException, settings: Settings, module: ModuleType) -> bool:
    """A rejection with no class agrees with any, so a mistake keeps its class unless that is listed."""
    return settings["names_class"] or any(
        is_mistake(member) and not is_listed((type(member),), settings["rejects"], module)
        for member in members(error)
    )


def has_begun(function: Callable[..., Any], error: BaseException) -> bool:
    """With no frame of the function's own, the arguments did not fit and it never began."""
    is_python = isinstance(getattr(function, "__func__", function), FunctionType)
    return not is_python or getattr(error.__traceback__, "tb_next", None) is not None


def class_names(error: BaseException) -> list[str]:
    """The name of its class, those of its bases, and `holds_NAME` for each mistake in a group."""
    names = list(map(name_of, type(error).__mro__[:-1]))
    if "BaseExceptionGroup" in names:
        names += sorted(
            {f"holds_{type(member).__name__}" for member in members(error)[1:] if is_mistake(member)}
        )
    return list(map("_".join, map(str.split, names)))


def text_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # It may hold an integer with more digits than Python will print.
        return "(its message cannot be printed)"


def rejection(error: BaseException, settings: Settings, module: ModuleType) -> Reply:
    if not shows_class(error, settings, module):
        return b"rejected", message(f"{type(error).__name__}: {text_of(error)}")
    return b"raised", message(f"{' '.join(class_names(error))}\n{text_of(error)}")


def describe(error: BaseException) -> bytes:
    """The traceback, without our own frames and without the middle of a long one."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(("<tribunal/", "<frozen importlib")):
        frames = frames.tb_next
    # A probe's hook stands between two of the user's frames, or after the last.
    entry = frames
    while entry:
        while entry.tb_next and entry.tb_next.tb_frame.f_code.co_filename.startswith("<tribunal/probes/"):
            entry.tb_next = entry.tb_next.tb_next
        entry = entry.tb_next
    with own_imports:
        import traceback

        return message("".join(traceback.format_exception(type(error), error, frames, limit=-20)))


def uncaught(error: BaseException, describe: Callable[[BaseException], bytes] = describe) -> Reply:
    """The fault of an exception that is no answer. That of a group has the class of any mistake in it."""
    cause = next(filter(is_mistake, members(error)), error)
    return b"uncaught", message(f"{class_names(cause)[0]}\n") + describe(error)


def message(text: object) -> bytes:
    return str(text).encode(errors="backslashreplace")


def unprobed(function: Callable[..., Any]) -> Callable[..., Any]:
    """One of our own functions, kept from firing the probes in a library that the oracle uses too."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        if not own_imports.pause:
            return function(*arguments, **keywords)
        with own_imports.pause:
            return function(*arguments, **keywords)

    return call


def decoder(function: Callable[..., Any], settings: Settings) -> Decoder:
    if settings["input"] == "bytes":
        return lambda body, options: ((body,), options)
    if settings["input"] == "text":
        return lambda body, options: ((body.decode(),), options)
    return unprobed(import_own("tribunal.parameters").json_decoder(function, settings))


def encoder(kind: str) -> Callable[[Any], bytes]:
    """What turns the function's result into bytes."""
    if kind == "json":
        write = import_own("json").JSONEncoder(allow_nan=False).encode
        return unprobed(lambda result: write(result).encode())

    def to_bytes(result: Any) -> bytes:
        if kind == "text" and isinstance(result, str):
            return result.encode()
        if kind == "bytes" and isinstance(result, (bytes, bytearray)):
            return bytes(result)
        raise TypeError(f'it returned {type(result).__name__}; set `io` to "bytes", "text" or "json" to suit')

    return to_bytes


def function_in(module: ModuleType, settings: Settings) -> Any:
    if not settings["function"]:
        raise LookupError(
            f'a whole module needs io = "values"; or name a function, as {settings["module"]}:FUNCTION'
        )
    function = look_up(module, settings["function"])
    if not callable(function):
        raise LookupError(f"{settings['module']} has no function called {settings['function']}")
    return function


def adapt(
    module: ModuleType,
    settings: Settings,
    describe: Callable[[BaseException], bytes] = describe,
    note_use: Callable[[str, object], None] | None = None,
) -> Answerer:
    """The module's function, as one that takes a request and never raises.

    Where the requests are steps, `note_use` is told of each of the implementation's names that they use.
    """
    if settings["output"] == "values":
        adapted: Answerer = import_own("tribunal.values").adapt(module, settings, describe, note_use)
        return adapted
    if settings["input"] == "values":
        raise ValueError('where the input is "values", the output must be "values" too')
    function = function_in(module, settings)
    decode, encode = decoder(function, settings), encoder(settings["output"])

    def answer(body: bytes, options: Json) -> Reply:
        try:
            arguments, named = decode(body, options)
        except Exception as error:
            return b"undecodable", message(f"the input cannot be passed as {settings['input']}: {error}")
        try:
            if wire.stopwatch:
                result = wire.stopwatch.time(function, arguments, named)
            else:
                result = function(*arguments, **named)
        except BaseException as error:
            if abstained := abstention(error):
                return abstained
            if has_begun(function, error) and is_rejection(error, settings["rejects"], module):
                return rejection(error, settings, module)
            return uncaught(error, describe)
        try:
            return b"output", encode(result)
        except Exception as error:
            return b"unencodable", message(f"the result cannot be written as {settings['output']}: {error}")

    return answer


def import_all_needed(settings: Settings) -> None:
    """What calls would import as they go, for a process that is about to be forked many times."""
    if "json" in (settings["input"], settings["output"]):
        import_own("json")
    if settings["input"] == "json":
        import_own("inspect")
        import_own("tribunal.parameters")
    if settings["output"] == "values":
        import_own("tribunal.values.exceptions")
        import_own("tribunal.values.objects")
        import_own("tribunal.values.recipes")
        import_own("tribunal.values.sharing")
        import_own("tribunal.public")
