"""Loads the package as the bridge does, from sources in memory, and gives its tests oracles to look at."""

import itertools
import os
import tempfile
import textwrap
import types
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = {str(path.relative_to(ROOT)).encode(): path.read_bytes() for path in ROOT.glob("tribunal/**/*.py")}

os.environ["TRIBUNAL_SUPERVISOR"] = ""  # So no cache is written.
boot = types.ModuleType("tribunal.boot")
exec(SOURCES[b"tribunal/boot.py"], vars(boot))
import_own = boot.set_up(boot, SOURCES, {}, "")
numbers = itertools.count()


def own(name):
    return import_own(f"tribunal.{name}")


def oracle(test, source, function="f"):
    """The settings of a function from text to text, in a new module that lasts as long as the test."""
    folder = tempfile.TemporaryDirectory()
    test.addCleanup(folder.cleanup)
    path = Path(folder.name).resolve() / f"oracle_{next(numbers)}.py"
    path.write_text(textwrap.dedent(source))
    return {
        **{"dir": str(path.parent), "file": str(path), "module": path.stem, "function": function},
        **{"input": "text", "output": "text", "code": [], "used_names": [], "options": [], "rejects": []},
        **{"ports": [], "kept": [], "left_out": []},
    }
