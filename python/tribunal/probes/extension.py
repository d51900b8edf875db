"""Loads a build of an extension module that has probes, in place of the one that is installed."""

from __future__ import annotations

import _imp
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    from tribunal.loader import Target
    from tribunal.settings import Extension


def load_with(extension: Extension, target: Target) -> ModuleType:
    """Load the target. The installed module is found as usual, and its file is left alone."""
    create, replaced = _imp.create_dynamic, []

    def create_instrumented(spec: ModuleSpec) -> ModuleType:
        if spec.name.rpartition(".")[2] not in extension["modules"]:
            return create(spec)
        replaced.append(spec.name)
        module: ModuleType = create(type(spec)(spec.name, spec.loader, origin=extension["library"]))
        module.__file__ = spec.origin
        return module

    os.environ.update([extension["environment"]])
    _imp.create_dynamic = create_instrumented  # type: ignore[assignment]
    module = target.load()
    if not replaced:
        names = " or ".join(extension["modules"]) or "of that package"
        raise ImportError(f"the candidate does not import an extension module {names}")
    return module
