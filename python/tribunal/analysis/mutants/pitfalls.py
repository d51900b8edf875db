"""Edits that make an operation work as other languages' do. `mutants/foreign.py` has what they call.

They are not scored, since most change nothing in a given place. An input that does show one is worth a case.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from tribunal.analysis.mutants.literals import characters, spelled
from tribunal.analysis.mutants.source import Edit, Source

OPERATORS = {
    ast.FloorDiv: ("divide", "`//` rounds toward zero"),
    ast.Mod: ("remainder", "`%` keeps its sign"),
}
FUNCTIONS = {
    "len": [("byte_length", "`len` counts bytes")],
    "int": [
        ("plain_int", "`int` reads only plain digits"),
        ("small_int", "`int` has 32 bits"),
        ("floored_int", "`int` rounds down"),
    ],
    "float": [("plain_float", "`float` reads only plain numbers")],
    "round": [("round_away", "`round` takes halves away from zero")],
    "min": [("last_min", "`min` takes the last of equals")],
    "max": [("last_max", "`max` takes the last of equals")],
}
# The methods that know all of Unicode in Python.
KNOW_UNICODE = """casefold isalnum isalpha isdecimal isdigit islower isnumeric isspace isupper lower lstrip
    rstrip split splitlines strip title upper""".split()
OTHER_METHODS = {
    "endswith": ["__contains__"],
    "find": ["rfind"],
    "index": ["rindex"],
    "lstrip": ["strip"],
    "partition": ["rpartition"],
    "rfind": ["find"],
    "rpartition": ["partition"],
    "rsplit": ["split"],
    "rstrip": ["strip"],
    "split": ["rsplit"],
    "startswith": ["__contains__"],
    "strip": ["lstrip", "rstrip"],
}
BLANKS = " \t\n\r\v\f\x1c\x85\xa0"


def pitfalls(source: Source, node: ast.AST) -> Iterator[Edit]:
    return (edit._replace(is_pitfall=True) for edit in operations(source, node))


def operations(source: Source, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
        function, kind = OPERATORS[type(node.op)]
        left, right = (source.code[slice(*source.span(it))] for it in (node.left, node.right))
        yield source.replace(kind, node, f"__foreign__.{function}(({left}), ({right}))")
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        for function, kind in FUNCTIONS.get(node.func.id, ()):
            yield source.replace(kind, node.func, f"__foreign__.{function}")
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        name, end = node.func.attr, source.span(node.func)[1]
        if name in KNOW_UNICODE and not node.args and not node.keywords:
            yield source.wrap(f"`{name}` knows only ASCII", node, "__foreign__.in_ascii(", node.func, ")")
        if name == "replace" and len(node.args) == 2:
            after = source.outer_span(node.args[1])[1]
            yield Edit("`replace` stops at the first", after, after, ", 1")
        if name != "split" or len(node.args) + len(node.keywords) > 1:
            for other in OTHER_METHODS.get(name, ()):
                yield Edit(f"`{name}` is `{other}`", end - len(name), end, other)


def wider_blanks(source: Source, node: ast.Constant) -> Iterator[Edit]:
    """A set of blanks, with each other character that some language takes for one."""
    text = node.value.decode("latin-1") if isinstance(node.value, bytes) else str(node.value)
    spans = characters(source, node)
    is_raw = len(spans) != len(text)
    if text.isspace() and not is_raw:
        for code in (ord(it) for it in BLANKS if it not in text):
            at = spans[-1][1]
            yield Edit(f"{chr(code)!a} is a blank too", at, at, spelled(code), is_pitfall=True)
