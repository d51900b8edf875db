"""Runs a user's `make(rng)`, which makes inputs for the fuzzer."""

from __future__ import annotations

from tribunal import calls, loader
from tribunal.boot import import_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tribunal.settings import Settings
    from tribunal.wire import Answerer, Json, Reply, Reporter


def start(settings: Settings, report: Reporter) -> Answerer:
    make = calls.function_in(loader.Target(settings).load(), settings)
    new_random, kind = import_own("random").Random, settings["input"]
    write_json = calls.encoder("json")

    def encode(made: Any) -> bytes:
        if kind == "json":
            return write_json(made)
        if kind == "values" and isinstance(made, tuple):
            return call_with(made, settings["oracle_name"]).encode()
        if kind == "bytes" and isinstance(made, (bytes, bytearray)):
            return bytes(made)
        if kind != "bytes" and isinstance(made, str):
            return made.encode()
        wanted = {"bytes": "bytes", "text": "a str", "values": "a tuple of arguments, or a call as a str"}
        raise TypeError(f"it returned {type(made).__name__}, and must return {wanted[kind]}")

    def answer(body: bytes, options: Json) -> Reply:
        try:
            made = make(new_random(int(body)))
        except BaseException as error:
            return calls.uncaught(error)
        try:
            return b"output", encode(made)
        except Exception as error:
            return b"unencodable", calls.message(f"the generator's result is no input: {error}")

    return answer


def call_with(arguments: tuple[object, ...], name: str | None) -> str:
    if not name:
        raise TypeError("the oracle is a whole module, so it must return a call as a str, not a tuple")
    return f"{name.rpartition('.')[2]}({', '.join(map(repr, arguments))})"
