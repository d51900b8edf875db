"""Lists the constants in an oracle's Python source, for the fuzzer's dictionary. It runs none of it."""

from __future__ import annotations

import ast
import re
import sys
from typing import Any

from tribunal.analysis.integers import integer
from tribunal.loader import find_file

# With fewer constants than this, a source only wraps the modules that it imports, so those are read too.
WRAPPER = 12
# How many of a global's constants are repeated where it is used.
NEIGHBOURS = 16

REGEX_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[tnrfv])")


def fragments(pattern: str) -> list[str]:
    """The literal parts of a regular expression, its counts, and the characters at its ranges' edges."""
    text = REGEX_ESCAPE.sub(lambda found: found.group().encode().decode("unicode_escape"), pattern)
    edges = [
        chr(code)
        for low, high in re.findall(r"(?s)(.)-([^\]])", text)
        for code in (ord(low) - 1, ord(low), ord(high), ord(high) + 1)
        if low < high and 0 <= code <= sys.maxunicode
    ]
    literals = re.split(
        r"(?s)\[(?:\\.|[^\]\\])*\]|\(\?(?:P<\w+>|<?[:=!])|\\[a-zA-Z]|\{[0-9,]+\}|[|()*+?^$]", text
    )
    counts = [count for repeat in re.findall(r"\{([0-9,]+)\}", text) for count in repeat.split(",")]
    return edges + [re.sub(r"\\(.)", r"\1", literal) for literal in literals] + counts


def spellings(node: ast.AST) -> list[bytes]:
    """A string, bytes or a number, as the bytes that would stand in an input.

    So is a keyword argument's name, since schemas are often written as `table(key=...)`.
    """
    if isinstance(node, ast.keyword):
        return [node.arg.encode()] if node.arg else []
    if (number := integer(node)) is not None:
        return [b"%d" % number]
    if not isinstance(node, ast.Constant) or not isinstance(node.value, (bytes, str, float)):
        return []
    encoding = "latin-1" if isinstance(node.value, bytes) else "utf-8"
    text = node.value.decode(encoding) if isinstance(node.value, bytes) else str(node.value)
    is_pattern = re.search(r"\[.+\]|\w\|\w|\(\?|\\[dswb.]", text)
    parts = [part.encode(encoding, "ignore") for part in (fragments(text) if is_pattern else [text])]
    return [part for part in parts if part]


def in_order(root: ast.AST) -> list[ast.expr | ast.keyword]:
    """Every expression and keyword but docstrings, as they stand in the source."""
    docstrings = {node.value for node in ast.walk(root) if isinstance(node, ast.Expr)}
    nodes = [node for node in ast.walk(root) if isinstance(node, (ast.expr, ast.keyword))]
    return sorted(
        (node for node in nodes if node not in docstrings), key=lambda node: (node.lineno, node.col_offset)
    )


def keys(node: ast.AST) -> list[bytes]:
    """The keys of a dict, or the keywords of a call."""
    members = node.keys if isinstance(node, ast.Dict) else node.keywords if isinstance(node, ast.Call) else []
    return [key for member in members if member for key in spellings(member)]


def constants(tree: ast.Module) -> list[bytes]:
    """They keep their order, since a key's values tend to follow it. A global's name stands for its own."""
    named: dict[str, list[bytes]] = {}
    found: list[bytes] = []
    for statement in tree.body:
        start, nodes = len(found), in_order(statement)
        for node in nodes:
            found += named.get(node.id, []) if isinstance(node, ast.Name) else keys(node) or spellings(node)
        if isinstance(statement, (ast.Assign, ast.AnnAssign)) and isinstance(nodes[0], ast.Name):
            own = keys(statement.value) if statement.value else []
            named[nodes[0].id] = (own or found[start:])[:NEIGHBOURS]
    return found


def parse(path: str) -> ast.Module:
    """A file that is not Python to this interpreter has no constants."""
    try:
        with open(path, "rb") as file:
            return ast.parse(file.read())
    except (OSError, SyntaxError, ValueError):
        return ast.parse("")


def locate(modules: list[str]) -> list[str]:
    """The sources of the modules."""
    return [path for path in map(find_file, modules) if path and path.endswith(".py")]


def imports(tree: ast.AST) -> list[str]:
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.append(node.module)
    return [module for module in modules if module not in ("__future__", "typing", "collections.abc")]


def analyze(oracle: dict[str, Any]) -> list[list[int]]:
    """The constants of `files` and of `modules`, each as its bytes."""
    sys.path.insert(0, oracle["dir"])
    trees = [parse(path) for path in oracle["files"] + locate(oracle["modules"])]
    found = [constant for tree in trees for constant in constants(tree)]
    if len(set(found)) < WRAPPER:
        wrapped = locate([module for tree in trees for module in imports(tree)])
        found += [constant for path in wrapped for constant in constants(parse(path))]
    return [list(constant) for constant in found]
