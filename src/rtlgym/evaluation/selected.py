"""The score of choosing one of each problem's samples as `rtlgym select` does, with no sight of its test."""

from collections import defaultdict
from collections.abc import Sequence

from rtlgym.grading.grader import Grader
from rtlgym.problem import CheckKind, Problem
from rtlgym.progress import progress
from rtlgym.runs.folder import Run
from rtlgym.selection.vote import select


def selected_score(problems: Sequence[Problem], run: Run, grader: Grader) -> dict[str, float]:
    """`selected_pass@1`, over the problems that ask for a design. One with no sample scores 0."""
    designs = [problem for problem in problems if problem.check is not CheckKind.MUTATION]
    samples: dict[str, list[tuple[int, str, bool]]] = defaultdict(list)
    for row in run.rollouts:
        samples[row["id"]].append((row["sample"], row["completion"], row["passed"]))

    def passes(problem: Problem) -> bool:
        own = sorted(samples.get(problem.id, ()))
        if len(outcomes := {passed for *_, passed in own}) < 2:  # No choice could change the result.
            return any(outcomes)
        return own[select(problem, [reply for _, reply, _ in own], grader.context).sample][2]

    passed = sum(progress(grader.map(passes, designs), len(designs), "Selecting"))
    return {"selected_pass@1": passed / len(designs)} if designs else {}
