"""What a family is: a way to choose a behaviour, and a way to write one down as a prompt and a reference."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._module import Module

SpecT = TypeVar("SpecT", bound=tuple)


@dataclass(frozen=True)
class Family(Generic[SpecT]):
    """A kind of design.

    A spec is a named tuple of numbers, strings and such tuples. Its hash decides between `train` and `test`, so two
    specs must never behave alike, even with their ports renamed or reordered. Whatever leaves the behaviour as it
    is belongs in `write`.
    """

    difficulty: int
    """From 1 to 5."""
    choose: Callable[[SeededRandom], SpecT]
    write: Callable[[SpecT, Style], Module]
    unseen: bool = False
    """The whole family is held back from `train` and `test`."""
