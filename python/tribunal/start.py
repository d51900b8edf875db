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
    parts = archive.split(b"\0")
    sources = dict(zip(parts[::2], parts[1::2]))
    folder = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    version = f"{sys.implementation.name}-{sys.hexversion:x}-{_imp.source_hash(0, archive).hex()}"
    path = f"{folder}/tribunal/tribunal-bytecode-{version}"
    try:
        with open(path, "rb") as file:
            compiled = marshal.loads(file.read()) if os.fstat(file.fileno()).st_uid == os.geteuid() else {}
        code = marshal.loads(compiled[b"tribunal/boot.py"])
    except (OSError, EOFError, ValueError, TypeError, LookupError):
        compiled, code = {}, compile(sources[b"tribunal/boot.py"], "<tribunal/boot.py>", "exec")
    boot = type(sys)("tribunal.boot")
    exec(code, vars(boot))
    return boot.set_up(boot, sources, compiled, path)(name).main(*arguments)
