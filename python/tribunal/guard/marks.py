"""Marks a function so that it says when it is called, by any route. Other code is not slowed."""

from __future__ import annotations

import _frozen_importlib
import sys

from tribunal.boot import FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from types import CodeType, FrameType, ModuleType
    from typing import Any

    # Takes the frame that makes a call, and the call's arguments by their parameters' names.
    Listener = Callable[[FrameType | None, Mapping[str, object]], None]

# The flags of a code object, as the module `inspect` names them.
CO_VARARGS, CO_VARKEYWORDS, CO_GENERATOR, CO_COROUTINE, CO_ASYNC_GENERATOR = 0x4, 0x8, 0x20, 0x80, 0x200
# How marked code is defined and hands on the result, so that it stays the same kind of function.
FORMS = {
    0: ("def", "return {}"),
    CO_GENERATOR: ("def", "return (yield from {})"),
    CO_COROUTINE: ("async def", "return await {}"),
    CO_ASYNC_GENERATOR: ("async def", "async for item in {}: yield item"),
}
PLACEHOLDER = "the mark"


class Mark:
    """What marked code holds as a constant."""

    def __init__(self, code: CodeType, listener: Listener) -> None:
        self.code, self.listener = code, listener

    def enter(self, cells: Any) -> Any:
        """Tell the listener, and give the function as it was."""
        frame = sys._getframe(1)
        self.listener(frame.f_back, frame.f_locals)
        function: Any = FunctionType
        return function(self.code, frame.f_globals, None, None, cells)


def unmarked(code: CodeType) -> CodeType:
    return next((it.code for it in code.co_consts if isinstance(it, Mark)), code)


def marked(code: CodeType, listener_for: Callable[[CodeType], Listener | None]) -> CodeType:
    """The code with a mark on each function in it, itself included, for which there is a listener."""
    if unmarked(code) is not code:
        return code
    constants = [marked(it, listener_for) if type(it) is type(code) else it for it in code.co_consts]
    if any(new is not old for new, old in zip(constants, code.co_consts)):
        code = code.replace(co_consts=tuple(constants))
    listener = listener_for(code)
    return forwarding(Mark(code, listener)) if listener else code


def forwarding(mark: Mark) -> CodeType:
    """Code with the same parameters and free variables as the mark's, which passes them on through it."""
    code, names = mark.code, iter(mark.code.co_varnames)
    positional = [next(names) for _ in range(code.co_argcount)]
    named = [next(names) for _ in range(code.co_kwonlyargcount)]
    rest = [f"*{next(names)}"] if code.co_flags & CO_VARARGS else []
    other_named = [f"**{next(names)}"] if code.co_flags & CO_VARKEYWORDS else []
    parameters = [*positional, *(rest or ["*"] * bool(named)), *named, *other_named]
    if code.co_posonlyargcount:
        parameters.insert(code.co_posonlyargcount, "/")
    arguments = ", ".join([*positional, *rest, *(f"{name}={name}" for name in named), *other_named])
    free = ", ".join(code.co_freevars)
    call = f"{PLACEHOLDER!r}.enter((lambda: [{free}]).__closure__)({arguments})"
    keyword, body = FORMS[code.co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR)]
    source = f"def outer({free}):\n {keyword} inner({', '.join(parameters)}):\n  {body.format(call)}"
    inner = compile(source, code.co_filename, "exec", dont_inherit=True)
    for _ in ("outer", "inner"):
        inner = next(it for it in inner.co_consts if type(it) is type(code))
    constants = tuple(mark if it == PLACEHOLDER else it for it in inner.co_consts)
    return inner.replace(co_consts=constants, co_name=code.co_name, co_firstlineno=code.co_firstlineno)


class MarkedNative:
    """Stands in a module for a function that has no Python code to mark."""

    def __init__(self, function: Any, listener: Listener) -> None:
        self.__function, self.__listener = function, listener
        self.__module__, self.__doc__ = function.__module__, function.__doc__

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        self.__listener(sys._getframe().f_back, {})
        return self.__function(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__function, name)

    def __reduce__(self) -> str:
        return str(self.__function.__name__)


def around_imports(before: Callable[[Any], None], after: Callable[[ModuleType], None]) -> None:
    """Call `before` with the spec of each module that is imported, and `after` with the module."""
    usual = vars(_frozen_importlib)["_load_unlocked"]

    def load(spec: Any) -> Any:
        before(spec)
        module = usual(spec)
        after(module)
        return module

    # Tracebacks and warnings pass over the frames of this file.
    load.__code__ = load.__code__.replace(co_filename=usual.__code__.co_filename)
    vars(_frozen_importlib)["_load_unlocked"] = load
