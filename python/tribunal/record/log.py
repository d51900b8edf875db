"""The file that every process of a recorded command appends to, and which test is running."""

from __future__ import annotations

import os
import sys

# A test may put mocks in place of the functions in `os`.
from posix import fstat, write
from posix import open as open_file

from tribunal import wire
from tribunal.boot import is_in_site_packages, is_standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

MAX_SIZE = 256 << 20
MAX_SEEN = 1 << 20
MAX_TEST_NAME = 200


class Log:
    """A line is a word, the test's name as JSON, and JSON, with tabs between."""

    def __init__(self, path: str) -> None:
        self.path, self.is_full = path, False
        self.file, self.identity = -1, (0, 0)
        self.pytest_name: str | None = None
        self.seen: set[int] = set()
        self.test, self.test_json = "", '""'

    @property
    def is_in_test(self) -> bool:
        """False if the last call has only a file and a line for the name of its test."""
        return not self.test.rpartition(":")[2].isdigit()

    def is_new(self, text: str) -> bool:
        """Whether this process has not yet written such a call."""
        count, key = len(self.seen), hash(text)
        if count >= MAX_SEEN:
            return key not in self.seen
        self.seen.add(key)
        return len(self.seen) > count

    def write(self, word: str, text: str) -> None:
        if self.is_full:
            return
        # Under pytest the name is at hand, and seldom changes.
        name = os.environ.get("PYTEST_CURRENT_TEST")
        if (not name or name != self.pytest_name) and (test := current_test(name)) != self.test:
            self.test, self.test_json = test, wire.dumps(test[:MAX_TEST_NAME]).decode()
        self.pytest_name = name
        try:
            size = self.reopen_if_closed()
        except OSError:  # This process has outlived the command.
            self.is_full = True
            return
        # Nothing is buffered, since the program may fork, or exit without a word.
        if size + write(self.file, f"{word}\t{self.test_json}\t{text}\n".encode()) > MAX_SIZE:
            self.is_full = True
            write(self.file, b'full\t""\t""\n')

    def reopen_if_closed(self) -> int:
        """The program may have closed our descriptor, and used it for another file. Gives the log's size."""
        try:
            status = fstat(self.file)
            if (status.st_dev, status.st_ino) == self.identity and status.st_nlink:
                return status.st_size
        except OSError:
            pass
        self.file = open_file(self.path, os.O_WRONLY | os.O_APPEND)
        status = fstat(self.file)
        self.identity = status.st_dev, status.st_ino
        return status.st_size

    def write_skipped(self, reason: str) -> None:
        self.write("skipped", wire.dumps(reason).decode())


def caller() -> FrameType | None:
    """The frame that has called the oracle."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_filename.startswith("<tribunal/"):
        frame = frame.f_back
    return frame


def current_test(name: str | None) -> str:
    """pytest's name for it, or unittest's, or else the place in the user's code that the call comes from."""
    if name:
        return name.rpartition(" (")[0].encode(errors="replace").decode()
    frame, place, unittest = caller(), "", sys.modules.get("unittest.case")
    while frame:
        code = frame.f_code
        if unittest and code.co_name == "run" and frame.f_globals is vars(unittest):
            return str(frame.f_locals["self"].id()).encode(errors="replace").decode()
        if not place and not is_standard(code.co_filename) and not is_in_site_packages(code.co_filename):
            place = f"{code.co_filename.rpartition('/')[2]}:{frame.f_lineno}"
            if not unittest:
                break
        frame = frame.f_back
    return place.encode(errors="replace").decode()
