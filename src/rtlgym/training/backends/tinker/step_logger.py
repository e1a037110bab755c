"""The cookbook's logger for a stage. After each step it saves the state on the server, and then tells the journal."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import tinker
from tinker_cookbook.utils import ml_log

from rtlgym.policies.tinker.model import TinkerModel
from rtlgym.policies.tinker.watchdog import Watchdog
from rtlgym.policies.tinker.weights import RemoteWeights, read_weights
from rtlgym.runs.folder import Checkpoint, Run
from rtlgym.training.journal import Journal
from rtlgym.training.settings import Tracker
from rtlgym.training.trackers import tensorboard_writer, wandb_project

_KEPT_METRICS = {
    "train_mean_nll": "loss",
    "learning_rate": "learning_rate",
    "optim/lr": "learning_rate",
    "optim/entropy": "entropy",
    "teacher_kl": "kl",
}


class StepLogger(ml_log.Logger):
    """Set `trainer` before the first step ends, and `score` if the steps have episodes."""

    def __init__(
        self, model: TinkerModel, journal: Journal, watchdog: Watchdog, last: Checkpoint | None, tracker: Tracker | None
    ) -> None:
        self.trainer: Any = None
        self.score: Callable[[], None] = lambda: None
        self._model, self._journal, self._watchdog, self._last = model, journal, watchdog, last
        self._tracker = ml_log.MultiplexLogger(_trackers(tracker, journal.run))

    def log_hparams(self, config: Any) -> None:
        """The run folder has the settings."""

    def log_metrics(self, metrics: Mapping[str, Any], step: int | None = None) -> None:
        assert step is not None
        step, journal = step + 1, self._journal
        with self._watchdog.paused():  # Each call below has a watch of its own.
            self.score()
            weights = self._model.server.call(lambda: self._save(step))
            self._model.follow(weights)
            journal.end_step(step, {ours: metrics[name] for name, ours in _KEPT_METRICS.items() if name in metrics})
            checkpoint = Checkpoint(step, journal.run.path / "checkpoints" / f"checkpoint-{step}")
            weights.write(checkpoint.path)
            journal.run.add_checkpoint(step, checkpoint.path)
            named = {name if "/" in name else f"train/{name}": value for name, value in journal.figures.items()}
            self._tracker.log_metrics(named, step)
            if self._last:
                self._drop(self._last.path)
            self._last = checkpoint

    def close(self) -> None:
        self._tracker.close()

    def _save(self, step: int) -> RemoteWeights:
        """Every step's state is saved, so that a failure loses none. Only a step that is due also gets a sampler."""
        name = f"step-{step:06d}"
        state = self.trainer.save_state(name).result().path
        wanted = self._journal.checkpoint_due(step) or self._journal.test_due(step)
        sampler = self.trainer.save_weights_for_sampler(name).result().path if wanted else None
        return replace(self._model.weights, state_path=state, sampler_path=sampler)

    def _drop(self, folder: Path) -> None:
        """Delete a checkpoint that was only there to resume from."""
        weights = read_weights(str(folder))
        assert weights
        if not weights.sampler_path:
            shutil.rmtree(folder)
            self._model.server.call(lambda: delete(weights.state_path))


def delete(*paths: str | None) -> None:
    """A server that keeps them costs some storage, which is no reason to stop."""
    for path in filter(None, paths):
        with suppress(tinker.APIStatusError, ValueError):  # The SDK cannot read every server's sampler paths.
            tinker.RestClient().delete_checkpoint_from_tinker_path(path).result()


def _trackers(tracker: Tracker | None, run: Run) -> list[Any]:
    if tracker == "wandb":
        return [ml_log.WandbLogger(wandb_project(), (run.config() or {})["settings"], run.path, run.path.name)]
    return [_TensorBoard(run)] if tracker else []


class _TensorBoard(ml_log.Logger):
    """The cookbook has none."""

    def __init__(self, run: Run) -> None:
        self._writer = tensorboard_writer(run)

    def log_hparams(self, config: Any) -> None:
        """The run folder has the settings."""

    def log_metrics(self, metrics: Mapping[str, Any], step: int | None = None) -> None:
        for name, value in metrics.items():
            self._writer.add_scalar(name, value, step)
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()
