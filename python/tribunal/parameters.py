"""Reads a function's parameters, and passes a JSON input to them. A start that needs neither skips this."""

from __future__ import annotations

import sys

from tribunal.boot import import_own, own_imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from inspect import Parameter, Signature
    from typing import Any

    from tribunal.calls import Decoder
    from tribunal.settings import Settings
    from tribunal.wire import Json

# In the order of `inspect`'s own kinds.
KINDS = ("positional", "either", "rest", "keyword", "keywords")


def known_signature(function: Callable[..., Any]) -> Signature | None:
    with own_imports:
        import inspect

        # From 3.14 on, annotations are evaluated here, and one may name what only a type checker imports.
        options: Json = {}
        if sys.version_info >= (3, 14):
            from annotationlib import Format

            options["annotation_format"] = Format.STRING
        try:
            return inspect.signature(function, **options)
        except Exception:  # A built-in function may have none, or one with a default that cannot be found.
            return None


def signature_of(function: Callable[..., Any]) -> Signature:
    """A function that has no signature is supposed to take one value, and any options."""
    return known_signature(function) or import_own("inspect").signature(lambda value, /, **options: None)


def is_required(parameter: Parameter) -> bool:
    is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    return parameter.default is parameter.empty and not is_variadic


def describe(parameter: Parameter) -> Json:
    """The JSON of the bridge's `Parameter`, without its default."""
    return {"name": parameter.name, "kind": KINDS[parameter.kind], "is_required": is_required(parameter)}


def parameters_of(function: Callable[..., Any], options: list[str]) -> list[Json]:
    """The function's parameters, apart from those that the suite's options set."""
    return without_options(list(map(describe, signature_of(function).parameters.values())), options)


def without_options(parameters: list[Json], options: list[str]) -> list[Json]:
    """Options are passed by keyword, so whatever follows one must be passed by keyword too."""
    kept, follows_option = [], False
    for parameter in parameters:
        if parameter["name"] in options and parameter["kind"] != "keywords":
            follows_option = True
        elif not follows_option or parameter["kind"] in ("positional", "keywords"):
            kept.append(parameter)
        elif parameter["kind"] != "rest":
            kept.append({**parameter, "kind": "keyword"})
    return kept


def refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def json_decoder(function: Callable[..., Any], settings: Settings) -> Decoder:
    parse = import_own("json").JSONDecoder(parse_constant=refuse_constant).decode
    signature, way = signature_of(function), settings["json_input"]
    # The oracle's names decide for both sides.
    parameters = (settings["oracle"] or {}).get("parameters") or parameters_of(function, settings["options"])
    names = [parameter["name"] for parameter in parameters]
    keywords = {name for name, it in signature.parameters.items() if it.kind != it.POSITIONAL_ONLY}

    def decode(body: bytes, options: Json) -> tuple[Any, Json]:
        value = parse(body.decode())
        looks_named = isinstance(value, dict) and len(names) > 1 and names[0] in value
        if way == "value" or (way is None and not looks_named):
            arguments, named = [value], options
        elif isinstance(value, dict):
            arguments, named = [], dict(**value, **options)
            # A port may have names of its own for its parameters, or take them by position alone.
            if not keywords.issuperset(name for name in names if name in value):
                while len(arguments) < len(names) and names[len(arguments)] in value:
                    arguments.append(named.pop(names[len(arguments)]))
        else:
            raise TypeError('it must be an object of named arguments, as `json_input = "arguments"` says')
        # Arguments that do not fit are the adapter's failure, not a TypeError from the function.
        signature.bind(*arguments, **named)
        return arguments, named

    return decode
