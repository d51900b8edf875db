"""Finds this package's cached bytecode, and hands over to `boot.py`.

The bridge runs this file as a script, followed by a call of `run`. Every start compiles it, so it is short.
A file of the user's could shadow any module here, so it imports only what Python has already loaded.
"""

import _imp
import marshal
import os
import sys


def contents(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def run(archive: bytes, name: str, *arguments: object) -> object:
    """Call the `main` of a module in the archive, which holds paths and texts with a NUL after each."""
    folder = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    version = f"{sys.implementation.name}-{sys.hexversion:x}-{_imp.source_hash(0, archive).hex()}"
    path, sources = f"{folder}/tribunal/tribunal-bytecode-{version}", {}
    try:
        with open(path, "rb") as file:
            cache = file.read() if os.fstat(file.fileno()).st_uid == os.geteuid() else b""
        # `cache.py` describes the format.
        spans = marshal.loads(cache) if cache.endswith(os.path.basename(path).encode()) else {}
        compiled = {file: memoryview(cache)[start:end] for file, (start, end) in spans.items()}
        code = marshal.loads(compiled[b"tribunal/boot.py"])
    except (OSError, EOFError, ValueError, TypeError, LookupError, AttributeError):
        parts = archive.split(b"\0")
        sources, compiled = dict(zip(parts[::2], parts[1::2])), {}
        code = compile(sources[b"tribunal/boot.py"], "<tribunal/boot.py>", "exec")
    boot = type(sys)("tribunal.boot")
    exec(code, vars(boot))
    return boot.set_up(boot, sources, compiled, path)(name).main(*arguments)
