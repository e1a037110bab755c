"""A stage's checkpoints on Tinker. Every step's state is saved, so that a failure loses none, but few are kept."""

from contextlib import suppress
from dataclasses import replace

import tinker

from rtlgym.policies.tinker.model import TinkerModel
from rtlgym.policies.tinker.weights import RemoteWeights, read_weights
from rtlgym.runs.folder import Checkpoint, remove_checkpoint
from rtlgym.training.backends.tinker.trainer import RemoteTrainer
from rtlgym.training.context import TrainingContext


class Checkpoints:
    def __init__(self, context: TrainingContext[TinkerModel], trainer: RemoteTrainer) -> None:
        self._plan, self._model, self._run, self._client = context.plan, context.model, context.run, trainer.client
        self._last = context.checkpoint

    def save(self, step: int) -> RemoteWeights:
        """On the server. Only a step that is due also gets weights to sample from."""
        name, due = f"step-{step:06d}", self._plan.saves_after(step) or self._plan.scores_after(step)

        def work() -> RemoteWeights:
            state = self._client.save_state(name).result().path
            sampler = self._client.save_weights_for_sampler(name).result().path if due else None
            return replace(self._model.weights, state_path=state, sampler_path=sampler)

        return self._model.server.call(work)

    def record(self, step: int, weights: RemoteWeights) -> None:
        """In the run folder, once the step is logged."""
        folder = self._run.path / "checkpoints" / f"checkpoint-{step}"
        weights.write(folder)
        self._run.add_checkpoint(step, folder)
        if self._last:
            self._drop_if_only_for_resuming(self._last)
        self._last = Checkpoint(step, folder)

    def _drop_if_only_for_resuming(self, checkpoint: Checkpoint) -> None:
        weights = read_weights(str(checkpoint.path))
        if weights and not weights.sampler_path:
            remove_checkpoint(checkpoint.path)
            self._model.server.call(lambda: _delete(weights.state_path))


def _delete(path: str | None) -> None:
    """A server that keeps it costs some storage, which is no reason to stop."""
    with suppress(tinker.APIStatusError, ValueError):
        tinker.RestClient().delete_checkpoint_from_tinker_path(path).result()
