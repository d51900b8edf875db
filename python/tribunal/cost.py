"""Measures what a call costs: its time without our decoding and encoding, or the memory that it keeps.

The bridge's `protocol/cost.rs` does the same for a worker in Rust.
"""

from __future__ import annotations

import gc
import os
import sys
from time import perf_counter_ns, process_time_ns

from tribunal import wire
from tribunal.boot import file_of, import_own, is_standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from tribunal.wire import Answerer, Json, Reply

# The processor's clock takes longer to read than a small call takes to run. So for fewer nanoseconds than
# this, in which another process can hardly have had a turn, the ordinary clock stands in for it.
BRIEF = 30_000
# Python has one of each of these, so a reference to one that is never given back shows only in its count.
SHARED = (None, True, False, (), "", b"", *range(-5, 257), *map(chr, range(256)))
# Rust's standard library puts this message only into code that is built with debug assertions.
DEBUG_MARK = b"unsafe precondition(s) violated: "

clear_caches = vars(sys).get("_clear_internal_caches") or vars(sys).get("_clear_type_cache", lambda: None)


class Stopwatch:
    """Adds up the time of the calls that are made through it."""

    def __init__(self) -> None:
        self.total, self.is_running = 0, False
        # Whether our own watch on a candidate has taken some of that time.
        self.is_spoiled = False
        # What the two clocks showed at one recent moment.
        self.processor, self.moment = process_time_ns(), perf_counter_ns()
        self.reading_time = min(-perf_counter_ns() + perf_counter_ns() for _ in range(100))

    def time(self, function: Callable[..., Any], arguments: Sequence[Any], keywords: Json) -> Any:
        if self.is_running:  # The implementation has called a function of the case's, which calls it again.
            return function(*arguments, **keywords)
        if perf_counter_ns() - self.moment > BRIEF:
            self.processor, self.moment = process_time_ns(), perf_counter_ns()
        self.is_running = True
        start = perf_counter_ns()
        try:
            return function(*arguments, **keywords)
        finally:
            took = perf_counter_ns() - start
            if took > BRIEF:
                took = process_time_ns() - self.processor - min(start - self.moment, BRIEF)
            self.total += max(took - self.reading_time, 1)
            self.is_running = False


def heap_gauge() -> Callable[[], int]:
    """What gives the bytes that `malloc` has handed out. It gives 0 unless the C library is GNU's."""
    try:
        ctypes = import_own("ctypes")
        mallinfo = ctypes.CDLL(None).mallinfo
    except (ImportError, OSError, AttributeError):
        return lambda: 0
    fields = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost".split()
    layout = {"_fields_": [(name, ctypes.c_uint) for name in fields]}
    mallinfo.restype = type("Mallinfo", (ctypes.Structure,), layout)
    return lambda: int((counts := mallinfo()).uordblks + counts.hblkhd)


def resident_bytes() -> int:
    """The memory that this process has written to. It is 0 except on Linux."""
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:
            _, resident, of_files, *_ = map(int, file.read().split())
    except (OSError, ValueError):
        return 0
    return (resident - of_files) * os.sysconf("SC_PAGE_SIZE")


def is_debug_build(path: str) -> bool:
    """Whether an extension module was built by cargo without `--release`, as `maturin develop` does it."""
    mmap = import_own("mmap")
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
            return bool(contents.find(DEBUG_MARK) >= 0)
    except (OSError, ValueError):
        return False


class Meter:
    """Answers requests as the wish `measure` asks."""

    def __init__(self) -> None:
        self.stopwatch = Stopwatch()
        self.heap_bytes: Callable[[], int] | None = None
        files = filter(None, map(file_of, list(sys.modules.values())))
        extensions = [path for path in files if path.endswith(".so") and not is_standard(path)]
        self.has_debug_build = any(map(is_debug_build, extensions))
        gc.freeze()  # Or each collection would look at all that has been loaded.

    def answer(self, wish: Json, answer: Answerer, body: bytes, options: Json) -> Reply:
        if "time" in wish:
            return self.time(wish["time"], lambda: answer(body, options))
        if "memory" in wish:
            return self.weigh(wish["memory"], lambda: answer(body, options))
        return answer(body, options)

    def time(self, count: int, answer: Callable[[], Reply]) -> Reply:
        stopwatch, times = self.stopwatch, []
        wire.stopwatch, stopwatch.is_spoiled = stopwatch, sys.getprofile() is not None
        for _ in range(max(count, 1)):
            stopwatch.total = 0
            reply = answer()
            times.append(stopwatch.total)
        wire.stopwatch = None
        if not stopwatch.is_spoiled:
            wire.observed[b"time"] = b"%d" % min(times)
        if self.has_debug_build:
            wire.observed[b"debug"] = b""
        return reply

    def weigh(self, count: int, answer: Callable[[], Reply]) -> Reply:
        reply = answer()
        before = self.held()
        for _ in range(count):
            answer()
        wire.observed[b"kept"] = b"%d %d %d" % tuple(
            max(new - old, 0) for old, new in zip(before, self.held())
        )
        return reply

    def held(self) -> tuple[int, int, int]:
        self.heap_bytes = self.heap_bytes or heap_gauge()
        # Python keeps the names of thousands of attributes that were looked up, and ours are new each time.
        clear_caches()
        gc.collect()
        references = sys.getallocatedblocks() + sum(map(sys.getrefcount, SHARED))
        return self.heap_bytes(), resident_bytes(), references
