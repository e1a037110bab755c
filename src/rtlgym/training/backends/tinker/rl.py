"""A step of RL or distillation on Tinker."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import compress
from statistics import fmean
from typing import Any

import tinker

from rtlgym.policies.tinker.model import TinkerModel
from rtlgym.policies.tinker.watchdog import Watchdog
from rtlgym.training.backends.tinker.sequences import TrainingSequence, sequences_of
from rtlgym.training.backends.tinker.trainer import PolicyLoss, RemoteTrainer, learning_rate
from rtlgym.training.context import TrainingContext
from rtlgym.training.examples import Replay
from rtlgym.training.rollouts import RolloutCollector
from rtlgym.training.settings import RlSettings


class RlSteps:
    def __init__(self, context: TrainingContext[TinkerModel], settings: RlSettings, trainer: RemoteTrainer) -> None:
        """Make this while the model still has the weights that the stage began with."""
        self._plan, self._model, self._settings, self._trainer = context.plan, context.model, settings, trainer
        self._collector = RolloutCollector(context.plan, settings, context.grader, context.log)
        self._replay = Replay(context.plan, settings, self._model.chat, context.plan.steps * settings.updates_per_step)
        reference = context.teacher or context.model
        self._reference = reference.server.call(reference.sampler) if settings.kl_coef else None

    def take(self, step: int) -> dict[str, Any]:
        """Play and train on `step`. Returns its metrics."""
        settings, model, updates = self._settings, self._model, self._settings.updates_per_step
        model.follow(model.weights, sampler := self._trainer.sampler())
        played = self._collector.collect(step, lambda: nullcontext(model))
        groups = [sequences_of(group, settings.loss_fn) for group in played]
        metrics: dict[str, Any] = {}
        if sequences := [sequence for group in groups for sequence in group if any(sequence.trained)]:
            metrics["entropy"] = -fmean(value for s in sequences for value in compress(s.log_probs, s.trained))
            if self._reference is not None:
                metrics["kl"] = self._subtract_kl(sequences, sampler)
        losses = []
        for number in range(updates):
            update = (step - 1) * updates + number
            metrics["learning_rate"] = learning_rate(self._plan, update / updates)
            part = [sequence for group in groups[number::updates] for sequence in group]
            losses.append(self._update(update, metrics["learning_rate"], part))
        return metrics | ({"replay_loss": fmean(loss or 0 for loss in losses)} if settings.replay else {})

    def _update(self, update: int, rate: float, sequences: Sequence[TrainingSequence]) -> float | None:
        settings, examples = self._settings, self._replay.examples(update)
        # Tinker sums over tokens. This weight makes the two losses compare as their means do.
        terms = len(sequences) if settings.loss_fn == "grpo" else sum(sum(s.trained) for s in sequences)
        weight = settings.replay_coef * max(1, terms) / max(1, sum(len(example.reply) for example in examples))
        data = [sequence.datum() for sequence in sequences if any(sequence.advantages)]
        return self._trainer.update(rate, PolicyLoss(data, *_loss_of(settings)), examples, weight)

    def _subtract_kl(self, sequences: Sequence[TrainingSequence], sampler: Any) -> float:
        """Lower each token's advantage by its reverse KL to the reference, with both at temperature 1."""
        settings, kls = self._settings, []
        untempered = settings.temperature == 1 and settings.sampling.top_p == 1
        own = [sequence.log_probs for sequence in sequences] if untempered else self._score(sampler, sequences)
        for sequence, ours, theirs in zip(sequences, own, self._score(self._reference, sequences), strict=True):
            share = 1 / sum(sequence.trained) if settings.loss_fn == "grpo" else 1
            for place in compress(range(len(sequence.tokens)), sequence.trained):
                kls.append(ours[place] - theirs[place])
                sequence.advantages[place] -= settings.kl_coef * kls[-1] * share
        return fmean(kls)

    def _score(self, sampler: Any, sequences: Sequence[TrainingSequence]) -> list[list[float]]:
        watchdog = Watchdog()

        def work() -> list[list[float]]:
            asked = [sampler.compute_logprobs(tinker.ModelInput.from_ints(s.tokens)) for s in sequences]
            scores = []
            for future in asked:
                scores.append(future.result())
                watchdog.heard()
            return scores

        return self._model.server.call(work, watchdog)


def _loss_of(settings: RlSettings) -> tuple[str, dict[str, float] | None]:
    """Tinker's name for the loss, and its settings. Several updates, or a clip range, make the default clip."""
    if settings.loss_fn == "importance_sampling" and settings.updates_per_step == 1 and not settings.clip_is_given:
        return "importance_sampling", None
    low, high = settings.clip_range
    name = "cispo" if settings.loss_fn == "cispo" else "ppo"
    return name, {"clip_low_threshold": 1 - low, "clip_high_threshold": 1 + high}
