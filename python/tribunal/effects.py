"""Says which of Python's audit events change something outside the process. Native code raises none."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The starts of the names of Python's audit events.
EFFECTS = tuple(
    """os.chdir os.chflags os.chmod os.chown os.exec os.fork os.kill os.link os.mkdir os.posix_spawn os.putenv
    os.remove os.rename os.rmdir os.setxattr os.spawn os.symlink os.system os.truncate os.unsetenv os.utime
    builtins.breakpoint builtins.input pty. shutil. signal. socket. sqlite3.connect subprocess. syslog.
    webbrowser.""".split()
)
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def is_effect(event: str, arguments: tuple[Any, ...]) -> bool:
    return event.startswith(EFFECTS) or (event == "open" and bool(arguments[2] & WRITING))
