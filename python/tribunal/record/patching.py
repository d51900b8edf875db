"""Puts wrappers in place of the oracle's functions, and of its classes' methods and properties."""

from __future__ import annotations

import sys
from types import FunctionType, ModuleType

from tribunal import public
from tribunal.boot import file_of
from tribunal.identity import is_native_class
from tribunal.loader import is_own, look_up
from tribunal.record.plain import PlainRecorder
from tribunal.record.steps import SPECIAL_METHODS, StepRecorder
from tribunal.record.wrappers import state, wrap
from tribunal.scope import package_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tribunal.settings import RecordTask

IS_HEAP_TYPE, IS_IMMUTABLE_TYPE = 1 << 9, 1 << 8
IS_COROUTINE = 0x80 | 0x200
# Special methods that are wrapped only so that their calls are counted, and what they call is left out.
WITHOUT_NOTATION = ("__format__", "__getstate__", "__reduce__", "__setstate__")


class Patcher:
    def __init__(self, settings: RecordTask, module_name: str) -> None:
        self.settings, self.package = settings, package_of(module_name)
        self.recorder: Any = (StepRecorder if settings["input"] == "values" else PlainRecorder)(settings)
        self.patched_classes: set[type] = set()
        # Each wrapper by its id. A package often offers one function in several modules.
        self.wrappers: dict[int, object] = {}

    def patch_module(self, module: ModuleType, prefix: str) -> None:
        state.depth += 1
        try:
            if dotted_name := self.settings["function"]:
                holder_name, _, name = dotted_name.rpartition(".")
                if look_up(module, dotted_name) is not None:
                    self.recorder.note_module(module)
                    holder = look_up(module, holder_name) if holder_name else module
                    self.patch(module, holder, name, name.lstrip("_"))
            else:
                self.recorder.note_module(module)
                for name in public.names(module):
                    self.patch(module, module, name, prefix + name)
        finally:
            state.depth -= 1

    def is_oracles(self, member: object) -> bool:
        """False for what a whole module has only taken from another library."""
        home = str(getattr(member, "__module__", None))
        path = file_of(sys.modules.get(home))
        return package_of(home).lstrip("_") == self.package.lstrip("_") or path is None or is_own(path)

    def patch(self, module: ModuleType, holder: Any, name: str, name_in_calls: str) -> None:
        member = getattr(holder, name)
        self.recorder.note_name(member, name_in_calls, module)
        if id(member) in self.wrappers:
            return
        if not callable(member) or not (self.settings["function"] or self.is_oracles(member)):
            return
        if isinstance(member, type) and self.settings["input"] != "values":
            self.recorder.log.write_skipped(f'{name} is a class, whose calls need io = "values"')
        elif isinstance(member, type):
            self.patch_class(member, name_in_calls)
        elif not self.settings["function"] and self.is_oracles_instance(member):
            return
        elif is_function(member) or self.settings["function"]:
            wrapper: Any = wrap(member, self.recorder.function(member, lambda: wrapper))
            self.wrappers[id(wrapper)] = wrapper
            self.recorder.note_name(wrapper, name_in_calls, module)
            setattr(holder, name, staticmethod(wrapper) if isinstance(holder, type) else wrapper)
            self.replace_elsewhere(member, wrapper)

    def is_oracles_instance(self, member: object) -> bool:
        """Whether it is an object of one of the oracle's classes, whose own `__call__` is heard."""
        return type(member) in self.patched_classes

    def replace_elsewhere(self, function: object, wrapper: object) -> None:
        """Tests may import it from the module that defines it, and `pickle` looks for it there."""
        home = getattr(function, "__module__", None)
        for name, module in list(sys.modules.items()):
            if (name == home or package_of(name) == self.package) and type(module) is ModuleType:
                vars(module).update(
                    {key: wrapper for key, it in list(vars(module).items()) if it is function}
                )

    def patch_class(self, cls: type, name: str) -> None:
        is_enum = hasattr(cls, "_member_map_")
        if issubclass(cls, BaseException) or is_enum or getattr(cls, "_is_protocol", False):
            return
        if not can_patch(cls):
            self.recorder.log.write_skipped(f"{name} is a native class, whose calls cannot be seen")
            return
        self.recorder.note_class(cls)
        for base in cls.__mro__:
            if (
                base not in self.patched_classes
                and can_patch(base)
                and (base is cls or self.is_oracles(base))
            ):
                self.patched_classes.add(base)
                for member_name, member in list(vars(base).items()):
                    if (wrapper := self.wrap_member(member_name, member)) is not None:
                        type.__setattr__(base, member_name, wrapper)
        if not isinstance(cls.__init__, FunctionType) and not isinstance(cls.__new__, FunctionType):
            type.__setattr__(cls, "__init__", wrap(inherited_init(cls), self.recorder.constructor(False)))
        if cls.__setattr__ is object.__setattr__:
            type.__setattr__(cls, "__setattr__", self.recorder.plain_setter(cls))

    def wrap_member(self, name: str, member: Any) -> Any:
        recorder = self.recorder
        if name in WITHOUT_NOTATION and type(member) is FunctionType:
            return wrap(member, recorder.refusal(f"a case cannot call `{name}` by itself"))
        if name.startswith("_") and name not in SPECIAL_METHODS:
            return None
        if name in ("__init__", "__new__"):
            is_static = isinstance(member, staticmethod)
            wrapper = wrap(member.__func__ if is_static else member, recorder.constructor(name == "__new__"))
            return staticmethod(wrapper) if is_static else wrapper
        if type(member) in (staticmethod, classmethod):
            return type(member)(wrap(member.__func__, recorder.class_method(name, member)))
        if type(member) is property and member.fget:
            return member.getter(wrap(member.fget, recorder.reader(name)))
        is_method = is_function(member) and hasattr(type(member), "__get__")
        return wrap(member, recorder.method(name)) if is_method else None


def inherited_init(cls: Any) -> Any:
    """For a class with no constructor of its own to wrap."""

    def __init__(self: Any, *arguments: Any, **keywords: Any) -> None:
        following = super(cls, self).__init__
        if getattr(following, "__objclass__", None) is not object:
            following(*arguments, **keywords)
        elif (arguments or keywords) and type(self).__new__ is vars(object)["__new__"]:
            raise TypeError(f"{type(self).__name__}() takes no arguments")

    return __init__


def can_patch(cls: type) -> bool:
    return cls.__flags__ & (IS_HEAP_TYPE | IS_IMMUTABLE_TYPE) == IS_HEAP_TYPE and not is_native_class(cls)


def is_function(member: object) -> bool:
    """False for an object that can be called, a type hint, or a coroutine, which a wrapper would disguise."""
    flags = getattr(getattr(member, "__code__", None), "co_flags", 0)
    is_hint = type(member).__module__ in ("typing", "types") or hasattr(member, "__origin__")
    return callable(member) and hasattr(member, "__qualname__") and not is_hint and not flags & IS_COROUTINE
