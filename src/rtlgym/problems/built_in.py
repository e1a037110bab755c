"""The table of built-in sources. Each has its own splits, and an id alone rebuilds any of its problems."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rtlgym.problem import Problem
from rtlgym.problems import generate as families
from rtlgym.problems.composed import source as composed
from rtlgym.problems.requests import PARTS, Request
from rtlgym.problems.written import source as written


@dataclass(frozen=True)
class Source:
    generate: Callable[[Request], Iterator[Problem]]
    from_id: Callable[[str], Problem | None]
    origin_of: Callable[[str], str | None]
    """For one of its ids, the id that the problem is a variant of, which may be its own. None for any other."""
    levels: tuple[str, ...]
    parts: tuple[str, ...] = ()


SOURCES = {
    "generated": Source(
        lambda ask: families.generate(ask.count_or_default, ask.seed, ask.split, ask.families, ask.difficulties),
        families.from_id,
        lambda id: id if families.is_generated_id(id) else None,
        composed.LEVELS,
    ),
    "composed": Source(
        composed.generate, composed.from_id, lambda id: id if composed.is_id(id) else None, composed.LEVELS, PARTS
    ),
    "written": Source(written.generate, written.from_id, written.origin_of, written.LEVELS, PARTS),
}


def from_id(id: str) -> Problem | None:
    return next(filter(None, (source.from_id(id) for source in SOURCES.values())), None)


def origin_of(id: str) -> str | None:
    return next(filter(None, (source.origin_of(id) for source in SOURCES.values())), None)
