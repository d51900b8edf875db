"""Loads a user's function and adapts it to the worker protocol: bytes in, a kind and bytes out."""

from __future__ import annotations

import sys

# `python -c` puts the working directory first, where a user's file could shadow the imports below.
if sys.path[:1] == [""]:
    del sys.path[0]

import builtins
import json
import os

TYPE_CHECKING = False  # Importing `typing` would slow every worker's start.
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, ModuleType
    from typing import Any

    Settings = dict[str, Any]
    Reply = tuple[bytes, bytes]

RUNTIME = f"Python {sys.version.split()[0]}"

# These are crashes. Listing a base class in `rejects` does not make them rejections.
CRASHES = (RecursionError, MemoryError, SystemError, SystemExit, KeyboardInterrupt)


def load_module(settings: Settings) -> ModuleType:
    """Import the module, or run the file as one, with its neighbours importable."""
    if settings["file"] is None:
        sys.path.insert(0, settings["dir"])
        __import__(settings["module"])
        return sys.modules[settings["module"]]

    path = os.path.normpath(settings["file"])
    folder = root = os.path.dirname(path)
    packages: list[str] = []
    while os.path.isfile(os.path.join(root, "__init__.py")) and root != os.path.dirname(root):
        root, package = os.path.split(root)
        packages.insert(0, package)
    if packages:
        sys.path.insert(0, root)
        sys.path.append(folder)
    else:
        sys.path.insert(0, folder)

    stem = os.path.splitext(os.path.basename(path))[0]
    name = ".".join(packages if stem == "__init__" else [*packages, stem])
    source = settings["source"]
    if source is None:
        with open(path, "rb") as file:
            source = file.read()
    code = compile(source, path, "exec", dont_inherit=True)
    if packages and name not in sys.modules and "." not in "".join([*packages, stem]):
        return import_in_package(name, path, code)
    module = type(sys)(name)
    module.__file__ = path
    module.__package__ = ".".join(packages)
    if stem == "__init__":
        module.__path__ = [folder]
    sys.modules.setdefault(name, module)
    exec(code, module.__dict__)
    return module


def stand_in(name: str, path: str, code: CodeType) -> Any:
    """A finder for `sys.meta_path`, with which importing `name` runs `code` in place of its file."""
    from importlib.machinery import ModuleSpec, SourceFileLoader
    from importlib.util import spec_from_file_location

    class Importer(SourceFileLoader):
        def find_spec(self, wanted: str, *_: object) -> ModuleSpec | None:
            return spec_from_file_location(name, path, loader=self) if wanted == name else None

        def get_code(self, _: str) -> CodeType:
            return code

    return Importer(name, path)


def import_in_package(name: str, path: str, code: CodeType) -> ModuleType:
    """Import the module as Python would, its packages first, but run `code` as its body."""
    finder = stand_in(name, path, code)
    sys.meta_path.insert(0, finder)
    try:
        __import__(name)
    finally:
        sys.meta_path.remove(finder)
    return sys.modules[name]


def look_up(holder: object, dotted_name: str) -> Any:
    for name in dotted_name.split("."):
        holder = getattr(holder, name, None)
    return holder


def is_rejection(error: BaseException, names: list[str], module: ModuleType) -> bool:
    """Whether `names` lists the error's class or a base of it, plainly or with its module."""
    classes = type(error).__mro__[: 1 if isinstance(error, CRASHES) else None]
    for name in names:
        home, _, last = name.rpartition(".")
        named = (look_up(module, name), look_up(sys.modules.get(home, builtins), last))
        if any(cls in named or cls.__name__ == name for cls in classes):
            return True
    return False


def describe(error: BaseException) -> bytes:
    """The traceback, without this file's frames and without the middle of a long one."""
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    return message("".join(traceback.format_exception(type(error), error, frames, limit=-20)))


def message(text: object) -> bytes:
    return str(text).encode(errors="backslashreplace")


def refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def decoder(kind: str, function: Callable[..., Any]) -> Callable[[bytes, Settings], tuple[Any, Settings]]:
    """What turns a request into the function's positional and named arguments."""
    if kind == "bytes":
        return lambda body, options: ((body,), options)
    if kind == "text":
        return lambda body, options: ((body.decode(),), options)

    import inspect

    try:
        signature = inspect.signature(function)
    except ValueError:  # Some built-in functions have none.
        signature = inspect.signature(lambda value, **options: None)
    parse = json.JSONDecoder(parse_constant=refuse_constant).decode

    def from_json(body: bytes, options: Settings) -> tuple[Any, Settings]:
        value = parse(body.decode())
        names = [name for name in signature.parameters if name not in options]
        if len(names) > 1 and isinstance(value, dict) and names[0] in value:
            arguments, named = [], dict(**value, **options)
        else:
            arguments, named = [value], options
        # Arguments that do not fit are the adapter's failure, not a TypeError from the function.
        signature.bind(*arguments, **named)
        return arguments, named

    return from_json


def encoder(kind: str) -> Callable[[Any], bytes]:
    """What turns the function's result into bytes."""
    if kind == "json":
        write = json.JSONEncoder(allow_nan=False).encode
        return lambda result: write(result).encode()

    def to_bytes(result: Any) -> bytes:
        if kind == "text" and isinstance(result, str):
            return result.encode()
        if kind == "bytes" and isinstance(result, (bytes, bytearray)):
            return bytes(result)
        raise TypeError(f'it returned {type(result).__name__}; set `io` to "bytes", "text" or "json" to suit')

    return to_bytes


def adapt(module: ModuleType, settings: Settings) -> Callable[[bytes, Settings], Reply]:
    """The module's function, as one that takes a request and never raises."""
    function = look_up(module, settings["function"])
    if not callable(function):
        raise LookupError(f"{settings['module']} has no function called {settings['function']}")
    decode, encode = decoder(settings["input"], function), encoder(settings["output"])

    def answer(body: bytes, options: Settings) -> Reply:
        try:
            arguments, named = decode(body, options)
        except Exception as error:
            return b"undecodable", message(f"the input cannot be passed as {settings['input']}: {error}")
        try:
            result = function(*arguments, **named)
        except NotImplementedError as error:
            return b"abstained", message(error)
        except BaseException as error:
            # With no frame of the function's own, the arguments did not fit and it never began.
            has_begun = not hasattr(function, "__code__") or getattr(error.__traceback__, "tb_next", None)
            if has_begun and is_rejection(error, settings["rejects"], module):
                return b"rejected", message(f"{type(error).__name__}: {error}")
            return b"fault", describe(error)
        try:
            return b"output", encode(result)
        except Exception as error:
            return b"unencodable", message(f"the result cannot be written as {settings['output']}: {error}")

    return answer


def serve(start: Callable[[Settings], Callable[[bytes, Settings], Reply]]) -> None:
    """Speak the protocol. `start` turns the settings in the first `hello` into what answers requests."""
    # The protocol moves to descriptors of its own, out of reach of the function's prints and reads.
    requests, replies = open(os.dup(0), "rb", 1 << 16), open(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    answer = None
    options_text, options = b"", {}
    for line in requests:
        verb, mark, number, length, text = line.split(b" ", 4)
        body = requests.read(int(length))
        if verb == b"run" and answer:
            if text != options_text:
                options_text, options = text, json.loads(text)
            kind, body = answer(body, options)
        else:
            try:
                answer = answer or start(json.loads(body))
                kind, body = b"ready/1", RUNTIME.encode()
            except BaseException as error:
                kind, body = b"fault", describe(error)
        replies.write(b"reply %b %b %b %d\n%bend\n" % (mark, number, kind, len(body), body))
        replies.flush()


if __name__ == "__main__":
    serve(lambda settings: adapt(load_module(settings), settings))
