"""Writes the cache of this package's bytecode, which `boot.py` reads. It holds nothing of the user's."""

from __future__ import annotations

import marshal
import os

from tribunal.boot import CACHE_PREFIX, COMPILED, SOURCES, compile_own

# There is a file for each version of Python and of Tribunal. Only this many of the newest are kept.
KEPT = 16


def write(path: str, archive: bytes) -> None:
    """Where it cannot be written, each start compiles what it needs."""
    folder, draft = os.path.dirname(path), f"{path}.{os.getpid()}"
    try:
        if not os.path.isabs(folder):
            return
        os.makedirs(folder, 0o700, exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            COMPILED.update({name: marshal.dumps(compile_own(name)) for name in SOURCES})
            marshal.dump((archive, COMPILED), file)
        os.replace(draft, path)
        ours = [it for it in os.scandir(folder) if it.name.startswith(CACHE_PREFIX)]
        for entry in sorted(ours, key=lambda it: it.stat().st_mtime)[:-KEPT]:
            os.remove(entry)
    except OSError:
        pass
