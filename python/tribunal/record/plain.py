"""Records the calls of a function whose input is bytes, text or JSON."""

from __future__ import annotations

import json

from tribunal import wire
from tribunal.parameters import parameters_of, signature_of
from tribunal.record.recorder import Recorder, Unwritable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from tribunal.record.wrappers import Listener
    from tribunal.wire import Json


class PlainRecorder(Recorder):
    def function(self, function: Any, get_wrapper: Callable[[], object]) -> Listener:
        signature, kind = signature_of(function), self.settings["input"]
        names = [it["name"] for it in parameters_of(function, self.settings["options"])]
        way = self.settings["json_input"] or ("arguments" if len(names) > 1 else "value")

        def record(arguments: tuple[Any, ...], keywords: Json) -> None:
            try:
                given = signature.bind(*arguments, **keywords).arguments
            except TypeError:
                raise Unwritable("the arguments do not fit the function") from None
            for it in signature.parameters.values():
                if it.kind == it.VAR_KEYWORD:
                    given.update(given.pop(it.name, {}))
                elif it.name in self.settings["options"] and it.default is not it.empty:
                    given.setdefault(it.name, it.default)
            options = {it: given.pop(it) for it in self.settings["options"] if it in given}
            if kind == "json" and way == "arguments":
                body = encode(dict(given), kind)
            else:
                first = signature.parameters.get(names[0]) if names else None
                body = encode(given.pop(names[0], first.default) if first else None, kind)
                for other, value in given.items():
                    if other not in signature.parameters or value is not signature.parameters[other].default:
                        raise Unwritable(
                            f'it sets `{other}`, which is none of the suite\'s options; io = "values" can'
                        )
            if not all(type(it) in (bool, int, str) for it in options.values()):
                raise Unwritable("an option is not a bool, an int or a str")
            text = wire.dumps([body.decode("latin-1"), options]).decode()
            if self.log.is_new(text):
                self.log.write("input", text)

        return self.listener(record)


def encode(value: Any, kind: str) -> bytes:
    if kind == "bytes" and type(value) in (bytes, bytearray):
        return bytes(value)
    try:
        if kind == "text" and type(value) is str:
            return value.encode()
        # What does not read back as itself, as a tuple does not, would be another call.
        if kind == "json" and repr(
            json.loads(text := json.dumps(value, ensure_ascii=False, allow_nan=False))
        ) == repr(value):
            return text.encode()
    except (TypeError, ValueError):
        pass
    raise Unwritable(f"an input of the type {type(value).__name__} cannot be written as {kind}")
