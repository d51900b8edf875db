"""What a case may reach of a function, a class or a whole module, and which of its exceptions are answers."""

from __future__ import annotations

import sys

from tribunal import calls
from tribunal.boot import import_own
from tribunal.values.endings import Raised, Stop, invoke, is_ordinary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from tribunal.settings import Settings

ModuleType = type(sys)
# These lead to every global of the process.
INTERNALS = (ModuleType, type(sys._getframe()), type(invoke.__code__))

PATH_READERS = ("exists", "is_dir", "is_file", "read_bytes", "read_text")


class Implementation:
    def __init__(
        self, module: Any, settings: Settings, note_use: Callable[[str, object], None] | None = None
    ) -> None:
        self.module, self.settings, self.note_use = module, settings, note_use
        # For one function or class: the name that calls know it by, and the thing itself.
        self.own_name, self.own = None, None
        if settings["function"]:
            self.own_name = (settings["oracle_name"] or settings["function"]).rpartition(".")[2]
            self.own = calls.function_in(module, settings)
        # Whether the present case uses a recipe.
        self.has_recipe = False
        self.known_public: set[str] = set()
        # The names of a plain module can be read without running any of its code.
        self.namespace = vars(module) if type(module) is ModuleType and not note_use else {}
        # What calls put before the names in each submodule that they have reached.
        self.prefixes: dict[object, str] = {}
        # The first word of each standard name that the present request has used.
        self.standard_modules: set[str] = set()
        # What its recipes have made.
        self.made: list[object] = []

    def get(self, name: str) -> Any:
        """One of the implementation's own names."""
        if name in self.known_public and callable(value := self.namespace.get(name)):
            return value
        if name == self.own_name:
            if self.note_use:
                self.note_use(name, self.own)
            return self.own
        if self.own_name:
            self.lacks(name, f"it is only {self.own_name}; name its whole module to use more of it", [])
        return self.member(self.module, name, name)

    def member(self, module: Any, name: str, dotted_name: str) -> Any:
        """A public name of the implementation's module, or of one of its submodules."""
        if dotted_name not in self.known_public:
            public = import_own("tribunal.public")
            try:
                public.import_submodule(module, name)
                why_not = public.why_not_public(module, name)
            except Exception as error:  # A module that fails to load has given no answer.
                kind, body = calls.uncaught(error)
                raise Stop(kind, body.decode()) from None
            if why_not is not None:
                self.lacks(name, why_not, public.names(module))
            self.known_public.add(dotted_name)
        value = invoke(getattr, (module, name), is_timed=False)
        if isinstance(value, ModuleType):
            self.prefixes[value] = f"{dotted_name}."
        elif self.note_use:
            self.note_use(dotted_name, value)
        return value

    def lacks(self, name: str, why: str, others: list[str]) -> NoReturn:
        text = f"it has no {name}" + (f" ({why})" if why else "")
        if not self.settings["is_oracle"]:
            raise Stop(b"abstained", f"not ported: {text}")
        if close := import_own("difflib").get_close_matches(name, others):
            text += f"; did you mean {' or '.join(close)}?"
        raise Stop(b"undecodable", text)

    def attribute(self, holder: object, name: str) -> Any:
        if isinstance(holder, ModuleType) and holder in self.prefixes:
            return self.member(holder, name, self.prefixes[holder] + name)
        self.require_open(holder, name)
        value = invoke(getattr, (holder, name))
        if isinstance(value, INTERNALS):
            raise Stop(b"undecodable", f"{name} is a {type(value).__name__}, which a case may not use")
        return value

    def require_open(self, holder: object, name: str) -> None:
        """Refuse an attribute that a case may neither read nor set."""
        if name.startswith("_"):
            raise Stop(b"undecodable", f"{name} is private, and a case may use only public attributes")
        if isinstance(holder, INTERNALS):
            raise Stop(b"undecodable", f"a case may not use the attributes of a {type(holder).__name__}")
        # A format string can name any attribute, however private.
        if name in ("format", "format_map"):
            cls = holder if isinstance(holder, type) else type(holder)
            if getattr(cls, name, None) is getattr(str, name):
                raise Stop(b"undecodable", f"a case may not use str.{name}")
        if self.standard_modules and self.reaches_outside(holder, name):
            raise Stop(b"undecodable", f"a case may not use {name}, which reaches files or memory directly")

    def reaches_outside(self, holder: object, name: str) -> bool:
        """Whether an attribute of a path or an array, which the case may have made, does more than read."""
        cls = holder if isinstance(holder, type) else type(holder)
        if "pathlib" in self.standard_modules:
            pathlib = sys.modules["pathlib"]
            if issubclass(cls, pathlib.Path) and hasattr(pathlib.Path, name):
                return not hasattr(pathlib.PurePath, name) and name not in PATH_READERS
        if "numpy" in self.standard_modules:
            numpy = sys.modules["numpy"]
            return issubclass(cls, (numpy.ndarray, numpy.generic)) and name in ("ctypes", "dump", "tofile")
        return False

    def shows_class(self, raised: Raised) -> bool:
        return calls.shows_class(raised.error, self.settings, self.module)

    def is_answer(self, raised: Raised) -> bool:
        if not is_ordinary(raised.error):
            return False
        # An exception with no class agrees with any, so only those that were listed may count.
        return self.settings["names_class"] or (
            raised.has_begun and calls.is_rejection(raised.error, self.settings["rejects"], self.module)
        )
