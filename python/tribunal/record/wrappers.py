"""What stands in for the oracle's functions while they are recorded. Each behaves as its function does."""

from __future__ import annotations

import sys
from _thread import _local, allocate_lock
from types import FunctionType, MethodType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    # Takes a call's arguments before it is made.
    Listener = Callable[[tuple[Any, ...], dict[str, Any]], "Sequel | None"]

# Warnings leave a frame out of their `stacklevel` if its file is named much like the import machinery's.
FILE_NAME = "<tribunal/record, hidden like importlib._bootstrap>"
COPIED = (
    "__module__",
    "__name__",
    "__qualname__",
    "__doc__",
    "__defaults__",
    "__kwdefaults__",
    "__type_params__",
)
# From this depth on, the limit on recursion is raised for the frames of ours that lie between the oracle's.
DEEP = 16


class Sequel:
    """What a listener has to do with the rest of a call. None of its methods may raise."""

    def returned(self, result: object) -> None:
        raise NotImplementedError

    def raised(self, error: BaseException) -> None:
        raise NotImplementedError


class State(_local):
    # How many of the oracle's functions this thread is inside.
    depth = 0


state, limit_lock = State(), allocate_lock()


def change_recursion_limit(change: int) -> None:
    with limit_lock:
        try:
            sys.setrecursionlimit(sys.getrecursionlimit() + change)
        except RecursionError:  # The oracle has lowered the limit meanwhile.
            pass


def wrap(function: Any, listener: Listener) -> Any:
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True  # For pytest.
        depth, sequel = state.depth, None
        state.depth = depth + 1
        room = depth and not depth % DEEP and DEEP
        try:
            if not depth:
                sequel = listener(arguments, keywords)
            elif room:
                change_recursion_limit(room)
            result = function(*arguments, **keywords)
            if sequel:
                sequel.returned(result)
            return result
        except BaseException as error:
            if sequel:
                sequel.raised(error)
            # From Python 3.11 on, this takes our frame out of the traceback.
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise
        finally:
            state.depth = depth
            if room:
                change_recursion_limit(-room)

    wrapper.__code__ = wrapper.__code__.replace(co_filename=FILE_NAME)
    if type(function) is not FunctionType:
        return proxy(function, wrapper)
    for name in COPIED:
        if hasattr(function, name):
            setattr(wrapper, name, getattr(function, name))
    annotations = "__annotate__" if sys.version_info >= (3, 14) else "__annotations__"
    setattr(wrapper, annotations, getattr(function, annotations))
    vars(wrapper).update(vars(function), __wrapped__=function)
    return wrapper


def proxy(function: Any, wrapper: Any) -> Any:
    """For a callable of another kind, such as a native or a cached function, which may have methods."""
    members = {
        "__call__": staticmethod(wrapper),
        "__getattr__": staticmethod(lambda name: getattr(function, name)),
        "__repr__": staticmethod(function.__repr__),
        "__reduce__": lambda self: function.__qualname__,
        "__doc__": function.__doc__,
        "__module__": getattr(function, "__module__", None),
        "__wrapped__": staticmethod(getattr(function, "__wrapped__", function)),
    }
    if hasattr(type(function), "__get__"):
        members["__get__"] = lambda self, holder, owner=None: (
            self if holder is None else MethodType(self, holder)
        )
    return type(type(function).__name__, (), members)()
