"""A reward and its grader, from the flat keywords that other trainers' configurations hold."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from rtlgym.errors import InputError
from rtlgym.grading.grader import Grader
from rtlgym.grading.settings import GraderSettings
from rtlgym.grading.shared_grader import shared_grader
from rtlgym.rewards import Coefficients, Reward, coefficients_in

_GRADER_KEYWORDS = tuple(item.name for item in fields(GraderSettings))
KEYWORDS = (*(item.name for item in fields(Coefficients)), *_GRADER_KEYWORDS)


@dataclass(frozen=True)
class Scoring:
    """It holds no process or thread, so it can be pickled."""

    reward: Reward
    settings: GraderSettings

    @classmethod
    def of(cls, name: str, keywords: Mapping[str, Any]) -> Self:
        if unknown := sorted(keywords.keys() - KEYWORDS):
            raise InputError(f"unknown setting {unknown[0]!r}; choose from {', '.join(KEYWORDS)}")
        settings = GraderSettings(**{key: keywords[key] for key in _GRADER_KEYWORDS if key in keywords})
        return cls(Reward(name, **coefficients_in(keywords)), settings)

    @property
    def grader(self) -> Grader:
        return shared_grader(self.reward, self.settings)
