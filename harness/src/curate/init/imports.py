"""Lists the user's own modules that an oracle imports.

It is loaded in the oracle's own process, where the oracle's folder comes first on `sys.path`. So it imports
only what no file there can shadow.
"""

from __future__ import annotations

import _ast
import os
import sys

STANDARD_LIBRARY = os.path.join(os.path.dirname(os.path.realpath(os.__file__)), "")


def own_imports(oracle_file: str) -> list[str]:
    """What loading the oracle imported, and what the `import` statements in those files may import later."""
    names = set(sys.modules) - {"sitecustomize", "usercustomize"}
    loaded = [getattr(sys.modules[name], "__file__", None) for name in names]
    pending = [path for path in loaded if isinstance(path, str) and path.endswith(".py")]
    pending += named_in(oracle_file)
    seen = {os.path.realpath(oracle_file)}
    found = []
    while pending:
        path = pending.pop()
        real = os.path.realpath(path)
        if real not in seen and os.path.isfile(real) and not is_installed(real):
            seen.add(real)
            found.append(os.path.abspath(path))
            pending += named_in(path)
    return sorted(found)


def is_installed(path: str) -> bool:
    parts = path.split(os.sep)
    return path.startswith(STANDARD_LIBRARY) or "site-packages" in parts or "dist-packages" in parts


def named_in(path: str) -> list[str]:
    """Every file that an `import` statement in this one could stand for. Most do not exist."""
    try:
        with open(path, "rb") as file:
            nodes = [compile(file.read(), path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)]
    except (SyntaxError, ValueError):  # This Python cannot import it either.
        return []
    files = []
    while nodes:
        node = nodes.pop()
        if isinstance(node, list):
            nodes += node
        elif isinstance(node, _ast.Import):
            for alias in node.names:
                files += files_of(alias.name, sys.path)
        elif isinstance(node, _ast.ImportFrom):
            package = os.path.normpath(os.path.join(path, *[os.pardir] * node.level))
            for alias in node.names:
                files += files_of(f"{node.module or ''}.{alias.name}", [package] if node.level else sys.path)
        elif isinstance(node, _ast.AST):
            nodes += vars(node).values()
    return files


def files_of(dotted_name: str, folders: list[str]) -> list[str]:
    """Where the module, and each package above it, would be in each of the folders."""
    parts = dotted_name.split(".")
    stems = [os.path.join(folder, *parts[: count + 1]) for folder in folders for count in range(len(parts))]
    return [file for stem in stems for file in (f"{stem}.py", os.path.join(stem, "__init__.py"))]
