"""The problems of a recipe's stages and evaluations, all checked before the first stage starts."""

from collections.abc import Sequence
from dataclasses import dataclass

from rtlgym.episodes.rollout import check_prompts
from rtlgym.errors import InputError
from rtlgym.evaluation.evaluate import choose_problems
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.grading.grader import Grader
from rtlgym.pipeline.recipe import EVAL, Recipe
from rtlgym.pipeline.rounds import RoundsSettings, choose_validation
from rtlgym.problem import Problem
from rtlgym.problems.contamination import copied_from
from rtlgym.problems.sources import is_generated
from rtlgym.problems.splits import apart_from, task_key
from rtlgym.progress import notice
from rtlgym.training.plan import Plan, read_problems
from rtlgym.training.stage import open_student, plan_stage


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


def plan_recipe(recipe: Recipe, grader: Grader) -> RecipePlan:
    scored = {name: _choose(settings, grader) for name, settings in recipe.evaluations.items()}
    validation = _choose(recipe.validation, grader) if recipe.validation else []
    problems = {name: read_problems(s) for name, s in recipe.stages.items() if not isinstance(s, RoundsSettings)}
    model = open_student(recipe.model_name, next(iter(recipe.stages.values())))
    for name, settings in recipe.evaluations.items():
        check_prompts(scored[name], model, settings.max_tokens, settings.episode_settings)
    if recipe.validation:
        check_prompts(validation, model, recipe.validation.max_tokens, recipe.validation.episode_settings)
        problems = _keep_apart(validation, scored, problems)

    plans: dict[str, Plan] = {}
    rounds: dict[str, list[Problem]] = {}
    for name, stage in recipe.stages.items():
        if isinstance(stage, RoundsSettings):
            rounds[name] = choose_validation(stage, _trained(plans))
            check_prompts(rounds[name], model, stage.max_tokens)
        else:
            plans[name] = plan_stage(problems[name], stage, model, grader.with_settings(stage.grader_settings()))
    for name in scored:
        _warn_of_repeats(name, scored[name], _trained(plans))
    given = [name for name, settings in recipe.evaluations.items() if not is_generated(settings.problems)]
    overlap = {name: copied_from(scored[name], _trained(plans)) for name in given}
    return RecipePlan(scored, overlap, validation, plans, rounds)


def _choose(settings: EvalSettings, grader: Grader) -> list[Problem]:
    judge = grader.with_settings(settings.grader_settings())
    judge.prepare(problems := choose_problems(settings, judge))
    return problems


def _keep_apart(
    validation: Sequence[Problem], scored: dict[str, list[Problem]], stages: dict[str, list[Problem]]
) -> dict[str, list[Problem]]:
    """Each stage's problems without the designs of `validation`, which no evaluation may have either."""
    for name, problems in scored.items():
        if shared := len(problems) - len(apart_from(validation, problems)):
            raise InputError(f"[validation] has the designs of {shared} problems of {_table(name)}; choose others")
    kept = {name: apart_from(validation, problems) for name, problems in stages.items()}
    for name, problems in stages.items():
        if not kept[name]:
            raise InputError(f"[validation] has every design of the stage {name}, so it has none left to train on")
        if left_out := len(problems) - len(kept[name]):
            notice(f"Stage {name} leaves out {left_out} of {len(problems)} problems, whose designs are for validation.")
    return kept


def _trained(plans: dict[str, Plan]) -> list[Problem]:
    return [problem for plan in plans.values() for problem in plan.train]


def _warn_of_repeats(name: str, problems: Sequence[Problem], trained: Sequence[Problem]) -> None:
    keys = set(map(task_key, trained))
    if shared := sum(task_key(problem) in keys for problem in problems):
        notice(
            f"Warning: {shared} of the {len(problems)} problems of {_table(name)} are trained on, "
            "so its scores will flatter."
        )


def _table(name: str) -> str:
    return f"[{name}]" if name == EVAL else f"[also.{name}]"
