"""Describes a function, a class or a whole module so that another process can tell when it is run."""

from __future__ import annotations

import os
import sys

from tribunal.boot import FunctionType, file_of, import_own
from tribunal.delegation import CallGraph
from tribunal.loader import is_generated, is_own, look_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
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


def methods_of(cls: type, home: type) -> list[Any]:
    """The functions in a class, apart from what libraries other than that of `home` put in many classes."""
    package = str(home.__module__).partition(".")[0]
    members = (
        unwrap(getattr(it, "fget", None) or getattr(it, "func", it), name)
        for name, it in list(vars(cls).items())
        if callable(it) or hasattr(type(it), "__get__")
    )
    return [
        it
        for it in members
        if isinstance(it, FunctionType)
        and not is_generated(it.__code__.co_filename)
        and (
            str(it.__globals__.get("__name__")).partition(".")[0] == package
            or is_own(it.__code__.co_filename)
        )
    ]


def functions_of(function: Any) -> list[Any]:
    """The Python functions that are particular to this callable."""
    if isinstance(function, FunctionType):
        return [] if is_generated(function.__code__.co_filename) else [function]
    if isinstance(function, type):
        return methods_of(function, function)
    # A `partial` or a callable object often runs library code that any port may use, such as `re.sub`.
    inner = getattr(function, "func", None) or type(function).__call__
    return [inner] if isinstance(inner, FunctionType) and is_own(inner.__code__.co_filename) else []


def inherited_functions_of(function: Any) -> list[Any]:
    bases = function.__mro__[1:] if isinstance(function, type) else ()
    return [method for base in bases for method in methods_of(base, function)]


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
    # An alias such as `typing.List[int]` can be called, and passes on the name of what it stands for.
    if type(function).__module__ == "typing":
        return None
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
    return bool(is_native_class(member) or functions_of(member) or inherited_functions_of(member))


def place_of(function: Any) -> str | None:
    """What tells a function from any other, in any process."""
    if not isinstance(function, FunctionType):
        return native_name(function)
    code = function.__code__
    return f"{real_path(code.co_filename)}:{code.co_firstlineno}:{code.co_name}"


def home_of(member: object) -> str:
    """The module that defines it. That need not be the one that offers it."""
    return full_name(getattr(member, "__module__", None))


def call_graph(module_name: object) -> CallGraph:
    return CallGraph(str(module_name).partition(".")[0], unwrap)


def workers_of(member: Any, name: str) -> set[str | None]:
    """The places of a function, and of the helpers that do its work."""
    member = unwrap(member, name.rpartition(".")[2])
    graph = call_graph(getattr(member, "__module__", None))
    delegates = graph.delegates([member]) if isinstance(member, FunctionType) else {}
    helpers = [helper for helper, constants in delegates.items() if not constants]
    return {place_of(it) for it in (member, *helpers) if callable(it)}


def describe_member(member: object, name: str, graph: CallGraph) -> Json:
    """`code` and `natives` are what it runs. `uses` are the places of what it may call in other files."""
    member = unwrap(member, name.rpartition(".")[2])
    own = functions_of(member)
    helpers = graph.delegates(own)
    # A method of a base class may serve other classes too.
    is_inherited = dict.fromkeys(inherited_functions_of(member), True)
    is_inherited.update(dict.fromkeys([*own, *helpers], False))
    files = {function.__code__.co_filename for function in own}
    used = {
        place_of(it)
        for function in own
        for it in graph.reach(function)
        if not (isinstance(it, FunctionType) and it.__code__.co_filename in files)
    }
    return {
        "home": home_of(member),
        "natives": list(filter(None, map(native_name, [member, *helpers]))),
        "code": [
            {
                "file": real_path(it.__code__.co_filename),
                "name": it.__code__.co_name,
                "line": it.__code__.co_firstlineno,
                "is_inherited": is_inherited[it],
                "constants": helpers.get(it, {}),
            }
            for it in is_inherited
            if isinstance(it, FunctionType)
        ],
        "uses": list(filter(None, used)),
    }


def describe(module: ModuleType, name: str | None) -> Json:
    """The function or class with this name, or else all of those that the module offers."""
    if name:
        members = {name: look_up(module, name)}
    else:
        names = import_own("tribunal.public").names(module)
        members = {it: vars(module)[it] for it in names if has_behaviour(vars(module)[it])}
    graph = call_graph(module.__name__)
    return {
        "name": module.__name__,
        "module": full_name(module.__name__),
        "python": sys.prefix,
        "function": name,
        "members": {name: describe_member(member, name, graph) for name, member in members.items()},
    }
