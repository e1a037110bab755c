"""A short look before a long run: would RL get a signal from this model on these problems?"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean
from typing import Any

from rtlgym.episode import Episode, StopReason
from rtlgym.episodes.rollout import check_prompts
from rtlgym.errors import InputError, RtlgymError
from rtlgym.evaluation.evaluate import choose_problems
from rtlgym.evaluation.samples import sample_episodes
from rtlgym.evaluation.settings import EvalSettings, Split
from rtlgym.grading.grader import Grader
from rtlgym.policies.policy import Policy
from rtlgym.progress import progress
from rtlgym.rewards import Reward


@dataclass(frozen=True, kw_only=True)
class ProbeSettings(EvalSettings):
    split: Split = "train"
    temperature: float | None = 1.0
    groups: int
    group_size: int

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(1, "groups")
        self._require(2, "group_size")


def probe(policy: Policy, settings: ProbeSettings, reward: Reward, grader: Grader) -> dict[str, Any]:
    problems = [problem for problem in choose_problems(settings, grader) if not problem.unsupported]
    if not problems:
        raise InputError(f"every chosen problem in {settings.problems} is unsupported")
    problems = Random(settings.seed).sample(problems, min(settings.groups, len(problems)))
    check_prompts(problems, policy, settings.max_tokens, settings.episode_settings)
    grader.prepare(problems)
    repeated = [problem for problem in problems for _ in range(settings.group_size)]
    sampling = settings.sampling
    played = dict(
        progress(
            sample_episodes(repeated, policy, grader, sampling, settings.episode_settings), len(repeated), "Probing"
        )
    )
    if len(played) < len(repeated):
        raise RtlgymError(f"the server gave only {len(played)} of {len(repeated)} replies")
    facts = measure([played[index] for index in sorted(played)], reward, settings.group_size)
    return facts | {"advice": advise(facts)}


def measure(episodes: Sequence[Episode], reward: Reward, group_size: int) -> dict[str, Any]:
    rewards = [reward(episode.verdict) for episode in episodes]
    groups = [set(rewards[start : start + group_size]) - {None} for start in range(0, len(rewards), group_size)]
    counts = Counter(round(value, 1) for value in rewards if value is not None)
    return {
        "groups": len(groups),
        "samples": len(episodes),
        "rewards": {f"{value:.1f}": counts[value] for value in sorted(counts)},
        "groups_with_signal": fmean(len(group) > 1 for group in groups),
        "pass_rate": fmean(episode.verdict.passed for episode in episodes),
        "compile_rate": fmean(episode.verdict.compiled for episode in episodes),
        "cut_off": fmean(episode.stop_reason is StopReason.MAX_TOKENS for episode in episodes),
        "errors": sum(not episode.verdict.judged for episode in episodes),
    }


def advise(facts: Mapping[str, Any]) -> list[str]:
    passes, compiles, weak = facts["pass_rate"], facts["compile_rate"], facts["groups_with_signal"] < 0.3
    conditions = {
        "The grader failed on some samples. Run `rtlgym audit` on these problems.": facts["errors"] > 0,
        "Many replies are cut off. Raise --max-tokens.": facts["cut_off"] > 0.15,
        "Few replies compile. Run `train sft` first, or start from a stronger model.": compiles < 0.25,
        "Replies compile but seldom pass. Try easier problems, --curriculum, --hints, --max-turns 3, "
        "or --reward hierarchical, which pays for part of a test.": compiles >= 0.25 and passes < 0.05,
        "The model already solves these. Choose harder problems, or add some and use --curriculum.": passes > 0.9,
        "Most groups are all alike. Use --curriculum, or raise --group-size or --temperature.": weak
        and 0.05 <= passes <= 0.9,
    }
    return [advice for advice, applies in conditions.items() if applies] or ["There is a signal to learn from."]


def describe_probe(facts: Mapping[str, Any]) -> str:
    bars = [f"{value:>6} {'#' * round(40 * n / facts['samples']):<40} {n}" for value, n in facts["rewards"].items()]
    shares = (
        f"{facts['groups_with_signal']:.0%} of {facts['groups']} groups have a signal. Of {facts['samples']} replies, "
        f"{facts['pass_rate']:.0%} pass, {facts['compile_rate']:.0%} compile and {facts['cut_off']:.0%} were cut off."
    )
    return "\n".join(["Reward", *bars, shares, *facts["advice"]])
