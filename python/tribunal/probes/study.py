"""Notes what one input is compared with, and what the oracle's regular expressions make of it."""

from __future__ import annotations

from _random import Random
from itertools import chain, islice, repeat, zip_longest

from tribunal.boot import import_own
from tribunal.probes.constants import Constants, operand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from tribunal.probes.program import Program
    from tribunal.wire import Json

    # A relation, and its left and right operands.
    Comparison = tuple[str, Any, Any]

MAX_COMPARISONS = 200
MAX_MATCHES = 100
# How many visits to one site are kept, how many members of a container, and from how many those are drawn.
MAX_VISITS = 16
MAX_MEMBERS = 8
MAX_CANDIDATES = 2000
MAX_TEXT = 256
# An oracle may make patterns from its input, so there is no end to them.
MAX_PATTERNS = 500

TEXTS, NUMBERS = (str, bytes, bytearray), (int, float)
# These are read through the built-in class, so that no method of a subclass runs.
CONTAINERS: Any = (dict, set, frozenset, list, tuple, type({}.keys()), type({}.values()))
RELATIONS = {
    **dict.fromkeys(("startswith", "removeprefix"), "starts-with"),
    **dict.fromkeys(("endswith", "removesuffix"), "ends-with"),
    **dict.fromkeys(
        "count find index partition replace rfind rindex rpartition rsplit split".split(), "contains"
    ),
}
STRIPS = {"strip": ("starts-with", "ends-with"), "lstrip": ("starts-with",), "rstrip": ("ends-with",)}
LOOK_UPS = ("get", "pop", "index", "count", "__getitem__", "__contains__")


def are_alike(left: Any, right: Any) -> bool:
    kinds = TEXTS if type(left) in TEXTS else NUMBERS
    return type(left) in kinds and type(right) in kinds


def clipped(value: Any, relation: str = "equal") -> Any:
    if type(value) not in TEXTS:
        return value
    value = value[-MAX_TEXT:] if relation == "ends-with" else value[:MAX_TEXT]
    return bytes(value) if type(value) is bytearray else value


def in_turns(groups: Iterable[Iterable[tuple[Any, ...]]]) -> Iterator[Any]:
    """The first item of each group, then the second of each, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*groups)))


class Samples:
    """For each key, an even sample of the visits to it, however many there are."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.counts: dict[Any, int] = {}
        self.visits: dict[Any, list[list[Any]]] = {}

    def visit(self, key: Any) -> list[Any] | None:
        """The list for this visit's notes, or None if it is not in the sample."""
        count = self.counts[key] = self.counts.get(key, 0) + 1
        notes: list[Any] = []
        if count <= MAX_VISITS:
            self.visits.setdefault(key, []).append(notes)
        elif (index := int(self.random.random() * count)) < MAX_VISITS:
            self.visits[key][index] = notes
        else:
            return None
        return notes

    def spread(self, limit: int) -> list[tuple[Any, Any]]:
        """Keys with their distinct notes. Each key has its share, and so has each of its visits."""
        groups = [zip(repeat(key), dict.fromkeys(in_turns(visits))) for key, visits in self.visits.items()]
        groups.sort(key=lambda _: self.random.random())
        return list(islice(in_turns(groups), limit))


class Study:
    """One serves a whole search, and remembers which constants and patterns have been reported."""

    def __init__(self, program: Program, search_number: object) -> None:
        self.search_number = search_number
        self.constant_first = program.rewriter.constant_first
        self.constants = Constants(program.rewriter.functions)
        self.pattern_ids: dict[Any, int] = {}

    def begin(self, body: bytes) -> None:
        # The harness fixes the seed of Python's hashes.
        self.random = Random(hash(body))
        self.comparisons, self.matches = Samples(self.random), Samples(self.random)

    def end(self, trace: list[int]) -> Json:
        """There are many comparisons and matches, so each is a tuple of the fields of its struct in Rust."""
        comparisons = [
            (site, relation, operand(left), operand(right))
            for site, (relation, left, right) in self.comparisons.spread(MAX_COMPARISONS)
        ]
        patterns = self.new_patterns()
        return {
            "comparisons": [it for it in comparisons if None not in it],
            "matches": [
                (self.pattern_ids[pattern], group, operand(text))
                for pattern, (group, text) in self.matches.spread(MAX_MATCHES)
                if pattern in self.pattern_ids
            ],
            "patterns": patterns,
            **self.constants.of_new_functions(trace),
        }

    def new_patterns(self) -> list[Json]:
        described = []
        for pattern in self.matches.visits:
            if pattern not in self.pattern_ids and len(self.pattern_ids) < MAX_PATTERNS:
                described.append(import_own("tribunal.probes.patterns").describe(pattern))
                self.pattern_ids[pattern] = described[-1]["id"]
        return described

    def some(self, members: Sequence[Any]) -> Sequence[Any]:
        if len(members) <= MAX_MEMBERS:
            return members
        return [members[int(self.random.random() * len(members))] for _ in range(MAX_MEMBERS)]

    def note(self, notes: list[Comparison], relation: str, left: Any, right: Any) -> None:
        if are_alike(left, right):
            notes.append((relation, clipped(left, relation), clipped(right, relation)))

    def note_equal(self, notes: list[Comparison], site: int, first: Any, second: Any) -> None:
        self.note(notes, "equal", *((second, first) if site in self.constant_first else (first, second)))

    def compare(self, site: int, left: Any, right: Any) -> None:
        are_sequences = type(left) in (tuple, list) and type(right) is type(left)
        if (are_sequences or are_alike(left, right)) and (notes := self.comparisons.visit(site)) is not None:
            for first, second in zip(left[:MAX_MEMBERS], right) if are_sequences else [(left, right)]:
                self.note_equal(notes, site, first, second)

    def look_up(self, site: int, key: Any, container: Any) -> None:
        if issubclass(type(container), dict):
            self.search(site, key, container)

    def search(self, site: int, item: Any, container: Any) -> None:
        """`item in container`, or a look-up of `item` as a key."""
        if type(item) not in TEXTS + NUMBERS or (notes := self.comparisons.visit(site)) is None:
            return
        cls = type(container)
        if cls in TEXTS and type(item) in TEXTS:
            if len(item) > 1 or site in self.constant_first:
                self.note(notes, "contains", container, item)
                return
            members = [container[at : at + 1] for at in self.some(range(len(container)))]
        elif cls in TEXTS:
            members = container
        elif cls is range:
            members = [container.start, container.stop - 1, container.stop]
        elif base := next((it for it in CONTAINERS if issubclass(cls, it)), None):
            candidates = zip(range(MAX_CANDIDATES), base.__iter__(container))
            members = [it for _, it in candidates if type(it) is type(item) or are_alike(item, it)]
        else:
            return
        for member in self.some(members):
            self.note_equal(notes, site, item, member)

    def knows_method(self, method: Any) -> bool:
        if type(method.__self__) in TEXTS:
            return method.__name__ in RELATIONS or method.__name__ in STRIPS
        return method.__name__ in LOOK_UPS and issubclass(type(method.__self__), CONTAINERS)

    def method(self, site: int, owner: Any, name: str, argument: Any) -> None:
        if type(owner) not in TEXTS:
            if name not in ("pop", "__getitem__") or issubclass(type(owner), dict):
                self.search(site, argument, owner)
        elif name in ("find", "index") and site not in self.constant_first and is_one_character(argument):
            # This is how a digit is looked up in an alphabet.
            self.search(site, argument, owner)
        elif (notes := self.comparisons.visit(site)) is not None:
            if name in RELATIONS:
                for part in self.some(argument) if type(argument) is tuple else [argument]:
                    self.note(notes, RELATIONS[name], owner, part)
            elif name in STRIPS and type(argument) in TEXTS and argument:
                for relation in STRIPS[name]:
                    at = int(self.random.random() * len(argument))
                    self.note(notes, relation, owner, argument[at : at + 1])

    def match(self, pattern: Any, match: Any, text: Any, position: Any) -> None:
        if type(text) not in TEXTS or (notes := self.matches.visit(pattern)) is None:
            return
        if match is None:
            start = position if type(position) is int else 0
            notes.append((0, clipped(text[start : start + MAX_TEXT])))
        else:
            groups = enumerate((match.group(), *match.groups()))
            notes += [(group, clipped(part)) for group, part in groups if part is not None]


def is_one_character(value: Any) -> bool:
    return type(value) is int or (type(value) in TEXTS and len(value) == 1)
