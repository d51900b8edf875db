"""Stops a call as it is about to change something outside its process. Native code is not seen."""

from __future__ import annotations

import os
import sys

from tribunal.probes import hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tribunal.wire import Answerer, Reply, Settings

# The starts of the names of Python's audit events.
EFFECTS = tuple(
    """os.chdir os.chflags os.chmod os.chown os.exec os.fork os.kill os.link os.mkdir os.posix_spawn os.putenv
    os.remove os.rename os.rmdir os.setxattr os.spawn os.symlink os.system os.truncate os.unsetenv os.utime
    builtins.breakpoint builtins.input pty. shutil. signal. socket. sqlite3.connect subprocess. syslog.
    webbrowser.""".split()
)
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Confinement:
    """An audit hook cannot be removed, so it is added only once some call is to be confined."""

    def __init__(self, call: Answerer) -> None:
        self.inner, self.is_on = call, False
        sys.addaudithook(self.audit)

    def call(self, body: bytes, options: Settings) -> Reply:
        self.is_on = True
        try:
            return self.inner(body, options)
        finally:
            self.is_on = False

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.is_on and (event.startswith(EFFECTS) or (event == "open" and arguments[2] & WRITING)):
            hooks.is_cut_short = True
            raise hooks.CutShort
