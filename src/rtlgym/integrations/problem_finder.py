"""The problems of one source by id, for programs that are sent ids."""

from collections.abc import Callable
from functools import lru_cache

from rtlgym.problem import Problem
from rtlgym.problems.sources import is_generated, load_problems
from rtlgym.problems.tasks.derive import rebuild

_LONGEST_GENERATED_ID = 200


class ProblemFinder:
    """A generated problem is made again from its id, so any split, seed and count will do."""

    def __init__(self, spec: str) -> None:
        self._generated = is_generated(spec)
        self.problems = load_problems(spec, count=1)
        """All of them, or of generated ones an example."""
        by_id = {problem.id: problem for problem in self.problems}
        self._find: Callable[[str], Problem | None] = lru_cache(4096)(rebuild) if self._generated else by_id.get

    def __call__(self, id: str) -> Problem | None:
        return None if self._generated and len(id) > _LONGEST_GENERATED_ID else self._find(id)
