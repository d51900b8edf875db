"""Hides the ports from the oracle. One that would use a port as its accelerator then runs its own code."""

from __future__ import annotations

import _frozen_importlib
import os
import sys

from tribunal.boot import is_standard, own_imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

    from tribunal.loader import Target
    from tribunal.settings import Port

find_usually = vars(_frozen_importlib)["_find_spec"]
# The real paths of the ports that are named as files, and the dotted names of the others.
hidden: set[str] = set()
# Those of them that the oracle has asked for.
missed: set[str] = set()
loading = False


def find_spec(name: str, *arguments: Any) -> Any:
    """Stands for the function through which every import finds its module."""
    spec = find_usually(name, *arguments)
    if spec is None or own_imports in sys.meta_path:
        return spec
    is_ordinary = not spec.has_location or is_standard(spec.origin)
    if is_ordinary and not loading:  # A call may need any standard module, and cannot be run again with it.
        return spec
    ports = hidden.intersection([name, os.path.realpath(spec.origin) if spec.has_location else None])
    missed.update(ports)
    return None if ports else spec


def load_without(ports: list[Port], oracle: Target) -> ModuleType:
    """Load the oracle as if the ports were not there. A port that it cannot load without stays in sight."""
    global loading
    hidden.clear()
    hidden.update(os.path.realpath(port["file"]) if port["file"] else port["module"] for port in ports)
    vars(_frozen_importlib)["_find_spec"] = find_spec
    while True:
        missed.clear()
        loading = True
        try:
            return oracle.run()
        except Exception:
            if not missed:
                raise
            hidden.difference_update(missed)
        finally:
            loading = False
