"""Runs the examples in an oracle's docstrings while its calls are recorded."""

from __future__ import annotations

import contextlib
import doctest
import signal

from tribunal import public
from tribunal.loader import Target, look_up
from tribunal.record import Watcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import DoctestsTask
    from tribunal.wire import Answerer, Reporter

# How long the examples may take in all, once the module has loaded. The process is then killed.
SECONDS = 5


def start(settings: DoctestsTask, report: Reporter) -> Answerer:
    Watcher(settings).start()
    module = Target(settings).load()
    signal.alarm(SECONDS)
    names = [settings["function"]] if settings["function"] else public.names(module)
    holders: dict[str, object] = {"": module}
    for name in names:
        if callable(member := look_up(module, name)):
            holders[name] = member
            inner = vars(member).items() if isinstance(member, type) else ()
            holders.update((f"{name}.{key}", value) for key, value in inner)
    skipped = tuple(f"{name}." for name in settings["skipped"])
    for holder in (holder for name, holder in holders.items() if not f"{name}.".startswith(skipped)):
        space = dict(vars(module))
        with contextlib.suppress(ValueError):  # Its examples are not laid out as doctests must be.
            text = holder.__doc__
            for example in doctest.DocTestParser().get_examples(text if isinstance(text, str) else ""):
                if example.options.get(doctest.SKIP):
                    continue
                with contextlib.suppress(Exception, SystemExit):
                    exec(compile(example.source, "<example>", "single", dont_inherit=True), space)
    return lambda body, options: (b"output", b"")
