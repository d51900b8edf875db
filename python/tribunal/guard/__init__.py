"""Keeps a candidate from running the oracle's function or class, which would compare the oracle with itself.

The oracle's process describes it, with `identity.py`. The candidate's process marks that code if it is ever
loaded there, and so does any Python that the candidate starts.
"""

from __future__ import annotations

import os

from tribunal.guard.watch import Guard
from tribunal.guard.whole_module import ModuleGuard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.wire import Json


def start(oracle: Json, candidate_module: str, hook_folder: str) -> Guard:
    return (Guard if oracle["function"] else ModuleGuard)(oracle, candidate_module, hook_folder)


def extend_to_children(hook_folder: str) -> None:
    """Have each Python that this process starts import the `sitecustomize` in this folder."""
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [hook_folder, os.environ.get("PYTHONPATH")]))
