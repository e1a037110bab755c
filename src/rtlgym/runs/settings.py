"""What the settings of every kind of run share: the choice of problems, and checks of ranges.

Settings are plain dataclasses, because the command line reads their defaults and must start quickly.
"""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any, ClassVar, Self

from rtlgym.errors import InputError
from rtlgym.problem import Problem

# Stored runs hold hashes of exactly these, so the list cannot change.
_FINGERPRINTED = (
    *("id", "prompt", "context", "hidden", "reference", "reply"),
    *("check", "top", "targets", "header", "defines", "pass_pattern"),
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Which problems a run works on. Fields have the names of their flags and of their keys in a recipe."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    problems: str
    ids: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    difficulties: tuple[str, ...] = ()
    count: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        self._require(1, "count")
        self._require(0, "seed", most=2**32 - 1)

    @classmethod
    def from_flags(cls, flags: Mapping[str, Any]) -> Self:
        """The settings among a command's flags. A flag that is None was not given."""
        return cls(**{field.name: flags[field.name] for field in fields(cls) if flags.get(field.name) is not None})

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """A new setting's default must be what runs did before it existed, since `claim` takes it for theirs."""
        return {field.name: field.default for field in fields(cls) if field.default is not MISSING}

    def filters(self) -> dict[str, Any]:
        return {"ids": self.ids, "categories": self.categories, "difficulties": self.difficulties}

    def _require(self, least: float, *names: str, most: float = math.inf) -> None:
        for name in names:
            value = getattr(self, name)
            if value is not None and not (math.isfinite(value) and least <= value <= most):
                bounds = f"at least {least}" if most == math.inf else f"from {least} to {most}"
                raise InputError(f"--{name.replace('_', '-')} must be {bounds}, not {value}")


def fingerprint(problems: Iterable[Problem]) -> str:
    """A short hash by which a resumed run knows that its problems are still the same."""
    return short_hash([getattr(problem, name) for name in _FINGERPRINTED] for problem in problems)


def short_hash(items: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for item in items:
        digest.update(json.dumps(item, sort_keys=True, default=dict).encode())
    return digest.hexdigest()[:16]
