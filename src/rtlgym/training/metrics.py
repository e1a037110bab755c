"""The figures of an RL step, from its groups."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, TypeVar

from rtlgym.episode import StopReason
from rtlgym.problem import Problem
from rtlgym.problems.mixes import Mix
from rtlgym.training.groups import Group
from rtlgym.training.plan import Plan
from rtlgym.training.settings import RlSettings
from rtlgym.verdict import ProofResult, Verdict

T = TypeVar("T")


def rollout_metrics(groups: Sequence[Group]) -> dict[str, Any]:
    """Those that any trainer's groups have."""
    episodes = [rollout.episode for group in groups for rollout in group.rollouts]
    verdicts = _unhinted_verdicts(groups)
    return _success(groups) | {
        "compile_rate": _mean([verdict.compiled for verdict in verdicts]),
        "format_rate": _mean([verdict.well_formed for verdict in verdicts]),
        "groups_with_signal": fmean(group.has_signal for group in groups),
        "cut_off": fmean(episode.stop_reason is StopReason.MAX_TOKENS for episode in episodes),
        "reply_tokens": fmean(episode.reply_tokens for episode in episodes),
        "errors": sum(not episode.verdict.judged for episode in episodes),
    }


def step_metrics(groups: Sequence[Group], plan: Plan, settings: RlSettings) -> dict[str, Any]:
    episodes, metrics = [rollout.episode for group in groups for rollout in group.rollouts], rollout_metrics(groups)
    if settings.strict:
        proofs = [episode.verdict.proof for episode in episodes]
        metrics["unknown_proofs"] = sum(proof.result is ProofResult.UNKNOWN for proof in proofs if proof)
    if settings.hints:
        metrics["hinted"] = fmean(episode.hinted for episode in episodes)
    if settings.resample:
        metrics["groups_played"] = len(groups)
    if settings.episode_settings.max_turns > 1:
        metrics["turns"] = fmean(sum(turn.trained for turn in episode.turns) for episode in episodes)
    for label, part in by_source_and_family(((group.problem, group) for group in groups), plan.mix).items():
        metrics |= {f"{label}/{name}": value for name, value in _success(part).items()}
    return metrics


def by_source_and_family(items: Iterable[tuple[Problem, T]], mix: Mix) -> dict[str, list[T]]:
    """The items under `source/NAME`, where there are several sources, and under `family/NAME`."""
    parts = defaultdict(list)
    for problem, item in items:
        if len(mix.sources) > 1:
            parts[f"source/{mix.source_of[problem.id]}"].append(item)
        if problem.family:
            parts[f"family/{problem.family}"].append(item)
    return dict(sorted(parts.items()))


def _success(groups: Sequence[Group]) -> dict[str, float | None]:
    return {
        "reward": _mean([reward for group in groups for reward in group.rewards]),
        "pass_rate": _mean([verdict.passed for verdict in _unhinted_verdicts(groups)]),
    }


def _unhinted_verdicts(groups: Sequence[Group]) -> list[Verdict]:
    episodes = (rollout.episode for group in groups for rollout in group.rollouts)
    return [episode.verdict for episode in episodes if episode.verdict.judged and not episode.hinted]


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
