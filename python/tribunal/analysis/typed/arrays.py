"""Reads the annotation of a numpy array, by its names alone."""

from __future__ import annotations

from tribunal.analysis.typed import hints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from tribunal.analysis.typed.hints import Hint

# The dtypes that each of numpy's scalar types stands for.
DTYPES = {
    **{name: [name] for name in "complex128 float32 float64 int8 int16 int32 int64".split()},
    **{name: [name] for name in "bool uint8 uint16 uint32 uint64".split()},
    "bool_": ["bool"],
    "floating": ["float32", "float64"],
    "integer": ["int32", "int64", "uint8"],
    "signedinteger": ["int8", "int32", "int64"],
    "unsignedinteger": ["uint8", "uint32", "uint64"],
}


def hint(name: str, arguments: list[Any]) -> Hint:
    dtypes = [f'"{dtype}"' for word in names_in(arguments) for dtype in DTYPES.get(word, ())]
    array = hints.made("numpy.array", {"literal": dtypes} if dtypes else None)
    return hints.union([array, {"list": "float"}]) if name == "ArrayLike" else array


def names_in(annotations: Any) -> Iterator[str]:
    for annotation in annotations or ():
        origin = getattr(annotation, "origin", annotation)
        yield origin if isinstance(origin, str) else getattr(origin, "__name__", "")
        yield from names_in(getattr(annotation, "arguments", getattr(annotation, "__args__", None)))
