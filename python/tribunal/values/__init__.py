"""Calls with Python values, which arrive and leave as JSON in which a plain JSON value stands for itself.

Every start compiles what it imports, so `objects` and `standard` are imported only once a value needs them.
"""

from __future__ import annotations

from tribunal import calls
from tribunal.values.endings import Raised, Stop, invoke
from tribunal.values.implementation import Implementation
from tribunal.values.steps import Runner
from tribunal.values.writing import at_end_of_case, awaited, to_reply, write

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

    def answer(body: bytes, options: Json) -> Reply:
        try:
            try:
                return run(body, options)
            finally:
                while at_end_of_case:
                    invoke(at_end_of_case.pop(), ())
        except Stop as stop:
            return stop.kind, calls.message(stop.text)
        except Raised as raised:
            if implementation.is_answer(raised):
                return calls.rejection(raised.error, settings, module)
            return calls.abstention(raised.error) or calls.uncaught(raised.error, describe)
        except Exception as error:
            # What the user's code raises arrives as `Raised`, so this came from building the arguments.
            text = f"the input cannot be passed as {settings['input']}: {calls.text_of(error)}"
            return b"undecodable", calls.message(text)
        except BaseException as error:
            return calls.uncaught(error, describe)

    return answer


def one_call(implementation: Implementation, settings: Settings) -> Answerer:
    """For a function whose input is of another kind, and whose result alone is a value."""
    function = calls.function_in(implementation.module, settings)
    decode = calls.decoder(function, settings)

    def run(body: bytes, options: Json) -> Reply:
        try:
            result = invoke(function, *decode(body, options))
        except Raised as raised:
            if raised.has_begun:
                raise
            raise Stop(b"fault", f"the function cannot be called so: {raised.error}") from None
        return to_reply(write(awaited(result, True), implementation))

    return run
