"""JSON for the harness's own messages.

It uses the C half of the `json` module directly, because importing `json` itself takes a third of a worker's
start, and an oracle that imports it too would pay for it again.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from tribunal.cost import Stopwatch

    Json = dict[str, Any]
    # The kind of a reply, and its body.
    Reply = tuple[bytes, bytes]
    # Takes a request's input and options. It never raises.
    Answerer = Callable[[bytes, Json], Reply]
    # Takes one fact for the harness, such as a file that was loaded.
    Reporter = Callable[[Any], None]

# What the harness has asked to be told beside each answer, and those parts for the present one, by name.
wishes: Json = {"study": None}
observed: dict[bytes, bytes] = {}
# While the present request is timed, what each call of the implementation is made through.
stopwatch: Stopwatch | None = None
# In a worker, the descriptor that replies are written to.
replies: int | None = None


class Grammar:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_float, parse_int, parse_constant = float, int, float


if sys.implementation.name == "cpython":
    from _json import encode_basestring_ascii, make_encoder, make_scanner

    GRAMMAR: Any = Grammar
    scan: Any = make_scanner(GRAMMAR)
    encode: Any = make_encoder(None, repr, encode_basestring_ascii, None, ":", ",", False, False, False)
else:
    import json

    scan, encode = json.JSONDecoder().raw_decode, json.JSONEncoder().iterencode


def loads(text: bytes) -> Any:
    return scan(text.decode(), 0)[0]


def dumps(value: object) -> bytes:
    return "".join(encode(value, 0)).encode()
