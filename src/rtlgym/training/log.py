"""What a stage writes to its run folder and tells its user, the same on every back end."""

import time
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from rtlgym.grading.grader import Grader
from rtlgym.progress import notice, progress
from rtlgym.report import refresh
from rtlgym.report.warnings import warnings_of
from rtlgym.runs.folder import Run
from rtlgym.runs.log import Row
from rtlgym.training.backends import CurrentPolicy
from rtlgym.training.held_out import score_held_out
from rtlgym.training.plan import Plan
from rtlgym.training.process_group import join_processes

_LINES_A_RUN = 10
_SECONDS_BETWEEN_LINES = 120
_SHOWN = {
    **dict.fromkeys(("loss", "replay_loss", "reward", "pass_rate", "groups_with_signal", "kl"), ".3f"),
    "reply_tokens": ".0f",
    "cut_off": ".0%",
    "eval/pass@1": ".3f",
}


class TrainingLog:
    """A back end calls `begin` once and `end_step` after each step, in every process. Only the main one writes."""

    def __init__(self, run: Run, plan: Plan, grader: Grader, steps_done: int) -> None:
        self.run, self._plan, self._grader, self._steps_done = run, plan, grader, steps_done
        # Rows wait for the end of a step, so that a run which fails in its first leaves nothing to block a retry.
        self._metrics: list[Row] = []
        self._rollouts: list[Row] = []
        self._held_out: list[Row] = []
        self._rollout_metrics: Mapping[str, Any] = {}
        self._started = self._last_line = time.monotonic()
        self._bar = progress(range(steps_done, plan.steps), plan.steps - steps_done, "Training")
        next(self._bar, None)

    def begin(self, current: CurrentPolicy) -> None:
        """Score the model before the first step, if that is due."""
        if not self._steps_done and self._plan.scores_after(0):
            figures = self._score(0, current)
            self._metrics.append({"step": 0, **figures})
            notice(f"Step 0/{self._plan.steps}: {_describe(figures)}")
        self._started = time.monotonic()

    def add_rollouts(self, rows: Sequence[Row], metrics: Mapping[str, Any]) -> None:
        """Those of the step that is under way."""
        self._rollouts, self._rollout_metrics = list(rows), metrics

    def end_step(self, step: int, metrics: Mapping[str, Any], current: CurrentPolicy) -> dict[str, float]:
        """Log a finished step with the back end's own `metrics`, and score the model if due. Returns the figures."""
        scored = self._plan.scores_after(step)
        figures = {**self._rollout_metrics, **metrics, **(self._score(step, current) if scored else {})}
        if join_processes().is_main:
            self.run.rollouts.append({"step": step} | row for row in self._rollouts)
            if self._held_out:
                self.run.held_out.append(self._held_out)
            self.run.metrics.append([*self._metrics, {"step": step, **figures}])
            refresh(self.run)
            self._tell(step, figures, scored)
        self._metrics, self._held_out = [], []
        return {name: value for name, value in figures.items() if value is not None}

    def close(self) -> None:
        """Take the progress bar down and bring the report up to date, also after a failure."""
        self._bar = iter(())
        if join_processes().is_main:
            refresh(self.run, force=True)

    def _score(self, step: int, current: CurrentPolicy) -> dict[str, Any]:
        figures, rows = score_held_out(self._plan, current, self._grader)
        self._held_out += ({"step": step} | row for row in rows)
        return figures

    def _tell(self, step: int, figures: Mapping[str, Any], scored: bool) -> None:
        now, steps = time.monotonic(), self._plan.steps
        overdue = now - self._last_line > _SECONDS_BETWEEN_LINES
        if scored or overdue or self._plan.is_due(step, max(1, steps // _LINES_A_RUN)):
            left = timedelta(seconds=round((now - self._started) / (step - self._steps_done) * (steps - step)))
            notice(f"Step {step}/{steps}: {_describe(figures)}; {left} left")
            self._last_line = now
        next(self._bar, None)


def _describe(figures: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {figures[name]:{form}}" for name, form in _SHOWN.items() if figures.get(name) is not None)


def closing_notice(run: Run) -> str:
    """What a finished stage's logs say that its user must know."""
    rows = list(run.metrics)
    steps = [row for row in rows if row["step"]]
    lines = [f"{run.path} is trained to step {steps[-1]['step']}." if steps else f"{run.path} is trained."]
    if errors := sum(row.get("errors", 0) for row in steps):
        lines.append(f"The grader failed on {errors} rollouts, which got no reward.")
    taught = (run.config() or {}).get("kind") == "distill" or any("replay_loss" in row for row in steps)
    if steps and not taught and all(row.get("groups_with_signal") == 0 for row in steps):
        lines.append(
            "Nothing was learned: in no group did the rewards differ, so every advantage was zero and the weights did "
            "not change. Start from a model trained with `train sft`, use easier problems, or raise --group-size."
        )
    else:
        lines += warnings_of(rows)
    return "\n".join(lines)
