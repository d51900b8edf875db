"""What the steps of a request do besides returning. It is told in the `effects` part of the reply.

This file hears what a step prints and what it warns of. `exceptions` and `sharing` look at how a step ended.
While a call is timed nothing is heard, since that would count towards its time.
"""

from __future__ import annotations

import sys

from tribunal import wire
from tribunal.boot import import_own
from tribunal.values.writing import MAX_SIZE, write_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

# Of a longer text, the rest is told as a digest.
MAX_PRINTED = 1 << 20
# What happens below these is not the call's doing: a module is imported once, or we are reading an object.
NOT_THE_CALLS = (
    "<frozen importlib",
    *(f"<tribunal/values/{name}.py>" for name in ("attributes", "exceptions", "records", "reprs")),
)

# The JSON of each effect of the present request.
told: list[str] = []
# What the present step has printed, and the names of the categories of its warnings.
printed = bytearray()
warned: set[str] = set()


def tell(step: int, kind: str, subject: str = "null", value: str = "null") -> None:
    """`subject` and `value` are in their wire form."""
    told.append(f'[{step},"{kind}",{subject},{value}]')


def tell_heard(step: int) -> None:
    if printed:
        text = printed[:MAX_PRINTED].decode(errors="backslashreplace")
        if rest := printed[MAX_PRINTED:]:
            text += f"\n(and {len(rest)} more bytes, whose CRC is {import_own('binascii').crc32(rest)})"
        tell(step, "printed", value=write_str(text))
    for name in sorted(warned):
        tell(step, "warning", write_str(name))
    forget_heard()


def forget_heard() -> None:
    printed.clear()
    warned.clear()


def hand_over() -> None:
    """Put what has been told into the reply."""
    wire.observed[b"effects"] = f"[{','.join(told)}]".encode()
    told.clear()


def is_the_calls_doing() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith(NOT_THE_CALLS):
        frame = frame.f_back
    return frame is None


def listen_to(stdout: Any) -> None:
    """Hear what is written to a text stream, even through a reference that was taken earlier."""
    buffer = getattr(stdout, "buffer", None)
    if buffer is None or "write" in vars(buffer):
        return
    write = buffer.write

    def hear(data: Any) -> Any:
        count = write(data)
        # The harness gets all of stdout, and takes any more than this for what native code has printed.
        wire.observed[b"written"] = b"%d" % (int(wire.observed.get(b"written", 0)) + (count or 0))
        if not wire.stopwatch and len(printed) < MAX_SIZE and is_the_calls_doing():
            printed.extend(data)
        return count

    buffer.write = hear


class WarningListener:
    """Hears each warning that the code does not itself filter out, record or turn into an exception."""

    present: WarningListener | None = None

    def __init__(self, warnings: Any) -> None:
        self.warnings = warnings
        self.show, self.usual_display = warnings._showwarnmsg, warnings._showwarnmsg_impl
        self.usual_showwarning = warnings.showwarning
        self.shown: set[tuple[type, str, int]] = set()
        warnings._showwarnmsg = self.on_show
        self.listen_for_deprecations()
        warnings._filters_mutated()

    @classmethod
    def start(cls) -> None:
        if not cls.present:
            # The interpreter shows warnings through the module that it finds under this name.
            warnings = sys.modules.setdefault("warnings", import_own("warnings"))
            if hasattr(warnings, "_showwarnmsg"):  # The user may have a module of that name.
                cls.present = cls(warnings)

    def listen_for_deprecations(self) -> None:
        """Python's default filters drop these unshown. One that matches nothing sees them go by first."""
        hear = self.hear

        class Listening(type):
            def __subclasscheck__(cls, category: type) -> bool:
                if issubclass(category, (DeprecationWarning, PendingDeprecationWarning)):
                    hear(category)
                return False

        filters = self.warnings.filters
        first_default = ("default", None, DeprecationWarning, "__main__", 0)
        if first_default in filters:
            nothing = Listening("NoWarning", (Warning,), {})
            filters.insert(filters.index(first_default), ("ignore", None, nothing, None, 0))

    def is_recorded(self) -> bool:
        """Whether the code is within `catch_warnings(record=True)`."""
        return self.warnings._showwarnmsg_impl is not self.usual_display

    def hear(self, category: type) -> None:
        if wire.stopwatch:
            return
        # A `ResourceWarning` comes whenever garbage happens to be collected.
        if not self.is_recorded() and not issubclass(category, ResourceWarning) and is_the_calls_doing():
            warned.add(category.__name__)

    def on_show(self, message: Any) -> None:
        if self.is_recorded() or wire.stopwatch:
            self.show(message)
            return
        self.hear(message.category)
        # This makes Python forget that it has shown the warning, so that the next call gives it too.
        self.warnings._filters_mutated()
        place = (message.category, message.filename, message.lineno)
        if place not in self.shown or self.warnings.showwarning is not self.usual_showwarning:
            self.shown.add(place)
            self.show(message)
