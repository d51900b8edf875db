"""An oracle with one of each thing that a library has. `port.rs` is its port."""

import functools
import io
import pathlib
from collections.abc import Callable, Iterable
from typing import Optional, Union

__all__ = "LIMIT Lru Release TooSmall Version apply join major newest parse put suffix total".split()

LIMIT = 100


class TooSmall(ValueError):
    pass


@functools.total_ordering
class Version:
    def __init__(self, number: int):
        if not 0 <= number < 2**32:
            raise ValueError("out of range")
        self.number = number

    def get(self, prefix: str = "v") -> str:
        return f"{prefix}{self.number}"

    @staticmethod
    def is_valid(number: int = 0) -> bool:
        return 0 <= number < 2**32

    def __eq__(self, other):
        return self.number == other.number if isinstance(other, Version) else NotImplemented

    def __lt__(self, other):
        return self.number < other.number if isinstance(other, Version) else NotImplemented

    def __hash__(self):
        return hash(self.number)

    def __repr__(self):
        return f"Version({self.number})"


Release = Version


class Lru:
    def __init__(self, capacity: int):
        if capacity < 1:
            raise TooSmall
        self._capacity, self._items = capacity, []

    def get(self, key: int, default: Optional[int] = None) -> Optional[int]:
        if not -(2**63) <= key < 2**63:
            raise OverflowError
        return key if key in self._items else default

    def add(self, key: int) -> None:
        self._items = [*self._items, key][-self._capacity :]

    def __len__(self):
        return len(self._items)


def parse(number: int) -> Version:
    return Version(number)


def major(version: Union[Version, str]) -> int:
    return version.number if isinstance(version, Version) else len(version)


def newest(versions: Iterable[Version]) -> Optional[Version]:
    return max(versions, default=None)


def total(numbers: Iterable[int]) -> int:
    return sum(numbers)


def join(*words: str, separator: str = " ", **named: int) -> str:
    return separator.join([*words, *(f"{name}={number}" for name, number in named.items())])


def suffix(path: pathlib.Path) -> str:
    return str(path).rpartition("/")[2]


def put(file: io.StringIO, text: str) -> None:
    file.write(text)


def apply(number: int, function: Optional[Callable[[int], int]] = None) -> int:
    return function(number) if function else number
