"""The function behind `rtlgym.verl`. Each row of verl's data carries its whole problem."""

from typing import Any

from rtlgym.integrations.packed_problem import unpack
from rtlgym.integrations.scoring import KEYWORDS, Scoring
from rtlgym.policies import reasoning
from rtlgym.progress import notice
from rtlgym.rewards import Reward


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Any = None,
    *,
    reward: str = Reward.name,
    opens_thought: bool = False,
    **options: Any,
) -> dict[str, float]:
    """The reward as `score`, with `acc` (passed), `compiled` and `error`, each 1 or 0.

    `options` may hold the settings of `rtlgym.reward_func`, and whatever else verl passes. verl does not pass the
    prompt, so `opens_thought` must say if the chat template ends it with `<think>`.
    verl cannot leave a sample out, so one that the grader failed on scores 0, with `error` 1.
    """
    scoring = Scoring.of(reward, {name: options[name] for name in KEYWORDS if name in options})
    problem = unpack(ground_truth, "ground_truth")
    verdict = scoring.grader.grade(problem, reasoning.with_opening(reasoning.OPEN * opens_thought, solution_str))
    if not verdict.judged:
        notice(f"rtlgym: an answer to {problem.id} scores 0, since it could not be graded. {verdict.feedback}")
    facts = {"acc": verdict.passed, "compiled": verdict.compiled, "error": not verdict.judged}
    return {"score": scoring.reward(verdict) or 0.0} | {name: float(fact) for name, fact in facts.items()}
