"""Stops a call as it is about to change something outside its process."""

from __future__ import annotations

import sys

from tribunal.effects import is_effect
from tribunal.probes import hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tribunal.wire import Answerer, Reply, Settings


class Confinement:
    """An audit hook cannot be removed, so it is added only once some call is to be confined."""

    def __init__(self, call: Answerer) -> None:
        self.inner, self.is_on, self.has_stopped = call, False, False
        sys.addaudithook(self.audit)

    def call(self, body: bytes, options: Settings) -> Reply:
        self.is_on, self.has_stopped = True, False
        try:
            return self.inner(body, options)
        finally:
            self.is_on = False

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.is_on and is_effect(event, arguments):
            hooks.is_cut_short = self.has_stopped = True
            raise hooks.CutShort
