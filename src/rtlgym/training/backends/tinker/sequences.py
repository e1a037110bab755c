"""Rollouts as the token sequences, with an advantage for each token, that Tinker's policy losses take."""

from dataclasses import dataclass, field
from statistics import mean, stdev
from typing import Any

import tinker
import torch

from rtlgym.episode import Episode
from rtlgym.training.groups import Group
from rtlgym.training.settings import LossFn


@dataclass
class TrainingSequence:
    """The lists have one entry for each token."""

    tokens: list[int] = field(default_factory=list)
    trained: list[bool] = field(default_factory=list)
    log_probs: list[float] = field(default_factory=list)
    """The sampler's."""
    advantages: list[float] = field(default_factory=list)

    def datum(self) -> Any:
        columns = {"target_tokens": self.tokens[1:], "logprobs": self.log_probs[1:], "advantages": self.advantages[1:]}
        inputs = {name: tinker.TensorData.from_torch(torch.tensor(values)) for name, values in columns.items()}
        return tinker.Datum(model_input=tinker.ModelInput.from_ints(self.tokens[:-1]), loss_fn_inputs=inputs)


def sequences_of(group: Group, loss_fn: LossFn) -> list[TrainingSequence]:
    """Tinker sums over tokens, with advantages that are only centred. `dapo` and `grpo` scale them as they define."""
    # `mean` is exact, so equal rewards leave no rounding errors for Adam to magnify.
    baseline = mean(group.rewards or [0.0])
    spread = stdev(group.rewards) + 1e-4 if group.has_signal and loss_fn in ("grpo", "dapo") else 1
    sequences = []
    for rollout in group.rollouts:
        if not rollout.masked:
            advantage = 0.0 if rollout.reward is None else (rollout.reward - baseline) / spread
            length = sum(sum(turn.mask) for turn in rollout.episode.turns) if loss_fn == "grpo" else 1
            sequences += _sequences(rollout.episode, advantage / max(1, length))
    return sequences


def _sequences(episode: Episode, advantage: float) -> list[TrainingSequence]:
    """One for the episode, and a new one wherever the renderer rewrote what came before, as to drop a thought."""
    sequences: list[TrainingSequence] = []
    for turn in (turn for turn in episode.turns if turn.trained):
        if not sequences or list(turn.prompt_tokens[: len(sequences[-1].tokens)]) != sequences[-1].tokens:
            sequences.append(TrainingSequence())
        sequence = sequences[-1]
        read = turn.prompt_tokens[len(sequence.tokens) :]
        sequence.tokens += [*read, *turn.tokens]
        sequence.trained += [*[False] * len(read), *turn.mask]
        sequence.log_probs += [*[0.0] * len(read), *turn.logprobs]
    for sequence in sequences:
        sequence.advantages = [advantage * trained for trained in sequence.trained]
    return sequences
