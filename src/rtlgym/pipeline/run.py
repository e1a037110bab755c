"""Running a recipe. Each stage and each evaluation has its own run folder inside the recipe's, and resumes alone."""

import gc
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rtlgym.errors import InputError
from rtlgym.evaluation.evaluate import evaluate_policy
from rtlgym.grading.grader import Grader
from rtlgym.pipeline.plan import RecipePlan, plan_recipe
from rtlgym.pipeline.recipe import BASE, EVAL, Recipe
from rtlgym.pipeline.rounds import RoundsSettings, run_rounds
from rtlgym.progress import notice
from rtlgym.report import refresh
from rtlgym.runs.folder import Checkpoint, Run
from rtlgym.training.backends import Model
from rtlgym.training.process_group import is_launched
from rtlgym.training.stage import open_student, run_stage
from rtlgym.training.teacher import open_teacher


def run_recipe(recipe: Recipe, folder: Path, grader: Grader, score_base: bool = True) -> Run:
    """Start or resume `recipe` in `folder`."""
    if is_launched():
        raise InputError("a recipe runs in one process; under `accelerate launch`, run its stages with `rtlgym train`")
    recipe = recipe.keeping_splits(Run(folder).stored_settings())
    if Run(folder).summary_path.exists():
        with recipe.claim(folder, {}) as run:
            notice(f"{folder} is finished. To run it anew, delete it or choose another folder.")
            return run
    checked = plan_recipe(recipe, folder, grader)
    with recipe.claim(folder, grader.versions()) as run:
        parts = _RecipeRun(recipe, checked, run, grader)
        summary = {BASE: parts.score(BASE, recipe.model_name)} if score_base else {}
        models, kept = {BASE: recipe.model_name}, dict[str, int]()
        for name in recipe.stages:
            notice(f"\nStage {name}")
            start = models[recipe.before(name)]
            checkpoint, facts = parts.choose_checkpoint(name, parts.train(name, start))
            models[name] = str(checkpoint.path) if checkpoint else start
            if checkpoint and name not in recipe.controls:
                kept[name] = checkpoint.step
            summary[name] = parts.score(name, models[name]) | facts
        _gather_logs(run, list(recipe.stages), kept)
        run.write_summary(summary)
        return run


def evaluation_of(run: Run, stage: str, name: str = EVAL) -> Run:
    return Run(run.path / (f"{stage}.eval" if name == EVAL else f"{stage}.{name}.eval"))


def scores_of(run: Run, stage: str, name: str) -> dict[str, Any]:
    """One evaluation of one stage, from a finished recipe's summary."""
    summary = (run.summary() or {})[stage]
    return summary if name == EVAL else summary["also"][name]


@dataclass(frozen=True)
class _RecipeRun:
    recipe: Recipe
    checked: RecipePlan
    run: Run
    grader: Grader

    def train(self, name: str, model: str) -> Run:
        stage, folder = self.recipe.stages[name], self.run.path / name
        grader = self.grader.with_settings(stage.grader_settings())
        if isinstance(stage, RoundsSettings):
            return run_rounds(stage, self.checked.rounds[name], self._open(model, name), folder, grader)
        plan = self.checked.plans[name]
        if name in self.recipe.controls:
            plan = replace(plan, settings=replace(stage, steps=self._steps_of_control(name)))
        if self.recipe.validation:  # Any checkpoint may be chosen, so the limit waits for the choice.
            plan = replace(plan, settings=replace(plan.settings, keep_checkpoints=None))
        student = self._open(model, name)
        return run_stage(plan, student, folder, grader, open_teacher(stage, student))

    def choose_checkpoint(self, name: str, trained: Run) -> tuple[Checkpoint | None, dict[str, Any]]:
        """The last checkpoint, or the last of those that are best on the validation problems; and facts about it."""
        checkpoints, settings = trained.kept_checkpoints(), self.recipe.validation
        facts: dict[str, Any] = {"cpu_seconds": round(seconds)} if (seconds := trained.cpu_seconds()) else {}
        folders = {row["step"]: self.run.path / f"{name}.{row['step']}.validation" for row in trained.checkpoints}
        # After a resume, some of those that were scored are gone.
        scores = {step: summary["pass@1"] for step, folder in folders.items() if (summary := Run(folder).summary())}
        if settings and (scores or len(checkpoints) > 1):
            judge = self.grader.with_settings(settings.grader_settings())
            for checkpoint in checkpoints:
                model, folder = self._open(str(checkpoint.path), name), folders[checkpoint.step]
                summary = evaluate_policy(self.checked.validation, model, settings, folder, judge)
                scores[checkpoint.step] = summary["pass@1"]
                notice(f"{name}, step {checkpoint.step}: pass@1 {scores[checkpoint.step]:.1%} on validation")
            checkpoints.sort(key=lambda checkpoint: scores[checkpoint.step])
            facts |= {"validation": scores, "step": checkpoints[-1].step}
            trained.limit_checkpoints(self.recipe.stages[name].keep_checkpoints, chosen=checkpoints[-1])
        return checkpoints[-1] if checkpoints else None, facts

    def score(self, stage: str, model_name: str) -> dict[str, Any]:
        model, summaries = self._open(model_name, stage), {}
        for name, settings in self.recipe.evaluations.items():
            problems, title = self.checked.scored[name], stage if name == EVAL else f"{stage}, {name}"
            notice(f"Scoring {title} on {len(problems)} problems.")
            folder, judge = (
                evaluation_of(self.run, stage, name).path,
                self.grader.with_settings(settings.grader_settings()),
            )
            summaries[name] = evaluate_policy(problems, model, settings, folder, judge)
            if name in self.checked.overlap:
                summaries[name]["overlap"] = self.checked.overlap[name]
            notice(f"{title}: pass@1 {summaries[name]['pass@1']:.1%}")
        refresh(self.run, force=True)
        return summaries.pop(EVAL) | ({"also": summaries} if summaries else {})

    def _open(self, model: str, stage: str) -> Model:
        """As that stage holds it. The base is held as the first stage holds it."""
        gc.collect()  # A trainer holds the model before this one in reference cycles.
        return open_student(model, self.recipe.stages.get(stage) or next(iter(self.recipe.stages.values())))

    def _steps_of_control(self, name: str) -> int:
        """As many as take the matched stage's CPU time, at the pace of the SFT before that."""
        matched, sft, plans = self.recipe.controls[name], self.recipe.before(name), self.checked.plans
        share = Run(self.run.path / matched).cpu_seconds() / Run(self.run.path / sft).cpu_seconds()
        return max(1, math.ceil(share * plans[sft].steps * plans[sft].batch_size / plans[name].batch_size))


def _gather_logs(run: Run, stages: list[str], kept: Mapping[str, int]) -> None:
    """Give the recipe's folder the logs of a run, so that whatever reads one stage reads the whole.

    Its checkpoints are those that lead to the result: each stage's, up to the step that was `kept`.
    """
    for log in (run.metrics, run.rollouts, run.checkpoints):
        log.path.unlink(missing_ok=True)
    for name in stages:
        stage = Run(run.path / name)
        run.metrics.append({"stage_name": name} | row for row in stage.metrics)
        run.rollouts.append({"stage_name": name} | row for row in stage.rollouts)
        run.checkpoints.append(
            {"stage_name": name} | row | {"path": f"{name}/{row['path']}"}
            for row in stage.checkpoints
            if row["step"] <= kept.get(name, 0)
        )
