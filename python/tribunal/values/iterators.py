"""Writes an iterator as its items and its ending, or as its first items if it does not end."""

from __future__ import annotations

from tribunal import wire
from tribunal.values.endings import NO_KEYWORDS, Raised, class_names
from tribunal.values.writing import IMMUTABLE, MAX_ITEMS, MAX_SIZE, TooLarge, tagged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from tribunal.values.writing import Writer

# How many items stand for an iterator that does not end.
FIRST_ITEMS = 100
SMALL = IMMUTABLE - {int, str, bytes}


def least_size(item: Any) -> int:
    """A size that the item's text has at least. It is 0 for an item that the iterator could still change."""
    cls = type(item)
    if cls is int:
        return item.bit_length() // 4 + 1  # type: ignore[no-any-return]
    if cls is str or cls is bytes:
        return len(item) + 1
    if cls is tuple:
        return len(item) + 1 if IMMUTABLE.issuperset(map(type, item)) else 0
    return 1 if cls in SMALL else 0


class Reading:
    """One iterator as it is read."""

    def __init__(self, iterator: Any, writer: Writer) -> None:
        self.iterator, self.writer = iterator, writer
        self.has_ended = False
        self.returned: object = None
        # The JSON that names the exception which ended it.
        self.raised = ""

    def take(self, count: int) -> Iterator[object]:
        """Up to `count` items for the writer. If the iterator has not ended by then, some may be left out.

        An item is written before the next is asked for, which may change it. Those that cannot change are
        held back, so that little of an endless iterator is written in vain.
        """
        iterator, held, size, stopwatch = self.iterator, [], 0, wire.stopwatch
        self.writer.forget()
        for _ in range(count):
            try:
                item = stopwatch.time(next, (iterator,), NO_KEYWORDS) if stopwatch else next(iterator)
            except BaseException as error:
                self.end(error)
                break
            if type(item) is list and IMMUTABLE.issuperset(map(type, item)):
                # A copy is out of the iterator's reach.
                item, least = item.copy(), len(item) + 1
            else:
                least = least_size(item)
            held.append(item)
            size += least
            if not least:
                yield from held
                held.clear()
                self.writer.forget()
            elif size > MAX_SIZE:
                raise TooLarge
        if self.has_ended or count <= FIRST_ITEMS:
            yield from held

    def end(self, error: BaseException) -> None:
        self.has_ended = True
        if isinstance(error, StopIteration):
            self.returned = error.value
        elif self.writer.implementation.is_answer(Raised(error)):
            self.raised = f',"raised":{wire.dumps(class_names(error)).decode()}'
        else:
            raise Raised(error) from None

    def write_rest(self) -> list[str] | None:
        """The items after the first ones. None if they are more than an answer can hold."""
        size, self.writer.size = self.writer.size, 0
        try:
            texts = self.writer.write_all(self.take(MAX_ITEMS + 1 - FIRST_ITEMS))
        except TooLarge:
            return None
        finally:
            self.writer.size = size
        return texts if self.has_ended else None


def write(iterator: Any, writer: Writer) -> str:
    if writer.is_snapshot:
        return tagged("iterator", "repr", '"unread"')
    reading = Reading(iterator, writer)
    texts = writer.write_all(reading.take(FIRST_ITEMS))
    rest = [] if reading.has_ended else reading.write_rest()
    if rest is None:
        return tagged("endless", "attributes", f'[["first",[{",".join(texts)}]]]')
    text = f'{{"$iterator":{{"items":[{",".join(texts + rest)}]{reading.raised}}}}}'
    if reading.returned is None:
        return text
    # What a generator returns reaches a caller through `yield from`.
    (returned,) = writer.write_all([reading.returned])
    return tagged(type(iterator).__name__, "fields", f'[["returns",{returned}],["items",{text}]]')
