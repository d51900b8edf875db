"""Awaits coroutines and reads async iterators. A case has one event loop, which ends with it."""

from __future__ import annotations

from tribunal import calls
from tribunal.values.endings import invoke
from tribunal.values.writing import IMMUTABLE, at_end_of_case

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# The most items that are read in one turn of the loop, since a turn costs far more than an item.
BATCH = 1000
loops: list[Any] = []


class Awaited:
    """What a coroutine has returned. It is marked so, since a caller can tell it from a plain result."""

    def __init__(self, result: object) -> None:
        self.result = result


def run(awaitable: Any) -> Any:
    async def wait() -> Any:
        return await awaitable

    if not loops:
        # This is the `asyncio` that the user's code gets.
        loops.append(calls.unprobed(lambda: __import__("asyncio").new_event_loop())())
        at_end_of_case.append(close_loop)
    return loops[0].run_until_complete(wait())


def close_loop() -> None:
    """No task of one case may run in the next."""
    loop, asyncio = loops.pop(), __import__("asyncio")
    try:
        if tasks := asyncio.all_tasks(loop):
            for task in tasks:
                task.cancel()
            loop.run_until_complete(asyncio.wait(tasks))
        loop.run_until_complete(loop.shutdown_asyncgens())
    finally:
        loop.close()


def finish(value: Any, is_written: bool) -> Any:
    """The result of a step, awaited if it can be. `is_written` is false if the case goes on to use it."""
    if not hasattr(type(value), "__await__"):
        return value
    result = invoke(run, (value,))
    return Awaited(result) if is_written else result


def items_of(iterator: Any) -> Iterator[object]:
    batch: list[object] = []

    async def fill() -> None:
        """An item that can change ends the batch, since it must be written before the next is asked for."""
        for _ in range(BATCH):
            batch.append(await iterator.__anext__())
            if type(batch[-1]) not in IMMUTABLE:
                return

    while True:
        try:
            run(fill())
        except Exception as error:
            yield from batch
            if isinstance(error, StopAsyncIteration):
                return
            raise
        yield from batch
        batch.clear()
