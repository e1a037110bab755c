"""What is asked of a built-in source of problems, and the checks that all of them make of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from rtlgym.errors import InputError

DEFAULT_COUNT = 256
SPLITS = ("train", "test")
PARTS = ("sft", "rl")
"""Two shares of a split with no design in common, so that RL can have problems whose references SFT never saw."""
_MAX_DIGITS = 20
NUMBER = rf"0|-?[1-9][0-9]{{0,{_MAX_DIGITS - 1}}}"
"""A seed or an index, as an id spells it."""


@dataclass(frozen=True)
class Request:
    count: int | None = None
    seed: int = 0
    split: str = "train"
    families: Sequence[str] = ()
    difficulties: Sequence[str] = ()
    """An item may be a pattern, or a list such as `1,2`."""
    parts: Sequence[str] = PARTS

    @property
    def count_or_default(self) -> int:
        return DEFAULT_COUNT if self.count is None else self.count

    def check(self, splits: Sequence[str], source: str) -> None:
        if self.count_or_default < 0:
            raise InputError(f"cannot generate {self.count} problems: the count is negative")
        if abs(self.seed) >= 10**_MAX_DIGITS:
            raise InputError(f"the seed has more than {_MAX_DIGITS} digits")
        if self.split not in splits:
            raise InputError(f"unknown split {self.split!r}; the splits are {', '.join(splits)} in `{source}`")

    def chosen_families(self, known: Sequence[str]) -> list[str]:
        for name in self.families:
            if name not in known:
                raise InputError(f"unknown family {name!r}; the families are {', '.join(known)}")
        return sorted(set(self.families)) or list(known)

    def chosen_difficulties(self, known: Sequence[str]) -> list[str]:
        wanted = [level.strip() for given in self.difficulties for level in given.split(",")]
        for pattern in wanted:
            if not any(fnmatchcase(level, pattern) for level in known):
                raise InputError(f"no problem has the difficulty {pattern!r}; there are {', '.join(known)}")
        return [level for level in known if any(fnmatchcase(level, pattern) for pattern in wanted or "*")]
