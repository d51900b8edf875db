"""Turns an annotation into a hint.

The user's `typing` may not be ours, so its objects are known by their names and attributes.
"""

from __future__ import annotations

import builtins
import inspect
import os
import sys
from functools import cache

from tribunal.analysis import signatures
from tribunal.analysis.typed import hints
from tribunal.boot import STANDARD_NAMES, OwnImports, file_of, import_own
from tribunal.loader import find_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from tribunal.analysis.typed.hints import Hint
    from tribunal.values.implementation import Implementation

# A type that holds itself is opaque where it is met inside itself for this many times.
MAX_REPEATS = 2
# These keep one hint small, however its aliases nest.
MAX_DEPTH, MAX_PARTS = 30, 2000
TYPING_MODULES = ("typing", "typing_extensions", "_typeshed")
# The standard modules whose types `hints` knows by name. Others have classes of those names, as `ast` does.
HINTED_MODULES = frozenset(
    """_collections_abc _datetime _decimal _pydatetime _pydecimal builtins collections collections.abc
    dataclasses datetime decimal fractions numbers types
    _io array io os pathlib pathlib._local re uuid""".split()
).union(TYPING_MODULES)
ARRAYS = ("ndarray", "NDArray", "ArrayLike")
# This stands for a name that nothing defines.
UNKNOWN = object()


@cache
def lazily(name: str) -> Any:
    """One of this folder's modules that a plain function does not need."""
    return import_own(f"{__package__}.{name}")


class Scope:
    """Where an annotation was written: a module, its file or stub, and the names that it has at run time."""

    def __init__(self, module: str, path: str | None, names: dict[str, Any]) -> None:
        self.module, self.path, self.names = module, path, names

    def including(self, names: dict[str, Any]) -> Scope:
        return Scope(self.module, self.path, {**self.names, **names}) if names else self


class Form:
    """A standard type by name, or any other type, with what stands in its brackets if it has any."""

    def __init__(self, origin: Any, arguments: Sequence[Any] | None = None) -> None:
        self.origin, self.arguments = origin, arguments


class Alias:
    """A type that is read only when it is needed. `parameters` are the names of its type variables."""

    def __init__(self, value: Any, scope: Scope, parameters: Sequence[str] = ()) -> None:
        self.value, self.scope, self.parameters = value, scope, parameters


def module_scope(name: str) -> Scope:
    module = sys.modules.get(name)
    return Scope(name, file_of(module), getattr(module, "__dict__", {}))


def scope_of(function: Any, cls: type | None = None) -> Scope:
    """The scope of the annotations of a function or a class, or of a method of `cls`."""
    function = inspect.unwrap(function)
    names = getattr(function, "__globals__", {})
    scope = module_scope(getattr(function, "__module__", ""))
    if "__file__" in names:
        scope = Scope(names["__name__"], names["__file__"], names)
    for holder in (cls, function):
        variables = getattr(holder, "__type_params__", ())
        scope = scope.including({it.__name__: it for it in variables} if isinstance(variables, tuple) else {})
    return scope


@cache
def stub_file(module: str) -> str | None:
    """The stub beside a module or in a `NAME-stubs` package, or else the source of a native module."""
    package, *inner = module.split(".")
    stems = [os.path.join(folder, f"{package}-stubs", *inner) for folder in sys.path]
    paths = [stem + ending for stem in stems for ending in (".pyi", "/__init__.pyi")]
    if path := file_of(sys.modules[module]) if module in sys.modules else find_file(module):
        folder, file = os.path.split(path)
        stem = os.path.join(folder, file.partition(".")[0])
        paths = [f"{stem}.pyi", *paths, *([f"{stem}.py"] if file.endswith(".so") else [])]
    elif inner and (path := stub_file(module.rpartition(".")[0])):
        paths.insert(0, os.path.join(os.path.dirname(path), f"{inner[-1]}.pyi"))
    return next(filter(os.path.isfile, paths), None)


def is_standard_name(module: str) -> bool:
    package = module.partition(".")[0]
    if package in TYPING_MODULES or package in sys.builtin_module_names:
        return True
    return package in STANDARD_NAMES and not (package in sys.modules and OwnImports.is_users(package))


def is_type_form(value: object) -> bool:
    """Whether it is only a way to write a type, as `list[int]` is, even if it can be called."""
    cls = type(value)
    return (
        cls.__module__ in TYPING_MODULES and not isinstance(value, type) or issubclass(cls, type(list[int]))
    )


def is_typed_dict(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, dict) and hasattr(value, "__total__")


class Reader:
    """Reads the annotations of one function, or of the class `cls` and its methods."""

    def __init__(self, implementation: Implementation, classes: dict[str, type], cls: type | None) -> None:
        self.implementation, self.classes, self.cls = implementation, classes, cls
        # The types that hold the one being read.
        self.holders: list[object] = []
        # The hints that an alias has been given for its type variables.
        self.bindings: dict[str, Hint] = {}
        # The constrained type variables in the last annotation, each with the number of its constraints.
        self.variables: dict[str, int] = {}
        # The index of the one constraint that a variable is taken to stand for.
        self.chosen: dict[str, int] = {}
        self.parts = 0

    def hint(self, annotation: object, scope: Scope) -> Hint:
        self.parts, self.variables = 0, {}
        return self.read(annotation, scope)

    def hint_and_choices(self, annotation: object, scope: Scope) -> tuple[Hint, dict[str, list[Hint]]]:
        """Also gives, for each constrained type variable, the hint under each of its constraints."""
        hint = self.hint(annotation, scope)
        choices: dict[str, list[Hint]] = {}
        for name, count in self.variables.items():
            for index in range(count):
                self.chosen = {name: index}
                choices.setdefault(name, []).append(self.hint(annotation, scope) or hints.ANY)
        self.chosen = {}
        return hint, choices

    def read(self, annotation: Any, scope: Scope) -> Hint:
        self.parts += 1
        repeats = sum(it is annotation for it in self.holders)
        if repeats >= MAX_REPEATS or len(self.holders) >= MAX_DEPTH or self.parts > MAX_PARTS:
            return hints.OPAQUE
        self.holders.append(annotation)
        try:
            return self.read_unguarded(annotation, scope)
        except Exception:  # An annotation may be any object, or any text.
            return None
        finally:
            self.holders.pop()

    def read_unguarded(self, it: Any, scope: Scope) -> Hint:
        kind = type(it).__name__
        if it is None:
            return "none"
        if it is getattr(sys.modules.get("numpy._typing"), "ArrayLike", None):
            return self.standard("ArrayLike", None, scope)
        if isinstance(it, str):
            if it in scope.names or (it in hints.SCALARS and hasattr(builtins, it)):
                return self.read(scope.names.get(it, Form(it)), scope)
            return self.read(lazily("source").evaluate_text(it, scope), scope)
        if isinstance(it, Form):
            return self.apply(it.origin, it.arguments, scope)
        if isinstance(it, Alias) or kind == "TypeAliasType":
            return self.apply(it, None, scope)
        if kind == "ForwardRef":
            home = getattr(it, "__forward_module__", None)
            return self.read(it.__forward_arg__, module_scope(home) if home else scope)
        if kind == "TypeVar":
            limits = it.__constraints__ or [it.__bound__ or object]
            return self.apply("TypeVar", [it.__name__, *limits], self.home(it, scope))
        if kind == "TypeVarTuple":
            return hints.ANY
        if kind == "GenericAlias" and getattr(it, "__unpacked__", False):
            return hints.unpacked(self.apply(it.__origin__, it.__args__, scope))
        if kind == "InitVar":
            return self.read(it.type, scope)
        if hasattr(it, "__supertype__"):
            return self.read(it.__supertype__, scope)
        if hasattr(it, "__metadata__"):
            return self.read(it.__origin__, scope)
        if kind in ("UnionType", "Union"):
            return self.apply("Union", it.__args__, scope)
        if is_type_form(it) and hasattr(it, "__origin__"):
            return self.apply(it.__origin__, getattr(it, "__args__", None), scope)
        return self.apply(it, None, scope) if isinstance(it, type) or is_type_form(it) else None

    def apply(self, origin: Any, arguments: Sequence[Any] | None, scope: Scope) -> Hint:
        """The hint for `origin[arguments]`, or for `origin` alone."""
        if isinstance(origin, Form):
            origin, arguments = origin.origin, origin.arguments or arguments
        if isinstance(origin, str):
            return self.standard(origin, arguments, scope)
        if isinstance(origin, Alias):
            return self.substitute(origin, arguments, scope)
        if type(origin).__name__ == "TypeAliasType":
            return self.substitute(lazily("source").type_statement(origin), arguments, scope)
        if is_type_form(origin) and hasattr(origin, "__args__"):
            variables = [it.__name__ for it in origin.__parameters__]
            return self.substitute(Alias(origin, scope, variables), arguments, scope)
        if is_type_form(origin):
            return self.standard(origin._name, arguments, scope)
        return self.of_class(origin, arguments, scope) if isinstance(origin, type) else None

    def substitute(self, alias: Alias, arguments: Sequence[Any] | None, scope: Scope) -> Hint:
        outer = self.bindings
        self.bindings = {name: self.read(it, scope) for name, it in zip(alias.parameters, arguments or ())}
        try:
            return self.read(alias.value, alias.scope)
        finally:
            self.bindings = outer

    def standard(self, name: str, arguments: Sequence[Any] | None, scope: Scope) -> Hint:
        given = list(arguments or ())
        if name == "Self":
            return self.read(self.cls, scope) if self.cls else None
        if name == "Literal":
            return hints.union(self.literals(given, scope))
        if name == "Callable":
            return self.function(given, scope)
        if name in ARRAYS:
            return lazily("arrays").hint(name, given)
        if name == "AnyStr":
            return self.variable(name, [bytes, str], scope)
        if name == "TypeVar":
            return self.variable(given[0], given[1:], scope)
        if name == "TypedDict":
            return hints.record([(key, self.read(it, scope), is_required) for key, it, is_required in given])
        if hints.CONTAINERS.get(name) == "tupleof" and arguments is not None and ... not in given:
            return hints.tuple_of([self.read(it, scope) for it in given if it != ()])
        return hints.standard(name, [self.read(it, scope) for it in given if it is not ...])

    def function(self, given: list[Any], scope: Scope) -> Hint:
        """`given` has the parameters, in a list or not, and then the result."""
        *parameters, result = given or [..., object]
        if parameters and isinstance(parameters[0], (list, tuple)):
            parameters = list(parameters[0])
        kinds = {type(parameter).__name__ for parameter in parameters}
        is_unknown = UNKNOWN in parameters or kinds & {"ellipsis", "ParamSpec", "_ConcatenateGenericAlias"}
        known = None if is_unknown else [self.read(parameter, scope) for parameter in parameters]
        return hints.function(known, self.read(result, scope))

    def variable(self, name: str, limits: list[Any], scope: Scope) -> Hint:
        """`limits` has the variable's constraints, or else its bound alone."""
        if bound := self.bindings.get(name):
            return bound
        if len(limits) > 1:
            self.variables[name] = len(limits)
        return self.standard("Union", [limits[self.chosen[name]]] if name in self.chosen else limits, scope)

    def literals(self, values: list[Any], scope: Scope) -> list[Hint]:
        plain = [it for it in values if type(it) in (type(None), bool, int, float, str, bytes, tuple)]
        texts = list(filter(None, (signatures.argument(it, self.implementation) for it in plain)))
        nested = [self.read(it, scope) for it in values if isinstance(it, Alias) or is_type_form(it)]
        return [{"literal": texts} if texts else hints.OPAQUE, *nested]

    def of_class(self, cls: type, arguments: Sequence[Any] | None, scope: Scope) -> Hint:
        if is_typed_dict(cls):
            return self.substitute(lazily("classes").typed_dict(cls, scope), arguments, scope)
        concrete = {
            name: it
            for name, it in self.classes.items()
            if not inspect.isabstract(it) and not getattr(it, "_is_protocol", False)
        }
        names = [name for name, it in concrete.items() if it is cls][:1]
        if not names and is_standard_name(cls.__module__):
            return self.standard(cls.__name__ if cls.__module__ in HINTED_MODULES else "", arguments, scope)
        if not names and cls.__module__ == "numpy":
            return self.standard(cls.__name__, arguments, scope)
        if not names and getattr(cls, "_is_protocol", False):
            if name := hints.protocol({name for name in vars(cls) if inspect.isfunction(vars(cls)[name])}):
                return self.standard(name, None, scope)
        # A base class that calls cannot build stands for those of its subclasses that they can.
        names = names or [name for name, it in concrete.items() if cls in it.__mro__]
        return hints.union([{"object": name} for name in names]) or hints.OPAQUE

    @staticmethod
    def home(definition: Any, otherwise: Scope) -> Scope:
        """The scope of the module that made this, if it says which."""
        module = definition.__module__
        return module_scope(module) if module in sys.modules and module not in TYPING_MODULES else otherwise
