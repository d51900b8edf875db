"""Finds the file that a module's name stands for, if it is one of the user's own in the current folder."""

from __future__ import annotations

import os
import sys

from tribunal.loader import find_file, is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import Settings


def analyze(settings: Settings) -> str | None:
    sys.path.insert(0, settings["dir"])
    path = find_file(settings["module"])
    stem = os.path.join(settings["dir"], *settings["module"].split("."))
    return path if path and is_own(path) and path.startswith((f"{stem}.", f"{stem}/")) else None
