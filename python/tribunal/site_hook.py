"""Gives a Python program that runs as a command or a worker the care that a function gets.

The bridge puts this on the `PYTHONPATH` as `sitecustomize`, which Python imports as it starts. Facts are
appended to a file, because the program's own streams are not ours to use.
"""

from __future__ import annotations

import atexit
import os
import sys

from tribunal import facts_file, loader, wire
from tribunal.boot import import_own
from tribunal.tracking import Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from tribunal.settings import ProgramTask


def main(hook: str, settings_json: str) -> None:
    settings = wire.loads(settings_json.encode())
    loader.ignore_own_bytecode()
    run_around(hook, lambda: observe(settings))


def run_around(hook: str, set_up: Callable[[], None]) -> None:
    """Set the process up, and otherwise let it start as it would have without us."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(hook)]
    is_imported = getattr(sys.modules.get("sitecustomize"), "__file__", None) == hook
    if is_imported:
        import_next_hook()
    set_up()
    if not is_imported:
        run_program()


def observe(settings: ProgramTask) -> None:
    report = facts_file.reporter(settings["hook_folder"])
    tracker = Tracker([settings["dir"]], report)
    # A program does not say when it has finished loading.
    tracker.is_late = True
    tracker.settled.add(facts_file.path_in(settings["hook_folder"]))
    tracker.seen_modules.add("sitecustomize")
    atexit.register(tracker.note_modules)
    if settings["is_oracle"]:
        sys.addaudithook(tracker.hear)
    if settings["oracle"]:
        import_own("tribunal.guard").start(settings["oracle"], "__main__", settings["hook_folder"])


def run_program() -> None:
    """Run what the arguments name, in a Python that got `-c` because its options kept this module out."""
    import runpy

    del sys.argv[0]
    if sys.argv[0] == "-c":
        exec(compile(sys.argv.pop(1), "<string>", "exec", dont_inherit=True), vars(sys.modules["__main__"]))
    elif sys.argv[0] == "-m":
        runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
    else:
        if sys.path[0] == "":
            sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))
        runpy.run_path(sys.argv[0], run_name="__main__")


def import_next_hook() -> None:
    """Import the `sitecustomize` that Python would have found in our place, if there is one."""
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ModuleNotFoundError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)
