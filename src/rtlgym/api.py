"""The commands `train`, `eval` and `audit` as functions. Keywords are the commands' flags, with `_` for `-`.

Each imports its work when it is called, so that `audit` needs no training library.
"""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from rtlgym.audit import SEEDS
from rtlgym.errors import InputError
from rtlgym.grading.settings import GraderSettings
from rtlgym.integrations.grader_choice import open_grader
from rtlgym.problem import Problem

T = TypeVar("T")
Place = str | PathLike[str]

_LISTS = {"id": "ids", "category": "categories", "difficulty": "difficulties", "task": "tasks"}
"""The flags that may repeat are plural in the settings."""


def train(
    kind: Literal["sft", "rl", "distill"],
    problems: Place | Sequence[Place],
    *,
    model_name: Place,
    log_path: Place,
    jobs: int | None = None,
    sandbox: str = "auto",
    ray: str | None = None,
    **settings: Any,
) -> Path:
    """Start or resume a stage, as `rtlgym train KIND` does. Returns the run folder, which also names its model."""
    from rtlgym.training import stage
    from rtlgym.training.settings import DistillSettings, RlSettings, SftSettings

    kinds = {known.kind: known for known in (SftSettings, RlSettings, DistillSettings)}
    if kind not in kinds:
        raise InputError(f"unknown kind of training {kind!r}; choose from {', '.join(kinds)}")
    chosen = _settings(kinds[kind], {"problems": problems, **settings})
    with open_grader(jobs, sandbox, ray, chosen.grader_settings()) as grader:
        return stage.train(fspath(model_name), chosen, Path(log_path), grader).path


def evaluate(
    problems: Place,
    *,
    output: Place,
    model: Place | None = None,
    answers: Place | None = None,
    jobs: int | None = None,
    sandbox: str = "auto",
    ray: str | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Score a model or a file of answers, as `rtlgym eval` does. Returns the content of `summary.json`."""
    from rtlgym.evaluation.evaluate import choose_problems, evaluate_answers, evaluate_policy
    from rtlgym.evaluation.models import open_policy
    from rtlgym.evaluation.settings import EvalSettings
    from rtlgym.report import refresh
    from rtlgym.runs.folder import Run

    if (model is None) == (answers is None):
        raise InputError("give one of `model` and `answers`")
    chosen, folder = _settings(EvalSettings, {"problems": problems, **settings}), Path(output)
    with open_grader(jobs, sandbox, ray, chosen.grader_settings()) as grader:
        if answers is None:
            found = choose_problems(chosen, grader)
            summary = evaluate_policy(found, open_policy(str(model), chosen), chosen, folder, grader)
        else:
            summary = evaluate_answers(Path(answers), chosen, folder, grader)
    refresh(Run(folder), force=True)
    return summary


def audit(
    problems: Place | Sequence[Problem],
    *,
    ids: Sequence[str] = (),
    categories: Sequence[str] = (),
    difficulties: Sequence[str] = (),
    mutants: int = 8,
    seeds: int = SEEDS,
    coverage: bool = False,
    simulator: str = GraderSettings.simulator,
    jobs: int | None = None,
    no_cache: bool = False,
    sandbox: str = "auto",
    ray: str | None = None,
) -> list[dict[str, Any]]:
    """Whether each problem's verdict can be trusted: the lines of `rtlgym audit --json`."""
    from rtlgym.audit.usability import audit_problems
    from rtlgym.problems.sources import load_problems

    if mutants < 0 or seeds < 1:
        raise InputError("`mutants` must be at least 0, and `seeds` at least 1")
    filters = {"ids": _listed(ids), "categories": _listed(categories), "difficulties": _listed(difficulties)}
    if isinstance(problems, str | PathLike):
        problems = load_problems(fspath(problems), **filters)
    elif any(filters.values()):
        raise InputError("the filters are for problems that are still to be read; filter the list yourself")
    settings = GraderSettings(coverage=coverage, simulator=simulator)
    with open_grader(jobs, sandbox, ray, settings, not no_cache) as grader:
        results = [result.to_dict() for result in audit_problems(problems, grader, mutants, seeds, coverage)]
    plain: list[dict[str, Any]] = TypeAdapter(list).dump_python(results, mode="json")
    return plain


def _settings(kind: type[T], keywords: Mapping[str, Any]) -> T:
    given = {_LISTS.get(name, name): _plain(value) for name, value in keywords.items() if value is not None}
    given |= {name: _listed(given[name]) for name in (*_LISTS.values(), "decontaminate") if name in given}
    try:
        return TypeAdapter(kind).validate_python(given)
    except ValidationError as error:
        fault = error.errors()[0]
        unknown = fault["type"] == "unexpected_keyword_argument"
        cause = "no such setting" if unknown else fault["msg"].removeprefix("Value error, ")
        raise InputError(f"`{fault['loc'][0]}`: {cause}" if fault["loc"] else cause) from error


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return fspath(value) if isinstance(value, PathLike) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value
