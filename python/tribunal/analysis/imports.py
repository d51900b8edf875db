"""Lists the user's own modules that an oracle imports as it loads, or has a statement to import later."""

from __future__ import annotations

import ast
import os
import sys

from tribunal.boot import file_of
from tribunal.loader import Target, is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import Settings


def analyze(settings: Settings) -> list[str]:
    at_start = set(sys.modules)
    entry = file_of(Target(settings).load())
    if not entry or not is_own(entry):
        return []
    loaded = [file_of(module) for name, module in list(sys.modules.items()) if name not in at_start]
    pending = [path for path in loaded if path and path.endswith(".py")] + named_in(entry)
    seen = {os.path.realpath(entry)}
    found = []
    while pending:
        path = pending.pop()
        real = os.path.realpath(path)
        if real not in seen and os.path.isfile(real) and is_own(path):
            seen.add(real)
            found.append(os.path.abspath(path))
            pending += named_in(path)
    return sorted(found)


def named_in(path: str) -> list[str]:
    """Every file that an `import` statement in this one could stand for. Most do not exist."""
    try:
        with open(path, "rb") as file:
            tree = ast.parse(file.read())
    except (SyntaxError, ValueError, NotADirectoryError):  # It cannot be imported, or is in an archive.
        return []
    files = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                files += files_of(alias.name, sys.path)
        elif isinstance(node, ast.ImportFrom):
            package = os.path.normpath(os.path.join(path, *[os.pardir] * node.level))
            for alias in node.names:
                files += files_of(f"{node.module or ''}.{alias.name}", [package] if node.level else sys.path)
    return files


def files_of(dotted_name: str, folders: list[str]) -> list[str]:
    """Where the module, and each package above it, would be in each of the folders."""
    parts = dotted_name.split(".")
    stems = [os.path.join(folder, *parts[: count + 1]) for folder in folders for count in range(len(parts))]
    return [file for stem in stems for file in (f"{stem}.py", os.path.join(stem, "__init__.py"))]
