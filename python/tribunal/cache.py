"""Writes the cache of this package's bytecode, which `start.py` reads. It holds nothing of the user's.

The file is a marshalled index, then the marshalled code of each module, and last the file's own name, which
shows that it is whole. So a start need not copy the code of the modules that it does not import.
"""

from __future__ import annotations

import marshal
import os

from tribunal.boot import COMPILED, SOURCES, compile_own

# How `start.py` begins the name of each file.
PREFIX = "tribunal-bytecode-"
# There is a file for each version of Python and of Tribunal. Only this many of the newest are kept.
KEPT = 16


def pack(ending: bytes) -> bytes:
    """The index gives the start and the end of each module's code, counted back from the end of the file."""
    spans, body = {}, b"".join([*COMPILED.values(), ending])
    start = -len(body)
    for name, code in COMPILED.items():
        spans[name] = (start, start + len(code))
        start += len(code)
    return marshal.dumps(spans) + body


def write(path: str) -> None:
    """Where it cannot be written, each start compiles what it needs, and takes a quarter longer."""
    folder, draft = os.path.dirname(path), f"{path}.{os.getpid()}"
    try:
        if not os.path.isabs(folder):
            return
        os.makedirs(folder, 0o700, exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            COMPILED.update({name: marshal.dumps(compile_own(name)) for name in SOURCES})
            file.write(pack(os.path.basename(path).encode()))
        os.replace(draft, path)
        ours = [it for it in os.scandir(folder) if it.name.startswith(PREFIX)]
        for entry in sorted(ours, key=lambda it: it.stat().st_mtime)[:-KEPT]:
            os.remove(entry)
    except OSError:
        pass
