"""`--report-to` on Tinker, through the cookbook's loggers."""

from collections.abc import Mapping
from typing import Any

from tinker_cookbook.utils import ml_log

from rtlgym.runs.folder import Run
from rtlgym.training.settings import Tracker
from rtlgym.training.trackers import tensorboard_writer, wandb_project


def open_tracker(tracker: Tracker | None, run: Run) -> Any:
    if tracker == "wandb":
        return ml_log.WandbLogger(wandb_project(), (run.config() or {})["settings"], run.path, run.path.name)
    return _TensorBoard(run) if tracker else ml_log.MultiplexLogger([])


class _TensorBoard:
    """The cookbook has no logger for it."""

    def __init__(self, run: Run) -> None:
        self._writer = tensorboard_writer(run)

    def log_metrics(self, metrics: Mapping[str, Any], step: int) -> None:
        for name, value in metrics.items():
            self._writer.add_scalar(name, value, step)
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()
