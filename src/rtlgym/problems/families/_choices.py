"""Seeded choices. They come from SHA-256, because `random` keeps only `random()` stable across Python versions."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")


def stable_hash(key: str) -> int:
    """A 256-bit number that depends on `key` alone."""
    return int.from_bytes(hashlib.sha256(key.encode()).digest())


class SeededRandom:
    """A stream of choices, for what a design does."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._draws = 0

    def between(self, low: int, high: int) -> int:
        """Both ends are included."""
        self._draws += 1
        return low + stable_hash(f"{self._key}/{self._draws}") % (high - low + 1)

    def pick(self, *options: T) -> T:
        return options[self.between(0, len(options) - 1)]

    def flip(self) -> bool:
        return self.pick(False, True)

    def chance(self, percent: int) -> bool:
        return self.between(1, 100) <= percent

    def weighted(self, shares: Mapping[T, int]) -> T:
        return self.pick(*(option for option, share in shares.items() for _ in range(share)))

    def sample(self, options: Iterable[T], count: int) -> tuple[T, ...]:
        """`count` different options, in a random order."""
        rest = list(options)
        return tuple(rest.pop(self.between(0, len(rest) - 1)) for _ in range(count))

    def constant(self, width: int, low: int = 0) -> int:
        """A number that fits in `width` bits and is short to write."""
        return self.between(low, min(2**width - 1, 99))

    def reset_value(self, width: int) -> int:
        """Zero one time in four, as it is the usual value."""
        return self.constant(width) if self.between(0, 3) else 0


class Style:
    """Choices of names and wording.

    A choice depends on its first option and not on the choices before it, so two designs of a family that are
    written in one style have the same names.
    """

    def __init__(self, key: str) -> None:
        self._key = key

    def pick(self, *options: T) -> T:
        return options[stable_hash(f"{self._key}/style/{options[0]}") % len(options)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda item: stable_hash(f"{self._key}/order/{item}"))

    def operands(self) -> tuple[str, str, str]:
        """Names for up to three data inputs of a combinational design."""
        return self.pick(("a", "b", "c"), ("x", "y", "z"), ("in1", "in2", "in3"), ("u", "v", "w"))

    def result(self) -> str:
        """A name for the output of a combinational design."""
        return self.pick("out", "result", "f", "res")
