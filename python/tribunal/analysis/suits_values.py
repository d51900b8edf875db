"""Says whether an implementation calls for `io = "values"`, because text or bytes could not serve it."""

from __future__ import annotations

import re

from tribunal import calls
from tribunal.loader import Target
from tribunal.parameters import is_required, signature_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import Settings

# An annotation made only of these words allows text or bytes, or says nothing.
PLAIN_WORDS = {"str", "bytes", "bytearray", "AnyStr", "Any", "object", "Union", "typing"}


def analyze(settings: Settings) -> bool:
    module = Target(settings).load()
    if not settings["function"]:
        return True
    function = calls.function_in(module, settings)
    if isinstance(function, type):
        return True
    signature = signature_of(function)
    parameters = [it for name, it in signature.parameters.items() if name not in settings["options"]]
    required = [it for it in parameters if is_required(it)]
    if len(required) > 1 or any(it.kind == it.KEYWORD_ONLY for it in required):
        return True
    # The input goes to the first parameter. The others keep their defaults, whatever their types.
    annotations = [*(it.annotation for it in parameters[:1]), signature.return_annotation]
    return not all(it is signature.empty or is_plain(it) for it in annotations)


def is_plain(annotation: object) -> bool:
    text = re.sub(r"^<class '(.*)'>$", r"\1", str(annotation))
    return PLAIN_WORDS.issuperset(re.findall(r"\w+", text))
