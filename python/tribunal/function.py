"""Sets a user's function up as an implementation: loaded, tracked, guarded and adapted."""

from __future__ import annotations

import gc
import os
import sys

from tribunal import calls, loader, wire
from tribunal.boot import file_of, import_own
from tribunal.tracking import Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from tribunal.settings import FunctionTask
    from tribunal.wire import Answerer, Json, Reply, Reporter


def start(
    settings: FunctionTask,
    report: Reporter,
    add_audit_hook: Callable[[Callable[[str, tuple[Any, ...]], None]], None] = sys.addaudithook,
) -> Answerer:
    target, oracle = loader.Target(settings), settings["oracle"]
    tracker = Tracker([settings["dir"], target.root], report)
    if settings["is_oracle"]:
        add_audit_hook(tracker.hear)
    if settings["source"] is not None:
        loader.replacements[os.path.realpath(settings["source"]["file"])] = settings["source"]["text"]
    watch = None
    if hook_folder := settings["hook_folder"]:
        guard = import_own("tribunal.guard")
        watch = guard.start(oracle, target.name, hook_folder)
        guard.extend_to_children(hook_folder)

    if not settings["has_probes"]:  # Those find their functions through the collector.
        gc.freeze()  # What is loaded so far is never garbage, so no collection need look at it.
    if extension := settings["extension"]:
        module = import_own("tribunal.probes.extension").load_with(extension, target)
    else:
        module = target.load()
    call = watch.protect(module, settings) if watch else calls.adapt(module, settings)
    if settings["output"] == "values" and wire.replies:
        # What native code or a child prints then comes just before its request's reply, and is compared.
        os.dup2(wire.replies, 1)
    parameters = []
    if settings["input"] == "json":
        function = calls.function_in(module, settings)
        parameters = import_own("tribunal.parameters").parameters_of(function, settings["options"])
    path = file_of(module)
    described = {"file": path and os.path.abspath(path), "parameters": parameters}
    if settings["is_oracle"]:
        described.update(import_own("tribunal.identity").describe(module, settings["function"]))
        if settings["output"] == "values":
            described["records"] = import_own("tribunal.values.records").describe(module)
    report({"function": described})
    if settings["will_fork"]:  # Or each child would import them for itself.
        import_own("tribunal.scope").submodules(module, settings)
        calls.import_all_needed(settings)
    tracker.note_modules()
    tracker.is_late = True
    if settings["has_probes"]:
        call = import_own("tribunal.probes").start(module, call, settings, report)

    def answer(body: bytes, options: Json) -> Reply:
        reply = call(body, options)
        if len(sys.modules) != tracker.module_count:
            tracker.note_modules()
        if watch:
            watch.keep_profiling()
        return reply

    return answer
