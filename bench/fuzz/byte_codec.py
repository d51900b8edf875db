"""Turns a fuzzer's bytes into values by their type hints, and the seeds back into bytes.

Any bytes decode, and zeros follow their end. Text is stored as plain UTF-8 and nothing has a length in front,
so that libFuzzer's insertions, and the operands that it copies from comparisons, work as they do on a file.
"""

from __future__ import annotations

import io
import struct
import types
import typing
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Union

# This byte, which UTF-8 never uses, ends a string. Doubled, it stands for itself.
ESCAPE = b"\xff"
INTEGER_WIDTHS = (1, 2, 4, 8, 16)


class Codec(NamedTuple):
    decode: Callable[[io.BytesIO], Any]
    encode: Callable[[Any], bytes]


def take(stream: io.BytesIO, count: int) -> bytes:
    return stream.read(count).ljust(count, b"\0")


def choose(stream: io.BytesIO, count: int) -> int:
    return take(stream, 1)[0] % count


def decode_bytes(stream: io.BytesIO) -> bytes:
    data = b""
    while True:
        start = stream.tell()
        part = stream.read().partition(ESCAPE)[0]
        stream.seek(start + len(part) + 1)
        data += part
        if stream.read(1) != ESCAPE:
            return data
        data += ESCAPE


def encode_bytes(value: bytes) -> bytes:
    return value.replace(ESCAPE, ESCAPE * 2) + ESCAPE + b"\0"


def decode_integer(stream: io.BytesIO) -> int:
    width = INTEGER_WIDTHS[choose(stream, len(INTEGER_WIDTHS))]
    return int.from_bytes(take(stream, width), "little", signed=True)


def encode_integer(value: int) -> bytes:
    index = next(index for index, width in enumerate(INTEGER_WIDTHS) if value.bit_length() < 8 * width)
    return bytes([index]) + value.to_bytes(INTEGER_WIDTHS[index], "little", signed=True)


def one_of(values: tuple[Any, ...]) -> Codec:
    return Codec(
        lambda stream: values[choose(stream, len(values))], lambda value: bytes([values.index(value)])
    )


def record(hints: list[Any]) -> Codec:
    """The codec of a tuple with these types, such as a call's arguments."""
    fields = [codec(hint) for hint in hints]
    return Codec(
        lambda stream: tuple(field.decode(stream) for field in fields),
        lambda values: b"".join(field.encode(value) for field, value in zip(fields, values)),
    )


def collection(kind: Any, item: Codec) -> Codec:
    """A byte other than zero stands before each item, and a zero after the last."""

    def decode(stream: io.BytesIO) -> Any:
        items = []
        while take(stream, 1) != b"\0":
            items.append(item.decode(stream))
        return kind(items)

    def encode(value: Any) -> bytes:
        return (
            b"".join(b"\1" + item.encode(each) for each in (value.items() if kind is dict else value)) + b"\0"
        )

    return Codec(decode, encode)


def union(options: list[Codec]) -> Codec:
    def encode(value: Any) -> bytes:
        """Use the first option that gives the value back."""
        for index, option in enumerate(options):
            try:
                data = option.encode(value)
            except (AttributeError, TypeError, ValueError, struct.error):
                continue
            if repr(option.decode(io.BytesIO(data))) == repr(value):
                return bytes([index]) + data
        raise ValueError(f"{value!r} has none of the types in its hint")

    return Codec(lambda stream: options[choose(stream, len(options))].decode(stream), encode)


SCALARS: dict[Any, Codec] = {
    None: one_of((None,)),
    type(None): one_of((None,)),
    bool: one_of((False, True)),
    int: Codec(decode_integer, encode_integer),
    float: Codec(lambda stream: struct.unpack("<d", take(stream, 8))[0], struct.Struct("<d").pack),
    bytes: Codec(decode_bytes, encode_bytes),
    str: Codec(
        lambda stream: decode_bytes(stream).decode(errors="ignore"), lambda text: encode_bytes(text.encode())
    ),
}


def codec(hint: Any) -> Codec:
    kind, parts = typing.get_origin(hint), typing.get_args(hint)
    if hint in SCALARS:
        return SCALARS[hint]
    if kind is Literal:
        return one_of(parts)
    if kind in (Union, types.UnionType):
        return union([codec(part) for part in parts])
    if kind is tuple and Ellipsis not in parts:
        return record(list(parts))
    if kind in (list, tuple, set, frozenset):
        return collection(kind, codec(parts[0]))
    if kind is dict:
        return collection(dict, record(list(parts)))
    raise TypeError(f"byte_codec.py has no codec for {hint}; add one")
