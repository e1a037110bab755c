"""A group: the rollouts of one problem in one step, with their rewards."""

from collections.abc import Sequence
from dataclasses import dataclass

from rtlgym.episode import Episode, StopReason
from rtlgym.problem import Problem
from rtlgym.training.settings import RlSettings


@dataclass(frozen=True)
class Rollout:
    episode: Episode
    reward: float | None
    """None where the grader failed."""
    masked: bool = False
    """Its tokens get no gradient. Its reward still counts in the group's baseline."""


@dataclass(frozen=True)
class Group:
    problem: Problem
    source: str
    rollouts: Sequence[Rollout]

    @property
    def rewards(self) -> list[float]:
        return [rollout.reward for rollout in self.rollouts if rollout.reward is not None]

    @property
    def has_signal(self) -> bool:
        """Equal rewards give no rollout an advantage."""
        return len(set(self.rewards)) > 1


def score(episode: Episode, settings: RlSettings) -> Rollout:
    reward, cut_off = settings.make_reward()(episode.verdict), episode.stop_reason is StopReason.MAX_TOKENS
    if reward is not None and settings.overlong_penalty:
        reward -= settings.overlong_penalty * (1 if cut_off else _share_of_buffer(episode, settings))
    return Rollout(episode, reward, masked=settings.mask_overlong and cut_off)


def _share_of_buffer(episode: Episode, settings: RlSettings) -> float:
    """How far the longest reply reaches into the last `overlong_buffer` tokens before the limit."""
    longest = max(len(turn.tokens) for turn in episode.turns if turn.trained)
    excess = longest - (settings.max_tokens - settings.overlong_buffer)
    return max(0, excess) / settings.overlong_buffer if settings.overlong_buffer else 0
