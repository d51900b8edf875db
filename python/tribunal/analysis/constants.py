"""Lists the constants in the source of an oracle that has no probes, as a study would. It runs none of it."""

from __future__ import annotations

import ast
import contextlib
import re
import sys
import warnings

from tribunal.loader import find_file
from tribunal.probes import constants, patterns
from tribunal.probes.nodes import is_docstring

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import ConstantsTask
    from tribunal.wire import Json

# With fewer constants than this, a source only wraps the modules that it imports, so those are read too.
WRAPPER = 12
LOOKS_LIKE_PATTERN = re.compile(r"\[.+\]|\w\|\w|\(\?|\\[dswb.]")


def analyze(settings: ConstantsTask) -> Json:
    sys.path.insert(0, settings["dir"])
    warnings.simplefilter("ignore")
    trees = [parse(path) for path in settings["files"] + locate(settings["modules"])]
    readers = [reader for tree in trees for reader in read(tree)]
    if len({value for reader in readers for value in reader.values}) < WRAPPER:
        wrapped = locate([module for tree in trees for module in imports(tree)])
        readers += [reader for path in wrapped for reader in read(parse(path))]
    described = []
    for value in dict.fromkeys(value for reader in readers for value in reader.values):
        if LOOKS_LIKE_PATTERN.search(value.decode("latin-1") if isinstance(value, bytes) else str(value)):
            with contextlib.suppress(re.error, OverflowError, RecursionError):
                described.append(patterns.describe(re.compile(value)))
    return {**constants.describe(readers), "patterns": described}


def read(tree: ast.Module) -> list[constants.Reader]:
    """A reader for each top-level statement and for each function, in the order of the source."""
    tables: dict[str, list[ast.AST]] = {}
    constants.find_tables(tree.body, tables)
    functions = [node for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))]
    statements = sorted({*tree.body, *functions}, key=lambda node: (node.lineno, node.col_offset))
    return [constants.Reader(node, tables, {}) for node in statements if not is_docstring(node)]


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
