"""Describes a function, a class or a whole module so that another process can tell when it is run."""

from __future__ import annotations

import os
import sys

from tribunal.boot import FunctionType, file_of, import_own
from tribunal.loader import is_generated, is_own, look_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any

    from tribunal.wire import Json

# The classes of what an extension type holds as its methods and its constructor.
NATIVE_METHODS = (type(str.join), type(str.__len__), type(len))
MAX_WRAPPERS = 100

real_paths: dict[str, str] = {}


def real_path(path: str) -> str:
    if path.startswith("<"):
        # Another Python has a frozen module of the same name.
        return f"{path} of {sys.prefix}"
    path = os.path.abspath(path)
    if path not in real_paths:
        real_paths[path] = os.path.realpath(path)
    return real_paths[path]


def unwrap(function: Any, name: str) -> Any:
    """The function inside any decorators. A decorator's own code may well serve the candidate too."""
    for _ in range(MAX_WRAPPERS):
        inner = getattr(function, "__wrapped__", None) or getattr(function, "__func__", None)
        if inner is None and isinstance(function, FunctionType) and function.__code__.co_name != name:
            cells = (cell for cell in function.__closure__ or () if cell != type(cell)())
            held = (cell.cell_contents for cell in cells if isinstance(cell.cell_contents, FunctionType))
            inner = next((it for it in held if it.__name__ == name), None)
        if inner is None:
            break
        function = inner
    return function


def methods_of(cls: type, home: type) -> list[CodeType]:
    """The code in a class, apart from what libraries other than that of `home` put in many classes."""
    package = str(home.__module__).partition(".")[0]
    members = (
        unwrap(getattr(it, "fget", None) or getattr(it, "func", it), name)
        for name, it in list(vars(cls).items())
        if callable(it) or hasattr(type(it), "__get__")
    )
    return [
        it.__code__
        for it in members
        if isinstance(it, FunctionType)
        and not is_generated(it.__code__.co_filename)
        and (
            str(it.__globals__.get("__name__")).partition(".")[0] == package
            or is_own(it.__code__.co_filename)
        )
    ]


def code_of(function: Any) -> list[CodeType]:
    """The Python code that is particular to this callable."""
    if isinstance(function, FunctionType):
        return [] if is_generated(function.__code__.co_filename) else [function.__code__]
    if isinstance(function, type):
        return methods_of(function, function)
    # A `partial` or a callable object often runs library code that any port may use, such as `re.sub`.
    inner = getattr(function, "func", None) or type(function).__call__
    return code_of(inner) if isinstance(inner, FunctionType) and is_own(inner.__code__.co_filename) else []


def inherited_code_of(function: Any) -> list[CodeType]:
    bases = function.__mro__[1:] if isinstance(function, type) else ()
    return [code for base in bases for code in methods_of(base, function)]


def is_native_class(cls: type) -> bool:
    """A class in Python may borrow native methods, but they then belong to another class."""
    methods = (it for it in vars(cls).values() if isinstance(it, NATIVE_METHODS))
    return any(
        getattr(it, "__objclass__", None) is cls or getattr(it, "__self__", None) is cls for it in methods
    )


def full_name(module: str | None, name: str = "") -> str:
    """A name that tells apart two installations of one module, such as its versions in two virtualenvs."""
    path = file_of(sys.modules[module]) if module in sys.modules else None
    return f"{real_path(path) if path else sys.prefix}:{module}:{name}"


def native_name(function: Any) -> str | None:
    """The full name of a function or class that is not written in Python. An object's method has none."""
    if isinstance(function, type):
        return full_name(function.__module__, function.__qualname__) if is_native_class(function) else None
    owner = getattr(function, "__self__", None)
    if isinstance(function, FunctionType) or not (owner is None or isinstance(owner, type(sys))):
        return None
    name = getattr(function, "__qualname__", None)
    return name and full_name(getattr(function, "__module__", None), name)


def has_behaviour(member: object) -> bool:
    """False for what a port may share even if a case names it: a constant, an exception or a plain record."""
    if not isinstance(member, type):
        return callable(member)
    if issubclass(member, BaseException):
        return False
    return bool(is_native_class(member) or code_of(member) or inherited_code_of(member))


def describe_member(member: object, name: str) -> Json:
    member = unwrap(member, name.rpartition(".")[2])
    return {
        "native": native_name(member),
        "code": [
            {
                "file": real_path(code.co_filename),
                "name": code.co_name,
                "line": code.co_firstlineno,
                "is_inherited": is_inherited,
            }
            for is_inherited, codes in ((False, code_of(member)), (True, inherited_code_of(member)))
            for code in codes
        ],
    }


def describe(module: ModuleType, name: str | None) -> Json:
    """The function or class with this name, or else all of those that the module offers."""
    if name:
        members = {name: look_up(module, name)}
    else:
        names = import_own("tribunal.public").names(module)
        members = {it: vars(module)[it] for it in names if has_behaviour(vars(module)[it])}
    path = file_of(module)
    return {
        "file": path and os.path.abspath(path),
        "module": full_name(module.__name__),
        "is_whole_module": not name,
        "members": {name: describe_member(member, name) for name, member in members.items()},
    }
