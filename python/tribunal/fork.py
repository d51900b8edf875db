"""The one way in which a worker is forked, so that it need not wait for Python or the user's module to load.

A worker that is told `fork` becomes a server. Its child takes over the pipes, and speaks the usual protocol
until it is told `bye` or its timer kills it. The server then replies with the id 0, and waits for the next
`fork`. If a child ends in any other way, so does the server, and the harness sees what it would have seen of
a worker that it had started itself.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import gc
import marshal
import os
import resource
import sys

from tribunal.boot import file_of, is_standard
from tribunal.loader import import_ahead

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import BinaryIO, NoReturn


class Server:
    def __init__(self, is_bare: bool) -> None:
        # A bare server has run none of the user's code. Each of its children loads that for itself.
        self.is_bare = is_bare
        # These are for a child: the pipe to its server, its own id, and the modules that it began with.
        self.pipe, self.child = -1, 0
        self.inherited: set[str] = set()

    def fork(self) -> bool:
        """Give True in the child, and False in the server once that child has ended."""
        gc.freeze()  # Or a child's first collection would copy every page.
        reading, self.pipe = os.pipe()
        child = os.fork()
        os.close(self.pipe if child else reading)
        if not child:
            self.child, self.inherited = os.getpid(), set(sys.modules if self.is_bare else ())
            return True
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        # A process that the child has left behind may still hold the pipe.
        os.set_blocking(reading, False)
        try:
            standard, others = (
                ([], []) if code == -_signal.SIGPROF else marshal.loads(os.read(reading, 1 << 16))
            )
        except (OSError, EOFError, ValueError):
            end_with(code)
        os.close(reading)
        import_ahead(standard)  # The next child is likely to use them too.
        if not sys.modules.keys().isdisjoint(others):
            end_with(0)  # A standard module now has the name of one of the user's, and would displace it.
        return False

    def serve(
        self, requests: BinaryIO, request: tuple[bytes, bytes, bytes], say_ready: Callable[[], None]
    ) -> tuple[bytes, bytes, bytes]:
        """Take the mark, the id and the body of a `fork`. Each child returns with those of its own."""
        opening = b"fork %b " % request[0]
        while not self.fork():
            say_ready()
            # The child may have left requests unread, or half read.
            line = next((line for line in requests if opening in line), None) or end_with(0)
            number, length, _ = line.partition(opening)[2].split(b" ", 2)
            request = request[0], number, requests.read(int(length))
        return request

    def leave(self) -> None:
        """In a child that was told `bye`: let the server go on. Only a bare server's child exits as usual."""
        if os.getpid() == self.child and not has_started_a_process():
            modules = list(sys.modules.items()) if self.is_bare else []
            new = {name: file_of(module) for name, module in modules if name not in self.inherited}
            standard = [name for name, path in new.items() if path and is_standard(path)]
            others = [name for name, path in new.items() if path and not is_standard(path)]
            os.write(self.pipe, marshal.dumps((standard, others)))
        if not self.is_bare:
            os._exit(0)  # The open files and the exit handlers are the server's.


def has_started_a_process() -> bool:
    """If so, the server must end, since the harness can then kill whatever is left in its process group."""
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        # One that has ended may have left others behind.
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss > 0
    return True


def end_with(code: int) -> NoReturn:
    """Exit with this code, or by the signal that a negative one stands for."""
    if code < 0:
        if -code != _signal.SIGKILL:
            _signal.signal(-code, _signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)
