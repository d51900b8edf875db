"""Finds the keywords that a function takes through `**kwargs`: those that it looks up, and passes on."""

from __future__ import annotations

import ast
import inspect
import textwrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LOOK_UPS = ("get", "pop", "setdefault")

# From 3.13 on, the first call imports modules, and that must happen while only our own imports are possible.
ast.literal_eval("0")


class Call:
    """A call that `**kwargs` is passed on to, with what it gives besides."""

    def __init__(self, function: Any, takes_self: bool, node: ast.Call) -> None:
        self.function, self.takes_self = function, takes_self
        self.positional_count = sum(not isinstance(argument, ast.Starred) for argument in node.args)
        self.keywords = {keyword.arg for keyword in node.keywords}


class Uses:
    """What a function, or a method of `cls`, does with its parameter `**name`."""

    def __init__(self, function: Any, cls: type | None, name: str) -> None:
        self.function, self.cls, self.name = inspect.unwrap(function), cls, name
        self.calls: list[Call] = []
        # The keywords that it looks up, each with the literal that it has in place of a missing one.
        self.keys: dict[str, object] = {}
        # Whether all that it does with them is known.
        self.is_complete = True
        # Whether they are passed on to a function that is not known.
        self.are_lost = False
        self.definition: Any = ast.parse(textwrap.dedent(inspect.getsource(self.function))).body[0]
        for parent in ast.walk(self.definition):
            if isinstance(parent, ast.Call):
                self.read_call(parent)
            elif isinstance(parent, ast.Subscript) and self.is_it(parent.value):
                self.add_key(parent.slice)
            elif isinstance(parent, ast.Compare) and self.is_it(parent.comparators[0]):
                self.add_key(parent.left)
            elif not isinstance(parent, (ast.keyword, ast.Attribute, ast.If, ast.UnaryOp, ast.BoolOp)):
                self.is_complete &= not any(map(self.is_it, ast.iter_child_nodes(parent)))

    def is_it(self, node: object) -> bool:
        return isinstance(node, ast.Name) and node.id == self.name

    def add_key(self, key: ast.expr, default: ast.expr | None = None) -> None:
        if isinstance(key, ast.Constant) and isinstance(key.value, str):
            self.keys.setdefault(key.value, getattr(default, "value", None))
        else:
            self.is_complete = False

    def read_call(self, node: ast.Call) -> None:
        if isinstance(node.func, ast.Attribute) and self.is_it(node.func.value):
            if node.func.attr in LOOK_UPS and node.args:
                self.add_key(
                    node.args[0], next((it for it in node.args[1:] if type(it) is ast.Constant), None)
                )
            else:
                self.is_complete = False
        for keyword in node.keywords:
            if self.is_it(keyword.value):
                callee = None if keyword.arg else self.resolve(node.func)
                self.calls += [Call(*callee, node)] if callee else []
                self.is_complete &= callee is not None
                self.are_lost |= callee is None and not keyword.arg
        self.is_complete &= not any(map(self.is_it, node.args))

    def resolve(self, node: ast.expr) -> tuple[Any, bool] | None:
        """What an expression names, and whether a call through it is given `self` unseen."""
        own = [argument.arg for argument in self.definition.args.posonlyargs + self.definition.args.args][:1]
        if isinstance(node, ast.Name):
            if node.id in own and self.cls:
                return self.cls, False
            is_global = node.id not in self.function.__code__.co_varnames
            found = self.function.__globals__.get(node.id) if is_global else None
            return None if found is None else (found, False)
        if not isinstance(node, ast.Attribute):
            return None
        holders: list[Any] = []
        if self.cls and ast.unparse(node.value).startswith("super("):
            home = self.function.__qualname__.split(".")[-2]
            names = [base.__name__ for base in self.cls.__mro__]
            holders = [base for base in self.cls.__mro__[names.index(home) + 1 :] if node.attr in vars(base)]
        elif self.cls and ast.unparse(node.value) in own:
            holders = [self.cls]
        elif outer := self.resolve(node.value):
            found = getattr(outer[0], node.attr, None)
            return None if found is None else (found, False)
        if not holders or not hasattr(holders[0], node.attr):
            return None
        stored = inspect.getattr_static(holders[0], node.attr)
        return getattr(holders[0], node.attr), inspect.isfunction(stored)
