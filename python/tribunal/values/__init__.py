"""Calls with Python values, which arrive and leave as JSON in which a plain JSON value stands for itself.

Every start compiles what it imports, so `objects` and `standard` are imported only once a value needs them.
"""

from __future__ import annotations

import sys

from tribunal import calls
from tribunal.values import effects
from tribunal.values.endings import Raised, Stop, ends_step, invoke
from tribunal.values.implementation import Implementation
from tribunal.values.steps import Runner
from tribunal.values.writing import IMMUTABLE, at_end_of_case, awaited, lazily, to_reply, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

    from tribunal.settings import Settings
    from tribunal.wire import Answerer, Json, Reply


def adapt(
    module: ModuleType,
    settings: Settings,
    describe: Callable[[BaseException], bytes],
    note_use: Callable[[str, object], None] | None,
) -> Answerer:
    """The implementation, as a function that takes a request and never raises."""
    implementation = Implementation(module, settings, note_use)
    run = Runner(implementation).run if settings["input"] == "values" else one_call(implementation, settings)
    effects.listen_to(sys.__stdout__)
    effects.WarningListener.start()
    told, printed, warned = effects.told, effects.printed, effects.warned

    def answer(body: bytes, options: Json) -> Reply:
        if printed or warned:
            effects.forget_heard()
        try:
            try:
                reply = run(body, options)
                made = implementation.made
                return (reply[0], lazily("recipes").without_addresses(reply[1], made)) if made else reply
            finally:
                while at_end_of_case:
                    invoke(at_end_of_case.pop(), ())
        except Stop as stop:
            return stop.kind, calls.message(stop.text)
        except Raised as raised:
            if ends_step(raised, implementation):
                return calls.rejection(raised.error, settings, module)
            return calls.abstention(raised.error) or calls.uncaught(raised.error, describe)
        except Exception as error:
            # What the user's code raises arrives as `Raised`, so this came from building the arguments.
            text = f"the input cannot be passed as {settings['input']}: {calls.text_of(error)}"
            return b"undecodable", calls.message(text)
        except BaseException as error:
            return calls.uncaught(error, describe)
        finally:
            if told:
                effects.hand_over()

    return answer


def one_call(implementation: Implementation, settings: Settings) -> Answerer:
    """For a function whose input is of another kind, and whose result alone is a value."""
    function = calls.function_in(implementation.module, settings)
    decode = calls.decoder(function, settings)

    def run(body: bytes, options: Json) -> Reply:
        try:
            box = [invoke(function, *decode(body, options))]
        except Raised as raised:
            if not raised.has_begun:
                raise Stop(b"fault", f"the function cannot be called so: {raised.error}") from None
            if ends_step(raised, implementation):
                lazily("exceptions").tell_of(0, raised.error, implementation)
            raise
        else:
            box[0] = awaited(box[0], True)
            if type(box[0]) not in IMMUTABLE:
                lazily("sharing").tell_of(0, box, [], [])
            return to_reply(write(box[0], implementation))
        finally:
            effects.tell_heard(0)

    return run
