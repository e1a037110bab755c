"""The problems of a recipe's stages and evaluations, all checked before the first stage starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rtlgym.episodes.rollout import check_prompts
from rtlgym.errors import InputError
from rtlgym.evaluation.evaluate import choose_problems
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.grading.grader import Grader
from rtlgym.pipeline.recipe import EVAL, Recipe
from rtlgym.pipeline.rounds import RoundsSettings, choose_validation
from rtlgym.problem import Problem
from rtlgym.problems.contamination import copied_from
from rtlgym.problems.mixes import Source
from rtlgym.problems.sources import is_generated
from rtlgym.problems.splits import apart_from, task_key
from rtlgym.progress import notice
from rtlgym.runs.folder import Run
from rtlgym.training.plan import Plan, read_problems, read_replay
from rtlgym.training.stage import open_student, plan_stage
from rtlgym.training.teacher import open_teacher


@dataclass(frozen=True)
class RecipePlan:
    scored: dict[str, list[Problem]]
    """The problems of each evaluation."""
    overlap: dict[str, list[str]]
    """For each evaluation that is not generated, its problems that a stage trains on a copy of."""
    validation: list[Problem]
    plans: dict[str, Plan]
    rounds: dict[str, list[Problem]]
    """A stage of rounds has no plan, and validation problems of its own."""


def plan_recipe(recipe: Recipe, folder: Path, grader: Grader) -> RecipePlan:
    scored = {name: _choose(settings, grader) for name, settings in recipe.evaluations.items()}
    validation = _choose(recipe.validation, grader) if recipe.validation else []
    problems = {name: read_problems(s) for name, s in recipe.stages.items() if not isinstance(s, RoundsSettings)}
    replays = {name: read_replay(recipe.stages[name]) for name in problems}
    model = open_student(recipe.model_name, next(iter(recipe.stages.values())))
    for name, settings in recipe.evaluations.items():
        check_prompts(scored[name], model, settings.max_tokens, settings.episode_settings)
    if recipe.validation:
        check_prompts(validation, model, recipe.validation.max_tokens, recipe.validation.episode_settings)
        _check_apart(validation, scored)
        problems, replays = (
            {name: mix.map(partial(_without, validation, name)) for name, mix in mixes.items()}
            for mixes in (problems, replays)
        )

    plans: dict[str, Plan] = {}
    rounds: dict[str, list[Problem]] = {}
    for name, stage in recipe.stages.items():
        if isinstance(stage, RoundsSettings):
            rounds[name] = choose_validation(stage, _trained(plans))
            check_prompts(rounds[name], model, stage.max_tokens, stage.episode_settings)
        else:
            open_teacher(stage, model)
            judge, stored = grader.with_settings(stage.grader_settings()), Run(folder / name).stored_settings()
            plans[name] = plan_stage(problems[name], stage, model, judge, replays[name], stored)
    for name in scored:
        _warn_of_repeats(name, scored[name], _trained(plans))
    given = [name for name, settings in recipe.evaluations.items() if not is_generated(settings.problems)]
    overlap = {name: copied_from(scored[name], _trained(plans)) for name in given}
    return RecipePlan(scored, overlap, validation, plans, rounds)


def _choose(settings: EvalSettings, grader: Grader) -> list[Problem]:
    judge = grader.with_settings(settings.grader_settings())
    judge.prepare(problems := choose_problems(settings, judge))
    return problems


def _check_apart(validation: Sequence[Problem], scored: dict[str, list[Problem]]) -> None:
    for name, problems in scored.items():
        if shared := len(problems) - len(apart_from(validation, problems)):
            raise InputError(f"[validation] has the designs of {shared} problems of {_table(name)}; choose others")


def _without(validation: Sequence[Problem], stage: str, source: Source) -> list[Problem]:
    """A source's problems without the designs of `validation`."""
    kept, total = apart_from(validation, source.problems), len(source.problems)
    if not kept:
        raise InputError(f"[validation] has every design of the stage {stage} in {source.name}, so none is left")
    if left_out := total - len(kept):
        notice(f"Stage {stage} leaves out {left_out} of {total} problems, whose designs are for validation.")
    return kept


def _trained(plans: dict[str, Plan]) -> list[Problem]:
    return [problem for plan in plans.values() for problem in (*plan.train, *plan.replay.problems)]


def _warn_of_repeats(name: str, problems: Sequence[Problem], trained: Sequence[Problem]) -> None:
    keys = set(map(task_key, trained))
    if shared := sum(task_key(problem) in keys for problem in problems):
        notice(
            f"Warning: {shared} of the {len(problems)} problems of {_table(name)} are trained on, "
            "so its scores will flatter."
        )


def _table(name: str) -> str:
    return f"[{name}]" if name == EVAL else f"[also.{name}]"
