"""A recipe with `seeds`: a run for each in a folder of its own, and their scores pooled problem by problem."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from rtlgym.errors import InputError
from rtlgym.evaluation.intervals import difference_interval, share_interval
from rtlgym.evaluation.results import Result
from rtlgym.grading.grader import Grader
from rtlgym.pipeline.recipe import BASE, EVAL, Recipe
from rtlgym.pipeline.run import evaluation_of, run_recipe, scores_of
from rtlgym.progress import notice
from rtlgym.report import refresh
from rtlgym.runs.folder import Run

_SECONDS_FOR_OTHER_SEEDS = 3


def run_seed(recipe: Recipe, seed: int, folder: Path, grader: Grader) -> Run:
    """One seed, beside others that may be running."""
    if seed not in recipe.seeds:
        raise InputError(f"--seed {seed} is not one of the recipe's `seeds`: {list(recipe.seeds)}")
    _make_room(recipe, [seed], folder)
    with recipe.claim(folder, grader.versions(), wait=_SECONDS_FOR_OTHER_SEEDS):
        pass
    finished = _run_seed(recipe, seed, folder, grader)
    with recipe.claim(folder, grader.versions(), wait=_SECONDS_FOR_OTHER_SEEDS) as run:
        _stand_for_first_seed(recipe, run)
    return finished


def run_study(recipe: Recipe, folder: Path, grader: Grader) -> Run:
    unfinished = [seed for seed in recipe.seeds if not Run(folder / f"seed-{seed}").summary_path.exists()]
    if len(unfinished) > 1 and any("--vllm" in stage.packages() for stage in recipe.stages.values()):
        raise InputError("a vLLM engine lasts as long as its process, so run each seed with --seed first")
    _make_room(recipe, recipe.seeds, folder)
    with recipe.claim(folder, grader.versions()) as run:
        runs = {}
        for seed in recipe.seeds:
            notice(f"\nSeed {seed}")
            runs[seed] = _run_seed(recipe, seed, folder, grader)
        pooled = {name: _pool(recipe, name, runs) for name in recipe.evaluations}
        summary = pooled.pop(EVAL)
        for stage in summary:
            summary[stage] |= {"also": {name: scores[stage] for name, scores in pooled.items()}} if pooled else {}
            if seconds := fmean(Run(part.path / stage).cpu_seconds() for part in runs.values()):
                summary[stage]["cpu_seconds"] = round(seconds)
        _stand_for_first_seed(recipe, run)
        run.write_summary(summary)
        refresh(run, force=True)
        return run


def _make_room(recipe: Recipe, seeds: Sequence[int], folder: Path) -> None:
    """Claiming a seed applies the limits on its checkpoints, which a full disk needs before the study can write."""
    for seed in seeds:
        if stored := Run(path := folder / f"seed-{seed}").stored_settings():
            with recipe.for_seed(seed).keeping_splits(stored).claim(path, {}):
                pass


def _run_seed(recipe: Recipe, seed: int, folder: Path, grader: Grader) -> Run:
    """The base model is the same for every seed, so only the first scores it."""
    return run_recipe(recipe.for_seed(seed), folder / f"seed-{seed}", grader, score_base=seed == recipe.seeds[0])


def _stand_for_first_seed(recipe: Recipe, run: Run) -> None:
    """As the name of a model, the folder means the final model of the first seed that has finished."""
    parts = (Run(run.path / f"seed-{seed}") for seed in recipe.seeds)
    checkpoint = next(part for part in parts if part.summary_path.exists()).last_checkpoint()
    run.checkpoints.path.unlink(missing_ok=True)
    if checkpoint:
        run.add_checkpoint(checkpoint.step, checkpoint.path)


def _pool(recipe: Recipe, evaluation: str, runs: Mapping[int, Run]) -> dict[str, dict[str, Any]]:
    """A problem's score is its mean over the seeds. The intervals are over problems."""
    means: dict[str, list[float]] = {}
    pooled, base = {}, evaluation_of(runs[recipe.seeds[0]], BASE, evaluation).path
    for stage in (BASE, *recipe.stages):
        seeds = recipe.seeds[:1] if stage == BASE else recipe.seeds
        each = [_scores_like(base, evaluation_of(runs[seed], stage, evaluation).path) for seed in seeds]
        summaries = [scores_of(runs[seed], stage, evaluation) for seed in seeds]
        means[stage] = [fmean(scores[id] for scores in each) for id in sorted(each[0])]
        pooled[stage] = {
            "pass@1": fmean(means[stage]),
            "intervals": {"pass@1": share_interval(means[stage])},
            "problems": len(means[stage]),
            "seeds": {seed: summary["pass@1"] for seed, summary in zip(seeds, summaries, strict=True)},
            **{key: sum(summary[key] for summary in summaries) for key in ("error", "unsupported")},
        }
        if "overlap" in summaries[0]:
            pooled[stage]["overlap"] = sorted({id for summary in summaries for id in summary["overlap"]})
    for stage in recipe.stages:
        pooled[stage]["gains"] = {other: _gain(means[stage], means[other]) for other in recipe.rivals_of(stage)}
    return pooled


def _scores_like(base: Path, folder: Path) -> dict[str, float]:
    result = Result.read(folder)
    if result.settings["problem_set"] != Result.read(base).settings["problem_set"]:
        raise InputError(f"{folder} and {base} cannot be pooled: the problems changed between them")
    return result.scores(1)


def _gain(scores: Sequence[float], others: Sequence[float]) -> dict[str, Any]:
    differences = [score - other for score, other in zip(scores, others, strict=True)]
    return {"difference": fmean(differences), "interval": difference_interval(differences)}
