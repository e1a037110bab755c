"""What a stage records and tells as it goes, the same on every back end: metrics, rollouts and periodic tests."""

from collections import deque
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from rtlgym.episode import Episode, StopReason
from rtlgym.episodes.dialogue import Task
from rtlgym.errors import RtlgymError
from rtlgym.evaluation.samples import sample_episodes
from rtlgym.evaluation.scores import summarise
from rtlgym.grading.grader import Grader
from rtlgym.policies.policy import Policy, Sampling
from rtlgym.progress import notice, progress
from rtlgym.report import refresh
from rtlgym.runs.folder import Run
from rtlgym.training.plan import Plan
from rtlgym.training.process_group import join_processes
from rtlgym.training.schedule import TaskSchedule
from rtlgym.training.settings import RlSettings
from rtlgym.verdict import ProofResult

_ERROR_WINDOW = 100
_FEWEST_TO_JUDGE = 20
_LINES_A_RUN = 10
_SHOWN = ("loss", "reward", "pass_rate", "groups_with_signal", "kl", "eval/pass@1")


class Journal:
    """A back end calls `score` on each step's episodes, if it has any, and then `end_step`."""

    def __init__(self, run: Run, plan: Plan, policy: Policy, grader: Grader, steps_done: int) -> None:
        self.run, self._plan, self._policy, self._grader = run, plan, policy, grader
        self._rollouts: list[dict[str, Any]] = []
        self._metrics: dict[str, Any] = {}
        self.figures: dict[str, float] = {}
        """The numbers in the last step's row, for TensorBoard and W&B."""
        self._schedule = TaskSchedule(plan, run.rollouts)
        self._recent_errors: deque[bool] = deque(maxlen=_ERROR_WINDOW)
        self._bar = progress(range(steps_done, plan.steps), plan.steps - steps_done, "Training")
        next(self._bar, None)

    def tasks(self, step: int) -> list[Task]:
        """What to play in `step`, counted from 0. Ask only when that step begins."""
        return self._schedule.tasks(step)

    def score(self, episodes: Sequence[Episode], settings: RlSettings) -> list[float | None]:
        """The rewards of one step's episodes, which come group by group."""
        self._stop_on_errors(episodes, settings.max_error_share)
        reward, size = settings.make_reward(), settings.group_size
        rewards = [reward(episode.verdict) for episode in episodes]
        self._rollouts = [
            {"group": index // size, "reward": value} | episode.to_dict(with_prompt=index % size == 0)
            for index, (episode, value) in enumerate(zip(episodes, rewards, strict=True))
        ]
        self._schedule.observe(self._rollouts)
        judged = [episode.verdict for episode in episodes if episode.verdict.judged and not episode.hinted]
        groups = [set(rewards[start : start + size]) - {None} for start in range(0, len(rewards), size)]
        self._metrics = {
            "reward": _mean([value for value in rewards if value is not None]),
            "pass_rate": _mean([verdict.passed for verdict in judged]),
            "compile_rate": _mean([verdict.compiled for verdict in judged]),
            "format_rate": _mean([verdict.well_formed for verdict in judged]),
            "groups_with_signal": fmean(len(group) > 1 for group in groups),
            "cut_off": fmean(episode.stop_reason is StopReason.MAX_TOKENS for episode in episodes),
            "reply_tokens": fmean(sum(len(turn.tokens) for turn in e.turns if turn.trained) for e in episodes),
            "errors": rewards.count(None),
        }
        if settings.strict:
            proofs = [episode.verdict.proof for episode in episodes]
            self._metrics["unknown_proofs"] = sum(proof.result is ProofResult.UNKNOWN for proof in proofs if proof)
        if settings.hints:
            self._metrics["hinted"] = fmean(episode.hinted for episode in episodes)
        if settings.episode_settings.max_turns > 1:
            self._metrics["turns"] = fmean(sum(turn.trained for turn in episode.turns) for episode in episodes)
        return rewards

    def end_step(self, step: int, metrics: Mapping[str, Any]) -> None:
        """Log a finished step, with the back end's own `metrics`, and test the model if that is due."""
        if not join_processes().is_main:
            return
        row = {"step": step, **self._metrics, **metrics}
        tested = self.test_due(step)
        if tested:
            row |= self._test()
        self.run.rollouts.append({"step": step} | rollout for rollout in self._rollouts)
        self.run.metrics.append([row])
        self.figures = {name: value for name, value in row.items() if name != "step" and value is not None}
        refresh(self.run, force=False)
        if tested or self._due(step, max(1, self._plan.steps // _LINES_A_RUN)):
            figures = ", ".join(f"{name} {row[name]:.3f}" for name in _SHOWN if row.get(name) is not None)
            notice(f"Step {step}/{self._plan.steps}: {figures}")
        next(self._bar, None)

    def test_due(self, step: int) -> bool:
        every = self._plan.settings.eval_every
        return bool(self._plan.test and every) and self._due(step, every)

    def checkpoint_due(self, step: int) -> bool:
        return self._due(step, self._plan.settings.save_every)

    def close(self) -> None:
        """Take the progress bar down and bring the report up to date, also after a failure."""
        self._bar = iter(())
        if join_processes().is_main:
            refresh(self.run, force=True)

    def _due(self, step: int, every: int) -> bool:
        return step == self._plan.steps or (every > 0 and step % every == 0)

    def _test(self) -> dict[str, Any]:
        greedy = Sampling(self._plan.settings.max_tokens, temperature=0, seed=0)
        episodes = sample_episodes(
            self._plan.test, self._policy, self._grader, greedy, self._plan.settings.episode_settings
        )
        rows = (episode.to_dict() for _, episode in episodes)
        summary = summarise(self._plan.test, rows)
        return {f"eval/{name}": summary[name] for name in ("pass@1", "compiled", "cut_off", "error")}

    def _stop_on_errors(self, episodes: Sequence[Episode], most: float) -> None:
        failed = [episode for episode in episodes if not episode.verdict.judged]
        for episode in failed:
            episode.stop_if_disk_full()
        self._recent_errors.extend(not episode.verdict.judged for episode in episodes)
        errors, seen = sum(self._recent_errors), len(self._recent_errors)
        if failed and errors > most * max(seen, _FEWEST_TO_JUDGE):
            raise RtlgymError(
                f"training stopped: the grader failed on {errors} of the last {seen} rollouts, which is more than "
                f"--max-error-share {most}. The last failure, on {failed[-1].problem_id}: "
                f"{failed[-1].verdict.feedback}\n"
                "Once that is cured, the same command resumes from the last checkpoint"
            )


def closing_notice(run: Run) -> str:
    """What a finished stage's logs say that its user must know."""
    rows = list(run.metrics)
    lines = [f"{run.path} is trained to step {rows[-1]['step']}." if rows else f"{run.path} is trained."]
    if errors := sum(row.get("errors", 0) for row in rows):
        lines.append(f"The grader failed on {errors} rollouts, which got no reward.")
    if rows and all(row.get("groups_with_signal") == 0 and "kl" not in row for row in rows):
        lines.append(
            "Nothing was learned: in no group did the rewards differ, so every advantage was zero and the weights did "
            "not change. Start from a model trained with `train sft`, use easier problems, or raise --group-size."
        )
    return "\n".join(lines)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
