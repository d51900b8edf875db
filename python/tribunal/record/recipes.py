"""Spells the standard types and functions, and the values that a call of one can make again.

A class is known by its name in the table and by the module that the program has, so nothing is imported.
"""

from __future__ import annotations

import gc
import sys
from types import (
    BuiltinMethodType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    WrapperDescriptorType,
)

from tribunal.record.recorder import Unwritable
from tribunal.values.standard_names import NAMES
from tribunal.values.writing import MAX_ITEMS, write_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

# In a case these are not quite themselves, and so cannot be passed on.
ONLY_CALLED = ("hash", "type", "pickle.dumps", "pickle.loads")
NAMES_BY_WORD: dict[str, list[str]] = {}
for full_name in sorted(NAMES):
    NAMES_BY_WORD.setdefault(full_name.rpartition(".")[2].rstrip("_"), []).append(full_name)
NAMES_BY_WORD["mappingproxy"] = ["types.MappingProxyType"]


class Call:
    """A call of a standard name, or of anything else that can be written. Its arguments are live values."""

    def __init__(self, function: object, /, *arguments: object, **keywords: object) -> None:
        self.function, self.arguments, self.keywords = function, arguments, keywords


class Get:
    def __init__(self, holder: object, name: str) -> None:
        if name.startswith("_"):
            raise Unwritable("it is given a private method")
        self.holder, self.name = holder, name


def spell_arguments(texts: Iterable[str], keywords: Iterable[tuple[str, str]] = ()) -> str:
    pairs = ",".join([f"[{write_str(name)},{text}]" for name, text in keywords])
    return f'"args":[{",".join(texts)}]' + (f',"kwargs":[{pairs}]' if pairs else "")


def spell_recipe(name: str, arguments: str = "") -> str:
    return f'{{"$recipe":{{"name":"{name}"{arguments and ","}{arguments}}}}}'


def spell_operation(operation: str) -> str:
    return f'{{"$operation":{{{operation}}}}}'


def spell_variable(name: str) -> str:
    return f'{{"$variable":{write_str(name)}}}'


def standard_name(value: Any) -> str | None:
    """The name of a standard type or function."""
    if not issubclass(type(value), (type, BuiltinMethodType, type(standard_name))):
        return None
    for name in NAMES_BY_WORD.get(value.__name__.rstrip("_"), ()):
        home, _, last = name.rpartition(".")
        if getattr(sys.modules.get(home or "builtins"), last, None) is value and name not in ONLY_CALLED:
            return name
    return None


def method(value: Any) -> Get | None:
    """A method as an attribute of its object or of its standard class."""
    cls = type(value)
    if cls is MethodDescriptorType or cls is WrapperDescriptorType:
        return Get(value.__objclass__, value.__name__)
    is_bound = cls in (BuiltinMethodType, MethodType, MethodWrapperType)
    if is_bound and value.__self__ is not None and type(value.__self__) is not type(sys):
        return Get(value.__self__, getattr(value, "__name__", "_"))
    return None


def making(value: Any) -> Call | None:
    """The call that makes a value as it is now."""
    cls = type(value)
    name = standard_name(cls)
    if name in MAKERS:
        return MAKERS[name](value)
    if name and issubclass(cls, BaseException):
        return Call(name, *value.args)
    numpy = sys.modules.get("numpy")
    if numpy and cls is getattr(numpy, "ndarray", None):
        return making_array(value)
    if name and name.startswith("numpy."):
        return Call(name, value.item())
    if name and name.startswith("pathlib."):
        return Call(name.replace(".PosixPath", ".Path"), str(value))
    if cls is getattr(sys.modules.get("re"), "Pattern", None):
        flags = value.flags & ~sys.modules["re"].UNICODE.value
        return Call("re.compile", value.pattern, *([flags] if flags else []))
    return None


def making_array(array: Any) -> Call | None:
    if array.dtype.kind not in "biufcSU" or array.dtype.char in "gG" or array.size > MAX_ITEMS:
        return None
    order = {"order": "F"} if array.flags.f_contiguous and not array.flags.c_contiguous else {}
    call = Call("numpy.array", array.tolist(), dtype=str(array.dtype), **order)
    # Empty lists do not show the later dimensions.
    return Call(Get(call, "reshape"), array.shape) if 0 in array.shape[:-1] else call


def making_view(view: memoryview) -> Call | None:
    if view.ndim != 1 or not view.contiguous:
        return None
    call = Call("memoryview", view.tobytes() if view.readonly else bytearray(view))
    return call if view.format == "B" else Call(Get(call, "cast"), view.format)


def making_text_file(file: Any) -> Call | None:
    text, newline = file.__getstate__()[:2]
    keywords = {} if newline == "\n" else {"newline": newline}
    # Line breaks may have been translated once already.
    return Call("io.StringIO", text, **keywords) if type(file)(text, newline).getvalue() == text else None


def making_range(numbers: range) -> Call | None:
    if numbers[MAX_ITEMS:]:
        return None
    if numbers.step != 1:
        return Call("range", numbers.start, numbers.stop, numbers.step)
    return Call("range", numbers.start, numbers.stop) if numbers.start else Call("range", numbers.stop)


def making_count(counter: object) -> Call | None:
    """Only its repr says how far it has come."""
    parts = repr(counter).removeprefix("count(").removesuffix(")").split(", ")
    return Call("itertools.count", *map(int, parts)) if all(p.lstrip("-").isdigit() for p in parts) else None


def making_repeat(repeat: Any) -> Call:
    item = gc.get_referents(repeat)[-1]
    try:
        return Call("itertools.repeat", item, repeat.__length_hint__())
    except TypeError:  # It has no end.
        return Call("itertools.repeat", item)


def making_chain(chain: Any) -> Call | None:
    """One that has not begun holds only an iterator over its arguments."""
    parts: list[Any] = [part for part in gc.get_referents(chain) if part is not type(chain)]
    if len(parts) != 1 or type(parts[0]).__name__ != "tuple_iterator":
        return None
    _, (iterables,), *position = parts[0].__reduce__()
    return Call("itertools.chain", *iterables[sum(position) :])


def as_pickled(value: Any) -> Call | None:
    """For a native object that says how to make it, and has no more state than that."""
    function, arguments, *state = value.__reduce__()
    return None if any(state) else Call(function, *arguments)


MAKERS: dict[str | None, Callable[[Any], Call | None]] = {
    "object": lambda value: Call("object"),
    "range": making_range,
    "slice": lambda value: Call("slice", value.start, value.stop, value.step),
    "memoryview": making_view,
    "io.BytesIO": lambda file: Call("io.BytesIO", file.getvalue()),
    "io.StringIO": making_text_file,
    "uuid.UUID": lambda value: Call("uuid.UUID", str(value)),
    "array.array": lambda value: Call("array.array", value.typecode, value.tolist()),
    "collections.Counter": lambda value: Call("collections.Counter", dict(value)),
    "collections.OrderedDict": lambda value: Call("collections.OrderedDict", dict(value.items())),
    "collections.UserDict": lambda value: Call("collections.UserDict", value.data),
    "collections.defaultdict": lambda value: Call(
        "collections.defaultdict", value.default_factory, dict(value)
    ),
    "collections.deque": lambda value: Call(
        "collections.deque", list(value), *([] if value.maxlen is None else [value.maxlen])
    ),
    "types.MappingProxyType": lambda value: Call("types.MappingProxyType", gc.get_referents(value)[0]),
    "functools.partial": lambda value: Call("functools.partial", value.func, *value.args, **value.keywords),
    "itertools.chain": making_chain,
    "itertools.count": making_count,
    "itertools.repeat": making_repeat,
    **dict.fromkeys(("enumerate", "filter", "map", "zip", "operator.itemgetter"), as_pickled),
}
