"""The function behind `rtlgym.verl`. Each row of verl's data carries its whole problem."""

from functools import lru_cache
from typing import Any

from rtlgym.grading.shared_grader import shared_grader
from rtlgym.integrations.problem_export import unpack
from rtlgym.progress import notice
from rtlgym.rewards import Reward, coefficients_in

_problem = lru_cache(256)(unpack)


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Any = None,
    *,
    reward: str = Reward.name,
    **options: Any,
) -> dict[str, float]:
    """The reward as `score`, with `acc` (passed), `compiled` and `error`, each 1 or 0.

    `options` may hold the coefficients of `Reward`, and whatever else verl passes.
    verl cannot leave a sample out, so one that the grader failed on scores 0, with `error` 1.
    """
    weigh, problem = Reward(reward, **coefficients_in(options)), _problem(ground_truth)
    verdict = shared_grader(weigh).grade(problem, solution_str)
    if not verdict.judged:
        notice(f"rtlgym: an answer to {problem.id} scores 0, since it could not be graded. {verdict.feedback}")
    facts = {"acc": verdict.passed, "compiled": verdict.compiled, "error": not verdict.judged}
    return {"score": weigh(verdict) or 0.0} | {name: float(fact) for name, fact in facts.items()}
