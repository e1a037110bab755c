"""For a problem, other designs of its family that are like it: what a `modify` task starts from."""

from collections.abc import Sequence
from functools import cached_property

from rtlgym.problem import Problem
from rtlgym.problems.generate import from_id, neighbours
from rtlgym.problems.similarity import code_features, jaccard
from rtlgym.problems.splits import design_families
from rtlgym.verilog.names import rename

_COMPARED_EACH_WAY = 8
_KEPT = 3
_LEAST_LIKENESS = 0.15


class Relatives:
    def __init__(self, problems: Sequence[Problem]) -> None:
        self._problems = [problem for problem in problems if len(problem.reference) == 1]

    def of(self, problem: Problem) -> list[str]:
        """Their references, the most alike first, each with its top named as `problem`'s is."""
        generated = from_id(problem.id)
        if generated and generated.reference == problem.reference:
            return neighbours(problem.id)
        others = [_as_relative(other, problem) for other in self._near.get(problem.id, ())]
        own = _features(next(iter(problem.reference.values())))
        likeness = {other: jaccard(own, _features(other)) for other in others}
        alike = [other for other in likeness if _LEAST_LIKENESS <= likeness[other] < 1]
        return sorted(alike, key=lambda other: -likeness[other])[:_KEPT]

    @cached_property
    def _near(self) -> dict[str, list[Problem]]:
        """The members of its family that stand nearest to each problem, so that a large family costs no more."""
        return {
            problem.id: family[max(0, index - _COMPARED_EACH_WAY) : index + 1 + _COMPARED_EACH_WAY]
            for family in design_families(self._problems)
            for index, problem in enumerate(family)
        }


def _as_relative(other: Problem, problem: Problem) -> str:
    [text] = other.reference.values()
    return rename(text, {other.top: problem.top}) if other.top and problem.top else text


def _features(text: str) -> set[int]:
    return set().union(*code_features(text))
