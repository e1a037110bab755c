"""Evaluations as a table of models by benchmarks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from rtlgym.errors import InputError
from rtlgym.evaluation.intervals import share_interval
from rtlgym.evaluation.results import Result, differences
from rtlgym.progress import notice
from rtlgym.runs.folder import Run

Cell = dict[str, Any]
"""One model's figures on one benchmark. A figure that is not known is None."""


@dataclass(frozen=True)
class Table:
    cells: Sequence[Cell]
    metrics: Sequence[str]
    warnings: Sequence[str]


def make_table(runs: Sequence[str], ks: Sequence[int]) -> Table:
    """A run is an evaluation's folder, a folder of them or a recipe's, perhaps as `MODEL=FOLDER` to name its row."""
    names = {folder: name for run in runs for name, folder in _evaluations(run)}
    results = [Result.read(folder) for folder in names]
    ks = list(dict.fromkeys(ks))
    if max(ks) > (most := max(result.fewest_samples for result in results)):
        raise InputError(f"pass@{max(ks)} needs {max(ks)} samples a problem, and no evaluation has more than {most}")
    benchmarks = _benchmark_names(results)
    models = [name or _model_name(result) for name, result in zip(names.values(), results, strict=True)]
    uses = Counter(zip(models, benchmarks, strict=True))
    cells = []
    for model, benchmark, result in zip(models, benchmarks, results, strict=True):
        row = model if uses[model, benchmark] == 1 else f"{model} ({result.folder})"
        cells.append({"model": row, "benchmark": benchmark} | _figures(result, ks))
    warnings = differences({str(result.folder): result for result in results})
    return Table(cells, [f"pass@{k}" for k in ks], warnings)


def _evaluations(run: str) -> list[tuple[str, Path]]:
    name, _, path = ("", "", run) if Path(run).exists() or "=" not in run else run.partition("=")
    folder = Path(path)
    if _kind(folder) == "recipe":  # Its validations only chose checkpoints. Each seed of a study has a folder.
        inside = sorted([*folder.glob("*.eval"), *folder.glob("seed-*/*.eval")])
    else:
        inside = [] if _kind(folder) else sorted(folder.glob("*/"))
    return [(name, path) for path in inside if _kind(path).startswith("eval")] or [(name, folder)]


def _kind(folder: Path) -> str:
    return (Run(folder).config() or {}).get("kind", "")


def _figures(result: Result, ks: Sequence[int]) -> Cell:
    summary = result.summary
    cell: Cell = {"run": str(result.folder), "protocol": result.protocol, "repaired": summary.get("repaired")}
    cell |= {name: summary.get(name) for name in ("problems", "samples", "compiled", "tokens")} | {"intervals": {}}
    if summary["unanswered"]:
        notice(f"{summary['unanswered']} problems in {result.folder} have no answer, and score 0.")
    for k in ks:
        if result.fewest_samples < k:
            notice(f"{result.folder} has too few samples for pass@{k}.")
            cell[f"pass@{k}"] = None
            continue
        scores = [*result.scores(k).values(), *[0.0] * summary["unanswered"]]
        cell[f"pass@{k}"], cell["intervals"][f"pass@{k}"] = fmean(scores), list(share_interval(scores))
    return cell


def _model_name(result: Result) -> str:
    """A checkpoint goes by its run's folder, and answers by their file."""
    if "answers" in result.settings:
        return Path(result.settings["answers"]).name.removesuffix(".gz").removesuffix(".jsonl").removesuffix(".json")
    path = Path(result.settings["model"])
    if not path.is_absolute():
        return result.settings["model"]
    run = next((parent for parent in path.parents[:2] if Run(parent).config()), path)
    return str(run.relative_to(Path.cwd())) if run.is_relative_to(Path.cwd()) else str(run)


def _benchmark_names(results: Sequence[Result]) -> list[str]:
    """Evaluations share a column when they have the very same problems, wherever those were read from."""
    names: dict[str, str] = {}
    for result in results:
        if (problem_set := result.settings["problem_set"]) in names:
            continue
        name = wanted = Path(result.settings["problems"]).name.removesuffix(".jsonl") or result.settings["problems"]
        if name in names.values():
            name = f"{wanted} ({result.summary['problems']} problems, {problem_set[:6]})"
            notice(f"{result.folder} has other problems of {wanted} than an earlier run, so it has its own column.")
        names[problem_set] = name
    return [names[result.settings["problem_set"]] for result in results]
