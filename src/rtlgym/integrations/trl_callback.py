"""A callback that records a user's own `GRPOTrainer` in a run folder. Checkpoints stay the trainer's."""

from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from accelerate.utils import gather_object
from transformers import TrainerCallback

from rtlgym.episode import Episode, StopReason, Turn
from rtlgym.errors import InputError
from rtlgym.integrations import trl_reward
from rtlgym.problem import Problem
from rtlgym.progress import notice
from rtlgym.report import refresh
from rtlgym.runs.folder import Run, claim
from rtlgym.runs.log import Row
from rtlgym.training.groups import Group, Rollout
from rtlgym.training.metrics import rollout_metrics

_SETTINGS = {"group_size": "num_generations", "max_tokens": "max_completion_length"}
_SETTINGS |= {name: name for name in ("learning_rate", "temperature", "seed")}
_LOGGED = ("loss", "entropy", "kl", "grad_norm", "learning_rate")


class RunFolderCallback(TrainerCallback):
    """Writes `folder` for `rtlgym report` and `rtlgym failures`, from the trainer's first rtlgym reward function."""

    def __init__(self, folder: Path | str) -> None:
        self._run = Run(Path(folder))
        self._function: trl_reward.RewardFunction | None = None
        self._batches: list[list[tuple[Problem, Rollout]]] = []
        self._metrics: Row | None = None

    def on_train_begin(self, args: Any, state: Any, control: Any, **parts: Any) -> None:
        self._args, self._state, self._model = args, state, parts["model"]
        self._function, self._batches, self._metrics = None, [], None
        if state.is_world_process_zero:
            if not state.global_step and self._run.config() and self._run.has_results():
                raise InputError(f"{self._run.path} holds an earlier run; resume that, or choose another folder")
            self._write_config({}, {})
            for log in (self._run.metrics, self._run.rollouts):
                log.keep_while(lambda row: row["step"] <= state.global_step)
        if self._hear not in trl_reward.listeners:
            trl_reward.listeners.append(self._hear)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        # Each process grades its slice of a batch, and a group may span two.
        slices, self._batches = gather_object([self._batches]), []
        played = [item for batch in zip(*slices, strict=True) for item in chain(*batch)]
        if not state.is_world_process_zero:
            return
        parts = (played[start : start + args.num_generations] for start in range(0, len(played), args.num_generations))
        groups = [Group(part[0][0], "", [rollout for _, rollout in part]) for part in parts]
        self._run.rollouts.append(
            {"step": state.global_step, "group": number, "reward": rollout.reward}
            | rollout.episode.to_dict(with_prompt=not place)
            for number, group in enumerate(groups)
            for place, rollout in enumerate(group.rollouts)
        )
        self._metrics = {"step": state.global_step} | (rollout_metrics(groups) if groups else {})

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **_: Any) -> None:
        if self._metrics:
            self._metrics |= {name: logs[name] for name in _LOGGED if name in logs}

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        """The trainer logs a step after it has ended, so only now is its row whole."""
        if self._metrics:
            self._run.metrics.append([self._metrics])
            self._metrics = None
            refresh(self._run)

    on_save = on_step_begin

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        trl_reward.listeners.remove(self._hear)
        if state.is_world_process_zero:
            self.on_step_begin()
            refresh(self._run, force=True)
            if not self._function:
                notice(f"rtlgym: {self._run.path} has no rollouts, since no reward came from `rtlgym.reward_func`.")

    def _hear(self, batch: trl_reward.GradedBatch) -> None:
        ours = batch.columns.get("trainer_state", self._state) is self._state
        if not ours or not self._model.training or self._function not in (None, batch.function):
            return
        if self._function is None and self._state.is_world_process_zero:
            scoring = batch.function.scoring
            reward = asdict(scoring.reward)
            self._write_config(
                {"reward": reward.pop("name"), **reward, **asdict(scoring.settings)}, scoring.grader.versions()
            )
        self._function = batch.function
        self._batches.append([(problem, self._rollout(batch, index)) for index, problem in enumerate(batch.problems)])

    def _rollout(self, batch: trl_reward.GradedBatch, index: int) -> Rollout:
        problem, ids, sampled = batch.problems[index], batch.columns.get("id"), batch.columns.get("completion_ids")
        id = problem.id or (str(ids[index]) if ids else f"problem-{problem.digest[:8]}")
        tokens = tuple(sampled[index]) if sampled else ()
        stop = StopReason.MAX_TOKENS if len(tokens) == self._args.max_completion_length else StopReason.FINISHED
        turns = (Turn("user", problem.prompt), Turn("assistant", batch.replies[index], True, tokens))
        return Rollout(Episode(id, turns, (batch.verdicts[index],), stop), batch.rewards[index])

    def _write_config(self, more: Row, tools: dict[str, str]) -> None:
        settings = {name: getattr(self._args, theirs, None) for name, theirs in _SETTINGS.items()}
        settings |= {"model_name": self._model.config.name_or_path, "trainer": "GRPOTrainer", **more}
        with claim(self._run.path, "rl", settings, tools, free=self._run.stored_settings() | settings):
            pass
