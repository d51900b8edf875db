"""Stands for many workers in a row, so that each need not wait for Python to start.

Each worker is a forked copy of this process, which runs none of the user's code and reads no request. A
worker that is told `bye` exits, and the next takes over the pipes. If one ends in any other way, so does this
process, and the harness sees what it would have seen of a worker that it had started itself.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import gc
import marshal
import os
import resource
import sys

from tribunal import function, worker  # noqa: F401  Each copy would import `function` for itself.
from tribunal.boot import file_of, is_standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO, NoReturn


def main(requests: BinaryIO) -> None:
    worker.leave_working_directory_out()
    while True:
        gc.freeze()  # Or a copy's first collection would copy every page.
        reading, writing = os.pipe()
        child = os.fork()
        os.close(writing if child else reading)
        if not child:
            return serve(requests, writing)
        # What has been read ahead belongs to that copy alone.
        with requests:
            requests = open(os.dup(requests.fileno()), "rb", 1 << 16)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        # A process that the copy has left behind may still hold the pipe.
        os.set_blocking(reading, False)
        try:
            reply, standard, others = marshal.loads(os.read(reading, 1 << 16))
        except (OSError, EOFError, ValueError):
            end_with(code)
        os.close(reading)
        import_ahead(standard)
        if not sys.modules.keys().isdisjoint(others):
            end_with(0)  # A standard module now has the name of one of the user's, and would displace it.
        os.write(1, reply)


def serve(requests: BinaryIO, to_server: int) -> None:
    """Be a worker. The reply to `bye` is left for the server to give, once this process is gone."""
    inherited, process = set(sys.modules), os.getpid()
    reply = worker.main(requests)
    if reply and os.getpid() == process and not has_started_a_process():
        new = {name: file_of(it) for name, it in list(sys.modules.items()) if name not in inherited}
        standard = [name for name, path in new.items() if path and is_standard(path)]
        others = [name for name, path in new.items() if path and not is_standard(path)]
        os.write(to_server, marshal.dumps((reply, standard, others)))


def has_started_a_process() -> bool:
    """If so, this server must end, since the harness can then kill whatever is left in its process group."""
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        # One that has ended may have left others behind.
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss > 0
    return True


def import_ahead(modules: list[str]) -> None:
    """Import the standard modules that one worker has used, since the next is likely to use them too."""
    for name in modules:
        try:
            __import__(name)
        except Exception:  # The user's code has put a standard module under another name.
            pass


def end_with(code: int) -> NoReturn:
    """Exit with this code, or by the signal that a negative one stands for."""
    if code < 0:
        if -code != _signal.SIGKILL:
            _signal.signal(-code, _signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)
